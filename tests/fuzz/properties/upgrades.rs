//! `upgrade`.

use db::Document;
use edit::Edit;

use crate::{as_saved_on_windows, comments, errors, rng_for};

/// The edits give the result and keep every comment. What the release accepted it still accepts, a
/// finished upgrade leaves nothing for a second one, and line ends change nothing.
pub fn upgrade(text: &str) {
    let release = rng_for(text).choice([9, 14, 15, 17, 19, 22, 22, 22]).unwrap();
    let upgraded = |text: &str| passes::upgrade::upgrade(&Document::new(text.into()), release);
    let first = upgraded(text);
    let result = first.result.text();
    assert!(first.edits.is_sorted_by(|a, b| a.span.end <= b.span.start));
    assert_eq!(Edit::apply(text, &first.edits), result);
    assert!(first.notes.iter().all(|it| result.is_char_boundary(it.offset as usize)));
    if errors(&Document::new(text.into()).with_target(Some(release))).is_empty() {
        assert_eq!(first.errors, [], "{result}");
    }
    if !first.errors.is_empty() {
        return;
    }
    for comment in comments(text).filter(|it| !it.contains("phiscope:")) {
        assert!(result.contains(comment), "{comment} in:\n{result}");
    }
    assert_eq!(upgraded(&result).result.text(), result);
    let is_on_one_line = |it: parser::Token| !text[it.span].contains('\n');
    if let Some(other) =
        as_saved_on_windows(text).filter(|_| parser::tokens(text).all(is_on_one_line))
    {
        let expected = as_saved_on_windows(&result).filter(|_| text.contains('\n'));
        assert!(expected.is_none_or(|it| it == upgraded(&other).result.text()), "{result}");
    }
}
