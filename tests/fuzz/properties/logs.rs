//! Compilers' logs.

use std::io::BufReader;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use preview::{LogRequest, Step};
use toolchain::{Error, Limits};

use crate::as_saved_on_windows;

/// Each step has a change or a crash, and its findings lie in its text. The steps do not depend on
/// line ends, or on how the log arrives.
pub fn log(log: &[u8]) {
    let whole = steps(log, log.len().max(1));
    let other = str::from_utf8(log).ok().and_then(as_saved_on_windows);
    assert_eq!(steps(other.as_ref().map_or(log, |it| it.as_bytes()), 7), whole);
}

/// The title and texts of each step. Verdicts depend on the time that they get.
fn steps(log: &[u8], bytes_per_read: usize) -> Result<Vec<[String; 3]>, Error> {
    let limits = Limits { timeout: Duration::from_millis(1), cancel: &AtomicBool::new(false) };
    let request = LogRequest { function: None, opt: None, limits, progress: &|_| {} };
    let log = preview::steps_in_log(BufReader::with_capacity(bytes_per_read, log), &request)?;
    assert_eq!(log.blamed().is_some(), log.summary().contains("is the first with a finding"));
    let step = |index| {
        let step = log.step(index).unwrap();
        let title = step.title();
        let Step { pass, change, .. } = step;
        let has_crashed = change.findings.iter().any(|it| it.code == "pass-crashed");
        assert!(has_crashed || !(change.before.is_empty() && change.after.is_empty()), "{pass}");
        assert!(change.findings.iter().all(|it| change.after.get(it.span.range()).is_some()));
        [title, change.before, change.after]
    };
    Ok((0..log.steps.len()).map(step).collect())
}
