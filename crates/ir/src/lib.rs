//! Types, data layout and functions of LLVM IR, for phiscope.
