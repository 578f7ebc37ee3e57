use std::cell::OnceCell;

use analysis::{Cfg, Dominators, Uses};
use ir::{Block, Function, Module, Span, Value};
use parser::ErrorKind;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Diagnostic;

/// A longer path is shown without its middle.
const SHOWN_STEPS: usize = 10;

/// Any item: its `text`, what it `parsed` to, the `module`, and the `definition` of another item.
pub(crate) type ItemContext<'a> = db::ItemView<'a>;

/// A function with a body, which may be broken. Analyses are computed once, when first asked for.
pub(crate) struct FunctionContext<'a> {
    pub(crate) item: &'a ItemContext<'a>,
    pub(crate) function: &'a Function,
    pub(crate) module: &'a Module,
    cfg: OnceCell<Cfg>,
    dominators: OnceCell<Dominators>,
    uses: OnceCell<Uses>,
    /// The locals that share their name with another.
    ambiguous: FxHashSet<Value>,
    has_ambiguous_blocks: bool,
}

impl<'a> FunctionContext<'a> {
    pub(crate) fn new(item: &'a ItemContext<'a>, function: &'a Function) -> Self {
        let (cfg, dominators, uses) = Default::default();
        let mut kinds = item.parsed.errors.iter().map(|error| error.kind);
        let may_clash =
            kinds.any(|kind| matches!(kind, ErrorKind::Redefinition | ErrorKind::Numbering));
        let ambiguous =
            if may_clash { locals_sharing_a_name(function) } else { FxHashSet::default() };
        let has_ambiguous_blocks =
            ambiguous.iter().any(|&value| function.as_block(value).is_some());
        let module = item.module;
        Self { item, function, module, cfg, dominators, uses, ambiguous, has_ambiguous_blocks }
    }

    /// Whether a use of `local` may have been meant for another of the same name.
    pub(crate) fn is_ambiguous(&self, local: Value) -> bool {
        self.ambiguous.contains(&local)
    }

    /// If so, the edges are a guess.
    pub(crate) fn has_ambiguous_blocks(&self) -> bool {
        self.has_ambiguous_blocks
    }

    pub(crate) fn cfg(&self) -> &Cfg {
        self.cfg.get_or_init(|| Cfg::compute(self.function))
    }

    pub(crate) fn dominators(&self) -> &Dominators {
        self.dominators.get_or_init(|| Dominators::compute(self.cfg()))
    }

    pub(crate) fn uses(&self) -> &Uses {
        self.uses.get_or_init(|| Uses::compute(self.function))
    }

    pub(crate) fn text(&self, span: Span) -> &'a str {
        &self.item.text[span]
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

    /// `` `%a` → `%b` ``.
    pub(crate) fn path_text(&self, path: &[Block]) -> String {
        let name = |step: Option<Block>| {
            step.map_or("…".into(), |it| format!("`{}`", self.function.block_name(it)))
        };
        abridged(path).map(name).collect::<Vec<_>>().join(" → ")
    }

    pub(crate) fn relate_path(&self, diagnostic: &mut Diagnostic<Span>, path: &[Block]) {
        diagnostic.path = path.iter().map(|&block| self.block_span(block)).collect();
        for (index, block) in abridged(path).flatten().enumerate() {
            let step = if index == 0 { "the path starts in" } else { "then" };
            diagnostic.related(
                self.block_span(block),
                format!("{step} `{}`", self.function.block_name(block)),
            );
        }
    }
}

/// `None` stands for the steps that are left out.
fn abridged(path: &[Block]) -> impl Iterator<Item = Option<Block>> {
    let (head, rest) = path.split_at(path.len().min(SHOWN_STEPS / 2));
    let (skipped, tail) = rest.split_at(rest.len().saturating_sub(SHOWN_STEPS / 2));
    let gap = (!skipped.is_empty()).then_some(None);
    head.iter().copied().map(Some).chain(gap).chain(tail.iter().copied().map(Some))
}

fn locals_sharing_a_name(function: &Function) -> FxHashSet<Value> {
    let mut first_named = FxHashMap::default();
    let with_first = |local| {
        let first = *first_named.entry(function.name(local)).or_insert(local);
        (first != local).then_some([first, local])
    };
    function.locals().filter_map(with_first).flatten().collect()
}
