//! What can be read off a coroutine, and off its split form, without running either.

use std::ops::Range;
use std::rc::Rc;

use analysis::coroutine::{argument, is_set, is_unsplit_begin, strip_pointer_casts};
use ir::{
    AttributeKind, AttributePosition, Function, Inst, Intrinsic, Name, Opcode, Type, TypeKind,
    Value,
};
use rustc_hash::FxHashMap;

use crate::library::{self, Library};
use crate::machine::Machine;
use crate::machine::call::Call;
use crate::program::{Program, Routine};
use crate::verdict::Side;

/// What a frame is taken to need beyond its promise, until a split says how large it is.
const SPARE_BYTES: u64 = 64;

#[derive(Default)]
pub(crate) struct Outline {
    /// It has no id of another ABI, whose intrinsics have other meanings.
    pub(super) is_switch: bool,
    is_unsplit: bool,
    /// The result of its own `llvm.coro.id`, and not that of a ramp which was inlined into it.
    id: Option<Value>,
    /// The `alloca`, and where it lies in the frame.
    pub(super) promise: Option<(Value, Range<u64>)>,
    promise_align: u64,
    /// By the result of each `llvm.coro.save`.
    pub(super) suspends: FxHashMap<Value, Inst>,
    pub(super) final_suspend: Option<Inst>,
    /// Those marked `!coro.outside.frame`.
    pub(super) stack_allocas: Vec<Inst>,
    /// The first call that is passed `llvm.coro.size`, and the index of that argument.
    allocation: Option<(Inst, usize)>,
    /// Its frame may be elided, and comes from a function whose calls can be seen.
    pub(super) has_own_allocator: bool,
    /// It passes its frame to be freed by a function of the module, which may write to it.
    pub(super) has_own_deallocator: bool,
    pub(super) only_destroys_when_done: bool,
}

/// The frame that the split gave a coroutine. The run before uses it too, so that both allocate alike.
#[derive(Clone, Copy)]
pub(crate) struct FrameLayout {
    pub(super) size: u64,
    pub(super) align: u64,
    pub(super) is_known: bool,
    /// The coroutine never suspends, and the split left out its allocation.
    pub(super) is_elided: bool,
    /// The split made no resume function, as for a coroutine that never stays suspended. It then
    /// stores no addresses in the frame.
    pub(super) lacks_parts: bool,
}

impl Outline {
    fn of(program: &Program<'_>, function: &Function) -> Self {
        let module = program.module;
        let calls = |intrinsic| {
            function.insts().filter(move |&inst| function.intrinsic(inst) == Some(intrinsic))
        };
        let users = |intrinsic| {
            let results: Vec<_> = calls(intrinsic).filter_map(|it| function[it].result).collect();
            let all = function.insts().filter(move |&inst| function[inst].opcode.is_call());
            all.filter(|&inst| function.intrinsic(inst).is_none()).filter_map(move |inst| {
                let mut arguments = function.arguments(inst).iter();
                Some((inst, arguments.position(|it| results.contains(&it.value))?))
            })
        };
        let has_body = |name| module.global(name).is_some_and(|it| it.is_definition);
        let begin = calls(Intrinsic::CoroBegin).find(|&it| is_unsplit_begin(function, it));
        let id = begin.or(calls(Intrinsic::CoroBegin).next());
        let id = id.and_then(|begin| argument(function, begin, "id"));
        let promise = id.and_then(|id| {
            let value = strip_pointer_casts(
                function,
                argument(function, function.as_inst(id)?, "promise")?,
            );
            let alloca = &function[function.result_of(Opcode::Alloca, value)?];
            let layout = module.layout(alloca.subject_type).ok()?;
            let count = function.as_alloca(function.as_inst(value)?)?.count();
            let count = count.map_or(Some(1), |it| function.as_unsigned(it.value))?;
            let align = alloca.align().unwrap_or(layout.preferred_align).max(1);
            let start = (2 * pointer_size(program)).next_multiple_of(align);
            Some((value, start..start.saturating_add(layout.size.saturating_mul(count)), align))
        });
        let allocation = users(Intrinsic::CoroSize).next();
        let allocator = allocation.and_then(|(call, _)| function.callee(call));
        let is_plain = allocator.is_some_and(|name| {
            !has_body(name) && matches!(library::classify(name), Some(Library::Heap(_)))
        });
        let other_ids =
            [Intrinsic::CoroIdRetcon, Intrinsic::CoroIdRetconOnce, Intrinsic::CoroIdAsync];
        let is_outside = |&inst: &Inst| function.attachment(inst, "coro.outside.frame").is_some();
        Self {
            is_switch: !function.mentioned_intrinsics().any(|it| other_ids.contains(&it)),
            is_unsplit: begin.is_some(),
            id,
            promise_align: promise.as_ref().map_or(1, |it| it.2),
            promise: promise.map(|(value, range, _)| (value, range)),
            suspends: calls(Intrinsic::CoroSuspend)
                .filter_map(|suspend| Some((argument(function, suspend, "save")?, suspend)))
                .collect(),
            final_suspend: calls(Intrinsic::CoroSuspend).find(|&it| is_set(function, it, "final")),
            stack_allocas: function.insts().filter(is_outside).collect(),
            allocation,
            has_own_allocator: !is_plain && calls(Intrinsic::CoroAlloc).next().is_some(),
            has_own_deallocator: users(Intrinsic::CoroFree)
                .any(|(call, _)| function.callee(call).is_some_and(has_body)),
            only_destroys_when_done: module.has_attribute(
                &function.header.attributes,
                AttributePosition::Function,
                AttributeKind::CoroOnlyDestroyWhenComplete,
            ),
        }
    }

