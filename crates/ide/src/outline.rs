//! The structure of a file: its symbols, and what can be folded.

use db::{Document, Item};
use ir::{Declaration, FileSpan, GlobalKind, Symbol};

use crate::demangle::demangle;
use crate::names::Scope;

/// A longer file is outlined from its headers alone, without blocks and comments.
const MAX_PARSED_BYTES: u32 = 4 << 20;

pub struct Entry {
    pub symbol: Symbol,
    pub kind: EntryKind,
    /// All of the definition.
    pub span: FileSpan,
    pub name_span: FileSpan,
    /// Whether it is a function or variable that is defined here, and that other files can use.
    pub is_exported: bool,
    pub is_declaration: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EntryKind {
    Function,
    Variable,
    Constant,
    Type,
    Comdat,
    Attributes,
    Metadata,
}

impl Entry {
    pub(crate) fn of(document: &Document, item: Item) -> Option<Self> {
        let declaration = document.declaration(item);
        let kind = match declaration {
            Declaration::Global(global) if global.kind == GlobalKind::Function => {
                EntryKind::Function
            }
            Declaration::Global(global) if global.is_constant => EntryKind::Constant,
            Declaration::Global(_) => EntryKind::Variable,
            Declaration::Type(..) => EntryKind::Type,
            Declaration::Comdat(_) => EntryKind::Comdat,
            Declaration::AttributeGroup(..) => EntryKind::Attributes,
            Declaration::NamedMetadata(_) => EntryKind::Metadata,
            _ => return None,
        };
        let (is_exported, is_declaration) = match declaration {
            Declaration::Global(it) => {
                (it.is_definition && !it.linkage.is_local(), !it.is_definition)
            }
            _ => (false, false),
        };
        let name_span = document.name_span(item);
        let span = code_span(document, item).cover(name_span);
        Some(Self {
            symbol: declaration.symbol()?,
            kind,
            span,
            name_span,
            is_exported,
            is_declaration,
        })
    }

    /// A C++ or Rust symbol's name in the source.
    pub fn demangled(&self) -> Option<String> {
        let Symbol::Global(name) = self.symbol else { return None };
        demangle(name)
    }

    /// The demangled name, or else a global's type.
    pub fn detail(&self, document: &Document) -> Option<String> {
        let Symbol::Global(name) = self.symbol else { return None };
        let ty = document.module().global(name)?.value_type;
        self.demangled().or_else(|| (!ty.is_unknown()).then(|| ty.to_string()))
    }

    /// A function's blocks: the name, all of the block, and its label.
    pub fn blocks(&self, document: &Document) -> Vec<(String, FileSpan, FileSpan)> {
        if self.kind != EntryKind::Function || document.len() > MAX_PARSED_BYTES {
            return Vec::new();
        }
        let scope = Scope::at(document, self.name_span.start);
        let Some(function) = scope.function() else { return Vec::new() };
        let describe = |block: ir::Block| {
            let label = function.definition(function[block].value).in_file(scope.start);
            let span = function[block].span.in_file(scope.start).cover(label);
            (function.block_name(block), span, label)
        };
        function.blocks().map(describe).collect()
    }
}

/// Everything but numbered metadata, in the order of the text.
pub fn outline(document: &Document) -> impl Iterator<Item = Entry> {
    document.items().filter_map(|item| Entry::of(document, item))
}

/// The item without the comments and empty lines around it.
fn code_span(document: &Document, item: Item) -> FileSpan {
    let in_item = |line| {
        let line = document.line_span(line);
        FileSpan::new(line.start.max(item.span.start), line.end.min(item.span.end))
    };
    let code = |line| {
        let span = in_item(line);
        let text = document.slice(span);
        let code = text.trim_start_matches([' ', '\t', '\u{feff}']);
        let start = span.end - code.len() as u32;
        let code = code.trim_end();
        (!code.is_empty() && !code.starts_with(';'))
            .then(|| FileSpan::new(start, start + code.len() as u32))
    };
    let lines = document.line_of(item.span.start)..=document.line_of(item.span.end);
    let ends = lines.clone().find_map(code).zip(lines.rev().find_map(code));
    ends.map_or(FileSpan::empty(item.span.start), |(first, last)| first.cover(last))
}

pub struct Fold {
    pub first_line: u32,
    pub last_line: u32,
    pub is_comment: bool,
}

/// Definitions, blocks, runs of numbered metadata and runs of comments.
pub fn folds(document: &Document) -> Vec<Fold> {
    let mut folds = Vec::new();
    let mut add = |span: FileSpan, is_comment| {
        let (first_line, last_line) = (document.line_of(span.start), document.line_of(span.end));
        folds.extend((first_line < last_line).then_some(Fold {
            first_line,
            last_line,
            is_comment,
        }));
    };
    let mut metadata: Option<(Item, Item)> = None;
    for item in document.items().map(Some).chain([None]) {
        match item.map(|item| (item, document.declaration(item))) {
            Some((item, Declaration::Metadata { .. })) => {
                metadata.get_or_insert((item, item)).1 = item
            }
            _ => {
                if let Some((first, last)) = metadata.take() {
                    add(code_span(document, first).cover(code_span(document, last)), false);
                }
            }
        }
        let Some(entry) = item.and_then(|item| Entry::of(document, item)) else { continue };
        // A closing brace on a line of its own stays in view.
        let last_line = document.line_span(document.line_of(entry.span.end));
        let is_alone = document.slice(last_line).trim() == "}";
        let before =
            || document.line_span(document.line_of(last_line.start).saturating_sub(1)).start;
        let end = if is_alone { before().max(entry.span.start) } else { entry.span.end };
        add(FileSpan::new(entry.span.start, end), false);
        let labelled = entry.blocks(document).into_iter().filter(|(.., label)| !label.is_empty());
        labelled.for_each(|(_, span, _)| add(span, false));
    }
    if document.len() <= MAX_PARSED_BYTES {
        comment_runs(&document.text()).into_iter().for_each(|run| add(run, true));
        crate::lit_test::folds(document).into_iter().for_each(|lines| add(lines, true));
    }
    folds.sort_by_key(|fold| fold.first_line);
    folds.dedup_by_key(|fold| (fold.first_line, fold.last_line));
    folds
}

/// From the start of a run's first line to the start of its last.
fn comment_runs(text: &str) -> Vec<FileSpan> {
    let (mut runs, mut start, mut is_open) = (Vec::<FileSpan>::new(), 0, false);
    for line in text.split_inclusive('\n') {
        let is_comment = line.trim_start_matches([' ', '\t', '\u{feff}']).starts_with(';');
        match runs.last_mut() {
            Some(run) if is_open && is_comment => run.end = start,
            _ if is_comment => runs.push(FileSpan::empty(start)),
            _ => {}
        }
        (start, is_open) = (start + line.len() as u32, is_comment);
    }
    runs
}
