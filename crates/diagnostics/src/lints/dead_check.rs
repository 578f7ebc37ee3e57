use std::ops::Range;

use edit::Edit;
use ir::{FileSpan, Module};
use lit::{Check, CheckKind, Command, FileCheck, Test, UnreadKind};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Diagnostic, Fix};

rule! {
    /// A CHECK line of a lit test does not check what it seems to.
    ///
    /// - FileCheck never reads it: the directive is misspelt, its colon is missing, or no RUN line
    ///   uses its prefix. The test passes whatever the line says.
    /// - It cannot match: it uses a variable that no earlier line defines, or it is a label for a
    ///   function that the file does not have.
    /// - A RUN line names a prefix that no line has.
    ///
    /// To switch a line off on purpose, put `COM:` before it.
    ///
    /// ```llvm
    /// ; RUN: opt -passes=instsimplify -S %s | FileCheck %s
    /// define i32 @same(i32 %n) {
    /// ; CHECK-LABEL: @same(
    /// ; CHECK-NEXT ret i32 0
    ///   ret i32 %n
    /// }
    /// ```
    pub(crate) const RULE = warning("dead-check");
}

/// With one of these in its arguments, `opt` may add functions whose names we cannot foresee.
const ADDS_FUNCTIONS: &[&str] = &[
    "coro",
    "renamer",
    "outlin",
    "extract",
    "san",
    "openmp",
    "instr-",
    "instrprof",
    "instrument",
    "prof",
    "gcov",
    "lower",
    "import",
    "rewrite-symbols",
    "devirt",
    "cfi",
    "amdgpu",
    "-load=",
    "plugin",
    "%load",
];

pub(crate) fn check(module: &Module, test: &Test, text: &str) -> Vec<Diagnostic> {
    let checks = test.checks(text);
    let mut all = unread_lines(test, text, &checks);
    let mut runs = test.file_checks();
    runs.retain(|run| run.reads_the_test() && !run.has_unknown_arguments);
    prefixes_without_lines(&runs, &checks, &mut all);
    undefined_variables(&runs, &checks, &mut all);
    labels_without_functions(test, module, &checks, &mut all);
    all
}

fn warning(range: Range<usize>, message: String) -> Diagnostic {
    Diagnostic::new(RULE, range.into(), message)
}

