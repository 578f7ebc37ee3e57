//! Uses of an alloca whose lifetime has ended on every path to them.

use ir::{Block, EntityRef, Inst, Intrinsic, Opcode, Span, Value};
use rustc_hash::FxHashMap;

use crate::FunctionContext;
use crate::lints::front_end::pointers;

/// The analysis keeps a bit for each alloca at each block. It is skipped past this many words.
const MOST_WORDS: usize = 1 << 20;
/// Each round visits every block, and there is at most one for each level of nested loops.
const MOST_ROUNDS: usize = 32;

#[derive(Clone, Copy)]
enum Event {
    Start,
    End,
    Use(Span),
}

pub(super) struct Lifetimes {
    /// In the order of the text. `None` where no lifetime ends, or a marker's alloca is unknown.
    events: Option<Vec<(Inst, Value, Event)>>,
}

impl Lifetimes {
    pub(super) fn new(cx: &FunctionContext<'_>) -> Self {
        let has_ends = cx.function.mentioned_intrinsics().any(|it| it == Intrinsic::LifetimeEnd);
        Self { events: has_ends.then(Vec::new) }
    }

    pub(super) fn has_ends(&self) -> bool {
        self.events.is_some()
    }

    #[inline]
    pub(super) fn note_use(&mut self, inst: Inst, span: Span, alloca: Value) {
        if let Some(events) = &mut self.events {
            events.push((inst, alloca, Event::Use(span)));
        }
    }

    pub(super) fn note_marker(&mut self, cx: &FunctionContext<'_>, marker: Inst, is_end: bool) {
        let function = cx.function;
        let (Some(events), Some(pointer)) = (&mut self.events, function.arguments(marker).last())
        else {
            return;
        };
        let base = pointers::base(function, pointer.value);
        if function.result_of(Opcode::Alloca, base).is_none() {
            if !is_end && function.kind(base).is_local() {
                self.events = None;
            }
        } else if !is_end {
            events.push((marker, base, Event::Start));
        } else if pointers::offset(cx, pointer.value) == Some(0) {
            // Older releases let a marker name a part of an alloca, which ends no lifetime.
            events.push((marker, base, Event::End));
        }
    }

    /// The first such use of each alloca: the instruction, the operand, the alloca and an end.
    pub(super) fn uses_after_end(
        &self,
        cx: &FunctionContext<'_>,
    ) -> Vec<(Inst, Span, Value, Inst)> {
        let (function, all) = (cx.function, self.events.as_deref().unwrap_or_default());
        let mut bits: FxHashMap<Value, usize> = FxHashMap::default();
        for (_, alloca, _) in all.iter().filter(|(_, _, event)| matches!(event, Event::End)) {
            let next = bits.len();
            bits.entry(*alloca).or_insert(next);
        }
        let words = bits.len().div_ceil(64);
        if words == 0 || words * function.block_count() > MOST_WORDS {
            return Vec::new();
        }
        let tracked = all
            .iter()
            .filter_map(|&(inst, alloca, event)| Some((inst, alloca, *bits.get(&alloca)?, event)));
        let events: Vec<_> = tracked.collect();
        let mut of_block = vec![&events[..0]; function.block_count()];
        for run in events.chunk_by(|a, b| function[a.0].block == function[b.0].block) {
            of_block[function[run[0].0].block.index()] = run;
        }

        // A bit is set where the alloca may be alive, which at the entry they all are.
        let (cfg, mut at_end) = (cx.cfg(), vec![0u64; words * function.block_count()]);
        let range = |block: Block| block.index() * words..(block.index() + 1) * words;
        let (mut alive, mut found) = (vec![0; words], Vec::new());
        for _ in 0..MOST_ROUNDS {
            let mut has_changed = false;
            found.clear();
            for &block in cfg.reverse_postorder() {
                alive.fill(if Some(block) == function.entry() { u64::MAX } else { 0 });
                for &from in cfg.predecessors(block) {
                    alive
                        .iter_mut()
                        .zip(&at_end[range(from)])
                        .for_each(|(word, other)| *word |= other);
                }
                for &(inst, alloca, bit, event) in of_block[block.index()] {
                    let (word, mask) = (&mut alive[bit / 64], 1 << (bit % 64));
                    match event {
                        Event::Start => *word |= mask,
                        Event::End => *word &= !mask,
                        Event::Use(span) => {
                            found.extend((*word & mask == 0).then_some((inst, span, alloca)))
                        }
                    }
                }
                has_changed |= at_end[range(block)] != alive;
                at_end[range(block)].copy_from_slice(&alive);
            }
            // More rounds only add bits, so a use that is fine now stays so.
            if found.is_empty() || !has_changed {
                found.retain(|(_, _, alloca)| bits.remove(alloca).is_some());
                let with_end = |(inst, span, alloca)| {
                    Some((inst, span, alloca, nearest_end(all, alloca, inst)?))
                };
                return found.into_iter().filter_map(with_end).collect();
            }
        }
        Vec::new()
    }
}

/// The last end before `user` in the text, or else the first.
fn nearest_end(events: &[(Inst, Value, Event)], alloca: Value, user: Inst) -> Option<Inst> {
    let ends =
        events.iter().filter(|it| it.1 == alloca && matches!(it.2, Event::End)).map(|it| it.0);
    ends.clone().rfind(|&end| end < user).or(ends.min())
}
