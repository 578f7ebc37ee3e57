//! Drops the promises that a collection breaks: it reads, writes, moves and frees the whole heap,
//! and updates every root. A later pass would use them to keep a pointer across a statepoint.

use analysis::{holds_gc_pointer, is_gc_pointer};
use db::Document;
use edit::ir::{Editor, ModuleEditor};
use ir::{
    Attachment, AttachmentKind, Attribute, AttributePosition, Field, Inst, Intrinsic, Metadata,
    Opcode, Pool, Signature, Symbol,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::attributes::is_broken_by_collection;

pub(super) fn drop_broken(module: &mut ModuleEditor<'_>, editor: &mut Editor) {
    let signature = editor.header.signature().expect("a valid function has one");
    module.drop_header_attributes(editor, |attribute| {
        is_broken_by_collection(attribute.kind)
            && (attribute.position == AttributePosition::Function
                || is_on_gc_pointer(attribute, signature))
    });
    remove_invariant_markers(editor);
    let mut constant_tags = FxHashMap::default();
    for inst in editor.insts().collect::<Vec<_>>() {
        if let Some(call) = editor.as_call(inst).filter(|call| call.intrinsic().is_none())
            && let Some(signature) = call.signature()
        {
            editor.retain_attributes(inst, |attribute| {
                !(is_broken_by_collection(attribute.kind) && is_on_gc_pointer(attribute, signature))
            });
        }
        let mut attachments = editor.attachments(inst).iter();
        let tag = attachments.find(|it| it.known_kind() == Some(AttachmentKind::Tbaa));
        let is_constant = tag.is_some_and(|&Attachment { node, .. }| {
            *constant_tags
                .entry(node)
                .or_insert_with(|| is_constant_tag(module.document, editor, node))
        });
        let is_affected = accesses_heap_or_root(editor, inst);
        editor.retain_attachments(inst, |attachment| {
            use AttachmentKind::*;
            match attachment.known_kind() {
                Some(Tbaa) => !is_constant,
                Some(
                    Dereferenceable
                    | DereferenceableOrNull
                    | InvariantGroup
                    | InvariantLoad
                    | NoAlias
                    | NoFree,
                ) => !is_affected,
                _ => true,
            }
        });
    }
}

fn is_on_gc_pointer(attribute: &Attribute, signature: Signature<'_>) -> bool {
    match attribute.position {
        AttributePosition::Function => false,
        AttributePosition::Return => is_gc_pointer(signature.result),
        AttributePosition::Parameter(index) => {
            signature.parameters.get(index as usize).is_some_and(|&ty| is_gc_pointer(ty))
        }
    }
}

/// Whether it is an access through a GC pointer, or of one; or else makes one of an integer.
fn accesses_heap_or_root(editor: &Editor, inst: Inst) -> bool {
    let mut types = editor.operands(inst).iter().map(|operand| operand.ty).chain([editor[inst].ty]);
    (editor.accessed_pointer(inst).is_some() || editor[inst].opcode == Opcode::IntToPtr)
        && types.any(|ty| holds_gc_pointer(&editor.module, ty))
}

/// All go, as in LLVM: the pointer's type does not tell whether the memory holds a root.
fn remove_invariant_markers(editor: &mut Editor) {
    let is_marker = |&inst: &Inst| {
        matches!(editor.intrinsic(inst), Some(Intrinsic::InvariantStart | Intrinsic::InvariantEnd))
    };
    let markers: Vec<Inst> = editor.insts().filter(is_marker).collect();
    let mut replacements = FxHashMap::default();
    for &marker in &markers {
        if let Some(descriptor) = editor[marker].result {
            let ty = editor[marker].ty;
            replacements.insert(descriptor, editor.poison(ty));
        }
    }
    editor.replace_uses(&replacements);
    editor.remove_all(&FxHashSet::from_iter(markers));
}

/// Whether a `!tbaa` tag says that the memory never changes. The flag is its optional last field:
/// `{name, parent, flag}` in the scalar format, `{base, access, offset, flag}` in the struct-path
/// format, and after a size in the newest one, whose types start with their parent.
fn is_constant_tag(document: &Document, function: &Pool, tag: Metadata) -> bool {
    with_fields(document, function, tag, |pool, fields| {
        let starts_with_name = |_: &Pool, fields: &[Field]| {
            fields.first().is_none_or(|first| matches!(first.value, Metadata::String(_)))
        };
        let position = match fields.first() {
            _ if starts_with_name(pool, fields) => 2,
            Some(base) if with_fields(document, pool, base.value, starts_with_name) => 3,
            _ => 4,
        };
        let is_zero = |field: &Field| matches!(field.value, Metadata::Value(it) if pool.as_int(it) == Some(0));
        fields.get(position).is_some_and(|flag| !is_zero(flag))
    })
}

/// False for what is no node.
fn with_fields(
    document: &Document,
    pool: &Pool,
    node: Metadata,
    test: impl FnOnce(&Pool, &[Field]) -> bool,
) -> bool {
    match node {
        Metadata::Inline(node) => test(pool, pool.fields(node)),
        Metadata::Reference(id) => {
            document.parse_definition(Symbol::Metadata(id)).is_some_and(|item| {
                item.node().is_some_and(|(pool, node)| test(pool, pool.fields(node)))
            })
        }
        _ => false,
    }
}
