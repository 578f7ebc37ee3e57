//! Between byte offsets and the protocol's lines and columns.

use std::borrow::Cow;

use edit::FileEdit;
use ide::EntryKind;
use ir::FileSpan;
use percent_encoding::percent_decode_str;
use ropey::Rope;
use tower_lsp::lsp_types::{
    DocumentChanges, Location, OneOf, OptionalVersionedTextDocumentIdentifier, Position,
    PositionEncodingKind, Range, SymbolKind, TextDocumentEdit, TextEdit, WorkspaceEdit,
};

use super::support::Kinds;
use super::{Server, Snapshot};

/// The unit in which columns are counted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Encoding {
    Utf8,
    Utf16,
}

impl Encoding {
    pub(super) fn kind(self) -> PositionEncodingKind {
        match self {
            Self::Utf8 => PositionEncodingKind::UTF8,
            Self::Utf16 => PositionEncodingKind::UTF16,
        }
    }

    pub(super) fn length(self, text: &str) -> u32 {
        match self {
            Self::Utf8 => text.len() as u32,
            Self::Utf16 => text.encode_utf16().count() as u32,
        }
    }

    /// A position past the end of its line or of the text means that end, and one inside a
    /// character means its start.
    fn offset(self, rope: &Rope, position: Position) -> u32 {
        let Some(line) = rope.get_line(position.line as usize) else {
            return rope.len_bytes() as u32;
        };
        let ending = line.bytes_at(line.len_bytes()).reversed();
        let ending = ending.take_while(|byte| matches!(byte, b'\r' | b'\n')).count();
        let column = position.character as usize;
        let character = match self {
            Encoding::Utf8 => line.byte_to_char(column.min(line.len_bytes() - ending)),
            Encoding::Utf16 => line.utf16_cu_to_char(column.min(line.len_utf16_cu() - ending)),
        };
        (rope.line_to_byte(position.line as usize) + line.char_to_byte(character)) as u32
    }

    /// The ends may come in either order.
    pub(super) fn span(self, rope: &Rope, range: Range) -> FileSpan {
        let (start, end) = (self.offset(rope, range.start), self.offset(rope, range.end));
        FileSpan::new(start.min(end), start.max(end))
    }
}

impl Snapshot {
    pub(super) fn file_name(&self) -> Cow<'_, str> {
        percent_decode_str(self.uri.path().rsplit('/').next().unwrap_or_default())
            .decode_utf8_lossy()
    }

    pub(super) fn offset(&self, position: Position) -> u32 {
        self.encoding.offset(self.document.rope(), position)
    }

    pub(super) fn span(&self, range: Range) -> FileSpan {
        self.encoding.span(self.document.rope(), range)
    }

    pub(super) fn position(&self, offset: u32) -> Position {
        let rope = self.document.rope();
        let offset = (offset as usize).min(rope.len_bytes());
        let line = rope.byte_to_line(offset);
        let start = rope.line_to_byte(line);
        let units = |offset| rope.char_to_utf16_cu(rope.byte_to_char(offset));
        let column = match self.encoding {
            Encoding::Utf8 => offset - start,
            Encoding::Utf16 => units(offset) - units(start),
        };
        Position::new(line as u32, column as u32)
    }

    pub(super) fn range(&self, span: FileSpan) -> Range {
        Range::new(self.position(span.start), self.position(span.end))
    }

    pub(super) fn location(&self, span: FileSpan) -> Location {
        Location::new(self.uri.clone(), self.range(span))
    }

    pub(super) fn text_edit(&self, edit: &FileEdit) -> TextEdit {
        TextEdit::new(self.range(edit.span), edit.text.clone())
    }
}

impl Server {
    /// A client that takes the version refuses the edit once the document has changed.
    pub(super) fn workspace_edit(&self, snapshot: &Snapshot, edits: &[FileEdit]) -> WorkspaceEdit {
        let edits = edits.iter().map(|edit| snapshot.text_edit(edit));
        if !self.support().versioned_edits {
            return WorkspaceEdit::new([(snapshot.uri.clone(), edits.collect())].into());
        }
        let text_document = OptionalVersionedTextDocumentIdentifier {
            uri: snapshot.uri.clone(),
            version: snapshot.version,
        };
        let change = TextDocumentEdit { text_document, edits: edits.map(OneOf::Left).collect() };
        let document_changes = Some(DocumentChanges::Edits(vec![change]));
        WorkspaceEdit { document_changes, ..<_>::default() }
    }
}

pub(super) fn symbol_kind(kind: EntryKind, known: &Kinds) -> SymbolKind {
    match kind {
        EntryKind::Function => SymbolKind::FUNCTION,
        EntryKind::Variable => SymbolKind::VARIABLE,
        EntryKind::Constant => SymbolKind::CONSTANT,
        EntryKind::Type => known.choose(SymbolKind::STRUCT, SymbolKind::CLASS),
        EntryKind::Comdat => SymbolKind::NAMESPACE,
        EntryKind::Attributes => SymbolKind::PROPERTY,
        EntryKind::Metadata => known.choose(SymbolKind::OBJECT, SymbolKind::FIELD),
    }
}
