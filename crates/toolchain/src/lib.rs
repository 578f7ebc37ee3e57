//! Finds and runs LLVM's opt, for phiscope.
