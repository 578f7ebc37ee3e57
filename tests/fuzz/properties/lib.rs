//! What must hold for any input. Seed each target with a folder of `.ll` files:
//! `cargo fuzz run --fuzz-dir tests/fuzz -s none parser NEW_FOLDER docs/examples`.
//! The target `log` takes compilers' logs instead. No target starts a process.

pub mod lit_tests;
pub mod logs;
pub mod merges;
pub mod upgrades;
pub mod verdicts;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::sync::atomic::AtomicBool;

use db::{Document, Scope};
use diagnostics::{Checker, Diagnostic};
use edit::Edit;
use fastrand::Rng;
use ir::FileSpan;

/// The same text always gets the same places and edits.
fn rng_for(text: &str) -> Rng {
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    Rng::with_seed(hasher.finish())
}

fn some_range(text: &str, rng: &mut Rng) -> Range<usize> {
    let start = text.floor_char_boundary(rng.usize(..=text.len()));
    let longest = rng.choice([0, 3, 30, 300]).unwrap();
    start..text.floor_char_boundary(start + rng.usize(..=longest))
}

fn errors(document: &Document) -> Vec<Diagnostic> {
    diagnostics::check(document).into_iter().filter(Diagnostic::is_error).collect()
}

fn is_comment(token: &str) -> bool {
    token.starts_with(';') || token.starts_with("/*")
}

/// Those that no tool keeps up to date.
fn comments(text: &str) -> impl Iterator<Item = &str> {
    let tokens = parser::tokens(text).map(|it| text[it.span].trim_end());
    let generated = ["preds", "No predecessors!", "<label>"];
    tokens.filter(move |it| is_comment(it) && !generated.iter().any(|word| it.contains(word)))
}

/// `text` as an editor on Windows saves it. `None` if it has a trace of that already.
fn as_saved_on_windows(text: &str) -> Option<String> {
    (!text.contains(['\r', '\u{feff}'])).then(|| format!("\u{feff}{}", text.replace('\n', "\r\n")))
}

/// Nothing panics, every span lies in the text, and fixes and formatting can be applied.
pub fn parser(text: &str) {
    let document = Document::new(text.to_owned());
    for diagnostic in diagnostics::check(&document) {
        let mut spans = diagnostic.related.iter().map(|it| it.span).chain([diagnostic.span]);
        assert!(spans.all(|span| text.get(span.range()).is_some()));
        let edits = diagnostic.fixes.iter().filter_map(|fix| fix.edits(&document));
        edits.for_each(|edits| drop(Edit::apply(text, &edits)));
    }
    let all = FileSpan::new(0, document.len());
    let formatted = Edit::apply(text, &ide::format(&document, all));
    assert_eq!(formatted.replace([' ', '\t'], ""), text.replace([' ', '\t'], ""));
    ide::folds(&document);
    ide::classify_names(&document, all);
    ide::implicit_numbers(&document, all);
    ide::predecessors(&document, all);
    preview::frames::frames(&document, None);
    let mut rng = rng_for(text);
    for _ in 0..4 {
        let at = some_range(text, &mut rng).start as u32;
        ide::hover(&document, at, &<_>::default());
        ide::completions(&document, at);
        ide::signature_help(&document, at);
        ide::graph(&document, at, ide::GraphOptions::default());
        ide::actions(&document, FileSpan::empty(at), &[], &[]);
        ide::rename(&document, at, "new").iter().for_each(|edits| drop(Edit::apply(text, edits)));
    }
}

/// After each edit, the diagnostics are those of a fresh parse.
pub fn edits(original: &str) {
    let (mut text, mut rng) = (original.to_owned(), rng_for(original));
    let (mut document, mut checker) = (Document::editable(&text), Checker::default());
    checker.update(&document, Scope::All, &AtomicBool::new(false));
    for _ in 0..4 {
        let (range, new) = (some_range(&text, &mut rng), &original[some_range(original, &mut rng)]);
        text.replace_range(range.clone(), new);
        document.edit(range.into(), new);
        checker.update(&document, Scope::All, &AtomicBool::new(false));
        assert_eq!(
            checker.diagnostics(),
            diagnostics::check(&Document::new(text.clone())),
            "{text}"
        );
    }
}

/// A pass never panics, and leaves valid IR valid.
pub fn pass(name: &str, text: &str) {
    let document = Document::new(text.to_owned());
    let output = Edit::apply(text, &passes::find(name).unwrap().run(&document, None).edits);
    if output != text && errors(&document).is_empty() {
        assert_eq!(errors(&Document::new(output.clone())), [], "{output}");
    }
}

/// Changed bytes seldom leave valid IR, so mostly words and lines are copied over one another.
pub fn mutate(data: &mut [u8], size: usize, most: usize, seed: u32) -> usize {
    let mut rng = Rng::with_seed(seed.into());
    if rng.u8(..5) == 0 {
        return libfuzzer_sys::fuzzer_mutate(data, size, most);
    }
    let mutated = with_a_part_changed(&data[..size], &mut rng);
    let length = mutated.len().min(most);
    data[..length].copy_from_slice(&mutated[..length]);
    length
}

/// Removes a word or a line, or copies one that looks like it there.
fn with_a_part_changed(data: &[u8], rng: &mut Rng) -> Vec<u8> {
    let separators: &[u8] = if rng.bool() { b"\n" } else { b" ,()\n" };
    let mut parts: Vec<&[u8]> = data.split_inclusive(|it| separators.contains(it)).collect();
    let Some(at) = rng.choice(0..parts.len()) else { return Vec::new() };
    let old = parts[at];
    let is_alike = |part: &&[u8]| (part.first(), part.last()) == (old.first(), old.last());
    let new = rng.choice(parts.iter().copied().filter(is_alike).collect::<Vec<_>>()).unwrap();
    match rng.u8(..4) {
        0 => drop(parts.remove(at)),
        1 => parts.insert(at, new),
        _ => parts[at] = new,
    }
    parts.concat()
}

/// What a careless pass might make of `text`: one change, which keeps it valid if a few tries do.
fn after_some_pass(text: &str, rng: &mut Rng) -> String {
    let mut changed = String::new();
    for _ in 0..6 {
        changed = String::from_utf8(with_a_part_changed(text.as_bytes(), rng)).unwrap();
        if changed != text && errors(&Document::new(changed.clone())).is_empty() {
            break;
        }
    }
    changed
}
