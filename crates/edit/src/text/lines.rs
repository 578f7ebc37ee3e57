//! Where lines start and end. A line ends at `\n`, `\r\n` or `\r`.

use ir::Span;

/// The start of the line that holds `offset`.
pub fn start(text: &str, offset: u32) -> u32 {
    memchr::memrchr2(b'\n', b'\r', &text.as_bytes()[..offset as usize])
        .map_or(0, |at| at as u32 + 1)
}

/// The end of the line that holds `offset`, before its line ending.
pub fn end(text: &str, offset: u32) -> u32 {
    let rest = &text.as_bytes()[offset as usize..];
    offset + memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()) as u32
}

/// The line that holds `offset`, without its line ending.
pub fn at(text: &str, offset: u32) -> Span {
    Span::new(start(text, offset), end(text, offset))
}

/// The start of the line after the one that holds `offset`, or the end of the text.
pub fn next(text: &str, offset: u32) -> u32 {
    let end = end(text, offset);
    match text.as_bytes()[end as usize..] {
        [] => end,
        [b'\r', b'\n', ..] => end + 2,
        _ => end + 1,
    }
}

/// The lines of `text`, without their endings. The last is empty if `text` ends in one.
pub fn split(text: &str) -> impl Iterator<Item = &str> {
    text.split("\r\n").flat_map(|part| part.split(['\n', '\r']))
}

/// `text` with each line ending replaced.
pub fn with_ending(text: &str, ending: &str) -> String {
    split(text).collect::<Vec<_>>().join(ending)
}

/// What stands before `offset` on its line, if that is only spaces and tabs.
pub fn indentation(text: &str, offset: u32) -> Option<&str> {
    let above = text[..offset as usize].trim_end_matches([' ', '\t']);
    let starts_line = matches!(above, "" | "\u{feff}") || above.ends_with(['\n', '\r']);
    starts_line.then(|| &text[above.len()..offset as usize])
}

/// The spaces and tabs that start the line that holds `offset`.
pub fn leading_space(text: &str, offset: u32) -> &str {
    let line = &text[start(text, offset) as usize..];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

#[test]
fn every_line_ending_ends_a_line() {
    for ending in ["\n", "\r\n", "\r"] {
        let text = &["a", "\t b c", "d"].join(ending);
        let [b, c, d] = ['b', 'c', 'd'].map(|it| text.find(it).unwrap() as u32);
        assert_eq!(&text[..][at(text, c)], "\t b c");
        assert_eq!([next(text, b), next(text, d)], [d, d + 1]);
        assert_eq!([indentation(text, b), indentation(text, c)], [Some("\t "), None]);
        assert_eq!(with_ending(&(text.to_owned() + ending), "|"), "a|\t b c|d|");
        assert_eq!(leading_space(text, c), "\t ");
    }
}
