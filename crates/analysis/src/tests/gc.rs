use expect_test::expect;

use super::analyse;
use crate::{Base, Bases, LivePointers, is_gc_pointer, needs_statepoint, stale_uses};

#[test]
fn pointers_are_live_across_the_calls_that_may_collect() {
    let text = r#"define void @f(gcptr %a, gcptr %b, gcptr %c, ptr %raw) personality ptr @g {
  %constant = getelementptr i8, gcptr null, i64 8
  %plain = call i8 @g() [ "deopt"(gcptr %c) ]
  %leaf = call i8 @g() "gc-leaf-function"
  %library = call double @sqrt(double 1.0)
  %intrinsic = call i8 @llvm.ctpop.i8(i8 1)
  %assembly = call i8 asm "", "=r"()
  %invoked = invoke i8 @g() to label %normal unwind label %thrown
normal:
  store gcptr %a, gcptr %constant
  store i8 0, ptr %raw
  ret void
thrown:
  %pad = landingpad token cleanup
  store i8 0, gcptr %b
  ret void
}
declare i8 @g()
declare double @sqrt(double)"#;
    let found = analyse(text, |it| {
        let calls =
            it.function.insts().filter(|&inst| needs_statepoint(it.module, it.function, inst));
        let calls: Vec<_> = calls.collect();
        let live = LivePointers::compute(it.module, it.function, &it.cfg, &calls);
        let line = |&call| {
            let set = live.across(call).clone();
            format!(
                "{}: [{}], unwinding [{}]",
                it.inst(call),
                it.values(set.normal),
                it.values(set.unwind)
            )
        };
        calls.iter().map(line).collect()
    });
    expect![[r#"
        %plain: [%a %b %c], unwinding []
        %invoked: [%a], unwinding [%b]
    "#]]
    .assert_eq(&found);
}

#[test]
fn a_merge_of_derived_pointers_needs_a_twin_unless_they_share_a_base() {
    let text = "define void @f(gcptr %a, gcptr %b, i1 %c) {
  %a.8 = getelementptr i8, gcptr %a, i64 8
  %bases = select i1 %c, gcptr %a, gcptr %b
  %same = select i1 %c, gcptr %a, gcptr %a.8
  %mixed = select i1 %c, gcptr %a.8, gcptr %b
  %further = getelementptr i8, gcptr %mixed, i64 8
  %constant = getelementptr i8, gcptr null, i64 8
  ret void
}";
    let found = analyse(text, |it| {
        let pointers =
            it.function.locals().filter(|&value| is_gc_pointer(it.function.type_of(value)));
        let pointers: Vec<_> = pointers.collect();
        let bases = Bases::compute(it.function, &pointers).unwrap();
        let line = |&pointer| {
            let base = match bases.of(pointer) {
                Base::Value(base) => it.value(base),
                Base::Null => "null".into(),
                Base::Twin(inst) => format!("twin of {}", it.inst(inst)),
            };
            format!("{}: {base}", it.value(pointer))
        };
        pointers.iter().map(line).collect()
    });
    expect![[r#"
        %a: %a
        %b: %b
        %a.8: %a
        %bases: %bases
        %same: %a
        %mixed: twin of %mixed
        %further: twin of %mixed
        %constant: null
    "#]]
    .assert_eq(&found);
}

#[test]
fn a_stale_pointer_may_only_be_offset_merged_or_compared_with_null() {
    let text = r#"define void @f(gcptr %a) {
  %before = load i8, gcptr %a
  %token = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) null, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(gcptr %a) ]
  %new = call gcptr @llvm.experimental.gc.relocate.p1(token %token, i32 0, i32 0)
  %fresh = load i8, gcptr %new
  %is.null = icmp eq gcptr %a, null
  %is.same = icmp eq gcptr %a, %new
  %field = getelementptr i8, gcptr %a, i64 8
  %stale = load i8, gcptr %field
  ret void
}"#;
    let found = analyse(text, |it| {
        let stale = stale_uses(it.module, it.function, &it.cfg).into_iter();
        let names = stale.map(|found| {
            (it.inst(found.used.inst), it.value(found.pointer), it.inst(found.statepoint))
        });
        names
            .map(|(user, pointer, statepoint)| format!("{user} uses {pointer} after {statepoint}"))
            .collect()
    });
    assert_eq!(found, "%is.same uses %a after %token\n%stale uses %a after %token\n");
}
