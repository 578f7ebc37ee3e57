//! Editor features for LLVM IR. They take a document and byte offsets, and know nothing of LSP.

mod demangle;
mod frames;
mod heading;
mod hover;
mod markdown;
mod names;
mod reference;

pub use frames::{FrameConfirmation, FrameField, FrameLayout, FrameReport, frames};
pub use hover::{Hover, HoverContext, hover};
