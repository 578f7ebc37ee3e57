//! The backward search from every observer to the `undef` entries that can reach it.

use std::cmp::Reverse;
use std::iter;

use ir::{Block, EntitySet, Function, Inst, Opcode, Select, Value};
use rustc_hash::FxHashMap;

use super::demands::{Demands, Outcome, Rewinder};
use super::{Carriers, Fate};
use crate::{Cfg, Use};

/// How many ways of reaching one place are told apart before they are merged.
const STATES_PER_PLACE: usize = 24;

/// "If `carrier` is undefined in `block` and `demands` hold, then `observer` sees it."
struct State {
    block: Block,
    carrier: Inst,
    demands: Demands,
    observer: Use,
    /// The state one step nearer to the observer, and whether that step is an edge.
    next: Option<(usize, bool)>,
}

/// The demands that have been tried at one place.
#[derive(Default)]
struct Tried(Vec<Demands>);

impl Tried {
    /// What is left to try, if anything.
    fn admit(&mut self, mut demands: Demands) -> Option<Demands> {
        if self.0.len() > STATES_PER_PLACE || self.0.iter().any(|tried| tried.subsumes(&demands)) {
            return None;
        }
        if self.0.len() == STATES_PER_PLACE {
            demands = Demands::forgotten();
        }
        self.0.push(demands.clone());
        Some(demands)
    }
}

pub(super) struct Search<'a> {
    function: &'a Function,
    cfg: &'a Cfg,
    carriers: &'a Carriers,
    rewinder: Rewinder<'a>,
    /// In breadth-first order, so that each path is a shortest explanation.
    states: Vec<State>,
    tried: FxHashMap<(Block, Inst), Tried>,
    fates: FxHashMap<Inst, Fate>,
    /// Carriers, with a guard that stopped them on the way to an observer.
    stopped: Vec<(Inst, Inst)>,
    /// Blocks that some run is known to reach.
    reached: EntitySet<Block>,
    steps_left: usize,
}

impl<'a> Search<'a> {
    /// The fate of each of the carriers' sources, in their order.
    pub(super) fn run(
        function: &'a Function,
        cfg: &'a Cfg,
        carriers: &'a Carriers,
        rewinder: Rewinder<'a>,
    ) -> Vec<Fate> {
        let mut search = Self {
            function,
            cfg,
            carriers,
            rewinder,
            states: Vec::new(),
            tried: FxHashMap::default(),
            fates: FxHashMap::default(),
            stopped: Vec::new(),
            reached: EntitySet::new(),
            steps_left: 50_000 + 64 * function.inst_count(),
        };
        for &(carrier, observer) in &carriers.observers {
            let block = function[observer.inst].block;
            let is_broken = function[observer.inst].opcode == Opcode::Invalid;
            let demands = if is_broken { Demands::forgotten() } else { Demands::default() };
            search.push(State { block, carrier, demands, observer, next: None });
        }
        let mut done = 0;
        while done < search.states.len() && search.steps_left > 0 {
            search.expand(done);
            done += 1;
        }
        search.conclude()
    }

    fn push(&mut self, state: State) {
        let tried = self.tried.entry((state.block, state.carrier)).or_default();
        if self.cfg.is_reachable(state.block)
            && let Some(demands) = tried.admit(state.demands)
        {
            self.states.push(State { demands, ..state });
        }
    }

    fn spend(&mut self, steps: usize) {
        self.steps_left = self.steps_left.saturating_sub(steps);
    }

    fn carrier(&self, value: Value) -> Option<Inst> {
        self.function.as_inst(value).filter(|&inst| self.carriers.all.contains(inst))
    }

    fn expand(&mut self, index: usize) {
        let (function, cfg) = (self.function, self.cfg);
        let State { block, carrier, .. } = self.states[index];
        let mut demands = self.states[index].demands.clone();
        let opcode = function[carrier].opcode;
        if opcode != Opcode::Phi {
            demands.is_lossy |= super::mixes_lanes(opcode);
            for (position, operand) in function.operands(carrier).iter().enumerate() {
                let Some(source) = self.carrier(operand.value) else { continue };
                let outcome = if opcode == Opcode::Select && position != Select::CONDITION {
                    self.rewinder.select(carrier, position == Select::IF_TRUE, &demands)
                } else {
                    Ok(vec![demands.clone()])
                };
                self.follow(outcome, block, source, (index, false));
            }
            return;
        }
        for &from in cfg.predecessors(block).iter().filter(|&&from| cfg.is_reachable(from)) {
            self.spend(1);
            let mut source = Some(carrier);
            if function[carrier].block == block {
                let Some(incoming) = self.rewinder.entry(carrier, from) else { continue };
                if function.is_undef_or_poison(incoming) {
                    self.judge(index, from, &demands);
                }
                source = self.carrier(incoming);
            }
            if let Some(source) = source {
                let outcome = self.rewinder.cross(from, block, &demands);
                self.follow(outcome, from, source, (index, true));
            }
        }
    }

