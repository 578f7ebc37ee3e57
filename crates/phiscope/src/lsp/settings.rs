//! The user's settings. They arrive as `initializationOptions` and with
//! `workspace/didChangeConfiguration`, bare or under the key `phiscope`.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use diagnostics::{Diagnostic, Rule, Severity};
use serde::{Deserialize, Deserializer, de};
use serde_json::Value;
use toolchain::{Limits, Opt};
use tower_lsp::lsp_types::MessageType;

use super::Server;

#[derive(Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Settings {
    /// A path or a name on `PATH`; empty for whichever is found.
    pub(super) opt: String,
    /// Given to every run of `opt`, such as `-load-pass-plugin=…`.
    opt_arguments: Vec<String>,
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

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Level {
    Error,
    Warning,
    Info,
    Hint,
    Off,
}

#[derive(Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct InlayHints {
    pub(super) implicit_numbers: bool,
    pub(super) predecessors: bool,
}

impl Settings {
    pub(super) fn find_opt(&self) -> Result<Opt, toolchain::Error> {
        let opt = Opt::find(Some(&*self.opt).filter(|choice| !choice.is_empty()))?;
        Ok(opt.with_arguments(self.opt_arguments.clone()))
    }

    pub(super) fn limits<'a>(&self, cancel: &'a AtomicBool) -> Limits<'a> {
        Limits { timeout: self.timeout, cancel }
    }

    /// Gives each diagnostic the severity that the user chose for its code, or drops it.
    pub(super) fn grade(&self, diagnostics: &mut Vec<Diagnostic>) {
        diagnostics.retain_mut(|diagnostic| {
            diagnostic.severity = match self.severity.get(diagnostic.code) {
                None => diagnostic.severity,
                Some(Level::Error) => Severity::Error,
                Some(Level::Warning) => Severity::Warning,
                Some(Level::Info) => Severity::Info,
                Some(Level::Hint) => Severity::Hint,
                Some(Level::Off) => return false,
            };
            true
        });
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            opt: String::new(),
            opt_arguments: Vec::new(),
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

impl Server {
    /// Replaces the settings. Some clients send an empty value when they have none to give.
    pub(super) fn configure(&self, value: &Value) {
        let value = value.get("phiscope").unwrap_or(value);
        if value.as_object().is_none_or(|fields| fields.is_empty()) {
            return;
        }
        match Settings::deserialize(value) {
            Ok(settings) if settings == *self.settings() => {}
            Ok(settings) => {
                for code in settings.severity.keys().filter(|code| Rule::named(code).is_none()) {
                    let message =
                        format!("`severity` names `{code}`, which phiscope does not have");
                    self.tell(MessageType::WARNING, message);
                }
                self.settings.send_replace(Arc::new(settings));
            }
            Err(error) => {
                self.tell(MessageType::WARNING, format!("phiscope ignored its settings: {error}"))
            }
        }
    }
}
