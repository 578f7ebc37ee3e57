//! The intrinsics during which the collector may run. A statepoint cannot wrap an intrinsic, so each
//! becomes a call of the runtime's function that LLVM's documents name for it.
//!
//! ```text
//! memcpy.element.unordered.atomic(%to, %from, %n, 4)
//!     =>  @__llvm_memcpy_element_unordered_atomic_safepoint_4(base, offset, base, offset, %n)
//! %r = deoptimize(…); ret %r
//!     =>  @__llvm_deoptimize(…); unreachable
//! ```

use analysis::is_gc_pointer;
use edit::ir::{Editor, ModuleEditor, NewInst, Place};
use ir::{AttributePosition, Inst, Intrinsic, Name, Opcode, Signature, Type, TypeKind, Value};
use rustc_hash::FxHashMap;

use super::{attributes, bases, obstacles};
use crate::Decline;

/// Replaces each intrinsic among `calls`, in the function and in the list.
pub(super) fn lower(
    module: &mut ModuleEditor<'_>,
    editor: &mut Editor,
    calls: &mut [Inst],
) -> Result<(), Decline> {
    let copies = calls
        .iter()
        .filter(|&&call| editor.intrinsic(call).is_some_and(Intrinsic::is_memory_transfer));
    let arguments = copies.flat_map(|&call| editor.arguments(call));
    let pointers: Vec<_> = arguments.filter(|it| is_gc_pointer(it.ty)).map(|it| it.value).collect();
    let bases =
        bases::materialize(editor, &pointers).map_err(|inst| obstacles::no_base(editor, inst))?;
    for call in calls {
        let Some(intrinsic) = editor.intrinsic(*call) else { continue };
        let (name, arguments) = if intrinsic.is_memory_transfer() {
            copy(editor, *call, intrinsic, &bases)?
        } else {
            deoptimize(editor, *call)
        };
        let parameters: Vec<_> = arguments.iter().map(|&it| editor.type_of(it)).collect();
        let signature = Signature { result: Type::VOID, parameters: &parameters, variadic: false };
        let ty = Type::new(TypeKind::Function(signature));
        // With opaque pointers each call has a type of its own, and `deoptimize` takes anything.
        if let Err(conflict) = module.declare(name, ty)
            && editor.module.dialect().has_typed_pointers()
        {
            return Err(conflict.into());
        }
        let mut new = NewInst::call(ty, editor.global(name, ty), &arguments);
        new = new.with_convention(editor[*call].convention);
        new = new.with_attributes(attributes::at(editor, *call, AttributePosition::Function));
        for bundle in editor.bundles(*call) {
            let operands = editor.bundle_operands(*call, bundle).iter();
            new = new.with_bundle(bundle.tag, &operands.map(|it| it.value).collect::<Vec<_>>());
        }
        *call = editor.replace(*call, new);
    }
    Ok(())
}

/// The runtime gets each object and an offset into it, so that it can follow the object as it moves.
fn copy(
    editor: &mut Editor,
    call: Inst,
    intrinsic: Intrinsic,
    bases: &FxHashMap<Value, Value>,
) -> Result<(Name, Vec<Value>), Decline> {
    let decline = || {
        Decline::new(editor[call].span, "the runtime has no safepoint for a copy of such elements")
    };
    let &[to, from, length, element] = editor.arguments(call) else { return Err(decline()) };
    let Some(size @ (1 | 2 | 4 | 8 | 16)) = editor.as_int(element.value) else {
        return Err(decline());
    };
    let mut arguments = Vec::new();
    for pointer in [to, from] {
        let bits = editor.module.bit_width(pointer.ty).expect("the layout is known");
        let (ty, place) = (Type::int(bits as u32), Place::Before(call));
        let base = bases.get(&pointer.value).copied().unwrap_or(pointer.value);
        let offset = if base == pointer.value {
            editor.int(ty, 0)
        } else {
            let [address, start] =
                [pointer.value, base].map(|it| bases::as_integer(editor, place, it, ty));
            let offset = NewInst::binary(Opcode::Sub, ty, address, start);
            editor.insert_value(place, offset.named(editor.derived_name(pointer.value, "offset")))
        };
        arguments.extend([bases::cast(editor, place, base, pointer.ty), offset]);
    }
    arguments.push(length.value);
    let kind =
        if intrinsic == Intrinsic::MemcpyElementUnorderedAtomic { "memcpy" } else { "memmove" };
    Ok((Name::new(&format!("__llvm_{kind}_element_unordered_atomic_safepoint_{size}")), arguments))
}

/// The call does not come back here, and the `ret` that must follow it goes.
fn deoptimize(editor: &mut Editor, call: Inst) -> (Name, Vec<Value>) {
    let block = editor[call].block;
    editor
        .set_terminator(block, NewInst::unreachable(), |_, _| unreachable!("it has no successors"));
    (Name::new("__llvm_deoptimize"), editor.arguments(call).iter().map(|it| it.value).collect())
}
