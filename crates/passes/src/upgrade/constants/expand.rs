//! Computes dropped constant expressions with instructions, just before each use.
//!
//! ```llvm
//! ret i1 icmp eq (ptr @weak, ptr null)
//!
//! %icmp = icmp eq ptr @weak, null
//! ret i1 %icmp
//! ```
//!
//! For a `phi` they go at the end of the predecessor, or on the edge if they can trap. New values
//! have names, so no number changes. What must be a constant stays, for the check to report.

use std::convert::Infallible;

use edit::ir::{Editor, ModuleEditor, NewInst, Place};
use ir::{
    AttachmentKind, Block, Function, Inst, Opcode, Operand, Role, Switch, Type, Value, ValueKind,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::upgrade::assembly;
use crate::upgrade::stage::{Changes, Stage};

pub(in crate::upgrade) fn expand(stage: Stage<'_>) -> Changes {
    let mut module = ModuleEditor::new(stage.document);
    for item in super::items_with_dropped_expressions(stage) {
        let parsed = stage.document.parse(item);
        if parsed.function().is_some_and(is_complete) {
            let Ok(()) = module.edit::<Infallible>(item, &parsed, |_, editor| {
                Ok(Expander::new(stage, editor).expand_all())
            });
        }
    }
    Changes { edits: module.into_edits(), notes: Vec::new() }
}

/// The verifier cannot be asked, since it rejects the very expressions.
fn is_complete(function: &Function) -> bool {
    function.blocks().all(|block| function.terminator(block).is_some())
        && function.values().all(|value| *function.kind(value) != ValueKind::Undefined)
}

struct Expander<'a> {
    editor: &'a mut Editor,
    /// The constants that are dropped expressions, or hold one.
    dropped: FxHashSet<Value>,
    /// Those that hold a division which may be undefined.
    trapping: FxHashSet<Value>,
    /// Those that hold a dropped expression where no instruction can put it.
    fixed: FxHashSet<Value>,
    /// What has been computed in each block.
    computed: FxHashMap<(Block, Value), Value>,
}

impl<'a> Expander<'a> {
    fn new(stage: Stage<'_>, editor: &'a mut Editor) -> Self {
        let [mut dropped, mut trapping, mut fixed] = <[FxHashSet<Value>; 3]>::default();
        for value in editor.values() {
            let kind = editor.kind(value);
            let holds = |set: &FxHashSet<Value>| kind.parts().iter().any(|it| set.contains(it));
            if !super::is_dropped(stage, editor, value) && !holds(&dropped) {
                continue;
            }
            let (can_trap, is_fixed) = match kind {
                ValueKind::Expression(it) => {
                    let last = it.operands[it.operands.len() - 1];
                    let divides = matches!(
                        it.opcode,
                        Opcode::UDiv | Opcode::SDiv | Opcode::URem | Opcode::SRem
                    );
                    let is_safe = editor.as_int(last).is_some_and(|divisor| divisor > 0);
                    (
                        divides && !is_safe,
                        it.opcode == Opcode::ShuffleVector && dropped.contains(&last),
                    )
                }
                _ => (false, !matches!(kind, ValueKind::Aggregate(_) | ValueKind::Splat(_))),
            };
            dropped.insert(value);
            trapping.extend((can_trap || holds(&trapping)).then_some(value));
            fixed.extend((is_fixed || holds(&fixed)).then_some(value));
        }
        Self { editor, dropped, trapping, fixed, computed: FxHashMap::default() }
    }

    /// Says whether anything changed.
    fn expand_all(mut self) -> bool {
        let blocks = self.editor.layout.clone();
        for &block in &blocks {
            // The list is built anew, since an insertion into it takes linear time.
            for inst in std::mem::take(&mut self.editor[block].insts) {
                for index in 0..self.editor.operands(inst).len() {
                    let operand = self.editor.operands(inst)[index];
                    if self.can_expand(operand.value) && may_be_computed(self.editor, inst, index) {
                        let value = self.compute(operand.value, block, inst);
                        self.editor.set_operand(inst, index, value);
                    }
                }
                self.editor[block].insts.push(inst);
            }
        }
        blocks.iter().for_each(|&block| self.expand_phis(block));
        if self.editor.layout.len() == blocks.len() {
            self.editor.keep_predecessor_comments();
        }
        !self.computed.is_empty()
    }

