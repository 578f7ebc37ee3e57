//! Control-flow and data-flow analyses of LLVM IR.
//!
//! Each analysis is a type with a `compute` function; most start from a [`Cfg`]. It is computed once
//! and then asked questions, and knows neither spans nor wording. It accepts broken functions, and
//! no recursion in it is sized by the input.

mod cfg;
pub mod coroutine;
mod dominators;
mod flow_block;
mod gc;
mod groups;
mod loops;
mod memory;
mod regions;
#[cfg(test)]
mod tests;
mod undef_flow;
mod uses;

pub use cfg::Cfg;
pub use dominators::Dominators;
pub use flow_block::is_flow_block;
pub use gc::{
    Base, Bases, LivePointers, LiveSet, StaleUse, has_statepoint_strategy, holds_gc_pointer,
    is_gc_pointer, is_projection, is_statepoint, needs_statepoint, relocated_pointer, stale_uses,
};
pub use loops::{Loop, Loops};
pub use memory::{
    Address, Availability, Blocker, Insertion, Loads, Operation, Predecessor, Source,
    argument_access, call_effects, constant_fill, is_suspend, may_suspend,
};
pub use regions::{Region, RegionExit, Unstructured};
pub use undef_flow::{Fate, undef_fates, undef_flow_phis};
pub use uses::{Use, Uses};
