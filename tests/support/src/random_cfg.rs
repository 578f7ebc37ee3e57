//! Seeded random functions of every control-flow shape, and a `@main` that runs them.
//!
//! Each is an `i32 @f<seed>(i32, i32)` free of `undef`, `poison` and reachable undefined
//! behaviour. Its blocks call `@observe`, which folds its argument into a trace and counts calls;
//! once the count is high, every branch heads for a `ret`. Every fourth seed numbers its values
//! and blocks instead of naming them.

mod body;
mod graph;

use std::fmt::Write;
use std::ops::Range;

/// The kind of control flow in a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Sequences, ifs and single-exit loops alone.
    Structured,
    /// Forward branches that cross, several returns, and both arms of a branch to one block.
    Acyclic,
    /// Nested loops with several exits, breaks and continues across levels, and early returns.
    Loops,
    /// Switches with shared destinations and fall-through, some in loops, and `unreachable`.
    Switches,
    /// Branches to any nearby block, so that cycles have several entries.
    Irreducible,
    /// Branches and switches to any block at all.
    Tangled,
    /// As `Irreducible`, with endless loops that are really entered. `@observe` leaves them by
    /// `longjmp`; no other shape gets that far.
    Endless,
}

impl Shape {
    pub const ALL: [Shape; 7] = [
        Shape::Structured,
        Shape::Acyclic,
        Shape::Loops,
        Shape::Switches,
        Shape::Irreducible,
        Shape::Tangled,
        Shape::Endless,
    ];

    /// The shape that [`module`] gives to a seed.
    pub fn of(seed: u64) -> Shape {
        Shape::ALL[(seed % 7) as usize]
    }
}

/// The arguments with which `@main` calls each function.
pub const INPUTS: [(i32, i32); 8] =
    [(0, 0), (1, 2), (-1, 7), (13, -5), (100, 41), (977, 3), (-4096, 58), (123_456, 789)];

/// A runnable module with one function of 4 to 24 blocks for each seed, of all shapes in turn.
pub fn module(seeds: Range<u64>) -> String {
    module_of(seeds.map(|seed| (seed, Shape::of(seed), 4 + (seed / 7 % 21) as usize)))
}

/// A runnable module with one function for each seed, shape and rough number of blocks.
/// It prints a line `f<seed> <result> <trace>` for each function and each of [`INPUTS`].
pub fn module_of(functions: impl IntoIterator<Item = (u64, Shape, usize)>) -> String {
    let mut text = String::new();
    let mut calls = String::new();
    for (seed, shape, blocks) in functions {
        writeln!(text, "{}", function(seed, shape, blocks)).unwrap();
        writeln!(calls, "  call void @run_all(i32 {seed}, ptr @f{seed})").unwrap();
    }
    text.push_str(RUNTIME);
    text.push_str("\ndefine void @run_all(i32 %seed, ptr %f) {\n");
    for (x, y) in INPUTS {
        writeln!(text, "  call void @run(i32 %seed, ptr %f, i32 {x}, i32 {y})").unwrap();
    }
    writeln!(text, "  ret void\n}}\n\ndefine i32 @main() {{\n{calls}  ret i32 0\n}}").unwrap();
    text
}

/// The definition of `@f<seed>` alone. It needs `declare i32 @observe(i32)`, and any release reads it.
pub fn function(seed: u64, shape: Shape, blocks: usize) -> String {
    let mut rng = fastrand::Rng::with_seed(seed);
    let graph = graph::generate(&mut rng, shape, blocks.max(2));
    body::write(&mut rng, seed, &graph, shape == Shape::Endless)
}

const RUNTIME: &str = r#"@trace = global i32 0
@steps = global i32 0
@escape = global [64 x i64] zeroinitializer, align 16
@format = constant [11 x i8] c"f%d %d %d\0A\00"

declare i32 @printf(ptr, ...)
declare i32 @_setjmp(ptr) returns_twice
declare void @longjmp(ptr, i32) noreturn

define i32 @observe(i32 %value) {
entry:
  %old = load i32, ptr @trace
  %scaled = mul i32 %old, 31
  %new = add i32 %scaled, %value
  store i32 %new, ptr @trace
  %before = load i32, ptr @steps
  %count = add i32 %before, 1
  store i32 %count, ptr @steps
  %stuck = icmp ugt i32 %count, 20000
  br i1 %stuck, label %leave, label %done
leave:
  call void @longjmp(ptr @escape, i32 1)
  br label %done
done:
  ret i32 %count
}

define void @run(i32 %seed, ptr %f, i32 %x, i32 %y) {
entry:
  store i32 0, ptr @trace
  store i32 0, ptr @steps
  %jumped = call i32 @_setjmp(ptr @escape)
  %first = icmp eq i32 %jumped, 0
  br i1 %first, label %call, label %print
call:
  %returned = call i32 %f(i32 %x, i32 %y)
  br label %print
print:
  %result = phi i32 [ %returned, %call ], [ -1, %entry ]
  %trace = load i32, ptr @trace
  %written = call i32 (ptr, ...) @printf(ptr @format, i32 %seed, i32 %result, i32 %trace)
  ret void
}
"#;

#[test]
#[ignore = "needs LLVM"]
fn needs_llvm_every_function_runs_to_its_end() {
    let printed = crate::llvm::execute(&module(0..70)).unwrap();
    assert_eq!(printed.lines().count(), 70 * INPUTS.len());
}
