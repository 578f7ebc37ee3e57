//! Runs a built-in pass as `opt` runs its own, with phiscope's verifier in the place of LLVM's.

use db::Document;
use toolchain::{Error, Rejection};

use super::trial::new_diagnostics;
use crate::{builtin, edited};

/// The output of the pass. If it `verifies`, errors that the pass made are [`Error::Rejected`].
pub(super) fn run(pass: &str, module: &str, verifies: bool) -> Result<String, Error> {
    let before = Document::new(module.into());
    let after = edited(&before, &builtin::find(pass)?.run(&before, None).edits);
    let output = after.text().into_owned();
    let found = if verifies { new_diagnostics(&[before, after]) } else { Vec::new() };
    let rejections = found.into_iter().filter(|it| it.is_error()).map(|error| Rejection {
        message: error.message,
        position: None,
        quoted: Vec::new(),
        after_pass: None,
    });
    match rejections.collect::<Vec<_>>() {
        none if none.is_empty() => Ok(output),
        rejections => Err(Error::Rejected { engine: "builtin".into(), rejections }),
    }
}
