//! Editor features for LLVM IR. They take a document and byte offsets, and know nothing of LSP.

mod actions;
mod demangle;
mod diff;
mod frames;
mod heading;
mod hover;
mod markdown;
mod merge;
mod names;
mod preview;
mod reference;

pub use actions::{Action, Effect, actions, function_at};
pub use diff::unified_diff;
pub use frames::{
    FrameConfirmation, FrameField, FrameLayout, FrameReport, frames, is_in_coroutine,
};
pub use hover::{Hover, HoverContext, hover};
pub use preview::{
    Excerpt, PassRequest, Preview, RunLine, Step, Steps, function_named, llvm_verdict, preview,
    run_lines, steps,
};
