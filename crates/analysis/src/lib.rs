//! Control-flow and data-flow analyses of LLVM IR, for phiscope.
