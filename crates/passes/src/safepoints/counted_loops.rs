//! Recognises loops that a counter ends within 2^32 iterations, which is LLVM's limit for a loop
//! without a poll.

use std::ops::RangeInclusive;

use analysis::{Dominators, Loop, Loops};
use ir::{Block, Flags, Function, Opcode, Predicate, Value};

const MOST_TRIPS: i128 = 1 << 32;
/// How far up the dominator tree from the latch the exit may be.
const MOST_BLOCKS: usize = 32;

/// `start`, `start + step`, and so on.
struct Counter {
    start: RangeInclusive<i128>,
    step: i128,
    bits: u32,
    cannot_wrap: bool,
}

pub(super) fn is_short(
    function: &Function,
    dominators: &Dominators,
    loops: &Loops,
    id: Loop,
    latch: Block,
) -> bool {
    let search = Search { function, loops, id };
    let chain = std::iter::successors(Some(latch), |&block| dominators.immediate(block));
    let mut always_run = chain.take(MOST_BLOCKS).take_while(|&block| loops.contains(id, block));
    always_run.any(|block| search.exits_soon(block) == Some(true))
}

struct Search<'a> {
    function: &'a Function,
    loops: &'a Loops,
    id: Loop,
}

impl Search<'_> {
    fn exits_soon(&self, block: Block) -> Option<bool> {
        let function = self.function;
        let branch = function.as_branch(function.terminator(block)?)?;
        let stays: Vec<bool> = function.successors(block).map(|to| self.contains(to)).collect();
        let compare =
            function.as_compare(function.result_of(Opcode::ICmp, branch.condition()?.value)?)?;
        let (left, right) = (compare.left(), compare.right());
        let goes_on = match stays[..] {
            [true, false] => compare.predicate(),
            [false, true] => compare.predicate().inverse(Opcode::ICmp),
            _ => return None,
        };
        let (counter, goes_on, bound) = match self.counter(left.value) {
            Some(counter) => (counter, goes_on, right.value),
            None => (self.counter(right.value)?, goes_on.swapped(), left.value),
        };
        let varies =
            function.as_inst(bound).is_some_and(|inst| self.contains(function[inst].block));
        Some(!varies && counter.stops_soon(goes_on, self.range(bound)?))
    }

    /// A `phi` of the header that every latch advances by one constant, or that plus a constant.
    fn counter(&self, value: Value) -> Option<Counter> {
        let function = self.function;
        let (current, ahead, _) = self.as_step(value).unwrap_or((value, 0, Flags::empty()));
        let phi = function.as_inst(current).filter(|&phi| {
            function[phi].opcode == Opcode::Phi && function[phi].block == self.loops.header(self.id)
        })?;
        let (mut advance, mut low, mut high) = (None, i128::MAX, i128::MIN);
        for entry in function.incoming(phi) {
            if self.contains(entry.block?) {
                let next = self.as_step(entry.value.value).filter(|next| next.0 == current)?;
                (*advance.get_or_insert(next) == next).then_some(())?;
            } else {
                let start = self.range(entry.value.value)?;
                (low, high) = (low.min(start.start() + ahead), high.max(start.end() + ahead));
            }
        }
        let (_, step, flags) = advance.filter(|advance| advance.1 != 0)?;
        let cannot_wrap = flags.intersects(Flags::NSW | Flags::NUW);
        Some(Counter { start: low..=high, step, bits: function[phi].ty.int_bits()?, cannot_wrap })
    }

    fn as_step(&self, value: Value) -> Option<(Value, i128, Flags)> {
        let function = self.function;
        let inst = function.as_inst(value)?;
        let (left, right) = function.as_binary(inst).map(|it| (it.left(), it.right()))?;
        let (from, step) = match (function[inst].opcode, function.as_int(right.value)) {
            (Opcode::Add, Some(step)) => (left, i128::from(step)),
            (Opcode::Add, None) => (right, function.as_int(left.value)?.into()),
            (Opcode::Sub, Some(step)) => (left, -i128::from(step)),
            _ => return None,
        };
        Some((from.value, step, function[inst].flags))
    }

    /// The signed values that an integer can have.
    fn range(&self, value: Value) -> Option<RangeInclusive<i128>> {
        let function = self.function;
        let bits = |value| function.type_of(value).int_bits().filter(|&bits| bits <= 64);
        let source_bits = |inst| bits(function.as_cast(inst)?.source().value);
        bits(value)?;
        Some(match (function.as_int(value), function.as_inst(value)) {
            (Some(int), _) => int.into()..=int.into(),
            (_, Some(inst)) if function[inst].opcode == Opcode::ZExt => {
                0..=(1 << source_bits(inst)?) - 1
            }
            (_, Some(inst)) if function[inst].opcode == Opcode::SExt => signed(source_bits(inst)?),
            _ => signed(bits(value)?),
        })
    }

    fn contains(&self, block: Block) -> bool {
        self.loops.contains(self.id, block)
    }
}

impl Counter {
    /// Whether `counter goes_on bound` is soon false.
    fn stops_soon(&self, goes_on: Predicate, bound: RangeInclusive<i128>) -> bool {
        use Predicate::{Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
        // An odd step takes a counter through every value of its type, the bound among them.
        let meets_bound = self.step % 2 != 0 && matches!(goes_on, Ne | Slt | Sgt | Ult | Ugt);
        if goes_on == Eq || self.bits <= 32 && (self.cannot_wrap || meets_bound) {
            return true;
        }
        let (first, last) = match self.step > 0 {
            true => (*self.start.start(), *bound.end()),
            false => (*self.start.end(), *bound.start()),
        };
        let is_constant = |range: &RangeInclusive<i128>| range.start() == range.end();
        let is_never_negative = *self.start.start() >= 0 && *bound.start() >= 0;
        let arrives = match goes_on {
            Ne => {
                is_constant(&self.start)
                    && is_constant(&bound)
                    && (last - first) % self.step == 0
                    && (last - first) / self.step >= 0
            }
            Slt | Sle => self.step > 0,
            Sgt | Sge => self.step < 0,
            Ult | Ule => self.step > 0 && is_never_negative,
            Ugt => self.step < 0 && is_never_negative && last + self.step >= -1,
            Uge => self.step < 0 && is_never_negative && last + self.step >= 0,
            _ => false,
        };
        let range = signed(self.bits);
        let stays_in_range = [*self.start.start(), *self.start.end(), last + self.step];
        arrives
            && stays_in_range.iter().all(|int| range.contains(int))
            && (last - first) / self.step < MOST_TRIPS
    }
}

fn signed(bits: u32) -> RangeInclusive<i128> {
    -(1 << (bits - 1))..=(1 << (bits - 1)) - 1
}
