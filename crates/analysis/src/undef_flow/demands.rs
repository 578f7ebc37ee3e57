//! What must hold at a point for control to follow a given path from there, and how that changes
//! as the point moves back along an edge.

use ir::{Block, EntitySet, Function, Inst, Opcode, Select, Switch, Type, Value, ValueKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::condition::{self, Cases, Test};

/// Past these sizes a demand is dropped, and the result is no longer exact.
const DEMANDS: usize = 48;
const ALTERNATIVES: usize = 16;

#[derive(Clone, Copy)]
struct Demand {
    test: Test,
    outcome: bool,
    /// The branch or `select` that asks for it.
    guard: Inst,
}

/// A path condition: each of these tests must have the outcome that goes with it.
#[derive(Clone, Default)]
pub(super) struct Demands {
    all: Vec<Demand>,
    /// Something was left out, so a path that meets these may still be impossible.
    pub(super) is_lossy: bool,
}

/// Alternative demands, or the guard whose demand cannot be met.
pub(super) type Outcome = Result<Vec<Demands>, Inst>;

impl Demands {
    pub(super) fn forgotten() -> Self {
        Self { all: Vec::new(), is_lossy: true }
    }

    pub(super) fn len(&self) -> usize {
        self.all.len()
    }

    /// Whether a search from these finds all that a search from `other` would.
    pub(super) fn subsumes(&self, other: &Self) -> bool {
        let is_in_other = |mine: &Demand| {
            other.all.iter().any(|its| (its.test, its.outcome) == (mine.test, mine.outcome))
        };
        (other.is_lossy || !self.is_lossy) && self.all.iter().all(is_in_other)
    }

    fn add(&mut self, function: &Function, new: Demand) -> Result<(), Inst> {
        for old in &self.all {
            if old.test == new.test {
                return if old.outcome == new.outcome { Ok(()) } else { Err(old.guard) };
            }
            if old.outcome && new.outcome && old.test.excludes(function, new.test) {
                return Err(old.guard);
            }
        }
        if self.all.len() < DEMANDS {
            self.all.push(new);
        } else {
            self.is_lossy = true;
        }
        Ok(())
    }
}

/// Moves demands backwards through one function.
pub(super) struct Rewinder<'a> {
    function: &'a Function,
    /// Tests that are not worth demanding.
    ignored: FxHashSet<Test>,
    /// The entries of the `phi`s in `indexed`, which may have thousands.
    entries: FxHashMap<(Inst, Block), Value>,
    indexed: EntitySet<Inst>,
}

impl<'a> Rewinder<'a> {
    pub(super) fn new(function: &'a Function) -> Self {
        let (ignored, entries) = Default::default();
        Self { function, ignored, entries, indexed: EntitySet::new() }
    }

    /// Ignores each test that only one instruction makes. Such a test can contradict only itself,
    /// on another round of a loop, and `n` of them would split a search `2^n` ways.
    pub(super) fn ignoring_lone_tests(function: &'a Function) -> Self {
        let mut makers: FxHashMap<Test, Option<(Inst, usize)>> = FxHashMap::default();
        let mut note = |cases: Cases, maker| {
            for (test, _) in cases.into_iter().flatten() {
                let sole = makers.entry(test).or_insert(Some(maker));
                *sole = sole.filter(|&sole| sole == maker);
            }
        };
        for inst in function.insts() {
            match function[inst].opcode {
                Opcode::Phi if function[inst].ty == Type::I1 => {
                    for (index, entry) in function.incoming(inst).enumerate() {
                        note(condition::value_is(function, entry.value.value, true), (inst, index));
                    }
                }
                Opcode::Br | Opcode::Select => {
                    let of_select = function.as_select(inst).map(Select::condition);
                    if let Some(tested) =
                        of_select.or_else(|| function.as_branch(inst)?.condition())
                    {
                        note(condition::value_is(function, tested.value, true), (inst, 0));
                    }
                }
                Opcode::Switch => {
                    if let Some(default) =
                        function.as_block(function.operand(inst, Switch::DEFAULT))
                    {
                        note(condition::goes_to(function, inst, default), (inst, 0));
                    }
                }
                _ => {}
            }
        }
        let is_phi = |value| function.result_of(Opcode::Phi, value).is_some();
        makers.retain(|test, sole| sole.is_some() && !test.operands().any(is_phi));
        Self { ignored: makers.into_keys().collect(), ..Self::new(function) }
    }

