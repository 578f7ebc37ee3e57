mod conversions;

use edit::FileEdit;
use edit::text::names::FreshLocals;
use edit::text::statements;
use ir::{AttributeKind, AttributePosition, CType, FloatType, Inst, Operand, Prototype, Type};

use self::conversions::{Conversion, Direction, conversions};
use super::library_prototype::misfit;
use super::{pointers, undefined};
use crate::fixes::Site;
use crate::{Edit, Fix, FunctionContext, Sink};

rule! {
    /// An argument does not fit its conversion in a constant `printf` or `scanf` format, or is
    /// missing. LLVM does not promote variadic arguments as C does: the front end must widen a
    /// `float` to `double`, and a narrow integer to `int`. The fix widens a `float`. Formats with
    /// numbered arguments or extensions are not checked.
    ///
    /// ```llvm
    /// @format = constant [3 x i8] c"%f\00"
    /// declare i32 @printf(ptr, ...)
    /// define void @show(float %value) {
    ///   call i32 (ptr, ...) @printf(ptr @format, float %value)
    ///   ret void
    /// }
    /// ```
    pub(crate) const RULE = warning("format-argument");
}

pub(super) fn check(cx: &FunctionContext<'_>, call: Inst, prototype: &Prototype, sink: &mut Sink) {
    let direction = match prototype.parameters.last() {
        Some(CType::PrintFormat) => Direction::Print,
        Some(CType::ScanFormat) => Direction::Scan,
        _ => return,
    };
    let fixed = prototype.parameters.len();
    let Some([format, arguments @ ..]) = cx.function.arguments(call).get(fixed - 1..) else {
        return;
    };
    let bytes = pointers::constant_bytes(cx, format.value);
    let text = bytes.as_deref().and_then(|bytes| Some(&bytes[..memchr::memchr(0, bytes)?]));
    let Some(conversions) = text.and_then(|text| conversions(text, direction)) else { return };
    for (index, conversion) in conversions.iter().enumerate() {
        let Some(&argument) = arguments.get(index) else {
            sink.report(
                RULE,
                format.span,
                format!("the format's `{}` has no argument", conversion.text),
            );
            return;
        };
        // Clang pads with `undef` where MIPS wants the next argument in an even register.
        if *cx.function.kind(argument.value) == ir::ValueKind::Undef {
            return;
        }
        let position = AttributePosition::Parameter((fixed + index) as u32);
        let has = |kind| cx.module.has_attribute(cx.function.attributes(call), position, kind);
        let is_widened = conversion.ty == Some(CType::Int)
            && (has(AttributeKind::SignExt) || has(AttributeKind::ZeroExt));
        match direction {
            Direction::Print if is_widened => {}
            Direction::Print => check_printed(cx, conversion, argument, sink),
            Direction::Scan => check_scanned(cx, conversion, argument, sink),
        }
    }
}

fn check_printed(
    cx: &FunctionContext<'_>,
    conversion: &Conversion,
    argument: Operand,
    sink: &mut Sink,
) {
    let (text, ty) = (&conversion.text, argument.ty);
    if let Some(wanted) = conversion.ty.and_then(|wanted| misfit(cx.module, wanted, ty)) {
        let message = format!("`{text}` takes {wanted}, but this is `{ty}`");
        let diagnostic = sink.report(RULE, argument.full_span(), message);
        if conversion.ty == Some(CType::Double) && ty == Type::float(FloatType::Float) {
            diagnostic
                .fix(Fix::on_demand("Widen it with `fpext`", argument.span, widen).exact_if(false));
        }
    } else if conversion.reads_whole_string
        && pointers::constant_bytes(cx, argument.value).is_some_and(|bytes| !bytes.contains(&0))
    {
        let message = format!("this string has no closing `\\00`, so `{text}` reads past its end");
        sink.report(undefined::RULE, argument.span, message);
    }
}

