//! A function's signature, calling convention and attributes.

use ir::{AttributeKind as Kind, AttributePosition, Function, Global, Type};

use super::attributes::{self, Site};
use super::grammar::{ATTRIBUTE, TYPE_MISMATCH};
use super::{CALL, INTRINSIC, LINKAGE, intrinsics, target_types, unusual_types};
use crate::{ItemContext, Sink};

pub(super) fn check(cx: &ItemContext<'_>, function: &Function, sink: &mut Sink) {
    let header = &function.header;
    let Some(signature) = header.signature() else { return };
    super::attachments::check_global(cx, header, function, &function.header_attachments, sink);
    if let Some(personality) = function.personality.filter(|_| !header.is_definition) {
        sink.report(LINKAGE, personality.full_span(), "a declaration cannot have a `personality`");
    }
    let is_intrinsic = header.name.is_intrinsic();
    if is_intrinsic {
        check_intrinsic(cx.module, header, sink);
        if let Some(form) = intrinsics::todays_form(cx.module, header) {
            check_convention(cx, header, &[], form.releases.first, sink);
        }
        intrinsics::check_declaration(cx.module, header, sink);
        // LLVM replaces the attributes of an intrinsic that it knows.
        if header.name.intrinsic().is_some()
            || ir::Intrinsic::belongs_to_a_target(header.name.as_str())
        {
            let builtin = header.attributes.iter().find(|it| it.kind == Kind::Builtin);
            builtin.map(|it| attributes::reject(it, "`builtin` belongs on a call", sink));
            return attributes::check_replaced(&header.attributes, sink);
        }
    }
    let types = signature.parameters.iter().zip(&header.parameter_spans);
    for (&ty, &span) in types.chain([(&signature.result, &header.type_span)]) {
        if is_intrinsic || unusual_types::is_plain(ty) {
            continue;
        }
        if unusual_types::is_for_intrinsics(cx.module, ty) {
            sink.report(TYPE_MISMATCH, span, format!("only an intrinsic can take or give `{ty}`"));
        }
        target_types::check_token(ty, span, sink);
    }
    for (&ty, &span) in signature.parameters.iter().zip(&header.parameter_spans) {
        unusual_types::check_value(cx.module, ty, span, sink);
    }
    check_convention(cx, header, &header.attributes, 0, sink);
    let site = Site {
        module: cx.module,
        attributes: &header.attributes,
        result: signature.result,
        parameter: &|index| signature.parameters[index as usize],
        parameter_count: signature.parameters.len() as u32,
        forwards_arguments: false,
        is_variadic: signature.variadic,
    };
    site.check(sink);
    site.check_function_attributes(sink);
    let on_values =
        header.attributes.iter().filter(|it| it.position != AttributePosition::Function);
    let on_function = cx.module.attributes_at(&header.attributes, AttributePosition::Function);
    for attribute in on_values.copied().chain(on_function) {
        let fault = match (attribute.kind, attribute.position) {
            (Kind::ImmArg, AttributePosition::Parameter(_)) if !is_intrinsic => {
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
            (Kind::String, _) if attribute.text_for("aarch64_zt0_undef").is_some() => {
                sink.report(ATTRIBUTE, attribute.span, "`\"aarch64_zt0_undef\"` belongs on a call")
                    .since(20);
                continue;
            }
            _ => continue,
        };
        sink.report(ATTRIBUTE, attribute.span, fault);
    }
}

fn check_intrinsic(module: &ir::Module, header: &Global, sink: &mut Sink) {
    // Older releases drop the body when they upgrade an intrinsic's signature.
    let may_be_dropped = header.name.intrinsic().is_some() && module.dialect().has_typed_pointers();
    if header.is_definition && !may_be_dropped {
        let message = "names that start with `llvm.` are intrinsics, which cannot have a body";
        sink.report(INTRINSIC, header.name_span, message);
    }
    for immediate in header.attributes.iter().filter(|it| it.kind == Kind::ImmArg) {
        let mut neighbours =
            header.attributes.iter().filter(|it| it.position == immediate.position);
        if let Some(other) = neighbours.find(|it| {
            let is_replaced = header.name.intrinsic().is_some()
                || ir::Intrinsic::belongs_to_a_target(header.name.as_str());
            !is_replaced && !matches!(it.kind, Kind::ImmArg | Kind::Range)
        }) {
            attributes::reject(other, format!("`{}` contradicts `immarg`", other.kind), sink);
        }
    }
}

/// The header has these `attributes` from the release `first` on.
fn check_convention(
    cx: &ItemContext<'_>,
    header: &Global,
    attributes: &[ir::Attribute],
    first: u32,
    sink: &mut Sink,
) {
    let Some(signature) = header.signature() else { return };
    let convention = header.convention.keyword();
    let is_kernel = matches!(
        convention,
        "amdgpu_kernel" | "spir_kernel" | "amdgpu_cs_chain" | "amdgpu_cs_chain_preserve"
    );
    let is_shader =
        matches!(convention, "amdgpu_vs" | "amdgpu_hs" | "amdgpu_gs" | "amdgpu_ps" | "amdgpu_cs");
    let is_whole_wave = convention == "amdgpu_gfx_whole_wave";
    let has_fixed_arguments = is_kernel
        || is_whole_wave
        || is_shader
        || matches!(
            convention,
            "fastcc" | "coldcc" | "intel_ocl_bicc" | "ptx_kernel" | "ptx_device"
        );
    let has = |index, kind| {
        cx.module.has_attribute(attributes, AttributePosition::Parameter(index), kind)
    };
    let is_in_memory =
        |it: &&ir::Attribute| matches!(it.kind, Kind::ByVal | Kind::Preallocated | Kind::InAlloca);
    // `llvm-as` does not take the layout from the triple, and `opt` does.
    let is_by_reference_to_stack = |it: &&ir::Attribute| match it.position {
        AttributePosition::Parameter(index) if it.kind == Kind::ByRef => {
            let stack = cx.module.data_layout().alloca_address_space;
            cx.module.has_written_layout()
                && signature.parameters[index as usize].address_space() == Some(stack)
        }
        _ => false,
    };
    let (span, fault, since) = if is_kernel && signature.result != Type::VOID {
        (header.type_span, "returns `void`", 0)
    } else if has_fixed_arguments && signature.variadic {
        (header.name_span, "cannot take `...`", 0)
    } else if (is_kernel || is_shader) && has(0, Kind::SRet) {
        (header.parameter_spans[0], "cannot have an `sret` parameter", 0)
    } else if (is_kernel || is_shader)
        && convention != "spir_kernel"
        && let Some(attribute) =
            attributes.iter().find(|it| is_in_memory(it) || is_by_reference_to_stack(it))
    {
        (attribute.span, "cannot take an argument on the stack", 12)
    } else if is_whole_wave
        && (signature.parameters.first().is_none_or(|it| !it.matches(Type::I1))
            || has(0, Kind::InReg))
    {
        (header.name_span, "takes an `i1` first, which is not `inreg`", 0)
    } else if convention == "x86_intrcc" && !signature.parameters.is_empty() && !has(0, Kind::ByVal)
    {
        (header.parameter_spans[0], "takes its first parameter `byval`", 12)
    } else {
        return;
    };
    sink.report(CALL, span, format!("a function with the convention `{convention}` {fault}"))
        .since(first.max(since));
}
