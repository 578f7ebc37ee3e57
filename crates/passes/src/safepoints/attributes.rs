//! The attributes that a statepoint takes over from the call that it wraps.

use analysis::is_gc_pointer;
use edit::ir::Editor;
use ir::{Attribute, AttributeArgument, AttributeKind, AttributePosition, Inst, Type};

pub(super) const ID: &str = "statepoint-id";
pub(super) const PATCH_BYTES: &str = "statepoint-num-patch-bytes";

pub(super) fn at(editor: &Editor, call: Inst, position: AttributePosition) -> Vec<Attribute> {
    editor.attributes(call).iter().copied().filter(|it| it.position == position).collect()
}

/// Those attributes of an argument or a result that still hold.
pub(super) fn of_value(
    editor: &Editor,
    call: Inst,
    position: AttributePosition,
    ty: Type,
) -> Vec<Attribute> {
    let mut kept = at(editor, call, position);
    kept.retain(|attribute| {
        attribute.kind != AttributeKind::Returned
            && !(is_gc_pointer(ty) && is_broken_by_collection(attribute.kind))
    });
    kept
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

/// A collection reads, writes and frees the whole heap.
pub(super) fn is_broken_by_collection(kind: AttributeKind) -> bool {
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
