//! Where new items go: beside others of their kind, in the order in which LLVM prints kinds.

use db::{Document, Item};
use diagnostics::Edit;
use ir::{Declaration, GlobalKind, Span, Symbol};

use super::tokens;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Section {
    Header,
    Types,
    Comdats,
    Variables,
    Functions,
    Attributes,
    NamedMetadata,
    Metadata,
}

/// The edits that add `items`, whose lines end in `newline`.
pub(super) fn insert(document: &Document, items: &[(Symbol, String)], newline: &str) -> Vec<Edit> {
    let mut items: Vec<_> =
        items.iter().map(|(symbol, text)| (section_of_new(*symbol, text), text)).collect();
    items.sort_by_key(|&(section, _)| section);
    let insert_section = |items: &[(Section, &String)]| {
        let section = items[0].0;
        let separator = newline.repeat(if section == Section::Functions { 2 } else { 1 });
        let text = items.iter().map(|(_, text)| text.as_str()).collect::<Vec<_>>().join(&separator);
        match predecessor(document, section) {
            Some(item) => {
                let above = if section_of(document, item) == section {
                    separator
                } else {
                    newline.repeat(2)
                };
                Edit { span: Span::empty(end_of_line(document, item)), text: above + &text }
            }
            None => Edit { span: Span::empty(top(document)), text: text + newline + newline },
        }
    };
    items.chunk_by(|a, b| a.0 == b.0).map(insert_section).collect()
}

fn predecessor(document: &Document, section: Section) -> Option<Item> {
    let has_code = |item: &Item| tokens::words(&document.slice(item.span)).next().is_some();
    let of = |item: &Item| section_of(document, *item);
    // A type must come before its first use.
    let peer = || document.items().rfind(|item| of(item) == section && section != Section::Types);
    if section >= Section::Functions {
        return peer()
            .or_else(|| document.items().rfind(|item| of(item) <= section && has_code(item)));
    }
    peer()
        .or_else(|| document.items().take_while(|item| of(item) <= section).filter(has_code).last())
}

/// After the comment that ends the item's last line, if there is one.
fn end_of_line(document: &Document, item: Item) -> u32 {
    let parsed = document.parse(item);
    let rest = parsed.text[parsed.span.end as usize..].lines().next().unwrap_or("");
    item.span.start + parsed.span.end + if rest.contains("/*") { 0 } else { rest.len() as u32 }
}

/// Above the first item and the comment that sits on it, but below a comment that opens the file.
fn top(document: &Document) -> u32 {
    let mut starts = document.items().map(|item| (item, document.parse(item).span));
    let Some((item, code)) = starts.find(|(_, code)| !code.is_empty()) else { return 0 };
    let start = item.span.start + code.start;
    let above = document.slice(Span::new(0, start));
    let lines = above.split_inclusive('\n').rev().take_while(|line| line.starts_with(';'));
    let comment: usize = lines.map(str::len).sum();
    if above[..above.len() - comment].trim().is_empty() { start } else { start - comment as u32 }
}

fn section_of(document: &Document, item: Item) -> Section {
    match document.declaration(item) {
        Declaration::Global(global) if global.kind == GlobalKind::Function => Section::Functions,
        other => other.symbol().map_or(Section::Header, |symbol| section_of_new(symbol, "@")),
    }
}

fn section_of_new(symbol: Symbol, text: &str) -> Section {
    match symbol {
        Symbol::Type(_) => Section::Types,
        Symbol::Comdat(_) => Section::Comdats,
        Symbol::Global(_) if text.starts_with('@') => Section::Variables,
        Symbol::Global(_) => Section::Functions,
        Symbol::AttributeGroup(_) => Section::Attributes,
        Symbol::NamedMetadata(_) => Section::NamedMetadata,
        Symbol::Metadata(_) | Symbol::Summary(_) => Section::Metadata,
    }
}