    /// Whether the call's first argument is the coroutine's own id.
    pub(super) fn is_own(&self, call: &Call<'_>) -> bool {
        argument(call.routine.function(), call.inst, "id") == self.id
    }

    /// The size that `split` passes where `function` passed `llvm.coro.size`.
    fn allocated_size(&self, function: &Function, split: &Function) -> Option<u64> {
        let (call, index) = self.allocation?;
        let allocator = Some(function.callee(call)?);
        let [old, new]: [Vec<_>; 2] = [function, split]
            .map(|it| it.insts().filter(|&inst| it.callee(inst) == allocator).collect());
        // The split leaves the order of the ramp's calls, and drops those after a suspend.
        let is_same_call = old.first() == Some(&call) && (1..=old.len()).contains(&new.len());
        let call = split.as_call(*new.first().filter(|_| is_same_call)?)?;
        split.as_unsigned(call.argument(index)?.value)
    }
}

pub(super) fn pointer_size(program: &Program<'_>) -> u64 {
    program.module.data_layout().pointer_bits(0).div_ceil(8).into()
}

fn outline_in(program: &Program<'_>, routine: &Routine) -> Rc<Outline> {
    program.outlines.get(routine.name, || Rc::new(Outline::of(program, routine.function())))
}

/// The coroutine that a function which only the module after has was split off.
pub(crate) fn coroutine_of([before, after]: &[Program<'_>; 2], part: Name) -> Option<Name> {
    let (stem, suffix) = part.as_str().rsplit_once('.')?;
    let is_new = before.module.global(part).is_none() && after.module.global(part).is_some();
    if !is_new || !["resume", "destroy", "cleanup"].contains(&suffix) {
        return None;
    }
    let coroutine = before.routine(Name::new(stem)).ok()?;
    outline_in(before, &coroutine).is_unsplit.then_some(coroutine.name)
}

impl Machine<'_, '_> {
    pub(super) fn outline(&self, routine: &Routine) -> Rc<Outline> {
        outline_in(self.program, routine)
    }

    pub(super) fn frame_layout(&self, routine: &Routine) -> FrameLayout {
        self.program.frame_layouts.get(routine.name, || self.find_frame_layout(routine))
    }

    fn find_frame_layout(&self, routine: &Routine) -> FrameLayout {
        let (outline, after) = (self.outline(routine), &self.world.programs[Side::After as usize]);
        let header = 2 * pointer_size(self.program);
        let least = outline.promise.as_ref().map_or(header, |(_, range)| range.end);
        let align = outline.promise_align.max(header / 2);
        let size = least.saturating_add(SPARE_BYTES) / align * align + align;
        let split = after.routine(routine.name).ok();
        if split.as_ref().is_some_and(|it| outline_in(after, it).is_unsplit) {
            return FrameLayout {
                size,
                align,
                is_known: true,
                is_elided: false,
                lacks_parts: false,
            };
        }
        let name = |suffix| Name::new(&format!("{}.{suffix}", routine.name.as_str()));
        let resume = after.routine(name("resume")).ok();
        let promised = resume.as_ref().and_then(|it| it.contract.parameters.first());
        let promised = promised.map(|it| (it.dereferenceable, it.align)).filter(|it| it.0 > 0);
        let typed = || after.module.layout(Type::new(TypeKind::Named(name("Frame")))).ok();
        let stated = promised.or_else(|| typed().map(|it| (it.size, it.align)));
        let (function, split) = (routine.function(), split.as_ref().map(|it| it.function()));
        let allocated = split.and_then(|split| outline.allocated_size(function, split));
        let known = allocated.or(stated.map(|it| it.0));
        let allocator = outline.allocation.and_then(|(call, _)| function.callee(call));
        let mentions = |intrinsic| function.mentioned_intrinsics().any(|it| it == intrinsic);
        let may_allocate = |split: &Function| {
            let is_allocation =
                |it: Name| Some(it) == allocator || it.intrinsic() == Some(Intrinsic::CoroAlloc);
            allocator.is_none() && mentions(Intrinsic::CoroSuspend)
                || split.mentioned_globals().any(is_allocation)
        };
        FrameLayout {
            // A frame that is too small for the promise is the pass's fault.
            size: known.map_or(size, |size| size.max(least)),
            align: stated.map_or(align, |it| it.1.max(1)),
            is_known: known.is_some(),
            is_elided: resume.is_none()
                && mentions(Intrinsic::CoroAlloc)
                && !split.is_none_or(may_allocate),
            lacks_parts: resume.is_none(),
        }
    }
}
