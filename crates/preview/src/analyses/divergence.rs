//! Reads what uniformity analysis prints, or divergence analysis before it. Both list the function,
//! and put `DIVERGENT:` before each parameter and instruction that may differ between threads.

use db::Document;
use ir::{Architecture, Inst, Opcode, Target};
use toolchain::{Error, Opt};

use super::{Annotation, Annotations, Subject, section};
use crate::merge::tokens;
use crate::plural::counted;

const MARK: &str = "DIVERGENT:";

/// For a target that it has no model of, LLVM calls everything uniform. On a GPU, the parameter of
/// a function that is no kernel is divergent, so this one tells the two apart.
pub(super) const PROBE: &str =
    "\ndefine i32 @phiscope.probe(i32 %parameter) {\n  ret i32 %parameter\n}\n";

/// Whether the file's triple, or one on a RUN line at its top, is one whose divergence LLVM models.
pub fn is_for_gpu(document: &Document) -> bool {
    let is_gpu = |triple: &str| {
        use Architecture::{AmdGcn, Nvptx32, Nvptx64};
        Target::parse(triple)
            .is_some_and(|it| matches!(it.architecture, AmdGcn | Nvptx32 | Nvptx64))
    };
    let head = document.head();
    let mut on_run_lines = head.split("-mtriple").skip(1).filter_map(|rest| {
        rest.trim_start_matches(['=', ' ', '"', '\'']).split(['-', ' ', '"', '\'']).next()
    });
    is_gpu(document.module().triple()) || on_run_lines.any(is_gpu)
}

pub(super) fn check_target(printed: &str, document: &Document, opt: &Opt) -> Result<(), Error> {
    let probe = section(printed, "phiscope.probe").unwrap_or_default();
    if probe.iter().any(|line| line.contains(MARK)) {
        return Ok(());
    }
    let target = match document.module().triple() {
        "" => "a file with no `target triple`".into(),
        triple => format!("the target {triple}"),
    };
    Err(Error::Refused(format!(
        "{} knows of no divergence for {target}, and would call every value uniform. It takes a \
         triple such as amdgcn-amd-amdhsa or nvptx64-nvidia-cuda, and an LLVM built for that target",
        opt.engine()
    )))
}

pub(super) fn read(
    lines: &[String],
    subject: &Subject<'_>,
    opt: &Opt,
) -> Result<Annotations, Error> {
    let (function, engine) = (subject.function, opt.engine());
    let name = function.header.name;
    let annotation = |offset, label: &str, details: &str| Annotation {
        offset,
        label: label.into(),
        details: details.into(),
    };
    let (mut list, mut are_divergent) = (Vec::new(), Vec::new());
    for line in lines {
        let marked = line.trim_start().strip_prefix(MARK);
        let code = marked.unwrap_or(line);
        if ["br i1 ", "switch ", "indirectbr "].iter().any(|it| code.trim_start().starts_with(it)) {
            are_divergent.push(marked.is_some());
        }
        // An instruction is indented, and a parameter is not.
        let value = marked.and_then(|code| match code.starts_with("  ") {
            true => subject.defined_by(code),
            false => subject.local(tokens::words(code).last()?),
        });
        list.extend(value.map(|value| {
            annotation(subject.after(value), "divergent", "Threads may hold different values.")
        }));
    }
    let values = counted(list.len() as u64, "divergent value");

    // Branches have no names, but they are printed in order. A uniform function is not listed.
    let has_choice = |&inst: &Inst| match function[inst].opcode {
        Opcode::Br => function.operands(inst).len() > 1,
        opcode => matches!(opcode, Opcode::Switch | Opcode::IndirectBr),
    };
    let branches: Vec<_> = function.insts().filter(has_choice).collect();
    if !lines.iter().any(|line| line.contains(MARK)) {
        are_divergent = vec![false; branches.len()];
    }
    if are_divergent.len() != branches.len() {
        return Err(Error::Refused(format!("{engine} lists other branches than @{name} has")));
    }
    for (&branch, is_divergent) in branches.iter().zip(&are_divergent) {
        let (label, details) = match is_divergent {
            true => ("divergent branch", "Threads may go different ways."),
            false => ("uniform branch", "All threads that get here together go the same way."),
        };
        list.push(annotation(subject.after_inst(branch), label, details));
    }
    let summary = format!(
        "{engine} finds {values} in @{name}, and {} of its {} conditional branches divergent.",
        are_divergent.iter().filter(|it| **it).count(),
        branches.len(),
    );
    Ok(Annotations { list, summary })
}
