use ir::Span;
use memchr::{memchr, memchr2, memmem};

use crate::scan;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    pub span: Span,
    /// The digits of `%7`, `!7`, `7:`, `i7`, `-7` and so on. `u64::MAX` for a name, or on overflow.
    pub(crate) number: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// A keyword, or what looks like one.
    Word,
    /// `i32`.
    IntType,
    /// `%x`: a value, a block or a type.
    Local,
    Global,
    Comdat,
    /// `!dbg`, `!DILocation`.
    MetadataName,
    MetadataId,
    /// `#0`.
    AttributeGroup,
    /// `#dbg_value`.
    DebugRecord,
    /// `^0`.
    Summary,
    /// With its colon. Also the name of a field.
    Label,
    String,
    Integer,
    Float,
    Equals,
    Comma,
    Star,
    Bar,
    Colon,
    Exclamation,
    Ellipsis,
    LeftParen,
    RightParen,
    LeftBracket,
    RightBracket,
    LeftBrace,
    RightBrace,
    LeftAngle,
    RightAngle,
    Comment,
    /// A stray character; or a string or `/*` that is not closed, up to the end of its line.
    Error,
    End,
}

pub(crate) const NO_NUMBER: u64 = u64::MAX;

/// The tokens of `text`, comments included.
pub fn tokens(text: &str) -> impl Iterator<Item = Token> + Clone + '_ {
    let mut lexer = Lexer::new(text);
    std::iter::from_fn(move || {
        Some(lexer.next_with_comments()).filter(|token| token.kind != TokenKind::End)
    })
}

/// How the first line of `text` ends, and so how a line that is added to it should.
pub fn line_ending(text: &str) -> &'static str {
    match text.find('\n') {
        Some(at) if text[..at].ends_with('\r') => "\r\n",
        None if text.contains('\r') => "\r",
        _ => "\n",
    }
}

/// Written by hand, because labels, strings that span lines and numbers that are converted on
/// the way all need more than a regular expression.
#[derive(Clone)]
pub(crate) struct Lexer<'a> {
    bytes: &'a [u8],
    pub(crate) position: usize,
    /// No `*/` is left, so that each further `/*` need not search for one.
    comments_stay_open: bool,
}

