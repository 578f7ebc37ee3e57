//! Starting and ending.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use test_support::lsp::{self, Client};

use crate::BINARY;

#[test]
fn exit_ends_the_server_although_stdin_stays_open() {
    for params in [Value::Null, json!({}), json!([])] {
        let mut client = Client::start(BINARY);
        assert_eq!(client.try_request("shutdown", params.clone()), Ok(Value::Null));
        client.notify("exit", params);
        assert_eq!(client.exit_status().code(), Some(0));
    }
}

#[test]
fn exit_without_shutdown_is_a_failure() {
    let mut client = Client::start(BINARY);
    client.notify("exit", Value::Null);
    assert_eq!(client.exit_status().code(), Some(1));
}

#[test]
fn closed_stdin_ends_the_server_even_within_a_message() {
    let mut client = Client::start(BINARY);
    client.send_bytes(b"Content-Length: 100\r\n\r\n{");
    client.close_stdin();
    assert_eq!(client.exit_status().code(), Some(1));
}

#[test]
fn closed_stdout_ends_the_server() {
    let mut command = Command::new(BINARY);
    command.args(["lsp", "--stdio"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut server = command.stderr(Stdio::null()).spawn().unwrap();
    drop(server.stdout.take());
    let mut stdin = server.stdin.take().unwrap();
    stdin.write_all(&lsp::frame(r#"{"jsonrpc":"2.0","id":1,"method":"shutdown"}"#)).unwrap();
    assert!(server.wait().unwrap().code().is_some(), "it was ended by a signal");
}

#[test]
fn requests_out_of_turn_are_refused() {
    let mut client = Client::spawn(Command::new(BINARY));
    let query = json!({ "query": "" });
    assert_eq!(client.try_request("workspace/symbol", query.clone()).unwrap_err()["code"], -32002);
    client.initialize(json!({}), Value::Null);
    client.request("shutdown", Value::Null);
    assert_eq!(client.try_request("workspace/symbol", query).unwrap_err()["code"], -32600);
}

#[test]
fn unknown_requests_are_answered() {
    let mut client = Client::start(BINARY);
    client.notify("$/unknown", json!({}));
    for method in ["$/unknown", "unknown"] {
        assert_eq!(client.try_request(method, json!({})).unwrap_err()["code"], -32601);
    }
}
