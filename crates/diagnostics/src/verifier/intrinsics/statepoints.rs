//! The intrinsics of garbage collection.

use ir::{AttributeKind, Call, Intrinsic, Opcode, Type, ValueKind};

use super::Site;
use super::frames::may_be_alloca;
use crate::verifier::fault::{Verdict, fail, require, require_since};

pub(super) fn check(site: &Site<'_>) -> Verdict {
    use Intrinsic::*;
    let Site { cx, function, intrinsic, .. } = *site;
    let has_strategy = function.header.gc.is_some() || !cx.item.parsed.errors.is_empty();
    let needs_strategy = matches!(intrinsic, Gcroot | Gcread | Gcwrite | GcStatepoint | GcResult);
    require(has_strategy || !needs_strategy, "needs a function with a `gc` strategy")?;
    match intrinsic {
        Gcroot => {
            require(
                site.argument("slot").is_none_or(|it| may_be_alloca(function, it.value)),
                "needs an `alloca`",
            )?;
            let is_local = |it: ir::Operand| {
                matches!(function.kind(it.value), ValueKind::Parameter(_) | ValueKind::Result(_))
            };
            require(
                !site.argument("metadata").is_some_and(is_local),
                "needs a constant for its metadata",
            )?;
            let slot = site
                .argument("slot")
                .and_then(|it| function.as_alloca(function.as_inst(it.value)?));
            let holds_pointer = slot
                .map(|it| it.allocated_type())
                .is_none_or(|it| it.is_pointer() || it.is_unknown());
            let is_null = |it: ir::Operand| *function.kind(it.value) == ValueKind::Null;
            require(
                holds_pointer || !site.argument("metadata").is_some_and(is_null),
                "needs an `alloca` of a pointer, or metadata that is not `null`",
            )
        }
        GcStatepoint => check_statepoint(site),
        GcResult => {
            require(has_statepoint(site, false), "needs the token of a statepoint")?;
            let result = statepoint(site).and_then(|it| wrapped_type(site, it)?.signature());
            require(
                result.is_none_or(|it| it.result.matches(site.result_type())),
                "must give what the statepoint's callee returns",
            )
        }
        GcRelocate => check_relocation(site),
        GcGetPointerBase => require(
            site.type_of("pointer").matches(site.result_type()),
            "gives the type that it takes",
        ),
        _ => Ok(()),
    }
}

fn has_statepoint(site: &Site<'_>, allows_pad: bool) -> bool {
    let function = site.function;
    let is_dead =
        site.argument("statepoint").is_some_and(|it| function.is_undef_or_poison(it.value));
    is_dead
        || site.is_made_by("statepoint", |it| {
            function.intrinsic(it) == Some(Intrinsic::GcStatepoint)
                || allows_pad && function[it].opcode == Opcode::LandingPad
        })
}

fn statepoint<'a>(site: &Site<'a>) -> Option<Call<'a>> {
    let call = site.function.as_call(site.function.as_inst(site.argument("statepoint")?.value)?)?;
    (call.intrinsic() == Some(Intrinsic::GcStatepoint)).then_some(call)
}

/// The type of the function that a statepoint calls.
fn wrapped_type(site: &Site<'_>, call: Call<'_>) -> Option<Type> {
    let site = Site { call, form: &Intrinsic::GcStatepoint.forms()[0], ..*site };
    site.attribute("callee", AttributeKind::ElementType)
        .and_then(|it| it.ty())
        .or(site.type_of("callee").pointee())
}

