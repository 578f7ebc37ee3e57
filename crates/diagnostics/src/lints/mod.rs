//! Rules for IR that LLVM accepts, but that is probably not what its author meant.

pub(crate) mod coroutines;
pub(crate) mod dead_check;
pub(crate) mod flow;
pub(crate) mod front_end;
pub(crate) mod gc;
pub(crate) mod link;
pub(crate) mod unstructured_cfg;
