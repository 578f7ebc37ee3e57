//! Code actions, and running passes from them. `docs/protocol.md` describes the messages.

mod actions;
mod apply;
mod lenses;
mod show;
mod toolchains;

use std::sync::atomic::AtomicBool;

use ir::Name;
use preview::PassRequest;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{Command, ExecuteCommandParams, Position, Url};

pub(super) use self::actions::{code_actions, resolve};
pub(super) use self::lenses::run_lines;
pub(super) use self::toolchains::{list_passes, list_toolchains, verify_saved};
use crate::lsp::server::run_blocking;
use crate::lsp::{Server, Snapshot, errors};

const PREVIEW: &str = "phiscope.previewPass";
const APPLY: &str = "phiscope.applyPass";
const STEPS: &str = "phiscope.showSteps";
pub(super) const COMMANDS: [&str; 3] = [PREVIEW, APPLY, STEPS];

#[derive(Clone, Deserialize, Serialize)]
struct PassParams {
    uri: Url,
    pass: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    function: Option<String>,
    #[serde(skip_serializing)]
    position: Option<Position>,
    #[serde(skip_serializing_if = "Option::is_none")]
    engine: Option<Engine>,
    version: Option<i32>,
    #[serde(default, skip_serializing)]
    force: bool,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
enum Engine {
    Opt,
}

impl PassParams {
    fn new(snapshot: &Snapshot, pass: &str, function: Option<Name>, uses_opt: bool) -> Self {
        Self {
            uri: snapshot.uri.clone(),
            pass: pass.into(),
            function: function.map(|name| name.to_string()),
            position: None,
            engine: uses_opt.then_some(Engine::Opt),
            version: Some(snapshot.version),
            force: false,
        }
    }

    fn parse(value: Option<Value>) -> Result<Self> {
        serde_json::from_value(value.unwrap_or_default())
            .map_err(|error| Error::invalid_params(format!("expected a uri and a pass: {error}")))
    }

    fn to_json(&self) -> Value {
        serde_json::to_value(self).expect("it holds only strings and numbers")
    }

    fn command(&self, title: String, command: &str) -> Command {
        Command::new(title, command.into(), Some(vec![self.to_json()]))
    }
}

pub(super) async fn execute(
    server: &Server,
    params: ExecuteCommandParams,
) -> Result<Option<Value>> {
    let job = || Job::new(server, PassParams::parse(params.arguments.first().cloned())?);
    let result = match &*params.command {
        PREVIEW => show::preview(job()?).await,
        STEPS => show::steps(job()?).await,
        APPLY => apply::apply(job()?).await,
        unknown => Err(Error::invalid_params(format!("there is no command `{unknown}`"))),
    };
    result.map(Some)
}

/// A pass to run on one version of a document.
#[derive(Clone)]
struct Job {
    server: Server,
    snapshot: Snapshot,
    /// With the function and the version filled in.
    params: PassParams,
}

impl Job {
    fn new(server: &Server, mut params: PassParams) -> Result<Self> {
        let snapshot = server.snapshot(&params.uri)?;
        if let (None, Some(position)) = (&params.function, params.position) {
            params.function = ide::function_at(&snapshot.document, snapshot.offset(position))
                .map(|name| name.to_string());
        }
        params.version.get_or_insert(snapshot.version);
        let job = Self { server: server.clone(), snapshot, params };
        job.check_is_current()?;
        Ok(job)
    }

    fn check_is_current(&self) -> Result<()> {
        if Some(self.server.snapshot(&self.params.uri)?.version) == self.params.version {
            return Ok(());
        }
        let message = "The file has changed since this pass was chosen. Run it again.".into();
        Err(Error { message, ..Error::content_modified() })
    }

    /// Runs `work` on a thread of its own, with the engine that the parameters ask for.
    async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self, &PassRequest<'_>) -> std::result::Result<T, toolchain::Error>
        + Send
        + 'static,
    ) -> Result<T> {
        let _progress = self.server.progress(format!("Running {}", self.params.pass));
        let job = self.clone();
        let run = move |cancel: &AtomicBool| {
            let (settings, PassParams { pass, function, engine, .. }) =
                (job.server.settings(), &job.params);
            let uses_opt = engine.is_some() || passes::find(pass).is_none();
            let opt = uses_opt.then(|| settings.find_opt()).transpose()?;
            let function = function
                .as_deref()
                .map(|name| preview::function_named(&job.snapshot.document, name));
            work(
                &job,
                &PassRequest { pass, function, opt: opt.as_ref(), limits: settings.limits(cancel) },
            )
        };
        run_blocking(run).await?.map_err(errors::failed)
    }

    async fn preview(&self) -> Result<preview::Preview> {
        self.run(|job, request| preview::run(&job.snapshot.document, request)).await
    }
}
