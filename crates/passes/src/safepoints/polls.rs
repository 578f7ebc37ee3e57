//! Inlines `@gc.safepoint_poll` at the entry and on back edges, so that no stretch of the function
//! can keep the collector waiting for long.

use analysis::{Cfg, Dominators, Loops, is_statepoint, needs_statepoint};
use edit::ir::{Editor, ModuleEditor};
use ir::{
    AttachmentKind, Block, Function, Inst, Intrinsic, Module, Name, Opcode, SecondaryMap, Symbol,
    ValueKind,
};
use rustc_hash::FxHashSet;

use super::counted_loops::is_short;
use super::statepoints::STATEPOINT_TARGET;
use crate::Decline;

pub(super) const POLL: &str = "gc.safepoint_poll";

/// Why the poll cannot be inlined.
fn objection(poll: &Function) -> Option<&'static str> {
    let takes_address = |value| matches!(poll.kind(value), ValueKind::BlockAddress { .. });
    if poll.header.result_type() != ir::Type::VOID || !poll.parameters.is_empty() {
        Some("must take no arguments and return `void`")
    } else if !poll.insts().any(|inst| poll[inst].opcode == Opcode::Ret) {
        Some("never returns")
    } else if poll.personality.is_some() || poll.values().any(takes_address) {
        Some("handles exceptions or takes the address of a block, so it cannot be inlined")
    } else if poll.insts().any(|inst| poll[inst].flags.contains(ir::Flags::MUSTTAIL)) {
        Some("has a `musttail` call, so it cannot be inlined")
    } else if poll.insts().any(|inst| is_statepoint(poll, inst)) {
        Some("has statepoints already, which would relocate nothing of its caller's")
    } else {
        None
    }
}

/// Whether a statepoint already wraps one of the poll's calls, as it does after this pass.
pub(super) fn has_polls(function: &Function, poll: &Function) -> bool {
    let target = |function: &Function, inst| {
        let target = function
            .arguments(inst)
            .get(STATEPOINT_TARGET)
            .filter(|_| is_statepoint(function, inst))?;
        match *function.kind(function.strip_constant_casts(target.value)) {
            ValueKind::Global(name) => Some(name),
            _ => None,
        }
    };
    let callees: Vec<_> = poll.insts().filter_map(|inst| poll.callee(inst)).collect();
    function.insts().any(|inst| target(function, inst).is_some_and(|name| callees.contains(&name)))
}

/// Does nothing unless the module defines the poll, and the function has none yet.
pub(super) fn insert(module: &ModuleEditor<'_>, editor: &mut Editor) -> Result<(), Decline> {
    let name = Name::new(POLL);
    if !editor.module.global(name).is_some_and(|poll| poll.is_definition) {
        return Ok(());
    }
    let decline = |why| Decline::new(editor.header.name_span, format!("`@{POLL}` {why}"));
    let item = module.document.definition(Symbol::Global(name));
    let item = item.filter(|&item| crate::refuse_errors(module.document, item).is_ok());
    let poll = item.and_then(|item| module.open(&module.document.parse(item)));
    let poll = poll.ok_or_else(|| decline("has an error"))?;
    if has_polls(editor, &poll) {
        return Ok(());
    } else if let Some(why) = objection(&poll) {
        return Err(decline(why));
    }
    let mut sites = Vec::from_iter(entry_site(editor));
    for (latch, header) in unpolled_back_edges(&editor.module, editor) {
        let Some(terminator) = editor.terminator(latch) else { continue };
        let can_split = matches!(editor[terminator].opcode, Opcode::Br | Opcode::Switch);
        let mut home = latch;
        if can_split && editor.successors(latch).any(|successor| successor != header) {
            home = editor.split_edge(
                latch,
                header,
                &editor.derived_name(editor[header].value, "back"),
            );
            let jump = editor[home].insts[0];
            editor.copy_attachment(jump, terminator, AttachmentKind::Loop);
            editor.remove_attachment(terminator, AttachmentKind::Loop);
        }
        // Nothing may precede a `catchswitch`.
        sites.extend(editor.terminator(home).filter(|&last| !editor[last].opcode.is_pad()));
    }
    sites.dedup();
    for site in sites {
        editor.inline(&poll, site, "poll");
    }
    Ok(())
}

/// As early as can be: the poll may split the block, and some instructions must stay in the entry.
fn entry_site(function: &Function) -> Option<Inst> {
    let insts = &function[function.entry()?].insts;
    let stays = |&inst: &Inst| {
        use Intrinsic::{ConvergenceEntry, Gcroot, Localescape};
        function[inst].opcode == Opcode::Alloca
            || matches!(function.intrinsic(inst), Some(Localescape | Gcroot | ConvergenceEntry))
    };
    let rest = &insts[insts.iter().rposition(stays).map_or(0, |last| last + 1)..];
    rest.iter().copied().find(|&inst| !function.is_debug(inst))
}

/// Every cycle has an edge that goes back in reverse postorder, even an irreducible one.
fn unpolled_back_edges(module: &Module, function: &Function) -> Vec<(Block, Block)> {
    let cfg = Cfg::compute(function);
    let dominators = Dominators::compute(&cfg);
    let loops = Loops::compute(&cfg, &dominators);
    let calls =
        |&inst: &Inst| is_statepoint(function, inst) || needs_statepoint(module, function, inst);
    // The nearest dominator that makes a call, and so reaches a safepoint.
    let mut last_call: SecondaryMap<Block, Option<Block>> = SecondaryMap::new();
    let mut edges = Vec::new();
    let mut seen = FxHashSet::default();
    for &block in cfg.reverse_postorder() {
        let inherited = dominators.immediate(block).and_then(|parent| last_call[parent]);
        last_call[block] = function[block].insts.iter().any(calls).then_some(block).or(inherited);
        for &header in cfg.successors(block) {
            if cfg.order(header) > cfg.order(block) || !seen.insert((block, header)) {
                continue;
            }
            let natural = loops.innermost(header).filter(|_| dominators.dominates(header, block));
            let is_exempt = natural.is_some_and(|id| {
                last_call[block].is_some_and(|caller| dominators.dominates(header, caller))
                    || is_short(function, &dominators, &loops, id, block)
            });
            if !is_exempt {
                edges.push((block, header));
            }
        }
    }
    edges
}
