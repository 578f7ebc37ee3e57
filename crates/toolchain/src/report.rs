//! Makes sense of what `opt` writes to stderr when it fails.

use std::process::ExitStatus;

use crate::{Error, Opt};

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
const MOST_FRAMES: usize = 20;
const LONGEST_LINE: usize = 300;

/// How releases say that a plugin did not load. Some then go on without it.
const PLUGIN_FAILURES: &[&str] = &[
    "Failed to load passes from",
    "Could not load library",
    "-load request ignored",
    "Plugin entry point not found",
    "Wrong API version on plugin",
    // It is linked against another LLVM.
    "registered more than once",
];

/// Usage errors that LLVM reports from inside a pass, and older releases abort on.
const FATAL_USAGE_ERRORS: &[&str] =
    &["requires MemorySSA", "without a target machine", "requires a TargetMachine"];

pub(crate) fn failure(opt: &Opt, status: ExitStatus, stderr: &str) -> Error {
    let engine = opt.engine();
    if let Some(rejections) =
        parse_error(stderr).map(|it| vec![it]).or_else(|| verifier_errors(stderr))
    {
        return Error::Rejected { engine, rejections };
    }
    if let Some(message) = plugin_failure(stderr).or_else(|| usage_error(status, stderr)) {
        return Error::Usage { engine, message };
    }
    let verb = if status.code() == Some(1) { "failed" } else { "crashed" };
    let (pass, function) = running_pass(stderr);
    let lines = [vec![format!("opt {verb} ({status})")], crash_lines(stderr)];
    Error::Crashed { engine, message: lines.concat().join("\n"), pass, function }
}

/// What a crash report says, and its backtrace.
pub(crate) fn crash_lines(stderr: &str) -> Vec<String> {
    [useful_lines(stderr), backtrace(stderr)].concat()
}

/// The pass that a crash report names, and the function that it was running on.
pub(crate) fn running_pass(stderr: &str) -> (Option<String>, Option<String>) {
    // The innermost pass comes last, after the managers that run it.
    let running = stderr.lines().rev().find_map(|line| line.split_once("Running pass "));
    let quoted = |index| running.and_then(|(_, rest)| rest.split(['"', '\'']).nth(index));
    let on_function = running.is_some_and(|(_, rest)| rest.contains(" on function "));
    (
        quoted(1).map(|pass| pass.split('<').next().unwrap_or(pass).into()),
        quoted(3).filter(|_| on_function).map(|name| name.trim_start_matches('@').into()),
    )
}

pub(crate) fn dropped_debug_info(stderr: &str) -> Option<Vec<Rejection>> {
    let (complaints, _) = stderr.split_once("warning: ignoring invalid debug info")?;
    Some(complaints_in(complaints.lines(), None)).filter(|rejections| !rejections.is_empty())
}

/// Plugins are loaded first, so later lines, which may quote the module, are not searched.
pub(crate) fn plugin_failure(stderr: &str) -> Option<String> {
    let lines: Vec<_> = stderr.lines().take(2).map(str::trim).collect();
    let is_failure = |line: &&str| PLUGIN_FAILURES.iter().any(|it| line.contains(it));
    let is_about_input = lines.first()?.contains("<stdin>:");
    lines.iter().position(is_failure).filter(|_| !is_about_input)?;
    let reason = lines[0].trim_start_matches("LLVM ERROR: ").trim_end_matches(" Request ignored.");
    Some(format!("a plugin failed to load: {}", shorten(reason)))
}

