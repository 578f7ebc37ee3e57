//! Writes the edits that split an invoke's edges.

use std::cell::OnceCell;

use ir::{Block, Function, Inst, LocalName, Opcode, Role, Span, Type};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Edit, FunctionContext};

pub(super) struct Splitter<'a> {
    pub(super) cx: &'a FunctionContext<'a>,
    /// The labels in `phi` entries, by edge.
    entries: OnceCell<FxHashMap<(Block, Block), Vec<Span>>>,
    names: OnceCell<FxHashSet<LocalName<'a>>>,
}

impl<'a> Splitter<'a> {
    pub(super) fn new(cx: &'a FunctionContext<'a>) -> Self {
        Self { cx, entries: OnceCell::new(), names: OnceCell::new() }
    }

    /// `moved` go into the new block, so only the `phi`s on that edge may use them.
    pub(super) fn split_normal(
        &self,
        invoke: Inst,
        to: Block,
        moved: &[Inst],
    ) -> Option<Vec<Edit>> {
        let (cx, function) = (self.cx, self.cx.function);
        let from = function[invoke].block;
        let is_movable = |&inst: &Inst| {
            let uses = function[inst].result.map_or(&[][..], |result| cx.uses().of(result));
            cx.is_named(inst)
                && uses.iter().all(|used| {
                    (function[used.inst].opcode, function[used.inst].block) == (Opcode::Phi, to)
                        && function.as_block(function.operand(used.inst, used.operand | 1))
                            == Some(from)
                })
        };
        let lines = moved.iter().map(|inst| cx.own_lines(*inst).filter(|_| is_movable(inst)));
        let lines: Vec<_> = lines.collect::<Option<_>>()?;
        let body: String = lines.iter().map(|&line| cx.text(line)).collect();
        let name = self.fresh_name(from, "normal");
        let mut edits = self.split(invoke, labels(function, invoke).next()?, to, &name, &body)?;
        edits.extend(lines.into_iter().map(|line| Edit::new(line, "")));
        Some(edits)
    }

    /// A pad cannot be branched to, so every edge gets a copy, and a `phi` takes its place.
    pub(super) fn split_pad(&self, pad: Inst) -> Option<Vec<Edit>> {
        let (cx, function) = (self.cx, self.cx.function);
        let (data, newline) = (&function[pad], parser::line_ending(cx.item.text));
        // No `phi` may follow a debug record.
        function[data.block]
            .insts
            .get(function.phis(data.block).count())
            .filter(|&&it| it == pad)?;
        let definition = Span::new(data.opcode_span.start, data.span.end);
        let (mut edits, mut entries) = (Vec::new(), Vec::new());
        for &from in cx.cfg().predecessors(data.block) {
            let invoke = function.terminator(from)?;
            let (name, copy) = (self.fresh_name(from, "unwind"), self.fresh_name(from, "pad"));
            let body = format!("  %{copy} = {}{newline}", cx.text(definition));
            let label = labels(function, invoke).nth(1)?;
            edits.extend(self.split(invoke, label, data.block, &name, &body)?);
            entries.push(format!("[ %{copy}, %{name} ]"));
        }
        if data.ty == Type::TOKEN {
            let is_removable = cx.is_named(pad) && cx.uses().of(data.result?).is_empty();
            edits.push(Edit::new(cx.own_lines(pad).filter(|_| is_removable)?, ""));
        } else {
            let phi = format!("phi {} {}", cx.text(data.type_span), entries.join(", "));
            edits.push(Edit::new(definition, phi));
        }
        Some(edits)
    }

    fn split(
        &self,
        invoke: Inst,
        label: Span,
        to: Block,
        name: &str,
        body: &str,
    ) -> Option<Vec<Edit>> {
        let (cx, newline) = (self.cx, parser::line_ending(self.cx.item.text));
        let block =
            format!("{name}:{newline}{body}  br label {}{newline}", cx.function.block_name(to));
        let insertion = Edit::new(Span::empty(cx.own_lines(invoke)?.end), block);
        let entries = self.entries().get(&(cx.function[invoke].block, to));
        let labels = entries.into_iter().flatten().chain([&label]);
        Some(labels.map(|&span| Edit::new(span, format!("%{name}"))).chain([insertion]).collect())
    }

    fn entries(&self) -> &FxHashMap<(Block, Block), Vec<Span>> {
        self.entries.get_or_init(|| {
            let (function, mut entries) = (self.cx.function, FxHashMap::<_, Vec<_>>::default());
            for to in function.blocks() {
                for entry in function.phis(to).flat_map(|phi| function.incoming(phi)) {
                    if let Some(from) = entry.block {
                        entries.entry((from, to)).or_default().push(entry.label.span);
                    }
                }
            }
            entries
        })
    }

    /// As it is spelt after `%`.
    fn fresh_name(&self, block: Block, suffix: &str) -> String {
        let function = self.cx.function;
        let taken = self
            .names
            .get_or_init(|| function.values().filter_map(|it| function.name(it)).collect());
        let mut name = match function.name(function[block].value) {
            Some(LocalName::Text(text)) => format!("{text}.{suffix}"),
            _ => format!("{suffix}.{}", block.as_u32()),
        };
        while taken.contains(&LocalName::Text(&name)) {
            name.push('_');
        }
        LocalName::Text(&name).to_string()
    }
}

/// The normal destination, then the unwind one.
pub(super) fn labels(function: &Function, invoke: Inst) -> impl Iterator<Item = Span> + '_ {
    let operands = function.operands(invoke).iter();
    operands.filter(|operand| operand.role == Role::Successor).map(|label| label.span)
}
