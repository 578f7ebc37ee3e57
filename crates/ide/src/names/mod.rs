//! What each name in the text stands for. Every feature that starts from a name starts here.

mod mentions;
mod search;

use std::ops::Deref;
use std::sync::Arc;

use db::{Document, Item, ParsedItem};
use ir::{FileSpan, Function, Inst, Name, Span, Symbol, Value};
use parser::{Content, Token};

use crate::text::on_one_line;

pub(crate) use self::mentions::block_indices;
pub(crate) use self::search::map_scopes_mentioning;

/// One parsed item at its place in a document. Its methods take and give relative spans.
#[derive(Clone)]
pub(crate) struct Scope<'a> {
    pub(crate) document: &'a Document,
    pub(crate) item: Item,
    pub(crate) start: u32,
    parsed: Arc<ParsedItem>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    /// A value or a block of the scope's function.
    Local(Value),
    Symbol(Symbol),
    /// A block of another function, in a `blockaddress`.
    Address {
        function: Name,
        block: Name,
    },
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Mention {
    /// With the sigil; a label is without its colon. Empty where a number is implied.
    pub(crate) span: Span,
    pub(crate) target: Target,
    pub(crate) is_definition: bool,
}

impl<'a> Scope<'a> {
    pub(crate) fn of(document: &'a Document, item: Item) -> Self {
        Self { document, item, start: item.span.start, parsed: document.parse(item) }
    }

    /// `offset` is absolute.
    pub(crate) fn at(document: &'a Document, offset: u32) -> Self {
        Self::of(document, document.item_at(offset))
    }

    pub(crate) fn defining(document: &'a Document, symbol: Symbol) -> Option<Self> {
        document.definition(symbol).map(|item| Self::of(document, item))
    }

    /// The part of an absolute span that lies in this item.
    pub(crate) fn relative(&self, span: FileSpan) -> Span {
        span.relative_to(self.item.span)
    }

    pub(crate) fn whole(&self) -> Span {
        Span::new(0, self.item.span.len())
    }

    /// A function, whether it has a body or not.
    pub(crate) fn any_function(&self) -> Option<&Function> {
        match &self.content {
            Content::Function(function) => Some(function),
            _ => None,
        }
    }

    /// A block address as a local of the function that it names; anything else as it is.
    pub(crate) fn follow(self, target: Target) -> Option<(Self, Target)> {
        let Target::Address { function, block } = target else { return Some((self, target)) };
        let scope = Self::defining(self.document, Symbol::Global(function))?;
        let function = scope.function()?;
        let is_wanted = |&value: &Value| function.name(value) == Some(block.as_local());
        let value = function.blocks().map(|block| function[block].value).find(is_wanted)?;
        Some((scope, Target::Local(value)))
    }

    /// The line that holds `offset`, without its line end.
    pub(crate) fn line_at(&self, offset: u32) -> Span {
        edit::text::lines::at(&self.text, offset)
    }

    pub(crate) fn tokens(&self, span: Span) -> impl Iterator<Item = Token> + Clone + '_ {
        parser::tokens(&self.text[span.range()]).map(move |mut token| {
            token.span = token.span.shifted(span.start);
            token
        })
    }

    /// An instruction on one line, without comments and metadata attachments.
    pub(crate) fn statement(&self, function: &Function, inst: Inst) -> String {
        let span = function[inst].span;
        let end = function.attachments(inst).first().map_or(span.end, |first| first.span.start);
        let mut line = on_one_line(&self.text[span.start as usize..end as usize]);
        line.truncate(line.trim_end_matches(',').len());
        line
    }
}

impl Deref for Scope<'_> {
    type Target = ParsedItem;

    fn deref(&self) -> &ParsedItem {
        &self.parsed
    }
}
