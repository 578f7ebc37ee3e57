//! What phiscope's tests share: real tools, random programs and a protocol client.

pub mod llvm;
pub mod lsp;
pub mod pointer_programs;
pub mod random_cfg;
pub mod random_coroutine;
