//! What a real `opt` makes of the frames. Its answer goes before our own.

use analysis::coroutine::is_end;
use db::Document;
use ir::{AttributeKind, AttributePosition, FileSpan, LocalName, Name, ValueKind};
use rustc_hash::FxHashMap;
use toolchain::{Error, Limits, Opt};

use super::split::{SplitFrames, promised_extent};
use super::wording::Wording;
use super::{FrameField, FrameLayout, FrameReport, name, unsplit_candidates};
use crate::plural::bytes;

/// The frames that one `opt` lays out for one version of a document.
pub struct FrameConfirmation {
    engine: String,
    /// From `coro-split` alone.
    layouts: FxHashMap<Name, FrameLayout>,
    /// What to say of a coroutine that has none.
    otherwise: String,
    /// From `default<O2>`, or why that did not run.
    optimized_sizes: Result<FxHashMap<Name, u64>, String>,
}

const REMARKS: &[&str] = &["-pass-remarks=coro-split"];
/// The first release whose `default<O2>` splits coroutines.
const SPLITS_AT_O2: u32 = 13;

impl FrameConfirmation {
    pub fn run(document: &Document, opt: &Opt, limits: &Limits<'_>) -> Result<Self, Error> {
        let module = with_numbers_named(document);
        let pipeline = match opt.release() {
            // The old pass manager splits on a second visit, which `coro-elide` brings about.
            ..13 => "coro-early,coro-split,coro-elide",
            13 | 14 => "function(coro-early),cgscc(coro-split)",
            _ => "coro-early,cgscc(coro-split)",
        };
        let output = opt.run(&module, pipeline, REMARKS, limits)?;
        let mut layouts = layouts(&Document::new(output.module), &output.stderr);
        for field in layouts.values_mut().flat_map(|layout| &mut layout.fields) {
            field.names.iter_mut().for_each(restore_number);
        }
        let optimized_sizes = if opt.release() < SPLITS_AT_O2 {
            Err("this release does not split coroutines there".to_owned())
        } else {
            let output = opt.run(&module, "default<O2>", REMARKS, limits);
            output.map(|it| sizes(&Document::new(it.module), &it.stderr)).map_err(|it| brief(&it))
        };
        let otherwise = "does not split this function.".to_owned();
        Ok(Self { engine: opt.engine(), layouts, otherwise, optimized_sizes })
    }

    /// One that only says why there is no answer.
    pub fn failed(opt: &Opt, error: &Error) -> Self {
        Self {
            engine: opt.engine(),
            layouts: FxHashMap::default(),
            otherwise: format!("could not confirm it: {}", brief(error)),
            optimized_sizes: Err(brief(error)),
        }
    }

    pub(super) fn apply(&self, report: &mut FrameReport, wording: &Wording<'_>) {
        let engine = &self.engine;
        let Some(theirs) = self.layouts.get(&report.function) else {
            report.source += &format!(" {engine} {}", self.otherwise);
            return;
        };
        report.engine.clone_from(engine);
        report.is_confirmed = report.layout.as_ref().is_some_and(|ours| agrees(ours, theirs));
        report.source = if report.is_confirmed {
            format!("Confirmed by {engine}: its coro-split gives these fields")
        } else {
            format!("Laid out by {engine}: its coro-split gives these fields")
        } + " when no other pass runs first.";
        if !report.is_confirmed
            && let Some(ours) = report.layout.replace(explained(theirs, wording))
        {
            report.source += &format!(" The builtin answer differs, at {}.", bytes(ours.size));
        }
        let sizes = self.optimized_sizes.as_ref();
        report.optimized_size = sizes.ok().and_then(|sizes| sizes.get(&report.function).copied());
        let (attributes, position) =
            (&wording.function.header.attributes, AttributePosition::Function);
        let module = wording.document.module();
        report.source += &match (sizes, report.optimized_size) {
            (Err(why), _) => format!(" There is no size after default<O2>: {why}."),
            (Ok(_), None) => " After default<O2> no frame of it is left to measure.".to_owned(),
            _ if module.has_attribute(attributes, position, AttributeKind::OptNone) => {
                " The function is optnone, so default<O2> does not optimise it as a build at -O2 would."
                    .to_owned()
            }
            (Ok(_), Some(size)) if size != theirs.size => {
                " Inlining, removed copies and shared slots change the frame of an optimised build."
                    .to_owned()
            }
            (Ok(_), Some(_)) => String::new(),
        };
    }
}

fn brief(error: &Error) -> String {
    error.to_string().lines().next().unwrap_or_default().trim_end_matches('.').to_owned()
}

