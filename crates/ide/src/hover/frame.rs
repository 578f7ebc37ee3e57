//! Hovers on a coroutine, on its values and suspends, and on the frames of split IR.

use std::cmp::Reverse;

use analysis::coroutine::{Coroutine, FrameAddress, Intrinsic, Place, frame_owner};
use db::Document;
use ir::{Inst, Opcode, Type, Value};
use preview::frames::{FrameField, FrameReport, Wording, name, report, split};
use preview::plural::bytes;

use super::Site;
use crate::markdown::{Markdown, code, text};

/// A longer table keeps only its largest fields.
const MAX_ROWS: usize = 100;

pub(crate) fn hover(site: &Site<'_>, out: &mut Markdown) {
    let function = site.function;
    let Some(coroutine) = Coroutine::compute(function, site.module) else {
        return hover_on_split(site, out);
    };
    let wording = Wording::new(site.document, function, site.start);
    let report = || report(&wording, &coroutine, site.context.frames.as_deref());
    let intrinsic = site.inst.and_then(|inst| Some((inst, Intrinsic::of(function, inst)?)));
    match (intrinsic, site.value) {
        (
            Some((_, Intrinsic::Id(_) | Intrinsic::Begin | Intrinsic::Size | Intrinsic::Align)),
            _,
        ) => {
            whole_frame(&report(), out);
        }
        _ if site.is_on_name => whole_frame(&report(), out),
        (Some((suspend, Intrinsic::Suspend)), _) => {
            across(&wording, &coroutine, suspend, &report(), out)
        }
        (_, hovered) => {
            // A result whose number is implied has only its opcode to point at.
            let result = site.inst.and_then(|inst| function[inst].result);
            let value = hovered.or(result.filter(|&it| function.definition(it).is_empty()));
            let is_data =
                |&value: &Value| ![Type::LABEL, Type::TOKEN].contains(&function.type_of(value));
            if let Some(value) = value.filter(is_data) {
                place(&wording, &coroutine, value, &report(), out);
            }
        }
    }
}

/// For a type such as `%f.Frame`.
pub(crate) fn hover_on_type(document: &Document, ty: Type, out: &mut Markdown) {
    if let Some(report) = frame_owner(ty).and_then(|owner| split::report(document, owner)) {
        whole_frame(&report, out);
    }
}

fn hover_on_split(site: &Site<'_>, out: &mut Markdown) {
    let function = site.function;
    let value = site.value.or(site.inst.and_then(|inst| function[inst].result));
    let address = value.and_then(|value| FrameAddress::of(function, site.module, value));
    let is_on_begin = site.inst.is_some_and(|inst| {
        matches!(Intrinsic::of(function, inst), Some(Intrinsic::Id(_) | Intrinsic::Begin))
    });
    if address.is_none() && !site.is_on_name && !is_on_begin {
        return;
    }
    let owner = address.and_then(|address| frame_owner(address.frame_type?));
    let owner = owner.or_else(|| split::owner(site.module, function.header.name));
    let Some(report) = owner.and_then(|owner| split::report(site.document, owner)) else { return };
    if let Some(address) = address {
        out.paragraph(&format!("Points to **offset {}** of the frame.", address.offset));
    }
    whole_frame(&report, out);
}

fn whole_frame(report: &FrameReport, out: &mut Markdown) {
    let title = format!("**Coroutine frame** of {}", code(format_args!("@{}", report.function)));
    match &report.layout {
        Some(layout) => {
            out.paragraph(&format!("{title}: {}", layout.summary()));
            table(layout.fields.iter().collect(), out);
        }
        None => out.paragraph(&title),
    }
    if !report.suspends.is_empty() {
        out.list(report.suspends.iter().take(MAX_ROWS).map(|(line, names)| {
            let names: Vec<_> = names.iter().map(code).collect();
            let names = if names.is_empty() { "nothing".to_owned() } else { names.join(", ") };
            format!("Across the suspend at line {line}: {names}")
        }));
    }
    out.paragraph(&text(&report.source));
}

fn table(mut fields: Vec<&FrameField>, out: &mut Markdown) {
    let left_out = fields.len().saturating_sub(MAX_ROWS);
    fields.sort_by_key(|field| Reverse(field.size));
    fields.truncate(MAX_ROWS);
    fields.sort_by_key(|field| field.offset);
    let rows = fields.iter().map(|field| {
        let (offset, size) = (field.offset.to_string(), field.size.to_string());
        [offset, size, code(&field.ty), code(field.label()), text(&field.reason)]
    });
    out.table([">Offset", ">Size", "Type", "Name", "Why"], rows);
    if left_out > 0 {
        out.paragraph(&format!("`phiscope frame` also lists the {left_out} smaller fields."));
    }
}

fn place(
    wording: &Wording<'_>,
    coroutine: &Coroutine,
    value: Value,
    report: &FrameReport,
    out: &mut Markdown,
) {
    let function = wording.function;
    let field = report.layout.as_ref().and_then(|layout| layout.field_of(&name(function, value)));
    let is_alloca = function.result_of(Opcode::Alloca, value).is_some();
    let mut reason = wording.reason(coroutine, value);
    let verdict = match (field, coroutine.place(value)) {
        (Some(field), _) => {
            reason.clone_from(&field.reason);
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

fn across(
    wording: &Wording<'_>,
    coroutine: &Coroutine,
    suspend: Inst,
    report: &FrameReport,
    out: &mut Markdown,
) {
    if !coroutine.shape.suspends.iter().any(|known| known.inst == suspend) {
        return out
            .paragraph("The coroutine never waits at this suspend, so it keeps nothing for it.");
    }
    let across = coroutine.across(wording.function, suspend);
    let count = across.len();
    let items = across.into_iter().take(MAX_ROWS).map(|(value, need)| {
        let name = name(wording.function, value);
        let field = report.layout.as_ref().and_then(|layout| layout.field_of(&name));
        let slot = field.map(|field| format!(", {} at offset {}", bytes(field.size), field.offset));
        let reason = need.map_or_else(|| wording.reason(coroutine, value), |it| wording.need(it));
        let label = field.map_or(name, FrameField::label);
        format!("{}{}: {}", code(label), slot.unwrap_or_default(), text(reason))
    });
    if count == 0 {
        out.paragraph("**Nothing lives across this suspend.**");
    } else {
        out.paragraph("**Lives across this suspend**");
        out.list(items.chain((count > MAX_ROWS).then(|| format!("and {} more", count - MAX_ROWS))));
    }
    out.paragraph(&text(&report.source));
}
