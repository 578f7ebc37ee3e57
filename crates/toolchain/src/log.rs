//! Reads what `-print-after-all`, `-print-before-all` and `-print-changed` write, from `opt` or from
//! any compiler that is built on LLVM. Only one dump is held at a time.

use std::io::BufRead;
use std::mem;

use crate::{Error, report};

/// How much of what follows the last dump is kept to explain a crash.
const TAIL: usize = 64 << 10;
/// The longest dump that is read.
const LONGEST_DUMP: usize = 1 << 30;

/// The line above a dump, such as `*** IR Dump After GVNPass on f ***`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Banner {
    pub when: When,
    /// Its class, or in the legacy pass manager its title.
    pub pass: String,
    /// Whether the pass is known to have seen only one function.
    pub is_on_function: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum When {
    Start,
    Before,
    After,
    /// The pass changed nothing, and no dump follows.
    Unchanged,
    /// The pass deleted what it ran on, and no dump follows.
    Invalidated,
}

/// How a log ends.
pub struct LogEnd {
    /// The useful lines of a crash report after the last dump, and the pass that it names, if any.
    pub crash: Option<(String, Option<String>)>,
}

type Visit<'a> = dyn FnMut(&Banner, &str) -> Result<(), Error> + 'a;

/// Gives `visit` each banner with the IR below it: a module, some functions, or nothing where that
/// is only a loop's blocks. Dumps of machine code are skipped.
pub fn read_log(mut log: impl BufRead, visit: &mut Visit<'_>) -> Result<LogEnd, Error> {
    let mut splitter = Splitter::default();
    loop {
        let bytes = log
            .fill_buf()
            .map_err(|error| Error::Refused(format!("cannot read the log: {error}")))?;
        if bytes.is_empty() {
            return Ok(LogEnd { crash: report::crash_in(&splitter.finish(visit)?) });
        }
        let length = bytes.len();
        splitter.push(bytes, visit)?;
        log.consume(length);
        if splitter.held() > LONGEST_DUMP {
            return Err(Error::Refused(
                "one dump of the log is longer than the limit of 1 GiB".into(),
            ));
        }
    }
}

/// Cuts a log into dumps, and what lies between them.
#[derive(Default)]
pub(crate) struct Splitter {
    line: Vec<u8>,
    /// That of the current dump.
    banner: Option<Banner>,
    dump: String,
    in_function: bool,
    /// The end of what was printed since the last dump.
    other: String,
}

impl Splitter {
    pub(crate) fn push(&mut self, bytes: &[u8], visit: &mut Visit<'_>) -> Result<(), Error> {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.line.extend_from_slice(piece);
            if piece.ends_with(b"\n") {
                let line = mem::take(&mut self.line);
                self.push_line(String::from_utf8_lossy(&line).trim_end(), visit)?;
            }
        }
        Ok(())
    }

    pub(crate) fn held(&self) -> usize {
        self.line.len() + self.dump.len()
    }

    /// Gives what follows the last dump. A dump that stops within a line or a function is dropped.
    pub(crate) fn finish(mut self, visit: &mut Visit<'_>) -> Result<String, Error> {
        let is_cut = self.banner.is_some() && !self.line.is_empty() && self.line != b"}";
        if is_cut {
            self.dump.clear();
        } else {
            self.push(b"\n", visit)?;
        }
        if self.in_function {
            self.dump.clear();
        }
        self.end_dump(visit)?;
        Ok(self.other)
    }

    fn push_line(&mut self, line: &str, visit: &mut Visit<'_>) -> Result<(), Error> {
        if let Some(banner) = line.trim_start_matches("; ").strip_prefix("*** IR ") {
            self.end_dump(visit)?;
            self.other.clear();
            self.banner = Banner::parse(banner);
        } else if self.banner.is_some() && (self.in_function || is_outside_bodies(line)) {
            self.in_function = (self.in_function || line.starts_with("define ")) && line != "}";
            self.dump.extend([line, "\n"]);
        } else {
            // Nothing marks the end of a dump but a line that is not IR.
            self.end_dump(visit)?;
            self.other.extend([line, "\n"]);
            if self.other.len() > 2 * TAIL {
                self.other.drain(..self.other.ceil_char_boundary(self.other.len() - TAIL));
            }
        }
        Ok(())
    }

    fn end_dump(&mut self, visit: &mut Visit<'_>) -> Result<(), Error> {
        if let Some(banner) = self.banner.take() {
            visit(&banner, if self.dump.contains("\n; Preheader:") { "" } else { &self.dump })?;
        }
        self.dump.clear();
        self.in_function = false;
        Ok(())
    }
}

