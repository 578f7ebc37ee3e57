//! The verdict on a function that was split off a coroutine, which only that coroutine can run.

use ir::{Intrinsic, Name};

use crate::comparison::Comparison;
use crate::search::Tally;
use crate::verdict::{Reason, Tested, Verdict};

impl Comparison<'_> {
    /// Runs `coroutine` on both sides, and counts the inputs that reach the function under test.
    pub(crate) fn search_part(&self, coroutine: Name) -> Result<Verdict, Reason> {
        let (routines, mut tally) = (self.routines([coroutine; 2])?, Tally::default());
        let refuse =
            |why: &str| Reason::Incomparable(format!("it is part of `@{coroutine}`, {why}"));
        let is_cleanup = self.names[1].as_str().ends_with(".cleanup");
        if is_cleanup
            && !routines[1].function().mentioned_intrinsics().any(|it| it == Intrinsic::CoroAlloc)
        {
            return Err(refuse("and runs only on an elided frame, which that cannot have"));
        } else if !crate::obstacle::have_same_interface(routines.each_ref().map(|it| it.function()))
        {
            return Err(refuse("whose type the pass changed"));
        }
        if let Some(counterexample) = self.search_from(&routines, &mut tally)? {
            // One fault is one finding.
            return match (Comparison { names: [coroutine; 2], ..*self }).search() {
                Ok(Verdict::Differs(_)) => Err(refuse("which behaves differently")),
                _ => Ok(Verdict::Differs(counterexample)),
            };
        }
        let part =
            self.programs[1].routine(self.names[1]).ok().filter(|_| !tally.agreeing.is_empty());
        let part = part.ok_or_else(|| refuse("and no input of that reached it"))?;
        Ok(Verdict::Tested(Tested {
            inputs: tally.agreeing.len() as u32,
            unreached: part.function().blocks().filter(|it| !tally.reached.contains(it)).collect(),
            unjudged: tally.unjudged,
            callers: 1,
        }))
    }
}
