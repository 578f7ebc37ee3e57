//! A child process that cannot outlive us, nor can anything that it starts.

use std::io;
use std::process::Command;

use process_wrap::std::{ChildWrapper, CommandWrap};

/// A process and all that it starts. Dropping it kills them.
pub(crate) struct ProcessTree {
    pub(crate) child: Box<dyn ChildWrapper>,
    /// Kills the tree if we are killed: a process group of its own gets no Ctrl-C, and outlives us.
    #[cfg(unix)]
    watchdog: Option<std::process::Child>,
}

impl ProcessTree {
    pub(crate) fn spawn(command: Command) -> io::Result<Self> {
        let mut command = CommandWrap::from(command);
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
        })
    }

    pub(crate) fn kill(&mut self) {
        // Fails only when all have exited.
        let _ = self.child.start_kill();
    }
}

/// Its input is a pipe that we never write to, so its `read` returns only when we are gone.
#[cfg(unix)]
fn watchdog(group: u32) -> io::Result<std::process::Child> {
    use std::os::unix::process::CommandExt;
    use std::process::Stdio;
    Command::new("/bin/sh")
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
