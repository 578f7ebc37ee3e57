//! Which releases may read a module, and so what may be written into it.

use crate::release::{ALWAYS, between};
use crate::{Feature, Releases, Type, TypeKind, ValueKind};

/// `i8*` or `ptr`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PointerStyle {
    Typed,
    Opaque,
}

/// What is known of the LLVM that a module is meant for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Dialect {
    /// How the first pointer is written. `None` if the module has none.
    pub pointers: Option<PointerStyle>,
    /// The module spells `poison` or something newer, so its LLVM has that constant.
    pub has_poison: bool,
    /// The release that the user named.
    pub target: Option<u32>,
}

/// LLVM 14 reads `ptr` when it is given `-opaque-pointers`, and many tests of that release do so.
const FIRST_WITH_OPAQUE_POINTERS: u32 = 14;
/// The last release that prints typed pointers by default.
const LAST_WITH_TYPED_POINTERS: u32 = 14;

impl Dialect {
    pub fn target(self) -> Option<u32> {
        self.target
    }

    /// The releases that may be the one that reads the module. Later ones read `i8*` as `ptr`, so
    /// typed pointers rule none out.
    pub fn releases(self) -> Releases {
        match (self.target, self.pointers) {
            (Some(target), _) => between(target, target),
            (None, Some(PointerStyle::Opaque)) => {
                Releases { first: FIRST_WITH_OPAQUE_POINTERS, ..ALWAYS }
            }
            (None, _) if self.has_poison => Feature::Poison.releases(),
            (None, _) => ALWAYS,
        }
    }

    /// Whether no release before this one reads the module, so that its checks apply.
    pub fn is_at_least(self, release: u32) -> bool {
        self.releases().first >= release
    }

    /// Whether no release after this one reads the module.
    pub fn is_at_most(self, release: u32) -> bool {
        self.releases().last <= release
    }

    /// Whether `x86_amx` may stand wherever other types do, as in the release that brought it.
    pub fn has_ordinary_tiles(self) -> bool {
        self.target == Some(Feature::X86Amx.releases().first)
    }

    /// The one release to follow where releases spell a thing in different ways.
    pub fn likely_release(self) -> u32 {
        let guess =
            if self.has_typed_pointers() { LAST_WITH_TYPED_POINTERS } else { Releases::CURRENT };
        self.target.unwrap_or(guess)
    }

    /// Whether adding `feature` keeps the module readable by each release that reads it now.
    pub fn may_write(self, feature: Feature) -> bool {
        match feature {
            Feature::OpaquePointers => !self.has_typed_pointers(),
            _ => feature.releases().includes(self.releases()),
        }
    }

    /// Whether a pointer that is added must name its pointee.
    pub fn has_typed_pointers(self) -> bool {
        self.pointers == Some(PointerStyle::Typed) || self.is_at_most(LAST_WITH_TYPED_POINTERS)
    }

    /// Whether the target tells `i8*` from `i32*`. LLVM 15 does so if the first pointer is typed.
    pub fn compares_pointees(self) -> bool {
        self.has_typed_pointers() && self.is_at_most(LAST_WITH_TYPED_POINTERS + 1)
    }

    #[inline]
    pub fn pointer_to(self, pointee: Type, address_space: u32) -> Type {
        let pointee = self.has_typed_pointers().then_some(pointee);
        Type::new(TypeKind::Pointer { address_space, pointee })
    }

    /// What to write where any value will do: `poison` if every release in question has it.
    pub fn undefined_value(self) -> ValueKind {
        if self.may_write(Feature::Poison) { ValueKind::Poison } else { ValueKind::Undef }
    }

    /// The keyword of [`undefined_value`](Self::undefined_value).
    pub fn undefined_keyword(self) -> &'static str {
        if self.may_write(Feature::Poison) { "poison" } else { "undef" }
    }
}

#[test]
fn poison_is_written_only_where_it_is_sure_to_be_read() {
    let keyword =
        |pointers, has_poison, target| Dialect { pointers, has_poison, target }.undefined_keyword();
    assert_eq!(keyword(None, false, None), "undef");
    assert_eq!(keyword(Some(PointerStyle::Typed), false, None), "undef");
    assert_eq!(keyword(Some(PointerStyle::Typed), true, None), "poison");
    assert_eq!(keyword(Some(PointerStyle::Opaque), false, None), "poison");
    assert_eq!(keyword(None, false, Some(12)), "poison");
    assert_eq!(keyword(None, true, Some(11)), "undef");
}
