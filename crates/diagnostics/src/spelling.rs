//! "Did you mean".

/// The candidate that is nearest to `written`, if any is near enough to be a slip of the hand.
/// Of equally near ones it is the first in alphabetical order, whatever order they come in.
pub(crate) fn nearest<'a>(
    written: &str,
    candidates: impl Iterator<Item = &'a str>,
) -> Option<&'a str> {
    // Mangled names share most of their letters, and take long to compare.
    const LONGEST: usize = 200;
    let allowed = (written.len() / 3).min(3);
    let is_comparable = |it: &&str| {
        !it.is_empty() && it.len() <= LONGEST && it.len().abs_diff(written.len()) <= allowed
    };
    let distance = |it: &str| {
        if it.eq_ignore_ascii_case(written) { 0 } else { strsim::osa_distance(written, it) }
    };
    let ranked = candidates.filter(is_comparable).map(|it| (distance(it), it));
    ranked.filter(|&(distance, _)| distance <= allowed).min().map(|(_, it)| it)
}

#[test]
fn short_names_get_no_wild_guess() {
    let among = |written| nearest(written, ["x", "y", "count", "mount", "X1"].into_iter());
    assert_eq!(among("z"), None);
    assert_eq!(among("x1"), Some("X1"));
    assert_eq!(among("cuont"), Some("count"));
    assert_eq!(among("fount"), Some("count"));
}
