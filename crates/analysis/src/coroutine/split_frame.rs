//! Frames in IR that has been split, known by the names that `coro-split` gives.

use ir::{Function, Inst, Module, Name, Opcode, Type, TypeKind, Value};

use rustc_hash::FxHashMap;

use crate::Cfg;

/// The coroutine that a type such as `%f.Frame` belongs to.
pub fn frame_owner(ty: Type) -> Option<Name> {
    let TypeKind::Named(name) = ty.kind() else { return None };
    name.as_str().strip_suffix(".Frame").map(Name::new)
}

/// The pointers into the frame at constant offsets, in a resume or destroy function, whose first
/// parameter is the frame. It needs no names, so it works on optimised code.
pub fn frame_offsets(function: &Function, module: &Module) -> FxHashMap<Value, u64> {
    let mut offsets: FxHashMap<_, _> =
        function.parameters.iter().take(1).map(|&it| (it, 0)).collect();
    for &block in Cfg::compute(function).reverse_postorder() {
        for &inst in &function[block].insts {
            let offset = || match function.as_gep(inst) {
                Some(gep) => {
                    let base: u64 = *offsets.get(&gep.base().value)?;
                    base.checked_add_signed(gep.constant_offset(module)?)
                }
                None if function[inst].opcode == Opcode::BitCast => {
                    offsets.get(&function.as_cast(inst)?.source().value).copied()
                }
                None => None,
            };
            offsets.extend(function[inst].result.zip(offset()));
        }
    }
    offsets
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
        let offset = function.as_gep(inst)?.constant_offset(module)?.try_into().ok()?;
        Some(Self { inst, frame_type, offset })
    }

    /// `x` for `%x.spill.addr`, and for `%x.reload.addr7`. Empty where `x` was a number.
    pub fn value_name(function: &Function, address: Value) -> Option<&str> {
        let name = function.text_name(address)?;
        let name = name.trim_end_matches(|last: char| last.is_ascii_digit() || last == '.');
        name.strip_suffix(".spill.addr").or(name.strip_suffix(".reload.addr"))
    }
}
