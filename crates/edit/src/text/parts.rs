//! A test for `split-file` holds several modules. Each must be edited as a document of its own, or
//! it would count on the declarations of another, and its new items would land there.

use db::Document;

/// One module of a `split-file` test.
pub struct Part {
    pub name: String,
    /// Where `document` starts in the file: shift its spans by this.
    pub start: u32,
    pub document: Document,
}

/// The parts that are IR, or `None` if `document` is one module.
pub fn modules(document: &Document) -> Option<Vec<Part>> {
    if !lit::is_test(&document.head()) {
        return None;
    }
    let text = document.text();
    let parts = lit::parts(&text);
    let modules = parts.iter().filter(|part| part.is_ir).map(|part| Part {
        name: part.name.to_owned(),
        start: part.body.start as u32,
        document: document.with_text(text[part.body.clone()].to_owned()),
    });
    (!parts.is_empty()).then(|| modules.collect())
}

#[test]
fn a_new_item_stays_in_its_part() {
    let text =
        "; RUN: split-file %s %t\n;--- a.ll\n@a = global i8 0\n;--- b.ll\ndeclare void @b()\n";
    let parts = modules(&Document::new(text.into())).unwrap();
    let mut edits = super::placement::additions(&parts[0].document, ["declare void @b()"]);
    edits[0].span = edits[0].span.shifted(parts[0].start);
    assert_eq!(crate::Edit::apply(text, &edits), text.replace("0\n", "0\n\ndeclare void @b()\n"));
    assert!(modules(&Document::new(text.replace("split-file", "opt"))).is_none());
}
