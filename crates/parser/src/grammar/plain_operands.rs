//! Reads the commonest parts of a statement without tokens, where they are spelt as LLVM prints
//! them. Each takes nothing unless the result is the grammar's, with no error.

use ir::{
    Attachment, LocalName, Metadata, MetadataKind, MetadataNode, Name, Operand, Role, Span, Symbol,
    Type, ValueKind,
};

use super::Parser;
use crate::TokenKind;
use crate::scan::{after, letters_end, short_number};

impl Parser<'_> {
    /// `%x =`, which is known to stand here.
    #[inline(always)]
    pub(super) fn skip_name_and_equals(&mut self) {
        match after(self.text.as_bytes(), self.lexer.position, b" =") {
            Some(end) => self.resume_after((end - 1..end).into()),
            None => (0..2).for_each(|_| self.bump()),
        }
    }

    /// `ptr %7` or `i64 8`.
    #[inline(always)]
    pub(super) fn plain_typed_operand(&mut self) -> Option<Operand> {
        let (bytes, start) = (self.text.as_bytes(), self.start());
        let at = after(bytes, self.lexer.position, b" ")?;
        let is_local = self.in_body && bytes.get(at) == Some(&b'%');
        let (number, end) = short_number(bytes, at + usize::from(is_local))?;
        if !matches!(bytes.get(end), Some(b',' | b')')) {
            return None;
        }
        let ty = match self.token.kind {
            TokenKind::IntType if (1..=64).contains(&self.token.number) => {
                Type::int(self.token.number as u32)
            }
            _ if is_local && self.at_word("ptr") && !self.features.awaits_pointer() => Type::PTR,
            _ => return None,
        };
        let value = if is_local {
            self.use_name(LocalName::Number(number))
        } else {
            self.function.int(ty, number.into())
        };
        let span = (at..end).into();
        self.resume_after(span);
        Some(Operand { value, ty, role: Role::Value, span, start })
    }

    /// `, !kind !7`.
    #[inline]
    pub(super) fn plain_attachment(&mut self) -> Option<()> {
        let (bytes, comma_end) = (self.text.as_bytes(), self.after_comma()?);
        let (kind, node) = match after(bytes, comma_end, b" !dbg !") {
            Some(node) => (Name::DBG, node),
            None => {
                let start = after(bytes, comma_end, b" !")?;
                let end = Some(letters_end(bytes, start)).filter(|&end| end > start)?;
                let node = after(bytes, end, b" !")?;
                (self.attachment_kind(&self.text[start..end]), node)
            }
        };
        let (id, end) = short_number(bytes, node)?;
        let (id_span, span) = ((node - 1..end).into(), (comma_end + 1..end).into());
        self.refer(Symbol::Metadata(id), id_span);
        self.attachments.push(Attachment { kind, node: Metadata::Reference(id), span });
        self.resume_after(id_span);
        Some(())
    }

    /// `, align 8`. Gives the logarithm.
    #[inline]
    pub(super) fn plain_alignment(&mut self) -> Option<u8> {
        let bytes = self.text.as_bytes();
        let start = after(bytes, self.after_comma()?, b" align ")?;
        let (align, end) = short_number(bytes, start)?;
        if !align.is_power_of_two() || !matches!(bytes.get(end), Some(b',' | b'\n' | b'\r')) {
            return None;
        }
        self.resume_after((start..end).into());
        Some(align.ilog2() as u8)
    }

    /// `, !7` or `, !DIExpression()` in a debug record.
    #[inline]
    pub(super) fn plain_record_operand(&mut self) -> Option<Operand> {
        let bytes = self.text.as_bytes();
        let start = after(bytes, self.after_comma()?, b" !")? - 1;
        let (metadata, last_token): (_, Span) = match short_number(bytes, start + 1) {
            Some((id, end)) => {
                self.refer(Symbol::Metadata(id), (start..end).into());
                (Metadata::Reference(id), (start..end).into())
            }
            None => {
                let end = after(bytes, start, b"!DIExpression()")?;
                let (kind, span) = (MetadataKind::Expression, (start..end - 2).into());
                let fields = self.function.add_fields([]);
                let node = MetadataNode { kind, distinct: false, fields, span };
                (Metadata::Inline(self.function.add_node(node)), (end - 1..end).into())
            }
        };
        let value = self.function.add(Type::METADATA, ValueKind::Metadata(metadata));
        self.resume_after(last_token);
        let span = self.since(start as u32);
        Some(Operand { value, ty: Type::METADATA, role: Role::Value, span, start: span.start })
    }

    #[inline(always)]
    fn after_comma(&self) -> Option<usize> {
        self.at(TokenKind::Comma).then_some(self.lexer.position)
    }

    /// Goes on as if the token at `span` had just been taken.
    #[inline(always)]
    fn resume_after(&mut self, span: Span) {
        (self.token.span, self.lexer.position) = (span, span.end as usize);
        self.bump();
    }
}
