use expect_test::expect;

use super::{Subject, analyse};
use crate::{Blocker, Loads, Source, argument_access, call_effects};

/// For each load, what holds its value or why nothing does, and where one new load would help.
fn loads(text: &str) -> String {
    analyse(text, |it| {
        let mut loads = Loads::new(it.module, it.function, &it.cfg);
        let line = |load| {
            let found = loads.availability(load)?;
            let mut line = format!("{}: {}", it.inst(load), outcome(it, found.outcome()));
            if let Some(new) = found.outcome().err().and_then(|_| loads.insertion(&found)) {
                let address = new.address.display(it.module, it.function);
                line += &format!("; load {address} on {}", it.blocks([new.from, new.to]));
            }
            Some(line)
        };
        it.function.insts().filter_map(line).collect()
    })
}

fn outcome(it: &Subject<'_>, outcome: Result<Vec<Source>, Blocker>) -> String {
    let source = |source: &Source| format!("{}+{}", it.inst(source.inst), source.offset);
    match outcome {
        Ok(sources) => sources.iter().map(source).collect::<Vec<_>>().join(", "),
        Err(Blocker::Clobber(inst)) => format!("clobbered by {}", it.inst(inst)),
        Err(Blocker::Untranslatable(inst)) => format!("depends on {}", it.inst(inst)),
        Err(Blocker::OtherAddress(block)) => format!("another address in {}", it.blocks([block])),
        Err(other @ (Blocker::Entry | Blocker::TooFar)) => format!("{other:?}"),
    }
}

#[test]
fn offsets_and_distinct_objects_tell_accesses_apart() {
    let text = "define void @f(ptr %p, ptr %q, i64 %i) {
  %own = alloca i32
  %shared = alloca i32
  store i32 1, ptr %own
  store i32 2, ptr %shared
  call void @g(ptr %shared)
  %a = load i32, ptr %own
  %b = load i32, ptr %shared
  %element = getelementptr { i8, i32 }, ptr %p, i64 %i, i32 1
  %bytes = shl i64 %i, 3
  %start = getelementptr i8, ptr %p, i64 %bytes
  %inside = getelementptr i8, ptr %start, i64 6
  store i32 3, ptr %element
  store i32 4, ptr %start
  %c = load i16, ptr %inside
  store i8 5, ptr %q
  %d = load i32, ptr %element
  %skipped = load volatile i32, ptr %own
  ret void
}
declare void @g(ptr)";
    expect![[r#"
        %a: `store i32 1, ptr %own`+0
        %b: clobbered by `call void @g(ptr %shared)`
        %c: `store i32 3, ptr %element`+2
        %d: clobbered by `store i8 5, ptr %q`
    "#]]
    .assert_eq(&loads(text));
}

#[test]
fn an_address_is_translated_across_each_edge() {
    let text = "define void @f(ptr %p, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 1, %entry ], [ %next, %loop ]
  %here = getelementptr i8, ptr %p, i64 %i
  %carried = load i8, ptr %here
  %next = add i64 %i, 1
  %ahead = getelementptr i8, ptr %p, i64 %next
  store i8 0, ptr %ahead
  br i1 %c, label %loop, label %exit
exit:
  %pointer = call ptr @g() memory(none)
  %unknown = load i8, ptr %pointer
  ret void
}
declare ptr @g()";
    expect![[r#"
        %carried: Entry; load getelementptr (i8, ptr %p, i64 1) on %entry %loop
        %unknown: depends on %pointer
    "#]]
    .assert_eq(&loads(text));
}

#[test]
fn a_call_is_bounded_by_attributes_and_by_the_table_of_intrinsics() {
    let text = "define void @f(ptr %p) {
  call void @g(ptr %p)
  call void @g(ptr readonly %p) argmemonly
  call void @g(ptr %p) memory(none) [ \"deopt\"() ]
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %p, i64 1, i1 false)
  call void @llvm.unheard.of(ptr %p)
  ret void
}
declare void @g(ptr)";
    let found = analyse(text, |it| {
        let word = |access: ir::Access| {
            let letters = [(ir::Access::READ, 'r'), (ir::Access::WRITE, 'w')];
            String::from_iter(
                letters.map(|(one, letter)| if access.contains(one) { letter } else { '-' }),
            )
        };
        let line = |call: ir::Call<'_>| {
            let effects = call_effects(it.module, it.function, call.inst);
            let first = effects.argument & argument_access(it.module, it.function, call.inst, 0);
            format!("first {}, other {}: {}", word(first), word(effects.other), it.inst(call.inst))
        };
        it.function.insts().filter_map(|inst| it.function.as_call(inst)).map(line).collect()
    });
    expect![[r#"
        first rw, other rw: `call void @g(ptr %p)`
        first r-, other --: `call void @g(ptr readonly %p) argmemonly`
        first r-, other r-: `call void @g(ptr %p) memory(none) [ "deopt"() ]`
        first -w, other --: `call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %p, i64 1, i1 false)`
        first rw, other rw: `call void @llvm.unheard.of(ptr %p)`
    "#]]
    .assert_eq(&found);
}
