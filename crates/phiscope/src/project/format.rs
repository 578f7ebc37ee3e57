//! The keys of `phiscope.toml`. Repositories store it, so what is accepted once stays accepted,
//! with the same meaning: `tests/fixtures/project` holds each key to that.

use std::ops::Range;
use std::path::Path;

use diagnostics::{RULES, Rule};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{FileSettings, Level};

/// The keys of a [`Layer`], which stand at the top and in each override.
pub(super) const LAYER_KEYS: [&str; 4] =
    ["llvm", "severity", "minimum-severity", "expected-errors"];
pub(super) const TOP_KEYS: [&str; 2] = ["exclude", "overrides"];
pub(super) const OVERRIDE_KEYS: [&str; 1] = ["files"];

#[derive(Default)]
pub(super) struct Content {
    top: Layer,
    exclude: Option<Gitignore>,
    /// A later one wins.
    overrides: Vec<(Gitignore, Layer)>,
}

#[derive(Default)]
struct Layer {
    llvm: Option<u32>,
    severity: Vec<(&'static str, Level)>,
    minimum_severity: Option<Level>,
    expected_errors: Option<Level>,
}

pub(crate) struct Fault {
    pub(crate) span: Range<usize>,
    pub(crate) message: String,
}

impl Content {
    /// `file` leads from the project's folder. Without one, no override applies.
    pub(super) fn settings_for(&self, file: Option<&Path>) -> FileSettings {
        let overrides = self.overrides.iter();
        let overrides = overrides.filter(|(files, _)| file.is_some_and(|it| matches(files, it)));
        let mut settings = FileSettings { expected_errors: Some(Level::Hint), ..<_>::default() };
        for layer in [&self.top].into_iter().chain(overrides.map(|(_, layer)| layer)) {
            settings.llvm = layer.llvm.or(settings.llvm);
            settings.severity.extend(layer.severity.iter().copied());
            settings.minimum_severity = layer.minimum_severity.or(settings.minimum_severity);
            settings.expected_errors = layer.expected_errors.or(settings.expected_errors);
        }
        settings
    }

    pub(super) fn excludes(&self, file: &Path) -> bool {
        self.exclude.as_ref().is_some_and(|patterns| matches(patterns, file))
    }
}

fn matches(patterns: &Gitignore, file: &Path) -> bool {
    patterns.matched_path_or_any_parents(file, false).is_ignore()
}

/// All that is right in `text`, and its faults in the order of the text.
pub(super) fn parse(text: &str) -> (Content, Vec<Fault>) {
    let mut reader = Reader::default();
    let content = match DeTable::parse(text) {
        Ok(table) => reader.content(table.get_ref()),
        Err(error) => {
            reader.fault::<()>(error.span().unwrap_or_default(), error.message().to_owned());
            Content::default()
        }
    };
    reader.faults.sort_by_key(|fault| fault.span.start);
    (content, reader.faults)
}

type Value<'a> = Spanned<DeValue<'a>>;

/// Each method gives `None` for a value that is wrong, and notes why.
#[derive(Default)]
struct Reader {
    faults: Vec<Fault>,
}

impl Reader {
    fn content(&mut self, table: &DeTable<'_>) -> Content {
        let overrides = table.get("overrides").and_then(|it| {
            self.expect(it, it.get_ref().as_array(), "tables that each start with `[[overrides]]`")
        });
        let overrides = overrides.into_iter().flat_map(|list| list.iter());
        Content {
            overrides: overrides.filter_map(|it| self.one_override(it)).collect(),
            exclude: table.get("exclude").and_then(|it| self.patterns(it)),
            top: self.layer(table, &TOP_KEYS),
        }
    }

    fn one_override(&mut self, value: &Value<'_>) -> Option<(Gitignore, Layer)> {
        let table = self.expect(value, value.get_ref().as_table(), "a table")?;
        let layer = self.layer(table, &OVERRIDE_KEYS);
        let Some(files) = table.get("files") else {
            return self.fault(value.span(), "this override lacks `files`".into());
        };
        Some((self.patterns(files)?, layer))
    }

    /// The caller reads `other_keys`.
    fn layer(&mut self, table: &DeTable<'_>, other_keys: &[&'static str]) -> Layer {
        let known = || LAYER_KEYS.iter().chain(other_keys).copied();
        for key in table.keys().filter(|key| !known().any(|it| it == key.get_ref())) {
            self.unknown::<()>("key", key.get_ref(), key.span(), known());
        }
        Layer {
            llvm: table.get("llvm").and_then(|it| self.release(it)),
            severity: table.get("severity").and_then(|it| self.severity(it)).unwrap_or_default(),
            minimum_severity: table.get("minimum-severity").and_then(|it| self.minimum(it)),
            expected_errors: table.get("expected-errors").and_then(|it| self.level(it)),
        }
    }

