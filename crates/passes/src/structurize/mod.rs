//! `structurize-cfg` rebuilds control flow from sequences, ifs and loops with one exit.
//!
//! ```text
//!  loop:                                loop:
//!    br %found, %hit, %next               br %found, %Flow.latch, %next
//!  next:                                next:
//!    br %more, %loop, %miss       =>      br %Flow.latch
//!                                       Flow.latch:
//!                                         %repeat = phi [false, %loop], [%more, %next]
//!                                         br %repeat, %loop, %Flow
//!                                       Flow:
//!                                         br %found, %hit, …
//! ```
//!
//! Blocks keep their instructions and their order; only edges move. An edge that cannot go straight
//! to its block sets that block's `i1` guard, and passes through flow blocks until one tests it.
//!
//! It declines `invoke`, `indirectbr`, `callbr` and exception handling; a coroutine before its
//! split; a second `ret` beside a `musttail` call; and a value that would need a `phi` but may have
//! none, such as a token.

mod ends;
mod guards;
mod nest;
mod route;
mod switches;
#[cfg(test)]
mod tests;
mod values;

use analysis::{Cfg, Dominators, Region, Unstructured, is_suspend};
use db::Document;
use edit::ir::{Editor, ModuleEditor, SsaUpdater};
use ir::{Block, Function, SecondaryMap};

use self::nest::Nest;
use self::route::Routes;
use crate::{Decline, Pass};

pub(crate) const PASS: Pass = Pass {
    name: "structurize-cfg",
    description: "Rebuild control flow from sequences, ifs and loops with one exit",
    applies,
    run,
};

fn applies(_: &Document, function: &Function) -> bool {
    Unstructured::find(function, &Cfg::compute(function)).is_some()
}

fn run(_: &mut ModuleEditor<'_>, editor: &mut Editor) -> Result<bool, Decline> {
    check_supported(editor)?;
    let first_new = editor.inst_count();
    switches::lower(editor);
    ends::merge(editor)?;
    let cfg = Cfg::compute(editor);
    let nest = Nest::new(editor, Region::collapse(&cfg));
    let routes = Routes::plan(editor, &nest);
    routes.rewire(editor, &nest);
    let updater = SsaUpdater::within_iterations(editor);
    guards::set(editor, &updater, &nest, &routes);
    let changed = values::carry_phi_entries(editor, &updater, &nest, &routes);
    values::restore_dominance(editor, &updater, &Dominators::compute(&cfg), &nest, &routes)?;
    values::tidy_phis(editor, &updater, first_new, changed);
    Ok(true)
}

fn check_supported(function: &Function) -> Result<(), Decline> {
    if let Some(Unstructured::Terminator(block)) =
        Unstructured::find(function, &Cfg::compute(function))
    {
        let Some(terminator) = function.terminator(block).map(|it| &function[it]) else {
            return Err(Decline::new(function[block].span, "a block has no terminator"));
        };
        let reason = format!("the edges of `{}` cannot lead to a flow block", terminator.opcode);
        return Err(Decline::new(terminator.span, reason));
    }
    match function.insts().find(|&inst| is_suspend(function, inst)) {
        Some(suspend) => Err(Decline::new(
            function[suspend].span,
            "`coro-split` relies on the branches after a suspend; split the coroutine first",
        )),
        None => Ok(()),
    }
}

/// Puts new blocks into the text, each after a block that is there. It visits the whole layout.
fn place_blocks(editor: &mut Editor, additions: impl IntoIterator<Item = (Block, Block)>) {
    let mut followers: SecondaryMap<Block, Vec<Block>> = SecondaryMap::new();
    additions.into_iter().for_each(|(previous, block)| followers[previous].push(block));
    let with_followers = |block| std::iter::once(block).chain(followers[block].iter().copied());
    editor.layout = editor.blocks().flat_map(with_followers).collect();
}
