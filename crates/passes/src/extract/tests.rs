use db::Document;
use expect_test::expect;
use ir::Name;
use test_support::llvm;

use super::{DebugInfo, extract};

const MODULE: &str = r#"; RUN: opt -S %s

target triple = "x86_64-unknown-linux-gnu"
%unused = type { i8 }
%inner = type { i32 }
%outer = type { %inner } ; trailing
$f = comdat any
$other = comdat any
@0 = private constant i8 0
; The table.
@1 = private constant [2 x ptr] [ptr @alias, ptr blockaddress(@jumps, %target)]
@alias = alias void (), ptr @other

define void @other() comdat {
  store i8 0, ptr @0
  ret void
}

; CHECK-LABEL: @f(

; About f.
define linkonce_odr void @f(ptr %p) #0 comdat {
  %x = load %outer, ptr @1, !note !1 ; kept
  call void @callee(ptr @0)
  ret void
}

; About the callee.
define internal void @callee(ptr %p) #1 personality ptr @other {
  call void @other()
  ret void
}

define void @jumps() {
  br label %target
target:
  ret void
}

attributes #0 = { nounwind }
attributes #0 = { cold }
attributes #1 = { noinline }
attributes #2 = { hot }
!llvm.ident = !{!0}
!kernels = !{!3, !4}
!0 = !{!"compiler"}
!1 = !{!2}
!2 = !{}
!3 = !{ptr @other}
!4 = !{ptr @f}
"#;

const WITH_DEBUG_INFO: &str = r#"@g = global i8 0, !dbg !8
define void @f(i8 %x) !dbg !3 {
entry:
    #dbg_value(i8 %x, !6, !DIExpression(), !5) ; note
  br label %loop, !dbg !5
loop:
  br label %loop, !dbg !5, !llvm.loop !11
}
!llvm.dbg.cu = !{!12, !0}
!llvm.module.flags = !{!2, !13}
!0 = distinct !DICompileUnit(globals: !10, language: DW_LANG_C11, file: !1, enums: !{}, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DILocation(line: 2, scope: !3)
!6 = !DILocalVariable(name: "x", arg: 1, scope: !3, type: !7)
!7 = !DIBasicType(name: "char", size: 8)
!8 = !DIGlobalVariableExpression(var: !9, expr: !DIExpression())
!9 = distinct !DIGlobalVariable(name: "g", scope: !0, type: !7)
!10 = !{!8}
!11 = distinct !{!11, !5, !{!"llvm.loop.mustprogress"}}
!12 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1)
!13 = !{i32 1, !"wchar_size", i32 4}
"#;

