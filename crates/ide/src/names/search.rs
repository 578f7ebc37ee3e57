//! Searches over many items. The text rules most of them out, and only the rest are parsed.

use db::{Document, Item};
use ir::{FileSpan, Name, Symbol};
use rayon::prelude::*;

use super::Scope;

/// Up to this much text is searched on the calling thread.
const SMALL_SEARCH: u32 = 4 << 20;

/// What `work` makes of each item in `within` that may mention `symbol`, in the order of the text.
pub(crate) fn map_scopes_mentioning<T: Send>(
    document: &Document,
    symbol: Symbol,
    within: FileSpan,
    work: impl Fn(&Scope<'_>) -> T + Sync,
) -> Vec<T> {
    let spelling = symbol.to_string();
    let mut items = document.items_with_hits(within, |text| {
        let sigils = memchr::memchr_iter(spelling.as_bytes()[0], text.as_bytes());
        sigils.filter(|&at| may_spell(&text[at + 1..], &spelling[1..])).collect()
    });
    if let Symbol::Comdat(name) = symbol {
        // A global of the same name need not spell it.
        items.extend(document.definition(Symbol::Global(name)));
        items.sort_by_key(|item| item.span);
        items.dedup();
    }
    let visit = |&item: &Item| work(&Scope::of(document, item));
    // The pool may be busy with a check, which a small search should not wait for.
    match items.iter().map(|item| item.span.len()).sum::<u32>() < SMALL_SEARCH {
        true => items.iter().map(visit).collect(),
        false => items.par_iter().map(visit).collect(),
    }
}

/// Whether `text`, which follows a sigil, starts with `name` in any of its spellings.
fn may_spell(text: &str, name: &str) -> bool {
    if let Some(inner) = text.strip_prefix('"') {
        let quoted = inner.find('"').map(|length| &text[..length + 2]);
        return quoted.is_some_and(|quoted| match quoted.contains('\\') {
            true => Name::from_spelling(quoted) == Name::from_spelling(name),
            false => quoted.trim_matches('"') == name.trim_matches('"'),
        });
    }
    let text = if name == "0" { text } else { text.trim_start_matches('0') };
    let goes_on = |rest: &str| name != "0" && rest.starts_with(|it: char| it.is_ascii_digit());
    text.strip_prefix(name).is_some_and(|rest| !goes_on(rest))
}
