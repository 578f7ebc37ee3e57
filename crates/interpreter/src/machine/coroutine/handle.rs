//! What is done with a coroutine's handle. It goes through the frame, as the lowered code does.

use ir::{Flags, Intrinsic, Name, Opcode, Predicate, Type};

use super::outline::pointer_size;
use crate::datum::Datum;
use crate::machine::access::Site;
use crate::machine::activation::CallSite;
use crate::machine::call::Call;
use crate::machine::control::Frame;
use crate::machine::forward::Forwarded;
use crate::machine::{Machine, leading};
use crate::memory::Kind;
use crate::program::{IndexStep, Notes};
use crate::run::Completion;
use crate::stop::{Result, Stop};
use crate::taint::Taint;
use crate::value::{Byte, Pointer, Scalar};
use crate::verdict::{Callee, Undefined};

impl Machine<'_, '_> {
    /// `llvm.coro.done`, `llvm.coro.promise` and `llvm.coro.subfn.addr`.
    pub(super) fn inspect_handle(
        &mut self,
        intrinsic: Intrinsic,
        call: &Call<'_>,
    ) -> Result<Option<Datum>> {
        let (ty, [handle]) = (call.data.ty, leading(call.arguments)?);
        let number = |it: &Datum| Some(it.scalar().bits()?.low());
        let numbers: Vec<_> = call.arguments.iter().map(number).collect();
        Ok(Some(match (intrinsic, &*numbers) {
            (Intrinsic::CoroDone, _) => {
                let (resume, leaf) = (self.load_slot(handle, 0)?, self.leaf(handle.ty)?);
                let is_null = self.compare(
                    Predicate::Eq,
                    Flags::empty(),
                    leaf,
                    resume.scalar(),
                    &Scalar::NULL,
                );
                self.datum(ty, is_null)
            }
            (Intrinsic::CoroSubfnAddr, &[_, Some(slot @ (0 | 1))]) => {
                self.load_slot(handle, slot)?
            }
            (Intrinsic::CoroPromise, &[_, Some(align), Some(from_promise)]) => {
                let offset = (2 * pointer_size(self.program)).next_multiple_of(align.max(1));
                let offset = if from_promise == 1 { offset.wrapping_neg() } else { offset };
                self.within_frame(ty, handle, offset)?
            }
            _ => return Ok(None),
        }))
    }

    /// The address of the resume function, at 0, or of the destroy function, at 1.
    pub(super) fn load_slot(&mut self, handle: &Datum, slot: u64) -> Result<Datum> {
        let (size, notes) = (pointer_size(self.program), Notes::default());
        let site = Site { align: size, ..Site::new(handle, size, &notes).plus(slot * size) };
        let code = self.load(site, handle.ty, false)?;
        // The lowered code needs the frame to hold all from the handle on, and not only the slot.
        if *self.within_frame(handle.ty, handle, slot * size)?.scalar() == Scalar::Poison {
            self.undefined_before_only(Undefined::OutOfBounds)?;
        }
        Ok(code)
    }

    /// A `getelementptr inbounds` by so many bytes.
    fn within_frame(&mut self, ty: Type, base: &Datum, offset: u64) -> Result<Datum> {
        let operands = [base.clone(), Datum::new(Type::I64, Scalar::int(64, offset))];
        self.element_pointer(ty, Flags::INBOUNDS, &[IndexStep::Stride(1)], &operands)
    }

    /// Has the frame's resume and destroy functions do what these intrinsics do.
    pub(super) fn write_header(&mut self, handle: Pointer, parts: [Intrinsic; 2]) -> Result<()> {
        for (intrinsic, slot) in parts.into_iter().zip(0..) {
            let known = self.coroutines.code.iter().find(|it| it.1 == intrinsic).map(|it| it.0);
            let code = known.map_or_else(|| self.allocate(Kind::Heap, 0, 1, Byte::Undef), Ok)?;
            self.coroutines.code.extend(known.is_none().then_some((code, intrinsic)));
            self.write_slot(handle, slot, &Scalar::Pointer(code))?;
        }
        Ok(())
    }

    pub(super) fn noop_frame(&mut self) -> Result<Pointer> {
        if let Some(handle) = self.coroutines.noop_frame {
            return Ok(handle);
        }
        let size = pointer_size(self.program);
        let handle = self.allocate(Kind::Heap, 2 * size, size, Byte::Undef)?;
        self.write_header(handle, [Intrinsic::CoroNoop; 2])?;
        self.object(handle.object)?.is_constant = true;
        Ok(*self.coroutines.noop_frame.insert(handle))
    }

    /// `llvm.coro.resume` and `llvm.coro.destroy`.
    pub(super) fn resume_from(
        &mut self,
        frame: &Frame,
        handle: &Datum,
        destroys: bool,
        call: &Call<'_>,
    ) -> Result<Completion> {
        let code = self.load_slot(handle, destroys.into())?;
        let callee = self.callee_at(&code)?;
        let intrinsic = if let Callee::Named(name) = callee { Name::intrinsic(name) } else { None };
        match intrinsic {
            Some(Intrinsic::CoroNoop) => Ok(Completion::Returns(Datum::VOID)),
            Some(_) => {
                let index = self.instance_at(handle).ok_or(Undefined::InvalidResume)?;
                // LLVM may join such a call and the suspend after it into a jump.
                if frame.part.is_some_and(|part| part.instance == index)
                    && call.routine.function().intrinsic(call.inst)
                        != Some(Intrinsic::CoroAwaitSuspendHandle)
                {
                    self.taint_run(Taint::PROMISE, "how a coroutine resumes itself");
                }
                let is_invoke = call.data.opcode == Opcode::Invoke;
                self.resume_instance(index, destroys, CallSite { is_invoke, ..CallSite::default() })
            }
            None => {
                let arguments = std::slice::from_ref(handle);
                let inner =
                    Forwarded { callee, arguments, result: Type::VOID, first_argument: None };
                self.forward(inner, call)
            }
        }
    }

    pub(super) fn instance_at(&self, handle: &Datum) -> Option<usize> {
        let place = handle.scalar().pointer()?.place();
        self.coroutines.instances.iter().rposition(|instance| instance.handle == place)
    }

    /// `llvm.coro.await.suspend.*` calls its wrapper. With a transfer, it resumes what that returns.
    pub(super) fn await_suspend(
        &mut self,
        frame: &mut Frame,
        transfers: bool,
        call: &Call<'_>,
    ) -> Result<Completion> {
        let [_, handle, wrapper] = call.arguments else { return Err(Stop::invalid()) };
        let inner = Forwarded {
            callee: self.callee_at(wrapper)?,
            arguments: &call.arguments[..2],
            result: if transfers { handle.ty } else { call.data.ty },
            first_argument: None,
        };
        let next = match self.forward(inner, call)? {
            Completion::Returns(next) if transfers => next,
            completion => return Ok(completion),
        };
        // The transfer is outside the reach of an `invoke`, and only the ramp goes on after it.
        let completion = self.resume_from(frame, &next, false, call)?;
        if matches!(completion, Completion::Unwinds(_))
            || frame.part.is_some_and(|it| !it.is_ramp())
        {
            frame.mark_suspended();
            frame.ending = Some(completion);
        }
        Ok(Completion::Returns(Datum::VOID))
    }
}
