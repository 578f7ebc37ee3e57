//! A real pass plugin, as its author would use it.

mod needs_llvm {
    use std::fs;

    use test_support::llvm;

    use crate::phiscope_in;

    #[test]
    #[ignore = "needs LLVM"]
    fn a_plugin_is_loaded_afresh_and_held_to_its_duties() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name).to_str().unwrap().to_owned();
        fs::create_dir(path("build")).unwrap();
        fs::write(path("a.ll"), "define i32 @f(i32 %x) {\nentry:\n  ret i32 %x\n}\n").unwrap();
        let (flags, object) =
            (llvm::run("llvm-config", 22, &["--cxxflags"], "").unwrap(), path("passes.o"));
        let compile = ["-x", "c++", "-c", "-fPIC", "-", "-o", &object];
        let arguments: Vec<_> = flags.split_whitespace().chain(compile).collect();
        llvm::run("clang", 22, &arguments, include_str!("../fixtures/plugin/passes.cpp")).unwrap();
        let link = |addend: u32| {
            let arguments =
                ["-shared", "-fPIC", &object, "-x", "c", "-", "-o", &path("build/Add.so")];
            llvm::run("clang", 22, &arguments, &format!("int Addend = {addend};")).unwrap();
        };
        let pass_with = |release, pipeline| {
            let (opt, plugin) = (llvm::tool("opt", release), "-load-pass-plugin=build/Add.so");
            let opt = opt.to_str().unwrap();
            let arguments =
                ["pass", pipeline, "a.ll", "--runs", "1", "--opt", opt, "--opt-argument", plugin];
            phiscope_in(folder.path(), &arguments, "")
        };
        let finds = |pipeline, status, words: &[&str]| {
            let run = pass_with(22, pipeline);
            let has_words =
                words.iter().all(|it| run.stderr.contains(it) || run.stdout.contains(it));
            assert!(run.status == status && has_words, "{}{}", run.stderr, run.stdout);
        };

        finds("add", 2, &["a plugin failed to load"]);
        link(0);
        finds("add", 0, &["%sum = add i32 %x, 0", "no finding"]);
        finds("add-no-location", 1, &["found lost-debug-location\n", "%sum = add"]);
        finds("add-stale-cfg", 1, &["found stale-analysis\n", "exit:"]);
        finds(
            "add-crash",
            1,
            &["pass-crashed", "Backtrace:", "Add.so", "-passes=add-crash -S < a.ll"],
        );
        let reduces = |pipeline, code: &str| {
            let (opt, plugin) = (llvm::tool("opt", 22), path("build/Add.so"));
            let plugin = format!("--opt-argument=-load-pass-plugin={plugin}");
            let arguments = ["reduce", "a.ll", "--report", &plugin, "--pass", pipeline, "--opt"];
            let arguments = [&arguments[..], &[opt.to_str().unwrap()]].concat();
            let run = phiscope_in(folder.path(), &arguments, "");
            let is_reduced = run.stdout.contains(code) && run.stdout.contains("plugin=Add.so");
            assert!(is_reduced && !run.stdout.contains("build/"), "{}{}", run.stderr, run.stdout);
        };
        reduces("dce,add-crash", "pass-crashed");
        reduces("dce,add-stale-cfg", "stale-analysis");
        let other = pass_with(14, "add");
        assert!(
            other.status == 2 && other.stderr.contains("a plugin failed to load"),
            "{}",
            other.stderr
        );
        link(1);
        finds("add", 1, &["%sum = add i32 %x, 1", "behavior-changed"]);
    }
}