    fn release(&mut self, value: &Value<'_>) -> Option<u32> {
        let number = value.get_ref().as_integer().filter(|it| it.radix() == 10);
        let number = self.expect(value, number, "a major version of LLVM, such as `19`")?;
        let release = ir::Releases::parse_target(number.as_str());
        release.map_or_else(|why| self.fault(value.span(), why), Some)
    }

    fn severity(&mut self, value: &Value<'_>) -> Option<Vec<(&'static str, Level)>> {
        let table =
            self.expect(value, value.get_ref().as_table(), "a table of diagnostic codes")?;
        let entries = table.iter().filter_map(|(code, level)| {
            let (name, codes) = (code.get_ref(), RULES.iter().map(|rule| rule.code));
            let rule = Rule::named(name).or_else(|| {
                if !LAYER_KEYS.iter().chain(&TOP_KEYS).any(|key| key == name) {
                    return self.unknown("diagnostic code", name, code.span(), codes);
                }
                let why =
                    format!("`{name}` is no diagnostic code; move it above the `severity` table");
                self.fault(code.span(), why)
            });
            Some((rule?.code, self.level(level)?))
        });
        Some(entries.collect())
    }

    fn level(&mut self, value: &Value<'_>) -> Option<Level> {
        let wanted = r#""error", "warning", "info", "hint" or "off""#;
        let written = self.expect(value, value.get_ref().as_str(), wanted)?;
        let level = Level::BY_NAME.into_iter().find(|&(name, _)| name == written);
        let names = Level::BY_NAME.into_iter().map(|(name, _)| name);
        level
            .map(|(_, level)| level)
            .or_else(|| self.unknown("severity", written, value.span(), names))
    }

    fn minimum(&mut self, value: &Value<'_>) -> Option<Level> {
        let level = Some(self.level(value)?).filter(|&level| level != Level::Off);
        self.expect(value, level, r#""error", "warning", "info" or "hint""#)
    }

    fn patterns(&mut self, value: &Value<'_>) -> Option<Gitignore> {
        let list = self.expect(value, value.get_ref().as_array(), "a list of patterns")?;
        let mut builder = GitignoreBuilder::new(".");
        builder.allow_unclosed_class(false);
        for value in list.iter() {
            let Some(pattern) = self.expect(value, value.get_ref().as_str(), "a pattern in quotes")
            else {
                continue;
            };
            if let Err(why) = add_pattern(&mut builder, pattern) {
                self.fault::<()>(value.span(), why);
            }
        }
        builder.build().map_or_else(|error| self.fault(value.span(), error.to_string()), Some)
    }

    fn expect<T>(&mut self, value: &Value<'_>, read: Option<T>, wanted: &str) -> Option<T> {
        read.or_else(|| self.fault(value.span(), format!("expected {wanted}")))
    }

    fn unknown<T>(
        &mut self,
        kind: &str,
        written: &str,
        span: Range<usize>,
        known: impl Iterator<Item = &'static str>,
    ) -> Option<T> {
        // This measure favours a shared start, so `warn` leads to `warning`.
        let likeness = |known: &&str| strsim::jaro_winkler(&written.to_lowercase(), known);
        let nearest = known.max_by(|a, b| likeness(a).total_cmp(&likeness(b))).unwrap_or_default();
        let written = written.escape_debug();
        self.fault(span, format!("unknown {kind} `{written}`; the nearest is `{nearest}`"))
    }

    fn fault<T>(&mut self, span: Range<usize>, message: String) -> Option<T> {
        self.faults.push(Fault { span, message });
        None
    }
}

/// As a line of `.gitignore`, but what would silently match nothing there is refused or made to work.
fn add_pattern(builder: &mut GitignoreBuilder, pattern: &str) -> Result<(), String> {
    let (negation, path) = pattern.split_at(usize::from(pattern.starts_with('!')));
    if path.trim().is_empty() {
        return Err("this pattern is empty".into());
    }
    if path.split('/').any(|name| name == "..") {
        return Err("a pattern cannot leave the folder of `phiscope.toml`".into());
    }
    let line = match path {
        "." | "./" | "/" => format!("{negation}*"),
        _ if path.starts_with("./") => format!("{negation}{}", &path[1..]),
        _ if path.starts_with('#') => format!("{negation}\\{path}"),
        _ => pattern.to_owned(),
    };
    builder.add_line(None, &line).map(|_| ()).map_err(|error| error.to_string())
}
