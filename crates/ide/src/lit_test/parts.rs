//! Each part of a `split-file` test is a module of its own.

use db::Document;
use lit::{Part, RunLine, Test};

/// The module that holds `offset`, if `document` has several. The other parts are blanked out, so
/// that each offset and line keeps its meaning.
pub fn module_at(document: &Document, offset: u32) -> Option<Document> {
    if !lit::is_test(&document.head()) {
        return None;
    }
    let text = document.text();
    let parts = lit::parts(&text);
    let own = parts.iter().rposition(|part| part.body.start <= offset as usize)?;
    let mut bytes = text.as_bytes().to_vec();
    for (index, part) in parts.iter().enumerate() {
        let end = if index == own { part.separator.end } else { part.body.end };
        let blanked = bytes[part.separator.start..end].iter_mut();
        blanked.filter(|byte| !b"\r\n".contains(byte)).for_each(|byte| *byte = b' ');
    }
    // So are the RUN lines about other parts, whose CHECK lines may stand above the first.
    let names = |run: &RunLine, part: &Part<'_>| run.commands().any(|it| it.names_part(part.name));
    for run in Test::read(&text).runs {
        if !names(&run, &parts[own]) && parts.iter().any(|part| part.is_ir && names(&run, part)) {
            run.lines.into_iter().for_each(|line| bytes[line].fill(b' '));
        }
    }
    Some(Document::new(String::from_utf8(bytes).ok()?))
}
