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
    let mut is_in_path = false;
    for word in text.split_inclusive(ends_word) {
        // Such as `-I/usr/include`, or the second half of `/home/me/my files/a.c`.
        let start = match word {
            [b'-', letter, b'/', ..] if letter.is_ascii_alphabetic() => 2,
            _ => 0,
        };
        let path = &word[start..];
        let folder = folder_length(path);
        let is_path = is_rooted(path) || is_in_path && folder > 0;
        let removed = if is_path { folder } else { 0 };
        // A file's name has a dot or a line number, so a path without one may go on after a space.
        is_in_path =
            is_path && word.ends_with(b" ") && !path[folder..].iter().any(|it| b".:".contains(it));
        result.extend(&word[..start]);
        result.extend(filler.into_iter().cycle().take(removed));
        result.extend(&path[removed..]);
    }
    result
}

fn is_rooted(word: &[u8]) -> bool {
    match word {
        [b'/', first, rest @ ..] => *first != b'/' && *first != b'%' && rest.contains(&b'/'),
        [b'~' | b'.', b'/', ..] | [b'.', b'.', b'/', ..] => true,
        [drive, b':', b'\\' | b'/', ..] => drive.is_ascii_alphabetic(),
        _ => word.starts_with(b"file:/"),
    }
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
        assert!(!in_text("/home/u/my files/private/a.c").contains("private"));
        let arguments = ["-load-pass-plugin=my build/P.so", "/a/b.so", "-passes=a<b>"];
        assert_eq!(arguments.map(in_argument), ["-load-pass-plugin=P.so", "b.so", "-passes=a<b>"]);
    }
}
