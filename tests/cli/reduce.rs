//! `reduce`, on faults that LLVM really has.

mod needs_llvm {
    use std::fs;

    use serde_json::Value;
    use test_support::llvm;

    use crate::{Run, pass_in, phiscope};

    /// `dse` of LLVM 22 folds the volatile store into the one before it.
    const VOLATILE: &str = "\
define i32 @arm(ptr %control, i32 %unused) {
  %noise = mul i32 %unused, 3
  store i32 4096, ptr %control, align 4
  store volatile i8 5, ptr %control, align 4
  ret i32 %noise
}
";
    const STALE_PHI: &str = include_str!("../fixtures/verdicts/irreducible-double-edge.ll");
    const CRASH: &str = include_str!("../fixtures/verdicts/statepoint-alloca-base.ll");

    /// `text` among other functions, which most passes change.
    fn buried(text: &str) -> String {
        let other = |n| {
            format!("define i8 @other{n}(i8 %x) {{\n  %dead = add i8 %x, {n}\n  ret i8 %x\n}}\n")
        };
        let others = |range: std::ops::Range<u8>| range.map(other).collect::<String>();
        format!("{}{text}{}", others(0..3), others(3..6))
    }

    fn run(release: u32, pipeline: &str, text: &str, flags: &[&str]) -> Run {
        let opt = llvm::tool("opt", release);
        let arguments = ["reduce", "-", "--pass", pipeline, "--opt", opt.to_str().unwrap()];
        phiscope(&[&arguments, flags].concat(), text)
    }

    /// The JSON, and its `output`.
    #[track_caller]
    fn reduce(release: u32, pipeline: &str, text: &str, flags: &[&str]) -> (Value, String) {
        let run = run(release, pipeline, text, &[flags, &["--format", "json"]].concat());
        assert_eq!(run.status, 0, "{}", run.stderr);
        let json = run.objects().remove(0);
        let output = json["output"].as_str().unwrap().to_owned();
        assert!(!output.contains("@other"), "{output}");
        (json, output)
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn a_miscompile_keeps_its_pass_and_stays_defined() {
        let (json, output) = reduce(22, "default<O2>", &buried(VOLATILE), &[]);
        assert_eq!([&json["pass"], &json["code"]], ["dse", "behavior-changed"]);
        assert_eq!(json["finished"], true);
        for word in ["noise", "undef", "poison", "null"] {
            assert!(!output.contains(word), "{output}");
        }
        assert!(output.contains("volatile"));
        assert!(!llvm::opt("dse", &output).unwrap().contains("volatile"));
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn a_miscompile_gains_no_null_argument() {
        let text = "declare void @g(ptr byval(i8))\ndefine void @f() gc \"statepoint-example\" {\n  \
            %a = alloca i8\n  store i8 1, ptr %a\n  call void @g(ptr byval(i8) %a)\n  ret void\n}\n";
        let (json, output) = reduce(16, "rewrite-statepoints-for-gc", text, &[]);
        assert!(json["code"] == "behavior-changed" && !output.contains("null"), "{output}");
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn invalid_ir_is_blamed_although_a_later_pass_hides_it() {
        let pipeline = "function(dce,fix-irreducible,simplifycfg)";
        let (json, output) = reduce(22, pipeline, &buried(STALE_PHI), &[]);
        assert_eq!([&json["pass"], &json["code"]], ["fix-irreducible", "phi-stale-entry"]);
        assert!(llvm::opt("fix-irreducible", &output).unwrap_err().contains("PHINode should have"));
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn the_report_of_a_crash_has_no_local_path() {
        let with_paths = format!(
            "source_filename = \"/home/me/a.c\"\n{}!named = !{{!0}}\n\
             !0 = !DIFile(filename: \"/home/me/a.c\", directory: \"/home/me\")\n",
            buried(CRASH)
        );
        let pipeline = "function(dce),rewrite-statepoints-for-gc,globaldce";
        let (json, output) = reduce(22, pipeline, &with_paths, &["--report"]);
        assert_eq!(json["code"], "pass-crashed");
        assert!(llvm::opt("rewrite-statepoints-for-gc", &output).unwrap_err().contains("SIGSEGV"));
        let report = json["report"].as_str().unwrap();
        let command = "\nopt -passes=rewrite-statepoints-for-gc -S reduced.ll\n";
        for part in [command, &output, "LLVM 22.", "Backtrace:", "## Other releases"] {
            assert!(report.contains(part), "{part} in {report}");
        }
        assert!(!report.contains('/'), "{report}");
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn without_llvm_reduce_it_stops_after_extraction() {
        let text = buried(include_str!("../fixtures/verdicts/load-pre-loop.ll"));
        let (json, output) = reduce(9, "dce,basicaa,gvn,adce", &text, &[]);
        assert_eq!([&json["pass"], &json["code"]], ["gvn", "behavior-changed"]);
        assert!(json["summary"].as_str().unwrap().ends_with("has no llvm-reduce"));
        assert!(json["command"].as_str().unwrap().ends_with("opt -gvn -S reduced.ll"));
        assert_eq!(pass_in(9, "gvn", &output, &[]).status, 1);
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn a_time_out_gives_the_case_so_far() {
        let (json, output) = reduce(22, "dce,dse", &buried(VOLATILE), &["--timeout", "0"]);
        assert!(
            json["finished"] == false && json["summary"].as_str().unwrap().contains("timed out")
        );
        assert_eq!(pass_in(22, json["pass"].as_str().unwrap(), &output, &[]).status, 1);
    }

    #[cfg(unix)]
    #[test]
    #[ignore = "needs LLVM"]
    fn an_interrupt_gives_the_case_so_far_and_leaves_no_file() {
        use std::io::{BufRead, BufReader};
        use std::process::{Command, Stdio};

        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("a.ll");
        fs::write(&file, buried(VOLATILE)).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_phiscope"));
        command.args(["reduce", "--pass", "dse", "--opt"]).args([&llvm::tool("opt", 22), &file]);
        command.env("TMPDIR", folder.path()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
        lines.find(|line| line.starts_with("Reducing")).unwrap();
        Command::new("/bin/sh")
            .args(["-c", &format!("kill -s INT {}", child.id())])
            .status()
            .unwrap();
        assert!(lines.collect::<String>().contains("cancelled"));
        let output = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
        assert_eq!(pass_in(22, "dse", &output, &[]).status, 1);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
        assert_eq!(fs::read_to_string(file).unwrap(), buried(VOLATILE));
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn a_built_in_pass_is_reduced_as_well() {
        let text = buried(include_str!("../fixtures/verdicts/flow-block-by-load-pre.ll"));
        let run = phiscope(&["reduce", "-", "--pass", "gvn-load-pre"], &text);
        assert!(run.stderr.contains("undef-flow-phi in gvn-load-pre (builtin)"), "{}", run.stderr);
        assert!(!run.stdout.contains("@other") && !run.stdout.contains("mul"), "{}", run.stdout);
        assert_eq!(phiscope(&["pass", "gvn-load-pre", "-"], &run.stdout).status, 1);
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn there_may_be_nothing_to_reduce() {
        let text = buried(VOLATILE);
        for flags in [["--function", "other1"], ["--code", "pass-crashed"]] {
            let run = run(22, "dse", &text, &flags);
            assert!(run.status == 1 && run.stdout.is_empty(), "{}", run.stderr);
        }
        assert_eq!(run(22, "no-such-pass", &text, &[]).status, 2);
        assert_eq!(run(22, "dse", &text, &["--function", "absent"]).status, 2);
        assert_eq!(run(22, "dse", "define void @f() {\n  ret i8 0\n}", &[]).status, 2);
    }
}
