//! `phiscope reduce`, and the test that it gives `llvm-reduce`.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use db::Document;
use indicatif::{ProgressBar, ProgressStyle};
use preview::reduce::{self, Options, Progress};
use preview::{PassRequest, Proving};
use serde_json::json;
use toolchain::{Limits, OptSettings};

use super::proofs::ProofArguments;
use super::{Format, Outcome, Result, seconds};
use crate::source::Source;

const EXAMPLES: &str = "\
Examples:
  phiscope reduce big.ll --pass 'default<O2>' --opt opt-22 > reduced.ll
  phiscope reduce big.ll --pass sroa,gvn --function f --report > report.md

Ctrl-C prints the smallest case so far. The exit status is 1 when there is nothing to reduce.";

/// The bounds of the default for one run of opt. A run that is cut short counts as a hang.
const OPT_TIMEOUT: (Duration, Duration) = (Duration::from_secs(5), Duration::from_secs(30));
/// Where there is no terminal, a line tells of progress at most this often.
const LOG_INTERVAL: Duration = Duration::from_secs(10);

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Reduce a crash or a miscompile to the guilty pass and a small input
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// The file, or `-` for standard input. It is never changed
    file: PathBuf,
    /// The built-in pass, or the pipeline for opt, that has the finding
    #[arg(long, value_name = "P")]
    pass: String,
    /// Look for the finding only in this function
    #[arg(long, value_name = "F")]
    function: Option<String>,
    /// Reduce a finding with this code, such as behavior-changed [default: the gravest]
    #[arg(long, value_parser = known_code)]
    code: Option<String>,
    /// Print a report in Markdown for LLVM's issue tracker
    #[arg(long)]
    report: bool,
    /// The opt to run, a path or a name on PATH. llvm-reduce is that of the same LLVM
    #[arg(long)]
    opt: Option<String>,
    /// Give opt this argument too, such as a plugin to load
    #[arg(long, value_name = "ARGUMENT", allow_hyphen_values = true)]
    opt_argument: Vec<String>,
    /// Take `optnone` off first, so that opt does not skip those functions
    #[arg(long)]
    ignore_optnone: bool,
    /// After this time, stop with the smallest case so far
    #[arg(long, value_name = "SECONDS", default_value = "600", value_parser = seconds)]
    timeout: Duration,
    /// The time limit for one run of opt, for each 4 MB of its input [default: that of --timeout, but from 5 to 30]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    opt_timeout: Option<Duration>,
    #[command(flatten)]
    proofs: ProofArguments,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

/// The test of llvm-reduce: exits with 0 if a running `phiscope reduce` takes the candidate
#[derive(clap::Args)]
pub(crate) struct TestArguments {
    folder: PathBuf,
    candidate: PathBuf,
}

