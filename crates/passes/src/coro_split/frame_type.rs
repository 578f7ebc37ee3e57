//! The struct type that spells a frame's layout.

use analysis::coroutine::{Content, Frame, Slot};
use ir::{Module, Name, Signature, Type, TypeKind, Value};
use rustc_hash::FxHashMap;

pub(super) struct FrameType {
    pub(super) ty: Type,
    pub(super) body: Type,
    /// That of the resume, destroy and cleanup functions.
    pub(super) part_pointer: Type,
    pub(super) size: u64,
    pub(super) align: u64,
    /// Each slot with the index of its field.
    fields: FxHashMap<Content, (usize, Slot)>,
}

impl FrameType {
    /// Padding is a field of bytes where the next field's own alignment would not give it, and the
    /// struct is packed if a field is less aligned than its type.
    pub(super) fn new(module: &Module, name: Name, frame: &Frame) -> Self {
        let ty = Type::new(TypeKind::Named(name));
        let part_pointer = module.pointer_to(procedure(module.pointer_to(ty, 0)), 0);
        let natural = |slot: &Slot| module.layout(slot.ty).map_or(1, |layout| layout.align);
        let packed = frame.slots.iter().any(|slot| slot.offset % natural(slot) != 0);
        let (mut types, mut fields, mut end) = (Vec::new(), FxHashMap::default(), 0u64);
        for &slot in &frame.slots {
            if slot.offset != if packed { end } else { end.next_multiple_of(natural(&slot)) } {
                types
                    .push(Type::new(TypeKind::Array { len: slot.offset - end, element: Type::I8 }));
            }
            let is_part = matches!(slot.content, Content::Resume | Content::Destroy);
            let slot = Slot { ty: if is_part { part_pointer } else { slot.ty }, ..slot };
            fields.insert(slot.content, (types.len(), slot));
            types.push(slot.ty);
            end = slot.offset + slot.size;
        }
        let body = Type::new(TypeKind::Struct { packed, fields: &types });
        Self { ty, body, part_pointer, size: frame.size, align: frame.align, fields }
    }

    /// What has no size shares the first field.
    pub(super) fn field(&self, content: Content) -> (usize, Slot) {
        *self.fields.get(&content).unwrap_or(&self.fields[&Content::Resume])
    }

    pub(super) fn has_slot(&self, value: Value) -> bool {
        self.fields.contains_key(&Content::Value(value))
    }
}

/// `void (parameter)`.
pub(super) fn procedure(parameter: Type) -> Type {
    let signature = Signature { result: Type::VOID, parameters: &[parameter], variadic: false };
    Type::new(TypeKind::Function(signature))
}
