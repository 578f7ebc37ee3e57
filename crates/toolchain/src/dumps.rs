//! Follows a pipeline pass by pass, through `-print-after-all`.

use std::mem;

use crate::opt::without_bom;
use crate::program::output_limit;
use crate::{Error, Limits, Opt, Stage, Stream, report};

/// How much of the end of stderr is kept to explain a crash.
const TAIL: usize = 64 << 10;

/// The whole module after one run of a pass.
pub struct Dump<'a> {
    /// Its name in a pipeline, where that is known.
    pub pass: &'a str,
    pub module: &'a str,
}

type Visit<'a> = dyn FnMut(&str, &str) -> Result<(), Error> + 'a;

impl Opt {
    /// Runs `stage` without the verifier, gives `visit` the module after each pass, and returns the
    /// last. With `function`, runs of a pass on other functions may be left out.
    pub fn trace(
        &self,
        module: &str,
        stage: &Stage,
        function: Option<&str>,
        limits: &Limits<'_>,
        mut visit: impl FnMut(Dump<'_>) -> Result<(), Error>,
    ) -> Result<String, Error> {
        let mut arguments = self.stage_arguments(stage, limits)?;
        let flags = ["-disable-verify", "-print-after-all", "-print-module-scope", "-S"];
        arguments.extend(flags.map(Into::into));
        if self.needs_legacy_manager(&stage.pipeline, limits)? {
            // It prints nothing after a pass that deleted its loop. The next dump stands in. A
            // filter is of no use here: it would cut the dumps of module passes short.
            arguments.push("-print-before-all".into());
        } else if let Some(function) = function.filter(|name| !name.contains(',')) {
            arguments.push(format!("-filter-print-funcs={function}"));
        }
        let program =
            self.program(module, &arguments.iter().map(String::as_str).collect::<Vec<_>>());

        let limit = output_limit(module.as_bytes());
        let (mut splitter, mut stdout) = (Splitter::default(), Vec::new());
        let mut visit = |title: &str, module: &str| {
            visit(Dump { pass: &self.pipeline_name(title, limits), module })
        };
        let status = program.stream(without_bom(module), limits, |stream, bytes| {
            match stream {
                Stream::Stderr => splitter.push(bytes, &mut visit)?,
                Stream::Stdout => stdout.extend_from_slice(bytes),
            }
            let held = splitter.line.len() + splitter.dump.len() + splitter.other.len();
            if held.max(stdout.len()) > limit { Err(program.flooded(limit)) } else { Ok(()) }
        });
        let status = status.map_err(|error| self.as_crash(error))?;
        splitter.push(b"\n", &mut visit)?;
        splitter.end_dump(&mut visit)?;
        if !status.success() {
            let tail = splitter.other.ceil_char_boundary(splitter.other.len().saturating_sub(TAIL));
            return Err(
                self.name_passes(report::failure(self, status, &splitter.other[tail..]), limits)
            );
        }
        let output = String::from_utf8_lossy(&stdout).replace("\r\n", "\n");
        if let Some(title) = splitter.started {
            visit(&title, &output)?;
        }
        Ok(output)
    }
}

/// Cuts stderr into dumps, and what lies between them.
#[derive(Default)]
struct Splitter {
    line: Vec<u8>,
    in_dump: bool,
    /// The pass whose result the current dump shows, if it shows one.
    title: Option<String>,
    /// The pass that has had a dump before it, and none after it yet.
    started: Option<String>,
    dump: String,
    in_function: bool,
    /// What was printed since the last dump.
    other: String,
}

impl Splitter {
    fn push(&mut self, bytes: &[u8], visit: &mut Visit<'_>) -> Result<(), Error> {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.line.extend_from_slice(piece);
            if piece.ends_with(b"\n") {
                let line = mem::take(&mut self.line);
                self.push_line(String::from_utf8_lossy(&line).trim_end(), visit)?;
            }
        }
        Ok(())
    }

    fn push_line(&mut self, line: &str, visit: &mut Visit<'_>) -> Result<(), Error> {
        if let Some(banner) = line.trim_start_matches("; ").strip_prefix("*** IR Dump ") {
            self.end_dump(visit)?;
            self.other.clear();
            self.in_dump = true;
            let started = self.started.take();
            match banner.strip_prefix("Before ") {
                Some(banner) => (self.title, self.started) = (started, Some(title(banner).into())),
                None => self.title = Some(title(banner.trim_start_matches("After ")).into()),
            }
        } else if self.in_dump && (self.in_function || is_outside_bodies(line)) {
            self.in_function = (self.in_function || line.starts_with("define ")) && line != "}";
            self.dump.extend([line, "\n"]);
        } else {
            // Nothing marks the end of a dump but a line that is not IR.
            self.end_dump(visit)?;
            self.other.extend([line, "\n"]);
        }
        Ok(())
    }

    fn end_dump(&mut self, visit: &mut Visit<'_>) -> Result<(), Error> {
        if let Some(title) = self.title.take()
            && self.dump.trim_start().starts_with("; ModuleID")
        {
            visit(&title, &self.dump)?;
        }
        self.dump.clear();
        (self.in_dump, self.in_function) = (false, false);
        Ok(())
    }
}

/// `GVNPass on f ***` from LLVM 13 on; `Global Value Numbering *** (function: f)` before.
fn title(banner: &str) -> &str {
    let title = banner.split(" ***").next().unwrap_or(banner);
    match title.split_once(" on ") {
        Some((class, _unit)) if !class.contains(' ') => class,
        _ => title,
    }
}

fn is_outside_bodies(line: &str) -> bool {
    line.is_empty() || line.starts_with(';') || parser::starts_item(line)
}
