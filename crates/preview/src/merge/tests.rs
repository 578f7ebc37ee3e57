use expect_test::{Expect, expect};

use super::*;

/// `print` stands for opt: it gets the input and whether to run the pass.
fn merged(text: &str, function: Option<&str>, print: impl Fn(&str, bool) -> String) -> String {
    let opt = |input: &str| [false, true].map(|has_run| print(input, has_run));
    match merge_unchecked(&Document::new(text.into()), function.map(Name::new), opt) {
        Ok(edits) => Edit::apply(text, &edits),
        Err(failure) => format!("{failure:?}"),
    }
}

#[test]
fn a_kept_statement_keeps_its_spelling_and_line_end() {
    let text = "\u{feff}; top\r\ndefine i8 @f(ptr %p) {\r\n\t; dead\r\n\t%0=add i8 0,0\r\n\t%1=load i8,ptr %p ; é\r\n\tret i8 %1\r\n}";
    let print = |_: &str, has_run| {
        let (dead, n) = if has_run { ("", 0) } else { ("  %0 = add i8 0, 0\n", 1) };
        format!(
            "define i8 @f(ptr %p) {{\n{dead}  %{n} = load i8, ptr %p, align 1\n  ret i8 %{n}\n}}\n"
        )
    };
    let expected = "\u{feff}; top\r\ndefine i8 @f(ptr %p) {\r\n\t; dead\r\n\t%0=load i8,ptr %p ; é\r\n\tret i8 %0\r\n}";
    assert_eq!(merged(text, None, print), expected);
}

#[test]
fn words_after_a_lost_note_of_predecessors_stay_a_comment() {
    let text = "define void @f() {\na:\n  br label %b\nb: ; preds = %a (hot)\n  ret void\n}\n";
    let print = |_: &str, has_run| match has_run {
        true => "define void @f() {\nb:\n  ret void\n}\n".to_owned(),
        false => text.replace(" (hot)", ""),
    };
    assert_eq!(merged(text, None, print), "define void @f() {\nb: ; (hot)\n  ret void\n}\n");
}

