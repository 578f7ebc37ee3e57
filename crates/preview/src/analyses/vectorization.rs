//! Asks the loop vectoriser about one loop, as the function stands.

use analysis::{Cfg, Dominators, Loops};
use db::Document;
use ir::{Block, Function, Name};
use rustc_hash::FxHashSet;
use toolchain::{Error, Limits, Opt, Remark, RemarkKind, Stage};

use super::target_flags;
use crate::no_change::is_optnone;
use crate::runner::Runner;
use crate::{PassRequest, remarks};

const PASS: &str = "loop-vectorize";
/// A remark of its own, and the start of each that gives a reason.
pub const NOT_VECTORIZED: &str = "loop not vectorized";

/// What the loop vectoriser says of one loop.
pub struct Vectorization {
    /// Those on the loop as a whole are on the line of its header.
    pub remarks: Vec<Remark>,
    /// The answer in a few sentences, which name the LLVM.
    pub summary: String,
}

/// A loop that holds no other. LLVM vectorises only those.
pub struct InnermostLoop {
    pub function: Name,
    /// With its `%`.
    header: String,
    /// Lines count from 1, as those of remarks do.
    header_line: u32,
    body_lines: FxHashSet<u32>,
    /// The branches that lead only to the header. LLVM puts a remark on the whole loop there.
    entry_lines: Vec<u32>,
}

pub fn innermost_loop_at(document: &Document, offset: u32) -> Option<InnermostLoop> {
    let item = document.item_at(offset);
    let parsed = document.parse(item);
    let function: &Function = parsed.function()?;
    let at = offset - item.span.start;
    let block = function.block_at(at).filter(|_| at < function.body_span.end)?;
    let cfg = Cfg::compute(function);
    let loops = Loops::compute(&cfg, &Dominators::compute(&cfg));
    let id = loops.innermost(block)?;
    if loops.iter().any(|other| loops.parent(other) == Some(id)) {
        return None;
    }
    let line = |offset| document.line_of(item.span.start + offset) + 1;
    let header = loops.header(id);
    let insts = loops.blocks(id).iter().flat_map(|&block| &function[block].insts);
    let is_entry =
        |from: &&Block| !loops.contains(id, **from) && function.successors(**from).count() == 1;
    let entries = cfg.predecessors(header).iter().filter(is_entry);
    let entries = entries.filter_map(|&from| function.terminator(from));
    Some(InnermostLoop {
        function: function.header.name,
        header: function.block_name(header),
        header_line: line(function[header].span.start),
        body_lines: insts.map(|&inst| line(function[inst].span.start)).collect(),
        entry_lines: entries.map(|inst| line(function[inst].span.start)).collect(),
    })
}

pub fn vectorization(
    document: &Document,
    subject: &InnermostLoop,
    opt: &Opt,
    limits: &Limits<'_>,
) -> Result<Vectorization, Error> {
    let InnermostLoop { function, header, .. } = subject;
    let flags = target_flags(document, opt, limits)?;
    let has_target = !flags.is_empty() || !document.module().triple().is_empty();
    let request = PassRequest {
        stages: &[Stage { pipeline: PASS.into(), flags }],
        function: Some(*function),
        opt: Some(opt),
        ..PassRequest::new(PASS, *limits)
    };
    let mut remarks = remarks::of(&Runner::new(&request, opt)?, document)?.ok_or_else(|| {
        Error::Refused(format!("@{function} is past the limit of 1 MiB for remarks"))
    })?;
    let has_placed_none = remarks.iter().any(|it| it.line == remarks::line_of(document, *function));
    for remark in remarks.iter_mut().filter(|it| subject.entry_lines.contains(&it.line)) {
        remark.line = subject.header_line;
    }
    remarks.retain(|it| it.line == subject.header_line || subject.body_lines.contains(&it.line));

    // Beside a reason, it says nothing.
    if remarks.iter().any(|it| it.message != NOT_VECTORIZED) {
        remarks.retain(|it| it.message != NOT_VECTORIZED);
    }

    let engine = opt.engine();
    let said = |is_wanted: fn(RemarkKind) -> bool| {
        let messages = remarks.iter().filter(|it| is_wanted(it.kind)).map(|it| &*it.message);
        let reasons = messages.filter(|it| *it != NOT_VECTORIZED);
        reasons
            .map(|it| it.trim_start_matches(NOT_VECTORIZED).trim_start_matches(": "))
            .collect::<Vec<_>>()
            .join("; ")
    };
    let (done, reasons) =
        (said(|it| it == RemarkKind::Passed), said(|it| it != RemarkKind::Passed));
    let mut summary = if done.starts_with("vectorized") {
        format!("{engine} does vectorise the loop {header} as it stands: {done}")
    } else if !reasons.is_empty() {
        format!("{engine} does not vectorise the loop {header}: {reasons}")
    } else if !remarks.is_empty() {
        format!("{engine} does not vectorise the loop {header}, and gives no reason")
    } else if is_optnone(document.module(), *function) {
        format!("@{function} is `optnone`, so {engine} does not look at its loops")
    } else if has_placed_none {
        format!(
            "{engine} rewrites calls in @{function} as it reads them, so its remarks cannot be \
             told apart by loop. A preview of {PASS} lists them all"
        )
    } else {
        format!("{engine} says nothing of the loop {header}")
    };
    summary = format!("{}.", summary.trim_end_matches('.'));
    if !has_target {
        summary +=
            " The file has no `target triple`, so LLVM's costs are those of no real machine.";
    }
    Ok(Vectorization { remarks, summary })
}
