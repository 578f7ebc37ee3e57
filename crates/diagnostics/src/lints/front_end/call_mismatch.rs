use ir::{
    Attribute, AttributeKind, AttributePosition, CallingConvention, Global, GlobalKind, Inst,
    Module, Prototype, Signature, Span, Type,
};

use crate::{Edit, Fix, FunctionContext, Sink};

rule! {
    /// A direct call disagrees with its callee: in its type, in its calling convention, or in an
    /// attribute that decides how a value is passed, such as `byval` or `sret`. LLVM accepts that,
    /// but the behaviour is undefined, and `instcombine` may delete the call. The rule also marks a
    /// function of the C library that is declared with the wrong prototype for the target.
    ///
    /// A declaration with only `(...)`, which is how C spells one without a prototype, fits any call.
    /// Attributes are not compared for the C library, nor for the compiler's runtime, whose names start with `__`.
    ///
    /// ```llvm
    /// declare fastcc void @tick()
    /// define void @run() {
    ///   call void @tick()
    ///   ret void
    /// }
    /// ```
    pub(crate) const RULE = warning("call-mismatch");
}

/// The attributes on which a call and its callee must agree.
fn affects_abi(attribute: &Attribute) -> bool {
    use AttributeKind::*;
    matches!(
        attribute.kind,
        ByVal
            | ByRef
            | SRet
            | InAlloca
            | Preallocated
            | InReg
            | ZeroExt
            | SignExt
            | Nest
            | SwiftSelf
            | SwiftAsync
            | SwiftError
    )
}

pub(super) fn check(cx: &FunctionContext<'_>, call: Inst, callee: &Global, sink: &mut Sink) {
    let (function, data) = (cx.function, &cx.function[call]);
    let (Some(called), Some(declared)) = (data.subject_type.signature(), callee.signature()) else {
        return;
    };
    if callee.kind != GlobalKind::Function {
        return;
    }
    let (name, span) = (callee.name, function.operands(call)[ir::Call::CALLEE].span);
    if data.convention != callee.convention {
        let message =
            format!("`@{name}` is `{}`, but this call is `{}`", callee.convention, data.convention);
        sink.report(RULE, span, message).fix(use_convention(cx, call, callee.convention));
    } else if has_no_prototype(declared) || takes_any_arguments(cx.module, callee) {
        // Nothing is known of what it takes.
    } else if let Some(difference) = type_difference(cx.module, called, declared) {
        let message = format!(
            "this call does not fit `@{name}`, which is `{}`: {difference}",
            callee.value_type
        );
        sink.report(RULE, span, message)
            .fixes
            .extend(write_variadic_type(cx, call, called, callee));
    } else if called.variadic
        && function.arguments(call).len() > declared.parameters.len()
        && !declared.variadic
    {
        sink.report(
            RULE,
            span,
            format!("`@{name}` is not variadic, but this call passes it more arguments"),
        );
    } else if !is_compiler_runtime(callee) {
        check_attributes(cx, call, callee, declared.parameters.len(), sink);
    }
}

pub(crate) fn has_no_prototype(signature: Signature<'_>) -> bool {
    signature.variadic && signature.parameters.is_empty()
}

/// Clang and LLVM's passes put the attributes of such a function on its declaration or on its
/// calls, not on both. The backend takes them from either.
fn is_compiler_runtime(callee: &Global) -> bool {
    let name = callee.name.as_str();
    !callee.is_definition && (name.starts_with("__") || Prototype::of(name).is_some())
}

/// Such a function passes on its registers as they are.
fn takes_any_arguments(module: &Module, callee: &Global) -> bool {
    let attributes = || module.attributes_at(&callee.attributes, AttributePosition::Function);
    callee.signature().is_some_and(|it| it.variadic)
        && (callee.name.as_str().starts_with("objc_msgSend")
            || attributes().any(|it| it.text_for("thunk").is_some()))
}

