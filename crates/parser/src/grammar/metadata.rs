use ir::{
    Attachment, Feature, Field, Metadata, MetadataKind, MetadataNode, Name, Node, Operand, Role,
    Span, Symbol, Type, ValueKind,
};

use super::node_fields::{self, FieldType, Schema};
use super::{Parser, Result, Stop, dwarf};
use crate::{ErrorKind, TokenKind};

/// Whether more is asked of such a node than its schema says.
pub(super) fn has_rules_across_fields(kind: MetadataKind) -> bool {
    use MetadataKind::{CompileUnit, File, GlobalVariable, Subrange};
    matches!(kind, CompileUnit | File | GlobalVariable | Subrange)
}

impl<'a> Parser<'a> {
    /// Adds `!kind !node` to `self.attachments`.
    #[inline]
    pub(super) fn attachment(&mut self) -> Result<()> {
        if !self.at(TokenKind::MetadataName) {
            return Err(self.expected("a metadata attachment, such as `!dbg !0`"));
        }
        let start = self.start();
        let kind = self.attachment_kind(&self.current()[1..]);
        self.bump();
        let node = self.node()?;
        self.attachments.push(Attachment { kind, node, span: self.since(start) });
        Ok(())
    }

    #[inline]
    pub(super) fn attachment_kind(&mut self, name: &'a str) -> Name {
        if name == "dbg" {
            return Name::DBG;
        }
        if self.last_attachment.0 != name {
            self.last_attachment = (name, Name::new(name));
        }
        self.last_attachment.1
    }

    /// What follows the type `metadata` in a call, or an operand of a debug record.
    #[inline]
    pub(super) fn metadata_operand(&mut self, start: u32) -> Result<Operand> {
        let value_start = self.start();
        if !self.at_metadata() {
            let ty = self.wrapped_type()?;
            return Ok(Operand { role: Role::Debug, ..self.operand_from(start, ty)? });
        }
        let metadata = self.metadata()?;
        let value = self.function.add(Type::METADATA, ValueKind::Metadata(metadata));
        Ok(Operand {
            value,
            ty: Type::METADATA,
            role: Role::Value,
            span: self.since(value_start),
            start,
        })
    }

    #[inline]
    fn at_metadata(&self) -> bool {
        matches!(
            self.token.kind,
            TokenKind::MetadataId | TokenKind::MetadataName | TokenKind::Exclamation
        )
    }

    #[inline]
    fn wrapped_type(&mut self) -> Result<Type> {
        if self.at_word("metadata") {
            let message =
                "metadata takes no type inside metadata; that form is from before LLVM 3.6";
            return Err(self.syntax(self.token.span, message));
        }
        self.ty()
    }

    #[inline]
    fn metadata(&mut self) -> Result<Metadata> {
        if self.at(TokenKind::Exclamation) && self.lexer.peek_byte() == b'"' {
            self.bump();
            return self.string().map(Metadata::String);
        }
        if self.at_metadata() {
            return self.node();
        }
        let ty = self.wrapped_type()?;
        self.nested(|parser| parser.constant(ty)).map(Metadata::Value)
    }

    /// A reference to a node, or one that is written out.
    #[inline]
    pub(super) fn node(&mut self) -> Result<Metadata> {
        let start = self.start();
        let is_spaced = self.at(TokenKind::Exclamation) && self.lexer.peek_byte().is_ascii_digit();
        if !self.at(TokenKind::MetadataId) && !is_spaced {
            return self.node_body(false).map(Metadata::Inline);
        }
        self.eat(TokenKind::Exclamation);
        let id = self.id()?;
        self.refer(Symbol::Metadata(id), self.since(start));
        Ok(Metadata::Reference(id))
    }

    /// `!{…}` or `!DIThing(…)`.
    pub(super) fn node_body(&mut self, distinct: bool) -> Result<Node> {
        let start = self.start();
        let kind = match self.token.kind {
            TokenKind::Exclamation => MetadataKind::Tuple,
            TokenKind::MetadataName => MetadataKind::from_keyword(&self.current()[1..])
                .ok_or_else(|| self.unknown_node())?,
            _ => return Err(self.expected("a metadata node")),
        };
        self.bump();
        self.note_previous(Feature::Node(kind));
        self.expect(if kind == MetadataKind::Tuple {
            TokenKind::LeftBrace
        } else {
            TokenKind::LeftParen
        })?;
        let span = Span::new(start, self.previous.end - u32::from(kind != MetadataKind::Tuple));
        let base = self.fields.len();
        self.nested(|parser| match kind {
            MetadataKind::Tuple => parser.elements(TokenKind::RightBrace, Self::metadata_or_null),
            MetadataKind::Expression => {
                parser.elements(TokenKind::RightParen, Self::expression_element)
            }
            MetadataKind::ArgList => parser.elements(TokenKind::RightParen, Self::listed_argument),
            _ => parser.named_fields(kind, span),
        })?;
        let fields = self.function.add_fields(self.fields.drain(base..));
        Ok(self.function.add_node(MetadataNode { kind, distinct, fields, span }))
    }

