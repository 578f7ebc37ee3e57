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
    let printed = "define void @f() {\n  br label %1\n\n1:      ; preds = %0\n  %2 = phi i8 [ 0, %0 ]\n  ret void\n}";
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
    expect![[r#"
        ```llvm
        %next = call i32 (i32, ptr, ...) @elsewhere(i32 %i, ptr @"🦀")
        ```

        `i32`, defined in `%"schleife ü"` on line 16, 3 uses
        ---
        **Block** `%"schleife ü"`

        - Predecessors: `%entry`, `%"schleife ü"`
        - Successors: `%exit`, `%"schleife ü"`
        - Immediate dominator: `%entry`
        - Loop: header `%"schleife ü"`, depth 1, 1 block, back from `%"schleife ü"`
        ---
        ```llvm
        %"größe" = type { i32, ptr }
        ```

        16 bytes, aligned to 8, with 4 bytes of padding

        | Index | Offset | Size | Type |
        |--:|--:|--:|:--|
        | 0 | 0 | 4 | `i32` |
        | 1 | 8 | 8 | `ptr` |
        ---
        ```llvm
        attributes #0 = { nounwind }
        ```
        ---
        ```llvm
        define i32 @_Z5countPi(i32 %"é", ptr %p) #0
        attributes #0 = { nounwind }
        ```

        `count(int*)`
        ---
        ```llvm
        icmp <predicate> <type> <left>, <right>
        ```

        Compares integers or pointers and gives an `i1`, or one for each lane. The predicate says whether they count as signed. With `samesign`, operands of different signs give `poison`."#]].assert_eq(&places.map(|at| hover(BROKEN, at)).join("\n---\n"));
}

#[test]
fn a_load_shows_its_address_in_each_predecessor() {
    let text = include_str!("../fixtures/verdicts/load-pre-loop.ll");
    expect![[r#"
        ```llvm
        load <type>, ptr <address>, align <bytes>
        load atomic <type>, ptr <address> <ordering>, align <bytes>
        ```

        Reads a value from memory. An address that is less aligned than `align` says is undefined behaviour. A `volatile` load is never removed, repeated or moved past another volatile access.

        | From | Address there | Value |
        |:--|:--|:--|
        | `%entry` | `%items` | available from the `load` on line 7 |
        | `%latch` | `getelementptr (i32, i32* %items, i32 %next)` | unknown: `%latch` is reached again with another address |"#]].assert_eq(&hover(text, "%item = lo|ad"));
}

#[test]
fn markup_in_a_name_stays_text() {
    let text = r#"define void @f() {
"<b>*a*</b> ``` [l](x) \22]; b0 -> b9 [\5CN":
  ret void
}"#;
    expect![[r#"
        **Entry block** ```` %"<b>*a*</b> ``` [l](x) \22]; b0 -> b9 [\5CN" ````

        - Predecessors: none
        - Successors: none"#]]
    .assert_eq(&hover(text, "<b>"));
    let (mut client, buffer) = open(text);
    let graph = client.request("phiscope/cfg", buffer.params_at("ret"));
    expect![[r#"
        digraph cfg {
          graph [label="@f", labelloc=t, fontname=Courier];
          node [shape=box, fontname=Courier, fontsize=11, margin="0.15,0.08"];
          edge [fontname=Courier, fontsize=10, arrowsize=0.8];
          b0 [id=b0, label="\"<b>*a*</b> ``` [l](x) \\22]; b0 -> b9 [\\5CN\":\l  ret void\l", class="entry", penwidth=2];
        }
    "#]].assert_eq(graph["dot"].as_str().unwrap());
}