impl Banner {
    /// `Dump After GVNPass on f ***` from LLVM 13 on; `Dump After Global Value Numbering ***
    /// (function: f)` before. `None` for a pass manager, and for a pass that was filtered out.
    fn parse(text: &str) -> Option<Self> {
        let (text, unit) = text.split_once(" ***").unwrap_or((text, ""));
        let (when, rest) = match text.split_once(' ')? {
            ("Dump", "At Start" | "At Start:") => (When::Start, ""),
            ("Dump", rest) if rest.ends_with(" filtered out") => return None,
            ("Dump", rest) => {
                match (rest.split_once(' ')?, rest.ends_with(" omitted because no change")) {
                    ((_, rest), true) => (When::Unchanged, rest),
                    (("Before", rest), false) => (When::Before, rest),
                    ((_, rest), false) => (When::After, rest),
                }
            }
            ("Deleted", rest) => (When::Invalidated, rest.strip_prefix("After ")?),
            ("Pass", rest) if !rest.contains("PassManager") && !rest.contains("Adaptor") => {
                (When::Invalidated, rest.strip_suffix(" invalidated")?)
            }
            _ => return None,
        };
        let is_class = |class: &str| {
            !class
                .replace("(anonymous namespace)", "")
                .split('<')
                .next()
                .unwrap_or(class)
                .contains(' ')
        };
        let (pass, is_on_function) = match rest.split_once(" on ") {
            Some((class, unit)) if is_class(class) => (class, !unit.starts_with(['[', '('])),
            _ => (rest, unit.contains("(function: ") || unit.contains("(loop: ")),
        };
        Some(Self { when, pass: pass.into(), is_on_function })
    }
}

fn is_outside_bodies(line: &str) -> bool {
    line.is_empty() || line.starts_with(';') || parser::starts_item(line)
}

#[test]
fn banners_of_each_kind_are_told_apart() {
    let log = "*** IR Dump At Start ***\n@a = global i8 0\n\
        ; *** IR Dump Before GVNPass on f ***\ndefine void @f() {\nentry:\n  ret void\n}\n\
        *** IR Dump After SROAPass on f omitted because no change ***\n\
        *** IR Pass LoopDeletionPass invalidated ***\n*** IR Pass PassManager<Function> on f ignored ***\n\
        # *** IR Dump After Finalize ISel ***:\n# Machine code for function f\n\
        *** IR Dump After Promote Memory to Register *** (function: f)\n@b = global i8 0\n\
        *** IR Dump After InlinerPass on (f) ***\ndefine void @f() {\n  re";
    let mut seen = Vec::new();
    let mut visit = |it: &Banner, dump: &str| {
        seen.push(format!(
            "{:?} {} {} {}",
            it.when,
            it.pass,
            it.is_on_function,
            dump.lines().count()
        ));
        Ok(())
    };
    assert!(read_log(log.as_bytes(), &mut visit).unwrap().crash.is_none());
    let expected = [
        "Start  false 1",
        "Before GVNPass true 4",
        "Unchanged SROAPass true 0",
        "Invalidated LoopDeletionPass false 0",
        "After Promote Memory to Register true 1",
        "After InlinerPass false 0",
    ];
    assert_eq!(seen, expected);
}
