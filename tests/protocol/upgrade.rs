use serde_json::{Value, json};
use test_support::lsp::{Buffer, Client};

use crate::{open, with};

const OLD: &str = "; é\ndefine i32 @f(i32* nocapture %p) readonly { ; é\n  %x = load i32, i32* %p\n  ret i32 %x\n}\n";
const INVOKED: u32 = 1;
const AUTOMATIC: u32 = 2;

fn offered(client: &mut Client, buffer: &Buffer, at: &str, trigger: u32) -> Option<Value> {
    let context = json!({"diagnostics": [], "triggerKind": trigger});
    let params = with(buffer.params(), json!({"range": buffer.range(at), "context": context}));
    let actions = client.request("textDocument/codeAction", params);
    let mut actions = actions.as_array().unwrap().iter();
    actions.find(|it| it["title"].as_str().unwrap().starts_with("Upgrade")).cloned()
}

/// Gives what the user is told.
fn carry_out(client: &mut Client, buffer: &mut Buffer, action: &Value) -> String {
    client.answer = |_, _| Some(json!({"applied": true}));
    let applied = client.request("workspace/executeCommand", action["command"].clone());
    assert_eq!(applied, json!({"applied": true}));
    let edits = client.expect("workspace/applyEdit")["edit"]["changes"][&buffer.uri].clone();
    client.apply(buffer, &edits);
    client.expect("window/showMessage")["message"].as_str().unwrap().to_owned()
}

#[test]
fn an_old_file_is_upgraded_to_the_newest_release_on_request() {
    let (mut client, mut buffer) = open(OLD);
    assert_eq!(offered(&mut client, &buffer, "ret", AUTOMATIC), None);
    let action = offered(&mut client, &buffer, "ret", INVOKED).unwrap();
    assert_eq!(action["edit"], Value::Null);
    assert_eq!(carry_out(&mut client, &mut buffer, &action), "Upgraded to LLVM 22.");
    let new = OLD.replace("i32*", "ptr").replace("nocapture", "captures(none)");
    assert_eq!(buffer.text, new.replace("readonly", "memory(read)"));
    assert_eq!(offered(&mut client, &buffer, "ret", INVOKED), None);
}

#[test]
fn the_upgrade_keeps_to_the_target_release() {
    let text = format!("; phiscope: llvm(15)\n{OLD}");
    let (mut client, mut buffer) = open(&text);
    let action = offered(&mut client, &buffer, "ret", INVOKED).unwrap();
    assert_eq!(action["title"], "Upgrade the file to LLVM 15");
    carry_out(&mut client, &mut buffer, &action);
    assert_eq!(buffer.text, text.replace("i32*", "ptr"));
}

#[test]
fn it_is_a_fix_for_old_syntax_and_says_what_is_left() {
    let text = "@w = extern_weak global i8\n@is = global i1 icmp eq (i8* @w, i8* null)\n\
                define i8 @f() {\n  %x = load i8* @w\n  ret i8 %x\n}\n";
    let (mut client, mut buffer) = open(text);
    let action = offered(&mut client, &buffer, "load", AUTOMATIC).unwrap();
    assert_eq!(action["kind"], "quickfix");
    let message = carry_out(&mut client, &mut buffer, &action);
    assert!(message.contains("1 error is left. a.ll:2: error: LLVM 22 does not"), "{message}");
    assert!(buffer.text.contains("load i8, ptr @w"));
}

#[test]
fn it_is_no_fix_for_what_is_too_new() {
    let (mut client, buffer) = open("; phiscope: llvm(15)\ndeclare void @f() memory(none)\n");
    assert_eq!(offered(&mut client, &buffer, "memory", INVOKED), None);
}