fn check_statepoint(site: &Site<'_>) -> Verdict {
    let Some(ty) = wrapped_type(site, site.call) else {
        return require(
            site.type_of("callee").is_unknown(),
            "needs the type of its callee, as `elementtype(…)`",
        );
    };
    let Some(signature) = ty.signature() else {
        return fail(0, format!("calls a function, not a `{ty}`"));
    };
    require(
        site.unsigned("patch_bytes").is_none_or(|it| it as i32 >= 0),
        "needs a number of bytes that is not negative",
    )?;
    let written = site
        .cx
        .module
        .attributes_at(site.function.attributes(site.call.inst), ir::AttributePosition::Function);
    let effects = ir::MemoryEffects::ANY.narrowed_by(written);
    let all = effects.argument | effects.inaccessible | effects.other;
    require(
        all.contains(ir::Access::WRITE) && !(effects.inaccessible | effects.other).is_empty(),
        "may read and write all memory, so it cannot promise less",
    )?;
    let is_projection = |inst| {
        matches!(site.function.intrinsic(inst), Some(Intrinsic::GcResult | Intrinsic::GcRelocate))
    };
    require(
        site.is_used_by(is_projection),
        "gives a token that is only for `gc.result` and `gc.relocate`",
    )?;
    require(site.unsigned("flags").is_none_or(|it| it <= 3), "has only the flags 1 and 2")?;
    require(
        !signature.variadic || signature.result == Type::VOID,
        "can call a variadic function only if that returns `void`",
    )?;
    let rest = site.call.arguments().get(site.form.parameters.len()..).unwrap_or_default();
    let Some(given) = site.unsigned("argument_count").map(|it| it as usize) else { return Ok(()) };
    let wanted = signature.parameters.len();
    if given < wanted || given > wanted && !signature.variadic || given > rest.len() {
        return fail(0, format!("is told of {given} arguments for a `{ty}`"));
    }
    if let Some((index, (_, ty))) =
        rest.iter().zip(signature.parameters).enumerate().find(|(_, (it, ty))| !it.ty.matches(**ty))
    {
        return fail(0, format!("must pass its callee a `{ty}` as argument {index}"));
    }
    let is_zero = |it: &ir::Operand| site.function.as_int(it.value) == Some(0);
    let ends_in_zeros =
        matches!(&rest[given..], [transition, deopt] if is_zero(transition) && is_zero(deopt));
    require_since(
        12,
        ends_in_zeros,
        "ends in `i32 0, i32 0`, and has its other values in bundles",
    )?;
    require_since(
        15,
        site.attribute("callee", AttributeKind::ElementType).is_some(),
        "needs the type of its callee, as `elementtype(…)`",
    )
}

fn check_relocation(site: &Site<'_>) -> Verdict {
    let result = site.result_type();
    require(result.scalar().is_pointer(), "gives a pointer or a vector of them")?;
    require(has_statepoint(site, true), "needs the token of a statepoint or of its `landingpad`")?;
    let function = site.function;
    let follows_statepoint = |pad: ir::Inst| match site.cx.cfg().predecessors(function[pad].block) {
        &[from] if function[pad].opcode == Opcode::LandingPad => {
            function.terminator(from).is_none_or(|it| {
                function[it].opcode != Opcode::Invoke
                    || function.intrinsic(it) == Some(Intrinsic::GcStatepoint)
            })
        }
        _ => true,
    };
    let token = site.argument("statepoint").and_then(|it| function.as_inst(it.value));
    require(token.is_none_or(follows_statepoint), "needs the `landingpad` of a statepoint")?;
    let Some(call) = statepoint(site) else { return Ok(()) };
    let live = site.function.bundle(call.inst, "gc-live").unwrap_or(call.arguments());
    let value = |name| site.unsigned(name).map(|index| live.get(index as usize));
    require(
        !matches!(value("base"), Some(None)) && !matches!(value("derived"), Some(None)),
        "has an index past the statepoint's live values",
    )?;
    let Some(derived) = value("derived").flatten().filter(|it| !it.ty.is_unknown()) else {
        return Ok(());
    };
    let is_alike = derived.ty.scalar().address_space() == result.scalar().address_space()
        && derived.ty.lanes().is_some() == result.lanes().is_some();
    require(is_alike, "must give the kind of pointer that it relocates")?;
    let has_one_space = function
        .header
        .gc
        .is_some_and(|it| matches!(it.as_str(), "statepoint-example" | "coreclr"));
    let is_managed = |ty: Type| {
        ty.is_unknown() || ty.scalar().address_space().is_some_and(|it| it == 1 || !has_one_space)
    };
    let holds = is_managed(result) && value("base").flatten().is_none_or(|it| is_managed(it.ty));
    require_since(16, holds, "relocates pointers that the collector manages")
}
