//! The statepoint intrinsics that a function comes to use, under their overloaded names.

use ir::{Name, Signature, Type, TypeKind, Value, ValueKind};

use crate::Decline;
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

    pub(super) fn declare(
        &self,
        module: &mut ModuleEditor<'_>,
        editor: &Editor,
    ) -> Result<(), Decline> {
        self.used.iter().try_for_each(|&(name, ty)| module.declare(editor, name, ty))
    }

    fn get(
        &mut self,
        editor: &mut Editor,
        intrinsic: &str,
        overload: Type,
        signature: Signature<'_>,
    ) -> (Type, Value) {
        let name = Name::new(&format!("llvm.experimental.gc.{intrinsic}.{}", overload.mangled()));
        let ty = Type::new(TypeKind::Function(signature));
        if !self.used.contains(&(name, ty)) {
            self.used.push((name, ty));
        }
        let pointer = editor.module.pointer_to(ty, 0);
        (ty, editor.constant(pointer, ValueKind::Global(name)))
    }
}
