//! The attachments that are lists of other nodes.

use ir::{Field, Metadata, MetadataKind};

use crate::verifier::fault::{Verdict, require_since};
use crate::verifier::nodes::Owner;

/// Whether `element` is a tuple that `suits`. What is broken or undefined does.
fn is_tuple(
    owner: Owner<'_>,
    element: &Field,
    suits: impl Fn(Owner<'_>, &[Field]) -> bool,
) -> bool {
    matches!(owner.kind(element.value), Some(MetadataKind::Tuple | MetadataKind::Invalid))
        && owner.with_tuple(element.value, |owner, fields| Some(suits(owner, fields)))
            != Some(false)
}

fn are_strings(owner: Owner<'_>, fields: &[Field]) -> bool {
    fields.iter().all(|it| owner.string(it.value).is_some())
}

pub(super) fn check_annotations(owner: Owner<'_>, list: &[Field]) -> Verdict {
    let suits = |it: &Field| owner.string(it.value).is_some() || is_tuple(owner, it, are_strings);
    require_since(12, !list.is_empty() && list.iter().all(suits), "holds one or more strings")
}

/// For `!memprof`.
pub(super) fn check_allocations(owner: Owner<'_>, list: &[Field]) -> Verdict {
    let is_stack = |owner: Owner<'_>, frames: &[Field]| {
        !frames.is_empty() && frames.iter().all(|it| owner.is_int(it.value))
    };
    let has_stack = |owner: Owner<'_>, fields: &[Field]| matches!(fields, [stack, _, ..] if is_tuple(owner, stack, is_stack));
    require_since(
        15,
        !list.is_empty() && list.iter().all(|it| is_tuple(owner, it, has_stack)),
        "holds one or more nodes, each with a stack of integers and a string",
    )?;
    let is_sizes = |owner: Owner<'_>, pair: &[Field]| {
        pair.len() == 2 && pair.iter().all(|it| owner.is_int(it.value))
    };
    let has_sizes = |owner: Owner<'_>, fields: &[Field]| {
        let mut nodes = fields[1..].iter().filter(|it| owner.kind(it.value).is_some());
        nodes.all(|it| is_tuple(owner, it, is_sizes))
    };
    require_since(
        15,
        list.iter().all(|it| is_tuple(owner, it, has_sizes)),
        "takes as sizes only pairs of integers",
    )?;
    let has_one_string = |owner: Owner<'_>, fields: &[Field]| {
        owner.string(fields[1].value).is_some()
            && fields[2..].iter().all(|it| owner.kind(it.value).is_some())
    };
    let has_string = |owner: Owner<'_>, fields: &[Field]| owner.string(fields[1].value).is_some();
    require_since(
        20,
        list.iter().all(|it| is_tuple(owner, it, has_string)),
        "takes a string after each stack",
    )?;
    require_since(
        22,
        list.iter().all(|it| is_tuple(owner, it, has_one_string)),
        "takes one string after each stack, and then only nodes",
    )
}

pub(super) fn check_callee_types(owner: Owner<'_>, list: &[Field]) -> Verdict {
    let is_type = |owner: Owner<'_>, fields: &[Field]| match fields {
        [offset, name] => {
            owner.int(offset.value) == Some(0)
                && owner.string(name.value).is_some_and(|it| it.ends_with(".generalized"))
        }
        // The form of LLVM 23.
        [name] => owner.string(name.value).is_some(),
        _ => false,
    };
    let holds = list.iter().all(|it| is_tuple(owner, it, is_type));
    require_since(22, holds, "holds a list of generalized types")
}

/// For `!mmra`.
pub(super) fn check_relaxations(owner: Owner<'_>, list: &[Field]) -> Verdict {
    let is_tag = |owner: Owner<'_>, pair: &[Field]| pair.len() == 2 && are_strings(owner, pair);
    let holds = is_tag(owner, list) || list.iter().all(|it| is_tuple(owner, it, is_tag));
    require_since(19, holds, "holds two strings, or a list of such")
}

pub(super) fn check_access_groups(owner: Owner<'_>, list: &[Field]) -> Verdict {
    let is_group = |it: &Field| {
        let read = |owner: Owner<'_>, node| {
            Some(owner.pool.node(node).distinct && owner.pool.fields(node).is_empty())
        };
        owner.kind(it.value).is_some() && owner.with_node(it.value, read) != Some(false)
    };
    require_since(
        15,
        list.iter().all(is_group),
        "holds a group, `distinct !{}`, or a list of groups",
    )
}

pub(in crate::verifier) fn check_scopes(owner: Owner<'_>, scopes: &[Field]) -> Verdict {
    scopes.iter().try_for_each(|scope| {
        require_since(14, owner.kind(scope.value).is_some(), "holds a list of scopes")?;
        owner.check_tuple(scope.value, &|owner, fields| {
            let is_scope = matches!(fields, [id, domain, name @ ..] if is_named(owner, scope.value, id, name) && owner.kind(domain.value).is_some());
            require_since(14, is_scope, "needs scopes that are each an identity, a domain and perhaps a name")?;
            owner.check_tuple(fields[1].value, &|owner, domain| {
                let is_domain = matches!(domain, [id, name @ ..] if is_named(owner, fields[1].value, id, name));
                require_since(14, is_domain, "needs domains that are each an identity and perhaps a name")
            })
        })
    })
}

/// A scope or a domain is identified by itself or by a string.
fn is_named(owner: Owner<'_>, node: Metadata, id: &Field, name: &[Field]) -> bool {
    (id.value == node || owner.string(id.value).is_some())
        && name.len() <= 1
        && name.iter().all(|it| owner.string(it.value).is_some())
}
