//! Turns opt's output into edits of the document.
//!
//! `opt -S` drops comments, adds `align`, and renumbers metadata and attribute groups. So opt
//! prints the input twice, with and without the pass, and only the difference is taken.

mod body;
mod input;
mod listing;

mod statement;
#[cfg(test)]
mod tests;
pub(crate) mod tokens;

use std::borrow::Cow;
use std::collections::VecDeque;

use db::{Document, Item};
use edit::text::placement;
use edit::{Edit, FileEdit};
use ir::{Declaration, FileSpan, Name, Span, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::input::{Extent, Input, name_in_opt};
pub(crate) use self::listing::symbol;
use self::listing::{FIRST_PROVISIONAL, Listing, Numbering};
use crate::diff;

/// Merges any number of outputs for one input.
pub(crate) struct Merger {
    pub(crate) document: Document,
    pub(crate) input: Input,
    /// The only function that may change.
    function: Option<Name>,
    base: Listing,
    numbering: Numbering,
}

impl Merger {
    /// `base` is opt's print of `input` with no pass run.
    pub(crate) fn new(
        document: Document,
        input: Input,
        function: Option<Name>,
        base: &str,
    ) -> Self {
        let mut numbering = input.numbering.clone();
        let base = Listing::new(base, &mut numbering);
        Self { document, input, function, base, numbering }
    }

    /// A merger whose document is opt's own print of the input, in the first document's numbers.
    /// Every output fits into that.
    pub(crate) fn onto_base(self) -> Self {
        let document = &self.document;
        let is_header = |item: &Item| {
            matches!(
                document.declaration(*item),
                Declaration::DataLayout(_) | Declaration::Triple(_)
            )
        };
        let headers =
            document.items().filter(is_header).map(|item| document.slice(item.span) + "\n");
        let names = self.final_names(
            &self.base.items().filter(|it| document.definition(it.0).is_none()).collect::<Vec<_>>(),
        );
        let (base, numbering) = (self.base.renamed(&names), self.numbering.renamed(&names));
        let items = base.items().map(|(_, text)| Cow::from(text) + "\n");
        let document = Document::new(headers.chain(items).collect());
        Self { document, input: self.input.covering(), function: self.function, base, numbering }
    }

    /// The edits, in order, that make the changes of `output`; or how opt would convert the file.
    pub(crate) fn merge(&self, output: &str) -> Result<Vec<FileEdit>, &'static str> {
        let document = &self.document;
        let after = Listing::new(output, &mut self.numbering.clone());
        let newline = document.line_ending();
        let mut replaced: Vec<(Item, String)> = Vec::new();
        let mut has_pointers = false;
        for (symbol, old) in
            self.base.items().filter(|&(symbol, text)| self.may_change(symbol, text))
        {
            let Some(item) = document.definition(symbol) else { continue };
            match after.get(symbol) {
                Some(new) if old == new || tokens::words(old).eq(tokens::words(new)) => {}
                Some(new) => {
                    has_pointers |= mentions_pointer(old) || mentions_pointer(new);
                    replaced.push((item, self.replacement(item, old, new, newline)));
                }
                // opt leaves out unused types, groups and nodes; they do no harm.
                None if self.function.is_none() && is_deletable(symbol) => {
                    replaced.push((item, self.replacement(item, old, "", newline)));
                }
                None => {}
            }
        }
        let added = self.additions(&after, &replaced);
        if document.module().dialect().has_typed_pointers()
            && (has_pointers || added.iter().any(|(_, text)| mentions_pointer(text)))
        {
            return Err("typed pointers to `ptr`");
        }
        let mut texts = replaced.iter().map(|(_, text)| &**text).chain(added.iter().map(|it| it.1));
        if texts.any(has_debug_record) && uses_debug_intrinsics(document) {
            return Err("debug intrinsics to debug records");
        }

        let names = self.final_names(&added);
        let finish = |text: &str| listing::rename(text, &names);
        let mut edits = Vec::new();
        for (item, text) in &replaced {
            let parsed = document.parse(*item);
            let start = item.span.start + parsed.span.start;
            if text.is_empty() {
                edits.push(deletion(&parsed.text, parsed.span, item.span.start));
            } else {
                edits.extend(diff::line_edits(
                    &parsed.text[parsed.span.range()],
                    &finish(text),
                    start,
                ));
            }
        }
        let added: Vec<_> = added.iter().map(|(_, text)| finish(text)).collect();
        edits.extend(placement::additions(document, added.iter().map(String::as_str)));
        Ok(in_order(edits))
    }

    fn may_change(&self, symbol: Symbol, text: &str) -> bool {
        let is_function = text.starts_with("define ") || text.starts_with("declare ");
        self.function.is_none_or(|function| !is_function || symbol == Symbol::Global(function))
    }

    /// The new code of `item`, with all comments that were inside it.
    fn replacement(&self, item: Item, old: &str, new: &str, newline: &str) -> String {
        let parsed = self.document.parse(item);
        let code = &parsed.text[parsed.span.range()];
        match parsed.function() {
            Some(function) if new.starts_with("define ") => {
                body::merge(&parsed, function, old, new, newline)
            }
            _ => statement::patch(code, old, new).unwrap_or_else(|| {
                let comments = tokens::comments(code).map(statement::without_label_note);
                let lines = comments.chain(new.lines()).filter(|line| !line.is_empty());
                lines.collect::<Vec<_>>().join(newline)
            }),
        }
    }

    /// The items of `after` that the document lacks and will need, in opt's order.
    fn additions<'a>(
        &self,
        after: &'a Listing,
        replaced: &[(Item, String)],
    ) -> Vec<(Symbol, &'a str)> {
        let is_missing = |symbol: Symbol, text: &str| match self.document.definition(symbol) {
            // opt did not see this one, and made its own. A second declaration is not needed.
            Some(item) => {
                !self.input.has(item) && !text.starts_with("declare ") && !text.starts_with('$')
            }
            None => true,
        };
        let stands_alone = |symbol: Symbol, text: &str| match symbol {
            Symbol::Global(name) => {
                self.function.is_none() || name.is_intrinsic() && text.starts_with('@')
            }
            _ => matches!(symbol, Symbol::NamedMetadata(_)),
        };
        let mentions = |text| tokens::words(text).filter_map(listing::symbol);
        let roots = after.items().filter(|&(symbol, text)| {
            stands_alone(symbol, text) && self.base.get(symbol).is_none()
        });
        let mut pending: VecDeque<_> = roots.map(|(symbol, _)| symbol).collect();
        pending.extend(replaced.iter().flat_map(|(_, text)| mentions(text)));
        let mut needed = FxHashSet::default();
        while let Some(symbol) = pending.pop_front() {
            if let Some(text) = after.get(symbol).filter(|text| is_missing(symbol, text))
                && needed.insert(symbol)
            {
                pending.extend(mentions(text));
                // A bare `comdat` means the global's own name.
                if let Symbol::Global(name) = symbol {
                    pending.push_back(Symbol::Comdat(name));
                }
            }
        }
        after.items().filter(|(symbol, _)| needed.remove(symbol)).collect()
    }

    /// Fresh ids for new nodes and groups, and fresh names for new globals whose name is taken.
    fn final_names(&self, added: &[(Symbol, &str)]) -> FxHashMap<Symbol, Symbol> {
        let (mut next_node, mut next_group) = (0, 0);
        for item in self.document.items() {
            match self.document.declaration(item).symbol() {
                Some(Symbol::Metadata(id)) => next_node = next_node.max(id.saturating_add(1)),
                Some(Symbol::AttributeGroup(id)) => {
                    next_group = next_group.max(id.saturating_add(1))
                }
                _ => {}
            }
        }
        let take = |next: &mut u32| std::mem::replace(next, next.saturating_add(1));
        let is_defined = |symbol| self.document.definition(symbol).is_some();
        let mut taken: FxHashSet<_> = added.iter().map(|(symbol, _)| *symbol).collect();
        let rename = |&(symbol, _): &(Symbol, &str)| {
            let fresh = match symbol {
                Symbol::Metadata(FIRST_PROVISIONAL..) => Symbol::Metadata(take(&mut next_node)),
                Symbol::AttributeGroup(FIRST_PROVISIONAL..) => {
                    Symbol::AttributeGroup(take(&mut next_group))
                }
                Symbol::Global(name) if is_defined(symbol) => (1..)
                    .map(|suffix| Symbol::Global(Name::new(&format!("{}.{suffix}", name.as_str()))))
                    .find(|&candidate| !is_defined(candidate) && taken.insert(candidate))?,
                _ => return None,
            };
            Some((symbol, fresh))
        };
        added.iter().filter_map(rename).collect()
    }
}

