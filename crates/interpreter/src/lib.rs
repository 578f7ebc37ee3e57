//! Bounded execution of LLVM IR functions, for phiscope.