fn unread_lines(test: &Test, text: &str, checks: &[Check<'_>]) -> Vec<Diagnostic> {
    let mut all = Vec::new();
    let mut by_prefix: FxHashMap<&str, (usize, usize)> = FxHashMap::default();
    for unread in test.unread_lines(text, checks) {
        let written = text[unread.range.clone()].trim_end_matches(':');
        let (cause, mended) = match unread.kind {
            UnreadKind::Misspelt { intended } => {
                (format!("`{written}` is no directive; did you mean `{intended}`?"), intended)
            }
            UnreadKind::MissingColon { name } => {
                (format!("`{name}` needs a colon right after it"), name.to_owned())
            }
            UnreadKind::UnusedPrefix { prefix } => {
                let (_, count) = by_prefix.entry(prefix).or_insert_with(|| {
                    all.push(warning(unread.range, String::new()));
                    (all.len() - 1, 0)
                });
                *count += 1;
                continue;
            }
        };
        // The line may fail once it runs, so no fix is exact.
        let edit = Edit { span: FileSpan::from(unread.range.clone()), text: format!("{mended}:") };
        let mut diagnostic = warning(unread.range, format!("this line never runs: {cause}"));
        diagnostic.fix(Fix::guess(format!("Change to `{mended}:`"), vec![edit]));
        all.push(diagnostic);
    }
    for (prefix, (index, count)) in by_prefix {
        let lines = match count - 1 {
            0 => "this line never runs".into(),
            others => format!("this line and {others} more never run"),
        };
        all[index].message = format!("{lines}: no RUN line uses the prefix `{prefix}`");
    }
    all
}

fn prefixes_without_lines(runs: &[FileCheck], checks: &[Check<'_>], all: &mut Vec<Diagnostic>) {
    let mut known: FxHashSet<_> = checks.iter().map(|check| check.prefix).collect();
    for run in runs {
        let is_default = run.prefixes[0].range == run.program.range;
        let is_allowed = is_default && run.has_implicit_checks
            || run.allows_unused_prefixes && checks.iter().any(|check| run.reads(check));
        for prefix in run.prefixes.iter().filter(|it| !is_allowed && known.insert(&it.text)) {
            let message = format!("no line has the prefix `{}`", prefix.text);
            all.push(warning(prefix.range.clone(), message));
        }
    }
}

fn undefined_variables(runs: &[FileCheck], checks: &[Check<'_>], all: &mut Vec<Diagnostic>) {
    let mut reported = FxHashSet::default();
    for run in runs {
        let mut names: FxHashSet<_> = run.variables.iter().map(String::as_str).collect();
        let undefined = run.bindings(checks).into_iter().filter(|it| it.definition.is_none());
        for variable in undefined.map(|binding| binding.variable) {
            if names.insert(variable.name) && reported.insert(variable.range.start) {
                let prefixes: Vec<_> = run.prefixes.iter().map(|it| it.text.as_str()).collect();
                let (name, prefixes) = (variable.name, prefixes.join("` or `"));
                let message = format!("no earlier `{prefixes}` line defines the variable `{name}`");
                all.push(warning(variable.range, message));
            }
        }
    }
}

fn labels_without_functions(
    test: &Test,
    module: &Module,
    checks: &[Check<'_>],
    all: &mut Vec<Diagnostic>,
) {
    // Only where `opt` alone stands between the file and FileCheck are the output's names known.
    let keeps_names = |opt: &Command| {
        let may_add =
            |word: &str| word == "-load" || ADDS_FUNCTIONS.iter().any(|it| word.contains(it));
        opt.tool() == "opt"
            && opt.reads("%s")
            && !opt.arguments().iter().any(|it| may_add(&it.text))
    };
    let pipelines = test.runs.iter().flat_map(|run| &run.pipelines);
    let runs = pipelines.filter_map(|pipeline| match &pipeline[..] {
        [opt, last] if keeps_names(opt) => FileCheck::read(last).filter(FileCheck::reads_the_test),
        _ => None,
    });
    let runs: Vec<_> = runs.collect();
    let is_read =
        |it: &&Check<'_>| it.kind == CheckKind::Label && runs.iter().any(|run| run.reads(it));
    let mut labels = checks.iter().filter(is_read).peekable();
    if labels.peek().is_none() {
        return;
    }
    let mut names: Vec<_> = module.globals().map(|global| global.name.as_str()).collect();
    names.sort_unstable();
    // The default pipelines split coroutines.
    let has_coroutines = module
        .globals()
        .any(|it| it.name.intrinsic().is_some_and(|it| it.family() == ir::Family::Coroutine));
    for label in labels.filter(|_| !has_coroutines) {
        let Some((name, range)) = label.function() else { continue };
        // A pattern that stops inside a name matches any name that starts so.
        let is_whole = label.slice(range.end..label.range.end).starts_with(['(', '"']);
        let next = names.get(names.partition_point(|known| *known < name));
        let exists =
            next.is_some_and(|it| if is_whole { *it == name } else { it.starts_with(name) });
        let may_be_made = name.contains(['.', '$', '\\'])
            || name.starts_with("__")
            || name.starts_with(|first: char| first.is_ascii_digit());
        if !exists && !may_be_made {
            all.push(warning(range, format!("this label cannot match: the file has no `@{name}`")));
        }
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::{check, check_fix};

    #[test]
    fn reports_lines_that_never_run() {
        check(
            r"
; RUN: opt -S %s | FileCheck %s --check-prefixes=CHECK,NONE
;                                                      ^^^^ warning: no line has the prefix `NONE`
; CHECK: a
; CHEKC-NEXT: b
; ^^^^^^^^^^^ warning: this line never runs: `CHEKC-NEXT` is no directive; did you mean `CHECK-NEXT`?
; CHECK-NOT c
; ^^^^^^^^^ warning: this line never runs: `CHECK-NOT` needs a colon right after it
; OLD: d
; ^^^^ warning: this line and 1 more never run: no RUN line uses the prefix `OLD`
; OLD-NEXT: e
; phiscope: allow(dead-check)
; LATER-NEXT: f",
        );
    }

    #[test]
    fn reports_lines_that_cannot_match() {
        check(
            r"
; RUN: opt -passes=dce -S %s | FileCheck %s -DSIZE=4
; CHECK-LABEL: @first(
;               ^^^^^ warning: this label cannot match: the file has no `@first`
; CHECK: [[A:%.*]] = add i32 [[SIZE]], [[B]]
;                                        ^ warning: no earlier `CHECK` line defines the variable `B`
; CHECK: [[A]] [[B]]
; CHECK-LABEL: @first_
; CHECK-LABEL: @first_one.cold.1(
declare void @first_one()",
        );
    }

    #[test]
    fn allows_what_the_run_line_allows() {
        check(
            r"
; RUN: opt -S %s | FileCheck %s --implicit-check-not=add
; RUN: opt -S %s | FileCheck %s --allow-unused-prefixes --check-prefixes=A,B,C
; RUN: opt -passes=metarenamer -S %s | FileCheck %s --check-prefix=RENAMED
; A: a
; RENAMED-LABEL: @foo(",
        );
    }

    #[test]
    fn mends_a_directive() {
        check_fix(
            "; RUN: FileCheck %s\n; CHECK: a\n; CHECK_NEXT: b\n; CHECK-NOT : c",
            expect![[r#"
                Change to `CHECK-NEXT:` (a guess)
                |; CHECK-NEXT: b
                Change to `CHECK-NOT:` (a guess)
                |; CHECK-NOT: c
            "#]],
        );
    }
}
