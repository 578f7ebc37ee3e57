//! Bit-blasting into CaDiCaL, with lemmas on demand (Brummayer and Biere, 2009).
//!
//! Applications, products, divisions and float operations start as free bits. When a model gets one
//! of them wrong, the solver is told that equal operands give equal results, and only if that is not
//! enough gets the operation's circuit. Floats have no circuit: they are corrected point by point.

use std::time::Instant;

use num_bigint::BigUint;
use num_traits::One;
use rustc_hash::{FxHashMap, FxHashSet};

use super::circuits::{Word, complement, constant};
use super::gates::{Bit, FALSE, Gates};
use super::{Clock, Solver};
use crate::Unknown;
use crate::term::{Model, Op, Sum, Term, fold, postorder};

/// With CaDiCaL's tables, a gate takes up to about 400 bytes.
const MAX_GATES: usize = 1_500_000;
const MAX_FLOAT_CORRECTIONS: u32 = 40;
/// How many earlier sums, or other operations of its kind, a term is compared with.
const NEIGHBOURS: usize = 16;

pub(crate) struct Embedded<'g> {
    sat: cadical::Solver<Clock<'g>>,
    clock: Clock<'g>,
    gates: Gates,
    words: FxHashMap<Term<'g>, Word>,
    asserted: Vec<Term<'g>>,
    /// Asserted, but not yet given to the SAT solver.
    postponed: Vec<Term<'g>>,
    ever_postponed: FxHashSet<Term<'g>>,
    variables: Vec<Term<'g>>,
    /// The operations whose bits are free.
    abstracted: Vec<Term<'g>>,
    with_circuit: FxHashSet<Term<'g>>,
    sums: Vec<Term<'g>>,
    float_corrections: u32,
}

