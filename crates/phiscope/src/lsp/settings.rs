//! The user's settings. They arrive as `initializationOptions`, with
//! `workspace/didChangeConfiguration`, or as the answer to `workspace/configuration`.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use diagnostics::Rule;
use serde::{Deserialize, Deserializer, de};
use serde_json::{Map, Value};
use toolchain::Limits;
use tower_lsp::lsp_types::{ConfigurationItem, MessageType};

use super::Server;
use crate::project::{FileSettings, Level};

const SECTION: &str = "phiscope";

#[derive(Clone, Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Settings {
    /// A path or a name on `PATH`; empty for one that reads the file.
    pub(super) opt: String,
    /// The release that files are checked against, unless they name their own.
    #[serde(deserialize_with = "release")]
    llvm: Option<u32>,
    /// Given to every run of `opt`, such as `-load-pass-plugin=…`.
    pub(super) opt_arguments: Vec<String>,
    /// An SMT solver for what the embedded one leaves open; `none`; or empty for one on `PATH`.
    solver: String,
    /// A path or a name on `PATH`; empty for whichever is found.
    pub(super) lit: String,
    /// The path of `update_test_checks.py`; empty for that of the test's checkout.
    pub(super) update_script: String,
    /// For one run of `opt`.
    #[serde(deserialize_with = "seconds")]
    timeout: Duration,
    /// How often a previewed pass is run, to see whether its output varies.
    pub(super) runs: usize,
    /// The pipelines offered as code actions.
    pub(super) passes: Vec<String>,
    pub(super) verify_on_save: bool,
    /// By diagnostic code.
    severity: HashMap<String, Level>,
    pub(super) inlay_hints: InlayHints,
}

#[derive(Clone, Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct InlayHints {
    pub(super) implicit_numbers: bool,
    pub(super) predecessors: bool,
}

impl Settings {
    pub(super) fn find_solver(&self) -> Result<Option<toolchain::Solver>, toolchain::Error> {
        toolchain::Solver::find(Some(&*self.solver).filter(|choice| !choice.is_empty()))
    }

    pub(super) fn has_same_opt(&self, other: &Self) -> bool {
        (&self.opt, &self.opt_arguments) == (&other.opt, &other.opt_arguments)
    }

    pub(super) fn limits<'a>(&self, cancel: &'a AtomicBool) -> Limits<'a> {
        Limits { timeout: self.timeout, cancel }
    }

    /// A test runs many programs, so it gets more time than one run of `opt`.
    pub(super) fn test_limits<'a>(&self, cancel: &'a AtomicBool) -> Limits<'a> {
        Limits { timeout: self.timeout.max(Duration::from_secs(120)), cancel }
    }

    /// Puts these over the settings that a file has from its project.
    pub(super) fn apply_to(&self, file: &mut FileSettings) {
        file.llvm = self.llvm.or(file.llvm);
        let known = |(code, &level): (&String, _)| Some((Rule::named(code)?.code, level));
        file.severity.extend(self.severity.iter().filter_map(known));
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            opt: String::new(),
            llvm: None,
            opt_arguments: Vec::new(),
            solver: String::new(),
            lit: String::new(),
            update_script: String::new(),
            timeout: Duration::from_secs(30),
            runs: 5,
            passes: ["instcombine", "simplifycfg", "default<O2>"].map(String::from).into(),
            verify_on_save: true,
            severity: HashMap::new(),
            inlay_hints: InlayHints::default(),
        }
    }
}

impl Default for InlayHints {
    fn default() -> Self {
        Self { implicit_numbers: true, predecessors: true }
    }
}

fn seconds<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Duration, D::Error> {
    Duration::try_from_secs_f64(f64::deserialize(deserializer)?).map_err(de::Error::custom)
}

fn release<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u32>, D::Error> {
    let written = Option::<u32>::deserialize(deserializer)?;
    written
        .map(|it| ir::Releases::parse_target(&it.to_string()))
        .transpose()
        .map_err(de::Error::custom)
}

/// Our part of what a client sent: under our key, or bare. Some clients send an empty value when
/// they have none to give, and some send every server the settings of all.
fn own_part(value: &Value) -> Option<&Value> {
    /// One of our keys is either left out of `unknown`, or fails to read.
    #[derive(Deserialize)]
    struct Keys {
        #[serde(flatten)]
        _known: Settings,
        #[serde(flatten)]
        unknown: Map<String, Value>,
    }

    if let Some(section) = value.get(SECTION) {
        return section.as_object().is_some_and(|it| !it.is_empty()).then_some(section);
    }
    let count = value.as_object()?.len();
    let is_foreign = Keys::deserialize(value).is_ok_and(|keys| keys.unknown.len() == count);
    (!is_foreign).then_some(value)
}

impl Server {
    /// Replaces the settings by those in `value`. Says whether it held any of ours.
    pub(super) fn configure(&self, value: &Value) -> bool {
        let Some(own) = own_part(value) else { return false };
        match Settings::deserialize(own) {
            Ok(settings) if settings == *self.settings() => {}
            Ok(settings) => {
                for code in settings.severity.keys().filter(|code| Rule::named(code).is_none()) {
                    let message =
                        format!("`severity` names `{code}`, which phiscope does not have");
                    self.tell(MessageType::WARNING, message);
                }
                self.replace_settings(Arc::new(settings));
            }
            Err(error) => {
                self.tell(MessageType::WARNING, format!("phiscope ignored its settings: {error}"))
            }
        }
        true
    }

    pub(super) fn ask_for_settings(&self) {
        if !self.support().configuration {
            return;
        }
        let server = self.clone();
        tokio::spawn(async move {
            let item = ConfigurationItem { scope_uri: None, section: Some(SECTION.into()) };
            let answer = server.client.configuration(vec![item]).await.unwrap_or_default();
            if let Some(value) = answer.first() {
                server.configure(value);
            }
        });
    }

    /// Also renews whatever is on show and depends on them.
    pub(super) fn replace_settings(&self, new: Arc<Settings>) {
        let old = self.settings.send_replace(new.clone());
        if self.documents.is_empty() {
            return;
        }
        self.apply_new_settings();
        if old.inlay_hints != new.inlay_hints {
            self.refresh_hints();
        }
        if !old.has_same_opt(&new) || old.verify_on_save != new.verify_on_save {
            self.verify_again();
        }
        self.refresh_lenses();
    }
}
