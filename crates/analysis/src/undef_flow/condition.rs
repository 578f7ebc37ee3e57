//! Branch conditions as formulas over tests, so that a condition, its negation and a repeated
//! comparison are known to be related.
//!
//! A test names the operands of a comparison rather than its result. That is sound in SSA form:
//! wherever a result may be used, its operands still hold the values that it was computed from.

use std::iter;

use ir::{Block, Function, Inst, Opcode, Operand, Predicate, Type, Value};

/// How many `not`, `and` and `or` to look through. It bounds the size of [`Cases`].
const DEPTH: u32 = 4;
/// A `switch` with more cases may go anywhere.
const SWITCH_CASES: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Test {
    IsTrue(Value),
    /// In one canonical spelling: see [`compare`].
    Compare(Predicate, Value, Value),
}

/// The ways in which a condition can be met, each a list of tests with their outcomes. No way at
/// all is `false`; one way that asks nothing is `true`, or unknown.
pub(super) type Cases = Vec<Vec<(Test, bool)>>;

impl Test {
    pub(super) fn operands(self) -> impl Iterator<Item = Value> {
        let (first, second) = match self {
            Self::IsTrue(value) => (value, None),
            Self::Compare(_, left, right) => (left, Some(right)),
        };
        iter::once(first).chain(second)
    }

    /// When the test has `outcome` with other values for its operands.
    pub(super) fn with(
        self,
        function: &Function,
        outcome: bool,
        replace: impl Fn(Value) -> Value,
    ) -> Cases {
        match self {
            Self::IsTrue(value) => value_is(function, replace(value), outcome),
            Self::Compare(predicate, left, right) => {
                compare(function, predicate, replace(left), replace(right), outcome)
            }
        }
    }

    /// Whether both ask one value to equal two different integers.
    pub(super) fn excludes(self, function: &Function, other: Self) -> bool {
        let equality = |test| match test {
            Self::Compare(Predicate::Eq, value, int) => Some((value, function.as_int(int)?)),
            _ => None,
        };
        equality(self).zip(equality(other)).is_some_and(|(a, b)| a.0 == b.0 && a.1 != b.1)
    }
}

/// When `terminator` goes to `target`.
pub(super) fn goes_to(function: &Function, terminator: Inst, target: Block) -> Cases {
    let is_target = |label| function.as_block(label) == Some(target);
    if let Some(branch) = function.as_branch(terminator)
        && let Some(condition) = branch.condition()
        && branch.target(true) != branch.target(false)
    {
        return value_is(function, condition.value, branch.target(true) == Some(target));
    }
    let switch = function.as_switch(terminator).filter(|it| it.cases().len() <= SWITCH_CASES);
    let Some(switch) = switch else { return known(true) };
    let subject = switch.value().value;
    let equals = |case, outcome| compare(function, Predicate::Eq, subject, case, outcome);
    let cases = switch.cases().map(|(case, label)| (case.value, is_target(label.value)));
    if is_target(switch.default().value) {
        let elsewhere = cases.filter(|&(_, leads_there)| !leads_there);
        elsewhere.fold(known(true), |all, (case, _)| both(&all, &equals(case, false)))
    } else {
        let there = cases.filter(|&(_, leads_there)| leads_there);
        there.flat_map(|(case, _)| equals(case, true)).collect()
    }
}

/// When the `i1` `value` is `outcome`.
pub(super) fn value_is(function: &Function, value: Value, outcome: bool) -> Cases {
    expand(function, value, outcome, DEPTH)
}

