//! Makes a lit test of a module.

use std::path::PathBuf;

use db::Document;
use edit::Edit;
use edit::text::{comments, lines, statements};
use ir::{Linkage, Span};
use lit::Test;
use toolchain::lit::UpdateScript;
use toolchain::{Error, Limits, Opt};

use super::TestSettings;
use crate::changes::global_name;

/// A lit test of an extracted module.
pub struct NewTest {
    pub text: String,
    /// What `update_test_checks.py` said, or why the test checks only the function's name.
    pub script: Result<Vec<String>, Error>,
}

impl NewTest {
    /// What to tell the user.
    pub fn messages(&self) -> Vec<String> {
        match &self.script {
            Ok(warnings) => {
                warnings.iter().map(|it| format!("update_test_checks.py says: {it}")).collect()
            }
            Err(why) => vec![format!("The test checks only the function's name: {why}")],
        }
    }
}

/// A test that runs `pipeline` on `module`. It has full CHECK lines if LLVM's script would write
/// them for a test in `folder`. An error in place of that says why the script is not to run.
pub fn new_test(
    module: &str,
    pipeline: &str,
    folder: Result<PathBuf, Error>,
    settings: &TestSettings,
    limits: &Limits<'_>,
) -> Result<NewTest, Error> {
    let (line_ending, module) = (parser::line_ending(module), lines::with_ending(module, "\n"));
    let mut text = extract_test(&module, pipeline)?;
    let opt = crate::opt_for(&Document::new(module.clone()), None, &settings.opt, limits);
    let script = opt.and_then(|opt| {
        text = extract_test(&module, &pipeline_for_test(&module, pipeline, &opt, limits)?)?;
        let path = folder?.join("extracted.ll");
        let script = UpdateScript::find(&opt, settings.script.as_deref(), &path)?;
        let updated = script.run(&path, &text, &[], limits)?;
        text = updated.text;
        Ok(updated.warnings)
    });
    match script {
        Err(Error::Cancelled) => Err(Error::Cancelled),
        script => Ok(NewTest { text: text.replace('\n', line_ending), script }),
    }
}

/// `module`, whose lines end in `\n`, under a RUN line for `pipeline`. FileCheck fails a test
/// without a CHECK line, so it has one, for the function's name.
fn extract_test(module: &str, pipeline: &str) -> Result<String, Error> {
    // lit would take `%` for a substitution, and the rest would end the quotes or the line.
    let is_special = |it: char| it.is_control() || "'%".contains(it);
    if pipeline.trim().is_empty() || pipeline.contains(is_special) {
        return Err(Error::Refused(format!("{pipeline:?} is no pipeline")));
    }
    let is_plain = pipeline.chars().all(|it| it.is_ascii_alphanumeric() || "-_,".contains(it));
    let quote = if is_plain { "" } else { "'" };
    let run = format!("; RUN: opt -passes={quote}{pipeline}{quote} -S < %s | FileCheck %s");
    Ok(with_label(without_checks(&format!("{run}\n\n{module}"))))
}

/// `pipeline` as written, unless plain `opt` runs it on `module` only under another spelling. A bare
/// `instcombine`, for one, aborts on much real code. It is an error if `opt` knows neither.
fn pipeline_for_test(
    module: &str,
    pipeline: &str,
    opt: &Opt,
    limits: &Limits<'_>,
) -> Result<String, Error> {
    let run = |pipeline: &str| opt.print(module, &[&format!("-passes={pipeline}")], limits);
    if run(pipeline).is_ok() {
        return Ok(pipeline.into());
    }
    let respelt = opt.respell(pipeline, limits)?;
    match run(&respelt) {
        Ok(_) => Ok(respelt),
        // The test is then one of that fault.
        Err(Error::Crashed { .. } | Error::Rejected { .. }) => Ok(pipeline.into()),
        Err(error) => Err(error),
    }
}

/// The CHECK lines that came with the function were written for other RUN lines.
fn without_checks(test: &str) -> String {
    let starts: Vec<_> = Test::read(test).checks(test).iter().map(|it| it.range.start).collect();
    let holds_check = |comment: &Span| {
        let next = starts.partition_point(|&start| start < comment.start as usize);
        starts.get(next).is_some_and(|&start| start < comment.end as usize)
    };
    let stale = comments::within(test, (0..test.len()).into()).filter(holds_check);
    let edits = stale.map(|it| Edit::new(statements::own_lines(test, it).unwrap_or(it), ""));
    Edit::apply(test, &edits.collect::<Vec<_>>())
}

/// The line stands where `update_test_checks.py` replaces it.
fn with_label(test: String) -> String {
    let document = Document::new(test);
    let text = &*document.text();
    let lasting = document.functions().find_map(|item| {
        let name = global_name(&document, item)?;
        let linkage = document.module().global(name)?.linkage;
        matches!(linkage, Linkage::External | Linkage::Weak | Linkage::WeakOdr)
            .then_some((item, name))
    });
    let Some((item, name)) = lasting else { return text.into() };
    let mut label = format!("@{name}(");
    // LLVM numbers afresh, and FileCheck gives these brackets a meaning.
    if name.number().is_some() || label.contains("{{") || label.contains("[[") {
        label = "define".into();
    }
    let (head, tail) = text.split_at(lines::next(text, document.name_span(item).end) as usize);
    format!("{head}; CHECK-LABEL: {label}\n{tail}")
}

#[test]
fn old_checks_give_way_to_a_label() {
    let module = "; CHECK-LABEL: old\n; About f.\ndefine void @\"f\"() {\n; CHECK-NEXT: old\n  \
        ret void ; note\n}\n";
    let expected = "; RUN: opt -passes=gvn -S < %s | FileCheck %s\n\n; About f.\n\
        define void @\"f\"() {\n; CHECK-LABEL: @f(\n  ret void ; note\n}\n";
    assert_eq!(extract_test(module, "gvn").unwrap(), expected);
}