impl<'g> Solver<'g> for Embedded<'g> {
    fn assert(&mut self, condition: Term<'g>) {
        self.asserted.push(condition);
        self.add_lemma(condition);
    }

    fn assert_lazily(&mut self, condition: Term<'g>) {
        if !condition.is_ones() && self.ever_postponed.insert(condition) {
            self.postponed.push(condition);
        }
    }

    fn set_deadline(&mut self, deadline: Instant) {
        self.clock.deadline = deadline;
        self.sat.set_callbacks(Some(self.clock));
    }

    fn solve(&mut self, assumptions: &[Term<'g>]) -> Result<Option<Model<'g>>, Unknown> {
        if assumptions.iter().chain(&self.asserted).any(|condition| condition.is_zero()) {
            return Ok(None);
        }
        let literals: Vec<_> = assumptions.iter().map(|&term| self.literal_of(term)).collect();
        loop {
            if self.gates.len() > MAX_GATES {
                return Err(Unknown::TooLarge);
            }
            self.clock.check()?;
            match self.sat.solve_with(literals.iter().copied()) {
                None => continue,
                Some(false) => return Ok(None),
                Some(true) => {}
            }
            let values = self.read_values();
            let mut model = Model::new(values.clone());
            if !assumptions.iter().chain(&self.asserted).all(|&condition| model.holds(condition)) {
                self.refine(Model::believing(values))?;
                continue;
            }
            let broken: Vec<_> = self.postponed.extract_if(.., |it| !model.holds(*it)).collect();
            if broken.is_empty() {
                return Ok(Some(model));
            }
            broken.into_iter().for_each(|condition| self.assert(condition));
        }
    }
}

impl<'g> Embedded<'g> {
    pub(crate) fn new(clock: Clock<'g>) -> Self {
        let mut sat = cadical::Solver::new();
        sat.set_callbacks(Some(clock));
        Self {
            sat,
            clock,
            gates: Gates::new(),
            words: FxHashMap::default(),
            asserted: Vec::new(),
            postponed: Vec::new(),
            ever_postponed: FxHashSet::default(),
            variables: Vec::new(),
            abstracted: Vec::new(),
            with_circuit: FxHashSet::default(),
            sums: Vec::new(),
            float_corrections: 0,
        }
    }

    fn add_lemma(&mut self, condition: Term<'g>) {
        let literal = self.literal_of(condition);
        self.sat.add_clause([literal]);
    }

    fn require(&mut self, bit: Bit) {
        let literal = self.emit(bit);
        self.sat.add_clause([literal]);
    }

    /// The complement is what is emitted, since CaDiCaL tries "true" first and inputs read best
    /// when they are small.
    fn emit(&mut self, bit: Bit) -> i32 {
        -self.gates.emit(bit, |clause| self.sat.add_clause(clause.iter().map(|it| -it)))
    }

    fn literal_of(&mut self, condition: Term<'g>) -> i32 {
        let bit = self.word(condition)[0];
        self.emit(bit)
    }

    fn word(&mut self, root: Term<'g>) -> Word {
        for term in postorder([root], |term| !self.words.contains_key(&term)) {
            // Past the limit nothing is solved any more, so the bits do not matter.
            let word = match self.gates.len() > MAX_GATES {
                true => vec![FALSE; term.width() as usize],
                false => self.blast(term),
            };
            self.words.insert(term, word);
            if matches!(term.op(), Op::Quotient | Op::Remainder) {
                self.bound_division(term);
            }
        }
        self.words[&root].clone()
    }

    fn blast(&mut self, term: Term<'g>) -> Word {
        let (gates, width) = (&mut self.gates, term.width() as usize);
        let words: Vec<&[Bit]> = term.operands().iter().map(|it| &self.words[it][..]).collect();
        match term.op() {
            Op::Constant(value) => constant(value, width),
            Op::Variable(..) => {
                self.variables.push(term);
                (0..width).map(|_| gates.input()).collect()
            }
            Op::Apply(..) | Op::Float(_) | Op::Product | Op::Quotient | Op::Remainder => {
                self.abstracted.push(term);
                (0..width).map(|_| gates.input()).collect()
            }
            Op::Not => complement(words[0]),
            Op::And => gates.zip(words[0], words[1], Gates::and),
            Op::Xor => gates.zip(words[0], words[1], Gates::xor),
            Op::Sum => self.blast_sum(term),
            Op::ShiftLeft => {
                let reversed: Word = words[0].iter().rev().copied().collect();
                gates.shift_right(&reversed, words[1], FALSE).into_iter().rev().collect()
            }
            Op::ShiftRight => gates.shift_right(words[0], words[1], FALSE),
            Op::ShiftRightSigned => gates.shift_right(words[0], words[1], words[0][width - 1]),
            Op::Concat => [words[1], words[0]].concat(),
            &Op::Extract(low) => words[0][low as usize..][..width].to_vec(),
            Op::SignExtend => (0..width).map(|it| words[0][it.min(words[0].len() - 1)]).collect(),
            Op::Equal => vec![gates.equal(words[0], words[1])],
            Op::UnsignedLess => vec![gates.less(words[0], words[1])],
            Op::IfThenElse => {
                gates.zip(words[1], words[2], |gates, yes, no| gates.select(words[0][0], yes, no))
            }
        }
    }

    /// Builds on the earlier sum that leaves least to add. That mostly restores the order in which
    /// the function added, so that its overflow checks speak of the same adders.
    fn blast_sum(&mut self, term: Term<'g>) -> Word {
        let whole = Sum::parts_of(term);
        let earlier = self.sums.iter().rev().filter(|it| it.width() == term.width());
        let rests = earlier.take(NEIGHBOURS).filter_map(|&part| {
            let addends = Sum::parts_of(part);
            let is_part = addends.addends.iter().all(|addend| whole.addends.contains(addend));
            is_part.then(|| (part, whole.clone().plus(addends.negated())))
        });
        let best = rests.min_by_key(|(_, rest)| (rest.addends.len(), rest.constant.bits()));
        let (mut total, mut rest) = match best {
            Some((part, rest)) => (self.words[&part].clone(), rest),
            None => (vec![FALSE; term.width() as usize], whole),
        };
        // Starting with a plain addend saves a negation.
        rest.addends.sort_by_key(|(coefficient, term)| (!coefficient.is_one(), term.id()));
        for (coefficient, addend) in &rest.addends {
            if self.gates.len() <= MAX_GATES {
                self.gates.add_multiple(&mut total, coefficient, &self.words[addend]);
            }
        }
        let constant = constant(&rest.constant, total.len());
        self.gates.add_multiple(&mut total, &BigUint::one(), &constant);
        self.sums.push(term);
        total
    }

    /// What many proofs need of a division, and costs far less than its circuit.
    fn bound_division(&mut self, term: Term<'g>) {
        let (dividend, divisor) = (term.operands()[0], term.operands()[1]);
        let is_quotient = *term.op() == Op::Quotient;
        let by_zero = if is_quotient { term.graph().ones(term.width()) } else { dividend };
        let bound = if is_quotient {
            term.is(0).equals(dividend.ult(divisor))
        } else {
            term.ult(divisor) & dividend.ult(divisor).implies(term.equals(dividend))
        };
        self.add_lemma(divisor.is(0).select(term.equals(by_zero), term.ule(dividend) & bound));
    }

    fn read_values(&self) -> FxHashMap<Term<'g>, BigUint> {
        let is_set = |&bit: &Bit| {
            self.gates.literal(bit).is_some_and(|literal| self.sat.value(-literal) == Some(true))
        };
        let read = |&term: &Term<'g>| {
            let mut value = BigUint::ZERO;
            for (index, _) in self.words[&term].iter().enumerate().filter(|(_, bit)| is_set(bit)) {
                value.set_bit(index as u64, true);
            }
            (term, value)
        };
        self.variables.iter().chain(&self.abstracted).map(read).collect()
    }

    /// Rules out `believed`, in which some operation has a result that it cannot have.
    fn refine(&mut self, mut believed: Model<'g>) -> Result<(), Unknown> {
        let mut first_at = FxHashMap::default();
        let (mut lemmas, mut wrong) = (Vec::new(), Vec::new());
        for &term in &self.abstracted {
            let mut operands: Vec<_> =
                term.operands().into_iter().map(|it| (believed.value(it), it)).collect();
            if *term.op() == Op::Product {
                operands.sort_by(|left, right| left.0.cmp(&right.0));
            }
            let result = believed.value(term);
            let values: Vec<_> = operands.iter().map(|(value, it)| (value, it.width())).collect();
            if fold(term.op(), term.width(), &values).is_some_and(|right| right != result) {
                wrong.push(term);
            }
            let point: Vec<_> = values.iter().map(|it| (it.0.clone(), it.1)).collect();
            let operands: Vec<_> = operands.into_iter().map(|it| it.1).collect();
            let (first, first_operands) = first_at
                .entry((term.op(), term.width(), point))
                .or_insert_with(|| (term, operands.clone()));
            if believed.value(*first) != result {
                lemmas.push(congruence((*first, first_operands), (term, &operands)));
            }
        }
        if !lemmas.is_empty() {
            lemmas.into_iter().for_each(|lemma| self.add_lemma(lemma));
            return Ok(());
        }
        assert!(!wrong.is_empty(), "a circuit disagrees with its operation");
        let (floats, integers): (Vec<_>, Vec<_>) =
            wrong.into_iter().partition(|term| matches!(term.op(), Op::Float(_)));
        self.float_corrections += u32::from(integers.is_empty());
        if self.float_corrections > MAX_FLOAT_CORRECTIONS {
            return Err(Unknown::FloatArithmetic);
        }
        for term in floats {
            let operands = term.operands();
            let point: Vec<_> = operands.iter().map(|it| it.like(believed.value(*it))).collect();
            self.add_lemma(congruence((term, &operands), (term.with_operands(&point), &point)));
        }
        integers.into_iter().try_for_each(|term| self.add_circuit(term))
    }

    fn add_circuit(&mut self, term: Term<'g>) -> Result<(), Unknown> {
        let (operands, width) = (term.operands(), term.width() as usize);
        if !self.with_circuit.insert(term) {
            return Ok(());
        }
        if self.gates.len() + 2 * operands.len() * width * width > MAX_GATES {
            return Err(Unknown::TooLarge);
        }
        let holds = if *term.op() == Op::Product {
            let mut factors = operands.to_vec();
            factors.sort_by_key(|factor| factor.id());
            let words: Vec<_> = factors.into_iter().map(|factor| self.word(factor)).collect();
            let product = words.into_iter().reduce(|all, it| self.gates.multiply(&all, &it).0);
            self.gates.equal(&product.unwrap_or_default(), &self.words[&term])
        } else {
            let (dividend, divisor) = (operands[0], operands[1]);
            let results = [dividend.udiv(divisor), dividend.urem(divisor)];
            self.with_circuit.extend(results);
            let words = [dividend, divisor, results[0], results[1]].map(|it| self.word(it));
            let divides = self.gates.divides(words.each_ref().map(|word| &word[..]));
            let by_zero = self.word(divisor.is(0))[0];
            self.gates.or(by_zero, divides)
        };
        self.require(holds);
        // With its circuit a term is never wrong again, so these would not be asked for. Yet SAT
        // cannot find out by itself that two multipliers with equal inputs agree.
        let is_alike = |other: &Term<'g>| {
            (other.op(), other.width()) == (term.op(), term.width())
                && other.operands().len() == operands.len()
                && *other != term
        };
        let alike: Vec<_> = self.abstracted.iter().copied().filter(is_alike).collect();
        for other in alike.into_iter().take(NEIGHBOURS) {
            let mut others = other.operands();
            self.add_lemma(congruence((term, &operands), (other, &others)));
            if *term.op() == Op::Product {
                others.reverse();
                self.add_lemma(congruence((term, &operands), (other, &others)));
            }
        }
        Ok(())
    }
}

/// Equal operands give equal results.
fn congruence<'g>(first: (Term<'g>, &[Term<'g>]), second: (Term<'g>, &[Term<'g>])) -> Term<'g> {
    let equal = first.1.iter().zip(second.1).map(|(&left, &right)| left.equals(right));
    first.0.graph().all(equal).implies(first.0.equals(second.0))
}
