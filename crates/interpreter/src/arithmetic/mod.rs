//! Operations on single scalars, which need nothing but their operands.

pub(crate) mod float;
pub(crate) mod integer;
pub(crate) mod integer_intrinsic;
pub(crate) mod repack;
