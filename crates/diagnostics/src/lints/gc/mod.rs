//! Rules for functions with a garbage collector.

pub(crate) mod invoke_not_normalized;
pub(crate) mod stale_pointer;
