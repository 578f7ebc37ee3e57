//! Gives each flow block its condition.
//!
//! A guard is a variable that starts each iteration as false, and that an edge sets when it heads
//! for the guard's target. Where that saves negations, true and false swap roles.

use edit::ir::{Editor, NewInst, Place, Point, SsaUpdater};
use ir::{Block, Branch, EntityRef, Incoming, Inst, LocalName, Opcode, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::nest::{Nest, Port, Target};
use super::route::Routes;
use super::values::hub_phi;

pub(super) fn set(editor: &mut Editor, updater: &SsaUpdater, nest: &Nest, routes: &Routes) {
    let mut setters: FxHashMap<Target, Vec<&Port>> = FxHashMap::default();
    let mut pickers: FxHashMap<Target, Vec<&Port>> = FxHashMap::default();
    for port in &nest.ports {
        setters.entry(port.target).or_default().push(port);
        if let Some((_, unit)) = port.pick {
            pickers.entry(Target::Enter(unit)).or_default().push(port);
        }
    }
    let first_new = editor.inst_count();
    let mut guards = Guards { updater, negations: FxHashMap::default() };
    for flow in &routes.flows {
        let Some((target, entry)) = flow.test else { continue };
        let [setters, pickers] =
            [&setters, &pickers].map(|ports| ports.get(&target).map_or(&[][..], Vec::as_slice));
        let outcomes = setters.iter().chain(pickers).filter_map(|port| port.condition);
        let means_go = outcomes.map(|(_, outcome)| if outcome { 1 } else { -1 }).sum::<i32>() >= 0;
        let name = name(editor, target, entry, means_go);
        let older = editor.inst_count();
        let mut definitions = guards.definitions(editor, setters.iter().copied(), means_go);
        if let Some((hub, _)) = pickers.first().and_then(|port| port.pick) {
            let hub = routes.entry(hub);
            let picked =
                hub_phi(editor, updater, hub, (Type::I1, &name), pickers, |editor, ports| {
                    guards.definitions(editor, ports.iter().copied(), means_go)
                });
            definitions.push((hub, picked));
        }
        let at = [Point::End(flow.block)];
        let guard = updater.values_at(editor, (Type::I1, &name), &definitions, &at)[0];
        guards.fold_known_entries(editor, older, setters.iter().chain(pickers).copied());
        let branch = editor.terminator(flow.block).expect("the flow block is wired");
        let negated = guards.negated(editor, guard);
        editor.set_operand(branch, Branch::CONDITION, negated.unwrap_or(guard));
        if means_go == negated.is_some() {
            editor.set_operand(branch, Branch::IF_TRUE, editor[flow.otherwise].value);
            editor.set_operand(branch, Branch::IF_FALSE, editor[entry].value);
        }
    }
    let new =
        editor.insts().filter(|inst| inst.index() >= first_new || editor[*inst].is_terminator());
    let used: FxHashSet<Value> =
        new.flat_map(|it| editor.operands(it)).map(|it| it.value).collect();
    for &negation in guards.negations.values() {
        if !used.contains(&editor.result(negation)) {
            editor.remove(negation);
        }
    }
}

fn name(editor: &Editor, target: Target, entry: Block, means_go: bool) -> String {
    let verb = match (target, means_go) {
        (Target::Enter(_), true) => "run",
        (Target::Enter(_), false) => "skip",
        (Target::Repeat(_), true) => "repeat",
        (Target::Repeat(_), false) => "leave",
    };
    match editor.name(editor[entry].value) {
        Some(LocalName::Text(block)) => format!("{verb}.{block}"),
        _ => verb.to_owned(),
    }
}

struct Guards<'a> {
    updater: &'a SsaUpdater,
    /// By the block whose condition each negates.
    negations: FxHashMap<Block, Inst>,
}

impl Guards<'_> {
    /// Of a guard that `ports` set.
    fn definitions<'p>(
        &mut self,
        editor: &mut Editor,
        ports: impl Iterator<Item = &'p Port>,
        means_go: bool,
    ) -> Vec<(Block, Value)> {
        let [go, stay] = [means_go, !means_go].map(|it| editor.int(Type::I1, i64::from(it)));
        let mut definitions = vec![(editor.layout[0], stay)];
        let mut previous: Option<&Port> = None;
        for port in ports {
            let is_both_arms = previous.replace(port).is_some_and(|it| it.from == port.from);
            let value = match port.condition.filter(|_| !is_both_arms) {
                None => go,
                Some((condition, outcome)) if outcome == means_go => condition,
                Some((condition, _)) => self.negation(editor, port.from[0], condition),
            };
            definitions.extend(port.from.iter().map(|&from| (from, value)));
        }
        definitions
    }

    fn negation(&mut self, editor: &mut Editor, block: Block, condition: Value) -> Value {
        if let Some(known) = editor.as_int(condition) {
            return editor.int(Type::I1, i64::from(known == 0));
        }
        let negation = *self.negations.entry(block).or_insert_with(|| {
            let new = NewInst::binary(Opcode::Xor, Type::I1, condition, editor.int(Type::I1, 1));
            editor.insert(Place::End(block), new.named(editor.derived_name(condition, "not")))
        });
        editor.result(negation)
    }

    /// The condition of which `value` is our negation.
    fn negated(&self, editor: &Editor, value: Value) -> Option<Value> {
        let inst = editor.as_inst(value)?;
        (self.negations.get(&editor[inst].block) == Some(&inst))
            .then(|| editor.operand(inst, ir::Binary::LEFT))
    }

    /// In the `phi`s made since `older`, an entry behind one arm of a branch knows its condition.
    fn fold_known_entries<'p>(
        &self,
        editor: &mut Editor,
        older: usize,
        ports: impl Iterator<Item = &'p Port>,
    ) {
        let SsaUpdater { cfg, dominators, .. } = self.updater;
        let branches: FxHashMap<Value, Block> =
            ports.filter_map(|port| Some((port.condition?.0, port.from[0]))).collect();
        for phi in (older..editor.inst_count()).map(Inst::new) {
            if editor[phi].opcode != Opcode::Phi {
                continue;
            }
            for (index, (value, from)) in editor.entries(phi).into_iter().enumerate() {
                let negated = self.negated(editor, value);
                let Some(&block) = branches.get(&negated.unwrap_or(value)) else { continue };
                let &[if_true, if_false] = cfg.successors(block) else { continue };
                let is_behind = |arm| {
                    if from == block {
                        arm == editor[phi].block
                    } else {
                        dominators.edge_dominates(cfg, block, arm, from)
                    }
                };
                if let Some(arm) = [if_true, if_false].into_iter().find(|&arm| is_behind(arm)) {
                    let known = (arm == if_true) != negated.is_some();
                    let known = editor.int(Type::I1, i64::from(known));
                    editor.set_operand(phi, Incoming::value_position(index), known);
                }
            }
        }
    }
}
