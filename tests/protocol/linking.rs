//! References, rename and calls of an external symbol, across files.

use serde_json::{Value, json};
use test_support::lsp::{Buffer, Client};
use test_support::write_files;

use crate::{BINARY, each, with};

const LIBRARY: &str = "define void @f() {\n  ret void\n}\n";
const MAIN: &str = "declare void @f()\ndefine void @main() {\n  call void @f()\n  ret void\n}\n";
const USER: &str = "declare void @f()\ndefine void @use() {\n  call void @f()\n  ret void\n}\n";

/// A server whose workspace has `files`, of which the first is open.
fn workspace(files: &[(&str, &str)]) -> (Client, Buffer) {
    let mut client = Client::start(BINARY);
    write_files(client.folder(), files);
    let buffer = client.open(files[0].0, files[0].1);
    (client, buffer)
}

fn file(client: &Client, uri: &str) -> String {
    uri.strip_prefix(&client.uri("")).unwrap().trim_start_matches('/').to_owned()
}

/// `file:line` of each reference to `@f`.
fn references(client: &mut Client, buffer: &Buffer) -> Vec<String> {
    let params = with(buffer.params_at("@f"), json!({"context": {"includeDeclaration": true}}));
    let found = client.request("textDocument/references", params);
    let place = |it: &Value| {
        let line = it["range"]["start"]["line"].as_u64().unwrap() + 1;
        format!("{}:{line}", file(client, it["uri"].as_str().unwrap()))
    };
    found.as_array().unwrap().iter().map(place).collect()
}

/// The files that renaming `@f` changes, with the number of edits; or why it is refused.
fn rename(client: &mut Client, buffer: &Buffer, new: &str) -> Result<Vec<String>, String> {
    let params = with(buffer.params_at(" |@f("), json!({"newName": new}));
    let edit = client.try_request("textDocument/rename", params);
    let edit = edit.map_err(|error| error["message"].as_str().unwrap().to_owned())?;
    let count = |(uri, edits): (&String, &Value)| {
        format!("{} {}", file(client, uri), edits.as_array().unwrap().len())
    };
    Ok(edit["changes"].as_object().unwrap().iter().map(count).collect())
}

fn message(client: &mut Client) -> Value {
    client.expect("window/showMessage")["message"].take()
}

#[test]
fn open_documents_and_the_disk_as_it_is_now_are_searched() {
    let own = LIBRARY.replace("define", "define internal");
    let (mut client, library) =
        workspace(&[("lib.ll", LIBRARY), ("main.ll", MAIN), ("own.ll", &own)]);
    assert_eq!(references(&mut client, &library), ["lib.ll:1", "main.ll:1", "main.ll:3"]);

    client.open("main.ll", &format!("\n{MAIN}"));
    write_files(client.folder(), &[("own.ll", USER)]);
    #[cfg(unix)]
    std::os::unix::fs::symlink("own.ll", client.folder().join("twin.ll")).unwrap();
    let expected = ["lib.ll:1", "main.ll:2", "main.ll:4", "own.ll:1", "own.ll:3"];
    assert_eq!(references(&mut client, &library), expected);
    assert_eq!(rename(&mut client, &library, "g").unwrap(), ["lib.ll 1", "main.ll 2", "own.ll 2"]);
    assert_eq!(message(&mut client), "Renaming `@f` also changes main.ll, own.ll.");

    let own = client.open("own.ll", &own);
    assert_eq!(rename(&mut client, &own, "g").unwrap(), ["own.ll 1"]);
}

