//! Edits of a function's header.

use ir::{Global, Linkage, Span};
use parser::{Token, TokenKind};

use super::splice;
use crate::Edit;

/// What only a definition may have. All that follows the first of these goes with it.
const OF_DEFINITIONS: [&str; 6] =
    ["section", "partition", "comdat", "prefix", "prologue", "personality"];

/// The keyword that gives a global its linkage. `text` is its item's.
pub fn linkage(text: &str, global: &Global) -> Option<Span> {
    let before_type = parser::tokens(&text[..global.type_span.start as usize]);
    let words = before_type.filter(|token| token.kind == TokenKind::Word).map(|token| token.span);
    words.into_iter().find(|&word| Linkage::from_keyword(&text[word]).is_some())
}

/// The `declare` for a function that `text`, its item, defines. The body is not read.
pub fn declaration(text: &str, function: &Global) -> String {
    let mut tokens = parser::tokens(text).filter(|token| token.kind != TokenKind::Comment);
    let keyword = tokens.next().map_or(Span::default(), |token| token.span);
    let (mut depth, mut end) = (0, function.name_span.end);
    for Token { kind, span, .. } in tokens.skip_while(|it| it.span.start < function.name_span.end) {
        match kind {
            TokenKind::LeftParen => depth += 1,
            TokenKind::RightParen => depth -= 1,
            TokenKind::LeftBrace | TokenKind::MetadataName if depth == 0 => break,
            TokenKind::Word if depth == 0 && OF_DEFINITIONS.contains(&&text[span]) => break,
            _ => {}
        }
        end = span.end;
    }
    let header = &text[..end as usize];
    let replaced = linkage(text, function).map_or(keyword, |linkage| keyword.cover(linkage));
    let edits = splice::safe(header, vec![Edit::new(replaced, "declare")]);
    Edit::apply(header, &edits).split_off(keyword.start as usize)
}

/// Where a function attribute can go: after the parameters, `unnamed_addr` and `addrspace(…)`.
pub fn attributes_start(text: &str, function: &Global) -> u32 {
    let (mut depth, mut end) = (0, function.name_span.end);
    for token in parser::tokens(text).skip_while(|it| it.span.start < function.name_span.end) {
        match (token.kind, &text[token.span]) {
            (TokenKind::Comment, _) => continue,
            (TokenKind::LeftParen, _) => depth += 1,
            (TokenKind::RightParen, _) => depth -= 1,
            (_, "unnamed_addr" | "local_unnamed_addr" | "addrspace") => {}
            _ if depth == 0 => break,
            _ => {}
        }
        end = token.span.end;
    }
    end
}

#[test]
fn a_declaration_keeps_only_the_interface() {
    for (definition, expected) in [
        (
            "; note\ndefine internal fastcc { i8 } @f(ptr byval({ i8 }) %0) #1 comdat !dbg !2 {",
            "declare fastcc { i8 } @f(ptr byval({ i8 }) %0) #1",
        ),
        ("define void @f() gc \"x\" personality ptr @p { ret void }", "declare void @f() gc \"x\""),
        ("define weak hidden void @f() ; note\n{", "declare hidden void @f()"),
    ] {
        let ir::Declaration::Global(header) = parser::declare(definition, &ir::Module::default())
        else {
            panic!("{definition}");
        };
        assert_eq!(declaration(definition, &header), expected);
    }
}
