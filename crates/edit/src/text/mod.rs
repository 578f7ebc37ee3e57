//! Edits that need only tokens, and so work on broken IR too.

pub mod placement;
pub(crate) mod splice;
