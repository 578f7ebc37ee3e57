//! Runs each block once for each iteration of the loops around it, after all paths into it.

use std::collections::BTreeMap;

use analysis::{Cfg, Dominators, Loop, Loops};
use ir::{Block, Inst, Opcode, Value, ValueKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Behavior, Encoder, State, unsupported};
use crate::Unknown;
use crate::term::Term;

/// How far a loop is followed while its exits are known not to be taken.
const MAX_CERTAIN_ITERATIONS: u32 = 130;
const MAX_INSTRUCTIONS: usize = 50_000;

/// One copy of a block. Every edge leads to a later one.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Copy {
    /// How often an edge has led back into an irreducible cycle.
    reentries: u32,
    /// For each loop around the block, outermost first, the place of its header in reverse postorder
    /// and the iteration. Then the place of the block.
    position: Vec<(u32, u32)>,
}

struct Unrolling<'g> {
    cfg: Cfg,
    dominators: Dominators,
    loops: Loops,
    bound: u32,
    pending: BTreeMap<Copy, Vec<State<'g>>>,
    /// For each run of a loop, named by its header's first copy, the iterations that may be its last.
    exits: BTreeMap<Copy, FxHashSet<u32>>,
    has_exit: FxHashMap<Loop, bool>,
}

impl<'g> Encoder<'_, 'g> {
    pub(super) fn run(mut self, bound: u32) -> Result<Behavior<'g>, Unknown> {
        self.enter()?;
        let (function, mut instructions) = (self.function, 0);
        let Some(entry) = function.entry() else { return unsupported("a function with no body") };
        let mut unrolling = Unrolling::new(Cfg::compute(function), bound);
        let start = Copy { reentries: 0, position: vec![(0, 0)] };
        unrolling.pending.insert(start, vec![self.state.clone()]);
        // A block is no operand, so its value is free to stand for the result.
        let (result, mut returns) = (function[entry].value, Vec::new());
        while let Some((copy, mut states)) = unrolling.pending.pop_first() {
            let block = unrolling.block(&copy);
            if states.len() > 1 {
                let is_usable = |&value: &Value| match *function.kind(value) {
                    ValueKind::Result(inst) if function[inst].block == block => {
                        matches!(function[inst].opcode, Opcode::Phi | Opcode::LandingPad)
                    }
                    ValueKind::Result(inst) => {
                        unrolling.dominators.dominates(function[inst].block, block)
                    }
                    _ => true,
                };
                states
                    .iter_mut()
                    .for_each(|state| state.values.retain(|value, _| is_usable(value)));
            }
            self.state = State::merge(states, &mut self.world.memories).expect("one has arrived");
            instructions += function[block].insts.len();
            if instructions > MAX_INSTRUCTIONS {
                return Err(Unknown::TooLarge);
            }
            let successors = self.block(block, result, &mut returns)?;
            for (target, _) in &successors {
                unrolling.note_exits(&copy, block, *target);
            }
            for (target, state) in successors {
                match unrolling.follow(&copy, block, target) {
                    Some(next) => {
                        let state = self.assign_phis(state, block, target)?;
                        unrolling.pending.entry(next).or_default().push(state);
                    }
                    None => self.behavior.exceeds_bound |= state.reached(),
                }
            }
        }
        if let Some(state) = State::merge(returns, &mut self.world.memories) {
            self.behavior.exit = Some((state.snapshot(), state.values[&result].lanes.clone()));
        }
        Ok(self.behavior)
    }

    /// The state on each edge out of the block that may be taken.
    fn block(
        &mut self,
        block: Block,
        result: Value,
        returns: &mut Vec<State<'g>>,
    ) -> Result<Vec<(Block, State<'g>)>, Unknown> {
        let Some(terminator) = self.function.terminator(block) else {
            return unsupported("a block with no terminator");
        };
        for &inst in &self.function[block].insts {
            self.world.check_limits()?;
            self.inst = Some(inst);
            if self.state.reached().is_zero() {
                return Ok(Vec::new());
            }
            if inst != terminator {
                self.instruction(inst)?;
            }
        }
        if let Some(ret) = self.function.as_return(terminator) {
            let lanes = self.leave(ret.value())?;
            self.state.values.clear();
            self.state.define(result, lanes);
            returns.push(self.state.clone());
            return Ok(Vec::new());
        }
        let mut successors = self.terminator(terminator)?;
        successors.retain(|(_, state)| !state.reached().is_zero());
        Ok(successors)
    }

    fn terminator(&mut self, inst: Inst) -> Result<Vec<(Block, State<'g>)>, Unknown> {
        let function = self.function;
        let mut edges: Vec<(Option<Block>, Term<'g>)> = Vec::new();
        if let Some(branch) = function.as_branch(inst) {
            let condition = match branch.condition() {
                Some(condition) => self.well_defined_operand(condition)?.bits,
                None => self.graph.truth(true),
            };
            edges.extend([(branch.target(true), condition), (branch.target(false), !condition)]);
        } else if let Some(switch) = function.as_switch(inst) {
            let value = self.well_defined_operand(switch.value())?.bits;
            for (case, label) in switch.cases() {
                edges.push((function.as_block(label.value), value.equals(self.scalar(case)?.bits)));
            }
            let no_case = !self.graph.any(edges.iter().map(|edge| edge.1));
            edges.push((function.as_block(switch.default().value), no_case));
        } else {
            match function[inst].opcode {
                Opcode::Invoke => return self.invoke(inst),
                Opcode::Resume => self.resume(inst)?,
                Opcode::Unreachable => self.undefined_if(self.graph.truth(true)),
                opcode => return unsupported(format!("`{}`", opcode.keyword())),
            }
        }
        let mut conditions = BTreeMap::new();
        for (target, condition) in edges {
            let Some(target) = target else { return unsupported("a label that names no block") };
            *conditions.entry(target).or_insert(condition) |= condition;
        }
        let successors = conditions.into_iter().map(|(target, condition)| {
            let mut state = self.state.clone();
            state.assume(condition);
            (target, state)
        });
        Ok(successors.collect())
    }

    fn assign_phis(
        &mut self,
        state: State<'g>,
        from: Block,
        to: Block,
    ) -> Result<State<'g>, Unknown> {
        let (function, mut assigned) = (self.function, Vec::new());
        self.state = state;
        for phi in function.phis(to) {
            let Some(incoming) = function.incoming_from(phi, from) else {
                return unsupported("a `phi` that lacks an entry");
            };
            self.inst = Some(phi);
            let lanes = self.operand(incoming)?;
            let (ty, flags) = (function[phi].ty, function[phi].flags);
            let flagged = self.with_fast_math(lanes.clone(), ty, flags)?;
            let lanes = match flagged == lanes {
                true => lanes,
                false => self.spread(flagged, &lanes, || format!("phi {ty} {flags:?}")),
            };
            assigned.extend(function[phi].result.map(|result| (result, lanes)));
        }
        assigned.into_iter().for_each(|(result, lanes)| self.state.define(result, lanes));
        Ok(std::mem::replace(&mut self.state, State::new(self.graph)))
    }
}

