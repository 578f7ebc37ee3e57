//! Which LLVM is used, when plain `opt` is 14 and `opt-22` is on `PATH` too.

use std::os::unix::fs::symlink;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;
use test_support::llvm;
use test_support::lsp::{Buffer, Client, usual_capabilities};

use crate::{BINARY, script, strings, with};

fn twice(attributes: &str) -> String {
    format!("define i32 @f(i32 %x) {attributes} {{\n  %y = mul i32 %x, 2\n  ret i32 %y\n}}\n")
}

fn start(settings: Value) -> (Client, TempDir) {
    let programs = tempfile::tempdir().unwrap();
    for (name, release) in [("opt", 14), ("opt-22", 22)] {
        let path = which::which(llvm::tool("opt", release)).unwrap();
        symlink(path, programs.path().join(name)).unwrap();
    }
    let mut command = Command::new(BINARY);
    command.env("PATH", programs.path());
    let mut client = Client::spawn(command);
    client.initialize(usual_capabilities(), settings);
    (client, programs)
}

fn run(client: &mut Client, command: &str, buffer: &Buffer, pass: &str) -> Result<Value, Value> {
    let arguments = json!([{"uri": buffer.uri, "pass": pass}]);
    let params = json!({"command": format!("phiscope.{command}"), "arguments": arguments});
    client.try_request("workspace/executeCommand", params)
}

#[test]
#[ignore = "needs LLVM"]
fn needs_llvm_each_file_gets_a_release_that_reads_it() {
    let (mut client, _programs) = start(json!({"runs": 1}));
    for (attribute, release) in [("readnone", "14."), ("memory(none)", "22.")] {
        let buffer = client.open("a.ll", &twice(attribute));
        let active =
            client.request("phiscope/toolchains", json!({"uri": buffer.uri}))["active"].take();
        assert!(active["version"].as_str().unwrap().starts_with(release), "{active}");
        let preview = run(&mut client, "previewPass", &buffer, "instcombine").unwrap();
        assert!(
            preview["changed"] == true && preview["engine"].as_str().unwrap().contains(release)
        );

        let error = run(&mut client, "previewPass", &buffer, "loop(instcombine)").unwrap_err();
        assert!(error["message"].as_str().unwrap().contains(&format!("LLVM {release}")), "{error}");
        assert_eq!(error["data"]["fromLlvm"], true);
    }
}

#[test]
#[ignore = "needs LLVM"]
fn needs_llvm_the_syntax_of_another_release_is_a_note_and_no_finding() {
    let text =
        "define <2 x i8> @f(<2 x i8> %x) {\n  %y = add <2 x i8> %x, %x\n  ret <2 x i8> %y\n}";
    for (release, comment) in [(json!(14), ""), (Value::Null, "; phiscope: llvm(14)\n")] {
        let (mut client, _programs) = start(json!({"runs": 1, "llvm": release, "opt": "opt-22"}));
        let buffer = client.open("a.ll", &format!("{comment}{text}"));
        let preview = run(&mut client, "previewPass", &buffer, "instcombine").unwrap();
        assert_eq!(preview["findings"], json!([]));
        let notes = preview["notes"].to_string();
        assert!(
            notes.contains("The file is for LLVM 14") && notes.contains("no difference"),
            "{notes}"
        );
    }
}

#[test]
#[ignore = "needs LLVM"]
fn needs_llvm_bytes_that_the_editor_has_replaced_are_named() {
    let (mut client, _programs) = start(json!({"runs": 1}));
    let mut preview = |length: u32| {
        let text = format!("@s = constant [{length} x i8] c\"\u{fffd}\"\n{}", twice(""));
        let buffer = client.open("a.ll", &text);
        run(&mut client, "previewPass", &buffer, "instcombine")
    };
    assert!(preview(1).unwrap_err()["message"].as_str().unwrap().contains("not UTF-8"));
    assert_eq!(preview(3).unwrap()["changed"], true);
}

#[test]
#[ignore = "needs LLVM"]
fn needs_llvm_switching_from_an_error_clears_it() {
    let (mut client, _programs) = start(json!({"opt": "opt"}));
    let buffer = client.open("a.ll", &twice("memory(none)"));
    assert!(client.diagnostics(&buffer).is_empty());
    client.notify("textDocument/didSave", buffer.params());
    let errors = client.diagnostics(&buffer);
    assert!(errors[0]["message"].as_str().unwrap().contains("LLVM 14."), "{errors:?}");

    let context = json!({"range": errors[0]["range"], "context": {"diagnostics": errors}});
    let actions = client.request("textDocument/codeAction", with(buffer.params(), context));
    assert_eq!(strings(&actions, "title")[0], "Choose LLVM…");
    client.answer = |_, question| Some(question["actions"][0].clone());
    client.request("workspace/executeCommand", actions[0]["command"].clone());
    // The change of settings may publish once before the error is taken back.
    while !client.diagnostics(&buffer).is_empty() {}
    let active = client.request("phiscope/toolchains", json!({}))["active"].take();
    assert!(active["version"].as_str().unwrap().starts_with("22."), "{active}");
}

#[test]
#[ignore = "needs LLVM"]
fn needs_llvm_an_optnone_function_can_be_run_anyway() {
    let (mut client, _programs) = start(json!({"runs": 1}));
    client.answer = |method, question| match method {
        "window/showMessageRequest" => Some(question["actions"][0].clone()),
        _ => Some(json!({"applied": true})),
    };
    let mut buffer = client.open("a.ll", &twice("noinline optnone"));
    assert_eq!(
        run(&mut client, "previewPass", &buffer, "instcombine").unwrap()["skippedOptnone"],
        true
    );
    let message = client.expect("window/showMessage")["message"].to_string();
    assert!(message.contains("changed @f"), "{message}");

    run(&mut client, "applyPass", &buffer, "instcombine").unwrap();
    let edits = client.expect("workspace/applyEdit")["edit"]["changes"][&buffer.uri].take();
    client.apply(&mut buffer, &edits);
    assert!(buffer.text.contains("shl i32 %x, 1"), "{}", buffer.text);
}

#[test]
fn relative_paths_lead_into_the_workspace_only_if_it_is_trusted() {
    const OPT: &str = r#"#!/bin/sh
case "$*" in
  *-version*) echo "LLVM version 22.0.0"; exit;;
  *my-pass*) ;;
  *) exec cat;;
esac
cat build/output.ll
"#;
    for is_untrusted in [false, true] {
        let capabilities = json!({"experimental": {"phiscope": {"untrusted": is_untrusted}}});
        let mut client =
            Client::start_with(BINARY, capabilities, json!({"opt": "./opt", "runs": 1}));
        script(&client, "opt", OPT);
        std::fs::create_dir(client.folder().join("build")).unwrap();
        std::fs::write(client.folder().join("build/output.ll"), twice("").replace("%y", "%z"))
            .unwrap();
        let buffer = client.open("a.ll", &twice(""));
        let after =
            run(&mut client, "previewPass", &buffer, "my-pass").map(|it| it["after"].to_string());
        assert_eq!(after.is_ok_and(|text| text.contains("%z")), !is_untrusted);
    }
}
