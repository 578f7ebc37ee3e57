use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use db::Document;
use diagnostics::{Diagnostic, Severity};
use ir::FileSpan;

/// Places that are further apart than this many bytes get an excerpt each.
const NEAR: u32 = 4096;

/// The diagnostic with excerpts of the source, and an empty line.
pub(crate) fn human(
    file: &str,
    document: &Document,
    diagnostic: &Diagnostic,
    color: bool,
) -> String {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Info => Level::INFO,
        Severity::Hint => Level::HELP.with_name("hint"),
    };
    let (title, details) = diagnostic.message.split_once('\n').unwrap_or((&diagnostic.message, ""));
    let mut group = Group::with_title(level.primary_title(title).id(diagnostic.code));
    group = group.elements(excerpts(file, document, diagnostic));
    if !details.is_empty() {
        group = group.element(Level::NOTE.no_name().message(printable(details)));
    }
    for fix in &diagnostic.fixes {
        let level = Level::HELP.with_name(if fix.is_exact { "fix" } else { "help" });
        group = group.element(level.message(printable(&fix.title)));
    }
    let renderer = if color { Renderer::styled() } else { Renderer::plain() };
    renderer.render(&[group]) + "\n\n"
}

/// The renderer does this for titles and excerpts only. Text from a file must not steer a terminal.
fn printable(text: &str) -> String {
    text.replace(|it: char| it.is_control() && it != '\n', " ")
}

/// The one with the diagnostic's own place comes first.
fn excerpts<'a>(
    file: &'a str,
    document: &'a Document,
    diagnostic: &'a Diagnostic,
) -> Vec<Snippet<'a, annotate_snippets::Annotation<'a>>> {
    let related = diagnostic.related.iter().map(|it| (it.span, Some(it.message.as_str())));
    let mut places: Vec<_> = related.chain([(diagnostic.span, None)]).collect();
    places.sort_by_key(|(span, _)| span.start);
    let mut clusters: Vec<_> = places.chunk_by(|a, b| b.0.start - a.0.start < NEAR).collect();
    clusters.sort_by_key(|places| places.iter().all(|(_, label)| label.is_some()));

    let excerpt = |places: &[(FileSpan, Option<&'a str>)]| {
        let whole = places.iter().fold(places[0].0, |whole, (span, _)| whole.cover(*span));
        let first_line = document.line_of(whole.start);
        let last_line = document.line_span(document.line_of(whole.end));
        let mut lines = document.line_span(first_line).cover(last_line);
        if lines.start == 0 && document.slice(lines).starts_with('\u{feff}') {
            lines.start = '\u{feff}'.len_utf8() as u32;
        }
        let annotations = places.iter().map(|&(span, label)| {
            let kind =
                if label.is_some() { AnnotationKind::Context } else { AnnotationKind::Primary };
            let [start, end] =
                [span.start, span.end].map(|at| at.saturating_sub(lines.start) as usize);
            kind.span(start..end).label(label)
        });
        let snippet = Snippet::source(document.slice(lines)).path(file);
        snippet.line_start(first_line as usize + 1).annotations(annotations)
    };
    clusters.into_iter().map(excerpt).collect()
}
