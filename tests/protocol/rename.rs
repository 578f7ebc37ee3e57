use serde_json::json;
use test_support::llvm;
use test_support::lsp::{Buffer, Client};

use crate::{BROKEN, open, with};

fn rename(client: &mut Client, buffer: &mut Buffer, at: &str, name: &str) -> Result<(), String> {
    let params = with(buffer.params_at(at), json!({"newName": name}));
    let edit = client.try_request("textDocument/rename", params);
    let edit = edit.map_err(|error| error["message"].as_str().unwrap().to_owned())?;
    let edits = edit["changes"][&buffer.uri].clone();
    client.apply(buffer, &edits);
    Ok(())
}

fn renamed(text: &str, at: &str, name: &str) -> String {
    let (mut client, mut buffer) = open(text);
    rename(&mut client, &mut buffer, at, name).unwrap_or_else(|error| buffer.text = error);
    buffer.text
}

#[test]
fn a_broken_file_is_renamed_in_full() {
    assert_eq!(renamed(BROKEN, "%\"é", "n"), BROKEN.replace("%\"é\"", "%n"));
    assert_eq!(renamed(BROKEN, "%\"sch", "%\"a b\""), BROKEN.replace("schleife ü", "a b"));
    assert_eq!(renamed(BROKEN, "@\"🦀", "@crab"), BROKEN.replace("@\"🦀\"", "@crab"));
    assert_eq!(renamed(BROKEN, "%\"grö", "size"), BROKEN.replace("%\"größe\"", "%size"));
    assert_eq!(renamed(BROKEN, "#0", "7"), BROKEN.replace("#0", "#7"));
    assert_eq!(renamed(BROKEN, "!1", "!9"), BROKEN.replace("!1", "!9"));
}

#[test]
fn a_name_that_cannot_be_used_is_refused() {
    assert_eq!(renamed(BROKEN, "%wide", "exit"), "`%exit` is already defined in this function.");
    assert_eq!(renamed(BROKEN, "!1", "0"), "`!0` is already defined.");
    assert!(renamed(BROKEN, "%wide", "3").starts_with("Numbers follow"));
    assert!(renamed(BROKEN, "#0", "cold").contains("another number"));
}

#[test]
fn a_name_is_quoted_only_when_the_user_quotes_it() {
    let text = "define void @f(i8 %x) {\ntop:\n  br label %top\n}";
    assert_eq!(renamed(text, "%top", "body:"), text.replace("top", "body"));
    assert_eq!(renamed(text, "%x", " sum "), text.replace("%x", "%sum"));
    assert_eq!(
        renamed(text, "%x", "sum:"),
        "This name needs quotes. If you mean it, write \"sum:\"."
    );
    assert!(renamed(text, "@f", "a b").starts_with("This name needs quotes"));
}

#[test]
fn the_sigil_is_no_part_of_what_is_edited() {
    let (mut client, buffer) = open(BROKEN);
    let range = client.request("textDocument/prepareRename", buffer.params_at("%wide"));
    assert_eq!(buffer.slice(&range), "wide");
}

const NUMBERED: &str = "\
@0 = global ptr blockaddress(@f, %5)
@1 = global ptr @0
define i8 @f(i8, i8 %1) {
  add i8 %0, %1
  br label %4
4:                ; preds = %2
  br label %5
5:                ; preds = %4
  %6 = phi i8 [ %3, %4 ]
  ret i8 %6
}
";

#[test]
fn naming_a_number_renumbers_the_rest() {
    expect_test::expect![[r#"
        @0 = global ptr blockaddress(@f, %4)
        @1 = global ptr @0
        define i8 @f(i8, i8 %1) {
          %sum = add i8 %0, %1
          br label %3
        3:                ; preds = %2
          br label %4
        4:                ; preds = %3
          %5 = phi i8 [ %sum, %3 ]
          ret i8 %5
        }
    "#]]
    .assert_eq(&renamed(NUMBERED, "%3", "sum"));
    expect_test::expect![[r#"
        @0 = global ptr blockaddress(@f, %4)
        @1 = global ptr @0
        define i8 @f(i8, i8 %1) {
        entry:
          add i8 %0, %1
          br label %3
        3:                ; preds = %entry
          br label %4
        4:                ; preds = %3
          %5 = phi i8 [ %2, %3 ]
          ret i8 %5
        }
    "#]]
    .assert_eq(&renamed(NUMBERED, "%2", "entry"));
    assert_eq!(renamed(NUMBERED, "@0", "a"), NUMBERED.replace("@0", "@a").replace("@1", "@0"));
}

#[test]
fn a_comment_after_two_labels_is_edited_once() {
    let text = "define void @f() {\nold: br label %b\nb: c: ; preds = %old\n  ret void\n}";
    assert_eq!(renamed(text, "old", "new"), text.replace("old", "new"));
}

#[test]
fn a_bare_comdat_keeps_its_meaning() {
    let text = "$a = comdat any\n@a = global i8 0, comdat\n";
    assert_eq!(renamed(text, "@a", "b"), "$a = comdat any\n@b = global i8 0, comdat($a)\n");
    assert_eq!(renamed(text, "$a", "b"), "$b = comdat any\n@a = global i8 0, comdat($b)\n");
}

#[test]
#[ignore = "needs LLVM"]
fn needs_llvm_renaming_every_local_leaves_the_same_ir() {
    for text in [NUMBERED, include_str!("../fixtures/verdicts/commented-debug-info.ll")] {
        let (mut client, mut buffer) = open(text);
        // Each round renames the first local that still has its old name.
        for round in 0.. {
            let is_old = |line: &str, at: usize| {
                let is_code = !line[..at].contains([';', '"']);
                is_code && !line[at..].starts_with("%new") && !line[at..].starts_with("%struct")
            };
            let old = buffer.text.lines().find_map(|line| {
                let (at, _) = line.match_indices('%').find(|&(at, _)| is_old(line, at))?;
                Some(format!("{}|{}", &line[..at], &line[at..]))
            });
            let Some(old) = old else {
                assert!(round > 4);
                break;
            };
            rename(&mut client, &mut buffer, &old, &format!("new{round}")).unwrap();
        }
        let paths = [("old.ll", text), ("new.ll", &buffer.text)].map(|(name, text)| {
            std::fs::write(client.folder().join(name), text).unwrap();
            client.folder().join(name)
        });
        let difference =
            std::process::Command::new(llvm::tool("llvm-diff", 22)).args(paths).output().unwrap();
        assert!(difference.status.success(), "{difference:?}\n{}", buffer.text);
    }
}
