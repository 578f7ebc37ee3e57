//! Editor features for LLVM IR. They take a document and byte offsets, and know nothing of LSP.

mod actions;
mod calls;
mod colors;
mod demangle;
mod diff;
mod format;
mod frames;
mod graph;
mod heading;
mod hover;
mod inlays;
mod markdown;
mod merge;
mod names;
mod navigation;
mod outline;
mod preview;
mod reference;
mod rename;
mod text;
mod typing;

pub use actions::{Action, Effect, actions, function_at};
pub use calls::{Calls, callable_at, callees, callers};
pub use colors::{ClassifiedName, NameClass, classify_names};
pub use diff::unified_diff;
pub use format::format;
pub use frames::{
    FrameConfirmation, FrameField, FrameLayout, FrameReport, frames, is_in_coroutine,
};
pub use graph::{Graph, graph};
pub use hover::{Hover, HoverContext, hover};
pub use inlays::{Inlay, implicit_numbers, predecessors};
pub use navigation::{Definition, Occurrence, definition, highlights, references};
pub use outline::{Entry, EntryKind, Fold, folds, outline};
pub use preview::{
    Excerpt, PassRequest, Preview, RunLine, Step, Steps, function_named, llvm_verdict, preview,
    run_lines, steps,
};
pub use rename::{prepare_rename, rename};
pub use text::holds_in_order;
pub use typing::{
    Completion, CompletionKind, Completions, SignatureHelp, completions, signature_help,
};
