//! Calls, and the promises that attributes make across them.

use std::rc::Rc;

use ir::{Access, GlobalKind, Inst, Name, Type, ValueKind};

use super::access::Site;
use super::control::Frame;
use super::object::Permission;
use super::{Machine, Side, Typed};
use crate::caveat::Caveat;
use crate::contract::{Contract, Promises};
use crate::library::Library;
use crate::memory::Byte;
use crate::notes::Notes;
use crate::program::Routine;
use crate::run::Callee;
use crate::stop::{Result, Stop};
use crate::value::{Lanes, ObjectId, Pointer, Scalar};

/// Calls are run by recursion, so this bounds the stack.
const MAX_DEPTH: usize = 24;

pub(super) enum Completion {
    Returns(Lanes),
    Unwinds,
}

pub(super) struct Call<'a> {
    pub(super) routine: &'a Routine,
    pub(super) inst: Inst,
    pub(super) ty: Type,
    pub(super) contract: &'a Contract,
    pub(super) notes: &'a Notes,
    pub(super) arguments: &'a [Typed],
}

impl Machine<'_, '_> {
    /// `operands` are the callee and the arguments.
    pub(super) fn call(
        &mut self,
        routine: &Routine,
        inst: Inst,
        operands: &mut [Typed],
    ) -> Result<Completion> {
        let (data, notes) = (&routine.function[inst], routine.notes(self.program, inst));
        let ((_, target), arguments) = operands.split_first_mut().ok_or_else(Stop::invalid)?;
        let callee = match routine.function.kind(routine.function.operand(inst, 0)) {
            ValueKind::Assembly(assembly) => Callee::Assembly(assembly.constraints.clone()),
            _ => self.callee_at(target.lane(0))?,
        };
        let name = if let Callee::Named(name) = callee { Some(name) } else { None };
        let contract = routine.call_contract(self.program, inst, name);
        let library = name.and_then(|name| self.program.library(name));
        // LLVM annotates the calls of functions that it knows with what it knows.
        let is_trusted = self.side == Side::After && library.is_some();
        if !is_trusted {
            self.constrain_arguments(&contract, arguments)?;
        }
        if notes.has_loose_rounding {
            self.note(Caveat::Rounding, "the accuracy that `!fpmath` allows");
        }
        if let Some(subject) = notes.unchecked {
            self.note(Caveat::Assumption, subject);
        }
        let call = Call { routine, inst, ty: data.ty, contract: &contract, notes, arguments };
        let completion = match name {
            Some(name) => self.call_named(name, library, &call)?,
            None => self.call_external(callee, None, &call)?,
        };
        if is_trusted { Ok(completion) } else { self.complete(&contract, data.ty, completion) }
    }

    fn callee_at(&self, address: Scalar) -> Result<Callee> {
        let Some(pointer) = address.pointer() else {
            return Err(match address {
                Scalar::Poison | Scalar::Undef => Stop::Undefined("calls poison or undef"),
                _ => Stop::Undecided("calls an unspecified address"),
            });
        };
        let is_function =
            |name| self.module.global(name).is_some_and(|it| it.kind == GlobalKind::Function);
        match pointer.object {
            ObjectId::Global(name) if pointer.offset == 0 && is_function(name) => {
                Ok(Callee::Named(name))
            }
            ObjectId::Null if !self.environment.is_null_valid => Err(Stop::Undefined("calls null")),
            ObjectId::Supplied(_) | ObjectId::Absolute(_) | ObjectId::Null => {
                Ok(Callee::Indirect(pointer))
            }
            _ => Err(Stop::Undecided("calls something that is not a function of the module")),
        }
    }

    fn call_named(
        &mut self,
        name: Name,
        library: Option<Library>,
        call: &Call<'_>,
    ) -> Result<Completion> {
        let (header, data) = (
            self.module.global(name).ok_or_else(Stop::invalid)?,
            &call.routine.function[call.inst],
        );
        if name.is_intrinsic() {
            return self.call_intrinsic(name, call);
        }
        let is_well_typed = header.value_type.matches(data.subject_type);
        if !header.is_definition {
            if !is_well_typed {
                self.note(
                    Caveat::Assumption,
                    format_args!("a call of `@{name}` with another type than its own"),
                );
            } else if library.is_some()
                && let Some(result) = self.call_library(name, call)?
            {
                return Ok(Completion::Returns(result));
            }
            return self.call_external(Callee::Named(name), library, call);
        }
        if !is_well_typed || header.convention != data.convention {
            return Err(Stop::Undefined("calls a function with the wrong type or convention"));
        }
        if library.is_some() || call.contract.is_allocator {
            self.note(Caveat::Guess, format_args!("what LLVM knows of `@{name}`"));
        }
        if call.notes.alias_tag.is_some() {
            self.note(Caveat::Assumption, "aliasing metadata on a call");
        }
        let routine = self.program.routine(name)?;
        let mut arguments = call.arguments.to_vec();
        for (argument, promises) in arguments.iter_mut().zip(&call.contract.parameters) {
            if let Some(size) = self.copied_size(promises, argument.0)? {
                let copy =
                    (argument.0, Scalar::Pointer(self.allocate(size.into(), Byte::Undef)?).into());
                let [to, from] = [&copy, &*argument].map(|it| Site::new(it, 1, call.notes));
                self.copy(to, from, size, false)?;
                *argument = copy;
            } else if promises.no_alias
                && let Some(Pointer { object, .. }) = argument.1.lane(0).pointer()
            {
                let is_same = |(_, other): &&Typed| {
                    other.lane(0).pointer().is_some_and(|it| it.object == object)
                };
                if call.arguments.iter().filter(is_same).count() > 1
                    || matches!(object, ObjectId::Global(_))
                {
                    self.object(object)?.is_suspect = true;
                }
            }
        }
        self.enter(&routine, call.contract, arguments)
    }