    #[cold]
    fn unknown_node(&mut self) -> Stop {
        match self.current().strip_prefix("!MD") {
            Some(rest) => {
                self.syntax(self.token.span, format!("LLVM 3.7 renamed this node `!DI{rest}`"))
            }
            None => self.expected("a metadata node"),
        }
    }

    #[inline]
    pub(super) fn elements(
        &mut self,
        close: TokenKind,
        element: impl Fn(&mut Self) -> Result<Metadata>,
    ) -> Result<()> {
        self.list(close, |parser| {
            let start = parser.start();
            let value = element(parser)?;
            parser.fields.push(Field { name: "", value, span: parser.since(start) });
            Ok(())
        })
    }

    #[inline]
    fn metadata_or_null(&mut self) -> Result<Metadata> {
        if self.eat_word("null") { Ok(Metadata::Null) } else { self.metadata() }
    }

    fn expression_element(&mut self) -> Result<Metadata> {
        if !self.at(TokenKind::Word) {
            return self.unsigned(u64::MAX).map(|number| Metadata::Int(number as i64));
        }
        self.dwarf_word(if self.current().starts_with("DW_ATE_") { "DW_ATE_" } else { "DW_OP_" })
    }

    fn listed_argument(&mut self) -> Result<Metadata> {
        let start = self.start();
        let ty = self.wrapped_type()?;
        let operand = self.operand_from(start, ty)?;
        self.listed_debug_operands.push(Operand { role: Role::Debug, ..operand });
        Ok(Metadata::Value(operand.value))
    }

    fn named_fields(&mut self, kind: MetadataKind, node_span: Span) -> Result<()> {
        let schema: Schema = node_fields::schema(kind);
        let (mut seen, mut next, dated) = (0u64, 0, node_fields::dated(kind));
        let errors = self.errors.len();
        self.list(TokenKind::RightParen, |parser| {
            if !parser.at(TokenKind::Label) {
                return Err(parser.expected("a field, such as `name:`"));
            }
            let label = parser.token.span;
            let name = &parser.text.as_bytes()[label.start as usize..label.end as usize - 1];
            // LLVM prints fields in the schema's order, so the next one is rarely far.
            let mut candidates = (next..schema.fields.len()).chain(0..next);
            let Some(index) = candidates.find(|&index| schema.fields[index].0.as_bytes() == name)
            else {
                let message =
                    format!("`!{kind}` has no field `{}`", parser.current().trim_end_matches(':'));
                parser.error(ErrorKind::Metadata, label, message);
                return Err(Stop);
            };
            let (name, ty) = schema.fields[index];
            if seen & 1 << index != 0 {
                parser.error(ErrorKind::Metadata, label, format!("`{name}` is given twice"));
            }
            (seen, next) = (seen | 1 << index, index + 1);
            parser.bump();
            let start = parser.start();
            let value = parser.field_value(name, ty)?;
            parser.fields.push(Field { name, value, span: parser.since(start) });
            if dated & 1 << index != 0 {
                parser.note(Feature::Field(kind, name), parser.since(label.start));
            }
            Ok(())
        })?;
        let is_given = |name| {
            schema.fields.iter().position(|it| it.0 == name).is_some_and(|it| seen >> it & 1 != 0)
        };
        let fault = match kind {
            _ if !has_rules_across_fields(kind) => None,
            MetadataKind::Subrange if !is_given("count") => {
                self.note(Feature::UncountedSubrange, node_span);
                None
            }
            MetadataKind::GlobalVariable if !is_given("name") => {
                self.note(Feature::UnnamedVariable, node_span);
                None
            }
            MetadataKind::File if is_given("checksumkind") != is_given("checksum") => {
                Some("needs both `checksumkind` and `checksum`, or neither")
            }
            MetadataKind::CompileUnit if is_given("language") == is_given("sourceLanguageName") => {
                Some("needs either `language` or `sourceLanguageName`")
            }
            MetadataKind::CompileUnit
                if is_given("sourceLanguageVersion") && is_given("language") =>
            {
                Some("takes `sourceLanguageVersion` only with `sourceLanguageName`")
            }
            _ => None,
        };
        if let Some(fault) = fault.filter(|_| self.errors.len() == errors) {
            self.error(ErrorKind::Metadata, node_span, format!("`!{kind}` {fault}"));
        }
        let missing = schema.required & !seen;
        if missing != 0 && self.errors.len() == errors {
            let name = schema.fields[missing.trailing_zeros() as usize].0;
            self.error(
                ErrorKind::Metadata,
                node_span,
                format!("`!{kind}` needs the field `{name}`"),
            );
        }
        Ok(())
    }

