//! The limit on the diagnostics of one file.

use ir::FileSpan;

use crate::verifier::grammar;
use crate::{Diagnostic, Severity};

/// Errors past this many in a file are only counted.
pub const MOST_DIAGNOSTICS: usize = 10_000;

/// Keeps the gravest of `all` if there are more than `most`, and ends with a notice of the rest.
pub fn cap(all: &mut Vec<Diagnostic>, most: usize) {
    if all.len() <= most {
        return;
    }
    let uncollected: usize = all.iter().map(|it| it.uncollected_errors).sum();
    all.retain(|it| it.uncollected_errors == 0);
    all.sort_by_key(|diagnostic| diagnostic.severity);
    let rest = all.split_off(all.len().min(most - 1));
    all.sort_by_key(|diagnostic| diagnostic.span.start);
    all.push(notice(uncollected + rest.len(), uncollected + error_count(&rest)));
}

/// How many errors the file has, with those past the limit.
pub fn error_count(all: &[Diagnostic]) -> usize {
    all.iter().map(|it| usize::from(it.is_error()) + it.uncollected_errors).sum()
}

/// Stands for `count` diagnostics, of which `errors` are errors.
pub(crate) fn notice(count: usize, errors: usize) -> Diagnostic {
    let message = format!("{count} more diagnostics are not shown; errors come first");
    let notice = Diagnostic::new(grammar::LIMIT, FileSpan::default(), message);
    Diagnostic { severity: Severity::Info, uncollected_errors: errors, ..notice }
}

#[test]
fn errors_past_the_limit_are_counted_and_the_first_are_kept() {
    let count = MOST_DIAGNOSTICS + 50;
    let redefinitions = "@g = global i8 0\n".repeat(count + 1);
    let items: String = (0..count).map(|it| format!("@g{it} = global ptr @gone\n")).collect();
    let statements: String = (0..count).map(|it| format!("%x{it} = add i8 %x{it}, 1\n")).collect();
    let one_item = format!("define void @f() {{\n{statements}ret void\n}}");
    for text in [redefinitions, items, one_item] {
        let document = db::Document::new(text);
        let mut all = crate::check(&document);
        assert_eq!((all.len(), error_count(&all)), (MOST_DIAGNOSTICS + 1, count));
        cap(&mut all, 100);
        assert!(document.line_of(all[98].span.start) <= 100);
        assert!(all[99].message.starts_with(&format!("{} more", count - 99)), "{:?}", all[99]);
    }
}
