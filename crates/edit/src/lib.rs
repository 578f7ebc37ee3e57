//! The one way to change a document. Every change ends as a list of [`Edit`]s to its text.
//!
//! [`text`] needs only tokens, so it works on broken IR too. Its entry point is
//! [`text::splice::safe`]. [`ir`] edits valid functions as IR, and ends in text; its entry points
//! are [`ir::change`] and [`ir::ModuleEditor`].
//!
//! Edits that leave this crate are disjoint and in order. They never fuse two tokens, never drop a
//! comment, and use the document's line ends.

pub mod ir;
mod replacement;
pub mod text;

pub use replacement::{Edit, FileEdit};
