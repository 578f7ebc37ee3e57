//! Seeded programs that work on memory through pointers. Each module holds one function for each
//! seed, and a `@main` that prints one line for each.

mod body;
pub mod collected;
pub mod memory;
mod shape;
pub mod small;
