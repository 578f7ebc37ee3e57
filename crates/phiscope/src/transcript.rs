//! Previews and steps as plain text: a diff, with the verdict in `#` lines above it.

use std::borrow::Borrow;
use std::io::{self, Write};

use diagnostics::Diagnostic;
use preview::{Preview, Step, Steps, unified_diff};

pub(crate) fn preview(file: &str, preview: &Preview) -> String {
    let (before, after) = (preview.before.text(), preview.after.text());
    let mut text = remark(&preview.summary());
    text.extend(crate::report::notes(preview).iter().map(|note| remark(note)));
    text += &findings(&preview.findings, &after);
    text += &diff(file, file, &before, &after);
    if let Some(other) = &preview.other {
        text += &diff("one run", "another run", &after, &other.text());
    }
    text
}

/// Every step with its diff.
pub(crate) fn steps(steps: &Steps) -> String {
    let each = (1..).zip(&steps.steps).map(|(number, it)| step(number, it));
    [remark(&steps.summary())].into_iter().chain(each).collect()
}

/// A line for each of `count` steps, and the diff of the blamed one; or, if they are short or wanted
/// `in_full`, each diff. It holds one step at a time.
pub(crate) fn write_steps<S: Borrow<Step>>(
    out: &mut impl Write,
    summary: &str,
    (count, step_at): (usize, impl Fn(usize) -> io::Result<S>),
    blamed: Option<usize>,
    in_full: bool,
) -> io::Result<()> {
    const MOST_LINES_IN_FULL: usize = 150;

    let with_diff = |index| step_at(index).map(|it| step(index + 1, it.borrow()));
    out.write_all(remark(summary).as_bytes())?;
    let mut lines = 1;
    for index in 0..count {
        if in_full || lines > MOST_LINES_IN_FULL {
            break;
        }
        lines += with_diff(index)?.lines().count();
    }
    if lines <= MOST_LINES_IN_FULL {
        return (0..count).try_for_each(|index| out.write_all(with_diff(index)?.as_bytes()));
    }
    for index in 0..count {
        out.write_all(step_in_brief(index + 1, step_at(index)?.borrow()).as_bytes())?;
    }
    out.write_all(remark("With --diff, each step is shown.").as_bytes())?;
    blamed.map_or(Ok(()), |index| out.write_all(with_diff(index)?.as_bytes()))
}

fn step_in_brief(number: usize, step: &Step) -> String {
    let hunks = unified_diff(&step.change.before, &step.change.after);
    let count = |sign| hunks.lines().filter(|line| line.starts_with(sign)).count();
    let codes: String = step.change.findings.iter().flat_map(|it| [", ", it.code]).collect();
    remark(&format!("Step {number}: {} (+{} -{}){codes}", step.title(), count('+'), count('-')))
}

fn step(number: usize, step: &Step) -> String {
    let Step { pass, change, .. } = step;
    let (before, after) = (format!("before {pass}"), format!("after {pass}"));
    format!("\n{}", remark(&format!("Step {number}: {}", step.title())))
        + &crate::report::verdicts::notes(&step.functions)
            .iter()
            .map(|note| remark(note))
            .collect::<String>()
        + &findings(&change.findings, &change.after)
        + &diff(&before, &after, &change.before, &change.after)
}

/// Empty if the texts are equal.
pub(crate) fn diff(old_name: &str, new_name: &str, before: &str, after: &str) -> String {
    let hunks = unified_diff(before, after);
    if hunks.is_empty() { hunks } else { format!("--- {old_name}\n+++ {new_name}\n{hunks}") }
}

/// [`diff`] for a file that may not be UTF-8, so that `patch` takes it.
pub(crate) fn diff_of_bytes(name: &str, before: &[u8], after: &[u8]) -> Vec<u8> {
    let latin1 = |bytes: &[u8]| bytes.iter().copied().map(char::from).collect::<String>();
    let name = latin1(name.as_bytes());
    diff(&name, &name, &latin1(before), &latin1(after)).chars().map(|it| it as u8).collect()
}

fn findings(findings: &[Diagnostic], text: &str) -> String {
    let describe = |finding: &Diagnostic| {
        let (above, rest) = text.split_at(finding.span.start as usize);
        let line = [above.rsplit('\n').next(), rest.lines().next()]
            .map(Option::unwrap_or_default)
            .concat();
        let place = if finding.span.is_empty() {
            String::new()
        } else {
            format!("\n  at: {}", line.trim())
        };
        remark(&format!("\n{}[{}]: {}{place}", finding.severity, finding.code, finding.message))
    };
    findings.iter().map(describe).collect()
}

fn remark(text: &str) -> String {
    text.lines().map(|line| format!("{}\n", format!("# {line}").trim_end())).collect()
}
