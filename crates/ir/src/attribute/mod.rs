pub(crate) mod kind;
mod print;

use crate::{AttributeKind, Name, Span, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attribute {
    pub kind: AttributeKind,
    pub position: AttributePosition,
    pub argument: AttributeArgument,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AttributePosition {
    /// Also the position of everything in a group, and on a variable.
    Function,
    Return,
    Parameter(u32),
}

/// What no analysis needs, such as the modes of `denormal_fpenv`, is left in the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AttributeArgument {
    None,
    /// Bytes, a group's number, the mask of `nofpclass` in the bit order of `llvm.is.fpclass`,
    /// or the bits of [`Attribute::captures`].
    Int(u64),
    /// `allocsize` and `vscale_range`.
    Pair(u32, Option<u32>),
    Type(Type),
    /// A string attribute; `value` is empty if it has none. `allockind` and `initializes` have
    /// their argument as a value, and no key.
    Text {
        key: Name,
        value: Name,
    },
    Memory(MemoryEffects),
    /// The bounds are sign-extended, and absent where they do not fit.
    Range {
        ty: Type,
        bounds: Option<(i64, i64)>,
    },
}

/// The argument of `memory(…)`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MemoryEffects {
    pub argument: Access,
    /// Also the targets' own locations.
    pub inaccessible: Access,
    /// Also `errno`.
    pub other: Access,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Access: u8 {
        const READ = 1;
        const WRITE = 2;
    }
}

bitflags::bitflags! {
    /// What a callee may keep of a pointer. The whole of a component includes its lesser part.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Captures: u8 {
        const ADDRESS_IS_NULL = 0b1;
        const ADDRESS = 0b11;
        const READ_PROVENANCE = 0b100;
        const PROVENANCE = 0b1100;
    }

    /// The words of `allockind`, in capitals.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct AllocKind: u8 {
        const ALLOC = 1;
        const REALLOC = 1 << 1;
        const FREE = 1 << 2;
        const UNINITIALIZED = 1 << 3;
        const ZEROED = 1 << 4;
        const ALIGNED = 1 << 5;
    }
}

impl Captures {
    /// The argument of `captures(…, ret: …)`.
    pub fn argument(self, through_result: Self) -> AttributeArgument {
        AttributeArgument::Int(u64::from(self.bits() | through_result.bits() << 4))
    }
}

impl MemoryEffects {
    pub const ANY: Self =
        Self { argument: Access::all(), inaccessible: Access::all(), other: Access::all() };

    /// What is left of these once each of `attributes` has had its say.
    pub fn narrowed_by(self, attributes: impl Iterator<Item = Attribute>) -> Self {
        attributes.map(|attribute| attribute.allowed_effects()).fold(self, |left, allowed| Self {
            argument: left.argument & allowed.argument,
            inaccessible: left.inaccessible & allowed.inaccessible,
            other: left.other & allowed.other,
        })
    }
}

impl Attribute {
    pub fn int(&self) -> Option<u64> {
        match self.argument {
            AttributeArgument::Int(int) => Some(int),
            _ => None,
        }
    }

    pub fn ty(&self) -> Option<Type> {
        match self.argument {
            AttributeArgument::Type(ty) => Some(ty),
            _ => None,
        }
    }

    /// For `captures` and `nocapture`: what may be captured other than through the result, and
    /// what through it.
    pub fn captures(&self) -> Option<(Captures, Captures)> {
        let bits = match self.kind {
            AttributeKind::NoCapture => 0,
            AttributeKind::Captures => self.int()? as u8,
            _ => return None,
        };
        Some((Captures::from_bits_truncate(bits), Captures::from_bits_truncate(bits >> 4)))
    }

    /// The byte ranges of `initializes`. Any other attribute has none.
    pub fn initialized_ranges(&self) -> impl Iterator<Item = std::ops::Range<i64>> + use<> {
        let ranges = self.keyless_text(AttributeKind::Initializes).unwrap_or_default().split(' ');
        ranges.filter_map(|range| {
            let (start, end) = range.split_once("..")?;
            Some(start.parse().ok()?..end.parse().ok()?)
        })
    }

    /// `None` unless this is an `allockind` whose words are all known.
    pub fn alloc_kind(&self) -> Option<AllocKind> {
        let words = self.keyless_text(AttributeKind::AllocKind)?.split(',');
        let is_lower = |word: &&str| word.bytes().all(|byte| byte.is_ascii_lowercase());
        words
            .map(|word| AllocKind::from_name(&Some(word).filter(is_lower)?.to_uppercase()))
            .collect()
    }

    fn keyless_text(&self, kind: AttributeKind) -> Option<&'static str> {
        self.text_for("").filter(|_| self.kind == kind)
    }

    /// Whether the callee can neither keep nor return the pointer that this is written on.
    pub fn forbids_capture(&self) -> bool {
        matches!(
            (self.kind, self.int()),
            (AttributeKind::NoCapture | AttributeKind::ByVal, _)
                | (AttributeKind::Captures, Some(0))
        )
    }

    /// What this function attribute leaves a call free to do: `memory(…)`, one of the attributes
    /// that it replaced in LLVM 16, or anything.
    fn allowed_effects(&self) -> MemoryEffects {
        let (all, none) = (Access::all(), Access::empty());
        let [argument, inaccessible, other] = match (self.kind, self.argument) {
            (_, AttributeArgument::Memory(effects)) => return effects,
            (AttributeKind::ReadNone, _) => [none; 3],
            (AttributeKind::ReadOnly, _) => [Access::READ; 3],
            (AttributeKind::WriteOnly, _) => [Access::WRITE; 3],
            (AttributeKind::ArgMemOnly, _) => [all, none, none],
            (AttributeKind::InaccessibleMemOnly, _) => [none, all, none],
            (AttributeKind::InaccessibleMemOrArgMemOnly, _) => [all, all, none],
            _ => [all; 3],
        };
        MemoryEffects { argument, inaccessible, other }
    }

    /// The value of the string attribute `wanted`, if this is it.
    pub fn text_for(&self, wanted: &str) -> Option<&'static str> {
        match self.argument {
            AttributeArgument::Text { key, value } if key.as_str() == wanted => {
                Some(value.as_str())
            }
            _ => None,
        }
    }
}