fn check_scanned(
    cx: &FunctionContext<'_>,
    conversion: &Conversion,
    argument: Operand,
    sink: &mut Sink,
) {
    let (function, text) = (cx.function, &conversion.text);
    if !argument.ty.is_pointer() {
        let message =
            format!("`{text}` takes a pointer to store through, but this is `{}`", argument.ty);
        sink.report(RULE, argument.full_span(), message);
        return;
    }
    // Only a whole scalar tells what it is meant to hold.
    let slot = function.as_inst(argument.value).and_then(|inst| function.as_alloca(inst));
    let held = slot.filter(|slot| slot.count().is_none()).map(|slot| slot.allocated_type());
    let held = held.or_else(|| Some(pointers::defined_variable(cx, argument.value)?.value_type));
    if let Some(held) = held.filter(|ty| ty.is_int() || ty.is_float())
        && let Some(wanted) = conversion.ty.and_then(|wanted| misfit(cx.module, wanted, held))
    {
        sink.report(
            RULE,
            argument.span,
            format!("`{text}` stores {wanted}, but this points to `{held}`"),
        );
    }
}

fn widen(site: &Site<'_>) -> Option<Vec<FileEdit>> {
    let (function, text, call) = (site.cx.function, site.cx.item.text, site.inst()?);
    let argument = function.arguments(call).iter().find(|it| it.span == site.span)?;
    let name = FreshLocals::new(function).name("wide");
    let cast = format!("%{name} = fpext float {} to double", &text[argument.span]);
    let edits = vec![
        statements::insert_before(text, function[call].span, &cast),
        Edit::new(argument.full_span(), format!("double %{name}")),
    ];
    Some(site.in_file(edits))
}

#[test]
fn arguments_are_held_to_a_constant_format() {
    let text = r#"
target triple = "x86_64-unknown-linux-gnu"
@mixed = constant [14 x i8] c"%f %ld %c %s\0A\00"
@numbers = constant [7 x i8] c"%d %lf\00"
@open = constant [2 x i8] c"no"
declare i32 @printf(ptr, ...)
declare i32 @scanf(ptr, ...)
define void @f(float %x, ptr %unknown) {
  %int = alloca i32
  %float = alloca float
  call i32 (ptr, ...) @printf(ptr @mixed, double 1.0, i64 2, i8 signext 3, ptr @numbers, i32 4)
  call i32 (ptr, ...) @printf(ptr %unknown, float %x)
  call i32 (ptr, ...) @printf(ptr @mixed, float %x, i32 2, i8 3, ptr @open)
  ;                                       ^^^^^^^^ warning[format-argument]: `%f` takes `double`, but this is `float`
  ;                                                 ^^^^^ warning: `%ld` takes `i64` on this target, but this is `i32`
  ;                                                        ^^^^ warning: `%c` takes `i32` on this target, but this is `i8`
  ;                                                                  ^^^^^ warning[undefined-behavior]: this string has no closing `\00`, so `%s` reads past its end
  call i32 (ptr, ...) @printf(ptr @numbers, i32 1)
  ;                               ^^^^^^^^ warning: the format's `%lf` has no argument
  call i32 (ptr, ...) @scanf(ptr @numbers, ptr %int, ptr %float)
  ;                                                      ^^^^^^ warning: `%lf` stores `double`, but this points to `float`
  call i32 (ptr, ...) @scanf(ptr @numbers, i32 0, ptr %unknown)
  ;                                        ^^^^^ warning: `%d` takes a pointer to store through, but this is `i32`
  ret void
}
define spir_kernel void @opencl_has_other_formats(float %x) {
  call i32 (ptr, ...) @printf(ptr @mixed, float %x)
  ret void
}"#;
    crate::fixture::check(text);
    crate::fixture::check_fix(
        text,
        expect_test::expect![[r#"
        Widen it with `fpext` (a guess)
        |  %wide = fpext float %x to double
        |  call i32 (ptr, ...) @printf(ptr @mixed, double %wide, i32 2, i8 3, ptr @open)
    "#]],
    );
}

#[test]
fn padding_is_no_argument() {
    crate::fixture::check(
        r#"
target triple = "mips64el-unknown-linux-gnuabin32"
@format = constant [6 x i8] c"%Lf%p\00"
declare i32 @printf(ptr, ...)
define void @f(fp128 %x, ptr %p) {
  call i32 (ptr, ...) @printf(ptr @format, i64 undef, fp128 %x, ptr %p)
  ret void
}"#,
    );
}
