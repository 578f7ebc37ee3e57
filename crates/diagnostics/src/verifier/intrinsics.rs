//! Calls of intrinsics: their signatures, and what particular ones demand of their arguments.

use ir::{
    AttributeKind, AttributePosition, Function, Inst, Name, Opcode, Operand, Span, Type, Value,
    ValueKind,
};
use rustc_hash::FxHashMap;

use super::signatures::{self, Form};
use crate::{FunctionContext, Sink};

rule! {
    /// An intrinsic is called with a signature that it has in no release, or with an argument that
    /// it cannot take, such as a variable where it needs a constant; or it is defined, or has its
    /// address taken. The intrinsics of a particular target are checked only against what their
    /// declaration says.
    ///
    /// ```llvm
    /// define i32 @leading(i32 %x, i1 %flag) {
    ///   %n = call i32 @llvm.ctlz.i32(i32 %x, i1 %flag)
    ///   ret i32 %n
    /// }
    /// ```
    pub(crate) const INTRINSIC = error("intrinsic");
}

/// The intrinsics that a function has called so far.
#[derive(Default)]
pub(super) struct Seen {
    callees: FxHashMap<(Name, Type), Callee>,
    escape: Option<Span>,
}

#[derive(Clone, Copy)]
struct Callee {
    stem: &'static str,
    form: Option<&'static Form>,
    /// A bit for each of the first parameters that must be a constant.
    constants: u64,
}

pub(super) fn check_call(
    cx: &FunctionContext<'_>,
    call: Inst,
    name: Name,
    seen: &mut Seen,
    sink: &mut Sink,
) {
    let function = cx.function;
    let key = (name, function[call].subject_type);
    let callee = *seen.callees.entry(key).or_insert_with(|| look_up(cx, call, name, sink));
    let arguments = function.arguments(call);
    for (index, argument) in arguments.iter().enumerate().take(u64::BITS as usize) {
        let kind = function.kind(argument.value);
        let is_variable = matches!(
            kind,
            ValueKind::Parameter(_) | ValueKind::Result(_) | ValueKind::Undef | ValueKind::Poison
        );
        if callee.constants >> index & 1 != 0 && is_variable {
            let message = format!("`@{name}` needs a plain constant here");
            sink.report(INTRINSIC, argument.span, message);
        }
    }
    let is_sound = callee.form.is_some() || signatures::forms_of(callee.stem).is_none();
    if is_sound && let Some((span, fault)) = particular_fault(cx, call, callee.stem, seen) {
        sink.report(INTRINSIC, span, format!("`@{name}` {fault}"));
    }
}

/// Reports a wrong signature, once for the function.
fn look_up(cx: &FunctionContext<'_>, call: Inst, name: Name, sink: &mut Sink) -> Callee {
    let (ty, span) = (cx.function[call].subject_type, cx.function.operands(call)[0].span);
    let stem = ir::intrinsic_stem(name.as_str()).strip_prefix("llvm.").unwrap_or_default();
    let declared = cx.module.global(name);
    let mut callee = Callee { stem, form: None, constants: 0 };
    let (Some(forms), Some(signature)) = (signatures::forms_of(stem), ty.signature()) else {
        // These became instructions, which take variables.
        let is_replaced = stem.starts_with("amdgcn.atomic.") || stem.starts_with("amdgcn.ds.f");
        for attribute in
            declared.filter(|_| !is_replaced).into_iter().flat_map(|global| &global.attributes)
        {
            if let AttributePosition::Parameter(index @ ..64) = attribute.position {
                callee.constants |= u64::from(attribute.kind == AttributeKind::ImmArg) << index;
            }
        }
        return callee;
    };
    callee.form = forms.iter().find(|form| form.fits(cx.module, signature));
    if let Some(declared) = declared.filter(|declared| !declared.value_type.matches(ty)) {
        let message =
            format!("`@{name}` is declared as `{}`, but called as `{ty}`", declared.value_type);
        sink.report(INTRINSIC, span, message);
    } else if let Some(form) = callee.form {
        let constants = (0..signature.parameters.len()).filter(|&index| form.needs_constant(index));
        callee.constants = constants.fold(0, |bits, index| bits | 1 << index);
    } else {
        let message = format!("`@{name}` is {}, not `{ty}`", forms[0].describe());
        sink.report(INTRINSIC, span, message);
    }
    callee
}

