//! Lit tests in an editor without phiscope's own views.

use serde_json::{Value, json};
use test_support::llvm;
use test_support::lsp::{Buffer, Client, usual_capabilities};

use crate::{BINARY, each, open, places, strings, with};

/// Its sixth line is wrong.
const STALE: &str = include_str!("../fixtures/lit/stale.ll");
const WITH_FLAG: &str = include_str!("../fixtures/lit/run-line-flag.ll");

fn open_saved(capabilities: Value, text: &str) -> (Client, Buffer) {
    let script =
        concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/lit/update_test_checks.py");
    let settings = json!({"opt": llvm::tool("opt", 22), "updateScript": script, "runs": 1});
    let mut client = Client::start_with(BINARY, capabilities, settings);
    std::fs::write(client.folder().join("a.ll"), text).unwrap();
    let buffer = client.open("a.ll", text);
    (client, buffer)
}

/// The command of the code action at `needle` whose title starts with `title`.
fn action(client: &mut Client, buffer: &Buffer, needle: &str, title: &str) -> Value {
    let more = json!({"range": buffer.range(needle), "context": {"diagnostics": []}});
    let actions = client.request("textDocument/codeAction", with(buffer.params(), more));
    let found = actions
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["title"].as_str().unwrap().starts_with(title));
    let found = found.unwrap_or_else(|| panic!("no `{title}` in {actions}"));
    if found["command"].is_string() { found.clone() } else { found["command"].clone() }
}

fn preview_first_line(text: &str) -> Value {
    let (mut client, buffer) = open_saved(usual_capabilities(), text);
    let command = action(&mut client, &buffer, "RUN:", "Preview");
    client.request("workspace/executeCommand", command)
}

#[test]
fn an_expected_error_is_a_hint() {
    let (mut client, mut buffer) = open("; RUN: not llvm-as %s\n@a = global ptr @b\n");
    assert_eq!(client.diagnostics(&buffer)[0]["severity"], 4);
    client.replace(&mut buffer, "not ", "");
    assert_eq!(client.diagnostics(&buffer)[0]["severity"], 1);
}

#[test]
fn a_name_is_looked_up_in_its_own_part() {
    let part = "define void @f() {\n  call void @f()\n  ret void\n}\n";
    let text =
        format!("; RUN: split-file %s %t\n;--- a.ll\n{part};--- b.ll\n{part}@p = global ptr @f");
    let (mut client, buffer) = open(&text);
    let found = client.request("textDocument/definition", buffer.params_at("ptr @|f"));
    assert_eq!(places(&buffer, each(&found, "range")), ["8 @f"]);
}

#[test]
fn nothing_runs_in_an_untrusted_workspace() {
    let untrusted = json!({"experimental": {"phiscope": {"untrusted": true}}});
    let mut client = Client::start_with(BINARY, untrusted, Value::Null);
    let buffer = client.open("a.ll", STALE);
    let lenses = client.request("textDocument/codeLens", buffer.params());
    assert_eq!(lenses.as_array().unwrap().len(), 1, "only the preview is left: {lenses}");
    let argument = json!({"uri": buffer.uri, "uris": [buffer.uri]});
    for name in ["phiscope.runTests", "phiscope.updateChecks"] {
        let command = json!({"command": name, "arguments": [argument]});
        let refusal = client.try_request("workspace/executeCommand", command).unwrap_err();
        assert!(refusal["message"].as_str().unwrap().contains("trusted"));
    }
}

#[test]
fn finds_the_tests_of_a_folder() {
    let mut client = Client::start_with(BINARY, json!({}), Value::Null);
    for (name, text) in [("a.ll", STALE), ("plain.ll", "")] {
        std::fs::write(client.folder().join(name), text).unwrap();
    }
    let found = client.request("phiscope/findTests", json!({"uri": client.uri("")}));
    assert_eq!(strings(&found, "uri"), [client.uri("a.ll")]);
}

#[test]
#[ignore = "needs LLVM"]
fn needs_llvm_to_preview_what_the_line_runs() {
    assert_eq!(preview_first_line(WITH_FLAG)["changed"], false);

    let unsafe_flag = preview_first_line(&WITH_FLAG.replace("-enable-pre=false", "-load x.so"));
    assert!(unsafe_flag["after"].as_str().unwrap().contains("phi i32"));
    assert!(unsafe_flag["summary"].as_str().unwrap().contains("without -load=x.so"));

    let stages = "-gvn -hoist-common-insts -S %s | opt -passes=metarenamer -S";
    let staged =
        preview_first_line(&WITH_FLAG.replace("-passes=gvn -enable-pre=false -S %s", stages));
    let after = staged["after"].as_str().unwrap();
    assert!(after.contains("phi i32") && !after.contains("%first"), "{after}");
}

#[test]
#[ignore = "needs LLVM"]
fn needs_llvm_to_mark_the_check_that_failed() {
    let (mut client, mut buffer) = open_saved(json!({}), STALE);
    let run = action(&mut client, &buffer, "%twice = shl", "Run test");
    assert_eq!(
        strings(&client.request("workspace/executeCommand", run.clone()), "result"),
        ["fail"]
    );
    let published = client.receive(|it| it["params"]["diagnostics"][0]["code"] == "test-failed");
    let marked = each(&published["params"]["diagnostics"], "range");
    assert_eq!(places(&buffer, marked), ["6 CHECK-NEXT: ret i64 [[TWICE]]"]);

    client.replace(&mut buffer, "i64", "i32");
    assert_eq!(
        strings(&client.request("workspace/executeCommand", run.clone()), "result"),
        ["not-run"]
    );
    std::fs::write(client.folder().join("a.ll"), &buffer.text).unwrap();
    assert_eq!(strings(&client.request("workspace/executeCommand", run), "result"), ["pass"]);
}

#[test]
#[ignore = "needs LLVM"]
fn needs_llvm_to_regenerate_one_function_after_asking() {
    let (mut client, mut buffer) = open_saved(usual_capabilities(), STALE);
    let title = "Regenerate the CHECK lines of @first, and apply";
    let command = action(&mut client, &buffer, "%twice = shl", title);
    client.answer = |method, params| match method {
        "window/showMessageRequest" => Some(params["actions"][0].clone()),
        _ => Some(json!({"applied": true})),
    };
    assert_eq!(client.request("workspace/executeCommand", command)["applied"], true);
    let question = client.expect("window/showMessageRequest")["message"].to_string();
    assert!(question.contains("2 CHECK lines that a person wrote"), "{question}");
    let edits = client.expect("workspace/applyEdit")["edit"]["changes"][&buffer.uri].take();
    client.apply(&mut buffer, &edits);
    let new = "; CHECK: %twice = shl i32 %x, 1\n; CHECK: ret i32 %twice";
    let old = "; CHECK-NEXT: [[TWICE:%.*]] = shl i32 %x, 1\n; CHECK-NEXT: ret i64 [[TWICE]]";
    assert_eq!(buffer.text, STALE.replace(old, new));
    assert_eq!(std::fs::read_to_string(client.folder().join("a.ll")).unwrap(), STALE);
}
