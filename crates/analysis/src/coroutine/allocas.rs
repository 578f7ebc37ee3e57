//! Whether an alloca moves into the frame. Lifetime markers decide where there are any. Without
//! them it moves if its address escapes, or if it is used on both sides of a suspend.

use ir::{Function, Inst, Opcode, SecondaryMap, Value};
use rustc_hash::FxHashSet;

use super::crossing::{Crossing, Paths, Query};
use super::intrinsic::Abi;
use super::pointer_uses::PointerUses;
use super::segments::{Kind, Segment, Segments, User};
use super::shape::Shape;
use super::spills::{Need, Needs};
use super::{InFrame, OnStack, Place};

/// LLVM assumes that a lifetime which covers this many segments also covers a suspend.
const LLVM_SEARCH_LIMIT: usize = 32;
/// How far to go on, only to name the suspend.
const SEARCH_LIMIT: usize = 1024;

pub(super) struct Allocas<'a> {
    function: &'a Function,
    shape: &'a Shape,
    segments: &'a Segments,
    crossing: &'a Crossing,
    needs: &'a Needs,
    /// Whether values are recomputed and lifetimes shortened, which `optnone` forbids.
    optimises: bool,
    paths: Paths<'a>,
    /// The nearest dominator at which the function starts or resumes.
    resumed_at: SecondaryMap<Segment, Option<Segment>>,
}

impl<'a> Allocas<'a> {
    pub(super) fn new(
        function: &'a Function,
        shape: &'a Shape,
        segments: &'a Segments,
        crossing: &'a Crossing,
        needs: &'a Needs,
        optimises: bool,
    ) -> Self {
        let mut resumed_at = SecondaryMap::new();
        for &segment in segments.cfg.reverse_postorder() {
            resumed_at[segment] = match segments.dominators.immediate(segment) {
                Some(parent) if segments.kind(segment) != Kind::Resumed => resumed_at[parent],
                _ => Some(segment),
            };
        }
        let paths = Paths::new(segments, crossing);
        Self { function, shape, segments, crossing, needs, optimises, paths, resumed_at }
    }

    pub(super) fn place(&self, inst: Inst, alloca: Value, uses: &PointerUses) -> Place {
        let function = self.function;
        if self.shape.promise == Some(alloca) {
            Place::Frame(InFrame::Promise)
        } else if self.shape.suspends.is_empty() {
            Place::Stack(OnStack::NoSuspend)
        } else if function.attachment(inst, "coro.outside.frame").is_some() {
            Place::Stack(OnStack::MarkedOutside)
        } else if uses.users.iter().any(|user| function[user.inst].opcode == Opcode::CatchPad) {
            Place::Stack(OnStack::ExceptionObject)
        } else if self.shape.abi == Abi::Switch && !uses.starts.is_empty() {
            self.by_lifetime(alloca, uses)
        } else {
            self.by_users(uses)
        }
    }

    /// Whether the memory may be used on both sides of a suspend. [`Self::place`] also puts an
    /// alloca in the frame when its address escapes only after the last suspend.
    pub(super) fn outlives_suspend(&self, inst: Inst, alloca: Value, uses: &PointerUses) -> bool {
        match self.place(inst, alloca, uses) {
            Place::Frame(InFrame::Escapes { at }) => {
                let from = Vec::from_iter(self.segments.of_inst(at));
                self.suspend_in_lifetime(&from, &FxHashSet::default()).0.is_some()
            }
            Place::Frame(_) => true,
            Place::Stack(_) | Place::Recomputed(_) => false,
        }
    }

    /// Where `user` reads, and where its copy does if it is computed again after a suspend.
    fn readings(&self, user: &User) -> impl Iterator<Item = (Segment, Inst)> + use<> {
        let result = self.function[user.inst].result;
        let copy = result
            .filter(|&it| self.optimises && super::spills::is_recomputable(self.function, it))
            .and_then(|result| self.needs[result]);
        std::iter::once((user.segment, user.inst)).chain(copy.map(|(need, at)| (at, need.user)))
    }

    fn by_users(&self, uses: &PointerUses) -> Place {
        let users = || uses.users.iter().chain(&uses.starts).chain(&uses.ends);
        let targets: Vec<_> = users().flat_map(|user| self.readings(user)).collect();
        let phis = users().filter_map(|user| self.segments.of_inst(user.inst));
        let origins: Vec<_> = targets.iter().map(|&(segment, _)| segment).chain(phis).collect();
        let none = &FxHashSet::default();
        let query = Query {
            origins: &origins,
            targets: &targets,
            may_return: false,
            restarts: none,
            stops: none,
        };
        match (self.paths.find(&query), uses.escape) {
            (Some((suspend, user)), _) => {
                Place::Frame(InFrame::Used(Need { suspend, user, through: None }))
            }
            (None, Some(at)) => Place::Frame(InFrame::Escapes { at }),
            (None, None) => Place::Stack(OnStack::NotUsedAcross),
        }
    }

