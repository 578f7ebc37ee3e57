//! Attributes that have a new spelling, on headers, on calls and in groups.

use ir::{Attribute, AttributeKind, AttributePosition, Feature, MemoryEffects};
use parser::Content;

use super::stage::{Rewriter, Stage};

/// LLVM 20 reads `captures(none)`, but its passes know only `nocapture`.
const FIRST_TO_USE_CAPTURES: u32 = 21;
const FIRST_TO_NEED_FRAME_POINTER: u32 = 10;
const OLD_FRAME_POINTER: [&str; 2] = ["no-frame-pointer-elim", "no-frame-pointer-elim-non-leaf"];

pub(super) fn upgrade(item: &mut Rewriter<'_>) {
    match &item.parsed.content {
        Content::Function(function) => {
            upgrade_list(item, &function.header.attributes);
            for (function, call) in item.calls() {
                upgrade_list(item, function.attributes(call.inst));
            }
        }
        Content::AttributeGroup(_, members) => upgrade_list(item, members),
        Content::Global(_)
        | Content::Type(..)
        | Content::Metadata { .. }
        | Content::NamedMetadata { .. }
        | Content::Other => {}
    }
}

pub(super) fn is_old(stage: Stage<'_>, attribute: &Attribute) -> bool {
    is_old_effect(stage, attribute) || new_spelling(stage, attribute).is_some()
}

fn upgrade_list(item: &mut Rewriter<'_>, list: &[Attribute]) {
    merge_effects(item, list);
    merge_frame_pointer(item, list);
    for attribute in list {
        let is_superseded = |other: &Attribute| {
            (other.kind, other.position) == (AttributeKind::Captures, attribute.position)
        };
        if let Some(new) = new_spelling(item.stage, attribute)
            && !list.iter().any(is_superseded)
        {
            item.replace(attribute.span, new);
        }
    }
}

/// Two attributes became one. `llc` ignores the old ones in text, and so omits the frame pointer.
fn merge_frame_pointer(item: &mut Rewriter<'_>, list: &[Attribute]) {
    let has = |key| list.iter().find_map(|it| it.text_for(key));
    let stage = item.stage;
    let mut old = list.iter().filter(|it| is_old_frame_pointer(stage, it));
    let Some(first) = old.next().filter(|_| has("frame-pointer").is_none()) else { return };
    let kept_in = match OLD_FRAME_POINTER.map(has) {
        [Some("true"), _] => "all",
        [_, Some(_)] => "non-leaf",
        [_, None] => "none",
    };
    item.replace(first.span, format!("\"frame-pointer\"=\"{kept_in}\""));
    old.for_each(|attribute| item.remove_attribute(attribute));
}

fn is_old_frame_pointer(stage: Stage<'_>, attribute: &Attribute) -> bool {
    stage.release >= FIRST_TO_NEED_FRAME_POINTER
        && attribute.position == AttributePosition::Function
        && OLD_FRAME_POINTER.iter().any(|key| attribute.text_for(key).is_some())
}

/// Later releases take the old strings for attributes that mean nothing.
fn new_spelling(stage: Stage<'_>, attribute: &Attribute) -> Option<&'static str> {
    let new = if attribute.kind == AttributeKind::NoCapture {
        return (stage.release >= FIRST_TO_USE_CAPTURES).then_some("captures(none)");
    } else if attribute.text_for("null-pointer-is-valid") == Some("true") {
        AttributeKind::NullPointerIsValid
    } else if let Some("" | "0" | "1") = attribute.text_for("coroutine.presplit") {
        AttributeKind::PresplitCoroutine
    } else {
        return None;
    };
    let applies = attribute.position == AttributePosition::Function;
    (applies && stage.has(Feature::Attribute(new))).then(|| new.keyword())
}

/// `readonly` and its kin, where they describe a function.
fn is_old_effect(stage: Stage<'_>, attribute: &Attribute) -> bool {
    attribute.position == AttributePosition::Function
        && attribute.kind != AttributeKind::Memory
        && MemoryEffects::ANY.narrowed_by([*attribute].into_iter()) != MemoryEffects::ANY
        && stage.has(Feature::Attribute(AttributeKind::Memory))
}

/// One `memory(…)` takes the place of the first of them.
fn merge_effects(item: &mut Rewriter<'_>, list: &[Attribute]) {
    let stage = item.stage;
    let mut old = list.iter().filter(|it| is_old_effect(stage, it));
    let effects = MemoryEffects::ANY.narrowed_by(old.clone().copied());
    let Some(first) = old.next() else { return };
    item.replace(first.span, effects.to_string());
    // LLVM lets the old attributes override a `memory(…)` beside them.
    let overridden = list.iter().filter(|it| it.kind == AttributeKind::Memory);
    old.chain(overridden).for_each(|attribute| item.remove_attribute(attribute));
}
