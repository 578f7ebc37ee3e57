//! Carries values along the new edges.

use std::collections::BTreeMap;

use analysis::{Dominators, Use};
use edit::ir::{Editor, Point, SsaUpdater};
use ir::{Block, EntityRef, Flags, Inst, Intrinsic, Opcode, Role, SecondaryMap, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::nest::{Nest, Port, Target};
use super::route::Routes;
use crate::Decline;

/// Brings the entry of each moved edge to its `phi`. Gives the `phi`s that it changed.
pub(super) fn carry_phi_entries(
    editor: &mut Editor,
    updater: &SsaUpdater,
    nest: &Nest,
    routes: &Routes,
) -> Vec<Inst> {
    let mut moved: SecondaryMap<Block, Vec<&Port>> = SecondaryMap::new();
    let ports = nest.ports.iter().zip(&routes.landings);
    ports.filter(|(port, landing)| port.to != **landing).for_each(|(it, _)| moved[it.to].push(it));
    let flows: FxHashSet<Block> = routes.flows.iter().map(|flow| flow.block).collect();
    let mut changed = Vec::new();
    for (block, ports) in moved.iter().filter(|(_, ports)| !ports.is_empty()) {
        let (pickers, plain): (Vec<&Port>, Vec<&Port>) =
            ports.iter().partition(|port| port.pick.is_some());
        let hub = pickers.first().and_then(|port| port.pick).map(|(hub, _)| routes.entry(hub));
        let gone: FxHashSet<Block> = ports.iter().flat_map(|port| &port.from).copied().collect();
        let mut sources = updater.cfg.predecessors(block).to_vec();
        sources.retain(|from| flows.contains(from));
        for phi in editor.phis(block).collect::<Vec<_>>() {
            let name = editor.derived_name(editor.result(phi), "flow");
            let variable = (editor[phi].ty, name.as_str());
            let mut entries = editor.entries(phi);
            let value_from: FxHashMap<_, _> = entries.iter().map(|it| (it.1, it.0)).collect();
            let definitions = |_: &mut Editor, ports: &[&Port]| -> Vec<(Block, Value)> {
                let blocks = ports.iter().flat_map(|port| &port.from);
                blocks.filter_map(|from| Some((*from, *value_from.get(from)?))).collect()
            };
            let mut sides = sides(&plain).map(|ports| definitions(editor, &ports));
            if let Some(hub) = hub {
                sides[0]
                    .push((hub, hub_phi(editor, updater, hub, variable, &pickers, definitions)));
            }
            entries.retain(|(_, from)| !gone.contains(from));
            entries.extend(read(editor, updater, variable, &sides, block, &sources));
            editor.set_entries(phi, &entries);
            changed.push(phi);
        }
    }
    changed
}

/// A `phi` in `hub` for a variable that `ports` define on their way there.
pub(super) fn hub_phi(
    editor: &mut Editor,
    updater: &SsaUpdater,
    hub: Block,
    variable: (Type, &str),
    ports: &[&Port],
    mut definitions: impl FnMut(&mut Editor, &[&Port]) -> Vec<(Block, Value)>,
) -> Value {
    let sides = sides(ports).map(|ports| definitions(editor, &ports));
    let entries = read(editor, updater, variable, &sides, hub, updater.cfg.predecessors(hub));
    let phi = editor.insert_phi(hub, variable.0, variable.1, &entries);
    editor.result(phi)
}

/// The ports that enter their target, and those that repeat it.
fn sides<'a>(ports: &[&'a Port]) -> [Vec<&'a Port>; 2] {
    let (entering, repeating) = ports.iter().partition(|it| matches!(it.target, Target::Enter(_)));
    [entering, repeating]
}

/// Entries for a `phi` in `block`. What enters a loop and what repeats it are two variables, so
/// that neither is carried to where only the other is read.
fn read(
    editor: &mut Editor,
    updater: &SsaUpdater,
    variable: (Type, &str),
    sides: &[Vec<(Block, Value)>; 2],
    block: Block,
    sources: &[Block],
) -> Vec<(Value, Block)> {
    let (entering, repeating): (Vec<Block>, Vec<Block>) =
        sources.iter().partition(|&&from| !updater.dominators.dominates(block, from));
    let mut entries = Vec::new();
    for (sources, definitions) in [entering, repeating].into_iter().zip(sides) {
        let points: Vec<_> = sources.iter().copied().map(Point::End).collect();
        let values = updater.values_at(editor, variable, definitions, &points);
        entries.extend(values.into_iter().zip(sources));
    }
    entries
}

