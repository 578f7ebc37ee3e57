//! Finds the lines that made a test fail, in what lit and FileCheck printed.

use std::path::Path;

use toolchain::lit::how_to_get;

use super::{Failure, TestFile};

/// Lines of output that are shown on each side of the nearest one.
const CONTEXT: usize = 4;
/// Lines that are shown of what a failing command printed.
const MOST_LINES: usize = 30;

/// One command of a pipeline, as lit's own shell reports it.
#[derive(Default)]
struct Executed<'a> {
    command: &'a str,
    printed: Vec<&'a str>,
    status: Option<&'a str>,
}

/// Such as `test.ll:7:15: error: CHECK: expected string not found in input`, with the quoted line.
struct Report<'a> {
    file: &'a str,
    line: usize,
    is_error: bool,
    message: &'a str,
    quoted: &'a str,
}

pub(super) fn first_run_line(text: &str) -> u32 {
    let start = lit::Test::read(text).runs.first().map_or(0, |run| run.lines[0].start);
    text[..start].matches('\n').count() as u32 + 1
}

/// At least one.
pub(super) fn in_output(output: &str, test: &TestFile) -> Vec<Failure> {
    let lines: Vec<_> = output.lines().collect();
    let last_run = lines.iter().enumerate().rev().find_map(|(at, it)| Some((at, run_line(it)?)));
    let (start, line) =
        last_run.map_or_else(|| (0, first_run_line(&test.text)), |(at, line)| (at + 1, line));
    let on_run_line = |message| Failure { line, message };
    let commands = executed(&lines[start..]);
    // FileCheck fails too when what feeds it does, so the first to fail is the cause.
    let Some(cause) = commands.iter().find(|it| it.status.is_some()).or(commands.last()) else {
        return vec![on_run_line("this line failed".into())];
    };
    let has_crashed = cause.printed.iter().any(|line| line.starts_with("Stack dump:"));
    let is_file_check = cause.command.is_empty() || program(cause.command).contains("FileCheck");
    let mut failures = Vec::new();
    if is_file_check && !has_crashed {
        let reports = reports(&cause.printed);
        for group in reports.chunk_by(|_, next| !next.is_error).filter(|it| it[0].is_error) {
            let message = describe(group, &cause.printed);
            failures.push(Failure { line: place(&group[0], test).unwrap_or(line), message });
        }
    }
    if failures.is_empty() {
        failures.push(on_run_line(describe_command(cause, has_crashed)));
    }
    failures
}

/// lit writes `# RUN: at line 3`, or before release 18 and for an external shell `'RUN: at line 3'`.
fn run_line(line: &str) -> Option<u32> {
    let is_marker = !line.starts_with("# | ");
    let rest = line.split_once("RUN: at line ").filter(|_| is_marker)?.1;
    rest[..rest.find(|it: char| !it.is_ascii_digit()).unwrap_or(rest.len())].parse().ok()
}

/// An external shell does not tell commands apart, so all of its output is one without a name.
fn executed<'a>(lines: &[&'a str]) -> Vec<Executed<'a>> {
    const FRAMES: [&str; 6] =
        ["# .---", "# `---", "# command ", "# note:", "note: command had", "+ "];
    let mut commands = vec![Executed::default()];
    for &line in lines {
        let last = commands.last_mut().expect("starts with one");
        let status =
            line.trim_start_matches("# ").strip_prefix("error: command failed with exit status: ");
        if let Some(command) = line.strip_prefix("# executed command: ").or(line.strip_prefix("$ "))
        {
            commands.push(Executed { command, ..Executed::default() });
        } else if status.is_some() {
            last.status = status;
        } else if line != "--" && !FRAMES.iter().any(|frame| line.starts_with(frame)) {
            last.printed.push(line.strip_prefix("# | ").unwrap_or(line));
        }
    }
    commands
}

