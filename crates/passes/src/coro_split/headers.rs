//! The header of the ramp, which is no longer marked as a coroutine, and those of the other parts.

use edit::ir::{Editor, ModuleEditor};
use ir::{Attribute, AttributeKind, AttributePosition};

use super::Plan;
use super::part::Role;

/// What follows the parameter in the resume, destroy and cleanup functions.
pub(super) struct PartHeader(String);

impl PartHeader {
    /// Takes the marker off the coroutine. If it suspends, `noalias` on its parameters goes too: the
    /// caller runs in the meantime, and may use the same memory.
    pub(super) fn unmark(
        module: &mut ModuleEditor<'_>,
        editor: &mut Editor,
        suspends: bool,
    ) -> Self {
        let mut words = module.drop_header_attributes(editor, |attribute| {
            let is_on_parameter = matches!(attribute.position, AttributePosition::Parameter(_));
            is_marker(attribute)
                || suspends && is_on_parameter && attribute.kind == AttributeKind::NoAlias
        });
        words.extend(editor.header.gc.map(|strategy| format!("gc \"{}\"", strategy.as_str())));
        let personality = editor.personality.map(|routine| editor.text(routine.full_span()));
        words.extend(personality.map(|routine| format!("personality {routine}")));
        Self(words.iter().flat_map(|word| [" ", word]).collect())
    }

    pub(super) fn clone_for(
        &self,
        plan: &Plan<'_>,
        role: Role,
        coroutine: &Editor,
        subprogram: Option<u32>,
    ) -> Editor {
        let (frame, name) = (&plan.frame, plan.name_of(role));
        let ty = coroutine.module.pointer_to(frame.ty, 0);
        let location = subprogram.map(|id| format!(" !dbg !{id}")).unwrap_or_default();
        let header = format!(
            "define internal fastcc void @{name}({ty} nonnull align {} dereferenceable({}) %frame){}{location}",
            frame.align, frame.size, self.0,
        );
        coroutine.clone_as(&header, &[(ty, "frame")])
    }
}

fn is_marker(attribute: &Attribute) -> bool {
    attribute.kind == AttributeKind::PresplitCoroutine
        || attribute.text_for("coroutine.presplit").is_some()
}
