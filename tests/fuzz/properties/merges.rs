//! The merge of opt's output into a file, with a stand-in for opt.

use std::collections::BTreeMap;

use db::Document;
use edit::Edit;
use ir::{Name, Span, Symbol};

use crate::{after_some_pass, comments, errors, is_comment, rng_for};

/// Without a change there is no edit. Any output gives edits that apply and keep the author's
/// comments, and a valid one gives a file with its globals.
pub fn merge(text: &str) {
    let document = Document::new(text.into());
    if lit::is_test(text) || !is_printable(&document) {
        return;
    }
    let mut rng = rng_for(text);
    let names = document.functions().filter_map(|item| match document.declaration(item).symbol() {
        Some(Symbol::Global(name)) => Some(name),
        _ => None,
    });
    let function = rng.choice(names.collect::<Vec<_>>()).filter(|_| rng.u8(..4) == 0);
    let unchanged = |input: &str| [print(input, 0), print(input, 7)];
    assert_eq!(preview::merge_unchecked(&document, function, unchanged), Ok(Vec::new()));

    let mut valid_output = None;
    let opt = |input: &str| {
        // No pass touches the lines that phiscope adds.
        let (own, added) = input.split_at(input.find("\n!phiscope.").unwrap_or(input.len()));
        let output = after_some_pass(&print(own, 0), &mut rng);
        let whole = output.clone() + added;
        if !is_printable(&Document::new(whole.clone())) {
            return [print(input, 0), whole];
        }
        valid_output = Some(output);
        [print(input, 3), print(&whole, 5)]
    };
    let Ok(edits) = preview::merge_unchecked(&document, function, opt) else { return };
    assert!(edits.is_sorted_by(|a, b| a.span.end <= b.span.start));
    let merged = Edit::apply(text, &edits);

    comments(text).for_each(|it| assert!(merged.contains(it), "{it} in:\n{merged}"));
    let is_comparable = function.is_none() && !text.contains("uselistorder");
    if let Some(output) = valid_output.filter(|it| is_comparable && !it.contains("phiscope.")) {
        assert_eq!(globals(&merged), globals(&output), "{output}\nwas merged as\n{merged}");
    }
}

/// opt joins an attribute group or named metadata that is defined twice, and [`print`] does not.
/// Nor can it lay out a string that is cut into items.
fn is_printable(module: &Document) -> bool {
    let is_only = |item| {
        module.declaration(item).symbol().is_none_or(|it| module.definition(it) == Some(item))
    };
    module.items().all(is_only) && errors(module).is_empty() && module.cut_string().is_none()
}

/// Lays a valid module out as opt does, without comments and with other numbers for its nodes.
fn print(module: &str, shift: u32) -> String {
    let document = Document::new(module.into());
    let mut printed = String::new();
    for item in document.items() {
        let parsed = document.parse(item);
        let mut line = |indent: &str, span: Span| {
            let code = on_one_line(&parsed.text[span.range()], shift);
            printed.extend([indent, &code, "\n"].into_iter().filter(|_| !code.is_empty()));
        };
        let Some(function) = parsed.function().filter(|it| it.blocks().next().is_some()) else {
            line("", parsed.span);
            continue;
        };
        line("", Span::new(parsed.span.start, function.body_span.start + 1));
        for block in function.blocks() {
            let (start, insts) = (function[block].span.start, &function[block].insts);
            line("", Span::new(start, function[insts[0]].span.start));
            insts.iter().for_each(|&inst| line("  ", function[inst].span));
        }
        printed.push_str("}\n");
    }
    printed
}

fn on_one_line(code: &str, shift: u32) -> String {
    let (mut line, mut end) = (String::new(), 0);
    for span in parser::tokens(code).map(|it| it.span).filter(|&it| !is_comment(&code[it])) {
        let (word, is_apart) = (&code[span], span.start > end);
        let is_spaced =
            word == "=" || line.ends_with('=') || ["define", "declare"].contains(&&*line);
        if !line.is_empty() && (is_apart || is_spaced) {
            line.push(' ');
        }
        match word.strip_prefix('!').and_then(|it| it.parse::<u32>().ok()) {
            Some(id) => line += &format!("!{}", id.saturating_add(shift)),
            None => line += &word.replace('\n', "\\0A").replace('\r', "\\0D"),
        }
        end = span.end;
    }
    line
}

/// The words of each global, with each attribute group as a mere `#`: equal groups are one to opt.
fn globals(module: &str) -> BTreeMap<String, Vec<String>> {
    let document = Document::new(print(module, 0));
    let global = |item| {
        let Symbol::Global(name) = document.declaration(item).symbol()? else { return None };
        let code = document.slice(item.span);
        let words = parser::tokens(&code).map(|it| &code[it.span]);
        let word = |it: &str| if it.starts_with('#') { "#".into() } else { it.to_owned() };
        Some((Name::to_string(&name), words.map(word).collect()))
    };
    document.items().filter_map(global).collect()
}
