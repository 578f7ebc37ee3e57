//! Prints a new instruction as LLVM would, up to its metadata attachments.

use std::fmt::{self, Write};

use ir::{
    Attribute, AttributePosition, Call, CallingConvention, Flags, Inst, Opcode, Operand, Value,
};

use crate::ir::editor::{Editor, TAIL_MARKERS};

pub(super) struct InstPrinter<'a> {
    pub(super) editor: &'a Editor,
    /// An operand without its type.
    pub(super) spell: &'a dyn Fn(Value) -> String,
}

impl InstPrinter<'_> {
    pub(super) fn print(&self, out: &mut String, inst: Inst) -> fmt::Result {
        let (editor, data) = (self.editor, &self.editor[inst]);
        let (newline, indent) = (editor.provenance.newline, &editor.provenance.statements.indent);
        let value = |operand: &Operand| (self.spell)(operand.value);
        if let Some(result) = data.result {
            write!(out, "{} = ", editor.local(result))?;
        }
        let markers = TAIL_MARKERS.iter().filter(|&&(flag, _)| data.flags.contains(flag));
        out.extend(markers.map(|&(_, marker)| marker));
        write!(out, "{}{}", data.opcode, data.flags)?;
        data.predicate.iter().try_for_each(|predicate| write!(out, " {predicate}"))?;
        match (data.opcode, editor.operands(inst)) {
            (Opcode::Unreachable, []) => Ok(()),
            (Opcode::Ret, []) => write!(out, " void"),
            (Opcode::Switch, [subject, default, cases @ ..]) => {
                write!(out, " {} [", self.typed(&[*subject, *default]))?;
                for case in cases.chunks(2) {
                    write!(out, "{newline}{indent}{indent}{}", self.typed(case))?;
                }
                write!(out, "{newline}{indent}]")
            }
            (Opcode::CleanupPad, [parent]) => write!(out, " within {} []", value(parent)),
            (Opcode::CleanupRet, [pad]) => write!(out, " from {} unwind to caller", value(pad)),
            (Opcode::CleanupRet, [pad, to]) => {
                write!(out, " from {} unwind label {}", value(pad), value(to))
            }
            (Opcode::Phi, _) => write!(out, " {} {}", data.ty, self.entries(inst)),
            (Opcode::Load, operands) => write!(out, " {}, {}", data.ty, self.typed(operands)),
            (Opcode::GetElementPtr, operands) => {
                write!(out, " {}, {}", data.subject_type, self.typed(operands))
            }
            (Opcode::Call | Opcode::Invoke, [callee, ..]) => self.call(out, inst, callee),
            (
                Opcode::Ret
                | Opcode::Br
                | Opcode::Store
                | Opcode::Select
                | Opcode::FNeg
                | Opcode::ExtractElement
                | Opcode::InsertElement
                | Opcode::ShuffleVector,
                operands,
            ) => write!(out, " {}", self.typed(operands)),
            (opcode @ (Opcode::ExtractValue | Opcode::InsertValue), operands) => {
                let (typed, indices) =
                    operands.split_at(1 + usize::from(opcode == Opcode::InsertValue));
                write!(out, " {}", self.typed(typed))?;
                indices.iter().try_for_each(|index| write!(out, ", {}", value(index)))
            }
            (opcode, [source]) if opcode.is_cast() => {
                write!(out, " {} {} to {}", source.ty, value(source), data.ty)
            }
            (opcode, [left, right])
                if opcode.is_int_binary()
                    || opcode.is_float_binary()
                    || data.predicate.is_some() =>
            {
                write!(out, " {} {}, {}", left.ty, value(left), value(right))
            }
            (opcode, _) => unreachable!("`NewInst` builds no such `{opcode}`"),
        }?;
        data.align().iter().try_for_each(|align| write!(out, ", align {align}"))
    }

    /// Those of a `phi`, new or not.
    pub(super) fn entries(&self, phi: Inst) -> String {
        let entries = self.editor.incoming(phi).map(|entry| {
            format!(
                "[ {}, {} ]",
                (self.spell)(entry.value.value),
                self.editor.local(entry.label.value)
            )
        });
        entries.collect::<Vec<_>>().join(", ")
    }

    fn call(&self, out: &mut String, call: Inst, callee: &Operand) -> fmt::Result {
        let (editor, data) = (self.editor, &self.editor[call]);
        let attributes = |position| attributes(editor, editor.attributes(call), position);
        if data.convention != CallingConvention::C {
            write!(out, " {}", data.convention)?;
        }
        let is_variadic = data.subject_type.signature().is_some_and(|callee| callee.variadic);
        let ty = if is_variadic { data.subject_type } else { data.ty };
        write!(
            out,
            "{} {ty} {}(",
            attributes(AttributePosition::Return),
            (self.spell)(callee.value)
        )?;
        for (argument, index) in editor.arguments(call).iter().zip(0..) {
            let comma = if index == 0 { "" } else { ", " };
            let attributes = attributes(AttributePosition::Parameter(index));
            write!(out, "{comma}{}{attributes} {}", argument.ty, (self.spell)(argument.value))?;
        }
        debug_assert!(!data.flags.contains(Flags::FORWARDS_VARARGS));
        write!(out, "){}", attributes(AttributePosition::Function))?;
        let bundles = editor.bundles(call).iter().map(|bundle| {
            let operands = self.typed(editor.bundle_operands(call, bundle));
            format!("\"{}\"({operands})", bundle.tag.as_str())
        });
        if !editor.bundles(call).is_empty() {
            write!(out, " [ {} ]", bundles.collect::<Vec<_>>().join(", "))?;
        }
        if let Some((normal, unwind)) = editor.as_call(call).and_then(Call::destinations) {
            let [normal, unwind] = [normal, unwind].map(|label| editor.local(label.value));
            let newline = editor.provenance.newline;
            write!(out, "{newline}          to label {normal} unwind label {unwind}")?;
        }
        Ok(())
    }

    fn typed(&self, operands: &[Operand]) -> String {
        let typed = operands.iter().map(|it| format!("{} {}", it.ty, (self.spell)(it.value)));
        typed.collect::<Vec<_>>().join(", ")
    }
}

/// Those at `position`, each after a space.
pub(super) fn attributes(
    editor: &Editor,
    list: &[Attribute],
    position: AttributePosition,
) -> String {
    let found = list.iter().filter(|it| it.position == position);
    found.flat_map(|attribute| [" ", editor.text(attribute.span)]).collect()
}
