//! Sums and products in one normal form, since reassociation is easy here and hard for SAT.

use num_bigint::BigUint;
use num_traits::{One, Zero};

use super::{Graph, Op, Term, ones};

/// A constant plus multiples of terms, modulo 2 to the width.
#[derive(Clone)]
pub(crate) struct Sum<'g> {
    graph: &'g Graph,
    width: u32,
    pub(crate) constant: BigUint,
    /// Each term once, with a coefficient that is not zero.
    pub(crate) addends: Vec<(BigUint, Term<'g>)>,
}

/// Longer sums and products are operands of new ones, so that a chain stays linear in size.
const MAX_ADDENDS: usize = 24;
const MAX_FACTORS: usize = 8;
/// A product of sums is multiplied out if it gives no more addends than this.
const MAX_EXPANSION: usize = 6;

impl<'g> Sum<'g> {
    pub(crate) fn of(term: Term<'g>) -> Self {
        match term.op() {
            Op::Sum if term.node().key.operands.len() <= 2 * MAX_ADDENDS => Self::parts_of(term),
            Op::Constant(value) => Self::constant(term, value.clone()),
            // !x is -x - 1.
            Op::Not if term.width() > 1 => {
                let minus_one = Self::constant(term, ones(term.width()));
                Self::of(term.operands()[0]).negated().plus(minus_one)
            }
            _ => Self {
                addends: vec![(BigUint::one(), term)],
                ..Self::constant(term, BigUint::ZERO)
            },
        }
    }

    /// Of a term that is an [`Op::Sum`], however long.
    pub(crate) fn parts_of(term: Term<'g>) -> Self {
        let operands = term.operands();
        let value = |term: Term<'_>| term.value().cloned().unwrap_or_default();
        let addends = operands[1..].chunks_exact(2).map(|pair| (value(pair[0]), pair[1]));
        Self { addends: addends.collect(), ..Self::constant(term, value(operands[0])) }
    }

    fn constant(like: Term<'g>, constant: BigUint) -> Self {
        Self { graph: like.graph, width: like.width(), constant, addends: Vec::new() }
    }

    pub(super) fn of_addends(
        constant: Term<'g>,
        addends: impl Iterator<Item = (Term<'g>, Term<'g>)>,
    ) -> Self {
        addends.fold(Self::of(constant), |sum, (coefficient, term)| {
            sum.plus(Self::of(term).times(&Self::of(coefficient).constant))
        })
    }

    pub(crate) fn plus(mut self, other: Self) -> Self {
        self.constant += other.constant;
        for (coefficient, term) in other.addends {
            match self.addends.iter_mut().find(|known| known.1 == term) {
                Some(known) => known.0 += coefficient,
                None => self.addends.push((coefficient, term)),
            }
        }
        self.wrapped()
    }

    pub(crate) fn times(mut self, factor: &BigUint) -> Self {
        self.constant *= factor;
        self.addends.iter_mut().for_each(|addend| addend.0 *= factor);
        self.wrapped()
    }

    pub(crate) fn negated(self) -> Self {
        let minus_one = ones(self.width);
        self.times(&minus_one)
    }

    fn wrapped(mut self) -> Self {
        let numbers = self.addends.iter_mut().map(|addend| &mut addend.0);
        for number in numbers.chain([&mut self.constant]) {
            if number.bits() > self.width.into() {
                *number &= ones(self.width);
            }
        }
        self.addends.retain(|addend| !addend.0.is_zero());
        self
    }

    /// The constant counts as an addend of its own, with no term.
    fn monomials(&self) -> impl Iterator<Item = (&BigUint, Option<Term<'g>>)> {
        let addends = self.addends.iter().map(|(coefficient, term)| (coefficient, Some(*term)));
        addends.chain((!self.constant.is_zero()).then_some((&self.constant, None)))
    }

    pub(crate) fn build(mut self) -> Term<'g> {
        let (graph, width) = (self.graph, self.width);
        self.addends.sort_unstable_by_key(|addend| addend.1.rank());
        match self.addends.as_slice() {
            [] => graph.constant(width, self.constant),
            _ if width == 1 => {
                self.addends.iter().fold(graph.constant(1, self.constant), |sum, it| sum ^ it.1)
            }
            [(coefficient, term)] if coefficient.is_one() && self.constant.is_zero() => *term,
            [(coefficient, term)]
                if *coefficient == ones(width) && self.constant == *coefficient =>
            {
                !*term
            }
            _ => {
                let mut operands = vec![graph.constant(width, self.constant)];
                for (coefficient, term) in self.addends {
                    operands.extend([graph.constant(width, coefficient), term]);
                }
                graph.make(Op::Sum, width, &operands)
            }
        }
    }
}

pub(super) fn multiply<'g>(left: Term<'g>, right: Term<'g>) -> Term<'g> {
    if left.width() == 1 {
        return left & right;
    }
    let sums = [left, right].map(Sum::of);
    let [first, second] = sums.each_ref().map(|sum| sum.monomials().count());
    if first * second > MAX_EXPANSION && sums.iter().all(|sum| !sum.addends.is_empty()) {
        return product(left, right);
    }
    let mut total = Sum::constant(left, BigUint::ZERO);
    for (first_coefficient, first) in sums[0].monomials() {
        for (second_coefficient, second) in sums[1].monomials() {
            let term = match (first, second) {
                (Some(first), Some(second)) => product(first, second),
                _ => first.or(second).unwrap_or_else(|| left.like(1u8)),
            };
            total = total.plus(Sum::of(term).times(&(first_coefficient * second_coefficient)));
        }
    }
    total.build()
}

fn product<'g>(left: Term<'g>, right: Term<'g>) -> Term<'g> {
    let factors_of = |term: Term<'g>| match term.op() {
        Op::Product => term.operands().to_vec(),
        _ => vec![term],
    };
    let mut factors = [factors_of(left), factors_of(right)].concat();
    if factors.len() > MAX_FACTORS {
        factors = vec![left, right];
    }
    factors.sort_unstable_by_key(|factor| factor.rank());
    left.graph.make(Op::Product, left.width(), &factors)
}

/// The low `width` bits of `term`, computed in that width for the top `depth` operations.
pub(super) fn narrow(term: Term<'_>, width: u32, depth: u32) -> Term<'_> {
    if width == term.width() || depth == 0 {
        return term.extract(0, width);
    }
    let operands = || term.operands().into_iter().map(|operand| narrow(operand, width, depth - 1));
    match term.op() {
        Op::Sum | Op::Product => term.with_operands(&operands().collect::<Vec<_>>()),
        op @ (Op::Not | Op::And | Op::Xor) => {
            term.graph.make(op.clone(), width, &operands().collect::<Vec<_>>())
        }
        _ => term.extract(0, width),
    }
}
