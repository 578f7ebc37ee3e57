//! Edits of a function as IR: instructions, edges and SSA. The function must be valid.
//!
//! An [`Editor`] changes a copy of the function whose instructions remember their text. The emitter
//! then copies what is untouched, patches operands and prints what is new, so comments, names and
//! layout stay. Each module here uses only those before it in this list: `statements`,
//! `provenance`, `editor`, `joins`, `ssa`, `emit`, `module`, `header`.

mod editor;
mod emit;
mod header;
mod joins;
mod module;
mod provenance;
mod ssa;
mod statements;
#[cfg(test)]
mod tests;

use std::convert::Infallible;

use db::{Document, Item};

pub use self::editor::{Editor, NewHeader, NewInst, Place};
pub use self::module::{DeclaredOtherwise, ModuleEditor};
pub use self::ssa::{Point, SsaUpdater};
use crate::FileEdit;

/// The edits that do to the function of `item` what `change` does to its editor, where ids are those
/// of the parsed function. There are none if `change` returns false, or the function does not parse.
pub fn change(
    document: &Document,
    item: Item,
    change: impl FnOnce(&mut Editor) -> bool,
) -> Vec<FileEdit> {
    let mut module = ModuleEditor::new(document);
    let Ok(()) =
        module.edit::<Infallible>(item, &document.parse(item), |_, editor| Ok(change(editor)));
    module.into_edits()
}
