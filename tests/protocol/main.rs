//! The language server, end to end over real stdio.

mod actions;
mod analyses;
mod applying;
mod bad_messages;
mod bare_client;
mod builds;
mod cases;
mod decorations;
mod editors;
mod graphs;
mod lifecycle;
mod linking;
mod lit_tests;
#[cfg(unix)]
mod llvms;
mod navigation;
mod pairs;
mod projects;
mod publishing;
mod rename;
// Its stand-in for `opt` is a shell script, which it ends with signals.
#[cfg(unix)]
mod slow_work;
mod synchronization;
mod typing;
mod upgrade;
mod workspace;

use serde_json::{Value, json};
use test_support::lsp::{Buffer, Client, usual_capabilities};

const BINARY: &str = env!("CARGO_BIN_EXE_phiscope");
const TOUR: &str = include_str!("../fixtures/tour.ll");

/// It has non-ASCII names, a statement that does not parse, and a function that is not closed.
const BROKEN: &str = include_str!("../fixtures/broken.ll");

/// A server with `text` open.
fn open(text: &str) -> (Client, Buffer) {
    let mut client = Client::start(BINARY);
    let buffer = client.open("a.ll", text);
    (client, buffer)
}

/// A client that has views, as VS Code does, or else one that can only show a file.
fn client_with(has_views: bool, settings: Value) -> Client {
    let more = json!({
        "experimental": {"phiscope": {"views": has_views}},
        "window": {"showDocument": {"support": true}},
    });
    let mut client = Client::start_with(BINARY, with(usual_capabilities(), more), settings);
    client.answer = |method, question| match method {
        "window/showMessageRequest" => Some(question["actions"][0].clone()),
        _ => Some(json!({"success": true})),
    };
    client
}

fn run_command(client: &mut Client, name: &str, argument: Value) -> Result<Value, Value> {
    let params = json!({"command": format!("phiscope.{name}"), "arguments": [argument]});
    client.try_request("workspace/executeCommand", params)
}

/// The code action at `at` whose title starts with `title`.
fn offered(client: &mut Client, buffer: &Buffer, at: &str, title: &str) -> Option<Value> {
    let more = json!({"range": buffer.range(at), "context": {"diagnostics": []}});
    let actions = client.request("textDocument/codeAction", with(buffer.params(), more));
    let index = strings(&actions, "title").iter().position(|it| it.starts_with(title))?;
    Some(actions[index].clone())
}

#[track_caller]
fn choose(client: &mut Client, buffer: &Buffer, at: &str, title: &str) -> Result<Value, Value> {
    let mut action = offered(client, buffer, at, title).expect("the action is offered");
    client.try_request("workspace/executeCommand", action["command"].take())
}

/// The text of the next file that the server has the client show.
fn shown_file(client: &mut Client) -> String {
    let uri = client.expect("window/showDocument")["uri"].take();
    let path = url::Url::parse(uri.as_str().unwrap()).unwrap().to_file_path().unwrap();
    std::fs::read_to_string(path).unwrap()
}

/// Each range as its line, from 1, and its text.
fn places<'a>(buffer: &Buffer, ranges: impl IntoIterator<Item = &'a Value>) -> Vec<String> {
    let place = |range: &Value| {
        format!("{} {}", range["start"]["line"].as_u64().unwrap() + 1, buffer.slice(range))
    };
    ranges.into_iter().map(place).collect()
}

fn each<'a>(list: &'a Value, key: &'a str) -> impl Iterator<Item = &'a Value> {
    list.as_array().unwrap_or_else(|| panic!("no list: {list}")).iter().map(move |it| &it[key])
}

fn strings<'a>(list: &'a Value, key: &'a str) -> Vec<&'a str> {
    each(list, key).map(|it| it.as_str().unwrap()).collect()
}

/// `params` with the keys of `more`.
fn with(mut params: Value, more: Value) -> Value {
    params.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    params
}

/// Writes a program into the client's workspace, and gives its path.
#[cfg(unix)]
fn script(client: &Client, name: &str, text: &str) -> std::path::PathBuf {
    use std::os::unix::fs::PermissionsExt;
    let path = client.folder().join(name);
    std::fs::write(&path, text).unwrap();
    std::fs::set_permissions(&path, std::fs::Permissions::from_mode(0o755)).unwrap();
    path
}
