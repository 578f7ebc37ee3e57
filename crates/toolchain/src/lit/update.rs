//! Runs LLVM's `update_test_checks.py` on a copy of a test.

use std::fs;
use std::path::{Component, Path, PathBuf};

use super::tools::{Tools, link, scratch, scratch_error};
use crate::{Error, Limits, Opt, Program};

const PLACES: [&str; 2] = ["utils/update_test_checks.py", "llvm/utils/update_test_checks.py"];

pub struct UpdateScript<'a> {
    opt: &'a Opt,
    program: Program,
}

pub struct Updated {
    pub text: String,
    /// The script's warnings, such as why it skipped the test or one of its RUN lines.
    pub warnings: Vec<String>,
}

impl<'a> UpdateScript<'a> {
    /// The script that `choice` names, or else the one of the checkout that holds `test`.
    pub fn find(opt: &'a Opt, choice: Option<&str>, test: &Path) -> Result<Self, Error> {
        let mut places = test.ancestors().flat_map(|folder| PLACES.map(|it| folder.join(it)));
        let program = match choice {
            Some(choice) => (opt.program_named(choice))
                .ok_or_else(|| format!("cannot find the script `{choice}`")),
            None => (places.find(|path| path.is_file()).map(Program::new))
                .ok_or_else(|| "the test is in no checkout of LLVM".into()),
        };
        let how = "No package has update_test_checks.py: it is in llvm/utils of LLVM's sources. \
                   Name it with `--script` or the `phiscope.updateScript` setting.";
        Ok(Self {
            opt,
            program: program.map_err(|why| Error::Unavailable(format!("{why}. {how}")))?,
        })
    }

    /// What the script makes of `text`, which stands for the file at the absolute path `test`. Its
    /// RUN lines read the `neighbors`, which are relative to its folder.
    pub fn run(
        &self,
        test: &Path,
        text: &str,
        neighbors: &[&str],
        limits: &Limits<'_>,
    ) -> Result<Updated, Error> {
        let (tools, mirror) = (Tools::new(self.opt)?, scratch()?);
        let folder = test.parent().unwrap_or(test);
        let place = |path: &Path| {
            let place = mirror.path().join(without_root(path));
            fs::create_dir_all(place.parent().unwrap_or(&place)).map(|()| place)
        };
        let copy = place(test).map_err(scratch_error)?;
        fs::write(&copy, text).map_err(scratch_error)?;
        // Only files are linked, so that no link leads the next one out of the mirror.
        for neighbor in neighbors.iter().map(|it| folder.join(it)).filter(|it| it.is_file()) {
            let place = place(&neighbor).map_err(scratch_error)?;
            if !place.exists() {
                link(&neighbor, &place).map_err(scratch_error)?;
            }
        }
        // The script hands this to a shell, and refuses most other names. PATH has the same opt.
        let opt = self.opt.path().to_string_lossy();
        let is_plain = |it: char| it.is_ascii_alphanumeric() || "/._-".contains(it);
        let name = self.opt.path().file_name().unwrap_or_default().to_string_lossy();
        let is_accepted =
            name == "opt" || name.strip_prefix("opt-").is_some_and(|it| it.parse::<u32>().is_ok());
        let opt = if is_accepted && opt.chars().all(is_plain) { &*opt } else { "opt" };
        let program = (tools.launch(self.program.clone()))
            .folder(copy.parent().unwrap_or(&copy))
            .env("PYTHONUTF8", "1")
            .arguments(["--opt-binary", opt, &as_pattern(test)]);
        let finished = program.run("", limits)?;
        let lines = finished.stderr.lines().filter(|line| !line.trim().is_empty());
        if !finished.status.success() {
            // The frames of a Python traceback say nothing about the test.
            let said = lines.filter(|it| !it.starts_with("  ") && !it.starts_with("Traceback"));
            let said = said.take(20).collect::<Vec<_>>().join("\n");
            let message = format!("update_test_checks.py failed ({})\n{said}", finished.status);
            return Err(Error::Usage {
                engine: self.opt.engine(),
                message: message.trim_end().into(),
            });
        }
        let text = String::from_utf8_lossy(&fs::read(&copy).map_err(scratch_error)?).into_owned();
        let warnings = lines.filter_map(|line| line.strip_prefix("WARNING: "));
        Ok(Updated { text, warnings: warnings.map(Into::into).collect() })
    }
}

/// `path` from its root on, with each `..` resolved.
fn without_root(path: &Path) -> PathBuf {
    let mut relative = PathBuf::new();
    for component in path.components() {
        match component {
            Component::Normal(name) => relative.push(name),
            Component::ParentDir => _ = relative.pop(),
            Component::Prefix(_) | Component::RootDir | Component::CurDir => {}
        }
    }
    relative
}

/// The script takes its arguments for glob patterns.
fn as_pattern(test: &Path) -> String {
    let name = test.file_name().unwrap_or_default().to_string_lossy();
    let escaped = |it: char| if "[*?".contains(it) { format!("[{it}]") } else { it.into() };
    format!("./{}", name.chars().map(escaped).collect::<String>())
}