    /// How many bytes a `byval` argument of type `ty` passes.
    pub(super) fn copied_size(&mut self, promises: &Promises, ty: Type) -> Result<Option<u64>> {
        let Some(written) = promises.by_value else { return Ok(None) };
        let copied = if written.is_unknown() { ty.pointee().unwrap_or(written) } else { written };
        Ok(Some(self.program.layout(copied)?.size))
    }

    pub(super) fn enter(
        &mut self,
        routine: &Rc<Routine>,
        contract: &Contract,
        arguments: Vec<Typed>,
    ) -> Result<Completion> {
        if self.permissions.len() == MAX_DEPTH {
            return Err(Stop::Undecided("nests calls too deeply"));
        }
        if !self.log.routines.iter().any(|known| Rc::ptr_eq(known, routine)) {
            self.log.routines.push(routine.clone());
        }
        if !self.permissions.is_empty() {
            self.spend(routine.function.values().len() / 32)?;
        }
        self.permissions.push(Permission::new(contract, &arguments, self.local_count));
        let mut frame = Frame::new(routine);
        for (&parameter, (_, value)) in routine.function.parameters.iter().zip(arguments) {
            frame.set(Some(parameter), value);
        }
        let environment = std::mem::replace(&mut self.environment, routine.environment);
        if routine.environment.has_fast_math {
            self.note(Caveat::Guess, "the fast-math attributes of a function");
        }
        let completion = self.walk(&mut frame)?;
        self.environment = environment;
        self.permissions.pop();
        for alloca in frame.allocas {
            self.object(alloca)?.is_live = false;
        }
        Ok(completion)
    }

    pub(super) fn constrain_arguments(
        &mut self,
        contract: &Contract,
        arguments: &mut [Typed],
    ) -> Result<()> {
        for ((ty, value), promises) in arguments.iter_mut().zip(&contract.parameters) {
            *value = self.constrain(promises, *ty, value.clone())?;
        }
        Ok(())
    }

    /// Holds the end of a call to its contract.
    pub(super) fn complete(
        &mut self,
        contract: &Contract,
        ty: Type,
        completion: Completion,
    ) -> Result<Completion> {
        match completion {
            Completion::Unwinds if contract.no_unwind => {
                Err(Stop::Undefined("unwinds through `nounwind`"))
            }
            Completion::Returns(_) if contract.no_return => {
                Err(Stop::Undefined("returns from `noreturn`"))
            }
            Completion::Returns(value) => {
                self.constrain(&contract.result, ty, value).map(Completion::Returns)
            }
            Completion::Unwinds => Ok(completion),
        }
    }

    /// The value, or the poison or undefined behaviour that a broken promise makes of it.
    pub(super) fn constrain(
        &mut self,
        promises: &Promises,
        ty: Type,
        value: Lanes,
    ) -> Result<Lanes> {
        if !promises.constrains_values() {
            return Ok(value);
        }
        let shape = self.program.shape(ty)?;
        Lanes::build(shape.leaves.len(), |index| {
            let scalar = value.lane(index);
            let scalar = match promises.admit(shape.leaves[index], scalar) {
                Some(false) => Scalar::Poison,
                None if !matches!(scalar, Scalar::Poison | Scalar::Undef) => Scalar::Indeterminate,
                _ => scalar,
            };
            if promises.must_be_defined() {
                self.require_defined(promises, ty, scalar)?;
            }
            Ok(scalar)
        })
    }

    fn require_defined(&mut self, promises: &Promises, ty: Type, scalar: Scalar) -> Result<()> {
        match scalar {
            Scalar::Poison | Scalar::Undef => {
                Err(Stop::Undefined("has poison or undef where `noundef` is promised"))
            }
            Scalar::Indeterminate | Scalar::Bits { unknown: 1.., .. }
                if self.side == Side::Before =>
            {
                Err(Stop::Undecided("has an unspecified value where `noundef` is promised"))
            }
            Scalar::Pointer(_) if ty.is_pointer() => {
                let or_null =
                    if scalar == Scalar::NULL { 0 } else { promises.dereferenceable_or_null };
                match promises.dereferenceable.max(or_null) {
                    0 => Ok(()),
                    size => self.reach(ty, scalar, size, Access::empty()).map(drop),
                }
            }
            _ => Ok(()),
        }
    }
}
