//! Numbers integers and pointers so that equal terms are equal values, however they were
//! computed: a term is a constant plus a sum of scaled atoms, modulo the width of its type.
//!
//! Terms speak of the latest result of each instruction, so two can be compared only at one
//! point of the program. Across a `phi`, translate the address first.

use std::hash::Hash;

use ir::{
    Flags, Function, GepStep, Module, Opcode, Predicate, SecondaryMap, Type, Value, ValueKind,
};
use rustc_hash::FxHashMap;

/// Past this a sum becomes one atom, which keeps a long chain of additions linear.
const MOST_PARTS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Term {
    /// An index into [`Terms::sums`]; 0 is the empty sum.
    sum: usize,
    constant: i64,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Atom {
    Value(Value),
    Extended { signed: bool, from_bits: u32, term: Term },
    Operation(Operation, Vec<(Type, Term)>),
}

/// A pure instruction or constant expression, apart from its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operation {
    pub opcode: Opcode,
    pub flags: Flags,
    pub predicate: Option<Predicate>,
    pub ty: Type,
    /// What a `getelementptr` indexes into.
    pub subject_type: Type,
}

/// How far one pointer is after another: `bytes`, plus some multiple of 2^`known_bits`.
pub(super) struct Distance {
    pub(super) bytes: i64,
    pub(super) known_bits: u32,
    pub(super) is_exact: bool,
}

pub(super) struct Terms<'a> {
    module: &'a Module,
    function: &'a Function,
    of_value: SecondaryMap<Value, Option<Term>>,
    atoms: Interner<Atom>,
    /// Atoms in rising order, each with a scale that is not zero.
    sums: Interner<Vec<(usize, i64)>>,
}

impl Operation {
    /// How `value` is computed, if it is an integer or pointer that depends on operands alone.
    pub fn of(function: &Function, value: Value) -> Option<(Self, Vec<Value>)> {
        let ty = function.type_of(value);
        let is_pure = |opcode: Opcode| {
            (ty.is_pointer() || ty.int_bits().is_some_and(|bits| bits <= 64))
                && (opcode.is_int_binary()
                    || opcode.is_cast()
                    || matches!(opcode, Opcode::GetElementPtr | Opcode::Select | Opcode::ICmp))
        };
        match function.kind(value) {
            &ValueKind::Result(inst) if is_pure(function[inst].opcode) => {
                let ir::InstData { opcode, flags, predicate, subject_type, .. } = function[inst];
                let operands = function.operands(inst).iter().map(|operand| operand.value);
                Some((Self { opcode, flags, predicate, ty, subject_type }, operands.collect()))
            }
            ValueKind::Expression(expression) if is_pure(expression.opcode) => {
                let ir::ConstantExpression { opcode, flags, predicate, subject_type, .. } =
                    **expression;
                let operands = expression.operands.to_vec();
                Some((Self { opcode, flags, predicate, ty, subject_type }, operands))
            }
            _ => None,
        }
    }
}

impl Term {
    pub(super) fn constant(constant: i64) -> Self {
        Self { sum: 0, constant }
    }

    pub(super) fn as_constant(self) -> Option<i64> {
        (self.sum == 0).then_some(self.constant)
    }
}

impl<'a> Terms<'a> {
    pub(super) fn new(module: &'a Module, function: &'a Function) -> Self {
        let mut sums = Interner::default();
        sums.intern(Vec::new());
        Self { module, function, of_value: SecondaryMap::new(), atoms: Interner::default(), sums }
    }

