//! Makes sense of what `opt` writes to stderr when it fails.

use std::process::ExitStatus;

use crate::Error;

/// One complaint of LLVM's parser or verifier.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rejection {
    pub message: String,
    /// Line and byte column from 1. Only the parser gives them.
    pub position: Option<(u32, u32)>,
    /// The IR that it is about: the parser's source line, or what the verifier printed.
    pub quoted: Vec<String>,
    /// The pass after which `-verify-each` found it, where LLVM says.
    pub after_pass: Option<String>,
}

const MOST_LINES: usize = 20;
const LONGEST_LINE: usize = 300;

pub(crate) fn failure(status: ExitStatus, stderr: &str) -> Error {
    if let Some(rejection) = parse_error(stderr) {
        return Error::Rejected(vec![rejection]);
    }
    if let Some(rejections) = verifier_errors(stderr) {
        return Error::Rejected(rejections);
    }
    let details = useful_lines(stderr);
    if status.code() == Some(1) && is_usage_error(stderr) {
        let first = stderr.lines().next().unwrap_or_default();
        let reason = first.split_once(": ").map_or(first, |(_program, reason)| reason);
        return Error::Refused(format!("opt does not take this pipeline: {reason}"));
    }
    let verb = if status.code() == Some(1) { "failed" } else { "crashed" };
    // The innermost pass comes last, after the managers that run it.
    let running = stderr.lines().rev().find_map(|line| line.split_once("Running pass "));
    let quoted = |index| running.and_then(|(_, rest)| rest.split(['"', '\'']).nth(index));
    let on_function = running.is_some_and(|(_, rest)| rest.contains(" on function "));
    Error::Crashed {
        message: format!("opt {verb} ({status})\n{details}").trim_end().into(),
        pass: quoted(1).map(|pass| pass.split('<').next().unwrap_or(pass).into()),
        function: quoted(3).filter(|_| on_function).map(|name| name.trim_start_matches('@').into()),
    }
}

pub(crate) fn dropped_debug_info(stderr: &str) -> Option<Error> {
    let (complaints, _) = stderr.split_once("warning: ignoring invalid debug info")?;
    let rejections = complaints_in(complaints.lines(), None);
    (!rejections.is_empty()).then_some(Error::Rejected(rejections))
}

fn is_usage_error(stderr: &str) -> bool {
    let first = stderr.lines().next().unwrap_or_default().to_lowercase();
    ["unknown ", "invalid ", "pipeline"].iter().any(|word| first.contains(word))
        && !first.contains("error:")
}

/// `opt: <stdin>:3:18: error: message`, then the source line.
fn parse_error(stderr: &str) -> Option<Rejection> {
    let mut lines = stderr.lines();
    let (position, message) = lines.find_map(|line| {
        let (place, message) = line.split_once("<stdin>:")?.1.split_once(": error: ")?;
        let (line, column) = place.split_once(':')?;
        Some(((line.parse().ok()?, column.parse().ok()?), message))
    })?;
    Some(Rejection {
        message: message.into(),
        position: Some(position),
        quoted: lines.next().map(|line| shorten(line.trim())).into_iter().collect(),
        after_pass: None,
    })
}

fn verifier_errors(stderr: &str) -> Option<Vec<Rejection>> {
    let is_verdict = |line: &str| {
        line.contains("input module is broken") || line.contains("LLVM ERROR: Broken ")
    };
    let verdict = stderr.lines().find(|line| is_verdict(line))?;
    let pass = verdict.split_once("after pass ").and_then(|(_, rest)| rest.split(',').next());
    let lines = stderr.lines().take_while(|line| !is_verdict(line));
    let rejections = complaints_in(lines, pass.map(|pass| pass.trim_matches('"')));
    (!rejections.is_empty()).then_some(rejections)
}

/// The verifier prints a sentence, then the IR that it is about, a piece to a line.
fn complaints_in<'a>(lines: impl Iterator<Item = &'a str>, pass: Option<&str>) -> Vec<Rejection> {
    let mut rejections: Vec<Rejection> = Vec::new();
    for line in lines.filter(|line| !line.trim().is_empty() && !line.starts_with("in function ")) {
        match rejections.last_mut() {
            Some(last) if is_ir(line) => last.quoted.push(line.trim().into()),
            _ => rejections.push(Rejection {
                message: line.into(),
                position: None,
                quoted: Vec::new(),
                after_pass: pass.map(Into::into),
            }),
        }
    }
    rejections.dedup();
    rejections
}

fn is_ir(line: &str) -> bool {
    let first = line.split([' ', '*']).next().unwrap_or_default();
    let is_integer = first.strip_prefix('i').is_some_and(|bits| bits.parse::<u32>().is_ok());
    let words = ["label", "ptr", "void", "half", "float", "double", "declare", "define"];
    line.starts_with([' ', '!', '%', '@', '<', '[', '{', '}', '#', '$', ';'])
        || is_integer
        || words.contains(&first)
}

/// The end of a crash report, without the plea for a bug report and the raw addresses.
fn useful_lines(stderr: &str) -> String {
    let is_useful = |line: &&str| {
        let is_frame = line.contains(" 0x0000") || line.contains("[0x");
        let boilerplate =
            ["PLEASE submit", "Stack dump", "Program arguments:", "Running pass \"function("];
        !is_frame && !line.trim().is_empty() && !boilerplate.iter().any(|it| line.contains(it))
    };
    let mut lines: Vec<_> = stderr.lines().rev().filter(is_useful).take(MOST_LINES).collect();
    lines.reverse();
    let lines = lines.into_iter().map(|line| line.split_once(".\t").map_or(line, |(_, it)| it));
    lines.map(shorten).collect::<Vec<_>>().join("\n")
}

fn shorten(line: &str) -> String {
    match line.char_indices().nth(LONGEST_LINE) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line.into(),
    }
}
