//! Loads and stores: values as bytes, and what makes an access undefined.

use ir::{Access, Flags, Inst, Opcode, Ordering, Type, TypeKind};

use super::memory::{Change, uninitialized};
use super::objects::BASIS_BITS;
use super::vector::{join, part};
use super::{
    Encoder, INTEGER, Kind, Lane, Lanes, NO_OBJECT, Place, PromisedAccess, SharedWrite,
    UNINITIALIZED, rename, unsupported,
};
use crate::Unknown;
use crate::term::{Choice, Op, Term};

/// An access that is about to be made.
pub(super) struct Request<'g> {
    pub(super) pointer: Lane<'g>,
    pub(super) size: Term<'g>,
    pub(super) align: u64,
    pub(super) access: Access,
}

impl<'g> Encoder<'_, 'g> {
    pub(super) fn load(&mut self, inst: Inst) -> Result<Lanes<'g>, Unknown> {
        let (ty, pointer) =
            (self.function[inst].ty, self.function.accessed_pointer(inst).expect("a load"));
        let lanes = if self.is_plain(inst) {
            let (size, pointer) = (self.store_size(ty)?, self.scalar(pointer)?);
            let (align, bytes) = (self.alignment(inst, ty), pointer.bits.like(size));
            let place =
                self.access(inst, &Request { pointer, size: bytes, align, access: Access::READ })?;
            let read = |offset| {
                self.world.memories.read(self.state.memory, place.plus(offset), &self.world.objects)
            };
            let bytes: Lanes<'g> = (0..size).map(read).collect::<Result<_, _>>()?;
            let is_dead = self.world.objects.flag(place.object, &self.state.dead);
            let bytes = rename(&bytes, self.is_before, Choice::Undef);
            let lanes = self.value_of(ty, &bytes, place)?;
            let lanes = self.spread(lanes, &bytes, || format!("load {ty}"));
            lanes.into_iter().map(|lane| lane.poison_if(is_dead)).collect()
        } else {
            self.ordered_access(inst)?
        };
        let facts = self.attached_facts(inst)?;
        self.apply(&facts, lanes, ty)
    }

    pub(super) fn store(&mut self, inst: Inst) -> Result<(), Unknown> {
        if !self.is_plain(inst) {
            return self.ordered_access(inst).map(drop);
        }
        let store = self.function.as_store(inst).expect("a store");
        let (ty, lanes, pointer) =
            (store.value().ty, self.operand(store.value())?, self.scalar(store.pointer())?);
        let bytes = self.bytes_of(ty, &lanes)?;
        let bytes = self.spread(bytes, &lanes, || format!("store {ty}"));
        let (size, align) = (pointer.bits.like(bytes.len()), self.alignment(inst, ty));
        let place = self.access(inst, &Request { pointer, size, align, access: Access::WRITE })?;
        lanes.into_iter().for_each(|lane| self.escape(lane));
        self.change(Change::Store(place, bytes));
        Ok(())
    }

    fn is_plain(&self, inst: Inst) -> bool {
        self.function[inst].ordering.is_none()
            && !self.function[inst].flags.contains(Flags::VOLATILE)
    }

    /// A volatile or atomic access is an event, which the other function must have too. Other
    /// threads may act at any one that orders more than itself.
    pub(super) fn ordered_access(&mut self, inst: Inst) -> Result<Lanes<'g>, Unknown> {
        let (data, operands) = (&self.function[inst], self.function.operands(inst));
        let text = &self.subject.text[data.span];
        let scope = text.split_once("syncscope").and_then(|(_, rest)| rest.split(')').next());
        let types: Vec<_> =
            operands.iter().map(|operand| operand.ty.erased().to_string()).collect();
        let details =
            (data.opcode, data.flags, data.rmw_operation, data.ordering, data.failure_ordering);
        let signature =
            format!("{details:?} {:?} {scope:?} {types:?} {}", data.align(), data.ty.erased());
        let mut lanes = Vec::new();
        for &operand in operands {
            lanes.extend(self.operand(operand)?);
        }
        let orders = data.ordering > Some(Ordering::Unordered) || data.opcode == Opcode::Fence;
        self.access_event(inst, signature, lanes, orders)
    }

    pub(super) fn change(&mut self, change: Change<'g>) {
        self.state.memory =
            self.world.memories.change(self.state.memory, change, &self.world.objects);
    }

    fn alignment(&self, inst: Inst, ty: Type) -> u64 {
        self.function[inst]
            .align()
            .or_else(|| Some(self.module.layout(ty).ok()?.align))
            .unwrap_or(1)
    }

    /// Checks the request, unless it is for no bytes, and gives the place that it is for.
    pub(super) fn access(
        &mut self,
        inst: Inst,
        request: &Request<'g>,
    ) -> Result<Place<'g>, Unknown> {
        let Request { pointer, size, align, access } = *request;
        let happens = !size.is(0);
        let pointer = self.well_defined_if(happens, pointer);
        let pointer = self.resolve(pointer);
        let (objects, place) =
            (&self.world.objects, Place { object: pointer.object, address: pointer.bits });
        let mut is_valid = pointer.bits.is_aligned(align) & self.is_dereferenceable(pointer, size);
        if access == Access::WRITE {
            is_valid &=
                objects.is_writable(place.object) & !objects.flag(place.object, &self.state.dead);
            let reached = self.state.reached() & happens & !objects.is_own(place.object, |_| true);
            if !reached.is_zero() {
                self.behavior.shared_writes.push(SharedWrite { reached, place, size });
            }
        }
        let is_allowed = self.allows(pointer, access);
        let mut promises = self.access_promises(inst)?;
        if access == Access::READ {
            // Where it may write, a function may read back what it wrote.
            let reads_back = !is_allowed & self.allows(pointer, Access::WRITE);
            promises
                .push((self.world.number("a read of what may only be written".into()), reads_back));
            is_valid &= is_allowed | reads_back;
        } else {
            is_valid &= is_allowed;
        }
        // The model keeps a `noalias` object apart, so it cannot tell if a new access overlaps it.
        if self.world.objects.own.iter().any(|it| matches!(it.kind, Kind::NoAlias { .. })) {
            let is_shared = !self.world.objects.is_private(place.object)
                & self.world.objects.is_writable(place.object);
            promises.push((self.world.number("noalias".into()), is_shared));
        }
        if self.function[inst].flags.contains(Flags::TAIL) {
            let is_on_stack = self.world.objects.is_private(place.object);
            promises.push((self.world.number("tail".into()), is_on_stack));
        }
        self.undefined_if(happens & !is_valid);
        for (promise, applies) in promises.into_iter().filter(|promise| !promise.1.is_zero()) {
            let promise = self.world.number(format!("{promise} {access:?}"));
            let reached = self.state.reached() & happens & applies;
            self.behavior.promised_accesses.push(PromisedAccess { promise, reached, place, size });
        }
        Ok(place)
    }

    /// For a pointer that has been resolved.
    pub(super) fn is_dereferenceable(&self, pointer: Lane<'g>, size: Term<'g>) -> Term<'g> {
        let (objects, place) =
            (&self.world.objects, Place { object: pointer.object, address: pointer.bits });
        objects.contains(place, size) & objects.is_allocated(place.object, self.state.generation)
    }

    fn store_size(&self, ty: Type) -> Result<u64, Unknown> {
        self.scalars(ty)?;
        self.module
            .layout(ty)
            .map(|it| it.store_size)
            .or_else(|_| unsupported(format!("`{ty}` in memory")))
    }

    /// The offset of each lane. The type has passed [`scalars`](Self::scalars).
    fn offsets(&self, ty: Type) -> Result<Vec<usize>, Unknown> {
        let (mut pending, mut offsets) = (vec![(ty, 0)], Vec::new());
        while let Some((ty, start)) = pending.pop() {
            let members: Option<Vec<_>> = match self.module.resolve(ty).kind() {
                TypeKind::Struct { fields, .. } => self
                    .module
                    .field_offsets(ty)
                    .map(|offsets| fields.iter().copied().zip(offsets).collect()),
                TypeKind::Array { len, element } => self
                    .module
                    .size_of(element)
                    .map(|size| (0..len).map(|index| (element, index * size)).collect()),
                TypeKind::Vector { len, element, .. } => {
                    let size = Some(u64::from(self.width(element)?))
                        .filter(|bits| bits % 8 == 0)
                        .map(|bits| bits / 8);
                    size.map(|size| (0..len.into()).map(|index| (element, index * size)).collect())
                }
                _ => {
                    offsets.push(start as usize);
                    continue;
                }
            };
            let Some(members) = members else { return unsupported(format!("`{ty}` in memory")) };
            pending
                .extend(members.into_iter().rev().map(|(member, offset)| (member, start + offset)));
        }
        Ok(offsets)
    }

    /// The bits that fill up the last byte of `bits`, which the language leaves unspecified.
    fn padded(&self, bits: Term<'g>) -> Term<'g> {
        match bits.width().next_multiple_of(8) - bits.width() {
            0 => bits,
            spare => self.graph.make(Op::Apply("padding", 0), spare, &[bits]).concat(bits),
        }
    }

    pub(super) fn bytes_of(&self, ty: Type, lanes: &[Lane<'g>]) -> Result<Lanes<'g>, Unknown> {
        let (mut bytes, big_endian) =
            (vec![None; self.store_size(ty)? as usize], self.module.data_layout().big_endian);
        for (lane, offset) in lanes.iter().zip(self.offsets(ty)?) {
            // `null` is stored as the integer 0, which loads as `null` again.
            let is_null = lane.object.is(NO_OBJECT) & lane.bits.is(0);
            let (bits, object) =
                (self.padded(lane.bits), is_null.select(lane.object.like(INTEGER), lane.object));
            for index in 0..bits.width() / 8 {
                bytes[offset + index as usize] = Some(Lane {
                    bits: part(bits, index, 8, big_endian),
                    object,
                    is_pointer: false,
                    ..*lane
                });
            }
        }
        Ok(bytes
            .into_iter()
            .map(|byte| byte.unwrap_or_else(|| uninitialized(self.graph)))
            .collect())
    }

    fn value_of(
        &mut self,
        ty: Type,
        bytes: &[Lane<'g>],
        place: Place<'g>,
    ) -> Result<Lanes<'g>, Unknown> {
        let mut lanes = Vec::new();
        for (scalar, offset) in self.scalars(ty)?.into_iter().zip(self.offsets(ty)?) {
            let width = self.width(scalar)?;
            let bytes = &bytes[offset..][..width.div_ceil(8) as usize];
            let whole = join(bytes, self.module.data_layout().big_endian);
            lanes.push(if scalar.is_pointer() {
                self.behavior.pointer_loads.push((self.state.reached(), place.plus(offset as u64)));
                self.pointer_of(bytes, whole, scalar)
            } else {
                // Only a store of the same type gives a defined result.
                let bits = whole.bits.extract(0, width);
                let other = self.graph.make(Op::Apply("mistyped", 0), width, &[whole.bits]);
                Lane::new(self.padded(bits).equals(whole.bits).select(bits, other), whole.poison)
            });
        }
        Ok(lanes)
    }

    /// Bytes of different pointers give poison, and those of an integer act as `inttoptr`.
    fn pointer_of(&mut self, bytes: &[Lane<'g>], whole: Lane<'g>, ty: Type) -> Lane<'g> {
        let (graph, first) = (self.graph, bytes[0]);
        let is_blank = graph.all(bytes.iter().map(|byte| byte.object.is(UNINITIALIZED)));
        let is_integer = graph
            .any(bytes.iter().map(|byte| byte.object.is(INTEGER) | byte.object.is(UNINITIALIZED)));
        let is_mixed = graph.any(bytes.iter().map(|byte| byte.object.differs(first.object)));
        let basis = if self.contract.has_bases { first.basis } else { graph.zero(BASIS_BITS) };
        let stored = Lane {
            bits: whole.bits,
            poison: is_mixed,
            object: first.object,
            basis,
            is_pointer: true,
            ..whole
        };
        let mut pointer = Lane::select(is_integer, self.pointer_at(whole.bits, ty), stored);
        if !is_blank.is_zero() {
            let any = self.any_lane(whole.bits.width(), true, Choice::Undef);
            pointer = Lane::select(is_blank, Lane { bits: whole.bits, ..any }, pointer);
        }
        pointer.poison_if(whole.poison)
    }
}
