//! Bit-vector terms, hash-consed and simplified as they are built. A condition is a term of width 1.
//!
//! Both functions are encoded into one graph, so what a pass left alone is one term, and cancels out
//! before a solver starts.

mod arithmetic;
mod bitwise;
mod evaluate;
mod float;
mod operators;
mod sum;

use std::cell::{Cell, RefCell};
use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};

use num_bigint::BigUint;
use num_traits::{One, Zero};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

pub(crate) use evaluate::{Model, fold};
pub(crate) use float::{FloatOp, Format, Rounding};
pub(crate) use sum::Sum;

#[derive(Default)]
pub(crate) struct Graph {
    /// A node's operands come before it.
    nodes: boxcar::Vec<Node>,
    /// Also holds what each simplified node became.
    known: RefCell<FxHashMap<Key, u32>>,
    /// How many simplifications are under way, one inside the other.
    nesting: Cell<u32>,
}

#[derive(Clone, Copy)]
pub(crate) struct Term<'g> {
    graph: &'g Graph,
    id: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    Constant(BigUint),
    /// The number makes it distinct.
    Variable(u32, Variable),
    /// An uninterpreted function. Equal names with equal widths are one function.
    Apply(&'static str, u32),
    Float(FloatOp),
    Not,
    And,
    Xor,
    /// A constant, then a coefficient and a term for each addend.
    Sum,
    /// Of two or more factors, none of them constant.
    Product,
    /// As in SMT-LIB, dividing by zero gives all ones and leaves the dividend.
    Quotient,
    Remainder,
    ShiftLeft,
    ShiftRight,
    ShiftRightSigned,
    /// The high part, then the low part.
    Concat,
    /// From this bit on.
    Extract(u32),
    SignExtend,
    Equal,
    UnsignedLess,
    IfThenElse,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Variable {
    /// The same for both functions.
    Input,
    /// Refinement must hold for all choices of the function after, and some of the one before.
    /// Choices of one `origin` are likely to correspond.
    Choice { is_before: bool, kind: Choice, origin: u32 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Choice {
    /// Each use of a value that holds it chooses anew.
    Undef,
    /// Made once, as by `freeze`.
    Frozen,
    /// Made once, where all choices give one value or else behaviour is undefined.
    Checked,
}

/// Which kinds of variables a term is built from.
#[derive(Clone, Copy, Default)]
pub(crate) struct Contents {
    pub(crate) undef: bool,
    pub(crate) choice_before: bool,
    pub(crate) frozen_before: bool,
    pub(crate) choice_after: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    op: Op,
    width: u32,
    operands: SmallVec<[u32; 3]>,
}

struct Node {
    key: Key,
    shape: u64,
    contents: Contents,
}

/// Simplifications call one another. Past this depth a term is left as it is.
const MAX_NESTING: u32 = 48;

impl Graph {
    pub(crate) fn len(&self) -> usize {
        self.nodes.count()
    }

    /// `value`, wrapped to `width` bits.
    pub(crate) fn constant(&self, width: u32, value: impl Into<BigUint>) -> Term<'_> {
        let mut value = value.into();
        if value.bits() > width.into() {
            value &= ones(width);
        }
        self.make(Op::Constant(value), width, &[])
    }

    pub(crate) fn signed(&self, width: u32, value: i64) -> Term<'_> {
        let magnitude = self.constant(width, value.unsigned_abs());
        if value < 0 { -magnitude } else { magnitude }
    }

    pub(crate) fn zero(&self, width: u32) -> Term<'_> {
        self.constant(width, 0u8)
    }

    pub(crate) fn ones(&self, width: u32) -> Term<'_> {
        self.constant(width, ones(width))
    }

    /// The least signed number.
    pub(crate) fn sign_bit(&self, width: u32) -> Term<'_> {
        self.constant(width, BigUint::one() << (width - 1))
    }

    pub(crate) fn truth(&self, truth: bool) -> Term<'_> {
        self.constant(1, truth)
    }

    pub(crate) fn variable(&self, width: u32, variable: Variable) -> Term<'_> {
        self.make(Op::Variable(self.len() as u32, variable), width, &[])
    }

    pub(crate) fn input(&self, width: u32) -> Term<'_> {
        self.variable(width, Variable::Input)
    }

    pub(crate) fn all<'g>(&'g self, terms: impl IntoIterator<Item = Term<'g>>) -> Term<'g> {
        terms.into_iter().fold(self.truth(true), |all, term| all & term)
    }

    pub(crate) fn any<'g>(&'g self, terms: impl IntoIterator<Item = Term<'g>>) -> Term<'g> {
        terms.into_iter().fold(self.truth(false), |any, term| any | term)
    }

    pub(crate) fn make<'g>(&'g self, op: Op, width: u32, operands: &[Term<'g>]) -> Term<'g> {
        let key = Key { op, width, operands: operands.iter().map(|term| term.id).collect() };
        if let Some(&id) = self.known.borrow().get(&key) {
            return Term { graph: self, id };
        }
        let nesting = self.nesting.replace(self.nesting.get() + 1);
        let simplified = self.simplify(&key.op, width, operands, nesting < MAX_NESTING);
        self.nesting.set(nesting);
        let id = simplified.map_or_else(|| self.add(key.clone(), operands), |term| term.id);
        debug_assert_eq!(self.nodes[id as usize].key.width, width, "{:?}", key.op);
        Term { graph: self, id: *self.known.borrow_mut().entry(key).or_insert(id) }
    }

    fn simplify<'g>(
        &'g self,
        op: &Op,
        width: u32,
        operands: &[Term<'g>],
        may_rewrite: bool,
    ) -> Option<Term<'g>> {
        let values: Option<SmallVec<[_; 3]>> =
            operands.iter().map(|term| Some((term.value()?, term.width()))).collect();
        if let Some(value) = values.and_then(|values| fold(op, width, &values)) {
            return Some(self.constant(width, value));
        }
        if !may_rewrite {
            return None;
        }
        match (op, operands) {
            (Op::Not, &[term]) => bitwise::not(term),
            (Op::And, &[left, right]) => bitwise::and(left, right),
            (Op::Xor, &[left, right]) => bitwise::xor(left, right),
            (Op::IfThenElse, &[condition, yes, no]) => bitwise::if_then_else(condition, yes, no),
            (Op::Concat, &[high, low]) => bitwise::concat(high, low),
            (&Op::Extract(low), &[term]) => bitwise::extract(term, low, width),
            (Op::SignExtend, &[term]) => bitwise::sign_extend(term, width),
            (Op::Equal, &[left, right]) => arithmetic::equal(left, right),
            (Op::UnsignedLess, &[left, right]) => arithmetic::unsigned_less(left, right),
            (Op::Quotient | Op::Remainder, &[left, right]) => arithmetic::divide(op, left, right),
            (Op::ShiftLeft | Op::ShiftRight | Op::ShiftRightSigned, &[term, amount]) => {
                arithmetic::shift(op, term, amount)
            }
            _ => None,
        }
    }

    fn add(&self, key: Key, operands: &[Term<'_>]) -> u32 {
        let mut contents = Contents::default();
        for inner in operands.iter().map(|operand| operand.contents()) {
            contents.undef |= inner.undef;
            contents.choice_before |= inner.choice_before;
            contents.frozen_before |= inner.frozen_before;
            contents.choice_after |= inner.choice_after;
        }
        let mut shape = FxBuildHasher.hash_one((&key.op, key.width));
        if let Op::Variable(_, Variable::Choice { is_before, kind, origin }) = key.op {
            shape = FxBuildHasher.hash_one((origin, key.width));
            contents = Contents {
                undef: kind == Choice::Undef,
                choice_before: is_before,
                frozen_before: is_before && kind == Choice::Frozen,
                choice_after: !is_before,
            };
        }
        for operand in operands {
            shape = FxBuildHasher.hash_one((shape, operand.shape()));
        }
        self.nodes.push(Node { key, shape, contents }) as u32
    }
}

