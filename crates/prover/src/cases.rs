//! Splits a query by the conditions that it selects on.
//!
//! A pass that changes control flow joins values in other places, so equal computations stop being
//! one term, and SAT would have to compare their circuits. On one path they are one term again.

use rustc_hash::FxHashMap;

use crate::Unknown;
use crate::encode::World;
use crate::solver::{Clock, Embedded, Solver};
use crate::term::{Op, Term, postorder};

const MAX_SPLITS: u32 = 1000;

/// Whether `query` was shown to be unsatisfiable.
pub(crate) fn refute<'g>(
    world: &World<'g>,
    query: Term<'g>,
    clock: Clock<'g>,
) -> Result<bool, Unknown> {
    let (mut pending, mut splits) = (vec![(query, Vec::new())], 0);
    while let Some((query, mut case)) = pending.pop() {
        clock.check()?;
        let terms = postorder([query], |_| true);
        // The rest of the limit is for the query as a whole.
        if splits > MAX_SPLITS || 2 * world.graph.len() > crate::encode::MAX_TERMS {
            return Ok(false);
        }
        let Some(atom) = first_condition(&terms) else {
            case.push(query);
            let (mut solver, terms) =
                (Embedded::new(clock), postorder(case.iter().copied(), |_| true));
            world.axioms(&terms)?.into_iter().for_each(|axiom| solver.assert_lazily(axiom));
            if solver.solve(&case)?.is_some() {
                return Ok(false);
            }
            continue;
        };
        splits += 1;
        for truth in [false, true] {
            let mut done = FxHashMap::from_iter([(atom, atom.like(truth))]);
            for &term in terms.iter().filter(|term| term.id() > atom.id()) {
                let operands = term.operands();
                if operands.iter().any(|operand| done.contains_key(operand)) {
                    let operands: Vec<_> =
                        operands.iter().map(|it| *done.get(it).unwrap_or(it)).collect();
                    done.insert(term, term.with_operands(&operands));
                }
            }
            if !done[&query].is_zero() {
                pending
                    .push((done[&query], [&case[..], &[atom.equals(atom.like(truth))]].concat()));
            }
        }
    }
    Ok(true)
}

/// The earliest comparison, or other plain condition, that chooses between two words.
fn first_condition<'g>(terms: &[Term<'g>]) -> Option<Term<'g>> {
    let selections = terms
        .iter()
        .filter(|term| term.width() > 1)
        .filter_map(|term| term.matches::<3>(&Op::IfThenElse));
    let is_connective =
        |term: Term<'_>| matches!(term.op(), Op::Not | Op::And | Op::Xor | Op::IfThenElse);
    let conditions: Vec<_> = selections.map(|[condition, ..]| condition).collect();
    let inner =
        postorder(conditions.iter().copied(), is_connective).into_iter().flat_map(Term::operands);
    inner
        .chain(conditions)
        .filter(|&term| !is_connective(term) && term.value().is_none())
        .min_by_key(|term| term.id())
}
