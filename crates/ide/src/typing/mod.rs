//! Help while a statement is being typed. It does not parse yet, so its tokens are read directly.

mod completion;
mod keywords;
mod signature;
mod values;

use ir::{Function, Opcode, Span};
use parser::{Token, TokenKind};

pub use self::completion::{Completion, CompletionKind, Completions, completions};
pub use self::signature::{SignatureHelp, signature_help};
use crate::names::Scope;

/// The statement up to the cursor. Its spans are relative to the scope.
struct Typed<'a> {
    scope: &'a Scope<'a>,
    /// Where the statement starts.
    start: u32,
    /// Without comments.
    tokens: Vec<Token>,
    /// Between the braces of a function.
    is_in_body: bool,
}

impl<'a> Typed<'a> {
    /// `None` in a comment.
    fn up_to(scope: &'a Scope<'a>, end: u32) -> Option<Self> {
        let line = scope.line_at(end).start;
        let function = scope.function();
        let is_in_header = function.is_some() && is_in_header(scope, end);
        let is_in_body = !is_in_header && function.is_some_and(|it| !is_after_body(scope, it, end));
        let statement = match is_in_header {
            true => Some(scope.span.start),
            false => function.and_then(|it| Some(it[it.inst_at(end)?].span.start)),
        };
        let start = statement.map_or(line, |start| start.min(line));
        let mut tokens: Vec<_> = scope.tokens(Span::new(start, end)).collect();
        if tokens.last().is_some_and(|it| it.kind == TokenKind::Comment && it.span.end == end) {
            return None;
        }
        tokens.retain(|token| !matches!(token.kind, TokenKind::Comment | TokenKind::Label));
        Some(Self { scope, start, tokens, is_in_body })
    }

    fn text(&self, token: Token) -> &'a str {
        &self.scope.text[token.span.range()]
    }

    /// The instruction's opcode, and the tokens after it.
    fn instruction(&self) -> Option<(Opcode, &[Token])> {
        self.tokens.iter().enumerate().find_map(|(index, &token)| {
            Some((Opcode::from_keyword(self.text(token))?, &self.tokens[index + 1..]))
        })
    }
}

/// Goes by tokens, because the parser takes the rest of an unfinished header for the body.
fn is_in_header(scope: &Scope<'_>, end: u32) -> bool {
    let mut depth = 0;
    let mut is_named = false;
    for token in scope.tokens(Span::new(0, end)) {
        match token.kind {
            TokenKind::Global => is_named = true,
            TokenKind::LeftParen => depth += 1,
            TokenKind::RightParen => depth -= 1,
            TokenKind::LeftBrace if is_named && depth == 0 => return false,
            // The header is broken, and this is the body.
            TokenKind::Label => return false,
            TokenKind::Word if Opcode::from_keyword(&scope.text[token.span.range()]).is_some() => {
                return false;
            }
            _ => {}
        }
    }
    true
}

fn is_after_body(scope: &Scope<'_>, function: &Function, end: u32) -> bool {
    function.body_span.end <= end && scope.text[function.body_span.range()].ends_with('}')
}

/// A bracket that is not closed yet; or the statement itself, which comes first.
struct Level {
    /// The index of the token after the bracket.
    first: usize,
    /// The index of the token after each of its own commas.
    commas: Vec<usize>,
}

fn open_levels(tokens: &[Token]) -> Vec<Level> {
    use TokenKind::*;
    let mut levels = vec![Level { first: 0, commas: Vec::new() }];
    for (index, token) in tokens.iter().enumerate() {
        match token.kind {
            LeftParen | LeftBracket | LeftBrace | LeftAngle => {
                levels.push(Level { first: index + 1, commas: Vec::new() });
            }
            RightParen | RightBracket | RightBrace | RightAngle if levels.len() > 1 => {
                levels.pop();
            }
            Comma => levels.last_mut().into_iter().for_each(|level| level.commas.push(index + 1)),
            _ => {}
        }
    }
    levels
}
