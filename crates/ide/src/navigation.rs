//! Definitions, references and highlights.

use db::Document;
use ir::{FileSpan, Name, Symbol, Value, ValueKind};

use crate::lit_test;
use crate::names::{Mention, Scope, Target, map_scopes_mentioning};

/// Highlights of a module-level name reach this many bytes either way: far past any screen.
const HIGHLIGHT_REACH: u32 = 128 << 10;

pub struct Definition {
    pub span: FileSpan,
    /// The global's name, if this file only declares it.
    pub declared: Option<Name>,
}

pub struct Occurrence {
    pub span: FileSpan,
    pub is_definition: bool,
}

/// What the name at `offset` stands for, with the scope that a local belongs to.
pub(crate) fn resolve(document: &Document, offset: u32) -> Option<(Scope<'_>, Target)> {
    let scope = Scope::at(document, offset);
    let mention = scope.mention_at(offset - scope.start)?;
    scope.follow(mention.target)
}

pub fn definition(document: &Document, offset: u32) -> Option<Definition> {
    if let Some(in_test) = lit_test::definition(document, offset) {
        return Some(in_test);
    }
    match resolve(document, offset)? {
        (scope, Target::Local(value)) => {
            let function = scope.any_function()?;
            let span = function.definition(value).in_file(scope.start);
            (*function.kind(value) != ValueKind::Undefined)
                .then_some(Definition { span, declared: None })
        }
        (_, Target::Symbol(symbol)) => {
            let span = document.name_span(document.definition(symbol)?);
            let global = match symbol {
                Symbol::Global(name) => document.module().global(name),
                _ => None,
            };
            let declared = global.filter(|global| !global.is_definition).map(|global| global.name);
            Some(Definition { span, declared })
        }
        (_, Target::Address { .. }) => None,
    }
}

/// In the order of the text. A definition whose number is implied has an empty span.
pub fn references(document: &Document, offset: u32) -> Vec<Occurrence> {
    if let Some(of_variable) = lit_test::variable_occurrences(document, offset) {
        return of_variable;
    }
    let offset = lit_test::in_ir(document, offset);
    match resolve(document, offset) {
        Some((scope, Target::Local(value))) => {
            let mut all = in_function(&scope, value, false);
            let is_wanted = |&(block, _): &(Name, FileSpan)| {
                scope.function().is_some_and(|it| it.name(value) == Some(block.as_local()))
            };
            if scope.function().is_some_and(|function| function.as_block(value).is_some()) {
                let addresses = addresses_elsewhere(&scope).into_iter().filter(is_wanted);
                all.extend(addresses.map(|(_, span)| Occurrence { span, is_definition: false }));
                all.sort_by_key(|occurrence| occurrence.span);
            }
            all
        }
        Some((_, Target::Symbol(symbol))) => {
            of_symbol(document, symbol, FileSpan::new(0, document.len()))
        }
        _ => Vec::new(),
    }
}

/// The references near `offset`, with those in `; preds =` comments.
pub fn highlights(document: &Document, offset: u32) -> Vec<Occurrence> {
    if let Some(of_variable) = lit_test::variable_occurrences(document, offset) {
        return of_variable;
    }
    let offset = lit_test::in_ir(document, offset);
    let mut all = match resolve(document, offset) {
        Some((scope, Target::Local(value))) => in_function(&scope, value, true),
        Some((_, Target::Symbol(symbol))) => {
            let end = offset.saturating_add(HIGHLIGHT_REACH).min(document.len());
            of_symbol(document, symbol, FileSpan::new(offset.saturating_sub(HIGHLIGHT_REACH), end))
        }
        _ => Vec::new(),
    };
    all.retain(|occurrence| !occurrence.span.is_empty());
    all
}

fn in_function(scope: &Scope<'_>, value: Value, with_comments: bool) -> Vec<Occurrence> {
    let mut mentions = scope.mentions(scope.whole());
    if with_comments {
        mentions.extend(scope.comment_mentions(scope.whole()));
        mentions.sort_by_key(|mention| mention.span);
    }
    occurrences(scope, mentions, Target::Local(value))
}

fn of_symbol(document: &Document, symbol: Symbol, within: FileSpan) -> Vec<Occurrence> {
    let find = |scope: &Scope<'_>| {
        occurrences(scope, scope.mentions(scope.whole()), Target::Symbol(symbol))
    };
    map_scopes_mentioning(document, symbol, within, find).into_iter().flatten().collect()
}

fn occurrences(scope: &Scope<'_>, mentions: Vec<Mention>, target: Target) -> Vec<Occurrence> {
    let wanted = mentions.into_iter().filter(|mention| mention.target == target);
    let place = |Mention { span, is_definition, .. }| Occurrence {
        span: span.in_file(scope.start),
        is_definition,
    };
    wanted.map(place).collect()
}

/// The blocks of the scope's function that other items name in a `blockaddress`, and where.
pub(crate) fn addresses_elsewhere(scope: &Scope<'_>) -> Vec<(Name, FileSpan)> {
    let Some(own) = scope.function().map(|function| function.header.name) else {
        return Vec::new();
    };
    let find = |other: &Scope<'_>| -> Vec<_> {
        let addresses = other.block_addresses.iter().filter(|_| other.start != scope.start);
        let wanted = addresses.filter(|&&(function, ..)| function == own);
        wanted.map(|&(_, block, span)| (block, span.in_file(other.start))).collect()
    };
    let everything = FileSpan::new(0, scope.document.len());
    map_scopes_mentioning(scope.document, Symbol::Global(own), everything, find).concat()
}