/// The first way in which a call of one type does not fit a function of another. A variadic call
/// of a fixed function fits: C calls a function without a prototype in that way.
fn type_difference(
    module: &Module,
    called: Signature<'_>,
    declared: Signature<'_>,
) -> Option<String> {
    let differ = |a: Type, b: Type| !a.matches(b) && !module.resolve(a).matches(module.resolve(b));
    let (given, wanted) = (called.parameters.len(), declared.parameters.len());
    let mut pairs = called.parameters.iter().zip(declared.parameters).enumerate();
    if declared.variadic && !called.variadic {
        Some("a call of a variadic function must state that type".to_owned())
    } else if let Some((index, (given, _))) = pairs.find(|(_, (a, b))| differ(**a, **b)) {
        Some(format!("argument {} is `{given}`", index + 1))
    } else if given != wanted && !has_no_prototype(called) {
        let kind = if called.variadic { " fixed" } else { "" };
        Some(format!("it has {given}{kind} argument{}", if given == 1 { "" } else { "s" }))
    } else {
        differ(called.result, declared.result)
            .then(|| format!("it expects the result `{}`", called.result))
    }
}

fn write_variadic_type(
    cx: &FunctionContext<'_>,
    call: Inst,
    called: Signature<'_>,
    callee: &Global,
) -> Option<Fix> {
    let (declared, ty) = (callee.signature()?, callee.value_type);
    let fixed = called.parameters.get(..declared.parameters.len())?;
    let fits =
        declared.variadic && fixed == declared.parameters && called.result == declared.result;
    let edit = Edit::new(cx.function[call].type_span, ty.to_string());
    fits.then(|| Fix::guess(format!("Call it as `{ty}`"), vec![edit]))
}

fn use_convention(cx: &FunctionContext<'_>, call: Inst, convention: CallingConvention) -> Fix {
    let data = &cx.function[call];
    let between = Span::new(data.opcode_span.end, data.type_span.start);
    let words = parser::tokens(cx.text(between)).map(|token| token.span.shifted(between.start));
    // The convention follows any fast-math flags. `cc 10` may be one token or two.
    let is_flag = |span: &Span| ir::Flags::from_keyword(cx.text(*span)).is_some();
    let mut words = words.skip_while(is_flag);
    let first = words.next().unwrap_or(Span::empty(between.end));
    let written = match cx.text(first) {
        "cc" => words.next().map(|number| first.cover(number)),
        word if word.starts_with("cc") || CallingConvention::from_keyword(word).is_some() => {
            Some(first)
        }
        _ => None,
    };
    let edit = match written {
        Some(span) => Edit::new(span, convention.to_string()),
        None => Edit::new(Span::empty(first.start), format!("{convention} ")),
    };
    Fix::guess(format!("Call it with `{convention}`"), vec![edit])
}

fn check_attributes(
    cx: &FunctionContext<'_>,
    call: Inst,
    callee: &Global,
    parameters: usize,
    sink: &mut Sink,
) {
    let function = cx.function;
    let is_fixed = |it: &&Attribute| {
        affects_abi(it)
            && matches!(it.position, AttributePosition::Parameter(index) if (index as usize) < parameters)
    };
    let own = || function.attributes(call).iter().filter(is_fixed);
    let declared = || callee.attributes.iter().filter(is_fixed);
    // With typed pointers the type may be left out. Only its size decides how it is passed.
    let size = |attribute: &Attribute| attribute.ty().and_then(|ty| cx.module.size_of(ty));
    let agree = |a: &Attribute, b: &Attribute| {
        (a.kind, a.position) == (b.kind, b.position)
            && (a.kind != AttributeKind::ByVal || size(a).zip(size(b)).is_none_or(|(a, b)| a == b))
    };
    let argument = |attribute: &Attribute| match attribute.position {
        AttributePosition::Parameter(index) => function.arguments(call).get(index as usize),
        _ => None,
    };
    let name = callee.name;
    if let Some(extra) = own().find(|a| !declared().any(|b| agree(a, b))) {
        let message = format!("`@{name}` does not take this argument `{}`", spelling(extra));
        sink.report(RULE, extra.span, message);
    } else if let Some(missing) = declared().find(|a| !own().any(|b| agree(a, b)))
        && let Some(argument) = argument(missing)
        && !crate::verifier::calls::check_declared_attributes(cx, call, callee, sink)
    {
        let text = spelling(missing);
        let message =
            format!("`@{name}` takes this argument `{text}`, but the call does not say so");
        let edit = Edit::new(Span::empty(argument.span.start), format!("{text} "));
        sink.report(RULE, argument.full_span(), message)
            .fix(Fix::guess(format!("Add `{text}`"), vec![edit]));
    }
}

