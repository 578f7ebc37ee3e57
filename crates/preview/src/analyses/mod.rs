//! Asks the user's opt about one function, and places its answers in the document.
//!
//! `opt` renumbers unnamed values when the file has gaps, or when it upgrades an intrinsic. So it
//! gets a copy in which each of them has a name, and its answers are matched by name.

mod divergence;
mod evolution;
mod vectorization;

use std::hash::{DefaultHasher, Hash, Hasher};

use db::{Document, Item};
use edit::Edit;
use edit::text::{lines, numbering};
use ir::{Function, Inst, Name, Symbol, Value};
use rustc_hash::FxHashMap;
use toolchain::{Analysis, Error, Limits, Opt};

pub use self::divergence::is_for_gpu;
pub use self::vectorization::{
    InnermostLoop, NOT_VECTORIZED, Vectorization, innermost_loop_at, vectorization,
};
use crate::merge::{Extent, Input, name_in_opt, restore_numbered, tokens};
use crate::{PassRequest, run_lines};

/// What an analysis says of one function.
pub struct Annotations {
    /// In the order of the text.
    pub list: Vec<Annotation>,
    /// One sentence, which names the LLVM.
    pub summary: String,
}

pub struct Annotation {
    /// In the file: after a parameter or a label, or at the end of an instruction's first line.
    pub offset: u32,
    pub label: String,
    /// The rest of what LLVM printed there, as plain text.
    pub details: String,
}

pub fn annotate(
    document: &Document,
    name: Name,
    analysis: Analysis,
    opt: &Opt,
    limits: &Limits<'_>,
) -> Result<Annotations, Error> {
    let item = definition(document, name, limits)?;
    let parsed = document.parse(item);
    let function = parsed.function().ok_or_else(|| unparsed(name))?;
    let subject = Subject::new(item, &parsed.text, function);

    let mut module = with_locals_named(&input(document, name), name)?;
    if analysis == Analysis::Divergence {
        module += divergence::PROBE;
    }
    let flags = target_flags(document, opt, limits)?;
    let flags: Vec<_> = flags.iter().map(String::as_str).collect();
    let printed = opt.analyze(&module, analysis, &flags, limits)?;
    let own = section(&printed, &name_in_opt(name)).ok_or_else(|| {
        Error::Refused(format!("{} printed no analysis of @{name}", opt.engine()))
    })?;
    let own: Vec<_> = own.iter().map(|line| tokens::rewrite(line, restore_numbered)).collect();
    let mut annotations = match analysis {
        Analysis::ScalarEvolution => evolution::read(&own, &subject, opt),
        Analysis::Divergence => {
            divergence::check_target(&printed, document, opt)?;
            divergence::read(&own, &subject, opt)?
        }
    };
    annotations.list.sort_by_key(|annotation| annotation.offset);
    Ok(annotations)
}

/// Changes with the function, and with anything else in the file that `opt` reads along with it.
pub fn fingerprint(document: &Document, function: Name) -> u64 {
    let mut hasher = DefaultHasher::new();
    Input::new(document, Extent::Globals(&[function])).unanchored().hash(&mut hasher);
    hasher.finish()
}

fn definition(document: &Document, name: Name, limits: &Limits<'_>) -> Result<Item, Error> {
    PassRequest { function: Some(name), ..PassRequest::new("", *limits) }
        .check_function(document)?;
    document.definition(Symbol::Global(name)).ok_or_else(|| unparsed(name))
}

fn unparsed(name: Name) -> Error {
    Error::Refused(format!("@{name} does not parse"))
}

/// Older releases print nothing for an `optnone` function, and the attribute changes no answer.
fn input(document: &Document, function: Name) -> String {
    let input = Input::new(document, Extent::Globals(&[function]));
    tokens::rewrite(input.unanchored(), |word| (word == "optnone").then(|| "noinline".into()))
}

fn with_locals_named(module: &str, name: Name) -> Result<String, Error> {
    let document = Document::new(module.into());
    let spelt = name.number().map_or(name, |_| Name::new(&name_in_opt(name)));
    let item = document.definition(Symbol::Global(spelt)).ok_or_else(|| unparsed(name))?;
    let parsed = document.parse(item);
    let function = parsed.function().ok_or_else(|| unparsed(name))?;
    let named = |value| {
        let number = Name::numbered(function.number(value)?);
        Some((value, Name::new(&name_in_opt(number))))
    };
    let names = function.locals().filter_map(named).collect();
    let own = numbering::rename(&parsed.text, function, &names);
    let mut edits = numbering::addresses_elsewhere(&document, (item, function), &names);
    edits.extend(own.into_iter().map(|edit| edit.in_file(item.span.start)));
    edits.sort_by_key(|edit| edit.span);
    Ok(Edit::apply(module, &edits))
}

/// Many tests name their target only on a RUN line. These are the flags of the first that does.
fn target_flags(document: &Document, opt: &Opt, limits: &Limits<'_>) -> Result<Vec<String>, Error> {
    for line in run_lines(document) {
        let flags = match line.plan(opt, limits) {
            Ok(plan) => plan.request(*limits).stages[0].reading_flags(),
            Err(Error::Cancelled) => return Err(Error::Cancelled),
            Err(_) => continue,
        };
        if !flags.is_empty() {
            return Ok(flags);
        }
    }
    Ok(Vec::new())
}

/// The lines below the heading that ends in `for function 'NAME':`.
fn section<'a>(printed: &'a str, function: &str) -> Option<Vec<&'a str>> {
    let is_heading =
        |line: &str| !line.starts_with(' ') && line.ends_with("':") && line.contains(" function '");
    let ending = format!(" for function '{function}':");
    let mut lines = printed.lines();
    lines.find(|line| is_heading(line) && line.ends_with(&ending))?;
    Some(lines.take_while(|line| !is_heading(line)).collect())
}

/// The function as the document has it.
struct Subject<'a> {
    start: u32,
    text: &'a str,
    function: &'a Function,
    locals: FxHashMap<Name, Value>,
}

impl<'a> Subject<'a> {
    fn new(item: Item, text: &'a str, function: &'a Function) -> Self {
        let named = |value| Some((Name::from_spelling(&function.name(value)?.to_string()), value));
        let locals = function.locals().filter_map(named).collect();
        Self { start: item.span.start, text, function, locals }
    }

    /// `word` is spelt with its `%`.
    fn local(&self, word: &str) -> Option<Value> {
        self.locals.get(&Name::from_spelling(word.strip_prefix('%')?)).copied()
    }

    /// The value that a printed instruction defines.
    fn defined_by(&self, line: &str) -> Option<Value> {
        let mut words = tokens::words(line);
        let (name, equals) = (words.next()?, words.next()?);
        self.local(name).filter(|_| equals == "=")
    }

    fn after_inst(&self, inst: Inst) -> u32 {
        let span = self.function[inst].span;
        self.start + span.end.min(lines::end(self.text, span.start))
    }

    fn after(&self, value: Value) -> u32 {
        let definition = self.function.definition(value);
        match (self.function.as_inst(value), self.function.as_block(value)) {
            (Some(inst), _) => self.after_inst(inst),
            (_, Some(_)) if !definition.is_empty() => {
                self.start + definition.end + ":".len() as u32
            }
            (_, Some(block)) => self.after_inst(self.function[block].insts[0]),
            (None, None) => self.start + definition.end,
        }
    }
}
