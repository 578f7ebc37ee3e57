//! Hovers on values and blocks.

use analysis::{Cfg, Dominators, Loops};
use ir::{Block, Function, Role, Value, ValueKind};
use preview::plural::counted;
use rustc_hash::FxHashSet;

use crate::markdown::{Markdown, code};
use crate::names::Scope;
use crate::text::shorten;

const MAX_BLOCKS: usize = 16;
const MAX_STATEMENT: usize = 400;

pub(super) fn hover(scope: &Scope<'_>, value: Value, out: &mut Markdown) {
    let Some(function) = scope.any_function() else { return };
    let definition = function.definition(value);
    let origin = match *function.kind(value) {
        ValueKind::Block(block) => return hover_on_block(function, block, out),
        ValueKind::Parameter(index) => {
            let written = function.header.parameter_spans.get(index as usize);
            let written = written.map_or("", |span| &scope.text[span.range()]);
            match definition.is_empty() || written.is_empty() {
                true => out.code_block(format!("{written} {}", function.local(value)).trim_start()),
                false => out.code_block(written),
            }
            format!("parameter {} of {}", index + 1, code(format!("@{}", function.header.name)))
        }
        ValueKind::Result(inst) => {
            let statement = shorten(&scope.statement(function, inst), MAX_STATEMENT);
            match definition.is_empty() {
                true => out.code_block(format_args!("{} = {statement}", function.local(value))),
                false => out.code_block(statement),
            }
            let line = scope.document.line_of(scope.start + definition.start) + 1;
            format!("defined in {} on line {line}", code(function.block_name(function[inst].block)))
        }
        _ => return,
    };
    let ty = function.type_of(value);
    let mut facts =
        vec![if ty.is_unknown() { "Of unknown type".to_owned() } else { code(ty) }, origin];
    if function.header.is_definition {
        let operands = function.insts().flat_map(|inst| function.operands(inst));
        let uses = operands.filter(|operand| operand.value == value && operand.role != Role::Debug);
        facts.push(counted(uses.count() as u64, "use"));
    }
    out.paragraph(&facts.join(", "));
}

fn hover_on_block(function: &Function, block: Block, out: &mut Markdown) {
    let cfg = Cfg::compute(function);
    let dominators = Dominators::compute(&cfg);
    let name = |block| code(function.block_name(block));
    let role = match cfg.is_reachable(block) {
        _ if function.entry() == Some(block) => "Entry block",
        true => "Block",
        false => "Unreachable block",
    };
    out.paragraph(&format!("**{role}** {}", name(block)));
    let mut facts = vec![
        format!("Predecessors: {}", names(function, cfg.predecessors(block))),
        format!("Successors: {}", names(function, cfg.successors(block))),
    ];
    facts
        .extend(dominators.immediate(block).map(|it| format!("Immediate dominator: {}", name(it))));
    let loops = Loops::compute(&cfg, &dominators);
    if let Some(innermost) = loops.innermost(block) {
        let header = loops.header(innermost);
        let latches: Vec<Block> = loops.latches(&cfg, innermost).collect();
        facts.push(format!(
            "Loop: header {}, depth {}, {}, back from {}",
            name(header),
            loops.depth(innermost),
            counted(loops.blocks(innermost).len() as u64, "block"),
            names(function, &latches),
        ));
    }
    out.list(facts);
}

/// Each block once.
fn names(function: &Function, blocks: &[Block]) -> String {
    let mut seen = FxHashSet::default();
    let blocks: Vec<_> = blocks.iter().filter(|&&block| seen.insert(block)).collect();
    let shown = blocks.iter().take(MAX_BLOCKS).map(|&&block| code(function.block_name(block)));
    let shown = shown.collect::<Vec<_>>().join(", ");
    match blocks.len() {
        0 => "none".to_owned(),
        count if count > MAX_BLOCKS => format!("{shown} and {} more", count - MAX_BLOCKS),
        _ => shown,
    }
}
