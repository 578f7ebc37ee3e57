//! `phiscope frame`.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use db::Document;
use preview::frames::{FrameConfirmation, FrameField, FrameReport};
use serde_json::json;
use toolchain::{Limits, Opt};

use super::{Outcome, Result, seconds};
use crate::source::Source;

/// Print the frames of coroutines: what each slot holds, and why
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  phiscope frame coroutine.ll
  phiscope frame coroutine.ll --function squares --opt opt-22 --format json")]
pub(crate) struct Arguments {
    /// The file, or - for standard input
    file: PathBuf,
    /// Only this coroutine, named without @
    #[arg(long, value_name = "F")]
    function: Option<String>,
    /// Ask this opt too, by path or name; its answer counts where the two differ
    #[arg(long)]
    opt: Option<String>,
    /// How long opt may run
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    timeout: Duration,
    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Human,
    Json,
}

pub(super) fn run(arguments: Arguments) -> Result {
    let document = Document::new(Source::read(&arguments.file)?.into_text());
    let confirmation = arguments.opt.as_deref().map(|choice| {
        let limits = Limits { timeout: arguments.timeout, cancel: &AtomicBool::new(false) };
        FrameConfirmation::run(&document, &Opt::find(Some(choice))?, &limits)
    });
    let mut reports = preview::frames::frames(&document, confirmation.transpose()?.as_ref());
    if let Some(wanted) = &arguments.function {
        let wanted = preview::function_named(&document, wanted);
        reports.retain(|report| report.function == wanted);
        if reports.is_empty() {
            return Err(format!("{} has no coroutine @{wanted}", arguments.file.display()).into());
        }
    }
    if reports.is_empty() {
        eprintln!("phiscope: {} has no coroutines", arguments.file.display());
    }
    let mut out = BufWriter::new(io::stdout().lock());
    for (index, report) in reports.iter().enumerate() {
        match arguments.format {
            Format::Json => writeln!(out, "{}", to_json(report))?,
            Format::Human => print(report, if index == 0 { "" } else { "\n" }, &mut out)?,
        }
    }
    out.flush()?;
    Ok(Outcome::Clean)
}

fn plain_name(report: &FrameReport) -> String {
    let name = report.function;
    name.number().map_or_else(|| name.as_str().to_owned(), |number| number.to_string())
}

fn to_json(report: &FrameReport) -> serde_json::Value {
    let layout = report.layout.as_ref();
    let fields = layout.into_iter().flat_map(|layout| &layout.fields).map(|field| {
        let FrameField { offset, size, ty, names, reason, .. } = field;
        let name = field.variable.clone().unwrap_or_else(|| field.label());
        json!({ "offset": offset, "size": size, "name": name, "values": names, "type": ty, "reason": reason })
    });
    let suspends = report.suspends.iter().map(|(line, live)| json!({ "line": line, "live": live }));
    json!({
        "function": plain_name(report),
        "engine": report.engine,
        "source": report.source,
        "size": layout.map(|layout| layout.size),
        "align": layout.map(|layout| layout.align),
        "fields": fields.collect::<Vec<_>>(),
        "suspends": suspends.collect::<Vec<_>>(),
    })
}

fn print(report: &FrameReport, separator: &str, out: &mut impl Write) -> io::Result<()> {
    let summary = report.layout.as_ref().map(|layout| format!(": {}", layout.summary()));
    writeln!(out, "{separator}@{}{}", report.function, summary.unwrap_or_default())?;
    let fields = report.layout.iter().flat_map(|layout| &layout.fields).map(|field| {
        let (offset, size) = (field.offset.to_string(), field.size.to_string());
        [offset, size, field.ty.clone(), field.label(), field.reason.clone()]
    });
    let mut rows: Vec<_> = fields.collect();
    if !rows.is_empty() {
        rows.insert(0, ["Offset", "Size", "Type", "Name", "Why"].map(String::from));
    }
    // One long type must not push every reason off the screen.
    let [offsets, sizes, types, names] = [0, 1, 2, 3].map(|column| {
        rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(40)
    });
    for [offset, size, ty, name, why] in rows {
        let row =
            format!("  {offset:>offsets$}  {size:>sizes$}  {ty:types$}  {name:names$}  {why}");
        writeln!(out, "{}", row.trim_end())?;
    }
    for (line, live) in &report.suspends {
        let live = if live.is_empty() { "nothing".to_owned() } else { live.join(", ") };
        writeln!(out, "  Across the suspend at line {line}: {live}")?;
    }
    writeln!(out, "  {}", report.source)
}
