//! Which objects there are, and who may touch them.

use std::ops::Range;

use ir::{Access, GlobalKind, Name, Type};

use super::control::Frame;
use super::{Machine, Side, Typed};
use crate::addresses::reach;
use crate::caveat::Caveat;
use crate::contract::Contract;
use crate::memory::{Byte, Initial, Object};
use crate::run::{Contents, Snapshot};
use crate::stop::{Result, Stop};
use crate::value::{Lanes, ObjectId, Pointer, Scalar};

/// What one call under way has promised to leave alone.
pub(super) struct Permission {
    /// It may do anything with the objects that it makes itself.
    first_local: u32,
    arguments: Vec<(ObjectId, Access)>,
    other: Access,
}

impl Permission {
    pub(super) fn new(contract: &Contract, arguments: &[Typed], first_local: u32) -> Self {
        let arguments = arguments.iter().enumerate().flat_map(|(index, (_, value))| {
            let pointers = value.iter().filter_map(|lane| lane.pointer());
            let is_copy = contract.parameters.get(index).is_some_and(|it| it.by_value.is_some());
            let access = if is_copy { Access::all() } else { contract.access_through(index) };
            pointers.map(move |pointer| (pointer.object, access))
        });
        Self { first_local, arguments: arguments.collect(), other: contract.effects.other }
    }

    fn allows(&self, object: ObjectId, access: Access) -> bool {
        let through = self.arguments.iter().filter(|(argument, _)| *argument == object);
        matches!(object, ObjectId::Local(index) if index >= self.first_local)
            || through
                .map(|&(_, access)| access)
                .reduce(Access::union)
                .unwrap_or(self.other)
                .contains(access)
    }
}

impl Machine<'_, '_> {
    pub(super) fn alloca(
        &mut self,
        frame: &mut Frame,
        ty: Type,
        count: Option<&Typed>,
    ) -> Result<Lanes> {
        let count = count.map_or(Ok(1), |count| self.decisive(count))?;
        let size = count.saturating_mul(self.program.layout(ty)?.size.into());
        let pointer = self.allocate(size, Byte::Undef)?;
        frame.allocas.push(pointer.object);
        Ok(Scalar::Pointer(pointer).into())
    }

    pub(super) fn allocate(&mut self, size: u128, fill: Byte) -> Result<Pointer> {
        let size = i32::try_from(size).map_err(|_| Stop::Undecided("allocates gigabytes"))?;
        let id = ObjectId::Local(self.local_count);
        self.local_count += 1;
        self.objects.insert(id, Object::new(0..size.into(), true, Initial::Fill(fill)));
        Ok(Pointer::to(id))
    }

    /// The object's bounds, and whether they are exact. Leaves initializers unread, as those
    /// take addresses themselves.
    pub(super) fn extent(&self, id: ObjectId) -> Result<(Range<i64>, bool)> {
        let around = |reach: i64| (-reach..reach, false);
        Ok(match id {
            ObjectId::Null | ObjectId::Label { .. } => (0..0, false),
            ObjectId::Absolute(_) => around(i64::MAX),
            ObjectId::Supplied(index) => around(self.world.input.objects[index as usize].reach),
            ObjectId::Local(_) => {
                (self.objects.get(&id).ok_or_else(Stop::invalid)?.bounds.clone(), true)
            }
            ObjectId::Global(name) => {
                let global = self
                    .module
                    .global(name)
                    .ok_or(Stop::Undecided("uses a global that is gone"))?;
                let is_final = global.is_definition && !global.linkage.is_interposable();
                match self
                    .module
                    .size_of(global.value_type)
                    .and_then(|size| i64::try_from(size).ok())
                {
                    _ if global.kind != GlobalKind::Variable => (0..0, false),
                    Some(size) if is_final || size > 0 => (0..size, is_final),
                    _ => (
                        0..reach(self.module.data_layout().pointer_bits(global.address_space)),
                        false,
                    ),
                }
            }
        })
    }

    pub(super) fn object(&mut self, id: ObjectId) -> Result<&mut Object> {
        if !self.objects.contains_key(&id) {
            let (bounds, is_exact) = self.extent(id)?;
            let mut object = Object::new(bounds, is_exact, Initial::Input);
            if let ObjectId::Global(name) = id {
                self.initialize(name, &mut object)?;
            }
            if self.world.outlives_call(id) && !object.is_constant {
                self.shared.push(id);
            }
            self.objects.insert(id, object);
        }
        self.objects.get_mut(&id).ok_or_else(Stop::invalid)
    }

