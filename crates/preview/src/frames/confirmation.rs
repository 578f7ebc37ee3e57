//! What a real `opt` makes of the frames. Its answer goes before our own.

use analysis::coroutine::{Coroutine, Intrinsic, Place};
use db::Document;
use ir::{FileSpan, LocalName, Name, ValueKind};
use rustc_hash::FxHashMap;
use toolchain::{Error, Limits, Opt};

use super::wording::Wording;
use super::{FrameField, FrameLayout, FrameReport, name, split, unsplit_candidates};
use crate::plural::bytes;

/// The frames that one `opt` lays out for one version of a document.
pub struct FrameConfirmation {
    engine: String,
    layouts: FxHashMap<Name, FrameLayout>,
    /// What to say of a coroutine that has none.
    otherwise: String,
    /// The sizes when allocas share slots, as they do in the optimising pipelines.
    shared_sizes: FxHashMap<Name, u64>,
}

impl FrameConfirmation {
    pub fn run(document: &Document, opt: &Opt, limits: &Limits<'_>) -> Result<Self, Error> {
        let module = with_numbers_named(document);
        let split_with = |pass: &str| {
            let pipeline = match opt.release() {
                // The old pass manager splits on a second visit, which `coro-elide` brings about.
                ..13 => format!("coro-early,{pass},coro-elide"),
                13 | 14 => format!("function(coro-early),cgscc({pass})"),
                _ => format!("coro-early,cgscc({pass})"),
            };
            let output = opt.run(&module, &pipeline, &["-pass-remarks=coro-split"], limits)?;
            Ok::<_, Error>(layouts(&Document::new(output.module), &output.stderr))
        };
        let mut layouts = split_with("coro-split")?;
        for field in layouts.values_mut().flat_map(|layout| &mut layout.fields) {
            field.names.iter_mut().for_each(restore_number);
        }
        // Older releases lack the parameter, and then there is nothing to add.
        let shared = split_with("coro-split<reuse-storage>").unwrap_or_default();
        let shared_sizes = shared.into_iter().map(|(name, layout)| (name, layout.size)).collect();
        let otherwise = "does not split this function.".to_owned();
        Ok(Self { engine: opt.engine(), layouts, otherwise, shared_sizes })
    }

    /// One that only says why there is no answer.
    pub fn failed(opt: &Opt, error: &Error) -> Self {
        let why = error.to_string();
        let otherwise = format!("could not confirm it: {}", why.lines().next().unwrap_or_default());
        let (layouts, shared_sizes) = Default::default();
        Self { engine: opt.engine(), layouts, otherwise, shared_sizes }
    }

    pub(super) fn apply(
        &self,
        report: &mut FrameReport,
        wording: &Wording<'_>,
        coroutine: &Coroutine,
    ) {
        let engine = &self.engine;
        let Some(theirs) = self.layouts.get(&report.function) else {
            report.source += &format!(" {engine} {}", self.otherwise);
            return;
        };
        report.engine.clone_from(engine);
        report.source = match &report.layout {
            Some(ours) if agrees(ours, theirs) => format!("Confirmed by {engine}."),
            ours => {
                let differs = ours.as_ref().map(|ours| {
                    format!(", which differs from the builtin answer of {}", bytes(ours.size))
                });
                report.layout = Some(explained(theirs, wording, coroutine));
                format!("Laid out by {engine}{}.", differs.unwrap_or_default())
            }
        };
        if let Some(&shared) = self.shared_sizes.get(&report.function)
            && shared != theirs.size
        {
            report.source +=
                &format!(" With slots shared, as from -O1 on, it is {}.", bytes(shared));
        }
    }
}

fn layouts(output: &Document, remarks: &str) -> FxHashMap<Name, FrameLayout> {
    let mut extents: FxHashMap<_, _> = split::coroutines(output).map(|name| (name, None)).collect();
    extents.extend(remarks.lines().filter_map(remark).map(|(name, extent)| (name, Some(extent))));
    let layouts =
        extents.into_iter().map(|(name, extent)| (name, split::layout(output, name, extent)));
    layouts.filter_map(|(name, layout)| Some((name, layout?))).collect()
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
        let ends =
            function.insts().filter(|&it| Intrinsic::of(function, it) == Some(Intrinsic::End));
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
fn explained(theirs: &FrameLayout, wording: &Wording<'_>, coroutine: &Coroutine) -> FrameLayout {
    let function = wording.function;
    let locals = function.values().filter(|&value| function.name(value).is_some());
    let values: FxHashMap<_, _> = locals.map(|value| (name(function, value), value)).collect();
    let mut layout = theirs.clone();
    for field in layout.fields.iter_mut().filter(|field| field.reason.is_empty()) {
        let value = field.names.iter().find_map(|name| values.get(name).copied());
        field.variable = value.and_then(|value| wording.variable(value));
        field.reason =
            match value.filter(|&it| matches!(coroutine.place(it), Some(Place::Frame(_)))) {
                Some(value) => wording.reason(coroutine, value),
                None => "this opt keeps it for a reason of its own".to_owned(),
            };
    }
    layout
}
