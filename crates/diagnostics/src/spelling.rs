//! "Did you mean", for a name that is a plausible typo of another.
//!
//! Names in IR come in families, such as `%i.next` and `%s.next`, `%for.end` and `%for.cond`, or
//! `%add1` and `%add2`. So a difference is judged against the length of the word that it is in,
//! and a difference in digits is never a typo.

/// Mangled names share most of their letters, and take long to compare.
const LONGEST_NAME: usize = 200;
const MOST_MISTAKES: usize = 2;

/// The candidate that `written` is the likeliest typo of. Of equally likely ones it is the first
/// in alphabetical order, whatever order they come in.
pub(crate) fn nearest<'a>(
    written: &str,
    candidates: impl Iterator<Item = &'a str>,
) -> Option<&'a str> {
    let is_comparable = |it: &&str| {
        (1..=LONGEST_NAME).contains(&it.len()) && it.len().abs_diff(written.len()) <= MOST_MISTAKES
    };
    let ranked =
        candidates.filter(is_comparable).filter_map(|it| Some((mistakes(written, it)?, it)));
    ranked.min().map(|(_, it)| it)
}

/// How many keys were mistyped, if `written` is a plausible typo of `meant`.
fn mistakes(written: &str, meant: &str) -> Option<usize> {
    let digits = |name| str::bytes(name).filter(u8::is_ascii_digit);
    if !digits(written).eq(digits(meant)) {
        return None;
    }
    let letters =
        |name| str::chars(name).filter(|&it| !is_separator(it)).map(|it| it.to_ascii_lowercase());
    if letters(written).eq(letters(meant)) {
        return Some(0);
    }
    let (mut words, mut meant_words) = (written.split(is_separator), meant.split(is_separator));
    let mut different = words.by_ref().zip(meant_words.by_ref()).filter(|(a, b)| a != b);
    let (word, meant_word) = different.next()?;
    let word_count = |name: &str| name.matches(is_separator).count();
    if different.next().is_some() || word_count(written) != word_count(meant) {
        return None;
    }
    let [word, meant_word] = [word, meant_word].map(|it| it.trim_end_matches(char::is_numeric));
    let distance = strsim::osa_distance(word, meant_word);
    let is_plausible = match word.len().max(meant_word.len()) {
        0..=2 => false,
        // One other letter makes another short word: `add` and `and`, `lhs` and `rhs`.
        3 => distance == 1 && strsim::hamming(word, meant_word) != Ok(1),
        4..=11 => distance == 1,
        _ => distance <= MOST_MISTAKES,
    };
    is_plausible.then_some(distance)
}

fn is_separator(character: char) -> bool {
    matches!(character, '.' | '_' | '-')
}

#[cfg(test)]
mod tests {
    use super::nearest;

    #[test]
    fn a_typo_is_recognized() {
        for (written, meant) in [
            ("x1", "X1"),
            ("cuont", "count"),
            ("fount", "count"),
            ("smu", "sum"),
            ("lop", "loop"),
            ("i.nxet", "i.next"),
            ("i_next", "i.next"),
            ("forbody", "for.body"),
            ("if.thne12", "if.then12"),
            ("acumulatedSun", "accumulatedSum"),
        ] {
            assert_eq!(nearest(written, ["other", meant].into_iter()), Some(meant));
        }
    }

    #[test]
    fn another_name_of_the_same_family_is_no_typo() {
        for (written, other) in [
            ("z", "x"),
            ("i.next", "s.next"),
            ("for.end", "for.cond"),
            ("if.then", "if.else"),
            ("arrayidx2", "arrayidx1"),
            ("while.body", "while.body5"),
            ("lhs.addr", "rhs.addr"),
            ("increment", "decrement"),
            ("loop", "loop.i"),
            ("a1", "b1"),
        ] {
            assert_eq!(nearest(written, [other].into_iter()), None, "{written}");
        }
    }

    #[test]
    fn ties_go_to_the_first_in_the_alphabet() {
        assert_eq!(nearest("fount", ["mount", "count"].into_iter()), Some("count"));
    }
}
