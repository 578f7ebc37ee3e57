//! `phiscope upgrade`.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;

use db::Document;
use diagnostics::MOST_DIAGNOSTICS;
use passes::upgrade::{Note, Upgrade, upgrade};
use serde_json::{Value, json};

use super::{Format, Outcome, Result};
use crate::source::Source;
use crate::{project, report, transcript};

const EXAMPLES: &str = "\
Examples:
  phiscope upgrade old.ll --llvm 22 --diff
  phiscope upgrade old.ll --llvm 22 --write
  clang-14 -S -emit-llvm -o - a.c | phiscope upgrade - --llvm 19 > a.ll

Exit status: 1 when the result still has something that the release rejects.";

/// Rewrite old IR for a later release of LLVM, and keep its comments, names and layout
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// The file, or `-` for standard input
    file: PathBuf,
    /// The release to upgrade to [default: that of the file or its phiscope.toml, or else 22]
    #[arg(long, value_name = "N", value_parser = ir::Releases::parse_target)]
    llvm: Option<u32>,
    /// Print a unified diff in place of the file
    #[arg(long, conflicts_with_all = ["write", "format"])]
    diff: bool,
    /// Replace the file, even if something is left to do by hand
    #[arg(long)]
    write: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub(super) fn run(arguments: Arguments) -> Result {
    let mut source =
        if arguments.write { Source::read_to_write } else { Source::read }(&arguments.file)?;
    let document = Document::new(source.text().into_owned());
    let file = arguments.file.to_string_lossy();
    let named = document.module().dialect().target();
    let release = project::target_for(&arguments.file, arguments.llvm.or(named))?;
    let release = release.unwrap_or(ir::Releases::CURRENT);
    if let Some(named) = named.filter(|&named| named > release) {
        return Err(format!("{file} is for LLVM {named}, and cannot go back to {release}").into());
    }
    let mut upgrade = upgrade(&document, release);
    let summary = upgrade.summary();
    diagnostics::cap(&mut upgrade.errors, MOST_DIAGNOSTICS);

    let edits = upgrade.edits.iter().map(|edit| (edit.span, &*edit.text));
    let is_json = arguments.format == Format::Json;
    if arguments.diff {
        let before = source.bytes().to_vec();
        source.edit(edits)?;
        io::stdout().write_all(&transcript::diff_of_bytes(&file, &before, source.bytes()))?;
    } else if arguments.write && !source.is_standard_input() {
        source.edit(edits)?;
        source.save()?;
    } else if !is_json {
        source.edit(edits)?;
        io::stdout().write_all(source.bytes())?;
    }
    if is_json {
        writeln!(io::stdout(), "{}", to_json(&file, &upgrade))?;
    } else {
        io::stdout().flush()?;
        let name = if arguments.write { &*file } else { &format!("{file} (upgraded)") };
        print_rest(name, &upgrade);
        eprintln!("{summary}");
    }
    Ok(if upgrade.errors.is_empty() { Outcome::Clean } else { Outcome::Faulty })
}

fn line(upgrade: &Upgrade, note: &Note) -> u32 {
    upgrade.result.line_of(note.offset) + 1
}

fn print_rest(name: &str, upgrade: &Upgrade) {
    // A compiler's output can have one note thousands of times.
    let mut lines: BTreeMap<&str, Vec<u32>> = BTreeMap::new();
    for note in &upgrade.notes {
        lines.entry(&note.message).or_default().push(line(upgrade, note));
    }
    lines.values_mut().for_each(Vec::dedup);
    let mut notes: Vec<_> = lines.into_iter().collect();
    notes.sort_by_key(|(_, lines)| lines[0]);
    let notes = notes.iter().map(|(message, lines)| {
        format!("{name}:{}: note: {message}{}\n", lines[0], repeats(&lines[1..]))
    });
    let color = report::wants_color(&io::stderr());
    let errors = upgrade.errors.iter().map(|it| report::human(name, &upgrade.result, it, color));
    eprint!("{}", notes.chain(errors).collect::<String>());
}

fn repeats(lines: &[u32]) -> String {
    const MOST_LISTED: usize = 10;
    let listed: Vec<_> = lines.iter().take(MOST_LISTED).map(u32::to_string).collect();
    match (lines.len(), listed.join(", ")) {
        (0, _) => String::new(),
        (1, line) => format!(" (also on line {line})"),
        (..=MOST_LISTED, listed) => format!(" (also on lines {listed})"),
        (count, listed) => format!(" (also on lines {listed} and {} more)", count - MOST_LISTED),
    }
}

fn to_json(file: &str, upgrade: &Upgrade) -> Value {
    let note = |it: &Note| json!({ "line": line(upgrade, it), "message": it.message });
    let errors = upgrade.errors.iter().map(|it| report::json(file, &upgrade.result, it));
    json!({
        "llvm": upgrade.release,
        "changed": !upgrade.edits.is_empty(),
        "output": upgrade.result.text(),
        "notes": upgrade.notes.iter().map(note).collect::<Value>(),
        "errors": errors.collect::<Value>(),
    })
}
