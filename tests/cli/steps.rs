//! `steps` on the logs of real compilers.

use crate::phiscope;

#[test]
fn a_log_without_ir_is_refused() {
    let run = phiscope(&["steps", "-"], "make: nothing to do\n");
    assert!(run.status == 2 && run.stderr.contains("-print-changed"), "{}", run.stderr);
}

#[test]
fn a_log_of_rustc_is_read() {
    let folder = tempfile::tempdir().unwrap();
    let source = "#[no_mangle] pub fn f(x: u8) -> u8 { let y = [x, 2]; y[0].wrapping_mul(y[1]) }";
    std::fs::write(folder.path().join("a.rs"), source).unwrap();
    let mut rustc = std::process::Command::new("rustc");
    rustc.args(["-O", "--crate-type=lib", "--emit=obj", "-Ccodegen-units=1"]);
    rustc.arg("-Cllvm-args=-print-after-all -print-module-scope").arg(folder.path().join("a.rs"));
    let log = rustc.arg("--out-dir").arg(folder.path()).output().unwrap().stderr;
    let run = phiscope(&["steps", "-", "--format", "json"], String::from_utf8(log).unwrap());
    let steps = run.objects().remove(0);
    let last = steps["steps"].as_array().unwrap().iter().rfind(|it| it["function"] == "f").unwrap();
    assert!(run.status == 0 && last["after"].as_str().unwrap().contains("shl i8"), "{steps}");
}

mod needs_llvm {
    use std::process::Command;

    use serde_json::Value;
    use test_support::llvm;

    use crate::{pass_in, phiscope};

    const LOOP: &str = "../../docs/examples/checked-preview.ll";
    const PIPELINE: &str = "instnamer,lcssa,structurizecfg,instsimplify";

    fn log(tool: &str, release: u32, arguments: &[&str]) -> String {
        let mut command = Command::new(llvm::tool(tool, release));
        let output =
            command.args(arguments).env("LLVM_DISABLE_SYMBOLIZATION", "1").output().unwrap();
        String::from_utf8(output.stderr).unwrap()
    }

    fn steps(log: &str) -> Value {
        phiscope(&["steps", "-", "--format", "json"], log).objects().remove(0)
    }

    fn passes(steps: &Value) -> Vec<&Value> {
        steps["steps"].as_array().unwrap().iter().map(|step| &step["pass"]).collect()
    }

    fn blamed(steps: &Value) -> &Value {
        &steps["steps"][steps["blamed"].as_u64().unwrap_or_else(|| panic!("{steps}")) as usize]["pass"]
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn each_kind_of_log_gives_the_steps_of_a_run() {
        let text = std::fs::read_to_string(LOOP).unwrap();
        for release in [14, 22] {
            let run = pass_in(release, PIPELINE, &text, &["--steps", "--format", "json"]);
            let run = run.objects().remove(0);
            // A log shows a pass only between two dumps.
            let pipeline = format!("-passes=no-op-function,{PIPELINE},no-op-function");
            for flag in ["-print-after-all", "-print-before-all", "-print-changed"] {
                let flags = [LOOP, "-disable-output", &pipeline, flag, "-print-module-scope"];
                let steps = steps(&log("opt", release, &flags));
                assert_eq!(passes(&steps), passes(&run), "{release} {flag}");
                let blamed =
                    steps["blamed"].as_u64().map(|it| &steps["steps"][it as usize]["pass"]);
                assert_eq!(blamed.unwrap_or(&Value::Null), &run["blamed"], "{release} {flag}");
            }
            assert!(release != 22 || run["blamed"] == "structurizecfg", "{run}");
        }
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn a_function_that_needs_no_declarations_is_judged_without_its_module() {
        let pipeline = format!("-passes={PIPELINE}");
        let steps = steps(&log("opt", 22, &[LOOP, "-disable-output", &pipeline, "-print-changed"]));
        assert_eq!(blamed(&steps), "structurizecfg");
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn a_log_of_diffs_is_refused() {
        for flag in ["-print-changed=diff", "-print-changed=cdiff-quiet"] {
            let log = log("opt", 22, &[LOOP, "-disable-output", "-passes=structurizecfg", flag]);
            let run = phiscope(&["steps", "-"], &log);
            assert!(run.status == 2 && run.stderr.contains("holds the diffs"), "{}", run.stderr);
        }
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn a_log_of_clang_is_read_even_when_cut_off() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.c");
        std::fs::write(&path, "int f(int x) { return x * 2; }").unwrap();
        let source = path.to_str().unwrap();
        let flags = ["-mllvm", "-print-changed", "-mllvm", "-print-module-scope"];
        let alone =
            steps(&log("clang", 22, &[&["-O1", "-S", "-o-", source], &flags[..2]].concat()));
        assert!(alone["summary"].as_str().unwrap().contains("-print-module-scope"), "{alone}");
        let log = log("clang", 22, &[&["-O1", "-S", "-o-", source][..], &flags].concat());
        let cut = log.rfind("\nattributes #0").unwrap() + 1;
        for log in [&log, &log[..cut]] {
            let steps = steps(log);
            assert!(
                passes(&steps).contains(&&"sroa".into()) && steps["blamed"].is_null(),
                "{steps}"
            );
        }
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn a_crash_names_the_pass_that_was_running() {
        let file = "../../tests/fixtures/verdicts/statepoint-alloca-base.ll";
        let log = log(
            "opt",
            22,
            &[file, "-disable-output", "-passes=rewrite-statepoints-for-gc", "-print-changed"],
        );
        assert_eq!(blamed(&steps(&log)), "rewrite-statepoints-for-gc");
    }
}
