//! Which LLVM runs, with which flags, and whose fault a failure is.

#[cfg(unix)]
mod needs_llvm {
    use std::fs;
    use std::os::unix::fs::symlink;
    use std::process::Command;

    use test_support::llvm;

    use crate::{pass_in, phiscope, phiscope_in};

    macro_rules! fixture {
        ($name:literal) => {
            include_str!(concat!("../fixtures/toolchains/", $name))
        };
    }

    /// The summary of `instcombine` on `text`, where `opt` is LLVM 14 and `opt-22` is on `PATH` too.
    fn summary_by_default(text: &str) -> String {
        let folder = tempfile::tempdir().unwrap();
        symlink(llvm::tool("opt", 14), folder.path().join("opt")).unwrap();
        symlink(llvm::tool("opt", 22), folder.path().join("opt-22")).unwrap();
        fs::write(folder.path().join("a.ll"), text).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_phiscope"));
        command.args(["pass", "instcombine", "a.ll", "--runs", "1"]).env("PATH", folder.path());
        String::from_utf8(command.current_dir(folder.path()).output().unwrap().stderr).unwrap()
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn plain_opt_is_kept_where_it_reads_the_file() {
        let new = fixture!("default-opt-too-old.ll");
        for (text, start) in [
            (&*new.replace("memory(none)", ""), "instcombine (LLVM 14."),
            (new, "instcombine (LLVM 22."),
            (fixture!("opt14-accepts-ptr.ll"), "instcombine (LLVM 22."),
            // None reads this. The complaint is of the one that gets as far as the mistake.
            (&new.replace("ret i32", "ret i8"), "phiscope: LLVM 22."),
        ] {
            let summary = summary_by_default(text);
            assert!(summary.starts_with(start), "{summary}");
        }
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn a_verdict_adds_no_flag_and_a_pass_says_so() {
        let (text, opt) = (fixture!("opt14-accepts-ptr.ll"), llvm::tool("opt", 14));
        let check = phiscope(&["check", "--opt", opt.to_str().unwrap(), "-"], text);
        assert!(check.status == 1 && check.stdout.contains("LLVM 14."), "{}", check.stdout);
        let pass = pass_in(14, "gvn", text, &[]);
        assert!(pass.status == 0 && pass.stderr.contains("-opaque-pointers"), "{}", pass.stderr);
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn ordinary_compiler_output_gets_a_result() {
        let compile = |level| {
            let flags =
                [level, "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "-xc", "-", "-o-"];
            llvm::run("clang", 22, &flags, fixture!("instcombine-fixpoint.c")).unwrap()
        };
        let run = pass_in(22, "instcombine", &compile("-O2"), &[]);
        assert_eq!(run.status, 0, "{}", run.stderr);

        let optnone = compile("-O0");
        let skipped = pass_in(22, "sroa", &optnone, &[]);
        assert!(
            skipped.stdout == optnone && skipped.stderr.contains("--ignore-optnone"),
            "{}",
            skipped.stderr
        );
        let forced = pass_in(22, "sroa", &optnone, &["--ignore-optnone"]);
        assert!(forced.status == 0 && !forced.stdout.contains("alloca"), "{}", forced.stderr);
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn usage_errors_are_no_crash() {
        let text = fixture!("usage-error.ll");
        for release in [14, 22] {
            for (pipeline, text, argument, advice) in [
                ("loop(licm)", text, "-S", "loop-mssa"),
                ("globaldce,loop(licm)", text, "-S", "LLVM"),
                ("gvn,globaldce", text, "-S", "unknown function pass 'globaldce'"),
                (
                    "instcombine",
                    fixture!("unknown-triple-crash.ll"),
                    "-S",
                    "unrecognized architecture",
                ),
                ("gvn", text, "-enable-pr", "Did you mean"),
                ("gvn", text, "-passes=gvn,", "LLVM"),
                ("gvn", text, "-load-pass-plugin=absent.so", "a plugin failed to load"),
            ] {
                let run = pass_in(release, pipeline, text, &["--opt-argument", argument]);
                let is_named = run.stderr.starts_with(&format!("phiscope: LLVM {release}."));
                assert!(
                    run.status == 2 && is_named && run.stderr.contains(advice),
                    "{pipeline}: {}",
                    run.stderr
                );
            }
        }
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn a_pass_of_the_legacy_manager_is_reached() {
        let text = "declare void @poll()\ndefine void @gc.safepoint_poll() {\n  call void @poll()\n  ret void\n}
define void @f() gc \"statepoint-example\" {\n  ret void\n}\n";
        let run = pass_in(14, "place-safepoints", text, &["--diff"]);
        assert!(run.stdout.contains("+  call void @poll()"), "{}", run.stderr);
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn the_working_directory_does_not_make_a_pass_vary() {
        let (folder, opt) = (tempfile::tempdir().unwrap(), llvm::tool("opt", 22));
        let arguments =
            ["pass", "insert-gcov-profiling", "-", "--runs", "2", "--opt", opt.to_str().unwrap()];
        let run = phiscope_in(
            folder.path(),
            &arguments,
            include_str!("../fixtures/merges/debug-indent.ll"),
        );
        assert!(
            run.stdout.contains("gcda") && run.stderr.contains("same in 2 runs"),
            "{}",
            run.stderr
        );
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn a_step_that_deletes_a_loop_is_named() {
        let text = fixture!("steps-llvm9-deleted-loop.ll");
        for pipeline in ["loop-deletion,instnamer", "loop-deletion"] {
            let run = pass_in(9, pipeline, text, &["--steps", "--format", "json"]);
            let last = run.objects()[0]["steps"].as_array().unwrap().last().cloned().unwrap();
            assert_eq!((&last["pass"], &last["function"]), (&"loop-deletion".into(), &"f".into()));
        }
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn the_inliner_is_not_blamed_for_a_broken_callee() {
        let callee = include_str!("../../docs/examples/checked-preview.ll");
        let caller = "define i32 @caller(i32 %a, i32 %b) {
  %r = call i32 @race(i32 %a, i32 %b) alwaysinline\n  ret i32 %r\n}\n";
        let text = format!("{callee}{caller}");
        let flags = ["--steps", "--function", "caller"];
        let run = pass_in(22, "function(structurizecfg),always-inline", &text, &flags);
        assert!(
            run.status == 1 && run.stderr.contains(", structurizecfg on @race, is the first"),
            "{}",
            run.stderr
        );
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn a_remark_is_on_the_line_that_it_is_about() {
        let call = "  call void @opaque()";
        let text = fixture!("usage-error.ll").replace("  store i32 %square, ptr %p", call);
        let text = format!("{text}declare void @opaque()\n");
        let line = text.lines().position(|line| line == call).unwrap() + 1;
        for flags in [&[][..], &["--function", "f"]] {
            let run = pass_in(22, "loop-vectorize", &text, flags);
            let remark =
                format!("Line {line}, loop-vectorize (analysis): loop not vectorized: call");
            assert!(run.status == 0 && run.stderr.contains(&remark), "{}", run.stderr);
        }
        // The file's own debug information says line 2.
        let text = include_str!("../fixtures/merges/debug-indent.ll")
            .replace("  ret i32 %z", "  call void @g(), !dbg !5\n  ret i32 %z");
        let run = pass_in(
            22,
            "inline",
            &format!("{text}define void @g() {{\n  ret void\n}}\n"),
            &["--format", "json"],
        );
        let remark = &run.objects()[0]["remarks"][0];
        assert_eq!((&remark["kind"], &remark["line"]), (&"passed".into(), &8.into()), "{remark}");
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn two_builds_are_compared() {
        let text = "; kept\ndefine i8 @f(i8 %x) {\n  %a = shl i8 %x, 1\n  %b = add i8 %a, 1\n  ret i8 %b\n}\n";
        let against = |release| {
            pass_in(
                22,
                "instcombine",
                text,
                &["--against", llvm::tool("opt", release).to_str().unwrap()],
            )
        };
        let (old, same) = (against(14), against(22));
        assert!(
            old.stdout.contains("-  %b = or i8 %a, 1\n+  %b = or disjoint i8 %a, 1\n"),
            "{}",
            old.stdout
        );
        assert_eq!((old.status, same.status, &*same.stdout), (0, 0, ""));
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn a_verdict_uses_the_layout_that_opt_used() {
        let text = "define i8 @f(ptr %p) {\n  store i32 16909060, ptr %p\n  %b = load i8, ptr %p\n  ret i8 %b\n}\n";
        let mips = format!("target triple = \"mips-unknown-linux-gnu\"\n{text}");
        for (release, text, argument, byte) in [
            (14, &*mips, "-S", 4),
            (22, &mips, "-S", 1),
            (22, text, "-mtriple=mips", 1),
            (22, &mips, "-mtriple=x86_64", 4),
        ] {
            let run = pass_in(release, "gvn", text, &["--opt-argument", argument]);
            assert!(
                run.status == 0 && run.stdout.contains(&format!("ret i8 {byte}")),
                "{}",
                run.stderr
            );
            assert!(!run.stderr.contains("not checked"), "{}", run.stderr);
        }
    }
}
