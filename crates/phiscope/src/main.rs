//! A language server and command line for textual LLVM IR.

fn main() {}
