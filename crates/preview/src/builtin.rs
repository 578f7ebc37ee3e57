//! A preview from a built-in pass.

use db::Document;
use interpreter::Scope;
use toolchain::Error;

use crate::{Note, PassRequest, Preview, verdict};

pub(crate) fn preview(document: &Document, request: &PassRequest<'_>) -> Result<Preview, Error> {
    let outcome = find(request.pass)?.run(document, request.function);
    let mut preview = Preview::new(document, outcome.edits, request);
    for declined in &outcome.declined {
        let line = document.line_of(declined.span.start) + 1;
        let (function, reason) = (declined.function, declined.reason.to_string());
        preview.notes.push(Note::Declined { function, line, reason });
    }
    if !preview.edits.is_empty() {
        verdict::judge(&mut preview, &[], None, Scope::Function, request)?;
    }
    Ok(preview)
}

pub(crate) fn find(name: &str) -> Result<&'static passes::Pass, Error> {
    passes::find(name).ok_or_else(|| Error::Refused(format!("there is no built-in pass `{name}`")))
}
