//! What depends on the order of the items, or on all of them at once.
//!
//! No item's check can be kept for these, so they are done again after each edit, and only in a file
//! that is small enough for that. A larger one was printed by LLVM, which gets them right.

use db::{Document, Item};
use ir::{FileSpan, Name, Opcode, Role, Span, Symbol, ValueKind};
use parser::{Content, TokenKind};

use super::grammar::{SYNTAX, USE_LIST_ORDER};
use super::{BLOCK_ADDRESS, INTRINSIC, late_types, release};
use crate::Diagnostic;

const LARGEST_FILE: u32 = 1 << 20;

/// Each count of a global's uses reads the file again.
const MOST_USE_LISTS: usize = 16;

pub(super) fn check(document: &Document) -> Vec<Diagnostic> {
    let mut all = Vec::new();
    if document.len() <= LARGEST_FILE {
        late_types::check(document, &mut all);
        check_header(document, &mut all);
        check_numbered_blocks(document, &mut all);
        check_debug_records(document, &mut all);
        check_use_lists(document, &mut all);
        release::decide_in_item(document.module().dialect(), &mut all);
    }
    all
}

/// From LLVM 11 on, `target` and `source_filename` come before all else.
fn check_header(document: &Document, all: &mut Vec<Diagnostic>) {
    let first_word = |item: Item| {
        if document.declaration(item).symbol().is_some() {
            return None;
        }
        let text = document.slice(item.span);
        let token = parser::tokens(&text).find(|it| it.kind != TokenKind::Comment)?;
        Some((
            matches!(&text[token.span], "target" | "source_filename"),
            token.span.in_file(item.span.start),
        ))
    };
    let is_before_body = |item: &Item| {
        document.declaration(*item).symbol().is_none()
            && first_word(*item).is_none_or(|(is_header, _)| is_header)
    };
    let body = document.items().skip_while(is_before_body);
    if let Some((_, span)) = body.filter_map(first_word).find(|&(is_header, _)| is_header) {
        let message = format!("`{}` belongs at the top of the file", document.slice(span));
        all.push_mut(Diagnostic::new(SYNTAX, span, message)).since(11);
    }
}

/// LLVM forgets the numbers of a function's blocks at its end.
fn check_numbered_blocks(document: &Document, all: &mut Vec<Diagnostic>) {
    for item in document.items_containing("blockaddress") {
        for &(function, block, span) in &document.parse(item).block_addresses {
            let owner = document.definition(Symbol::Global(function));
            if block.number().is_some() && owner.is_some_and(|it| it.span.start < item.span.start) {
                let message = format!(
                    "after the end of `@{function}`, only a block with a name has an address"
                );
                all.push(Diagnostic::new(BLOCK_ADDRESS, span.in_file(item.span.start), message));
            }
        }
    }
}

/// Where one function has both, its own check reports that.
fn check_debug_records(document: &Document, all: &mut Vec<Diagnostic>) {
    let first = |items: Vec<Item>, is_record: bool| {
        items.into_iter().find_map(|item| {
            let parsed = document.parse(item);
            let function = parsed.function()?;
            let is_wanted = |&it: &ir::Inst| match is_record {
                true => function[it].opcode == Opcode::DebugRecord,
                false => function.intrinsic(it).is_some_and(|it| it.debug_record().is_some()),
            };
            Some((
                item,
                function[function.insts().find(is_wanted)?].opcode_span.in_file(item.span.start),
            ))
        })
    };
    let calls = document.items_containing("@llvm.dbg.");
    if !calls.is_empty()
        && let Some((with_record, record)) = first(document.items_containing("#dbg_"), true)
        && let Some((with_call, call)) = first(calls, false)
        && with_record != with_call
    {
        all.push_mut(Diagnostic::new(
            INTRINSIC,
            record,
            "debug records cannot be mixed with calls of debug intrinsics",
        ))
        .related(call, "such a call is here");
    }
}

fn check_use_lists(document: &Document, all: &mut Vec<Diagnostic>) {
    let items = document.items_containing("uselistorder");
    let directives = items.into_iter().flat_map(|item| directives_for_globals(document, item));
    for (name, span, indices) in directives.take(MOST_USE_LISTS) {
        if let Some(uses) = uses_before(document, name, span.start).filter(|&it| it != indices) {
            let message = format!("this orders {indices} uses, but `@{name}` has {uses}");
            all.push(Diagnostic::new(USE_LIST_ORDER, span, message));
        }
    }
}

/// Those outside a function, each with its number of indices.
fn directives_for_globals(document: &Document, item: Item) -> Vec<(Name, FileSpan, usize)> {
    let parsed = document.parse(item);
    let text = parsed.text.as_str();
    let start = parsed.function().map_or(0, |it| it.body_span.end);
    let tokens: Vec<_> = parser::tokens(&parsed.text)
        .filter(|it| it.kind != TokenKind::Comment && it.span.start >= start)
        .collect();
    let is_keyword = |it: &parser::Token| &text[it.span] == "uselistorder";
    let directive = |tokens: &[parser::Token]| {
        let open = tokens.iter().rposition(|it| it.kind == TokenKind::LeftBrace)?;
        let [.., ty, global, _comma] = &tokens[..open] else { return None };
        let is_plain = global.kind == TokenKind::Global
            && (ty.kind == TokenKind::Star || &text[ty.span] == "ptr");
        let indices = tokens[open..].iter().filter(|it| it.kind == TokenKind::Integer).count();
        is_plain.then(|| {
            (
                Name::from_spelling(&text[global.span][1..]),
                global.span.in_file(item.span.start),
                indices,
            )
        })
    };
    tokens
        .split(is_keyword)
        .skip(1)
        .filter(|_| parsed.errors.is_empty())
        .filter_map(directive)
        .collect()
}

/// `None` if a constant or metadata mentions the global, since LLVM shares and folds those.
fn uses_before(document: &Document, name: Name, end: u32) -> Option<usize> {
    document
        .definition(Symbol::Global(name))
        .filter(|it| it.span.start < end && !name.is_intrinsic())?;
    let count = |item: Item| {
        let parsed = document.parse(item);
        let is_use = |span: Span| match &parsed.content {
            Content::Function(function) => function.inst_at(span.start).is_some_and(|inst| {
                function.operands(inst).iter().any(|it| it.span == span && it.role == Role::Value)
            }),
            Content::Global(global) => global.value.is_some_and(|it| {
                it.span == span && *global.pool.kind(it.value) == ValueKind::Global(name)
            }),
            _ => false,
        };
        let mentions = parsed.references.iter().filter(|it| {
            it.symbol == Symbol::Global(name) && item.span.start + it.span.start < end
        });
        mentions
            .map(|it| is_use(it.span).then_some(1))
            .sum::<Option<usize>>()
            .filter(|_| parsed.errors.is_empty())
    };
    document.items().take_while(|it| it.span.start < end).map(count).sum()
}
