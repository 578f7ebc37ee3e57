//! An editable copy of a function whose instructions remember their text.

mod build;
mod edges;
mod inline;
mod pads;
mod patches;

use std::ops::{Deref, DerefMut};

use ir::{
    Block, Function, Inst, LocalName, Module, Name, Opcode, Operand, Role, Span, Type, TypeKind,
    Value, ValueKind,
};
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::build::{NewHeader, NewInst};
pub(super) use self::patches::TAIL_MARKERS;
use super::provenance::{InstText, Provenance};

/// Dereferences to the function as it now is. The name of a new value is only a
/// wish, until the emitter makes it unique.
#[derive(Clone)]
pub struct Editor {
    function: Function,
    pub module: Module,
    pub(super) provenance: Provenance,
}

/// Where an instruction goes.
#[derive(Clone, Copy)]
pub enum Place {
    Before(Inst),
    After(Inst),
    /// After the block's `phi`s and its pad.
    Start(Block),
    /// Before the block's terminator, if it has one.
    End(Block),
}

impl Editor {
    /// `text` is that of the function's item.
    pub(super) fn new(
        function: &Function,
        module: &Module,
        text: &str,
        newline: &'static str,
    ) -> Self {
        let provenance = Provenance::new(function, text, newline);
        Self { function: function.clone(), module: module.clone(), provenance }
    }

    /// The text of any span in the function, as it was written.
    pub fn text(&self, span: Span) -> &str {
        &self.provenance.text[span.range()]
    }

    /// `poison`, or `undef` where the file may be too old for that.
    pub fn poison(&mut self, ty: Type) -> Value {
        self.function.constant(ty, self.module.dialect().undefined_value())
    }

    /// Zero or null; poison for the few types that have neither.
    pub fn zero(&mut self, ty: Type) -> Value {
        match ty.kind() {
            TypeKind::Int(_) => self.int(ty, 0),
            TypeKind::Pointer { .. } => self.constant(ty, ValueKind::Null),
            TypeKind::Target { .. } | TypeKind::X86Mmx | TypeKind::X86Amx => self.poison(ty),
            _ => self.constant(ty, ValueKind::Zero),
        }
    }

    /// The address of a function or a variable of type `ty`, in address space 0.
    pub fn global(&mut self, name: Name, ty: Type) -> Value {
        let pointer = self.module.pointer_to(ty, 0);
        self.constant(pointer, ValueKind::Global(name))
    }

    /// A name for something derived from `value`, such as `x.reload`; `reload` if it has no name.
    pub fn derived_name(&self, value: Value, suffix: &str) -> String {
        match self.name(value) {
            Some(LocalName::Text(name)) => format!("{name}.{suffix}"),
            _ => suffix.to_owned(),
        }
    }

    /// An empty block. Taking it out of `layout` removes it; so does never putting it in.
    pub fn detached_block(&mut self, name: &str) -> Block {
        let value = self.fresh_value(Type::LABEL, ValueKind::Undefined, name);
        self.add_block(value, Span::default())
    }

    /// An empty block that follows `previous` in the text.
    pub fn block_after(&mut self, previous: Block, name: &str) -> Block {
        let block = self.detached_block(name);
        let index = self.layout.iter().rposition(|&other| other == previous);
        let index = index.map_or(self.layout.len(), |index| index + 1);
        self.layout.insert(index, block);
        block
    }

    /// Takes an instruction out. Its comments stay; the caller updates its uses and edges.
    pub fn remove(&mut self, inst: Inst) {
        let block = self[inst].block;
        if let Some(index) = self[block].insts.iter().rposition(|&other| other == inst) {
            self[block].insts.remove(index);
        }
    }

    /// [`Self::remove`] for any number, in one visit to the whole function.
    pub fn remove_all(&mut self, insts: &FxHashSet<Inst>) {
        for block in self.layout.clone() {
            self[block].insts.retain(|inst| !insts.contains(inst));
        }
    }

    /// Moves an instruction together with its comments.
    pub fn move_to(&mut self, inst: Inst, place: Place) {
        self.remove(inst);
        self.place(inst, place);
    }

    /// A second instruction with the same text and operands.
    pub fn duplicate(&mut self, inst: Inst, place: Place, name: &str) -> Inst {
        let mut data = self[inst].clone();
        let operands = self.operands(inst).to_vec();
        data.operands = self.add_operands(operands);
        let copy = self.add_inst(data);
        self.provenance.insts[copy] =
            InstText { statement: None, ..self.provenance.insts[inst].clone() };
        if let Some(result) = self[inst].result {
            self.give_result(copy, name, self.definition(result));
        }
        self.place(copy, place);
        copy
    }

    /// Gives `to` the comments of `from`, in place of its own.
    pub fn take_comments(&mut self, to: Inst, from: Inst) {
        self.provenance.insts[to].statement = self.provenance.insts[from].statement.take();
    }

