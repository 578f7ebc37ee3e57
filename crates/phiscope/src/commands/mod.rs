//! The subcommands, one file each.

mod cfg;
mod check;
mod completions;
mod diff;
mod explain;
mod extract;
mod fmt;
pub(crate) mod frame;
mod pass;
mod proofs;
mod reduce;
mod selection;
mod serve;
mod steps;
mod test;
mod upgrade;

use std::io::{self, IsTerminal};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

/// How a command that could run ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Outcome {
    /// Exit status 0.
    Clean,
    /// Exit status 1: the IR has an error, or a pass broke it.
    Faulty,
}

/// For the commands that have no report but these two.
#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Format {
    #[default]
    Human,
    Json,
}

/// An error is why the command could not run: it is printed, and the exit status is 2.
pub(crate) type Result<T = Outcome> =
    std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Lsp(serve::Arguments),
    Check(check::Arguments),
    Fmt(fmt::Arguments),
    Upgrade(upgrade::Arguments),
    Pass(pass::Arguments),
    Steps(steps::Arguments),
    Diff(diff::Arguments),
    Test(test::Arguments),
    Extract(extract::Arguments),
    Reduce(reduce::Arguments),
    #[command(name = toolchain::REDUCE_TEST_COMMAND, hide = true)]
    ReduceTest(reduce::TestArguments),
    Frame(frame::Arguments),
    Cfg(cfg::Arguments),
    Explain(explain::Arguments),
    Completions(completions::Arguments),
}

impl Command {
    pub(crate) fn run(self) -> Result {
        match self {
            Self::Lsp(arguments) => serve::run(arguments),
            Self::Frame(arguments) => frame::run(arguments),
            Self::Check(arguments) => check::run(arguments),
            Self::Fmt(arguments) => fmt::run(arguments),
            Self::Upgrade(arguments) => upgrade::run(arguments),
            Self::Pass(arguments) => pass::run(arguments),
            Self::Steps(arguments) => steps::run(arguments),
            Self::Diff(arguments) => diff::run(arguments),
            Self::Test(arguments) => test::run(arguments),
            Self::Extract(arguments) => extract::run(arguments),
            Self::Reduce(arguments) => reduce::run(arguments),
            Self::ReduceTest(arguments) => reduce::test(arguments),
            Self::Cfg(arguments) => cfg::run(arguments),
            Self::Explain(arguments) => explain::run(arguments),
            Self::Completions(arguments) => completions::run(arguments),
        }
    }
}

fn seconds(text: &str) -> Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

/// It draws only on a terminal.
fn progress_bar(activity: &str, count: usize, units: &str) -> ProgressBar {
    if !io::stderr().is_terminal() {
        return ProgressBar::hidden();
    }
    let template = format!("{{spinner}} {activity}: {{pos}}/{{len}} {units}, {{elapsed}}");
    let style = ProgressStyle::with_template(&template).expect("the template is valid");
    let bar = ProgressBar::new(count as u64).with_style(style);
    bar.enable_steady_tick(Duration::from_millis(100));
    bar
}