#[test]
fn one_function_goes_to_opt_with_only_what_it_needs() {
    let text = "\
@used = global ptr @far
@unused = global i8 0
define internal fastcc void @far() section \"s\" !dbg !1 {
  not even IR
}
define void @f() {
  store ptr null, ptr @used, !note !2
  ret void
}
!1 = !{}
!2 = !{!3}
!3 = !{}
";
    let input = Input::new(&Document::new(text.into()), Extent::Globals(&[Name::new("f")]));
    expect![[r#"
        @used = global ptr @far
        declare fastcc void @far ( )
        define void @f() {
          store ptr null, ptr @used, !note !2
          ret void
        }
        !2 = !{!3}
        !3 = !{}

        !phiscope.anchor = !{!2, !3}
    "#]]
    .assert_eq(&input.text);
}

mod needs_llvm {
    use test_support::llvm;

    use super::*;

    #[track_caller]
    fn check(pipeline: &str, function: Option<&str>, text: &str, expected: Expect) {
        let print = |input: &str, has_run| {
            llvm::opt(if has_run { pipeline } else { "verify" }, input).unwrap()
        };
        let merged = merged(text, function, print);
        llvm::verify(22, &merged).unwrap();
        expected.assert_eq(&merged);
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn comments_move_with_their_instruction_but_checks_stay() {
        let text = "\
define void @f(i32 %x, ptr %p) {
entry:
  br label %loop
loop: ; preds = %entry, %loop
  ; CHECK: store
  store volatile i32 0, ptr %p
  ; CHECK-NOT: mul
  ; invariant
  %square = mul i32 %x, %x ; hoisted
  store volatile i32 %square, ptr %p
  store volatile i32 1, ptr %p
  br label %loop
}
";
        check(
            "loop-mssa(licm)",
            None,
            text,
            expect![[r#"
            define void @f(i32 %x, ptr %p) {
            entry:
              ; invariant
              %square = mul i32 %x, %x ; hoisted
              br label %loop
            loop: ; preds = %entry, %loop
              ; CHECK: store
              store volatile i32 0, ptr %p
              ; CHECK-NOT: mul
              store volatile i32 %square, ptr %p
              store volatile i32 1, ptr %p
              br label %loop
            }
        "#]],
        );
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn notes_of_predecessors_stay_true() {
        let text = "\
define i32 @f(i32, i1 %c) {
  br label %2

; <label>:2:                ; preds = %1
  switch i32 %0, label %4 [ ; cases
    i32 1, label %3         ; one
  ]

; <label>:3:                ; preds = %2
  call void @g()
  br label %4

; <label>:4:                ; preds = %3, %2 ; mine
  ret i32 0
}
declare void @g()
";
        check(
            "simplifycfg",
            None,
            text,
            expect![[r#"
            define i32 @f(i32, i1 %c) {
              %cond = icmp eq i32 %0, 1
              br i1 %cond, label %2, label %3
              ; cases
              ; one

            ; <label>:2:                ; preds = %1
              call void @g()
              br label %3

            ; <label>:3:                ; preds = %1, %2 ; mine
              ret i32 0
            }
            declare void @g()
        "#]],
        );
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn new_items_get_fresh_ids_and_names() {
        let text = r#"; RUN: true
@0 = private constant [4 x i8] c"hi\0A\00"
@str = global i8 1 ; not sent, and the name that opt picks

define void @f(i32 %x) #7 {
  call i32 (ptr, ...) @printf(ptr @0), !note !40
  ret void
}

declare i32 @printf(ptr, ...)

attributes #7 = { nounwind }
!40 = !{!"kept"}
"#;
        check(
            "instcombine",
            Some("f"),
            text,
            expect![[r#"
            ; RUN: true
            @0 = private constant [4 x i8] c"hi\0A\00"
            @str = global i8 1 ; not sent, and the name that opt picks
            @str.1 = private unnamed_addr constant [3 x i8] c"hi\00", align 1

            define void @f(i32 %x) #7 {
              %puts = call i32 @puts(ptr nonnull dereferenceable(1) @str.1)
              ret void
            }

            declare i32 @printf(ptr, ...)

            declare noundef i32 @puts(ptr noundef readonly captures(none)) #8

            attributes #7 = { nounwind }
            attributes #8 = { nofree nounwind }
            !40 = !{!"kept"}
        "#]],
        );
    }

    const CALLS: &str = "\
define internal i32 @twice(i32 %x, i32 %unused) {
  ; doubles
  %y = shl i32 %x, 1
  ret i32 %y
}

define internal i32 @f(i32 %x, i32 %unused) {
  %y = call i32 @twice(i32 %x, i32 0) ; inlined
  ret i32 %y
}

define i32 @main() {
  %y = call i32 @f(i32 4, i32 0)
  ret i32 %y
}
";

    #[test]
    #[ignore = "needs LLVM"]
    fn a_module_pass_on_one_function_leaves_its_interface() {
        check(
            "ipsccp,deadargelim,inline,globaldce",
            Some("f"),
            CALLS,
            expect![[r#"
            define internal i32 @twice(i32 %x, i32 %unused) {
              ; doubles
              %y = shl i32 %x, 1
              ret i32 %y
            }

            define internal range(i32 0, -1) i32 @f(i32 %x, i32 %unused) {
              ; inlined
              %y.i = shl i32 %x, 1
              ret i32 %y.i
            }

            define i32 @main() {
              %y = call i32 @f(i32 4, i32 0)
              ret i32 %y
            }
        "#]],
        );
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn a_deleted_function_leaves_its_comments() {
        check(
            "inline",
            None,
            CALLS,
            expect![[r#"
            ; doubles

            ; inlined

            define i32 @main() {
              ret i32 8
            }
        "#]],
        );
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn numbered_types_and_inline_metadata_are_no_change() {
        let text = "\
%0 = type { i8 }
%1 = type { i64, i64 }
define i8 @f(ptr %p) nounwind {
  %dead = alloca %1
  %live = getelementptr %0, ptr %p, i64 1
  %v = load i8, ptr %live, !range !{i8 0, i8 2}
  ret i8 %v
}
";
        check(
            "dce",
            None,
            text,
            expect![[r#"
            %0 = type { i8 }
            %1 = type { i64, i64 }
            define i8 @f(ptr %p) nounwind {
              %live = getelementptr %0, ptr %p, i64 1
              %v = load i8, ptr %live, !range !{i8 0, i8 2}
              ret i8 %v
            }
        "#]],
        );
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn a_change_of_dialect_is_refused() {
        let text = "define void @f(i8* %p) {\n  %dead = load i8, i8* %p\n  ret void\n}\n";
        let print = |input: &str, has_run| {
            llvm::opt(if has_run { "dce" } else { "verify" }, input).unwrap()
        };
        assert_eq!(merged(text, None, print), "TypedPointers");
    }
}
