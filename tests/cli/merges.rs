//! What `opt` makes of a file, merged into that file.

mod needs_llvm {
    use test_support::llvm;

    use crate::{pass_in, phiscope};

    macro_rules! fixture {
        ($name:literal) => {
            include_str!(concat!("../fixtures/merges/", $name))
        };
    }

    /// The file after a pass that merges and has no finding.
    #[track_caller]
    fn merged(pipeline: &str, text: &str, flags: &[&str]) -> String {
        let run = pass_in(22, pipeline, text, flags);
        assert!(run.status == 0 && !run.stderr.contains("Not merged"), "{}", run.stderr);
        run.stdout
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn every_lane_of_a_vector_constant_changes() {
        let after = merged("instcombine", fixture!("vector-silent.ll"), &[]);
        assert!(after.contains("%b = add <4 x i32> %x, splat (i32 3)\n"), "{after}");
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn a_new_group_takes_no_number_that_is_in_use() {
        for flags in [&[][..], &["--function", "f"]] {
            let after = merged("instcombine", fixture!("dangling-group.ll"), flags);
            assert_eq!(llvm::execute(&llvm::opt("default<O2>", &after).unwrap()).unwrap(), "hi\n");
        }
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn each_part_of_a_split_file_holds_what_it_uses() {
        let text = fixture!("split-file-write.ll");
        for (pass, flags) in [("function-attrs", &[][..]), ("instcombine", &["--function", "a"])] {
            let after = merged(pass, text, flags);
            let (first, second) = after.split_once(";--- b.ll\n").unwrap();
            assert!(first.contains("attributes #0") && second == "declare void @b()\n", "{after}");
            llvm::verify(22, first).unwrap();
        }
        let twice = text
            .replace("declare void @b()", "define i8 @a() {\n  %x = add i8 1, 1\n  ret i8 %x\n}");
        assert!(merged("instcombine", &twice, &[]).ends_with("define i8 @a() {\n  ret i8 2\n}\n"));
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn nodes_go_with_their_last_use_unless_they_had_none() {
        let text = format!("{}!8 = !{{!9}}\n!9 = !{{}}\n", fixture!("strip-metadata.ll"));
        let after = merged("strip", &text, &[]);
        let nodes: Vec<_> =
            after.lines().filter_map(|line| line.strip_prefix('!')?.split(' ').next()).collect();
        assert_eq!(nodes, ["llvm.module.flags", "2", "8", "9"], "{after}");
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn records_and_instructions_keep_their_own_indents() {
        let after = merged("instcombine", fixture!("debug-indent.ll"), &[]);
        assert!(!after.contains("= srem"), "{after}");
        for line in after.lines().filter(|line| line.starts_with(' ')) {
            let indent = line.len() - line.trim_start().len();
            assert_eq!(indent, if line.contains("#dbg_") { 4 } else { 2 }, "{after}");
        }
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn a_file_with_debug_intrinsics_keeps_them() {
        let (_, nodes) = fixture!("debug-indent.ll").split_once("\n}\n").unwrap();
        let function = "define i32 @f(i32 %x) !dbg !3 {
  %slot = alloca i32
  store i32 %x, ptr %slot
  call void @llvm.dbg.declare(metadata ptr %slot, metadata !6, metadata !DIExpression()), !dbg !5
  %y = load i32, ptr %slot
  ret i32 %y ; result
}
declare void @llvm.dbg.declare(metadata, metadata, metadata)
";
        let after = merged("mem2reg", &format!("{function}{nodes}"), &[]);
        assert!(
            after.contains("\n  call void @llvm.dbg.value(metadata i32 %x, metadata !6,"),
            "{after}"
        );
        assert!(
            after.contains("\ndeclare void @llvm.dbg.value(metadata, metadata, metadata)"),
            "{after}"
        );
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn a_callee_that_is_now_passed_poison_changes_too() {
        let text = "define i32 @g(i32 noundef %unused) noinline {\n  ret i32 1\n}
define i32 @f(i32 %x) {\n  %y = call i32 @g(i32 noundef %x)\n  ret i32 %y\n}\n";
        let after = merged("deadargelim", text, &["--function", "f"]);
        assert!(after.contains("@g(i32 poison)") && !after.contains("noundef"), "{after}");
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn the_address_of_a_block_follows_it_into_another_function() {
        let text = "define ptr @g() {\n  ret ptr blockaddress(@f, %2)\n}
define void @f(ptr %p) {\n  %1 = add i8 0, 0\n  indirectbr ptr %p, [label %2, label %3]\n2:\n  ret void\n3:\n  unreachable\n}\n";
        assert!(merged("dce", text, &["--function", "f"]).contains("blockaddress(@f, %1)"));
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn an_old_intrinsic_is_upgraded_only_when_new_code_needs_that() {
        let text = "declare void @llvm.lifetime.start.p0(i64, ptr)\ndeclare void @use(ptr)
define void @g() {\n  %a = alloca i8\n  call void @llvm.lifetime.start.p0(i64 1, ptr %a) ; live
  %dead = add i8 0, 0\n  call void @use(ptr %a)\n  ret void\n}
define void @f() {\n  call void @g()\n  ret void\n}\n";
        assert_eq!(merged("dce", text, &[]), text.replace("  %dead = add i8 0, 0\n", ""));
        let after = merged("inline", text, &[]);
        assert!(
            after.contains("@llvm.lifetime.start.p0(ptr %a) ; live") && !after.contains("(i64 1"),
            "{after}"
        );
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn a_failed_merge_does_not_blame_the_pass() {
        // The merge names `@0` for opt, which leaves this pass nothing to do.
        let run =
            pass_in(22, "name-anon-globals", "; note\n@0 = global i8 0\n", &["--format", "json"]);
        let result = &run.objects()[0];
        assert_eq!((run.status, &result["whole_file"]), (0, &true.into()), "{result}");
        assert!(result["output"].as_str().unwrap().contains("@anon."), "{result}");
    }

    /// The messages of `--write`, which must refuse and leave the file as it was.
    #[track_caller]
    fn not_written(pipeline: &str, text: &str, flags: &[&str]) -> String {
        let folder = tempfile::tempdir().unwrap();
        let (path, opt) = (folder.path().join("a.ll"), llvm::tool("opt", 22));
        std::fs::write(&path, text).unwrap();
        let (file, opt) = (path.to_str().unwrap(), opt.to_str().unwrap());
        let arguments = ["pass", pipeline, file, "--runs", "1", "--write", "--opt", opt];
        let run = phiscope(&[&arguments, flags].concat(), "");
        assert_eq!(std::fs::read_to_string(&path).unwrap(), text, "{pipeline}");
        assert!(run.status != 0 && run.stderr.contains("not written"), "{}", run.stderr);
        run.stderr
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn one_function_never_gets_its_own_copy_of_a_global() {
        let variable = "@g = internal global i32 0
define void @set() {\n  store i32 7, ptr @g\n  ret void\n}
define i32 @get() {\n  %v = load i32, ptr @g\n  ret i32 %v\n}\n";
        let function = "define internal void @g() {\n  ret void\n}
define ptr @other() {\n  ret ptr @g\n}\ndefine ptr @get() {\n  ret ptr @g\n}\n";
        let external = variable.replace("internal ", "");
        let declared = external.replace("global i32 0", "external global i32");
        for (pipeline, text, name) in [
            ("strip", variable, "get"),
            ("strip-nondebug", variable, "get"),
            ("strip", function, "get"),
            ("metarenamer", &variable.replace("@get", "@main"), "main"),
            ("metarenamer", &declared.replace("@get", "@main"), "main"),
            ("internalize,ipsccp", &external, "get"),
        ] {
            let stderr = not_written(pipeline, text, &["--function", name]);
            assert!(stderr.contains("Not merged") && stderr.contains("no finding"), "{stderr}");
        }
        for pipeline in ["globalopt", "default<O2>"] {
            let after = merged(pipeline, variable, &["--function", "get"]);
            assert!(
                after.contains("load i32, ptr @g") && after.contains("i32 7, ptr @g"),
                "{after}"
            );
        }
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn equal_constants_merge_in_one_function() {
        let text =
            "@a = private unnamed_addr constant i8 1\n@b = private unnamed_addr constant i8 1
declare void @use(ptr, ptr)\ndefine void @f() {\n  call void @use(ptr @a, ptr @b)\n  ret void\n}\n";
        let after = merged("constmerge", text, &["--function", "f"]);
        assert!(
            after.contains("(ptr @a, ptr @a)") || after.contains("(ptr @b, ptr @b)"),
            "{after}"
        );
        not_written("strip", text, &["--function", "f"]);
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn a_result_that_replaces_the_file_says_what_it_changes() {
        let text = "define void @f(i8* %p) {\n  %dead = load i8, i8* %p\n  ret void\n}\n";
        let refusal = |text: &str| {
            not_written("dce", text, &[]).split_once("not written").unwrap().1.to_owned()
        };
        let plain = refusal(text);
        assert!(plain.contains("typed pointers") && !plain.contains("comments"), "{plain}");
        assert!(refusal(&format!("; note\n{text}")).contains("drops its comments"));
        let diff = pass_in(22, "dce", text, &["--diff"]).stdout;
        assert!(diff.lines().next().unwrap().contains("prints it, without the pass"), "{diff}");
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn a_call_with_an_upgraded_return_type_gets_its_declaration() {
        let text = "%pair = type { i8, i1 }\ndeclare %pair @llvm.uadd.with.overflow.i8(i8, i8)
define i8 @f(i8 %a, i8 %b) {\n  %s = call %pair @llvm.uadd.with.overflow.i8(i8 %a, i8 %b)
  %low = extractvalue %pair %s, 0\n  %sum = add i8 %a, %b\n  ret i8 %sum\n}\n";
        let after = merged("gvn", text, &[]);
        assert!(after.contains("declare { i8, i1 } @llvm.uadd"), "{after}");
        let run = pass_in(22, "gvn", text, &["--function", "f"]);
        assert_eq!(run.status, 0, "{}", run.stderr);
    }
}
