//! How often each diagnostic occurs.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use diagnostics::{Diagnostic, Severity};
use serde_json::json;

#[derive(Default)]
pub(crate) struct Statistics(BTreeMap<(Severity, &'static str), Count>);

#[derive(Clone, Copy, Default)]
struct Count {
    diagnostics: usize,
    files: usize,
}

impl Statistics {
    pub(crate) fn of_file(all: &[Diagnostic]) -> Self {
        let mut counts = BTreeMap::new();
        for diagnostic in all {
            let first = Count { diagnostics: 0, files: 1 };
            counts.entry((diagnostic.severity, diagnostic.code)).or_insert(first).diagnostics += 1;
        }
        Self(counts)
    }

    pub(crate) fn add(&mut self, other: Self) {
        for (key, count) in other.0 {
            let total = self.0.entry(key).or_default();
            total.diagnostics += count.diagnostics;
            total.files += count.files;
        }
    }

    pub(crate) fn count(&self, severity: Severity) -> usize {
        let counts = self.0.iter().filter(|((of, _), _)| *of == severity);
        counts.map(|(_, count)| count.diagnostics).sum()
    }

    pub(crate) fn gravest(&self) -> Option<Severity> {
        self.0.keys().next().map(|&(severity, _)| severity)
    }

    /// Empty when there is nothing to count.
    pub(crate) fn table(&self) -> String {
        let rows = self.rows().map(|(severity, code, Count { diagnostics, files })| {
            format!("{diagnostics:>7} {files:>6}  {:9} {code}\n", severity.to_string())
        });
        let heading = (!self.0.is_empty()).then(|| "  Count  Files  Severity  Code\n".to_owned());
        heading.into_iter().chain(rows).collect()
    }

    /// One object a line.
    pub(crate) fn json(&self) -> String {
        let rows = self.rows().map(|(severity, code, Count { diagnostics, files })| {
            let severity = severity.to_string();
            json!({ "code": code, "severity": severity, "count": diagnostics, "files": files })
        });
        rows.map(|row| format!("{row}\n")).collect()
    }

    /// The gravest first, and of those the most frequent.
    fn rows(&self) -> impl Iterator<Item = (Severity, &'static str, Count)> {
        let rows = self.0.iter().map(|(&(severity, code), &count)| (severity, code, count));
        let mut rows: Vec<_> = rows.collect();
        rows.sort_by_key(|&(severity, _, count)| (severity, Reverse(count.diagnostics)));
        rows.into_iter()
    }
}
