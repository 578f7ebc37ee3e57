//! The language server, end to end over real stdio.

mod lifecycle;

const BINARY: &str = env!("CARGO_BIN_EXE_phiscope");
