//! What makes a call one that can surely replace its caller's frame.

use ir::{AttributeKind as Kind, AttributePosition, Flags, Inst, Opcode, Signature, Span};

use crate::{FunctionContext, Sink};

rule! {
    /// A `musttail` call must be followed by a `ret` of its result, and must match its caller in
    /// calling convention, signature and the attributes that affect how arguments are passed.
    /// With `tailcc` and `swifttailcc` the signatures may differ.
    ///
    /// ```llvm
    /// declare i32 @next(i32)
    /// define i32 @step(i32 %x) {
    ///   %y = musttail call i32 @next(i32 %x)
    ///   %z = add i32 %y, 1
    ///   ret i32 %z
    /// }
    /// ```
    pub(crate) const MUSTTAIL = error("musttail");
}

const PASSING: &[Kind] = &[
    Kind::SRet,
    Kind::ByVal,
    Kind::InAlloca,
    Kind::InReg,
    Kind::AlignStack,
    Kind::SwiftSelf,
    Kind::SwiftAsync,
    Kind::SwiftError,
    Kind::Preallocated,
    Kind::ByRef,
];

pub(super) fn check(cx: &FunctionContext<'_>, call: Inst, sink: &mut Sink) {
    let (header, data) = (&cx.function.header, &cx.function[call]);
    let (Some(caller), Some(callee)) = (header.signature(), data.subject_type.signature()) else {
        return;
    };
    let forwards = data.flags.contains(Flags::FORWARDS_VARARGS);
    let fault = if forwards != (data.flags.contains(Flags::MUSTTAIL) && caller.variadic) {
        Some(
            "`...` ends the arguments of a `musttail` call in a variadic function, and of no other"
                .into(),
        )
    } else if header.convention != data.convention {
        Some(format!(
            "the caller's convention is `{}`, and this call's `{}`",
            header.convention, data.convention
        ))
    } else {
        signature_fault(cx, call, caller, callee)
    };
    if let Some(fault) = fault {
        sink.report(MUSTTAIL, data.opcode_span, fault).related(header.name_span, "the caller");
    } else if let Some((span, fault)) = return_fault(cx, call) {
        sink.report(MUSTTAIL, span, fault).related(data.opcode_span, "the call");
    }
}

fn signature_fault(
    cx: &FunctionContext<'_>,
    call: Inst,
    caller: Signature<'_>,
    callee: Signature<'_>,
) -> Option<String> {
    let function = cx.function;
    let lists = [&function.header.attributes[..], function.attributes(call)];
    let convention = function.header.convention.keyword();
    if caller.variadic != callee.variadic {
        return Some("the caller and this call must both be variadic, or neither".into());
    } else if !caller.result.matches(callee.result) {
        return Some(format!(
            "the caller returns `{}`, and this call `{}`",
            caller.result, callee.result
        ));
    } else if matches!(convention, "tailcc" | "swifttailcc") {
        let barred =
            [Kind::InAlloca, Kind::InReg, Kind::SwiftError, Kind::Preallocated, Kind::ByRef];
        let on_parameters =
            lists.into_iter().flatten().filter(|it| it.position != AttributePosition::Return);
        let kind = on_parameters.map(|it| it.kind).find(|kind| barred.contains(kind));
        let barred = kind.map(Kind::keyword).or(caller.variadic.then_some("..."))?;
        return Some(format!("a `musttail` call with `{convention}` cannot involve `{barred}`"));
    }
    let is_intrinsic = function.callee(call).is_some_and(|name| name.is_intrinsic());
    if !is_intrinsic && caller.parameters.len() != callee.parameters.len() {
        let (ours, theirs) = (caller.parameters.len(), callee.parameters.len());
        return Some(format!("the caller has {ours} parameters, and this call {theirs}"));
    }
    (0..).zip(caller.parameters).find_map(|(index, ours)| {
        if let Some(theirs) =
            callee.parameters.get(index as usize).filter(|it| !is_intrinsic && !ours.matches(**it))
        {
            return Some(format!(
                "parameter {index} is `{ours}` in the caller, and `{theirs}` here"
            ));
        }
        let position = AttributePosition::Parameter(index);
        let find = |kind| {
            lists.map(|list| list.iter().find(|it| (it.position, it.kind) == (position, kind)))
        };
        let is_in_memory = [Kind::ByVal, Kind::ByRef].iter().any(|&it| find(it)[0].is_some());
        let mut kinds = PASSING.iter().copied().chain(is_in_memory.then_some(Kind::Align));
        kinds.find_map(|kind| match find(kind) {
            [None, None] => None,
            [Some(ours), Some(theirs)] => {
                let types = ours.ty().zip(theirs.ty());
                (ours.int() != theirs.int() || types.is_some_and(|(a, b)| !a.matches(b))).then(
                    || {
                        format!(
                            "parameter {index} needs the same `{kind}` in the caller and this call"
                        )
                    },
                )
            }
            _ => Some(format!(
                "parameter {index} must be `{kind}` in both the caller and this call, or in neither"
            )),
        })
    })
}

fn return_fault(cx: &FunctionContext<'_>, call: Inst) -> Option<(Span, &'static str)> {
    let function = cx.function;
    let block = &function[function[call].block].insts;
    let following = block[block.partition_point(|&inst| inst <= call)..].iter().copied();
    let mut following = following.filter(|&inst| !function.is_debug(inst));
    let (mut next, mut result) = (following.next()?, function[call].result);
    if function[next].opcode == Opcode::BitCast
        && function.as_cast(next).map(|it| it.source().value) == result
    {
        (result, next) = (function[next].result, following.next()?);
    }
    match (function[next].opcode, function.operands(next)) {
        (Opcode::Invalid, _) | (Opcode::Ret, []) => None,
        (Opcode::Ret, [value]) => {
            let is_placeholder = function.is_undef_or_poison(value.value)
                || *function.kind(value.value) == ir::ValueKind::Undefined;
            (Some(value.value) != result && !is_placeholder)
                .then_some((value.span, "the result of the `musttail` call must be returned"))
        }
        _ => Some((function[next].opcode_span, "a `ret` must follow the `musttail` call")),
    }
}
