//! What must hold for any input. Seed each target with a folder of `.ll` files:
//! `cargo fuzz run --fuzz-dir tests/fuzz -s none parser NEW_FOLDER docs/examples`.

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
    let errors = |document: &Document| -> Vec<_> {
        diagnostics::check(document).into_iter().filter(Diagnostic::is_error).collect()
    };
    let document = Document::new(text.to_owned());
    let output = Edit::apply(text, &passes::find(name).unwrap().run(&document, None).edits);
    if output != text && errors(&document).is_empty() {
        assert_eq!(errors(&Document::new(output.clone())), [], "{output}");
    }
}

/// Changed bytes seldom leave valid IR, so mostly words and lines are copied over one another.
pub fn mutate(data: &mut [u8], size: usize, most: usize, seed: u32) -> usize {
    let mut rng = Rng::with_seed(seed.into());
    let separators: &[u8] = match rng.u8(..5) {
        0 => return libfuzzer_sys::fuzzer_mutate(data, size, most),
        1 | 2 => b"\n",
        _ => b" ,()\n",
    };
    let mut parts: Vec<&[u8]> =
        data[..size].split_inclusive(|it| separators.contains(it)).collect();
    let Some(&old) = rng.choice(&parts) else { return size };
    let at = parts.iter().position(|part| part.as_ptr() == old.as_ptr()).unwrap();
    let is_alike = |part: &&[u8]| (part.first(), part.last()) == (old.first(), old.last());
    let new = rng.choice(parts.iter().copied().filter(is_alike).collect::<Vec<_>>()).unwrap();
    match rng.u8(..4) {
        0 => drop(parts.remove(at)),
        1 => parts.insert(at, new),
        _ => parts[at] = new,
    }
    let mutated = parts.concat();
    let length = mutated.len().min(most);
    data[..length].copy_from_slice(&mutated[..length]);
    length
}
