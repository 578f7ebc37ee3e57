//! `phiscope.toml` in an editor that watches no files.

use serde_json::{Value, json};
use test_support::lsp::{Buffer, Client};
use test_support::write_files;

use crate::BINARY;

const SAMPLE: &str = "declare void @f() #1\n@p = global ptr select (i1 true, ptr null, ptr null)\n";

/// Waits until the codes and severities of the buffer's diagnostics are `wanted`.
fn wait_for(client: &mut Client, buffer: &Buffer, wanted: Value) {
    let brief = |all: Vec<Value>| -> Value {
        all.iter().map(|it| json!([it["code"], it["severity"]])).collect()
    };
    while brief(client.diagnostics(buffer)) != wanted {}
}

fn faults(client: &mut Client) -> Value {
    let uri = client.uri("phiscope.toml");
    client.receive(|it| it["params"]["uri"] == uri)["params"]["diagnostics"].take()
}

#[test]
fn a_change_takes_effect_and_the_editor_wins() {
    let mut client = Client::start(BINARY);
    let set = |client: &Client, text| write_files(client.folder(), &[("phiscope.toml", text)]);
    set(&client, "llvm = 19\nseverity.undefined-attribute-group = 'hint'");
    let buffer = client.open("lib/a.ll", SAMPLE);
    let first = client.diagnostics(&buffer);
    assert_eq!((&first[0]["severity"], &first[1]["code"]), (&json!(4), &json!("release")));

    set(&client, "llvm = 16\nseverity.undefined-attribute-group = 'error'");
    wait_for(&mut client, &buffer, json!([["undefined-attribute-group", 1]]));

    let settings = json!({"llvm": 19, "severity": {"undefined-attribute-group": "info"}});
    client.notify("workspace/didChangeConfiguration", json!({"settings": settings}));
    wait_for(&mut client, &buffer, json!([["undefined-attribute-group", 3], ["release", 1]]));

    set(&client, "exclude = ['lib']");
    wait_for(&mut client, &buffer, json!([]));
}

#[test]
fn a_fault_is_shown_at_its_place_until_it_is_mended() {
    let mut client = Client::start(BINARY);
    write_files(client.folder(), &[("phiscope.toml", "llvm = 19\nexclued = []\n")]);
    let buffer = client.open("a.ll", SAMPLE);
    let found = faults(&mut client);
    assert_eq!(found[0]["message"], "unknown key `exclued`; the nearest is `exclude`");
    let range = json!({"start": {"line": 1, "character": 0}, "end": {"line": 1, "character": 7}});
    assert_eq!(found[0]["range"], range);
    let message = client.expect("window/showMessage")["message"].take();
    assert!(message.as_str().unwrap().contains("phiscope.toml:2:1: unknown key"), "{message}");
    assert_eq!(client.diagnostics(&buffer)[1]["code"], "release");

    std::fs::remove_file(client.folder().join("phiscope.toml")).unwrap();
    assert_eq!(faults(&mut client), json!([]));
}
