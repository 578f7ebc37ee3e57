//! The statepoint intrinsics that a function comes to use, under their overloaded names.

use std::fmt::{self, Display};

use ir::{Name, Signature, Type, TypeKind, Value, ValueKind};

use crate::edit::{Editor, ModuleEditor};

#[derive(Default)]
pub(super) struct Intrinsics {
    /// Each once, in the order of first use.
    used: Vec<(Name, Type)>,
}

impl Intrinsics {
    /// For a callee of type `target`. Each gives the intrinsic's type, and the intrinsic.
    pub(super) fn statepoint(&mut self, editor: &mut Editor, target: Type) -> (Type, Value) {
        let parameters = &[Type::I64, Type::I32, target, Type::I32, Type::I32];
        let signature = Signature { result: Type::TOKEN, parameters, variadic: true };
        self.get(editor, "statepoint", target, signature)
    }

    pub(super) fn result(&mut self, editor: &mut Editor, result: Type) -> (Type, Value) {
        let signature = Signature { result, parameters: &[Type::TOKEN], variadic: false };
        self.get(editor, "result", result, signature)
    }

    pub(super) fn relocate(&mut self, editor: &mut Editor, result: Type) -> (Type, Value) {
        let parameters = &[Type::TOKEN, Type::I32, Type::I32];
        self.get(editor, "relocate", result, Signature { result, parameters, variadic: false })
    }

    pub(super) fn declare(&self, module: &mut ModuleEditor<'_>) {
        self.used.iter().for_each(|&(name, ty)| module.declare(name, ty));
    }

    fn get(
        &mut self,
        editor: &mut Editor,
        intrinsic: &str,
        overload: Type,
        signature: Signature<'_>,
    ) -> (Type, Value) {
        let name = Name::new(&format!("llvm.experimental.gc.{intrinsic}.{}", mangled(overload)));
        let ty = Type::new(TypeKind::Function(signature));
        if !self.used.contains(&(name, ty)) {
            self.used.push((name, ty));
        }
        let pointer = editor.module.pointer_to(ty, 0);
        (ty, editor.constant(pointer, ValueKind::Global(name)))
    }
}

/// A type as the suffix of an intrinsic's name.
fn mangled(ty: Type) -> impl Display {
    fmt::from_fn(move |f| write_mangled(f, ty))
}

fn write_mangled(f: &mut fmt::Formatter<'_>, ty: Type) -> fmt::Result {
    let end = match ty.kind() {
        TypeKind::Void => return f.write_str("isVoid"),
        TypeKind::Float(format) => {
            return f.write_str(match format.keyword() {
                "half" => "f16",
                "bfloat" => "bf16",
                "float" => "f32",
                "double" => "f64",
                "x86_fp80" => "f80",
                "fp128" => "f128",
                _ => "ppcf128",
            });
        }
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
            types.iter().try_for_each(|&ty| write!(f, "_{}", mangled(ty)))?;
            integers.iter().try_for_each(|int| write!(f, "_{int}"))?;
            return f.write_str("t");
        }
        _ => return f.write_str(&ty.to_string().replace('_', "")),
    }?;
    ty.kind().children().try_for_each(|child| write_mangled(f, child))?;
    f.write_str(end)
}
