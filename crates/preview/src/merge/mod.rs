//! Turns opt's output into edits of the document.
//!
//! `opt -S` drops comments, adds `align`, and renumbers metadata and attribute groups. So opt
//! prints the input twice, with and without the pass, and only the difference is taken.

mod body;
mod debug_records;
mod dependents;
mod equivalence;
mod input;
mod listing;
mod lost_globals;
mod orphans;
mod statement;
#[cfg(test)]
mod tests;
pub(crate) mod tokens;
mod upgrades;

use std::borrow::Cow;
use std::collections::VecDeque;

use db::{Document, Item};
use edit::text::names::FreshSymbols;
use edit::text::placement;
use edit::{Edit, FileEdit};
use ir::{Declaration, FileSpan, Name, Span, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::equivalence::{Compared, Printed, Target};
pub(crate) use self::input::{Extent, Input, name_in_opt};
use self::listing::{FIRST_PROVISIONAL, Listing, Numbering};
pub(crate) use self::listing::{restore_numbered, symbol, without_anchor};
use crate::{MergeFailure, diff};

/// Merges any number of outputs for one input.
pub(crate) struct Merger {
    pub(crate) document: Document,
    pub(crate) input: Input,
    /// The only function that may change.
    function: Option<Name>,
    base: Listing,
    numbering: Numbering,
    /// The intrinsics whose declarations and calls are to be written as opt has them.
    upgraded: FxHashSet<Symbol>,
}

/// The changes of one output.
pub(crate) struct Merge {
    /// In order.
    pub(crate) edits: Vec<FileEdit>,
    /// The globals that they change or add.
    pub(crate) globals: Vec<Name>,
    /// The functions that change beside the only one that was to.
    pub(crate) dependents: Vec<Name>,
}

/// The merge alone, for its tests and its fuzzer. `opt` gets the input, and gives its print of that
/// without the pass and with it. Nothing reads the result back, so it is not fit to apply.
#[doc(hidden)]
pub fn merge_unchecked(
    document: &Document,
    function: Option<Name>,
    opt: impl FnOnce(&str) -> [String; 2],
) -> Result<Vec<FileEdit>, MergeFailure> {
    let extent =
        function.map_or(Extent::Whole, |function| Extent::WithCallees { function, release: 22 });
    let input = Input::new(document, extent);
    let [base, output] = opt(&input.text);
    Ok(Merger::new(document.clone(), input, function, &base).merge(&output)?.edits)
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
        Self { document, input, function, base, numbering, upgraded: FxHashSet::default() }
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
        let symbols = self.base.items().map(|(symbol, _)| symbol);
        let names = self.final_names(symbols.filter(|&it| document.definition(it).is_none()));
        let (base, numbering) = (self.base.renamed(&names), self.numbering.renamed(&names));
        let items = base.items().map(|(_, text)| Cow::from(text) + "\n");
        let document = Document::new(headers.chain(items).collect());
        Self { document, input: self.input.covering(), base, numbering, ..self }
    }

    /// Not yet checked: see [`crate::read_back`].
    pub(crate) fn merge(&self, output: &str) -> Result<Merge, MergeFailure> {
        let document = &self.document;
        let after = Listing::new(output, &mut self.numbering.clone());
        let writes_calls = self.base.items().chain(after.items()).any(|it| it.1.contains("#dbg_"))
            && debug_records::uses_intrinsics(document);
        let in_dialect =
            |text| if writes_calls { debug_records::as_calls(text) } else { Cow::from(text) };
        let dependents = self.dependents(&after);
        let may_change = |&(symbol, text): &(Symbol, &str)| match (self.function, symbol) {
            (Some(function), Symbol::Global(name)) if is_function(text) => {
                name == function || dependents.contains(&name)
            }
            _ => true,
        };
        let mut replaced: Vec<(Item, String)> = Vec::new();
        let mut has_pointers = false;
        for (symbol, old) in self.base.items().filter(may_change) {
            let Some(item) = document.definition(symbol) else { continue };
            match after.get(symbol) {
                Some(new)
                    if is_same(old, new) && !self.needs_upgrade(&document.slice(item.span)) => {}
                Some(new) => {
                    has_pointers |= mentions_pointer(old) || mentions_pointer(new);
                    replaced
                        .push((item, self.replacement(item, &in_dialect(old), &in_dialect(new))));
                }
                // opt leaves out unused types and groups; they do no harm.
                None if self.function.is_none() && is_deletable(symbol) => {
                    replaced.push((item, self.reprinted(item, "")));
                }
                None => {}
            }
        }
        for &symbol in self.upgraded.iter().filter(|&&symbol| self.base.get(symbol).is_none()) {
            replaced
                .extend(document.definition(symbol).map(|item| (item, self.reprinted(item, ""))));
        }
        let added = self.additions(&after, &replaced).into_iter();
        let mut added: Vec<_> = added.map(|(symbol, text)| (symbol, in_dialect(text))).collect();
        if document.module().dialect().has_typed_pointers()
            && (has_pointers || added.iter().any(|(_, text)| mentions_pointer(text)))
        {
            return Err(MergeFailure::TypedPointers);
        }
        // For one function, opt has not seen all the users of a node.
        if self.function.is_none() && !replaced.is_empty() {
            self.remove_orphans(&mut replaced, &mut added);
        }

        let names = self.final_names(added.iter().map(|&(symbol, _)| symbol));
        let changed = replaced.iter().filter_map(|&(item, _)| document.declaration(item).symbol());
        let symbols = changed.chain(added.iter().map(|(it, _)| *names.get(it).unwrap_or(it)));
        let globals =
            symbols.filter_map(|it| if let Symbol::Global(name) = it { Some(name) } else { None });
        Ok(Merge {
            globals: globals.collect(),
            edits: self.edits(&replaced, &added, &names, writes_calls),
            dependents,
        })
    }

    fn edits(
        &self,
        replaced: &[(Item, String)],
        added: &[(Symbol, Cow<'_, str>)],
        names: &FxHashMap<Symbol, Symbol>,
        writes_calls: bool,
    ) -> Vec<FileEdit> {
        let mut edits = Vec::new();
        for (item, text) in replaced {
            let parsed = self.document.parse(*item);
            if text.is_empty() {
                edits.push(deletion(&parsed.text, parsed.span, item.span.start));
            } else {
                let (old, new) = (&parsed.text[parsed.span.range()], listing::rename(text, names));
                edits.extend(diff::line_edits(old, &new, item.span.start + parsed.span.start));
            }
        }
        let mut added: Vec<_> =
            added.iter().map(|(_, text)| listing::rename(text, names)).collect();
        let texts = replaced.iter().map(|(_, text)| text).chain(&added);
        if writes_calls {
            added.extend(debug_records::declarations(&self.document, texts.map(String::as_str)));
        }
        edits.extend(placement::additions(&self.document, added.iter().map(String::as_str)));
        in_order(edits)
    }

    fn remove_orphans(
        &self,
        replaced: &mut Vec<(Item, String)>,
        added: &mut Vec<(Symbol, Cow<'_, str>)>,
    ) {
        let orphans = orphans::find(&self.document, replaced, added);
        let is_orphan =
            |symbol| matches!(symbol, Some(Symbol::Metadata(id)) if orphans.contains(&id));
        added.retain(|&(symbol, _)| !is_orphan(Some(symbol)));
        replaced.retain(|&(item, _)| !is_orphan(self.document.declaration(item).symbol()));
        let items = orphans.iter().filter_map(|&id| self.document.definition(Symbol::Metadata(id)));
        replaced.extend(items.map(|item| (item, self.reprinted(item, ""))));
    }

    /// The new code of `item`, with all comments that were inside it.
    fn replacement(&self, item: Item, old: &str, new: &str) -> String {
        let newline = self.document.line_ending();
        let parsed = self.document.parse(item);
        let code = &parsed.text[parsed.span.range()];
        match parsed.function() {
            Some(function) if new.starts_with("define ") && !function.body_span.is_empty() => {
                body::merge(&parsed, function, old, new, newline, &self.upgraded)
            }
            _ => (statement::patch(code, old, new).filter(|_| !self.needs_upgrade(code)))
                .unwrap_or_else(|| self.reprinted(item, new)),
        }
    }

    /// `new` as opt printed it, below the comments that were inside `item`.
    fn reprinted(&self, item: Item, new: &str) -> String {
        let parsed = self.document.parse(item);
        let comments =
            tokens::comments(&parsed.text[parsed.span.range()]).map(statement::without_label_note);
        let lines = comments.chain(new.lines()).filter(|line| !line.is_empty());
        lines.collect::<Vec<_>>().join(self.document.line_ending())
    }

    fn needs_upgrade(&self, text: &str) -> bool {
        upgrades::mentions_any(text, &self.upgraded)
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
            stands_alone(symbol, text)
                && (self.base.get(symbol).is_none() || !self.upgraded.is_empty())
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
    fn final_names(&self, added: impl Iterator<Item = Symbol>) -> FxHashMap<Symbol, Symbol> {
        let mut fresh = FreshSymbols::new(&self.document);
        // The names that are free go first, so that no fresh one takes them.
        let is_provisional = |symbol: &Symbol| match *symbol {
            Symbol::Metadata(id) | Symbol::AttributeGroup(id) => id >= FIRST_PROVISIONAL,
            _ => !fresh.reserve(*symbol),
        };
        let provisional: Vec<_> = added.filter(is_provisional).collect();
        let rename = |symbol| match symbol {
            Symbol::Metadata(_) => Some((symbol, Symbol::Metadata(fresh.metadata()))),
            Symbol::AttributeGroup(_) => {
                Some((symbol, Symbol::AttributeGroup(fresh.attribute_group())))
            }
            Symbol::Global(name) => Some((symbol, Symbol::Global(fresh.global(name.as_str())))),
            Symbol::Type(_) | Symbol::Comdat(_) | Symbol::NamedMetadata(_) | Symbol::Summary(_) => {
                None
            }
        };
        provisional.into_iter().filter_map(rename).collect()
    }
}

fn is_function(item: &str) -> bool {
    item.starts_with("define ") || item.starts_with("declare ")
}

fn is_same(old: &str, new: &str) -> bool {
    old == new || tokens::words(old).eq(tokens::words(new))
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
