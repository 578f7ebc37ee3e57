//! Saying what was expected, and finding the next statement.

use ir::{Flags, InstData, Opcode, Operand, Role, Span, Symbol, Type};

use super::{Parser, Stop};
use crate::{ErrorKind, TokenKind, UNCLOSED_STRING};

/// Keywords that some release before 3.7 had, or that the text of one commonly holds.
fn history_of(word: &str) -> Option<&'static str> {
    Some(match word {
        "linker_private" | "linker_private_weak" => "LLVM 3.5 replaced it by `private`",
        "linker_private_weak_def_auto" | "linkonce_odr_auto_hide" => {
            "LLVM 3.4 replaced it by `linkonce_odr` with `unnamed_addr`"
        }
        "unwind" => "as an instruction, LLVM 3.0 replaced it by `resume`",
        "malloc" | "free" => "LLVM 2.7 replaced this instruction by a call",
        "getresult" => "LLVM 2.4 replaced it by `extractvalue`",
        "personality" => "LLVM 3.7 moved it from `landingpad` to the function",
        "volatile" => "since LLVM 3.0 it follows `load` or `store`",
        "address_safety" => "LLVM 3.3 renamed it `sanitize_address`",
        "sbyte" | "ubyte" | "short" | "ushort" | "int" | "uint" | "long" | "ulong" | "bool" => {
            "LLVM 2.0 replaced these types by `i8`, `i32` and so on"
        }
        _ => return None,
    })
}