    fn follow(&mut self, outcome: Outcome, block: Block, carrier: Inst, next: (usize, bool)) {
        let observer = self.states[next.0].observer;
        match outcome {
            Ok(alternatives) => {
                for demands in alternatives {
                    self.spend(1 + demands.len());
                    self.push(State { block, carrier, demands, observer, next: Some(next) });
                }
            }
            Err(guard) => self.stopped.push((carrier, guard)),
        }
    }

    /// The search has come to an `undef` entry. Can a run take its edge as `demands` ask?
    fn judge(&mut self, index: usize, from: Block, demands: &Demands) {
        let State { block, carrier: phi, observer, .. } = self.states[index];
        let known = self.fates.get(&phi);
        if matches!(known, Some(Fate::Observed { .. })) {
            return;
        }
        let is_first = known.is_none();
        let outcome = self.rewinder.cross(from, block, demands);
        let fate = match outcome.and_then(|alternatives| self.reaches(from, alternatives)) {
            Ok(Certainty::Sure) => Fate::Observed { path: self.path(from, index), observer },
            Ok(Certainty::Unsure) => Fate::Undecided,
            Err(guard) if is_first => Fate::Guarded { guard },
            Err(_) => return,
        };
        self.fates.insert(phi, fate);
    }

    /// Whether a run reaches the end of `goal` meeting one of `alternatives`. Depth first towards
    /// the entry, as one such run is enough.
    fn reaches(&mut self, goal: Block, alternatives: Vec<Demands>) -> Result<Certainty, Inst> {
        let (function, cfg) = (self.function, self.cfg);
        let mut tried: FxHashMap<Block, Tried> = FxHashMap::default();
        let mut pending: Vec<_> = alternatives.into_iter().map(|demands| (goal, demands)).collect();
        let (mut refuted, mut may_reach) = (None, false);
        while let Some((block, demands)) = pending.pop() {
            let Some(demands) = tried.entry(block).or_default().admit(demands) else { continue };
            if self.steps_left == 0 {
                return Ok(Certainty::Unsure);
            }
            if Some(block) == function.entry() || demands.len() == 0 && self.reached.contains(block)
            {
                if !demands.is_lossy {
                    self.reached.insert(goal);
                    return Ok(Certainty::Sure);
                }
                may_reach = true;
                continue;
            }
            let mut predecessors = cfg.predecessors(block).to_vec();
            predecessors.retain(|&from| cfg.is_reachable(from));
            predecessors.sort_by_key(|&from| Reverse(cfg.order(from)));
            for from in predecessors {
                self.spend(1 + demands.len());
                match self.rewinder.cross(from, block, &demands) {
                    Ok(earlier) => pending.extend(earlier.into_iter().map(|each| (from, each))),
                    Err(guard) => _ = refuted.get_or_insert(guard),
                }
            }
        }
        refuted.filter(|_| !may_reach).map_or(Ok(Certainty::Unsure), Err)
    }

    fn path(&mut self, from: Block, index: usize) -> Vec<Block> {
        let steps = iter::successors(Some((index, true)), |&(index, _)| self.states[index].next);
        let blocks = steps.filter(|&(_, is_edge)| is_edge).map(|step| self.states[step.0].block);
        let path: Vec<_> = iter::once(from).chain(blocks).collect();
        self.spend(path.len() / 8);
        path
    }

    fn conclude(mut self) -> Vec<Fate> {
        // A guard that stops a carrier also protects everything that feeds it.
        let mut guards = FxHashMap::default();
        let mut next = 0;
        while let Some(&(carrier, guard)) = self.stopped.get(next) {
            next += 1;
            if guards.contains_key(&carrier) {
                continue;
            }
            guards.insert(carrier, guard);
            for operand in self.function.operands(carrier) {
                self.stopped.extend(self.carrier(operand.value).map(|source| (source, guard)));
            }
        }
        let fate = |phi| match self.fates.remove(phi) {
            Some(observed @ Fate::Observed { .. }) => observed,
            _ if self.steps_left == 0 => Fate::Undecided,
            Some(fate) => fate,
            None => guards.get(phi).map_or(Fate::Unobserved, |&guard| Fate::Guarded { guard }),
        };
        self.carriers.sources.iter().map(fate).collect()
    }
}

enum Certainty {
    Sure,
    Unsure,
}