impl Unrolling<'_> {
    fn new(cfg: Cfg, bound: u32) -> Self {
        let dominators = Dominators::compute(&cfg);
        let loops = Loops::compute(&cfg, &dominators);
        let leaves = |id, block| cfg.successors(block).iter().any(|&to| !loops.contains(id, to));
        let has_exit = |id| (id, loops.blocks(id).iter().any(|&block| leaves(id, block)));
        let has_exit = loops.iter().map(has_exit).collect();
        let (pending, exits) = (BTreeMap::new(), BTreeMap::new());
        Self { cfg, dominators, loops, bound, pending, exits, has_exit }
    }

    fn block(&self, copy: &Copy) -> Block {
        self.cfg.reverse_postorder()[copy.position.last().map_or(0, |it| it.0) as usize]
    }

    fn order(&self, block: Block) -> u32 {
        self.cfg.order(block).expect("an edge from a reachable block")
    }

    /// Outermost first.
    fn loops_around(&self, block: Block) -> Vec<Loop> {
        let innermost = self.loops.innermost(block);
        let mut loops: Vec<_> =
            std::iter::successors(innermost, |&it| self.loops.parent(it)).collect();
        loops.reverse();
        loops
    }

    fn run_of(copy: &Copy, depth: usize) -> Copy {
        let mut position = copy.position[..=depth].to_vec();
        position[depth].1 = 0;
        Copy { position, reentries: 0 }
    }

    fn note_exits(&mut self, copy: &Copy, from: Block, to: Block) {
        for (depth, id) in self.loops_around(from).into_iter().enumerate() {
            if !self.loops.contains(id, to) {
                self.exits
                    .entry(Self::run_of(copy, depth))
                    .or_default()
                    .insert(copy.position[depth].1);
            }
        }
    }

    /// `None` if the edge goes past the bound.
    fn follow(&self, copy: &Copy, from: Block, to: Block) -> Option<Copy> {
        let mut next = Copy { reentries: copy.reentries, position: Vec::new() };
        let mut is_back_edge = false;
        for (depth, id) in self.loops_around(to).into_iter().enumerate() {
            let header = self.loops.header(id);
            let mut iteration = 0;
            if self.loops.contains(id, from) {
                iteration = copy.position[depth].1 + u32::from(header == to);
                is_back_edge |= header == to;
            }
            if header == to && iteration > self.bound {
                let exits = self.exits.get(&Self::run_of(copy, depth));
                let uncertain = exits.map_or(0, |iterations| iterations.len() as u32);
                if !self.has_exit[&id]
                    || uncertain > self.bound
                    || iteration > MAX_CERTAIN_ITERATIONS
                {
                    return None;
                }
            }
            next.position.push((self.order(header), iteration));
        }
        next.position.push((self.order(to), 0));
        next.reentries += u32::from(!is_back_edge && next <= *copy);
        (next.reentries <= self.bound).then_some(next)
    }
}
