//! Every request, from a client that declares no capability.

use std::process::Command;

use serde_json::{Value, json};
use test_support::lsp::{Buffer, Client};

use crate::{BINARY, BROKEN, TOUR, each, strings, with};

fn open(capabilities: Value, text: &str) -> (Client, Buffer) {
    let mut client = Client::start_with(BINARY, capabilities, Value::Null);
    let buffer = client.open("a.ll", text);
    (client, buffer)
}

fn actions(client: &mut Client, buffer: &Buffer, at: &str) -> Value {
    let more = json!({"range": buffer.range(at), "context": {"diagnostics": []}});
    client.request("textDocument/codeAction", with(buffer.params(), more))
}

/// Each request that takes a document, with parameters for which it has an answer.
fn requests(buffer: &Buffer) -> Vec<(&'static str, Value)> {
    let whole = || with(buffer.params(), json!({"range": buffer.range(&buffer.text)}));
    let options = json!({"options": {"tabSize": 2, "insertSpaces": true}});
    let name = buffer.params_at("@clamp");
    let range = buffer.range("@counter");
    let item = json!({"item": {
        "name": "@counter", "kind": 12, "uri": buffer.uri, "range": range, "selectionRange": range,
    }});
    let command = |name: &str| {
        let pass = json!({"uri": buffer.uri, "pass": "structurize-cfg", "function": "search"});
        ("workspace/executeCommand", json!({"command": name, "arguments": [pass]}))
    };
    vec![
        ("textDocument/hover", name.clone()),
        ("textDocument/definition", name.clone()),
        (
            "textDocument/references",
            with(name.clone(), json!({"context": {"includeDeclaration": true}})),
        ),
        ("textDocument/documentHighlight", name.clone()),
        ("textDocument/prepareRename", name.clone()),
        ("textDocument/rename", with(name.clone(), json!({"newName": "other"}))),
        ("textDocument/prepareCallHierarchy", name.clone()),
        ("callHierarchy/incomingCalls", item.clone()),
        ("callHierarchy/outgoingCalls", item),
        ("textDocument/documentSymbol", buffer.params()),
        ("textDocument/foldingRange", buffer.params()),
        ("textDocument/semanticTokens/full", buffer.params()),
        ("textDocument/semanticTokens/range", whole()),
        ("textDocument/inlayHint", whole()),
        ("textDocument/completion", buffer.params_at("br i1 %|hit")),
        ("textDocument/signatureHelp", buffer.params_at("@llvm.coro.suspend(|")),
        ("textDocument/formatting", with(buffer.params(), options.clone())),
        ("textDocument/rangeFormatting", with(whole(), options)),
        ("textDocument/codeLens", buffer.params()),
        ("textDocument/codeAction", with(whole(), json!({"context": {"diagnostics": []}}))),
        ("workspace/symbol", json!({"query": "clamp"})),
        ("phiscope/cfg", name),
        ("phiscope/frame", json!({"uri": buffer.uri, "function": "counter"})),
        ("phiscope/findTests", json!({"uri": buffer.uri})),
        ("phiscope/runTests", json!({"uris": [buffer.uri]})),
        ("phiscope/toolchains", json!({"uri": buffer.uri})),
        ("phiscope/passes", json!({})),
        command("phiscope.previewPass"),
        command("phiscope.applyPass"),
    ]
}

#[test]
fn every_request_is_answered_whether_the_file_is_open_or_not() {
    let (mut client, buffer) = open(json!({}), TOUR);
    std::fs::write(client.folder().join("a.ll"), TOUR).unwrap();
    for _ in ["open", "closed"] {
        for (method, params) in requests(&buffer) {
            let answer = client.request(method, params);
            assert!(!answer.is_null(), "{method}");
            for undeclared in ["markdown", "children", "documentChanges", "isPreferred"] {
                assert!(!answer.to_string().contains(undeclared), "{method}: {answer}");
            }
        }
        client.notify("textDocument/didClose", buffer.params());
    }
    let basic = ["textDocument/publishDiagnostics", "window/showMessage"];
    for message in client.take_unread() {
        assert!(basic.iter().any(|method| message["method"] == *method), "{message}");
    }
}