    fn initialize(&mut self, name: Name, object: &mut Object) -> Result<()> {
        let global = self.module.global(name).ok_or_else(Stop::invalid)?;
        object.is_constant = global.is_constant || global.kind != GlobalKind::Variable;
        let is_own = self.world.belongs_to_module(name);
        let has_constructors = self.world.had_global(Name::new("llvm.global_ctors"));
        if is_own && has_constructors && !global.is_constant {
            self.note(Caveat::Assumption, format_args!("what the constructors store in `@{name}`"));
        }
        let is_initial = global.is_constant
            || is_own
            || (self.world.input.keeps_initializers() && !has_constructors);
        if is_initial && global.is_definition && global.kind == GlobalKind::Variable {
            object.initial = self.initializer(name)?;
        }
        Ok(())
    }

    /// Checks an access of `size` bytes at `address`, and gives the place that it reaches.
    pub(super) fn reach(
        &mut self,
        ty: Type,
        address: Scalar,
        size: u64,
        access: Access,
    ) -> Result<Pointer> {
        let mut pointer = match address {
            Scalar::Pointer(pointer) => pointer,
            Scalar::Poison | Scalar::Undef => {
                return Err(Stop::Undefined("uses poison or undef as an address"));
            }
            _ => return Err(Stop::Undecided("uses an unspecified address")),
        };
        let address_space = ty.scalar().address_space().unwrap_or(0);
        if pointer.object == ObjectId::Null {
            if !self.is_null_valid(address_space) {
                let what = "accesses memory through null";
                if pointer.offset == 0 { Err(Stop::Undefined(what)) } else { self.doubt(what) }?;
            }
            pointer.object = ObjectId::Absolute(address_space);
        }
        let object = self.object(pointer.object)?;
        let (is_live, is_constant, is_exact) =
            (object.is_live, object.is_constant, object.has_exact_bounds);
        if !object.holds(pointer.offset, size) {
            // Old releases widen a load past the end of its object.
            let is_widened = access == Access::READ && object.holds(pointer.offset, 1);
            let what = "accesses memory out of bounds";
            match is_exact {
                true if is_widened => self.doubt(what)?,
                true => return Err(Stop::Undefined(what)),
                false => return Err(Stop::Undecided("may access memory out of bounds")),
            }
        }
        if is_constant && access.contains(Access::WRITE) {
            return Err(Stop::Undefined("stores to a constant"));
        }
        if !is_live {
            self.doubt("accesses an object outside its lifetime")?;
        }
        if !is_constant && !self.is_permitted(pointer.object, access) {
            self.doubt("accesses memory that its attributes rule out")?;
        }
        Ok(pointer)
    }

    pub(super) fn is_permitted(&self, object: ObjectId, access: Access) -> bool {
        self.permissions.iter().all(|permission| permission.allows(object, access))
    }

    /// `llvm.lifetime.start` and `.end`, and `free`.
    pub(super) fn set_live(&mut self, address: Scalar, is_live: bool) -> Result<()> {
        let Some(pointer) = address.pointer().filter(|it| it.object != ObjectId::Null) else {
            return Ok(());
        };
        if is_live && !matches!(pointer.object, ObjectId::Local(_)) {
            self.note(Caveat::Assumption, "a lifetime marker on memory that is not on the stack");
        }
        let is_original = self.side == Side::Before;
        let object = self.object(pointer.object)?;
        object.is_live = is_live;
        // Old markers can cover part of an object, so wiping all of it is only an upper bound.
        if is_original && is_live {
            object.stored = Default::default();
        }
        Ok(())
    }

    pub(super) fn snapshot(&self) -> Snapshot {
        let contents = |&id: &ObjectId| {
            let Object { is_live, initial, stored, .. } = self.objects.get(&id)?;
            Some(Contents {
                object: id,
                is_live: *is_live,
                initial: initial.clone(),
                stored: stored.clone(),
            })
        };
        self.shared.iter().filter_map(contents).collect()
    }
}
