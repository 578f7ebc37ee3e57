//! A preview from the user's opt.

use db::Document;
use edit::Edit;
use ir::FileSpan;
use toolchain::{Error, Opt, Output, Rejection};

use crate::merge::{Merger, Printed, without_anchor};
use crate::runner::Runner;
use crate::{
    MergeFailure, Note, PassRequest, Preview, changes, crash, duties, read_back, remarks, verdict,
};

/// How much of what opt says on stderr is passed on.
const MOST_STDERR_LINES: usize = 200;

/// What it takes to run the pass again and get a text that compares with the first.
pub(crate) struct Rerun {
    pub(crate) source: Source,
    pub(crate) first_output: String,
}

pub(crate) enum Source {
    Merged(Box<Merger>),
    /// The document went to opt as it is, and the output replaces it.
    Whole(String),
}

impl Source {
    pub(crate) fn text(&self) -> &str {
        match self {
            Self::Merged(merger) => &merger.input.text,
            Self::Whole(text) => text,
        }
    }

    fn unanchored(&self) -> &str {
        match self {
            Self::Merged(merger) => merger.input.unanchored(),
            Self::Whole(text) => text,
        }
    }
}

pub(crate) fn preview(
    document: &Document,
    request: &PassRequest<'_>,
    opt: &Opt,
) -> Result<Preview, Error> {
    let result = Runner::new(request, opt).and_then(|runner| {
        let mut preview = match merge(&runner, document)? {
            Ok(merged) => judged(&runner, merged)?,
            Err(failure) => whole_file(&runner, document, failure)?,
        };
        preview.notes.extend(remarks::collect(&runner, document)?);
        Ok(preview)
    });
    result.or_else(|error| {
        let mut preview = Preview::new(document, Vec::new(), request);
        preview.findings.push(crash::finding(document, error, request)?);
        Ok(preview)
    })
}

/// `document` after the pass in `opt`, merged and read back, but not judged.
pub fn merged_document(
    document: &Document,
    request: &PassRequest<'_>,
    opt: &Opt,
) -> Result<Result<Document, MergeFailure>, Error> {
    Ok(merge(&Runner::new(request, opt)?, document)?.map(|merged| merged.preview.after))
}

/// A merge that has passed its own check.
struct Merged {
    preview: Preview,
    merger: Merger,
    output: Output,
    rejected: Vec<Rejection>,
}

fn merge(runner: &Runner<'_>, document: &Document) -> Result<Result<Merged, MergeFailure>, Error> {
    let request = runner.request;
    let input = runner.input(document);
    let base = runner.base(&input)?;
    let output = runner.run(&input.text)?;
    let mut merger = Merger::new(document.clone(), input, request.function, &base.module);
    let attempt = |merger: &Merger| {
        let merge = match merger.merge(&output.module) {
            Ok(merge) => merge,
            Err(failure) => return Ok(Err(failure)),
        };
        let mut preview = Preview::new(document, merge.edits.clone(), request);
        preview.notes.extend(merge.dependents.iter().copied().map(Note::AlsoChanged));
        let checked = read_back::check(runner, merger, &merge, &preview.after, &base, &output)?;
        Ok::<_, Error>(checked.map(|rejected| (preview, rejected)))
    };
    let mut result = attempt(&merger)?;
    if result.as_ref().is_err_and(|it| *it != MergeFailure::TypedPointers)
        && merger.upgrade_intrinsics()
    {
        result = attempt(&merger)?;
        result.iter_mut().for_each(|(preview, _)| preview.notes.push(Note::IntrinsicsUpgraded));
    }
    Ok(result.map(|(preview, rejected)| Merged { preview, merger, output, rejected }))
}

fn judged(runner: &Runner<'_>, merged: Merged) -> Result<Preview, Error> {
    let Merged { mut preview, merger, output, rejected } = merged;
    if !preview.edits.is_empty() {
        judge(runner, &mut preview, &rejected, &output)?;
    }
    finish(runner, &mut preview, Source::Merged(Box::new(merger)), output)?;
    Ok(preview)
}

/// Once opt has printed the file, it is in opt's dialect, and one function merges into it.
fn whole_file(
    runner: &Runner<'_>,
    document: &Document,
    failure: MergeFailure,
) -> Result<Preview, Error> {
    let text = document.text().into_owned();
    let base = runner.print(&text, &[])?;
    let converted = as_file(&base.module, document);
    let attempt = runner.request.function.map(|_| merge(runner, &converted)).transpose()?;
    let mut preview = if let Some(Ok(merged)) = attempt {
        judged(runner, merged)?
    } else {
        let output = runner.run(&text)?;
        let mut preview = Preview::new(&converted, Vec::new(), runner.request);
        preview.after = as_file(&output.module, document);
        preview.changed_functions = changes::functions(&converted, &preview.after);
        judge(runner, &mut preview, &runner.read(&output.module, &base)?.rejections, &output)?;
        finish(runner, &mut preview, Source::Whole(text), output)?;
        preview
    };
    preview.edits = vec![Edit::new(FileSpan::new(0, document.len()), preview.after.text())];
    let drops_comments = preview.drops_comments(document);
    preview.notes.insert(0, Note::NotMerged { failure: failure.clone(), drops_comments });
    preview.whole_file = Some(failure);
    Ok(preview)
}

fn judge(
    runner: &Runner<'_>,
    preview: &mut Preview,
    rejected: &[Rejection],
    output: &Output,
) -> Result<(), Error> {
    preview.notes.push(Note::Verified { is_valid: rejected.is_empty() });
    let target = Printed::target(&output.module);
    verdict::judge(preview, rejected, Some(target), runner.scope(), runner.request)
}

fn finish(
    runner: &Runner<'_>,
    preview: &mut Preview,
    source: Source,
    output: Output,
) -> Result<(), Error> {
    duties::check(runner, preview, source.unanchored())?;
    if runner.opt.adds_opaque_pointers(source.text()) {
        preview.notes.push(Note::OpaquePointersAdded);
    }
    if runner.prepared(source.text()) != source.text() {
        preview.notes.push(Note::OptnoneRemoved);
    }
    if !output.stderr.trim().is_empty() {
        let mut lines = output.stderr.lines();
        let text = lines.by_ref().take(MOST_STDERR_LINES).collect::<Vec<_>>().join("\n");
        preview.notes.push(Note::Stderr { text, is_cut: lines.next().is_some() });
    }
    preview.rerun = Some(Rerun { source, first_output: output.module });
    Ok(())
}

/// opt's `output` with the line ends of `document`, and without the name that opt gives a pipe.
pub(crate) fn as_file(output: &str, document: &Document) -> Document {
    let output = without_anchor(output);
    let output = output.trim_start_matches("; ModuleID = '<stdin>'\n");
    let output = output.trim_start_matches("source_filename = \"<stdin>\"\n").trim_start();
    Document::new(output.replace('\n', document.line_ending()))
}