    fn by_lifetime(&self, alloca: Value, uses: &PointerUses) -> Place {
        let start = uses.starts[0].inst;
        let sunk = self.sunk_starts(alloca, uses);
        let written = || uses.starts.iter().map(|start| start.segment).collect();
        let starts: Vec<_> = sunk.clone().unwrap_or_else(written);
        let stops: FxHashSet<_> = uses.ends.iter().map(|end| end.segment).collect();
        let (reached, visited) = self.suspend_in_lifetime(&starts, &stops);

        let restarted = uses.escape.and_then(|at| {
            let targets: Vec<_> = starts.iter().map(|&segment| (segment, start)).collect();
            let none = &FxHashSet::default();
            let query = Query {
                origins: &starts,
                targets: &targets,
                may_return: true,
                restarts: none,
                stops: none,
            };
            self.paths.find(&query).map(|(suspend, _)| InFrame::Restarts { at, suspend })
        });
        if reached.is_none() && !uses.ends.is_empty() {
            return match restarted {
                Some(reason) => Place::Frame(reason),
                None if visited >= LLVM_SEARCH_LIMIT => {
                    Place::Frame(InFrame::LongLifetime { start })
                }
                None if sunk.is_some() => Place::Stack(OnStack::StartMoves),
                None => Place::Stack(OnStack::ShortLifetime),
            };
        }
        let Some(suspend) = reached else { return Place::Frame(InFrame::NeverEnds { start }) };

        // It is in the frame. What remains is to find the most telling reason.
        let targets: Vec<_> = uses.users.iter().flat_map(|user| self.readings(user)).collect();
        let restarts = &starts.iter().copied().collect();
        let mut query = Query {
            origins: &starts,
            targets: &targets,
            may_return: true,
            restarts,
            stops: &stops,
        };
        if let Some((suspend, user)) = self.paths.find(&query) {
            return Place::Frame(InFrame::Used(Need { suspend, user, through: None }));
        }
        let ends: Vec<_> = uses.ends.iter().map(|end| (end.segment, end.inst)).collect();
        query.targets = &ends;
        let escape = uses.escape.or(uses.overlooked);
        Place::Frame(restarted.unwrap_or_else(|| match (self.paths.find(&query), ends.first()) {
            (Some((suspend, end)), _) => InFrame::EndsLate { suspend, end, escape },
            (None, Some(_)) => InFrame::OpenAt { start, suspend },
            (None, None) => InFrame::NeverEnds { start },
        }))
    }

    /// A suspend that a start reaches before any end, and how many segments the search visited.
    fn suspend_in_lifetime(
        &self,
        starts: &[Segment],
        ends: &FxHashSet<Segment>,
    ) -> (Option<Inst>, usize) {
        let mut seen = FxHashSet::default();
        let mut pending = starts.to_vec();
        while let Some(segment) = pending.pop()
            && seen.len() < SEARCH_LIMIT
        {
            if let Kind::Suspend(suspend) = self.segments.kind(segment) {
                return (Some(suspend), seen.len());
            }
            if !ends.contains(&segment) && seen.insert(segment) {
                pending.extend(self.segments.cfg.successors(segment));
            }
        }
        (None, seen.len())
    }

    /// When all that uses the alloca follows one resumption and precedes the next suspend, LLVM
    /// starts its lifetime there instead. Gives the starts that it then has.
    fn sunk_starts(&self, alloca: Value, uses: &PointerUses) -> Option<Vec<Segment>> {
        let segments = self.segments;
        let starts: FxHashSet<_> = uses.starts.iter().map(|start| start.inst).collect();
        let direct = segments.users(alloca).iter().filter(|user| !starts.contains(&user.inst));
        let users: Vec<_> = direct.clone().flat_map(|user| self.readings(user)).collect();
        let is_within = |point, segment| {
            segments.dominators.dominates(point, segment)
                && self.crossing.between(segments, point, segment).is_none()
        };
        let &(first, _) = users.first().filter(|_| self.optimises)?;
        let mut point = self.resumed_at[first]?;
        while !users.iter().all(|&(segment, _)| is_within(point, segment))
            || !direct
                .clone()
                .filter_map(|user| segments.of_inst(user.inst))
                .all(|segment| segments.dominators.dominates(point, segment))
        {
            point = self.resumed_at[segments.dominators.immediate(point)?]?;
            if !is_within(point, first) {
                return None;
            }
        }
        let mut kept: Vec<_> = uses.starts.iter().map(|start| start.segment).collect();
        kept.retain(|&start| is_within(point, start));
        (kept.len() < uses.starts.len()).then(|| [kept, vec![point]].concat())
    }
}
