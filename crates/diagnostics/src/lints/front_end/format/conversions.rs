//! Reads the formats of `printf` and `scanf`.

use ir::CType;

/// What one argument is for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Conversion {
    /// As it is written, such as `%-5ld`.
    pub(super) text: String,
    /// The argument of `printf`, or what that of `scanf` points to. `None` where that has no
    /// one type, as for `scanf`'s `%s`.
    pub(super) ty: Option<CType>,
    /// Whether `printf` reads a string up to its NUL.
    pub(super) reads_whole_string: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Print,
    Scan,
}

/// One for each argument. `None` for a format with an extension, or with numbered arguments.
pub(super) fn conversions(format: &[u8], direction: Direction) -> Option<Vec<Conversion>> {
    let (mut all, mut rest, prints) = (Vec::new(), format, direction == Direction::Print);
    while let Some(percent) = memchr::memchr(b'%', rest) {
        let whole = &rest[percent..];
        let (options, tail) = split_while(&whole[1..], b"-+ #0123456789.*'");
        let (length, tail) = split_while(tail, b"hljztLq");
        let (&letter, tail) = tail.split_first()?;
        rest = match letter {
            b'[' if !prints => after_set(tail)?,
            _ => tail,
        };
        let ty = match (letter, length) {
            (b'%', _) => continue,
            (b'd' | b'i' | b'u' | b'o' | b'x' | b'X', _) => integer(length, direction)?,
            (b'n', _) if !prints => integer(length, direction)?,
            (b'a' | b'A' | b'e' | b'E' | b'f' | b'F' | b'g' | b'G', _) => Some(match length {
                b"" if !prints => CType::Float,
                b"" | b"l" => CType::Double,
                b"L" => CType::LongDouble,
                _ => return None,
            }),
            (b'c' | b's' | b'[', _) if !prints => None,
            (b'c', b"") => Some(CType::Int),
            (b's' | b'p' | b'n', _) => Some(CType::Pointer),
            _ => return None,
        };
        let text = String::from_utf8_lossy(&whole[..whole.len() - rest.len()]).into_owned();
        // For `printf` a `*` takes a width from the arguments. For `scanf` it stores nothing.
        let stars = options.iter().filter(|&&it| it == b'*').count();
        let width =
            Conversion { text: text.clone(), ty: Some(CType::Int), reads_whole_string: false };
        all.extend(std::iter::repeat_n(width, if prints { stars } else { 0 }));
        let reads_whole_string =
            prints && letter == b's' && length.is_empty() && !options.contains(&b'.');
        all.extend((prints || stars == 0).then_some(Conversion { text, ty, reads_whole_string }));
    }
    Some(all)
}

fn integer(length: &[u8], direction: Direction) -> Option<Option<CType>> {
    Some(match (length, direction) {
        (b"", _) | (b"h" | b"hh", Direction::Print) => Some(CType::Int),
        (b"h", Direction::Scan) => Some(CType::I16),
        (b"hh", Direction::Scan) => None,
        (b"l", _) => Some(CType::Long),
        (b"ll" | b"q" | b"j" | b"L", _) => Some(CType::LongLong),
        (b"z" | b"t", _) => Some(CType::Size),
        _ => return None,
    })
}

fn split_while<'a>(bytes: &'a [u8], set: &[u8]) -> (&'a [u8], &'a [u8]) {
    bytes.split_at(bytes.iter().take_while(|byte| set.contains(byte)).count())
}

/// What follows a set such as `[^]x]`, given what follows its `[`. Its first member may be `]`.
fn after_set(set: &[u8]) -> Option<&[u8]> {
    let members = set.strip_prefix(b"^").unwrap_or(set).get(1..)?;
    Some(&members[memchr::memchr(b']', members)? + 1..])
}

#[test]
fn each_argument_has_a_conversion() {
    use CType::*;
    let types = |format: &str, direction| {
        conversions(format.as_bytes(), direction)
            .map(|all| Vec::from_iter(all.iter().map(|it| it.ty)))
    };
    let printed = [Int, Int, Double, LongLong, Size, Pointer].map(Some);
    assert_eq!(types("100%% %-*.*f %lld %zu %5s", Direction::Print).unwrap(), printed);
    let scanned = [Some(Float), None, Some(Double), Some(I16)];
    assert_eq!(types("%f %*d %9[^]%d] %lf %hd", Direction::Scan).unwrap(), scanned);
    for unknown in ["%2$d %1$d", "%m", "%I64d", "%"] {
        assert_eq!(types(unknown, Direction::Print), None, "{unknown}");
    }
}
