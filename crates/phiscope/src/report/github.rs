//! The workflow commands by which GitHub Actions annotates a file.

use std::path::{Path, PathBuf};

use db::Document;
use diagnostics::{Diagnostic, Severity};

use super::position;

/// One line.
pub(crate) fn annotation(path: &Path, document: &Document, diagnostic: &Diagnostic) -> String {
    let command = match diagnostic.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info | Severity::Hint => "notice",
    };
    let name = from_checkout(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let file = property(&name);
    let ((line, column), (end_line, end_column)) =
        (position(document, diagnostic.span.start), position(document, diagnostic.span.end));
    let mut place = format!("file={file},line={line},endLine={end_line}");
    // GitHub takes columns only within one line.
    if line == end_line {
        place += &format!(",col={column},endColumn={end_column}");
    }
    // GitHub annotates only the first few, and its log shows nothing of the rest but the message.
    let message = data(&format!("{name}:{line}:{column}: {}", diagnostic.message));
    let code = diagnostic.code;
    format!("::{command} {place},title=phiscope ({code})::{message}\n")
}

/// GitHub counts from the top of the checkout, wherever the step runs.
fn from_checkout(path: &Path) -> PathBuf {
    let inside = std::env::var_os("GITHUB_WORKSPACE").and_then(|checkout| {
        let checkout = Path::new(&checkout).canonicalize().ok()?;
        Some(path.canonicalize().ok()?.strip_prefix(checkout).ok()?.to_owned())
    });
    inside.unwrap_or_else(|| path.strip_prefix(".").unwrap_or(path).to_owned())
}

/// One line, for what kept a file from being checked.
pub(crate) fn failure(message: &str) -> String {
    format!("::error title=phiscope::{}\n", data(message))
}

/// A line end in text from a file would start a command of that file's choosing.
fn data(text: &str) -> String {
    let escaped = text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    escaped.replace(char::is_control, " ")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
