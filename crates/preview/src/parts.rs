//! A `split-file` test holds several modules. Each is previewed by itself, so that what a pass adds
//! lands in the part that uses it.

use db::Document;
use diagnostics::Diagnostic;
use edit::Edit;
use edit::text::parts::Part;
use ir::{FileSpan, Symbol};
use toolchain::{Error, Remark};

use crate::{Note, PassRequest, Preview, edited};

/// What the preview of a `split-file` test is made of.
pub(crate) struct Parts {
    pub(crate) file: Document,
    pub(crate) previews: Vec<(Part, Preview)>,
}

/// Those of `parts` that `request` is about.
pub(crate) fn chosen(mut parts: Vec<Part>, request: &PassRequest<'_>) -> Result<Vec<Part>, Error> {
    parts.retain(|part| request.part.is_none_or(|name| part.name == name));
    let Some(function) = request.function else { return Ok(parts) };
    let mut refusal = Error::Refused(format!("there is no function @{function}"));
    parts.retain(|part| match request.check_function(&part.document) {
        Ok(()) => true,
        Err(error) => {
            if part.document.definition(Symbol::Global(function)).is_some() {
                refusal = error;
            }
            false
        }
    });
    if parts.is_empty() { Err(refusal) } else { Ok(parts) }
}

/// Makes the previews in `whole.parts` one preview of their file.
pub(crate) fn join(whole: &mut Preview) {
    let Some(Parts { file: document, previews: parts }) = &whole.parts else { return };
    let span_of = |part: &Part| FileSpan::new(0, part.document.len()).shifted(part.start);
    let spliced = |side: fn(&Preview) -> &Document| {
        let edits =
            parts.iter().map(|(part, preview)| Edit::new(span_of(part), side(preview).text()));
        edited(document, &edits.collect::<Vec<_>>())
    };
    let (before, after) = (spliced(|it| &it.before), spliced(|it| &it.after));
    let varies = parts.iter().any(|(_, preview)| preview.other.is_some());
    let other = varies.then(|| spliced(|it| it.other.as_ref().unwrap_or(&it.after)));

    let (mut edits, mut findings, mut notes, mut functions) = (vec![], vec![], vec![], vec![]);
    let (mut old_end, mut new_end, mut verdicts) = (0, 0, Vec::new());
    for (part, preview) in parts {
        let span = span_of(part);
        let start = new_end + (span.start - old_end);
        (old_end, new_end) = (span.end, start + preview.after.len());
        edits.extend(
            preview.edits.iter().map(|it| Edit::new(it.span.shifted(span.start), &it.text)),
        );
        findings.extend(preview.findings.iter().map(|it| shifted(it.clone(), start)));
        functions.extend(&preview.changed_functions);
        let lines = document.line_of(span.start);
        verdicts.extend(preview.functions.iter().map(|it| it.clone().shifted(start, lines)));
        for mut note in preview.notes.iter().cloned() {
            if let Note::Declined { line, .. } | Note::Remark(Remark { line, .. }) = &mut note {
                *line += document.line_of(span.start);
            }
            if !notes.contains(&note) {
                notes.push(note);
            }
        }
    }
    whole.whole_file = parts.iter().find_map(|(_, preview)| preview.whole_file.clone());
    (whole.before, whole.after, whole.other, whole.functions) = (before, after, other, verdicts);
    (whole.edits, whole.findings, whole.notes, whole.changed_functions) =
        (edits, findings, notes, functions);
}

/// A diagnostic of a part that starts at `start`, as one of the file.
fn shifted(mut diagnostic: Diagnostic, start: u32) -> Diagnostic {
    let related = diagnostic.related.iter_mut().map(|related| &mut related.span);
    for span in related.chain(&mut diagnostic.path).chain([&mut diagnostic.span]) {
        *span = span.shifted(start);
    }
    diagnostic.fixes.clear();
    diagnostic
}
