//! Where a collection may happen, and which promises survive it.

use expect_test::expect;
use test_support::llvm;

use super::PASS;
use crate::fixture::{apply, declined};

const RUNTIME_CALLS: &str =
    include_str!("../../../../tests/fixtures/passes/safepoint-deopt-memcpy.ll");
const INVARIANCE: &str =
    include_str!("../../../../tests/fixtures/passes/safepoint-keeps-invariance.ll");

const DERIVED_COPY: &str = r#"
define void @f(ptr addrspace(1) %o, ptr %outside) gc "statepoint-example" {
  %field = getelementptr i8, ptr addrspace(1) %o, i64 16
  call void @llvm.memmove.element.unordered.atomic.p1.p0.i64(ptr addrspace(1) align 8 %field, ptr align 8 %outside, i64 64, i32 8)
  call void @llvm.memmove.element.unordered.atomic.p1.p0.i64(ptr addrspace(1) align 8 %o, ptr align 8 %outside, i64 8, i32 8) "gc-leaf-function"
  ret void
}
declare void @llvm.memmove.element.unordered.atomic.p1.p0.i64(ptr addrspace(1), ptr, i64, i32)
"#;

/// The instructions, without what every statepoint repeats.
fn body(module: &str) -> String {
    let lines = module.split_inclusive('\n').filter_map(|line| line.strip_prefix("  "));
    let text = lines.collect::<String>().replace("ptr addrspace(1)", "gcptr");
    text.replace("call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 2882400000, i32 0, ", "(")
}

#[test]
fn atomic_copies_and_deoptimize_become_statepoints() {
    expect![[r#"
        %statepoint = (ptr elementtype(void (gcptr, i64, gcptr, i64, i32)) @__llvm_memcpy_element_unordered_atomic_safepoint_4, i32 5, i32 0, gcptr %o, i64 0, gcptr %s, i64 0, i32 %n, i32 0, i32 0) [ "deopt"(i32 0), "gc-live"(gcptr %o) ]
        %o.relocated = call coldcc gcptr @llvm.experimental.gc.relocate.p1(token %statepoint, i32 0, i32 0)
        ret gcptr %o.relocated
        %statepoint = (ptr elementtype(void ()) @__llvm_deoptimize, i32 0, i32 0, i32 0, i32 0) [ "deopt"(gcptr %o), "gc-live"(gcptr %o) ]
        %o.relocated = call coldcc gcptr @llvm.experimental.gc.relocate.p1(token %statepoint, i32 0, i32 0)
        unreachable
        %field = getelementptr i8, gcptr %o, i64 16
        %field.int = ptrtoint gcptr %field to i64
        %o.int = ptrtoint gcptr %o to i64
        %field.offset = sub i64 %field.int, %o.int
        %statepoint = (ptr elementtype(void (gcptr, i64, ptr, i64, i64)) @__llvm_memmove_element_unordered_atomic_safepoint_8, i32 5, i32 0, gcptr %o, i64 %field.offset, ptr %outside, i64 0, i64 64, i32 0, i32 0) [ "gc-live"(gcptr %o) ]
        %o.relocated = call coldcc gcptr @llvm.experimental.gc.relocate.p1(token %statepoint, i32 0, i32 0)
        call void @llvm.memmove.element.unordered.atomic.p1.p0.i64(gcptr align 8 %o.relocated, ptr align 8 %outside, i64 8, i32 8) "gc-leaf-function"
        ret void
    "#]].assert_eq(&body(&(apply(&PASS, RUNTIME_CALLS) + &apply(&PASS, DERIVED_COPY))));
    let wide = DERIVED_COPY
        .replace("align 8", "align 32")
        .replace("i32 8", "i32 32")
        .replace("i64 8", "i64 32");
    assert!(declined(&PASS, &wide).ends_with("no safepoint for a copy of such elements\n"));
}

#[test]
fn only_a_constant_tbaa_tag_goes_in_each_format() {
    let types = "!1 = !{!\"t\", !2}\n!2 = !{!\"root\"}\n!3 = !{!2, i64 8, !\"t\"}\n";
    for (tag, stays) in [
        ("!\"t\", !2", true),
        ("!\"t\", !2, i64 1", false),
        ("!1, !1, i64 0", true),
        ("!1, !1, i64 0, i64 0", true),
        ("!1, !1, i64 0, i64 1", false),
        ("!3, !3, i64 0, i64 8", true),
        ("!3, !3, i64 0, i64 8, i64 1", false),
    ] {
        let module =
            format!("{}!0 = !{{{tag}}}\n{types}", INVARIANCE.split_once("!0 = ").unwrap().0);
        assert_eq!(apply(&PASS, &module).contains("!tbaa !0"), stays, "{tag}");
    }
}

#[test]
fn no_promise_about_the_heap_or_a_root_is_left() {
    let module = r#"
define void @f(ptr addrspace(1) %o, ptr %root) gc "statepoint-example" {
  %mark = call ptr @llvm.invariant.start.p1(i64 8, ptr addrspace(1) %o) ; from here
  store i8 0, ptr addrspace(1) %o, !invariant.group !0, !custom !0
  %pair = load { i8, ptr addrspace(1) }, ptr %root, !invariant.load !0
  %plain = load i8, ptr %root, !invariant.load !0
  %new = call noalias nonnull ptr addrspace(1) @leaf(ptr addrspace(1) dereferenceable(8) %o, ptr noalias %root)
  call void @llvm.invariant.end.p1(ptr %mark, i64 8, ptr addrspace(1) %o)
  call void @free(ptr %root)
  call void @read(ptr %root)
  ret void
}
declare ptr @llvm.invariant.start.p1(i64, ptr addrspace(1))
declare void @llvm.invariant.end.p1(ptr, i64, ptr addrspace(1))
declare ptr addrspace(1) @leaf(ptr addrspace(1), ptr) "gc-leaf-function"
declare void @free(ptr)
declare void @read(ptr)
!0 = !{}
"#;
    expect![[r#"
        ; from here
        store i8 0, gcptr %o, !custom !0
        %pair = load { i8, gcptr }, ptr %root
        %plain = load i8, ptr %root, !invariant.load !0
        %new = call nonnull gcptr @leaf(gcptr %o, ptr noalias %root)
        call void @free(ptr %root)
        %statepoint = (ptr elementtype(void (ptr)) @read, i32 1, i32 0, ptr %root, i32 0, i32 0)
        ret void
    "#]]
    .assert_eq(&body(&apply(&PASS, module)));
}

#[test]
#[ignore = "needs LLVM"]
fn needs_llvm_gvn_keeps_the_loads_of_a_root() {
    let loads = |module: &str| llvm::opt("gvn", module).unwrap().matches(" = load ").count();
    assert!(loads(INVARIANCE) < 4, "gvn no longer uses these promises");
    assert_eq!(loads(&apply(&PASS, INVARIANCE)), 4);
}

#[test]
#[ignore = "needs LLVM"]
fn needs_llvm_the_runtime_is_called_as_llvm_calls_it() {
    let declarations = |module: String| -> Vec<String> {
        let lines = module.lines().filter(|line| line.starts_with("declare void @__llvm"));
        lines.map(str::to_owned).collect()
    };
    let checked = |module| llvm::opt("function(verify<safepoint-ir>)", &apply(&PASS, module));
    let theirs = declarations(llvm::opt("rewrite-statepoints-for-gc", RUNTIME_CALLS).unwrap());
    assert_eq!((theirs.len(), declarations(checked(RUNTIME_CALLS).unwrap())), (2, theirs));
    checked(DERIVED_COPY).unwrap();
}
