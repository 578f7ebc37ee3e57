use crate::Severity;

/// Declares a [`Rule`]. Its doc comment is its entry in the manual and in `phiscope explain`:
/// write it for users, and end it with an `llvm` block that the rule reports.
macro_rules! rule {
    (@severity error) => { $crate::Severity::Error };
    (@severity warning) => { $crate::Severity::Warning };
    (@severity info) => { $crate::Severity::Info };
    (@severity hint) => { $crate::Severity::Hint };
    ($($(#[doc = $doc:literal])+ $vis:vis const $name:ident = $severity:ident($code:literal);)+) => {
        $(
            $(#[doc = $doc])+
            $vis const $name: $crate::Rule = $crate::Rule {
                code: $code,
                severity: rule!(@severity $severity),
                doc_comment: concat!($($doc, "\n"),+),
            };
        )+
    };
}

/// One kind of diagnostic.
#[derive(Clone, Copy, Debug)]
pub struct Rule {
    pub code: &'static str,
    /// The usual one; a diagnostic may be graded otherwise.
    pub severity: Severity,
    pub(crate) doc_comment: &'static str,
}

impl Rule {
    pub fn named(code: &str) -> Option<Self> {
        crate::RULES.iter().copied().find(|rule| rule.code == code)
    }

    /// Its entry in the manual: Markdown, from the heading on.
    pub fn explanation(self) -> String {
        let mut text = format!("## {}\n\nUsual severity: {}.\n\n", self.code, self.severity);
        for line in self.doc_comment.lines() {
            text.extend([line.strip_prefix(' ').unwrap_or(line), "\n"]);
        }
        text
    }
}
