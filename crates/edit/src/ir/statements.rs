//! Divides a function's text among its labels and instructions, so that each owns its comments.

use ir::{Block, Function, Opcode, SecondaryMap, Span};

use crate::text::numbering::Gaps;
use crate::text::statements::INDENT;
use crate::text::{comments, lines};

#[derive(Clone)]
pub(super) struct Statements {
    /// In the order of the text. The first is the header with its `{`, and the last the `}`.
    pub(super) all: Vec<Statement>,
    pub(super) labels: SecondaryMap<Block, Option<usize>>,
    /// That of the first instruction. Debug records are indented further.
    pub(super) indent: String,
    pub(super) lists_predecessors: bool,
    pub(super) gaps: Gaps,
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
    pub(super) fn split(function: &Function, text: &str) -> Self {
        let mut all: Vec<Statement> = Vec::new();
        let mut push = |code: Span, is_implied: bool| {
            let start = all.last().map_or(0, |previous| previous.trail.end).min(code.start);
            let (code, end) = if is_implied {
                let line = lines::start(text, code.start).max(start);
                (Span::empty(line), line)
            } else {
                (code, trail_end(text, code.end))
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
        let first = function.insts().find(|&inst| function[inst].opcode != Opcode::DebugRecord);
        let indent = first.and_then(|inst| lines::indentation(text, function[inst].span.start));
        Self {
            all,
            labels,
            indent: indent.unwrap_or(INDENT).to_owned(),
            lists_predecessors: parser::block_comment::predecessors(text).is_some(),
            gaps: Gaps::of(function),
            keeps_comments: true,
        }
    }

    /// The statement of an instruction that has this span.
    pub(super) fn at(&self, code: Span) -> Option<usize> {
        self.all.binary_search_by_key(&code, |statement| statement.code).ok()
    }

    pub(super) fn forget_comments(&mut self) {
        self.keeps_comments = false;
    }
}

/// The end of the comments that follow a statement, and of the line if nothing else does.
fn trail_end(text: &str, end: u32) -> u32 {
    match comments::line_end(text, end) {
        Some(line_end) => lines::next(text, line_end),
        None => comments::trailing_end(text, end),
    }
}
