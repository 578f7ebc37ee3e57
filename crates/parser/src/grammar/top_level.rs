//! Items, and the two ways into the grammar.

use std::sync::Arc;

use ir::{
    Attribute, AttributePosition, DataLayout, Declaration, Feature, MetadataKind, MetadataNode,
    Module, Name, Node, Span, Symbol, Type, TypeDefinition,
};

use super::features::readers;
use super::plain_node::{self, Head};
use super::{Parser, Result, Stop};
use crate::lexer::Lexer;
use crate::{Content, ErrorKind, Parsed, TokenKind};

/// Parses one item as [`split`](crate::split) delimits it.
pub fn parse(text: &str, module: &Module) -> Parsed {
    let mut node = plain_node::empty();
    match plain_node::read(text, readers(module.dialect()), &mut node) {
        Some(()) => node,
        None => parse_by_tokens(text, module, None),
    }
}

/// [`parse`] in the memory of `spare`. For a long function, new memory costs as much as the parse.
pub fn parse_reusing(text: &str, module: &Module, spare: Parsed) -> Parsed {
    parse_by_tokens(text, module, Some(spare))
}

pub(super) fn parse_by_tokens(text: &str, module: &Module, spare: Option<Parsed>) -> Parsed {
    let mut parser = Parser::new(text, module);
    if let Some(spare) = spare {
        parser.reuse(spare);
    }
    let start = parser.start();

    let (content, result) = parser.item();
    if result.and_then(|()| parser.trailing_directives()).is_err() {
        parser.skim_item();
    }
    let span = parser.since(start);
    parser.note_block_comments();
    let Parser { references, block_addresses, errors, features, function, .. } = parser;
    let content = content.unwrap_or_else(|| Content::Function(Box::new(function)));
    Parsed {
        content,
        span,
        references,
        block_addresses,
        errors,
        features: features.uses,
        is_bare_node: false,
    }
}

/// Reads no more of an item than it takes to say what it declares. Of `module`, only the type
/// aliases and the data layout matter.
#[inline]
pub fn declare(text: &str, module: &Module) -> Declaration {
    match plain_node::head(text) {
        Some(Head { id, kind, distinct, .. }) => Declaration::Metadata { id, kind, distinct },
        None => declare_other(text, module),
    }
}

fn declare_other(text: &str, module: &Module) -> Declaration {
    let mut lexer = Lexer::new(text);
    let first = lexer.next();
    if first.kind == TokenKind::MetadataId {
        return declare_metadata(text, first.number, lexer);
    }
    let mut parser = Parser::new(text, module);
    match (first.kind, parser.word()) {
        (TokenKind::Global, _) | (_, "define" | "declare") => {
            let _ = if first.kind == TokenKind::Global {
                parser.global_header().map(drop)
            } else {
                parser.function_header()
            };
            let header = parser.function.header;
            if header.name_span.is_empty() {
                Declaration::Nothing
            } else {
                Declaration::Global(Arc::new(header))
            }
        }
        (TokenKind::Comdat, _) => Declaration::Comdat(parser.current_name()),
        (TokenKind::MetadataName, _) => {
            Declaration::NamedMetadata(Name::new(&parser.current()[1..]))
        }
        (TokenKind::Summary, _) => parser.id().map_or(Declaration::Nothing, Declaration::Summary),
        (_, "target") => parser.target().unwrap_or(Declaration::Nothing),
        _ => match parser.item().0 {
            Some(Content::Type(name, definition)) => Declaration::Type(name, definition),
            Some(Content::AttributeGroup(id, members)) => {
                Declaration::AttributeGroup(id, Arc::new(members))
            }
            _ => Declaration::Nothing,
        },
    }
}

