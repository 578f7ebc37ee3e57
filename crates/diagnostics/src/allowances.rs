//! Comments that silence diagnostics other than errors: `; phiscope: allow(code, …)` for a line,
//! and `; phiscope: allow-file(code, …)`.

use std::sync::LazyLock;

use db::Document;
use edit::text::lines;
use memchr::memmem::Finder;
use rustc_hash::FxHashSet;

use crate::{Diagnostic, Rule};

const MARKER: &str = "phiscope:";

#[derive(Clone, Copy)]
pub(crate) struct Allowance {
    code: &'static str,
    /// An offset in the line that it covers, or `None` for the whole file.
    line: Option<u32>,
}

impl Allowance {
    pub(crate) fn shifted(self, by: u32) -> Self {
        Self { line: self.line.map(|offset| offset + by), ..self }
    }
}

pub(crate) fn in_text(text: &str) -> Vec<Allowance> {
    static FINDER: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new(MARKER));
    let mut allowances = Vec::new();
    let mut line_end = 0;
    for marker in FINDER.find_iter(text.as_bytes()) {
        if marker < line_end {
            continue;
        }
        let line_start = lines::start(text, marker as u32) as usize;
        line_end = lines::next(text, marker as u32) as usize;
        let before = &text[line_start..marker];
        let is_in_comment = before.split('"').step_by(2).any(|code| code.contains(';'));
        let directive = text[marker + MARKER.len()..line_end].trim_start().split_once('(');
        let Some((verb, codes)) = directive.filter(|_| is_in_comment) else { continue };
        let stands_alone = before.trim_start_matches([' ', '\t', '\u{feff}']).starts_with(';');
        let line = match verb {
            "allow" => Some(if stands_alone { line_end } else { line_start } as u32),
            "allow-file" => None,
            _ => continue,
        };
        let codes = codes.split(')').next().unwrap_or_default().split(',');
        let rules = codes.filter_map(|code| Rule::named(code.trim()));
        allowances.extend(rules.map(|rule| Allowance { code: rule.code, line }));
    }
    allowances
}

/// [`apply`] for diagnostics that were found apart from a check of the items.
pub(crate) fn apply_all(document: &Document, all: &mut Vec<Diagnostic>) {
    if all.is_empty() {
        return;
    }
    let of_item = |item: db::Item| {
        in_text(&document.slice(item.span)).into_iter().map(move |it| it.shifted(item.span.start))
    };
    let allowances: Vec<_> =
        document.items_containing(MARKER).into_iter().flat_map(of_item).collect();
    apply(document, &allowances, all);
}

pub(crate) fn apply(document: &Document, allowances: &[Allowance], all: &mut Vec<Diagnostic>) {
    if allowances.is_empty() {
        return;
    }
    let by_line = |it: &Allowance| (it.code, it.line.map(|offset| document.line_of(offset)));
    let allowed: FxHashSet<_> = allowances.iter().map(by_line).collect();
    all.retain(|it| {
        let places = [None, Some(document.line_of(it.span.start))];
        it.is_error() || !places.iter().any(|&line| allowed.contains(&(it.code, line)))
    });
}

#[cfg(test)]
mod tests {
    fn lines(text: &str) -> Vec<u32> {
        let document = db::Document::new(text.into());
        crate::check(&document).iter().map(|it| document.line_of(it.span.start) + 1).collect()
    }

    #[test]
    fn a_comment_covers_its_own_line_or_the_next() {
        let text = "\
declare void @a() #1 ; phiscope: allow(undefined-attribute-group)
declare void @b() #2
; phiscope: allow(spill-order, undefined-attribute-group)
declare void @c() #3
declare void @d() #4 ; phiscope: allow(spill-order)
declare void @e() #5 section \"; phiscope: allow(undefined-attribute-group)\"
";
        assert_eq!(lines(text), [2, 5, 6]);
        let whole = format!("{text}; phiscope: allow-file(undefined-attribute-group)");
        assert_eq!(lines(&whole), [0; 0]);
    }

    #[test]
    fn a_comment_counts_inside_a_node() {
        let node = |comment| format!("!0 = !DILocation({comment}\n  scope: !1)\n!1 = !{{}}\n");
        assert_eq!(lines(&node("")), [2]);
        assert_eq!(lines(&node("; phiscope: allow-file(debug-info)")), [0; 0]);
    }

    #[test]
    fn errors_are_never_silenced() {
        assert_eq!(lines("@a = global ptr @b ; phiscope: allow(undefined-name)"), [1]);
    }
}
