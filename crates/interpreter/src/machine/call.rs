//! Calls, and the promises that attributes make across them.

use std::rc::Rc;

use ir::{Access, Flags, GlobalKind, Inst, InstData, Name, Opcode, Type, ValueKind};

use super::Machine;
use super::access::Site;
use super::activation::CallSite;
use super::control::Frame;
use crate::cause::Instruction;
use crate::datum::{Datum, Lanes};
use crate::library::{self, Library};
use crate::memory::{Cell, Kind, Life};
use crate::program::{Contract, Notes, Program, Promises, Routine};
use crate::run::Completion;
use crate::shape::Leaf;
use crate::stop::{Result, Stop};
use crate::taint::Taint;
use crate::value::{Byte, ObjectId, Pointer, Scalar};
use crate::verdict::{Callee, Side, Undefined};

/// Calls are run by recursion, so this bounds the stack.
pub(super) const MAX_DEPTH: usize = 32;

/// A call that is being made.
#[derive(Clone, Copy)]
pub(super) struct Call<'a> {
    pub(super) routine: &'a Routine,
    pub(super) inst: Inst,
    pub(super) data: &'a InstData,
    /// The number of the caller's frame.
    pub(super) frame: u32,
    pub(super) contract: &'a Contract,
    pub(super) notes: &'a Notes,
    pub(super) arguments: &'a [Datum],
}

impl Call<'_> {
    pub(super) fn instruction(&self) -> Instruction {
        Instruction { function: self.routine.name, inst: self.inst }
    }

    pub(super) fn is_tail(&self) -> bool {
        self.data.flags.intersects(Flags::TAIL | Flags::MUSTTAIL)
    }
}

