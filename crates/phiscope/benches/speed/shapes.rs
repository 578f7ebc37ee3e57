//! Functions that are large in one way.

use test_support::random_cfg::{self, Shape};

pub(crate) fn blocks(count: usize) -> String {
    "declare i32 @observe(i32)\n".to_owned() + &random_cfg::function(1, Shape::Loops, count)
}

pub(crate) fn wide_phis(entries: usize) -> String {
    let each = |part: fn(usize) -> String| (1..entries).map(part).collect::<String>();
    let (cases, arms) = (
        each(|it| format!("i32 {it}, label %b{it}\n")),
        each(|it| format!("b{it}:\n  br label %join\n")),
    );
    let incoming = each(|it| format!(", [ {it}, %b{it} ]"));
    let phis: String =
        (0..20).map(|it| format!("  %v{it} = phi i32 [ 0, %entry ]{incoming}\n")).collect();
    format!(
        "define i32 @f(i32 %x) {{\nentry:\n  switch i32 %x, label %join [\n{cases}]\n\
         {arms}join:\n{phis}  ret i32 %v0\n}}\n"
    )
}

/// Each suspend has a value and a buffer that live across it.
pub(crate) fn suspends(count: usize) -> String {
    let allocas: String =
        (0..count).map(|it| format!("  %buffer{it} = alloca [512 x i8]\n")).collect();
    let step = |it| {
        format!(
            "  call void @llvm.lifetime.start.p0(ptr %buffer{it})
  %value{it} = call i64 @work(ptr %buffer{it}, i64 0)
  %state{it} = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %state{it}, label %leave [ i8 0, label %resumed{it} i8 1, label %leave ]
resumed{it}:
  %used{it} = call i64 @work(ptr %buffer{it}, i64 %value{it})
  call void @llvm.lifetime.end.p0(ptr %buffer{it})\n"
        )
    };
    let steps: String = (0..count).map(step).collect();
    format!(
        "declare i64 @work(ptr, i64)
define ptr @f(ptr %memory) presplitcoroutine {{
{allocas}  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
{steps}  br label %leave
leave:
  call void @llvm.coro.end(ptr %handle, i1 false, token none)
  ret ptr %handle
}}\n"
    )
}