impl<'g> Term<'g> {
    fn node(self) -> &'g Node {
        &self.graph.nodes[self.id as usize]
    }

    pub(crate) fn graph(self) -> &'g Graph {
        self.graph
    }

    /// Higher than those of its operands.
    pub(crate) fn id(self) -> u32 {
        self.id
    }

    pub(crate) fn op(self) -> &'g Op {
        &self.node().key.op
    }

    pub(crate) fn width(self) -> u32 {
        self.node().key.width
    }

    /// A hash that is the same for terms that differ only in which choices of an origin they hold.
    pub(crate) fn shape(self) -> u64 {
        self.node().shape
    }

    pub(crate) fn contents(self) -> Contents {
        self.node().contents
    }

    pub(crate) fn operands(self) -> SmallVec<[Self; 3]> {
        self.node().key.operands.iter().map(|&id| Self { id, ..self }).collect()
    }

    /// The operands, if the term is built with `op`.
    pub(crate) fn matches<const N: usize>(self, op: &Op) -> Option<[Self; N]> {
        let key = &self.node().key;
        let ids: [u32; N] = key.operands.as_slice().try_into().ok().filter(|_| key.op == *op)?;
        Some(ids.map(|id| Self { id, ..self }))
    }

    pub(crate) fn value(self) -> Option<&'g BigUint> {
        if let Op::Constant(value) = self.op() { Some(value) } else { None }
    }

    pub(crate) fn as_u64(self) -> Option<u64> {
        self.value()?.try_into().ok()
    }

    pub(crate) fn is_zero(self) -> bool {
        self.value().is_some_and(Zero::is_zero)
    }

    pub(crate) fn is_ones(self) -> bool {
        self.value().is_some_and(|value| value.count_ones() == u64::from(self.width()))
    }

    pub(crate) fn is_variable(self) -> bool {
        matches!(self.op(), Op::Variable(..))
    }

    /// The order of commutative operands. Copies of a term with other choices come out alike.
    fn rank(self) -> (bool, u64, u32) {
        (self.value().is_some(), self.shape(), self.id)
    }

    /// The same operation on other operands.
    pub(crate) fn with_operands(self, operands: &[Self]) -> Self {
        match self.op() {
            Op::Sum => {
                let addends = operands[1..].chunks_exact(2).map(|pair| (pair[0], pair[1]));
                Sum::of_addends(operands[0], addends).build()
            }
            Op::Product => operands[1..].iter().fold(operands[0], |product, &it| product * it),
            op => self.graph.make(op.clone(), self.width(), operands),
        }
    }

    /// The term with its variables replaced. Subterms that `enter` rejects stay as they are, and
    /// `done` keeps what the others became.
    pub(crate) fn substitute(
        self,
        done: &mut FxHashMap<Self, Self>,
        enter: impl Fn(Self) -> bool,
        mut replace: impl FnMut(Self) -> Self,
    ) -> Self {
        for term in postorder([self], |term| enter(term) && !done.contains_key(&term)) {
            let operands: SmallVec<[_; 3]> =
                term.operands().iter().map(|it| *done.get(it).unwrap_or(it)).collect();
            let new =
                if term.is_variable() { replace(term) } else { term.with_operands(&operands) };
            done.insert(term, new);
        }
        *done.get(&self).unwrap_or(&self)
    }
}

/// The subterms of `roots` that can be reached through terms that `enter` accepts, operands first.
pub(crate) fn postorder<'g>(
    roots: impl IntoIterator<Item = Term<'g>>,
    enter: impl Fn(Term<'g>) -> bool,
) -> Vec<Term<'g>> {
    let mut pending: Vec<_> = roots.into_iter().collect();
    let (mut seen, mut terms) = (FxHashSet::default(), Vec::new());
    while let Some(term) = pending.pop() {
        if enter(term) && seen.insert(term) {
            terms.push(term);
            pending.extend(term.operands());
        }
    }
    terms.sort_unstable_by_key(|term| term.id);
    terms
}

pub(crate) fn ones(width: u32) -> BigUint {
    (BigUint::one() << width) - 1u8
}

impl PartialEq for Term<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Term<'_> {}

impl Hash for Term<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl fmt::Debug for Term<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "t{}", self.id)
    }
}
