//! A request that takes long, or a client that does not answer, holds up nothing else.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use test_support::lsp::{self, Buffer, Client};

use crate::{BINARY, TOUR};

/// Notes its process id in a file beside it, and never ends.
const HANGING_OPT: &str = r#"#!/bin/sh
case "$*" in *-version*) echo "LLVM version 22.0.0"; exit;; esac
echo $$ >> "$0.started"
exec sleep 600
"#;

fn start_with_hanging_opt(capabilities: Value) -> (Client, Buffer) {
    let mut client = Client::spawn(Command::new(BINARY));
    let opt = crate::script(&client, "opt", HANGING_OPT);
    client.initialize(capabilities, json!({ "opt": opt, "timeout": 600 }));
    let buffer = client.open("a.ll", "define void @f() {\n  ret void\n}\n");
    (client, buffer)
}

fn send_command(client: &mut Client, command: &str, arguments: Value) -> u64 {
    let params = json!({ "command": command, "arguments": [arguments] });
    client.send_request("workspace/executeCommand", params)
}

fn start_preview(client: &mut Client, buffer: &Buffer) -> u64 {
    send_command(client, "phiscope.previewPass", json!({ "uri": buffer.uri, "pass": "gvn" }))
}

fn wait_until(what: &str, condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(60), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// The ids of the `opt` processes that have started.
fn started(folder: &Path) -> Vec<String> {
    let ids = fs::read_to_string(folder.join("opt.started")).unwrap_or_default();
    ids.lines().map(String::from).collect()
}

fn signal(name: &str, process: &str) -> bool {
    let script = format!("kill -{name} {process}");
    Command::new("sh").args(["-c", &script]).stderr(Stdio::null()).status().unwrap().success()
}

fn wait_until_no_opt_runs(folder: &Path) {
    wait_until("opt has ended", || !started(folder).iter().any(|process| signal("0", process)));
}

#[test]
fn many_slow_requests_block_nothing_and_can_each_be_cancelled() {
    let (mut client, mut buffer) = start_with_hanging_opt(json!({}));
    let previews: Vec<_> = (0..8).map(|_| start_preview(&mut client, &buffer)).collect();
    wait_until("every preview runs", || started(client.folder()).len() >= previews.len());

    client.replace(&mut buffer, "ret void", "ret i1 0");
    assert_eq!(client.diagnostics(&buffer).len(), 1);
    assert!(client.request("textDocument/hover", buffer.params_at("@f")).is_object());

    for id in previews {
        client.notify("$/cancelRequest", json!({ "id": id }));
        assert_eq!(client.response(id).unwrap_err()["code"], -32800);
    }
    wait_until_no_opt_runs(client.folder());
}

#[test]
fn however_the_server_is_ended_it_leaves_no_opt_behind() {
    let endings: [fn(&mut Client); 3] = [
        |client| client.notify("exit", Value::Null),
        Client::close_stdin,
        |client| assert!(signal("TERM", &client.process_id().to_string())),
    ];
    for end in endings {
        let (mut client, buffer) = start_with_hanging_opt(json!({}));
        start_preview(&mut client, &buffer);
        wait_until("opt runs", || !started(client.folder()).is_empty());
        end(&mut client);
        assert_eq!(client.exit_status().code(), Some(1));
        wait_until_no_opt_runs(client.folder());
    }
}

#[test]
fn a_save_ends_the_opt_of_the_last_save_and_an_edit_ends_that() {
    let (mut client, mut buffer) = start_with_hanging_opt(json!({}));
    for saves in 1..=3 {
        client.notify("textDocument/didSave", buffer.params());
        wait_until("opt runs", || started(client.folder()).len() == saves);
    }
    let running = || started(client.folder()).iter().filter(|it| signal("0", it)).count();
    wait_until("one opt is left", || running() == 1);
    client.replace(&mut buffer, "@f", "@g");
    wait_until_no_opt_runs(client.folder());
}

#[test]
fn long_work_shows_progress_until_it_ends() {
    let capabilities = json!({ "window": { "workDoneProgress": true } });
    let (mut client, buffer) = start_with_hanging_opt(capabilities);
    let id = start_preview(&mut client, &buffer);
    let begin = client.receive(|message| {
        message["params"]["value"]["title"].as_str().is_some_and(|title| title.contains("gvn"))
    });
    client.notify("$/cancelRequest", json!({ "id": id }));
    client.receive(|message| {
        let params = &message["params"];
        params["token"] == begin["params"]["token"] && params["value"]["kind"] == "end"
    });
}

#[test]
fn a_client_may_answer_late_even_after_cancelling() {
    let mut client =
        Client::start_with(BINARY, json!({ "workspace": { "applyEdit": true } }), Value::Null);
    client.answer = |_, _| None;
    let mut buffer = client.open("a.ll", TOUR);
    let pass = json!({ "uri": buffer.uri, "pass": "structurize-cfg", "function": "search" });
    let id = send_command(&mut client, "phiscope.applyPass", pass);
    let question = client.receive(|message| message["method"] == "workspace/applyEdit");

    for _ in 0..300 {
        client.replace(&mut buffer, ";", "; ");
        client.send_request("textDocument/hover", buffer.params_at("@clamp"));
    }
    client.diagnostics(&buffer);
    client.notify("$/cancelRequest", json!({ "id": id }));
    assert_eq!(client.response(id).unwrap_err()["code"], -32800);

    let answer = json!({ "jsonrpc": "2.0", "id": question["id"], "result": { "applied": true } });
    client.send_bytes(&lsp::frame(answer.to_string()));
    assert!(client.request("textDocument/hover", buffer.params_at("@clamp")).is_object());
    assert!(!client.log().contains("panicked"), "{}", client.log());
}

#[test]
fn stopping_a_proof_ends_its_solver_and_says_so() {
    /// Its result takes the solver for floats.
    const OPT: &str = r#"#!/bin/sh
case "$*" in
  *-version*) echo "LLVM version 22.0.0";;
  *my-pass*) sed 's/fmul float %x, 2.0/fadd float %x, %x/';;
  *) cat;;
esac
"#;
    const SOLVER: &str = "#!/bin/sh\necho $$ >> \"${0%/*}/opt.started\"\nexec sleep 600\n";
    let mut client = Client::spawn(Command::new(BINARY));
    let (opt, solver) = (crate::script(&client, "opt", OPT), crate::script(&client, "z3", SOLVER));
    let settings = json!({ "opt": opt, "solver": solver, "runs": 1, "timeout": 600 });
    client.initialize(json!({ "experimental": { "phiscope": { "views": true } } }), settings);
    let text = "define float @f(float %x) {\n  %y = fmul float %x, 2.0\n  ret float %y\n}\n";
    let buffer = client.open("a.ll", text);
    send_command(
        &mut client,
        "phiscope.previewPass",
        json!({ "uri": buffer.uri, "pass": "my-pass" }),
    );
    let shown = client.expect("phiscope/showPreview");
    assert_eq!(shown["pending"], true, "{shown}");
    wait_until("the solver runs", || !started(client.folder()).is_empty());

    send_command(&mut client, "phiscope.stopChecking", json!({ "id": shown["id"] }));
    let update = client.expect("phiscope/updatePreview");
    assert!(
        update["pending"] == false && update["notes"].to_string().contains("were stopped"),
        "{update}"
    );
    wait_until_no_opt_runs(client.folder());
}
