//! Recursive descent over one item. This file holds the cursor; each of the others adds the
//! methods for one part of the language.

mod attributes;
mod body;
mod calls;
mod constant_expressions;
mod constants;
mod dwarf;
mod features;
mod globals;
mod instructions;
mod literals;
mod locals;
mod lone_expression;
mod metadata;
mod node_fields;
mod plain_node;
mod plain_operands;
#[cfg(test)]
mod plain_tests;
mod reader;
mod recovery;
#[cfg(test)]
mod tests;
mod top_level;
mod types;
mod typing;

use ir::{
    Attachment, Attribute, Field, Function, Global, GlobalKind, Module, Name, Operand, Pool, Span,
    Symbol, Type,
};
pub use lone_expression::parse_expression;
pub use reader::Reader;
pub use top_level::{declare, parse, parse_reusing};

use crate::lexer::{Lexer, NO_NUMBER};
use crate::{Content, Error, ErrorKind, Parsed, Reference, Token, TokenKind};

/// How deeply types, constants and inline metadata may nest. It bounds all recursion over them.
pub const MAX_NESTING: u32 = 256;

/// For one item. Each error costs far more memory than the text that caused it.
const MOST_ERRORS: usize = 10_000;

/// The statement cannot be read any further. Its error has been recorded.
struct Stop;

type Result<T> = std::result::Result<T, Stop>;

