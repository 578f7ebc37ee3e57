//! What `coro-early` would have lowered: the intrinsics that work on any coroutine's handle. They
//! rely on the frame starting with the resume and destroy functions, and then the promise.

use analysis::coroutine::{argument, is_set};
use edit::ir::{Editor, ModuleEditor, NewHeader, NewInst, Place};
use ir::{
    CallingConvention, Inst, Intrinsic, Linkage, Name, Opcode, Pool, Predicate, Type, TypeKind,
    Value, ValueKind,
};
use rustc_hash::FxHashMap;

use super::frame_type::procedure;

pub(super) const INTRINSICS: [Intrinsic; 5] = [
    Intrinsic::CoroResume,
    Intrinsic::CoroDestroy,
    Intrinsic::CoroDone,
    Intrinsic::CoroPromise,
    Intrinsic::CoroNoop,
];

/// Adds the frame of the coroutine that does nothing, if the function asks for that.
pub(super) fn add_noop(module: &mut ModuleEditor<'_>, function: &Editor) -> Option<Name> {
    if !function.mentioned_intrinsics().any(|it| it == Intrinsic::CoroNoop) {
        return None;
    }
    let handle = function.module.pointer_to(Type::I8, 0);
    let part = function.module.pointer_to(procedure(handle), 0);
    let [frame, nothing] = ["noop.frame", "noop.resume"].map(|wish| module.fresh_global(wish));
    add_table(module, frame, part, &[nothing, nothing]);
    let parameters = [(handle, "frame")];
    let header = NewHeader::new(nothing, Linkage::Private, CallingConvention::FAST, &parameters);
    module.add_empty_function(function, &header);
    Some(frame)
}

/// A constant array of the addresses of `functions`, which have the type `element`.
pub(super) fn add_table(
    module: &mut ModuleEditor<'_>,
    name: Name,
    element: Type,
    functions: &[Name],
) {
    let mut pool = Pool::default();
    let addresses = functions.iter().map(|&it| pool.constant(element, ValueKind::Global(it)));
    let addresses = ValueKind::Aggregate(addresses.collect());
    let ty = Type::new(TypeKind::Array { len: functions.len() as u64, element });
    let table = pool.constant(ty, addresses);
    module.add_constant(name, &pool, table);
}

/// Says whether there was anything to lower.
pub(super) fn lower(editor: &mut Editor, noop: Option<Name>) -> bool {
    let before = editor.inst_count();
    let mut replacements = FxHashMap::default();
    for inst in editor.insts().collect::<Vec<_>>() {
        let is_call = editor[inst].opcode == Opcode::Call;
        let pointer =
            argument(editor, inst, "handle").or_else(|| argument(editor, inst, "pointer"));
        let new = match (editor.intrinsic(inst), pointer) {
            (Some(intrinsic @ (Intrinsic::CoroResume | Intrinsic::CoroDestroy)), Some(handle)) => {
                let part = load_part(editor, Place::Before(inst), handle, intrinsic);
                editor.set_operand(inst, ir::Call::CALLEE, part);
                if editor[inst].convention == CallingConvention::C {
                    editor.set_convention(inst, CallingConvention::FAST);
                }
                continue;
            }
            (Some(Intrinsic::CoroDone), Some(handle)) if is_call => {
                let resume = load_part(editor, Place::Before(inst), handle, Intrinsic::CoroResume);
                let ty = editor.type_of(resume);
                NewInst::compare(Predicate::Eq, resume, editor.zero(ty))
            }
            (Some(Intrinsic::CoroPromise), Some(handle)) if is_call => {
                let align =
                    argument(editor, inst, "align").and_then(|align| editor.as_unsigned(align));
                let header = 2 * editor.module.size_of(Type::PTR).unwrap_or_default();
                let distance =
                    header.checked_next_multiple_of(align.unwrap_or(1)).unwrap_or(header);
                let sign = if is_set(editor, inst, "from_promise") { -1 } else { 1 };
                let offset = editor.int(Type::I32, sign * distance as i64);
                NewInst::inbounds_gep(editor[inst].ty, Type::I8, &[handle, offset])
            }
            (Some(Intrinsic::CoroNoop), _) if is_call => {
                let Some(frame) = noop else { continue };
                let (handle, module) = (editor[inst].ty, &editor.module);
                let element = module.pointer_to(procedure(handle), 0);
                let ty = module.pointer_to(Type::new(TypeKind::Array { len: 2, element }), 0);
                NewInst::cast(
                    Opcode::BitCast,
                    editor.constant(ty, ValueKind::Global(frame)),
                    handle,
                )
            }
            _ => continue,
        };
        let replacement = editor.replace(inst, new);
        replacements.extend(editor[inst].result.zip(editor[replacement].result));
    }
    editor.replace_uses(&replacements);
    editor.inst_count() > before
}

/// The function that does `which`, resuming or destroying, to the coroutine `handle`.
pub(super) fn load_part(
    editor: &mut Editor,
    place: Place,
    handle: Value,
    which: Intrinsic,
) -> Value {
    let part_type = editor.module.pointer_to(procedure(editor.type_of(handle)), 0);
    let table_type = editor.module.pointer_to(part_type, 0);
    let mut address = cast_pointer(editor, place, handle, table_type, "parts");
    let mut name = "resume.fn";
    if which == Intrinsic::CoroDestroy {
        let second = editor.int(Type::I32, 1);
        let new = NewInst::inbounds_gep(table_type, part_type, &[address, second]);
        (address, name) = (editor.insert_value(place, new.named("destroy.fn.addr")), "destroy.fn");
    }
    editor.insert_value(place, NewInst::load(part_type, address, None).named(name))
}

/// `pointer` itself if it already has the type, as opaque pointers mostly do.
pub(super) fn cast_pointer(
    editor: &mut Editor,
    place: Place,
    pointer: Value,
    ty: Type,
    name: &str,
) -> Value {
    let from = editor.type_of(pointer);
    if from == ty || !editor.module.dialect().has_typed_pointers() && from.matches(ty) {
        return pointer;
    }
    let is_same_space = from.address_space() == ty.address_space();
    let opcode = if is_same_space { Opcode::BitCast } else { Opcode::AddrSpaceCast };
    editor.insert_value(place, NewInst::cast(opcode, pointer, ty).named(name))
}

/// `call fastcc void part(handle)`, on the handle that an await returned.
pub(super) fn resume(editor: &mut Editor, place: Place, handle: Value) -> Inst {
    let part = load_part(editor, place, handle, Intrinsic::CoroResume);
    let ty = procedure(editor.type_of(handle));
    editor
        .insert(place, NewInst::call(ty, part, &[handle]).with_convention(CallingConvention::FAST))
}
