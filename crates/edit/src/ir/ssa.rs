//! Turns a variable with several definitions into SSA values.
//!
//! Only the `phi`s that a query reaches are made.

use std::mem;
use std::ops::Range;

use analysis::{Cfg, Dominators, Use};
use ir::{Block, Inst, Opcode, SecondaryMap, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::editor::Editor;
use super::joins::{self, Frontiers};

/// Good for any number of variables, until an edge changes.
pub struct SsaUpdater {
    pub cfg: Cfg,
    pub dominators: Dominators,
    frontiers: Option<Frontiers>,
    /// The order of instructions within their blocks. Newer ones are `phi`s, and come first.
    positions: SecondaryMap<Inst, u32>,
    crosses_back_edges: bool,
}

#[derive(Clone, Copy)]
pub enum Point {
    /// Before any definition in the block.
    Start(Block),
    End(Block),
}

impl SsaUpdater {
    pub fn new(editor: &Editor) -> Self {
        Self::with_frontiers(editor, true)
    }

    /// For a reducible function, and variables whose definitions in a loop are never read in a
    /// later iteration. It spares them a `phi` in each loop's header.
    pub fn within_iterations(editor: &Editor) -> Self {
        Self::with_frontiers(editor, false)
    }

    /// For variables that are read near their definitions. Each costs time for its live range, and
    /// nothing else does, however deep the loops.
    pub fn for_short_ranges(editor: &Editor) -> Self {
        let cfg = Cfg::compute(editor);
        let dominators = Dominators::compute(&cfg);
        let mut positions = SecondaryMap::new();
        editor.insts().zip(1..).for_each(|(inst, position)| positions[inst] = position);
        Self { cfg, dominators, frontiers: None, positions, crosses_back_edges: true }
    }

    fn with_frontiers(editor: &Editor, crosses_back_edges: bool) -> Self {
        let updater = Self::for_short_ranges(editor);
        let frontiers = Frontiers::compute(&updater.cfg, &updater.dominators, crosses_back_edges);
        Self { frontiers: Some(frontiers), crosses_back_edges, ..updater }
    }

    /// The value at each of `points`, of a variable that has the given value at the end of some
    /// blocks. On a path with no definition it is poison, or any other value that saves a `phi`.
    pub fn values_at(
        &self,
        editor: &mut Editor,
        (ty, name): (Type, &str),
        definitions: &[(Block, Value)],
        points: &[Point],
    ) -> Vec<Value> {
        let definitions: FxHashMap<Block, Value> = definitions.iter().copied().collect();
        let joins = self.joins(&definitions, points);
        let nearest = self
            .nearest_of(definitions.keys().filter(|it| !joins.contains(it)).chain(&joins).copied());
        let poison = editor.poison(ty);
        let mut phi_of: FxHashMap<Block, Value> = FxHashMap::default();
        let mut value_at = |editor: &mut Editor, phis: &mut Vec<Inst>, point| {
            let (Point::Start(block) | Point::End(block)) = point;
            let source = match point {
                Point::End(_) if definitions.contains_key(&block) => Some(block),
                _ if joins.contains(&block) => None,
                _ => match self.dominators.immediate(block).and_then(&nearest) {
                    None => return poison,
                    source => source,
                },
            };
            if let Some(&defined) = source.and_then(|source| definitions.get(&source)) {
                return defined;
            }
            *phi_of.entry(source.unwrap_or(block)).or_insert_with_key(|&join| {
                phis.push(editor.insert_phi(join, ty, name, &[]));
                editor.result(phis[phis.len() - 1])
            })
        };
        let mut phis = Vec::new();
        let values: Vec<_> = points.iter().map(|&at| value_at(editor, &mut phis, at)).collect();
        for index in 0.. {
            let Some(&phi) = phis.get(index) else { break };
            let (join, own) = (editor[phi].block, editor.result(phi));
            let entry = |&from: &Block| {
                let is_unchanged =
                    !self.crosses_back_edges && self.dominators.dominates(join, from);
                (
                    if is_unchanged { own } else { value_at(editor, &mut phis, Point::End(from)) },
                    from,
                )
            };
            let entries: Vec<_> = self.cfg.predecessors(join).iter().map(entry).collect();
            editor.set_entries(phi, &entries);
        }
        let replacements = self.remove_needless_phis(editor, phis);
        values.into_iter().map(|value| final_replacement(&replacements, value)).collect()
    }

    /// Makes each of `uses` read whichever of `definitions` ran last. A parameter counts as defined
    /// at the entry; instructions must be older than the updater.
    pub fn rewrite_uses(
        &self,
        editor: &mut Editor,
        name: &str,
        definitions: &[Value],
        uses: &[Use],
    ) {
        let place = |&value: &Value| match editor.as_inst(value) {
            Some(inst) => (editor[inst].block, self.positions[inst], value),
            None => (editor.layout[0], 0, value),
        };
        let mut placed: Vec<_> = definitions.iter().map(place).collect();
        placed.sort_unstable();
        let (mut distant, mut points) = (Vec::new(), Vec::new());
        for &Use { inst, operand } in uses {
            let (block, position) = (editor[inst].block, self.positions[inst]);
            let earlier = placed.partition_point(|&(at, index, _)| (at, index) < (block, position));
            let point = match placed[..earlier].last() {
                _ if editor[inst].opcode == Opcode::Phi => {
                    editor.incoming_block(inst, operand).map_or(Point::Start(block), Point::End)
                }
                Some(&(at, _, value)) if at == block => {
                    editor.set_operand(inst, operand, value);
                    continue;
                }
                _ => Point::Start(block),
            };
            distant.push((inst, operand));
            points.push(point);
        }
        let Some(&first) = definitions.first() else { return };
        let last_in_block: Vec<_> =
            placed.iter().map(|&(block, _, value)| (block, value)).collect();
        let values = self.values_at(editor, (editor.type_of(first), name), &last_in_block, &points);
        for ((inst, operand), value) in distant.into_iter().zip(values) {
            editor.set_operand(inst, operand, value);
        }
    }

    /// Removes each of `phis` that merges one value, or repeats another of them, and gives what
    /// replaces it. Only the operands of `phis` themselves are updated.
    pub fn remove_needless_phis(
        &self,
        editor: &mut Editor,
        mut phis: Vec<Inst>,
    ) -> FxHashMap<Value, Value> {
        phis.sort_by_cached_key(|&phi| self.cfg.order(editor[phi].block));
        let mut replacements = FxHashMap::default();
        loop {
            let count = phis.len();
            // Only those of one block can repeat each other.
            let (mut seen, mut current) = (FxHashMap::default(), None);
            phis.retain(|&phi| {
                let order = self.cfg.order(editor[phi].block);
                if mem::replace(&mut current, order) != order {
                    seen = FxHashMap::default();
                }
                for operand in editor.operands_mut(phi) {
                    operand.value = final_replacement(&replacements, operand.value);
                }
                let own = editor.result(phi);
                let replacement = self.only_value(editor, phi).unwrap_or_else(|| {
                    let operands = editor.operands(phi).iter();
                    let key: Vec<_> =
                        operands.map(|at| (at.value != own).then_some(at.value)).collect();
                    *seen.entry((editor[phi].block, key)).or_insert(own)
                });
                if replacement != own {
                    replacements.insert(own, replacement);
                    editor.remove(phi);
                }
                replacement == own
            });
            if phis.len() == count {
                return replacements;
            }
        }
    }

    /// The value that can stand for `phi`, if its other entries are itself or poison.
    pub fn only_value(&self, editor: &mut Editor, phi: Inst) -> Option<Value> {
        let (own, poison) = (editor.result(phi), editor.poison(editor[phi].ty));
        let values = editor.incoming(phi).map(|entry| entry.value.value);
        let mut real = values.clone().filter(|&value| value != own && value != poison);
        let Some(only) = real.next() else { return Some(poison) };
        let block = editor[phi].block;
        let is_available = editor.as_inst(only).is_none_or(|definition| {
            let home = editor[definition].block;
            let is_everywhere =
                !editor[definition].is_terminator() || !values.clone().any(|v| v == poison);
            is_everywhere && home != block && self.dominators.dominates(home, block)
        });
        (is_available && real.all(|value| value == only)).then_some(only)
    }

    /// The iterated dominance frontier, as far as it can matter to `points`.
    fn joins(&self, definitions: &FxHashMap<Block, Value>, points: &[Point]) -> FxHashSet<Block> {
        let Some(frontiers) = &self.frontiers else {
            let readers = points.iter().filter_map(|&point| match point {
                Point::End(block) if definitions.contains_key(&block) => None,
                Point::Start(block) | Point::End(block) => Some(block),
            });
            return joins::in_live_range(&self.cfg, definitions, readers);
        };
        let orders = points.iter().map(|&(Point::Start(at) | Point::End(at))| self.cfg.order(at));
        let last = if self.crosses_back_edges { Some(u32::MAX) } else { orders.max().flatten() };
        frontiers.iterated(definitions.keys().copied(), |join| self.cfg.order(join) <= last)
    }

    /// A look-up of the nearest of `marked` that dominates a block.
    fn nearest_of<'a, I: Iterator<Item = Block>>(
        &'a self,
        marked: I,
    ) -> impl Fn(Block) -> Option<Block> + use<'a, I> {
        let mut events: Vec<(u32, Option<Block>)> = marked
            .filter(|&block| self.cfg.is_reachable(block))
            .flat_map(|block| {
                let Range { start, end } = self.dominators.subtree(block);
                [(start, Some(block)), (end, None)]
            })
            .collect();
        // Where one subtree ends and the next starts, `None` sorts first.
        events.sort_unstable();
        let mut open = Vec::new();
        for (_, block) in &mut events {
            match *block {
                Some(entered) => open.push(entered),
                None => _ = open.pop(),
            }
            *block = open.last().copied();
        }
        move |block| {
            let count =
                events.partition_point(|&(time, _)| time <= self.dominators.subtree(block).start);
            events[..count].last()?.1
        }
    }
}

/// A replacement is made of values that are final at the time, so no chain has a cycle.
fn final_replacement(replacements: &FxHashMap<Value, Value>, value: Value) -> Value {
    let chain = std::iter::successors(Some(value), |value| replacements.get(value).copied());
    chain.last().unwrap_or(value)
}
