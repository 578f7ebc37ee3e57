//! The pattern of a CHECK line: plain text, `{{regex}}` and `[[VARIABLE]]`.

use std::ops::Range;

use crate::{Check, CheckKind, line};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Piece {
    pub kind: PieceKind,
    /// With its brackets.
    pub range: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PieceKind {
    Text,
    Regex,
    /// `[[NAME]]`, `[[NAME:regex]]` or `[[#expression]]`.
    Substitution,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable<'a> {
    /// With its `$`, if it has one.
    pub name: &'a str,
    pub range: Range<usize>,
    pub is_definition: bool,
}

impl<'a> Check<'a> {
    /// The pieces cover the pattern. What follows an unclosed bracket is text.
    pub fn pieces(&self) -> Vec<Piece> {
        let mut pieces: Vec<Piece> = Vec::new();
        let mut rest = self.pattern;
        while !rest.is_empty() {
            let (kind, length) = match rest.as_bytes() {
                _ if self.is_literal => (PieceKind::Text, None),
                [b'{', b'{', ..] => (PieceKind::Regex, regex_length(rest)),
                // In `[[[N]] x i8]`, the first bracket is text.
                [b'[', b'[', b'[', ..] => (PieceKind::Text, Some(1)),
                [b'[', b'[', ..] => (PieceKind::Substitution, substitution_length(rest)),
                _ => {
                    let mut pairs = rest.as_bytes().windows(2);
                    (PieceKind::Text, pairs.position(|it| it == b"{{" || it == b"[["))
                }
            };
            let (kind, length) = length.map_or((PieceKind::Text, rest.len()), |it| (kind, it));
            let start = self.range.end - rest.len();
            match pieces.last_mut() {
                Some(last) if last.kind == kind && kind == PieceKind::Text => {
                    last.range.end += length
                }
                _ => pieces.push(Piece { kind, range: start..start + length }),
            }
            rest = &rest[length..];
        }
        pieces
    }

    /// The text of a range inside the pattern.
    pub fn slice(&self, range: Range<usize>) -> &'a str {
        let start = self.pattern_range().start;
        &self.pattern[range.start - start..range.end - start]
    }

    /// The variables that the line defines and uses, in the order of its text.
    pub fn variables(&self) -> Vec<Variable<'a>> {
        let mut variables = Vec::new();
        for piece in self.pieces().into_iter().filter(|it| it.kind == PieceKind::Substitution) {
            let inner = piece.range.start + 2..piece.range.end - 2;
            let text = self.slice(inner.clone());
            let colon = text.find(':');
            let is_numeric = text.starts_with('#');
            // Only a numeric one goes on after its colon with names, not a regex.
            let end = colon.filter(|_| !is_numeric).unwrap_or(text.len());
            for name in names(&text[..end]) {
                variables.push(Variable {
                    name: &text[name.clone()],
                    range: inner.start + name.start..inner.start + name.end,
                    is_definition: colon.is_some_and(|colon| name.start < colon),
                });
            }
        }
        variables
    }

    /// The function whose header the line matches, and the range of its name after the `@`.
    pub fn function(&self) -> Option<(&'a str, Range<usize>)> {
        if self.kind != CheckKind::Label && !self.pattern.starts_with("define") {
            return None;
        }
        let mut texts = self.pieces().into_iter().filter(|it| it.kind == PieceKind::Text);
        texts.find_map(|piece| {
            let after = self.slice(piece.range.clone()).split_once('@')?.1;
            let (name, quote) = match after.strip_prefix('"') {
                Some(quoted) => (quoted.split_once('"')?.0, 1),
                None => (after.split(|it| !is_in_ir_name(it)).next()?, 0),
            };
            let start = piece.range.end - after.len() + quote;
            (!name.is_empty()).then_some((name, start..start + name.len()))
        })
    }
}

fn is_in_ir_name(character: char) -> bool {
    line::is_in_prefix(character) || character == '.' || character == '$'
}

/// Braces that follow the closing pair belong to the regex, as in `{{a{2}}}`.
fn regex_length(text: &str) -> Option<usize> {
    let end = text.find("}}")? + 2;
    let unclosed = text[2..end - 2].matches('{').count() > text[2..end - 2].matches('}').count();
    Some(end + usize::from(unclosed && text[end..].starts_with('}')))
}

/// The regex of a definition can hold brackets of its own, as in `[[N:[0-9]]]`.
fn substitution_length(text: &str) -> Option<usize> {
    let (bytes, mut depth, mut at) = (text.as_bytes(), 0usize, 2);
    loop {
        match &bytes[at.min(bytes.len())..] {
            [] => return None,
            [b']', b']', ..] if depth == 0 => return Some(at + 2),
            [b'\\', ..] => at += 1,
            [b'[', ..] => depth += 1,
            [b']', ..] => depth = depth.saturating_sub(1),
            [_, ..] => {}
        }
        at += 1;
    }
}

/// The variables in an expression, which has numbers, `@LINE`, a `%x` format and calls as well.
fn names(expression: &str) -> Vec<Range<usize>> {
    let is_in_word = |it: char| it.is_ascii_alphanumeric() || "_$@%.".contains(it);
    let has_format = expression.trim_start_matches(['#', ' ']).starts_with('%');
    let mut at = if has_format { expression.find(',').unwrap_or(expression.len()) } else { 0 };
    let mut names = Vec::new();
    while let Some(start) = expression[at..].find(is_in_word).map(|found| at + found) {
        let rest = expression[start..].trim_start_matches(is_in_word);
        at = expression.len() - rest.len();
        let is_name = expression[start..]
            .starts_with(|it: char| it.is_ascii_alphabetic() || "_$".contains(it));
        if is_name && !rest.trim_start().starts_with('(') {
            names.push(start..at);
        }
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(text: &str) -> Check<'_> {
        Check::in_comment(text, 0..text.len()).unwrap()
    }

    #[test]
    fn splits_a_pattern() {
        let text = "; CHECK: é{{a{2}}} [[[N:[0-9]]] x {{.*}}[[open";
        let pieces: Vec<_> = check(text).pieces().into_iter().map(|it| &text[it.range]).collect();
        assert_eq!(pieces, ["é", "{{a{2}}}", " [", "[[N:[0-9]]]", " x ", "{{.*}}", "[[open"]);
    }

    #[test]
    fn finds_definitions_and_uses() {
        let text = "; CHECK: [[A:%.*]] [[$B]] [[@LINE+1]] [[#%#.8x,C:add(A, 0x1)]] [[#D+1]] [[#]] {{[[x]]}}";
        let variables = check(text).variables();
        let found: Vec<_> = variables.iter().map(|it| (it.name, it.is_definition)).collect();
        assert_eq!(found, [("A", true), ("$B", false), ("C", true), ("A", false), ("D", false)]);
        assert!(variables.iter().all(|it| &text[it.range.clone()] == it.name));
        assert_eq!(check("; CHECK{LITERAL}: [[A]]").variables(), []);
    }

    #[test]
    fn finds_the_function_of_a_label() {
        for (text, expected) in [
            ("; CHECK-LABEL: define {{[^@]+}}@a.b(ptr @c)", Some("a.b")),
            ("; CHECK: define void @\"a b\"(", Some("a b")),
            ("; CHECK-LABEL: entry:", None),
            ("; CHECK: call void @f()", None),
        ] {
            assert_eq!(check(text).function().map(|(_, range)| &text[range]), expected);
        }
    }
}
