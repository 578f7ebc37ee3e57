//! Finds top-level items by how their lines start, so that a missing brace or quote cannot
//! swallow the next one, and so that any line that starts an item is a safe place to start again.

use ir::{PointerStyle, Span};
use memchr::{memchr, memchr2, memchr3, memmem, memrchr};

use crate::lexer::{Lexer, NO_NUMBER};
use crate::{TokenKind, scan, tokens};

pub struct Split {
    /// The first is at offset 0, whatever is there.
    pub starts: Vec<ItemStart>,
    /// The first `/*` that nothing closes.
    pub open_comment: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ItemStart {
    pub offset: u32,
    pub starts_line: bool,
    /// It is a `define`.
    pub has_body: bool,
}

pub fn split(text: &str) -> Split {
    let (comments, open_comment) = block_comments(text);
    let mut comments = comments.into_iter().peekable();
    let mut starts = Vec::with_capacity(text.len() / 64 + 1);
    let (mut segment_start, mut line) = (0, 0);
    loop {
        if line == segment_start && comments.peek().is_none() {
            line = split_metadata_lines(text.as_bytes(), line, &mut starts);
            segment_start = line;
        }
        let Some(newline) = memchr(b'\n', &text.as_bytes()[line..]) else { break };
        line += newline + 1;
        if !starts_item(&text[line..]) {
            continue;
        }
        while comments.next_if(|comment| comment.end as usize <= line).is_some() {}
        if comments.peek().is_none_or(|comment| comment.start as usize >= line) {
            split_segment(text, (segment_start..line).into(), &mut starts);
            segment_start = line;
        }
    }
    split_segment(text, (segment_start..text.len()).into(), &mut starts);
    Split { starts, open_comment }
}

/// Adds the lines from `line` on that each hold one numbered node, with one search for each. Gives
/// the start of the last such line, or of the first that may hold more.
#[inline]
fn split_metadata_lines(bytes: &[u8], mut line: usize, starts: &mut Vec<ItemStart>) -> usize {
    let mut head = scan::metadata_definition(bytes, line);
    while let Some((_, rest)) = head
        && let Some(stop) = memchr3(b'\n', b'=', b'@', &bytes[rest..]).map(|at| rest + at)
        && bytes[stop] == b'\n'
    {
        head = scan::metadata_definition(bytes, stop + 1);
        if head.is_some() {
            starts.push(ItemStart { offset: line as u32, starts_line: true, has_body: false });
            line = stop + 1;
        }
    }
    line
}

/// Whether an item starts on the first line of `text`. No line of a function's body can.
#[inline]
pub fn starts_item(text: &str) -> bool {
    let bytes = text.as_bytes();
    if is_plain_statement(bytes) {
        return false;
    }
    let indent = bytes.iter().take_while(|&&byte| byte == b' ' || byte == b'\t').count();
    match &bytes[indent..] {
        [b'!', b'0'..=b'9', rest @ ..] => {
            let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
            rest[digits..].starts_with(b" =") || starts_with_item_tokens(&text[indent..])
        }
        [b'%', rest @ ..] => {
            // Most lines of a body are like this, so leave as early as possible.
            let length = rest.iter().take_while(|&&byte| crate::lexer::is_name_byte(byte)).count();
            !matches!(rest[length..], [b' ', b'=', b' ', b'a'..=b's' | b'u'..=b'z', ..])
                && starts_with_item_tokens(&text[indent..])
        }
        [b'@' | b'$' | b'!' | b'^' | b'd' | b'a' | b'm', ..]
        | [b't', b'a', b'r', ..]
        | [b's', b'o', ..] => starts_with_item_tokens(&text[indent..]),
        _ => false,
    }
}

/// `  %7 = load`, but not `  %7 = type`.
#[inline(always)]
fn is_plain_statement(line: &[u8]) -> bool {
    let number = scan::after(line, 0, b"  %").and_then(|at| scan::short_number(line, at));
    let opcode = number.and_then(|(_, end)| scan::after(line, end, b" = "));
    opcode.is_some_and(
        |at| matches!(line[at..], [b'a'..=b's' | b'u'..=b'z', ..] | [b't', b'a' | b'r', ..]),
    )
}

fn starts_with_item_tokens(text: &str) -> bool {
    // A quoted name ends on its own line here, or an edit far below could change the answer.
    if text.as_bytes().get(1) == Some(&b'"') {
        let rest = &text.as_bytes()[2..];
        if memchr2(b'"', b'\n', rest).is_none_or(|at| rest[at] == b'\n') {
            return false;
        }
    }
    let mut lexer = Lexer::new(text);
    let first = lexer.next();
    let mut follows = |wanted: &[&str]| {
        let rest = &text[lexer.position..];
        let word = rest.trim_ascii_start();
        // Lexing stops at a comment or a string, which may reach into the next item.
        !word.starts_with([';', '/', '"']) && wanted.contains(&&text[lexer.next().span])
    };
    match first.kind {
        TokenKind::Word => match &text[first.span] {
            "define" | "declare" | "attributes" | "source_filename" | "deplibs" => true,
            "target" => follows(&["datalayout", "triple"]),
            "module" => follows(&["asm"]),
            _ => false,
        },
        TokenKind::Local => follows(&["="]) && follows(&["type"]),
        TokenKind::Global
        | TokenKind::Comdat
        | TokenKind::MetadataName
        | TokenKind::MetadataId
        | TokenKind::Summary => text[lexer.position..].trim_ascii_start().starts_with('='),
        _ => false,
    }
}

/// Adds the item that starts the segment, and any that start in the middle of its lines.
fn split_segment(text: &str, span: Span, starts: &mut Vec<ItemStart>) {
    let segment = &text[span];
    let is_define = |text: &str| text.trim_ascii_start().starts_with("define");
    let has_body = is_define(segment);
    starts.push(ItemStart { offset: span.start, starts_line: true, has_body });
    let bytes = segment.as_bytes();
    let may_hold_more = if has_body {
        memchr::memchr_iter(b'}', bytes).any(|at| starts_item(&segment[at + 1..]))
    } else {
        // Every item that declares something has an `=` or an `@`.
        let own = match bytes {
            [b'!', ..] => memchr(b'=', bytes),
            _ if bytes.starts_with(b"declare ") => memchr2(b'=', b'@', bytes),
            _ => None,
        };
        let own = own.map_or(0, |at| at + 1);
        memchr2(b'=', b'@', &bytes[own..]).is_some() && !is_lone_comdat(bytes)
    };
    if !may_hold_more {
        return;
    }
    let mut lexer = Lexer::new(segment);
    lexer.next();
    loop {
        let token = lexer.next();
        let rest = &segment[token.span.start as usize..];
        match token.kind {
            TokenKind::End => return,
            TokenKind::Label | TokenKind::IntType | TokenKind::Comma => {}
            _ if starts_item(rest) => {
                let offset = span.start + token.span.start;
                starts.push(ItemStart { offset, starts_line: false, has_body: is_define(rest) });
            }
            _ => {}
        }
    }
}

/// C++ has one for each inline function.
fn is_lone_comdat(segment: &[u8]) -> bool {
    let name = segment.strip_prefix(b"$").and_then(|it| it.strip_suffix(b" = comdat any\n"));
    name.is_some_and(|name| memchr2(b'=', b'@', name).is_none() && memchr(b' ', name).is_none())
}

/// The `/* … */` comments, and the first `/*` that is left open.
fn block_comments(text: &str) -> (Vec<Span>, Option<usize>) {
    let bytes = text.as_bytes();
    let (mut comments, mut from) = (Vec::new(), 0);
    let opener = memmem::Finder::new(b"/*");
    while let Some(found) = opener.find(&bytes[from..]).map(|at| from + at) {
        // It may be inside a string or a `;` comment, so lex its line up to there.
        let start = memrchr(b'\n', &bytes[from..found]).map_or(from, |at| from + at + 1);
        let end = memchr(b'\n', &bytes[found..]).map_or(bytes.len(), |at| found + at);
        let mut spans = tokens(&text[start..end]).map(|token| token.span.shifted(start as u32));
        let Some(token) = spans.find(|span| span.end as usize > found) else { break };
        from = token.end as usize;
        if token.start as usize == found {
            let Some(close) = memmem::find(&bytes[found + 2..], b"*/") else {
                return (comments, Some(found));
            };
            from = found + close + 4;
            comments.push((found..from).into());
        }
    }
    (comments, None)
}

/// The first string with a line that [`starts_item`]. [`split`] cuts it there, so the items around
/// it are not the module's, and must not be rewritten.
pub fn cut_string(text: &str) -> Option<Span> {
    let mut is_open = false;
    memchr::memchr2_iter(b'"', b'\n', text.as_bytes()).find(|&at| {
        is_open ^= text.as_bytes()[at] == b'"';
        is_open && text.as_bytes()[at] == b'\n'
    })?;
    let code = tokens(text).filter(|it| !matches!(it.kind, TokenKind::Comment | TokenKind::Error));
    code.map(|token| token.span).find(|&span| {
        let mut lines = text[span].match_indices('\n').map(|it| span.start as usize + it.0 + 1);
        lines.any(|line| starts_item(&text[line..]))
    })
}

/// Why a text with a [`cut_string`] is left alone.
pub const CUT_STRING: &str =
    "a line of a string looks like a definition; write that string's line ends as `\\0A`";

/// How the first pointer type in `text` is written.
pub fn pointer_style(text: &str) -> Option<PointerStyle> {
    if memchr(b'*', text.as_bytes()).is_none() && memmem::find(text.as_bytes(), b"ptr").is_none() {
        return None;
    }
    tokens(text).find_map(|token| match token.kind {
        TokenKind::Star => Some(PointerStyle::Typed),
        TokenKind::Word if &text[token.span] == "ptr" => Some(PointerStyle::Opaque),
        _ => None,
    })
}

/// Whether `text` spells the constant `poison`.
pub fn has_poison(text: &str) -> bool {
    memmem::find(text.as_bytes(), b"poison").is_some()
        && tokens(text).any(|token| token.kind == TokenKind::Word && &text[token.span] == "poison")
}

/// Where an item other than a function names what it defines; empty if it does not.
pub fn name_span(item: &str) -> Span {
    let mut lexer = Lexer::new(item);
    let first = lexer.next();
    let second = lexer.next();
    match (first.kind, second.kind) {
        (TokenKind::Word, TokenKind::AttributeGroup) if second.number != NO_NUMBER => second.span,
        (TokenKind::Word, _) => Span::empty(first.span.start),
        _ => first.span,
    }
}
