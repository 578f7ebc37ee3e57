//! What real builds give: logs, bitcode, and the results of two builds of `opt`.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use test_support::llvm;
use test_support::lsp::Client;

use crate::{BINARY, choose, client_with, run_command, shown_file};

/// Its second pass changes what `@f` returns.
fn log() -> String {
    let dumps = [
        ("At Start", "mul i8 %x, 2"),
        ("After InstCombinePass on f", "shl i8 %x, 1"),
        ("After GVNPass on f", "shl i8 %x, 2"),
    ];
    let dump = |(banner, code)| {
        format!(
            "*** IR Dump {banner} ***\n; ModuleID = 'a.c'\n\n\
             define i8 @f(i8 %x) {{\n  %y = {code}\n  ret i8 %y\n}}\n"
        )
    };
    dumps.map(dump).concat()
}

#[test]
fn a_log_is_listed_from_disk_and_each_step_is_fetched() {
    let mut client = client_with(true, Value::Null);
    fs::write(client.folder().join("a.log"), log()).unwrap();
    let params = json!({"uri": client.uri("a.log")});
    let read = run_command(&mut client, "readLog", params).unwrap();
    assert_eq!((&read["blamed"], &read["count"]), (&json!(1), &json!(2)), "{read}");
    let listed = client.expect("phiscope/showLogSteps");
    assert_eq!(listed["steps"][0]["findings"], json!([]));
    assert_eq!(listed["steps"][1]["findings"][0]["code"], "behavior-changed");

    let step = client.request("phiscope/logStep", json!({"log": read["id"], "index": 1}));
    let has = |side: &str, code| step[side].as_str().unwrap().contains(code);
    assert!(has("before", "shl i8 %x, 1") && has("after", "shl i8 %x, 2"), "{step}");
    let past = client.try_request("phiscope/logStep", json!({"log": read["id"], "index": 2}));
    assert!(past.unwrap_err()["message"].to_string().contains("no longer available"));
}

#[test]
fn a_plain_client_is_offered_the_steps_of_a_log_that_it_has_open() {
    let mut client = client_with(false, Value::Null);
    let buffer = client.open("a.ll", &log());
    let lenses = client.request("textDocument/codeLens", buffer.params());
    assert_eq!(lenses[0]["command"]["command"], "phiscope.readLog");
    choose(&mut client, &buffer, "ret", "Step through this log").unwrap();
    let steps = shown_file(&mut client);
    assert!(
        steps.contains("behavior-changed") && steps.contains("\n+  %y = shl i8 %x, 2"),
        "{steps}"
    );
}

#[test]
fn what_is_no_log_is_refused_with_the_reason() {
    let mut client = client_with(true, Value::Null);
    fs::write(client.folder().join("a.txt"), "hello\n").unwrap();
    for (name, why) in
        [("a.txt", "-print-changed"), ("missing", "cannot read"), ("", "regular file")]
    {
        let params = json!({"uri": client.uri(name)});
        let error = run_command(&mut client, "readLog", params).unwrap_err();
        assert!(error["message"].to_string().contains(why), "{error}");
    }
}

#[test]
#[ignore = "needs LLVM"]
fn needs_llvm_bitcode_is_read_only_with_trust_or_consent() {
    let capabilities = json!({"experimental": {"phiscope": {"views": true, "untrusted": true}}});
    let mut client =
        Client::start_with(BINARY, capabilities, json!({"opt": llvm::tool("opt", 22)}));
    fs::write(client.folder().join("a.ll"), "define void @f() {\n  ret void\n}\n").unwrap();
    let mut assemble = Command::new(llvm::tool("llvm-as", 22));
    assert!(assemble.arg("a.ll").current_dir(client.folder()).status().unwrap().success());
    fs::write(
        client.folder().join("cut.bc"),
        &fs::read(client.folder().join("a.bc")).unwrap()[..100],
    )
    .unwrap();

    let mut read = |name: &str, consent: bool| {
        let params = json!({"uri": client.uri(name), "consent": consent});
        run_command(&mut client, "disassemble", params).map_err(|it| it["message"].to_string())
    };
    assert!(read("a.bc", false).unwrap_err().contains("only with your consent"));
    assert!(read("a.bc", true).unwrap().as_str().unwrap().contains("define void @f() {"));
    assert!(read("cut.bc", true).unwrap_err().contains("LLVM 22 rejects this bitcode"));
    assert_eq!(read("a.ll", true), Ok(Value::Null));
}

#[test]
fn bitcode_past_the_limit_is_refused_unread() {
    for (has_views, megabytes) in [(true, 50), (false, 256)] {
        let mut client = client_with(has_views, json!({}));
        let file = fs::File::create(client.folder().join("a.bc")).unwrap();
        file.set_len((megabytes << 20) + 1).unwrap();
        let params = json!({"uri": client.uri("a.bc")});
        let refusal = run_command(&mut client, "disassemble", params).unwrap_err().to_string();
        assert!(refusal.contains(&format!("is over {megabytes} MB")), "{refusal}");
    }
}

#[test]
#[ignore = "needs LLVM"]
fn needs_llvm_two_builds_are_compared_on_one_function() {
    // LLVM 22 infers `nneg`, which 14 does not have.
    const WIDEN: &str = "define i32 @f(i8 %x) {
  %low = and i8 %x, 7
  %wide = sext i8 %low to i32
  ret i32 %wide
}
define i32 @other(i32 %x) {
  %y = mul i32 %x, 2
  ret i32 %y
}
";
    let (old, new) = (llvm::tool("opt", 14), llvm::tool("opt", 22));
    let mut client = client_with(false, json!({"opt": new, "runs": 1}));
    let buffer = client.open("a.ll", WIDEN);
    let mut compare = |pass: &str, against| {
        let params = json!({"uri": buffer.uri, "pass": pass, "function": "f", "against": against});
        run_command(&mut client, "compareBuilds", params)
    };
    assert_eq!(compare("dce", &old).unwrap()["differs"], false);
    assert!(compare("dce", &new).unwrap_err()["message"].to_string().contains("Both runs used"));
    let summary = compare("instcombine", &old).unwrap()["summary"].to_string();
    assert!(summary.contains("give different results for instcombine on @f"), "{summary}");
    let diff = shown_file(&mut client);
    assert!(diff.contains("--- LLVM 14.") && diff.contains("\n+  %wide = zext nneg i8"), "{diff}");
    assert!(!diff.contains("shl"), "{diff}");

    let typed = client.open(
        "b.ll",
        "define i8 @f(i8* %p) {\n  %x = load i8, i8* %p\n  %y = mul i8 %x, 2\n  ret i8 %y\n}\n",
    );
    let params = json!({"uri": typed.uri, "pass": "instcombine", "against": old});
    let summary = run_command(&mut client, "compareBuilds", params).unwrap()["summary"].to_string();
    assert!(summary.contains("perhaps only in how they print"), "{summary}");
}
