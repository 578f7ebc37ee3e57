//! The statepoint intrinsics that a function comes to use, under their overloaded names.

use edit::ir::{DeclaredOtherwise, Editor, ModuleEditor, NewInst};
use ir::{Intrinsic, Name, Type, Value};

#[derive(Default)]
pub(super) struct Intrinsics {
    /// Each once, in the order of first use.
    used: Vec<(Name, Type)>,
}

impl Intrinsics {
    pub(super) fn call(
        &mut self,
        editor: &mut Editor,
        (intrinsic, overload): (Intrinsic, Type),
        arguments: &[Value],
    ) -> NewInst {
        let (name, ty) = intrinsic.declaration(&editor.module, &[overload]);
        if !self.used.contains(&(name, ty)) {
            self.used.push((name, ty));
        }
        NewInst::call(ty, editor.global(name, ty), arguments)
    }

    pub(super) fn declare(&self, module: &mut ModuleEditor<'_>) -> Result<(), DeclaredOtherwise> {
        self.used.iter().try_for_each(|&(name, ty)| module.declare(name, ty))
    }
}
