//! A constant expression by itself, for a caller that has found one among the tokens.

use ir::{Module, Opcode, Pool, Type, Value};

use super::Parser;
use crate::TokenKind;

/// `None` unless all of `text` is one constant expression, without an error.
pub fn parse_expression(text: &str, module: &Module) -> Option<(Pool, Value)> {
    let mut parser = Parser::new(text, module);
    let opcode = Opcode::from_keyword(parser.word())?;
    let value = parser.constant_expression(opcode, Type::UNKNOWN).ok()?;
    (parser.at(TokenKind::End) && parser.errors.is_empty())
        .then(|| (std::mem::take(&mut *parser.function), value))
}