    /// The value that `phi` takes when control comes from `from`.
    pub(super) fn entry(&mut self, phi: Inst, from: Block) -> Option<Value> {
        let entries = self.function.incoming(phi);
        if entries.len() <= 8 {
            return self.function.incoming_from(phi, from).map(|entry| entry.value);
        }
        if self.indexed.insert(phi) {
            let keyed = entries.filter_map(|entry| Some(((phi, entry.block?), entry.value.value)));
            self.entries.extend(keyed);
        }
        self.entries.get(&(phi, from)).copied()
    }

    /// What must hold at the end of `from` for control to go to `to` and meet `demands` there.
    pub(super) fn cross(&mut self, from: Block, to: Block, demands: &Demands) -> Outcome {
        let function = self.function;
        let mut kept = Demands { all: Vec::new(), is_lossy: demands.is_lossy };
        let mut translated = Vec::new();
        'demands: for &demand in &demands.all {
            let mut replacements = Vec::new();
            for operand in demand.test.operands() {
                kept.is_lossy |= matches!(function.kind(operand), ValueKind::Undefined);
                let Some(inst) = function.as_inst(operand) else { continue };
                if function[inst].block != to {
                    continue;
                }
                let opcode = function[inst].opcode;
                if opcode == Opcode::Phi
                    && let Some(incoming) = self.entry(inst, from)
                {
                    replacements.push((operand, incoming));
                } else {
                    // Computed here, so it may come out either way; unless the code is broken.
                    kept.is_lossy |= matches!(opcode, Opcode::Phi | Opcode::Invalid);
                    continue 'demands;
                }
            }
            if replacements.is_empty() {
                kept.all.push(demand);
            } else {
                let replace = |value| {
                    replacements.iter().find(|(phi, _)| *phi == value).map_or(value, |pair| pair.1)
                };
                translated
                    .push((demand.test.with(function, demand.outcome, replace), demand.guard));
            }
        }
        if let Some(terminator) = function.terminator(from) {
            kept.is_lossy |= function[terminator].opcode == Opcode::Invalid;
            translated.push((condition::goes_to(function, terminator, to), terminator));
        }
        let mut translated = translated.iter();
        translated.try_fold(vec![kept], |so_far, (cases, guard)| self.add(so_far, cases, *guard))
    }

    /// `demands`, and that the condition of `select` is `outcome`.
    pub(super) fn select(&self, select: Inst, outcome: bool, demands: &Demands) -> Outcome {
        let cases = condition::value_is(
            self.function,
            self.function.operand(select, Select::CONDITION),
            outcome,
        );
        self.add(vec![demands.clone()], &cases, select)
    }

    fn add(&self, mut alternatives: Vec<Demands>, cases: &Cases, guard: Inst) -> Outcome {
        let is_ignored = |(test, _): &(Test, bool)| self.ignored.contains(test);
        if cases.iter().any(|case| case.iter().all(is_ignored)) {
            return Ok(alternatives);
        }
        if alternatives.len() * cases.len() > ALTERNATIVES {
            alternatives.iter_mut().for_each(|demands| demands.is_lossy = true);
            return Ok(alternatives);
        }
        let mut possible = Vec::new();
        let mut refuted = guard;
        for (demands, case) in alternatives.iter().flat_map(|a| cases.iter().map(move |c| (a, c))) {
            let mut demands = demands.clone();
            let mut asked = case.iter().filter(|asked| !is_ignored(asked));
            let added = asked.try_for_each(|&(test, outcome)| {
                demands.add(self.function, Demand { test, outcome, guard })
            });
            match added {
                Ok(()) => possible.push(demands),
                Err(other) => refuted = other,
            }
        }
        if possible.is_empty() { Err(refuted) } else { Ok(possible) }
    }
}