#[test]
fn answers_take_their_basic_forms() {
    let (mut client, buffer) = open(json!({}), BROKEN);
    let hover = client.request("textDocument/hover", buffer.params_at("%\"grö"));
    let text = hover["contents"]["value"].as_str().unwrap();
    assert_eq!(hover["contents"]["kind"], "plaintext");
    assert!(
        text.starts_with("%\"größe\" = type") && text.ends_with("1      8       8     ptr"),
        "{text}"
    );

    let help = client.request("textDocument/signatureHelp", buffer.params_at("(i32 1,| ptr"));
    assert_eq!(strings(&help["signatures"][0]["parameters"], "label"), ["i32 %\"é\"", "ptr %p"]);

    let offered = client.request("textDocument/completion", buffer.params_at("= icm|p"));
    assert!(offered["items"][0]["documentation"].as_str().unwrap().contains("gives an i1"));

    let symbols = client.request("textDocument/documentSymbol", buffer.params());
    assert_eq!(
        (&symbols[5]["name"], &symbols[5]["containerName"]),
        (&json!("%entry"), &json!("@_Z5countPi"))
    );
    let found = client.request("workspace/symbol", json!({"query": ""}));
    for kind in each(&symbols, "kind").chain(each(&found, "kind")) {
        assert!(kind.as_u64().unwrap() <= 18, "{kind}");
    }
}

#[test]
fn the_lens_of_a_frame_leads_to_a_text() {
    let (mut client, buffer) = open(json!({}), TOUR);
    let lens = client.request("textDocument/codeLens", buffer.params())[0]["command"].take();
    client.request("workspace/executeCommand", lens);
    let message = client.expect("window/showMessage")["message"].take();
    let (_, path) = message.as_str().unwrap().split_once("The details are in ").unwrap();
    let text = std::fs::read_to_string(path).unwrap();
    assert!(text.contains("@counter") && text.contains("%total"), "{text}");
}

#[test]
fn diagnostics_have_no_optional_parts() {
    let (mut client, buffer) = open(json!({}), TOUR);
    let flow = client.diagnostics(&buffer).remove(1);
    let keys: Vec<_> = flow.as_object().unwrap().keys().collect();
    assert_eq!(keys, ["code", "message", "range", "severity", "source"]);
}

#[test]
fn no_action_is_offered_that_the_client_cannot_carry_out() {
    let (mut client, buffer) = open(json!({}), TOUR);
    let offered = actions(&mut client, &buffer, "br i1 %hit");
    let commands = strings(&offered, "command");
    // None of these edits the file.
    let showing =
        ["previewPass", "explainLoop", "annotate", "extract"].map(|it| format!("phiscope.{it}"));
    assert!(commands.contains(&"phiscope.previewPass"), "{commands:?}");
    assert!(commands.iter().all(|&it| showing.contains(&it.into())), "{commands:?}");
}

#[test]
fn without_literals_a_fix_is_a_command_for_one_text() {
    let (mut client, mut buffer) = open(json!({"workspace": {"applyEdit": true}}), TOUR);
    let fix = actions(&mut client, &buffer, "%raise ]")[0].take();
    assert_eq!(client.request("workspace/executeCommand", fix.clone()), json!({"applied": true}));
    let edits = client.expect("workspace/applyEdit")["edit"]["changes"][&buffer.uri].take();
    client.apply(&mut buffer, &edits);
    assert!(client.diagnostics(&buffer).iter().all(|it| it["code"] != "phi-stale-entry"));
    assert_eq!(client.try_request("workspace/executeCommand", fix).unwrap_err()["code"], -32801);
}

#[test]
fn unknown_values_of_enumerations_are_passed_over() {
    let mut client = Client::spawn(Command::new(BINARY));
    let capabilities = json!({
        "workspace": {"workspaceEdit": {"resourceOperations": ["copy"], "failureHandling": "retry"}},
        "textDocument": {"hover": {"contentFormat": ["asciidoc", "markdown"]}},
    });
    let params = json!({"capabilities": capabilities, "trace": "compact"});
    let provided = client.request("initialize", params)["capabilities"].take();
    assert_eq!(
        (&provided["renameProvider"], &provided["codeActionProvider"]),
        (&json!(true), &json!(true))
    );
    let buffer = client.open("a.ll", TOUR);
    let hover = client.request("textDocument/hover", buffer.params_at("@clamp"));
    assert_eq!(hover["contents"]["kind"], "markdown");
}
