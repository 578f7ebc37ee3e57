//! Regenerates a test's CHECK lines. The result is previewed and applied as that of a pass is.

use edit::Edit;
use preview::plural::counted;
use preview::testing::{self, Update};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::MessageType;

use super::apply::apply_previewed;
use super::job::Job;
use super::show::Report;
use crate::lsp::handlers::tests::refuse_if_untrusted;
use crate::lsp::previews::{PassResult, Warning};
use crate::lsp::protocol::{self, Applied, PassParams, ShowPreview, UpdateChecksParams};
use crate::lsp::server::run_blocking;
use crate::lsp::snapshot::unique_id;
use crate::lsp::{Server, errors};

pub(super) const SCRIPT: &str = "update_test_checks.py";

pub(in crate::lsp) async fn update_checks(
    server: &Server,
    params: UpdateChecksParams,
) -> Result<Applied> {
    refuse_if_untrusted(server)?;
    let snapshot = server.snapshot(&params.uri).await?;
    let function = params.function.map(|name| preview::function_named(&snapshot.document, &name));
    let pass = super::params(&snapshot, SCRIPT, function, true);
    let job = Job { server: server.clone(), snapshot, settings: server.settings(), params: pass };
    let applies = params.apply == Some(true);
    if let Some(result) = job.previewed().filter(|_| applies) {
        return apply_previewed(server, &result, false).await;
    }

    let path = params.uri.to_file_path().map_err(|()| errors::failed("Save the file first."))?;
    let (progress, worker) = (server.progress(format!("Running {SCRIPT}")), job.clone());
    let update = run_blocking(move |cancel| {
        let Job { server, snapshot, settings, .. } = &worker;
        let tests = server.test_settings(settings, Some(&snapshot.uri));
        testing::update(&path, &snapshot.document, function, &tests, &settings.test_limits(cancel))
    });
    let update = update.await?.map_err(errors::failed)?;
    drop(progress);
    let result = PassResult {
        pair: None,
        params: job.params.clone(),
        settings: job.settings.clone(),
        input: job.snapshot.clone(),
        edits: update.edits.clone(),
        warning: warning(&update),
    };
    if applies && !update.edits.is_empty() {
        return apply_previewed(server, &result, false).await;
    }
    let id = unique_id();
    server.previews.remember(id, result);
    let report = report(&job, &update, id);
    tokio::spawn(async move { job.send::<ShowPreview>(report).await });
    Ok(Applied::default())
}

/// What must be said before the lines are written, the gravest first.
fn cautions(update: &Update) -> Vec<String> {
    let pins = (!update.findings.is_empty()).then(|| "would pin a wrong result of opt".into());
    let lines = counted(update.written_by_hand as u64, "CHECK line");
    let replaces =
        (update.written_by_hand > 0).then(|| format!("would replace {lines} that a person wrote"));
    pins.into_iter().chain(replaces).collect()
}

fn warning(update: &Update) -> Option<Warning> {
    let cautions = Some(cautions(update)).filter(|cautions| !cautions.is_empty())?;
    let finding = update.findings.first().and_then(|it| it.message.lines().next());
    let finding = finding.map(|it| format!(" {it}")).unwrap_or_default();
    let message = format!("The new lines {}.{finding}", cautions.join(", and "));
    Some(Warning { message, consent: "Replace the CHECK lines" })
}

fn report(job: &Job, update: &Update, id: u64) -> Report<protocol::Preview> {
    let before = job.snapshot.document.text().into_owned();
    let after = Edit::apply(&before, &update.edits);
    let (changed, cautions) = (!update.edits.is_empty(), cautions(update));
    let outcome = match changed {
        true if cautions.is_empty() => "regenerated the CHECK lines".into(),
        true => cautions.join(", and "),
        false => "changed nothing".into(),
    };
    let summary = format!("{SCRIPT} ({}) {outcome}", update.engine);
    let findings = update.findings.iter().map(|it| format!("Line {}: {}", it.line, it.message));
    let notes: Vec<_> = findings.chain(update.warnings.iter().cloned()).collect();
    let document = (changed && !job.server.support().views).then(|| {
        let name = job.snapshot.file_name();
        let said = [&summary].into_iter().chain(&notes).flat_map(|it| it.lines());
        said.map(|line| format!("# {line}\n")).collect::<String>()
            + &crate::transcript::diff(&name, &name, &before, &after)
    });
    let message =
        update.warnings.iter().fold(format!("{summary}."), |text, it| format!("{text} {it}"));
    let content = protocol::Preview {
        untested: Vec::new(),
        has_pair: false,
        id,
        params: PassParams { preview: Some(id), ..job.params.clone() },
        engine: update.engine.clone(),
        changed,
        before,
        after,
        broken: !update.findings.is_empty(),
        whole_file: false,
        skipped_optnone: false,
        summary,
        notes,
        remarks: Vec::new(),
        findings: Vec::new(),
        reduce: Vec::new(),
        other_after: None,
        pending: false,
    };
    let kind = if cautions.is_empty() { MessageType::INFO } else { MessageType::WARNING };
    Report { content, kind, message, document }
}
