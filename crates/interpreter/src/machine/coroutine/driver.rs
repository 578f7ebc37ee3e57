//! Plays the caller of a coroutine: once the ramp has returned, it resumes and destroys it.
//!
//! The run before decides what to do, and the run after does the same. Each suspension is an event,
//! so the promise, whether the coroutine is done, and all shared memory are compared there.

use std::ops::Range;

use fastrand::Rng;
use ir::{Name, Type};

use super::OUTERMOST;
use super::outline::pointer_size;
use crate::cause::{Instruction, Resumption};
use crate::datum::Datum;
use crate::machine::Machine;
use crate::machine::activation::CallSite;
use crate::memory::{Kind, Life};
use crate::program::{Contract, Routine};
use crate::run::{Completion, Event, Passed};
use crate::stop::{Result, Stop};
use crate::taint::Taint;
use crate::value::{Byte, ObjectId, Pointer, Scalar};
use crate::verdict::{Callee, Side, Undefined};
use crate::world::TRAITS;

/// A coroutine that has not ended by then is destroyed.
const MAX_RESUMES: u32 = 48;

/// What the coroutines did in the run before, for the run after.
#[derive(Default)]
pub(in crate::machine) struct CoroutineScript {
    /// A coroutine has been called.
    pub(in crate::machine) has_any: bool,
    /// The frames in memory that both runs have.
    frames: Vec<(ObjectId, Range<i64>)>,
    driven: Option<Driven>,
    /// With whether each unwound.
    actions: Vec<(Resumption, bool)>,
}

/// The frame of the outermost coroutine in the run before.
#[derive(Clone)]
struct Driven {
    handle: Pointer,
    is_result: bool,
    promise: Range<u64>,
}

impl CoroutineScript {
    pub(super) fn note_frame(&mut self, object: ObjectId, extent: Range<i64>) {
        if !matches!(object, ObjectId::Local(_)) {
            self.frames.push((object, extent));
        }
    }

    /// Whether what is an `alloca` before the split may be at this place after it.
    pub(in crate::machine) fn is_in_frame(&self, pointer: Pointer) -> bool {
        self.frames
            .iter()
            .any(|(object, it)| *object == pointer.object && it.contains(&pointer.offset))
    }
}

impl Machine<'_, '_> {
    /// `routine` is the outermost function, and has ended with `completion`. An exception from a
    /// resumption takes the place of that.
    pub(in crate::machine) fn drive_coroutine(
        &mut self,
        routine: &Routine,
        completion: Completion,
    ) -> Result<Completion> {
        let Completion::Returns(result) = &completion else { return Ok(completion) };
        let exception = match self.side {
            Side::Before => self.choose_resumptions(result)?,
            Side::After => self.repeat_resumptions(routine, result)?,
        };
        Ok(exception.map_or(completion, Completion::Unwinds))
    }

    fn choose_resumptions(&mut self, result: &Datum) -> Result<Option<Datum>> {
        let index = self.coroutines.instances.iter().position(|it| it.number == OUTERMOST);
        let Some(index) = index else { return Ok(None) };
        let instance = &self.coroutines.instances[index];
        let (handle, outline, function) =
            (instance.handle, instance.outline.clone(), instance.routine.name);
        let header = 2 * pointer_size(self.program);
        let driven = Driven {
            handle,
            is_result: result.lanes.len() == 1
                && result.scalar().pointer().map(Pointer::place) == Some(handle)
                && !self.options.ignores_result,
            promise: outline.promise.as_ref().map_or(header..header, |(_, range)| range.clone()),
        };
        self.script.coroutines.driven = Some(driven.clone());
        let mut exception = None;
        let limit = if outline.only_destroys_when_done { MAX_RESUMES } else { self.resume_count() };
        for count in 0.. {
            let Some(inst) = self.coroutines.instances[index].suspend() else { break };
            let is_done = Some(inst) == outline.final_suspend;
            let destroys = is_done || count >= limit;
            if self.object(handle.object)?.life != Life::Live
                || destroys && !is_done && outline.only_destroys_when_done
            {
                break;
            }
            if self.forks.has_forked() {
                self.taint_run(
                    Taint::PROMISE,
                    "which way a coroutine goes on an unspecified value",
                );
            }
            let (suspend, event) = (Instruction { function, inst }, self.log.events.len());
            let resumption = Resumption { suspend, destroys, event };
            self.script.coroutines.actions.push((resumption, false));
            if let Completion::Unwinds(thrown) = self.act(handle, &driven, resumption)? {
                self.script.coroutines.actions[count as usize].1 = true;
                exception = Some(thrown);
            }
            if destroys {
                break;
            }
        }
        Ok(exception)
    }

