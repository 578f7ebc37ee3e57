//! The value that an earlier access holds for a load, converted where their types differ.

use analysis::{Source, constant_fill};
use edit::ir::{Editor, NewInst, Place};
use ir::{Function, Inst, Opcode, Store, Type, Value};

/// All that a store wrote or a load read; `None` for a `memset`.
pub(super) fn held(function: &Function, source: Source) -> Option<Value> {
    match function[source.inst].opcode {
        Opcode::Store => Some(function.operand(source.inst, Store::VALUE)),
        Opcode::Load => function[source.inst].result,
        _ => None,
    }
}

/// What `load` would read just after `source`. Any conversion goes there too.
pub(super) fn supply(editor: &mut Editor, source: Source, load: Inst) -> Value {
    let wanted = editor[load].ty;
    let Some(value) = held(editor, source) else {
        let byte = constant_fill(editor, source.inst).expect("any other source is a `memset`");
        return editor.int(wanted, i64::from_le_bytes([byte; 8]));
    };
    let name = editor.derived_name(editor.result(load), "part");
    let mut conversion = Conversion { value, place: Place::After(source.inst), name };
    let bits = |ty| editor.module.bit_width(ty).unwrap_or_default() as u32;
    let (held_bits, wanted_bits) = (bits(editor.type_of(value)), bits(wanted));
    if held_bits > wanted_bits {
        let before = source.offset as u32 * 8;
        let big_endian = editor.module.data_layout().big_endian;
        let shift = if big_endian { held_bits - wanted_bits - before } else { before };
        let (whole, part) = (Type::int(held_bits), Type::int(wanted_bits));
        if let Some(int) = editor.as_int(value).filter(|_| wanted_bits <= 64) {
            conversion.value = editor.int(part, int >> shift.min(63));
        } else {
            conversion.cast(editor, Opcode::BitCast, whole);
            if shift > 0 {
                let shift = editor.int(whole, shift.into());
                conversion
                    .add(editor, NewInst::binary(Opcode::LShr, whole, conversion.value, shift));
            }
            conversion.cast(editor, Opcode::Trunc, part);
        }
    }
    conversion.cast(editor, Opcode::BitCast, wanted);
    conversion.value
}

struct Conversion {
    value: Value,
    place: Place,
    name: String,
}

impl Conversion {
    fn cast(&mut self, editor: &mut Editor, opcode: Opcode, ty: Type) {
        if editor.type_of(self.value) != ty {
            self.add(editor, NewInst::cast(opcode, self.value, ty));
        }
    }

    fn add(&mut self, editor: &mut Editor, new: NewInst) {
        let inst = editor.insert(self.place, new.named(&self.name));
        (self.value, self.place) = (editor.result(inst), Place::After(inst));
    }
}
