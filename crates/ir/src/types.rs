use std::cell::RefCell;
use std::sync::LazyLock;

use dashmap::DashMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::{FloatType, Name};

/// A type as it was written, interned for the whole process like a [`Name`].
///
/// `==` tells `i8*` from `i32*`, which printing needs. To ask whether two types *agree*, use
/// [`Type::matches`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind<'a> {
    /// The type of something that has been reported as broken. It matches every type.
    Unknown,
    Void,
    Label,
    Token,
    Metadata,
    X86Mmx,
    X86Amx,
    Float(FloatType),
    Int(u32),
    /// `b8`: raw memory, from LLVM 23.
    Byte(u32),
    /// `pointee` is there for a typed pointer.
    Pointer {
        address_space: u32,
        pointee: Option<Type>,
    },
    Vector {
        len: u32,
        scalable: bool,
        element: Type,
    },
    Array {
        len: u64,
        element: Type,
    },
    Struct {
        packed: bool,
        fields: &'a [Type],
    },
    /// An identified struct. [`Module::resolve`](crate::Module::resolve) gives its body.
    Named(Name),
    Function(Signature<'a>),
    Target {
        name: Name,
        types: &'a [Type],
        integers: &'a [u32],
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Signature<'a> {
    pub result: Type,
    pub parameters: &'a [Type],
    pub variadic: bool,
}

// The commonest types are spelt out in the id, so that they need no table.
const PAYLOAD: u32 = (1 << 28) - 1;
const FLOAT: u32 = 1 << 28;
const INT: u32 = 2 << 28;
const POINTER: u32 = 3 << 28;
const INTERNED: u32 = 4 << 28;

struct Entry {
    kind: TypeKind<'static>,
    /// The same type with opaque pointers, where that differs.
    erased: Option<Type>,
    depth: u32,
    weight: u32,
}

static ENTRIES: boxcar::Vec<Entry> = boxcar::Vec::new();
static IDS: LazyLock<DashMap<TypeKind<'static>, Type, FxBuildHasher>> =
    LazyLock::new(DashMap::default);

thread_local! {
    static SEEN: RefCell<FxHashMap<TypeKind<'static>, Type>> = RefCell::default();
}

impl Type {
    pub const UNKNOWN: Self = Self(0);
    pub const VOID: Self = Self(1);
    pub const LABEL: Self = Self(2);
    pub const TOKEN: Self = Self(3);
    pub const METADATA: Self = Self(4);
    pub const X86_MMX: Self = Self(5);
    pub const X86_AMX: Self = Self(6);
    pub const I1: Self = Self::int(1);
    pub const I8: Self = Self::int(8);
    pub const I32: Self = Self::int(32);
    pub const I64: Self = Self::int(64);
    pub const PTR: Self = Self::pointer(0);

    pub const fn int(bits: u32) -> Self {
        Self(INT | (bits & PAYLOAD))
    }

    pub const fn float(format: FloatType) -> Self {
        Self(FLOAT | format as u32)
    }

    pub const fn pointer(address_space: u32) -> Self {
        Self(POINTER | (address_space & PAYLOAD))
    }

    /// A type that is built from an unknown one is unknown.
    pub fn new(kind: TypeKind<'_>) -> Self {
        match kind {
            TypeKind::Unknown => Self::UNKNOWN,
            TypeKind::Void => Self::VOID,
            TypeKind::Label => Self::LABEL,
            TypeKind::Token => Self::TOKEN,
            TypeKind::Metadata => Self::METADATA,
            TypeKind::X86Mmx => Self::X86_MMX,
            TypeKind::X86Amx => Self::X86_AMX,
            TypeKind::Float(format) => Self::float(format),
            TypeKind::Int(bits) => Self::int(bits),
            TypeKind::Pointer { address_space, pointee: None } => Self::pointer(address_space),
            _ => SEEN
                .with_borrow(|seen: &FxHashMap<TypeKind<'_>, Type>| seen.get(&kind).copied())
                .unwrap_or_else(|| Self::intern(kind)),
        }
    }

    #[cold]
    fn intern(kind: TypeKind<'_>) -> Self {
        let (mut depth, mut weight, mut has_typed_pointer) = (1, 1u32, false);
        for child in kind.children() {
            if child == Self::UNKNOWN {
                return Self::UNKNOWN;
            }
            depth = depth.max(child.depth() + 1);
            weight = weight.saturating_add(child.weight());
            has_typed_pointer |= child.erased() != child;
        }
        let erased = match kind {
            TypeKind::Pointer { address_space, .. } => Some(Self::pointer(address_space)),
            _ => has_typed_pointer.then(|| Self::new(kind.leak_with(Self::erased))),
        };
        let kind = kind.leak_with(|child| child);
        let entry = Entry { kind, erased, depth, weight };
        let ty = *IDS.entry(kind).or_insert_with(|| Self(INTERNED | ENTRIES.push(entry) as u32));
        SEEN.with_borrow_mut(|seen| seen.insert(kind, ty));
        ty
    }

    #[inline]
    fn entry(self) -> Option<&'static Entry> {
        (self.0 >= INTERNED).then(|| &ENTRIES[(self.0 - INTERNED) as usize])
    }

    #[inline]
    pub fn kind(self) -> TypeKind<'static> {
        let payload = self.0 & PAYLOAD;
        match self.0 & !PAYLOAD {
            INT => TypeKind::Int(payload),
            POINTER => TypeKind::Pointer { address_space: payload, pointee: None },
            FLOAT => TypeKind::Float(FloatType::ALL[payload as usize]),
            _ => match self {
                Self::VOID => TypeKind::Void,
                Self::LABEL => TypeKind::Label,
                Self::TOKEN => TypeKind::Token,
                Self::METADATA => TypeKind::Metadata,
                Self::X86_MMX => TypeKind::X86Mmx,
                Self::X86_AMX => TypeKind::X86Amx,
                _ => self.entry().map_or(TypeKind::Unknown, |entry| entry.kind),
            },
        }
    }

    /// Whether some release takes the two as one type: from LLVM 17 on, `i8*` is read as `ptr`.
    #[inline]
    pub fn matches(self, other: Self) -> bool {
        self == other || self.is_unknown() || other.is_unknown() || self.erased() == other.erased()
    }

    /// This type with every pointer opaque.
    pub fn erased(self) -> Self {
        self.entry().and_then(|entry| entry.erased).unwrap_or(self)
    }

    /// How deeply it nests, not looking into identified structs.
    pub fn depth(self) -> u32 {
        self.entry().map_or(0, |entry| entry.depth)
    }

    /// How many types a walk over it visits, not looking into identified structs.
    pub fn weight(self) -> u32 {
        self.entry().map_or(1, |entry| entry.weight)
    }

    #[inline]
    pub fn is_unknown(self) -> bool {
        self == Self::UNKNOWN
    }

    #[inline]
    pub fn int_bits(self) -> Option<u32> {
        (self.0 & !PAYLOAD == INT).then_some(self.0 & PAYLOAD)
    }

    #[inline]
    pub fn is_int(self) -> bool {
        self.int_bits().is_some()
    }

    #[inline]
    pub fn float_type(self) -> Option<FloatType> {
        (self.0 & !PAYLOAD == FLOAT).then(|| FloatType::ALL[(self.0 & PAYLOAD) as usize])
    }

    #[inline]
    pub fn is_float(self) -> bool {
        self.0 & !PAYLOAD == FLOAT
    }

    #[inline]
    pub fn address_space(self) -> Option<u32> {
        match self.kind() {
            TypeKind::Pointer { address_space, .. } => Some(address_space),
            _ => None,
        }
    }

    #[inline]
    pub fn is_pointer(self) -> bool {
        self.address_space().is_some()
    }

    pub fn pointee(self) -> Option<Self> {
        match self.kind() {
            TypeKind::Pointer { pointee, .. } => pointee,
            _ => None,
        }
    }

    /// The length of a vector, and whether it is scalable.
    #[inline]
    pub fn lanes(self) -> Option<(u32, bool)> {
        match self.kind() {
            TypeKind::Vector { len, scalable, .. } => Some((len, scalable)),
            _ => None,
        }
    }

    /// The element of a vector; any other type itself.
    #[inline]
    pub fn scalar(self) -> Self {
        match self.kind() {
            TypeKind::Vector { element, .. } => element,
            _ => self,
        }
    }

    /// `element`, in as many lanes as this type has.
    pub fn with_scalar(self, element: Self) -> Self {
        self.lanes().map_or(element, |(len, scalable)| {
            Self::new(TypeKind::Vector { len, scalable, element })
        })
    }

    pub fn is_aggregate(self) -> bool {
        matches!(self.kind(), TypeKind::Array { .. } | TypeKind::Struct { .. } | TypeKind::Named(_))
    }

    pub fn signature(self) -> Option<Signature<'static>> {
        match self.kind() {
            TypeKind::Function(signature) => Some(signature),
            _ => None,
        }
    }
}

