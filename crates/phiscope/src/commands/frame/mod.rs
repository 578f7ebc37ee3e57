//! `phiscope frame`.

mod choice;

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use db::Document;
use diagnostics::Diagnostic;
use preview::frames::{FrameConfirmation, FrameField, FrameReport, frames};
use serde_json::json;
use toolchain::{Limits, Opt};

use super::{Format, Outcome, Result, seconds};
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
    /// Only this coroutine, by its name in the IR or in the source
    #[arg(long, value_name = "F")]
    function: Option<String>,
    /// Ask this opt too, by path or name, for its layout and for the size after default<O2>
    #[arg(long)]
    opt: Option<String>,
    /// How long opt may run
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    timeout: Duration,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub(super) fn run(arguments: Arguments) -> Result {
    let source = Source::read_with(&arguments.file, arguments.opt.as_deref())?;
    let document = Document::new(source.into_text());
    let file = arguments.file.display();
    let opt = arguments.opt.as_deref().map(|choice| Opt::find(Some(choice))).transpose()?;
    let mut reports = frames(&document, None);
    if reports.is_empty() {
        let has_errors = diagnostics::check(&document).iter().any(Diagnostic::is_error);
        let caveat =
            if has_errors { " that can be read: `phiscope check` shows its errors" } else { "" };
        if arguments.function.is_some() || has_errors {
            return Err(format!("{file} has no coroutines{caveat}").into());
        }
        eprintln!("phiscope: {file} has no coroutines");
    }
    let wanted = arguments.function.as_deref().map(|wanted| {
        let functions: Vec<_> = reports.iter().map(|report| report.function).collect();
        choice::choose(&functions, wanted).map_err(|why| format!("{file} {why}"))
    });
    let wanted = wanted.transpose()?;
    if let Some(opt) = opt.filter(|_| reports.iter().any(|report| !report.is_split)) {
        let limits = Limits { timeout: arguments.timeout, cancel: &AtomicBool::new(false) };
        reports = frames(&document, Some(&FrameConfirmation::run(&document, &opt, &limits)?));
    }
    reports.retain(|report| wanted.as_ref().is_none_or(|it| it.contains(&report.function)));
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
        "source_name": ide::demangle(report.function),
        "engine": report.engine,
        "source": report.source,
        "size": layout.map(|layout| layout.size),
        "optimized_size": report.optimized_size,
        "align": layout.map(|layout| layout.align),
        "fields": fields.collect::<Vec<_>>(),
        "suspends": suspends.collect::<Vec<_>>(),
    })
}

pub(crate) fn print(report: &FrameReport, separator: &str, out: &mut impl Write) -> io::Result<()> {
    let summary = report.headline().map(|headline| format!(": {headline}"));
    writeln!(out, "{separator}@{}{}", report.function, summary.unwrap_or_default())?;
    if let Some(source_name) = ide::demangle(report.function) {
        writeln!(out, "  {source_name}")?;
    }
    let fields = report.layout.iter().flat_map(|layout| &layout.fields).map(|field| {
        let (offset, size) = (field.offset.to_string(), field.size.to_string());
        [offset, size, field.short_type(), field.label(), field.reason.clone()]
    });
    let mut rows: Vec<_> = fields.collect();
    if !rows.is_empty() {
        rows.insert(0, ["Offset", "Size", "Type", "Name", "Why"].map(String::from));
    }
    // One long name must not push every reason off the screen.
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
