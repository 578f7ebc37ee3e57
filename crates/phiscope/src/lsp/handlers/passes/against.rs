//! Runs one pass in two builds of `opt`, and shows how their results differ.

use std::sync::Arc;

use preview::Preview;
use toolchain::Opt;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::MessageType;

use super::job::Job;
use super::show::Report;
use crate::lsp::protocol::{Build, CompareParams, Comparison, Engine, PassParams, ShowComparison};
use crate::lsp::server::run_blocking;
use crate::lsp::settings::Settings;
use crate::lsp::{Server, errors};
use crate::transcript;

/// `None` if the user was asked for the other `opt`, and chose none.
pub(in crate::lsp) async fn compare(
    server: &Server,
    CompareParams { run, against }: CompareParams,
) -> Result<Option<Comparison>> {
    let ours = Job::new(server, PassParams { engine: Some(Engine::Opt), ..run }).await?;
    let question = format!("With which LLVM is {} to be compared?", ours.params.pass);
    let against = match against {
        Some(against) => Some(against),
        None => server.ask_for_llvm(question).await?,
    };
    let Some(against) = against else { return Ok(None) };
    let mut settings = Settings::clone(&ours.settings);
    settings.opt = against;
    let theirs = Job { settings: Arc::new(settings), ..ours.clone() };

    let (old, new) = tokio::try_join!(result_of(&theirs), result_of(&ours))?;
    if old.0.path == new.0.path {
        return Err(errors::failed(format!("Both runs used {}. Choose another opt.", new.0.path)));
    }
    let job = ours.clone();
    let report = run_blocking(move |_| report(&job, old, new)).await?;
    let content = report.content.clone();
    tokio::spawn(async move { ours.send::<ShowComparison>(report).await });
    Ok(Some(content))
}

async fn result_of(job: &Job) -> Result<(Build, Preview)> {
    job.run(|job, request| {
        let preview = preview::run(&job.snapshot.document, request)?;
        let path = request.opt.map(Opt::path).map(|it| it.to_string_lossy().into_owned());
        let finding = |it: &diagnostics::Diagnostic| format!("{}: {}", it.code, it.message);
        let build = Build {
            engine: preview.engine.clone(),
            path: path.unwrap_or_default(),
            summary: preview.summary(),
            findings: preview.findings.iter().map(finding).collect(),
            notes: crate::report::notes_without_remarks(&preview),
        };
        Ok((build, preview))
    })
    .await
}

fn report(
    job: &Job,
    (theirs, old): (Build, Preview),
    (ours, mut new): (Build, Preview),
) -> Report<Comparison> {
    // Two builds of one release differ only by their paths.
    let name = |it: &Build| match theirs.engine == ours.engine {
        true => it.path.clone(),
        false => it.engine.clone(),
    };
    let (old_name, new_name) = (name(&theirs), name(&ours));
    let has_results = old.has_result() && new.has_result();
    let differs = has_results && old.after.text() != new.after.text();
    let outcome = match (has_results, differs) {
        (false, _) => "do not both give a result",
        // Such as for typed pointers, which only one of them keeps.
        (true, true) if old.whole_file.is_some() || new.whole_file.is_some() => {
            "differ, perhaps only in how they print the file,"
        }
        (true, true) => "give different results",
        (true, false) => "give the same result",
    };
    let PassParams { pass, function, .. } = &job.params;
    let subject = function.as_ref().map(|name| format!(" on @{name}")).unwrap_or_default();
    let summary = format!("{old_name} and {new_name} {outcome} for {pass}{subject}");

    new.before = old.after;
    let excerpt = new.excerpt();
    let has_findings = !theirs.findings.is_empty() || !ours.findings.is_empty();
    let document = (!job.server.support().views && (differs || has_findings)).then(|| {
        let verdicts = [&theirs, &ours].map(|it| [&it.summary].into_iter().chain(&it.findings));
        let said = [&summary].into_iter().chain(verdicts.into_iter().flatten());
        let diff = || transcript::diff(&old_name, &new_name, &excerpt.before, &excerpt.after);
        let comments = said.flat_map(|it| it.lines()).map(|line| format!("# {line}\n"));
        comments.chain(differs.then(diff)).collect()
    });
    let kind = if has_findings { MessageType::WARNING } else { MessageType::INFO };
    let message = format!("{summary}.");
    let (params, before, after) = (job.params.clone(), excerpt.before, excerpt.after);
    let content = Comparison { params, summary, differs, theirs, ours, before, after };
    Report { content, kind, message, document }
}