    /// Most inputs that are derived from another keep its count, and so reach what it reached.
    fn resume_count(&self) -> u32 {
        let seed = self.world.input.seed;
        let mut random = Rng::with_seed(if seed % 3 == 1 { seed } else { seed & TRAITS });
        match random.u32(..8) {
            choice @ 0..4 => random.u32(..3 << choice),
            _ => MAX_RESUMES,
        }
    }

    fn repeat_resumptions(&mut self, routine: &Routine, result: &Datum) -> Result<Option<Datum>> {
        let script = &self.script.coroutines;
        let Some(driven) = script.driven.clone().filter(|_| !script.actions.is_empty()) else {
            return Ok(None);
        };
        let actions = script.actions.clone();
        let handle = self.find_handle(routine, &driven, result);
        let handle = handle.ok_or_else(|| Stop::undecided("has no coroutine frame to be found"))?;
        let mut exception = None;
        for (resumption, unwinds) in actions {
            match self.act(handle, &driven, resumption)? {
                Completion::Unwinds(thrown) if unwinds => exception = Some(thrown),
                Completion::Unwinds(thrown) => return Ok(Some(thrown)),
                Completion::Returns(_) if unwinds => return Ok(None),
                Completion::Returns(_) => {}
            }
        }
        Ok(exception)
    }

    /// A later pass may have removed `llvm.coro.begin`.
    fn find_handle(&self, routine: &Routine, driven: &Driven, result: &Datum) -> Option<Pointer> {
        let returned = result.scalar().pointer().filter(|_| driven.is_result);
        let by_destroy_function = || {
            let destroy =
                ObjectId::Global(Name::new(&format!("{}.destroy", routine.name.as_str())));
            let slot = driven.handle.offset + pointer_size(self.program) as i64;
            let index = self.locals.iter().position(|object| {
                object.kind == Kind::Heap
                    && matches!(object.contents.cell(slot).byte, Byte::Pointer(it, _) if it.object == destroy)
            })?;
            Some(Pointer::new(ObjectId::Local(index as u32), driven.handle.offset))
        };
        let shared = Some(driven.handle).filter(|it| self.world.is_public(it.object));
        let found = self.coroutines.outermost_handle.or(returned).or(shared);
        found.or_else(by_destroy_function).map(Pointer::place)
    }

    fn act(&mut self, handle: Pointer, driven: &Driven, action: Resumption) -> Result<Completion> {
        self.taint = Taint::empty();
        self.record_suspension(handle, driven)?;
        if self.log.details.is_some() {
            self.log.runtime.resumptions.push(action);
        }
        let handle = Datum::new(Type::PTR, Scalar::Pointer(handle));
        let code = self.load_slot(&handle, action.destroys.into())?;
        let Callee::Named(name) = self.callee_at(&code)? else {
            return Err(Undefined::InvalidCallee.into());
        };
        let site = CallSite { is_invoke: true, ..CallSite::default() };
        if name.is_intrinsic() {
            let index = self.instance_at(&handle).ok_or(Undefined::InvalidResume)?;
            return self.resume_instance(index, action.destroys, site);
        }
        // The driver has a frame of its own, as the path of a counterexample is the ramp's.
        self.activate(&Contract::new(&[], &[]), &mut [], 0, 0, CallSite::default());
        let (part, mut arguments) = (self.program.routine(name)?, [handle]);
        self.constrain_arguments(&part.contract, &mut arguments)?;
        let completion = self.enter(self.program, &part, &part.contract, &arguments, Some(site))?;
        self.deactivate();
        self.complete(&part.contract, completion)
    }

    fn record_suspension(&mut self, handle: Pointer, driven: &Driven) -> Result<()> {
        if self.side == Side::Before {
            self.script.events.push(None);
        }
        self.expose(handle.object)?;
        let passed = |range: Range<u64>| Passed {
            datum: Datum::new(Type::PTR, Scalar::Pointer(handle.plus(range.start as i64))),
            reads: range.end - range.start,
            is_copied: true,
        };
        let (header, end) = (0..2 * pointer_size(self.program), driven.promise.end);
        let memory = self.snapshot();
        self.spend(4 + memory.len())?;
        self.epoch += 1;
        self.log.events.push(Event {
            callee: Callee::Suspension,
            arguments: vec![passed(header), passed(driven.promise.clone()), passed(end..end)],
            memory,
            reads_everything: true,
            is_known: false,
            is_output: false,
            may_stay: None,
            control: self.log.control,
            position: self.log.position,
        });
        Ok(())
    }
}
