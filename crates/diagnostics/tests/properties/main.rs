//! Seeded properties of the checker as a whole. `PHISCOPE_SEEDS` sets how many seeds each takes.

mod damage;
mod flow;
mod incremental;

use db::Document;
use phiscope_diagnostics::Diagnostic;

fn check(text: &str) -> Vec<Diagnostic> {
    phiscope_diagnostics::check(&Document::new(text.to_owned()))
}

fn seeds(quick: u64) -> impl Iterator<Item = u64> {
    test_support::batches(quick).flatten()
}
