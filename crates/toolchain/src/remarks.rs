//! What passes say of their own work, from `-pass-remarks-output`.

use crate::{Error, Limits, Opt, Stage};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Remark {
    pub kind: RemarkKind,
    pub pass: String,
    /// Without `@`.
    pub function: String,
    /// That of its debug location; 0 if it has none.
    pub line: u32,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RemarkKind {
    Passed,
    Missed,
    /// Often the reason for a missed optimisation.
    Analysis,
}

impl Opt {
    /// The remarks of all passes in `stages`, each of which runs on the output of the one before.
    pub fn remarks(
        &self,
        module: &str,
        stages: &[Stage],
        limits: &Limits<'_>,
    ) -> Result<Vec<Remark>, Error> {
        let (mut module, mut remarks) = (module.to_owned(), Vec::new());
        for (index, stage) in stages.iter().enumerate() {
            let arguments = self.stage_arguments(stage, limits)?;
            let flags = ["-disable-verify", "-disable-output", "-pass-remarks-output=-"];
            let arguments: Vec<_> = arguments.iter().map(String::as_str).chain(flags).collect();
            let records = self.execute(&module, &arguments, limits)?.stdout;
            remarks.extend(records.split("--- !").skip(1).filter_map(parse));
            if index + 1 < stages.len() {
                module = self.run_stage(&module, stage, &["-disable-verify"], limits)?.module;
            }
        }
        Ok(remarks)
    }
}

/// One YAML document, as LLVM writes it: a key to a line, and the message in pieces under `Args`.
fn parse(record: &str) -> Option<Remark> {
    let kind = match record.lines().next()?.trim() {
        "Passed" => RemarkKind::Passed,
        "Missed" | "Failure" => RemarkKind::Missed,
        _ => RemarkKind::Analysis,
    };
    let field = |key| record.lines().find_map(|line| line.strip_prefix(key)).map(scalar);
    // A long location runs over two lines.
    let location = record.split_once("\nDebugLoc:").and_then(|(_, rest)| rest.split_once("Line: "));
    let line = location.and_then(|(_, rest)| rest.split(',').next()?.parse().ok());
    let pieces = record
        .lines()
        .filter_map(|line| Some(scalar(line.strip_prefix("  - ")?.split_once(':')?.1)));
    let message: String = pieces.collect();
    // The inliner ends with a place relative to the function's start.
    let message = message.split(" at callsite ").next().unwrap_or_default().trim().into();
    Some(Remark {
        kind,
        pass: field("Pass:")?,
        function: field("Function:")?,
        line: line.unwrap_or(0),
        message,
    })
}

fn scalar(text: &str) -> String {
    let text = text.trim();
    let inside = |quote| text.strip_prefix(quote)?.strip_suffix(quote);
    let single = inside('\'').map(|it| it.replace("''", "'"));
    single
        .or_else(|| Some(inside('"')?.replace("\\n", " ").replace("\\\"", "\"")))
        .unwrap_or_else(|| text.into())
}

#[test]
fn a_message_is_put_together_from_its_pieces() {
    let record = "Missed\nPass: inline\nDebugLoc: { File: ir, Line: 6, Column: 0 }\nFunction: f\nArgs:
  - String: 'it''s '\n  - Callee: g\n    DebugLoc: { File: ir, Line: 1, Column: 0 }\n  - String: ', cost: 7'\n...\n";
    let remark = parse(record).unwrap();
    assert_eq!(
        (remark.kind, remark.line, &*remark.message),
        (RemarkKind::Missed, 6, "it's g, cost: 7")
    );
}
