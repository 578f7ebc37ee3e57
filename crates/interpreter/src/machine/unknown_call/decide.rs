//! Chooses what an unknown callee does in one call: what the input says, or else something made up.

use ir::Access;

use super::{Freedom, LOCAL_WINDOW, MAX_EVENTS, SHARED_WINDOW, exception_type};
use crate::datum::Datum;
use crate::input::{self, Ending, Place, Write};
use crate::library::Library;
use crate::machine::Machine;
use crate::machine::call::Call;
use crate::machine::script::Answer;
use crate::program::Promises;
use crate::stop::Result;
use crate::taint::Taint;
use crate::trace::Slot;
use crate::value::{Byte, ObjectId, Pointer};
use crate::verdict::{Callee, Side};
use crate::world::Hint;
use crate::world::sampler::pick;

impl Machine<'_, '_> {
    /// Takes the input's entry for this call, or makes one up, and keeps what the call may do of it.
    pub(super) fn decide(
        &mut self,
        callee: Callee,
        library: Option<Library>,
        call: &Call<'_>,
        freedom: Freedom,
        is_event: bool,
    ) -> Result<Answer> {
        let name = if let Callee::Named(name) = callee { Some(name) } else { None };
        let index = (self.side == Side::Before).then_some(self.log.calls.len());
        let given = index.and_then(|index| self.world.input.calls.get(index));
        let mut entry = match given {
            Some(entry) if entry.callee.is_none() || entry.callee == name => entry.clone(),
            _ => {
                self.script.has_replaced_call |= given.is_some();
                input::Call { callee: name, ..self.make_up_call(call, freedom, index.is_some()) }
            }
        };
        let is_last = call.contract.no_return || is_event && self.log.events.len() > MAX_EVENTS;
        entry.ending = match entry.ending {
            Ending::Unwinds if freedom.may_unwind => Ending::Unwinds,
            ending if freedom.may_stay && (is_last || ending == Ending::NeverReturns) => {
                Ending::NeverReturns
            }
            _ if call.contract.no_return && freedom.may_unwind => Ending::Unwinds,
            _ => Ending::Returns,
        };
        let plain = Promises::default();
        let (ty, promises) = match entry.ending {
            Ending::Unwinds => (exception_type(), &plain),
            _ => (call.data.ty, &call.contract.result),
        };
        let shape = self.program.shape(ty)?;
        if !shape.fits(&entry.result) {
            let is_often_zero =
                call.data.result.is_some_and(|it| call.routine.nullable.contains(it));
            let hint =
                Hint { promises, is_often_zero: is_often_zero && entry.ending == Ending::Returns };
            entry.result =
                shape.leaves.iter().map(|&leaf| self.world.make_up(leaf, hint, None)).collect();
        }
        entry.writes.retain(|write| self.may_write(write, call, freedom));
        if let Some(index) = index {
            self.log.calls.push((callee.clone(), ty));
            match self.world.input.calls.get_mut(index) {
                Some(known) => *known = entry.clone(),
                None => self.world.input.calls.push(entry.clone()),
            }
            if freedom.may_unwind {
                self.last_throwing_call = Some(index);
            }
        }
        let mut returned = call
            .arguments
            .iter()
            .zip(&call.contract.parameters)
            .map(|(it, promises)| (it.ty, promises.is_returned));
        let returned_argument =
            returned.clone().position(|(ty, is_returned)| is_returned && ty.matches(call.data.ty));
        if returned_argument.is_none() && returned.any(|(_, is_returned)| is_returned) {
            self.taint_run(Taint::PROMISE, "a `returned` argument of another type than the result");
        }
        let is_guess = library.is_some_and(|it| !matches!(it, Library::Output(_)))
            || call.contract.allocator.size.is_some();
        if is_guess {
            self.log.sources.add(Taint::GUESS, format_args!("what {callee} does"));
        }
        Ok(Answer {
            callee,
            index,
            writes: entry.writes,
            writes_hidden_state: is_event && freedom.effects.inaccessible.contains(Access::WRITE),
            ending: entry.ending,
            result: entry.result,
            is_fresh: call.contract.result.no_alias,
            returned_argument,
            taint: if is_guess { Taint::GUESS } else { Taint::empty() },
        })
    }

