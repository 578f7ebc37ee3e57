//! Reads the results that `lit -a` prints as each test ends.

use std::time::Duration;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LitResult {
    pub code: LitCode,
    /// The commands that ran with what they printed, or else why none did.
    pub output: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LitCode {
    Pass,
    Fail,
    /// It failed, as its `XFAIL` line expects.
    Xfail,
    /// It passed, against its `XFAIL` line.
    Xpass,
    Unsupported,
    /// lit could not make out the test. It counts as a failure.
    Unresolved,
    Timeout,
}

const CODES: [(&str, LitCode); 8] = [
    ("PASS", LitCode::Pass),
    ("FLAKYPASS", LitCode::Pass),
    ("FAIL", LitCode::Fail),
    ("XFAIL", LitCode::Xfail),
    ("XPASS", LitCode::Xpass),
    ("UNSUPPORTED", LitCode::Unsupported),
    ("UNRESOLVED", LitCode::Unresolved),
    ("TIMEOUT", LitCode::Timeout),
];

/// It closes a test's output, and opens that of one that failed.
const STARS: &str = "********************";

/// Of a longer output the end is kept, since the failing command is the last.
const MOST_OUTPUT: usize = 4 << 20;

impl LitResult {
    pub(super) fn timed_out(limit: Duration) -> Self {
        let output = format!("The test timed out after {} s, and was stopped", limit.as_secs_f64());
        Self { code: LitCode::Timeout, output }
    }
}

#[derive(Default)]
pub(super) struct Reader {
    /// The start of a line whose end has not come yet.
    partial: Vec<u8>,
    open: Option<(String, LitResult)>,
}

impl Reader {
    /// The tests that end in `bytes`, each with its path in its suite.
    pub(super) fn read(&mut self, bytes: &[u8]) -> Vec<(String, LitResult)> {
        let mut ended = Vec::new();
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.partial
                .extend(&piece[..piece.len().min(MOST_OUTPUT.saturating_sub(self.partial.len()))]);
            if !piece.ends_with(b"\n") {
                continue;
            }
            let bytes = std::mem::take(&mut self.partial);
            let line = String::from_utf8_lossy(&bytes);
            let line = line.trim_end_matches(['\n', '\r']);
            match &mut self.open {
                None => self.open = heading(line),
                Some(_) if line == STARS => ended.extend(self.open.take()),
                Some((_, result)) if result.output.is_empty() && line.starts_with(STARS) => {}
                Some((_, LitResult { output, .. })) => {
                    if output.len() > MOST_OUTPUT {
                        output.replace_range(..output.ceil_char_boundary(MOST_OUTPUT / 2), "…");
                    }
                    output.extend([line, "\n"]);
                }
            }
        }
        ended
    }
}

/// `FAIL: suite :: folder/test.ll (3 of 7)`.
fn heading(line: &str) -> Option<(String, LitResult)> {
    let (word, rest) = line.split_once(": ")?;
    let &(_, code) = CODES.iter().find(|(known, _)| *known == word)?;
    let name = rest.split_once(" :: ")?.1.rsplit_once(" (")?.0;
    Some((name.into(), LitResult { code, output: String::new() }))
}

/// Why `lit` gave no result for a test, from its standard error.
pub(super) fn why_not_run(stderr: &str) -> String {
    let last = stderr.lines().rfind(|line| !line.trim().is_empty()).unwrap_or_default();
    if stderr.contains("unable to parse config file") {
        format!(
            "lit cannot load the suite's configuration ({last}). A suite of LLVM's needs the \
             `llvm-lit` of its build: choose that build's opt."
        )
    } else if last.is_empty() || stderr.contains("contained no tests") {
        "its lit suite does not count it as a test".into()
    } else {
        format!("lit failed: {last}")
    }
}

#[test]
fn reads_results_in_any_pieces() {
    let printed = format!(
        "-- Testing: 2 tests --\nFAIL: a b :: x/é (1).ll (1 of 2)\r\n{STARS} TEST 'x' FAILED {STARS}\n\
         PASS: not :: a heading (1 of 1)\n{STARS}\nUNSUPPORTED: a :: y.ll (2 of 2)\nNeeds z\n{STARS}\n{STARS}\n"
    );
    let mut reader = Reader::default();
    let ended: Vec<_> = printed.as_bytes().chunks(3).flat_map(|it| reader.read(it)).collect();
    let ended: Vec<_> = ended.iter().map(|(name, it)| (&**name, it.code, &*it.output)).collect();
    let expected = [
        ("x/é (1).ll", LitCode::Fail, "PASS: not :: a heading (1 of 1)\n"),
        ("y.ll", LitCode::Unsupported, "Needs z\n"),
    ];
    assert_eq!(ended, expected);
}
