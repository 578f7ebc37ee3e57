//! Types as they are spelt in the names of overloaded intrinsics.

use std::fmt::{self, Display, Formatter};

use crate::{FloatType, Signature, Type, TypeKind};

impl Type {
    /// As the suffix of an intrinsic's name.
    pub fn mangled(self) -> impl Display {
        fmt::from_fn(move |f| write_mangled(f, self))
    }
}

/// A name up to its first mangled type, such as `i32`, `v4f32` or `p0`. It is for a name that the
/// table of intrinsics lacks, such as a misspelt one.
pub fn without_mangled_types(name: &str) -> &str {
    let is_type = |part: &str| {
        let is_sized = |prefix: &&str| {
            let rest = part.strip_prefix(prefix);
            rest.is_some_and(|rest| rest.starts_with(|first: char| first.is_ascii_digit()))
        };
        ["i", "f", "bf", "ppcf", "p", "v", "nxv", "a"].iter().any(is_sized)
            || ["sl_", "s_", "isVoid"].iter().any(|prefix| part.starts_with(prefix))
    };
    let mut dots = name.match_indices('.').map(|(at, _)| at);
    dots.find(|&at| is_type(&name[at + 1..])).map_or(name, |at| &name[..at])
}

fn write_mangled(f: &mut Formatter<'_>, ty: Type) -> fmt::Result {
    let end = match ty.kind() {
        TypeKind::Void => return f.write_str("isVoid"),
        TypeKind::Float(FloatType::BFloat) => return f.write_str("bf16"),
        TypeKind::Float(FloatType::PpcFp128) => return f.write_str("ppcf128"),
        TypeKind::Float(format) => return write!(f, "f{}", format.bits()),
        TypeKind::Named(name) => {
            // LLVM tells numbered structs apart by a suffix, and renames the intrinsic itself.
            let number = name.number().map_or(String::new(), |number| format!(".{number}"));
            return write!(f, "s_{}s{number}", name.as_str());
        }
        TypeKind::Pointer { address_space, .. } => write!(f, "p{address_space}").map(|()| ""),
        TypeKind::Array { len, .. } => write!(f, "a{len}").map(|()| ""),
        TypeKind::Vector { len, scalable: false, .. } => write!(f, "v{len}").map(|()| ""),
        TypeKind::Vector { len, .. } => write!(f, "nxv{len}").map(|()| ""),
        TypeKind::Struct { .. } => f.write_str("sl_").map(|()| "s"),
        TypeKind::Function(Signature { variadic, .. }) => {
            f.write_str("f_").map(|()| if variadic { "varargf" } else { "f" })
        }
        TypeKind::Target { name, types, integers } => {
            write!(f, "t{}", name.as_str())?;
            types.iter().try_for_each(|&ty| write!(f, "_{}", ty.mangled()))?;
            integers.iter().try_for_each(|int| write!(f, "_{int}"))?;
            return f.write_str("t");
        }
        _ => return f.write_str(&ty.to_string().replace('_', "")),
    }?;
    ty.kind().children().try_for_each(|child| write_mangled(f, child))?;
    f.write_str(end)
}
