//! A crash of opt, as a finding.

use db::Document;
use diagnostics::{Diagnostic, findings};
use ir::Name;
use toolchain::{Error, Opt, Program};

use crate::merge::tokens;
use crate::{PassRequest, place_of};

/// The finding for a crash. Any other error stays one.
pub(crate) fn finding(
    document: &Document,
    error: Error,
    request: &PassRequest<'_>,
) -> Result<Diagnostic, Error> {
    let (Error::Crashed { engine, message, pass, function }, Some(opt)) = (&error, request.opt)
    else {
        return Err(lost_bytes(document, &error).unwrap_or(error));
    };
    // A plugin that was built for another LLVM can crash as it is loaded.
    if opt.has_plugin()
        && pass.is_none()
        && let Err(Error::Crashed { engine, message, .. }) = opt.verify("", &request.limits)
    {
        return Err(Error::Usage {
            engine,
            message: format!("a plugin failed to load: {message}"),
        });
    }
    let named = function.as_ref().map(|name| Name::new(&ir::escape(name.as_bytes())));
    let mut message = format!("{} ({engine}): {message}", pass.as_deref().unwrap_or(request.pass));
    if let Ok(command) = command(document, request, opt) {
        message += &format!("\nTo repeat it: {command}");
    }
    Ok(Diagnostic::new(
        findings::PASS_CRASHED,
        place_of(document, request.function.or(named)),
        message,
    ))
}

/// An editor shows a byte that is not UTF-8 as U+FFFD, so that opt gets a longer constant.
fn lost_bytes(document: &Document, error: &Error) -> Option<Error> {
    let Error::Rejected { rejections, .. } = error else { return None };
    rejections.iter().find(|it| it.message.contains("type mismatch"))?;
    let text = document.text();
    let words: Vec<_> = tokens::words(&text).collect();
    let string = words.windows(6).find_map(|it| match *it {
        [length, "x", "i8", "]", "c", string] if string.contains(char::REPLACEMENT_CHARACTER) => {
            (length.parse() != Ok(ir::unescape(string.trim_matches('"')).len())).then_some(string)
        }
        _ => None,
    })?;
    Some(Error::Refused(format!(
        "c{string} had bytes that are not UTF-8, which the editor has replaced; write each as \
         `\\E9` or the like, or use `phiscope pass`"
    )))
}

fn command(document: &Document, request: &PassRequest<'_>, opt: &Opt) -> Result<String, Error> {
    let line =
        |file| opt.command_line(&request.all_stages(), file, &document.text(), &request.limits);
    if request.ignore_optnone {
        let filter = Program::new("sed").arguments(["s/optnone/noinline/", request.file]);
        return Ok(format!("{} | ({})", filter.command_line(), line("-")?));
    }
    line(request.file)
}
