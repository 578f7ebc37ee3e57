//! Asks the passes what they did and what they missed.
//!
//! LLVM places a remark by debug location. So the pass runs once more, on a copy whose locations are
//! the lines of the IR itself.

use std::fmt::Write;

use db::Document;
use edit::Edit;
use edit::text::names::FreshSymbols;
use ir::{FileSpan, Function, Name, Symbol};
use rustc_hash::FxHashSet;
use toolchain::{Error, Remark};

use crate::Note;
use crate::merge::name_in_opt;
use crate::runner::Runner;

/// The extra run is not worth its time for more text than this.
const LONGEST_INPUT: usize = 1 << 20;
const MOST_REMARKS: usize = 1000;

/// A run that fails here gives none: the result has been judged already.
pub(crate) fn collect(runner: &Runner<'_>, document: &Document) -> Result<Vec<Note>, Error> {
    match of(runner, document) {
        Ok(Some(remarks)) => Ok(remarks.into_iter().take(MOST_REMARKS).map(Note::Remark).collect()),
        Ok(None) => Ok(vec![Note::RemarksSkipped]),
        Err(Error::Cancelled) => Err(Error::Cancelled),
        Err(_) => Ok(Vec::new()),
    }
}

/// In the order of their lines. `None` if the input is too long.
pub(crate) fn of(runner: &Runner<'_>, document: &Document) -> Result<Option<Vec<Remark>>, Error> {
    let chosen = runner.request.function;
    let is_long = chosen.is_none() && document.len() as usize > LONGEST_INPUT;
    let input = (!is_long).then(|| runner.input(document));
    let Some(input) = input.filter(|it| it.unanchored().len() <= LONGEST_INPUT) else {
        return Ok(None);
    };
    let stripped = runner.print(input.unanchored(), &["-strip-debug"])?.module;
    let located = with_lines_of(document, &Document::new(stripped));
    let mut remarks =
        runner.opt.remarks(&runner.prepared(&located), &runner.stages, runner.limits())?;
    let chosen = chosen.map(name_in_opt);
    let mut seen = FxHashSet::default();
    remarks.retain(|it| {
        chosen.as_ref().is_none_or(|name| *name == it.function) && seen.insert(it.clone())
    });
    for remark in remarks.iter_mut().filter(|remark| remark.line == 0) {
        remark.line = line_of(document, Name::new(&ir::escape(remark.function.as_bytes())));
    }
    remarks.sort_by_key(|remark| remark.line);
    Ok(Some(remarks))
}

/// Where a remark stands that has no place within `function`.
pub(crate) fn line_of(document: &Document, function: Name) -> u32 {
    document.line_of(crate::place_of(document, Some(function)).start) + 1
}

/// `printed`, which is opt's print of `document` without debug information, with each instruction
/// located at its line in `document`.
fn with_lines_of(document: &Document, printed: &Document) -> String {
    let mut fresh = FreshSymbols::new(printed);
    let (file, unit, version) = (fresh.metadata(), fresh.metadata(), fresh.metadata());
    let mut nodes = format!(
        "\n!llvm.dbg.cu = !{{!{unit}}}\n!{file} = !DIFile(filename: \"ir\", directory: \"\")\n\
         !{unit} = distinct !DICompileUnit(language: DW_LANG_C, file: !{file}, emissionKind: NoDebug)\n"
    );
    if printed.items_containing("!\"Debug Info Version\"").is_empty() {
        _ = writeln!(nodes, "!llvm.module.flags = !{{!{version}}}");
        _ = writeln!(nodes, "!{version} = !{{i32 2, !\"Debug Info Version\", i32 3}}");
    }
    let mut edits = Vec::new();
    for item in printed.functions() {
        let parsed = printed.parse(item);
        let Some(function) = parsed.function() else { continue };
        let Some((line, lines)) = lines_in(document, function) else { continue };
        let scope = fresh.metadata();
        _ = writeln!(
            nodes,
            "!{scope} = distinct !DISubprogram(name: \"function\", file: !{file}, line: {line}, \
             type: !DISubroutineType(types: !{{}}), spFlags: DISPFlagDefinition, unit: !{unit})"
        );
        let at = |offset| FileSpan::empty(item.span.start + offset);
        edits.push(Edit::new(at(function.body_span.start), format!("!dbg !{scope} ")));
        edits.extend(function.insts().zip(lines).map(|(inst, line)| {
            Edit::new(
                at(function[inst].span.end),
                format!(", !dbg !DILocation(line: {line}, scope: !{scope})"),
            )
        }));
    }
    Edit::apply(&printed.text(), &edits) + &nodes
}

/// The line of the function in `document`, and that of each instruction of `printed`. Where reading
/// has added or removed some, as in upgrading an intrinsic, all get the function's line.
fn lines_in(document: &Document, printed: &Function) -> Option<(u32, Vec<u32>)> {
    let item = document.definition(Symbol::Global(printed.header.name))?;
    let parsed = document.parse(item);
    let function = parsed.function()?;
    let line = |offset| document.line_of(item.span.start + offset) + 1;
    let code = function.insts().filter(|&inst| !function.is_debug(inst));
    let lines: Vec<_> = code.map(|inst| line(function[inst].span.start)).collect();
    let (own, count) = (line(function.header.name_span.start), printed.insts().count());
    Some((own, if lines.len() == count { lines } else { vec![own; count] }))
}
