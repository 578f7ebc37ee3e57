//! The server's text stays equal to the editor's.

use serde_json::{Value, json};
use test_support::lsp::{Buffer, Client};

use crate::BINARY;

fn change(client: &mut Client, buffer: &mut Buffer, changes: Value) {
    buffer.version += 1;
    let document = json!({ "uri": buffer.uri, "version": buffer.version });
    let params = json!({ "textDocument": document, "contentChanges": changes });
    client.notify("textDocument/didChange", params);
}

fn range([line, column, end_line, end_column]: [u32; 4]) -> Value {
    json!({
        "start": { "line": line, "character": column },
        "end": { "line": end_line, "character": end_column },
    })
}

/// Each diagnostic as its range and message.
fn findings(client: &mut Client, buffer: &Buffer) -> Vec<(Value, Value)> {
    let diagnostics = client.diagnostics(buffer).into_iter();
    diagnostics.map(|mut found| (found["range"].take(), found["message"].take())).collect()
}

/// The server must say of `buffer` what it says of a new document that holds `text`.
fn assert_holds(client: &mut Client, buffer: &Buffer, text: &str) {
    let fresh = client.open(&format!("fresh {}.ll", buffer.version), text);
    let expected = findings(client, &fresh);
    assert!(!expected.is_empty(), "a text without diagnostics shows nothing");
    assert_eq!(findings(client, buffer), expected, "{text}");
}

#[test]
fn ranges_that_are_reversed_or_out_of_bounds_are_clamped() {
    let mut client = Client::start(BINARY);
    let mut buffer = client.open("a.ll", "@a = global ptr @one\r\n@b = global ptr @\"😀\"");
    for (at, new, text) in [
        ([0, 20, 0, 17], "two", "@a = global ptr @two\r\n@b = global ptr @\"😀\""),
        ([0, 99, 0, u32::MAX], "s", "@a = global ptr @twos\r\n@b = global ptr @\"😀\""),
        ([1, 19, 1, 19], "x", "@a = global ptr @twos\r\n@b = global ptr @\"x😀\""),
        ([1, 16, u32::MAX, 0], "@end", "@a = global ptr @twos\r\n@b = global ptr @end"),
        ([7, 7, 9, 9], "s", "@a = global ptr @twos\r\n@b = global ptr @ends"),
    ] {
        change(&mut client, &mut buffer, json!([{ "range": range(at), "text": new }]));
        assert_holds(&mut client, &buffer, text);
    }
}

#[test]
fn changes_of_one_message_apply_in_turn() {
    let mut client = Client::start(BINARY);
    let mut buffer = client.open("a.ll", "; old");
    let changes = json!([
        { "text": "@a = global ptr @b" },
        { "range": range([0, 0, 0, 0]), "text": "\n" },
        { "range": range([1, 18, 1, 18]), "text": "c" },
    ]);
    change(&mut client, &mut buffer, changes);
    assert_holds(&mut client, &buffer, "\n@a = global ptr @bc");
}

#[test]
fn only_the_protocols_line_breaks_count() {
    let mut client = Client::start(BINARY);
    let buffer = client.open("a.ll", "; \u{2028}\u{85}\u{b}\u{c}\n\r\r\n@a = global ptr @gone");
    assert_eq!(client.diagnostics(&buffer)[0]["range"], range([3, 16, 3, 21]));
}

#[test]
fn columns_are_bytes_for_a_client_that_offers_utf8() {
    for (offered, chosen, column) in
        [(["utf-16", "utf-8"], "utf-8", 23), (["utf-32", "utf-16"], "utf-16", 20)]
    {
        let mut client = Client::spawn(std::process::Command::new(BINARY));
        let capabilities = json!({ "general": { "positionEncodings": offered } });
        assert_eq!(client.initialize(capabilities, Value::Null)["positionEncoding"], chosen);
        let mut buffer = client.open("a.ll", "@\"é😀\" = global ptr @a");
        let edit = json!([{ "range": range([0, column + 1, 0, column + 2]), "text": "gone" }]);
        change(&mut client, &mut buffer, edit);
        assert_eq!(client.diagnostics(&buffer)[0]["range"], range([0, column, 0, column + 5]));
    }
}

#[test]
fn each_request_of_a_burst_sees_the_edits_before_it_and_no_others() {
    let mut client = Client::start(BINARY);
    let mut buffer = client.open("a.ll", "declare void @f0()\n@g = global ptr @gone\n");
    let mut requests = Vec::new();
    for round in 1..=400 {
        client.replace(&mut buffer, &format!("@f{}(", round - 1), &format!("@f{round}("));
        let id = client.send_request("textDocument/hover", buffer.params_at("@f"));
        if round % 7 == 0 {
            client.notify("$/cancelRequest", json!({ "id": id }));
        }
        requests.push((round, id));
    }
    for (round, id) in requests {
        match client.response(id) {
            Ok(hover) => assert!(hover.to_string().contains(&format!("@f{round}(")), "{hover}"),
            Err(error) => assert_eq!((round % 7, &error["code"]), (0, &json!(-32800))),
        }
    }
    assert_holds(&mut client, &buffer, &buffer.text);
}

#[test]
fn random_edits_end_as_a_fresh_document_does() {
    const PIECES: [&str; 10] = ["", "\n", "{", "}", "\"", "é", "😀", "%x", " ; ", "ret void\n"];
    let mut client = Client::start(BINARY);
    let mut buffer = client.open("a.ll", crate::TOUR);
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..20 {
        for _ in 0..5 {
            let start = buffer.text.floor_char_boundary(random.usize(..buffer.text.len()));
            let end = buffer.text.floor_char_boundary(start + random.usize(..12));
            let range = json!({ "start": buffer.position(start), "end": buffer.position(end) });
            client
                .apply(&mut buffer, &json!([{ "range": range, "newText": random.choice(PIECES) }]));
        }
        assert_holds(&mut client, &buffer, &buffer.text);
    }
}
