//! The header of the ramp, which is no longer marked as a coroutine, and those of the other parts.

use edit::ir::{Editor, ModuleEditor, NewHeader};
use ir::{
    Attribute, AttributeArgument, AttributeKind, AttributePosition, CallingConvention, Linkage,
};

use super::Plan;
use super::part::Role;

/// The attributes that the resume, destroy and cleanup functions take over.
pub(super) struct PartHeader(Vec<Attribute>);

impl PartHeader {
    /// Takes the marker off the coroutine. If it suspends, `noalias` on its parameters goes too: the
    /// caller runs in the meantime, and may use the same memory.
    pub(super) fn unmark(
        module: &mut ModuleEditor<'_>,
        editor: &mut Editor,
        suspends: bool,
    ) -> Self {
        Self(module.drop_header_attributes(editor, |attribute| {
            let is_on_parameter = matches!(attribute.position, AttributePosition::Parameter(_));
            is_marker(attribute)
                || suspends && is_on_parameter && attribute.kind == AttributeKind::NoAlias
        }))
    }

    /// The attributes of its parameter are added to `coroutine`, of which the part is then cloned.
    pub(super) fn for_part(
        &self,
        plan: &Plan<'_>,
        role: Role,
        coroutine: &mut Editor,
        subprogram: Option<u32>,
    ) -> NewHeader {
        let frame = &plan.frame;
        let facts = [
            (AttributeKind::NonNull, AttributeArgument::None),
            (AttributeKind::Align, AttributeArgument::Int(frame.align)),
            (AttributeKind::Dereferenceable, AttributeArgument::Int(frame.size)),
        ];
        let facts = facts.into_iter().filter_map(|(kind, argument)| {
            coroutine.attribute(AttributePosition::Parameter(0), kind, argument)
        });
        let attributes = facts.chain(self.0.iter().copied()).collect();
        let parameters = [(coroutine.module.pointer_to(frame.ty, 0), "frame")];
        NewHeader {
            attributes,
            gc: coroutine.header.gc,
            personality: coroutine.personality,
            subprogram,
            ..NewHeader::new(
                plan.name_of(role),
                Linkage::Internal,
                CallingConvention::FAST,
                &parameters,
            )
        }
    }
}

pub(crate) fn is_marker(attribute: &Attribute) -> bool {
    attribute.kind == AttributeKind::PresplitCoroutine
        || attribute.text_for("coroutine.presplit").is_some()
}
