//! One call of an unsplit coroutine, from `llvm.coro.begin` to its end.

use std::ops::Range;
use std::rc::Rc;

use analysis::coroutine::is_set;
use ir::{Inst, Intrinsic, Type};

use super::outline::{Outline, pointer_size};
use crate::datum::{Datum, Lanes};
use crate::history::Promise;
use crate::machine::access::Site;
use crate::machine::activation::CallSite;
use crate::machine::call::{Call, MAX_DEPTH};
use crate::machine::control::Frame;
use crate::machine::{Machine, leading};
use crate::memory::{Cell, Life};
use crate::program::{Contract, Program, Routine};
use crate::run::Completion;
use crate::stop::{Result, Stop};
use crate::value::{Byte, ObjectId, Pointer, Scalar};
use crate::verdict::{Side, Undefined};

/// What forbids a store to the part of a frame that is the split's to use.
const RESERVATION: Promise = Promise::Intrinsic(Intrinsic::CoroBegin);

/// What the two addresses at the start of a frame stand for.
const PARTS: [Intrinsic; 2] = [Intrinsic::CoroResume, Intrinsic::CoroDestroy];

pub(super) struct Instance {
    pub(super) routine: Rc<Routine>,
    /// The side whose module has `routine`.
    side: Side,
    pub(super) outline: Rc<Outline>,
    /// The number of the ramp's frame, which each resumption shares.
    pub(super) number: u32,
    pub(super) handle: Pointer,
    size: u64,
    /// The frame has the addresses of [`PARTS`] only while the coroutine is suspended.
    has_brief_header: bool,
    /// Where it would go on. A coroutine counts as suspended from `llvm.coro.save` on.
    saved: Option<Saved>,
    /// How often it has been resumed.
    resumptions: u32,
    /// How many of its parts are under way. One that has saved may be resumed before it returns.
    running: u32,
    /// Those of the parts that have returned.
    allocas: Vec<ObjectId>,
}

struct Saved {
    suspend: Inst,
    registers: Vec<Option<Datum>>,
}

/// The stretch of a coroutine that one frame runs: the ramp, or one resumption.
#[derive(Clone, Copy)]
pub(in crate::machine) struct Part {
    pub(super) instance: usize,
    /// That of the instance when the part began. Zero for the ramp.
    resumptions: u32,
    destroys: bool,
    has_suspended: bool,
}

impl Part {
    pub(super) fn is_ramp(self) -> bool {
        self.resumptions == 0
    }
}

impl Instance {
    /// Its place and size.
    pub(super) fn promise(&self) -> Option<(Pointer, u64)> {
        let (_, range) = self.outline.promise.as_ref()?;
        Some((self.handle.plus(range.start as i64), range.end - range.start))
    }

    pub(super) fn suspend(&self) -> Option<Inst> {
        self.saved.as_ref().map(|saved| saved.suspend)
    }

    fn extent(&self) -> Range<i64> {
        self.handle.offset..self.handle.offset.saturating_add_unsigned(self.size)
    }
}

