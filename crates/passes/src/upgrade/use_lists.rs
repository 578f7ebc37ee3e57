//! A `uselistorder` has an index for each use of its value, so it is wrong once uses come or go.

use ir::Span;
use parser::{ErrorKind, TokenKind};

use super::stage::{Changes, Stage};
use super::tokens::Tokens;

pub(super) fn remove(stage: Stage<'_>) -> Changes {
    stage.rewrite(stage.document.items_containing("uselistorder"), |item| {
        if item.parsed.errors.iter().any(|error| error.kind == ErrorKind::Syntax) {
            return;
        }
        let tokens = Tokens::new(item.text);
        let mut index = 0;
        while index < tokens.len() {
            if matches!(tokens.word(index), "uselistorder" | "uselistorder_bb") {
                let start = tokens.start(index);
                // The indices are the first braces after a comma.
                while index < tokens.len()
                    && (tokens.kind(index), tokens.kind(index + 1))
                        != (TokenKind::Comma, TokenKind::LeftBrace)
                {
                    index = tokens.next_sibling(index);
                }
                let Some(close) = tokens.partner(index + 1) else { return };
                let directive = Span::new(start, tokens.end(close));
                item.remove_statement(directive);
                item.note(directive, "removed a `uselistorder`, since the uses may have changed");
            }
            index += 1;
        }
    })
}