/// The same with either line ending, and without an error.
#[track_caller]
fn extracted(text: &str, debug_info: DebugInfo) -> String {
    let [plain, windows] =
        [text.into(), format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"))]
            .map(|text| extract(&Document::new(text), Name::new("f"), debug_info).unwrap());
    assert_eq!(windows, plain.replace('\n', "\r\n"));
    let found = diagnostics::check(&Document::new(plain.clone()));
    assert!(!found.iter().any(|it| it.is_error()), "{found:?} in\n{plain}");
    plain
}

#[test]
fn only_what_the_function_needs_is_kept() {
    expect![[r#"
        target triple = "x86_64-unknown-linux-gnu"

        %inner = type { i32 }
        %outer = type { %inner } ; trailing

        $f = comdat any

        ; The table.
        @0 = private constant [2 x ptr] [ptr @alias, ptr blockaddress(@jumps, %target)]

        declare void @alias()

        ; CHECK-LABEL: @f(
        ; About f.
        define weak_odr void @f(ptr %p) #0 comdat {
          %x = load %outer, ptr @0, !note !1 ; kept
          call void @callee(ptr null)
          ret void
        }

        declare void @callee(ptr %p) #1

        define void @jumps() {
          br label %target
        target:
          ret void
        }

        attributes #0 = { cold }
        attributes #1 = { noinline }

        !kernels = !{!4}

        !1 = !{!2}
        !2 = !{}
        !4 = !{ptr @f}
    "#]]
    .assert_eq(&extracted(&MODULE.replace("(ptr @0)", "(ptr null)"), DebugInfo::Keep));
}

#[test]
fn debug_information_is_cut_down_or_stripped() {
    expect![[r#"
        define void @f(i8 %x) !dbg !3 {
        entry:
            #dbg_value(i8 %x, !6, !DIExpression(), !5) ; note
          br label %loop, !dbg !5
        loop:
          br label %loop, !dbg !5, !llvm.loop !11
        }

        !llvm.dbg.cu = !{!0}
        !llvm.module.flags = !{!2, !13}

        !0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
        !1 = !DIFile(filename: "a.c", directory: ".")
        !2 = !{i32 2, !"Debug Info Version", i32 3}
        !3 = distinct !DISubprogram(name: "f", file: !1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
        !4 = !DISubroutineType(types: !{})
        !5 = !DILocation(line: 2, scope: !3)
        !6 = !DILocalVariable(name: "x", arg: 1, scope: !3, type: !7)
        !7 = !DIBasicType(name: "char", size: 8)
        !11 = distinct !{!11, !5, !{!"llvm.loop.mustprogress"}}
        !13 = !{i32 1, !"wchar_size", i32 4}
    "#]].assert_eq(&extracted(WITH_DEBUG_INFO, DebugInfo::Keep));
    expect![[r#"
        define void @f(i8 %x) {
        entry:
            ; note
          br label %loop
        loop:
          br label %loop, !llvm.loop !11
        }

        !llvm.module.flags = !{!13}

        !11 = distinct !{!11, !{!"llvm.loop.mustprogress"}}
        !13 = !{i32 1, !"wchar_size", i32 4}
    "#]]
    .assert_eq(&extracted(WITH_DEBUG_INFO, DebugInfo::Strip));
}

/// Each is valid, and its `@f` needs more than a copy of what it names.
const PITFALLS: [&str; 6] = [
    "@g = global i8 0\ndefine void @other(ptr %p) {\n  store ptr @g, ptr %p\n  ret void\n}\n\
     define ptr @f() {\n  ret ptr @g\n}\nuselistorder ptr @g, { 1, 0 }\n",
    "@0 = global i8 0\n@\"\" = global i8 1\ndefine ptr @f() {\n  ret ptr @1\n}\n",
    "define available_externally dllimport void @f() {\n  ret void\n}\n",
    "target datalayout = \"P1\"\n@i = ifunc void (), ptr addrspace(0) @r\n\
     define ptr @r() addrspace(0) {\n  ret ptr null\n}\n\
     define void @f() {\n  call addrspace(0) void @i()\n  ret void\n}\n",
    "declare void @llvm.localescape(...)\ndeclare ptr @llvm.localrecover(ptr, ptr, i32)\n\
     define void @parent() {\n  %a = alloca i8\n  \
     call void (...) @llvm.localescape(ptr %a)\n  ret void\n}\ndefine ptr @f(ptr %frame) {\n  \
     %a = call ptr @llvm.localrecover(ptr @parent, ptr %frame, i32 0)\n  ret ptr %a\n}\n",
    "define void @f() {\n  ret void, !mine !0\n}\n!0 = !DIBasicType(name: \"char\")\n",
];

#[test]
fn the_result_is_valid_where_a_copy_would_not_be() {
    for text in PITFALLS {
        let module = extracted(text, DebugInfo::Strip);
        assert!(!module.contains("uselistorder") && !module.contains("!DI"), "{module}");
    }
}

#[test]
fn no_pass_may_conclude_more_than_in_the_whole_module() {
    let text = "\
@written = internal global i8 0
@behind = private global i8 0
@table = internal constant ptr @behind
@own = internal global i8 0
@same = alias i8, ptr @own
@fast = alias void (), ptr @other
define fastcc void @other() {
  store ptr @table, ptr @written
  ret void
}
define internal i64 @strlen(ptr %s) {
  ret i64 7
}
define void @f() {
  store ptr @table, ptr @written
  %length = call i64 @strlen(ptr @same)
  call fastcc void @fast()
  ret void
}
";
    let module = extracted(text, DebugInfo::Keep);
    for line in [
        "@written = global i8 0",
        "@behind = global i8 0",
        "@table = internal constant ptr @behind",
        "@own = internal global i8 0",
        "@same = alias i8, ptr @own",
        "declare fastcc void @fast()",
        "  ret i64 7",
    ] {
        assert!(module.lines().any(|it| it == line), "{line} in\n{module}");
    }
}

#[test]
fn only_a_definition_can_be_extracted() {
    let of = |text: &str| extract(&Document::new(text.into()), Name::new("f"), DebugInfo::Keep);
    assert_eq!([of(""), of("declare void @f()"), of("@f = global i8 0")], [None, None, None]);
    let parts = "; RUN: split-file %s %t\n;--- a.ll\ndeclare void @f()\n;--- b.ll\ndefine void @f() { oops }";
    assert_eq!(of(parts).unwrap(), "define void @f() { oops }\n");
}

#[test]
#[ignore = "needs LLVM"]
fn needs_llvm_the_result_is_valid_and_keeps_its_debug_information() {
    for text in [MODULE, WITH_DEBUG_INFO].into_iter().chain(PITFALLS) {
        llvm::verify(22, &extracted(text, DebugInfo::Strip)).unwrap();
        let printed = llvm::opt("verify", &extracted(text, DebugInfo::Keep)).unwrap();
        assert_eq!(printed.contains("#dbg_value"), text == WITH_DEBUG_INFO);
    }
}
