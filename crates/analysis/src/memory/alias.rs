//! What an instruction does to the bytes that a load reads.

use std::rc::Rc;

use ir::{
    Access, Flags, Function, Inst, Intrinsic, Module, Opcode, Ordering, SecondaryMap, Type, Value,
};

use super::address::Address;
use super::effects::{argument_access, call_effects};
use super::objects::{Object, Objects};
use super::terms::{Term, Terms};

/// Some bytes of memory.
#[derive(Clone)]
pub(super) struct Location {
    pub(super) start: Term,
    pointer_type: Type,
    /// `None` for anywhere in the objects.
    size: Option<u64>,
    objects: Rc<[Object]>,
}

pub(super) enum Interference {
    None,
    /// It reads or writes all of the bytes, which start this far into its own.
    Covers {
        offset: u64,
        writes: bool,
    },
    MayWrite,
}

#[derive(Clone)]
enum Effect {
    Nothing,
    /// An access that is neither volatile nor atomic.
    Plain {
        location: Location,
        writes: bool,
    },
    Writes(Rc<[Location]>),
    WritesAnything,
}

pub(super) struct Aliases<'a> {
    module: &'a Module,
    function: &'a Function,
    pub(super) terms: Terms<'a>,
    objects: Objects<'a>,
    effects: SecondaryMap<Inst, Option<Effect>>,
}

impl<'a> Aliases<'a> {
    pub(super) fn new(module: &'a Module, function: &'a Function) -> Self {
        let (terms, objects) = (Terms::new(module, function), Objects::new(module, function));
        Self { module, function, terms, objects, effects: SecondaryMap::new() }
    }

    pub(super) fn location(&mut self, address: &Address, size: Option<u64>) -> Location {
        Location {
            start: address.term(self.function, &mut self.terms),
            pointer_type: address.ty(self.function),
            size,
            objects: self.objects.of(address),
        }
    }

    pub(super) fn store_size(&self, ty: Type) -> Option<u64> {
        let layout = self.module.layout(ty).ok()?;
        (!layout.scalable).then_some(layout.store_size)
    }

    /// `read` must be the location as it is known at `inst`.
    pub(super) fn interference(&mut self, inst: Inst, read: &Location) -> Interference {
        let effect = self.effects[inst].take().unwrap_or_else(|| self.effect(inst));
        let interference = self.compare(&effect, read);
        self.effects[inst] = Some(effect);
        interference
    }

    fn compare(&mut self, effect: &Effect, read: &Location) -> Interference {
        let may_write = match effect {
            Effect::Nothing => false,
            &Effect::Plain { ref location, writes } => match self.offset_within(location, read) {
                Some(offset) => return Interference::Covers { offset, writes },
                None => writes && self.may_overlap(location, read),
            },
            Effect::Writes(written) => {
                written.iter().any(|written| self.may_overlap(written, read))
            }
            Effect::WritesAnything => true,
        };
        let is_constant = |object: &_| matches!(object, Object::Global { is_constant: true, .. });
        if may_write && !read.objects.iter().all(is_constant) {
            Interference::MayWrite
        } else {
            Interference::None
        }
    }

    fn offset_within(&self, outer: &Location, inner: &Location) -> Option<u64> {
        let distance = self.terms.distance(inner.pointer_type, outer.start, inner.start);
        let offset = u64::try_from(distance.bytes).ok().filter(|_| distance.is_exact)?;
        (offset.checked_add(inner.size?)? <= outer.size?).then_some(offset)
    }

    fn may_overlap(&mut self, first: &Location, second: &Location) -> bool {
        if let (Some(first_size), Some(second_size)) = (first.size, second.size) {
            let distance = self.terms.distance(first.pointer_type, first.start, second.start);
            let period = 1u128 << distance.known_bits;
            let after = u128::from(distance.bytes as u64) % period;
            if after >= first_size.into() && period - after >= second_size.into() {
                return false;
            }
        }
        self.objects.may_share(&first.objects, &second.objects)
    }

    fn effect(&mut self, inst: Inst) -> Effect {
        let function = self.function;
        let data = &function[inst];
        let is_plain = data.ordering.is_none() && !data.flags.contains(Flags::VOLATILE);
        // Past an ordered access, what other threads wrote may become visible.
        let synchronizes = data.ordering > Some(Ordering::Unordered);
        let (pointer, ty, writes) = match (data.opcode, function.operands(inst)) {
            (Opcode::Load, [pointer]) => (pointer.value, data.ty, false),
            (Opcode::Store, [value, pointer]) => (pointer.value, value.ty, true),
            (Opcode::AtomicRmw | Opcode::CmpXchg, [pointer, value, ..]) => {
                (pointer.value, value.ty, true)
            }
            (Opcode::VaArg, [list]) => (list.value, Type::UNKNOWN, true),
            (Opcode::Fence | Opcode::CatchPad | Opcode::CatchRet, _) => {
                return Effect::Writes(Rc::new([escaped()]));
            }
            (Opcode::Invalid, _) => return Effect::WritesAnything,
            (opcode, _) if opcode.is_call() => return self.call_effect(inst),
            _ => return Effect::Nothing,
        };
        let location = self.location(&Address::Value(pointer), self.store_size(ty));
        if is_plain {
            return Effect::Plain { location, writes };
        }
        // Volatile memory may change by itself, so even a read ends what is known of it.
        Effect::Writes([location].into_iter().chain(synchronizes.then(escaped)).collect())
    }

    fn call_effect(&mut self, call: Inst) -> Effect {
        let (module, function) = (self.module, self.function);
        // These change stack slots whose address they were never given.
        if matches!(
            function.intrinsic(call),
            Some(Intrinsic::Stackrestore | Intrinsic::GcStatepoint)
        ) {
            return Effect::WritesAnything;
        }
        if let [destination, _, length, .., volatile] = function.arguments(call)
            && function
                .intrinsic(call)
                .is_some_and(|it| it.is_memory_set() || it.is_memory_transfer())
            && function.as_int(volatile.value) == Some(0)
        {
            let size = function.as_unsigned(length.value);
            let location = self.location(&Address::Value(destination.value), size);
            return Effect::Plain { location, writes: true };
        }
        let effects = call_effects(module, function, call);
        let mut written = Vec::from_iter(effects.other.contains(Access::WRITE).then(escaped));
        for (index, argument) in function.arguments(call).iter().enumerate() {
            let access = || effects.argument & argument_access(module, function, call, index);
            if argument.passed_type().scalar().is_pointer() && access().contains(Access::WRITE) {
                written.push(self.anywhere_around(argument.value));
            }
        }
        Effect::Writes(written.into())
    }

    fn anywhere_around(&mut self, pointer: Value) -> Location {
        self.location(&Address::Value(pointer), None)
    }
}

fn escaped() -> Location {
    let objects = Rc::new([Object::Escaped]);
    Location { start: Term::constant(0), pointer_type: Type::PTR, size: None, objects }
}
