//! Cuts the lists through which metadata would bring along all of the module.

use db::{Item, ParsedItem};
use edit::Edit;
use ir::{Field, Metadata, MetadataKind, Module, Name, Pool, Span, Symbol};
use parser::TokenKind;

use super::{DebugInfo, Extraction, items};

/// The fields in which a compile unit lists what the whole source file has.
const LISTS_OF_A_UNIT: [&str; 6] =
    ["enums", "retainedTypes", "globals", "imports", "macros", "subprograms"];

/// The edits to a numbered node: a compile unit loses its lists, and with debug information go the
/// locations in a tuple such as a loop's.
pub(super) fn pruned(module: &Module, parsed: &ParsedItem, debug_info: DebugInfo) -> Vec<Edit> {
    let Some((pool, node)) = parsed.node() else { return Vec::new() };
    match pool.node(node).kind {
        MetadataKind::CompileUnit => retain(parsed, |field| !LISTS_OF_A_UNIT.contains(&field.name)),
        MetadataKind::Tuple if debug_info == DebugInfo::Strip => {
            retain(parsed, |field| !is_debug_node(module, pool, field.value))
        }
        _ => Vec::new(),
    }
}

/// The code of a named list with the entries that concern the extracted function, if there are any.
pub(super) fn named_list(extraction: &Extraction<'_>, name: Name, item: Item) -> Option<String> {
    let Extraction { document, debug_info, function, wanted, .. } = extraction;
    let is_needed = |field: &Field| {
        let Metadata::Reference(id) = field.value else { return false };
        let entry = || document.parse_definition(Symbol::Metadata(id));
        match name.as_str() {
            "llvm.dbg.cu" => wanted.contains(&Symbol::Metadata(id)),
            "llvm.module.flags" => {
                *debug_info == DebugInfo::Keep
                    || entry().is_some_and(|it| {
                        !it.text[it.span.range()].contains("\"Debug Info Version\"")
                    })
            }
            // Such as the annotation that makes it a kernel.
            _ => entry().is_some_and(|it| {
                it.references.iter().any(|it| it.symbol == Symbol::Global(*function))
            }),
        }
    };
    let parsed = document.parse(item);
    let (pool, node) = parsed.node()?;
    pool.fields(node)
        .iter()
        .any(is_needed)
        .then(|| items::edited(&parsed, retain(&parsed, is_needed)))
}

pub(super) fn is_debug_node(module: &Module, pool: &Pool, value: Metadata) -> bool {
    let kind = match value {
        Metadata::Reference(id) => module.metadata_kind(id),
        Metadata::Inline(node) => Some(pool.node(node).kind),
        _ => None,
    };
    kind.is_some_and(|kind| !matches!(kind, MetadataKind::Tuple | MetadataKind::Invalid))
}

/// The edits that leave an item's node with the fields that pass the test.
fn retain(parsed: &ParsedItem, keep: impl Fn(&Field) -> bool) -> Vec<Edit> {
    let Some((pool, node)) = parsed.node() else { return Vec::new() };
    let text = &*parsed.text;
    let (mut edits, mut has_kept_one) = (Vec::new(), false);
    // The end of the field before, or of the opening bracket.
    let opening = parser::tokens(text)
        .find(|it| matches!(it.kind, TokenKind::LeftBrace | TokenKind::LeftParen));
    let mut start = opening.map_or(0, |token| token.span.end);
    for (index, field) in pool.fields(node).iter().enumerate() {
        if !keep(field) {
            edits.push(Edit::new(Span::new(start, field.span.end), ""));
        } else if !std::mem::replace(&mut has_kept_one, true) && index > 0 {
            let mut tokens =
                parser::tokens(&text[start as usize..]).filter(|it| it.kind != TokenKind::Comment);
            let first = tokens.nth(1).map_or(0, |after_comma| after_comma.span.start);
            edits.push(Edit::new(Span::new(start, start + first), ""));
        }
        start = field.span.end;
    }
    edits
}

/// `span` with the comma before it, which lies in `within`.
pub(super) fn with_comma_before(text: &str, within: Span, span: Span) -> Span {
    let before = parser::tokens(&text[Span::new(within.start, span.start)]);
    let comma = before.filter(|token| token.kind == TokenKind::Comma).last();
    Span::new(comma.map_or(span.start, |comma| within.start + comma.span.start), span.end)
}
