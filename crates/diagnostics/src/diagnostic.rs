use std::fmt;

use ir::{FileSpan, Span};

use crate::verifier::undefined_names::MissingSymbol;
use crate::{Fix, Rule};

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
    /// Set while it is not known whether the file is meant for these releases, which reject it.
    pub(crate) rejected_by: Option<ir::Releases>,
    pub(crate) missing_symbol: Option<MissingSymbol>,
    /// For the notice of a file that is past the limit: how many errors it stands for.
    pub(crate) uncollected_errors: usize,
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
            rejected_by: None,
            missing_symbol: None,
            uncollected_errors: 0,
        }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error && self.rejected_by.is_none()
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
        Diagnostic {
            code: self.code,
            severity: self.severity,
            span: place(self.span),
            message: self.message,
            related: self.related.into_iter().map(related).collect(),
            path: self.path.into_iter().map(&place).collect(),
            fixes: self.fixes.into_iter().map(|fix| fix.map_spans(&place)).collect(),
            rejected_by: self.rejected_by,
            missing_symbol: self.missing_symbol,
            uncollected_errors: self.uncollected_errors,
        }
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
