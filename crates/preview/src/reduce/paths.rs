//! Takes the folders out of paths, so that a report tells nothing about the machine it is from.

use crate::merge::tokens;

/// The fields of debug information that hold nothing but a path.
const FOLDER_FIELDS: [&str; 3] = ["directory:", "sysroot:", "includePath:"];
const FILE_FIELDS: [&str; 2] = ["filename:", "splitDebugFilename:"];

/// In the strings of `module`. An array of characters keeps its length.
pub(super) fn in_module(module: &str) -> String {
    let mut previous = "";
    tokens::rewrite(module, |token| {
        let field = std::mem::replace(&mut previous, token);
        let (sigil, rest) = token.split_once('"')?;
        let (string, end) = rest.rsplit_once('"')?;
        let bytes = ir::unescape(string);
        let new = match field {
            _ if FOLDER_FIELDS.contains(&field) => Vec::new(),
            _ if FILE_FIELDS.contains(&field) => bytes[folder_length(&bytes)..].to_vec(),
            _ => without_folders(&bytes, (sigil == "c" || field == "c").then_some(b'_')),
        };
        (new != *bytes).then(|| format!("{sigil}\"{}\"{end}", ir::escape(&new)))
    })
}

/// In what a program printed, such as a stack trace.
pub(super) fn in_text(text: &str) -> String {
    String::from_utf8_lossy(&without_folders(text.as_bytes(), None)).into()
}

/// In an argument of `opt`: a path, relative or not, or a flag whose value is one.
pub(super) fn in_argument(argument: &str) -> String {
    let flag = argument.find('=').filter(|_| argument.starts_with('-')).map_or(0, |it| it + 1);
    let (flag, value) = argument.split_at(flag);
    match flag {
        "-passes=" | "--passes=" => in_text(argument),
        _ => format!("{flag}{}", &value[folder_length(value.as_bytes())..]),
    }
}

/// Leaves of each path its last part. With a `filler`, that stands for each byte of the others.
fn without_folders(text: &[u8], filler: Option<u8>) -> Vec<u8> {
    let ends_word = |it: &u8| it.is_ascii_control() || b"\"'`()<>[]=,; ".contains(it);
    let mut result = Vec::with_capacity(text.len());
    // Where the last part of a path starts in the result, while the path may go on after a space.
    let mut open = None;
    for word in text.split_inclusive(ends_word) {
        let (before, path) = word.split_at(root(word).unwrap_or(0));
        if root(word).is_some() {
            result.extend(before);
            open = Some(result.len());
        }
        result.extend(path);
        let Some(start) = open else { continue };
        let end = result.len() - usize::from(word.last().is_some_and(ends_word));
        let mut removed = folder_length(&result[start..end]);
        // The name of a home folder is that of its user.
        let homes: [&[u8]; 3] = [b"/home/", b"/Users/", b"\\Users\\"];
        if homes.iter().any(|home| result[start..start + removed].ends_with(home)) {
            removed = end - start;
        }
        let filling = filler.map_or(Vec::new(), |it| vec![it; removed]);
        let last_part = start + filling.len();
        result.splice(start..start + removed, filling);
        // A line number ends a path.
        open = (word.ends_with(b" ") && !result[last_part..].contains(&b':')).then_some(last_part);
    }
    result
}

/// Where a path starts in `word`, as in `/usr/a.h`, `-I/usr/include` and `at:/usr/a.h`.
fn root(word: &[u8]) -> Option<usize> {
    let is_rooted = |path: &[u8]| match path {
        [b'/', b'/', first, rest @ ..] => first.is_ascii_alphanumeric() && rest.contains(&b'/'),
        [b'/', first, rest @ ..] => *first != b'%' && rest.contains(&b'/'),
        [b'~' | b'.', b'/', ..] | [b'.', b'.', b'/' | b'\\', ..] => true,
        [b'\\', b'\\', rest @ ..] => rest.contains(&b'\\'),
        [drive, b':', b'\\' | b'/', ..] => drive.is_ascii_alphabetic(),
        _ => path.starts_with(b"file:/"),
    };
    let after_flag =
        matches!(word, [b'-', letter, ..] if letter.is_ascii_alphabetic()).then_some(2);
    let after_colon = word.iter().position(|&it| it == b':').map(|colon| colon + 1);
    // Not in a URL.
    let after_colon = after_colon.filter(|&start| !word[start..].starts_with(b"//"));
    [Some(0), after_flag, after_colon].into_iter().flatten().find(|&it| is_rooted(&word[it..]))
}

/// Up to and with the last separator.
fn folder_length(path: &[u8]) -> usize {
    path.iter().rposition(|it| b"/\\".contains(it)).map_or(0, |last| last + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_module_loses_its_folders_and_stays_valid() {
        let module = r#"@s = constant [12 x i8] c"/home/u/a.c\00"
@t = constant [6 x i8] c"%d/%d\00"
!0 = !DIFile(filename: "src/my dir/a.c", directory: "build")
!1 = !{!"clang (https://github.com/llvm/llvm-project) -I/home/u/inc C:\\Users\\u\\b.c"}"#;
        let expected = r#"@s = constant [12 x i8] c"________a.c\00"
@t = constant [6 x i8] c"%d/%d\00"
!0 = !DIFile(filename: "a.c", directory: "")
!1 = !{!"clang (https://github.com/llvm/llvm-project) -Iinc b.c"}"#;
        assert_eq!(in_module(module), expected);
    }

    #[test]
    fn a_stack_and_a_command_lose_their_folders() {
        let stack = "opt: /src/llvm/GVN.cpp:12: a/b: Assertion\n  /home/u/lib/Mine.so(+0x1f)";
        assert_eq!(in_text(stack), "opt: GVN.cpp:12: a/b: Assertion\n  Mine.so(+0x1f)");
        let paths = [r"\\host\u\a.c", "/home/J. A Doe/my files/a.c", "/home/u", "at:/src/u/a.c"];
        assert_eq!(paths.map(in_text), ["a.c", "a.c", "", "at:a.c"]);
        let arguments = ["-load-pass-plugin=my build/P.so", "/a/b.so", "-passes=a<b>"];
        assert_eq!(arguments.map(in_argument), ["-load-pass-plugin=P.so", "b.so", "-passes=a<b>"]);
    }
}
