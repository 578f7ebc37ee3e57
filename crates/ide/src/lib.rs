//! Editor features for LLVM IR, for phiscope.

mod frames;
mod markdown;

pub use frames::{FrameConfirmation, FrameField, FrameLayout, FrameReport, frames};
