//! A recovering parser for textual LLVM IR, in one grammar for the releases from 3.7 to 23.
//!
//! [`split`] finds the top-level items without parsing them, [`declare`] reads what one item
//! tells the others, and [`parse`] turns an item straight into IR. Like LLVM's own parser it
//! checks each statement against the types that are written in it.

pub mod block_comment;
mod grammar;
mod lexer;
mod parsed;
mod scan;
mod split;

pub use grammar::{MAX_NESTING, Reader, declare, parse, parse_expression, parse_reusing};
pub use lexer::{Token, TokenKind, line_ending, tokens};
pub use parsed::{Content, Error, ErrorKind, Parsed, Reference, UNCLOSED_STRING};
pub use split::{
    CUT_STRING, ItemStart, Split, cut_string, has_poison, name_span, pointer_style, split,
    starts_item,
};
