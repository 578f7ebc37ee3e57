//! Which globals are the same object before and after the pass, and who can see them.

use ir::{AttachmentKind, Global, GlobalKind, Name};

use super::World;
use super::addresses::{Region, slot_address};
use crate::Scope;
use crate::program::Item;
use crate::value::ObjectId;

#[derive(Clone, Copy)]
pub(crate) struct GlobalFacts {
    /// Each side has a variable of its own: the pass made, removed, split or retyped it.
    pub(crate) is_separate: bool,
    /// Its address means nothing, as the pass may merge it with another or replace it.
    pub(crate) is_movable: bool,
    /// Only this module can name it.
    pub(crate) is_internal: bool,
}

impl<'a> World<'a> {
    /// As the module before has it, or else the one after.
    pub(crate) fn header(&self, name: Name) -> Option<&'a Global> {
        self.programs.iter().find_map(|program| program.module.global(name))
    }

    pub(crate) fn global(&self, name: Name) -> GlobalFacts {
        self.globals.get(name, || {
            let [old, new] = self.programs.each_ref().map(|it| it.module.global(name));
            let is_internal = old.is_none_or(|it| it.linkage.is_local()) || name.number().is_some();
            let is_kept = old.zip(new).is_some_and(|(old, new)| {
                self.scope == Scope::Function
                    || name.number().is_none()
                        && old.kind == GlobalKind::Variable
                        && !(old.is_constant || new.is_constant)
                        && old.value_type.matches(new.value_type)
            });
            let is_separate = is_internal && !is_kept;
            let is_mergeable = [old, new].into_iter().flatten().any(|it| {
                it.has_unnamed_address && (it.is_constant || it.kind != GlobalKind::Variable)
            });
            GlobalFacts { is_separate, is_movable: is_separate || is_mergeable, is_internal }
        })
    }

    /// Whether the object may be at another address, or be another object, after the pass.
    pub(crate) fn is_movable(&self, object: ObjectId) -> bool {
        match object {
            ObjectId::Local(_) | ObjectId::Label(_) => true,
            ObjectId::Global(name) => self.global(name).is_movable,
            ObjectId::Null | ObjectId::Absolute(_) | ObjectId::Input(_) => false,
        }
    }

    /// Whether both runs have the object, and it outlives the call.
    pub(crate) fn is_shared(&self, object: ObjectId) -> bool {
        match object {
            ObjectId::Null | ObjectId::Local(_) | ObjectId::Label(_) => false,
            ObjectId::Absolute(_) | ObjectId::Input(_) => true,
            ObjectId::Global(name) => !self.global(name).is_separate,
        }
    }

    /// Whether an unknown function can reach the object without being handed a pointer.
    pub(crate) fn is_public(&self, object: ObjectId) -> bool {
        match object {
            ObjectId::Global(name) => !self.global(name).is_internal,
            _ => self.is_shared(object),
        }
    }

    /// The same on both sides, and as little aligned as both of them allow.
    pub(super) fn global_address(&mut self, name: Name) -> Option<u64> {
        let (absolute, align) = self.placements.get(name, || self.placement(name));
        if let Some(&address) = self.input.addresses.get(&name) {
            // An input from elsewhere may put it where it cannot be.
            return (absolute.is_some() || address.is_multiple_of(align.max(1))).then_some(address);
        }
        let (slot, layout) = (self.input.addresses.len(), self.programs[0].module.data_layout());
        let width = layout.pointer_bits(self.header(name)?.address_space);
        let address =
            absolute.or_else(|| Some(slot_address(Region::Global, slot, width)? + align))?;
        self.input.addresses.insert(name, address);
        Some(address)
    }

    /// An address that `!absolute_symbol` allows, and the alignment if each side states one.
    fn placement(&self, name: Name) -> (Option<u64>, u64) {
        let (mut absolute, mut align) = (None, Some(0));
        for program in self.programs.iter().filter(|it| it.module.global(name).is_some()) {
            let Some(definition) = program.definition(name) else { return (None, 0) };
            align = align.zip(definition.header.align).map(|(one, other)| one.max(other));
            let mut attachments = definition.attachments.iter();
            if let Some(range) =
                attachments.find(|it| it.known_kind() == Some(AttachmentKind::AbsoluteSymbol))
                && let [Item::Int(low), Item::Int(high), ..] =
                    &program.items(&definition.pool, range.node)[..]
                && low != high
            {
                absolute = Some(low.low().wrapping_add(high.sub(low).low() / 2));
            }
        }
        (absolute, align.filter(|&align| align <= 256).unwrap_or(0))
    }
}
