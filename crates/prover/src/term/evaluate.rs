//! What each operation means on numbers, and the value of a term under an assignment.

use num_bigint::BigUint;
use num_traits::Zero;
use rustc_hash::FxHashMap;

use super::{Op, Term, ones, postorder};

/// The value of `op` on operands with their widths. `None` for what has no meaning of its own.
pub(crate) fn fold(op: &Op, width: u32, operands: &[(&BigUint, u32)]) -> Option<BigUint> {
    let value = |index: usize| operands[index].0;
    let amount = || u32::try_from(value(1)).map_or(width, |amount| amount.min(width));
    let sign_extended = |to: u32| {
        let (number, from) = operands[0];
        if number.bit((from - 1).into()) { number | (ones(to) << from) } else { number.clone() }
    };
    let result = match op {
        Op::Constant(_) | Op::Variable(..) | Op::Apply(..) => return None,
        Op::Float(operation) => operation.evaluate(width, operands),
        Op::Not => value(0) ^ ones(width),
        Op::And => value(0) & value(1),
        Op::Xor => value(0) ^ value(1),
        Op::Sum => {
            operands[1..].chunks_exact(2).fold(value(0).clone(), |sum, it| sum + it[0].0 * it[1].0)
        }
        Op::Product => operands.iter().map(|operand| operand.0).product(),
        Op::Quotient if value(1).is_zero() => ones(width),
        Op::Quotient => value(0) / value(1),
        Op::Remainder if value(1).is_zero() => value(0).clone(),
        Op::Remainder => value(0) % value(1),
        Op::ShiftLeft => value(0) << amount(),
        Op::ShiftRight => value(0) >> amount(),
        Op::ShiftRightSigned => sign_extended(width) >> amount(),
        Op::Concat => value(0) << operands[1].1 | value(1),
        Op::Extract(low) => value(0) >> low,
        Op::SignExtend => sign_extended(width),
        Op::Equal => (value(0) == value(1)).into(),
        Op::UnsignedLess => (value(0) < value(1)).into(),
        Op::IfThenElse => value(if value(0).is_zero() { 2 } else { 1 }).clone(),
    };
    Some(if result.bits() > width.into() { result & ones(width) } else { result })
}

/// An application of an uninterpreted function to numbers.
type Point = (Op, u32, Vec<(BigUint, u32)>);

/// Values for variables and uninterpreted functions. What it was not told is zero.
#[derive(Clone, Default)]
pub(crate) struct Model<'g> {
    /// For an application, the value of its function there, unless an earlier one has given that.
    given: FxHashMap<Term<'g>, BigUint>,
    functions: FxHashMap<Point, BigUint>,
    values: FxHashMap<Term<'g>, BigUint>,
}

impl<'g> Model<'g> {
    pub(crate) fn new(given: FxHashMap<Term<'g>, BigUint>) -> Self {
        let applications = given.keys().copied().filter(|term| matches!(term.op(), Op::Apply(..)));
        let applications: Vec<_> = applications.collect();
        let mut model = Self { given, ..Self::default() };
        model.evaluate(applications);
        model
    }

    /// A model in which these terms have these values, whatever their operations mean.
    pub(crate) fn believing(values: FxHashMap<Term<'g>, BigUint>) -> Self {
        Self { values, ..Self::default() }
    }

    pub(crate) fn value(&mut self, term: Term<'g>) -> BigUint {
        self.evaluate([term]);
        self.values[&term].clone()
    }

    pub(crate) fn number(&mut self, term: Term<'g>) -> u64 {
        low(&self.value(term))
    }

    pub(crate) fn holds(&mut self, condition: Term<'g>) -> bool {
        !self.value(condition).is_zero()
    }

    /// The arguments and the value of the function `name`, wherever it has been applied.
    pub(crate) fn points(&self, name: &str) -> Vec<(Vec<u64>, u64)> {
        let is_named = |op: &Op| matches!(op, Op::Apply(its, _) if *its == name);
        let points = self.functions.iter().filter(|(point, _)| is_named(&point.0));
        let mut points: Vec<_> = points
            .map(|(point, value)| (point.2.iter().map(|it| low(&it.0)).collect(), low(value)))
            .collect();
        points.sort_unstable();
        points
    }

    fn evaluate(&mut self, roots: impl IntoIterator<Item = Term<'g>>) {
        for term in postorder(roots, |term| !self.values.contains_key(&term)) {
            let operands: Vec<_> =
                term.operands().iter().map(|it| (&self.values[it], it.width())).collect();
            let given = || self.given.get(&term).cloned().unwrap_or_default();
            let value = match term.op() {
                Op::Constant(value) => value.clone(),
                Op::Apply(..) => {
                    let arguments = operands.iter().map(|it| (it.0.clone(), it.1)).collect();
                    let point = (term.op().clone(), term.width(), arguments);
                    self.functions.entry(point).or_insert_with(given).clone()
                }
                op => fold(op, term.width(), &operands).unwrap_or_else(given),
            };
            self.values.insert(term, value);
        }
    }
}

fn low(value: &BigUint) -> u64 {
    value.iter_u64_digits().next().unwrap_or(0)
}
