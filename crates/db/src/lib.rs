//! An incrementally parsed LLVM IR document, for phiscope.