    fn may_write(&mut self, write: &Write, call: &Call<'_>, freedom: Freedom) -> bool {
        let allowed = match write.place {
            Place::Argument { index, .. }
                if call.contract.parameters.get(index).is_none_or(|it| it.by_value.is_some()) =>
            {
                return false;
            }
            Place::Argument { index, .. } => {
                call.contract.access_through(index) & freedom.effects.argument
            }
            Place::Memory(pointer) if self.world.is_public(pointer.object) => {
                // What is passed as an argument is not other memory.
                let is_passed = |it: &Datum| {
                    it.scalar().pointer().is_some_and(|it| it.object == pointer.object)
                };
                let mut passed =
                    call.arguments.iter().enumerate().filter(|(_, it)| is_passed(it)).peekable();
                match passed.peek() {
                    Some(_) => passed.fold(freedom.effects.argument, |all, (it, _)| {
                        all & call.contract.access_through(it)
                    }),
                    None => freedom.effects.other,
                }
            }
            Place::Memory(_) => return false,
        };
        let size = write.bytes.len() as u64;
        allowed.contains(Access::WRITE)
            && !freedom.is_confined
            && self
                .place(write.place, call)
                .is_some_and(|it| self.may_access(it, size, Access::WRITE))
    }

    /// A call that only the function after makes is a plain one.
    fn make_up_call(
        &mut self,
        call: &Call<'_>,
        freedom: Freedom,
        is_original: bool,
    ) -> input::Call {
        let mut places = Vec::new();
        for (index, argument) in call.arguments.iter().enumerate() {
            // Some targets have address spaces that are constant.
            let alloca_space = self.program.module.data_layout().alloca_address_space;
            let is_writable = [Some(0), Some(alloca_space)].contains(&argument.ty.address_space())
                && (call.contract.access_through(index) & freedom.effects.argument)
                    .contains(Access::WRITE);
            let Some(pointer) = argument.scalar().pointer().filter(|_| is_writable) else {
                continue;
            };
            let window = match pointer.object {
                ObjectId::Local(_) => LOCAL_WINDOW,
                _ if self.world.one_in(3) => SHARED_WINDOW,
                _ => 0,
            };
            places.push((Place::Argument { index, offset: 0 }, self.room(argument).min(window)));
        }
        if freedom.effects.other.contains(Access::WRITE) && self.world.one_in(3) {
            let slots = &self.log.steering.trace.slots;
            let loaded = slots.iter().rev().take(8).filter_map(|(slot, leaf)| match slot {
                Slot::Memory(place) => Some((*place, leaf.size() as u64)),
                _ => None,
            });
            let stored = self.exposed.iter().rev().take(4).filter_map(|id| {
                let offset =
                    self.outside.get(id)?.contents.stored_offsets(i64::MIN..i64::MAX).next()?;
                Some((Pointer::new(*id, offset), 1))
            });
            let used: Vec<_> = loaded.chain(stored).collect();
            let chosen = pick(&mut self.world.random, &used);
            places.extend(chosen.map(|(place, size)| (Place::Memory(place), size)));
        }
        places.retain(|&(_, size)| size > 0 && is_original);
        let source = (!places.is_empty()).then(|| self.world.fresh_source());
        let writes = places.into_iter().zip(0..).filter_map(|((place, size), number)| {
            let start = source?.plus(number * 2 * LOCAL_WINDOW as i64);
            Some(Write {
                place,
                bytes: (0..size as i64).map(|it| Byte::Input(start.plus(it))).collect(),
            })
        });
        let chances = if call.contract.no_return {
            2
        } else if freedom.is_caught {
            8
        } else {
            24
        };
        let ending = match () {
            () if is_original && freedom.may_unwind && self.world.one_in(chances) => {
                Ending::Unwinds
            }
            () if is_original && freedom.may_stay && self.world.one_in(48) => Ending::NeverReturns,
            () => Ending::Returns,
        };
        input::Call { callee: None, ending, result: Vec::new(), writes: writes.collect() }
    }
}
