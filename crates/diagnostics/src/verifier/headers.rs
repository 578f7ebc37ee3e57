//! A function's signature, calling convention and attributes.

use ir::{
    AttributeKind as Kind, AttributePosition, Function, Global, MetadataKind, Name, Signature, Type,
};

use super::attributes::{self, Site};
use super::grammar::{ATTRIBUTE, METADATA, TYPE_MISMATCH};
use super::nodes::Owner;
use super::{CALL, DEBUG_INFO, INTRINSIC, LINKAGE, unusual_types};
use crate::{ItemContext, Sink};

pub(super) fn check(cx: &ItemContext<'_>, function: &Function, sink: &mut Sink) {
    let header = &function.header;
    let Some(signature) = header.signature() else { return };
    check_attachments(cx, function, sink);
    if let Some(personality) = function.personality.filter(|_| !header.is_definition) {
        sink.report(LINKAGE, personality.full_span(), "a declaration cannot have a `personality`");
    }
    if header.name.is_intrinsic() {
        return check_intrinsic(cx.module, header, sink);
    }
    let types = signature.parameters.iter().zip(&header.parameter_spans);
    for (&ty, &span) in types.chain([(&signature.result, &header.type_span)]) {
        if unusual_types::is_for_intrinsics(ty) {
            sink.report(TYPE_MISMATCH, span, format!("only an intrinsic can take or give `{ty}`"));
        }
    }
    check_convention(cx, header, signature, sink);
    let site = Site {
        module: cx.module,
        attributes: &header.attributes,
        result: signature.result,
        parameter: &|index| signature.parameters[index as usize],
        parameter_count: signature.parameters.len() as u32,
        forwards_arguments: false,
    };
    site.check(sink);
    site.check_function_attributes(sink);
    let on_values =
        header.attributes.iter().filter(|it| it.position != AttributePosition::Function);
    let on_function = cx.module.attributes_at(&header.attributes, AttributePosition::Function);
    for attribute in on_values.copied().chain(on_function) {
        let fault = match (attribute.kind, attribute.position) {
            (Kind::ImmArg, AttributePosition::Parameter(_)) => {
                "only an intrinsic can have `immarg`"
            }
            (Kind::ElementType, AttributePosition::Parameter(_)) => {
                "`elementtype` belongs on a call"
            }
            (Kind::SRet, AttributePosition::Parameter(0 | 1)) if signature.result != Type::VOID => {
                "a function with an `sret` parameter returns `void`"
            }
            (Kind::Builtin, AttributePosition::Function) => "`builtin` belongs on a call",
            (Kind::JumpTable, AttributePosition::Function) if !header.has_unnamed_address => {
                "`jumptable` needs `unnamed_addr`"
            }
            _ => continue,
        };
        sink.report(ATTRIBUTE, attribute.span, fault);
    }
}

/// LLVM replaces the attributes of an intrinsic that it knows, so few of them can be wrong.
fn check_intrinsic(module: &ir::Module, header: &Global, sink: &mut Sink) {
    // Older releases drop the body when they upgrade an intrinsic's signature.
    if header.is_definition && !module.dialect().has_typed_pointers() {
        let message = "names that start with `llvm.` are intrinsics, which cannot have a body";
        sink.report(INTRINSIC, header.name_span, message);
    }
    for immediate in header.attributes.iter().filter(|it| it.kind == Kind::ImmArg) {
        let mut neighbours =
            header.attributes.iter().filter(|it| it.position == immediate.position);
        if !matches!(immediate.position, AttributePosition::Parameter(_)) {
            attributes::reject(immediate, "`immarg` applies to parameters only", sink);
        } else if let Some(other) = neighbours.find(|it| {
            matches!(it.kind, Kind::ByVal | Kind::InAlloca | Kind::InReg | Kind::Nest | Kind::SRet)
        }) {
            attributes::reject(other, format!("`{}` contradicts `immarg`", other.kind), sink);
        }
    }
}

fn check_convention(
    cx: &ItemContext<'_>,
    header: &Global,
    signature: Signature<'_>,
    sink: &mut Sink,
) {
    let convention = header.convention.keyword();
    let is_kernel = matches!(convention, "amdgpu_kernel" | "spir_kernel");
    let is_shader =
        matches!(convention, "amdgpu_vs" | "amdgpu_hs" | "amdgpu_gs" | "amdgpu_ps" | "amdgpu_cs");
    let has_fixed_arguments = is_kernel
        || is_shader
        || matches!(
            convention,
            "fastcc" | "coldcc" | "intel_ocl_bicc" | "ptx_kernel" | "ptx_device"
        );
    let has = |index, kind| {
        cx.module.has_attribute(&header.attributes, AttributePosition::Parameter(index), kind)
    };
    let (span, fault) = if is_kernel && signature.result != Type::VOID {
        (header.type_span, "returns `void`")
    } else if has_fixed_arguments && signature.variadic {
        (header.name_span, "cannot take `...`")
    } else if (is_kernel || is_shader) && has(0, Kind::SRet) {
        (header.parameter_spans[0], "cannot have an `sret` parameter")
    } else if convention == "x86_intrcc"
        && cx.module.dialect().is_at_least(14)
        && !signature.parameters.is_empty()
        && !has(0, Kind::ByVal)
    {
        (header.parameter_spans[0], "takes its first parameter `byval`")
    } else {
        return;
    };
    sink.report(CALL, span, format!("a function with the convention `{convention}` {fault}"));
}

fn check_attachments(cx: &ItemContext<'_>, function: &Function, sink: &mut Sink) {
    let owner = Owner::new(cx, function);
    for attachment in &function.header_attachments {
        let kind = owner.kind(attachment.node);
        if attachment.kind == Name::DBG {
            if !matches!(kind, Some(MetadataKind::Subprogram | MetadataKind::Invalid)) {
                sink.report(
                    DEBUG_INFO,
                    attachment.span,
                    "a function's `!dbg` is a `!DISubprogram`",
                );
            }
        } else if attachment.kind.as_str() == "prof" {
            let fault = owner.with_tuple(attachment.node, |owner, fields| {
                match fields.first().and_then(|name| owner.string(name.value)) {
                    Some("function_entry_count" | "synthetic_function_entry_count") => {
                        let has_count = fields.get(1).is_some_and(|it| owner.is_int(it.value));
                        (!has_count).then_some("an entry count needs an integer after its name")
                    }
                    Some("unknown") => None,
                    _ => Some("a function's `!prof` starts with `!\"function_entry_count\"`"),
                }
            });
            let misplaced =
                (!function.header.is_definition).then_some("a declaration has no `!prof`");
            misplaced.or(fault).map(|fault| sink.report(METADATA, attachment.span, fault));
        }
    }
}