#[test]
fn a_test_reaches_only_the_files_that_it_names() {
    let alone = format!("; RUN: opt %s\n{USER}");
    let linked =
        format!("; RUN: llvm-link %s %S/Inputs/a.ll | FileCheck %s\n; CHECK: call void @f\n{USER}");
    let (mut client, input) = workspace(&[
        ("Inputs/a.ll", LIBRARY),
        ("Inputs/b.ll", USER),
        ("alone.ll", &alone),
        ("linked.ll", &linked),
        ("checks.ll", "; RUN: opt %S/Inputs/a.ll | FileCheck %s\n; CHECK: @f("),
        ("lib.ll", LIBRARY),
    ]);
    assert_eq!(rename(&mut client, &input, "g").unwrap(), ["Inputs/a.ll 1", "linked.ll 3"]);
    let told = message(&mut client);
    assert!(told.as_str().unwrap().ends_with("the CHECK or RUN lines of checks.ll."), "{told}");
    let alone = client.open("alone.ll", &alone);
    assert_eq!(rename(&mut client, &alone, "g").unwrap(), ["alone.ll 2"]);
    let library = client.open("lib.ll", LIBRARY);
    assert_eq!(rename(&mut client, &library, "g").unwrap(), ["lib.ll 1"]);
}

#[test]
fn what_is_not_known_to_be_related_stays_and_is_named() {
    let (mut client, first) = workspace(&[("a.ll", LIBRARY), ("b.ll", LIBRARY), ("c.ll", MAIN)]);
    assert_eq!(rename(&mut client, &first, "g").unwrap(), ["a.ll 1"]);
    assert_eq!(message(&mut client), "`@f` stays in c.ll, since several files define it.");

    let (mut client, first) = workspace(&[("a.ll", MAIN), ("b.ll", USER)]);
    assert_eq!(rename(&mut client, &first, "g").unwrap(), ["a.ll 2"]);
    assert_eq!(message(&mut client), "`@f` stays in b.ll, since no file defines it.");

    let other = USER.replace("@f()\ndefine", "@f(i8)\ndefine");
    let (mut client, first) = workspace(&[("a.ll", LIBRARY), ("b.ll", MAIN), ("c.ll", &other)]);
    assert_eq!(rename(&mut client, &first, "g").unwrap(), ["a.ll 1", "b.ll 2"]);
    let told = message(&mut client);
    assert!(
        told.as_str().unwrap().ends_with("c.ll, since a declaration does not match."),
        "{told}"
    );
    let other = client.open("c.ll", &other);
    assert_eq!(rename(&mut client, &other, "g").unwrap(), ["c.ll 2"]);
}

#[test]
fn a_rename_that_would_do_harm_is_refused() {
    let main = format!("{MAIN}@own = private global i8 0\n");
    let (mut client, library) =
        workspace(&[("lib.ll", LIBRARY), ("main.ll", &main), ("data.ll", "@taken = global i8 0")]);
    let mut refusal = |new| rename(&mut client, &library, new).unwrap_err();
    assert_eq!(refusal("taken"), "`@taken` is already an external name in data.ll.");
    assert_eq!(refusal("llvm.g"), "`@llvm.g` would be an intrinsic, which cannot be defined.");
    assert_eq!(refusal("own"), "In main.ll: `@own` is already defined.");
    std::fs::write(client.folder().join("main.ll"), [b"; \xe9\n", MAIN.as_bytes()].concat())
        .unwrap();
    assert!(rename(&mut client, &library, "g").unwrap_err().contains("not UTF-8"));
}

#[test]
fn calls_lead_to_definitions_and_back() {
    let (mut client, main) = workspace(&[("main.ll", MAIN), ("lib.ll", LIBRARY), ("use.ll", USER)]);
    let mut prepare = |needle| {
        client.request("textDocument/prepareCallHierarchy", main.params_at(needle))[0].take()
    };
    let (callee, caller) = (prepare("@f"), prepare("@main"));
    assert_eq!(callee["uri"], client.uri("lib.ll"));
    let outgoing = client.request("callHierarchy/outgoingCalls", json!({"item": caller}));
    assert_eq!(outgoing[0]["to"], callee);
    let incoming = client.request("callHierarchy/incomingCalls", json!({"item": callee}));
    let callers: Vec<_> =
        each(&incoming, "from").map(|it| json!([it["name"], it["uri"]])).collect();
    let expected = [json!(["@main", main.uri]), json!(["@use", client.uri("use.ll")])];
    assert_eq!(callers, expected);
}