impl<'a> TypeKind<'a> {
    /// The types that this one is written with.
    pub fn children(self) -> impl Iterator<Item = Type> + 'a {
        let (first, rest): (Option<Type>, &[Type]) = match self {
            Self::Pointer { pointee, .. } => (pointee, &[]),
            Self::Vector { element, .. } | Self::Array { element, .. } => (Some(element), &[]),
            Self::Struct { fields: types, .. } | Self::Target { types, .. } => (None, types),
            Self::Function(signature) => (Some(signature.result), signature.parameters),
            _ => (None, &[]),
        };
        first.into_iter().chain(rest.iter().copied())
    }

    /// A copy for the table, with `map` applied to each child.
    fn leak_with(self, map: impl Fn(Type) -> Type + Copy) -> TypeKind<'static> {
        let leak = |types: &[Type]| &*types.iter().copied().map(map).collect::<Vec<_>>().leak();
        match self {
            Self::Byte(bits) => TypeKind::Byte(bits),
            Self::Named(name) => TypeKind::Named(name),
            Self::Pointer { address_space, pointee } => {
                TypeKind::Pointer { address_space, pointee: pointee.map(map) }
            }
            Self::Vector { len, scalable, element } => {
                TypeKind::Vector { len, scalable, element: map(element) }
            }
            Self::Array { len, element } => TypeKind::Array { len, element: map(element) },
            Self::Struct { packed, fields } => TypeKind::Struct { packed, fields: leak(fields) },
            Self::Function(Signature { result, parameters, variadic }) => {
                let (result, parameters) = (map(result), leak(parameters));
                TypeKind::Function(Signature { result, parameters, variadic })
            }
            Self::Target { name, types, integers } => {
                TypeKind::Target { name, types: leak(types), integers: integers.to_vec().leak() }
            }
            _ => Type::new(self).kind(),
        }
    }
}

#[test]
fn typed_pointers_match_at_any_depth() {
    let to = |pointee| Type::new(TypeKind::Pointer { address_space: 0, pointee: Some(pointee) });
    let pair = |first| Type::new(TypeKind::Struct { packed: false, fields: &[first, Type::I8] });
    assert_ne!(pair(to(Type::I8)), pair(to(Type::I32)));
    assert!(pair(to(Type::I8)).matches(pair(to(Type::I32))));
    assert!(!pair(to(Type::I8)).matches(pair(Type::pointer(1))));
}
