//! Follows a pipeline pass by pass, through `-print-after-all`.

use crate::log::{Dumped, LogEntry, Splitter, When};
use crate::opt::without_bom;
use crate::program::output_limit;
use crate::{Error, Limits, Opt, Stage, Stream, report};

/// The whole module after one run of a pass.
pub struct Dump<'a> {
    /// Its name in a pipeline, where that is known.
    pub pass: &'a str,
    pub module: &'a str,
}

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
        let mut show = |title: &str, module: &str| {
            visit(Dump { pass: &self.pipeline_name(title, limits), module })
        };
        // The pass that has had a dump before it, and none after it yet.
        let mut started = None;
        let mut visit = |entry: LogEntry<'_>| {
            // The exit status tells of a crash.
            let LogEntry::Dump(banner, dumped) = entry else { return Ok(()) };
            let title = match banner.when {
                When::Before => started.replace(banner.pass.clone()),
                When::After | When::Unchanged | When::Hidden | When::Start => {
                    started = None;
                    Some(banner.pass.clone())
                }
            };
            match (title, dumped) {
                (Some(title), Dumped::Module(module)) => show(&title, module),
                _ => Ok(()),
            }
        };
        let status = program.stream(without_bom(module), limits, |stream, bytes| {
            match stream {
                Stream::Stderr => splitter.push(bytes, &mut visit)?,
                Stream::Stdout => stdout.extend_from_slice(bytes),
            }
            let held = splitter.held();
            if held.max(stdout.len()) > limit { Err(program.flooded(limit)) } else { Ok(()) }
        });
        let status = status.map_err(|error| self.as_crash(error))?;
        let tail = splitter.finish(&mut visit)?;
        if !status.success() {
            return Err(self.name_passes(report::failure(self, status, &tail), limits));
        }
        let output = String::from_utf8_lossy(&stdout).replace("\r\n", "\n");
        if let Some(title) = started.filter(|_| output.starts_with("; ModuleID")) {
            show(&title, &output)?;
        }
        Ok(output)
    }
}