impl<'a> Machine<'_, 'a> {
    /// Runs the `llvm.coro.begin` of an unsplit coroutine.
    pub(super) fn start_instance(
        &mut self,
        frame: &mut Frame,
        memory: &Datum,
        call: &Call<'_>,
    ) -> Result<()> {
        if frame.part.is_some() {
            return Err(Stop::undecided("reaches `llvm.coro.begin` twice"));
        }
        let (outline, layout) = (self.outline(call.routine), self.frame_layout(call.routine));
        let site = Site::new(memory, layout.align, call.notes);
        let handle = self.begin_access(site, layout.size, ir::Access::WRITE)?.place();
        self.note_need(handle, layout.size.next_multiple_of(layout.align), layout.align, true);
        self.write(handle, &vec![Byte::Poison.into(); layout.size as usize])?;
        let has_brief_header = layout.lacks_parts && self.side == Side::Before;
        if !has_brief_header {
            self.write_header(handle, PARTS)?;
        }
        let is_own = std::ptr::eq(self.program, &self.world.programs[0]);
        let instance = Instance {
            routine: frame.routine.clone(),
            side: if is_own { Side::Before } else { Side::After },
            outline: outline.clone(),
            number: frame.number,
            handle,
            size: layout.size,
            has_brief_header,
            saved: None,
            resumptions: 0,
            running: 1,
            allocas: Vec::new(),
        };
        let (extent, mut reserved) = (instance.extent(), Vec::new());
        match outline.promise.as_ref().zip(instance.promise()) {
            Some((&(alloca, _), (promise, size))) => {
                let alloca = frame.registers[alloca.as_u32() as usize].as_ref();
                let alloca =
                    alloca.and_then(|it| it.scalar().pointer()).ok_or_else(Stop::invalid)?;
                self.move_promise(frame, alloca.object, promise, size)?;
                reserved.push(extent.start..promise.offset);
                reserved.push(promise.offset.saturating_add_unsigned(size)..extent.end);
            }
            None => reserved.push(extent.clone()),
        }
        let reserved = reserved.into_iter().filter(|range| !range.is_empty());
        self.object(handle.object)?.history.invariant.extend(reserved.map(|it| (it, RESERVATION)));
        self.script.coroutines.note_frame(handle.object, extent);
        let index = self.coroutines.instances.len();
        frame.part =
            Some(Part { instance: index, resumptions: 0, destroys: false, has_suspended: false });
        self.coroutines.instances.push(instance);
        Ok(())
    }

    /// From `llvm.coro.begin` on, each pointer to the promise's `alloca` points into the frame.
    fn move_promise(
        &mut self,
        frame: &mut Frame,
        alloca: ObjectId,
        promise: Pointer,
        size: u64,
    ) -> Result<()> {
        let contents = &self.object(alloca)?.contents;
        let cells: Vec<Cell> = (0..size as i64).map(|offset| contents.cell(offset)).collect();
        self.write(promise, &cells)?;
        let is_old = |lane: &Scalar| lane.pointer().filter(|it| it.object == alloca);
        for datum in frame.registers.iter_mut().flatten() {
            if datum.lanes.iter().any(|lane| is_old(lane).is_some()) {
                let moved = |lane: &Scalar| {
                    is_old(lane).map_or(lane.clone(), |it| Scalar::Pointer(promise.plus(it.offset)))
                };
                datum.lanes = Lanes::from(datum.lanes.iter().map(moved).collect::<Vec<_>>());
            }
        }
        self.kill(alloca, Life::Popped)
    }

    /// The intrinsics that mean something only within a part of an unsplit coroutine.
    pub(super) fn part_intrinsic(
        &mut self,
        frame: &mut Frame,
        intrinsic: Intrinsic,
        call: &Call<'_>,
    ) -> Result<Option<Scalar>> {
        let Some(part) = frame.part else {
            // The ramp may leave, or ask where it is, before it has a frame.
            return Ok(match intrinsic {
                Intrinsic::CoroEnd => Some(false.into()),
                Intrinsic::CoroIsInRamp => Some(true.into()),
                _ => None,
            });
        };
        let instance = &self.coroutines.instances[part.instance];
        let (outline, handle) = (instance.outline.clone(), instance.handle);
        let was_resumed = instance.resumptions != part.resumptions;
        Ok(Some(match intrinsic {
            Intrinsic::CoroFrame => Scalar::Pointer(handle),
            Intrinsic::CoroIsInRamp => part.is_ramp().into(),
            Intrinsic::CoroSave if was_resumed => {
                return Err(Stop::undecided("goes on in a coroutine that was resumed meanwhile"));
            }
            Intrinsic::CoroSave => {
                if let Some(&suspend) = call.data.result.and_then(|it| outline.suspends.get(&it)) {
                    self.save(frame, part, suspend)?;
                }
                Scalar::Unknown
            }
            Intrinsic::CoroSuspend => {
                if !was_resumed {
                    self.save(frame, part, call.inst)?;
                }
                frame.mark_suspended();
                Scalar::int(8, u8::MAX.into())
            }
            Intrinsic::CoroEnd => {
                let [_handle, unwinds] = leading(call.arguments)?;
                match *unwinds.scalar() == true.into() {
                    true => self.end_by_exception(frame, part)?,
                    false if part.is_ramp() => {}
                    false => frame.ending = Some(Completion::Returns(Datum::VOID)),
                }
                (!part.is_ramp()).into()
            }
            _ => return Ok(None),
        }))
    }

    fn save(&mut self, frame: &Frame, part: Part, suspend: Inst) -> Result<()> {
        self.spend(frame.registers.len() / 64)?;
        let instance = &mut self.coroutines.instances[part.instance];
        instance.saved = Some(Saved { suspend, registers: frame.registers.clone() });
        let handle = instance.handle;
        if instance.has_brief_header {
            self.write_header(handle, PARTS)?;
        }
        if is_set(frame.routine.function(), suspend, "final") {
            self.write_slot(handle, 0, &Scalar::NULL)?;
        }
        Ok(())
    }

    /// An exception that leaves a resumed coroutine puts it at its final suspend. That is not so
    /// in a ramp, or in the releases with typed pointers, where nothing may be asked of it.
    fn end_by_exception(&mut self, frame: &mut Frame, part: Part) -> Result<()> {
        let is_done = !part.is_ramp() && !self.program.module.dialect().has_typed_pointers();
        let instance = &mut self.coroutines.instances[part.instance];
        let handle = instance.handle;
        instance.saved = None;
        if let Some(suspend) = instance.outline.final_suspend.filter(|_| is_done) {
            self.save(frame, part, suspend)?;
            frame.mark_suspended();
        }
        self.write_slot(handle, 0, if is_done { &Scalar::NULL } else { &Scalar::Poison })
    }

    /// Goes on from the suspend at which the coroutine stands, until it leaves again.
    pub(super) fn resume_instance(
        &mut self,
        index: usize,
        destroys: bool,
        site: CallSite,
    ) -> Result<Completion> {
        if self.activations.len() >= MAX_DEPTH {
            return Err(Stop::undecided("nests calls too deeply"));
        }
        let instance = &mut self.coroutines.instances[index];
        let (routine, outline) = (instance.routine.clone(), instance.outline.clone());
        let function = routine.function();
        let Saved { suspend, registers } = instance.saved.take().ok_or(Undefined::InvalidResume)?;
        let is_done = is_set(function, suspend, "final");
        if if destroys { outline.only_destroys_when_done && !is_done } else { is_done } {
            return Err(Undefined::InvalidResume.into());
        }
        instance.resumptions += 1;
        instance.running += 1;
        let (resumptions, side) = (instance.resumptions, instance.side);
        let mut frame = Frame::new(&routine, instance.number)?;
        if let Instance { has_brief_header: true, handle, .. } = *instance {
            (0..2).try_for_each(|slot| self.write_slot(handle, slot, &Scalar::Poison))?;
        }
        frame.part = Some(Part { instance: index, resumptions, destroys, has_suspended: false });
        (frame.block, frame.registers) = (function[suspend].block, registers);
        let position = function[frame.block].insts.iter().position(|&it| it == suspend);
        frame.next = position.ok_or_else(Stop::invalid)? + 1;

        // What the parameters promised held for the ramp alone.
        let contract = Contract { parameters: Vec::new(), ..routine.contract.clone() };
        self.activate(&contract, &mut [], frame.number, self.locals.len() as u32, site);
        let is_subject = routine.name == self.options.subject && self.subject_frame.is_none();
        if is_subject {
            self.subject_frame = Some((self.activations.len(), None));
        }
        let program: &'a Program<'a> = &self.world.programs[side as usize];
        let outer = (self.program, self.environment);
        (self.program, self.environment) = (program, routine.environment);
        for &inst in &outline.stack_allocas {
            if let (Some(result), true) = (function[inst].result, function.is_static_alloca(inst))
                && function.operands(inst).is_empty()
            {
                let fresh = self.alloca(&mut frame, &routine, &function[inst], None)?;
                self.set(&mut frame, Some(result), fresh);
            }
        }
        let outcome = Datum::new(Type::I8, Scalar::int(8, destroys.into()));
        self.set(&mut frame, function[suspend].result, outcome);
        let completion = self.walk(&mut frame)?;
        (self.program, self.environment) = outer;
        self.deactivate();
        if is_subject {
            self.subject_frame = None;
        }
        self.leave_part(&mut frame)?;
        match completion {
            Completion::Returns(_) => Ok(Completion::Returns(Datum::VOID)),
            unwinds => self.complete(&contract, unwinds),
        }
    }

    /// `frame` has left its function. If it is a coroutine's, its `alloca`s pass to that.
    pub(in crate::machine) fn leave_part(&mut self, frame: &mut Frame) -> Result<()> {
        let Some(part) = frame.part else { return Ok(()) };
        let instance = &mut self.coroutines.instances[part.instance];
        instance.allocas.append(&mut frame.allocas);
        instance.running -= 1;
        if !part.has_suspended && instance.resumptions == part.resumptions {
            instance.saved = None;
        }
        if instance.running > 0 || instance.saved.is_some() {
            return Ok(());
        }
        let allocas = std::mem::take(&mut instance.allocas);
        allocas.into_iter().try_for_each(|alloca| self.kill(alloca, Life::Popped))?;
        self.end_reservation(part.instance)
    }

    /// Runs `llvm.coro.free`, after which nobody else may look at the coroutine's `alloca`s.
    pub(super) fn release_frame(
        &mut self,
        frame: &Frame,
        call: &Call<'_>,
        is_elided: bool,
    ) -> Result<()> {
        let outline = self.outline(call.routine);
        let Some(part) = frame.part.filter(|_| outline.is_own(call)) else { return Ok(()) };
        if is_elided && self.tests_cleanup(frame) && !part.destroys && !part.is_ramp() {
            return Err(Stop::undecided("runs to its end, so that its frame cannot be elided"));
        }
        let allocas =
            [&self.coroutines.instances[part.instance].allocas[..], &frame.allocas].concat();
        self.exposed.retain(|object| !allocas.contains(object));
        for alloca in allocas {
            self.object(alloca)?.is_exposed = false;
        }
        if outline.has_own_deallocator { self.end_reservation(part.instance) } else { Ok(()) }
    }

    fn end_reservation(&mut self, index: usize) -> Result<()> {
        let instance = &mut self.coroutines.instances[index];
        let (object, extent) = (instance.handle.object, instance.extent());
        // The memory may go to another frame, whose reservation must stand.
        instance.size = 0;
        let invariant = &mut self.object(object)?.history.invariant;
        invariant.retain(|(range, why)| *why != RESERVATION || !extent.contains(&range.start));
        Ok(())
    }

    /// Stores the address of the resume function, at 0, or of the destroy function, at 1.
    pub(super) fn write_slot(&mut self, handle: Pointer, slot: u64, code: &Scalar) -> Result<()> {
        let size = pointer_size(self.program);
        let bytes = Byte::of(code, size as usize, self.world.is_big_endian());
        self.write(handle.plus((slot * size) as i64), &bytes.map(Cell::from).collect::<Vec<_>>())
    }
}

impl Frame {
    pub(super) fn mark_suspended(&mut self) {
        self.part.iter_mut().for_each(|part| part.has_suspended = true);
    }
}