    /// Makes a new instruction define `result`, whose uses and name stay as they are.
    pub fn move_result(&mut self, result: Value, to: Inst) {
        let ty = self[to].ty;
        self.define(result, ty, ValueKind::Result(to), Span::default());
        self[to].result = Some(result);
    }

    /// Gives `to` the comments of `from`, and its name if both have a result.
    pub fn take_name_and_comments(&mut self, to: Inst, from: Inst) {
        self.take_comments(to, from);
        let (Some(new), Some(old)) = (self[to].result, self[from].result) else { return };
        match self.name(old) {
            Some(LocalName::Number(number)) => self.set_name(new, LocalName::Number(number)),
            Some(LocalName::Text(name)) => {
                let name = name.to_owned();
                self.set_name(new, LocalName::Text(&name));
            }
            None => return,
        }
        if !self.provenance.fresh.contains(&old) {
            self.provenance.fresh.remove(&new);
        }
    }

    pub fn set_operand(&mut self, inst: Inst, index: usize, value: Value) {
        self.operands_mut(inst)[index].value = value;
    }

    /// Replaces values everywhere, in debug records too, following chains of replacements.
    /// It visits the whole function, so collect them and call it once.
    pub fn replace_uses(&mut self, replacements: &FxHashMap<Value, Value>) {
        if replacements.is_empty() {
            return;
        }
        // Each chain is followed once: there may be one as long as the function.
        let mut finals: FxHashMap<Value, Value> = FxHashMap::default();
        for inst in self.insts().collect::<Vec<_>>() {
            for operand in self.operands_mut(inst) {
                let (mut chain, mut value) = (Vec::new(), operand.value);
                while let Some(&next) = replacements.get(&value) {
                    if let Some(&known) = finals.get(&value) {
                        value = known;
                        break;
                    }
                    // This also ends a cycle, which unreachable code can hold.
                    finals.insert(value, value);
                    chain.push(std::mem::replace(&mut value, next));
                }
                finals.extend(chain.into_iter().map(|link| (link, value)));
                operand.value = value;
            }
        }
    }

    /// A copy to become another function, without the comments. The old parameters' uses are the
    /// caller's to replace.
    pub fn clone_as(&self, header: &NewHeader) -> Self {
        let mut clone = self.clone();
        clone.provenance.statements.forget_comments();
        clone.parameters.clear();
        for (&(ty, name), index) in header.parameters.iter().zip(0..) {
            let value = clone.add(ty, ValueKind::Parameter(index));
            clone.set_name(value, LocalName::Text(name));
            clone.parameters.push(value);
        }
        clone
    }

    fn fresh_value(&mut self, ty: Type, kind: ValueKind, name: &str) -> Value {
        let value = self.add(ty, kind);
        self.set_name(value, LocalName::Text(if name.is_empty() { "value" } else { name }));
        self.provenance.fresh.insert(value);
        value
    }

    fn give_result(&mut self, inst: Inst, name: &str, definition: Span) {
        let ty = self[inst].ty;
        let result = self.fresh_value(ty, ValueKind::Result(inst), name);
        self.define(result, ty, ValueKind::Result(inst), definition);
        self[inst].result = Some(result);
    }

    fn place(&mut self, inst: Inst, place: Place) {
        let (block, index) = match place {
            Place::Before(other) | Place::After(other) => {
                let block = self[other].block;
                let index = self[block].insts.iter().rposition(|&found| found == other);
                let index = index.expect("a place is beside an instruction that is in its block");
                (block, index + usize::from(matches!(place, Place::After(_))))
            }
            Place::Start(block) => {
                // A block may get thousands of `phi`s, one at a time.
                let is_phi = |&inst: &Inst| self[inst].opcode == Opcode::Phi;
                let phis = self[block].insts.partition_point(is_phi);
                let first = (!is_phi(&inst)).then(|| self.first_non_phi(block)).flatten();
                let pad = first.filter(|&it| self[it].opcode.is_pad() && !self[it].is_terminator());
                match pad {
                    Some(pad) => return self.place(inst, Place::After(pad)),
                    None => (block, phis),
                }
            }
            Place::End(block) => {
                (block, self[block].insts.len() - usize::from(self.terminator(block).is_some()))
            }
        };
        self[inst].block = block;
        self[block].insts.insert(index, inst);
    }

    fn label(&self, block: Block, role: Role) -> Operand {
        Operand::new(self[block].value, Type::LABEL, role)
    }
}

impl Deref for Editor {
    type Target = Function;

    fn deref(&self) -> &Function {
        &self.function
    }
}

impl DerefMut for Editor {
    fn deref_mut(&mut self) -> &mut Function {
        &mut self.function
    }
}