/// Adds `phi`s for each value whose block can now be skipped on the way to a use.
pub(super) fn restore_dominance(
    editor: &mut Editor,
    updater: &SsaUpdater,
    before: &Dominators,
    nest: &Nest,
    routes: &Routes,
) -> Result<(), Decline> {
    let mut stranded: BTreeMap<Value, Vec<(Use, Point)>> = BTreeMap::new();
    for inst in editor.insts() {
        for (index, operand) in editor.operands(inst).iter().enumerate() {
            let Some(definition) = editor.as_inst(operand.value) else { continue };
            let block = editor.incoming_block(inst, index).unwrap_or(editor[inst].block);
            if operand.role != Role::Debug
                && !updater.dominators.dominates(editor[definition].block, block)
            {
                check_allows_phi(editor, definition, inst)?;
                let uses = stranded.entry(operand.value).or_default();
                uses.push((Use { inst, operand: index }, Point::Start(block)));
            }
        }
    }
    let hubs = hubs_crossed(updater, before, nest, routes);
    let across = (!hubs.is_empty()).then(|| SsaUpdater::new(editor));
    for (value, uses) in stranded {
        let Some(definition) = editor.as_inst(value) else { continue };
        let (home, ty) = (editor[definition].block, editor[definition].ty);
        let mut definitions = vec![(home, value)];
        let mut chosen = updater;
        if let (Some(&hub), Some(across)) = (hubs.get(&home), &across) {
            // It is dead on entry, which spares the loops further out a `phi`.
            let dead = editor.poison(ty);
            definitions.extend(updater.dominators.immediate(hub).map(|block| (block, dead)));
            chosen = across;
        }
        let points: Vec<_> = uses.iter().map(|&(_, point)| point).collect();
        let name = editor.derived_name(value, "flow");
        let values = chosen.values_at(editor, (ty, &name), &definitions, &points);
        for (&(Use { inst, operand }, _), value) in uses.iter().zip(values) {
            editor.set_operand(inst, operand, value);
        }
    }
    Ok(())
}

/// The blocks whose values may be read after an edge that now passes through a hub, each with the
/// outermost such hub. Any other value is read in the iteration that defines it.
fn hubs_crossed(
    updater: &SsaUpdater,
    before: &Dominators,
    nest: &Nest,
    routes: &Routes,
) -> FxHashMap<Block, Block> {
    let repeating = nest.ports.iter().filter(|port| matches!(port.target, Target::Repeat(_)));
    let mut picks: Vec<_> =
        repeating.filter_map(|port| Some((routes.entry(port.pick?.0), port.to))).collect();
    picks.sort_by_key(|&(hub, _)| std::cmp::Reverse(updater.cfg.order(hub)));
    let mut hubs = FxHashMap::default();
    for (hub, picked) in picks {
        let above = std::iter::successors(before.immediate(picked), |&it| before.immediate(it));
        for block in above {
            if !updater.dominators.dominates(hub, block) || hubs.insert(block, hub) == Some(hub) {
                break;
            }
        }
    }
    hubs
}

fn check_allows_phi(editor: &Editor, definition: Inst, user: Inst) -> Result<(), Decline> {
    let data = &editor[definition];
    let needs_alloca = data.flags.intersects(Flags::SWIFTERROR | Flags::INALLOCA)
        || editor.is_lifetime_marker(user)
        || editor.intrinsic(user) == Some(Intrinsic::Gcroot);
    let what = match data.opcode {
        _ if data.ty == Type::TOKEN => "a token",
        Opcode::Alloca if needs_alloca => "an `alloca` that is used this way",
        _ => return Ok(()),
    };
    let name = editor.local(editor.result(definition));
    let reason = format!("`{name}` would have to pass through a `phi`, which {what} may not");
    Err(Decline::new(editor[user].span, reason))
}

/// Removes the needless among the new and the `changed` `phi`s. An entry that is never read becomes
/// zero rather than poison, so that no later mistake in a guard can expose an undefined value.
pub(super) fn tidy_phis(
    editor: &mut Editor,
    updater: &SsaUpdater,
    first_new: usize,
    changed: Vec<Inst>,
) {
    let new_phis = |editor: &Editor| -> Vec<Inst> {
        let is_new = |inst: &Inst| inst.index() >= first_new && editor[*inst].opcode == Opcode::Phi;
        editor.insts().filter(is_new).collect()
    };
    let phis = [&changed[..], &new_phis(editor)].concat();
    let replacements = updater.remove_needless_phis(editor, phis);
    editor.replace_uses(&replacements);
    let kept = new_phis(editor);
    let mut unnamed: FxHashSet<Inst> = kept.iter().copied().collect();
    for phi in kept {
        let (dead, zero) = (editor.poison(editor[phi].ty), editor.zero(editor[phi].ty));
        let entries = editor.operands_mut(phi).iter_mut();
        entries.filter(|it| it.value == dead).for_each(|it| it.value = zero);
    }
    // A `phi` that has in effect moved to a flow block takes its name and comments along.
    for phi in changed {
        let result = editor.result(phi);
        if editor.text_name(result).is_some()
            && let Some(moved) = replacements.get(&result).and_then(|&it| editor.as_inst(it))
            && unnamed.remove(&moved)
        {
            editor.take_name_and_comments(moved, phi);
        }
    }
}
