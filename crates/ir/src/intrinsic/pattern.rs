//! The types in an intrinsic's form, which may depend on its overloaded types.

use std::fmt;

use crate::{Dialect, FloatType, Type, TypeKind};

/// A variable is a capital letter. It gives the class of its type, and the type that it has in
/// the commonest overload:
///
/// | Letters | Class | Commonest |
/// |---|---|---|
/// | `I`, `J`; `N` | An integer or a vector of them | `i32`; `i64` |
/// | `F`, `G` | A float or a vector of them | `double` |
/// | `P`, `Q` | A pointer | `ptr` |
/// | `V`, `W`, `X`; `Y`, `Z` | A vector | `<4 x i32>`; `<4 x float>` |
/// | `T`, `U`; `R`; `M` | Any type | `i32`; `ptr`; `ptr addrspace(1)` |
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Variable(char);

#[derive(Clone, Debug)]
pub(super) enum Pattern {
    Fixed(Type),
    /// `ptr`, `ptr*` or `{}*`: a pointer that had this pointee while pointers were typed.
    Pointer(Type),
    Variable(Variable),
    /// `mask.V`: `i1` in as many lanes.
    Mask(Variable),
    /// `lane.V`: its element.
    Lane(Variable),
    /// `lane*.V`: a pointer to its element.
    LanePointer(Variable),
    /// `V/2`: a vector of that fraction of its lanes.
    Part(Variable, u32),
    /// `ptrs.V`: a pointer for each of its lanes. This is an overloaded type too.
    Pointers(Variable),
    Struct(Vec<Pattern>),
}

/// The variable that a [`Pattern::Pointers`] binds.
const POINTERS: Variable = Variable('A');

pub(super) type Bindings = Vec<(Variable, Type)>;

impl Variable {
    pub(super) fn admits(self, ty: Type) -> bool {
        match self.0 {
            'I' | 'J' | 'N' => ty.scalar().is_int(),
            'F' | 'G' => ty.scalar().is_float(),
            'P' | 'Q' => ty.is_pointer(),
            'V'..='Z' => ty.lanes().is_some(),
            'A' => ty.lanes().is_some() && ty.scalar().is_pointer(),
            _ => true,
        }
    }

    pub(super) fn commonest(self, dialect: Dialect, earlier: &Bindings) -> Type {
        let vector = |element| Type::new(TypeKind::Vector { len: 4, scalable: false, element });
        match self.0 {
            'N' => Type::I64,
            'F' | 'G' => Type::float(FloatType::Double),
            'P' | 'Q' | 'R' => dialect.pointer_to(Type::I8, 0),
            'M' => dialect.pointer_to(Type::I8, 1),
            'V'..='X' => vector(Type::I32),
            'Y' | 'Z' => vector(Type::float(FloatType::Float)),
            'A' => {
                let data = earlier.first().map_or(Type::UNKNOWN, |binding| binding.1);
                data.with_scalar(dialect.pointer_to(data.scalar(), 0))
            }
            _ => Type::I32,
        }
    }

    /// As in "an integer type `I`". `None` for a variable that no message spells.
    pub(super) fn class(self) -> Option<&'static str> {
        match self.0 {
            'I' | 'J' | 'N' => Some("an integer type"),
            'F' | 'G' => Some("a floating-point type"),
            'V'..='Z' => Some("a vector type"),
            'P' | 'Q' | 'A' => None,
            _ => Some("any type"),
        }
    }

    fn bound(self, bindings: &Bindings) -> Type {
        bindings.iter().find(|binding| binding.0 == self).map_or(Type::UNKNOWN, |binding| binding.1)
    }
}

