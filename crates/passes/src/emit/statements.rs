//! Divides a function's text among its labels and instructions, so that each owns its comments.

use ir::{Block, Function, SecondaryMap, Span};
use parser::TokenKind;

#[derive(Clone)]
pub(crate) struct Statements {
    /// In the order of the text. The first is the header with its `{`, and the last the `}`.
    pub(super) all: Vec<Statement>,
    pub(super) labels: SecondaryMap<Block, Option<usize>>,
    /// That of the first instruction.
    pub(crate) indent: String,
    pub(super) lists_predecessors: bool,
    pub(super) has_gaps_in_numbers: bool,
    pub(super) keeps_comments: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Statement {
    /// The comment lines and the indentation before it.
    pub(super) lead: Span,
    /// Empty for a label that is implied.
    pub(super) code: Span,
    /// The rest of its line with the line's end, unless another statement is there.
    pub(super) trail: Span,
}

impl Statements {
    pub(crate) fn split(function: &Function, text: &str) -> Self {
        let mut all: Vec<Statement> = Vec::new();
        let mut push = |code: Span, is_implied: bool| {
            let start = all.last().map_or(0, |previous| previous.trail.end).min(code.start);
            let (code, end) = if is_implied {
                let lines = text[Span::new(start, code.start)].rfind('\n').map_or(0, |at| at + 1);
                (Span::empty(start + lines as u32), start + lines as u32)
            } else {
                (code, code.end + trail_length(&text[code.end as usize..]))
            };
            all.push(Statement {
                lead: Span::new(start, code.start),
                code,
                trail: Span::new(code.end, end),
            });
            all.len() - 1
        };
        push(Span::new(0, function.body_span.start + 1), false);
        let mut labels = SecondaryMap::new();
        for block in function.blocks() {
            let name = function.definition(function[block].value);
            let colon = text[name.end as usize..].find(':').unwrap_or(0) as u32;
            labels[block] =
                Some(push(Span::new(name.start, name.end + colon + 1), name.is_empty()));
            function[block].insts.iter().for_each(|&inst| _ = push(function[inst].span, false));
        }
        function.use_list_orders.iter().for_each(|&directive| _ = push(directive, false));
        push(Span::new(function.body_span.end - 1, text.len() as u32), false);
        let first_lead = all.get(2).map_or("", |first| &text[first.lead]);
        let indent = first_lead.rsplit('\n').next().unwrap_or_default();
        let is_on_own_line = text
            [..all.get(2).map_or(0, |first| first.code.start) as usize - indent.len()]
            .ends_with('\n');
        let indent = if is_on_own_line && indent.trim().is_empty() { indent } else { "  " };
        Self {
            all,
            labels,
            indent: indent.to_owned(),
            lists_predecessors: parser::block_comment::predecessors(text).is_some(),
            has_gaps_in_numbers: super::names::has_gaps(function),
            keeps_comments: true,
        }
    }

    /// The statement of an instruction that has this span.
    pub(crate) fn at(&self, code: Span) -> Option<usize> {
        self.all.binary_search_by_key(&code, |statement| statement.code).ok()
    }

    pub(crate) fn forget_comments(&mut self) {
        self.keeps_comments = false;
    }
}

/// The length of the comments and the line end that follow a statement.
fn trail_length(rest: &str) -> u32 {
    let mut end = 0;
    loop {
        let next = rest[end..].trim_start_matches([' ', '\t', '\r']);
        let start = rest.len() - next.len();
        match comment_length(next) {
            Some(length) => end = start + length,
            None if next.starts_with('\n') => return start as u32 + 1,
            None => return end as u32,
        }
    }
}

/// That of the comment with which `text` starts, without a line's end.
fn comment_length(text: &str) -> Option<usize> {
    if text.starts_with(';') {
        return Some(text.find(['\r', '\n']).unwrap_or(text.len()));
    }
    Some(text.strip_prefix("/*")?.find("*/").map_or(text.len(), |end| end + 4))
}

/// The comments in a part of `text` that starts outside any string or comment.
pub(super) fn comments(text: &str, within: Span) -> impl Iterator<Item = Span> {
    let tokens = parser::tokens(&text[within]).filter(|token| token.kind == TokenKind::Comment);
    tokens.map(move |token| token.span.shifted(within.start))
}
