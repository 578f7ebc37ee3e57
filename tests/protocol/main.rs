//! The language server, end to end over real stdio.

mod bad_messages;
mod lifecycle;
mod publishing;
mod synchronization;

const BINARY: &str = env!("CARGO_BIN_EXE_phiscope");
const TOUR: &str = include_str!("../fixtures/tour.ll");
