//! Editor features for LLVM IR, for phiscope.
