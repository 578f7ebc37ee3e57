//! Calls of functions whose bodies are elsewhere.
//!
//! The interpreter plays one callee out of all that the attributes allow. A call with side effects
//! is an event, which both runs must have in the same order. Any other callee is a made-up function
//! of its arguments and of the memory that it reads, so a pass may move, merge or drop its calls.

mod decide;
mod play;

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use fastrand::Rng;
use ir::{Access, Intrinsic, LibraryClass, MemoryEffects, Name, Opcode, Type, TypeKind};
use rustc_hash::FxHasher;

use super::Machine;
use super::access::Site;
use super::call::Call;
use super::control::is_volatile_assembly;
use super::script::{Answer, Mode};
use crate::Scope;
use crate::callers::is_broker;
use crate::datum::Datum;
use crate::input::Place;
use crate::library::Library;
use crate::memory::{Kind, Life};
use crate::program::Program;
use crate::run::{Completion, Event, Passed};
use crate::stop::{Result, Stop};
use crate::taint::Taint;
use crate::value::{Byte, ObjectId, Pointer};
use crate::verdict::{Callee, Side};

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
            // The call makes the copy, whether or not the callee looks at it.
            if let Some(size @ 1..) = self.copied_size(promises)? {
                self.reach(Site::new(argument, 1, call.notes), size, Access::READ)?;
            }
            self.overwrite_initialized(argument, promises)?;
        }
        if let (&Callee::Named(name), Some(Library::Other)) = (&callee, library)
            && self.has_known_effects(name, call)
        {
            self.taint_run(Taint::GUESS, format_args!("what {callee} does"));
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

    /// Whether LLVM knows more of a call than its result, so that the code around it may change:
    /// which bytes it overwrites, which it needs to be there, or what holds once it has returned.
    fn has_known_effects(&self, name: Name, call: &Call<'_>) -> bool {
        let known = match LibraryClass::of(name.as_str()) {
            _ if name.is_intrinsic() => Access::all(),
            Some(LibraryClass::Other) => Access::WRITE,
            _ => Access::empty(),
        };
        let is_accessed = |(index, argument): (usize, &Datum)| {
            argument.ty.scalar().is_pointer()
                && call.contract.access_through(index).intersects(known)
                && !self.points_to_constant(argument)
        };
        name.intrinsic() == Some(Intrinsic::Guard)
            || call.arguments.iter().enumerate().any(is_accessed)
    }

    fn points_to_constant(&self, argument: &Datum) -> bool {
        match argument.scalar().pointer().map(|it| it.object) {
            Some(ObjectId::Global(name)) => {
                self.world.header(name).is_some_and(|it| it.is_constant)
            }
            _ => false,
        }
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
        let writes_arguments = pointers().any(|(index, it)| {
            access(index).contains(Access::WRITE) && !self.points_to_constant(it)
        });
        let reads = |kind: Access| kind.contains(Access::READ) && !freedom.is_confined;
        let read = pointers().filter(|&(index, _)| index < 64 && reads(access(index)));
        let own = Mode {
            is_event: (effects.inaccessible | effects.other).contains(Access::WRITE)
                || writes_arguments && (freedom.may_stay || freedom.may_unwind)
                || call.contract.no_return
                || is_volatile_assembly(function, function.operand(call.inst, ir::Call::CALLEE)),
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
        // A module pass may drop an argument that the callback does not use.
        let Program { brokers, document, .. } = self.program;
        let is_broker = self.world.scope == Scope::Module
            && matches!(callee, Callee::Named(it) if brokers.get(it, || is_broker(document, it)));
        let is_known = library.is_some() && !is_output
            || is_removable && !call.contract.no_return
            || is_broker;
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

    fn place(&self, place: Place, call: &Call<'_>) -> Option<Pointer> {
        match place {
            Place::Argument { index, offset } => {
                Some(call.arguments.get(index)?.scalar().pointer()?.plus(offset))
            }
            Place::Memory(pointer) => Some(pointer),
        }
    }
}

fn exception_type() -> Type {
    Type::new(TypeKind::Struct { packed: false, fields: &[Type::PTR, Type::I32] })
}