impl<'a> Machine<'_, 'a> {
    /// `operands` are the callee and the arguments.
    pub(super) fn call(
        &mut self,
        frame: &mut Frame,
        routine: &Routine,
        inst: Inst,
        operands: &mut [Datum],
    ) -> Result<Completion> {
        let function = routine.function();
        let (data, notes) = (&function[inst], routine.notes(self.program, inst));
        let (target, arguments) = operands.split_first_mut().ok_or_else(Stop::invalid)?;
        let callee = match function.kind(function.operand(inst, ir::Call::CALLEE)) {
            ValueKind::Assembly(assembly) => Callee::Assembly(assembly.constraints.clone()),
            _ => self.callee_at(target)?,
        };
        let name = if let Callee::Named(name) = callee { Some(name) } else { None };
        let other = self.world.programs.iter().find(|it| !std::ptr::eq(*it, self.program));
        let contract =
            routine.call_contract([self.program, other.unwrap_or(self.program)], inst, name);
        let library =
            name.and_then(|name| self.program.libraries.get(name, || library::classify(name)));
        if contract.no_return && routine.name == self.options.subject {
            self.log.finished.insert(data.block);
        }
        // LLVM annotates the calls of functions that it knows with what it knows.
        let is_trusted = self.side == Side::After && library.is_some();
        if !is_trusted {
            self.constrain_arguments(&contract, arguments)?;
        }
        self.note_unchecked(&contract);
        if !data.bundles.is_empty() {
            self.check_bundles(frame, routine, inst)?;
        }
        let call = Call {
            routine,
            inst,
            data,
            frame: frame.number,
            contract: &contract,
            notes,
            arguments,
        };
        let mut played = None;
        if let Some(intrinsic) = name.and_then(Name::intrinsic) {
            played = match self.coroutine_intrinsic(frame, intrinsic, &call)? {
                None => self.collector_intrinsic(frame, intrinsic, &call)?,
                some => some,
            };
        } else if function.header.gc.is_some() {
            played = self.call_under_collector(&callee, &call)?;
        }
        let completion = match (played, name) {
            (Some(completion), _) => completion,
            (None, Some(name)) if name.is_intrinsic() => self.call_intrinsic(name, &call)?,
            (None, Some(name)) => self.call_named(name, library, &call)?,
            (None, None) => self.call_unknown(callee, None, &call)?,
        };
        let mut completion =
            if is_trusted { completion } else { self.complete(&contract, completion)? };
        if let Completion::Returns(result) = &mut completion {
            self.apply_float_flags(data.flags, result)?;
        }
        Ok(completion)
    }

    pub(super) fn note_unchecked(&mut self, contract: &Contract) {
        if let Some(kind) = contract.unchecked {
            self.taint_run(Taint::PROMISE, format_args!("`{kind}`"));
        }
    }

    pub(super) fn callee_at(&mut self, address: &Datum) -> Result<Callee> {
        self.log.control |= address.taint - Taint::UNDEF;
        if let Some(name) = self.coroutines.intrinsic_at(address) {
            return Ok(Callee::Named(name));
        }
        let pointer = match address.scalar() {
            Scalar::Pointer(pointer) => pointer.place(),
            Scalar::Poison | Scalar::Undef => return Err(Undefined::InvalidCallee.into()),
            _ => return Err(Stop::undecided("calls an unspecified address")),
        };
        let is_function =
            |name: Name| self.world.header(name).is_none_or(|it| it.kind == GlobalKind::Function);
        match pointer.object {
            ObjectId::Global(name) if pointer.offset == 0 && is_function(name) => {
                Ok(Callee::Named(name))
            }
            ObjectId::Null if !self.environment.is_null_valid => {
                self.suggest_repair(address.node, 1 << 20);
                Err(Undefined::InvalidCallee.into())
            }
            ObjectId::Input(_) | ObjectId::Absolute(_) | ObjectId::Null => {
                Ok(Callee::Indirect(pointer))
            }
            _ => Err(Stop::undecided("calls something that is not a function of the module")),
        }
    }

    /// The module with the body that a call of `name` runs. The module after may have dropped one
    /// that was only there to be inlined.
    fn body_of(&self, name: Name) -> Option<&'a Program<'a>> {
        let [original, _] = self.world.programs;
        let is_defined =
            |program: &Program<'_>| program.module.global(name).map(|it| it.is_definition);
        match (is_defined(original), is_defined(self.program)) {
            (Some(false), _) => None,
            (_, Some(true)) => Some(self.program),
            (Some(true), _) => Some(original),
            (None, _) => None,
        }
    }

    pub(super) fn call_named(
        &mut self,
        name: Name,
        library: Option<Library>,
        call: &Call<'_>,
    ) -> Result<Completion> {
        let header = self
            .program
            .module
            .global(name)
            .or(self.world.header(name))
            .ok_or_else(Stop::invalid)?;
        let is_well_typed = header.value_type.matches(call.data.subject_type);
        let Some(program) = self.body_of(name) else {
            if !is_well_typed {
                self.taint_run(
                    Taint::PROMISE,
                    format_args!("a call of `@{name}` with another type than its own"),
                );
            } else if header.convention != call.data.convention {
                self.undefined_before_only(Undefined::MismatchedCall)?;
            } else if let Some(completion) = self.call_library(name, library, call)? {
                return Ok(completion);
            }
            return self.call_unknown(Callee::Named(name), library, call);
        };
        if !is_well_typed || header.convention != call.data.convention {
            return Err(Undefined::MismatchedCall.into());
        }
        let allocator = call.contract.allocator;
        if library.is_some() || allocator.allocates || allocator.reallocates || allocator.frees {
            self.taint_run(Taint::GUESS, format_args!("what LLVM knows of `@{name}`"));
        }
        if call.notes.tbaa.is_some() || call.notes.invariance.is_some() {
            self.taint_run(Taint::PROMISE, "aliasing metadata on a call");
        }
        let site = CallSite {
            is_invoke: call.data.opcode == Opcode::Invoke,
            tail_of: call.is_tail().then_some(call.frame),
            scopes: call.notes.scopes.clone(),
            is_parallel: call.notes.is_parallel,
        };
        self.enter(program, &program.routine(name)?, call.contract, call.arguments, Some(site))
    }

    /// `None` if the function has no model, or is not called as the model needs.
    fn call_library(
        &mut self,
        name: Name,
        library: Option<Library>,
        call: &Call<'_>,
    ) -> Result<Option<Completion>> {
        let result = match library {
            Some(Library::Heap(function)) => self.call_heap(function, call)?,
            Some(Library::Text(function)) => self.call_text(function, call)?,
            Some(Library::Like(intrinsic)) => self.float_intrinsic(intrinsic, call)?,
            Some(Library::Float(operation)) => self.float_call(operation, 2, call)?,
            Some(Library::Output(function)) => {
                return self.call_output(name, function, call).map(Some);
            }
            Some(Library::Pure | Library::Other) | None => self.call_allocator(call)?,
        };
        Ok(result.map(Completion::Returns))
    }

    /// How many bytes a `byval` argument passes.
    pub(super) fn copied_size(&self, promises: &Promises) -> Result<Option<u64>> {
        promises.by_value.map(|ty| Ok(self.program.layout(ty)?.size)).transpose()
    }

    /// Runs a function of `program`. `site` is `None` for a call from outside.
    pub(super) fn enter(
        &mut self,
        program: &'a Program<'a>,
        routine: &Rc<Routine>,
        contract: &Contract,
        arguments: &[Datum],
        site: Option<CallSite>,
    ) -> Result<Completion> {
        if self.activations.len() >= MAX_DEPTH {
            return Err(Stop::undecided("nests calls too deeply"));
        }
        let function = routine.function();
        self.log.routines.entry(routine.name).or_insert_with(|| routine.clone());
        self.spend(2 + function.values().len() / 64)?;
        self.frame_count += 1;
        let mut frame = Frame::new(routine, self.frame_count)?;
        let (first_local, mut passed) = (self.locals.len() as u32, arguments.to_vec());
        for (argument, promises) in passed.iter_mut().zip(&contract.parameters) {
            if let Some(size) = self.copied_size(promises)? {
                *argument = self.copy_argument(&mut frame, argument, promises, size)?;
            }
            self.overwrite_initialized(argument, promises)?;
        }
        if let Some(variadic) =
            passed.get(function.parameters.len()..).filter(|rest| !rest.is_empty())
        {
            self.note_variadic_arguments(frame.number, variadic);
        }
        self.activate(contract, &mut passed, frame.number, first_local, site.unwrap_or_default());
        let is_subject = routine.name == self.options.subject && self.subject_frame.is_none();
        if is_subject {
            self.subject_frame = Some((self.activations.len(), None));
        }
        for (&parameter, argument) in function.parameters.iter().zip(passed) {
            self.set(&mut frame, Some(parameter), argument);
        }
        let outer = (self.program, self.environment);
        (self.program, self.environment) = (program, routine.environment);
        let completion = self.walk(&mut frame)?;
        if let Completion::Returns(result) = &completion {
            self.check_returned_capture(result)?;
            self.check_returned_argument(contract, arguments, result)?;
        }
        (self.program, self.environment) = outer;
        self.deactivate();
        if is_subject {
            self.subject_frame = None;
        }
        self.leave_part(&mut frame)?;
        frame.allocas.iter().try_for_each(|&alloca| self.kill(alloca, Life::Popped))?;
        if !self.activations.is_empty() {
            self.forget_dead_arguments(contract, arguments, &completion)?;
        }
        Ok(completion)
    }

    fn copy_argument(
        &mut self,
        frame: &mut Frame,
        argument: &Datum,
        promises: &Promises,
        size: u64,
    ) -> Result<Datum> {
        let natural = promises
            .by_value
            .map_or(Ok(1), |ty| self.program.layout(ty).map(|it| it.preferred_align))?;
        let pointer = self.allocate(
            Kind::Stack(frame.number),
            size,
            promises.align.max(natural),
            Byte::Undef,
        )?;
        frame.allocas.push(pointer.object);
        let (copy, notes) = (Datum::new(argument.ty, Scalar::Pointer(pointer)), Notes::default());
        // Inlining copies with the alignment of the attribute, or passes the original itself.
        argument
            .scalar()
            .pointer()
            .inspect(|&it| self.note_need(it, size, promises.align.max(natural), false));
        self.copy(Site::new(&copy, 1, &notes), Site::new(argument, 1, &notes), size, false)?;
        Ok(copy)
    }

    /// What `initializes` promises to overwrite is as good as poison already.
    pub(super) fn overwrite_initialized(
        &mut self,
        argument: &Datum,
        promises: &Promises,
    ) -> Result<()> {
        let Some(pointer) = argument.scalar().pointer().filter(|_| self.side == Side::Before)
        else {
            return Ok(());
        };
        for range in &promises.initializes {
            let (start, size) =
                (pointer.plus(range.start), range.end.saturating_sub(range.start).max(0) as u64);
            self.spend(size as usize / 8)?;
            let object = self.object(start.object)?;
            if !object.holds(start.offset, size) || object.is_constant {
                return Err(Stop::broken("initializes"));
            }
            self.note_need(start, size, 1, true);
            self.write(start, &vec![Byte::Poison.into(); size as usize])?;
        }
        Ok(())
    }

    /// Nobody may look at what `dead_on_return` and `dead_on_unwind` point to.
    pub(super) fn forget_dead_arguments(
        &mut self,
        contract: &Contract,
        arguments: &[Datum],
        completion: &Completion,
    ) -> Result<()> {
        for (argument, promises) in arguments.iter().zip(&contract.parameters) {
            let is_dead = match completion {
                Completion::Returns(_) => promises.is_dead_on_return,
                Completion::Unwinds(_) => promises.is_dead_on_unwind,
            };
            let Some(pointer) =
                argument.scalar().pointer().filter(|_| is_dead && self.side == Side::Before)
            else {
                continue;
            };
            let contents = &mut self.object(pointer.object)?.contents;
            let stored: Vec<_> = contents.stored_offsets(pointer.offset..i64::MAX).collect();
            stored
                .into_iter()
                .for_each(|offset| contents.write(offset, &[Cell::from(Byte::Poison)]));
        }
        Ok(())
    }

    fn check_returned_argument(
        &self,
        contract: &Contract,
        arguments: &[Datum],
        result: &Datum,
    ) -> Result<()> {
        let returned = arguments.iter().zip(&contract.parameters).find(|(_, it)| it.is_returned);
        let differs =
            returned.is_some_and(|(argument, _)| match (argument.scalar(), result.scalar()) {
                (Scalar::Bits(a), Scalar::Bits(b)) => a != b,
                (Scalar::Pointer(a), Scalar::Pointer(b)) => a.place() != b.place(),
                _ => false,
            });
        if differs { Err(Stop::broken("returned")) } else { Ok(()) }
    }

    pub(super) fn constrain_arguments(
        &mut self,
        contract: &Contract,
        arguments: &mut [Datum],
    ) -> Result<()> {
        arguments
            .iter_mut()
            .zip(&contract.parameters)
            .try_for_each(|(it, promises)| self.constrain(promises, it))
    }

    /// Holds the end of a call to its contract.
    pub(super) fn complete(
        &mut self,
        contract: &Contract,
        mut completion: Completion,
    ) -> Result<Completion> {
        match &mut completion {
            Completion::Unwinds(_) if contract.no_unwind => return Err(Stop::broken("nounwind")),
            Completion::Returns(_) if contract.no_return => return Err(Stop::broken("noreturn")),
            Completion::Returns(result) => self.constrain(&contract.result, result)?,
            Completion::Unwinds(_) => {}
        }
        Ok(completion)
    }

    /// Makes poison, or undefined behaviour, of a value that breaks a promise.
    #[inline]
    pub(super) fn constrain(&mut self, promises: &Promises, datum: &mut Datum) -> Result<()> {
        if !promises.constrains_values() {
            return Ok(());
        }
        if promises.may_poison() {
            let shape = self.program.shape(datum.ty)?;
            datum.lanes = Lanes::build(shape.leaves.len(), |index| {
                let (leaf, lane) = (shape.leaves[index], datum.lanes.lane(index));
                Ok(match (self.admit(promises, leaf, lane), lane, self.side) {
                    (Some(true), ..)
                    | (_, Scalar::Poison, _)
                    | (None, Scalar::Undef, Side::After) => lane.clone(),
                    (Some(false), ..) | (None, Scalar::Undef, Side::Before) => Scalar::Poison,
                    (None, ..) => Scalar::Unknown,
                })
            })?;
        }
        if promises.must_be_defined() {
            self.require_defined(promises, datum).inspect_err(|_| self.taint |= datum.taint)?;
        }
        Ok(())
    }

    fn admit(&mut self, promises: &Promises, leaf: Leaf, scalar: &Scalar) -> Option<bool> {
        if !leaf.ty.is_pointer() {
            let number =
                if scalar.pointer().is_some() { &self.number(scalar, leaf) } else { scalar };
            return promises.admit_number(leaf, number);
        }
        let pointer = scalar.pointer()?;
        // On a `byval` argument `align` is that of the copy.
        let align = if promises.by_value.is_some() { 1 } else { promises.align };
        if promises.must_be_defined() {
            self.note_need(pointer, 0, align, false);
        }
        Some(
            self.is_aligned(pointer, align)?
                && !(promises.non_null && pointer.place() == Pointer::NULL),
        )
    }

    fn require_defined(&mut self, promises: &Promises, datum: &Datum) -> Result<()> {
        if datum.lanes.iter().any(|lane| matches!(lane, Scalar::Poison | Scalar::Undef)) {
            if datum.ty.is_pointer() {
                self.suggest_repair(datum.node, 1 << 20);
            }
            return Err(Stop::broken("noundef"));
        }
        if self.side == Side::Before
            && (datum.taint.contains(Taint::UNDEF) || datum.lanes.contains(&Scalar::Unknown))
        {
            return Err(Stop::undecided("has an unspecified value where `noundef` is promised"));
        }
        let Some(pointer) = datum.scalar().pointer().filter(|_| datum.ty.is_pointer()) else {
            return Ok(());
        };
        let or_null =
            if pointer.place() == Pointer::NULL { 0 } else { promises.dereferenceable_or_null };
        let size = promises.dereferenceable.max(or_null);
        if size > 0 {
            let notes = Notes::default();
            let reached = self.reach(Site::new(datum, 1, &notes), size, Access::empty());
            reached.map_err(|it| {
                if matches!(it, Stop::Undefined(_)) { Stop::broken("dereferenceable") } else { it }
            })?;
            self.note_need(pointer, size, 1, promises.is_writable);
        }
        Ok(())
    }

    /// Those of `llvm.assume` are promises. Any other may tell LLVM something.
    fn check_bundles(&mut self, frame: &mut Frame, routine: &Routine, call: Inst) -> Result<()> {
        let function = routine.function();
        for bundle in function.bundles(call) {
            let first = bundle.first_operand as usize;
            let values = (first..first + bundle.operand_count as usize)
                .map(|it| self.read(frame, function, call, it));
            let values: Vec<_> = values.collect::<Result<_>>()?;
            let number = |it: &Datum| Some(it.scalar().bits()?.saturated());
            let numbers: Vec<_> = values.iter().map(number).collect();
            let mut promises = Promises { no_undef: true, ..Promises::default() };
            let mut subject =
                values.first().cloned().unwrap_or(Datum::new(Type::I1, Scalar::from(true)));
            match (bundle.tag.as_str(), &*numbers) {
                ("nonnull", _) => promises.non_null = true,
                ("dereferenceable", &[_, Some(size), ..]) => promises.dereferenceable = size,
                ("align", &[_, Some(align)]) if align.is_power_of_two() => promises.align = align,
                ("align", &[_, Some(align), Some(offset)]) if align.is_power_of_two() => {
                    promises.align = align;
                    if let Some(pointer) = subject.scalar().pointer() {
                        subject.lanes =
                            Scalar::Pointer(pointer.plus((offset as i64).wrapping_neg())).into();
                    }
                }
                ("noundef", _) => {}
                (
                    "ignore" | "cold" | "funclet" | "kcfi" | "cfguardtarget" | "convergencectrl",
                    _,
                ) => continue,
                ("deopt" | "gc-live" | "gc-transition", _) => continue,
                (tag, _) => {
                    self.taint_run(Taint::PROMISE, format_args!("the operand bundle `\"{tag}\"`"));
                    continue;
                }
            }
            let is_false = |it| {
                if matches!(it, Stop::Undefined(_)) {
                    Undefined::FalseAssumption.into()
                } else {
                    it
                }
            };
            self.constrain(&promises, &mut subject).map_err(is_false)?;
        }
        Ok(())
    }
}
