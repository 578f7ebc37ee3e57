//! Runs a program that may misbehave in any way, and leaves none of its processes behind.

use std::ffi::OsStr;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use process_wrap::std::{ChildWrapper, CommandWrap};

use crate::Error;

/// What bounds each run of `opt`.
#[derive(Clone, Copy, Debug)]
pub struct Limits<'a> {
    pub timeout: Duration,
    /// Setting this ends the run.
    pub cancel: &'a AtomicBool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stream {
    Stdout,
    Stderr,
}

pub(crate) struct Finished {
    pub(crate) status: ExitStatus,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

const POLL: Duration = Duration::from_millis(20);

/// How much a program may print for `input`. Unrolling and inlining stay far below it.
pub(crate) fn output_limit(input: &str) -> usize {
    (64 << 20) + 16 * input.len()
}

pub(crate) fn flooded(limit: usize) -> Error {
    Error::stopped(format!("opt printed more than {} MiB of output, and was stopped", limit >> 20))
}

/// Runs `program` on `input` and collects what it prints.
pub(crate) fn run(
    program: &Path,
    arguments: &[impl AsRef<OsStr>],
    input: &str,
    limits: &Limits<'_>,
) -> Result<Finished, Error> {
    let limit = output_limit(input);
    let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
    let status = stream(program, arguments, input, limits, |stream, bytes| {
        if stream == Stream::Stdout { &mut stdout } else { &mut stderr }.extend_from_slice(bytes);
        if stdout.len() + stderr.len() > limit { Err(flooded(limit)) } else { Ok(()) }
    })?;
    let text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).into_owned();
    Ok(Finished { status, stdout: text(stdout), stderr: text(stderr) })
}

/// Runs `program` on `input` and hands what it prints to `receive`. Time spent in `receive` does
/// not count against the limit.
pub(crate) fn stream(
    program: &Path,
    arguments: &[impl AsRef<OsStr>],
    input: &str,
    limits: &Limits<'_>,
    mut receive: impl FnMut(Stream, &[u8]) -> Result<(), Error>,
) -> Result<ExitStatus, Error> {
    let failed = |error| Error::Unavailable(format!("cannot run {}: {error}", program.display()));
    let mut tree = ProcessTree::spawn(program, arguments, input).map_err(failed)?;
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
            Err(RecvTimeoutError::Disconnected) => match tree.child.try_wait().map_err(failed)? {
                Some(status) => return Ok(status),
                None => thread::sleep(Duration::from_millis(1)),
            },
        }
        waited += start.elapsed();
    }
    let seconds = limits.timeout.as_secs_f64();
    Err(Error::stopped(format!("opt timed out after {seconds} s, and was stopped")))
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

/// A process and all that it starts. Dropping it kills them.
struct ProcessTree {
    child: Box<dyn ChildWrapper>,
    /// Kills the tree if we are killed: a process group of its own gets no Ctrl-C, and outlives us.
    #[cfg(unix)]
    watchdog: Option<std::process::Child>,
    /// Passes such as `dot-cfg` write files into the working directory.
    _folder: tempfile::TempDir,
}

impl ProcessTree {
    fn spawn(program: &Path, arguments: &[impl AsRef<OsStr>], input: &str) -> io::Result<Self> {
        let mut stdin = tempfile::tempfile()?;
        stdin.write_all(input.as_bytes())?;
        stdin.rewind()?;
        let folder = tempfile::tempdir()?;
        let mut command = CommandWrap::with_new(program, |command| {
            command
                .args(arguments)
                .current_dir(folder.path())
                // Symbolising the stack trace of a crash takes seconds.
                .env("LLVM_DISABLE_SYMBOLIZATION", "1")
                .stdin(stdin)
                .stdout(Stdio::piped())
                .stderr(Stdio::piped());
        });
        #[cfg(unix)]
        command.wrap(process_wrap::std::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::std::JobObject);
        tracing::debug!(?command, "starting");
        let child = command.spawn()?;
        Ok(Self {
            #[cfg(unix)]
            watchdog: watchdog(child.id()).ok(),
            child,
            _folder: folder,
        })
    }

    fn kill(&mut self) {
        // Fails only when all have exited.
        let _ = self.child.start_kill();
    }
}

/// Its input is a pipe that we never write to, so its `read` returns only when we are gone.
#[cfg(unix)]
fn watchdog(group: u32) -> io::Result<std::process::Child> {
    use std::os::unix::process::CommandExt;
    std::process::Command::new("/bin/sh")
        .args(["-c", &format!("read _; kill -s KILL -- -{group}")])
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .process_group(0)
        .spawn()
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        self.kill();
        #[cfg(unix)]
        if let Some(watchdog) = &mut self.watchdog {
            let _ = watchdog.kill();
            let _ = watchdog.wait();
        }
        let _ = self.child.wait();
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn shell(script: &str, timeout: Duration, cancel: &AtomicBool) -> Result<Finished, Error> {
        run(Path::new("/bin/sh"), &["-c", script], "input", &Limits { timeout, cancel })
    }

    const LONG: Duration = Duration::from_secs(60);

    #[test]
    fn collects_both_streams_and_the_status() {
        let finished = shell("cat; echo oh >&2; exit 3", LONG, &AtomicBool::new(false)).unwrap();
        assert_eq!((&*finished.stdout, &*finished.stderr), ("input", "oh\n"));
        assert_eq!(finished.status.code(), Some(3));
    }

    #[test]
    fn a_hang_times_out_even_with_closed_pipes() {
        let timeout = Duration::from_millis(100);
        for script in ["sleep 100", "exec >&- 2>&-; sleep 100"] {
            let error = shell(script, timeout, &AtomicBool::new(false)).err().unwrap();
            assert_eq!(error.to_string(), "opt timed out after 0.1 s, and was stopped");
        }
    }

    #[test]
    fn a_flood_is_stopped() {
        let error = shell("cat /dev/zero", LONG, &AtomicBool::new(false)).err().unwrap();
        assert_eq!(error.to_string(), "opt printed more than 64 MiB of output, and was stopped");
    }

    #[test]
    fn a_background_process_does_not_hold_up_the_result() {
        let finished = shell("sleep 100 & echo done", LONG, &AtomicBool::new(false)).unwrap();
        assert_eq!(finished.stdout, "done\n");
    }

    #[test]
    fn cancelling_ends_the_run() {
        assert_eq!(shell("sleep 100", LONG, &AtomicBool::new(true)).err(), Some(Error::Cancelled));
    }
}
