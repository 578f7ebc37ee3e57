//! Tests that hold several files for LLVM's `split-file`, each after a line such as `;--- a.ll`.

use std::ops::Range;

use crate::{Test, line};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part<'a> {
    pub name: &'a str,
    /// The line that names it.
    pub separator: Range<usize>,
    /// From the next line to the next separator, line ends included.
    pub body: Range<usize>,
    /// Whether it is a module of IR, by its extension or, lacking one, by how its lines start.
    pub is_ir: bool,
}

/// The parts of `text`, in order. There are none unless a RUN line runs `split-file`.
pub fn parts(text: &str) -> Vec<Part<'_>> {
    let is_split = memchr::memmem::find(text.as_bytes(), b"split-file").is_some()
        && Test::read(text).commands().any(|command| command.tool() == "split-file");
    if !is_split {
        return Vec::new();
    }
    let named = |line: Range<usize>| Some((name(&text[line.clone()])?, line));
    let separators: Vec<_> = line::holding(text, &["--- "]).into_iter().filter_map(named).collect();
    let ends = separators.iter().skip(1).map(|(_, next)| next.start).chain([text.len()]);
    let parts = separators.iter().cloned().zip(ends).map(|((name, separator), end)| {
        let start = text[separator.end..end].find('\n').map_or(end, |at| separator.end + at + 1);
        Part { name, separator, body: start..end, is_ir: is_ir(name, &text[start..end]) }
    });
    parts.collect()
}

/// A separator starts with `//` or any one character.
fn name(line: &str) -> Option<&str> {
    let rest = line.strip_prefix("//").or_else(|| line.get(1..))?;
    rest.strip_prefix("--- ").map(str::trim)
}

fn is_ir(name: &str, body: &str) -> bool {
    const STARTS: [&str; 8] = ["define ", "declare ", "target ", "attributes ", "@", "%", "!", "$"];
    let is_item = |line: &str| STARTS.iter().any(|start| line.starts_with(start));
    name.ends_with(".ll") || !name.contains('.') && body.lines().any(is_item)
}

#[test]
fn finds_parts_only_where_split_file_runs() {
    let rest = ";--- a.ll\r\n@a = global i8 0\r\n//--- b\r\n@b = global i8 0\r\n#--- c.txt\r\n@c\r\n;--- d";
    let text = format!("; RUN: rm -rf %t && split-file %s %t\r\n{rest}");
    let found: Vec<_> =
        parts(&text).into_iter().map(|it| (it.name, &text[it.body], it.is_ir)).collect();
    let expected = [
        ("a.ll", "@a = global i8 0\r\n", true),
        ("b", "@b = global i8 0\r\n", true),
        ("c.txt", "@c\r\n", false),
        ("d", "", false),
    ];
    assert_eq!(found, expected);
    assert_eq!(parts(&format!("; RUN: opt %s\n; Not for split-file.\n{rest}")), []);
}
