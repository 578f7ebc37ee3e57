//! What `opt` makes of a file, merged into that file.

mod needs_llvm {
    use test_support::llvm;

    use crate::pass_in;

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
}
