//! The form of `call-mismatch` for declarations of the C library's functions.

use ir::{
    AttributeKind, AttributePosition, CType, Global, GlobalKind, Module, Prototype, Signature,
    Target, Type,
};
use parser::Content;

use super::call_mismatch::{RULE, has_no_prototype};
use crate::lints::unstructured_cfg::is_for_gpu;
use crate::{ItemContext, Sink};

/// Whether the C library will supply `function`, if it has one of that name. GPUs have libraries
/// of their own, with other prototypes and formats.
pub(super) fn is_from_library(module: &Module, function: &Global) -> bool {
    function.kind == GlobalKind::Function
        && !function.is_definition
        && !is_for_gpu(module, function)
}

#[inline]
pub(crate) fn check(cx: &ItemContext<'_>, sink: &mut Sink) {
    let Content::Function(function) = &cx.parsed.content else { return };
    let (header, module) = (&function.header, cx.module);
    if cx.parsed.errors.is_empty()
        && is_from_library(module, header)
        && let Some(prototype) = Prototype::of(header.name.as_str())
        && let Some(declared) = header.signature().filter(|&it| !has_no_prototype(it))
        && !module.has_attribute(
            &header.attributes,
            AttributePosition::Function,
            AttributeKind::NoBuiltin,
        )
        && let Some(difference) = difference(module, &prototype, declared)
    {
        sink.report(
            RULE,
            header.name_span,
            format!("the C library's `{}` {difference}", header.name),
        );
    }
}

fn difference(module: &Module, prototype: &Prototype, declared: Signature<'_>) -> Option<String> {
    // Targets pass a `long double` in many ways, some of which add a parameter.
    if prototype.parameters.iter().chain([&prototype.result]).any(|&it| it == CType::LongDouble) {
        return None;
    }
    let count = prototype.parameters.len();
    if prototype.variadic != declared.variadic || count != declared.parameters.len() {
        let more = if prototype.variadic { " and then `...`" } else { "" };
        return Some(format!("has {count} parameter{}{more}", if count == 1 { "" } else { "s" }));
    }
    let mut parameters = prototype.parameters.iter().zip(declared.parameters).zip(1..);
    let wrong_parameter = parameters.find_map(|((&wanted, &ty), number)| {
        Some(format!("takes {} as argument {number}, not `{ty}`", misfit(module, wanted, ty)?))
    });
    wrong_parameter.or_else(|| {
        let ty = declared.result;
        Some(format!("returns {}, not `{ty}`", misfit(module, prototype.result, ty)?))
    })
}

/// What `wanted` is, if `ty` cannot be it. Without a known triple, any usual width will do.
pub(super) fn misfit(module: &Module, wanted: CType, ty: Type) -> Option<String> {
    let has_target = || Target::parse(module.triple()).is_some();
    let exact = wanted.in_module(module);
    let any_of = |widths: &[u32]| match exact.filter(|_| has_target()) {
        Some(exact) => (exact != ty).then(|| format!("`{exact}` on this target")),
        None => ty.int_bits().is_none_or(|bits| !widths.contains(&bits)).then(|| {
            let names: Vec<_> = widths.iter().map(|bits| format!("`i{bits}`")).collect();
            names.join(" or ")
        }),
    };
    match wanted {
        CType::Int if module.data_layout().pointer_bits(0) < 32 => any_of(&[16, 32]),
        CType::Size if module.data_layout().pointer_bits(0) < 32 => any_of(&[16, 32]),
        CType::Int => any_of(&[32]),
        CType::Long | CType::Size => any_of(&[32, 64]),
        CType::Pointer | CType::String | CType::PrintFormat | CType::ScanFormat => {
            (!ty.is_pointer()).then(|| "a pointer".to_owned())
        }
        CType::LongDouble | CType::ArgumentList => None,
        CType::Void | CType::LongLong | CType::I16 | CType::I32 | CType::Float | CType::Double => {
            exact.filter(|&exact| exact != ty).map(|exact| format!("`{exact}`"))
        }
    }
}

#[test]
fn a_prototype_is_held_to_the_target() {
    crate::fixture::check(
        r#"
target triple = "x86_64-linux-gnu"
declare ptr @malloc(i32)
;           ^^^^^^^ warning[call-mismatch]: the C library's `malloc` takes `i64` on this target as argument 1, not `i32`
declare i32 @printf(ptr)
;           ^^^^^^^ warning: the C library's `printf` has 1 parameter and then `...`
declare float @sqrt(double)
;             ^^^^^ warning: the C library's `sqrt` returns `double`, not `float`
declare i64 @strlen(ptr)
declare i32 @puts(...)
define void @free() {
  ret void
}"#,
    );
    crate::fixture::check("declare ptr @malloc(i32)\ndeclare ptr @calloc(i64, i64)");
}
