//! What the settings come to for one file, and what they do to its diagnostics.

use std::collections::BTreeMap;
use std::path::PathBuf;

use db::Document;
use diagnostics::{Diagnostic, Severity};
use serde::Deserialize;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct FileSettings {
    pub(crate) llvm: Option<u32>,
    /// By diagnostic code.
    pub(crate) severity: BTreeMap<&'static str, Level>,
    /// A milder diagnostic is dropped, unless `severity` chose its level.
    pub(crate) minimum_severity: Option<Level>,
    /// For the errors that a lit test exists for. `None` leaves them errors like any other.
    pub(crate) expected_errors: Option<Level>,
    /// The `phiscope.toml` that excludes the file.
    pub(crate) excluded_by: Option<PathBuf>,
    /// A `phiscope.toml` above the file has a fault, so these may not be what was meant.
    pub(crate) has_faults: bool,
}

/// A severity, or none at all. The greater is the milder.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Level {
    Error,
    Warning,
    Info,
    Hint,
    Off,
}

impl Level {
    pub(super) const BY_NAME: [(&str, Self); 5] = [
        ("error", Self::Error),
        ("warning", Self::Warning),
        ("info", Self::Info),
        ("hint", Self::Hint),
        ("off", Self::Off),
    ];

    fn severity(self) -> Option<Severity> {
        match self {
            Self::Error => Some(Severity::Error),
            Self::Warning => Some(Severity::Warning),
            Self::Info => Some(Severity::Info),
            Self::Hint => Some(Severity::Hint),
            Self::Off => None,
        }
    }
}

impl FileSettings {
    /// Gives each diagnostic of `document` the severity that was chosen for it, or drops it.
    pub(crate) fn grade(&self, document: &Document, all: &mut Vec<Diagnostic>) {
        let expected_level = self.expected_errors.filter(|&level| level != Level::Error);
        let were_errors: Vec<_> = all.iter().map(Diagnostic::is_error).collect();
        if expected_level.is_some() {
            diagnostics::mark_expected_errors(document, all);
        }
        let mildest = self.minimum_severity.and_then(Level::severity).unwrap_or(Severity::Hint);
        let mut were_errors = were_errors.into_iter();
        all.retain_mut(|diagnostic| {
            let is_expected = were_errors.next() == Some(true) && !diagnostic.is_error();
            let of_code = self.severity.get(diagnostic.code).copied();
            let level = of_code.max(expected_level.filter(|_| is_expected));
            let Some(severity) = level.map_or(Some(diagnostic.severity), Level::severity) else {
                return false;
            };
            diagnostic.severity = severity;
            // The notice of a limit stands for the errors past it.
            let has_errors = diagnostics::error_count(std::slice::from_ref(diagnostic)) > 0;
            severity <= mildest || has_errors || of_code.is_some() && level == of_code
        });
    }
}
