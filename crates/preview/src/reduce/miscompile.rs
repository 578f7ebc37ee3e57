//! Finds a miscompile, and the same one again in a smaller module.

use std::mem::discriminant;

use db::Document;
use interpreter::{Counterexample, Difference, Input, Outcome, Scalar, Scope};
use ir::{Declaration, Name, Symbol, Type};
use toolchain::Limits;

use super::extraction::callees;
use super::finding::{Finding, Symptom};
use crate::behavior::{self, Effort, FunctionVerdict, Proving, Verdict};
use crate::changes;

#[derive(Clone)]
pub(super) struct Miscompile {
    /// Before or after the pass: it may be a part of a coroutine.
    function: Name,
    counterexample: Counterexample,
    /// The globals with their types. The counterexample's input fits no module with others.
    interface: Vec<(Name, Type)>,
    /// What it took to find it. A smaller module is given no more.
    pub(super) effort: Effort,
}

/// A module before and after a pass. Both are valid.
pub(super) struct Comparison<'a> {
    pub(super) documents: [&'a Document; 2],
    pub(super) scope: Scope,
    pub(super) proving: &'a Proving<'a>,
    pub(super) limits: &'a Limits<'a>,
}

impl Comparison<'_> {
    /// A miscompile of `function`, or of any.
    pub(super) fn search(&self, function: Option<Name>, effort: Effort) -> Option<Finding> {
        let names = function.map_or_else(|| self.changed_functions(), |it| vec![it]);
        let found = behavior::differences(
            self.documents,
            self.scope,
            &names,
            effort,
            self.proving,
            self.limits,
        )?;
        // The callers of a wrong function differ too.
        let depth = |it: &&FunctionVerdict| callees(self.documents[0], &[it.names[0]]).len();
        self.finding(found.functions.iter().min_by_key(depth)?, found.effort)
    }

    /// A miscompile of the same kind as `known`, that owes no more to `undef` or poison.
    pub(super) fn search_like(&self, known: &Miscompile) -> Option<Finding> {
        let is_alike = |finding: &Finding| matches!(&finding.symptom, Symptom::Miscompile(it) if it.is_like(known));
        let replay = || {
            // The choices name instructions, which have moved.
            let input = Input { choices: Vec::new(), ..known.counterexample.input.clone() };
            let [name, _] = known.counterexample.functions;
            let is_direct = name == known.function && self.interface() == known.interface;
            is_direct.then_some(())?;
            let verdict =
                behavior::replayed(self.documents, self.scope, name, &input, self.limits)?;
            self.finding(&verdict, known.effort)
        };
        let search = || {
            // A function without a name gets another number when one before it goes.
            let function = Some(known.function).filter(|it| it.number().is_none());
            self.search(function, known.effort)
        };
        replay().filter(is_alike).or_else(|| search().filter(is_alike))
    }

    fn finding(&self, verdict: &FunctionVerdict, effort: Effort) -> Option<Finding> {
        let Verdict::Differs(counterexample, ..) = &verdict.verdict else { return None };
        let (diagnostic, function) = (verdict.finding()?, verdict.names[1]);
        let miscompile = Miscompile {
            function,
            counterexample: (**counterexample).clone(),
            interface: self.interface(),
            effort,
        };
        let is_in_input = |name: &Name| self.documents[0].module().defines(Symbol::Global(*name));
        Some(Finding {
            code: diagnostic.code,
            function: [function, counterexample.functions[0]].into_iter().find(is_in_input),
            message: diagnostic.message,
            symptom: Symptom::Miscompile(Box::new(miscompile)),
        })
    }

    fn interface(&self) -> Vec<(Name, Type)> {
        let document = self.documents[0];
        let global = |item| match document.declaration(item) {
            Declaration::Global(global) => Some((global.name, global.value_type)),
            _ => None,
        };
        document.items().filter_map(global).collect()
    }

    /// A function that reads the same may still have other attributes, or use another initialiser.
    fn changed_functions(&self) -> Vec<Name> {
        let [before, after] = self.documents;
        let is_body = |item| matches!(after.declaration(item), Declaration::Global(it) if it.is_definition && it.signature().is_some());
        let changes_others = self.scope == Scope::Module
            && after.items().any(|item| !is_body(item) && changes::differs(after, item, before));
        match changes_others {
            true => after.functions().filter_map(|it| changes::global_name(after, it)).collect(),
            false => behavior::affected(after, &changes::functions(before, after), self.scope),
        }
    }
}

impl Miscompile {
    pub(super) fn is_same_kind(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.counterexample, &other.counterexample);
        // Such as a return, a suspension or a volatile store.
        let is_same_event = match (&ours.before.outcome, &theirs.before.outcome) {
            (Outcome::Calls { callee: ours, .. }, Outcome::Calls { callee: theirs, .. }) => {
                discriminant(ours) == discriminant(theirs)
            }
            (ours, theirs) => discriminant(ours) == discriminant(theirs),
        };
        match (&ours.difference, &theirs.difference) {
            (Difference::Undefined(ours), Difference::Undefined(theirs)) => ours == theirs,
            (Difference::Memory { place: ours, .. }, Difference::Memory { place: theirs, .. }) => {
                is_same_event && discriminant(ours) == discriminant(theirs)
            }
            (Difference::Calls, Difference::Calls) | (Difference::Ending, Difference::Ending) => {
                is_same_event
            }
            (ours, theirs) => discriminant(ours) == discriminant(theirs),
        }
    }

    fn is_like(&self, known: &Self) -> bool {
        let (ours, theirs) = (&self.counterexample, &known.counterexample);
        let mut places = undefined_values(ours)
            .into_iter()
            .flatten()
            .zip(undefined_values(theirs).into_iter().flatten());
        self.is_same_kind(known) && places.all(|(ours, theirs)| theirs || !ours)
    }
}

/// Whether there is `undef`, and whether poison: in the arguments, the run before and the run after.
fn undefined_values(counterexample: &Counterexample) -> [[bool; 2]; 3] {
    let Counterexample { input, before, after, .. } = counterexample;
    let [before, after] = [before, after].map(|run| run.values.iter().map(|it| &it.1).collect());
    [input.arguments.iter().collect::<Vec<_>>(), before, after].map(|values| {
        let lanes = || values.iter().copied().flatten();
        let is_open =
            |it: &Scalar| matches!(it, Scalar::Undef | Scalar::Partial(_) | Scalar::Unknown);
        [lanes().any(is_open), lanes().any(|it| *it == Scalar::Poison)]
    })
}
