//! Intrinsics that belong in a certain place, or whose arguments must come from one.

use ir::{
    AttributeKind, AttributePosition, Function, GlobalKind, Intrinsic, Opcode, Type, Value,
    ValueKind,
};

use super::{Seen, Site, assumptions};
use crate::verifier::attachments;
use crate::verifier::fault::{Verdict, require, require_since};
use crate::verifier::nodes::Owner;

#[inline]
pub(super) fn check(site: &Site<'_>, seen: &mut Seen) -> Verdict {
    use Intrinsic::*;
    let Site { cx, function, call, .. } = *site;
    let is_alloca = |name| site.argument(name).is_none_or(|it| may_be_alloca(function, it.value));
    let is_setup = |inst| function.intrinsic(inst) == Some(CallPreallocatedSetup);
    match site.intrinsic {
        // The older form is dropped if its pointer is anything else.
        LifetimeStart | LifetimeEnd if call.arguments().len() == 1 => {
            let is_poison = site
                .argument("object")
                .is_some_and(|it| *function.kind(it.value) == ValueKind::Poison);
            require(
                is_poison || site.is_made_by("object", |it| function[it].opcode == Opcode::Alloca),
                "needs an `alloca`",
            )
        }
        Localescape => {
            require(
                seen.escape.replace(call.callee().span).is_none(),
                "can be called once in a function",
            )?;
            require(
                function.entry() == Some(function[call.inst].block),
                "belongs in the entry block",
            )?;
            let is_allowed = |it: &ir::Operand| {
                let is_dynamic = function
                    .result_of(Opcode::Alloca, it.value)
                    .is_some_and(|it| !function.is_static_alloca(it));
                *function.kind(it.value) == ValueKind::Null
                    || may_be_alloca(function, it.value) && !is_dynamic
            };
            require(call.arguments().iter().all(is_allowed), "takes only `alloca`s of a fixed size")
        }
        Localrecover => {
            require(
                names_global(site, "function", |it| {
                    it.kind == GlobalKind::Function && it.is_definition
                }),
                "needs a function of this module",
            )?;
            let is_escaped = site
                .unsigned("index")
                .zip(escaped_count(site))
                .is_none_or(|(index, count)| index < count);
            require(
                is_escaped,
                "needs the index of something that the function gives to `llvm.localescape`",
            )
        }
        CallbrLandingpad => check_callbr_result(site),
        CallPreallocatedSetup => {
            let calls = std::cell::Cell::new(0);
            let is_user = |inst| {
                let is_part = matches!(
                    function.intrinsic(inst),
                    Some(CallPreallocatedArg | CallPreallocatedTeardown)
                );
                is_part || function.bundle(inst, "preallocated").is_some() && calls.replace(1) == 0
            };
            require(site.is_used_by(is_user), "is for one call, with a `\"preallocated\"` bundle")
        }
        InitTrampoline => require(
            names_global(site, "function", |it| it.kind == GlobalKind::Function),
            "needs a function",
        ),
        ThreadlocalAddress => require_since(
            19,
            names_global(site, "global", |it| it.is_thread_local)
                && site.argument("global").is_none_or(|it| {
                    !matches!(function.kind(it.value), ValueKind::Result(_))
                        && function.base_and_offset(cx.module, it.value).1 == 0
                }),
            "needs a `thread_local` global",
        ),
        Stackprotector => require(is_alloca("slot"), "needs an `alloca` for its slot"),
        VaStart => require_since(
            19,
            function.header.signature().is_none_or(|it| it.variadic),
            "belongs in a function that takes `...`",
        ),
        EhExceptioncode | EhExceptionpointer => require(
            site.is_made_by("pad", |it| function[it].opcode == Opcode::CatchPad),
            "needs a `catchpad`",
        ),
        CoroId => {
            let is_null = site
                .argument("parts")
                .is_some_and(|it| *function.kind(it.value) == ValueKind::Null);
            let is_table = |it: &ir::Global| {
                it.is_constant && it.is_definition && it.value_type.is_aggregate()
            };
            require(
                is_null || names_global(site, "parts", is_table),
                "takes `null` or a constant array as its last argument",
            )
        }
        Guard => {
            require(function.bundle(call.inst, "deopt").is_some(), "needs a `\"deopt\"` bundle")
        }
        Deoptimize => check_deoptimize(site),
        CallPreallocatedTeardown => require(
            site.is_made_by("setup", is_setup),
            "needs a token of `llvm.call.preallocated.setup`",
        ),
        CallPreallocatedArg => {
            let written = function.attributes(call.inst);
            let is_marked = cx.module.has_attribute(
                written,
                AttributePosition::Function,
                AttributeKind::Preallocated,
            );
            require(is_marked, "needs the attribute `preallocated` on its call")?;
            require(
                site.is_made_by("setup", is_setup),
                "needs a token of `llvm.call.preallocated.setup`",
            )?;
            let is_within = |setup| {
                let count =
                    function.arguments(setup).first().and_then(|it| function.as_unsigned(it.value));
                count.zip(site.unsigned("index")).is_none_or(|(count, index)| index < count)
            };
            require(
                site.is_made_by("setup", is_within),
                "needs an index below the count that was set up",
            )
        }
        NoaliasScopeDecl => check_scope_declaration(site),
        Assume => assumptions::check(site),
        _ => Ok(()),
    }
}

