//! Editor features for LLVM IR, for phiscope.

mod markdown;
