//! `phiscope test --update`.

use std::io::{self, IsTerminal};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use db::Document;
use preview::plural::counted;
use preview::testing::{self, TestSettings};
use toolchain::Limits;

use super::on_line;
use crate::commands::Result;
use crate::source::Source;

/// While this is set there is nothing to clean up, and nothing else would notice Ctrl-C.
pub(super) static IS_ASKING: AtomicBool = AtomicBool::new(false);

/// Regenerates the CHECK lines of `source`, which the user calls `name`, and saves it.
pub(super) fn run(
    name: &str,
    path: &Path,
    source: &mut Source,
    settings: &TestSettings,
    has_consent: bool,
    limits: &Limits<'_>,
) -> Result<()> {
    let document = Document::new(source.text().into_owned());
    let update = testing::update(path, &document, None, settings, limits)?;
    for warning in &update.warnings {
        eprintln!("{name}: update_test_checks.py says: {warning}");
    }
    if update.edits.is_empty() {
        return Ok(());
    }
    let can_ask = io::stdin().is_terminal() && !has_consent;
    if !update.findings.is_empty() {
        eprintln!("{name}: the new CHECK lines would pin a wrong result of {}:", update.engine);
        update.findings.iter().for_each(|it| eprintln!("{}", on_line(name, "warning", it)));
        if can_ask && !ask("Write them anyway?")? {
            return Err("you declined".into());
        }
    }
    if update.written_by_hand > 0 && !has_consent {
        let lines = counted(update.written_by_hand as u64, "CHECK line");
        if !can_ask || !ask(&format!("{name}: replace {lines} that a person wrote?"))? {
            return Err(
                format!("that would replace {lines} that a person wrote; --yes allows it").into()
            );
        }
    }
    source.edit(update.edits.iter().map(|edit| (edit.span, &*edit.text)))?;
    source.save()?;
    eprintln!("Updated {name} with {}", update.engine);
    Ok(())
}

fn ask(question: &str) -> io::Result<bool> {
    eprint!("{question} [y/N] ");
    IS_ASKING.store(true, Ordering::Relaxed);
    let answer = io::stdin().lines().next().transpose();
    IS_ASKING.store(false, Ordering::Relaxed);
    Ok(answer?.is_some_and(|it| matches!(&*it.trim().to_lowercase(), "y" | "yes")))
}
