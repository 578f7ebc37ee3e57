//! Switch-ABI coroutines: before the split by their meaning, and after it as ordinary code.
//!
//! Before the split, a suspend saves the registers of the call, and its `alloca`s live on until the
//! coroutine ends. The memory given to `llvm.coro.begin` holds only what the ABI fixes: the
//! addresses of a resume and a destroy function, and the promise. The rest is poison, which any
//! spill refines. So split and unsplit code can hold each other's handles.

mod cause;
mod driver;
mod handle;
mod instance;
mod outline;

use analysis::coroutine::is_unsplit_begin;
use ir::{Intrinsic, Name};

use self::cause::Watch;
pub(super) use self::driver::CoroutineScript;
use self::instance::Instance;
pub(super) use self::instance::Part;
pub(crate) use self::outline::{FrameLayout, Outline, coroutine_of};
use super::call::Call;
use super::control::Frame;
use super::{Machine, leading};
use crate::datum::Datum;
use crate::memory::Kind;
use crate::run::Completion;
use crate::stop::Result;
use crate::taint::Taint;
use crate::value::{Byte, Pointer, Scalar};
use crate::verdict::Side;

/// The number of the frame of the function at which a run starts.
const OUTERMOST: u32 = 1;

/// What one run knows of its coroutines.
#[derive(Default)]
pub(super) struct Coroutines {
    /// The calls of unsplit coroutines that have reached `llvm.coro.begin`.
    instances: Vec<Instance>,
    /// The empty objects that stand in a frame for the functions that a split would make.
    code: Vec<(Pointer, Intrinsic)>,
    noop_frame: Option<Pointer>,
    /// What `llvm.coro.begin` gave in the outermost function.
    outermost_handle: Option<Pointer>,
    watch: Watch,
}

impl Coroutines {
    /// The intrinsic that a call of this address amounts to.
    pub(super) fn intrinsic_at(&self, address: &Datum) -> Option<Name> {
        let place = address.scalar().pointer()?.place();
        self.code.iter().find(|(code, _)| *code == place).map(|(_, it)| Name::new(it.name()))
    }
}

impl Machine<'_, '_> {
    /// `None` if the intrinsic has nothing to do with a switch-ABI coroutine.
    pub(super) fn coroutine_intrinsic(
        &mut self,
        frame: &mut Frame,
        intrinsic: Intrinsic,
        call: &Call<'_>,
    ) -> Result<Option<Completion>> {
        let ty = call.data.ty;
        let scalar = match intrinsic {
            Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd => {
                let is_in_frame = self.mark_lifetime_in_frame(intrinsic, call)?;
                return Ok(is_in_frame.then_some(Completion::Returns(Datum::VOID)));
            }
            Intrinsic::CoroResume | Intrinsic::CoroDestroy => {
                let ([handle], destroys) =
                    (leading(call.arguments)?, intrinsic == Intrinsic::CoroDestroy);
                return self.resume_from(frame, handle, destroys, call).map(Some);
            }
            Intrinsic::CoroAwaitSuspendVoid
            | Intrinsic::CoroAwaitSuspendBool
            | Intrinsic::CoroAwaitSuspendHandle => {
                let transfers = intrinsic == Intrinsic::CoroAwaitSuspendHandle;
                return self.await_suspend(frame, transfers, call).map(Some);
            }
            Intrinsic::CoroDone | Intrinsic::CoroPromise | Intrinsic::CoroSubfnAddr => {
                return Ok(self.inspect_handle(intrinsic, call)?.map(Completion::Returns));
            }
            // With an argument, this is a call of the resume or destroy function of that frame.
            Intrinsic::CoroNoop if !call.arguments.is_empty() => Scalar::Unknown,
            Intrinsic::CoroNoop => Scalar::Pointer(self.noop_frame()?),
            Intrinsic::CoroId => {
                self.note_coroutine(call);
                Scalar::Unknown
            }
            _ if !self.script.coroutines.has_any || !self.outline(call.routine).is_switch => {
                return Ok(None);
            }
            Intrinsic::CoroAlloc => (!self.is_elided(frame, call)).into(),
            Intrinsic::CoroSize | Intrinsic::CoroAlign => {
                let layout = self.frame_layout(call.routine);
                if !layout.is_known {
                    self.taint_result(Taint::PROMISE, "the size of a coroutine's frame");
                }
                let number =
                    if intrinsic == Intrinsic::CoroSize { layout.size } else { layout.align };
                Scalar::int(self.leaf(ty)?.width, number)
            }
            Intrinsic::CoroBegin => return self.begin(frame, call).map(Some),
            Intrinsic::CoroFree => {
                let is_elided = self.is_elided(frame, call);
                self.release_frame(frame, call, is_elided)?;
                let [_id, handle] = leading(call.arguments)?;
                if is_elided { Scalar::NULL } else { handle.scalar().clone() }
            }
            _ => match self.part_intrinsic(frame, intrinsic, call)? {
                Some(scalar) => scalar,
                None => return Ok(None),
            },
        };
        Ok(Some(Completion::Returns(self.datum(ty, self.splat(ty, scalar)?))))
    }