fn declare_metadata(text: &str, id: u64, mut lexer: Lexer<'_>) -> Declaration {
    let Ok(id) = u32::try_from(id) else { return Declaration::Nothing };
    lexer.next();
    let mut token = lexer.next();
    let distinct = token.kind == TokenKind::Word && &text[token.span] == "distinct";
    if distinct {
        token = lexer.next();
    }
    let kind = match token.kind {
        TokenKind::Exclamation => Some(MetadataKind::Tuple),
        TokenKind::MetadataName => MetadataKind::from_keyword(&text[token.span][1..]),
        _ => None,
    };
    Declaration::Metadata { id, kind: kind.unwrap_or(MetadataKind::Invalid), distinct }
}

impl Parser<'_> {
    /// The content is `None` for a function, which is in `self.function`.
    fn item(&mut self) -> (Option<Content>, Result<()>) {
        let (content, result) = match (self.token.kind, self.word()) {
            (TokenKind::MetadataId, _) => self.metadata_definition(),
            (_, "define" | "declare") => {
                let result = self.function_item();
                let is_nameless = self.function.header.name_span.is_empty();
                return (is_nameless.then_some(Content::Other), result);
            }
            (TokenKind::Global, _) => {
                let (definition, result) = self.global_definition();
                (Content::Global(Box::new(definition)), result)
            }
            (TokenKind::Local, _) => self.type_definition(),
            (TokenKind::MetadataName, _) => {
                let name = Name::new(&self.current()[1..]);
                let root = self.named_metadata();
                let pool = std::mem::take(&mut *self.function);
                (
                    Content::NamedMetadata { name, pool, root: root.as_ref().ok().copied() },
                    root.map(drop),
                )
            }
            (_, "attributes") => self.attribute_group(),
            (TokenKind::Comdat, _) => (Content::Other, self.comdat_definition()),
            (TokenKind::Summary, _) => (Content::Other, self.summary()),
            (_, "target") => (Content::Other, self.target().map(drop)),
            _ => (Content::Other, Ok(())),
        };
        (Some(content), result)
    }

    /// What declares nothing can follow any item.
    fn trailing_directives(&mut self) -> Result<()> {
        while !self.at(TokenKind::End) {
            if self.eat_word("module") {
                self.module_assembly()?;
            } else if self.eat_word("source_filename") {
                self.expect(TokenKind::Equals)?;
                self.string()?;
            } else if self.eat_word("deplibs") {
                self.note_previous(Feature::DependentLibraries);
                self.expect(TokenKind::Equals)?;
                self.expect(TokenKind::LeftBracket)?;
                self.list(TokenKind::RightBracket, |parser| parser.string().map(drop))?;
            } else if self.at_word("uselistorder") || self.at_word("uselistorder_bb") {
                self.use_list_order()?;
            } else if self.previous.is_empty() || self.at_line_start() {
                return Err(
                    self.expected("a top-level item, such as `define`, `declare` or `@name =`")
                );
            } else {
                return Err(self.expected("the end of this item"));
            }
        }
        Ok(())
    }

    fn module_assembly(&mut self) -> Result<()> {
        self.expect_word("asm")?;
        if self.eat(TokenKind::LeftParen) {
            self.note_previous(Feature::ModuleAssemblyList);
            self.list(TokenKind::RightParen, |parser| {
                parser.expect(TokenKind::Label).and_then(|()| parser.string()).map(drop)
            })?;
        }
        self.string()?;
        while self.eat(TokenKind::String) {
            self.note_previous(Feature::ModuleAssemblyList);
        }
        Ok(())
    }

    fn function_item(&mut self) -> Result<()> {
        let header = self.function_header();
        if !self.function.header.is_definition {
            if header.is_ok() && self.at(TokenKind::LeftBrace) {
                return Err(self.syntax(
                    self.token.span,
                    "a function with a body starts with `define`, not `declare`",
                ));
            }
            return header;
        }
        if header.and_then(|()| self.expect(TokenKind::LeftBrace)).is_err() {
            self.skim_header();
            if self.at(TokenKind::End) {
                return Ok(());
            }
        }
        // Where the `{` is missing, any character may stand in its place.
        self.body(
            self.text.floor_char_boundary(self.previous.end.saturating_sub(1) as usize) as u32
        );
        Ok(())
    }

    fn metadata_definition(&mut self) -> (Content, Result<()>) {
        let Ok(id) = self.id() else { return (Content::Other, Err(Stop)) };
        // Growing these step by step would cost more than parsing a typical node.
        self.fields.reserve_exact(12);
        self.references.reserve_exact(8);
        let root = self.expect(TokenKind::Equals).and_then(|()| {
            if self.at_word("metadata") {
                return Err(self.syntax(
                    self.token.span,
                    "a node takes no `metadata` here; that form is from before LLVM 3.6",
                ));
            }
            let distinct = self.eat_word("distinct");
            self.node_body(distinct)
        });
        let pool = std::mem::take(&mut *self.function);
        (Content::Metadata { id, pool, root: root.as_ref().ok().copied() }, root.map(drop))
    }

    fn named_metadata(&mut self) -> Result<Node> {
        let span = self.token.span;
        self.bump();
        self.expect(TokenKind::Equals)?;
        self.expect(TokenKind::Exclamation)?;
        self.expect(TokenKind::LeftBrace)?;
        self.elements(TokenKind::RightBrace, |parser| {
            if parser.lexer.peek_byte() == b'{'
                || (parser.at(TokenKind::MetadataName) && parser.current() != "!DIExpression")
            {
                return Err(parser.syntax(
                    parser.token.span,
                    "named metadata lists only numbered nodes, such as `!0`",
                ));
            }
            parser.node()
        })?;
        let fields = self.function.add_fields(self.fields.drain(..));
        Ok(self.function.add_node(MetadataNode {
            kind: MetadataKind::Tuple,
            distinct: false,
            fields,
            span,
        }))
    }

    fn type_definition(&mut self) -> (Content, Result<()>) {
        self.refuse_nul(self.token.span);
        let name = self.current_name();
        self.bump();
        if let Err(stop) = self.expect(TokenKind::Equals).and_then(|()| self.expect_word("type")) {
            return (Content::Other, Err(stop));
        }
        let is_struct = self.at(TokenKind::LeftBrace)
            || (self.at(TokenKind::LeftAngle) && self.lexer.peek_byte() == b'{');
        let definition = match self.eat_word("opaque") {
            true => Ok(TypeDefinition::Opaque),
            false => self.ty().map(if is_struct {
                TypeDefinition::Struct
            } else {
                TypeDefinition::Alias
            }),
        };
        let known = *definition.as_ref().unwrap_or(&TypeDefinition::Struct(Type::UNKNOWN));
        (Content::Type(name, known), definition.map(drop))
    }

    fn attribute_group(&mut self) -> (Content, Result<()>) {
        self.bump();
        let id = if self.at(TokenKind::AttributeGroup) {
            self.id()
        } else {
            Err(self.expected("a group's number, such as `#0`"))
        };
        let Ok(id) = id else { return (Content::Other, Err(Stop)) };
        let result = self.group_members();
        let members: Vec<Attribute> = std::mem::take(&mut self.attributes);
        (Content::AttributeGroup(id, members), result)
    }

    fn group_members(&mut self) -> Result<()> {
        self.expect(TokenKind::Equals)?;
        self.expect(TokenKind::LeftBrace)?;
        self.attribute_list(AttributePosition::Function)?;
        if let Some(nested) = self
            .references
            .iter()
            .find(|reference| matches!(reference.symbol, Symbol::AttributeGroup(_)))
        {
            return Err(self.syntax(nested.span, "a group cannot refer to a group"));
        }
        if self.attributes.is_empty() || !self.eat(TokenKind::RightBrace) {
            return Err(self.expected("an attribute"));
        }
        Ok(())
    }

    fn comdat_definition(&mut self) -> Result<()> {
        if self.current_name().number().is_some() {
            return Err(self.syntax(self.token.span, "a comdat has a name, not a number"));
        }
        self.refuse_nul(self.token.span);
        self.bump();
        self.expect(TokenKind::Equals)?;
        self.expect_word("comdat")?;
        match self.word() {
            "nodeduplicate" => self.note(Feature::NoDeduplicate, self.token.span),
            "noduplicates" => self.note(Feature::NoDuplicates, self.token.span),
            _ => {}
        }
        self.expect_one_of(&[
            "any",
            "exactmatch",
            "largest",
            "nodeduplicate",
            "noduplicates",
            "samesize",
        ])
    }

    fn target(&mut self) -> Result<Declaration> {
        self.bump();
        let is_triple = self.at_word("triple");
        self.expect_one_of(&["datalayout", "triple"])?;
        self.expect(TokenKind::Equals)?;
        if is_triple {
            return self.string_as_name().map(Declaration::Triple);
        }
        let string = self.string()?;
        self.note_data_layout(string);
        let (layout, errors) = DataLayout::parse(&self.text[string]);
        for error in errors {
            self.error(
                ErrorKind::DataLayout,
                Span::from(error.range).shifted(string.start),
                error.message,
            );
        }
        Ok(Declaration::DataLayout(Arc::new(layout)))
    }

    /// A summary is a tree of `key: value` pairs whose keys change with every release. Its shape
    /// and its references are checked.
    fn summary(&mut self) -> Result<()> {
        const KINDS: &[&str] =
            &["gv", "module", "typeid", "typeidCompatibleVTable", "flags", "blockcount"];
        self.id()?;
        self.expect(TokenKind::Equals)?;
        if !KINDS.contains(&self.current().trim_end_matches(':')) {
            return Err(self.expected("the kind of a summary, such as `gv:` or `module:`"));
        }
        self.summary_entry()
    }

    fn summary_entry(&mut self) -> Result<()> {
        while self.eat(TokenKind::Label) || self.eat(TokenKind::Word) || self.eat(TokenKind::Colon)
        {
            if matches!(self.token.kind, TokenKind::Comma | TokenKind::RightParen) {
                return Ok(());
            }
        }
        match self.token.kind {
            TokenKind::Integer | TokenKind::String => self.bump(),
            TokenKind::Summary => {
                let id = self.id()?;
                if self.module.defines(Symbol::Summary(id)) {
                    self.refer(Symbol::Summary(id), self.previous);
                }
            }
            TokenKind::LeftParen | TokenKind::LeftBracket => {
                let close = if self.at(TokenKind::LeftParen) {
                    TokenKind::RightParen
                } else {
                    TokenKind::RightBracket
                };
                self.bump();
                self.nested(|parser| parser.list(close, Self::summary_entry))?;
            }
            _ => return Err(self.expected("a value")),
        }
        Ok(())
    }

    pub(super) fn use_list_order(&mut self) -> Result<()> {
        if self.eat_word("uselistorder_bb") {
            let function = self.global_reference()?;
            self.comma()?;
            self.expect(TokenKind::Local)?;
            let block = self.previous_name();
            if block.number().is_some() {
                return Err(
                    self.syntax(self.previous, "`uselistorder_bb` needs a block that has a name")
                );
            }
            self.block_addresses.push((function, block, self.previous));
        } else {
            self.bump();
            let operand = self.typed_operand()?;
            let defined = self.function.type_of(operand.value);
            self.require_type(&operand, defined);
        }
        self.comma()?;
        let start = self.start();
        self.expect(TokenKind::LeftBrace)?;
        let mut indices = Vec::new();
        self.list(TokenKind::RightBrace, |parser| {
            parser.unsigned32().map(|index| indices.push(index))
        })?;
        let changes_nothing = indices.is_sorted();
        indices.sort_unstable();
        if !indices.iter().copied().eq(0..indices.len() as u32) {
            let message = format!("expected each index below {} once", indices.len());
            self.error(ErrorKind::UseListOrder, self.since(start), message);
        } else if changes_nothing {
            self.error(
                ErrorKind::UseListOrder,
                self.since(start),
                "these indices do not change the order",
            );
        }
        Ok(())
    }
}
