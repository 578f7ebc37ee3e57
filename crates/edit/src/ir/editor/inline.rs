//! Copies another function's body into this one.

use std::sync::Arc;

use ir::{Attachment, AttachmentKind, Block, Inst, Metadata, Opcode, Span, Value, ValueKind};
use rustc_hash::FxHashMap;

use super::{Editor, NewInst, Place};

impl Editor {
    /// Runs the body of `callee`, a void function without parameters, before `site`, and gives the
    /// copied instructions. They take the `!dbg` of `site`; the callee's debug records are left out.
    pub fn inline(&mut self, callee: &Editor, site: Inst, prefix: &str) -> Vec<Inst> {
        let offset = self.provenance.append(&callee.provenance.text).start;
        let mut import = Import { callee, offset, prefix, values: FxHashMap::default() };
        let head = self[site].block;
        let tail =
            (callee.layout.len() > 1).then(|| self.split_block(site, &format!("{prefix}.done")));
        if let Some(jump) = tail.and(self.terminator(head)) {
            self.remove(jump);
        }
        let mut previous = head;
        let mut copies = Vec::new();
        let mut returns = Vec::new();
        for (index, original) in callee.blocks().enumerate() {
            if index > 0 {
                previous = self.block_after(previous, &import.name(callee[original].value));
            }
            import.values.insert(callee[original].value, self[previous].value);
            for &inst in &callee[original].insts {
                if callee[inst].opcode == Opcode::Ret {
                    returns.extend(tail.map(|tail| (previous, tail)));
                } else if !callee.is_debug(inst)
                    && (tail.is_some() || !callee[inst].is_terminator())
                {
                    let place =
                        if tail.is_some() { Place::End(previous) } else { Place::Before(site) };
                    copies.push(import.inst(self, inst, place));
                }
            }
        }
        for &copy in &copies {
            for index in 0..self.operands(copy).len() {
                let mut operand = self.operands(copy)[index];
                operand.value = import.value(self, operand.value);
                self.set_operand(copy, index, operand.value);
                if !self.kind(operand.value).is_local() {
                    self.provenance.note(&self.function, &operand);
                }
            }
            self.remove_attachment(copy, AttachmentKind::Loop);
            self.remove_attachment(copy, AttachmentKind::AssignId);
            self.copy_attachment(copy, site, AttachmentKind::Dbg);
            self.hoist_if_static_alloca(copy, head);
        }
        for (block, tail) in returns {
            self.insert(Place::End(block), NewInst::jump(tail));
        }
        copies
    }

    /// Left inside a loop, it would grow the stack on each iteration.
    fn hoist_if_static_alloca(&mut self, inst: Inst, head: Block) {
        if self.is_static_alloca(inst) && self[inst].block == head {
            self.move_to(inst, Place::Start(self.layout[0]));
        }
    }
}

struct Import<'a> {
    callee: &'a Editor,
    /// Where the callee's text now starts.
    offset: u32,
    prefix: &'a str,
    values: FxHashMap<Value, Value>,
}

impl Import<'_> {
    fn name(&self, value: Value) -> String {
        let own = self.callee.text_name(value);
        own.map_or(self.prefix.to_owned(), |name| format!("{}.{name}", self.prefix))
    }

    /// The copy's operands are still the callee's values.
    fn inst(&mut self, editor: &mut Editor, inst: Inst, place: Place) -> Inst {
        let (callee, offset) = (self.callee, self.offset);
        let shifted = |span: Span| span.shifted(offset);
        let mut data = callee[inst].clone();
        data.span = shifted(data.span);
        data.opcode_span = shifted(data.opcode_span);
        data.type_span = shifted(data.type_span);
        data.operands = editor.add_operands(callee.operands(inst).iter().map(|&operand| {
            ir::Operand { span: shifted(operand.span), start: operand.start + offset, ..operand }
        }));
        let attributes = callee.attributes(inst).iter();
        data.attributes = editor.add_attributes(
            attributes.map(|&old| ir::Attribute { span: shifted(old.span), ..old }),
        );
        let bundles = callee.bundles(inst).iter();
        data.bundles =
            editor.add_bundles(bundles.map(|&old| ir::Bundle { span: shifted(old.span), ..old }));
        data.attachments =
            editor.add_attachments(callee.attachments(inst).iter().map(|&old| Attachment {
                span: shifted(old.span),
                node: shared(old.node),
                ..old
            }));
        let copy = editor.add_inst(data);
        if let Some(result) = callee[inst].result {
            editor.give_result(copy, &self.name(result), shifted(callee.definition(result)));
            self.values.insert(result, editor.result(copy));
        }
        editor.place(copy, place);
        copy
    }

    /// Recurses no deeper than the parser lets constants nest.
    fn value(&mut self, editor: &mut Editor, value: Value) -> Value {
        if let Some(&known) = self.values.get(&value) {
            return known;
        }
        let (ty, kind) = (self.callee.type_of(value), self.callee.kind(value));
        let parts: Arc<[Value]> =
            kind.parts().iter().map(|&part| self.value(editor, part)).collect();
        let copy = match kind {
            ValueKind::Aggregate(_) => editor.constant(ty, ValueKind::Aggregate(parts)),
            ValueKind::PtrAuth(_) => editor.constant(ty, ValueKind::PtrAuth(parts)),
            ValueKind::Splat(_) => editor.constant(ty, ValueKind::Splat(parts[0])),
            ValueKind::Expression(expression) => {
                let operands = (*parts).into();
                let expression = ir::ConstantExpression { operands, ..(**expression).clone() };
                editor.constant(ty, ValueKind::Expression(expression.into()))
            }
            &ValueKind::Metadata(node) => editor.add(ty, ValueKind::Metadata(shared(node))),
            _ => editor.constant(ty, kind.clone()),
        };
        self.values.insert(value, copy);
        copy
    }
}

/// Only a reference means the same in another item; the rest survives as text.
fn shared(node: Metadata) -> Metadata {
    if matches!(node, Metadata::Reference(_)) { node } else { Metadata::Null }
}
