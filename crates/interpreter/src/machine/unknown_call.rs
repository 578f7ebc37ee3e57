//! Calls of functions whose bodies are elsewhere.
//!
//! The interpreter plays one callee out of all that the attributes allow. A call with side effects
//! is an event, which both runs must have in the same order. Any other callee is a made-up function
//! of its arguments and of the memory that it reads, so a pass may move, merge or drop its calls.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use fastrand::Rng;
use ir::{Access, MemoryEffects, Opcode, Type, TypeKind};
use rustc_hash::FxHasher;

use super::Machine;
use super::call::Call;
use super::control::is_volatile_assembly;
use super::script::{Answer, Mode};
use crate::datum::{Datum, Lanes};
use crate::input::{self, Ending, Place, Write};
use crate::library::Library;
use crate::memory::{Cell, Initial, Kind, Life, Object};
use crate::program::Promises;
use crate::run::{Completion, Event, Passed};
use crate::stop::{Result, Stop};
use crate::taint::Taint;
use crate::trace::{NodeId, Slot};
use crate::value::{Byte, ObjectId, Pointer, Scalar};
use crate::verdict::{Callee, Side};
use crate::world::Hint;
use crate::world::sampler::pick;

/// After so many events a callee does not return, which ends an endless loop of calls.
const MAX_EVENTS: usize = 100;
/// How far a callee writes behind a pointer into the function's own memory, and into any other.
const LOCAL_WINDOW: u64 = 256;
const SHARED_WINDOW: u64 = 32;

/// What a callee may do, given its own attributes and those of the calls under way.
#[derive(Clone, Copy)]
struct Freedom {
    effects: MemoryEffects,
    may_unwind: bool,
    /// An `invoke` is there to catch the exception.
    is_caught: bool,
    may_stay: bool,
    /// Metadata says what it does not alias, so it keeps away from memory altogether.
    is_confined: bool,
}

impl Machine<'_, '_> {
    pub(super) fn call_unknown(
        &mut self,
        callee: Callee,
        library: Option<Library>,
        call: &Call<'_>,
    ) -> Result<Completion> {
        let freedom = self.freedom(&callee, library, call);
        let mode = self.mode(&callee, call, freedom);
        if let Callee::Named(name) = callee
            && library.is_none()
            && self.world.programs[0].module.global(name).is_none()
        {
            self.taint_run(Taint::PROMISE, format_args!("`@{name}`, which the pass added"));
        }
        for (index, (argument, promises)) in
            call.arguments.iter().zip(&call.contract.parameters).enumerate()
        {
            let is_used =
                !call.contract.access_through(index).is_empty() && promises.by_value.is_none();
            if call.is_tail() && is_used && self.is_on_own_stack(argument, call) {
                return Err(Stop::broken("tail"));
            }
            self.overwrite_initialized(argument, promises)?;
        }
        self.spend(4)?;
        let answer = match mode.is_event {
            true => self.event(callee, library, call, freedom)?,
            false => self.answer_without_event(callee, library, call, freedom, mode)?,
        };
        let completion = self.play(&answer, library, call)?;
        self.forget_dead_arguments(call.contract, call.arguments, &completion)?;
        Ok(completion)
    }

    pub(super) fn is_on_own_stack(&mut self, argument: &Datum, call: &Call<'_>) -> bool {
        let pointer = argument.scalar().pointer().filter(|_| argument.ty.is_pointer());
        pointer.is_some_and(|it| {
            self.object(it.object).is_ok_and(|it| it.kind == Kind::Stack(call.frame))
        })
    }

