use serde_json::{Value, json};

use crate::{BROKEN, TOUR, open, strings, with};

const DIAMOND: &str = r#"
declare void @sink(i32, ptr)
define i32 @f(i32 %"é", ptr %p, i1 %c) {
entry:
  %early = add i32 %"é", 1
  br i1 %c, label %left, label %right
left:
  %only.left = add i32 %early, 1
  br label %join
right:
  %only.right = add i32 %early, 2
  br label %join
join:
  TYPED
  %late = add i32 %early, 3
  ret i32 %late
}
"#;

/// `line` has a `|` at the cursor.
fn completion(line: &str) -> Value {
    let (mut client, buffer) = open(&DIAMOND.replace("TYPED", &line.replace('|', "")));
    let at = buffer.params_at(&format!("join:\n  {line}"));
    client.request("textDocument/completion", at)["items"].clone()
}

#[track_caller]
fn offers(line: &str, expected: &[&str]) {
    assert_eq!(strings(&completion(line), "label"), expected);
}

#[test]
fn values_have_the_right_type_and_dominate_the_cursor() {
    offers("%x = add nsw i32 %|", &["%early", "%\"é\""]);
    offers("%x = icmp eq i32 1, |", &["%early", "%\"é\"", "poison", "undef"]);
    offers("call void @sink(i32 1, ptr noundef align 4 %|)", &["%p"]);
    offers("%x = select i1 |", &["%c", "true", "false", "poison", "undef"]);
    offers("%x = add i32 %\"|", &["%\"é\""]);
}

#[test]
fn a_phi_is_offered_what_it_lacks() {
    offers("%x = phi i32 [ 1, %left ], [ 2, | ]", &["%right"]);
    offers("%x = phi i32 [ 1, %right ], |", &["[ poison, %left ]"]);
    offers("%x = phi i32 [ %o|, %right ], [ 1, %left ]", &["%only.right"]);
}

#[test]
fn labels_predicates_and_opcodes() {
    offers("br label %r|", &["%right"]);
    offers("br label |", &["%left", "%right", "%join"]);
    offers("%x = icmp sl|", &["slt", "sle"]);
    offers("%x = getel|", &["getelementptr"]);
    assert_eq!(completion("; add i32 %|"), Value::Null);
}

#[test]
fn keywords_are_offered_where_the_grammar_takes_them() {
    offers("%x = add n|", &["nuw", "nsw"]);
    offers("%x = add nuw n|", &["nsw"]);
    offers("%x = udiv n|", &[]);
    offers("%x = getelementptr inb|", &["inbounds"]);
    offers("%x = load i32, ptr %p, al|", &["align"]);
    offers("%x = load vol|", &["volatile"]);
    offers("%x = add i32 1, 2, al|", &[]);
    offers("%x = zext i32 %early |", &["to"]);
    offers("%x = zext i32 %early to i6|", &["i64"]);
    offers("br i1 %c, |", &["label"]);
    offers("invoke void @sink(i32 1, ptr %p) to label %left unw|", &["unwind"]);
    offers("call void @sink(i32 1, ptr nonn|", &["nonnull"]);
    offers("fence seq|", &["seq_cst"]);
}

/// `text` has a `|` at the cursor.
fn offered_in(text: &str) -> Vec<String> {
    let (mut client, buffer) = open(&text.replace('|', ""));
    let list = client.request("textDocument/completion", buffer.params_at(text));
    strings(&list["items"], "label").into_iter().map(String::from).collect()
}

#[test]
fn a_parameter_list_is_offered_types() {
    for rest in ["", ")", ") {\n  ret void\n}", "\n\ndeclare void @g()"] {
        assert_eq!(offered_in(&format!("define void @f(i32 %n, ptr|{rest}")), ["ptr"]);
        assert_eq!(offered_in(&format!("define void @f(i32 %n,\n  ptr nound|{rest}")), ["noundef"]);
    }
    assert_eq!(offered_in("%pair = type {}\ndefine void @f(ptr %p|"), [""; 0]);
    assert_eq!(offered_in("declare void @first()\ndefine void @f|"), [""; 0]);
}

#[test]
fn what_is_typed_in_full_comes_first_and_every_label_exists() {
    let start = "define void @f(i1 %c) {\nentry:\n  br label %loop.preheader\nloop.preheader:\n";
    let labels = |rest: &str| offered_in(&format!("{start}{rest}\n}}"));
    assert_eq!(labels("  br label %loop|\nloop:\n  ret void"), ["%loop", "%loop.preheader"]);
    for rest in
        ["  br label %|\n  %x = add i8 1, 1\n  ret void", "  br i1 %c, label %|, label %exit\nexi"]
    {
        assert_eq!(labels(rest), ["%loop.preheader"]);
    }
    let unlabelled = "define void @f(i1 %c) {\n  br label %1\n  br label %|\n}";
    assert_eq!(offered_in(unlabelled), ["%1"]);
}

#[test]
fn an_intrinsic_comes_with_its_declaration() {
    let items = completion("%x = call i32 @llvm.ctpo|");
    assert_eq!(strings(&items, "label"), ["@llvm.ctpop.i32"]);
    let declaration = &items[0]["additionalTextEdits"][0]["newText"];
    assert_eq!(declaration, "\n\ndeclare i32 @llvm.ctpop.i32(i32)");
}

#[test]
fn signature_help_follows_the_arguments() {
    let (mut client, buffer) = open(BROKEN);
    let help = client.request("textDocument/signatureHelp", buffer.params_at("(i32 1,| ptr"));
    let signature = &help["signatures"][0];
    assert_eq!(signature["label"], "i32 @_Z5countPi(i32 %\"é\", ptr %p)");
    assert_eq!(signature["parameters"][1]["label"], json!([26, 32]));
    assert_eq!(help["activeParameter"], 1);
    let outside = client.request("textDocument/signatureHelp", buffer.params_at("%done"));
    assert_eq!(outside, Value::Null);
}

fn formatted(text: &str) -> String {
    let (mut client, mut buffer) = open(text);
    let params = with(buffer.params(), json!({"options": {"tabSize": 8, "insertSpaces": false}}));
    let edits = client.request("textDocument/formatting", params);
    client.apply(&mut buffer, &edits);
    buffer.text
}

#[test]
fn formatting_touches_only_white_space() {
    let messy = "  define  i8 @f( i8 %\"é  è\" ) \"a\"=\"b\" {  \r\n\t; a   comment \r\n   top:\r\n\
                 %x=add   i8 1 ,2     ; why\r\n\t\tret i8 %x\r\n  }";
    let tidy = "define i8 @f(i8 %\"é  è\") \"a\"=\"b\" {\r\n\t; a   comment \r\ntop:\r\n  \
                %x = add i8 1, 2     ; why\r\n  ret i8 %x\r\n}";
    assert_eq!(formatted(messy), tidy);
    assert_eq!(formatted(TOUR), TOUR);
    assert_eq!(formatted(BROKEN), BROKEN.replace(", ,", ",,"));
}
