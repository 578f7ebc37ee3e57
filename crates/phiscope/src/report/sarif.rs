//! SARIF 2.1.0.

use std::path::Path;

use db::Document;
use diagnostics::{Diagnostic, RULES, Rule, Severity};
use ir::FileSpan;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use tower_lsp::lsp_types::Url;

use super::position;

pub(crate) fn log(results: Vec<Value>, failures: &[String]) -> Value {
    let rule = |rule: &Rule| {
        let explanation = rule.explanation();
        // The heading and the usual severity come first.
        let paragraph =
            explanation.split("\n\n").nth(2).unwrap_or_default().trim().replace('\n', " ");
        let sentence = paragraph.split_inclusive(". ").next().unwrap_or_default().trim_end();
        json!({
            "id": rule.code,
            "shortDescription": { "text": sentence },
            "fullDescription": { "text": paragraph },
            "defaultConfiguration": { "level": level(rule.severity) },
            "help": { "text": explanation, "markdown": explanation },
        })
    };
    let notice = |failure: &String| json!({ "level": "error", "message": message(failure) });
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "phiscope",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": RULES.iter().map(rule).collect::<Value>(),
            } },
            "invocations": [{
                "executionSuccessful": failures.is_empty(),
                "toolExecutionNotifications": failures.iter().map(notice).collect::<Value>(),
            }],
            "columnKind": "unicodeCodePoints",
            "results": results,
        }],
    })
}

pub(crate) fn result(path: &Path, document: &Document, diagnostic: &Diagnostic) -> Value {
    let uri = uri(path);
    let place = |span: FileSpan| {
        let ((line, column), (end_line, end_column)) =
            (position(document, span.start), position(document, span.end));
        json!({
            "artifactLocation": { "uri": uri },
            "region": {
                "startLine": line,
                "startColumn": column,
                "endLine": end_line,
                "endColumn": end_column,
            },
        })
    };
    let related = diagnostic.related.iter().enumerate().map(|(id, it)| {
        json!({ "id": id, "physicalLocation": place(it.span), "message": message(&it.message) })
    });
    json!({
        "ruleId": diagnostic.code,
        "level": level(diagnostic.severity),
        "message": message(&diagnostic.message),
        "locations": [{ "physicalLocation": place(diagnostic.span) }],
        "relatedLocations": related.collect::<Value>(),
    })
}

/// `[text](target)` would be a link, and `{0}` a placeholder.
fn message(text: &str) -> Value {
    json!({ "text": text.replace("](", r"\](").replace('{', "{{").replace('}', "}}") })
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info | Severity::Hint => "note",
    }
}

/// A relative path stays relative, so that a service can find the file in its own checkout.
fn uri(path: &Path) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');
    if let Ok(absolute) = Url::from_file_path(path) {
        return absolute.into();
    }
    let encode =
        |part: &std::ffi::OsStr| utf8_percent_encode(&part.to_string_lossy(), RESERVED).to_string();
    path.iter().filter(|part| *part != ".").map(encode).collect::<Vec<_>>().join("/")
}

#[test]
fn rules_are_described_and_paths_have_no_leading_dot() {
    assert_eq!(uri(Path::new("./tests/a b.ll")), "tests/a%20b.ll");
    let log = log(Vec::new(), &[]);
    for rule in log["runs"][0]["tool"]["driver"]["rules"].as_array().unwrap() {
        let text = |key: &str| rule[key]["text"].as_str().unwrap();
        let (short, full) = (text("shortDescription"), text("fullDescription"));
        assert!(short.contains(' ') && full.starts_with(short), "{rule}");
        assert!(!short.starts_with(['#', '\n']) && !short.starts_with("Usual severity"), "{rule}");
    }
}