    fn can_expand(&self, value: Value) -> bool {
        self.dropped.contains(&value) && !self.fixed.contains(&value)
    }

    fn expand_phis(&mut self, block: Block) {
        let phis: Vec<_> = self.editor.phis(block).collect();
        let entries = phis.iter().flat_map(|&phi| self.editor.entries(phi));
        let mut guarded: Vec<_> =
            entries.filter(|it| self.trapping.contains(&it.0)).map(|it| it.1).collect();
        guarded.sort_unstable();
        guarded.dedup();
        for from in guarded {
            let opcode = self.editor.terminator(from).map(|it| self.editor[it].opcode);
            if matches!(opcode, Some(Opcode::Br | Opcode::Switch))
                && self.editor.successors(from).any(|it| it != block)
            {
                self.editor.split_edge(from, block, "edge");
            }
        }
        for phi in phis {
            let mut entries = self.editor.entries(phi);
            for (value, from) in &mut entries {
                let Some(last) = self.editor.terminator(*from) else { continue };
                if self.can_expand(*value)
                    && !self.editor[last].opcode.is_pad()
                    && (!self.trapping.contains(value)
                        || self.editor.successors(*from).all(|it| it == block))
                {
                    *value = self.compute(*value, *from, last);
                }
            }
            self.editor.set_entries(phi, &entries);
        }
    }

    /// At the end of `block`, with the source location of `user`.
    fn compute(&mut self, constant: Value, block: Block, user: Inst) -> Value {
        if !self.dropped.contains(&constant) {
            return constant;
        } else if let Some(&known) = self.computed.get(&(block, constant)) {
            return known;
        }
        let (ty, kind) = (self.editor.type_of(constant), self.editor.kind(constant).clone());
        let parts: Vec<_> = kind.parts().iter().map(|&it| self.compute(it, block, user)).collect();
        let editor = &mut *self.editor;
        let insert = |editor: &mut Editor, new| {
            let inst = editor.insert(Place::End(block), new);
            editor.copy_attachment(inst, user, AttachmentKind::Dbg);
            editor.result(inst)
        };
        let result = match &kind {
            ValueKind::Expression(it) => insert(editor, NewInst::of_expression(it, ty, &parts)),
            ValueKind::Splat(_) => {
                let (poison, zero) = (editor.poison(ty), editor.int(Type::I32, 0));
                let first = insert(editor, NewInst::insert_element(ty, poison, parts[0], zero));
                let mask = editor.zero(ty.with_scalar(Type::I32));
                insert(editor, NewInst::shuffle(ty, first, poison, mask))
            }
            _ => {
                let is_computed = |editor: &Editor, part| !editor.kind(part).is_constant();
                let rest = parts.iter().map(|&part| match is_computed(editor, part) {
                    true => editor.poison(editor.type_of(part)),
                    false => part,
                });
                let rest = ValueKind::Aggregate(rest.collect());
                let mut whole = editor.constant(ty, rest);
                for (index, &part) in (0..).zip(&parts) {
                    if is_computed(editor, part) {
                        let index = editor.int(Type::I32, index);
                        let new = match ty.lanes() {
                            Some(_) => NewInst::insert_element(ty, whole, part, index),
                            None => NewInst::insert_field(ty, whole, part, index),
                        };
                        whole = insert(editor, new);
                    }
                }
                whole
            }
        };
        self.computed.insert((block, constant), result);
        result
    }
}

/// Whether an instruction just before `user` can give it this operand.
fn may_be_computed(function: &Function, user: Inst, index: usize) -> bool {
    let (opcode, operands) = (function[user].opcode, function.operands(user));
    let Operand { role, .. } = operands[index];
    if let Some(call) = function.as_call(user)
        && let ValueKind::Assembly(assembly) = function.kind(call.callee().value)
        && let Some(argument) = call.argument_index(index)
    {
        let constraint = assembly::argument_constraints(&assembly.constraints).nth(argument);
        // These letters ask for an immediate.
        return constraint.is_some_and(|(_, it)| it.contains('{') || !it.contains(['i', 'n', 's']));
    }
    match opcode {
        Opcode::Phi => false,
        Opcode::Switch => index == Switch::VALUE,
        Opcode::ShuffleVector => index + 1 < operands.len(),
        _ => role == Role::Value && !opcode.is_pad(),
    }
}
