//! A recovering parser for textual LLVM IR, for phiscope.
