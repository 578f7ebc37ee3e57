//! Makes a lit test of a module.

use toolchain::Error;

/// `module` under a RUN line for `pipeline`, with the module's line ends. It has no CHECK lines yet.
pub fn extract_test(module: &str, pipeline: &str) -> Result<String, Error> {
    // lit would take `%` for a substitution, and the rest would end the quotes or the line.
    let is_special = |it: char| it.is_control() || "'%".contains(it);
    if pipeline.trim().is_empty() || pipeline.contains(is_special) {
        return Err(Error::Refused(format!("{pipeline:?} is no pipeline")));
    }
    let is_plain = pipeline.chars().all(|it| it.is_ascii_alphanumeric() || "-_,".contains(it));
    let quote = if is_plain { "" } else { "'" };
    let gap = if module.contains("\r\n") { "\r\n\r\n" } else { "\n\n" };
    Ok(format!("; RUN: opt -passes={quote}{pipeline}{quote} -S < %s | FileCheck %s{gap}{module}"))
}