impl Parser<'_> {
    #[cold]
    pub(super) fn expected(&mut self, what: &str) -> Stop {
        let found = self.current();
        if self.at(TokenKind::Error) && found.contains('"') {
            return self.syntax(self.token.span, UNCLOSED_STRING);
        }
        if self.at(TokenKind::Error) && found.starts_with("/*") {
            return self.syntax(self.token.span, "this comment is not closed");
        }
        if let Some(stop) = self.foreign_text() {
            return stop;
        }
        // The statement stops short, and the next one is not to blame.
        if !self.previous.is_empty()
            && (self.at(TokenKind::End) || (self.in_body && self.at_next_statement()))
        {
            let last = excerpt(&self.text[self.previous]);
            return self.syntax(self.previous, format!("expected {what} after `{last}`"));
        }
        let history = history_of(self.word()).map(|note| format!(": {note}")).unwrap_or_default();
        self.syntax(
            self.token.span,
            format!("expected {what}, found `{}`{history}", excerpt(found)),
        )
    }

    /// Reports what a web page, a terminal or the habits of another language left in the text.
    fn foreign_text(&mut self) -> Option<Stop> {
        if !matches!(self.token.kind, TokenKind::Error | TokenKind::DebugRecord) {
            return None;
        }
        let rest = &self.text[self.start() as usize..];
        let first = rest.chars().next()?;
        let code = format!("U+{:04X}", u32::from(first));
        let run = |is_same: fn(char) -> bool| rest.len() - rest.trim_start_matches(is_same).len();
        let is_wide_space = |it: char| it.is_whitespace() && !it.is_ascii();
        let is_invisible = |it| matches!(it, '\u{200B}'..='\u{200F}' | '\u{2060}' | '\u{FEFF}');
        let (len, message, replacement) = match first {
            '\u{1B}' => {
                let parameters = rest[1..].strip_prefix('[')?;
                let end =
                    parameters.trim_start_matches(|it: char| it.is_ascii_digit() || it == ';');
                let len = rest.len() - end.strip_prefix(['m', 'K'])?.len();
                (len, "this is a terminal's colour code; print the IR without colours".into(), "")
            }
            '#' if rest.starts_with("#dbg_") => return None,
            '#' => (1, "a comment starts with `;`, not `#`".into(), ";"),
            '/' if rest.starts_with("//") => (2, "a comment starts with `;`, not `//`".into(), ";"),
            _ if is_wide_space(first) => {
                let is_no_break = matches!(first, '\u{A0}' | '\u{202F}' | '\u{2007}');
                let what = if is_no_break { "a no-break space" } else { "a Unicode space" };
                (
                    run(is_wide_space),
                    format!("this is {what} ({code}), and LLVM reads only plain ones"),
                    " ",
                )
            }
            _ if is_invisible(first) => {
                (run(is_invisible), format!("there is an invisible character here ({code})"), "")
            }
            _ => return None,
        };
        let span = Span::new(self.start(), self.start() + len as u32);
        // `#` may also be an attribute group that lacks its number, or a directive for `cpp`.
        let is_certain = first != '#' || self.at_line_start() && rest[1..].starts_with([' ', '\t']);
        let replacement = match replacement {
            " " => " ".repeat(self.text[span].chars().count()),
            other => other.to_owned(),
        };
        self.error(ErrorKind::Syntax, span, message).fix =
            is_certain.then_some((span, replacement));
        Some(Stop)
    }

    pub(super) fn at_line_start(&self) -> bool {
        let gap = self.previous.end as usize..self.start() as usize;
        self.text.get(gap).is_some_and(|gap| gap.contains(['\n', '\r']))
    }

    pub(super) fn at_statement(&self) -> bool {
        match self.token.kind {
            TokenKind::Label | TokenKind::DebugRecord => true,
            TokenKind::Local => self.lexer.peek_byte() == b'=',
            TokenKind::Word => {
                matches!(self.current(), "tail" | "musttail" | "notail" | "uselistorder")
                    || Opcode::from_keyword(self.current()).is_some()
            }
            _ => false,
        }
    }

    fn at_next_statement(&self) -> bool {
        match self.token.kind {
            TokenKind::End => true,
            TokenKind::RightBrace => self.at_line_start() || self.lexer.peek_byte() == 0,
            _ => self.at_line_start() && self.at_statement(),
        }
    }

    /// Skips the broken statement at `start`, and notes in `inst` what it seems to be, so that
    /// the rest of the function keeps its edges and its names.
    pub(super) fn skim_statement(&mut self, start: u32, inst: &mut InstData) {
        let mut ends_block = inst.opcode.is_terminator();
        let may_be_terminator = ends_block || inst.opcode == Opcode::Invalid;
        self.operands.clear();
        self.seek(start);
        let mut after_label = false;
        loop {
            if self.at(TokenKind::Local) && !self.module.defines(Symbol::Type(self.current_name()))
            {
                let role =
                    if after_label && may_be_terminator { Role::Successor } else { Role::Value };
                ends_block |= role == Role::Successor;
                let (value, span) = (self.use_local(), self.token.span);
                self.operands.push(Operand {
                    value,
                    ty: Type::UNKNOWN,
                    role,
                    span,
                    start: span.start,
                });
            } else {
                self.refer_if_defined();
            }
            after_label = self.at_word("label");
            self.bump();
            if self.at_next_statement() {
                break;
            }
        }
        let opcode_span = inst.opcode_span;
        *inst =
            InstData { opcode_span, ..InstData::new(Opcode::Invalid, Type::UNKNOWN, inst.block) };
        inst.flags.set(Flags::BROKEN_TERMINATOR, ends_block);
    }

    /// Skips the rest of a broken item. Navigation still finds the names in it.
    pub(super) fn skim_item(&mut self) {
        while !self.at(TokenKind::End) {
            self.refer_if_defined();
            self.bump();
        }
    }

    /// Skips the rest of a broken function header, and defines the parameters that it names.
    pub(super) fn skim_header(&mut self) {
        loop {
            let opens_body = self.eat(TokenKind::LeftBrace);
            if self.at_next_statement() || (opens_body && self.at_statement()) {
                return;
            }
            if self.at(TokenKind::Local) && !self.module.defines(Symbol::Type(self.current_name()))
            {
                self.define_parameter(Some(self.token), Type::UNKNOWN);
            } else if self.token.span != self.function.header.name_span {
                self.refer_if_defined();
            }
            self.bump();
        }
    }

    fn refer_if_defined(&mut self) {
        let id = self.token.number as u32;
        let symbol = match self.token.kind {
            TokenKind::Global => Symbol::Global(self.current_name()),
            TokenKind::Local => Symbol::Type(self.current_name()),
            TokenKind::Comdat => Symbol::Comdat(self.current_name()),
            TokenKind::MetadataId => Symbol::Metadata(id),
            TokenKind::AttributeGroup => Symbol::AttributeGroup(id),
            _ => return,
        };
        if self.module.defines(symbol) {
            self.refer(symbol, self.token.span);
        }
    }

    /// The first `@name` from `start` on, which is the name of a function whose header is broken.
    pub(super) fn first_global_from(&self, start: u32) -> Option<Span> {
        // Further on, a name would be that of something which the body uses.
        let mut tokens = crate::tokens(self.text[start as usize..].lines().next()?);
        tokens.find(|token| token.kind == TokenKind::Global).map(|token| token.span.shifted(start))
    }
}

fn excerpt(token: &str) -> String {
    const LONGEST: usize = 40;
    let line = token.lines().next().unwrap_or_default();
    let mut shown = ir::escape(&line.as_bytes()[..line.floor_char_boundary(LONGEST)]);
    if line.len() > LONGEST {
        shown.push('…');
    }
    shown.replace("\\22", "\"").replace("\\5C", "\\")
}
