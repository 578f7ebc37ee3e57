//! Questions to the user's LLVM about one function: an analysis, or why a loop is not vectorised.

use preview::analyses;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{Command, MessageType};

use super::passes::remarks;
use crate::lsp::annotations::Question;
use crate::lsp::protocol::{
    Analysis, AnalysisParams, FileParams, LoopParams, LoopRemarks, ShowLoopRemarks, command,
};
use crate::lsp::server::run_blocking;
use crate::lsp::{Server, Snapshot, errors};

pub(super) fn offers(server: &Server, snapshot: &Snapshot, offset: u32) -> Vec<Command> {
    let (uri, position) = (&snapshot.uri, snapshot.position(offset));
    let (document, mut commands) = (snapshot.module_at(offset).document, Vec::new());
    if analyses::innermost_loop_at(&document, offset).is_some() {
        let title = "Why was this loop not vectorised?".into();
        let params = LoopParams { uri: uri.clone(), position };
        commands.push(command::with(title, command::EXPLAIN_LOOP, &params));
    }
    if let Some(name) = ide::function_at(&document, offset) {
        let show = |what: &str, analysis| {
            let params = AnalysisParams { uri: uri.clone(), position, analysis };
            command::with(format!("Show {what} in @{name}"), command::ANNOTATE, &params)
        };
        commands.push(show("scalar evolution and trip counts", Analysis::ScalarEvolution));
        if analyses::is_for_gpu(&document) {
            commands.push(show("divergent values and branches", Analysis::Divergence));
        }
    }
    if server.annotations.has_any(snapshot) {
        let params = FileParams { uri: uri.clone() };
        commands.push(command::with("Hide LLVM's hints".into(), command::HIDE_HINTS, &params));
    }
    commands
}

/// Gives the summary, which the user is told too.
pub(super) async fn annotate(server: &Server, params: AnalysisParams) -> Result<String> {
    let (snapshot, server) = (server.snapshot(&params.uri).await?, server.clone());
    let analysis = match params.analysis {
        Analysis::ScalarEvolution => toolchain::Analysis::ScalarEvolution,
        Analysis::Divergence => toolchain::Analysis::Divergence,
    };
    let _progress = server.progress("Asking opt");
    run_blocking(move |cancel| {
        let (offset, settings) = (snapshot.offset(params.position), server.settings());
        let document = snapshot.module_at(offset).document;
        let name = ide::function_at(&document, offset)
            .ok_or_else(|| errors::failed("Put the cursor in a function."))?;
        let ask =
            |opt| analyses::annotate(&document, name, analysis, &opt, &settings.limits(cancel));
        let answer = server.opt_for(&snapshot, Some(name), &settings, cancel).and_then(ask);
        let analyses::Annotations { mut list, summary } = answer.map_err(errors::failed_in_llvm)?;
        // The mark sets it off from the code, and from other hints.
        list.iter_mut().for_each(|it| it.label.insert_str(0, "→ "));
        server.annotate(&snapshot, Question::Analysis(analysis, name), Some(name), list);
        server.tell(MessageType::INFO, summary.clone());
        Ok(summary)
    })
    .await?
}

pub(super) async fn explain_loop(server: &Server, params: LoopParams) -> Result<LoopRemarks> {
    let (snapshot, worker) = (server.snapshot(&params.uri).await?, server.clone());
    let _progress = server.progress("Running loop-vectorize");
    let explain = run_blocking(move |cancel| {
        let (offset, settings) = (snapshot.offset(params.position), worker.settings());
        let document = snapshot.module_at(offset).document;
        let subject = analyses::innermost_loop_at(&document, offset).ok_or_else(|| {
            errors::failed(
                "Put the cursor in a loop that holds no other. LLVM vectorises only those.",
            )
        })?;
        let ask =
            |opt| analyses::vectorization(&document, &subject, &opt, &settings.limits(cancel));
        let answer = worker.opt_for(&snapshot, Some(subject.function), &settings, cancel);
        let answer = answer.and_then(ask).map_err(errors::failed_in_llvm)?;
        remarks::annotate(&worker, &snapshot, Some(subject.function), &answer.remarks);
        let remarks = answer.remarks.iter().map(|it| remarks::describe(&snapshot, it)).collect();
        Result::Ok(LoopRemarks { uri: params.uri, summary: answer.summary, remarks })
    });
    let answer = explain.await??;
    match server.support().views {
        true => server.notify::<ShowLoopRemarks>(answer.clone()),
        false => server.tell(MessageType::INFO, answer.summary.clone()),
    }
    Ok(answer)
}

pub(super) fn hide_hints(server: &Server, FileParams { uri }: FileParams) {
    server.annotations.forget(&uri);
    server.refresh_hints();
}