impl Pattern {
    /// Panics on a word that is not a pattern. A test reads the whole table.
    pub(super) fn read(text: &str) -> Self {
        let variable = |text: &str| Variable(text.parse().expect("a variable is one letter"));
        if let Some(fields) = text.strip_prefix("{ ").and_then(|rest| rest.strip_suffix(" }")) {
            return Self::Struct(fields.split(", ").map(Self::read).collect());
        }
        match text.split_once(['.', '/']) {
            Some(("mask", of)) => Self::Mask(variable(of)),
            Some(("lane", of)) => Self::Lane(variable(of)),
            Some(("lane*", of)) => Self::LanePointer(variable(of)),
            Some(("ptrs", of)) => Self::Pointers(variable(of)),
            Some((of, parts)) => Self::Part(variable(of), parts.parse().expect("a divisor")),
            None => match text {
                "void" => Self::Fixed(Type::VOID),
                "token" => Self::Fixed(Type::TOKEN),
                "metadata" => Self::Fixed(Type::METADATA),
                "double" => Self::Fixed(Type::float(FloatType::Double)),
                "ptr" => Self::Pointer(Type::I8),
                "ptr*" => {
                    let pointee = Some(Type::I8);
                    Self::Pointer(Type::new(TypeKind::Pointer { address_space: 0, pointee }))
                }
                "{}*" => Self::Pointer(Type::new(TypeKind::Struct { packed: false, fields: &[] })),
                _ => match text.strip_prefix('i') {
                    Some(bits) => Self::Fixed(Type::int(bits.parse().expect("a width"))),
                    None => Self::Variable(variable(text)),
                },
            },
        }
    }

    /// Gives each variable that stands here by itself its part of `ty`, unless it has a type.
    pub(super) fn bind(&self, ty: Type, bindings: &mut Bindings) {
        let variable = match self {
            &Self::Variable(variable) => variable,
            Self::Pointers(_) => POINTERS,
            Self::Struct(fields) => {
                let types = ty.kind().children().chain(std::iter::repeat(Type::UNKNOWN));
                return fields.iter().zip(types).for_each(|(field, ty)| field.bind(ty, bindings));
            }
            Self::Fixed(_)
            | Self::Pointer(_)
            | Self::Mask(_)
            | Self::Lane(_)
            | Self::LanePointer(_)
            | Self::Part(..) => {
                return;
            }
        };
        if bindings.iter().all(|binding| binding.0 != variable) {
            bindings.push((variable, ty));
        }
    }

    /// `None` if the bound types give no type, as when three lanes are halved.
    pub(super) fn instantiate(&self, dialect: Dialect, bindings: &Bindings) -> Option<Type> {
        Some(match *self {
            Self::Fixed(ty) => ty,
            Self::Pointer(pointee) => dialect.pointer_to(pointee, 0),
            Self::Variable(variable) => variable.bound(bindings),
            Self::Mask(of) => of.bound(bindings).with_scalar(Type::I1),
            Self::Lane(of) => of.bound(bindings).scalar(),
            Self::LanePointer(of) => dialect.pointer_to(of.bound(bindings).scalar(), 0),
            Self::Part(of, parts) => {
                let whole = of.bound(bindings);
                let (len, scalable) = whole.lanes().filter(|(len, _)| len % parts == 0)?;
                Type::new(TypeKind::Vector { len: len / parts, scalable, element: whole.scalar() })
            }
            Self::Pointers(of) => Some(POINTERS.bound(bindings))
                .filter(|pointers| pointers.lanes() == of.bound(bindings).lanes())?,
            Self::Struct(ref fields) => {
                let fields = fields.iter().map(|field| field.instantiate(dialect, bindings));
                let fields = fields.collect::<Option<Vec<_>>>()?;
                Type::new(TypeKind::Struct { packed: false, fields: &fields })
            }
        })
    }

    /// What the number of lanes of the overloaded vector must be a multiple of.
    pub(super) fn divisor(&self) -> u32 {
        match self {
            Self::Part(_, parts) => *parts,
            Self::Struct(fields) => fields.iter().map(Self::divisor).max().unwrap_or(1),
            _ => 1,
        }
    }
}

impl fmt::Display for Variable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.class().is_some() { write!(f, "{}", self.0) } else { f.write_str("ptr") }
    }
}

/// For a message.
impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fixed(ty) => write!(f, "{ty}"),
            Self::Pointer(_) | Self::LanePointer(_) => f.write_str("ptr"),
            Self::Variable(variable) => write!(f, "{variable}"),
            Self::Mask(of) => write!(f, "i1 in the shape of {of}"),
            Self::Lane(of) => write!(f, "element of {of}"),
            Self::Part(of, parts) => write!(f, "1/{parts} of {of}"),
            Self::Pointers(of) => write!(f, "ptr in the shape of {of}"),
            Self::Struct(fields) => {
                let fields: Vec<_> = fields.iter().map(Self::to_string).collect();
                write!(f, "{{ {} }}", fields.join(", "))
            }
        }
    }
}