    fn freedom(&self, callee: &Callee, library: Option<Library>, call: &Call<'_>) -> Freedom {
        let contract = call.contract;
        let mut effects = contract.effects;
        if contract.writes_only_errno {
            effects.other -= Access::WRITE;
        }
        match (callee, library) {
            (Callee::Output(_), _) => {
                (effects.argument, effects.other) = (Access::empty(), Access::empty())
            }
            (_, Some(Library::Output(_))) => {
                (effects.argument, effects.other) = (Access::READ, Access::empty())
            }
            (_, Some(Library::Pure | Library::Like(_) | Library::Float(_))) => {
                effects = MemoryEffects::default()
            }
            _ => {}
        }
        let is_ordinary = library.is_none() && !matches!(callee, Callee::Assembly(_));
        let mut may_unwind = is_ordinary && !contract.no_unwind;
        let mut is_caught = call.data.opcode == Opcode::Invoke;
        let mut may_stay = !contract.will_return
            && (contract.no_return || matches!(library, None | Some(Library::Output(_))));
        for activation in self.activations.iter().rev() {
            effects.inaccessible &= activation.effects.inaccessible;
            effects.other &= activation.effects.other;
            may_unwind &= is_caught || !activation.no_unwind;
            may_stay &= !activation.will_return;
            is_caught |= activation.site.is_invoke;
        }
        let is_confined = call.notes.restricts_aliasing()
            || call.notes.invariance.is_some()
            || self.has_inherited_metadata();
        Freedom { effects, may_unwind, is_caught, may_stay, is_confined }
    }

    fn mode(&mut self, callee: &Callee, call: &Call<'_>, freedom: Freedom) -> Mode {
        let (effects, function) = (freedom.effects, call.routine.function());
        let pointers =
            || call.arguments.iter().enumerate().filter(|(_, it)| it.ty.scalar().is_pointer());
        let access = |index| call.contract.access_through(index) & effects.argument;
        let is_constant = |argument: &Datum| match argument.scalar().pointer().map(|it| it.object) {
            Some(ObjectId::Global(name)) => {
                self.world.header(name).is_some_and(|it| it.is_constant)
            }
            _ => false,
        };
        let writes_arguments =
            pointers().any(|(index, it)| access(index).contains(Access::WRITE) && !is_constant(it));
        let reads = |kind: Access| kind.contains(Access::READ) && !freedom.is_confined;
        let read = pointers().filter(|&(index, _)| index < 64 && reads(access(index)));
        let own = Mode {
            is_event: (effects.inaccessible | effects.other).contains(Access::WRITE)
                || writes_arguments && (freedom.may_stay || freedom.may_unwind)
                || call.contract.no_return
                || is_volatile_assembly(function, function.operand(call.inst, 0)),
            reads_hidden_state: reads(effects.inaccessible),
            reads_globals: reads(effects.other),
            read_arguments: read.map(|(index, _)| 1 << index).sum(),
        };
        let known = self.script.modes.entry(callee.clone()).or_default();
        if self.side == Side::Before && !known.contains(&own) {
            known.push(own);
        }
        let (first, is_settled) =
            (known.first().copied(), known.iter().all(|it| it.is_event) || known.len() == 1);
        if is_settled {
            return first.unwrap_or(own);
        }
        self.taint_run(Taint::PROMISE, "a function whose effects differ from call to call");
        own
    }

    fn event(
        &mut self,
        callee: Callee,
        library: Option<Library>,
        call: &Call<'_>,
        freedom: Freedom,
    ) -> Result<Rc<Answer>> {
        let (number, effects) = (self.log.events.len(), freedom.effects);
        let mut arguments = Vec::new();
        for (index, (argument, promises)) in
            call.arguments.iter().zip(&call.contract.parameters).enumerate()
        {
            let copied = self.copied_size(promises)?;
            let is_read = (call.contract.access_through(index) & effects.argument)
                .contains(Access::READ)
                && !freedom.is_confined
                && argument
                    .scalar()
                    .pointer()
                    .is_some_and(|it| self.may_access(it, 1, Access::READ));
            let reads = copied.unwrap_or_else(|| if is_read { self.room(argument) } else { 0 });
            if let Some(pointer) = argument.scalar().pointer().filter(|_| reads > 0) {
                copied.inspect(|&size| self.note_need(pointer, size, promises.align, false));
                self.expose(pointer.object)?;
            }
            self.expose_all(&argument.lanes)?;
            arguments.push(Passed { datum: argument.clone(), reads, is_copied: copied.is_some() });
        }
        let mut memory = self.snapshot();
        self.spend(memory.len())?;
        for view in &mut memory {
            // A `tail` call, or one within it, cannot see the stack of the frame that made it.
            let kind = self.object(view.object)?.kind;
            let mut tail_callers = self
                .activations
                .iter()
                .filter_map(|it| it.site.tail_of)
                .chain(call.is_tail().then_some(call.frame));
            view.is_hidden |= tail_callers.any(|frame| kind == Kind::Stack(frame));
        }
        let is_output = matches!(library, Some(Library::Output(_)));
        let is_removable = !effects.inaccessible.contains(Access::WRITE)
            && !freedom.may_stay
            && !freedom.may_unwind;
        let is_known = library.is_some() && !is_output || is_removable && !call.contract.no_return;
        if is_known || is_output {
            self.log.sources.add(Taint::GUESS, format_args!("what {callee} does"));
        }
        self.log.events.push(Event {
            callee: callee.clone(),
            arguments,
            memory,
            reads_everything: effects.other.contains(Access::READ) && !freedom.is_confined,
            is_known,
            is_output,
            may_stay: freedom.may_stay.then_some(self.log.calls.len()),
            control: self.log.control,
            position: self.log.position,
        });
        if self.side == Side::Before {
            let answer = self.decide(callee.clone(), library, call, freedom, true)?;
            self.script.events.push(Some(Rc::new(answer)));
        }
        let answer = self.script.events.get(number).cloned().flatten();
        answer.filter(|answer| answer.callee == callee).ok_or(Stop::Diverged)
    }

