//! Whether the `undef` or `poison` entry of a flow `phi` can be observed.
//!
//! A structurizer gives a `phi` such an entry for each edge on which it has no value, and steers
//! control away from its uses with an `i1` `phi`. So the question is one of paths:
//!
//! ```text
//! Flow:
//!   %value = phi i32 [ %x, %then ], [ poison, %entry ]
//!   %guard = phi i1 [ true, %then ], [ false, %entry ]
//!   br i1 %guard, label %use, label %skip
//! ```
//!
//! The search starts at each observer and walks backwards, collecting what the branches on the
//! way demand. A `phi` turns a demand on itself into one on its entry, so that here `%guard` refutes
//! the edge from `%entry`. Any other instruction may give any result. The work is linear in the
//! size of the function; what does not fit is left undecided.

mod condition;
mod demands;
mod search;

use ir::{Block, EntitySet, Function, Inst, Opcode};

use self::demands::Rewinder;
use self::search::Search;
use crate::{Cfg, Use, Uses, is_flow_block};

/// What becomes of the `undef` and `poison` entries of one `phi`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fate {
    /// `path` runs from the entry's block, through the `phi`'s, to the observer's.
    Observed {
        path: Vec<Block>,
        observer: Use,
    },
    /// No run takes it to an observer, thanks at least in part to this branch or `select`.
    Guarded {
        guard: Inst,
    },
    /// No path leads to an observer, whatever the branches do.
    Unobserved,
    Undecided,
}

/// The `phi`s of flow blocks that have an `undef` or `poison` entry.
pub fn undef_flow_phis(function: &Function) -> Vec<Inst> {
    let mut found = Vec::new();
    for block in function.blocks() {
        if function.phis(block).next().is_some() && is_flow_block(function, block) {
            found.extend(function.phis(block).filter(|&phi| {
                function.incoming(phi).any(|entry| function.is_undef_or_poison(entry.value.value))
            }));
        }
    }
    found
}

/// The fate of each of `phis`. An observer is a store, return, call, branch or address.
pub fn undef_fates(function: &Function, cfg: &Cfg, uses: &Uses, phis: &[Inst]) -> Vec<Fate> {
    let carriers = Carriers::find(function, uses, phis);
    let mut fates = Search::run(function, cfg, &carriers, Rewinder::ignoring_lone_tests(function));
    // The cheap search may have sent one branch both ways on a condition that cannot change.
    if fates.iter().any(|fate| matches!(fate, Fate::Observed { .. })) {
        let careful = Search::run(function, cfg, &carriers, Rewinder::new(function));
        for (fate, careful) in fates.iter_mut().zip(careful) {
            if careful != Fate::Undecided {
                *fate = careful;
            }
        }
    }
    fates
}

/// The instructions whose result may be undefined because of the sources.
struct Carriers {
    sources: Vec<Inst>,
    all: EntitySet<Inst>,
    /// Each carrier with a use that observes it.
    observers: Vec<(Inst, Use)>,
}

impl Carriers {
    fn find(function: &Function, uses: &Uses, sources: &[Inst]) -> Self {
        let (mut all, mut observers) = (EntitySet::new(), Vec::new());
        let mut pending = sources.to_vec();
        while let Some(carrier) = pending.pop() {
            let Some(result) = function[carrier].result.filter(|_| all.insert(carrier)) else {
                continue;
            };
            for &usage in uses.of(result) {
                match function[usage.inst].opcode {
                    Opcode::Freeze => {}
                    opcode if observes(opcode) => observers.push((carrier, usage)),
                    _ => pending.push(usage.inst),
                }
            }
        }
        observers.sort_by_key(|(_, usage)| (usage.inst, usage.operand));
        Self { sources: sources.to_vec(), all, observers }
    }
}

/// A broken statement might.
fn observes(opcode: Opcode) -> bool {
    use Opcode::*;
    opcode.is_terminator()
        || matches!(opcode, Call | Load | Store | CmpXchg | AtomicRmw | VaArg | Invalid)
}

/// Whether defined parts may replace the undefined ones, which the search does not track.
fn mixes_lanes(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(opcode, InsertElement | InsertValue | ShuffleVector)
}
