//! Which diagnostics are pushed, and when.

use std::fmt::Write;
use std::fs;

use serde_json::{Value, json};
use test_support::lsp::{Buffer, Client};

use crate::{BINARY, TOUR};

const PUBLISH: &str = "textDocument/publishDiagnostics";

/// Each diagnostic as `code:severity`.
fn codes(client: &mut Client, buffer: &Buffer) -> Vec<String> {
    let code = |found: &Value| format!("{}:{}", found["code"].as_str().unwrap(), found["severity"]);
    client.diagnostics(buffer).iter().map(code).collect()
}

#[test]
fn diagnostics_follow_edits_and_are_cleared_on_close() {
    let mut client = Client::start(BINARY);
    let mut buffer = client.open("a tour é.ll", TOUR);
    let all = ["phi-stale-entry:1", "undef-flow-phi:2", "spill-order:3"];
    assert_eq!(codes(&mut client, &buffer)[..3], all);

    client.replace(&mut buffer, "%raise ]", "%raised ]");
    assert_eq!(codes(&mut client, &buffer)[..2], all[1..]);

    client.notify("textDocument/didClose", buffer.params());
    assert_eq!(client.expect(PUBLISH), json!({ "uri": buffer.uri, "diagnostics": [] }));
}

#[test]
fn the_last_word_on_a_document_matches_its_last_state() {
    let mut client = Client::start(BINARY);
    for _ in 0..50 {
        let buffer = client.open("a.ll", TOUR);
        client.notify("textDocument/didClose", buffer.params());
    }
    let mut buffer = client.open("a.ll", "@a = global ptr @gone");
    client.replace(&mut buffer, "gone", "lost");
    assert_eq!(codes(&mut client, &buffer), ["undefined-name:1"]);
    client.take_unread();
    client.request("shutdown", Value::Null);
    assert_eq!(client.take_unread(), [] as [Value; 0]);
}

#[test]
fn a_diagnostic_has_its_path_and_a_link_to_its_page() {
    let mut client = Client::start(BINARY);
    let buffer = client.open("a.ll", TOUR);
    let flow = client.diagnostics(&buffer).remove(1);
    assert!(buffer.slice(&flow["range"]).contains("poison"), "{flow}");
    assert_eq!(flow["relatedInformation"][0]["location"]["uri"], buffer.uri);
    assert!(flow["data"]["path"].as_array().unwrap().len() > 1, "{flow}");

    let link = url::Url::parse(flow["codeDescription"]["href"].as_str().unwrap()).unwrap();
    let page = link.to_file_path().unwrap();
    assert!(fs::read_to_string(&page).unwrap().contains("undef-flow-phi"));
    drop(client);
    assert!(!page.parent().unwrap().exists(), "the server left its temporary folder");
}

#[test]
fn settings_change_severities_at_once() {
    let settings = json!({ "severity": { "spill-order": "error", "undef-flow-phi": "off" } });
    let mut client = Client::start_with(BINARY, json!({}), settings);
    let buffer = client.open("a.ll", TOUR);
    assert_eq!(codes(&mut client, &buffer)[..2], ["phi-stale-entry:1", "spill-order:1"]);

    let settings = json!({ "phiscope": { "severity": { "spill-order": "hint" } } });
    client.notify("workspace/didChangeConfiguration", json!({ "settings": settings }));
    assert_eq!(codes(&mut client, &buffer)[1..3], ["undef-flow-phi:2", "spill-order:4"]);
}

#[test]
fn wrong_settings_are_named() {
    for (settings, culprit) in [
        (json!({ "severity": { "syntax": "loud" } }), "loud"),
        (json!({ "severity": { "spill-ordre": "off" } }), "spill-ordre"),
        (json!({ "timeout": -1 }), "negative"),
        (json!({ "llvm": 8 }), "from 9 to"),
    ] {
        let mut client = Client::start_with(BINARY, json!({}), settings);
        let message = client.expect("window/showMessage")["message"].to_string();
        assert!(message.contains(culprit), "{message}");
    }
}

#[test]
fn a_flood_is_capped_with_errors_first_and_says_so() {
    let mut text = String::new();
    for index in 0..1200 {
        writeln!(text, "declare void @f{index}() #{index}").unwrap();
    }
    text += "@last = global ptr @gone\n";
    let mut client = Client::start(BINARY);
    let buffer = client.open("a.ll", &text);
    let diagnostics = client.diagnostics(&buffer);
    assert_eq!(diagnostics.len(), 1000);
    assert!(diagnostics.iter().any(|found| found["code"] == "undefined-name"));
    let notice = diagnostics[999]["message"].as_str().unwrap();
    assert!(notice.starts_with("202 more diagnostics are not shown"), "{notice}");
}

/// A module whose every function calls `@shared`.
fn callers(count: usize) -> String {
    let mut text = String::from("declare void @shared()\n");
    for index in 0..count {
        let calls = "  call void @shared()\n".repeat(40);
        writeln!(text, "define void @f{index}() {{\n{calls}  ret void\n}}").unwrap();
    }
    text
}

#[test]
fn in_a_large_file_the_edited_item_comes_before_its_dependants() {
    let mut client = Client::start(BINARY);
    let mut buffer = client.open("a.ll", &callers(1500));
    assert_eq!(codes(&mut client, &buffer), [""; 0]);
    client.take_unread();

    client.replace(&mut buffer, "@shared()", "@renamed() #7");
    let first = client.expect(PUBLISH);
    assert_eq!((&first["partial"], &first["version"]), (&json!(true), &json!(2)));
    assert_eq!(first["diagnostics"][0]["code"], "undefined-attribute-group");
    assert_eq!(codes(&mut client, &buffer)[0], "undefined-name:1");
}

#[test]
fn in_a_small_file_each_version_is_published_once() {
    let mut client = Client::start(BINARY);
    let mut buffer = client.open("a.ll", &callers(3));
    client.diagnostics(&buffer);
    client.replace(&mut buffer, "@shared()", "@renamed()");
    assert_eq!(codes(&mut client, &buffer)[0], "undefined-name:1");
    assert_eq!(client.take_unread(), [] as [Value; 0]);
}

#[test]
fn the_setting_llvm_gives_the_verdict_of_that_release() {
    let text = "declare i32 @square(i32) memory(none)\n";
    let mut client = Client::start_with(BINARY, json!({}), json!({ "llvm": 15 }));
    let mut buffer = client.open("a.ll", text);
    let found = client.diagnostics(&buffer).remove(0);
    assert_eq!(buffer.slice(&found["range"]), "memory(none)");
    assert!(found["message"].as_str().unwrap().starts_with("LLVM 15 does not read"), "{found}");

    for (llvm, expected) in [(json!(16), &[][..]), (json!(9), &["release:1"]), (Value::Null, &[])] {
        let settings = json!({ "phiscope": { "llvm": llvm } });
        client.notify("workspace/didChangeConfiguration", json!({ "settings": settings }));
        assert_eq!(codes(&mut client, &buffer), expected, "{llvm}");
    }

    client.notify("workspace/didChangeConfiguration", json!({ "settings": { "llvm": 15 } }));
    assert_eq!(codes(&mut client, &buffer), ["release:1"]);
    client.replace(&mut buffer, "declare", "; phiscope: llvm(19)\ndeclare");
    assert_eq!(codes(&mut client, &buffer), [""; 0]);
}
