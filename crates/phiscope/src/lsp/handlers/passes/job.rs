//! One pass to run on one text, with the settings of the moment at which it was asked for.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use preview::{PassRequest, Preview};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::MessageType;

use crate::lsp::previews::{PassResult, Warning};
use crate::lsp::protocol::{Engine, PassParams};
use crate::lsp::server::run_blocking;
use crate::lsp::settings::Settings;
use crate::lsp::{Server, Snapshot, errors};

#[derive(Clone)]
pub(super) struct Job {
    pub(super) server: Server,
    pub(super) snapshot: Snapshot,
    pub(super) settings: Arc<Settings>,
    /// With the function, the engine and the version filled in.
    pub(super) params: PassParams,
}

impl Job {
    pub(super) async fn new(server: &Server, mut params: PassParams) -> Result<Self> {
        let snapshot = server.snapshot(&params.uri).await?;
        if params.version.is_some() && params.version != snapshot.version {
            return Err(errors::changed(
                "The file has changed since this pass was chosen. Run it again.",
            ));
        }
        if let (None, Some(position)) = (&params.function, params.position) {
            params.function = ide::function_at(&snapshot.document, snapshot.offset(position))
                .map(|name| name.to_string());
        }
        if passes::find(&params.pass).is_none() {
            params.engine = Some(Engine::Opt);
        }
        let version = snapshot.version;
        let params = PassParams { version, position: None, preview: None, force: None, ..params };
        Ok(Self { server: server.clone(), snapshot, settings: server.settings(), params })
    }

    /// Runs `work` on a thread of its own, with the engine that the parameters ask for.
    pub(super) async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self, &PassRequest<'_>) -> std::result::Result<T, toolchain::Error>
        + Send
        + 'static,
    ) -> Result<T> {
        let _progress = self.server.progress(format!("Running {}", self.params.pass));
        let job = self.clone();
        let run = move |cancel: &AtomicBool| job.run_here(cancel, work);
        run_blocking(run).await?.map_err(|error| match self.params.engine {
            Some(Engine::Opt) => errors::failed_in_llvm(error),
            None => errors::failed(error),
        })
    }

    /// [`Self::run`] on this thread, which it blocks.
    pub(super) fn run_here<T>(
        &self,
        cancel: &AtomicBool,
        work: impl FnOnce(&Self, &PassRequest<'_>) -> std::result::Result<T, toolchain::Error>,
    ) -> std::result::Result<T, toolchain::Error> {
        let (settings, PassParams { pass, function, engine, .. }) = (&self.settings, &self.params);
        let function =
            function.as_deref().map(|name| preview::function_named(&self.snapshot.document, name));
        let limits = settings.limits(cancel);
        let line = super::lenses::run_line(&self.snapshot, &self.params)?;
        let find = |Engine::Opt| match &line {
            Some(line) => {
                let settings = self.server.opt_settings(settings, Some(&self.params.uri));
                line.opt(&self.snapshot.document, &settings, &limits)
            }
            None => self.server.opt_for(&self.snapshot, function, settings, cancel),
        };
        let opt = engine.map(find).transpose()?;
        let plan = line.zip(opt.as_ref()).map(|(line, opt)| line.plan(opt, &limits)).transpose()?;
        let path = self
            .params
            .uri
            .to_file_path()
            .unwrap_or_else(|()| self.snapshot.file_name().as_ref().into());
        let request = PassRequest {
            function,
            opt: opt.as_ref(),
            file: &path.to_string_lossy(),
            ignore_optnone: self.params.ignore_optnone == Some(true),
            ..plan.as_ref().map_or(PassRequest::new(pass, limits), |plan| plan.request(limits))
        };
        work(self, &request)
    }

    pub(super) async fn preview(&self) -> Result<Preview> {
        self.run(|job, request| preview::run(&job.snapshot.document, request)).await
    }

    /// This job for `optnone` functions too, if the user wants that. `message` says what was skipped.
    pub(super) async fn ask_to_ignore_optnone(mut self, message: String) -> Option<Self> {
        self.server.ask(MessageType::INFO, message, &["Run it anyway"]).await?;
        self.params.ignore_optnone = Some(true);
        Some(self)
    }

    pub(super) fn result(&self, preview: &Preview) -> PassResult {
        PassResult {
            params: self.params.clone(),
            settings: self.settings.clone(),
            input: self.snapshot.clone(),
            edits: preview.edits.clone(),
            warning: warning(preview),
            pair: None,
        }
    }

    /// What the user was last shown for this very job. A pass may vary, so it is not run again.
    pub(super) fn previewed(&self) -> Option<Arc<PassResult>> {
        self.server.previews.latest(&self.params, &self.snapshot, &self.settings)
    }
}

fn warning(preview: &Preview) -> Option<Warning> {
    let summary = preview.summary();
    let whole_file = crate::report::not_merged(preview).map(|it| format!(" {it}"));
    if preview.is_broken() {
        let message = format!("The result is broken: {summary}.{}", whole_file.unwrap_or_default());
        return Some(Warning { message, consent: "Apply anyway" });
    }
    Some(Warning {
        message: format!("{summary}.{}", whole_file?),
        consent: "Replace the whole file",
    })
}
