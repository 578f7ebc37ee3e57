//! Makes a module of one function and what it needs.
//!
//! Other functions and their aliases become declarations. Variables keep their initialisers, which
//! passes fold. The items keep their order, their text and the comments that sit on them.

mod items;
mod metadata;
mod sharing;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use db::{Document, Item};
use edit::Edit;
use edit::text::{comments, lines, parts, placement, splice};
use ir::{Declaration, FileSpan, Function, Intrinsic, Name, Symbol, ValueKind};
use parser::TokenKind;
use rustc_hash::{FxHashMap, FxHashSet};

use self::items::Form;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DebugInfo {
    Keep,
    Strip,
}

/// The module, or `None` if the document does not define `function`. The document may have errors.
pub fn extract(document: &Document, function: Name, debug_info: DebugInfo) -> Option<String> {
    extract_with(document, function, &[], debug_info)
}

/// As [`extract`], but the `others` stay as they are too, with their bodies and their linkage.
pub fn extract_with(
    document: &Document,
    function: Name,
    others: &[Name],
    debug_info: DebugInfo,
) -> Option<String> {
    if let Some(parts) = parts::modules(document) {
        let mut modules = parts.iter().map(|part| &part.document);
        return modules.find_map(|module| extract_with(module, function, others, debug_info));
    }
    if document.module().global(Name::new("")).is_some() {
        let numbered = Document::new(with_numbers_written(document));
        return extract_with(&numbered, function, others, debug_info);
    }
    let item = document.definition(Symbol::Global(function))?;
    document.parse(item).function()?;
    let mut extraction = Extraction {
        document,
        debug_info,
        function,
        kept: BTreeMap::new(),
        wanted: FxHashSet::default(),
        pending: vec![(item, Form::Extracted)],
    };
    let others = others.iter().filter_map(|&name| document.definition(Symbol::Global(name)));
    extraction.pending.extend(others.map(|item| (item, Form::Whole)));
    let mut lists = Vec::new();
    for item in document.items() {
        match *document.declaration(item) {
            Declaration::DataLayout(_) | Declaration::Triple(_) => {
                extraction.pending.push((item, Form::Whole))
            }
            Declaration::Nothing if is_module_setting(&document.slice(item.span)) => {
                extraction.pending.push((item, Form::Whole));
            }
            Declaration::NamedMetadata(name) => lists.push((name, item)),
            _ => {}
        }
    }
    extraction.close();
    for (name, item) in lists {
        if let Some(code) = metadata::named_list(&extraction, name, item) {
            extraction.keep(item, Form::Whole, code);
        }
    }
    extraction.close();
    for item in sharing::shared_variables(&extraction) {
        extraction.pending.push((item, Form::Shared));
    }
    extraction.close();
    Some(with_consecutive_numbers(extraction.print()))
}

struct Extraction<'a> {
    document: &'a Document,
    debug_info: DebugInfo,
    function: Name,
    /// By where each starts, with its new code.
    kept: BTreeMap<u32, (Item, Form, String)>,
    wanted: FxHashSet<Symbol>,
    pending: Vec<(Item, Form)>,
}

impl Extraction<'_> {
    /// Keeps what is pending, and all that it mentions.
    fn close(&mut self) {
        while let Some((item, form)) = self.pending.pop() {
            if self.kept.get(&item.span.start).is_none_or(|&(_, known, _)| known < form) {
                self.keep(item, form, items::code(self.document, item, form, self.debug_info));
            }
        }
    }

    fn keep(&mut self, item: Item, form: Form, code: String) {
        let document = self.document;
        let parsed = parser::parse(&code, document.module());
        for symbol in parsed.references.iter().map(|reference| reference.symbol) {
            if self.wanted.insert(symbol) {
                let definition = document.definition(symbol);
                self.pending.extend(definition.map(|it| (it, Form::needed(document, it))));
            }
        }
        // Only a definition has blocks to take the address of, or a frame.
        let mut owners: Vec<_> = parsed.block_addresses.iter().map(|it| it.0).collect();
        owners.extend(parsed.function().into_iter().flat_map(recovered_frames));
        let owners = owners.into_iter().map(Symbol::Global);
        self.pending.extend(owners.filter_map(|it| Some((document.definition(it)?, Form::Whole))));
        self.kept.insert(item.span.start, (item, form, code));
    }

    /// An empty line parts items of different kinds, and surrounds a function's body.
    fn print(&self) -> String {
        let (document, newline) = (self.document, self.document.line_ending());
        let (mut text, mut previous) = (String::new(), None);
        for &(item, form, ref code) in self.kept.values() {
            let declaration = document.declaration(item);
            let is_function =
                matches!(declaration, Declaration::Global(it) if it.signature().is_some());
            let body = (is_function && code.contains(['\n', '\r'])).then_some(item);
            let kind =
                (declaration.symbol().as_ref().map(std::mem::discriminant), is_function, body);
            if previous.replace(kind).is_some_and(|previous| previous != kind) {
                text += newline;
            }
            if form == Form::Declared {
                text.extend([code, newline]);
                continue;
            }
            text += &comments_above(document, item, form);
            text.extend([code, comments_after(document, item).trim_end(), newline]);
        }
        text
    }
}

