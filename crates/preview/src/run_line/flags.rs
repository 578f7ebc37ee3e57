//! Which arguments of a RUN line reach `opt`: only those that cannot name a program or a file. The
//! `--help-hidden` of that `opt` says what each flag takes.

use rustc_hash::FxHashMap;
use toolchain::{PassInfo, Stage};

/// Their values are free text, but only choose the target or the analyses.
const TARGET_AND_ANALYSES: &[&str] = &[
    "mtriple",
    "march",
    "mcpu",
    "mtune",
    "mattr",
    "target-abi",
    "data-layout",
    "default-data-layout",
    "aa-pipeline",
    "disable-builtin",
    "enable-builtin",
];
/// They say where the output goes, which a preview decides for itself.
const OUTPUT: &[&str] = &["S", "f", "o", "q", "quiet", "disable-output"];
/// With one of these, `opt` prints something other than the module as text.
const OTHER_OUTPUT: &[&str] = &[
    "analyze",
    "thinlto-bc",
    "thinlto-split-lto-unit",
    "module-summary",
    "module-hash",
    "print-passes",
    "print-pipeline-passes",
    "version",
];
/// With one of these words in its name or value, a flag writes a file or starts a program.
const WORDS_WITH_EFFECTS: &[&str] = &[
    "dot",
    "view",
    "show",
    "dump",
    "export",
    "import",
    "trace",
    "temps",
    "diff",
    "cdiff",
    "help",
    "interactive",
];
/// Passes that read or write a file, or start a viewer.
const PASSES_WITH_EFFECTS: &[&str] = &[
    "dot-",
    "view-",
    "-dot",
    "gcov",
    "pgo-instr-use",
    "sample-profile",
    "memprof-use",
    "file",
    "function-import",
    "extract-blocks",
    "rewrite-symbols",
    "inliner-ml",
    "polly-show",
    "polly-export",
    "polly-import",
    "polly-dump",
];
/// How `--help` calls the values that are numbers.
const NUMBERS: &[&str] = &["int", "uint", "long", "ulong", "number", "N", "n", "x", "seed"];
/// Before `opt` has been asked, a flag that starts so is taken for an option, not for a pass.
const OPTION_STARTS: &[&str] =
    &["enable-", "disable-", "debug", "verify", "preserve-", "pass-", "opaque-", "time-", "stats"];
/// The last release that runs `opt -NAME` without `-enable-new-pm=0`.
const LAST_RELEASE_WITH_PASS_FLAGS: u32 = 15;

/// The name of `-name` or `--name=value`, and the value.
fn split(argument: &str) -> Option<(&str, Option<&str>)> {
    let flag = argument.strip_prefix('-')?.trim_start_matches('-');
    let (name, value) = flag.split_once('=').map_or((flag, None), |it| (it.0, Some(it.1)));
    (!name.is_empty()).then_some((name, value))
}

fn explicit_pipeline(arguments: &[String]) -> Option<String> {
    let pipeline = |index: usize| match split(&arguments[index])? {
        ("passes" | "p", value) => value.or(arguments.get(index + 1).map(String::as_str)),
        _ => None,
    };
    (0..arguments.len()).filter_map(pipeline).next_back().map(|it| it.replace(' ', ""))
}

fn has_effects(pass: &str) -> bool {
    PASSES_WITH_EFFECTS.iter().any(|part| pass.replace("profile-peeling", "").contains(part))
}

fn is_level(name: &str) -> bool {
    matches!(name, "O0" | "O1" | "O2" | "O3" | "Os" | "Oz")
}

/// Whether the next word is this flag's file, and not the input.
pub(super) fn names_a_file(argument: &str) -> bool {
    const ENDS: [&str; 6] = ["file", "output", "summary", "load", "plugin", "path"];
    split(argument).is_some_and(|(name, value)| {
        let takes_one = name == "o" || ENDS.iter().any(|end| name.ends_with(end));
        value.is_none() && takes_one && !matches!(name, "disable-output" | "module-summary")
    })
}

