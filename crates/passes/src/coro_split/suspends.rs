//! A suspend gives -1 where control arrives from above. The resume function enters after it with
//! 0, and the other two with 1.

use analysis::coroutine::{Content, Suspend, branch_taken};
use edit::ir::{NewInst, Place};
use ir::{Block, Inst, Opcode, Type, Value};

use super::part::{Part, Role, next_inst};

impl Part<'_> {
    /// Gives the block at which this part goes on from each suspend, by its index.
    pub(super) fn lower_suspends(&mut self) -> Vec<(usize, Block)> {
        let shape = &self.plan.coroutine.shape;
        for skipped in &shape.skipped_suspends {
            self.replacements.insert(self.editor.result(skipped.inst), skipped.outcome);
            if self.editor[skipped.call].opcode == Opcode::Call {
                self.removed.insert(skipped.call);
            } else {
                let block = self.editor[skipped.call].block;
                self.jump(block, self.editor[skipped.inst].block, block);
            }
        }
        let mut resumptions = Vec::new();
        for (index, &suspend) in shape.suspends.iter().enumerate() {
            let place = Place::Before(suspend.save.unwrap_or(suspend.inst));
            if suspend.is_final {
                self.mark_done(place);
            } else {
                self.store_index(place, index);
            }
            // To resume a coroutine at its final suspend is undefined.
            if self.role != Role::Ramp && !(suspend.is_final && self.role == Role::Resume) {
                resumptions.push((index, self.cut(suspend, index)));
            }
        }
        resumptions
    }

    pub(super) fn mark_done(&mut self, place: Place) {
        let null = self.editor.zero(self.plan.frame.part_pointer);
        self.store(place, Content::Resume, "resume.addr", null);
        let suspends = &self.plan.coroutine.shape.suspends;
        if suspends.last().is_some_and(|last| last.is_final) {
            self.store_index(place, suspends.len() - 1);
        }
    }

    fn store_index(&mut self, place: Place, index: usize) {
        let index = self.index(index);
        self.store(place, Content::Index, "index.addr", index);
    }

    fn index(&mut self, index: usize) -> Value {
        self.editor.int(self.plan.frame.field(Content::Index).1.ty, index as i64)
    }

    fn cut(&mut self, Suspend { inst, .. }: Suspend, index: usize) -> Block {
        let (head, result) = (self.editor[inst].block, self.editor.result(inst));
        let suspended = self.editor.int(Type::I8, -1);
        let resumed = self.editor.int(Type::I8, i64::from(self.role != Role::Resume));
        let first = next_inst(self.editor, inst);
        let tail = self.editor.split_block(first, &format!("after.suspend.{index}"));
        let outcome = match self.way_out(inst, tail, suspended) {
            Some(target) => {
                self.jump(head, target, tail);
                resumed
            }
            None => {
                let entries = [(suspended, head), (resumed, self.editor.layout[0])];
                let phi = self.editor.insert_phi(tail, Type::I8, "outcome", &entries);
                self.editor.result(phi)
            }
        };
        self.replacements.insert(result, outcome);
        tail
    }

    /// Where suspending leads, if the usual `switch` is all that follows the suspend and uses it.
    /// Loads for the `phi`s of its other targets may stand before it.
    fn way_out(&self, suspend: Inst, tail: Block, suspended: Value) -> Option<Block> {
        let (editor, function) = (&*self.editor, self.plan.function);
        let switch = editor.terminator(tail)?;
        let is_sole_user =
            matches!(self.plan.uses.of(editor.result(suspend)), [only] if only.inst == switch);
        let follows = editor[tail]
            .insts
            .iter()
            .all(|&inst| inst == switch || !self.plan.is_original(inst) || function.is_debug(inst));
        let target = branch_taken(editor, switch, suspended).filter(|_| is_sole_user && follows)?;
        let is_from_tail =
            |value| editor.as_inst(value).is_some_and(|inst| editor[inst].block == tail);
        let mut entries = editor.phis(target).flat_map(|phi| editor.incoming(phi));
        (!entries.any(|entry| is_from_tail(entry.value.value))).then_some(target)
    }

    /// Ends `block` with a jump to `target`, whose `phi`s get what they get from `like`.
    fn jump(&mut self, block: Block, target: Block, like: Block) {
        self.editor.set_terminator(block, NewInst::jump(target), |editor, phi| {
            editor.incoming_from(phi, like).expect("a phi has an entry for each predecessor").value
        });
    }

    pub(super) fn dispatch(&mut self, resumptions: &[(usize, Block)]) {
        let terminator = match *resumptions {
            [] => NewInst::unreachable(),
            [(_, only)] => NewInst::jump(only),
            [ref others @ .., (_, last)] => {
                let slot = self.plan.frame.field(Content::Index).1;
                let address = self.address(self.prologue, Content::Index, "index.addr");
                let load = NewInst::load(slot.ty, address, Some(slot.align)).named("index");
                let index = self.editor.insert_value(self.prologue, load);
                let cases: Vec<_> =
                    others.iter().map(|&(index, to)| (self.index(index), to)).collect();
                NewInst::switch(index, last, &cases)
            }
        };
        self.editor.insert(self.prologue, terminator);
    }
}
