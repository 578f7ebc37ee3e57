//! Where new items go: beside others of their kind, in the order in which LLVM prints kinds.

use ir::{Declaration, GlobalKind, Span, Symbol};
use parser::TokenKind;

use crate::{Document, Edit, Item};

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

impl Document {
    /// The edits that add `items`, each the whole text of one with `\n` for its line ends.
    pub fn additions<'a>(&self, items: impl IntoIterator<Item = &'a str>) -> Vec<Edit> {
        let newline = self.line_ending();
        let with_section = |text| (Section::of(&parser::declare(text, &self.module)), text);
        let mut items: Vec<_> = items.into_iter().map(with_section).collect();
        items.sort_by_key(|&(section, _)| section);
        let add_section = |items: &[(Section, &str)]| {
            let section = items[0].0;
            let is_spaced = items.iter().any(|(_, text)| text.contains('\n'));
            let texts: Vec<_> = items.iter().map(|&(_, text)| text).collect();
            let text = texts.join(if is_spaced { "\n\n" } else { "\n" });
            let (at, text) = match self.predecessor(section) {
                Some(item) if section != Section::Functions && self.section(item) == section => {
                    (self.end_of_last_line(item), format!("\n{text}"))
                }
                Some(item) => (self.end_of_last_line(item), format!("\n\n{text}")),
                None => (self.top(), format!("{text}\n\n")),
            };
            Edit::new(Span::empty(at), text.replace('\n', newline))
        };
        items.chunk_by(|first, second| first.0 == second.0).map(add_section).collect()
    }

    /// After the item's code and any `;` comment on that line, before the line's end.
    pub fn end_of_last_line(&self, item: Item) -> u32 {
        let parsed = self.parse(item);
        let rest = parsed.text[parsed.span.end as usize..].lines().next().unwrap_or_default();
        item.span.start + parsed.span.end + if rest.contains("/*") { 0 } else { rest.len() as u32 }
    }

    fn predecessor(&self, section: Section) -> Option<Item> {
        let has_code = |item: &Item| {
            parser::tokens(&self.slice(item.span)).any(|token| token.kind != TokenKind::Comment)
        };
        let is_above = |item: &Item| self.section(*item) <= section;
        // A type must come before its first use.
        let is_peer = |item: &Item| self.section(*item) == section && section != Section::Types;
        self.items().rfind(is_peer).or_else(|| match section >= Section::Functions {
            true => self.items().rfind(|item| is_above(item) && has_code(item)),
            false => self.items().take_while(is_above).filter(has_code).last(),
        })
    }

    /// Above the first item and the comment that sits on it, but below a comment that opens the file.
    fn top(&self) -> u32 {
        let mut starts = self.items().map(|item| (item, self.parse(item).span));
        let Some((item, code)) = starts.find(|(_, code)| !code.is_empty()) else { return 0 };
        let start = item.span.start + code.start;
        let above = self.slice(Span::new(0, start));
        let lines = above.split_inclusive('\n').rev().take_while(|line| line.starts_with(';'));
        let comment: usize = lines.map(str::len).sum();
        if above[..above.len() - comment].trim().is_empty() {
            start
        } else {
            start - comment as u32
        }
    }

    fn section(&self, item: Item) -> Section {
        Section::of(self.declaration(item))
    }
}

impl Section {
    fn of(declaration: &Declaration) -> Self {
        match (declaration, declaration.symbol()) {
            (Declaration::Global(global), _) if global.kind == GlobalKind::Function => {
                Self::Functions
            }
            (_, None) => Self::Header,
            (_, Some(Symbol::Type(_))) => Self::Types,
            (_, Some(Symbol::Comdat(_))) => Self::Comdats,
            (_, Some(Symbol::Global(_))) => Self::Variables,
            (_, Some(Symbol::AttributeGroup(_))) => Self::Attributes,
            (_, Some(Symbol::NamedMetadata(_))) => Self::NamedMetadata,
            (_, Some(Symbol::Metadata(_) | Symbol::Summary(_))) => Self::Metadata,
        }
    }
}

#[test]
fn each_kind_joins_its_own_and_the_opening_comment_stays_first() {
    let text =
        "; RUN: true\r\n\r\n; About f.\r\ndefine void @f() { ret void } ; done\r\n!0 = !{}\r\n";
    let added = ["!1 = !{}", "declare void @g()", "%t = type {}"];
    let mut edits = Document::new(text.to_owned()).additions(added);
    edits.sort_by_key(|edit| edit.span);
    let expected = "; RUN: true\n\n%t = type {}\n\n; About f.\ndefine void @f() { ret void } ; done\n\n\
                    declare void @g()\n!0 = !{}\n!1 = !{}\n";
    assert_eq!(Edit::apply(text, &edits), expected.replace('\n', "\r\n"));
}