struct Parser<'a> {
    text: &'a str,
    module: &'a Module,
    lexer: Lexer<'a>,
    token: Token,
    previous: Span,
    nesting: u32,
    /// Also holds the pool of an item that is no function.
    function: Function,
    locals: locals::Locals<'a>,
    in_body: bool,
    references: Vec<Reference>,
    block_addresses: Vec<(Name, Name, Span)>,
    errors: Vec<Error>,
    features: features::Features,
    /// The last kind of attachment other than `!dbg`, which is likely to come again.
    last_attachment: (&'a str, Name),
    // The parts of the statement that is being read.
    operands: Vec<Operand>,
    listed_debug_operands: Vec<Operand>,
    attributes: Vec<Attribute>,
    attachments: Vec<Attachment>,
    // Stacks for lists that nest.
    types: Vec<Type>,
    fields: Vec<Field>,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, module: &'a Module) -> Self {
        let mut lexer = Lexer::new(text);
        let token = lexer.next();
        Self {
            text,
            module,
            lexer,
            token,
            previous: Span::empty(token.span.start),
            nesting: 0,
            function: Function::new(Global::new(Name::DBG, GlobalKind::Function), Pool::default()),
            locals: locals::Locals::default(),
            in_body: false,
            references: Vec::new(),
            block_addresses: Vec::new(),
            errors: Vec::new(),
            features: features::Features::new(module.dialect()),
            last_attachment: ("dbg", Name::DBG),
            operands: Vec::new(),
            listed_debug_operands: Vec::new(),
            attributes: Vec::new(),
            attachments: Vec::new(),
            types: Vec::new(),
            fields: Vec::new(),
        }
    }

    /// Builds in the memory of `spare`, if that is a function.
    fn reuse(&mut self, spare: Parsed) {
        if let Content::Function(function) = spare.content {
            let header = std::mem::replace(&mut self.function, *function).header;
            self.function.reset(header);
            self.references = spare.references;
            self.references.clear();
        }
    }

    #[inline(never)]
    fn bump(&mut self) {
        self.previous = self.token.span;
        match self.lexer.next_if_comma() {
            Some(comma) => self.token = comma,
            None => self.read_token(),
        }
    }

    /// Apart from [`Self::bump`], so that a comma does not pay for the registers that this needs.
    #[inline(never)]
    fn read_token(&mut self) {
        self.token = self.lexer.next_inlined();
    }

    /// Goes back, or forward, to a token that starts at `offset`.
    fn seek(&mut self, offset: u32) {
        self.lexer.position = offset as usize;
        self.read_token();
    }

    #[inline]
    fn start(&self) -> u32 {
        self.token.span.start
    }

    /// From `start` to the end of the last token that was taken.
    #[inline]
    fn since(&self, start: u32) -> Span {
        Span::new(start, self.previous.end.max(start))
    }

    #[inline]
    fn current(&self) -> &'a str {
        &self.text[self.token.span]
    }

    /// The current token if it is a keyword, or else nothing.
    #[inline]
    fn word(&self) -> &'a str {
        if self.at(TokenKind::Word) { self.current() } else { "" }
    }

    #[inline]
    fn at(&self, kind: TokenKind) -> bool {
        self.token.kind == kind
    }

    #[inline(always)]
    fn at_word(&self, word: &str) -> bool {
        self.at(TokenKind::Word)
            && &self.text.as_bytes()[self.token.span.range()] == word.as_bytes()
    }

    #[inline]
    fn eat(&mut self, kind: TokenKind) -> bool {
        let found = self.at(kind);
        if found {
            self.bump();
        }
        found
    }

    #[inline(always)]
    fn eat_word(&mut self, word: &str) -> bool {
        let found = self.at_word(word);
        if found {
            self.bump();
        }
        found
    }

    /// Takes the current keyword if `read` knows it.
    #[inline]
    fn eat_keyword<T>(&mut self, read: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let keyword = self.at(TokenKind::Word).then(|| read(self.current()))??;
        self.bump();
        Some(keyword)
    }

    fn expect_one_of(&mut self, words: &[&str]) -> Result<()> {
        let found = self.eat_keyword(|word| words.contains(&word).then_some(()));
        found.ok_or_else(|| self.expected(&format!("`{}`", words.join("` or `"))))
    }

    #[inline]
    fn expect(&mut self, kind: TokenKind) -> Result<()> {
        if self.eat(kind) { Ok(()) } else { Err(self.expected(describe(kind))) }
    }

    #[inline(always)]
    fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    #[inline]
    fn comma(&mut self) -> Result<()> {
        self.expect(TokenKind::Comma)
    }

    /// Takes a comma unless a metadata attachment follows it.
    #[inline]
    fn eat_operand_comma(&mut self) -> bool {
        self.at(TokenKind::Comma) && self.lexer.peek_byte() != b'!' && self.eat(TokenKind::Comma)
    }

    /// Elements between commas, up to and including `close`.
    #[inline]
    fn list(
        &mut self,
        close: TokenKind,
        mut element: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        if !self.at(close) {
            element(self)?;
            while self.eat(TokenKind::Comma) {
                element(self)?;
            }
        }
        if self.eat(close) {
            Ok(())
        } else {
            Err(self.expected(&format!("`,` or {}", describe(close))))
        }
    }

    fn parenthesized<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect(TokenKind::LeftParen)?;
        let result = inner(self)?;
        self.expect(TokenKind::RightParen)?;
        Ok(result)
    }

    #[inline]
    fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.nesting == MAX_NESTING {
            return Err(self.too_deep(self.token.span));
        }
        self.nesting += 1;
        let result = inner(self);
        self.nesting -= 1;
        result
    }

    #[cold]
    fn too_deep(&mut self, span: Span) -> Stop {
        let message = format!("this nests more than {MAX_NESTING} deep, which is phiscope's limit");
        self.error(ErrorKind::Limit, span, message);
        Stop
    }

    #[inline]
    fn unsigned(&mut self, max: u64) -> Result<u64> {
        let number = self.token.number;
        if self.at(TokenKind::Integer) && number <= max && number != NO_NUMBER && !self.at_minus() {
            self.bump();
            return Ok(number);
        }
        self.unusual_unsigned(max)
    }

    #[inline]
    fn at_minus(&self) -> bool {
        self.text.as_bytes().get(self.start() as usize) == Some(&b'-')
    }

    #[cold]
    fn unusual_unsigned(&mut self, max: u64) -> Result<u64> {
        if !self.at(TokenKind::Integer) || self.at_minus() {
            return Err(self.expected("a number that is not negative"));
        }
        let number = match self.current().strip_prefix("u0x") {
            Some(hex) => u64::from_str_radix(hex, 16),
            None => self.current().parse(),
        };
        let number = number.ok().filter(|&number| number <= max);
        let number = number.ok_or_else(|| {
            self.syntax(self.token.span, format!("the most allowed here is {max}"))
        })?;
        self.bump();
        Ok(number)
    }

    fn unsigned32(&mut self) -> Result<u32> {
        self.unsigned(u32::MAX.into()).map(|number| number as u32)
    }

    /// The number of a token such as `!7` or `#7`.
    #[inline]
    fn id(&mut self) -> Result<u32> {
        let id = u32::try_from(self.token.number);
        let id =
            id.map_err(|_| self.syntax(self.token.span, "this number does not fit in 32 bits"))?;
        self.bump();
        Ok(id)
    }

    /// The span between the quotes.
    #[inline]
    fn string(&mut self) -> Result<Span> {
        self.expect(TokenKind::String)?;
        Ok(Span::new(self.previous.start + 1, self.previous.end - 1))
    }

    fn string_as_name(&mut self) -> Result<Name> {
        self.string()?;
        Ok(Name::from_spelling(&self.text[self.previous]))
    }

    /// The name in the token before, which has a sigil.
    #[inline]
    fn previous_name(&self) -> Name {
        Name::from_spelling(&self.text[self.previous][1..])
    }

    /// The name in the current token, which has a sigil.
    #[inline]
    fn current_name(&self) -> Name {
        Name::from_spelling(&self.current()[1..])
    }

    /// For a name that is being defined.
    #[inline]
    fn refuse_nul(&mut self, name: Span) {
        let text = &self.text[name];
        if text.ends_with('"') && ir::unescape(text).contains(&0) {
            self.syntax(name, "a name cannot hold a NUL character");
        }
    }

    #[inline]
    fn refer(&mut self, symbol: Symbol, span: Span) {
        self.references.push(Reference { symbol, span });
    }

    #[cold]
    fn error(&mut self, kind: ErrorKind, span: Span, message: impl Into<String>) -> &mut Error {
        self.errors.push_mut(Error {
            kind,
            span,
            message: message.into(),
            related: None,
            fix: None,
        })
    }

    #[cold]
    fn syntax(&mut self, span: Span, message: impl Into<String>) -> Stop {
        self.error(ErrorKind::Syntax, span, message);
        Stop
    }

    /// Gives the unknown type, for whatever was built from the mismatched parts.
    #[cold]
    fn mismatch(&mut self, span: Span, message: impl Into<String>) -> Type {
        self.error(ErrorKind::TypeMismatch, span, message);
        Type::UNKNOWN
    }
}

fn describe(kind: TokenKind) -> &'static str {
    match kind {
        TokenKind::Equals => "`=`",
        TokenKind::Comma => "`,`",
        TokenKind::Colon => "`:`",
        TokenKind::Exclamation => "`!`",
        TokenKind::LeftParen => "`(`",
        TokenKind::RightParen => "`)`",
        TokenKind::LeftBracket => "`[`",
        TokenKind::RightBracket => "`]`",
        TokenKind::LeftBrace => "`{`",
        TokenKind::RightBrace => "`}`",
        TokenKind::LeftAngle => "`<`",
        TokenKind::RightAngle => "`>`",
        TokenKind::String => "a string",
        TokenKind::Integer => "an integer",
        TokenKind::Global => "a name that starts with `@`",
        TokenKind::Local => "a name that starts with `%`",
        TokenKind::Comdat => "a name that starts with `$`",
        _ => "something else",
    }
}
