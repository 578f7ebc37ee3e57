//! The words for a preview's notes, the same in the editor and on the command line.

use preview::plural::counted;
use preview::{MergeFailure, NoChange, Note, Preview};
use serde_json::{Value, json};
use toolchain::{Remark, RemarkKind};

/// A pipeline can make hundreds. `--format json` has them all.
const MOST_REMARKS: usize = 20;

pub(crate) fn notes(preview: &Preview) -> Vec<String> {
    let mut notes = notes_without_remarks(preview);
    let remarks: Vec<_> = preview.notes.iter().filter(|it| matches!(it, Note::Remark(_))).collect();
    notes.extend(remarks.iter().take(MOST_REMARKS).map(|it| note(it, &preview.engine)));
    if remarks.len() > MOST_REMARKS {
        let more = counted((remarks.len() - MOST_REMARKS) as u64, "more remark");
        notes.push(format!("`phiscope pass --format json` lists {more}."));
    }
    notes
}

pub(crate) fn notes_without_remarks(preview: &Preview) -> Vec<String> {
    let others = preview.notes.iter().filter(|it| !matches!(it, Note::Remark(_)));
    let notes = others.map(|it| note(it, &preview.engine));
    notes.chain(super::verdicts::notes(&preview.functions)).collect()
}

pub(crate) fn remark(Remark { kind, pass, message, .. }: &Remark) -> String {
    format!("{pass} ({}): {message}", remark_kind(*kind))
}

pub(crate) fn remark_to_json(remark: &Remark) -> Value {
    let Remark { kind, pass, function, line, message } = remark;
    json!({ "kind": remark_kind(*kind), "pass": pass, "function": function, "line": line, "message": message })
}

fn remark_kind(kind: RemarkKind) -> &'static str {
    match kind {
        RemarkKind::Passed => "passed",
        RemarkKind::Missed => "missed",
        RemarkKind::Analysis => "analysis",
    }
}

fn note(note: &Note, engine: &str) -> String {
    match note {
        Note::FlagsLeftOut(flags) => format!(
            "The RUN line may give another result, since this ran without {}. A preview passes on \
             only flags that {engine} lists, and that cannot name a program or a file.",
            flags.join(" ")
        ),
        Note::NotMerged { failure, drops_comments } => format!(
            "Not merged: {}. Applying it replaces the whole file{}.",
            merge_failure(failure, engine),
            if *drops_comments { " and drops its comments" } else { "" }
        ),
        Note::Verified { is_valid: true } => format!("The verifier of {engine} accepts the result."),
        Note::Verified { is_valid: false } => format!("The verifier of {engine} rejects the result."),
        Note::NotForRelease { release, message } => {
            format!("The file is for LLVM {release}, but {engine} wrote the result: {message}.")
        }
        Note::Declined { function, line, reason } => format!("Declined @{function} at line {line}: {reason}."),
        Note::Unchanged { function, reason } => format!("@{function} {}.", no_change(*reason)),
        Note::AlsoChanged(other) => format!("@{other} changes too, since the new code is right only with that change."),
        Note::Remark(it) => format!("Line {}, {}", it.line, remark(it)),
        Note::RemarksSkipped => "Remarks are left out for more than 1 MiB of IR; run the pass on one function.".into(),
        Note::IntrinsicsUpgraded => {
            format!("Old forms of intrinsics are rewritten as {engine} has them, since the new code needs those.")
        }
        Note::OpaquePointersAdded => {
            format!("{engine} ran with -opaque-pointers, without which it rejects this file.")
        }
        Note::OptnoneRemoved => "`optnone` was removed first, and stays removed in the result.".into(),
        Note::Stderr { text, is_cut } => format!("opt said:\n{text}{}", if *is_cut { "\n…" } else { "" }),
        Note::SameOutput { runs } => format!("The output was the same in {}.", counted(*runs as u64, "run")),
        Note::NotRepeated(error) => format!("The pass could not be repeated: {error}"),
        Note::StepsNotVerified(error) => format!("LLVM's checks after each pass did not finish: {error}"),
        Note::VerdictFailed => {
            "Behaviour was not checked, as phiscope failed while judging it. The result is unaffected.".into()
        }
    }
}

/// Why the result replaces the whole file, and what that loses. `None` if it was merged.
pub(crate) fn not_merged(preview: &Preview) -> Option<String> {
    let notes = preview.notes.iter().filter(|it| matches!(it, Note::NotMerged { .. }));
    notes.map(|it| note(it, &preview.engine)).reduce(|all, next| format!("{all} {next}"))
}

fn merge_failure(failure: &MergeFailure, engine: &str) -> String {
    match failure {
        MergeFailure::TypedPointers => {
            format!("{engine} would convert the file from typed pointers to `ptr`")
        }
        MergeFailure::Rejected(message) => {
            format!("the output does not fit into the file ({message})")
        }
        MergeFailure::Differs(Some(symbol)) => {
            format!("merged into the file, {symbol} would not be what {engine} made of it")
        }
        MergeFailure::Differs(None) => {
            format!("the merged file would not be what {engine} made of it")
        }
    }
}

fn no_change(reason: NoChange) -> String {
    match reason {
        NoChange::Optnone => "is `optnone`, so most passes skip it",
        NoChange::AlreadyStructured => "is structured already",
        NoChange::NoRedundantLoad => "has no load that is known to be redundant",
        NoChange::NotACoroutine => "is not a coroutine",
        NoChange::OldPresplitMark => {
            "is marked \"coroutine.presplit\", which this LLVM ignores: it needs `presplitcoroutine`"
        }
        NoChange::NoPresplitMark(mark) => return format!("lacks {mark}, so coro-split skips it"),
        NoChange::NoGcStrategy => "has no GC strategy, such as `gc \"statepoint-example\"`",
        NoChange::NoStatepointStrategy => "has a GC strategy that is not known to use statepoints",
    }
    .into()
}