pub(super) fn run(arguments: Arguments) -> Result {
    let document = Document::new(
        Source::read_with(&arguments.file, arguments.opt.as_deref())?.into_escaped_text(),
    );
    // A second signal ends us at once.
    ctrlc::set_handler(|| {
        if INTERRUPTED.swap(true, Ordering::Relaxed) {
            std::process::exit(130);
        }
    })?;
    let function = arguments.function.as_deref().map(|it| preview::function_named(&document, it));
    let timeout =
        arguments.opt_timeout.unwrap_or(arguments.timeout.clamp(OPT_TIMEOUT.0, OPT_TIMEOUT.1));
    let limits = Limits { timeout, cancel: &INTERRUPTED };
    let settings =
        OptSettings { opt: arguments.opt, arguments: arguments.opt_argument, folder: None };
    let uses_opt = settings.opt.is_some() || passes::find(&arguments.pass).is_none();
    let opt =
        uses_opt.then(|| preview::opt_for(&document, function, &settings, &limits)).transpose()?;
    let request = PassRequest {
        ignore_optnone: arguments.ignore_optnone,
        function,
        opt: opt.as_ref(),
        ..PassRequest::new(&arguments.pass, limits)
    };
    let (solver, display) = (arguments.proofs.solver()?, Display::new());
    let options = Options {
        code: arguments.code.as_deref(),
        proving: Proving {
            unroll: arguments.proofs.unroll,
            solver: solver.as_ref(),
            ..Proving::default()
        },
        time_limit: arguments.timeout,
        settings: &settings,
        phiscope: &std::env::current_exe()?,
        progress: &|progress| display.show(progress),
    };
    let reduction = reduce::reduce(&document, &request, &options);
    display.bar.finish_and_clear();
    let Some(reduction) = reduction? else {
        let engine = request.engine();
        if arguments.format == Format::Json {
            let json = json!({ "output": null, "pass": null, "code": null, "engine": engine });
            writeln!(io::stdout(), "{json}")?;
        }
        let finding = arguments.code.as_deref().unwrap_or("finding");
        let hint = if uses_opt { "" } else { " With --opt, LLVM's pass runs in its place." };
        eprintln!("Nothing to reduce: {} ({engine}) gives no {finding}.{hint}", arguments.pass);
        // That is no clean bill: some functions may not have been checked.
        if let Ok(mut preview) = preview::run(&document, &request)
            && preview.prove(&options.proving, &limits).is_ok()
        {
            eprintln!("`phiscope pass` gives the verdict: {}.", preview.summary());
        }
        return Ok(Outcome::Faulty);
    };
    // The next signal only cuts the report short.
    INTERRUPTED.store(false, Ordering::Relaxed);
    let report = arguments.report.then(|| reduction.report(&limits));
    match arguments.format {
        Format::Human => {
            io::stdout().write_all(report.as_ref().unwrap_or(&reduction.output).as_bytes())?
        }
        Format::Json => {
            let mut json = json!({
                "output": reduction.output,
                "pass": reduction.pass,
                "code": reduction.code,
                "engine": reduction.engine,
                "message": reduction.message,
                "command": reduction.command,
                "summary": reduction.summary(),
                "finished": reduction.end == reduce::End::Finished,
            });
            if let Some(report) = report {
                json["report"] = report.into();
            }
            writeln!(io::stdout(), "{json}")?;
        }
    }
    eprintln!("{}\n  {}", reduction.summary(), reduction.message.replace('\n', "\n  "));
    eprintln!("To repeat it: {}", reduction.command);
    Ok(Outcome::Clean)
}

pub(super) fn test(TestArguments { folder, candidate }: TestArguments) -> Result {
    let is_interesting = toolchain::ask_about_candidate(&folder, &candidate)?;
    Ok(if is_interesting { Outcome::Clean } else { Outcome::Faulty })
}

fn known_code(code: &str) -> std::result::Result<String, &'static str> {
    let rule = diagnostics::Rule::named(code);
    rule.map(|it| it.code.into()).ok_or("no finding is called so; `phiscope explain` lists them")
}

/// A spinner on a terminal, and now and then a line elsewhere.
struct Display {
    bar: ProgressBar,
    last_line: Mutex<Option<(Progress, Instant)>>,
}

impl Display {
    fn new() -> Self {
        let style = ProgressStyle::with_template("{spinner} {msg}, {elapsed}");
        let bar = ProgressBar::new_spinner().with_style(style.expect("the template is valid"));
        bar.enable_steady_tick(Duration::from_millis(100));
        Self { bar, last_line: Mutex::new(None) }
    }

    fn show(&self, progress: Progress) {
        if io::stderr().is_terminal() {
            return self.bar.set_message(progress.to_string());
        }
        let mut last_line = self.last_line.lock().expect("nothing panics with the lock");
        let is_due = last_line.is_none_or(|(last, time)| {
            let is_new_step = std::mem::discriminant(&last) != std::mem::discriminant(&progress);
            is_new_step || last != progress && time.elapsed() > LOG_INTERVAL
        });
        if is_due {
            eprintln!("{progress}");
            *last_line = Some((progress, Instant::now()));
        }
    }
}
