//! Pairs of `@src` and `@tgt`, and proofs in previews.

use serde_json::{Value, json};
use test_support::lsp::{Buffer, Client, usual_capabilities};

use crate::{BINARY, strings, with};

const PAIR: &str = "define i8 @src(i8 %x) {
  %r = mul nsw i8 %x, 2
  ret i8 %r
}
define i8 @tgt(i8 %x) {
  %r = shl i8 %x, 1
  ret i8 %r
}
";

fn start() -> Client {
    let mut capabilities = usual_capabilities();
    capabilities["workspace"]["codeLens"] = json!({"refreshSupport": true});
    capabilities["experimental"] = json!({"phiscope": {"views": true}});
    Client::start_with(BINARY, capabilities, json!({"solver": "none"}))
}

fn verdict(client: &mut Client, buffer: &Buffer) -> String {
    loop {
        let lenses = client.request("textDocument/codeLens", buffer.params());
        let title = lenses[0]["command"]["title"].as_str().unwrap();
        if !title.ends_with("checking…") {
            return title.into();
        }
        client.expect("workspace/codeLens/refresh");
    }
}

#[test]
fn an_edit_changes_the_verdict_and_shows_a_counterexample() {
    let mut client = start();
    let mut buffer = client.open("a.ll", PAIR);
    assert!(verdict(&mut client, &buffer).starts_with("@src to @tgt: proved"));

    client.replace(&mut buffer, "%x, 1", "%x, 2");
    assert_eq!(verdict(&mut client, &buffer), "@src to @tgt: differs");
    while !client.diagnostics(&buffer).iter().any(|it| it["code"] == "behavior-changed") {}
    let whole = with(buffer.params(), json!({"range": buffer.range(&buffer.text)}));
    let hints = client.request("textDocument/inlayHint", whole);
    let lines: Vec<_> = crate::each(&hints, "position").map(|it| &it["line"]).collect();
    assert_eq!(lines, [0, 1, 4, 5], "{hints}");
    let labels = strings(&hints, "label");
    assert!(labels[0] == labels[2] && labels[1] != labels[3], "{labels:?}");
}

#[test]
fn a_proved_pair_lists_the_flags_to_add_and_to_drop() {
    let mut client = start();
    let mut buffer = client.open("a.ll", PAIR);
    verdict(&mut client, &buffer);
    let at = json!({"range": buffer.range("shl"), "context": {"diagnostics": []}});
    let actions = client.request("textDocument/codeAction", with(buffer.params(), at));
    let titles = strings(&actions, "title");
    let find = |start: &str| titles.iter().position(|title| title.starts_with(start));
    assert!(find("Remove nsw").is_some() && find("Add nuw").is_none(), "{titles:?}");
    let edits = actions[find("Add nsw").unwrap()]["edit"]["changes"][&buffer.uri].clone();
    client.apply(&mut buffer, &edits);
    assert_eq!(buffer.text, PAIR.replace("shl", "shl nsw"));
}

#[test]
fn a_preview_is_shown_before_its_proof_and_opens_as_a_pair() {
    const DIAMOND: &str = "define i32 @f(i1 %c, ptr %p) {
entry:
  br i1 %c, label %then, label %join
then:
  store i32 1, ptr %p
  br label %join
join:
  %v = load i32, ptr %p
  ret i32 %v
}
";
    let mut client = start();
    let buffer = client.open("a.ll", DIAMOND);
    let execute = |client: &mut Client, command: &str, argument: Value| {
        client.request(
            "workspace/executeCommand",
            json!({"command": command, "arguments": [argument]}),
        )
    };
    let shown = execute(
        &mut client,
        "phiscope.previewPass",
        json!({"uri": buffer.uri, "pass": "gvn-load-pre"}),
    );
    assert!(shown["pending"] == true && !shown["notes"].to_string().contains("proved"), "{shown}");
    let update = client.expect("phiscope/updatePreview");
    assert!(
        update["pending"] == false && update["notes"].to_string().contains("proved"),
        "{update}"
    );

    let pair = execute(&mut client, "phiscope.showPair", json!({"id": shown["id"]}));
    let buffer = client.open("pair.ll", pair.as_str().unwrap());
    assert!(verdict(&mut client, &buffer).contains(": proved"));
}
