//! Control-flow and data-flow analyses of LLVM IR.
//!
//! An analysis is computed once, is immutable, and knows neither spans nor wording. It accepts
//! broken functions.

mod cfg;
mod dominators;
mod groups;
mod loops;
mod uses;

pub use cfg::Cfg;
pub use dominators::Dominators;
pub use loops::{Loop, Loops};
pub use uses::{Use, Uses};