/// The attributes of a function that decide how its arguments are passed, without their types.
pub(crate) fn abi_attributes(function: &Global) -> Vec<(AttributePosition, AttributeKind)> {
    let on_parameters = function
        .attributes
        .iter()
        .filter(|it| matches!(it.position, AttributePosition::Parameter(_)));
    on_parameters.filter(|it| affects_abi(it)).map(|it| (it.position, it.kind)).collect()
}

fn spelling(attribute: &Attribute) -> String {
    attribute.ty().map_or(attribute.kind.to_string(), |ty| format!("{}({ty})", attribute.kind))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::{check, check_fix};

    const CALLEES: &str = "
declare i32 @area(i32, i32)
declare fastcc float @quick()
declare void @log_to(ptr, ...)
declare void @depth(ptr byval([3 x i64]))
declare i32 @unprototyped(...)";

    #[test]
    fn a_call_must_fit_its_callee() {
        let text = CALLEES.to_owned()
            + r"
define void @f(ptr %p) {
  call i32 @area(i32 6)
  ;        ^^^^^ warning: this call does not fit `@area`, which is `i32 (i32, i32)`: it has 1 argument
  call i32 @area(i32 6, i64 7)
  ;        ^^^^^ warning: this call does not fit `@area`, which is `i32 (i32, i32)`: argument 2 is `i64`
  call ptr @area(i32 6, i32 7)
  ;        ^^^^^ warning: this call does not fit `@area`, which is `i32 (i32, i32)`: it expects the result `ptr`
  call nnan float @quick()
  ;               ^^^^^^ warning: `@quick` is `fastcc`, but this call is `ccc`
  call cc 9 float @quick()
  ;               ^^^^^^ warning: `@quick` is `fastcc`, but this call is `coldcc`
  call void @log_to(ptr %p, i32 1)
  ;         ^^^^^^^ warning: this call does not fit `@log_to`, which is `void (ptr, ...)`: a call of a variadic function must state that type
  call void @depth(ptr %p)
  ;                ^^^^^^ warning: `@depth` takes this argument `byval([3 x i64])`, but the call does not say so
  call void @depth(ptr byval(i64) %p)
  ;                    ^ warning: `@depth` does not take this argument `byval(i64)`
  ret void
}";
        check(&text);
        check_fix(
            &text,
            expect![[r#"
            Call it with `fastcc` (a guess)
            |  call nnan fastcc float @quick()
            Call it with `fastcc` (a guess)
            |  call fastcc float @quick()
            Call it as `void (ptr, ...)` (a guess)
            |  call void (ptr, ...) @log_to(ptr %p, i32 1)
            Add `byval([3 x i64])` (a guess)
            |  call void @depth(ptr byval([3 x i64]) %p)
        "#]],
        );
    }

    #[test]
    fn what_c_compilers_write_is_quiet() {
        let text = r"
declare void @__muldc3(ptr, double)
declare double @ldexp(double, i32 signext)
define void @f(ptr %p) {
  call double @ldexp(double 1.0, i32 2)
  call void @__muldc3(ptr sret({ double, double }) %p, double 1.0)
  call cc 8 float @quick()
  call void (ptr, ...) @log_to(ptr %p, ptr byval(i64) %p)
  call void @depth(ptr byval({ i64, i64, i64 }) %p)
  call i32 (i32, ...) @unprototyped(i32 1)
  call i32 (i32, i32, ...) @area(i32 1, i32 2)
  ret void
}";
        check(&(CALLEES.to_owned() + text));
    }
}
