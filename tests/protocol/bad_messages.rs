//! Nothing that a client sends ends the server.

use serde_json::{Value, json};
use test_support::lsp::{self, Buffer, Client};

use crate::BINARY;

fn assert_alive(client: &mut Client) {
    assert_eq!(client.try_request("unknown", json!({})).unwrap_err()["code"], -32601);
}

/// Opens a document whose text is given as the raw inside of a JSON string.
fn open_raw(client: &mut Client, text: &[u8]) -> Buffer {
    let uri = client.uri("raw.ll");
    let start = format!(
        r#"{{"jsonrpc":"2.0","method":"textDocument/didOpen","params":{{"textDocument":
           {{"uri":"{uri}","languageId":"llvm","version":1,"text":""#
    );
    client.send_bytes(&lsp::frame([start.as_bytes(), text, br#""}}}"#].concat()));
    Buffer { uri, version: 1, text: String::new() }
}

#[test]
fn what_is_not_json_rpc_gets_an_error() {
    let deep = "[".repeat(200_000);
    let mut client = Client::start(BINARY);
    for (body, id, code) in [
        ("{", Value::Null, -32700),
        ("", Value::Null, -32700),
        (r#""\"#, Value::Null, -32700),
        (r#""\é\ud8"#, Value::Null, -32700),
        (&deep, Value::Null, -32700),
        ("[]", Value::Null, -32600),
        ("7", Value::Null, -32600),
        (r#"{"jsonrpc":"2.0","id":"a","method":7}"#, json!("a"), -32600),
        (r#"{"jsonrpc":"2.0","id":{},"method":"shutdown"}"#, Value::Null, -32600),
    ] {
        client.send_bytes(&lsp::frame(body));
        let answer = client.receive(|message| message.get("error").is_some());
        assert_eq!((&answer["id"], &answer["error"]["code"]), (&id, &json!(code)), "{body:.60}");
    }
    assert_alive(&mut client);
}

#[test]
fn odd_headers_are_read_and_broken_ones_skipped() {
    let body = r#"{"jsonrpc":"2.0","id":900,"method":"unknown"}"#;
    let length = body.len();
    let mut client = Client::start(BINARY);
    for headers in [
        format!("content-length:{length}\n\n"),
        format!("Content-Type: text/plain; charset=latin1\r\nContent-Length: {length}\r\n\r\n"),
        format!("Content-Length: {length}\r\nX-Trace: é\r\nno colon\r\n\r\n"),
        format!("\r\nContent-Length: many\r\n\r\n{{}}Content-Length: {length}\r\n\r\n"),
        format!("Content-Length: 99999999999999\r\n\r\n{{}}Content-Length: {length}\r\n\r\n"),
        format!("Content-Length: 1\r\n\r\n{{}}Content-Length: {length}\r\n\r\n"),
    ] {
        client.send_bytes(format!("{headers}{body}").as_bytes());
        assert_eq!(client.response(900).unwrap_err()["code"], -32601, "{headers}");
    }
}

#[test]
fn lone_surrogates_keep_their_width() {
    let mut client = Client::start(BINARY);
    // A lone high half, a pair, a lone low half, and an escaped backslash before `ud800`.
    let buffer =
        open_raw(&mut client, br#"@\"\ud83d\ud83d\ude00\ude00\\ud800\" = global ptr @gone"#);
    let diagnostics = client.diagnostics(&buffer);
    let column = r#"@"....\ud800" = global ptr "#.len();
    assert_eq!(diagnostics.len(), 1, "{diagnostics:?}");
    assert_eq!(diagnostics[0]["range"]["start"], json!({ "line": 0, "character": column }));
}

#[test]
fn bytes_that_are_not_utf8_are_accepted() {
    let mut client = Client::start(BINARY);
    let buffer = open_raw(&mut client, b"; caf\xe9\\n@a = global ptr @gone");
    assert_eq!(client.diagnostics(&buffer)[0]["range"]["start"]["line"], 1);
}

#[test]
fn wrong_parameters_and_unknown_documents_cost_only_that_message() {
    let mut client = Client::start(BINARY);
    let closed = Buffer { uri: client.uri("closed.ll"), version: 1, text: "x".into() };
    client.notify("textDocument/didOpen", json!({ "textDocument": 1 }));
    client.notify("textDocument/didClose", closed.params());
    let document = json!({ "uri": closed.uri, "version": 2 });
    let change = json!({ "textDocument": document, "contentChanges": [{ "text": "" }] });
    client.notify("textDocument/didChange", change);
    client.send_bytes(&lsp::frame(r#"{"jsonrpc":"2.0","id":77,"result":null}"#));
    for params in [json!({}), closed.params_at("x")] {
        assert_eq!(client.try_request("textDocument/hover", params).unwrap_err()["code"], -32602);
    }
}

#[cfg(debug_assertions)]
#[test]
fn a_panic_costs_one_answer_and_is_logged() {
    for blocking in [false, true] {
        let mut client = Client::start(BINARY);
        let answer = client.try_request("phiscope/panic", json!({ "blocking": blocking }));
        assert_eq!(answer.unwrap_err()["code"], -32603);
        let log = client.log();
        assert!(log.contains("ERROR") && log.contains("a test asked for this"), "{log}");
        assert_alive(&mut client);
    }
}