    pub(super) fn of(&mut self, value: Value) -> Term {
        if let Some(term) = self.of_value[value] {
            return term;
        }
        let mut pending = vec![(value, None)];
        while let Some((value, opened)) = pending.pop() {
            if let Some((operation, operands)) = opened {
                let typed = |value| Some((self.function.type_of(value), self.of_value[value]?));
                let operands: Vec<_> = Vec::into_iter(operands).filter_map(typed).collect();
                self.of_value[value] = Some(self.apply(operation, operands));
            } else if self.of_value[value].is_none() {
                // Until its operands are done it is an atom, which ends a cycle in dead code.
                let constant = self.function.as_int(value).map(Term::constant);
                self.of_value[value] = constant.or_else(|| Some(self.atom(Atom::Value(value))));
                if let Some((operation, operands)) = Operation::of(self.function, value) {
                    pending.push((value, Some((operation, operands.clone()))));
                    pending.extend(operands.into_iter().map(|operand| (operand, None)));
                }
            }
        }
        self.of_value[value].expect("the value was the first to be opened")
    }

    /// Notes that `value` always equals `other`, for the terms that are yet to be asked for.
    pub(super) fn equate(&mut self, value: Value, other: Value) {
        self.of_value[value] = Some(self.of(other));
    }

    pub(super) fn apply(&mut self, operation: Operation, operands: Vec<(Type, Term)>) -> Term {
        self.linear(operation, &operands).unwrap_or_else(|| {
            self.atom(Atom::Operation(Operation { flags: Flags::empty(), ..operation }, operands))
        })
    }

    /// From `from` to `to`, which are pointers of type `ty`.
    pub(super) fn distance(&self, ty: Type, from: Term, to: Term) -> Distance {
        let bits = self.bits(ty);
        let mut bytes = to.constant.wrapping_sub(from.constant);
        let mut known_bits = bits;
        if from.sum != to.sum {
            let mut left = self.merged(bits, to, from, -1);
            while let Some((atom, scale)) = left.pop() {
                // `sext(x + 1)` is `sext(x) + 1`, unless the addition wraps.
                let twin = left.iter().enumerate().find_map(|(index, &(other, other_scale))| {
                    let gap = self.gap(atom, other).filter(|_| scale == other_scale.wrapping_neg());
                    Some((index, gap?))
                });
                let mut unknown_from = scale.trailing_zeros();
                if let Some((index, (gap, from_bits))) = twin {
                    left.remove(index);
                    bytes = bytes.wrapping_add(gap.wrapping_mul(scale));
                    unknown_from += from_bits;
                }
                known_bits = known_bits.min(unknown_from);
            }
        }
        Distance { bytes: wrap(bytes, bits), known_bits, is_exact: known_bits == bits }
    }

    /// The difference of two atoms that extend one sum, and the width that they extend from.
    fn gap(&self, first: usize, second: usize) -> Option<(i64, u32)> {
        match (&self.atoms.list[first], &self.atoms.list[second]) {
            (
                &Atom::Extended { from_bits, term, .. },
                &Atom::Extended { from_bits: other_bits, term: other, .. },
            ) if from_bits == other_bits && term.sum == other.sum => {
                Some((term.constant.wrapping_sub(other.constant), from_bits))
            }
            _ => None,
        }
    }

    fn linear(&mut self, operation: Operation, operands: &[(Type, Term)]) -> Option<Term> {
        let bits = self.bits(operation.ty);
        let zero = Term::constant(0);
        match (operation.opcode, operands) {
            (Opcode::Add, &[(_, left), (_, right)]) => self.add(bits, left, right, 1),
            (Opcode::Or, &[(_, left), (_, right)]) if operation.flags.contains(Flags::DISJOINT) => {
                self.add(bits, left, right, 1)
            }
            (Opcode::Sub, &[(_, left), (_, right)]) => self.add(bits, left, right, -1),
            (Opcode::Mul, &[(_, left), (_, right)]) => match left.as_constant() {
                Some(scale) => self.add(bits, zero, right, scale),
                None => self.add(bits, zero, left, right.as_constant()?),
            },
            (Opcode::Shl, &[(_, left), (_, right)]) => {
                let shift = right.as_constant().filter(|shift| (0..bits.into()).contains(shift))?;
                self.add(bits, zero, left, 1 << shift)
            }
            (Opcode::And, &[(_, left), (_, right)]) => {
                Some(Term::constant(left.as_constant()? & right.as_constant()?))
            }
            (Opcode::Trunc, &[(_, term)]) => self.add(bits, zero, term, 1),
            (Opcode::SExt | Opcode::ZExt, &[(from, term)]) => {
                let from_bits = from.int_bits().filter(|&from_bits| from_bits < bits)?;
                let signed = operation.opcode == Opcode::SExt;
                Some(self.extend(signed, from_bits, term))
            }
            (Opcode::BitCast, &[(from, term)]) if from.is_pointer() => Some(term),
            (Opcode::Select, &[(_, condition), (_, chosen), (_, otherwise)]) => {
                Some(if condition.as_constant()? != 0 { chosen } else { otherwise })
            }
            (Opcode::GetElementPtr, [(_, base), indices @ ..]) => {
                self.offset(bits, *base, operation.subject_type, indices)
            }
            _ => None,
        }
    }