/// For `llvm.localrecover`. `None` where that is not known.
fn escaped_count(site: &Site<'_>) -> Option<u64> {
    let named = site.function.strip_constant_casts(site.argument("function")?.value);
    let ValueKind::Global(name) = *site.function.kind(named) else { return None };
    let item =
        site.cx.item.definition(ir::Symbol::Global(name)).filter(|it| it.errors.is_empty())?;
    let parent = item.function()?;
    let entry = &parent[parent.entry()?].insts;
    let escape = entry.iter().find(|&&it| parent.intrinsic(it) == Some(Intrinsic::Localescape));
    Some(escape.map_or(0, |&it| parent.arguments(it).len() as u64))
}

fn check_callbr_result(site: &Site<'_>) -> Verdict {
    let (function, call) = (site.function, site.call.inst);
    let block = function[call].block;
    let comes_from = |branch: ir::Inst| {
        let home = function[branch].block;
        function[branch].opcode == Opcode::CallBr
            && function.successors(home).skip(1).any(|it| it == block)
            && site.cx.cfg().predecessors(block).windows(2).all(|pair| pair[0] == pair[1])
    };
    require(
        site.is_made_by("outputs", comes_from),
        "needs the result of the one `callbr` that jumps here",
    )?;
    let mut insts = function[block].insts.iter();
    require(insts.find(|&&it| !function.is_debug(it)) == Some(&call), "must be first in its block")
}

fn check_scope_declaration(site: &Site<'_>) -> Verdict {
    let owner = Owner::new(site.cx.item, site.function);
    match site.argument("scopes").map(|it| site.function.kind(it.value)) {
        None | Some(ValueKind::Undefined | ValueKind::Invalid) => Ok(()),
        Some(&ValueKind::Metadata(list)) if owner.kind(list).is_some() => {
            if !attachments::follows_deeply(site.cx.item) {
                return Ok(());
            }
            owner.check_tuple(list, &|owner, scopes| {
                require(scopes.len() == 1, "needs a list of one scope")?;
                attachments::check_scopes(owner, scopes)
            })
        }
        Some(_) => require(false, "needs a list of one scope"),
    }
}

fn check_deoptimize(site: &Site<'_>) -> Verdict {
    let (function, call) = (site.function, site.call.inst);
    require(function.bundle(call, "deopt").is_some(), "needs a `\"deopt\"` bundle")?;
    require(
        site.result_type().matches(function.header.result_type()),
        "must give what the function returns",
    )?;
    let rest = function[function[call].block].insts.iter().copied();
    let next = rest.skip_while(|&it| it <= call).find(|&it| !function.is_debug(it));
    let is_returned = |next| match function.as_return(next) {
        Some(exit) => exit.value().is_none_or(|it| Some(it.value) == function[call].result),
        None => function[next].opcode == Opcode::Invalid,
    };
    require(next.is_none_or(is_returned), "must be followed by a `ret` of its result")
}

/// Whether the argument may be a global that `suits`, behind casts.
fn names_global(site: &Site<'_>, name: &str, suits: impl Fn(&ir::Global) -> bool) -> bool {
    let function = site.function;
    site.argument(name).is_none_or(|argument| {
        match *function.kind(function.strip_constant_casts(argument.value)) {
            ValueKind::Global(name) => site
                .cx
                .module
                .global(name)
                .is_none_or(|it| it.kind == GlobalKind::Alias || suits(it)),
            ValueKind::Result(inst) => may_keep_address(function[inst].opcode),
            ref other => matches!(
                other,
                ValueKind::Expression(_) | ValueKind::Undefined | ValueKind::Invalid
            ),
        }
    })
}

/// A cast of one counts as one.
pub(super) fn may_be_alloca(function: &Function, value: Value) -> bool {
    match *function.kind(value) {
        ValueKind::Result(inst) => {
            function[inst].opcode == Opcode::Alloca || may_keep_address(function[inst].opcode)
        }
        ref other => {
            matches!(other, ValueKind::Undefined | ValueKind::Invalid)
                || function.type_of(value) == Type::UNKNOWN
        }
    }
}

fn may_keep_address(opcode: Opcode) -> bool {
    matches!(
        opcode,
        Opcode::BitCast | Opcode::AddrSpaceCast | Opcode::GetElementPtr | Opcode::Invalid
    )
}
