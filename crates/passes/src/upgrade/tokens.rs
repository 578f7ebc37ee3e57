//! The tokens of one item, with their brackets matched. The IR keeps no span for a type inside
//! another, or for a part of a constant, so those are found here.

use ir::{Flags, Predicate, Span};
use parser::{Token, TokenKind};

pub(super) struct Tokens<'a> {
    pub(super) text: &'a str,
    /// Without comments.
    all: Vec<Token>,
    /// For a bracket, the index of the one that matches it.
    partners: Vec<Option<u32>>,
}

impl<'a> Tokens<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let all: Vec<_> = parser::tokens(text).filter(|it| it.kind != TokenKind::Comment).collect();
        let (mut partners, mut open) = (vec![None; all.len()], Vec::new());
        for (index, token) in all.iter().enumerate() {
            if let Some(closer) = closer_of(token.kind) {
                open.push((index, closer));
            } else if let Some((opener, _)) = open.pop_if(|(_, closer)| *closer == token.kind) {
                (partners[opener], partners[index]) = (Some(index as u32), Some(opener as u32));
            }
        }
        Self { text, all, partners }
    }

    pub(super) fn len(&self) -> usize {
        self.all.len()
    }

    /// `End` outside the item, so that an index may wrap below zero.
    pub(super) fn kind(&self, index: usize) -> TokenKind {
        self.all.get(index).map_or(TokenKind::End, |token| token.kind)
    }

    /// The token if it is a keyword, or else nothing.
    pub(super) fn word(&self, index: usize) -> &'a str {
        if self.kind(index) == TokenKind::Word { &self.text[self.all[index].span] } else { "" }
    }

    pub(super) fn partner(&self, index: usize) -> Option<usize> {
        Some((*self.partners.get(index)?)? as usize)
    }

    /// Both ends are included.
    pub(super) fn span(&self, first: usize, last: usize) -> Span {
        self.all[first].span.cover(self.all[last].span)
    }

    pub(super) fn start(&self, index: usize) -> u32 {
        self.all[index].span.start
    }

    pub(super) fn end(&self, index: usize) -> u32 {
        self.all[index].span.end
    }

    /// The `(` of a constant expression. An instruction has a type there instead.
    pub(super) fn parenthesis_after_flags(&self, opcode: usize) -> Option<usize> {
        let is_flag = |&index: &usize| {
            let word = self.word(index);
            Flags::from_keyword(word).is_some() || Predicate::from_keyword(word).is_some()
        };
        let open = opcode + 1 + (opcode + 1..).take_while(is_flag).count();
        (self.kind(open) == TokenKind::LeftParen).then_some(open)
    }

    /// The token after this one, or after the brackets that it opens.
    pub(super) fn next_sibling(&self, index: usize) -> usize {
        self.partner(index).map_or(index, |partner| partner.max(index)) + 1
    }

    /// The first token of the type that ends at `last`.
    pub(super) fn type_start(&self, mut last: usize) -> Option<usize> {
        loop {
            last = match self.kind(last) {
                TokenKind::Star => last.checked_sub(1)?,
                TokenKind::RightParen => {
                    let before = self.partner(last)?.checked_sub(1)?;
                    before.checked_sub(usize::from(self.word(before) == "addrspace"))?
                }
                TokenKind::RightBracket | TokenKind::RightBrace | TokenKind::RightAngle => {
                    return self.partner(last);
                }
                TokenKind::Word | TokenKind::IntType | TokenKind::Local => return Some(last),
                _ => return None,
            };
        }
    }

    /// The last token of the type that starts at `first`.
    pub(super) fn type_end(&self, first: usize) -> Option<usize> {
        let mut last = match self.kind(first) {
            TokenKind::Word | TokenKind::IntType | TokenKind::Local => first,
            TokenKind::LeftBracket | TokenKind::LeftBrace | TokenKind::LeftAngle => {
                self.partner(first)?
            }
            _ => return None,
        };
        loop {
            last = match self.kind(last + 1) {
                TokenKind::Star => last + 1,
                TokenKind::LeftParen => self.partner(last + 1)?,
                _ if self.word(last + 1) == "addrspace" => last + 1,
                _ => return Some(last),
            };
        }
    }

    /// For the `*` of a typed pointer: the last token of the pointee.
    pub(super) fn pointee_end(&self, star: usize) -> Option<usize> {
        let before = star.checked_sub(1).filter(|_| self.kind(star) == TokenKind::Star)?;
        let keyword = self.partner(before).and_then(|open| open.checked_sub(1));
        match keyword.filter(|&it| it < before && self.word(it) == "addrspace") {
            Some(keyword) if self.kind(before) == TokenKind::RightParen => keyword.checked_sub(1),
            _ => Some(before),
        }
    }
}

fn closer_of(opener: TokenKind) -> Option<TokenKind> {
    Some(match opener {
        TokenKind::LeftParen => TokenKind::RightParen,
        TokenKind::LeftBracket => TokenKind::RightBracket,
        TokenKind::LeftBrace => TokenKind::RightBrace,
        TokenKind::LeftAngle => TokenKind::RightAngle,
        _ => return None,
    })
}
