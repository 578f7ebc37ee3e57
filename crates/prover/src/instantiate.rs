//! Guesses for the choices of the function before, as terms over the input and the choices after.
//!
//! Any guess is sound, since the function before may choose as it likes. A good one makes the two
//! functions the same term.

use num_bigint::BigUint;
use num_traits::One;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::encode::Origin;
use crate::term::{Contents, Op, Sum, Term, Variable, postorder};

#[derive(Clone)]
pub(crate) struct Instantiation<'g> {
    /// Which choices are to be replaced.
    is_open: fn(Contents) -> bool,
    /// The replaced choices, and the terms that hold them.
    done: FxHashMap<Term<'g>, Term<'g>>,
    /// For a choice that nothing else decides, by its shape.
    defaults: FxHashMap<u64, Term<'g>>,
}

pub(crate) fn choices_in<'g>(
    terms: impl IntoIterator<Item = Term<'g>>,
    is_open: fn(Contents) -> bool,
) -> Vec<Term<'g>> {
    let mut choices = postorder(terms, |term| is_open(term.contents()));
    choices.retain(|term| term.is_variable());
    choices
}

impl<'g> Instantiation<'g> {
    pub(crate) fn new(is_open: fn(Contents) -> bool) -> Self {
        Self { is_open, done: FxHashMap::default(), defaults: FxHashMap::default() }
    }

    fn is_undecided(&self, term: Term<'g>) -> bool {
        (self.is_open)(term.contents()) && !self.done.contains_key(&term)
    }

    /// The first guess for a choice stands. One that is made once cannot follow a later `undef`.
    fn assign(&mut self, choice: Term<'g>, value: Term<'g>) {
        assert!(
            !(self.is_open)(value.contents()),
            "a guess must not hold a choice that is guessed"
        );
        if self.is_undecided(choice) && !(choice.contents().frozen_before && value.contents().undef)
        {
            self.done.insert(choice, value);
        }
    }

    pub(crate) fn force(&mut self, choice: Term<'g>, value: Term<'g>) {
        self.done.insert(choice, value);
    }

