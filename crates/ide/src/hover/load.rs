//! What is known of a load before its block: the part of a hover that explains load PRE.

use analysis::{Blocker, Cfg, Loads, Source};
use ir::{Inst, Opcode};

use super::Site;
use crate::markdown::{Markdown, code};

const MAX_ROWS: usize = 16;
const MAX_SOURCES: usize = 3;

pub(super) fn hover(site: &Site<'_>, out: &mut Markdown) {
    let function = site.function;
    let Some(load) = site.inst.filter(|&inst| function[inst].opcode == Opcode::Load) else {
        return;
    };
    let cfg = Cfg::compute(function);
    let Some(found) = Loads::new(site.module, function, &cfg).availability(load) else { return };
    let predecessors = found.predecessors();
    if predecessors.is_empty() {
        match found.outcome() {
            Ok(sources) => out.paragraph(&format!("Redundant: {}.", available(site, &sources))),
            Err(blocker @ Blocker::Clobber(_)) => {
                out.paragraph(&format!("Its value is {}.", blocked(site, blocker)));
            }
            Err(_) => {}
        }
        return;
    }
    let rows = predecessors.iter().take(MAX_ROWS).map(|from| {
        let address = from.address.map(|address| code(address.display(site.module, function)));
        let state = match &from.outcome {
            Ok(sources) => available(site, sources),
            Err(blocker) => blocked(site, *blocker),
        };
        [code(function.block_name(from.block)), address.unwrap_or_else(|| "none".into()), state]
    });
    out.table(["From", "Address there", "Value"], rows);
    if predecessors.len() > MAX_ROWS {
        out.paragraph(&format!("And {} more predecessors.", predecessors.len() - MAX_ROWS));
    }
}

fn available(site: &Site<'_>, sources: &[Source]) -> String {
    let named = sources.iter().take(MAX_SOURCES).map(|source| describe(site, source.inst));
    let more = if sources.len() > MAX_SOURCES { " and others" } else { "" };
    format!("available from {}{more}", named.collect::<Vec<_>>().join(", "))
}

fn blocked(site: &Site<'_>, blocker: Blocker) -> String {
    match blocker {
        Blocker::Clobber(inst) => format!("possibly overwritten by {}", describe(site, inst)),
        Blocker::Entry => "not loaded or stored on the way from the entry".into(),
        Blocker::Untranslatable(inst) => {
            format!("unknown: the address depends on {}", describe(site, inst))
        }
        Blocker::OtherAddress(block) => format!(
            "unknown: {} is reached again with another address",
            code(site.function.block_name(block))
        ),
        Blocker::TooFar => "unknown: the search reached its limit".into(),
    }
}

fn describe(site: &Site<'_>, inst: Inst) -> String {
    let data = &site.function[inst];
    let line = site.document.line_of(site.start + data.span.start) + 1;
    format!("the {} on line {line}", code(data.opcode))
}
