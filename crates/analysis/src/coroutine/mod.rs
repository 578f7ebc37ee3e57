//! What a coroutine keeps in its frame and why, as LLVM 22's `coro-split` decides it.

mod allocas;
mod crossing;
mod frame;
mod intrinsic;
mod live_code;
mod place;
mod pointer_uses;
mod segments;
mod shape;
mod spills;
mod split_frame;
#[cfg(test)]
mod tests;

use ir::{
    AttributeKind, AttributePosition, Function, Inst, Intrinsic, Module, Opcode, SecondaryMap,
    Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

use allocas::Allocas;
use crossing::Crossing;
pub use frame::{Content, Frame, NoFrame, Slot};
pub use intrinsic::{
    Abi, argument, is_await_suspend, is_begin, is_dynamic_alloca, is_end, is_set, may_be_coroutine,
    same_address, strip_pointer_casts,
};
use live_code::LiveCode;
pub use live_code::branch_taken;
pub use place::{InFrame, OnStack, Place};
use pointer_uses::{PointerUses, Tracking};
use segments::{Kind, Segment, Segments};
pub use shape::{Shape, SkippedSuspend, Suspend, is_unsplit_begin};
pub use spills::Need;
pub use split_frame::{FrameAddress, frame_offsets, frame_owner};

/// A coroutine that has not been split. Near-linear in the size of the function.
pub struct Coroutine {
    pub shape: Shape,
    segments: Segments,
    crossing: Crossing,
    optimises: bool,
    places: SecondaryMap<Value, Option<Place>>,
    kept: Vec<Value>,
    /// For the allocas and `byval` parameters in the frame.
    memory: FxHashMap<Value, PointerUses>,
}

/// A pointer into frame memory that is made before `coro.begin` and used after it.
#[derive(Clone, Copy, Debug)]
pub struct EarlyAlias {
    pub value: Value,
    pub offset: Option<i64>,
    /// Whether each of those uses follows a suspend and gets a copy of its own.
    pub is_recomputed: bool,
}

impl Coroutine {
    /// What LLVM 22 decides, its mistakes included: see [`OnStack::Overlooked`]. `None`, at once,
    /// for a function that is no coroutine. The function must be fresh from the parser.
    pub fn compute(function: &Function, module: &Module) -> Option<Self> {
        Self::with_tracking(function, module, Tracking::AsLlvm)
    }

    /// As [`Self::compute`], but the allocas that LLVM overlooks are in the frame.
    pub fn compute_sound(function: &Function, module: &Module) -> Option<Self> {
        Self::with_tracking(function, module, Tracking::Sound)
    }

    fn with_tracking(function: &Function, module: &Module, tracking: Tracking) -> Option<Self> {
        if !may_be_coroutine(function) {
            return None;
        }
        let code = LiveCode::compute(function, module);
        let shape = Shape::find(function, &code)?;
        let segments = Segments::compute(function, &code, &shape);
        let crossing = Crossing::compute(&segments, |_| true);
        let (attributes, position) = (&function.header.attributes, AttributePosition::Function);
        let optimises = !module.has_attribute(attributes, position, AttributeKind::OptNone);
        let needs = spills::needs(function, &segments, &crossing, optimises);
        let allocas = Allocas::new(function, &shape, &segments, &crossing, &needs, optimises);

        let mut places = SecondaryMap::new();
        let (mut kept, mut memory) = (Vec::new(), FxHashMap::default());
        let results = code.insts(function).filter_map(|inst| function[inst].result);
        for value in function.parameters.iter().copied().chain(results) {
            let mut uses = None;
            let follow = |how| PointerUses::compute(function, module, &segments, value, how);
            let place = match (function.as_inst(value), needs[value]) {
                (Some(inst), _) if function[inst].opcode == Opcode::Alloca => {
                    let uses = uses.insert(follow(tracking));
                    match (allocas.place(inst, value, uses), uses.overlooked) {
                        (Place::Stack(_), Some(at))
                            if allocas.outlives_suspend(inst, value, &follow(Tracking::Sound)) =>
                        {
                            Place::Stack(OnStack::Overlooked { at })
                        }
                        (place, _) => place,
                    }
                }
                (Some(inst), _) if inst == shape.begin || is_structural(function, inst) => continue,
                (_, None) => continue,
                (_, Some((need, _))) if optimises && spills::is_recomputable(function, value) => {
                    Place::Recomputed(need)
                }
                (_, Some((need, _))) => {
                    uses = frame::by_value(function, module, value).map(|_| follow(tracking));
                    Place::Frame(InFrame::Used(need))
                }
            };
            places[value] = Some(place);
            if let Place::Frame(_) = place {
                kept.push(value);
                memory.extend(uses.map(|uses| (value, uses)));
            }
        }
        Some(Self { shape, segments, crossing, optimises, places, kept, memory })
    }

    /// `None` for a value that is not needed after any suspend.
    pub fn place(&self, value: Value) -> Option<Place> {
        self.places[value]
    }

    /// What the frame holds, in the order of definition.
    pub fn kept(&self) -> &[Value] {
        &self.kept
    }

    /// Whether the frame holds what `value` points to: an alloca's or a `byval` parameter's memory.
    pub fn keeps_memory_of(&self, value: Value) -> bool {
        self.memory.contains_key(&value)
    }

    /// The value that LLVM puts in the place of a trivial `phi`, a `coro.frame` or the coroutine's
    /// own `coro.promise`. Any other value itself.
    pub fn source(&self, value: Value) -> Value {
        self.segments.source(value)
    }

    /// Whether a suspend lies between an operand's definition and this use of it.
    pub fn is_used_across(&self, function: &Function, user: Inst, operand: usize) -> bool {
        let segments = &self.segments;
        let definition = segments.of_definition(function, function.operand(user, operand));
        (definition.zip(segments.of_use(function, user, operand)))
            .is_some_and(|(from, to)| self.crossing.between(segments, from, to).is_some())
    }

    /// Whether the frame exists wherever this operand is read.
    pub fn is_after_begin(&self, function: &Function, user: Inst, operand: usize) -> bool {
        (self.segments.of_use(function, user, operand))
            .is_some_and(|segment| self.segments.follows(self.shape.begin, user, segment))
    }

    /// Whether the frame exists wherever `inst` has run.
    pub fn follows_begin(&self, inst: Inst) -> bool {
        let segments = &self.segments;
        segments.of_inst(inst).is_some_and(|at| segments.follows(self.shape.begin, inst, at))
    }

    /// The `coro.save` of `suspend`, if `inst` runs after that and not after the suspend itself.
    /// From its save on a coroutine can be resumed, so such a use counts as one across the suspend.
    pub fn save_before(&self, inst: Inst, suspend: Inst) -> Option<Inst> {
        let save = self.shape.suspends.iter().find(|it| it.inst == suspend)?.save?;
        let follows =
            |earlier| Some(self.segments.follows(earlier, inst, self.segments.of_inst(inst)?));
        (follows(save)? && !follows(suspend)?).then_some(save)
    }

    /// Whether anything may write to this frame memory while it is still on the stack.
    pub fn is_written_early(&self, function: &Function, memory: Value) -> bool {
        self.memory.get(&memory).into_iter().flat_map(|uses| &uses.users).any(|user| {
            let only_reads = function[user.inst].opcode == Opcode::Load
                || function[user.inst].opcode != Opcode::PtrToInt
                    && function[user.inst]
                        .result
                        .is_some_and(|it| spills::is_recomputable(function, it));
            !only_reads && !self.segments.follows(self.shape.begin, user.inst, user.segment)
        })
    }

    /// In the order of the text.
    pub fn early_aliases(&self, function: &Function, memory: Value) -> Vec<EarlyAlias> {
        let (segments, begin) = (&self.segments, self.shape.begin);
        let aliases = self.memory.get(&memory).into_iter().flat_map(|uses| &uses.aliases);
        let mut early: Vec<_> = aliases
            .filter_map(|(&value, &offset)| {
                let inst = function.as_inst(value)?;
                let made_in =
                    segments.of_inst(inst).filter(|&at| !segments.follows(begin, inst, at))?;
                let users = segments.users(value).iter();
                let mut late =
                    users.filter(|it| segments.follows(begin, it.inst, it.segment)).peekable();
                late.peek()?;
                let is_recomputed = matches!(self.places[value], Some(Place::Recomputed(_)))
                    && late
                        .all(|it| self.crossing.between(segments, made_in, it.segment).is_some());
                Some(EarlyAlias { value, offset, is_recomputed })
            })
            .collect();
        early.sort_by_key(|alias| function.as_inst(alias.value));
        early
    }

    /// What the frame holds for the sake of one suspend, each with a use after it if one is in sight.
    pub fn across(&self, function: &Function, suspend: Inst) -> Vec<(Value, Option<Need>)> {
        let segments = &self.segments;
        let crossing = Crossing::compute(segments, |other| other == suspend);
        let needs = spills::needs(function, segments, &crossing, self.optimises);
        let mut pending: Vec<_> = segments.cfg.reverse_postorder().to_vec();
        pending.retain(|&segment| segments.kind(segment) == Kind::Suspend(suspend));
        let mut before = FxHashSet::default();
        while let Some(segment) = pending.pop() {
            pending
                .extend(segments.cfg.predecessors(segment).iter().filter(|&&it| before.insert(it)));
        }
        let is_across = |from: Segment, to: Segment| {
            segments.dominators.dominates(from, to)
                && crossing.between(segments, from, to).is_some()
        };
        let kept = self.kept.iter().filter_map(|&value| {
            let Some(uses) = self.memory.get(&value).filter(|_| function.as_inst(value).is_some())
            else {
                return needs[value].map(|(need, _)| (value, Some(need)));
            };
            let is_reached = |to| match &uses.starts[..] {
                [] => crossing.reaches(to),
                starts => starts.iter().any(|start| is_across(start.segment, to)),
            };
            let user = uses.users.iter().find(|user| is_reached(user.segment));
            let has_begun =
                uses.users.iter().chain(&uses.starts).any(|it| before.contains(&it.segment));
            let may_be_used = user.is_some()
                || uses.ends.iter().any(|end| is_reached(end.segment))
                || uses.ends.is_empty() && (uses.escape.is_some() || !uses.starts.is_empty());
            let need = user.map(|user| Need { suspend, user: user.inst, through: None });
            (has_begun && may_be_used || self.shape.promise == Some(value)).then_some((value, need))
        });
        kept.collect()
    }
}

/// Tokens that tie intrinsics together, which no split function needs.
fn is_structural(function: &Function, inst: Inst) -> bool {
    Abi::chosen_by(function, inst).is_some()
        || function.intrinsic(inst) == Some(Intrinsic::CoroSave)
        || is_dynamic_alloca(function, inst)
}
