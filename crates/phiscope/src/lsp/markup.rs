//! `ide` writes Markdown. A client that shows none gets the same as plain text.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use tower_lsp::lsp_types::{MarkupContent, MarkupKind};

pub(super) fn content(markdown: &str, is_supported: bool) -> MarkupContent {
    match is_supported {
        true => MarkupContent { kind: MarkupKind::Markdown, value: markdown.into() },
        false => MarkupContent { kind: MarkupKind::PlainText, value: plain_text(markdown) },
    }
}

fn plain_text(markdown: &str) -> String {
    let mut text = String::new();
    let mut cell_start = 0;
    let (mut rows, mut row) = (Vec::new(), Vec::new());
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES) {
        match event {
            Event::Text(piece) | Event::Code(piece) => text += &piece,
            Event::Start(Tag::Item) => text += "- ",
            Event::Start(Tag::TableCell) => cell_start = text.len(),
            Event::End(TagEnd::TableCell) => row.push(text.split_off(cell_start)),
            Event::End(TagEnd::TableHead | TagEnd::TableRow) => rows.push(std::mem::take(&mut row)),
            Event::End(TagEnd::Table) => text += &columns(&std::mem::take(&mut rows)),
            Event::End(TagEnd::Paragraph | TagEnd::Heading(_)) => text += "\n\n",
            Event::End(TagEnd::Item | TagEnd::List(_) | TagEnd::CodeBlock)
            | Event::SoftBreak
            | Event::HardBreak => text += "\n",
            // Emphasis and links leave only their text.
            _ => {}
        }
    }
    text.trim_end().into()
}

fn columns(rows: &[Vec<String>]) -> String {
    let count = rows.first().map_or(0, Vec::len);
    let width = |column| {
        rows.iter()
            .filter_map(|row| row.get(column))
            .map(|cell: &String| cell.chars().count())
            .max()
    };
    let widths: Vec<usize> = (0..count).filter_map(width).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}  "));
        cells.collect::<String>().trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect::<String>() + "\n"
}

#[test]
fn plain_text_keeps_the_words_and_the_columns() {
    let markdown = "```llvm\n%t = type {}\n```\n\n**Block** `%a`, a\\_b\n\n- one\n- two\n\n\
                    | Offset | Type |\n|--:|:--|\n| 0 | `i32` |\n\nEnd";
    let plain = "%t = type {}\n\nBlock %a, a_b\n\n- one\n- two\n\nOffset  Type\n0       i32\n\nEnd";
    assert_eq!(plain_text(markdown), plain);
}
