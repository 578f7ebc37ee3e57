use serde_json::json;
use test_support::lsp::Client;

use crate::{BINARY, BROKEN, each, open, places, strings, with};

#[test]
fn every_kind_of_name_leads_to_its_definition() {
    let (mut client, buffer) = open(BROKEN);
    for (at, expected) in [
        ("eq i32 %next, %\"|é", "9 %\"é\""),
        ("[ %ne|xt", "16 %next"),
        ("%exit, label %\"s|ch", "13 \"schleife ü\""),
        ("i32 1, ptr @\"🦀|", "5 @\"🦀\""),
        ("global %\"gr|ö", "3 %\"größe\""),
        ("comdat($s|h", "4 $shared"),
        (") #|0", "27 #0"),
        ("!note !|0", "28 !0"),
        (") @else|where", "7 @elsewhere"),
    ] {
        let found = client.request("textDocument/definition", buffer.params_at(at));
        assert_eq!(places(&buffer, each(&found, "range")), [expected], "at {at}");
    }
}

#[test]
fn references_and_highlights_reach_into_broken_code() {
    let (mut client, buffer) = open(BROKEN);
    let params = with(buffer.params_at("@\"🦀"), json!({"context": {"includeDeclaration": false}}));
    let found = client.request("textDocument/references", params);
    assert_eq!(places(&buffer, each(&found, "range")), ["16 @\"🦀\"", "24 @\"🦀\""]);

    let found = client.request("textDocument/documentHighlight", buffer.params_at("%i ="));
    assert_eq!(places(&buffer, each(&found, "range")), ["14 %i", "15 %i", "16 %i"]);
    assert_eq!(each(&found, "kind").collect::<Vec<_>>(), [3, 2, 2]);
}

#[test]
fn an_implied_number_has_a_definition() {
    let (mut client, buffer) = open("define i8 @f(i8) {\n  add i8 %0, 1\n  ret i8 %2\n}\n");
    let found = client.request("textDocument/definition", buffer.params_at("%2"));
    assert_eq!(found[0]["range"]["start"], json!({"line": 1, "character": 2}));
}

#[test]
fn the_outline_and_the_folds() {
    let (mut client, buffer) = open(BROKEN);
    let symbols = client.request("textDocument/documentSymbol", buffer.params());
    assert_eq!(
        strings(&symbols, "name"),
        ["%\"größe\"", "$shared", "@\"🦀\"", "@elsewhere", "@_Z5countPi", "@unclosed", "#0"]
    );
    assert_eq!(symbols[4]["detail"], "count(int*)");
    assert_eq!(strings(&symbols[4]["children"], "name"), ["%entry", "%\"schleife ü\"", "%exit"]);

    let folds = client.request("textDocument/foldingRange", buffer.params());
    let lines = each(&folds, "startLine").zip(each(&folds, "endLine"));
    let lines: Vec<_> = lines.map(|(first, last)| format!("{first}-{last}")).collect();
    assert_eq!(lines, ["0-1", "8-19", "9-11", "12-17", "18-19", "22-24", "27-28"]);
}

#[test]
fn the_call_hierarchy_goes_both_ways() {
    let (mut client, buffer) = open(BROKEN);
    let items = client.request("textDocument/prepareCallHierarchy", buffer.params_at("%done"));
    let callers = client.request("callHierarchy/incomingCalls", json!({"item": items[0]}));
    assert_eq!(callers[0]["from"]["name"], "@unclosed");
    assert_eq!(places(&buffer, callers[0]["fromRanges"].as_array().unwrap()), ["24 @_Z5countPi"]);
    let callees = client.request("callHierarchy/outgoingCalls", json!({"item": items[0]}));
    assert_eq!(each(&callees, "to").map(|it| &it["name"]).collect::<Vec<_>>(), ["@elsewhere"]);
}

#[test]
fn unopened_files_are_indexed_and_followed() {
    let mut client = Client::spawn(std::process::Command::new(BINARY));
    let library = client.folder().join("lib ü.ll");
    std::fs::write(&library, "\n\ndefine i32 @elsewhere(i32, ptr, ...) { ret i32 0 }").unwrap();
    std::fs::write(client.folder().join("b.ll"), "@elsewhere = internal global i8 0").unwrap();
    client.initialize(json!({}), json!({}));
    let buffer = client.open("a.ll", BROKEN);

    let found = client.request("textDocument/definition", buffer.params_at(") @else|where"));
    assert_eq!(strings(&found, "uri"), [client.uri("lib ü.ll")]);
    assert_eq!(found[0]["range"]["start"], json!({"line": 2, "character": 11}));
    let found = client.request("workspace/symbol", json!({"query": "count(int"}));
    assert_eq!(strings(&found, "name"), ["@_Z5countPi"]);

    std::fs::remove_file(library).unwrap();
    let changes = json!([{"uri": client.uri("lib ü.ll"), "type": 3}]);
    client.notify("workspace/didChangeWatchedFiles", json!({"changes": changes}));
    let found = client.request("workspace/symbol", json!({"query": "elsw"}));
    assert_eq!(found[0]["location"]["uri"], client.uri("b.ll"));
    assert_eq!(found.as_array().unwrap().len(), 1);
}
