//! Where the types that are written `target("name", …)` may be kept.

use ir::{Module, NoLayout, Releases, Span, TargetType, Type, TypeKind};
use rustc_hash::FxHashSet;

use super::grammar::TYPE_MISMATCH;
use crate::Sink;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    /// What is loaded, stored or indexed.
    Memory,
    Stack,
    Global,
}

/// For `ty`, or the first such type in it.
pub(super) fn check(module: &Module, ty: Type, place: Place, span: Span, sink: &mut Sink) {
    let Some((held, properties)) = first_held(module, ty) else { return };
    let (allowed, fault) = match place {
        Place::Memory => (properties.sized, "has no size"),
        Place::Stack => (properties.local, "cannot be on the stack"),
        Place::Global => (properties.global, "cannot be in a global variable"),
    };
    let first = if place == Place::Global && held != ty { 20 } else { 16 };
    let mut report = |first, last| {
        sink.report(TYPE_MISMATCH, span, format!("`{held}` {fault}"))
            .rejected_by(Releases { first, last });
    };
    if properties.sized.is_empty() {
        // The next release may know it.
        return report(first, Releases::CURRENT);
    } else if allowed.is_empty() {
        return report(first, Releases::NEWEST);
    }
    if first < allowed.first {
        report(first, allowed.first - 1);
    }
    if allowed.last < Releases::NEWEST {
        report(allowed.last + 1, Releases::NEWEST);
    }
}

fn first_held(module: &Module, ty: Type) -> Option<(Type, TargetType)> {
    // Only such a type, or a broken one, leaves a layout unknown.
    let is_unknown = |ty: &Type| module.layout(*ty) == Err(NoLayout::Unknown);
    let mut seen = FxHashSet::default();
    let mut ty = Some(ty).filter(is_unknown)?;
    while seen.insert(ty) {
        ty = match module.resolve(ty).kind() {
            TypeKind::Target { .. } => return Some((ty, TargetType::of(ty)?)),
            // LLVM does not look into a vector.
            TypeKind::Vector { .. } => return None,
            kind => kind.children().find(is_unknown)?,
        };
    }
    None
}

/// For a type in a place where a `token` cannot be.
#[inline]
pub(super) fn check_token(ty: Type, span: Span, sink: &mut Sink) {
    if let Some(token) = TargetType::of(ty).map(|it| it.token).filter(|it| !it.is_empty()) {
        sink.report(TYPE_MISMATCH, span, format!("`{ty}` is like a `token`, which cannot be here"))
            .rejected_by(token);
    }
}