    #[inline]
    fn field_value(&mut self, name: &str, ty: FieldType) -> Result<Metadata> {
        let is_number = self.at(TokenKind::Integer);
        let value = match ty {
            FieldType::Unsigned(max) => Metadata::Int(self.unsigned(max)? as i64),
            FieldType::Size if is_number => Metadata::Int(self.unsigned(u64::MAX)? as i64),
            FieldType::Bound | FieldType::Count if is_number => self.signed_field()?,
            FieldType::Integer => {
                self.expect(TokenKind::Integer)?;
                Metadata::Int(self.text[self.previous].parse::<i128>().unwrap_or_default() as i64)
            }
            FieldType::Bool => {
                let value = self.at_word("true");
                self.expect_one_of(&["true", "false"])?;
                Metadata::Bool(value)
            }
            FieldType::String | FieldType::NonEmptyString => Metadata::String(self.string()?),
            FieldType::Bound if name == "lowerBound" && !self.at_word("null") => {
                self.note(Feature::ComputedLowerBound, self.token.span);
                self.metadata()?
            }
            FieldType::Size if !self.at_word("null") => {
                self.note(Feature::ComputedSize, self.token.span);
                self.metadata()?
            }
            FieldType::Word(prefix) if is_number => {
                Metadata::Int(self.unsigned(dwarf::largest(prefix))? as i64)
            }
            FieldType::Word(prefix) => self.dwarf_word(prefix)?,
            FieldType::Choice(words) if is_number && name != "checksumkind" => {
                Metadata::Int(self.unsigned(words.len() as u64 - 1)? as i64)
            }
            FieldType::Choice(words) => {
                self.expect_one_of(words)?;
                if let Some(feature) = Feature::dwarf_name(&self.text[self.previous]) {
                    self.note_previous(feature);
                }
                Metadata::Words(self.previous)
            }
            FieldType::Flags(prefix) => self.flag_words(prefix)?,
            FieldType::List => {
                self.expect(TokenKind::LeftBrace)?;
                self.elements(TokenKind::RightBrace, Self::metadata_or_null)?;
                Metadata::Null
            }
            _ => self.metadata_or_null()?,
        };
        let problem = match (ty, value) {
            (FieldType::NonNull | FieldType::Count, Metadata::Null) => "cannot be null",
            (FieldType::Count, Metadata::Int(..-1)) => "cannot be below -1",
            (FieldType::NonEmptyString, Metadata::String(span)) if span.is_empty() => {
                "cannot be empty"
            }
            _ => return Ok(value),
        };
        self.error(ErrorKind::Metadata, self.previous, format!("`{name}` {problem}"));
        Ok(value)
    }

    fn signed_field(&mut self) -> Result<Metadata> {
        let number = self.current().parse();
        let number = number
            .map_err(|_| self.syntax(self.token.span, "this does not fit in 64 signed bits"))?;
        self.bump();
        Ok(Metadata::Int(number))
    }

    fn dwarf_word(&mut self, prefix: &str) -> Result<Metadata> {
        let Some(rest) = self.word().strip_prefix(prefix) else {
            return Err(self.expected(&format!("a number or a `{prefix}` name")));
        };
        let is_known = dwarf::is_known(prefix, rest);
        if !is_known && let Some(feature) = Feature::dwarf_name(self.word()) {
            self.note(feature, self.token.span);
        } else if !is_known && dwarf::may_be_new(prefix, rest) {
            self.note(Feature::UnlistedDwarfName, self.token.span);
        } else if !is_known {
            self.error(
                ErrorKind::Metadata,
                self.token.span,
                format!("there is no `{prefix}{rest}`"),
            );
        }
        self.bump();
        Ok(Metadata::Words(self.previous))
    }

    fn flag_words(&mut self, prefix: &str) -> Result<Metadata> {
        let start = self.start();
        loop {
            if self.at(TokenKind::Integer) {
                self.unsigned32()?;
            } else {
                self.dwarf_word(prefix)?;
            }
            if !self.eat(TokenKind::Bar) {
                return Ok(Metadata::Words(self.since(start)));
            }
        }
    }
}
