//! What the user's LLVM says of a function: analyses and remarks, as inlay hints.

use serde_json::{Value, json};
use test_support::llvm;
use test_support::lsp::{Buffer, Client};

use crate::{choose, client_with, offered, run_command, with};

/// Its values have no names, and the first of them is not even written.
const LOOPS: &str = "declare void @unknown()

define void @two(i32* noalias, i32 %n) {
  br label %2
2:
  %3 = phi i64 [ 0, %1 ], [ %5, %2 ]
  %4 = getelementptr inbounds i32, i32* %0, i64 %3
  store i32 %n, i32* %4
  %5 = add nuw nsw i64 %3, 1
  icmp ult i64 %5, 1000
  br i1 %6, label %2, label %between
between:
  br label %\"a b\"
\"a b\":
  %i = phi i32 [ 0, %between ], [ %next, %\"a b\" ]
  call void @unknown()
  %next = add nuw i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %\"a b\", label %end
end:
  ret void
}
";
const X86: &str = "target triple = \"x86_64-unknown-linux-gnu\"\n";

const KERNEL: &str = "declare i32 @llvm.amdgcn.workitem.id.x()

define amdgpu_kernel void @kernel(i32 %n) {
  %1 = call i32 @llvm.amdgcn.workitem.id.x()
  %2 = icmp eq i32 %n, 0
  br i1 %2, label %3, label %end
3:
  %4 = add i32 %1, %n
  switch i32 %4, label %5 [
    i32 1, label %end
  ]
5:
  br label %end
end:
  ret void
}

define i32 @helper(i32) {
  ret i32 %0
}
";
const GPU: &str = "target triple = \"amdgcn-amd-amdhsa\"\n";

fn start(release: u32, has_views: bool) -> Client {
    let off = json!({"implicitNumbers": false, "predecessors": false});
    client_with(has_views, json!({"opt": llvm::tool("opt", release), "runs": 1, "inlayHints": off}))
}

/// Each as the text before it on its line, and its label.
fn hints(client: &mut Client, buffer: &Buffer) -> Vec<String> {
    let whole = with(buffer.params(), json!({"range": buffer.range(&buffer.text)}));
    let hints = client.request("textDocument/inlayHint", whole);
    let describe = |hint: &Value| {
        let start = json!({"line": hint["position"]["line"], "character": 0});
        let before = buffer.slice(&json!({"start": start, "end": hint["position"]}));
        format!("{} | {}", before.trim(), hint["label"].as_str().unwrap())
    };
    hints.as_array().unwrap().iter().map(describe).collect()
}

#[track_caller]
fn assert_has(hints: &[String], start: &str, end: &str) {
    let is_it = |hint: &String| hint.starts_with(start) && hint.ends_with(end);
    assert!(hints.iter().any(is_it), "no `{start}…{end}` in {hints:#?}");
}

#[test]
#[ignore = "needs LLVM"]
fn needs_llvm_scalar_evolution_is_on_the_lines_of_unnamed_values() {
    for release in [9, 14, 22] {
        let mut client = start(release, false);
        let buffer = client.open("a.ll", LOOPS);
        choose(&mut client, &buffer, "ret void", "Show scalar evolution").unwrap();
        let hints = hints(&mut client, &buffer);
        assert_has(&hints, "2: | → trip count 1000", "");
        assert_has(&hints, "%3 = phi i64 [ 0, %1 ], [ %5, %2 ] | → {0,+,1}", "<%2>");
        assert_has(&hints, "%4 = getelementptr inbounds i32, i32* %0, i64 %3 | → {%0,+,4}", "<%2>");
        assert_has(&hints, "\"a b\": | → backedge-taken count (-1 + %n)", "");
    }
}

#[test]
#[ignore = "needs LLVM"]
fn needs_llvm_hints_move_with_their_function_and_go_when_it_or_what_it_needs_changes() {
    let mut client = start(22, false);
    // opt would close this gap in the numbers.
    let mut buffer = client.open(
        "a.ll",
        &LOOPS.replace("  icmp", "  %60 = icmp").replace("%6,", "%60,").replace("%5", "%50"),
    );
    let edits = [("1000", "2000"), ("void @unknown()\n\n", "void @unknown() noreturn\n\n")];
    for (old, new) in edits {
        choose(&mut client, &buffer, "ret void", "Show scalar evolution").unwrap();
        let shown = hints(&mut client, &buffer);
        assert_has(&shown, "%50 = add nuw nsw i64 %3, 1 | → {1,+,1}", "<%2>");
        let first = buffer.text.lines().next().unwrap().to_owned();
        client.replace(&mut buffer, &first, &format!("@g{} = global i8 0\n{first}", old.len()));
        assert_eq!(hints(&mut client, &buffer), shown);
        client.replace(&mut buffer, old, new);
        assert_eq!(hints(&mut client, &buffer), [""; 0]);
    }
    choose(&mut client, &buffer, "ret void", "Show scalar evolution").unwrap();
    choose(&mut client, &buffer, "ret void", "Hide LLVM's hints").unwrap();
    assert_eq!(hints(&mut client, &buffer), [""; 0]);
}

#[test]
#[ignore = "needs LLVM"]
fn needs_llvm_divergent_values_and_branches_are_marked() {
    let on_run_line = "; RUN: opt -mtriple=amdgcn-amd-amdhsa -passes=gvn -S %s\n";
    for (release, target) in [(9, GPU), (14, GPU), (22, GPU), (22, on_run_line)] {
        let mut client = start(release, false);
        let buffer = client.open("a.ll", &format!("{target}{KERNEL}"));
        choose(&mut client, &buffer, "ret void", "Show divergent").unwrap();
        choose(&mut client, &buffer, "ret i32", "Show divergent").unwrap();
        let expected = [
            "%1 = call i32 @llvm.amdgcn.workitem.id.x() | → divergent",
            "br i1 %2, label %3, label %end | → uniform branch",
            "%4 = add i32 %1, %n | → divergent",
            "switch i32 %4, label %5 [ | → divergent branch",
            "define i32 @helper(i32 | → divergent",
        ];
        assert_eq!(hints(&mut client, &buffer), expected, "LLVM {release}");
    }
}

#[test]
#[ignore = "needs LLVM"]
fn needs_llvm_nothing_is_called_uniform_for_a_target_without_divergence() {
    for release in [9, 14, 22] {
        let mut client = start(release, false);
        let buffer = client.open("a.ll", &format!("{X86}{LOOPS}"));
        assert_eq!(offered(&mut client, &buffer, "ret void", "Show divergent"), None);
        let position = buffer.params_at("ret void")["position"].take();
        let params = json!({"uri": buffer.uri, "position": position, "analysis": "divergence"});
        let error =
            run_command(&mut client, "annotate", params).unwrap_err()["message"].to_string();
        assert!(error.contains("knows of no divergence for the target x86_64"), "{error}");
    }
}

#[test]
#[ignore = "needs LLVM"]
fn needs_llvm_each_loop_gets_its_own_answer_from_the_vectoriser() {
    const WHY: &str = "Why was this loop not vectorised?";
    for release in [14, 22] {
        let mut client = start(release, false);
        let buffer = client.open("a.ll", &format!("{X86}{LOOPS}"));
        assert_eq!(offered(&mut client, &buffer, "ret void", WHY), None);

        let first = choose(&mut client, &buffer, "store", WHY).unwrap()["summary"].to_string();
        assert!(first.contains("does vectorise the loop %2") && !first.contains("call"), "{first}");
        assert_has(&hints(&mut client, &buffer), "2: | ✓ vectorized", "");

        let second = choose(&mut client, &buffer, "%more =", WHY).unwrap()["summary"].to_string();
        assert!(second.contains("call instruction cannot be vectorized"), "{second}");
        let hints = hints(&mut client, &buffer);
        assert_has(&hints, "call void @unknown() | ✗ call instruction", "be vectorized");
        assert!(!hints.concat().contains('✓'), "{hints:?}");
        assert!(!hints.concat().contains("loop not vectorized"), "{hints:?}");

        let buffer = client.open("b.ll", &LOOPS.replace("%n) {", "%n) noinline optnone {"));
        let skipped = choose(&mut client, &buffer, "store", WHY).unwrap()["summary"].to_string();
        assert!(
            skipped.contains("is `optnone`") && skipped.contains("no `target triple`"),
            "{skipped}"
        );
    }
}

#[test]
#[ignore = "needs LLVM"]
fn needs_llvm_a_remark_has_its_line_in_the_file_and_in_the_diff() {
    let mut client = start(22, true);
    // Of a file this long, the diff shows only what changed.
    let long = format!("@long = constant [1100000 x i8] c\"{}\"\n", "a".repeat(1_100_000));
    for above in ["", &long] {
        let buffer = client.open("a.ll", &format!("{X86}{above}{}", LOOPS.replace("i32*", "ptr")));
        let params = json!({"uri": buffer.uri, "pass": "loop-vectorize", "function": "two"});
        let preview = run_command(&mut client, "previewPass", params).unwrap();
        let mut remarks = preview["remarks"].as_array().unwrap().iter();
        let remark = remarks.find(|it| it["message"].to_string().contains("call")).unwrap();
        assert_eq!(buffer.slice(&remark["range"]), "call void @unknown()");
        let mut before = preview["before"].as_str().unwrap().lines();
        let line = before.nth(remark["lineBefore"].as_u64().unwrap() as usize);
        assert_eq!(line, Some("  call void @unknown()"));
    }
}
