//! What a test's own `; RUN: opt …` lines run. No shell reads them, and nothing in them can make
//! `opt` start a program or touch a file: see [`flags`].

mod flags;

use db::Document;
use ir::FileSpan;
use lit::{Command, Test};
use rustc_hash::FxHashMap;
use toolchain::{Error, Limits, Opt, OptSettings, Stage};

use crate::PassRequest;

/// A `RUN` line that runs passes on the test.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RunLine {
    /// Its first line.
    pub span: FileSpan,
    /// Its passes, as the line spells them.
    pub title: String,
    chain: Chain,
}

/// The runs of `opt` that have led from the test to some text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Chain {
    /// The `split-file` part that it starts from.
    part: Option<String>,
    /// The arguments of each.
    commands: Vec<Vec<String>>,
    /// The releases in names such as `opt-22`.
    releases: Vec<u32>,
}

/// What of a [`RunLine`] one LLVM will run.
#[derive(Clone, Debug)]
pub struct RunPlan {
    title: String,
    part: Option<String>,
    stages: Vec<Stage>,
    left_out: Vec<String>,
}

/// These hand a module on as it is.
const CONVERTERS: [&str; 3] = ["cat", "llvm-as", "llvm-dis"];
/// Each line can add to the chain of the one before, and each keeps a copy.
const MOST_STAGES: usize = 32;

pub fn run_lines(document: &Document) -> Vec<RunLine> {
    if !lit::is_test(&document.head()) {
        return Vec::new();
    }
    let text = document.text();
    let parts = lit::parts(&text);
    let mut files = FxHashMap::from_iter([("%s".to_owned(), Chain::default())]);
    let mut lines = Vec::new();
    for run in Test::read(&text).runs {
        let mut longest: Option<Chain> = None;
        for pipeline in &run.pipelines {
            let mut piped = None;
            for (index, command) in pipeline.iter().enumerate() {
                let input = match input_of(command) {
                    None if index == 0 => Some(Chain::default()),
                    None => piped.take(),
                    Some(file) => files.get(file).cloned().or_else(|| {
                        let part = parts.iter().find(|it| file.rsplit('/').next() == Some(it.name));
                        part.map(|it| Chain { part: Some(it.name.into()), ..Chain::default() })
                    }),
                };
                piped = input.and_then(|chain| chain.through(command));
                if command.tool() == "opt" && piped.as_ref().is_some_and(Chain::ends_in_a_pass) {
                    longest.clone_from(&piped);
                }
                match (output_of(command), &piped) {
                    (Some(file), Some(chain)) => _ = files.insert(file.into(), chain.clone()),
                    (Some(file), None) => _ = files.remove(file),
                    (None, _) => {}
                }
            }
        }
        lines.extend(longest.map(|chain| {
            let titles = chain.commands.iter().filter_map(|it| flags::title(it));
            let title = titles.collect::<Vec<_>>().join(" | ");
            RunLine { span: run.lines[0].clone().into(), title, chain }
        }));
    }
    lines
}

/// The file that a command reads its module from, if not from a pipe.
fn input_of(command: &Command) -> Option<&str> {
    let words: Vec<_> = command.arguments().iter().map(|word| word.text.as_str()).collect();
    let is_input = |&(index, word): &(usize, &&str)| {
        let is_value = index > 0 && flags::names_a_file(words[index - 1]);
        let is_file = ["%s", "%S", "%p", "%t", "%T"].iter().any(|it| word.starts_with(it))
            || !word.starts_with('-') && (word.ends_with(".ll") || word.ends_with(".bc"));
        is_file && !is_value
    };
    let named = words.iter().enumerate().filter(is_input).map(|(_, word)| *word);
    let inputs: Vec<_> = named.chain(command.input().map(|word| &*word.text)).collect();
    inputs.iter().find(|it| **it == "%s").or(inputs.last()).copied()
}

fn output_of(command: &Command) -> Option<&str> {
    let arguments = command.arguments();
    let separate = arguments.windows(2).find(|pair| pair[0].text == "-o").map(|it| &*it[1].text);
    let joined = || arguments.iter().find_map(|word| word.text.strip_prefix("-o="));
    separate.or_else(joined).filter(|it| *it != "-").or(command.output().map(|word| &*word.text))
}

impl Chain {
    /// `None` once a tool has changed the module in a way that no preview can follow.
    fn through(mut self, command: &Command) -> Option<Self> {
        if command.tool() == "opt" {
            let arguments: Vec<_> = command.arguments().iter().map(|it| it.text.clone()).collect();
            if !flags::has_harmless_pipeline(&arguments) || self.commands.len() == MOST_STAGES {
                return None;
            }
            self.commands.push(arguments);
            self.releases.extend(command.release());
            self.releases.dedup();
        } else if !CONVERTERS.contains(&command.tool()) {
            return None;
        }
        Some(self)
    }

