//! `steps` on the logs of real compilers.

use crate::phiscope;

#[test]
fn a_log_without_ir_is_refused() {
    let run = phiscope(&["steps", "-"], "make: nothing to do\n");
    assert!(run.status == 2 && run.stderr.contains("-print-changed"), "{}", run.stderr);
}

mod needs_llvm {
    use std::process::Command;

    use serde_json::Value;
    use test_support::llvm;

    use crate::{pass_in, phiscope};

    const LOOP: &str = "../../docs/examples/checked-preview.ll";
    const PIPELINE: &str = "-passes=verify,instnamer,lcssa,structurizecfg,instsimplify";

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
        let run =
            pass_in(22, &PIPELINE["-passes=".len()..], &text, &["--steps", "--format", "json"]);
        for flag in ["-print-after-all", "-print-before-all", "-print-changed"] {
            // The last pass is there so that a dump before it shows the result of the others.
            let pipeline = format!("{PIPELINE},instnamer");
            let steps = steps(&log(
                "opt",
                22,
                &[LOOP, "-disable-output", &pipeline, flag, "-print-module-scope"],
            ));
            assert!(passes(&steps).starts_with(&passes(&run.objects()[0])), "{flag}: {steps}");
            assert_eq!(blamed(&steps), "structurizecfg", "{flag}");
        }
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn functions_without_their_module_get_no_verdict() {
        let steps = steps(&log("opt", 14, &[LOOP, "-disable-output", PIPELINE, "-print-changed"]));
        assert!(
            passes(&steps).contains(&&"structurizecfg".into()) && steps["blamed"].is_null(),
            "{steps}"
        );
        assert!(steps["summary"].as_str().unwrap().contains("-print-module-scope"), "{steps}");
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn a_log_of_clang_is_read_even_when_cut_off() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.c");
        std::fs::write(&path, "int f(int x) { return x * 2; }").unwrap();
        let source = path.to_str().unwrap();
        let flags = ["-mllvm", "-print-changed", "-mllvm", "-print-module-scope"];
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
