//! Control-flow and data-flow analyses of LLVM IR.
//!
//! An analysis is computed once, is immutable, and knows neither spans nor wording. It accepts
//! broken functions.

mod cfg;
pub mod coroutine;
mod dominators;
mod flow_block;
mod gc;
mod groups;
mod loops;
mod memory;
mod regions;
mod undef_flow;
mod uses;

pub use cfg::Cfg;
pub use dominators::Dominators;
pub use flow_block::is_flow_block;
pub use gc::{
    Base, Bases, LivePointers, LiveSet, StaleUse, has_statepoint_strategy, is_gc_pointer,
    is_projection, is_statepoint, needs_statepoint, relocated_pointer, stale_uses,
};
pub use loops::{Loop, Loops};
pub use memory::{
    Address, Availability, Blocker, Insertion, Loads, Operation, Predecessor, Source,
    argument_access, call_effects,
};
pub use regions::{Region, RegionExit, Unstructured};
pub use undef_flow::{Fate, undef_fates, undef_flow_phis};
pub use uses::{Use, Uses};
