//! Moves memory into the frame, stores what lives across a suspend, and loads it where it is used.
//! The ramp loads nothing: it is a part of the original, so every value still reaches its uses.

use analysis::coroutine::{Content, OnStack, Place as Kept, strip_pointer_casts};
use edit::ir::{NewInst, Place};
use ir::{
    Block, Inst, Intrinsic, Module, Name, Opcode, Role as OperandRole, SecondaryMap, Type, Value,
};
use rustc_hash::FxHashMap;

use super::handles::cast_pointer;
use super::part::{Part, Role, next_inst};

impl Part<'_> {
    pub(super) fn relocate_memory(&mut self) {
        let (function, coroutine, place) = (self.plan.function, self.plan.coroutine, self.prologue);
        let bytes = self.editor.module.pointer_to(Type::I8, 0);
        for &memory in coroutine.kept().iter().filter(|&&value| coroutine.keeps_memory_of(value)) {
            let name = self.editor.derived_name(memory, "reload.addr");
            let slot = self.address(place, Content::Value(memory), &name);
            let address = cast_pointer(self.editor, place, slot, function.type_of(memory), &name);
            self.relocated.insert(memory, address);
            if self.role == Role::Ramp && self.plan.is_copied(memory) {
                self.copy(memory, slot);
            }
            for alias in coroutine.early_aliases(function, memory) {
                let Some(offset) = alias.offset.filter(|_| !alias.is_recomputed) else {
                    self.recomputed_aliases.insert(alias.value);
                    continue;
                };
                let name = self.editor.derived_name(alias.value, "moved");
                let base = cast_pointer(self.editor, place, slot, bytes, "bytes");
                let offset = self.editor.int(Type::I64, offset);
                let new = NewInst::gep(bytes, Type::I8, &[base, offset]);
                let moved = self.editor.insert_value(place, new.named(&name));
                let moved =
                    cast_pointer(self.editor, place, moved, function.type_of(alias.value), &name);
                self.relocated.insert(alias.value, moved);
            }
        }
    }

    fn copy(&mut self, memory: Value, slot: Value) {
        let bytes = self.editor.module.pointer_to(Type::I8, 0);
        let [to, from] =
            [slot, memory].map(|it| cast_pointer(self.editor, self.prologue, it, bytes, "bytes"));
        let size = self.plan.frame.field(Content::Value(memory)).1.size;
        let (size, is_volatile) =
            (self.editor.int(Type::I64, size as i64), self.editor.int(Type::I1, 0));
        let (name, ty) = memcpy(&self.editor.module);
        let callee = self.editor.global(name, ty);
        self.editor
            .insert(self.prologue, NewInst::call(ty, callee, &[to, from, size, is_volatile]));
    }

    pub(super) fn rewrite_operands(&mut self) {
        let (function, coroutine) = (self.plan.function, self.plan.coroutine);
        // Loads go where their block starts or resumes: by their use, the frame may have been freed.
        let mut stretch_of = SecondaryMap::new();
        for block in function.blocks() {
            let mut start = None;
            for &inst in &function[block].insts {
                if function[inst].opcode == Opcode::Phi
                    || function[inst].opcode.is_pad() && !function[inst].is_terminator()
                {
                    continue;
                }
                stretch_of[inst] = Some(*start.get_or_insert(inst));
                if let Some(Intrinsic::CoroSave | Intrinsic::CoroSuspend | Intrinsic::CoroEnd) =
                    function.intrinsic(inst)
                {
                    start = None;
                }
            }
        }
        let mut reloads = FxHashMap::default();
        for inst in function.insts() {
            if self.is_stale_marker(inst) {
                self.removed.insert(inst);
                continue;
            }
            for (index, operand) in function.operands(inst).iter().enumerate() {
                let moved = self.relocated.get(&operand.value).copied();
                let replacement = if let Some(moved) = moved {
                    let is_debug = operand.role == OperandRole::Debug;
                    (is_debug || coroutine.is_after_begin(function, inst, index)).then_some(moved)
                } else if (self.role != Role::Ramp
                    || self.recomputed_aliases.contains(&operand.value))
                    && operand.role == OperandRole::Value
                    && coroutine.is_used_across(function, inst, index)
                {
                    let from = function.incoming_block(inst, index);
                    let reader = from.map_or(Some(inst), |from| function.terminator(from));
                    let stretch = reader.and_then(|reader| stretch_of[reader]);
                    stretch.map(|stretch| self.reload(operand.value, stretch, &mut reloads))
                } else {
                    None
                };
                if let Some(replacement) = replacement {
                    self.editor.set_operand(inst, index, replacement);
                }
            }
        }
    }

    /// A lifetime marker on what is now in the frame, or one that a resumed part would skip.
    fn is_stale_marker(&self, inst: Inst) -> bool {
        let function = self.plan.function;
        function.is_lifetime_marker(inst)
            && function.arguments(inst).last().is_some_and(|pointer| {
                let place = self.plan.coroutine.place(strip_pointer_casts(function, pointer.value));
                matches!(place, Some(Kept::Frame(_) | Kept::Stack(OnStack::StartMoves)))
            })
    }

    /// `value` again, before `stretch`: loaded, or computed from operands that are reloaded first.
    fn reload(
        &mut self,
        value: Value,
        stretch: Inst,
        known: &mut FxHashMap<(Inst, Value), Value>,
    ) -> Value {
        let (function, coroutine) = (self.plan.function, self.plan.coroutine);
        let mut pending = vec![(coroutine.source(value), false)];
        while let Some((value, has_operands)) = pending.pop() {
            if known.contains_key(&(stretch, value)) && !has_operands {
                continue;
            }
            // Also ends a cycle, which only broken IR can hold.
            known.insert((stretch, value), self.relocated.get(&value).copied().unwrap_or(value));
            let name = self.editor.derived_name(value, "reload");
            let again = match (coroutine.place(value), function.as_inst(value)) {
                _ if self.relocated.contains_key(&value) => continue,
                (Some(Kept::Frame(_)), _) if self.plan.frame.has_slot(value) => {
                    let place = self.room_before(stretch);
                    let address =
                        self.address(place, Content::Value(value), &format!("{name}.addr"));
                    let slot = self.plan.frame.field(Content::Value(value)).1;
                    let load = NewInst::load(slot.ty, address, Some(slot.align));
                    self.editor.insert_value(place, load.named(name))
                }
                (Some(Kept::Frame(_)), _) => self.editor.zero(function.type_of(value)),
                (Some(Kept::Recomputed(_)), Some(inst)) => {
                    let operands =
                        function.operands(inst).iter().map(|it| coroutine.source(it.value));
                    if !has_operands {
                        pending.push((value, true));
                        pending.extend(operands.rev().map(|operand| (operand, false)));
                        continue;
                    }
                    let (place, name) =
                        (self.room_before(stretch), self.editor.derived_name(value, "again"));
                    let copy = self.editor.duplicate(inst, place, &name);
                    for (index, operand) in operands.enumerate() {
                        self.editor.set_operand(copy, index, known[&(stretch, operand)]);
                    }
                    self.editor.result(copy)
                }
                _ => continue,
            };
            known.insert((stretch, value), again);
        }
        known[&(stretch, coroutine.source(value))]
    }

    /// In the order of definition, so that spills which share a place come out the same every time.
    pub(super) fn spill(&mut self) {
        let (function, coroutine) = (self.plan.function, self.plan.coroutine);
        let mut after_phis: FxHashMap<Block, Place> = FxHashMap::default();
        for &value in coroutine.kept() {
            if coroutine.keeps_memory_of(value) || !self.plan.frame.has_slot(value) {
                continue;
            }
            let place = match function.as_inst(value).filter(|&inst| coroutine.follows_begin(inst))
            {
                None if self.role == Role::Ramp => self.prologue,
                None => continue,
                Some(inst) if function[inst].is_terminator() => {
                    Place::Before(self.on_normal_edge(inst))
                }
                Some(inst)
                    if function[inst].opcode == Opcode::Phi || function[inst].opcode.is_pad() =>
                {
                    let block = function[inst].block;
                    *after_phis.entry(block).or_insert_with(|| {
                        let first = self.first_after_pad(block);
                        self.room_before(first)
                    })
                }
                Some(inst) => Place::Before(next_inst(self.editor, inst)),
            };
            let name = self.editor.derived_name(value, "spill.addr");
            let current = self.relocated.get(&value).copied().unwrap_or(value);
            self.store(place, Content::Value(value), &name, current);
        }
    }

    fn first_after_pad(&self, block: Block) -> Inst {
        let mut insts = self.editor[block].insts.iter().copied();
        let first = insts.find(|&inst| {
            let data = &self.editor[inst];
            data.is_terminator() || data.opcode != Opcode::Phi && !data.opcode.is_pad()
        });
        first.expect("a block ends in a terminator")
    }

    /// The first instruction that runs when `invoke` returns, and only then.
    pub(super) fn on_normal_edge(&mut self, invoke: Inst) -> Inst {
        let from = self.editor[invoke].block;
        let mut to = self.editor.successors(from).next().expect("an invoke has a normal edge");
        if self.plan.is_join(to) {
            let name = self.editor.derived_name(self.editor[to].value, "from.invoke");
            to = self.editor.split_edge(from, to, &name);
        }
        self.first_after_pad(to)
    }

    /// A `catchswitch` allows nothing before it, so its block first becomes a cleanup that unwinds to it.
    fn room_before(&mut self, inst: Inst) -> Place {
        if self.editor[inst].opcode != Opcode::CatchSwitch {
            return Place::Before(inst);
        }
        let head = self.plan.function[inst].block;
        if self.editor[inst].block == head {
            let name = self.editor.derived_name(self.editor[head].value, "dispatch");
            let tail = self.editor.split_block(inst, &name);
            let parent = self.editor.operand(inst, ir::Pad::PARENT);
            let pad = NewInst::cleanup_pad(parent);
            let pad = self.editor.insert_value(Place::End(head), pad.named("spill.pad"));
            let jump = self.editor.terminator(head).expect("a split block ends in a jump");
            self.editor.replace(jump, NewInst::cleanup_return(pad, Some(tail)));
        }
        Place::Before(self.editor.terminator(head).expect("the cleanup ends in a return"))
    }
}

/// The name and the type of `llvm.memcpy` in the module's dialect.
pub(super) fn memcpy(module: &Module) -> (Name, Type) {
    let bytes = module.pointer_to(Type::I8, 0);
    Intrinsic::Memcpy.declaration(module, &[bytes, bytes, Type::I64])
}
