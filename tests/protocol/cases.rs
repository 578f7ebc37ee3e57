//! Small cases for a bug report: extracting a function, and reducing a finding.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use test_support::llvm;
use test_support::lsp::Client;

use crate::{choose, client_with, offered, run_command, script, shown_file};

const MODULE: &str = "@used = global i8 0
@unused = global i8 1

define i8 @f() !dbg !2 {
  %x = load i8, ptr @used, !dbg !4 ; kept
  ret i8 %x
}

define void @g() {
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!3}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)
!1 = !DIFile(filename: \"a.c\", directory: \"\")
!2 = distinct !DISubprogram(name: \"f\", unit: !0, spFlags: DISPFlagDefinition)
!3 = !{i32 2, !\"Debug Info Version\", i32 3}
!4 = !DILocation(line: 1, scope: !2)
";

#[test]
fn a_function_is_extracted_into_a_new_file() {
    let mut client = client_with(true, Value::Null);
    let buffer = client.open("a.ll", MODULE);
    assert_eq!(offered(&mut client, &buffer, "@unused", "Extract"), None);
    assert_eq!(offered(&mut client, &buffer, "ret void", "Extract @g without"), None);
    for (form, has_debug_info) in [("into a new file", true), ("without debug", false)] {
        choose(&mut client, &buffer, "ret i8", &format!("Extract @f {form}")).unwrap();
        let file = client.expect("phiscope/showNewFile");
        let text = file["text"].as_str().unwrap();
        assert!(text.contains("@used = ") && text.contains("; kept"), "{text}");
        assert!(!text.contains("@unused") && !text.contains("@g"), "{text}");
        assert_eq!(text.contains("DISubprogram"), has_debug_info, "{text}");
    }
}

#[test]
fn a_plain_client_is_asked_for_the_pass_of_a_test_and_told_why_it_checks_little() {
    let mut client = client_with(false, json!({"passes": ["sroa"], "opt": "no-such-opt"}));
    let buffer = client.open("a.ll", MODULE);
    choose(&mut client, &buffer, "ret void", "Extract @g as a lit test").unwrap();
    let test = shown_file(&mut client);
    assert!(test.starts_with("; RUN: opt") && test.contains("sroa"), "{test}");
    client.receive(|it| {
        it["params"]["message"].to_string().contains("checks only the function's name")
    });
}

/// LLVM 22's `dse` folds each volatile store into the plain one.
const DEVICE: &str = "define i32 @twice(i32 %x) {
  %y = mul i32 %x, 2
  ret i32 %y
}

define i32 @reset(ptr %port, i32 %x) {
  %y = udiv i32 %x, 7
  store i32 256, ptr %port
  store volatile i8 1, ptr %port
  ret i32 %y
}

define void @wake(ptr %port) {
  store i64 256, ptr %port
  store volatile i8 1, ptr %port
  ret void
}
";

fn with_llvm_22(has_views: bool) -> Client {
    client_with(has_views, json!({"opt": llvm::tool("opt", 22), "runs": 1}))
}

#[track_caller]
fn assert_is_of(reduction: &Value, store: &str) {
    let (output, summary) = (reduction["output"].to_string(), reduction["summary"].to_string());
    assert!(summary.contains("behavior-changed in dse (LLVM 22."), "{summary}");
    assert!(output.contains(store) && output.matches("define").count() == 1, "{output}");
}

#[test]
#[ignore = "needs LLVM"]
fn needs_llvm_each_finding_of_a_preview_is_reduced_from_the_text_that_it_had() {
    let mut client = with_llvm_22(true);
    let mut buffer = client.open("a.ll", DEVICE);
    let params = json!({"uri": buffer.uri, "pass": "instcombine,dse"});
    let mut preview = run_command(&mut client, "previewPass", params).unwrap();
    client.replace(&mut buffer, "store i64 256", "store volatile i64 256");
    assert_eq!(preview["reduce"][1]["function"], "wake", "{preview}");
    let reduction = run_command(&mut client, "reduce", preview["reduce"][1].take()).unwrap();
    assert_is_of(&reduction, "store i64");
    assert_eq!(client.expect("phiscope/showReduction"), reduction);
}

#[test]
#[ignore = "needs LLVM"]
fn needs_llvm_a_plain_client_reduces_a_step_and_gets_the_report() {
    let mut client = with_llvm_22(false);
    let buffer = client.open("a.ll", DEVICE);
    assert_eq!(offered(&mut client, &buffer, "ret void", "Reduce"), None);
    let params = json!({"uri": buffer.uri, "pass": "instcombine,dse"});
    run_command(&mut client, "showSteps", params).unwrap();
    shown_file(&mut client);
    let reduce = "Reduce behavior-changed in @reset";
    assert_is_of(&choose(&mut client, &buffer, "ret void", reduce).unwrap(), "store i32");
    assert!(!shown_file(&mut client).contains("udiv"));
    choose(&mut client, &buffer, "ret void", "Write a bug report on dse").unwrap();
    let report = shown_file(&mut client);
    assert!(report.contains("opt -passes=dse") && report.contains("store volatile"), "{report}");
}

#[test]
#[ignore = "needs LLVM"]
fn needs_llvm_a_step_of_a_log_is_reduced_only_by_an_llvm_that_has_the_fault() {
    let mut client = with_llvm_22(true);
    fs::write(client.folder().join("a.ll"), DEVICE).unwrap();
    let mut opt = Command::new(llvm::tool("opt", 22));
    opt.args(["a.ll", "-passes=dse", "-disable-output", "-print-changed", "-print-module-scope"]);
    let log = String::from_utf8(opt.current_dir(client.folder()).output().unwrap().stderr).unwrap();
    let mut reduce_last = |log: &str| {
        let params = json!({"uri": client.uri("a.log"), "text": log});
        run_command(&mut client, "readLog", params).unwrap();
        let finding = client.expect("phiscope/showLogSteps")["steps"][1]["reduce"][0].take();
        run_command(&mut client, "reduce", finding)
    };
    assert_is_of(&reduce_last(&log).unwrap(), "store i64");
    let error = reduce_last(&log.replace("DSEPass", "ADCEPass")).unwrap_err()["message"].take();
    assert!(error.to_string().contains("does not come back when opt runs adce"), "{error}");
}

#[test]
#[ignore = "needs LLVM"]
fn needs_llvm_a_reduction_that_is_cancelled_or_stopped_shows_the_case_so_far() {
    let mut client = client_with(false, Value::Null);
    let real = llvm::tool("opt", 22);
    let opt = script(&client, "opt", &format!("#!/bin/sh\nexec '{}' \"$@\"\n", real.display()));
    script(&client, "llvm-reduce", "#!/bin/sh\nexec sleep 600\n");
    let settings = json!({"settings": {"opt": opt, "runs": 1}});
    client.notify("workspace/didChangeConfiguration", settings);
    let buffer = client.open("a.ll", DEVICE);
    let source = json!({"run": {"uri": buffer.uri, "pass": "dse", "function": "reset"}});
    for is_cancelled in [true, false] {
        let token = format!("{is_cancelled}");
        let params = json!({"command": "phiscope.reduce", "arguments": [{"source": source}], "workDoneToken": token});
        let id = client.send_request("workspace/executeCommand", params);
        client.receive(|it| {
            it["params"]["token"] == token
                && it["params"]["value"]["message"].to_string().contains("lines")
        });
        if is_cancelled {
            client.notify("$/cancelRequest", json!({"id": id}));
        } else {
            choose(&mut client, &buffer, "ret void", "Stop reducing").unwrap();
        }
        assert_eq!(client.response(id).ok(), (!is_cancelled).then_some(Value::Null));
        let case = shown_file(&mut client);
        assert!(case.contains("udiv") && !case.contains("@twice"), "{case}");
        client.receive(|it| it["params"]["message"].to_string().contains("cancelled, so this is"));
    }
    assert_eq!(offered(&mut client, &buffer, "ret void", "Stop reducing"), None);
}
