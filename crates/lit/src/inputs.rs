//! The modules that a test hands to LLVM, where that is not the file as it stands.

use std::ops::Range;

use crate::sed::Preprocessed;
use crate::{Test, parts};

pub enum Inputs {
    /// LLVM reads the file itself.
    File,
    /// The `split-file` parts that are IR, or each distinct result of `sed`.
    Derived(Vec<Input>),
    /// The `sed` at this range has a script that only `sed` itself could follow.
    Unknown(Range<usize>),
}

pub struct Input {
    source: Preprocessed,
    /// Where the text starts in the test, if it stands there unchanged.
    start: Option<usize>,
}

/// Each is a whole module to check, after every edit.
const MOST_VARIANTS: usize = 8;

/// A result of `sed` that the test expects LLVM to reject is left out.
pub fn inputs(text: &str) -> Inputs {
    let unchanged = |range: Range<usize>| Input {
        start: Some(range.start),
        source: Preprocessed::unchanged(&text[range]),
    };
    let parts = parts(text);
    if !parts.is_empty() {
        let modules = parts.into_iter().filter(|part| part.is_ir);
        return Inputs::Derived(modules.map(|part| unchanged(part.body)).collect());
    }
    let test = Test::read(text);
    let mut variants: Vec<Input> = Vec::new();
    for sed in test.seds().iter().filter(|sed| !sed.may_be_rejected) {
        let Some(source) = sed.apply(text) else { return Inputs::Unknown(sed.range.clone()) };
        if variants.iter().all(|known| known.text() != source.text) {
            variants.push(Input { source, start: None });
        }
        if variants.len() == MOST_VARIANTS {
            break;
        }
    }
    if variants.is_empty() {
        return Inputs::File;
    }
    if test.has_to_accept(|word| word.text == "%s") {
        variants.insert(0, unchanged(0..text.len()));
    }
    Inputs::Derived(variants)
}

impl Input {
    pub fn text(&self) -> &str {
        &self.source.text
    }

    /// Whether the text stands in the test as it is, so that an edit of it can be made there.
    pub fn is_verbatim(&self) -> bool {
        self.start.is_some()
    }

    /// The range of the test that `range` of this text came from.
    pub fn origin(&self, range: Range<usize>) -> Range<usize> {
        let (range, start) = (self.source.origin(range), self.start.unwrap_or(0));
        start + range.start..start + range.end
    }
}
