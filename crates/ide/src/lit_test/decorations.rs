//! Colours and folds for the lines that FileCheck reads. A line that never runs gets neither.

use db::Document;
use ir::FileSpan;
use lit::{CheckKind, PieceKind};

use super::with_lines;
use crate::{ClassifiedName, NameClass};

/// The directives, regular expressions and variables of the lines that touch `range`.
pub(crate) fn classify(document: &Document, range: FileSpan) -> Vec<ClassifiedName> {
    let classified = with_lines(document, |lines| {
        let mut all = Vec::new();
        let mut add = |span: FileSpan, class, is_definition| {
            all.push(ClassifiedName { span, class, is_definition });
        };
        let is_wanted = |span: FileSpan| span.start <= range.end && range.start <= span.end;
        for check in lines.checks.iter().filter(|check| is_wanted(check.range.clone().into())) {
            add((check.range.start..check.suffix.end).into(), NameClass::Directive, false);
            for piece in check.pieces().into_iter().filter(|it| it.kind == PieceKind::Regex) {
                add(piece.range.into(), NameClass::Regex, false);
            }
            for variable in check.variables() {
                add(variable.range.into(), NameClass::Value, variable.is_definition);
            }
        }
        Some(all)
    });
    classified.unwrap_or_default()
}

/// Each label, with the CHECK lines right under it.
pub(crate) fn folds(document: &Document) -> Vec<FileSpan> {
    let folds = with_lines(document, |lines| {
        let line = |check: &lit::Check<'_>| document.line_of(check.range.start as u32);
        let sections = lines
            .checks
            .chunk_by(|above, next| next.kind != CheckKind::Label && line(above) + 1 == line(next));
        let labelled = sections.filter(|section| section[0].kind == CheckKind::Label);
        Some(labelled.map(|it| (it[0].range.start..it[it.len() - 1].range.end).into()).collect())
    });
    folds.unwrap_or_default()
}