fn is_deletable(symbol: Symbol) -> bool {
    matches!(symbol, Symbol::Global(_) | Symbol::Comdat(_) | Symbol::NamedMetadata(_))
}

/// Removes `code` from an item's `text`, and the blank space after it.
fn deletion(text: &str, code: Span, offset: u32) -> FileEdit {
    let rest = &text[code.end as usize..];
    let blank = rest.len() - rest.trim_start().len();
    Edit {
        span: Span::new(code.start, code.end + blank as u32).in_file(offset),
        text: String::new(),
    }
}

/// An insertion after an item that is deleted moves to the end of the deletion.
fn in_order(mut edits: Vec<FileEdit>) -> Vec<FileEdit> {
    edits.sort_by_key(|edit| edit.span);
    let mut done = 0;
    for edit in &mut edits {
        if edit.span.start < done {
            let text = edit.text.trim_start();
            edit.text = format!("{text}{}", &edit.text[..edit.text.len() - text.len()]);
            edit.span = FileSpan::empty(done);
        }
        done = edit.span.end;
    }
    edits
}

fn mentions_pointer(text: &str) -> bool {
    tokens::words(text).any(|word| word == "ptr")
}

fn has_debug_record(text: &str) -> bool {
    text.contains("#dbg_") && tokens::words(text).any(|word| word.starts_with("#dbg_"))
}

fn uses_debug_intrinsics(document: &Document) -> bool {
    document.module().globals().any(|global| global.name.as_str().starts_with("llvm.dbg."))
        && !document.functions().any(|item| has_debug_record(&document.slice(item.span)))
}
