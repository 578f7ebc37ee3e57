//! What `!tbaa`, `!alias.scope` and `!noalias` say of two accesses.

use std::iter::successors;

use super::{Item, Program};

/// A type hierarchy is followed no deeper, which also ends one that has a cycle.
const MAX_DEPTH: usize = 64;

/// The scopes of an access, each with its domain.
#[derive(Default, PartialEq)]
pub(crate) struct ScopeLists {
    pub(super) inside: Vec<(u32, u32)>,
    pub(super) apart_from: Vec<(u32, u32)>,
}

/// An access of the scalar type `access`, at `offset` within the type `base`.
#[derive(Clone, Copy)]
pub(super) struct Tag {
    base: u32,
    access: u32,
    offset: u64,
    pub(super) is_constant: bool,
}

impl ScopeLists {
    /// Whether, in some domain, this access is apart from all scopes that `other` is inside.
    pub(crate) fn excludes(&self, other: &Self) -> bool {
        other.inside.iter().any(|&(_, domain)| {
            let mut in_domain = other.inside.iter().filter(|scope| scope.1 == domain);
            in_domain.all(|scope| self.apart_from.contains(scope))
        })
    }
}

impl Program<'_> {
    /// `None` if the list is not made of numbered nodes.
    pub(super) fn scopes(&self, list: &[Item]) -> Option<Vec<(u32, u32)>> {
        let scope = |item: &Item| Some((item.node()?, self.node(item.node()?).get(1)?.node()?));
        list.iter().map(scope).collect()
    }

    /// `None` for the format that gives sizes, and for types that are written inline.
    pub(super) fn tag(&self, id: u32) -> Option<Tag> {
        let is_set = |flag: &[Item]| flag.first().and_then(Item::number) == Some(1);
        match &self.node(id)[..] {
            [Item::Node(base), Item::Node(access), Item::Int(offset), flag @ ..]
                if self.node(*access).first() == Some(&Item::Text) =>
            {
                let (base, access, offset) = (*base, *access, offset.saturated());
                Some(Tag { base, access, offset, is_constant: is_set(flag) })
            }
            // Before LLVM 4 a scalar type could be its own tag.
            [Item::Text, rest @ ..] => {
                let is_constant = is_set(rest.get(1..).unwrap_or_default());
                Some(Tag { base: id, access: id, offset: 0, is_constant })
            }
            _ => None,
        }
    }

    pub(crate) fn types_may_alias(&self, a: u32, b: u32) -> bool {
        a == b
            || self.tbaa_pairs.get((a, b), || {
                let (Some(a), Some(b)) = (self.tag(a), self.tag(b)) else { return true };
                let is_shared = |ty: &u32| self.ancestors(b.access).any(|other| other == *ty);
                // Types with different roots say nothing about each other.
                let Some(common) = self.ancestors(a.access).find(is_shared) else { return true };
                self.contains(a, b, common).or_else(|| self.contains(b, a, common)).unwrap_or(false)
            })
    }

    fn ancestors(&self, ty: u32) -> impl Iterator<Item = u32> {
        successors(Some(ty), |&ty| self.node(ty).get(1)?.node()).take(MAX_DEPTH)
    }

    /// If the path of `outer` goes through the base type of `inner`: whether it is at the same member.
    fn contains(&self, outer: Tag, inner: Tag, common: u32) -> Option<bool> {
        if outer.base == common && outer.access == common {
            return Some(true);
        }
        let path =
            successors(Some((outer.base, outer.offset)), |&(ty, offset)| self.member(ty, offset));
        let (_, offset) = path.take(MAX_DEPTH).find(|&(ty, _)| ty == inner.base)?;
        Some(offset == inner.offset)
    }

    /// The type at `offset` of a struct, or the parent of a scalar, and the offset that is left.
    fn member(&self, ty: u32, offset: u64) -> Option<(u32, u64)> {
        let node = self.node(ty);
        let members = node.get(1..)?.chunks(2).filter_map(|member| {
            let start = member.get(1).and_then(Item::number).unwrap_or(0);
            Some((member[0].node()?, offset.checked_sub(start)?))
        });
        members.into_iter().next_back()
    }
}