const KEYWORD: u8 = 1;
const NAME: u8 = 2;
const SPACE: u8 = 4;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 128 {
        classes[byte] = match byte as u8 {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' => KEYWORD | NAME,
            b'-' | b'$' | b'.' => NAME,
            b' ' | b'\t' | b'\n' | b'\r' | 0 => SPACE,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

pub(crate) fn is_name_byte(byte: u8) -> bool {
    CLASSES[byte as usize] & NAME != 0
}

impl<'a> Lexer<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        let position = if text.starts_with('\u{FEFF}') { 3 } else { 0 };
        Self { bytes: text.as_bytes(), position, comments_stay_open: false }
    }

    #[inline(never)]
    pub(crate) fn next(&mut self) -> Token {
        self.next_inlined()
    }

    #[inline(always)]
    pub(crate) fn next_if_comma(&mut self) -> Option<Token> {
        let start = self.position;
        (self.byte(start) == b',').then(|| {
            self.position += 1;
            Token { kind: TokenKind::Comma, span: (start..start + 1).into(), number: NO_NUMBER }
        })
    }

    #[inline(always)]
    pub(crate) fn next_inlined(&mut self) -> Token {
        loop {
            let token = self.next_with_comments();
            if token.kind != TokenKind::Comment {
                return token;
            }
        }
    }

    /// The first byte of the next token, or 0 at the end.
    #[inline]
    pub(crate) fn peek_byte(&self) -> u8 {
        match self.token_start().1 {
            b';' | b'/' => self.byte(self.clone().next().span.start as usize),
            byte => byte,
        }
    }

    /// Where the next token or comment starts, and its first byte.
    #[inline(always)]
    fn token_start(&self) -> (usize, u8) {
        let start = self.position + usize::from(self.byte(self.position) == b' ');
        match self.byte(start) {
            byte if byte > b' ' => (start, byte),
            _ => {
                let start = self.skip(start, SPACE);
                (start, self.byte(start))
            }
        }
    }

    #[inline(always)]
    fn next_with_comments(&mut self) -> Token {
        let (start, first) = self.token_start();
        let single = |kind| (kind, start + 1, NO_NUMBER);
        let (kind, end, number) = match first {
            b',' => single(TokenKind::Comma),
            b'(' => single(TokenKind::LeftParen),
            b')' => single(TokenKind::RightParen),
            b'=' => single(TokenKind::Equals),
            b'[' => single(TokenKind::LeftBracket),
            b']' => single(TokenKind::RightBracket),
            b'{' => single(TokenKind::LeftBrace),
            b'}' => single(TokenKind::RightBrace),
            b'<' => single(TokenKind::LeftAngle),
            b'>' => single(TokenKind::RightAngle),
            b'*' => single(TokenKind::Star),
            b'|' => single(TokenKind::Bar),
            b':' => single(TokenKind::Colon),
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => self.word(start),
            b'%' => self.name(start, TokenKind::Local),
            b'@' => self.name(start, TokenKind::Global),
            b'!' => self.metadata(start),
            b'0'..=b'9' => self.number(start),
            b';' => (TokenKind::Comment, self.line_end(start), NO_NUMBER),
            0 => (TokenKind::End, start, NO_NUMBER),
            _ => self.uncommon(start),
        };
        self.position = end;
        Token { kind, span: (start..end).into(), number }
    }

    #[inline(never)]
    fn uncommon(&mut self, start: usize) -> (TokenKind, usize, u64) {
        let rest = &self.bytes[start..];
        let name_end = if is_name_byte(rest[0]) { self.name_end(start) } else { start };
        if name_end > start && self.byte(name_end) == b':' {
            return (TokenKind::Label, name_end + 1, NO_NUMBER);
        }
        let (kind, end) = match rest {
            [b'"', ..] => match self.string_end(start) {
                Some(end) if self.byte(end) == b':' => (TokenKind::Label, end + 1),
                Some(end) => (TokenKind::String, end),
                None => (TokenKind::Error, self.line_end(start)),
            },
            [b'#', b'0'..=b'9', ..] => return self.digits(start + 1, TokenKind::AttributeGroup),
            [b'^', b'0'..=b'9', ..] => return self.digits(start + 1, TokenKind::Summary),
            [b'#', b'd', ..] => (TokenKind::DebugRecord, self.skip(start + 1, KEYWORD)),
            [b'$', ..] => return self.name(start, TokenKind::Comdat),
            [b'.', b'.', b'.', ..] => (TokenKind::Ellipsis, start + 3),
            [b'-' | b'+', b'0'..=b'9', ..] => match self.number(start + 1) {
                (TokenKind::Integer, end, _) if rest[0] == b'+' => (TokenKind::Error, end),
                token => return token,
            },
            [b'-' | b'+', b'i' | b'q' | b's' | b'n', ..] => self.special_float(start),
            [b'/', b'*', ..] => {
                let close =
                    if self.comments_stay_open { None } else { memmem::find(&rest[2..], b"*/") };
                self.comments_stay_open = close.is_none();
                close.map_or((TokenKind::Error, self.line_end(start)), |at| {
                    (TokenKind::Comment, start + at + 4)
                })
            }
            _ => (
                TokenKind::Error,
                start + 1 + rest[1..].iter().take_while(|&&byte| byte >= 0x80).count(),
            ),
        };
        (kind, end, NO_NUMBER)
    }

    #[inline(always)]
    fn byte(&self, at: usize) -> u8 {
        self.bytes.get(at).copied().unwrap_or(0)
    }

    #[inline(always)]
    fn skip(&self, mut at: usize, class: u8) -> usize {
        while at < self.bytes.len() && CLASSES[self.bytes[at] as usize] & class != 0 {
            at += 1;
        }
        at
    }

    fn skip_while(&self, from: usize, wanted: impl Fn(&u8) -> bool) -> usize {
        from + self.bytes[from..].iter().take_while(|byte| wanted(byte)).count()
    }

    #[inline(never)]
    fn line_end(&self, from: usize) -> usize {
        memchr2(b'\n', b'\r', &self.bytes[from..]).map_or(self.bytes.len(), |at| from + at)
    }

    #[inline(always)]
    fn label_end(&self, from: usize) -> Option<usize> {
        let end = self.skip(from, NAME);
        (self.byte(end) == b':').then_some(end + 1)
    }

    #[inline(always)]
    fn digits(&self, start: usize, kind: TokenKind) -> (TokenKind, usize, u64) {
        let (number, end) = match scan::short_number(self.bytes, start) {
            Some((number, end)) => (number.into(), end),
            None => self.long_number(start),
        };
        (kind, end, number)
    }

    #[inline(never)]
    fn long_number(&self, start: usize) -> (u64, usize) {
        let end = self.skip_while(start, u8::is_ascii_digit);
        let digits = str::from_utf8(&self.bytes[start..end]).unwrap_or_default();
        (digits.parse().unwrap_or(NO_NUMBER), end)
    }

    #[inline(always)]
    fn word(&self, start: usize) -> (TokenKind, usize, u64) {
        // Nearly every word is all letters, or is an integer type.
        let letters = scan::letters_end(self.bytes, start + 1);
        match self.byte(letters) {
            b' ' | b',' | b'(' | b'\n' => return (TokenKind::Word, letters, NO_NUMBER),
            b'0'..=b'9' if letters == start + 1 && self.byte(start) == b'i' => {
                let ty = self.digits(letters, TokenKind::IntType);
                if matches!(self.byte(ty.1), b' ' | b',') {
                    return ty;
                }
            }
            _ => {}
        }
        self.other_word(start, letters)
    }

    #[inline(never)]
    fn other_word(&self, start: usize, letters_end: usize) -> (TokenKind, usize, u64) {
        let end = self.skip(letters_end, KEYWORD);
        if let Some(end) = self.label_end(end) {
            return (TokenKind::Label, end, NO_NUMBER);
        }
        let kind = match (self.bytes[start], self.byte(start + 1)) {
            (b'i', b'0'..=b'9') => return self.digits(start + 1, TokenKind::IntType),
            (b'u' | b's', b'0') if self.is_hex(start + 1, end) => TokenKind::Integer,
            (b'f', b'0') if self.is_hex(start + 1, end) => TokenKind::Float,
            _ => TokenKind::Word,
        };
        (kind, end, NO_NUMBER)
    }

    fn is_hex(&self, start: usize, end: usize) -> bool {
        matches!(&self.bytes[start..end], [b'0', b'x', digits @ ..]
            if !digits.is_empty() && digits.iter().all(u8::is_ascii_hexdigit))
    }

    #[inline(always)]
    fn name(&self, start: usize, kind: TokenKind) -> (TokenKind, usize, u64) {
        match self.byte(start + 1) {
            b'0'..=b'9' => self.digits(start + 1, kind),
            b'"' => match self.string_end(start + 1) {
                Some(end) => (kind, end, NO_NUMBER),
                None => (TokenKind::Error, self.line_end(start), NO_NUMBER),
            },
            byte if is_name_byte(byte) => (kind, self.name_end(start + 2), NO_NUMBER),
            _ => (TokenKind::Error, start + 1, NO_NUMBER),
        }
    }

    /// Mangled names are long, so this tests eight bytes for each branch.
    #[inline(always)]
    fn name_end(&self, mut at: usize) -> usize {
        while let Some(chunk) = self.bytes.get(at..at + 8)
            && chunk.iter().fold(NAME, |all, &byte| all & CLASSES[byte as usize]) != 0
        {
            at += 8;
        }
        self.skip(at, NAME)
    }

    #[inline(always)]
    fn metadata(&self, start: usize) -> (TokenKind, usize, u64) {
        if self.byte(start + 1).is_ascii_digit() {
            return self.digits(start + 1, TokenKind::MetadataId);
        }
        // `! 7 =` defines a node too, and an item is known by its first token.
        let blanks_end = |from| self.skip_while(from, |byte| matches!(byte, b' ' | b'\t'));
        let number = blanks_end(start + 1);
        if self.byte(number).is_ascii_digit() {
            let id = self.digits(number, TokenKind::MetadataId);
            if self.byte(blanks_end(id.1)) == b'=' {
                return id;
            }
        }
        let mut end = self.skip(start + 1, NAME);
        while self.byte(end) == b'\\' {
            end = self.skip(end + 1, NAME);
        }
        let kind = if end == start + 1 { TokenKind::Exclamation } else { TokenKind::MetadataName };
        (kind, end, NO_NUMBER)
    }

    #[inline(always)]
    fn number(&self, start: usize) -> (TokenKind, usize, u64) {
        let (_, end, number) = self.digits(start, TokenKind::Integer);
        match self.byte(end) {
            b':' => (TokenKind::Label, end + 1, number),
            byte if is_name_byte(byte) => self.after_digits(start, end, number),
            _ => (TokenKind::Integer, end, number),
        }
    }

    #[inline(never)]
    fn after_digits(&self, start: usize, end: usize, number: u64) -> (TokenKind, usize, u64) {
        if let Some(end) = self.label_end(end) {
            return (TokenKind::Label, end, NO_NUMBER);
        }
        let end = match &self.bytes[start..] {
            [b'0', b'x', b'K'..=b'M' | b'H' | b'R', digit, ..] if digit.is_ascii_hexdigit() => {
                self.skip_while(start + 3, u8::is_ascii_hexdigit)
            }
            [b'0', b'x', digit, ..] if digit.is_ascii_hexdigit() => {
                let end = self.skip_while(start + 2, u8::is_ascii_hexdigit);
                self.fraction_end(end, u8::is_ascii_hexdigit, b'p')
            }
            _ if self.byte(end) == b'.' => self.fraction_end(end, u8::is_ascii_digit, b'e'),
            _ => return (TokenKind::Integer, end, number),
        };
        (TokenKind::Float, end, NO_NUMBER)
    }

    fn fraction_end(&self, point: usize, is_digit: fn(&u8) -> bool, exponent: u8) -> usize {
        if self.byte(point) != b'.' {
            return point;
        }
        let end = self.skip_while(point + 1, is_digit);
        let digits = end + 1 + usize::from(matches!(self.byte(end + 1), b'-' | b'+'));
        if self.byte(end).to_ascii_lowercase() == exponent && self.byte(digits).is_ascii_digit() {
            self.skip_while(digits, u8::is_ascii_digit)
        } else {
            end
        }
    }

    /// LLVM 23's `+inf`, `-qnan`, `+nan(0x1)` and `+snan(0x1)`.
    fn special_float(&self, start: usize) -> (TokenKind, usize) {
        let end = self.skip(start + 1, KEYWORD);
        let close = self.skip(end + 1, KEYWORD);
        match &self.bytes[start + 1..end] {
            b"inf" | b"qnan" => (TokenKind::Float, end),
            b"nan" | b"snan" if self.byte(end) == b'(' && self.byte(close) == b')' => {
                (TokenKind::Float, close + 1)
            }
            _ => (TokenKind::Error, end),
        }
    }

    /// A string may span lines. But when a quote is missing, the one that seems to close it opens
    /// another string, and what follows it on its line gives that away.
    #[inline(never)]
    fn string_end(&self, quote: usize) -> Option<usize> {
        let inner = quote + 1;
        let first = inner + memchr2(b'"', b'\n', &self.bytes[inner..])?;
        if self.bytes[first] == b'"' {
            return Some(first + 1);
        }
        let end = first + memchr(b'"', &self.bytes[first..])? + 1;
        let rest = &self.bytes[end..self.line_end(end)];
        let quotes = rest.iter().filter(|&&byte| byte == b'"').count();
        let is_delimited = rest.first().is_none_or(|byte| b" \t,;:()]}>=".contains(byte));
        (is_delimited && (quotes % 2 == 0 || rest.starts_with(b", \""))).then_some(end)
    }
}
