use std::fmt;

use edit::Edit;
use ir::{FileSpan, Span, Symbol};

use crate::Rule;

/// A rule reports a `Diagnostic<Span>`, in its item's offsets.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic<S = FileSpan> {
    pub code: &'static str,
    pub severity: Severity,
    pub span: S,
    pub message: String,
    pub related: Vec<Related<S>>,
    /// The blocks along which the fault shows, in the order that they run: where each one starts.
    pub path: Vec<S>,
    /// The best comes first.
    pub fixes: Vec<Fix<S>>,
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
pub struct Related<S = FileSpan> {
    pub span: S,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix<S = Span> {
    pub title: String,
    /// Disjoint, and in the order of the text.
    pub edits: Vec<Edit<S>>,
    /// It involves no guess, so `check --fix` applies it and an editor prefers it.
    pub is_exact: bool,
}

/// What the rules report of one item.
#[derive(Default)]
pub(crate) struct Sink(pub(crate) Vec<Diagnostic<Span>>);

impl Sink {
    #[cold]
    pub(crate) fn report(
        &mut self,
        rule: Rule,
        span: Span,
        message: impl Into<String>,
    ) -> &mut Diagnostic<Span> {
        self.0.push_mut(Diagnostic::new(rule, span, message))
    }
}

impl<S> Diagnostic<S> {
    pub fn new(rule: Rule, span: S, message: impl Into<String>) -> Self {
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

    pub fn related(&mut self, span: S, message: impl Into<String>) -> &mut Self {
        self.related.push(Related { span, message: message.into() });
        self
    }

    pub(crate) fn fix(&mut self, fix: Fix<S>) -> &mut Self {
        self.fixes.push(fix);
        self
    }

    pub(crate) fn severity(&mut self, severity: Severity) -> &mut Self {
        self.severity = severity;
        self
    }

    /// The same diagnostic, with each of its spans put through `place`.
    pub(crate) fn map_spans<T>(self, place: impl Fn(S) -> T) -> Diagnostic<T> {
        let related = |Related { span, message }| Related { span: place(span), message };
        let edit = |Edit { span, text }| Edit { span: place(span), text };
        let fix = |Fix { title, edits, is_exact }| Fix {
            title,
            edits: Vec::into_iter(edits).map(edit).collect(),
            is_exact,
        };
        Diagnostic {
            code: self.code,
            severity: self.severity,
            span: place(self.span),
            message: self.message,
            related: self.related.into_iter().map(related).collect(),
            path: self.path.into_iter().map(&place).collect(),
            fixes: self.fixes.into_iter().map(fix).collect(),
            missing_symbol: self.missing_symbol,
        }
    }
}

impl<S: Copy + Ord> Fix<S> {
    pub(crate) fn exact(title: impl Into<String>, mut edits: Vec<Edit<S>>) -> Self {
        edits.sort_by_key(|edit| edit.span);
        Self { title: title.into(), edits, is_exact: true }
    }

    /// A fix that leaves valid IR, but perhaps not what the author meant.
    pub(crate) fn guess(title: impl Into<String>, edits: Vec<Edit<S>>) -> Self {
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
