//! Settings, watched files and folders.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use test_support::lsp::{Buffer, Client};

use crate::{BINARY, TOUR, strings, with};

fn hints(client: &mut Client, buffer: &Buffer) -> usize {
    let params = with(buffer.params(), json!({"range": buffer.range(&buffer.text)}));
    client.request("textDocument/inlayHint", params).as_array().unwrap().len()
}

fn no_hints() -> Value {
    json!({"inlayHints": {"predecessors": false, "implicitNumbers": false}})
}

#[test]
fn the_settings_of_another_server_leave_ours_alone() {
    let mut client = Client::start_with(BINARY, json!({}), no_hints());
    let buffer = client.open("a.ll", TOUR);
    for settings in [json!({"clangd": {"timeout": 1}}), json!({}), json!({"phiscope": null})] {
        client.notify("workspace/didChangeConfiguration", json!({"settings": settings}));
        assert_eq!(hints(&mut client, &buffer), 0);
    }
    client.notify("workspace/didChangeConfiguration", json!({"settings": {"runs": 5}}));
    assert_ne!(hints(&mut client, &buffer), 0);
}

#[test]
fn settings_are_asked_for_and_hints_refreshed() {
    let workspace = json!({"configuration": true, "inlayHint": {"refreshSupport": true}});
    let mut client = Client::start_with(BINARY, json!({"workspace": workspace}), Value::Null);
    client.answer = |_, _| Some(json!([null]));
    assert_eq!(client.expect("workspace/configuration")["items"], json!([{"section": "phiscope"}]));
    let buffer = client.open("a.ll", TOUR);
    assert_ne!(hints(&mut client, &buffer), 0);

    client.answer = |method, _| {
        Some(if method == "workspace/configuration" { json!([no_hints()]) } else { Value::Null })
    };
    client.notify("workspace/didChangeConfiguration", json!({"settings": null}));
    client.expect("workspace/inlayHint/refresh");
    assert_eq!(hints(&mut client, &buffer), 0);
}

#[test]
fn the_symbols_of_a_folder_come_and_go_with_it() {
    let mut client = Client::spawn(Command::new(BINARY));
    let (old, new) = (client.folder().join("lib"), client.folder().join("lib2"));
    fs::create_dir_all(old.join("deep")).unwrap();
    fs::write(old.join("deep/a.ll"), "@wanted = global i8 0").unwrap();
    let watches = json!({"didChangeWatchedFiles": {"dynamicRegistration": true}});
    client.initialize(json!({"workspace": watches}), Value::Null);
    let registrations = client.expect("client/registerCapability")["registrations"].take();
    assert_eq!(strings(&registrations, "method"), ["workspace/didChangeWatchedFiles"]);

    let found =
        |client: &mut Client| client.request("workspace/symbol", json!({"query": "wanted"}));
    assert_eq!(found(&mut client)[0]["location"]["uri"], client.uri("lib/deep/a.ll"));

    fs::rename(old, new).unwrap();
    let changes =
        json!([{"uri": client.uri("lib"), "type": 3}, {"uri": client.uri("lib2"), "type": 1}]);
    client.notify("workspace/didChangeWatchedFiles", json!({"changes": changes}));
    let moved = found(&mut client);
    assert_eq!(strings(&moved, "name"), ["@wanted"]);
    assert_eq!(moved[0]["location"]["uri"], client.uri("lib2/deep/a.ll"));

    let event = json!({"added": [], "removed": [{"uri": client.uri(""), "name": "workspace"}]});
    client.notify("workspace/didChangeWorkspaceFolders", json!({"event": event}));
    assert_eq!(found(&mut client), json!([]));
}