    fn ends_in_a_pass(&self) -> bool {
        self.commands.last().is_some_and(|arguments| flags::title(arguments).is_some())
    }
}

impl RunLine {
    /// The `opt` of the release that the line names, such as `opt-22`; else the file's usual one.
    pub fn opt(
        &self,
        document: &Document,
        settings: &OptSettings,
        limits: &Limits<'_>,
    ) -> Result<Opt, Error> {
        match self.chain.releases[..] {
            [] => crate::opt_for(document, None, settings, limits),
            [release] => match settings.find() {
                Ok(opt) if opt.release() == release => Ok(opt),
                _ => OptSettings { opt: Some(format!("opt-{release}")), ..settings.clone() }.find(),
            },
            _ => Err(Error::Refused("the line runs several LLVMs, and a preview runs one".into())),
        }
    }

    /// Asks `opt` which of the line's words are passes, and which are flags that it may be given.
    pub fn plan(&self, opt: &Opt, limits: &Limits<'_>) -> Result<RunPlan, Error> {
        let known = flags::Known::new(opt.release(), opt.help(limits)?, opt.passes(limits)?);
        let (mut stages, mut left_out, mut has_pass) = (Vec::new(), Vec::new(), false);
        for arguments in &self.chain.commands {
            let (stage, runs_a_pass) = known.stage(arguments, &mut left_out);
            has_pass |= runs_a_pass;
            stages.extend((runs_a_pass || !stage.flags.is_empty()).then_some(stage));
        }
        if !has_pass {
            let (engine, title) = (opt.engine(), &self.title);
            let message = format!("`{title}` names no pass that it has and that a preview may run");
            return Err(Error::Usage { engine, message });
        }
        Ok(RunPlan { title: self.title.clone(), part: self.chain.part.clone(), stages, left_out })
    }
}

impl RunPlan {
    /// It still needs the `opt` that the plan was made for.
    pub fn request<'a>(&'a self, limits: Limits<'a>) -> PassRequest<'a> {
        PassRequest {
            stages: &self.stages,
            left_out: &self.left_out,
            part: self.part.as_deref(),
            ..PassRequest::new(&self.title, limits)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(text: &str) -> Vec<RunLine> {
        run_lines(&Document::new(text.into()))
    }

    #[track_caller]
    fn check(text: &str, expected: &[&str]) {
        assert_eq!(lines(text).iter().map(|line| &line.title).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn reads_both_syntaxes() {
        check(
            "; RUN: opt -S -passes='loop(licm),gvn<no-pre;load-pre>' %s | FileCheck %s",
            &["loop(licm),gvn<no-pre;load-pre>"],
        );
        check(";; RUN: not --crash opt %s 2>&1 -p \"default<O2>\"", &["default<O2>"]);
        check("; RUN: opt < %s -gvn -enable-pre -O1 -S -o - | FileCheck -v", &["-gvn -O1"]);
        check("; RUN: opt %s \\\n; RUN:   --passes=sroa\n; RUN: opt -p dce", &["sroa", "dce"]);
    }

    #[test]
    fn follows_the_module_through_pipes_and_files() {
        check("; RUN: llvm-as < %s | opt -p sroa | opt-22 -p gvn | llvm-dis", &["sroa | gvn"]);
        check("; RUN: opt -p sroa %s -o %t\n; RUN: opt -p gvn < %t", &["sroa", "sroa | gvn"]);
        assert_eq!(lines("; RUN: opt -p a %s | opt-22 -p b")[0].chain.releases, [22]);
        let split =
            lines("; RUN: split-file %s %t\n; RUN: opt -p dce %t/b.ll\n;--- a.ll\n;--- b.ll");
        assert_eq!(split[0].chain.part.as_deref(), Some("b.ll"));
    }

    #[test]
    fn skips_lines_that_run_no_pass_on_the_test() {
        check("; RUN: llc -O2 %s\n; RUN: my-opt -gvn\n; RUN: opt -S %s | llc -O2\n; opt -gvn", &[]);
        check("; RUN: opt -p dce %S/Inputs/other.ll\n; RUN: llvm-link %s %s | opt -p dce", &[]);
        check("; RUN: llvm-extract %s -o %t\n; RUN: opt -p dce %t", &[]);
    }

    #[test]
    fn takes_no_pipeline_that_writes_or_runs() {
        for pipeline in
            ["$(touch x)", "`id`", "dce,dot-cfg", "view-cfg", "memprof-use<profile-filename=x>"]
        {
            check(&format!("; RUN: opt '-passes={pipeline}'"), &[]);
        }
    }
}
