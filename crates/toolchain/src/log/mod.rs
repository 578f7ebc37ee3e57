//! Reads what `-print-after-all`, `-print-before-all` and `-print-changed` write, from `opt` or from
//! any compiler that is built on LLVM. Only one dump is held at a time.

mod banner;
mod crash;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::io::{BufRead, ErrorKind};
use std::mem;

pub use self::banner::{Banner, Unit, When};
pub use self::crash::Crash;
use crate::Error;

/// How much of the text between two dumps is kept to explain a crash.
const TAIL: usize = 64 << 10;
const LONGEST_DUMP: usize = 512 << 20;
/// A line outside the dumps is cut to this length. The longest banner lists a cycle of calls.
const LONGEST_OTHER_LINE: usize = 1 << 20;
const BANNER: &str = "*** IR ";

pub enum LogEntry<'a> {
    Dump(&'a Banner, Dumped<'a>),
    Crash(Crash),
}

/// What stands below a banner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dumped<'a> {
    Module(&'a str),
    /// Without the declarations, attributes and metadata that they use.
    Functions(&'a str),
    /// The blocks of one loop.
    Blocks(&'a str),
    MachineCode,
    /// Also for a dump that stops within a function.
    Nothing,
}

type Visit<'a> = dyn FnMut(LogEntry<'_>) -> Result<(), Error> + 'a;

/// Whether a file that starts with `head` has IR dumps. One dump alone may be a saved module.
pub fn is_log(head: &str) -> bool {
    let banners = head
        .split(['\n', '\r'])
        .map(as_printed)
        .filter_map(|line| Some((line.starts_with(';'), Banner::parse(banner_in(&line)?)?)));
    banners.enumerate().any(|(index, (is_comment, _))| index > 0 || !is_comment)
}

/// Gives `visit` each banner with its dump, and each crash. `progress` is told how many bytes have
/// been read, and ends the reading with its error.
pub fn read_log(
    mut log: impl BufRead,
    progress: &dyn Fn(u64) -> Result<(), Error>,
    visit: &mut Visit<'_>,
) -> Result<(), Error> {
    let (mut splitter, mut total) = (Splitter::default(), 0);
    loop {
        let bytes = match log.fill_buf() {
            Ok([]) => break,
            Ok(bytes) => bytes,
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            Err(error) => return Err(Error::Refused(format!("cannot read the log: {error}"))),
        };
        let length = bytes.len().min(1 << 20);
        splitter.push(&bytes[..length], visit)?;
        log.consume(length);
        if splitter.held() > LONGEST_DUMP {
            let limit = LONGEST_DUMP >> 20;
            let message = format!("one dump of the log is longer than the limit of {limit} MiB");
            return Err(Error::Refused(message));
        }
        total += length as u64;
        progress(total)?;
    }
    splitter.finish(visit).map(drop)
}

/// Cuts a log into dumps, and what lies between them.
#[derive(Default)]
pub(crate) struct Splitter {
    /// The start of a line whose end has not come yet.
    line: Vec<u8>,
    /// The last line ended in a carriage return, which a line feed may still follow.
    is_after_return: bool,
    /// That of the current dump.
    banner: Option<Banner>,
    dump: String,
    place: Place,
    /// What was printed since the last dump: its end, or the start of a crash report.
    other: String,
    has_crashed: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Place {
    /// Only blank lines have followed the banner.
    #[default]
    Start,
    BetweenItems,
    Function,
    Loop,
}

impl Splitter {
    pub(crate) fn push(&mut self, mut bytes: &[u8], visit: &mut Visit<'_>) -> Result<(), Error> {
        while let Some(end) = memchr::memchr2(b'\n', b'\r', bytes) {
            let is_after_return = mem::replace(&mut self.is_after_return, bytes[end] == b'\r');
            if !self.line.is_empty() {
                self.line.extend_from_slice(&bytes[..end]);
                let line = mem::take(&mut self.line);
                self.push_line(&line, visit)?;
            } else if !(is_after_return && bytes[0] == b'\n') {
                self.push_line(&bytes[..end], visit)?;
            }
            bytes = &bytes[end + 1..];
        }
        self.line.extend_from_slice(bytes);
        if self.banner.is_none() {
            self.line.truncate(LONGEST_OTHER_LINE);
        }
        Ok(())
    }

    pub(crate) fn held(&self) -> usize {
        self.line.len() + self.dump.len()
    }

    /// Gives what follows the last dump.
    pub(crate) fn finish(mut self, visit: &mut Visit<'_>) -> Result<String, Error> {
        let line = mem::take(&mut self.line);
        self.push_line(&line, visit)?;
        self.end_dump(visit)?;
        if self.has_crashed {
            visit(LogEntry::Crash(Crash::read(&self.other)))?;
        }
        Ok(self.other)
    }

    fn push_line(&mut self, line: &[u8], visit: &mut Visit<'_>) -> Result<(), Error> {
        let text = str::from_utf8(line).map_or_else(|_| String::from_utf8_lossy(line), Into::into);
        let line = &*as_printed(&text);
        if line.as_bytes().contains(&b'*') && line.contains(BANNER) {
            self.refuse_threads(line)?;
            if let Some(banner) = banner_in(line) {
                return self.start_dump(banner, visit);
            }
        }
        self.push_text(line, visit)
    }

    /// LLVM prints a word at a time, so the dumps of two threads end up inside one another.
    fn refuse_threads(&self, line: &str) -> Result<(), Error> {
        let is_unquoted = |&at: &usize| line[..at].matches('"').count().is_multiple_of(2);
        let is_mixed = match banner_in(line) {
            Some(banner) => banner.contains("*** IR Dump ") || self.place == Place::Function,
            None => {
                let first = line.find("*** IR Dump ");
                self.banner.is_some()
                    && first.filter(is_unquoted).is_some()
                    && (self.place == Place::Function || !line.starts_with(' '))
            }
        };
        if !is_mixed {
            return Ok(());
        }
        Err(Error::Refused(
            "the log mixes dumps that were printed at the same time; compile one file at a time, \
             and give rustc -C codegen-units=1"
                .into(),
        ))
    }

    fn start_dump(&mut self, banner: &str, visit: &mut Visit<'_>) -> Result<(), Error> {
        if banner.starts_with("for function ") {
            return Err(diffs_refused());
        }
        self.end_dump(visit)?;
        if mem::take(&mut self.has_crashed) {
            visit(LogEntry::Crash(Crash::read(&self.other)))?;
        }
        self.other.clear();
        self.banner = Banner::parse(banner);
        let has_no_ir = |it: &Banner| {
            it.unit == Unit::MachineCode || matches!(it.when, When::Unchanged | When::Hidden)
        };
        if self.banner.as_ref().is_some_and(has_no_ir) {
            return self.end_dump(visit);
        }
        // The legacy pass manager of old releases starts a dump on the banner's own line.
        match banner.split_once(" ***") {
            Some((_, rest)) if is_outside_bodies(rest) => self.push_text(rest, visit),
            _ => Ok(()),
        }
    }

    fn push_text(&mut self, line: &str, visit: &mut Visit<'_>) -> Result<(), Error> {
        if let Some(banner) = &mut self.banner {
            let next = match self.place {
                place if line.is_empty() => Some(place),
                // `-print-loop-func-scope` names the loop above its function.
                Place::Start if line.starts_with(" (loop: ") => Some(Place::Start),
                Place::Start if line == "; Preheader:" => Some(Place::Loop),
                Place::Start if line.starts_with("# Machine code for function ") => {
                    banner.unit = Unit::MachineCode;
                    None
                }
                Place::Start if is_line_of_diff(line) => return Err(diffs_refused()),
                // With `2>&1`, the output of `opt -S` follows the last dump.
                Place::BetweenItems if line.starts_with("; ModuleID") => None,
                Place::Start | Place::BetweenItems if line.starts_with("define ") => {
                    Some(Place::Function)
                }
                Place::Start | Place::BetweenItems => {
                    is_outside_bodies(line).then_some(Place::BetweenItems)
                }
                Place::Function if line == "}" => Some(Place::BetweenItems),
                Place::Function | Place::Loop => is_inside_body(line).then_some(self.place),
            };
            if let Some(place) = next {
                self.place = place;
                if place != Place::Start {
                    self.dump.extend([line, "\n"]);
                }
                return Ok(());
            }
            // Nothing marks the end of a dump but a line that is not IR.
            self.end_dump(visit)?;
        }
        self.push_other(line);
        Ok(())
    }

    fn push_other(&mut self, line: &str) {
        if self.other.len() > 2 * TAIL {
            if self.has_crashed {
                return;
            }
            self.other.drain(..self.other.ceil_char_boundary(self.other.len() - TAIL));
        }
        self.other.extend([&line[..line.floor_char_boundary(TAIL)], "\n"]);
        self.has_crashed = self.has_crashed || crash::is_announced_by(line);
    }

    fn end_dump(&mut self, visit: &mut Visit<'_>) -> Result<(), Error> {
        let place = mem::take(&mut self.place);
        let Some(banner) = self.banner.take() else { return Ok(()) };
        let text = &self.dump[..self.dump.len().min(self.dump.trim_end().len() + 1)];
        let dumped = match place {
            _ if banner.unit == Unit::MachineCode => Dumped::MachineCode,
            Place::Loop => Dumped::Blocks(text),
            Place::BetweenItems if text.starts_with("; ModuleID") => Dumped::Module(text),
            Place::BetweenItems => Dumped::Functions(text),
            Place::Start | Place::Function => Dumped::Nothing,
        };
        visit(LogEntry::Dump(&banner, dumped))?;
        self.dump.clear();
        Ok(())
    }
}

/// `line` without what a terminal, an editor or a web page has done to it. LLVM's IR is ASCII.
fn as_printed(line: &str) -> Cow<'_, str> {
    if line.is_ascii() && !line.as_bytes().contains(&b'\x1b') {
        return line.trim_ascii_end().into();
    }
    let plain = anstream::adapter::strip_str(line.trim_start_matches('\u{feff}')).to_string();
    plain.trim_end().replace(|it: char| it.is_whitespace() && !it.is_ascii(), " ").into()
}

/// What follows `*** IR `. Later releases write a banner as a comment, of IR or of machine code.
fn banner_in(line: &str) -> Option<&str> {
    line.strip_prefix("; ").or(line.strip_prefix("# ")).unwrap_or(line).strip_prefix(BANNER)
}

fn is_outside_bodies(line: &str) -> bool {
    line.starts_with(';') || line.starts_with("uselistorder") || parser::starts_item(line)
}

fn is_inside_body(line: &str) -> bool {
    let is_label = || {
        let code = line.split(';').next().unwrap_or(line).trim_ascii_end();
        code.ends_with(':') && !code.contains(' ')
    };
    line.starts_with([' ', '\t', ';', '"']) || is_label()
}

/// Each line of a diff has a sign or a space in front.
fn is_line_of_diff(line: &str) -> bool {
    line.strip_prefix(['+', '-', ' ']).is_some_and(is_inside_body)
}

fn diffs_refused() -> Error {
    Error::Refused(
        "the log holds the diffs of -print-changed=diff, which leave out each function's header; \
         use -print-changed -print-module-scope"
            .into(),
    )
}
