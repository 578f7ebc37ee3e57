//! What every stage is given, and what it gives back.

use db::{Document, Item};
use edit::text::statements;
use edit::{Edit, FileEdit};
use ir::{Attribute, Call, Feature, Function, Module, Span, Type};
use parser::{Content, Parsed, TokenKind};
use rayon::prelude::*;

use super::Note;
use super::tokens::Tokens;

#[derive(Clone, Copy)]
pub(super) struct Stage<'a> {
    /// One module.
    pub(super) document: &'a Document,
    pub(super) release: u32,
}

/// In the offsets of the stage's document. The edits are disjoint, in any order.
#[derive(Default)]
pub(super) struct Changes {
    pub(super) edits: Vec<FileEdit>,
    pub(super) notes: Vec<Note>,
}

/// One parsed item, and the changes that are being made to it.
pub(super) struct Rewriter<'a> {
    pub(super) stage: Stage<'a>,
    pub(super) text: &'a str,
    pub(super) parsed: &'a Parsed,
    start: u32,
    changes: Changes,
}

impl<'a> Stage<'a> {
    pub(super) fn module(self) -> &'a Module {
        self.document.module()
    }

    /// Whether the release reads `feature`.
    pub(super) fn has(self, feature: Feature) -> bool {
        feature.releases().contains(self.release)
    }

    /// Whether only earlier releases read `feature`.
    pub(super) fn has_dropped(self, feature: Feature) -> bool {
        feature.releases().last < self.release
    }

    /// `ty` as the result will spell it.
    pub(super) fn upgraded(self, ty: Type) -> Type {
        if self.has(Feature::OpaquePointers) { ty.erased() } else { ty }
    }

    /// Parses the items, in parallel, and keeps what `visit` makes of each.
    pub(super) fn map<T: Send>(
        self,
        items: Vec<Item>,
        visit: impl Fn(&mut Rewriter<'_>) -> Option<T> + Sync,
    ) -> Vec<T> {
        items.into_par_iter().filter_map(|item| self.visit(item, &visit)).collect()
    }

    pub(super) fn visit<T>(self, item: Item, visit: impl FnOnce(&mut Rewriter<'_>) -> T) -> T {
        let text = &*self.document.slice(item.span);
        let (parsed, start) = (&parser::parse(text, self.module()), item.span.start);
        visit(&mut Rewriter { stage: self, text, parsed, start, changes: Changes::default() })
    }

    pub(super) fn rewrite(
        self,
        items: Vec<Item>,
        rewrite: impl Fn(&mut Rewriter<'_>) + Sync,
    ) -> Changes {
        let changes = self.map(items, |item| {
            rewrite(item);
            Some(item.take_changes()).filter(|it| !it.is_empty())
        });
        changes.into_iter().collect()
    }

    /// For a stage that needs only tokens, or whose input the parser does not read.
    pub(super) fn rewrite_tokens(
        self,
        items: Vec<Item>,
        rewrite: impl Fn(&Tokens<'_>, &mut Vec<Edit>) + Sync,
    ) -> Changes {
        let rewrite = |item: Item| {
            let mut edits = Vec::new();
            rewrite(&Tokens::new(&self.document.slice(item.span)), &mut edits);
            let start = item.span.start;
            let edits = edits.into_iter().map(|it| it.in_file(start)).collect();
            Some(Changes { edits, notes: Vec::new() }.checked()).filter(|it| !it.is_empty())
        };
        items.into_par_iter().filter_map(rewrite).collect::<Vec<_>>().into_iter().collect()
    }
}

impl Changes {
    fn is_empty(&self) -> bool {
        self.edits.is_empty() && self.notes.is_empty()
    }

    /// Two rewrites can claim the same text in a broken item. Half of a rewrite must not be applied.
    pub(super) fn checked(mut self) -> Self {
        self.edits.sort_by_key(|edit| edit.span);
        let Some(pair) = self.edits.windows(2).find(|it| it[1].span.start < it[0].span.end) else {
            return self;
        };
        let message = "two upgrades overlap here, so this item is not fully upgraded".into();
        Self { edits: Vec::new(), notes: vec![Note { offset: pair[1].span.start, message }] }
    }
}

impl FromIterator<Changes> for Changes {
    fn from_iter<I: IntoIterator<Item = Changes>>(parts: I) -> Self {
        let mut all = Self::default();
        for part in parts {
            all.edits.extend(part.edits);
            all.notes.extend(part.notes);
        }
        all
    }
}

impl<'a> Rewriter<'a> {
    /// A definition or a declaration.
    pub(super) fn function(&self) -> Option<&'a Function> {
        match &self.parsed.content {
            Content::Function(function) => Some(function),
            _ => None,
        }
    }

    pub(super) fn calls(&self) -> impl Iterator<Item = (&'a Function, Call<'a>)> + use<'a> {
        let calls = |function: &'a Function| {
            function.insts().filter_map(move |inst| Some((function, function.as_call(inst)?)))
        };
        self.function().into_iter().flat_map(calls)
    }

    /// The call whose callee is exactly this text.
    pub(super) fn call_of(&self, callee: Span) -> Option<(&'a Function, Call<'a>)> {
        let function = self.function()?;
        let call = function.as_call(function.inst_at(callee.start)?)?;
        (call.callee().span == callee).then_some((function, call))
    }

    pub(super) fn replace(&mut self, span: Span, text: impl Into<String>) {
        self.push(Edit::new(span, text));
    }

    pub(super) fn insert(&mut self, offset: u32, text: impl Into<String>) {
        self.replace(Span::empty(offset), text);
    }

    pub(super) fn push(&mut self, edit: Edit) {
        self.changes.edits.push(edit.in_file(self.start));
    }

    pub(super) fn remove_statement(&mut self, statement: Span) {
        self.push(statements::remove(self.text, statement));
    }

    /// With the spaces before it.
    pub(super) fn remove_attribute(&mut self, attribute: &Attribute) {
        let before = self.text[..attribute.span.start as usize].trim_end_matches([' ', '\t']);
        self.replace(Span::new(before.len() as u32, attribute.span.end), "");
    }

    /// Takes one out of a list with commas. Its neighbours must stay.
    pub(super) fn remove_element(&mut self, list: &[Span], index: usize) {
        let span = match (index.checked_sub(1), list.get(index + 1)) {
            (_, Some(next)) => Span::new(list[index].start, next.start),
            (Some(previous), None) => Span::new(list[previous].end, list[index].end),
            (None, None) => list[index],
        };
        self.replace(span, "");
    }

    /// The first token from `offset` on, other than a comment. Empty at the end of the item.
    pub(super) fn token_after(&self, offset: u32) -> Span {
        let mut tokens = parser::tokens(&self.text[offset as usize..]);
        let token = tokens.find(|it| it.kind != TokenKind::Comment);
        token.map_or(Span::empty(offset), |it| it.span.shifted(offset))
    }

    pub(super) fn note(&mut self, span: Span, message: impl Into<String>) {
        self.changes.notes.push(self.note_at(span, message));
    }

    pub(super) fn note_at(&self, span: Span, message: impl Into<String>) -> Note {
        Note { offset: self.start + span.start, message: message.into() }
    }

    /// Those since the last call.
    pub(super) fn take_changes(&mut self) -> Changes {
        std::mem::take(&mut self.changes).checked()
    }
}
