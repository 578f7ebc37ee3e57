//! `place-safepoints` adds polls, turns calls into statepoints and relocates the GC pointers that
//! are live across them.
//!
//! ```text
//!    %r = invoke @f()                      %t = invoke @gc.statepoint(@f) ["gc-live"(%p)]
//!            |                                       |
//!            |                 =>          %r = gc.result(%t);  %q = gc.relocate(%t, 0, 0)
//!            |                                       |
//!    phi [%r], [...];  use %p              phi [%r], [...];  %s = phi [%q], [%p];  use %s
//! ```
//!
//! It declines a call that no statepoint can wrap, and a live pointer that cannot be relocated:
//! see [`obstacles`].

mod attributes;
mod bases;
#[cfg(test)]
mod collection_tests;
mod counted_loops;
mod intrinsics;
mod invokes;
mod obstacles;
mod polls;
mod promises;
mod runtime_calls;
mod statepoints;
#[cfg(test)]
mod tests;

use analysis::{Cfg, LivePointers, Uses, has_statepoint_strategy, needs_statepoint, stale_uses};
use db::Document;
use edit::ir::{Editor, ModuleEditor, SsaUpdater};
use ir::{Function, Inst, Module, Name, Opcode, Symbol, Value};

use self::intrinsics::Intrinsics;
use self::polls::POLL;
use self::statepoints::{Form, Rewriter};
use crate::{Decline, Pass};

pub(crate) const PASS: Pass = Pass {
    name: "place-safepoints",
    description: "Add GC polls, turn calls into statepoints and relocate live pointers",
    applies,
    run,
};

fn applies(document: &Document, function: &Function) -> bool {
    if !has_statepoint_strategy(function) || function.header.name.as_str() == POLL {
        return false;
    }
    let (module, cfg) = (document.module(), Cfg::compute(function));
    let poll = document.parse_definition(Symbol::Global(Name::new(POLL)));
    let poll = poll.as_ref().and_then(|parsed| parsed.function());
    poll.is_some_and(|poll| !polls::has_polls(function, poll))
        || !calls_to_rewrite(module, function, &cfg).is_empty()
        || function.insts().any(|inst| bases::is_query(function, inst))
        // To say that it is too late, rather than that there is nothing to do.
        || !stale_uses(module, function, &cfg).is_empty()
}

fn run(module: &mut ModuleEditor<'_>, editor: &mut Editor) -> Result<bool, Decline> {
    obstacles::check_existing_statepoints(editor)?;
    polls::insert(module, editor)?;
    bases::answer_queries(editor).map_err(|inst| obstacles::no_base(editor, inst))?;
    let mut calls = calls_to_rewrite(&editor.module, editor, &Cfg::compute(editor));
    if calls.is_empty() {
        return Ok(true);
    }
    calls.iter().try_for_each(|&call| obstacles::check_call(editor, call))?;
    runtime_calls::lower(module, editor, &mut calls)?;
    let invokes = calls.iter().copied().filter(|&call| editor[call].opcode == Opcode::Invoke);
    let invokes: Vec<Inst> = invokes.collect();
    invokes::normalize(editor, &invokes);

    let cfg = Cfg::compute(editor);
    let live = LivePointers::compute(&editor.module, editor, &cfg, &calls);
    let mut pointers = Vec::new();
    for &call in &calls {
        let live = live.across(call);
        obstacles::check_live_set(editor, &cfg, call, live)?;
        pointers.extend(live.normal.iter().chain(&live.unwind));
    }
    pointers.sort_unstable();
    pointers.dedup();
    let bases = bases::materialize(editor, &pointers);
    let bases = bases.map_err(|inst| obstacles::no_base(editor, inst))?;

    let (form, intrinsics) = (Form::of(module.document), Intrinsics::default());
    let mut rewriter = Rewriter { form, bases, intrinsics, relocations: Vec::new() };
    calls.iter().for_each(|&call| rewriter.rewrite(editor, call, live.across(call)));
    rewriter.intrinsics.declare(module)?;
    use_relocated_copies(editor, rewriter.relocations);
    promises::drop_broken(module, editor);
    Ok(true)
}

/// In the order of the layout. Code that never runs needs no safepoint.
fn calls_to_rewrite(module: &Module, function: &Function, cfg: &Cfg) -> Vec<Inst> {
    let reachable = function.insts().filter(|&inst| cfg.is_reachable(function[inst].block));
    reachable.filter(|&inst| needs_statepoint(module, function, inst)).collect()
}

/// Each relocation is one more definition of its pointer.
fn use_relocated_copies(editor: &mut Editor, mut relocations: Vec<(Value, Value)>) {
    let (updater, uses) = (SsaUpdater::new(editor), Uses::compute(editor));
    relocations.sort_unstable();
    for copies in relocations.chunk_by(|first, second| first.0 == second.0) {
        let pointer = copies[0].0;
        let definitions: Vec<Value> =
            [pointer].into_iter().chain(copies.iter().map(|copy| copy.1)).collect();
        let name = editor.derived_name(pointer, "current");
        updater.rewrite_uses(editor, &name, &definitions, uses.of(pointer));
    }
}
