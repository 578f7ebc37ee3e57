//! What LLVM's parser and verifier reject, placed in a document.

use db::{Document, Item};
use diagnostics::{Diagnostic, findings};
use ir::{FileSpan, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};
use toolchain::{Error, Limits, Opt, Rejection};

use crate::merge::{self, tokens};

/// The verifier can complain once for each use of one mistake.
const MOST_REJECTIONS: usize = 100;

/// What `opt` rejects in `document`, other than in items where `known` has an error already.
pub fn llvm_verdict(
    document: &Document,
    known: &[Diagnostic],
    opt: &Opt,
    limits: &Limits<'_>,
) -> Result<Vec<Diagnostic>, Error> {
    let verdict = |module: &Document, known: &[Diagnostic]| {
        let rejections = of(opt.verify(&module.text(), limits))?;
        let items: Vec<_> = module.items().collect();
        Ok(place(module, &items, true, &rejections, known, &opt.engine()))
    };
    let of_input = |module: &Document| verdict(module, &diagnostics::check(module));
    diagnostics::check_test_inputs(document, of_input)?.map_or_else(|| verdict(document, known), Ok)
}

/// The rejections in a verdict of opt. Any other error stays one.
pub(crate) fn of(verdict: Result<(), Error>) -> Result<Vec<Rejection>, Error> {
    match verdict {
        Ok(()) => Ok(Vec::new()),
        Err(Error::Rejected { rejections, .. }) => Ok(rejections),
        Err(error) => Err(error),
    }
}

pub(crate) fn with_quotes(rejection: &Rejection) -> String {
    let quotes = rejection.quoted.iter().take(3).flat_map(|line| ["\n  ", line]);
    [&*rejection.message].into_iter().chain(quotes).collect()
}

/// Looks for the IR that each rejection quotes in `items`. Its positions count only if opt read the
/// `same_text`.
pub(crate) fn place(
    document: &Document,
    items: &[Item],
    same_text: bool,
    rejections: &[Rejection],
    known: &[Diagnostic],
    engine: &str,
) -> Vec<Diagnostic> {
    let errors = known.iter().filter(|known| known.is_error());
    let explained: FxHashSet<_> = errors.map(|error| document.item_at(error.span.start)).collect();
    let rejections = &rejections[..rejections.len().min(MOST_REJECTIONS)];
    let statements = find_statements(document, items, rejections);
    let mut seen = FxHashSet::default();
    let diagnostic = |rejection: &Rejection| {
        let span = match rejection.position.filter(|_| same_text) {
            Some((line, column)) => Some(token_at(document, line, column)),
            None => locate(document, rejection, &statements),
        };
        // One that cannot be placed is taken to repeat an error of ours, if there is one.
        let is_explained = span.map_or(!explained.is_empty(), |span| {
            explained.contains(&document.item_at(span.start))
        });
        if is_explained || !seen.insert((span, rejection.message.clone())) {
            return None;
        }
        let message =
            if span.is_some() { rejection.message.clone() } else { with_quotes(rejection) };
        let fallback = items.first().map_or(FileSpan::default(), |&item| document.name_span(item));
        Some(Diagnostic::new(
            findings::LLVM_VERIFIER,
            span.unwrap_or(fallback),
            format!("{engine}: {message}"),
        ))
    };
    rejections.iter().filter_map(diagnostic).collect()
}

fn token_at(document: &Document, line: u32, column: u32) -> FileSpan {
    let line = document.line_span(line.saturating_sub(1));
    let text = document.slice(line);
    // opt did not see the byte-order mark.
    let offset = column.saturating_sub(1) + if text.starts_with('\u{feff}') { 3 } else { 0 };
    let token = tokens::spans(&text).find(|token| token.end > offset);
    token.unwrap_or_default().in_file(line.start)
}

/// Where each quoted instruction or node stands. Several places may have the same fingerprint.
fn find_statements(
    document: &Document,
    items: &[Item],
    rejections: &[Rejection],
) -> FxHashMap<String, Vec<FileSpan>> {
    let quotes = rejections.iter().flat_map(|rejection| &rejection.quoted);
    let mut found: FxHashMap<_, _> = quotes.map(|quote| (fingerprint(quote), Vec::new())).collect();
    if found.is_empty() {
        return found;
    }
    for &item in items {
        let parsed = document.parse(item);
        let spans = match parsed.function() {
            Some(function) => function.insts().map(|inst| function[inst].span).collect(),
            None => vec![parsed.span],
        };
        for span in spans {
            if let Some(places) = found.get_mut(&fingerprint(&parsed.text[span.range()])) {
                places.push(span.in_file(item.span.start));
            }
        }
    }
    found
}

/// The names, numbers and strings of a statement and its opcode: what stays when LLVM prints it.
fn fingerprint(statement: &str) -> String {
    let mut words: Vec<_> = tokens::words(statement).collect();
    if words.get(1) == Some(&"=") && !words[0].starts_with('@') {
        let is_named = !tokens::is_numbered_local(words[0]) && words[0].starts_with('%');
        words.drain(usize::from(is_named)..2);
    }
    let is_end = |word: &&str| ["to", "cleanup", "catch", "filter", "align"].contains(word);
    let is_switch = words.first() == Some(&"switch");
    let words = words.into_iter().take_while(|word| !(is_end(word) || is_switch && *word == "["));
    let is_stable = |&(index, word): &(usize, &str)| {
        index == 0
            || word.starts_with(|first: char| "%@\"-".contains(first) || first.is_ascii_digit())
            || word.starts_with("!DI")
    };
    words.enumerate().filter(is_stable).flat_map(|(_, word)| [word, " "]).collect()
}

fn locate(
    document: &Document,
    rejection: &Rejection,
    statements: &FxHashMap<String, Vec<FileSpan>>,
) -> Option<FileSpan> {
    let global = |text: &str| {
        let name = tokens::words(text).find(|word| word.starts_with('@')).and_then(merge::symbol);
        Some(document.name_span(document.definition(name?)?))
    };
    let places =
        |quote: &String| statements.get(&fingerprint(quote)).map_or(&[][..], |places| places);
    // With several candidates, a wrong line would be worse than none.
    let is_alone = |quote| match places(quote) {
        [only] => Some(*only),
        [first, rest @ ..] => {
            let text = document.slice(*first);
            rest.iter().all(|&span| document.slice(span) == text).then_some(*first)
        }
        [] => None,
    };
    let named_in_message = || {
        let word = rejection.message.split(['\'', '"']).nth(1)?;
        Some(document.name_span(document.definition(Symbol::Global(ir::Name::new(word)))?))
    };
    let is_operand =
        |quote: &&String| tokens::words(quote).last().is_some_and(|it| it.starts_with('@'));
    (rejection.quoted.iter().find_map(is_alone))
        .or_else(|| rejection.quoted.iter().filter(is_operand).find_map(|quote| global(quote)))
        .or_else(|| rejection.quoted.iter().find_map(|quote| global(quote)))
        .or_else(named_in_message)
}
