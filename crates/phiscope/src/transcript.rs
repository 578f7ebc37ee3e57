//! Previews and steps as plain text: a diff, with the verdict in `#` lines above it.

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

/// A line for each step, and the diff of the blamed one. Short steps are shown in full.
pub(crate) fn steps_in_brief(steps: &Steps) -> String {
    const MOST_LINES_IN_FULL: usize = 150;

    let in_full = self::steps(steps);
    if in_full.lines().count() <= MOST_LINES_IN_FULL {
        return in_full;
    }
    let mut text = remark(&steps.summary());
    for (number, step) in (1..).zip(&steps.steps) {
        let hunks = unified_diff(&step.change.before, &step.change.after);
        let count = |sign| hunks.lines().filter(|line| line.starts_with(sign)).count();
        let codes: String = step.change.findings.iter().flat_map(|it| [", ", it.code]).collect();
        text += &remark(&format!(
            "Step {number}: {} (+{} -{}){codes}",
            step.title(),
            count('+'),
            count('-')
        ));
    }
    text += &remark("With --diff, each step is shown.");
    text.extend(steps.blamed().map(|index| step(index + 1, &steps.steps[index])));
    text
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
