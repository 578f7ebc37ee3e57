//! Runs a program that may misbehave in any way.

use std::ffi::OsString;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use crate::Error;
use crate::process_tree::ProcessTree;

/// A program with its arguments. No shell reads them.
#[derive(Clone, Debug)]
pub struct Program {
    path: PathBuf,
    arguments: Vec<OsString>,
    environment: Vec<(OsString, OsString)>,
    folder: Option<PathBuf>,
}

/// What bounds each run of a program.
#[derive(Clone, Copy, Debug)]
pub struct Limits<'a> {
    pub timeout: Duration,
    /// Setting this ends the run.
    pub cancel: &'a AtomicBool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
}

#[derive(Debug)]
pub struct Finished {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

const POLL: Duration = Duration::from_millis(20);

/// How much a program may print for `input`. Unrolling and inlining stay far below it.
pub(crate) fn output_limit(input: &[u8]) -> usize {
    (64 << 20) + 16 * input.len()
}

impl Program {
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), arguments: Vec::new(), environment: Vec::new(), folder: None }
    }

    /// The program that `name` gives, by its path or on `PATH`.
    pub fn find(name: &str) -> Result<Self, Error> {
        let path = which::which(name).ok().and_then(|path| std::path::absolute(path).ok());
        path.map(Self::new).ok_or_else(|| Error::Unavailable(format!("cannot find `{name}`")))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn arguments(mut self, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.arguments.extend(arguments.into_iter().map(Into::into));
        self
    }

    pub fn env(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.environment.push((name.into(), value.into()));
        self
    }

    /// Where it starts, in place of our own working directory.
    pub fn folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { folder: Some(folder.into()), ..self }
    }

    /// The program and its arguments, quoted for a POSIX shell.
    pub fn command_line(&self) -> String {
        let words =
            [self.path.as_os_str()].into_iter().chain(self.arguments.iter().map(|it| &**it));
        words.map(|word| quoted(&word.to_string_lossy())).collect::<Vec<_>>().join(" ")
    }

    /// Runs it on `input` and collects what it prints. No exit status is an error here.
    pub fn run(&self, input: impl AsRef<[u8]>, limits: &Limits<'_>) -> Result<Finished, Error> {
        let limit = output_limit(input.as_ref());
        let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
        let status = self.stream(input, limits, |stream, bytes| {
            if stream == Stream::Stdout { &mut stdout } else { &mut stderr }
                .extend_from_slice(bytes);
            if stdout.len() + stderr.len() > limit { Err(self.flooded(limit)) } else { Ok(()) }
        })?;
        let text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).into_owned();
        Ok(Finished { status, stdout: text(stdout), stderr: text(stderr) })
    }

    /// Runs it on `input` and hands what it prints to `receive`, whose error ends the run. Time
    /// spent in `receive` does not count against the limit.
    pub fn stream(
        &self,
        input: impl AsRef<[u8]>,
        limits: &Limits<'_>,
        mut receive: impl FnMut(Stream, &[u8]) -> Result<(), Error>,
    ) -> Result<ExitStatus, Error> {
        let failed =
            |error| Error::Unavailable(format!("cannot run {}: {error}", self.path.display()));
        if limits.cancel.load(Ordering::Relaxed) {
            return Err(Error::Cancelled);
        }
        let mut tree = self.spawn(input.as_ref()).map_err(failed)?;
        let (sender, chunks) = mpsc::sync_channel(16);
        forward(Stream::Stdout, tree.child.stdout().take().expect("piped"), sender.clone());
        forward(Stream::Stderr, tree.child.stderr().take().expect("piped"), sender);

        let mut waited = Duration::ZERO;
        while waited < limits.timeout {
            if limits.cancel.load(Ordering::Relaxed) {
                return Err(Error::Cancelled);
            }
            let start = Instant::now();
            match chunks.recv_timeout(POLL) {
                Ok((stream, bytes)) => {
                    waited += start.elapsed();
                    receive(stream, &bytes)?;
                    continue;
                }
                Err(RecvTimeoutError::Timeout) => {
                    // A wrapper script may exit while something that it started holds the pipes.
                    if tree.child.try_wait().map_err(failed)?.is_some() {
                        tree.kill();
                    }
                }
                Err(RecvTimeoutError::Disconnected) => {
                    match tree.child.try_wait().map_err(failed)? {
                        Some(status) => return Ok(status),
                        None => thread::sleep(Duration::from_millis(1)),
                    }
                }
            }
            waited += start.elapsed();
        }
        Err(Error::TimedOut { program: self.name(), limit: limits.timeout })
    }

    pub(crate) fn flooded(&self, limit: usize) -> Error {
        Error::Flooded { program: self.name(), limit }
    }

    fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into()
    }

    fn spawn(&self, input: &[u8]) -> io::Result<ProcessTree> {
        // A file without a name: it is gone however we end, and unlike a pipe it never fills up.
        let mut stdin = tempfile::tempfile()?;
        stdin.write_all(input)?;
        stdin.rewind()?;
        let mut command = Command::new(&self.path);
        command
            .args(&self.arguments)
            // Symbolising the stack trace of a crash takes seconds.
            .env("LLVM_DISABLE_SYMBOLIZATION", "1")
            .envs(self.environment.iter().map(|(name, value)| (name, value)))
            .stdin(stdin)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        if let Some(folder) = &self.folder {
            command.current_dir(folder);
        }
        ProcessTree::spawn(command)
    }
}