    /// Runs `llvm.coro.id`.
    fn note_coroutine(&mut self, call: &Call<'_>) {
        self.script.coroutines.has_any = true;
        let is_split =
            matches!(call.arguments, [_, _, _, parts] if *parts.scalar() != Scalar::NULL);
        let is_nested = call.frame != OUTERMOST;
        // Moving a frame to the caller's stack drops the calls that allocate and free it.
        if self.side == Side::Before
            && (is_split || is_nested && self.outline(call.routine).has_own_allocator)
        {
            self.taint_run(Taint::PROMISE, "whether a coroutine's frame is elided");
        }
    }

    fn begin(&mut self, frame: &mut Frame, call: &Call<'_>) -> Result<Completion> {
        let [_id, memory] = leading(call.arguments)?;
        let (mut handle, is_elided) = (memory.clone(), self.is_elided(frame, call));
        if is_elided {
            let layout = self.frame_layout(call.routine);
            let memory = self.allocate(Kind::Heap, layout.size, layout.align, Byte::Undef)?;
            handle = Datum::new(handle.ty, Scalar::Pointer(memory));
        }
        if is_unsplit_begin(call.routine.function(), call.inst) {
            self.start_instance(frame, &handle, call)?;
        }
        // A ramp that was inlined into the outermost one comes later.
        if frame.number == OUTERMOST && self.coroutines.outermost_handle.is_none() {
            self.coroutines.outermost_handle = handle.scalar().pointer();
        }
        Ok(Completion::Returns(handle))
    }

    /// Whether the coroutine whose id the call takes has its frame from elsewhere than its allocator.
    fn is_elided(&self, frame: &Frame, call: &Call<'_>) -> bool {
        let outline = self.outline(call.routine);
        outline.is_own(call)
            && (self.tests_cleanup(frame)
                || self.side == Side::Before && self.frame_layout(call.routine).is_elided)
    }

    /// A cleanup function runs only on an elided frame, so a run that tests one elides the frame.
    fn tests_cleanup(&self, frame: &Frame) -> bool {
        let coroutine = self.options.subject.as_str().strip_suffix(".cleanup");
        frame.number == OUTERMOST && coroutine == Some(frame.routine.name.as_str())
    }

    /// Takes a lifetime marker whose `alloca` has become part of a frame. False for any other.
    fn mark_lifetime_in_frame(&mut self, marker: Intrinsic, call: &Call<'_>) -> Result<bool> {
        let pointer = call.arguments.last().and_then(|it| it.scalar().pointer());
        let Some(pointer) = pointer.filter(|_| self.script.coroutines.has_any) else {
            return Ok(false);
        };
        let mut promises = self.coroutines.instances.iter().rev().filter_map(Instance::promise);
        if let Some((_, size)) = promises.find(|(promise, _)| *promise == pointer.place()) {
            let byte = if marker == Intrinsic::LifetimeStart { Byte::Undef } else { Byte::Poison };
            self.write(pointer, &vec![byte.into(); size as usize])?;
            return Ok(true);
        }
        Ok(self.side == Side::After && !matches!(self.object(pointer.object)?.kind, Kind::Stack(_)))
    }
}
