use expect_test::expect;
use serde_json::{Value, json};

use crate::{BROKEN, open, strings, with};

#[test]
fn semantic_tokens_tell_names_apart() {
    let (mut client, buffer) = open(BROKEN);
    let range =
        json!({"range": buffer.range("  %wide = zext i32 %\"é\" to i64\n  br label %\"sch")});
    let tokens = client.request("textDocument/semanticTokens/range", with(buffer.params(), range));
    // A declared variable, a parameter and a label.
    assert_eq!(tokens["data"], json!([10, 2, 5, 1, 1, 0, 17, 4, 2, 0, 1, 11, 13, 3, 0]));
    let all = client.request("textDocument/semanticTokens/full", buffer.params());
    assert_eq!(all["data"].as_array().unwrap()[..5], [2, 0, 8, 4, 1]);
}

fn hints(text: &str) -> Value {
    let (mut client, buffer) = open(text);
    let params = with(buffer.params(), json!({"range": buffer.range(text)}));
    client.request("textDocument/inlayHint", params)
}

#[test]
fn hints_show_what_the_text_does_not() {
    assert_eq!(
        strings(&hints(BROKEN), "label"),
        ["preds = %entry, %\"schleife ü\"", "preds = %\"schleife ü\""]
    );
    let implied = "define i8 @f(i8) {\n  add i8 %0, 1\n  br label %3\n  ret i8 %2\n}";
    assert_eq!(strings(&hints(implied), "label"), ["%0", "%2 =", "3:"]);
    let printed = "define void @f() {\n  br label %1\n\n1:      ; preds = %0\n  ret void\n}";
    assert_eq!(hints(printed), json!([]));
    assert_eq!(strings(&hints(&printed.replace("= %0", "= %1")), "label"), ["preds = %0"]);
}

fn hover(text: &str, at: &str) -> String {
    let (mut client, buffer) = open(text);
    let hover = client.request("textDocument/hover", buffer.params_at(at));
    hover["contents"]["value"].as_str().unwrap().to_owned()
}

#[test]
fn hovers_work_in_a_broken_file() {
    let places = ["%next", "%\"sch", "%\"grö", "#0", "@_Z5", "icmp"];
    expect![[""]].assert_eq(&places.map(|at| hover(BROKEN, at)).join("\n---\n"));
}

#[test]
fn a_load_shows_its_address_in_each_predecessor() {
    let text = include_str!("../fixtures/verdicts/load-pre-loop.ll");
    expect![[""]].assert_eq(&hover(text, "= lo|ad"));
}

#[test]
fn markup_in_a_name_stays_text() {
    let text = r#"define void @f() {
"<b>*a*</b> ``` [l](x) \22]; b0 -> b9 [\5CN":
  ret void
}"#;
    expect![[""]].assert_eq(&hover(text, "<b>"));
    let (mut client, buffer) = open(text);
    let graph = client.request("phiscope/cfg", buffer.params_at("ret"));
    expect![[""]].assert_eq(graph["dot"].as_str().unwrap());
}
