//! Where new items go: beside others of their kind, in the order in which LLVM prints kinds.

use db::{Document, Item};
use ir::{Declaration, FileSpan, GlobalKind, Span, Symbol};
use parser::TokenKind;

use super::{comments, lines};
use crate::{Edit, FileEdit};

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

/// The edits that add `items`, each the whole text of one, with the document's line ends.
/// `document` is one module: see [`parts`](super::parts).
pub fn additions<'a>(
    document: &Document,
    items: impl IntoIterator<Item = &'a str>,
) -> Vec<FileEdit> {
    let newline = document.line_ending();
    let with_section = |text| (Section::of(&parser::declare(text, document.module())), text);
    let mut items: Vec<_> = items.into_iter().map(with_section).collect();
    items.sort_by_key(|&(section, _)| section);
    let add_section = |items: &[(Section, &str)]| {
        let section = items[0].0;
        let has_bodies = section == Section::Functions
            && items.iter().any(|(_, text)| text.contains(['\n', '\r']));
        let texts: Vec<_> = items.iter().map(|&(_, text)| text).collect();
        let text = texts.join(if has_bodies { "\n\n" } else { "\n" });
        let (at, text) = match predecessor(document, section) {
            Some(item)
                if section != Section::Functions && section_of(document, item) == section =>
            {
                (end_of_last_line(document, item), format!("\n{text}"))
            }
            Some(item) => (end_of_last_line(document, item), format!("\n\n{text}")),
            None => (top(document), format!("{text}\n\n")),
        };
        Edit::new(
            FileSpan::empty(at),
            text.replace("\r\n", "\n").replace(newline, "\n").replace('\n', newline),
        )
    };
    items.chunk_by(|first, second| first.0 == second.0).map(add_section).collect()
}

/// After the item's code and any comments that start on that line, before the line's end.
pub fn end_of_last_line(document: &Document, item: Item) -> u32 {
    let parsed = document.parse(item);
    let (text, end) = (&parsed.text, parsed.span.end);
    item.span.start
        + comments::line_end(text, end).unwrap_or_else(|| comments::trailing_end(text, end))
}

fn predecessor(document: &Document, section: Section) -> Option<Item> {
    let has_code = |item: &Item| {
        parser::tokens(&document.slice(item.span)).any(|token| token.kind != TokenKind::Comment)
    };
    let is_above = |item: &Item| section_of(document, *item) <= section;
    // A type must come before its first use.
    let is_peer = |item: &Item| section_of(document, *item) == section && section != Section::Types;
    document.items().rfind(is_peer).or_else(|| match section >= Section::Functions {
        true => document.items().rfind(|item| is_above(item) && has_code(item)),
        false => document.items().take_while(is_above).filter(has_code).last(),
    })
}

/// Above the first item and the comment that sits on it, but below a comment that opens the file.
fn top(document: &Document) -> u32 {
    let mut starts = document.items().map(|item| (item, document.parse(item).span));
    let Some((item, code)) = starts.find(|(_, code)| !code.is_empty()) else { return 0 };
    let code = Span::empty(item.span.start + code.start);
    let above = document.slice(FileSpan::new(0, code.start));
    let spans: Vec<_> = parser::tokens(&above).map(|token| token.span).chain([code]).collect();
    let is_parted =
        |pair: &&[Span]| lines::split(&above[Span::new(pair[0].end, pair[1].start)]).count() > 2;
    let after_gap = spans.windows(2).rfind(is_parted).map(|pair| pair[1]);
    let summary =
        || spans.iter().copied().find(|&span| above[span].starts_with("; Function Attrs:"));
    after_gap.or_else(summary).unwrap_or(code).start
}

fn section_of(document: &Document, item: Item) -> Section {
    Section::of(document.declaration(item))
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

#[cfg(test)]
mod tests {
    use super::*;

    fn added(text: &str, items: &[&str]) -> String {
        let mut edits = additions(&Document::new(text.to_owned()), items.iter().copied());
        edits.sort_by_key(|edit| edit.span);
        Edit::apply(text, &edits)
    }

    #[test]
    fn each_kind_joins_its_own_with_the_files_line_ends() {
        let text = "; RUN: true\n\n; About f.\ndefine void @f() { ret void } ; done\n!0 = !{}\n";
        let items = ["!1 = !{\r\n}", "!2 = !{\n}", "declare void @g()", "%t = type {}"];
        let expected = "; RUN: true\n\n%t = type {}\n\n; About f.\ndefine void @f() { ret void } ; done\n\n\
                        declare void @g()\n!0 = !{}\n!1 = !{\n}\n!2 = !{\n}\n";
        assert_eq!(added(&text.replace('\n', "\r\n"), &items), expected.replace('\n', "\r\n"));
    }

    #[test]
    fn nothing_goes_into_an_opening_comment() {
        for (above, below) in [
            ("/* Notes\n\n; more */\n", ""),
            ("\u{feff}; RUN: a\n; RUN: b\n", ""),
            ("; RUN: a\n", "; Function Attrs: cold\n"),
        ] {
            let text = format!("{above}{below}declare void @f()\n");
            let expected = format!("{above}%t = type {{}}\n\n{below}declare void @f()\n");
            assert_eq!(added(&text, &["%t = type {}"]), expected);
        }
    }

    #[test]
    fn a_trailing_comment_stays_with_its_item() {
        for comment in [" ; see tests/*.c", " /* one\ntwo */ ; three", " "] {
            let text = format!("!0 = !{{}}{comment}\n; next\n");
            assert_eq!(added(&text, &["!1 = !{}"]), text.replace("; next", "!1 = !{}\n; next"));
        }
    }
}
