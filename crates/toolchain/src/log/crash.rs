//! The report with which a crash ends a compiler's dumps.

use crate::report;

/// The innermost pass manager and its helpers stand between a pass and the frames above it.
const NOT_PASSES: &[&str] = &["PassManager", "Adaptor", "PassModel", "Analysis", "Wrapper"];

pub struct Crash {
    /// The useful lines of the report.
    pub message: String,
    /// The pass that was running, if the report shows it.
    pub pass: Option<String>,
    /// The function that it was running on, without `@`.
    pub function: Option<String>,
}

impl Crash {
    pub(super) fn read(report: &str) -> Self {
        let (named, function) = report::running_pass(report);
        let pass = named.or_else(|| report.lines().find_map(pass_of_frame).map(Into::into));
        Self { message: report::crash_lines(report).join("\n"), pass, function }
    }
}

/// Whether LLVM, clang, rustc or a shell says with this line that the compiler died.
pub(super) fn is_announced_by(line: &str) -> bool {
    let starts = [
        "Stack dump:",
        "LLVM ERROR: ",
        "rustc-LLVM ERROR: ",
        "fatal error: error in backend",
        "error: rustc interrupted by SIG",
        "UNREACHABLE executed",
        "Segmentation fault",
    ];
    // A warning quotes source code behind a line number, or indents it.
    !line.starts_with(' ')
        && (starts.iter().any(|it| line.starts_with(it))
            || line.contains("PLEASE submit a bug report")
            || line.contains("error: unable to execute command: ")
            || line.contains(": Assertion `") && line.ends_with("' failed."))
}

/// The class in a frame such as `#9 0x7f01 llvm::GVNPass::run(llvm::Function&, …)`. Before LLVM 19,
/// only the backtrace tells which pass of the new pass manager was running.
fn pass_of_frame(line: &str) -> Option<&str> {
    let (callee, parameters) = line.split_once("::run(llvm::")?;
    let class = callee.rsplit(' ').next()?.trim_start_matches("llvm::");
    let is_pass = parameters.contains("AnalysisManager<")
        && !callee.contains('<')
        && !NOT_PASSES.iter().any(|it| class.contains(it));
    is_pass.then_some(class)
}