fn particular_fault(
    cx: &FunctionContext<'_>,
    call: Inst,
    stem: &str,
    seen: &mut Seen,
) -> Option<(Span, String)> {
    let function = cx.function;
    let (callee, arguments) = (function.operands(call)[0].span, function.arguments(call));

    let alignment = |argument: &Operand| {
        let bytes = function.as_unsigned(argument.value)?;
        (bytes != 0 && !bytes.is_power_of_two())
            .then(|| (argument.span, "needs an alignment that is a power of two".into()))
    };
    let fault = match (stem, arguments) {
        (
            "gcroot"
            | "gcread"
            | "gcwrite"
            | "experimental.gc.statepoint"
            | "experimental.gc.result",
            _,
        ) if function.header.gc.is_none() && cx.item.parsed.errors.is_empty() => {
            "needs a function with a `gc` strategy"
        }
        ("gcroot", [slot, _]) if is_surely_no_alloca(function, slot.value) => {
            return Some((slot.span, "needs an `alloca` here".into()));
        }
        ("experimental.gc.statepoint", _) => return statepoint_fault(cx, call),
        ("localescape", _) if seen.escape.replace(callee).is_some() => {
            "can be called once in a function"
        }
        ("localescape", _) if function.entry() != Some(function[call].block) => {
            "belongs in the entry block"
        }
        ("localescape", _) => {
            let other = arguments.iter().find(|it| is_surely_no_alloca(function, it.value))?;
            return Some((other.span, "needs an `alloca` here".into()));
        }
        ("masked.load", [_, bytes, _, _]) | ("masked.store", [_, _, bytes, _]) => {
            return alignment(bytes);
        }
        ("experimental.guard" | "experimental.deoptimize", _)
            if function.bundle(call, "deopt").is_none() =>
        {
            "needs a `\"deopt\"` bundle"
        }
        ("call.preallocated.arg", _)
            if !cx.module.has_attribute(
                function.attributes(call),
                AttributePosition::Function,
                AttributeKind::Preallocated,
            ) =>
        {
            "needs the attribute `preallocated` on its call"
        }
        ("assume", _) => return assumption_fault(cx, call),
        ("prefetch", [_, kind, locality, ..]) => {
            let exceeds =
                |it: &Operand, most| function.as_unsigned(it.value).is_some_and(|n| n > most);
            if !exceeds(kind, 1) && !exceeds(locality, 3) {
                return None;
            }
            "takes 0 or 1 for its kind of access, and 0 to 3 for its locality"
        }
        _ if function[call].opcode == Opcode::Invoke && signatures::cannot_be_invoked(stem) => {
            "cannot unwind, so it cannot be invoked"
        }
        _ => return None,
    };
    Some((callee, fault.into()))
}

/// A cast of one may count as one.
fn is_surely_no_alloca(function: &Function, value: Value) -> bool {
    match *function.kind(value) {
        ValueKind::Result(inst) => {
            matches!(function[inst].opcode, Opcode::Load | Opcode::Call | Opcode::Phi)
        }
        ValueKind::Parameter(_) | ValueKind::Global(_) => true,
        _ => false,
    }
}

fn statepoint_fault(cx: &FunctionContext<'_>, call: Inst) -> Option<(Span, String)> {
    let function = cx.function;
    let [_, _, target, count, flags, rest @ ..] = function.arguments(call) else { return None };
    let mut attributes =
        cx.module.attributes_at(function.attributes(call), AttributePosition::Parameter(2));
    let written = attributes.find(|attribute| attribute.kind == AttributeKind::ElementType);
    let Some(ty) = written.and_then(|attribute| attribute.ty()).or(target.ty.pointee()) else {
        return Some((target.span, "needs the type of its callee, as `elementtype(…)`".into()));
    };
    let Some(signature) = ty.signature() else {
        return Some((target.span, format!("calls a function, not a `{ty}`")));
    };
    let (given, wanted) = (function.as_int(count.value)? as usize, signature.parameters.len());
    if given < wanted || given > wanted && !signature.variadic || given > rest.len() {
        return Some((count.span, format!("is told of {given} arguments for a `{ty}`")));
    } else if function.as_unsigned(flags.value)? > 3 {
        return Some((flags.span, "has only the flags 1 and 2".into()));
    }
    let mut pairs = rest.iter().zip(signature.parameters);
    let (argument, ty) = pairs.find(|(argument, ty)| !argument.ty.matches(**ty))?;
    Some((argument.full_span(), format!("must pass its callee a `{ty}` here")))
}

fn assumption_fault(cx: &FunctionContext<'_>, call: Inst) -> Option<(Span, String)> {
    let is_known = |tag| {
        AttributeKind::from_keyword(tag).is_some() || matches!(tag, "ignore" | "separate_storage")
    };
    let unknown = cx.function.bundles(call).iter().find(|bundle| !is_known(bundle.tag.as_str()))?;
    let fault = "takes only bundles that are named after an attribute".into();
    cx.module.dialect().is_at_least(14).then_some((unknown.span, fault))
}

/// An intrinsic has no address: it can only be called.
pub(super) fn check_addresses(cx: &FunctionContext<'_>, sink: &mut Sink) {
    let function = cx.function;
    let is_intrinsic = |name: Name| {
        name.is_intrinsic()
            && cx.module.global(name).is_some_and(|it| it.kind == ir::GlobalKind::Function)
    };
    let is_callee = |inst: Inst, span| {
        function[inst].opcode.is_call() && function.operands(inst)[0].span == span
    };
    for reference in &cx.item.parsed.references {
        let ir::Symbol::Global(name) = reference.symbol else { continue };
        let Some(inst) =
            is_intrinsic(name).then(|| function.inst_at(reference.span.start)).flatten()
        else {
            continue;
        };
        let is_plain = |it: &Operand| it.span == reference.span && it.role == ir::Role::Value;
        if !is_callee(inst, reference.span)
            && function[inst].opcode != Opcode::Invalid
            && function.bundles(inst).is_empty()
            && function.operands(inst).iter().any(is_plain)
        {
            let message = format!("`@{name}` is an intrinsic, which can only be called");
            sink.report(INTRINSIC, reference.span, message);
        }
    }
}
