//! What aliases and ifuncs lead to.

use ir::{
    Global, GlobalDefinition, GlobalKind, Linkage, Name, Opcode, Pool, Symbol, Value, ValueKind,
};
use parser::Content;

use super::fault::{Verdict, fail, require, require_since};
use crate::ItemContext;

/// A chain of aliases is followed this far.
const MOST_ALIASES: usize = 64;

pub(super) fn global_behind(pool: &Pool, value: Value) -> Option<Name> {
    match *pool.kind(pool.strip_constant_casts(value)) {
        ValueKind::Global(name) => Some(name),
        _ => None,
    }
}

/// The global that an aliasee points into.
fn global_around(pool: &Pool, mut value: Value) -> Option<Name> {
    while let ValueKind::Expression(it) = pool.kind(value)
        && let [base, ..] = *it.operands
        && (it.opcode.is_cast() || matches!(it.opcode, Opcode::GetElementPtr | Opcode::Add))
    {
        value = base;
    }
    global_behind(pool, value)
}

/// `name`, and each global that it leads to through aliases.
fn chain<'a>(
    cx: &'a ItemContext<'_>,
    name: Name,
    step: fn(&Pool, Value) -> Option<Name>,
) -> impl Iterator<Item = Name> + 'a {
    let next = move |&name: &Name| {
        cx.module.global(name).filter(|it| it.kind == GlobalKind::Alias)?;
        let item = cx.definition(Symbol::Global(name))?;
        let Content::Global(alias) = &item.content else { return None };
        step(&alias.pool, alias.value?.value)
    };
    std::iter::successors(Some(name), next).take(MOST_ALIASES)
}

/// The global that `value` is, behind casts and aliases.
pub(super) fn object(cx: &ItemContext<'_>, pool: &Pool, value: Value) -> Option<Name> {
    chain(cx, global_behind(pool, value)?, global_behind).last()
}

pub(super) fn alias_fault(
    cx: &ItemContext<'_>,
    alias: &GlobalDefinition,
    aliasee: Value,
) -> Option<String> {
    if !matches!(
        alias.pool.kind(aliasee),
        ValueKind::Global(_) | ValueKind::Expression(_) | ValueKind::Invalid
    ) {
        return Some("an alias must lead to a global".into());
    }
    let name = global_around(&alias.pool, aliasee)?;
    let target = cx.module.global(name).filter(|it| !it.value_type.is_unknown())?;
    if !target.is_definition {
        return Some(format!("an alias needs a definition, and `@{name}` is only declared"));
    } else if target.kind == GlobalKind::Alias && target.linkage.is_interposable()
// LLVM steps over an alias that stands in an expression.
&& matches!(alias.pool.kind(aliasee), ValueKind::Global(_))
    {
        return Some(format!(
            "`@{name}` is a `{}` alias, which the linker may replace",
            target.linkage
        ));
    }
    let is_cycle = chain(cx, name, global_around).any(|it| it == alias.header.name);
    is_cycle.then(|| "this alias leads back to itself".into())
}

pub(super) fn check_aliasee_linkage(
    cx: &ItemContext<'_>,
    alias: &GlobalDefinition,
    aliasee: Value,
) -> Verdict {
    let target = global_around(&alias.pool, aliasee).and_then(|name| cx.module.global(name));
    let is_elsewhere = |it: &Global| it.linkage == Linkage::AvailableExternally;
    require(
        !is_elsewhere(&alias.header) || alias.pool.base_and_offset(cx.module, aliasee).1 == 0,
        "an `available_externally` alias leads to the start of a global",
    )?;
    let is_alike = target
        .is_none_or(|it| !it.is_definition || is_elsewhere(it) == is_elsewhere(&alias.header));
    require(is_alike, "an alias and its target are both `available_externally`, or neither is")
}

pub(super) fn check_resolver(
    cx: &ItemContext<'_>,
    ifunc: &GlobalDefinition,
    resolver: Value,
) -> Verdict {
    let is_nothing = ifunc.pool.mentioned_globals().next().is_none();
    require_since(14, !is_nothing, "a resolver is a function")?;
    let offset = ifunc.pool.base_and_offset(cx.module, resolver).1;
    require_since(16, offset == 0, "a resolver is a function")?;
    let linkage = ifunc.header.linkage;
    if matches!(
        linkage,
        Linkage::Common | Linkage::Appending | Linkage::ExternWeak | Linkage::AvailableExternally
    ) {
        return fail(14, format!("an ifunc cannot be `{linkage}`"));
    }
    let target = object(cx, &ifunc.pool, resolver).and_then(|name| cx.module.global(name));
    let Some(target) = target.filter(|it| it.kind != GlobalKind::Alias) else { return Ok(()) };
    require_since(14, target.kind == GlobalKind::Function, "a resolver is a function")?;
    require_since(
        15,
        target.is_definition && target.linkage != Linkage::AvailableExternally,
        "a resolver is a function with a body",
    )?;
    let result = target.result_type();
    require_since(16, result.is_pointer() || result.is_unknown(), "a resolver returns a pointer")
}
