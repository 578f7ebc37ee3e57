//! Seeded properties of the checker as a whole. `PHISCOPE_SEEDS` sets how many seeds each takes.

mod damage;
mod fix_trials;
mod fixes;
mod flow;
mod incremental;

use db::Document;
use phiscope_diagnostics::Diagnostic;
use test_support::seeds;

fn check(text: &str) -> Vec<Diagnostic> {
    phiscope_diagnostics::check(&Document::new(text.to_owned()))
}
