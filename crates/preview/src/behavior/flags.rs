//! The poison flags that `@tgt` could gain, and those of `@src` that its proof does not need.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use db::Document;
use edit::{Edit, FileEdit};
use interpreter::{Modules, Scope, Side};
use ir::{Flags, Name, Span, Symbol};
use prover::Outcome;
use toolchain::{Error, Limits};

use crate::edited;

/// For one flag.
const PROOF_TIME: Duration = Duration::from_secs(2);
/// The others allow a different result, or are not about poison.
const POISON_FLAGS: Flags = Flags::INBOUNDS
    .union(Flags::NUSW)
    .union(Flags::NUW)
    .union(Flags::NSW)
    .union(Flags::EXACT)
    .union(Flags::DISJOINT)
    .union(Flags::NNEG)
    .union(Flags::SAMESIGN)
    .union(Flags::NNAN)
    .union(Flags::NINF)
    .union(Flags::NSZ);

/// A flag to drop from the function before, or to add to the one after.
#[derive(Clone, Debug)]
pub struct FlagChange {
    pub side: Side,
    pub flag: &'static str,
    /// Its result, with `%`.
    pub instruction: String,
    pub edit: FileEdit,
}

/// The changes with which the pair is still proved. Those of one side also hold all together. What
/// has not been tried within the time limit is left out.
pub fn flags(
    document: &Document,
    names: [Name; 2],
    limits: &Limits<'_>,
) -> Result<Vec<FlagChange>, Error> {
    let start = Instant::now();
    let is_proved = |document: &Document| {
        let deadline =
            Instant::now() + PROOF_TIME.min(limits.timeout.saturating_sub(start.elapsed()));
        let options = prover::Options {
            unroll: prover::DEFAULT_UNROLL,
            deadline,
            cancel: limits.cancel,
            solver: None,
        };
        prover::prove(
            [document; 2],
            names,
            &Modules::new(document, document, Scope::Function),
            &options,
        ) == Outcome::Proved
    };
    // A flag may be too new for the rest of the file.
    let errors = |document: &Document| {
        diagnostics::check(document).iter().filter(|it| it.is_error()).count()
    };
    let (known_errors, mut changes) = (errors(document), Vec::new());
    let is_right = is_proved(document);
    for side in [Side::Before, Side::After].into_iter().filter(|_| is_right) {
        let mut edits = Vec::new();
        for change in candidates(document, names[side as usize], side) {
            edits.push(change.edit.clone());
            let variant = edited(document, &edits);
            if is_proved(&variant) && errors(&variant) <= known_errors {
                changes.push(change);
            } else {
                edits.pop();
            }
        }
    }
    match (limits.cancel.load(Ordering::Relaxed), is_right) {
        (true, _) => Err(Error::Cancelled),
        (_, false) => {
            Err(Error::Refused(format!("@{} is not proved to refine @{}", names[1], names[0])))
        }
        _ => Ok(changes),
    }
}

/// In the order of the text. The parser decides which flags an instruction takes.
fn candidates(document: &Document, name: Name, side: Side) -> Vec<FlagChange> {
    let Some(item) = document.definition(Symbol::Global(name)) else { return Vec::new() };
    let (parsed, mut changes) = (document.parse(item), Vec::new());
    let Some(function) = parsed.function() else { return changes };
    for (data, result) in
        function.insts().filter_map(|inst| Some((&function[inst], function[inst].result?)))
    {
        let (start, mut edits) = (data.opcode_span.end, Vec::new());
        for &(keyword, flag) in Flags::KEYWORDS.iter().filter(|it| POISON_FLAGS.contains(it.1)) {
            let is_implied = flag == Flags::NUSW && data.flags.contains(Flags::INBOUNDS);
            let edit = match (side, data.flags.contains(flag) || is_implied) {
                (Side::After, false) => Some(Edit::new(Span::empty(start), format!(" {keyword}"))),
                (Side::Before, true) => {
                    written(&parsed.text, Span::new(start, data.span.end), keyword)
                        .map(|span| Edit::new(span, ""))
                }
                _ => None,
            };
            let parses = |edit: &Edit| {
                parser::parse(
                    &Edit::apply(&parsed.text, std::slice::from_ref(edit)),
                    document.module(),
                )
                .errors
                .is_empty()
            };
            edits.extend(edit.filter(parses).map(|edit| (keyword, edit)));
        }
        edits.sort_by_key(|(_, edit)| edit.span);
        let instruction = function.local(result).to_string();
        changes.extend(edits.into_iter().map(|(flag, edit)| FlagChange {
            side,
            flag,
            instruction: instruction.clone(),
            edit: edit.in_file(item.span.start),
        }));
    }
    changes
}

/// Where `keyword` stands among the flags at the start of `span`, with the space before it.
fn written(text: &str, span: Span, keyword: &str) -> Option<Span> {
    let mut end = span.start;
    for word in text[span].split_inclusive(char::is_whitespace) {
        let start = end;
        end += word.len() as u32;
        match word.trim_end() {
            word if word == keyword => {
                return Some(Span::new(start - 1, start + word.len() as u32));
            }
            word if word.is_empty() || Flags::from_keyword(word).is_some() => {}
            _ => break,
        }
    }
    None
}
