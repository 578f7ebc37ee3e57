use std::fmt;

use db::Edit;
use ir::{Span, Symbol};

use crate::Rule;

/// Its spans are relative to the item while a rule holds it, and absolute outside this crate.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub code: &'static str,
    pub severity: Severity,
    pub span: Span,
    pub message: String,
    pub related: Vec<Related>,
    /// The blocks along which the fault shows, in the order that they run: where each one starts.
    pub path: Vec<Span>,
    /// The best comes first.
    pub fixes: Vec<Fix>,
    /// A name that the module lacks. The search for a similar one is left until all items are
    /// checked, when it can be limited to the first few.
    pub(crate) missing_symbol: Option<Symbol>,
}

/// The gravest sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
    Info,
    Hint,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Related {
    pub span: Span,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub title: String,
    /// Disjoint, and in the order of the text.
    pub edits: Vec<Edit>,
    /// It involves no guess, so `check --fix` applies it and an editor prefers it.
    pub is_exact: bool,
}

/// What the rules report of one item.
#[derive(Default)]
pub(crate) struct Sink(pub(crate) Vec<Diagnostic>);

impl Sink {
    #[cold]
    pub(crate) fn report(
        &mut self,
        rule: Rule,
        span: Span,
        message: impl Into<String>,
    ) -> &mut Diagnostic {
        self.0.push_mut(Diagnostic::new(rule, span, message))
    }
}

impl Diagnostic {
    pub fn new(rule: Rule, span: Span, message: impl Into<String>) -> Self {
        Self {
            code: rule.code,
            severity: rule.severity,
            span,
            message: message.into(),
            related: Vec::new(),
            path: Vec::new(),
            fixes: Vec::new(),
            missing_symbol: None,
        }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    pub fn related(&mut self, span: Span, message: impl Into<String>) -> &mut Self {
        self.related.push(Related { span, message: message.into() });
        self
    }

    pub(crate) fn fix(&mut self, fix: Fix) -> &mut Self {
        self.fixes.push(fix);
        self
    }

    pub(crate) fn severity(&mut self, severity: Severity) -> &mut Self {
        self.severity = severity;
        self
    }

    pub(crate) fn shifted(mut self, by: u32) -> Self {
        let related = self.related.iter_mut().map(|related| &mut related.span);
        let edits = self.fixes.iter_mut().flat_map(|fix| &mut fix.edits).map(|edit| &mut edit.span);
        for span in related.chain(edits).chain(&mut self.path).chain([&mut self.span]) {
            *span = span.shifted(by);
        }
        self
    }
}

impl Fix {
    pub(crate) fn exact(title: impl Into<String>, mut edits: Vec<Edit>) -> Self {
        edits.sort_by_key(|edit| edit.span);
        Self { title: title.into(), edits, is_exact: true }
    }

    /// A fix that leaves valid IR, but perhaps not what the author meant.
    pub(crate) fn guess(title: impl Into<String>, edits: Vec<Edit>) -> Self {
        Self { is_exact: false, ..Self::exact(title, edits) }
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Info => "info",
            Self::Hint => "hint",
        })
    }
}
