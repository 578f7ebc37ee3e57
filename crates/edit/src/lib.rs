//! Edits to a document's text.

pub mod text;

pub use text::splice::{Edit, FileEdit};
