//! Lit tests that may hold invalid IR on purpose, where a fix could make a passing test fail.

use lit::{Command, RunLine, Test};

/// The tools that fail on invalid IR, unless they are told not to verify it.
const VERIFYING_TOOLS: [&str; 5] = ["opt", "llc", "llc_dwarf", "lli", "llvm-as"];

/// Whether `text` is a lit test that may want or tolerate invalid IR. It errs towards yes.
pub fn may_need_its_errors(text: &str) -> bool {
    let test = Test::read(text);
    // The parsed commands do not tell `|&`, which pipes standard error, from `|`.
    let pipes_stderr =
        |line: &str| line.contains("|&") && (line.contains("RUN:") || line.contains("DEFINE:"));
    // Before `||`, `;` or `&`, a command can fail without failing its line.
    let has_several_pipelines = |run: &RunLine| run.pipelines.len() > 1;
    !test.runs.is_empty()
        && (test.expects_failure()
            || test.has_unknown_commands()
            || !test.commands().any(|it| VERIFYING_TOOLS.contains(&it.tool()))
            || test.runs.iter().any(has_several_pipelines)
            || test.commands().any(may_tolerate_errors)
            || text.lines().any(pipes_stderr))
}

fn may_tolerate_errors(command: &Command) -> bool {
    let skips_verifier = |option: &str| {
        option.starts_with('-')
            && option.contains("verif")
            && ["disable", "no-", "=0", "=false"].iter().any(|it| option.contains(it))
    };
    let redirects_stderr = |operator: &str| operator.starts_with('2') || operator.contains('&');
    // `set +e` and `set +o pipefail` let later commands fail, and a shell hides what it runs.
    matches!(command.tool(), "set" | "sh" | "bash")
        || command.arguments().iter().any(|it| skips_verifier(&it.text))
        || command.redirects.iter().any(|it| redirects_stderr(&it.operator))
}

#[cfg(test)]
mod tests {
    use db::Document;

    fn exact_fixes(head: &str) -> usize {
        let document = Document::new(format!(
            "{head}\ndefine i8 @f(ptr %p) {{\na:\n  br label %b\nb:\n  store i8 1, ptr %p\n  \
             %q = phi i8 [ 3, %a ]\n  ret i8 %q\n}}\n"
        ));
        let found = crate::check(&document);
        assert!(found.iter().any(|it| it.is_error() && !it.fixes.is_empty()), "{head}");
        crate::exact_edits(&document, &found).0
    }

    #[test]
    fn a_test_that_may_need_its_error_keeps_it() {
        for run in [
            "not llvm-as %s",
            "opt -disable-verify -S %s | FileCheck %s",
            "llc \\\n; RUN: --disable-verify=true %s",
            "llvm-as %s -o /dev/null 2> %t || true\n; RUN: grep PHI %t",
            "llvm-as %s||true",
            "llvm-as %s; test $? = 1",
            "opt %s 2>&1 | FileCheck %s",
            "opt %s 2>> %t",
            "opt %s &> %t",
            "opt %s >& %t",
            "opt %s |& FileCheck %s",
            "set +o pipefail\n; RUN: opt %s | count 0",
            "bash -c 'opt %s || true'",
            "llvm-diff %s %s",
            "%{from-the-suite} %s",
            "rm -f %t\n; DEFINE: %{try} = opt %s || true\n; RUN: %{try}",
        ] {
            assert_eq!(exact_fixes(&format!("; RUN: {run}")), 0, "{run}");
        }
    }

    #[test]
    fn an_error_that_fails_the_test_is_fixed() {
        for head in [
            "; no test: opt -disable-verify || true",
            "; RUN: llvm-as %s",
            "; RUN: opt -passes=verify -disable-output %s",
            "; RUN: llc -verify-machineinstrs < %s > %t",
            "; RUN: opt -S %s | not grep 'a || b'",
        ] {
            assert_eq!(exact_fixes(head), 1, "{head}");
        }
    }
}