/// What `opt` said under its own name before it gave up, with any advice.
fn usage_error(status: ExitStatus, stderr: &str) -> Option<String> {
    let mut fatal = stderr.lines().filter_map(|line| line.strip_prefix("LLVM ERROR: "));
    if let Some(reason) = fatal.next() {
        return FATAL_USAGE_ERRORS.iter().any(|it| reason.contains(it)).then(|| reason.into());
    }
    let advice = |line: &str| {
        let (speaker, text) = line.split_once(": ")?;
        let program = speaker.rsplit(['/', '\\']).next()?;
        let is_own = program.contains("opt") && !program.contains(' ');
        // A pass lacks a file that a flag should name, such as a profile.
        let lacks_file = speaker == "error" && text.contains("No such file or directory");
        (is_own && !text.starts_with("warning: ") || lacks_file).then(|| shorten(text))
    };
    let advice: Vec<_> = stderr.lines().filter_map(advice).take(MOST_LINES).collect();
    let is_usage = status.code() == Some(1) && !advice.is_empty() && !stderr.contains("Assertion");
    is_usage.then(|| advice.join("\n"))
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

/// The end of a crash report, without the plea for a bug report and the backtrace.
fn useful_lines(stderr: &str) -> Vec<String> {
    let is_useful = |line: &&str| {
        let boilerplate =
            ["PLEASE submit", "Stack dump", "Program arguments:", "Running pass \"function("];
        !is_frame(line)
            && !line.trim().is_empty()
            && !boilerplate.iter().any(|it| line.contains(it))
    };
    let mut lines: Vec<_> = stderr.lines().rev().filter(is_useful).take(MOST_LINES).collect();
    lines.reverse();
    let lines = lines.into_iter().map(|line| line.split_once(".\t").map_or(line, |(_, it)| it));
    lines.map(shorten).collect()
}

/// The innermost frames below the signal handler. Addresses vary between runs, and are left out.
fn backtrace(stderr: &str) -> Vec<String> {
    let is_handler =
        |line: &&str| line.contains("PrintStackTrace") || line.contains("RunSignalHandlers");
    let frame = |line: &str| {
        let line = line.split("[0x").next().unwrap_or(line);
        let words: Vec<_> =
            line.split_whitespace().filter(|word| !word.starts_with("0x0000")).collect();
        shorten(&format!("  {}", words.join(" ")))
    };
    let frames = stderr.lines().filter(|line| is_frame(line)).skip_while(is_handler);
    let mut lines: Vec<_> = frames.take(MOST_FRAMES).map(frame).collect();
    if !lines.is_empty() {
        lines.insert(0, "Backtrace:".into());
    }
    lines
}

fn is_frame(line: &str) -> bool {
    line.contains(" 0x0000")
        && line.trim_start_matches([' ', '#']).starts_with(|it: char| it.is_ascii_digit())
        || line.contains(")[0x")
}

fn shorten(line: &str) -> String {
    match line.char_indices().nth(LONGEST_LINE) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line.into(),
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::process::ExitStatusExt;

    use super::*;

    const EXIT_1: i32 = 1 << 8;
    const ABORT: i32 = 6;

    fn read(status: i32, stderr: &str) -> Error {
        failure(&Opt::new("opt".into(), "22.1.0".into(), 22), ExitStatus::from_raw(status), stderr)
    }

    #[test]
    fn usage_errors_keep_their_advice() {
        for (status, stderr, advice) in [
            (
                EXIT_1,
                "/bin/opt-22: Unknown flag\n/bin/opt-22: Did you mean '-a'?",
                "Unknown flag\nDid you mean '-a'?",
            ),
            (
                EXIT_1,
                "opt: warning: no layout\nopt: unrecognized architecture",
                "unrecognized architecture",
            ),
            (
                ABORT,
                "LLVM ERROR: LICM requires MemorySSA (loop-mssa)\nStack dump:",
                "LICM requires MemorySSA (loop-mssa)",
            ),
        ] {
            let expected = Error::Usage { engine: "LLVM 22.1.0".into(), message: advice.into() };
            assert_eq!(read(status, stderr), expected);
        }
    }

    #[test]
    fn a_pass_that_gives_up_has_crashed() {
        for (status, stderr) in [
            (EXIT_1, "LLVM ERROR: unknown opcode"),
            (EXIT_1, "my pass: invalid state"),
            (ABORT, "opt: Pass.cpp:7: void run(): Assertion `false' failed."),
        ] {
            assert!(matches!(read(status, stderr), Error::Crashed { .. }), "{stderr}");
        }
    }

    #[test]
    fn a_crash_keeps_its_backtrace() {
        let stderr = "Stack dump:\n1.\tRunning pass \"mine\" on function \"f\"\n\
            0  libLLVM.so 0x00007f01 llvm::sys::PrintStackTrace() + 54\n1  Mine.so 0x00007f02 Mine::run() + 7\n";
        let Error::Crashed { message, pass, .. } = read(ABORT, stderr) else { panic!("a crash") };
        assert!(message.ends_with("\nBacktrace:\n  1 Mine.so Mine::run() + 7"), "{message}");
        assert_eq!(pass.as_deref(), Some("mine"));
    }
}
