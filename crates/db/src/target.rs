//! The release of LLVM that a document is meant for.

use ir::{FileSpan, Releases};

use crate::Document;

const MARKER: &str = "phiscope: llvm(";

impl Document {
    /// The same document, for this release unless a `; phiscope: llvm(N)` comment names another.
    pub fn with_target(mut self, release: Option<u32>) -> Self {
        if self.default_target != release {
            self.default_target = release;
            self.rebuild_tables();
        }
        self
    }

    /// A document of other text, such as a part or a result of this one, for the same release.
    pub fn with_text(&self, text: String) -> Self {
        Self::new(text).with_target(self.module.dialect().target())
    }

    /// What stands between the parentheses of the first `; phiscope: llvm(…)` in the
    /// [`head`](Self::head).
    pub fn target_comment(&self) -> Option<FileSpan> {
        let head = self.head();
        head.match_indices(MARKER).find_map(|(at, _)| {
            let before = head[..at].trim_end_matches([' ', '\t']).strip_suffix(';')?;
            let line = before.rsplit('\n').next()?;
            let start = at + MARKER.len();
            let len = head[start..].lines().next()?.find(')')?;
            // An odd number of quotes before it puts it in a string.
            (line.matches('"').count() % 2 == 0)
                .then(|| FileSpan::new(start as u32, (start + len) as u32))
        })
    }

    pub(crate) fn target_in_comment(&self) -> Option<u32> {
        Releases::parse_target(self.slice(self.target_comment()?).trim()).ok()
    }
}

#[test]
fn a_comment_overrides_the_setting_while_it_is_there() {
    let target = |document: &Document| document.module().dialect().target();
    let mut document =
        Document::editable("; phiscope: llvm(14)\n%t = type i8\n").with_target(Some(19));
    assert_eq!(target(&document), Some(14));
    document.edit(FileSpan::new(0, 20), "");
    assert_eq!(target(&document), Some(19));
    document.edit(FileSpan::new(1, 13), "source_filename = \"; phiscope: llvm(14)\"");
    assert_eq!(target(&document), Some(19));
}