    pub(super) fn record_volatile(&mut self, callee: Callee, operands: &[Datum]) -> Result<()> {
        if self.side == Side::Before {
            self.script.events.push(None);
        }
        let passed = |datum: &Datum| Passed { datum: datum.clone(), reads: 0, is_copied: false };
        let arguments = operands.iter().map(passed).collect();
        self.log.events.push(Event {
            callee,
            arguments,
            memory: Vec::new(),
            reads_everything: false,
            is_known: false,
            is_output: false,
            may_stay: None,
            control: self.log.control,
            position: self.log.position,
        });
        self.spend(4)
    }

    fn answer_without_event(
        &mut self,
        callee: Callee,
        library: Option<Library>,
        call: &Call<'_>,
        mut freedom: Freedom,
        mode: Mode,
    ) -> Result<Rc<Answer>> {
        let (key, is_exact) = self.observation(&callee, call, mode)?;
        if !is_exact || freedom.is_confined && freedom.effects != MemoryEffects::default() {
            self.taint_result(
                Taint::PROMISE,
                format_args!("what {callee} makes of values that the pass may change"),
            );
        }
        // Releases with typed pointers drop such calls without asking whether they return.
        freedom.may_stay &= !self.program.module.dialect().has_typed_pointers()
            && self.activations.iter().all(|it| !it.must_progress);
        if !self.taint.is_empty() {
            (freedom.may_stay, freedom.may_unwind) = (false, false);
        }
        let known = self.script.answers.get(&key).cloned();
        if known.is_none() || self.side == Side::Before {
            // A call that is not in the input must give the same when the input is replayed.
            let own = (self.side == Side::After)
                .then(|| std::mem::replace(&mut self.world.random, Rng::with_seed(key)));
            let answer = self.decide(callee, library, call, freedom, false)?;
            own.into_iter().for_each(|random| self.world.random = random);
            return Ok(self.script.answers.entry(key).or_insert(Rc::new(answer)).clone());
        }
        known.ok_or(Stop::Diverged)
    }

