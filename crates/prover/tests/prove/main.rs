//! The prover on pairs of functions: chosen ones, and random ones against trying every input.

mod builtin_passes;
mod exhaustive;
mod rules;

use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use db::Document;
use interpreter::{Modules, Scope};
use ir::Name;
use phiscope_prover::{DEFAULT_UNROLL, Options, Outcome};

fn names() -> [Name; 2] {
    ["src", "tgt"].map(Name::new)
}

fn options(cancel: &AtomicBool) -> Options<'_> {
    Options {
        unroll: DEFAULT_UNROLL,
        deadline: Instant::now() + Duration::from_secs(600),
        cancel,
        solver: None,
    }
}

/// `@tgt` against `@src`.
fn prove(document: &Document, options: &Options<'_>) -> Outcome {
    phiscope_prover::prove(
        [document; 2],
        names(),
        &Modules::new(document, document, Scope::Function),
        options,
    )
}
