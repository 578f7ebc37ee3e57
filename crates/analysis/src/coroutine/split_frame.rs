//! Frames in IR that has been split, known by the names that `coro-split` gives.

use ir::{Function, Inst, Module, Name, Opcode, Type, TypeKind, Value};

use super::pointer_uses::constant_offset;

/// The coroutine that a type such as `%f.Frame` belongs to.
pub fn frame_owner(ty: Type) -> Option<Name> {
    let TypeKind::Named(name) = ty.kind() else { return None };
    name.as_str().strip_suffix(".Frame").map(Name::new)
}

/// A `getelementptr` to a slot of a frame.
#[derive(Clone, Copy, Debug)]
pub struct FrameAddress {
    pub inst: Inst,
    /// The frame's type. Releases after 22 write byte offsets instead.
    pub frame_type: Option<Type>,
    pub offset: u64,
}

impl FrameAddress {
    pub fn of(function: &Function, module: &Module, address: Value) -> Option<Self> {
        let inst = function.result_of(Opcode::GetElementPtr, address)?;
        let frame_type = Some(function[inst].subject_type).filter(|&ty| frame_owner(ty).is_some());
        if frame_type.is_none() && Self::value_name(function, address).is_none() {
            return None;
        }
        let offset = constant_offset(function, module, inst)?.try_into().ok()?;
        Some(Self { inst, frame_type, offset })
    }

    /// `x` for `%x.spill.addr`, and for `%x.reload.addr7`. Empty where `x` was a number.
    pub fn value_name(function: &Function, address: Value) -> Option<&str> {
        let name = function.text_name(address)?;
        let name = name.trim_end_matches(|last: char| last.is_ascii_digit() || last == '.');
        name.strip_suffix(".spill.addr").or(name.strip_suffix(".reload.addr"))
    }
}