pub(crate) fn quoted(word: &str) -> String {
    // `shlex` would quote each `-flag=value`.
    let is_plain = |it: char| it.is_ascii_alphanumeric() || "-_=,./+:".contains(it);
    match !word.is_empty() && word.chars().all(is_plain) {
        true => word.into(),
        false => shlex::try_quote(word).map_or_else(|_| word.into(), Into::into),
    }
}

fn forward(
    stream: Stream,
    mut pipe: impl Read + Send + 'static,
    sender: SyncSender<(Stream, Vec<u8>)>,
) {
    thread::spawn(move || {
        let mut buffer = vec![0; 1 << 16];
        while let Ok(length @ 1..) = pipe.read(&mut buffer) {
            if sender.send((stream, buffer[..length].to_vec())).is_err() {
                break;
            }
        }
    });
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    const LONG: Duration = Duration::from_secs(60);

    fn shell(script: &str) -> Program {
        Program::new("/bin/sh").arguments(["-c", script])
    }

    fn run(program: Program, timeout: Duration) -> Result<Finished, Error> {
        program.run("input", &Limits { timeout, cancel: &AtomicBool::new(false) })
    }

    #[test]
    fn collects_both_streams_and_the_status() {
        let finished = run(shell("cat; echo oh >&2; exit 3"), LONG).unwrap();
        assert_eq!((&*finished.stdout, &*finished.stderr), ("input", "oh\n"));
        assert_eq!(finished.status.code(), Some(3));
    }

    #[test]
    fn starts_in_its_folder_with_its_environment() {
        let finished = run(shell("echo $WORD; pwd").env("WORD", "a").folder("/"), LONG).unwrap();
        assert_eq!(finished.stdout, "a\n/\n");
    }

    #[test]
    fn a_hang_times_out_even_with_closed_pipes() {
        for script in ["sleep 100", "exec >&- 2>&-; sleep 100"] {
            let error = run(shell(script), Duration::from_millis(100)).unwrap_err();
            assert_eq!(error.to_string(), "sh timed out after 0.1 s, and was stopped");
        }
    }

    #[test]
    fn a_flood_is_stopped() {
        let error = run(shell("cat /dev/zero"), LONG).unwrap_err();
        assert_eq!(error.to_string(), "sh printed more than 64 MiB of output, and was stopped");
    }

    #[test]
    fn a_background_process_does_not_hold_up_the_result() {
        assert_eq!(run(shell("sleep 100 & echo done"), LONG).unwrap().stdout, "done\n");
    }

    #[test]
    fn cancelling_ends_a_run_that_has_started() {
        let limits = Limits { timeout: LONG, cancel: &AtomicBool::new(false) };
        let result = shell("echo started; sleep 100").stream("", &limits, |_, _| {
            limits.cancel.store(true, Ordering::Relaxed);
            Ok(())
        });
        assert_eq!(result, Err(Error::Cancelled));
    }

    #[test]
    fn a_command_line_is_quoted_only_where_needed() {
        let program = Program::new("opt").arguments(["-a=b", "-passes=default<O2>", "a b", ""]);
        assert_eq!(program.command_line(), "opt -a=b '-passes=default<O2>' 'a b' ''");
    }
}
