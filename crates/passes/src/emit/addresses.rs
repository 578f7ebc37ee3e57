//! `blockaddress(@f, %7)` names a block from anywhere in the module, so it follows renumbering.

use ir::{Name, Span};
use parser::{Token, TokenKind};
use rustc_hash::FxHashMap;

/// The new number of each renumbered block, by its function and old number.
pub(crate) type BlockNumbers = FxHashMap<(Name, u32), u32>;

/// What to replace in `text`. A comment such as a `CHECK` line and a string are left alone.
pub(crate) fn patches(text: &str, numbers: &BlockNumbers) -> Vec<(Span, String)> {
    if numbers.is_empty() || !text.contains("blockaddress") {
        return Vec::new();
    }
    let code: Vec<_> = parser::tokens(text).filter(|it| it.kind != TokenKind::Comment).collect();
    let patch = |window: &[Token]| {
        let [keyword, _, function, _, block] = window else { return None };
        let is_address = &text[keyword.span] == "blockaddress"
            && (function.kind, block.kind) == (TokenKind::Global, TokenKind::Local);
        let digits = is_address.then(|| Span::new(block.span.start + 1, block.span.end))?;
        let key = (Name::from_spelling(&text[function.span][1..]), text[digits].parse().ok()?);
        Some((digits, numbers.get(&key)?.to_string()))
    };
    code.windows(5).filter_map(patch).collect()
}

#[test]
fn only_code_follows_a_renumbered_block() {
    let numbers = BlockNumbers::from_iter([((Name::new("f"), 9), 10)]);
    let text = r#"{ ptr blockaddress( @"f" , %9), [20 x i8] c"blockaddress(@f, %9)" }"#;
    assert_eq!(patches(text, &numbers), [(Span::new(28, 29), "10".to_owned())]);
}
