//! Satisfiability of terms: by CaDiCaL behind a bit-blaster, or by an SMT solver of the user's.

mod circuits;
mod embedded;
mod gates;
mod smtlib;
#[cfg(test)]
mod tests;

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

pub(crate) use embedded::Embedded;
pub(crate) use smtlib::External;

use crate::Unknown;
use crate::term::{Model, Term};

pub(crate) trait Solver<'g> {
    fn assert(&mut self, condition: Term<'g>);

    /// Like [`assert`](Self::assert), for what most proofs do not need.
    fn assert_lazily(&mut self, condition: Term<'g>) {
        self.assert(condition);
    }

    fn set_deadline(&mut self, deadline: Instant);

    /// A model of what was asserted and of `assumptions`, if there is one.
    fn solve(&mut self, assumptions: &[Term<'g>]) -> Result<Option<Model<'g>>, Unknown>;
}

/// When to give up.
#[derive(Clone, Copy)]
pub(crate) struct Clock<'a> {
    pub(crate) deadline: Instant,
    pub(crate) cancel: &'a AtomicBool,
}

impl Clock<'_> {
    pub(crate) fn check(self) -> Result<(), Unknown> {
        if self.cancel.load(Ordering::Relaxed) {
            Err(Unknown::Cancelled)
        } else if Instant::now() >= self.deadline {
            Err(Unknown::OutOfTime)
        } else {
            Ok(())
        }
    }

    /// A clock with one part in `parts` of the time that is left.
    pub(crate) fn share(self, parts: u32) -> Self {
        let now = Instant::now();
        Self { deadline: now + self.deadline.saturating_duration_since(now) / parts, ..self }
    }
}

impl cadical::Callbacks for Clock<'_> {
    fn terminate(&mut self) -> bool {
        self.check().is_err()
    }
}
