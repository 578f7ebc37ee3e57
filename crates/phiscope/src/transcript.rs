//! Previews and steps as plain text: a diff, with the verdict in `#` lines above it.

use diagnostics::Diagnostic;
use preview::{Preview, Step, Steps, unified_diff};

pub(crate) fn preview(file: &str, preview: &Preview) -> String {
    let (before, after) = (preview.before.text(), preview.after.text());
    let mut text = remark(&preview.summary());
    text.extend(preview.notes.iter().map(|note| remark(note)));
    text += &findings(&preview.findings, &after);
    text += &diff(file, file, &before, &after);
    if let Some(other) = &preview.other {
        text += &diff("one run", "another run", &after, &other.text());
    }
    text
}

pub(crate) fn steps(steps: &Steps) -> String {
    let mut text = remark(&steps.summary());
    for (number, Step { pass, change }) in (1..).zip(&steps.steps) {
        text += &format!("\n# Step {number}: {pass}\n");
        text += &findings(&change.findings, &change.after);
        text += &diff(
            &format!("before {pass}"),
            &format!("after {pass}"),
            &change.before,
            &change.after,
        );
    }
    text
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
