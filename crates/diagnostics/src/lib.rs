//! Rules for LLVM IR and their fixes, for phiscope.
