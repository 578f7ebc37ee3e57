//! Coroutine frames for people: what each slot holds, why, and who says so.

mod confirmation;
pub mod split;
mod wording;

use analysis::coroutine::{Abi, Content, Coroutine, Frame, Intrinsic};
use db::{Document, Item};
use ir::{FileSpan, Function, Name, Value};

pub use confirmation::FrameConfirmation;
pub use wording::Wording;

use crate::plural::bytes;

const BUILTIN: &str = "builtin";

/// The frame of one coroutine.
#[derive(Clone, Debug)]
pub struct FrameReport {
    pub function: Name,
    /// The function's name, absolute.
    pub span: FileSpan,
    /// Whether it was read from IR in which the coroutine is already split.
    pub is_split: bool,
    /// `builtin`, or such as `LLVM 22.1.8`.
    pub engine: String,
    /// Where the answer comes from, as a sentence.
    pub source: String,
    /// Absent where only a guess could be given; `source` then says why.
    pub layout: Option<FrameLayout>,
    /// Where there is no layout of our own: the line of each suspend, and what lives across it.
    pub suspends: Vec<(u32, Vec<String>)>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FrameLayout {
    pub size: u64,
    pub align: u64,
    /// By offset, without padding.
    pub fields: Vec<FrameField>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FrameField {
    pub offset: u64,
    pub size: u64,
    pub ty: String,
    /// Such as `%x`, or `resume`. Several where a slot is shared, and none where it is unknown.
    pub names: Vec<String>,
    /// The source variable, from debug information.
    pub variable: Option<String>,
    pub reason: String,
}

impl FrameLayout {
    pub fn padding(&self) -> u64 {
        self.size.saturating_sub(self.fields.iter().map(|field| field.size).sum())
    }

    /// Such as `40 bytes, aligned to 8, with 3 bytes of padding`.
    pub fn summary(&self) -> String {
        let padding = match self.padding() {
            0 => "no".to_owned(),
            padding => format!("{} of", bytes(padding)),
        };
        format!("{}, aligned to {}, with {padding} padding", bytes(self.size), self.align)
    }

    pub fn field_of(&self, name: &str) -> Option<&FrameField> {
        self.fields.iter().find(|field| field.names.iter().any(|known| known == name))
    }
}

impl FrameField {
    /// The source variable if there is one, and the names in the IR.
    pub fn label(&self) -> String {
        let names = if self.names.is_empty() { "?".to_owned() } else { self.names.join(", ") };
        self.variable.as_ref().map_or(names.clone(), |variable| format!("{variable} ({names})"))
    }
}

impl FrameReport {
    /// The title of its code lens.
    pub fn title(&self) -> Option<String> {
        let size = bytes(self.layout.as_ref()?.size);
        Some(format!("Coroutine frame: {size} ({})", self.engine))
    }
}

/// The frames of the document's coroutines, split or not, in the order of the text.
pub fn frames(document: &Document, confirmation: Option<&FrameConfirmation>) -> Vec<FrameReport> {
    let unsplit = unsplit_candidates(document).into_iter();
    let mut reports: Vec<_> = unsplit
        .filter_map(|item| {
            let parsed = document.parse(item);
            let function = parsed.function()?;
            let coroutine = Coroutine::compute(function, document.module())?;
            let wording = Wording::new(document, function, item.span.start);
            Some(report(&wording, &coroutine, confirmation))
        })
        .collect();
    reports.extend(split::coroutines(document).filter_map(|name| split::report(document, name)));
    reports.sort_by_key(|report| report.span);
    reports.dedup_by_key(|report| report.span);
    reports
}

/// Whether the item at `offset` may be a coroutine that `opt` could confirm.
pub fn is_in_coroutine(document: &Document, offset: u32) -> bool {
    let parsed = document.parse(document.item_at(offset));
    parsed.function().is_some_and(|function| Intrinsic::Begin.is_mentioned_in(function))
}

/// Found in the text, so that a large module without coroutines is not parsed for their sake.
fn unsplit_candidates(document: &Document) -> Vec<Item> {
    document.items_containing("llvm.coro.begin")
}

/// The frame of a coroutine that is not yet split.
pub fn report(
    wording: &Wording<'_>,
    coroutine: &Coroutine,
    confirmation: Option<&FrameConfirmation>,
) -> FrameReport {
    let function = wording.function;
    let frame = coroutine.frame(function, wording.document.module());
    let mut report = FrameReport {
        function: function.header.name,
        span: function.header.name_span.in_file(wording.start),
        is_split: false,
        engine: BUILTIN.to_owned(),
        source: match frame {
            Ok(_) => "Computed by phiscope (builtin) with the rules of LLVM 22.".to_owned(),
            Err(why) => wording.no_frame(why),
        },
        layout: frame.ok().map(|frame| layout(wording, coroutine, &frame)),
        suspends: Vec::new(),
    };
    if coroutine.shape.abi != Abi::Switch {
        let suspends = coroutine.shape.suspends.iter().map(|suspend| {
            let across = coroutine.across(function, suspend.inst).into_iter();
            (wording.line(suspend.inst), across.map(|(value, _)| name(function, value)).collect())
        });
        report.suspends = suspends.collect();
    }
    if let Some(confirmation) = confirmation {
        confirmation.apply(&mut report, wording, coroutine);
    }
    report
}

/// Such as `%x`.
pub fn name(function: &Function, value: Value) -> String {
    function.local(value).to_string()
}

fn layout(wording: &Wording<'_>, coroutine: &Coroutine, frame: &Frame) -> FrameLayout {
    let fields = frame.slots.iter().map(|slot| {
        let (name, reason) = wording.content(coroutine, slot.content);
        let variable = match slot.content {
            Content::Value(value) => wording.variable(value),
            _ => None,
        };
        let (offset, size, ty) = (slot.offset, slot.size, slot.ty.to_string());
        FrameField { offset, size, ty, names: vec![name], variable, reason }
    });
    FrameLayout { size: frame.size, align: frame.align, fields: fields.collect() }
}

#[cfg(test)]
mod tests;
