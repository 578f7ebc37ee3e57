//! Tells one crash of `opt` from another.

use super::finding::fixed_start;

/// How many frames with a name must agree.
const FRAMES: usize = 3;
/// The status of a run that was stopped, without its time limit.
const HANG: &str = "opt timed out";

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct CrashSite {
    status: String,
    /// What `opt` said of the crash.
    reason: Option<String>,
    /// The innermost of the pass.
    frames: Vec<String>,
}

impl CrashSite {
    /// `message` is that of [`toolchain::Error::Crashed`].
    pub(super) fn of(message: &str) -> Self {
        let (said, backtrace) = message.split_once("\nBacktrace:\n").unwrap_or((message, ""));
        let (status, said) = said.split_once('\n').unwrap_or((said, ""));
        let said = || said.lines().filter(|line| !line.starts_with("Running pass"));
        let names_source = |it: &&str| it.contains("Assertion") || it.contains("UNREACHABLE");
        let reason = said().rfind(names_source).or_else(|| {
            let fatal = said().rfind(|line| line.starts_with("LLVM ERROR: "));
            // What a pass prints before a segmentation fault is no word on that.
            fatal
                .or_else(|| said().next_back().filter(|_| !status.contains("SEGV")))
                .map(fixed_start)
        });
        // A frame is its number, its file and, if that is exported, its function and offset.
        let frames =
            backtrace.lines().filter_map(|line| line.trim().split_once(' ').map(|it| it.1));
        let frames = frames.filter(|frame| frame.contains(' ') && !frame.starts_with("libc."));
        // Those of the pass managers depend on how the pipeline is nested.
        let frames = frames.take_while(|it| !is_of_manager(it)).take(FRAMES);
        let status = if status.starts_with(HANG) { HANG } else { status };
        let (reason, frames) = (reason.map(Into::into), frames.map(Into::into).collect());
        Self { status: status.into(), reason, frames }
    }

    pub(super) fn is_hang(&self) -> bool {
        self.status == HANG
    }

    /// For two releases, whose files, lines, offsets and parameters differ anyway.
    pub(super) fn resembles(&self, other: &Self) -> bool {
        fn outline(site: &CrashSite) -> (&str, Option<&str>, Option<&str>) {
            let reason = site.reason.as_deref();
            let reason = reason.map(|it| it.find("Assertion").map_or(it, |start| &it[start..]));
            let function = site.frames.first().and_then(|it| it.split([' ', '(']).nth(1));
            (&site.status, reason, function)
        }
        outline(self) == outline(other)
    }

    /// Leaves out the frames, for a crash whose stack differs from run to run.
    pub(super) fn without_frames(message: &str) -> Self {
        Self::of(message.split("\nBacktrace:\n").next().unwrap_or(message))
    }
}

fn is_of_manager(frame: &str) -> bool {
    let function = frame.split('(').next().unwrap_or(frame);
    ["PassManager", "Adaptor", "runPassPipeline"].iter().any(|it| function.contains(it))
}

#[test]
fn a_crash_is_known_by_its_reason_and_its_frames() {
    let site = |said: &str, frames: &str| {
        CrashSite::of(&format!("opt crashed (signal: 6 (SIGABRT))\n{said}\nBacktrace:\n{frames}"))
    };
    let frames = "  2 libc.so.6 abort + 2\n  3 libLLVM.so\n  4 libLLVM.so llvm::GVN::run() + 7";
    let first = site("LLVM ERROR: bad value %a\nRunning pass \"gvn\" on function \"f\"", frames);
    let nested = format!("{frames}\n  5 libLLVM.so llvm::PassManager<llvm::Function>::run() + 1");
    assert_eq!(first, site("LLVM ERROR: bad value %b", &nested));
    assert_ne!(first, site("LLVM ERROR: bad type %a", frames));
    assert_ne!(first, site("LLVM ERROR: bad value %a", &frames.replace("+ 7", "+ 9")));
    assert!(first.resembles(&site("LLVM ERROR: bad value %a", &frames.replace("+ 7", "+ 9"))));
    assert!(!first.resembles(&site("LLVM ERROR: bad value %a", &frames.replace("GVN", "DSE"))));
    let assertion = |line| site(&format!("opt: GVN.cpp:{line}: Assertion `V' failed."), frames);
    assert_ne!(assertion(10), assertion(20));
}
