//! Apply writes the previewed bytes to the text that they were made from, or refuses.

use serde_json::{Value, json};
use test_support::lsp::{Buffer, Client, usual_capabilities};

use crate::{BINARY, with};

const LOOP: &str = include_str!("../../docs/examples/checked-preview.ll");

fn start() -> Client {
    let views = json!({"experimental": {"phiscope": {"views": true}}});
    Client::start_with(BINARY, with(usual_capabilities(), views), json!({"runs": 1}))
}

fn execute(client: &mut Client, command: &str, argument: &Value) -> Result<Value, Value> {
    let params = json!({"command": format!("phiscope.{command}"), "arguments": [argument]});
    client.try_request("workspace/executeCommand", params)
}

fn preview(client: &mut Client, buffer: &Buffer, pass: &str) -> Value {
    execute(client, "previewPass", &json!({"uri": buffer.uri, "pass": pass})).unwrap()
}

#[track_caller]
fn apply(client: &mut Client, buffer: &mut Buffer, params: &Value) {
    assert_eq!(execute(client, "applyPass", params), Ok(json!({"applied": true})));
    let edits = client.expect("workspace/applyEdit")["edit"]["changes"][&buffer.uri].take();
    client.apply(buffer, &edits);
}

#[test]
fn a_reopened_file_takes_a_preview_only_if_its_text_is_the_same() {
    let mut client = start();
    let buffer = client.open("a.ll", LOOP);
    let shown = preview(&mut client, &buffer, "structurize-cfg");

    client.notify("textDocument/didClose", buffer.params());
    client.open("a.ll", &format!("; changed\n{LOOP}"));
    assert_eq!(execute(&mut client, "applyPass", &shown["params"]).unwrap_err()["code"], -32801);

    client.notify("textDocument/didClose", buffer.params());
    let mut buffer = client.open("a.ll", &format!("?{LOOP}"));
    client.replace(&mut buffer, "?", "");
    apply(&mut client, &mut buffer, &shown["params"]);
    assert_eq!(buffer.text, shown["after"]);
}

#[test]
fn a_closed_file_is_compared_as_it_is_on_disk() {
    let mut client = start();
    let buffer = client.open("a.ll", LOOP);
    let shown = preview(&mut client, &buffer, "structurize-cfg");
    client.notify("textDocument/didClose", buffer.params());
    let path = client.folder().join("a.ll");
    std::fs::write(&path, format!("\n{LOOP}")).unwrap();
    assert_eq!(execute(&mut client, "applyPass", &shown["params"]).unwrap_err()["code"], -32801);
    std::fs::write(&path, LOOP).unwrap();
    assert_eq!(execute(&mut client, "applyPass", &shown["params"]), Ok(json!({"applied": true})));
}

#[test]
fn another_server_does_not_know_the_preview() {
    let (mut first, mut second) = (start(), start());
    let buffer = first.open("a.ll", LOOP);
    let mut params = preview(&mut first, &buffer, "structurize-cfg")["params"].take();
    let buffer = second.open("a.ll", LOOP);
    preview(&mut second, &buffer, "structurize-cfg");
    params["uri"] = json!(buffer.uri);
    let error = execute(&mut second, "applyPass", &params).unwrap_err();
    assert!(error["message"].as_str().unwrap().contains("no longer available"), "{error}");
}

#[cfg(unix)]
#[test]
fn a_pass_that_varies_is_not_run_again() {
    /// Each run gives the value another name.
    const VARYING_OPT: &str = r#"#!/bin/sh
case "$*" in
  *-version*) echo "LLVM version 22.0.0"; exit;;
  *my-pass*) ;;
  *) exec cat;;
esac
echo "define i8 @f(i8 %x) {
  %run$$ = add i8 %x, 1
  ret i8 %run$$
}"
"#;
    let mut client = start();
    let opt = crate::script(&client, "opt", VARYING_OPT);
    let configure = |client: &mut Client, opt: Value| {
        client.notify(
            "workspace/didChangeConfiguration",
            json!({"settings": {"opt": opt, "runs": 1}}),
        );
    };
    configure(&mut client, json!(opt));
    let text = "define i8 @f(i8 %x) {\n  %y = add i8 %x, 1\n  ret i8 %y\n}\n";

    // As a plain client asks: by the pass, and not by the preview.
    let mut buffer = client.open("a.ll", text);
    let shown = preview(&mut client, &buffer, "my-pass");
    let by_pass = json!({"uri": buffer.uri, "pass": "my-pass"});
    apply(&mut client, &mut buffer, &by_pass);
    assert!(buffer.text.contains("%run") && buffer.text == shown["after"], "{}", buffer.text);

    let mut buffer = client.open("b.ll", text);
    let shown = preview(&mut client, &buffer, "my-pass");
    configure(&mut client, json!("no-such-opt"));
    apply(&mut client, &mut buffer, &shown["params"]);
    assert_eq!(buffer.text, shown["after"]);
}

#[test]
fn an_action_whose_pass_cannot_run_resolves_to_a_command_that_says_why() {
    let mut resolves = usual_capabilities();
    resolves["textDocument"]["codeAction"]["resolveSupport"] = json!({"properties": ["edit"]});
    let mut client = Client::start_with(BINARY, resolves, json!({"opt": "no-such-opt"}));
    let buffer = client.open("a.ll", LOOP);
    let action = json!({"title": "Apply gvn with opt", "data": {"uri": buffer.uri, "pass": "gvn"}});
    let command = client.request("codeAction/resolve", action)["command"].take();
    let error = client.try_request("workspace/executeCommand", command).unwrap_err();
    assert!(error["message"].as_str().unwrap().contains("no-such-opt"), "{error}");
    assert_eq!(error["data"], json!({"fromLlvm": true}));
}