/// Such as `opt`, or `not opt`.
fn program(command: &str) -> String {
    let name =
        |word: &'_ str| word.trim_matches(['"', '\'']).rsplit(['/', '\\']).next().map(String::from);
    let mut words = command.split(' ').filter_map(name).filter(|word| word != "--crash");
    match words.next().unwrap_or_default() {
        not if not == "not" => format!("not {}", words.next().unwrap_or_default()),
        program => program,
    }
}

fn describe_command(command: &Executed<'_>, has_crashed: bool) -> String {
    let name = program(command.command);
    let subject = if name.is_empty() { "this line".into() } else { format!("`{name}`") };
    let is_news =
        |it: &&str| !it.trim().is_empty() && !it.starts_with("PLEASE submit a bug report");
    let printed: Vec<_> = command.printed.iter().copied().filter(is_news).collect();
    if let Some(line) = printed.iter().find_map(|it| it.strip_suffix(": command not found")) {
        let tool = line.rsplit(' ').next().unwrap_or(line).trim_matches('\'');
        return format!("cannot find `{tool}`. {}", how_to_get(tool));
    }
    let heading = match command.status {
        _ if has_crashed => format!("{subject} crashed"),
        Some(status) if status.starts_with('-') => {
            format!("{subject} was ended by signal {}", &status[1..])
        }
        _ if name.starts_with("not ") => format!("`{}` did not fail as `not` expects", &name[4..]),
        Some(status) => format!("{subject} failed with exit status {status}"),
        None => format!("{subject} failed"),
    };
    let cut = (printed.len() > MOST_LINES).then_some("…");
    let shown = printed.into_iter().take(MOST_LINES).chain(cut);
    [&*heading].into_iter().chain(shown).collect::<Vec<_>>().join("\n")
}

fn reports<'a>(printed: &[&'a str]) -> Vec<Report<'a>> {
    let read = |pair: &[&'a str]| {
        let split = |marker| pair[0].split_once(marker).map(|it| (it, marker == ": error: "));
        let found = [": error: ", ": note: "].into_iter().filter_map(split);
        let ((place, message), is_error) = found.min_by_key(|((place, _), _)| place.len())?;
        let (file, line) = place.rsplit_once(':')?.0.rsplit_once(':')?;
        Some(Report { file, line: line.parse().ok()?, is_error, message, quoted: pair[1] })
    };
    // A quoted line can look like a report, as in a test of error messages.
    let (mut reports, mut rest) = (Vec::new(), printed);
    while rest.len() >= 2 && rest[0] != "<<<<<<" {
        let report = read(rest);
        rest = &rest[if report.is_some() { 2 } else { 1 }..];
        reports.extend(report);
    }
    reports
}

/// The line of the test that FileCheck names, there or in a `split-file` part of it.
fn place(error: &Report<'_>, test: &TestFile) -> Option<u32> {
    let file = Path::new(error.file);
    if file == test.path
        || file.canonicalize().is_ok_and(|it| test.path.canonicalize().is_ok_and(|own| it == own))
    {
        return Some(error.line as u32);
    }
    let part = lit::parts(&test.text).into_iter().find(|part| file.ends_with(part.name))?;
    let above = test.text[..part.body.start].matches('\n').count();
    // With `--leading-lines`, a part keeps the numbers of its lines.
    let is_quoted = |&line: &usize| {
        let text = test.text.lines().nth(line.wrapping_sub(1)).unwrap_or_default();
        line > above && text.split_whitespace().eq(error.quoted.split_whitespace())
    };
    [above + error.line, error.line].into_iter().find(is_quoted).map(|line| line as u32)
}

