//! Carries out what was chosen for an unknown callee: its writes, and how it ends.

use ir::Access;

use super::exception_type;
use crate::datum::{Datum, Lanes};
use crate::input::{Ending, Place};
use crate::library::Library;
use crate::machine::Machine;
use crate::machine::call::Call;
use crate::machine::script::Answer;
use crate::memory::{Cell, Initial, Kind, Object};
use crate::run::Completion;
use crate::stop::{Result, Stop};
use crate::taint::Taint;
use crate::trace::Slot;
use crate::value::{ObjectId, Pointer, Scalar};
use crate::verdict::{Callee, Side};

impl Machine<'_, '_> {
    pub(super) fn play(
        &mut self,
        answer: &Answer,
        library: Option<Library>,
        call: &Call<'_>,
    ) -> Result<Completion> {
        self.taint |= answer.taint;
        // The result of an event is given, whatever the arguments depend on.
        if answer.writes_hidden_state {
            self.taint = answer.taint;
        }
        self.epoch += u32::from(answer.writes_hidden_state);
        let is_checked = self.side == Side::After && library.is_none();
        if is_checked && answer.writes_hidden_state {
            let effects =
                self.activations.iter().map(|it| it.effects).chain([call.contract.effects]);
            if !effects.into_iter().all(|it| it.inaccessible.contains(Access::WRITE)) {
                return Err(Stop::broken("memory"));
            }
        }
        for write in &answer.writes {
            let Some(pointer) = self.place(write.place, call) else { continue };
            if let Place::Argument { index, .. } = write.place
                && is_checked
                && !call.contract.access_through(index).contains(Access::WRITE)
            {
                return Err(Stop::broken("readonly"));
            }
            let (size, taint) = (write.bytes.len() as u64, self.taint - Taint::UNDEF);
            self.spend(write.bytes.len() / 16)?;
            if self
                .object(pointer.object)
                .is_ok_and(|it| !it.is_constant && it.holds(pointer.offset, size))
            {
                if self.side == Side::Before {
                    self.check_promises(pointer, size, Access::WRITE, call.notes)?;
                }
                let cells: Vec<_> =
                    write.bytes.iter().map(|&byte| Cell { taint, ..byte.into() }).collect();
                self.write(pointer, &cells)?;
            }
        }
        let ty = if answer.ending == Ending::Unwinds { exception_type() } else { call.data.ty };
        let mut result = self.reshaped(Datum::new(ty, answer.result.clone()), ty)?;
        result.taint = self.taint - Taint::UNDEF;
        if let Some(call) = answer.index {
            result.node =
                self.trace_input(ty, &result.lanes, |lane| Slot::Result { call, lane })?;
            if self.side == Side::After {
                self.last_throwing_call = Some(call);
                self.log
                    .calls
                    .resize(self.log.calls.len().max(call + 1), (Callee::VolatileLoad, ty));
            }
        }
        match (answer.ending, answer.returned_argument) {
            (Ending::Unwinds, _) => Ok(Completion::Unwinds(result)),
            (Ending::NeverReturns, _) => {
                let will_return =
                    call.contract.will_return || self.activations.iter().any(|it| it.will_return);
                Err(if will_return && is_checked {
                    Stop::broken("willreturn")
                } else {
                    Stop::NeverReturns
                })
            }
            (Ending::Returns, Some(index)) => {
                call.arguments.get(index).cloned().map(Completion::Returns).ok_or(Stop::Diverged)
            }
            (Ending::Returns, None) if answer.is_fresh => {
                Ok(Completion::Returns(self.fresh_result(result)?))
            }
            (Ending::Returns, None) => Ok(Completion::Returns(result)),
        }
    }

    /// LLVM treats what a `noalias` result points to as an allocation of the caller's.
    fn fresh_result(&mut self, result: Datum) -> Result<Datum> {
        let Some(source @ Pointer { object: ObjectId::Input(_), .. }) = result.scalar().pointer()
        else {
            return Ok(result);
        };
        let (bounds, _) = self.extent(source.object)?;
        let align = 1 << self.world.address(source).unwrap_or(1).trailing_zeros().min(12);
        let bounds =
            bounds.start.saturating_sub(source.offset)..bounds.end.saturating_sub(source.offset);
        self.note_need(source.plus(bounds.start), bounds.end.abs_diff(bounds.start), align, true);
        let pointer = self.add_local(Object {
            align,
            ..Object::new(Kind::Heap, bounds, Initial::Input(source.place()))
        });
        Ok(Datum { lanes: Lanes::One(Scalar::Pointer(pointer)), ..result })
    }
}