pub(super) fn has_harmless_pipeline(arguments: &[String]) -> bool {
    let pipeline = explicit_pipeline(arguments).unwrap_or_default();
    pipeline.chars().all(|it| it.is_ascii_alphanumeric() || "-_,()<>;=".contains(it))
        && !toolchain::pass_names(&pipeline).any(has_effects)
}

/// The pipeline, or in the old syntax the flags that may be passes. `None` if there is neither.
pub(super) fn title(arguments: &[String]) -> Option<String> {
    let may_be_pass = |argument: &&String| {
        split(argument).is_some_and(|(name, value)| {
            value.is_none()
                && ![OUTPUT, OTHER_OUTPUT, TARGET_AND_ANALYSES].iter().any(|it| it.contains(&name))
                && !OPTION_STARTS.iter().any(|start| name.starts_with(start))
                && !names_a_file(argument)
                && !has_effects(name)
        })
    };
    let flags = || arguments.iter().filter(may_be_pass).cloned().collect::<Vec<_>>().join(" ");
    Some(explicit_pipeline(arguments).unwrap_or_else(flags)).filter(|title| !title.is_empty())
}

/// The flags and passes of one `opt`.
pub(super) struct Known<'a> {
    release: u32,
    flags: FxHashMap<&'a str, Flag<'a>>,
    passes: &'a [PassInfo],
}

#[derive(Default)]
struct Flag<'a> {
    /// Such as `uint` or `filename`. A flag without one is a boolean.
    value_name: Option<&'a str>,
    is_value_optional: bool,
    listed_values: Vec<&'a str>,
    /// Whether it is a pass or an analysis in the old syntax.
    is_pass: bool,
}

impl<'a> Known<'a> {
    pub(super) fn new(release: u32, help: &'a str, passes: &'a [PassInfo]) -> Self {
        let mut flags: FxHashMap<&str, Flag<'_>> = FxHashMap::default();
        let (mut last, mut lists_passes) = ("", false);
        for line in help.lines() {
            let entry = line.split(" - ").next().unwrap_or(line).trim();
            if let Some(value) = entry.strip_prefix('=') {
                flags.entry(last).or_default().listed_values.push(value);
                continue;
            }
            if !line.starts_with("    ") {
                lists_passes = entry.starts_with("Optimizations available");
            }
            let Some(entry) = entry.strip_prefix('-').map(|it| it.trim_start_matches('-')) else {
                continue;
            };
            let (name, rest) = entry.split_at(entry.find(['=', '[', ' ']).unwrap_or(entry.len()));
            let value_name = rest.split_once('<').map(|it| it.1.trim_end_matches(['>', ']']));
            // An option whose value may be left out can be listed twice, without and with it.
            let is_value_optional = rest.starts_with('[') || last == name;
            let flag =
                Flag { value_name, is_value_optional, is_pass: lists_passes, ..Flag::default() };
            flags.insert(name, flag);
            last = name;
        }
        Self { release, flags, passes }
    }

