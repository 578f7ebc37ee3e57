use expect_test::expect;

use crate::fixture::{check, check_fix};

#[test]
fn arithmetic() {
    check(
        r"
define void @f(i32 %x, <2 x i8> %v) {
  %slot = alloca i32
  udiv i32 %x, 0
  ;            ^ warning[undefined-behavior]: this `udiv` divides by zero
  srem <2 x i8> %v, <i8 1, i8 0>
  ;                 ^ warning: this `srem` divides by zero
  sdiv i8 -128, -1
  ;             ^^ warning: this `sdiv` overflows: it divides the lowest `i8` by -1
  store i32 0, ptr %slot
  %zero = load i32, ptr %slot
  sdiv i32 %x, %zero
  ;            ^^^^^ warning: this `sdiv` divides by zero
  shl i32 %x, 32
  ;           ^^ warning: this `shl` shifts by the width of `i32` or more, which gives poison
  extractelement <2 x i8> %v, i32 2
  ;                               ^ warning: `<2 x i8>` has no lane 2, so the result is poison
  xor i32 undef, undef
  ;              ^^^^^ warning: `xor` of `undef` with itself is `undef`, not zero
  shl i32 %x, 31
  lshr <2 x i8> %v, <i8 1, i8 8>
  udiv i8 -128, -1
  ret void
never:
  udiv i32 %x, 0
  ret void
}",
    );
}

#[test]
fn a_load_after_a_call_is_not_known() {
    check(
        r"
declare void @read_into(ptr)
define i32 @f(i32 %x) {
  %slot = alloca i32
  store i32 0, ptr %slot
  call void @read_into(ptr %slot)
  %divisor = load i32, ptr %slot
  %quotient = sdiv i32 %x, %divisor
  ret i32 %quotient
}",
    );
}

#[test]
fn accesses_stay_inside_their_object() {
    check(
        r"
@table = constant [2 x i32] zeroinitializer, align 4
@elsewhere = external global [0 x i32]
define void @f(i64 %i) {
  %pair = alloca [2 x i32], align 4
  %second = getelementptr i32, ptr %pair, i64 1
  %some = getelementptr i32, ptr %pair, i64 %i
  store i32 0, ptr %second
  store i64 0, ptr %some, align 8
  store i64 0, ptr %second, align 4
  ;                ^^^^^^^ warning: this writes 8 bytes at offset 4 of `%pair`, which has only 8 bytes
  load i64, ptr %pair, align 8
  ;             ^^^^^ warning: this promises alignment 8, but `%pair` has only 4
  load i32, ptr getelementptr (i32, ptr @table, i64 -1)
  ;             ^ warning: this reads 4 bytes at offset -4 of `@table`, which has only 8 bytes
  load i64, ptr @table, align 8
  ;             ^^^^^^ warning: this promises alignment 8, but `@table` has only 4
  load i32, ptr getelementptr (i32, ptr @elsewhere, i64 9)
  store i32 1, ptr @table
  ;                ^^^^^^ warning: this writes to `@table`, which is a constant
  call void @llvm.memset.p0.i64(ptr %pair, i8 0, i64 9, i1 false)
  ;                                 ^^^^^ warning: this writes 9 bytes at offset 0 of `%pair`, which has only 8 bytes
  %odd = getelementptr i8, ptr %pair, i64 1
  call void @llvm.memcpy.p0.p0.i64(ptr %pair, ptr %odd, i64 4, i1 false)
  ;                                               ^^^^ warning: the source overlaps the destination, which only `llvm.memmove` allows
  call void @llvm.memcpy.p0.p0.i64(ptr %pair, ptr %second, i64 4, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %pair, ptr null, i64 0, i1 false)
  ret void
}",
    );
}

#[test]
fn null_is_no_object_unless_it_is_meant() {
    check(
        r"
define void @f() {
  load i8, ptr null
  ;            ^^^^ warning: this reads from `null`
  call void undef()
  ;         ^^^^^ warning: this calls an undefined address
  store volatile i8 0, ptr null
  store i8 0, ptr addrspace(3) null
  store i1 true, ptr poison
  indirectbr ptr @f, [label %next]
  ;              ^^ warning: this is not the address of a block
next:
  ret void
}
define void @kernel() null_pointer_is_valid {
  store i8 0, ptr null
  ret void
}",
    );
}

#[test]
fn attributes_are_promises() {
    check(
        r"
@counter = global i32 0
declare void @exit(i32)
define void @pure(ptr %out, ptr byval(i32) %copy) memory(none) {
  %local = alloca i32
  store i32 1, ptr %local
  store i32 1, ptr %copy
  store i32 1, ptr %out
  ;                ^^^^ warning: this writes through `%out`, which the function's attributes rule out
  store i32 1, ptr @counter
  ;                ^^^^^^^^ warning: this writes to `@counter`, which the function's attributes rule out
  ret void
}
define void @stop(i1 %c, ptr readonly %in) noreturn {
  store i32 1, ptr %in
  ;                ^^^ warning: this writes through `%in`, which its attributes rule out
  br i1 %c, label %exits, label %returns
exits:
  call void @exit(i32 1)
  ret void
returns:
  ret void
; ^^^ warning: `@stop` is `noreturn`, but returns here
}",
    );
}

#[test]
fn the_stack_does_not_outlast_its_function() {
    let text = r#"
@north = constant [5 x i8] c"north"
declare void @use(ptr)
declare i32 @puts(ptr)
define ptr @f() {
  %box = alloca i64
  tail call void @use(ptr %box)
  ;                       ^^^^ warning: a tail call must not use its caller's stack, but this one is handed `%box`
  tail call void @use(ptr readnone %box)
  call i32 @puts(ptr @north)
  ;                  ^^^^^^ warning: `@north` has no closing `\00`, so `puts` can read past its end
  ret ptr %box
  ;       ^^^^ warning: this returns the address of `%box`, which is gone once the function returns
}"#;
    check(text);
    check_fix(
        text,
        expect![[r#"
        Remove `tail` (a guess)
        |  call void @use(ptr %box)
    "#]],
    );
}

#[test]
fn a_lifetime_must_have_ended_on_every_path() {
    check(
        r"
declare void @use(ptr)
define void @f(i1 %c) {
entry:
  %always = alloca i8
  %sometimes = alloca i8
  %again = alloca i8
  call void @llvm.lifetime.end.p0(ptr %again)
  br i1 %c, label %left, label %right
left:
  call void @llvm.lifetime.end.p0(ptr %always)
  call void @llvm.lifetime.end.p0(ptr %sometimes)
  br label %loop
right:
  call void @llvm.lifetime.end.p0(ptr %always)
  br label %loop
loop:
  call void @use(ptr %always)
  ;                  ^^^^^^^ warning: `%always` is used after its lifetime has ended
  store i8 0, ptr %sometimes
  store i8 0, ptr %again
  call void @llvm.lifetime.start.p0(ptr %again)
  br label %loop
}",
    );
}
