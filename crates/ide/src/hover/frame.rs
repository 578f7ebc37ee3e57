//! Hovers on a coroutine, on its values and suspends, and on the frames of split IR.

use std::cmp::Reverse;

use analysis::coroutine::{Abi, Coroutine, FrameAddress, Place, frame_owner, is_begin};
use analysis::is_suspend;
use db::Document;
use ir::{Function, Inst, Intrinsic, Opcode, Type, Value};
use preview::frames::split::SplitFrames;
use preview::frames::{FrameField, FrameLayout, FrameReport, Wording, name, report};
use preview::plural::{bytes, counted};

use super::Site;
use crate::markdown::{Markdown, code, text};

/// The rest of a frame is left to its view, so that the hover stays short.
const MAX_FIELDS: usize = 12;
const MAX_LIST_ITEMS: usize = 100;

pub(crate) fn hover(site: &Site<'_>, out: &mut Markdown) {
    let function = site.function;
    let Some(coroutine) = Coroutine::compute(function, site.module) else {
        return hover_on_split(site, out);
    };
    let wording = Wording::new(site.document, function, &coroutine, site.start);
    let report = || report(&wording, site.context.frames.as_deref());
    let is_about_frame = |inst| {
        starts_coroutine(function, inst)
            || matches!(function.intrinsic(inst), Some(Intrinsic::CoroSize | Intrinsic::CoroAlign))
    };
    match (site.inst, site.value) {
        (inst, _) if site.is_on_name || inst.is_some_and(is_about_frame) => {
            whole_frame(&report(), out)
        }
        (Some(inst), _) if is_suspend(function, inst) => across(&wording, inst, &report(), out),
        (_, hovered) => {
            // A result whose number is implied has only its opcode to point at.
            let result = site.inst.and_then(|inst| function[inst].result);
            let value = hovered.or(result.filter(|&it| function.definition(it).is_empty()));
            let is_data =
                |&value: &Value| ![Type::LABEL, Type::TOKEN].contains(&function.type_of(value));
            if let Some(value) = value.filter(is_data) {
                place(&wording, value, &report(), out);
            }
        }
    }
}

fn starts_coroutine(function: &Function, inst: Inst) -> bool {
    Abi::chosen_by(function, inst).is_some() || is_begin(function, inst)
}

/// For a type such as `%f.Frame`.
pub(crate) fn hover_on_type(document: &Document, ty: Type, out: &mut Markdown) {
    if let Some(report) = frame_owner(ty).and_then(|it| SplitFrames::new(document).report(it)) {
        whole_frame(&report, out);
    }
}

fn hover_on_split(site: &Site<'_>, out: &mut Markdown) {
    let function = site.function;
    let value = site.value.or(site.inst.and_then(|inst| function[inst].result));
    let address = value.and_then(|value| FrameAddress::of(function, site.module, value));
    let is_on_begin = site.inst.is_some_and(|inst| starts_coroutine(function, inst));
    if address.is_none() && !site.is_on_name && !is_on_begin {
        return;
    }
    let split = SplitFrames::new(site.document);
    let owner = address.and_then(|address| frame_owner(address.frame_type?));
    let owner = owner.or_else(|| split.owner(function.header.name));
    let Some(report) = owner.and_then(|owner| split.report(owner)) else { return };
    if let Some(address) = address {
        out.paragraph(&format!("Points to **offset {}** of the frame.", address.offset));
    }
    whole_frame(&report, out);
}

fn whole_frame(report: &FrameReport, out: &mut Markdown) {
    let headline = report.headline().map(|headline| format!(": {}", text(headline)));
    out.paragraph(&format!("**Coroutine frame**{}", headline.unwrap_or_default()));
    if let Some(layout) = report.layout.as_ref().filter(|layout| !layout.fields.is_empty()) {
        largest_fields(layout, out);
    }
    out.list(report.suspends.iter().take(MAX_LIST_ITEMS).map(|(line, names)| {
        let names: Vec<_> = names.iter().map(code).collect();
        let names = if names.is_empty() { "nothing".to_owned() } else { names.join(", ") };
        format!("Across the suspend at line {line}: {names}")
    }));
    out.paragraph(&text(&report.source));
}

/// A name and its type share a cell, which can wrap between them. No word in the table is long.
fn largest_fields(layout: &FrameLayout, out: &mut Markdown) {
    let mut fields: Vec<&FrameField> = layout.fields.iter().collect();
    fields.sort_by_key(|field| Reverse(field.size));
    let (shown, rest) = fields.split_at(fields.len().min(MAX_FIELDS));
    let rows = shown.iter().map(|field| {
        let name = format!("**{}** {}", code(field.display_name()), code(field.short_type()));
        [field.size.to_string(), field.offset.to_string(), name, text(&field.reason)]
    });
    out.table([">Size", ">Offset", "Field", "Why"], rows);
    if !rest.is_empty() {
        out.paragraph(&format!(
            "And {} of {} in all. The code lens and `phiscope frame` show every field.",
            counted(rest.len() as u64, "more field"),
            bytes(rest.iter().map(|field| field.size).sum()),
        ));
    }
}

fn place(wording: &Wording<'_>, value: Value, report: &FrameReport, out: &mut Markdown) {
    let function = wording.function;
    let field = report.layout.as_ref().and_then(|layout| layout.field_of(&name(function, value)));
    let is_alloca = function.result_of(Opcode::Alloca, value).is_some();
    let reason = field.map_or_else(|| wording.reason(value), |field| field.reason.clone());
    let verdict = match (field, wording.coroutine.place(value)) {
        (Some(field), _) => {
            format!("**In the frame** at offset {}, {}", field.offset, bytes(field.size))
        }
        (None, Some(Place::Frame(_))) if report.layout.is_none() => "**In the frame**".to_owned(),
        (None, Some(Place::Frame(_))) => "**Has no slot in the frame**, although".to_owned(),
        (None, _) if is_alloca => "**Stays on the stack**".to_owned(),
        (None, _) => "**Not in the frame**".to_owned(),
    };
    out.paragraph(&format!("{verdict}: {}.", text(reason)));
    out.paragraph(&text(&report.source));
}

fn across(wording: &Wording<'_>, suspend: Inst, report: &FrameReport, out: &mut Markdown) {
    if !wording.coroutine.shape.suspends.iter().any(|known| known.inst == suspend) {
        return out
            .paragraph("The coroutine never waits at this suspend, so it keeps nothing for it.");
    }
    let with_field = |(value, need)| {
        let name = name(wording.function, value);
        (value, need, report.layout.as_ref().and_then(|layout| layout.field_of(&name)))
    };
    let across = wording.coroutine.across(wording.function, suspend);
    let mut across: Vec<_> = across.into_iter().map(with_field).collect();
    across.sort_by_key(|(_, _, field)| Reverse(field.map(|field| field.size)));
    let items = across.iter().take(MAX_LIST_ITEMS).map(|&(value, need, field)| {
        let slot = field.map(|field| format!(", {} at offset {}", bytes(field.size), field.offset));
        let reason = need.map_or_else(|| wording.reason(value), |it| wording.need(it));
        let label = field.map_or_else(|| name(wording.function, value), FrameField::label);
        format!("{}{}: {}", code(label), slot.unwrap_or_default(), text(reason))
    });
    if across.is_empty() {
        out.paragraph("**Nothing lives across this suspend.**");
    } else {
        let left_out = across.len().saturating_sub(MAX_LIST_ITEMS);
        out.paragraph("**Lives across this suspend**");
        out.list(items.chain((left_out > 0).then(|| format!("and {left_out} more"))));
    }
    out.paragraph(&text(&report.source));
}