fn layouts(output: &Document, remarks: &str) -> FxHashMap<Name, FrameLayout> {
    let split = SplitFrames::new(output);
    let mut extents: FxHashMap<_, _> =
        split.coroutines().into_iter().map(|it| (it, None)).collect();
    extents.extend(remarks.lines().filter_map(remark).map(|(name, extent)| (name, Some(extent))));
    let layout = |(name, extent)| Some((name, split.layout(name, extent)?));
    extents.into_iter().filter_map(layout).collect()
}

/// A remark counts even where the split functions were then inlined. Older releases print none.
fn sizes(output: &Document, remarks: &str) -> FxHashMap<Name, u64> {
    let coroutines = SplitFrames::new(output).coroutines().into_iter();
    let promised = coroutines.filter_map(|it| Some((it, promised_extent(output.module(), it)?)));
    let extents = promised.chain(remarks.lines().filter_map(remark));
    extents.map(|(name, (size, _))| (name, size)).collect()
}

/// Reads `Split 'f' (frame_size=24, align=8)`.
fn remark(line: &str) -> Option<(Name, (u64, u64))> {
    let (name, numbers) = line.split_once("Split '")?.1.rsplit_once("' (frame_size=")?;
    let (size, align) = numbers.strip_suffix(')')?.split_once(", align=")?;
    Some((Name::new(&ir::escape(name.as_bytes())), (size.parse().ok()?, align.parse().ok()?)))
}

/// A slot is known by the name of its value, and LLVM renumbers. So `%7` goes in as `%"#7#"`.
fn with_numbers_named(document: &Document) -> String {
    let mut edits = Vec::new();
    for item in unsplit_candidates(document) {
        let parsed = document.parse(item);
        let Some(function) = parsed.function() else { continue };
        // LLVM 22 makes an older `coro.end` void as it reads it, and then rejects a name on it.
        let ends = function.insts().filter(|&it| is_end(function, it));
        let ends: FxHashMap<_, _> = ends.filter_map(|end| function[end].result).zip(0..).collect();
        let name = |value| match (ends.get(&value), function.name(value)?) {
            (Some(number), _) => Some(u32::to_string(number)),
            (None, LocalName::Number(number)) => Some(format!("\"#{number}#\"")),
            (None, LocalName::Text(_)) => None,
        };
        let definitions = function.values().filter_map(|value| {
            let (span, name) = (function.definition(value), name(value)?);
            let text = match (function.kind(value), span.is_empty()) {
                (ValueKind::Block(_), true) => format!(" {name}: "),
                (ValueKind::Block(_), false) => name,
                (ValueKind::Result(_), true) => format!("%{name} = "),
                (ValueKind::Result(_) | ValueKind::Parameter(_), _) => format!(" %{name}"),
                _ => return None,
            };
            Some((span, text))
        });
        let operands = function.insts().flat_map(|inst| function.operands(inst));
        let uses = operands.filter_map(|it| Some((it.span, format!("%{}", name(it.value)?))));
        edits.extend(
            definitions.chain(uses).map(|(span, text)| (span.in_file(item.span.start), text)),
        );
    }
    // Where an implied label and an implied result meet, the label's space sorts it first.
    edits.sort();
    let (mut module, mut copied) = (String::new(), 0);
    for (span, text) in edits {
        module += &document.slice(FileSpan::new(copied, span.start.max(copied)));
        module += &text;
        copied = span.end.max(copied);
    }
    module + &document.slice(FileSpan::new(copied, document.len()))
}

fn restore_number(name: &mut String) {
    if let Some(number) = name.strip_prefix("%\"#").and_then(|rest| rest.strip_suffix("#\"")) {
        *name = format!("%{number}");
    }
}

/// Without a suspend, LLVM may leave no type from which to read fields.
fn agrees(ours: &FrameLayout, theirs: &FrameLayout) -> bool {
    let same = |(ours, theirs): (&FrameField, &FrameField)| {
        (ours.offset, ours.size) == (theirs.offset, theirs.size)
            && (theirs.names.is_empty() || theirs.names.contains(&ours.names[0]))
    };
    (ours.size, ours.align) == (theirs.size, theirs.align)
        && (theirs.fields.is_empty() || ours.fields.len() == theirs.fields.len())
        && ours.fields.iter().zip(&theirs.fields).all(same)
}

/// LLVM's layout, with our reasons for the values that we keep too.
fn explained(theirs: &FrameLayout, wording: &Wording<'_>) -> FrameLayout {
    let function = wording.function;
    let values: FxHashMap<_, _> = function.locals().map(|it| (name(function, it), it)).collect();
    let mut layout = theirs.clone();
    for field in layout.fields.iter_mut().filter(|field| field.reason.is_empty()) {
        let held: Vec<_> =
            field.names.iter().filter_map(|name| values.get(name).copied()).collect();
        wording.describe(field, &held);
    }
    layout
}