    /// What `opt` is given of `arguments`, and whether that runs a pass. The rest, but for input and
    /// output, is added to `left_out`.
    pub(super) fn stage(&self, arguments: &[String], left_out: &mut Vec<String>) -> (Stage, bool) {
        let explicit = explicit_pipeline(arguments);
        // Each with the name of the pass that it stands for in the old syntax, if it does.
        let mut kept: Vec<(String, Option<&str>)> = Vec::new();
        let mut arguments = arguments.iter();
        while let Some(argument) = arguments.next() {
            let Some((name, mut value)) = split(argument) else {
                let is_input = argument == "-"
                    || !argument.starts_with(['@', '$', '%'])
                    || ["%s", "%t", "%T"].iter().any(|it| argument.starts_with(it));
                left_out.extend((!is_input).then(|| argument.clone()));
                continue;
            };
            let flag = self.flags.get(name);
            let takes_value = flag.map_or(names_a_file(argument) || name == "p", |it| {
                it.value_name.is_some() && !it.is_value_optional
            });
            if value.is_none() && takes_value {
                value = arguments.next().map(String::as_str);
            }
            let written = value.map_or(format!("-{name}"), |value| format!("-{name}={value}"));
            let is_option = flag.is_some_and(|it| !it.is_pass) && !is_level(name);
            let may_be_pass = value.is_none() && !is_option && !has_effects(name);
            if OUTPUT.contains(&name) || matches!(name, "passes" | "p") {
                continue;
            } else if may_be_pass
                && (flag.is_some() || explicit.is_none() && self.pass(name).is_some())
            {
                kept.push((written, Some(name)));
            } else if is_option && flag.is_some_and(|flag| flag.is_harmless(name, value)) {
                kept.push((written, None));
            } else if !left_out.contains(&written) {
                left_out.push(written);
            }
        }
        let passes: Vec<_> = kept.iter().filter_map(|(_, pass)| *pass).collect();
        let runs_a_pass = explicit.is_some() || !passes.is_empty();
        let takes_pass_flags = self.release <= LAST_RELEASE_WITH_PASS_FLAGS
            || kept
                .iter()
                .any(|(flag, _)| matches!(&**flag, "-enable-new-pm=0" | "-enable-new-pm=false"));
        let is_verbatim = takes_pass_flags && passes.iter().all(|it| self.flags.contains_key(it));
        let translated =
            if is_verbatim || explicit.is_some() { None } else { self.pipeline(&passes) };
        kept.retain(|(_, pass)| pass.is_none() || translated.is_none());
        let flags = kept.into_iter().map(|(flag, _)| flag).collect();
        (Stage { pipeline: explicit.or(translated).unwrap_or_default(), flags }, runs_a_pass)
    }

    /// Hyphens have come and gone in the names of passes.
    fn pass(&self, name: &str) -> Option<&PassInfo> {
        let is_alike = |it: &&PassInfo| it.name.replace('-', "") == name.replace('-', "");
        self.passes.iter().find(|it| it.name == name).or_else(|| self.passes.iter().find(is_alike))
    }

    /// The passes of the old syntax as `-passes=` takes them, which is each inside its manager.
    /// `None` if one is a pass of the code generator, which only the old syntax reaches.
    fn pipeline(&self, names: &[&str]) -> Option<String> {
        // The new manager runs the alias analyses unasked.
        let is_analysis = |name: &str| name.ends_with("aa") || name == "scoped-noalias";
        let kind_and_name = |&name: &&str| match is_level(name) {
            true => Some(("Module", format!("default<{name}>"))),
            false => self
                .pass(name)
                .map(|it| (it.description.split(' ').next().unwrap_or_default(), it.name.clone())),
        };
        let passes = names.iter().filter(|name| !is_analysis(name)).map(kind_and_name);
        let passes: Vec<_> = passes.collect::<Option<_>>()?;
        let spans_functions = passes.iter().any(|(kind, _)| matches!(*kind, "Module" | "CGSCC"));
        let nested = |(kind, name): &(&str, String)| {
            let in_function =
                |it: String| if spans_functions { format!("function({it})") } else { it };
            match *kind {
                _ if passes.len() == 1 => name.clone(),
                "CGSCC" => format!("cgscc({name})"),
                "Function" => in_function(name.clone()),
                "Loop" | "LoopNest" if name.ends_with("licm") => {
                    in_function(format!("loop-mssa({name})"))
                }
                "Loop" | "LoopNest" => in_function(format!("loop({name})")),
                _ => name.clone(),
            }
        };
        (!passes.is_empty()).then(|| passes.iter().map(nested).collect::<Vec<_>>().join(","))
    }
}