/// The functions whose allocas `function` reaches through `llvm.localrecover`.
fn recovered_frames(function: &Function) -> impl Iterator<Item = Name> {
    let calls = function.insts().filter_map(|inst| function.as_call(inst));
    let recoveries = calls.filter(|call| call.intrinsic() == Some(Intrinsic::Localrecover));
    recoveries.filter_map(|call| {
        match *function.kind(function.strip_constant_casts(call.argument(0)?.value)) {
            ValueKind::Global(name) => Some(name),
            _ => None,
        }
    })
}

fn is_module_setting(text: &str) -> bool {
    let first = parser::tokens(text).find(|token| token.kind != TokenKind::Comment);
    first.is_some_and(|token| matches!(&text[token.span], "source_filename" | "module"))
}

/// The comment lines that sit on an item. The extracted function takes all since the item before it,
/// as a test's CHECK lines may stand there. RUN lines are about the whole file, and stay behind.
fn comments_above(document: &Document, item: Item, form: Form) -> String {
    let code_start = item.span.start + document.parse(item).span.start;
    let previous = item.span.start.checked_sub(1).map(|offset| document.item_at(offset));
    let previous = previous.filter(|&previous| !document.parse(previous).span.is_empty());
    let start = previous.map_or(0, |previous| placement::end_of_last_line(document, previous));
    let gap = &*document.slice(FileSpan::new(start, code_start));
    let takes_all = form == Form::Extracted && previous.is_some();
    let mut above = Vec::new();
    let mut next = gap.len() as u32;
    for comment in
        comments::within(gap, (0..gap.len()).into()).collect::<Vec<_>>().into_iter().rev()
    {
        if !takes_all && lines::next(gap, comment.end) < lines::start(gap, next) {
            break;
        }
        next = comment.start;
        above.extend((!lit::is_test(&gap[comment])).then(|| &gap[comment]));
    }
    above.into_iter().rev().flat_map(|comment| [comment, document.line_ending()]).collect()
}

fn comments_after(document: &Document, item: Item) -> String {
    let code_end = item.span.start + document.parse(item).span.end;
    document.slice(FileSpan::new(code_end, placement::end_of_last_line(document, item))).into()
}

/// The text, in which each `@""` has the number that it stands for.
fn with_numbers_written(document: &Document) -> String {
    let (mut edits, mut next) = (Vec::new(), 0);
    for item in document.items() {
        let Declaration::Global(global) = document.declaration(item) else { continue };
        if global.name.is_empty() {
            edits.push(Edit::new(document.name_span(item), format!("@{next}")));
        }
        let taken = global.name.number().or(global.name.is_empty().then_some(next));
        next = taken.map_or(next, |number| number.saturating_add(1));
    }
    Edit::apply(&document.text(), &edits)
}

/// Releases before 18 reject a gap in the numbers of globals.
fn with_consecutive_numbers(text: String) -> String {
    let document = Document::new(text);
    let globals =
        document.items().filter_map(|item| match document.declaration(item).symbol()? {
            Symbol::Global(name) => name.number(),
            _ => None,
        });
    let numbers: FxHashMap<u32, u32> = globals.zip(0..).collect();
    let text = &*document.text();
    let edits =
        parser::tokens(text).filter(|token| token.kind == TokenKind::Global).filter_map(|token| {
            let number = numbers.get(&text[token.span][1..].parse().ok()?)?;
            Some(Edit::new(token.span, format!("@{number}")))
        });
    Edit::apply(text, &splice::safe(text, edits.collect()))
}
