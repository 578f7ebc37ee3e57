//! Tests that hold several files for LLVM's `split-file`, each after a line such as `;--- a.ll`.

use db::Document;

use crate::Diagnostic;

/// The diagnostics of each part that is IR, or `None` if `document` is one module.
pub(crate) fn check(
    document: &Document,
    check_module: impl Fn(&Document) -> Vec<Diagnostic>,
) -> Option<Vec<Diagnostic>> {
    let head = document.head();
    memchr::memmem::find(head.as_bytes(), b"split-file")?;
    head.lines().find(|line| line.contains("RUN:") && line.contains("split-file"))?;
    let text = document.text();
    let mut parts: Vec<(&str, std::ops::Range<usize>)> = Vec::new();
    let mut end = 0;
    for line in text.split_inclusive('\n') {
        end += line.len();
        match (part_name(line), parts.last_mut()) {
            (Some(name), _) => parts.push((name, end..end)),
            (None, Some((_, range))) => range.end = end,
            (None, None) => {}
        }
    }
    let modules = parts.iter().filter(|(name, range)| is_ir(name, &text[range.clone()]));
    let found = modules.flat_map(|(_, range)| {
        let found = check_module(&Document::new(text[range.clone()].to_owned()));
        found.into_iter().map(|it| it.map_spans(|span| span.shifted(range.start as u32)))
    });
    (!parts.is_empty()).then(|| found.collect())
}

/// A separator starts with `//` or any one character.
fn part_name(line: &str) -> Option<&str> {
    let rest = line.strip_prefix("//").or_else(|| line.get(1..))?;
    rest.strip_prefix("--- ").map(str::trim)
}

fn is_ir(name: &str, text: &str) -> bool {
    name.ends_with(".ll") || !name.contains('.') && text.lines().any(parser::starts_item)
}
