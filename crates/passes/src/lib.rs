//! Built-in passes over LLVM IR that end in text edits, for phiscope.
