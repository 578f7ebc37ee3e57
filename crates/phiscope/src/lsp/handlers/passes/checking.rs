//! The slow checks of a preview, which follow its diff: repeated runs, and then a proof.

use preview::{Note, Preview, Proving};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::MessageType;

use super::job::Job;
use super::show::record;
use crate::lsp::Server;
use crate::lsp::protocol::{self, PreviewId, UpdatePreview};

pub(super) fn is_pending(job: &Job, preview: &Preview) -> bool {
    repeats(job, preview) || preview.can_prove()
}

fn repeats(job: &Job, preview: &Preview) -> bool {
    preview.can_repeat() && job.settings.runs > 1
}

/// Ends when the checks do, when the user stops them, or when another preview is shown.
pub(super) async fn check(job: Job, preview: Preview, mut shown: protocol::Preview) {
    let (id, mut current) = (shown.id, job.server.previews.being_checked.subscribe());
    let outcome = tokio::select! {
        outcome = run_checks(&job, preview, &mut shown) => outcome.map_err(|error| error.message),
        _ = current.wait_for(|&current| current != Some(id)) => Err("They were stopped.".into()),
    };
    let Err(why) = outcome else { return };
    let note = format!("The repeated runs and the proof did not finish. {why}");
    if job.server.support().views {
        shown.pending = false;
        shown.notes.push(note);
        job.server.client.send_notification::<UpdatePreview>(shown).await;
    } else if *current.borrow() == Some(id) {
        job.server.tell(MessageType::WARNING, note);
    }
}

async fn run_checks(job: &Job, mut preview: Preview, shown: &mut protocol::Preview) -> Result<()> {
    // One round for the repeated runs, and one for the proof.
    for is_proof in [false, true] {
        if !(if is_proof { preview.can_prove() } else { repeats(job, &preview) }) {
            continue;
        }
        let id = shown.id;
        let step = job.run(move |job, request| {
            if is_proof {
                let solver = job.settings.find_solver()?;
                let proving = Proving { solver: solver.as_ref(), ..Proving::default() };
                preview.prove(&proving, &request.limits)?;
            } else if let Err(error) = preview.repeat(request, job.settings.runs) {
                preview.notes.push(Note::NotRepeated(error));
            }
            Ok((record(job, &preview, id, !is_proof && preview.can_prove()), preview))
        });
        let report;
        (report, preview) = step.await?;
        let earlier = std::mem::replace(shown, report.content.clone());
        if job.server.support().views || shown.findings.len() > earlier.findings.len() {
            job.send::<UpdatePreview>(report).await;
        } else if is_proof {
            // Worth a message, but not another window.
            let verdicts = crate::report::verdicts::notes(&preview.functions).join(" ");
            job.server.tell(MessageType::INFO, format!("{}. {verdicts}", shown.summary));
        }
    }
    Ok(())
}

pub(in crate::lsp) fn stop_checking(server: &Server, PreviewId { id }: PreviewId) {
    server
        .previews
        .being_checked
        .send_if_modified(|current| current.take_if(|it| *it == id).is_some());
}
