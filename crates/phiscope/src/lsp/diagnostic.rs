//! Diagnostics as the protocol has them.

use diagnostics::{Diagnostic, Related, Rule, Severity};
use tower_lsp::lsp_types::{
    self as lsp, CodeDescription, DiagnosticRelatedInformation, DiagnosticSeverity, NumberOrString,
};

use super::protocol::{self, DiagnosticData};
use super::{Server, Snapshot};

/// Editors slow down with more, and VS Code shows no more.
const MAX_PUBLISHED: usize = 1000;
const SOURCE: &str = "phiscope";

impl Server {
    /// As many as an editor can take, the most severe ones, and a notice of the rest.
    pub(super) fn lsp_diagnostics(
        &self,
        snapshot: &Snapshot,
        mut all: Vec<Diagnostic>,
    ) -> Vec<lsp::Diagnostic> {
        diagnostics::cap(&mut all, MAX_PUBLISHED);
        all.iter().map(|diagnostic| self.lsp_diagnostic(snapshot, diagnostic)).collect()
    }

    pub(super) fn lsp_diagnostic(&self, snapshot: &Snapshot, from: &Diagnostic) -> lsp::Diagnostic {
        let relate = |Related { span, message }: &Related| DiagnosticRelatedInformation {
            location: snapshot.location(*span),
            message: message.clone(),
        };
        let path: Vec<_> = from.path.iter().map(|&block| snapshot.range(block)).collect();
        let support = self.support();
        lsp::Diagnostic {
            range: snapshot.range(from.span),
            severity: Some(match from.severity {
                Severity::Error => DiagnosticSeverity::ERROR,
                Severity::Warning => DiagnosticSeverity::WARNING,
                Severity::Info => DiagnosticSeverity::INFORMATION,
                Severity::Hint => DiagnosticSeverity::HINT,
            }),
            code: Some(NumberOrString::String(from.code.into())),
            code_description: support
                .code_descriptions
                .then(|| self.explanation(from.code))
                .flatten(),
            source: Some(SOURCE.into()),
            message: from.message.clone(),
            related_information: (support.related_information && !from.related.is_empty())
                .then(|| from.related.iter().map(relate).collect()),
            tags: None,
            data: (support.diagnostic_data && !path.is_empty())
                .then(|| protocol::to_json(&DiagnosticData { path })),
        }
    }

    /// The link is to a local file, so that it needs no network and fits this version.
    fn explanation(&self, code: &'static str) -> Option<CodeDescription> {
        let link = self.explanations.entry(code).or_insert_with(|| {
            let rule = Rule::named(code)?;
            let page = self.scratch_file(&format!("{code}.md"), || rule.explanation());
            page.inspect_err(|error| tracing::warn!("cannot write the page of {code}: {error}"))
                .ok()
        });
        link.clone().map(|href| CodeDescription { href })
    }
}
