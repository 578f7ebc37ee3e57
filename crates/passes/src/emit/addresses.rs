//! `blockaddress(@f, %7)` names a block from anywhere in the module, so it follows renumbering.

use ir::{Name, Span};
use rustc_hash::FxHashMap;

use super::name_length;

/// The new number of each renumbered block, by its function and old number.
pub(crate) type BlockNumbers = FxHashMap<(Name, u32), u32>;

/// What to replace in `text`.
pub(crate) fn patches(text: &str, numbers: &BlockNumbers) -> Vec<(Span, String)> {
    let patch = |(start, keyword): (usize, &str)| {
        let rest = text[start + keyword.len()..].trim_start().strip_prefix('(')?;
        let rest = rest.trim_start().strip_prefix('@')?;
        let (function, rest) = rest.split_at(name_length(rest));
        let rest = rest.trim_start().strip_prefix(',')?.trim_start().strip_prefix('%')?;
        let block = &rest[..name_length(rest)];
        let number = numbers.get(&(Name::from_spelling(function), block.parse().ok()?))?;
        let start = text.len() - rest.len();
        Some(((start..start + block.len()).into(), number.to_string()))
    };
    text.match_indices("blockaddress").filter_map(patch).collect()
}
