//! Seeded programs that work on memory through pointers. Each module holds one function for each
//! seed, and a `@main` that prints one line for each.

mod body;
pub mod collected;
pub mod memory;
mod shape;

use std::ops::Range;

/// `quick` seeds, or as many as `PHISCOPE_SEEDS` says, in runs that each make a module.
pub fn batches(quick: u64) -> impl Iterator<Item = Range<u64>> {
    let count = std::env::var("PHISCOPE_SEEDS").map_or(quick, |count| count.parse().unwrap());
    (0..count).step_by(100).map(move |start| start..count.min(start + 100))
}
