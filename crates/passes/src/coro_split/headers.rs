//! The header of the ramp, which is no longer marked as a coroutine, and those of the other parts.

use ir::{Attribute, AttributeKind, AttributePosition, Declaration, Span, Symbol};

use super::Plan;
use super::part::Role;
use crate::edit::{Editor, ModuleEditor};

/// What follows the parameter in the resume, destroy and cleanup functions.
pub(super) struct PartHeader(String);

impl PartHeader {
    /// Takes the marker off the coroutine. A group that holds it may have other users, so the
    /// coroutine gets a copy without it.
    pub(super) fn unmark(module: &mut ModuleEditor<'_>, editor: &mut Editor) -> Self {
        let mut words = Vec::new();
        for attribute in editor.header.attributes.clone() {
            if attribute.position != AttributePosition::Function {
                continue;
            }
            let written = editor.text(attribute.span).to_owned();
            let kept = match attribute.int().filter(|_| attribute.kind == AttributeKind::Group) {
                _ if is_marker(&attribute) => String::new(),
                Some(id) => unmarked_group(module, id as u32).unwrap_or(written.clone()),
                None => written.clone(),
            };
            if kept != written {
                let before = editor.text(Span::new(0, attribute.span.start));
                let start = if kept.is_empty() { before.trim_end_matches(' ') } else { before };
                editor.rewrite_header(Span::new(start.len() as u32, attribute.span.end), &kept);
            }
            words.extend((!kept.is_empty()).then_some(kept));
        }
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

/// What to write for a group that holds the marker: another group, or nothing.
fn unmarked_group(module: &mut ModuleEditor<'_>, id: u32) -> Option<String> {
    let document = module.document;
    let members = document.module().attribute_group(id)?;
    if !members.iter().any(is_marker) {
        return None;
    }
    let item = document.definition(Symbol::AttributeGroup(id))?;
    let Declaration::AttributeGroup(_, written) = document.declaration(item) else {
        return None;
    };
    let text = document.slice(item.span);
    let kept = written.iter().filter(|member| !is_marker(member));
    let kept: Vec<_> = kept.map(|member| &text[member.span]).collect();
    Some(match kept[..] {
        [] => String::new(),
        _ => format!("#{}", module.add_attribute_group(&kept.join(" "))),
    })
}
