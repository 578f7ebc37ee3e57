//! Runs a pass again and again, to see whether its output varies.

use analysis::coroutine::may_be_coroutine;
use db::Document;
use diagnostics::{Diagnostic, findings};
use ir::FileSpan;
use toolchain::Error;

use crate::diff;
use crate::external::{self, Rerun, Source};
use crate::runner::Runner;
use crate::{Note, PassRequest, Preview, crash, edited, parts};

/// How much of the difference the message quotes.
const MOST_LINES: usize = 30;

impl Preview {
    /// Whether [`Self::repeat`] has anything to do: opt ran, and gave a result.
    pub fn can_repeat(&self) -> bool {
        let mut parts = self.parts.iter().flat_map(|parts| &parts.previews);
        self.rerun.is_some() || parts.any(|(_, part)| part.can_repeat())
    }

    /// Runs the pass of `request` up to `runs` times in all, and adds to the verdict.
    pub fn repeat(&mut self, request: &PassRequest<'_>, runs: usize) -> Result<(), Error> {
        if let Some(parts) = &mut self.parts {
            for (part, preview) in &mut parts.previews {
                preview.repeat(&PassRequest { file: &part.name, ..*request }, runs)?;
            }
            parts::join(self);
            return Ok(());
        }
        let (Some(Rerun { source, first_output }), Some(opt)) = (self.rerun.take(), request.opt)
        else {
            return Ok(());
        };
        if runs < 2 {
            return Ok(());
        }
        let runner = Runner::new(request, opt)?;
        for run in 2..=runs {
            let output = match runner.run(source.text()) {
                Ok(output) if output.module == first_output => continue,
                Ok(output) => output.module,
                Err(error) => {
                    let mut crash = crash::finding(&self.after, error, request)?;
                    crash.message = format!("in run {run} only, {}", crash.message);
                    self.findings.push(crash);
                    return Ok(());
                }
            };
            let merged = match &source {
                Source::Merged(merger) => {
                    merger.merge(&output).ok().map(|it| edited(&merger.document, &it.edits))
                }
                Source::Whole(_) => None,
            };
            let other = merged.unwrap_or_else(|| external::as_file(&output, &self.after));
            if let Some(finding) = difference(&self.before, &self.after, &other, run) {
                self.findings.push(finding);
                self.other = Some(other);
                return Ok(());
            }
        }
        self.notes.push(Note::SameOutput { runs });
        Ok(())
    }
}

pub(crate) fn difference(
    before: &Document,
    first: &Document,
    other: &Document,
    run: usize,
) -> Option<Diagnostic> {
    let (first, other) = (first.text(), other.text());
    let edits = diff::line_edits(&first, &other, 0);
    let start = edits.first()?.span.start;
    let line = first[start as usize..].lines().next().unwrap_or("");
    let indent = line.len() - line.trim_start().len();
    let span = FileSpan::from(indent..line.len()).shifted(start);

    let mut message = format!("runs 1 and {run} gave different output for the same input");
    let is_frame_access = |text: &str| {
        ["getelementptr", ".spill", ".reload", ".Frame"].iter().any(|it| text.contains(it))
    };
    let has_coroutine = before.functions().any(|item| {
        let parsed = before.parse(item);
        parsed.function().is_some_and(may_be_coroutine)
    });
    if has_coroutine && edits.iter().any(|edit| is_frame_access(&edit.text)) {
        message += "\nThey differ in spills or frame addresses, whose order the IR does not fix: see spill-order.";
    }
    let diff = diff::unified_diff(&first, &other);
    message.extend(diff.lines().take(MOST_LINES).flat_map(|line| ["\n", line]));
    Some(Diagnostic::new(findings::NONDETERMINISTIC_PASS, span, message))
}