fn expand(function: &Function, value: Value, outcome: bool, depth: u32) -> Cases {
    if let Some(int) = function.as_int(value) {
        return known((int != 0) == outcome);
    }
    if function.is_undef_or_poison(value) || function.type_of(value) != Type::I1 {
        return known(true);
    }
    let opaque = || vec![vec![(Test::IsTrue(value), outcome)]];
    let Some(inst) = function.as_inst(value).filter(|_| depth > 0) else { return opaque() };
    let part = |operand: Operand, outcome| expand(function, operand.value, outcome, depth - 1);
    let constant = |operand: Operand| function.as_int(operand.value).map(|int| int != 0);
    let connect = |first, second, is_and: bool| {
        let (first, second) = (part(first, outcome), part(second, outcome));
        if is_and == outcome { both(&first, &second) } else { [first, second].concat() }
    };
    if let Some(binary) = function.as_binary(inst) {
        let (left, right) = (binary.left(), binary.right());
        match (function[inst].opcode, constant(left), constant(right)) {
            (Opcode::Xor, _, Some(flips)) => part(left, outcome != flips),
            (Opcode::Xor, Some(flips), _) => part(right, outcome != flips),
            (Opcode::And, ..) => connect(left, right, true),
            (Opcode::Or, ..) => connect(left, right, false),
            _ => opaque(),
        }
    } else if let Some(select) = function.as_select(inst) {
        match (constant(select.if_true()), constant(select.if_false())) {
            (Some(false), Some(true)) => part(select.condition(), !outcome),
            (_, Some(false)) => connect(select.condition(), select.if_true(), true),
            (Some(true), _) => connect(select.condition(), select.if_false(), false),
            _ => opaque(),
        }
    } else if let Some(comparison) = function.as_compare(inst) {
        let (left, right) = (comparison.left(), comparison.right());
        match (comparison.predicate(), constant(right)) {
            (predicate @ (Predicate::Eq | Predicate::Ne), Some(bit))
                if function.type_of(left.value) == Type::I1 =>
            {
                part(left, outcome == (bit == (predicate == Predicate::Eq)))
            }
            (predicate, _) => compare(function, predicate, left.value, right.value, outcome),
        }
    } else {
        function.as_freeze(inst).map_or_else(opaque, |freeze| part(freeze.source(), outcome))
    }
}

/// When a comparison has `outcome`. Inverted and swapped spellings give the same test.
fn compare(
    function: &Function,
    predicate: Predicate,
    left: Value,
    right: Value,
    outcome: bool,
) -> Cases {
    use Predicate::*;
    if function.is_undef_or_poison(left) || function.is_undef_or_poison(right) {
        return known(true);
    }
    let is_float = function.type_of(left).is_float();
    let opcode = if is_float { Opcode::FCmp } else { Opcode::ICmp };
    if let True | False = predicate {
        return known((predicate == True) == outcome);
    } else if let Some(holds) = function.fold_comparison(predicate, left, right) {
        return known(holds == outcome);
    }
    // Of each four related predicates, one is canonical. A symmetric one has its constant last.
    let is_canonical = |it| match it {
        Ult => !is_float,
        _ => matches!(it, Eq | Slt | Oeq | One | Ord | Olt | Ole),
    };
    let is_inverted = !is_canonical(predicate) && !is_canonical(predicate.swapped());
    let predicate = if is_inverted { predicate.inverse(opcode) } else { predicate };
    let constant_last = |value| (function.kind(value).is_constant(), value);
    let is_swapped = match predicate == predicate.swapped() {
        true => constant_last(left) > constant_last(right),
        false => !is_canonical(predicate),
    };
    let predicate = if is_swapped { predicate.swapped() } else { predicate };
    let (left, right) = if is_swapped { (right, left) } else { (left, right) };
    let outcome = outcome != is_inverted;
    if predicate == Eq && left == right {
        return known(outcome);
    }
    vec![vec![(Test::Compare(predicate, left, right), outcome)]]
}

fn known(holds: bool) -> Cases {
    if holds { vec![Vec::new()] } else { Vec::new() }
}

fn both(first: &Cases, second: &Cases) -> Cases {
    first.iter().flat_map(|a| second.iter().map(move |b| [&a[..], b].concat())).collect()
}
