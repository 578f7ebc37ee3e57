//! Garbage collection with statepoints: which calls are safepoints, which pointers are live
//! across them, their bases, and the uses that lack a relocation.

mod bases;
mod liveness;
mod stale;
mod statepoints;

pub use bases::{Base, Bases};
pub use liveness::{LivePointers, LiveSet};
pub use stale::{StaleUse, stale_uses};
pub use statepoints::{
    has_statepoint_strategy, holds_gc_pointer, is_gc_pointer, is_projection, is_statepoint,
    needs_statepoint, relocated_pointer,
};
