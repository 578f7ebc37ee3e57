//! Rules for IR that LLVM accepts, but that is probably not what its author meant.

pub(crate) mod coroutines;
pub(crate) mod dead_check;
pub(crate) mod flow;
pub(crate) mod gc;
pub(crate) mod unstructured_cfg;