    fn offset(
        &mut self,
        bits: u32,
        mut pointer: Term,
        ty: Type,
        indices: &[(Type, Term)],
    ) -> Option<Term> {
        let steps = self.module.gep_steps(ty, indices.iter().map(|(_, index)| index.as_constant()));
        for (step, &(index_type, mut index)) in steps.zip(indices) {
            pointer = match step? {
                GepStep::Field(bytes) => {
                    self.add(bits, pointer, Term::constant(bytes as i64), 1)?
                }
                GepStep::Stride(bytes) => {
                    let index_bits = index_type.int_bits()?;
                    if index_bits < bits {
                        index = self.extend(true, index_bits, index);
                    }
                    self.add(bits, pointer, index, bytes as i64)?
                }
            };
        }
        Some(pointer)
    }

    fn extend(&mut self, signed: bool, from_bits: u32, term: Term) -> Term {
        match term.as_constant() {
            Some(_) if signed => term,
            Some(constant) => Term::constant(constant & !(-1 << from_bits)),
            None => self.atom(Atom::Extended { signed, from_bits, term }),
        }
    }

    /// `left + right * scale`.
    fn add(&mut self, bits: u32, left: Term, right: Term, scale: i64) -> Option<Term> {
        let constant = wrap(left.constant.wrapping_add(right.constant.wrapping_mul(scale)), bits);
        if right.sum == 0 {
            return Some(Term { constant, ..left });
        }
        let parts = self.merged(bits, left, right, scale);
        (parts.len() <= MOST_PARTS).then(|| Term { sum: self.sums.intern(parts), constant })
    }

    fn merged(&self, bits: u32, left: Term, right: Term, scale: i64) -> Vec<(usize, i64)> {
        let mut parts = self.sums.list[left.sum].clone();
        for &(atom, own_scale) in &self.sums.list[right.sum] {
            let at = parts.binary_search_by_key(&atom, |part| part.0).unwrap_or_else(|at| {
                parts.insert(at, (atom, 0));
                at
            });
            parts[at].1 = wrap(parts[at].1.wrapping_add(own_scale.wrapping_mul(scale)), bits);
        }
        parts.retain(|part| part.1 != 0);
        parts
    }

    fn atom(&mut self, atom: Atom) -> Term {
        let atom = self.atoms.intern(atom);
        Term { sum: self.sums.intern(vec![(atom, 1)]), constant: 0 }
    }

    fn bits(&self, ty: Type) -> u32 {
        let index_bits =
            ty.address_space().map(|space| self.module.data_layout().index_bits(space));
        index_bits.or(ty.int_bits()).unwrap_or(64).clamp(1, 64)
    }
}

fn wrap(int: i64, bits: u32) -> i64 {
    int << (64 - bits) >> (64 - bits)
}

struct Interner<T> {
    list: Vec<T>,
    indices: FxHashMap<T, usize>,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self { list: Vec::new(), indices: FxHashMap::default() }
    }
}

impl<T: Clone + Eq + Hash> Interner<T> {
    fn intern(&mut self, item: T) -> usize {
        *self.indices.entry(item).or_insert_with_key(|item| {
            self.list.push(item.clone());
            self.list.len() - 1
        })
    }
}