    /// A hash of what a callee without side effects sees, and whether that is all defined.
    fn observation(&mut self, callee: &Callee, call: &Call<'_>, mode: Mode) -> Result<(u64, bool)> {
        let (mut hasher, mut is_exact) = (FxHasher::default(), true);
        (callee, call.data.ty.erased(), mode.reads_hidden_state.then_some(self.epoch))
            .hash(&mut hasher);
        let mut bytes = Vec::new();
        for (index, (argument, promises)) in
            call.arguments.iter().zip(&call.contract.parameters).enumerate()
        {
            let is_read = index < 64 && mode.read_arguments >> index & 1 == 1;
            for lane in argument.lanes.iter() {
                is_exact &= lane.is_concrete();
                match lane.pointer() {
                    // An address that the pass may change cannot show in the result.
                    Some(it)
                        if self.world.is_movable(it.object)
                            || promises.by_value.is_some()
                            || self.script.coroutines.is_in_frame(it) => {}
                    Some(pointer) => self.world.address(pointer).hash(&mut hasher),
                    None => lane
                        .bits()
                        .map(|bits| Some(bits.low()))
                        .unwrap_or_default()
                        .hash(&mut hasher),
                }
            }
            if let Some(pointer) =
                argument.scalar().pointer().filter(|_| is_read && self.room(argument) > 0)
            {
                // The pass may have put a copy in the place of any object, so only the first byte is
                // sure to be the same.
                let cell = self.object(pointer.object)?.contents.cell(pointer.offset);
                if self.world.has_pure_callees_read() {
                    bytes.push((0, self.world.filled(cell)));
                }
            }
        }
        if mode.reads_globals {
            let is_public =
                |it: &ObjectId| matches!(it, ObjectId::Global(_)) && self.world.is_public(*it);
            for object in self.exposed.iter().copied().filter(is_public).collect::<Vec<_>>() {
                let contents = self.object(object)?.contents.clone();
                for offset in contents.stored_offsets(0..SHARED_WINDOW as i64) {
                    let [now, initial] = [&contents, &contents.pristine()]
                        .map(|it| self.world.filled(it.cell(offset)));
                    if now.byte != initial.byte {
                        bytes.push((
                            self.world.address(Pointer::new(object, offset)).unwrap_or(0),
                            now,
                        ));
                    }
                }
            }
        }
        bytes.sort_by_key(|&(address, _)| address);
        for (address, cell) in bytes {
            self.taint |= cell.taint;
            match cell.byte {
                Byte::Bits(bits) => (address, bits).hash(&mut hasher),
                _ => is_exact = false,
            }
        }
        Ok((hasher.finish(), is_exact))
    }

    /// Whether an unknown callee can make this access without breaking a promise.
    fn may_access(&mut self, pointer: Pointer, size: u64, access: Access) -> bool {
        let Ok(object) = self.object(pointer.object) else { return false };
        let range = pointer.offset..pointer.offset.saturating_add_unsigned(size);
        let is_writable = !object.is_constant && object.history.check_store(&range).is_ok();
        let (kind, is_there) =
            (object.kind, object.life == Life::Live && object.holds(pointer.offset, size));
        is_there
            && (access == Access::READ || is_writable)
            && !self.is_claimed_by_other(pointer)
            && self.forbidding_attribute(pointer, kind, access).is_none()
    }

    /// Takes the input's entry for this call, or makes one up, and keeps what the call may do of it.
    fn decide(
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

    fn place(&self, place: Place, call: &Call<'_>) -> Option<Pointer> {
        match place {
            Place::Argument { index, offset } => {
                Some(call.arguments.get(index)?.scalar().pointer()?.plus(offset))
            }
            Place::Memory(pointer) => Some(pointer),
        }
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

    fn play(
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

    /// A variadic callee reads its arguments through a list that is made up, as a function of them.
    pub(super) fn note_variadic_arguments(&mut self, frame: u32, arguments: &[Datum]) {
        let mut hasher = FxHasher::default();
        let (mut taint, lanes) = (Taint::empty(), arguments.iter().flat_map(|it| it.lanes.iter()));
        for lane in lanes {
            match lane {
                Scalar::Bits(bits) => Some(bits.low()).hash(&mut hasher),
                Scalar::Pointer(it)
                    if self.world.is_movable(it.object)
                        || self.script.coroutines.is_in_frame(*it) => {}
                Scalar::Pointer(pointer) => self.world.address(*pointer).hash(&mut hasher),
                _ => taint |= Taint::PROMISE,
            }
        }
        arguments.iter().for_each(|argument| taint |= argument.taint - Taint::UNDEF);
        self.variadic.insert(frame, (hasher.finish(), taint));
    }

    /// The bytes that `llvm.va_start` writes.
    pub(super) fn variadic_list(&mut self, frame: u32, size: u64) -> Vec<Cell> {
        let (key, taint) = self.variadic.get(&frame).copied().unwrap_or_default();
        if taint.contains(Taint::PROMISE) {
            self.log.sources.add(Taint::PROMISE, "an undefined variadic argument");
        }
        let next = Pointer::new(
            ObjectId::Absolute(u32::MAX),
            64 * self.script.variadic_lists.len() as i64,
        );
        let source = *self.script.variadic_lists.entry(key).or_insert(next);
        let cell =
            |offset| Cell { byte: Byte::Input(source.plus(offset)), taint, node: NodeId::NONE };
        (0..size as i64).map(cell).collect()
    }
}

fn exception_type() -> Type {
    Type::new(TypeKind::Struct { packed: false, fields: &[Type::PTR, Type::I32] })
}
