//! `gvn-load-pre` removes loads whose value is already known, on every path or on all but one.
//!
//! ```text
//!  store %v, %a     (nothing)            store %v, %a    %x.pre = load %b
//!           \       /                             \       /
//!     %p = phi [%a], [%b]        =>          %x = phi [%v], [%x.pre]
//!     %x = load %p
//! ```
//!
//! A load that it cannot reason about stays. Each round decides on a function
//! that does not change, and then edits. Loads write nothing, so the decisions cannot conflict.

mod addresses;
#[cfg(test)]
mod tests;
mod values;

use analysis::{Cfg, Insertion, Loads, Source};
use db::Document;
use edit::ir::{Editor, ModuleEditor, Place, Point, SsaUpdater};
use ir::{Block, EntityRef, Function, Inst, Load, LocalName, Module, Opcode, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use self::addresses::{Addresses, remove_unused};
use crate::{Decline, Pass};

pub(crate) const PASS: Pass = Pass {
    name: "gvn-load-pre",
    description: "Remove loads whose value is already known on every path, or on all but one",
    applies,
    run,
};

/// A load whose address was itself loaded may have to wait for the next round.
const MOST_ROUNDS: usize = 8;
/// What [`applies`] may spend, in instructions looked at.
const QUERY_STEPS: usize = 10_000;
/// What all rounds may spend: this much, and more for each instruction. After that the search from
/// a load stays near it and no round follows, so that the pass takes linear time.
const BASE_STEPS: usize = 50_000;
const STEPS_PER_INSTRUCTION: usize = 32;
const NEAR_STEPS: usize = 100;

struct Removal {
    load: Inst,
    sources: Vec<Source>,
    insertion: Option<Insertion>,
}

/// Whether some load would go. In a huge function it stops looking, and says that one might.
fn applies(document: &Document, function: &Function) -> bool {
    // To say that the target is unknown, rather than that there is nothing to do.
    if !document.module().has_known_layout() {
        return function.insts().any(|inst| function.as_load(inst).is_some());
    }
    let cfg = Cfg::compute(function);
    let mut loads = Loads::new(document.module(), function, &cfg);
    let mut steps = 0;
    function.insts().any(|inst| {
        loads.availability(inst).is_some_and(|found| {
            steps += found.steps();
            found.outcome().is_ok() || loads.insertion(&found).is_some() || steps > QUERY_STEPS
        })
    })
}

fn run(_: &mut ModuleEditor<'_>, editor: &mut Editor) -> Result<bool, Decline> {
    let mut budget = BASE_STEPS + STEPS_PER_INSTRUCTION * editor.inst_count();
    let mut changed = false;
    for _ in 0..MOST_ROUNDS {
        let removals = decide(&editor.module, editor, &mut budget);
        if removals.is_empty() {
            break;
        }
        apply(editor, &removals);
        changed = true;
        if budget == 0 {
            break;
        }
    }
    Ok(changed)
}

fn decide(module: &Module, function: &Function, budget: &mut usize) -> Vec<Removal> {
    let cfg = Cfg::compute(function);
    let mut loads = Loads::new(module, function, &cfg);
    let mut removals = Vec::new();
    for &load in cfg.reverse_postorder().iter().flat_map(|&block| &function[block].insts) {
        let Some(found) = loads.availability(load) else { continue };
        *budget = budget.saturating_sub(found.steps());
        if *budget == 0 {
            loads.limit_steps(NEAR_STEPS);
        }
        if let Ok(sources) = found.outcome() {
            if let (&[source], Some(result)) = (&sources[..], function[load].result)
                && let Some(value) = values::held(function, source)
                && function.type_of(value) == function[load].ty
            {
                loads.equate(result, value);
            }
            removals.push(Removal { load, sources, insertion: None });
        } else if let Some(mut insertion) = loads.insertion(&found) {
            let sources = std::mem::take(&mut insertion.sources);
            removals.push(Removal { load, sources, insertion: Some(insertion) });
        }
    }
    removals
}

fn apply(editor: &mut Editor, removals: &[Removal]) {
    let first_new = editor.inst_count();
    let added = insert_loads(editor, removals);
    let updater = SsaUpdater::for_short_ranges(editor);
    let position: FxHashMap<Inst, usize> = editor.insts().zip(0..).collect();
    let mut replacements = FxHashMap::default();
    for Removal { load, sources, .. } in removals {
        let (block, ty, result) = (editor[*load].block, editor[*load].ty, editor.result(*load));
        let supply =
            |&source: &Source| (editor[source.inst].block, values::supply(editor, source, *load));
        let mut definitions: Vec<(Block, Value)> = sources.iter().map(supply).collect();
        definitions.extend(added.get(load));
        let value = match definitions[..] {
            [(home, value)]
                if home == block && sources.iter().any(|s| position[&s.inst] < position[load]) =>
            {
                value
            }
            _ => {
                let (older, name) = (editor.inst_count(), editor.derived_name(result, "merge"));
                let value =
                    updater.values_at(editor, (ty, &name), &definitions, &[Point::Start(block)])[0];
                // The load's name is about to be free.
                if editor.as_inst(value).is_some_and(|phi| phi.index() >= older)
                    && let Some(name) = editor.text_name(result)
                {
                    let name = name.to_owned();
                    editor.set_name(value, LocalName::Text(&name));
                }
                value
            }
        };
        replacements.insert(result, value);
    }
    let removed: FxHashSet<Inst> = removals.iter().map(|removal| removal.load).collect();
    editor.replace_uses(&replacements);
    let is_new_phi = |inst: &Inst| inst.index() >= first_new && editor[*inst].opcode == Opcode::Phi;
    let phis = editor.insts().filter(is_new_phi).collect();
    let replacements = updater.remove_needless_phis(editor, phis);
    editor.replace_uses(&replacements);
    remove_unused(editor, removed);
}

/// For each load that was only partly redundant, its copy and the block that this ends.
fn insert_loads(editor: &mut Editor, removals: &[Removal]) -> FxHashMap<Inst, (Block, Value)> {
    let mut added = FxHashMap::default();
    let mut addresses = None;
    let mut homes = FxHashMap::default();
    for &Removal { load, ref insertion, .. } in removals {
        let Some(&Insertion { from, to, ref address, .. }) = insertion.as_ref() else { continue };
        let addresses = addresses.get_or_insert_with(|| Addresses::new(editor));
        let home = *homes.entry((from, to)).or_insert_with(|| {
            if editor.successors(from).all(|successor| successor == to) {
                return from;
            }
            editor.split_edge(from, to, &editor.derived_name(editor[to].value, "edge"))
        });
        let result = editor.result(load);
        let pointer =
            addresses.build(editor, address, from, home, &editor.derived_name(result, "at"));
        let copy = editor.duplicate(load, Place::End(home), &editor.derived_name(result, "pre"));
        editor.set_operand(copy, Load::POINTER, pointer);
        // Scopes and access groups speak of one iteration of a loop, and the copy may be in another.
        editor.retain_attachments(copy, |attachment| {
            use ir::AttachmentKind::{AccessGroup, AliasScope, NoAlias, ParallelLoopAccess};
            !matches!(
                attachment.known_kind(),
                Some(AliasScope | NoAlias | AccessGroup | ParallelLoopAccess)
            )
        });
        added.insert(load, (home, editor.result(copy)));
    }
    added
}
