//! What the unknown callees did for the function before, so that they do the same for the one after.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::collector::CollectorScript;
use super::coroutine::CoroutineScript;
use crate::input::{Ending, Write};
use crate::taint::Taint;
use crate::value::{Pointer, Scalar};
use crate::verdict::Callee;

#[derive(Default)]
pub(crate) struct Script {
    /// By event. `None` for a volatile access.
    pub(super) events: Vec<Option<Rc<Answer>>>,
    /// For the calls without side effects, by a hash of the callee and of what it sees.
    pub(super) answers: FxHashMap<u64, Rc<Answer>>,
    /// How each callee was played. A pass may change the attributes from which that follows.
    pub(super) modes: FxHashMap<Callee, Vec<Mode>>,
    /// What `va_start` gave, by a hash of the variadic arguments.
    pub(super) variadic_lists: FxHashMap<u64, Pointer>,
    /// A call of the input was made up anew, so the input has changed under earlier runs.
    pub(crate) has_replaced_call: bool,
    pub(super) coroutines: CoroutineScript,
    pub(super) collector: CollectorScript,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Mode {
    pub(super) is_event: bool,
    /// Its result may change with each call that has side effects.
    pub(super) reads_hidden_state: bool,
    pub(super) reads_globals: bool,
    /// A bit for each of the first 64 arguments through which it reads.
    pub(super) read_arguments: u64,
}

/// What one unknown call does.
#[derive(Clone)]
pub(super) struct Answer {
    pub(super) callee: Callee,
    /// Its place in `Input::calls`, unless only the function after made it.
    pub(super) index: Option<usize>,
    pub(super) writes: Vec<Write>,
    pub(super) writes_hidden_state: bool,
    pub(super) ending: Ending,
    pub(super) result: Vec<Scalar>,
    /// The result points to an object that nothing else points to.
    pub(super) is_fresh: bool,
    pub(super) returned_argument: Option<usize>,
    pub(super) taint: Taint,
}

impl Script {
    /// Makes the call of this event the last one: it does not return.
    pub(crate) fn stay_in(&mut self, event: usize) {
        self.events.truncate(event + 1);
        if let Some(Some(answer)) = self.events.get_mut(event) {
            Rc::make_mut(answer).ending = Ending::NeverReturns;
        }
    }
}
