//! Edits that need only tokens, and so work on broken IR too.

pub mod comments;
pub mod headers;
pub mod lines;
pub mod names;
pub mod numbering;
pub mod parts;
pub mod placement;
pub mod splice;
pub mod statements;
