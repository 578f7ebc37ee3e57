//! Changes to edges. Each leaves every `phi` with one entry for each incoming edge.

use analysis::Cfg;
use ir::{AttachmentKind, Block, Inst, Operand, Role, Span, Value};
use parser::TokenKind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Editor, NewInst, Place};

impl Editor {
    pub fn entries(&self, phi: Inst) -> Vec<(Value, Block)> {
        self.incoming(phi).filter_map(|entry| Some((entry.value.value, entry.block?))).collect()
    }

    pub fn set_entries(&mut self, phi: Inst, entries: &[(Value, Block)]) {
        let ty = self[phi].ty;
        let pair = |&(value, from): &(Value, Block)| {
            [Operand::new(value, ty, Role::Value), self.label(from, Role::IncomingBlock)]
        };
        let operands: Vec<_> = entries.iter().flat_map(pair).collect();
        if operands.len() == self.operands(phi).len() {
            let slots = self.operands_mut(phi).iter_mut();
            return slots.zip(operands).for_each(|(slot, operand)| slot.value = operand.value);
        }
        if !self[phi].span.is_empty() && self.provenance.insts[phi].entries.is_none() {
            self.provenance.insts[phi].entries = Some(match *self.operands(phi) {
                [first, .., last] => {
                    let mut rest =
                        parser::tokens(self.text(Span::new(last.span.end, self[phi].span.end)));
                    let bracket = rest.find(|token| token.kind == TokenKind::RightBracket);
                    Span::new(first.start, last.span.end + bracket.map_or(0, |it| it.span.end))
                }
                _ => Span::empty(self[phi].type_span.end),
            });
        }
        self[phi].operands = self.add_operands(operands);
    }

    /// Ends a block with `new`, which takes over the comments of the old terminator. Where the block
    /// becomes a predecessor, `incoming` gives the value for each `phi`.
    pub fn set_terminator(
        &mut self,
        block: Block,
        new: NewInst,
        incoming: impl FnMut(&mut Self, Inst) -> Value,
    ) -> Inst {
        let before: Vec<_> = self.successors(block).collect();
        let terminator = match self.terminator(block) {
            Some(old) => self.replace(old, new),
            None => self.insert(Place::End(block), new),
        };
        self.update_phis(block, &before, incoming);
        terminator
    }

    /// Puts one new block on the edges from `from` to `to`. They must be ordinary edges: not to a
    /// pad, nor from an `indirectbr`.
    pub fn split_edge(&mut self, from: Block, to: Block, name: &str) -> Block {
        let middle = self.block_after(from, name);
        self.retarget(from, to, middle);
        let jump = self.insert(Place::End(middle), NewInst::jump(to));
        if let Some(terminator) = self.terminator(from) {
            self.copy_attachment(jump, terminator, AttachmentKind::Dbg);
        }
        for phi in self.phis(to).collect::<Vec<_>>() {
            let mut entries = self.entries(phi);
            let mut is_first = true;
            entries.retain(|entry| entry.1 != from || std::mem::take(&mut is_first));
            entries.iter_mut().filter(|entry| entry.1 == from).for_each(|entry| entry.1 = middle);
            self.set_entries(phi, &entries);
        }
        middle
    }

    /// Moves `first` and all after it to a new block, to which the old one jumps.
    pub fn split_block(&mut self, first: Inst, name: &str) -> Block {
        let head = self[first].block;
        let tail = self.block_after(head, name);
        let index = self[head].insts.iter().rposition(|&inst| inst == first);
        let moved = self[head].insts.split_off(index.expect("the instruction is in its block"));
        moved.iter().for_each(|&inst| self[inst].block = tail);
        self[tail].insts = moved;
        self.insert(Place::End(head), NewInst::jump(tail));
        let (old, new) = (self[head].value, self[tail].value);
        for successor in self.successors(tail).collect::<FxHashSet<_>>() {
            for phi in self.phis(successor).collect::<Vec<_>>() {
                let labels = self.operands_mut(phi).iter_mut().filter(|label| label.value == old);
                labels.for_each(|label| label.value = new);
            }
        }
        tail
    }

    /// Removes the blocks that the entry does not reach.
    pub fn remove_unreachable_blocks(&mut self) {
        let cfg = Cfg::compute(self);
        self.layout.retain(|&block| cfg.is_reachable(block));
        for block in self.layout.clone() {
            for phi in self.phis(block).collect::<Vec<_>>() {
                let mut entries = self.entries(phi);
                entries.retain(|&(_, from)| cfg.is_reachable(from));
                self.set_entries(phi, &entries);
            }
        }
    }

    fn retarget(&mut self, from: Block, old: Block, new: Block) {
        let Some(terminator) = self.terminator(from) else { return };
        let (old, new) = (self[old].value, self[new].value);
        for label in self.operands_mut(terminator) {
            if label.role == Role::Successor && label.value == old {
                label.value = new;
            }
        }
    }

    /// Brings the `phi`s after `from` in line with its edges, which used to lead to `before`.
    fn update_phis(
        &mut self,
        from: Block,
        before: &[Block],
        mut incoming: impl FnMut(&mut Self, Inst) -> Value,
    ) {
        let after: Vec<_> = self.successors(from).collect();
        let mut counts: FxHashMap<Block, (usize, usize)> = FxHashMap::default();
        before.iter().for_each(|&to| counts.entry(to).or_default().0 += 1);
        after.iter().for_each(|&to| counts.entry(to).or_default().1 += 1);
        for to in before.iter().chain(&after) {
            let Some((_, wanted)) = counts.remove(to).filter(|(old, new)| old != new) else {
                continue;
            };
            for phi in self.phis(*to).collect::<Vec<_>>() {
                let mut entries = self.entries(phi);
                let known = entries.iter().find(|entry| entry.1 == from).map(|entry| entry.0);
                let mut seen = 0;
                entries.retain(|entry| {
                    seen += usize::from(entry.1 == from);
                    entry.1 != from || seen <= wanted
                });
                if seen < wanted {
                    let value = known.unwrap_or_else(|| incoming(self, phi));
                    entries.extend(std::iter::repeat_n((value, from), wanted - seen));
                }
                self.set_entries(phi, &entries);
            }
        }
    }
}
