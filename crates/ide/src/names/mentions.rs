//! The names in a part of one item. The cost follows the size of that part, not of the item.

use ir::{Function, Name, Span, Symbol, Value};
use parser::{TokenKind, block_comment};
use rustc_hash::FxHashMap;

use super::{Mention, Scope, Target};

impl Scope<'_> {
    /// The name under the cursor, in code or in a comment that LLVM writes beside a label.
    pub(crate) fn mention_at(&self, offset: u32) -> Option<Mention> {
        let cursor = Span::empty(offset);
        let written = self.mentions(cursor).into_iter().rfind(|mention| !mention.span.is_empty());
        written.or_else(|| self.comment_mentions(cursor).pop())
    }

    /// The names in code that touch `range`, in the order of the text.
    pub(crate) fn mentions(&self, range: Span) -> Vec<Mention> {
        let mut found = Found { range, mentions: Vec::new() };
        if let Some(symbol) = self.document.declaration(self.item).symbol() {
            let span = self.relative(self.document.name_span(self.item));
            found.add(span, Target::Symbol(symbol), true);
        }
        for reference in overlapping(&self.references, range, |reference| reference.span) {
            found.add(reference.span, Target::Symbol(reference.symbol), false);
        }
        let mut own_addresses = Vec::new();
        for &(function, block, span) in overlapping(&self.block_addresses, range, |it| it.2) {
            match self.function().is_some_and(|own| own.header.name == function) {
                true => own_addresses.push(span),
                false => found.add(span, Target::Address { function, block }, false),
            }
        }
        if let Some(function) = self.any_function() {
            found.add_locals(function);
            let directives = overlapping(&function.use_list_orders, range, |&span| span);
            let listed = directives.iter().flat_map(|&directive| self.tokens(directive));
            let listed = listed.filter(|token| token.kind == TokenKind::Local);
            let spans = listed.map(|token| token.span).chain(own_addresses).collect();
            found.mentions.extend(self.look_up(function, spans, range));
        }
        // The sort is stable, so a type in a `uselistorder` stays a type.
        found.mentions.sort_by_key(|mention| mention.span);
        found.mentions.dedup_by(|next, first| next.span == first.span && !next.span.is_empty());
        found.mentions
    }

    /// The blocks in `; preds = %a, %b` and `; <label>:7` that touch `range`.
    pub(crate) fn comment_mentions(&self, range: Span) -> Vec<Mention> {
        let Some(function) = self.function() else { return Vec::new() };
        let mut spans = Vec::new();
        for index in block_indices(function, range) {
            for comment in self.label_comments(function, index) {
                let names = block_comment::blocks(&self.text[comment.range()]);
                spans.extend(names.map(|span| span.shifted(comment.start)));
            }
        }
        // Two labels on one line share its comment.
        spans.sort();
        spans.dedup();
        self.look_up(function, spans, range)
    }

    /// The comments between the block at `index` of the layout and the code before it.
    pub(crate) fn label_comments(
        &self,
        function: &Function,
        index: usize,
    ) -> impl Iterator<Item = Span> {
        let block = &function[function.layout[index]];
        let label = function.definition(block.value);
        let gap = if label.is_empty() {
            let before = index.checked_sub(1).map(|index| function[function.layout[index]].span);
            Span::new(before.map_or(function.body_span.start, |span| span.end), label.start)
        } else {
            let line_end = self.line_at(label.end).end;
            Span::new(label.start, line_end)
        };
        self.tokens(gap).filter(|token| token.kind == TokenKind::Comment).map(|token| token.span)
    }

    /// For the few places where the parser keeps a local's name as text.
    fn look_up(&self, function: &Function, mut spans: Vec<Span>, range: Span) -> Vec<Mention> {
        spans.retain(|&span| touches(span, range));
        if spans.is_empty() {
            return Vec::new();
        }
        let locals: FxHashMap<_, Value> =
            function.values().filter_map(|value| Some((function.name(value)?, value))).collect();
        let mention = |span: Span| {
            let name = Name::from_spelling(self.text[span.range()].trim_start_matches('%'));
            let target = Target::Local(*locals.get(&name.as_local())?);
            Some(Mention { span, target, is_definition: false })
        };
        spans.into_iter().filter_map(mention).collect()
    }

    /// Whether it is the keyword `comdat` alone, which stands for the global's own name.
    pub(crate) fn is_bare_comdat(&self, mention: &Mention) -> bool {
        matches!(mention.target, Target::Symbol(Symbol::Comdat(_)))
            && !self.text[mention.span.range()].starts_with('$')
    }
}

struct Found {
    range: Span,
    mentions: Vec<Mention>,
}

impl Found {
    fn add(&mut self, span: Span, target: Target, is_definition: bool) {
        if touches(span, self.range) {
            self.mentions.push(Mention { span, target, is_definition });
        }
    }

    fn add_locals(&mut self, function: &Function) {
        let define = |found: &mut Self, value| {
            found.add(function.definition(value), Target::Local(value), true);
        };
        function.parameters.iter().for_each(|&parameter| define(self, parameter));
        for &block in &function.layout[block_indices(function, self.range)] {
            define(self, function[block].value);
            for &inst in overlapping(&function[block].insts, self.range, |&it| function[it].span) {
                function[inst].result.into_iter().for_each(|result| define(self, result));
                for operand in function.operands(inst) {
                    if function.kind(operand.value).is_local() {
                        self.add(operand.span, Target::Local(operand.value), false);
                    }
                }
            }
        }
    }
}

/// The places in the layout of the blocks that touch `range`, and of the one on either side.
pub(crate) fn block_indices(function: &Function, range: Span) -> std::ops::Range<usize> {
    let layout = &function.layout;
    let starting_by = |offset| layout.partition_point(|&it| function[it].span.start <= offset);
    starting_by(range.start).saturating_sub(2)..layout.len().min(starting_by(range.end) + 1)
}

/// The part of a list in the order of the text that touches `range`.
fn overlapping<T>(list: &[T], range: Span, span: impl Fn(&T) -> Span) -> &[T] {
    let list = &list[list.partition_point(|element| span(element).end < range.start)..];
    &list[..list.partition_point(|element| span(element).start <= range.end)]
}

fn touches(first: Span, second: Span) -> bool {
    first.start <= second.end && second.start <= first.end
}