impl Flag<'_> {
    fn is_harmless(&self, name: &str, value: Option<&str>) -> bool {
        let mut words = name.split('-').chain(value.unwrap_or_default().split('-'));
        if TARGET_AND_ANALYSES.contains(&name) {
            return !value.unwrap_or_default().contains(['%', '$']);
        } else if OTHER_OUTPUT.contains(&name) || words.any(|it| WORDS_WITH_EFFECTS.contains(&it)) {
            return false;
        }
        let Some(value) = value else { return self.value_name.is_none() || self.is_value_optional };
        let is_boolean = matches!(&*value.to_lowercase(), "true" | "false" | "0" | "1");
        let is_number = |it: &str| {
            it.parse::<f64>().is_ok()
                || it.strip_prefix("0x").is_some_and(|it| u64::from_str_radix(it, 16).is_ok())
        };
        match self.value_name {
            _ if !self.listed_values.is_empty() => {
                value.split(',').all(|it| self.listed_values.contains(&it))
            }
            None | Some("value") => is_boolean,
            Some(kind) => NUMBERS.contains(&kind) && value.split(',').all(is_number),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HELP: &str = "\
General options:
  --O2                    - A level
  -S                      - Text
  Optimizations available
      --codegenprepare    - Old
      --gvn               - Old
      --dot-cfg           - Old
  --enable-pre            - A boolean
  --hoist-common-insts    - A boolean
  --limit=<uint>          - A number
  --load=<pluginfilename> - A program
  --log=<string>          - A file
  --mode=<value>          - Listed
    =fast                 -   One
    =dot-cfg              -   Another
  --mtriple=<string>      - The target
  -o <filename>           - The output
  --view-graph            - A viewer";

    /// The pipeline, the flags, and what is left out.
    fn stage(release: u32, line: &str) -> [String; 3] {
        let kinds = [("gvn", "Function"), ("licm", "Loop"), ("function-attrs", "CGSCC")];
        let passes = kinds.map(|(name, kind)| PassInfo {
            name: name.into(),
            description: format!("{kind} pass"),
            is_legacy: false,
        });
        let arguments: Vec<_> = line.split(' ').map(String::from).collect();
        let mut left_out = Vec::new();
        let (stage, _) = Known::new(release, HELP, &passes).stage(&arguments, &mut left_out);
        [stage.pipeline, stage.flags.join(" "), left_out.join(" ")]
    }

    #[test]
    fn passes_on_what_names_no_file() {
        let flags =
            "-enable-pre=false -hoist-common-insts -limit=4 -mode=fast -mtriple=arm-none-eabi";
        let line = "-passes=gvn -S %s -o %t --enable-pre=false -hoist-common-insts -limit 4 -mode=fast -mtriple arm-none-eabi";
        assert_eq!(stage(22, line), ["gvn", flags, ""]);
    }

    #[test]
    fn leaves_out_the_rest_and_says_so() {
        let rest = "-load=x.so -log=1 -limit=x -mode=dot-cfg -mode=x -view-graph -dot-cfg -unknown @more %loadplugin";
        assert_eq!(stage(22, &format!("-p gvn {rest}")), ["gvn", "", rest]);
        assert_eq!(stage(22, "-load x.so -gvn"), ["gvn", "", "-load=x.so"]);
    }

    #[test]
    fn tells_passes_from_options_in_the_old_syntax() {
        assert_eq!(stage(22, "-gvn -hoist-common-insts"), ["gvn", "-hoist-common-insts", ""]);
        assert_eq!(stage(14, "-gvn -hoist-common-insts"), ["", "-gvn -hoist-common-insts", ""]);
        assert_eq!(stage(22, "-licm -gvn")[0], "loop-mssa(licm),gvn");
        assert_eq!(
            stage(22, "-gvn -functionattrs -O2")[0],
            "function(gvn),cgscc(function-attrs),default<O2>"
        );
        assert_eq!(stage(17, "-codegenprepare"), ["", "-codegenprepare", ""]);
    }
}
