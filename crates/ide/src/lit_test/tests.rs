use db::Document;
use edit::Edit;
use expect_test::{Expect, expect};
use ir::FileSpan;

/// The module of the text without its `|>`, and where that stood.
fn at_cursor(marked: &str) -> (String, Document, u32) {
    let (text, offset) = (marked.replacen("|>", "", 1), marked.find("|>").unwrap() as u32);
    let whole = Document::new(text.clone());
    (text, super::module_at(&whole, offset).unwrap_or(whole), offset)
}

/// The line that a jump ends on, from the place on.
fn jump(marked: &str) -> Option<String> {
    let (text, document, offset) = at_cursor(marked);
    let span = crate::definition(&document, offset)?.span;
    text[span.start as usize..].lines().next().map(Into::into)
}

/// Shows the lines that change.
#[track_caller]
fn check_rename(marked: &str, new: &str, expected: Expect) {
    let (text, document, offset) = at_cursor(marked);
    assert!(crate::prepare_rename(&document, offset).is_some());
    let shown = match crate::rename(&document, offset, new) {
        Ok(edits) => {
            let after = Edit::apply(&text, &edits);
            let changed = text.lines().zip(after.lines()).filter(|(old, new)| old != new);
            changed.map(|(_, new)| format!("{}\n", new.trim())).collect()
        }
        Err(message) => message,
    };
    expected.assert_eq(&shown);
}

const TEST: &str = "\
; RUN: opt -S %s | FileCheck %s --check-prefixes=CHECK,ONE
; RUN: opt -S %s | FileCheck %s --check-prefixes=CHECK,TWO
define i32 @f(i32 %x) {
; CHECK-LABEL: define {{.*}}@f(i32 %x)
; CHECK-NEXT: top:
; ONE-NEXT: [[SUM:%.*]] = add i32 %x, 1
; TWO-NEXT: [[SUM:%.*]] = sub i32 %x.fr, [[STEP:-1]]
; CHECK-NEXT: ret i32 [[SUM]]
top:
  %x.own = add i32 %x, 1
  ret i32 %x.own
}

; CHECK-LABEL: @f2(i32 %x)
; CHECK: [[SUM:%.*]] = call i32 @f(i32 %x)
; CHECK: @f.cold.1([[SUM]])
define i32 @f2(i32 %x) {
  %r = call i32 @f(i32 %x)
  ret i32 %r
}
";

fn marked(before: &str, after: &str) -> String {
    assert!(TEST.contains(&format!("{before}{after}")));
    TEST.replacen(&format!("{before}{after}"), &format!("{before}|>{after}"), 1)
}

#[test]
fn jumps_between_lines_and_the_ir() {
    for (before, after, expected) in [
        ("cold.1([[", "SUM", "SUM:%.*]] = call i32 @f(i32 %x)"),
        ("LABEL: @", "f2", "@f2(i32 %x) {"),
        ("; CHECK-", "LABEL: define", "@f(i32 %x) {"),
        ("define i32 @", "f2", "f2(i32 %x)"),
        ("= call i32 @f(i32 ", "%x", "%x) {"),
    ] {
        assert_eq!(jump(&marked(before, after)).as_deref(), Some(expected));
    }
}

#[test]
fn a_variable_is_its_definitions_in_every_run() {
    check_rename(
        &marked("ONE-NEXT: [[", "SUM"),
        "TOTAL",
        expect![[r#"
            ; ONE-NEXT: [[TOTAL:%.*]] = add i32 %x, 1
            ; TWO-NEXT: [[TOTAL:%.*]] = sub i32 %x.fr, [[STEP:-1]]
            ; CHECK-NEXT: ret i32 [[TOTAL]]
        "#]],
    );
    let (_, document, offset) = at_cursor(&marked("cold.1([[", "SUM"));
    let found: Vec<_> =
        crate::references(&document, offset).iter().map(|it| it.is_definition).collect();
    assert_eq!(found, [true, false]);
}

#[test]
fn a_variable_cannot_take_a_name_that_changes_a_meaning() {
    let sum = marked("ret i32 [[", "SUM");
    check_rename(&sum, "STEP", expect!["`STEP` would be confused with another variable here."]);
    check_rename(
        &sum,
        "a.b",
        expect!["A variable's name has letters, digits and `_`, and starts with no digit."],
    );
}

#[test]
fn renaming_a_function_renames_it_in_the_lines() {
    check_rename(
        &marked("{{.*}}@", "f("),
        "g",
        expect![[r#"
            define i32 @g(i32 %x) {
            ; CHECK-LABEL: define {{.*}}@g(i32 %x)
            ; CHECK: [[SUM:%.*]] = call i32 @g(i32 %x)
            ; CHECK: @g.cold.1([[SUM]])
            %r = call i32 @g(i32 %x)
        "#]],
    );
}

#[test]
fn renaming_a_local_keeps_to_the_lines_of_its_function() {
    check_rename(
        &marked("@f(i32 %", "x) {"),
        "n",
        expect![[r#"
            define i32 @f(i32 %n) {
            ; CHECK-LABEL: define {{.*}}@f(i32 %n)
            ; ONE-NEXT: [[SUM:%.*]] = add i32 %n, 1
            ; TWO-NEXT: [[SUM:%.*]] = sub i32 %n.fr, [[STEP:-1]]
            %x.own = add i32 %n, 1
        "#]],
    );
    check_rename(
        &marked("\n", "top:\n  %"),
        "entry",
        expect![[r#"
            ; CHECK-NEXT: entry:
            entry:
        "#]],
    );
}

#[test]
fn assembly_names_functions_without_a_sigil() {
    check_rename(
        "\
; RUN: llc < %s | FileCheck %s
; CHECK-LABEL: _add:
; CHECK: add x0, x1
; CHECK: bl add
declare void @|>add()",
        "sum",
        expect![[r#"
            ; CHECK-LABEL: _sum:
            ; CHECK: bl sum
            declare void @sum()
        "#]],
    );
}

#[test]
fn each_part_has_its_own_names() {
    let test = "\
; RUN: split-file %s %t
; RUN: opt -S %t/a.ll | FileCheck %s --check-prefix=A
; RUN: opt -S %t/b.ll | FileCheck %s --check-prefix=B
; A: @g = global i8 1
; B: @g = global i8 2
;--- a.ll
@g = global i8 1 ; é
//--- b.ll
@g = global i8 2
@p = global ptr @|>g";
    assert_eq!(jump(test).as_deref(), Some("@g = global i8 2"));
    check_rename(
        test,
        "h",
        expect![[r#"
            ; B: @h = global i8 2
            @h = global i8 2
            @p = global ptr @h
        "#]],
    );
}

#[test]
fn lines_that_run_are_coloured_and_fold_under_their_label() {
    let text = "; RUN: FileCheck %s\n; About it.\n; CHECK-LABEL: {{a}} [[B:b]]\n; CHECK: c\n; DEAD: [[B]]\n";
    let document = Document::new(text.into());
    let names = crate::classify_names(&document, FileSpan::new(0, document.len()));
    let names: Vec<_> = names.iter().map(|it| &text[it.span.range()]).collect();
    assert_eq!(names, ["CHECK-LABEL", "{{a}}", "B", "CHECK"]);
    let folds: Vec<_> =
        crate::folds(&document).iter().map(|it| (it.first_line, it.last_line)).collect();
    assert_eq!(folds, [(0, 4), (2, 3)]);
}
