//! The access tags of type-based alias analysis.

use ir::{Field, Metadata, MetadataKind};

use crate::verifier::fault::{Verdict, require, require_since};
use crate::verifier::nodes::Owner;

/// A type's ancestors, or the structs around a field, are followed this far.
const DEEPEST: usize = 32;

/// Where LLVM does not upgrade the older form.
pub(in crate::verifier) fn check_modern(owner: Owner<'_>, tag: &[Field]) -> Verdict {
    require(
        matches!(tag, [base, _, _, ..] if owner.kind(base.value).is_some()),
        "is a base type, an access type and an integer offset",
    )?;
    check(owner, tag)
}

pub(super) fn check(owner: Owner<'_>, tag: &[Field]) -> Verdict {
    require(!tag.is_empty(), "cannot be empty")?;
    let is_flag = |it: &Field| matches!(owner.unsigned(it.value), Some(0 | 1));
    let (base, access, offset, rest) = match tag {
        [base, access, offset, rest @ ..] if owner.kind(base.value).is_some() => {
            (base, access, offset, rest)
        }
        // LLVM upgrades the older form, in which the tag is a type.
        [name, parent, flag @ ..] if flag.len() <= 1 => {
            let is_type = owner.string(name.value).is_some()
                && owner.kind(parent.value).is_some()
                && is_scalar_type(owner, parent.value, DEEPEST - 1) != Some(false);
            return require_since(
                9,
                is_type && flag.iter().all(is_flag),
                "is a base type, an access type and an integer offset",
            );
        }
        _ => {
            return require_since(9, false, "is a base type, an access type and an integer offset");
        }
    };
    let is_tag =
        matches!(owner.kind(access.value), Some(MetadataKind::Tuple | MetadataKind::Invalid))
            && owner.is_int(offset.value);
    require(is_tag, "is a base type, an access type and an integer offset")?;
    // In the sized format, a type starts with its parent instead of its name.
    let is_sized =
        |owner: Owner<'_>, ty: &[Field]| Some(ty.len() >= 3 && owner.kind(ty[0].value).is_some());
    let Some(is_sized) = owner.with_tuple(access.value, is_sized) else { return Ok(()) };
    require(rest.len() <= 1 + usize::from(is_sized), "has too many operands")?;
    require(
        rest.get(usize::from(is_sized)).is_none_or(is_flag),
        "takes 0 or 1 for whether the memory is constant",
    )?;
    if is_sized {
        require(
            rest.first().is_some_and(|it| owner.is_int(it.value)),
            "needs the size of the access",
        )?;
        return owner.check_tuple(base.value, &check_sized_type);
    }
    let is_scalar = is_scalar_type(owner, access.value, DEEPEST) != Some(false);
    require(
        is_scalar,
        "needs an access type that is a scalar: a name, a parent and no offset but 0",
    )?;
    let width = owner.type_of(offset.value);
    if base.value == access.value || super::follows_deeply(owner.cx) {
        owner.check_tuple(base.value, &|owner, fields| {
            let mut offsets =
                fields.iter().skip(2).step_by(2).filter_map(|it| owner.type_of(it.value));
            require(offsets.all(|it| Some(it) == width), "needs offsets of one integer type")
        })?;
    }
    match owner.unsigned(offset.value) {
        Some(offset) if base.value == access.value || super::follows_deeply(owner.cx) => {
            check_path(owner, base.value, access.value, offset, DEEPEST)
        }
        _ => Ok(()),
    }
}

fn check_sized_type(owner: Owner<'_>, fields: &[Field]) -> Verdict {
    let is_member = |[ty, offset, size]: &[Field; 3]| {
        owner.kind(ty.value).is_some() && owner.is_int(offset.value) && owner.is_int(size.value)
    };
    let fits = match fields.as_chunks::<3>() {
        ([], _) => true,
        ([[_, size, _], members @ ..], []) => {
            owner.is_int(size.value) && members.iter().all(is_member)
        }
        _ => false,
    };
    require(
        fits,
        "needs a base type that is a parent, a size and a name, then a type, an offset and a size for each field",
    )
}

fn is_scalar_type(owner: Owner<'_>, ty: Metadata, depth: usize) -> Option<bool> {
    owner.with_tuple(ty, |owner, fields| match fields {
        [] | [_] if depth < DEEPEST => Some(true),
        [_, parent] | [_, parent, _] if parent.value == ty => Some(false),
        [name, parent, offset @ ..] if offset.len() <= 1 => {
            let is_plain = owner.string(name.value).is_some()
                && offset.iter().all(|offset| owner.int(offset.value) == Some(0))
                && matches!(
                    owner.kind(parent.value),
                    Some(MetadataKind::Tuple | MetadataKind::Invalid)
                );
            Some(is_plain && is_scalar_type(owner, parent.value, depth.checked_sub(1)?)?)
        }
        _ => Some(false),
    })
}

/// The field at `offset` in `ty`, or the one at the rest of the offset in that, must be `access`.
fn check_path(
    owner: Owner<'_>,
    ty: Metadata,
    access: Metadata,
    offset: u64,
    depth: usize,
) -> Verdict {
    if ty == access {
        return require(offset == 0, "has an offset into a scalar");
    }
    // LLVM makes equal nodes one, so a node that is written out may be the access type.
    if depth == 0
        || !matches!((ty, access), (Metadata::Reference(_), Metadata::Reference(_)))
        || owner.may_be_equal(ty, access)
    {
        return Ok(());
    }
    owner.check_tuple(ty, &|owner, fields| {
        let members = match fields {
            [] | [_] => {
                return require(
                    false,
                    "has a base type that does not hold its access type at that offset",
                );
            }
            [_, parent] => return check_path(owner, parent.value, access, offset, depth - 1),
            [_, members @ ..] => members.as_chunks::<2>(),
        };
        let is_member = |[ty, offset]: &[Field; 2]| {
            owner.kind(ty.value).is_some() && owner.is_int(offset.value)
        };
        let is_struct = owner.string(fields[0].value).is_some()
            && members.1.is_empty()
            && members.0.iter().all(is_member);
        require(
            is_struct,
            "needs a base type that is a name, then a type and an offset for each field",
        )?;
        let start = |member: &[Field; 2]| owner.unsigned(member[1].value).unwrap_or(0);
        require(members.0.is_sorted_by_key(start), "needs a base type whose offsets rise")?;
        match members.0.iter().rfind(|member| start(member) <= offset) {
            Some(member) if member[0].value == ty => {
                require(false, "has a base type that holds itself")
            }
            Some(member) => {
                check_path(owner, member[0].value, access, offset - start(member), depth - 1)
            }
            None => require(false, "has an offset before the first field of its base type"),
        }
    })
}
