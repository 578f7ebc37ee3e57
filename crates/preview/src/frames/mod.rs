//! Coroutine frames for people: what each slot holds, why, and who says so.

mod confirmation;
mod debug_members;
mod layout;
mod short;
pub mod split;
#[cfg(test)]
mod tests;
mod wording;

use analysis::coroutine::{Abi, Content, Coroutine, Frame, may_be_coroutine};
use db::{Document, Item};
use ir::{FileSpan, Function, Name, Value};

pub use self::confirmation::FrameConfirmation;
use self::layout::OwnField;
pub use self::layout::{FieldKind, FrameField, FrameLayout};
use self::split::SplitFrames;
pub use self::wording::Wording;
use crate::plural::bytes;

const BUILTIN: &str = "builtin";

/// The frame of one coroutine.
#[derive(Clone, Debug)]
pub struct FrameReport {
    pub function: Name,
    /// The function's name.
    pub span: FileSpan,
    /// Whether it was read from IR in which the coroutine is already split.
    pub is_split: bool,
    /// Whether an `opt` lays it out exactly as phiscope does.
    pub is_confirmed: bool,
    /// `builtin`, or such as `LLVM 22.1.8`.
    pub engine: String,
    /// Where the answer comes from, in sentences.
    pub source: String,
    /// What `coro-split` makes of the function as it stands. Absent where only a guess could be
    /// given; `source` then says why.
    pub layout: Option<FrameLayout>,
    /// The size after the `default<O2>` of an `opt`, which is what an optimised build allocates.
    pub optimized_size: Option<u64>,
    /// Where there is no layout of our own: the line of each suspend, and what lives across it.
    pub suspends: Vec<(u32, Vec<String>)>,
}

impl FrameReport {
    /// The sizes, the one that an optimised build allocates first.
    pub fn headline(&self) -> Option<String> {
        Some(format!("{}, {}", self.sizes()?, self.layout.as_ref()?.alignment_and_padding()))
    }

    /// The title of its code lens.
    pub fn title(&self) -> Option<String> {
        Some(format!("Coroutine frame: {} ({})", self.sizes()?, self.engine))
    }

    fn sizes(&self) -> Option<String> {
        let size = bytes(self.layout.as_ref()?.size);
        Some(match self.optimized_size.map(bytes) {
            _ if self.is_split => size,
            Some(optimized) => format!("{optimized} after default<O2>; {size} before optimisation"),
            None => format!("{size} before optimisation"),
        })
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
            let wording = Wording::new(document, function, &coroutine, item.span.start);
            Some(report(&wording, confirmation))
        })
        .collect();
    let split = SplitFrames::new(document);
    reports.extend(split.coroutines().into_iter().filter_map(|name| split.report(name)));
    reports.sort_by_key(|report| report.span);
    reports.dedup_by_key(|report| report.span);
    reports
}

/// Whether the item at `offset` may be a coroutine that `opt` could confirm.
pub fn is_in_coroutine(document: &Document, offset: u32) -> bool {
    let parsed = document.parse(document.item_at(offset));
    parsed.function().is_some_and(may_be_coroutine)
}

/// Found in the text, so that a large module without coroutines is not parsed for their sake.
fn unsplit_candidates(document: &Document) -> Vec<Item> {
    document.items_containing(ir::Intrinsic::CoroBegin.name())
}

/// The frame of a coroutine that is not yet split.
pub fn report(wording: &Wording<'_>, confirmation: Option<&FrameConfirmation>) -> FrameReport {
    let (function, coroutine) = (wording.function, wording.coroutine);
    let frame = coroutine.frame(function, wording.document.module());
    let mut report = FrameReport {
        function: function.header.name,
        span: function.header.name_span.in_file(wording.start),
        is_split: false,
        is_confirmed: false,
        engine: BUILTIN.to_owned(),
        source: match frame {
            Ok(_) => "Computed by phiscope (builtin) with the rules of LLVM 22.".to_owned(),
            Err(why) => wording.no_frame(why),
        },
        layout: frame.ok().map(|frame| layout(wording, &frame)),
        optimized_size: None,
        suspends: Vec::new(),
    };
    if coroutine.shape.abi != Abi::Switch {
        let suspends = coroutine.shape.suspends.iter().map(|suspend| {
            let across = coroutine.across(function, suspend.inst).into_iter();
            (wording.line(suspend.inst), across.map(|(value, _)| name(function, value)).collect())
        });
        report.suspends = suspends.collect();
    }
    match confirmation {
        Some(confirmation) => confirmation.apply(&mut report, wording),
        None if report.layout.is_some() => {
            report.source += " An optimised build can allocate much more or much less.";
        }
        None => {}
    }
    report.source.extend(wording.overlooked_allocas());
    report
}

/// Such as `%x`.
pub fn name(function: &Function, value: Value) -> String {
    function.local(value).to_string()
}

fn layout(wording: &Wording<'_>, frame: &Frame) -> FrameLayout {
    let fields = frame.slots.iter().map(|slot| {
        let (offset, size, ty) = (slot.offset, slot.size, slot.ty.to_string());
        let mut field = FrameField { offset, size, ty, ..FrameField::default() };
        match slot.content {
            Content::Resume => OwnField::RESUME.describe(&mut field),
            Content::Destroy => OwnField::DESTROY.describe(&mut field),
            Content::Index => OwnField::INDEX.describe(&mut field),
            Content::Value(value) => {
                field.names.push(name(wording.function, value));
                wording.describe(&mut field, &[value]);
            }
        }
        field
    });
    FrameLayout {
        size: frame.size,
        align: frame.align,
        fields: fields.collect(),
        is_partial: false,
    }
}
