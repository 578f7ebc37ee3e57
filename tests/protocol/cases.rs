//! Small cases for a bug report: extracting a function, and reducing a finding.

use serde_json::{Value, json};

use crate::{choose, client_with, offered, shown_file};

const MODULE: &str = "@used = global i8 0
@unused = global i8 1

define i8 @f() !dbg !2 {
  %x = load i8, ptr @used, !dbg !4 ; kept
  ret i8 %x
}

define void @g() {
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!3}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)
!1 = !DIFile(filename: \"a.c\", directory: \"\")
!2 = distinct !DISubprogram(name: \"f\", unit: !0, spFlags: DISPFlagDefinition)
!3 = !{i32 2, !\"Debug Info Version\", i32 3}
!4 = !DILocation(line: 1, scope: !2)
";

#[test]
fn a_function_is_extracted_into_a_new_file() {
    let mut client = client_with(true, Value::Null);
    let buffer = client.open("a.ll", MODULE);
    assert_eq!(offered(&mut client, &buffer, "@unused", "Extract"), None);
    assert_eq!(offered(&mut client, &buffer, "ret void", "Extract @g without"), None);
    for (form, has_debug_info) in [("into a new file", true), ("without debug", false)] {
        choose(&mut client, &buffer, "ret i8", &format!("Extract @f {form}")).unwrap();
        let file = client.expect("phiscope/showNewFile");
        let text = file["text"].as_str().unwrap();
        assert!(text.contains("@used = ") && text.contains("; kept"), "{text}");
        assert!(!text.contains("@unused") && !text.contains("@g"), "{text}");
        assert_eq!(text.contains("DISubprogram"), has_debug_info, "{text}");
    }
}

#[test]
fn a_plain_client_is_asked_for_the_pass_of_a_test_and_told_why_it_has_no_checks() {
    let mut client = client_with(false, json!({"passes": ["sroa"], "opt": "no-such-opt"}));
    let buffer = client.open("a.ll", MODULE);
    choose(&mut client, &buffer, "ret void", "Extract @g as a lit test").unwrap();
    let test = shown_file(&mut client);
    assert!(test.starts_with("; RUN: opt") && test.contains("sroa"), "{test}");
    client
        .receive(|it| it["params"]["message"].to_string().contains("No CHECK lines were written"));
}
