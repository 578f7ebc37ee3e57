//! Judges a test's runs of `opt` as a preview does, since CHECK lines can pin a miscompile.

use db::Document;
use diagnostics::findings;
use toolchain::{Error, Limits, Opt, OptSettings};

use super::Failure;
use crate::{Note, PassRequest, Proving, RunLine, run_lines};

#[derive(Clone, Debug, Default)]
pub(super) struct Verdicts {
    /// The errors in what a RUN line makes, each on that line.
    pub(super) findings: Vec<Failure>,
    /// The RUN lines with `opt` that were not judged, each with the reason.
    pub(super) unjudged: Vec<Failure>,
}

/// `opt` is for the lines that name no release.
pub(super) fn verdicts(
    document: &Document,
    opt: &Opt,
    settings: &OptSettings,
    limits: &Limits<'_>,
) -> Result<Verdicts, Error> {
    // The user's extra arguments are no part of the test.
    let settings = OptSettings {
        opt: Some(opt.path().to_string_lossy().into()),
        arguments: Vec::new(),
        ..settings.clone()
    };
    let previewed = run_lines(document);
    let mut verdicts = Verdicts::default();
    for run in lit::Test::read(&document.text()).runs {
        let start = run.lines[0].start as u32;
        let on_line = |message| Failure { line: document.line_of(start) + 1, message };
        let runs_opt = run.commands().any(|it| it.tool() == "opt");
        // A line that has to fail pins no result.
        if !runs_opt || run.commands().any(lit::Command::has_to_fail) {
            continue;
        }
        let judged = match previewed.iter().find(|line| line.span.start == start) {
            Some(line) => judge(document, line, &settings, limits),
            None => Err(Error::Refused("it runs no pass that a preview can follow".into())),
        };
        match judged {
            Ok(findings) => verdicts.findings.extend(findings.into_iter().map(on_line)),
            Err(Error::Cancelled) => return Err(Error::Cancelled),
            Err(error) => verdicts.unjudged.push(on_line(format!("not judged: {error}"))),
        }
    }
    Ok(verdicts)
}

fn judge(
    document: &Document,
    line: &RunLine,
    settings: &OptSettings,
    limits: &Limits<'_>,
) -> Result<Vec<String>, Error> {
    let opt = line.opt(document, settings, limits)?;
    let plan = line.plan(&opt, limits)?;
    let request = PassRequest { opt: Some(&opt), ..plan.request(*limits) };
    // Remarks and debugging output leave the result as it is. Any other flag might not.
    let only_prints = |flag: &&String| {
        ["-pass-remarks", "-debug", "-stats", "-print"].iter().any(|it| flag.starts_with(it))
    };
    if let Some(flag) = request.left_out.iter().find(|flag| !only_prints(flag)) {
        return Err(Error::Refused(format!("a preview does not pass on `{flag}`")));
    }
    let mut preview = crate::run(document, &request)?;
    preview.prove(&Proving::default(), limits)?;
    // The CHECK lines pin what opt prints. If LLVM accepts that, an error in the merged text is
    // no fault of it.
    let is_valid = preview.notes.iter().any(|it| matches!(it, Note::Verified { is_valid: true }));
    let errors = preview.findings.iter().filter(|finding| {
        finding.is_error() && (!is_valid || finding.code == findings::BEHAVIOR_CHANGED.code)
    });
    Ok(errors.map(|it| format!("{}: {}", it.code, it.message)).collect())
}
