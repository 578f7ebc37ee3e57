//! Attributes around statepoints. A collection reads, writes and frees the whole heap, so
//! promises about GC pointers and about memory stop being true.

use analysis::is_gc_pointer;
use edit::ir::{Editor, ModuleEditor};
use ir::{Attribute, AttributeArgument, AttributeKind, AttributePosition, Inst, Opcode, Type};

pub(super) const ID: &str = "statepoint-id";
pub(super) const PATCH_BYTES: &str = "statepoint-num-patch-bytes";

/// Those attributes of an argument or a result that still hold.
pub(super) fn of_value(
    editor: &Editor,
    call: Inst,
    position: AttributePosition,
    ty: Type,
) -> Vec<Attribute> {
    let kept = editor.attributes(call).iter().filter(|attribute| {
        attribute.position == position
            && attribute.kind != AttributeKind::Returned
            && !(is_gc_pointer(ty) && is_broken_by_collection(attribute.kind))
    });
    kept.copied().collect()
}

/// The call's own function attributes that suit a statepoint. Groups are spelt out, since they may
/// hold others too.
pub(super) fn of_call(editor: &mut Editor, call: Inst) -> Vec<Attribute> {
    use AttributeKind::{AlwaysInline, Builtin, Speculatable};
    let all = editor.module.attributes_at(editor.attributes(call), AttributePosition::Function);
    let suits = |attribute: &Attribute| match attribute.argument {
        AttributeArgument::Text { key, .. } => !matches!(key.as_str(), ID | PATCH_BYTES),
        AttributeArgument::None => {
            !is_broken_by_collection(attribute.kind)
                && !matches!(attribute.kind, AlwaysInline | Builtin | Speculatable)
        }
        _ => false,
    };
    let kept: Vec<_> = all.filter(suits).collect();
    kept.iter().filter_map(|it| editor.attribute(it.position, it.kind, it.argument)).collect()
}

/// The number in a string attribute of the call or its callee.
pub(super) fn directive(editor: &Editor, call: Inst, key: &str) -> Option<u64> {
    let mut attributes = editor.module.call_attributes(editor, call, AttributePosition::Function);
    attributes.find_map(|attribute| attribute.text_for(key))?.parse().ok()
}

/// Drops such promises from the function's header and from its loads.
pub(super) fn drop_broken_promises(module: &mut ModuleEditor<'_>, editor: &mut Editor) {
    let signature = editor.header.signature().expect("a valid function has one");
    module.drop_header_attributes(editor, |attribute| {
        let is_about_heap = match attribute.position {
            AttributePosition::Function => true,
            AttributePosition::Return => is_gc_pointer(signature.result),
            AttributePosition::Parameter(index) => {
                is_gc_pointer(signature.parameters[index as usize])
            }
        };
        is_about_heap && is_broken_by_collection(attribute.kind)
    });
    for inst in editor.insts().collect::<Vec<_>>() {
        if editor[inst].opcode == Opcode::Load
            && (is_gc_pointer(editor[inst].ty) || is_gc_pointer(editor.operands(inst)[0].ty))
        {
            editor.retain_attachments(inst, |kind| {
                !kind.starts_with("dereferenceable")
                    && !kind.starts_with("invariant.")
                    && kind != "noalias"
            });
        }
    }
}

fn is_broken_by_collection(kind: AttributeKind) -> bool {
    use AttributeKind as Kind;
    matches!(
        kind,
        Kind::NoAlias
            | Kind::Dereferenceable
            | Kind::DereferenceableOrNull
            | Kind::NoFree
            | Kind::NoSync
            | Kind::Memory
            | Kind::ReadNone
            | Kind::ReadOnly
            | Kind::WriteOnly
            | Kind::ArgMemOnly
            | Kind::InaccessibleMemOnly
            | Kind::InaccessibleMemOrArgMemOnly
    )
}
