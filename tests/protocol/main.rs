//! The language server, end to end over real stdio.

mod actions;
mod applying;
mod bad_messages;
mod bare_client;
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

use serde_json::Value;
use test_support::lsp::{Buffer, Client};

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