/// An error with its notes: the message, then the output around the line that came nearest.
fn describe(group: &[Report<'_>], printed: &[&str]) -> String {
    let (error, notes) = (&group[0], &group[1..]);
    let dump = dumped_input(printed);
    let note = |start: &str| notes.iter().find(|note| note.message.starts_with(start));
    let at_note = |start, label| note(start).map(|it| (it.line, it.quoted, label));
    // FileCheck scans from the end of the last match, so a `-NEXT` line had the next in mind.
    let after_scan = || {
        let start = note("scanning from here")?;
        let is_next = error.message.contains("-NEXT:") || error.message.contains("-EMPTY:");
        match dump.iter().find(|(line, _)| is_next && *line == start.line + 1) {
            Some(&(line, text)) => Some((line, text, "the next line is")),
            None => Some((start.line, start.quoted, "the search started at")),
        }
    };
    let nearest = at_note("possible intended match", "the nearest line is")
        .or_else(|| at_note("non-matching line", "the next line is"))
        .or_else(|| at_note("found here", "it matches"))
        .or_else(|| {
            notes
                .iter()
                .find(|it| it.message.ends_with("match was here"))
                .map(|it| (it.line, it.quoted, "it matches"))
        })
        .or_else(after_scan);
    let mut message = error.message.to_owned();
    let Some((line, text, label)) = nearest else { return message };
    message += &format!("; {label} `{}`", text.trim());
    for note in notes.iter().filter(|note| note.message.starts_with("with ")) {
        message += &format!("\n{}", note.message);
    }
    let near = dump.iter().filter(|(number, _)| number.abs_diff(line) <= CONTEXT);
    for (index, &(number, text)) in near.enumerate() {
        let (heading, mark) =
            (if index == 0 { "\nThe output:" } else { "" }, if number == line { '>' } else { ' ' });
        message += format!("{heading}\n{mark} {number:>4} | {text}").trim_end();
    }
    message
}

/// The numbered lines between `<<<<<<` and `>>>>>>`, without FileCheck's marks under them.
fn dumped_input<'a>(printed: &[&'a str]) -> Vec<(usize, &'a str)> {
    let dump = printed.iter().skip_while(|it| **it != "<<<<<<").take_while(|it| **it != ">>>>>>");
    let numbered = |line: &&'a str| {
        let (number, text) = line.trim_start().split_once(':')?;
        Some((number.parse().ok()?, text.strip_prefix(' ').unwrap_or(text).trim_end()))
    };
    dump.filter_map(numbered).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn failures(output: &str) -> Vec<(u32, String)> {
        let test = TestFile { path: "/t/a.ll".into(), text: "; RUN: true".into() };
        in_output(output, &test).into_iter().map(|it| (it.line, it.message)).collect()
    }

    const MISS: &str = "\
/t/a.ll:7:10: error: CHECK: expected string not found in input
; CHECK: a.ll:1:2: error: no
         ^
<stdin>:2:1: note: possible intended match here
yes
^";

    // The tests of the command run today's lit. These are the forms of other releases and shells.
    #[test]
    fn reads_an_older_lit() {
        let output = format!(
            "Script:\n--\n: 'RUN: at line 2'; a\n: 'RUN: at line 3'; b\n--\n$ \":\" \"RUN: at line 2\"\n\
             $ \"opt\" \"-S\"\n$ \"/bin/FileCheck\" \"/t/a.ll\"\n# command stderr:\n{MISS}\n\
             error: command failed with exit status: 1\n--"
        );
        let message = "CHECK: expected string not found in input; the nearest line is `yes`";
        assert_eq!(failures(&output), [(7, message.into())]);
        let broken =
            output.replace("\"-S\"\n", "\"-S\"\nbad\nerror: command failed with exit status: 3\n");
        assert_eq!(failures(&broken), [(2, "`opt` failed with exit status 3\nbad".into())]);
    }

    #[test]
    fn reads_an_external_shell() {
        let output = format!("opt | FileCheck # RUN: at line 4\n+ opt\n+ FileCheck\n{MISS}\n--");
        assert_eq!(failures(&output)[0].0, 7);
        assert_eq!(failures(&output.replace("+ FileCheck", "Stack dump:"))[0].0, 4);
    }
}
