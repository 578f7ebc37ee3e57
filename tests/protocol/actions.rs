use serde_json::{Value, json};
use test_support::llvm;
use test_support::lsp::{Buffer, Client, usual_capabilities};

use crate::{BINARY, open, strings, with};

const LOOP: &str = include_str!("../../docs/examples/checked-preview.ll");

fn actions(client: &mut Client, buffer: &Buffer, at: &str) -> Value {
    let more = json!({"range": buffer.range(at), "context": {"diagnostics": []}});
    client.request("textDocument/codeAction", with(buffer.params(), more))
}

fn titled(actions: &Value, title: &str) -> Value {
    let index = strings(actions, "title").iter().position(|it| it.starts_with(title));
    actions[index.unwrap_or_else(|| panic!("no `{title}` in {actions}"))].clone()
}

fn execute(client: &mut Client, action: &Value) -> Result<Value, Value> {
    client.try_request("workspace/executeCommand", action["command"].clone())
}

#[test]
fn a_quick_fix_leaves_valid_ir() {
    let text = "define i8 @f() {\na:\n  br label %b\nb:\n  %x = phi i8 [ 1, %a ], [ 2, %b ]\n  ret i8 %x\n}";
    let (mut client, mut buffer) = open(text);
    let fix = actions(&mut client, &buffer, "2, %b")[0].clone();
    assert_eq!(fix["diagnostics"][0]["code"], "phi-stale-entry");
    let edits = fix["edit"]["changes"][&buffer.uri].clone();
    client.apply(&mut buffer, &edits);
    assert_eq!(client.diagnostics(&buffer), [] as [Value; 0]);
}

#[test]
fn a_pass_is_resolved_into_one_edit_for_one_version() {
    let mut resolves = usual_capabilities();
    resolves["textDocument"]["codeAction"]["resolveSupport"] = json!({"properties": ["edit"]});
    let mut client = Client::start_with(BINARY, resolves, json!({}));
    let mut buffer = client.open("a.ll", LOOP);
    let action = titled(&actions(&mut client, &buffer, "br i1"), "Apply structurize-cfg");
    let resolved = client.request("codeAction/resolve", action.clone());
    let edits = resolved["edit"]["changes"][&buffer.uri].clone();
    client.apply(&mut buffer, &edits);
    assert!(client.diagnostics(&buffer).iter().all(|it| it["severity"] == 4));
    assert!(!actions(&mut client, &buffer, "br i1").to_string().contains("structurize-cfg"));
    assert_eq!(client.try_request("codeAction/resolve", action).unwrap_err()["code"], -32801);
}

#[test]
fn a_plain_client_gets_a_command_and_a_diff_document() {
    let shows = with(usual_capabilities(), json!({"window": {"showDocument": {"support": true}}}));
    let mut client = Client::start_with(BINARY, shows, json!({}));
    client.answer = |_, _| Some(json!({"applied": true, "success": true}));
    let buffer = client.open("a.ll", LOOP);
    let offered = actions(&mut client, &buffer, "br i1");

    execute(&mut client, &titled(&offered, "Preview structurize-cfg")).unwrap();
    let uri = client.expect("window/showDocument")["uri"].clone();
    let path = url::Url::parse(uri.as_str().unwrap()).unwrap().to_file_path().unwrap();
    assert!(path.metadata().unwrap().permissions().readonly());
    let diff = std::fs::read_to_string(path).unwrap();
    assert!(diff.contains("o difference on") && diff.contains("\n+"), "{diff}");

    let applied = execute(&mut client, &titled(&offered, "Apply structurize-cfg"));
    assert_eq!(applied, Ok(json!({"applied": true})));
    assert_eq!(client.expect("workspace/applyEdit")["label"], "Apply structurize-cfg");
}

#[test]
#[ignore = "needs LLVM"]
fn needs_llvm_a_broken_result_is_not_applied_without_consent() {
    let opt = llvm::tool("opt", 22);
    let mut client = Client::start_with(BINARY, json!({}), json!({"opt": opt}));
    client.answer = |_, _| Some(Value::Null);
    let buffer = client.open("a.ll", LOOP);
    let arguments = json!([{"uri": buffer.uri, "pass": "structurizecfg"}]);
    let command = json!({"command": {"command": "phiscope.applyPass", "arguments": arguments}});
    assert_eq!(execute(&mut client, &command), Ok(json!({"applied": false})));
    let question = client.expect("window/showMessageRequest");
    assert!(question["message"].as_str().unwrap().starts_with("The result is broken"));
}

#[test]
#[ignore = "needs LLVM"]
fn needs_llvm_its_own_verdict_is_added_on_save() {
    let opt = llvm::tool("opt", 22);
    let mut client = Client::start_with(BINARY, json!({}), json!({"opt": opt}));
    let buffer = client.open("a.ll", "@a = global i8 0\n@b = global i8 udiv (i8 4, i8 2)\n");
    assert!(client.diagnostics(&buffer).is_empty());
    client.notify("textDocument/didSave", buffer.params());
    let added = &client.diagnostics(&buffer)[0];
    assert_eq!(
        (&added["code"], &added["range"]["start"]["line"]),
        (&json!("llvm-verifier"), &json!(1))
    );
    assert!(added["message"].as_str().unwrap().contains("LLVM 22"));
}

#[test]
fn a_run_line_gets_a_lens() {
    let (mut client, buffer) = open("; RUN: opt -S -passes=sroa %s | FileCheck %s\n");
    let lenses = client.request("textDocument/codeLens", buffer.params());
    assert_eq!(lenses[0]["command"]["title"], "Preview sroa");
}
