//! Which accesses touch the same bytes, and where the value of a load is already known.

mod address;
mod alias;
mod availability;
mod effects;
mod objects;
mod placement;
mod terms;

pub use address::Address;
pub use availability::{Availability, Blocker, Loads, Predecessor, Source};
pub use effects::{argument_access, call_effects, constant_fill, is_suspend, may_suspend};
pub use placement::Insertion;
pub use terms::Operation;