    /// The term with every choice replaced. Those that are still undecided get their default.
    pub(crate) fn apply(&mut self, term: Term<'g>) -> Term<'g> {
        let is_open = self.is_open;
        term.substitute(
            &mut self.done,
            |it| is_open(it.contents()),
            |choice| {
                let default = self.defaults.get(&choice.shape()).copied();
                default
                    .filter(|it| !(choice.contents().frozen_before && it.contents().undef))
                    .unwrap_or(choice.like(0u8))
            },
        )
    }

    /// Gives the parts of `before` that have a twin in `after` the twin's choices. The choices of
    /// `after` also become the defaults.
    pub(crate) fn follow(&mut self, before: &[Term<'g>], after: &[Term<'g>]) {
        let mut twins: FxHashMap<u64, Vec<Term<'g>>> = FxHashMap::default();
        let terms = postorder(after.iter().copied(), |term| term.contents().choice_after);
        for term in terms.into_iter().rev().filter(|term| !term.contents().choice_before) {
            twins.entry(term.shape()).or_default().push(term);
            if term.is_variable() {
                self.defaults.insert(term.shape(), term);
            }
        }
        let (mut pending, mut seen): (Vec<_>, _) =
            (before.iter().rev().copied().collect(), FxHashSet::default());
        while let Some(term) = pending.pop() {
            // A lone choice is better steered.
            if !self.is_undecided(term) || term.is_variable() || !seen.insert(term) {
                continue;
            }
            match twins.get_mut(&term.shape()) {
                Some(twins) => {
                    let twin = if twins.len() > 1 { twins.pop() } else { twins.first().copied() };
                    twin.into_iter().for_each(|twin| self.copy(term, twin));
                }
                None => pending.extend(term.operands().into_iter().rev()),
            }
        }
    }

    fn copy(&mut self, term: Term<'g>, twin: Term<'g>) {
        let (mut pending, mut seen) = (vec![(term, twin)], FxHashSet::default());
        while let Some((term, twin)) = pending.pop() {
            if self.is_undecided(term) && term.width() == twin.width() && seen.insert(term) {
                if term.is_variable() {
                    self.assign(term, twin);
                }
                pending.extend(term.operands().into_iter().zip(twin.operands()).rev());
            }
        }
    }

    /// Decides choices so that `term` comes out as `wanted`, as far as its operations can be undone.
    pub(crate) fn steer(&mut self, term: Term<'g>, wanted: Term<'g>) {
        let (mut pending, mut seen) = (vec![(term, wanted)], FxHashSet::default());
        while let Some((term, wanted)) = pending.pop() {
            if self.is_undecided(term) && seen.insert(term) {
                pending.extend(self.invert(term, wanted).into_iter().rev());
            }
        }
        // The payload of a NaN passes through every operation on the way.
        for choice in
            choices_in([term], self.is_open).into_iter().filter(|it| it.width() == wanted.width())
        {
            if matches!(*choice.op(), Op::Variable(_, Variable::Choice { origin, .. }) if origin == Origin::Nan.number())
            {
                self.assign(choice, wanted);
            }
        }
    }

    fn has_undecided_choice(&self, term: Term<'g>) -> bool {
        self.is_undecided(term)
            && postorder([term], |it| self.is_undecided(it)).iter().any(|it| it.is_variable())
    }

    /// What the operands of `term` should be.
    fn invert(&mut self, term: Term<'g>, wanted: Term<'g>) -> Vec<(Term<'g>, Term<'g>)> {
        let (graph, operands) = (term.graph(), term.operands());
        match (term.op(), operands.as_slice()) {
            (Op::Variable(..), _) => {
                self.assign(term, wanted);
                Vec::new()
            }
            (Op::Not, &[inner]) => vec![(inner, !wanted)],
            (Op::And, &[left, right]) => vec![(left, wanted), (right, wanted)],
            (Op::Xor | Op::Equal, &[left, right]) => {
                let (open, other) =
                    if self.has_undecided_choice(left) { (left, right) } else { (right, left) };
                let other = self.apply(other);
                vec![(
                    open,
                    if *term.op() == Op::Xor {
                        wanted ^ other
                    } else {
                        wanted.select(other, !other)
                    },
                )]
            }
            (Op::UnsignedLess, &[left, right]) => {
                let high = wanted.resize_signed(left.width());
                vec![(left, !high), (right, high)]
            }
            (Op::IfThenElse, &[condition, yes, no]) => {
                let mut steps = vec![(yes, wanted), (no, wanted)];
                if self.has_undecided_choice(condition) && !self.has_undecided_choice(no) {
                    steps.push((condition, self.apply(no).differs(wanted)));
                } else if self.has_undecided_choice(condition) && !self.has_undecided_choice(yes) {
                    steps.push((condition, self.apply(yes).equals(wanted)));
                }
                steps
            }
            (Op::Concat, &[high, low]) => {
                vec![
                    (high, wanted.extract(low.width(), high.width())),
                    (low, wanted.extract(0, low.width())),
                ]
            }
            (&Op::Extract(low), &[whole]) => {
                let shifted = if low == 0 { wanted } else { wanted.concat(graph.zero(low)) };
                vec![(whole, shifted.resize(whole.width()))]
            }
            (Op::SignExtend, &[narrow]) => vec![(narrow, wanted.extract(0, narrow.width()))],
            (Op::ShiftLeft | Op::ShiftRight | Op::ShiftRightSigned, &[value, amount]) => {
                vec![(amount, amount.like(0u8)), (value, wanted)]
            }
            (Op::Quotient, &[dividend, divisor]) => {
                vec![(divisor, divisor.like(1u8)), (dividend, wanted)]
            }
            (Op::Remainder, &[dividend, _]) => vec![(dividend, wanted)],
            (Op::Sum, _) => self.invert_sum(term, wanted).into_iter().collect(),
            _ => Vec::new(),
        }
    }

    fn invert_sum(&mut self, term: Term<'g>, wanted: Term<'g>) -> Option<(Term<'g>, Term<'g>)> {
        let mut rest = Sum::parts_of(term);
        let open =
            rest.addends.iter().enumerate().filter(|(_, it)| self.has_undecided_choice(it.1));
        let (index, _) = open.min_by_key(|(_, it)| it.0.trailing_zeros())?;
        let (coefficient, addend) = rest.addends.remove(index);
        let zeros = coefficient.trailing_zeros()?;
        let inverse = (coefficient >> zeros).modinv(&(BigUint::one() << term.width()))?;
        Some((
            addend,
            (wanted - self.apply(rest.build())).lshr(term.like(zeros)) * term.like(inverse),
        ))
    }
}
