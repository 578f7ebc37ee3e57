//! Follows a pipeline pass by pass, through `-print-after-all`.

use std::mem;

use crate::opt::without_bom;
use crate::process::{self, Stream};
use crate::{Error, Limits, Opt, report};

/// How much of the end of stderr is kept to explain a crash.
const TAIL: usize = 64 << 10;

impl Opt {
    /// Runs `pipeline` without the verifier, and gives `visit` the name of each pass and the whole
    /// module after it. With `function`, runs of a pass on other functions may be left out.
    pub fn trace(
        &self,
        module: &str,
        pipeline: &str,
        function: Option<&str>,
        limits: &Limits<'_>,
        mut visit: impl FnMut(&str, &str) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut arguments: Vec<String> =
            self.common_arguments(module).into_iter().map(Into::into).collect();
        arguments.extend(self.pipeline_arguments(pipeline, limits)?);
        let flags =
            ["-disable-verify", "-print-after-all", "-print-module-scope", "-disable-output"];
        arguments.extend(flags.map(Into::into));
        // With a filter, the old pass manager prints less than a module after a module pass.
        if let Some(function) = function.filter(|name| !self.is_legacy() && !name.contains(',')) {
            arguments.push(format!("-filter-print-funcs={function}"));
        }

        let limit = process::output_limit(module);
        let mut splitter = Splitter::default();
        let mut visit = |title: &str, dump: &str| visit(&self.pipeline_name(title, limits), dump);
        let input = without_bom(module);
        let status = process::stream(self.path(), &arguments, input, limits, |stream, bytes| {
            if stream == Stream::Stderr {
                splitter.push(bytes, &mut visit)?;
            }
            let held = splitter.line.len() + splitter.dump.len() + splitter.other.len();
            if held > limit { Err(process::flooded(limit)) } else { Ok(()) }
        })?;
        splitter.push(b"\n", &mut visit)?;
        splitter.end_dump(&mut visit)?;
        if status.success() {
            return Ok(());
        }
        let tail = splitter.other.ceil_char_boundary(splitter.other.len().saturating_sub(TAIL));
        Err(self.name_passes(report::failure(status, &splitter.other[tail..]), limits))
    }
}

/// Cuts stderr into dumps, and what lies between them.
#[derive(Default)]
struct Splitter {
    line: Vec<u8>,
    title: Option<String>,
    dump: String,
    in_function: bool,
    /// What was printed since the last dump.
    other: String,
}

impl Splitter {
    fn push(
        &mut self,
        bytes: &[u8],
        visit: &mut impl FnMut(&str, &str) -> Result<(), Error>,
    ) -> Result<(), Error> {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.line.extend_from_slice(piece);
            if piece.ends_with(b"\n") {
                let line = mem::take(&mut self.line);
                self.push_line(String::from_utf8_lossy(&line).trim_end(), visit)?;
            }
        }
        Ok(())
    }

    fn push_line(
        &mut self,
        line: &str,
        visit: &mut impl FnMut(&str, &str) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if let Some(banner) = line.trim_start_matches("; ").strip_prefix("*** IR Dump After ") {
            self.end_dump(visit)?;
            self.other.clear();
            self.title = Some(title(banner).into());
        } else if self.title.is_some() && (self.in_function || is_outside_bodies(line)) {
            self.in_function = (self.in_function || line.starts_with("define ")) && line != "}";
            self.dump.extend([line, "\n"]);
        } else {
            // Nothing marks the end of a dump but a line that is not IR.
            self.end_dump(visit)?;
            self.other.extend([line, "\n"]);
        }
        Ok(())
    }

    fn end_dump(
        &mut self,
        visit: &mut impl FnMut(&str, &str) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if let Some(title) = self.title.take()
            && self.dump.trim_start().starts_with("; ModuleID")
        {
            visit(&title, &self.dump)?;
        }
        self.dump.clear();
        self.in_function = false;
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
