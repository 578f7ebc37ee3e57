use std::cell::OnceCell;

use analysis::{Cfg, Dominators, Loops, Uses};
use ir::{Block, Function, Module, Span, Value};

/// Any item: its `text`, what it `parsed` to, the `module`, and the `definition` of another item.
pub(crate) type ItemContext<'a> = db::ItemView<'a>;

/// A function with a body, which may be broken. Analyses are computed once, when first asked for.
pub(crate) struct FunctionContext<'a> {
    pub(crate) item: &'a ItemContext<'a>,
    pub(crate) function: &'a Function,
    pub(crate) module: &'a Module,
    cfg: OnceCell<Cfg>,
    dominators: OnceCell<Dominators>,
    loops: OnceCell<Loops>,
    uses: OnceCell<Uses>,
}

impl<'a> FunctionContext<'a> {
    pub(crate) fn new(item: &'a ItemContext<'a>, function: &'a Function) -> Self {
        let (cfg, dominators, loops, uses) = Default::default();
        Self { item, function, module: item.module, cfg, dominators, loops, uses }
    }

    pub(crate) fn cfg(&self) -> &Cfg {
        self.cfg.get_or_init(|| Cfg::compute(self.function))
    }

    pub(crate) fn dominators(&self) -> &Dominators {
        self.dominators.get_or_init(|| Dominators::compute(self.cfg()))
    }

    pub(crate) fn loops(&self) -> &Loops {
        self.loops.get_or_init(|| Loops::compute(self.cfg(), self.dominators()))
    }

    pub(crate) fn uses(&self) -> &Uses {
        self.uses.get_or_init(|| Uses::compute(self.function))
    }

    pub(crate) fn text(&self, span: Span) -> &'a str {
        &self.item.text[span]
    }

    /// With its `%`.
    pub(crate) fn block_name(&self, block: Block) -> String {
        self.function.local(self.function[block].value).to_string()
    }

    /// Where to point at a block: its label, or else its first opcode.
    pub(crate) fn block_span(&self, block: Block) -> Span {
        self.definition_span(self.function[block].value)
    }

    /// Where to point at a local's definition: its name, or what takes its number by implication.
    pub(crate) fn definition_span(&self, local: Value) -> Span {
        let function = self.function;
        let name = function.definition(local);
        let first = function.as_block(local).and_then(|block| function[block].insts.first());
        match function.as_inst(local).or(first.copied()).map(|inst| &function[inst]) {
            Some(inst) if name.is_empty() && inst.opcode_span.is_empty() => inst.span,
            Some(inst) if name.is_empty() => inst.opcode_span,
            _ => name,
        }
    }
}
