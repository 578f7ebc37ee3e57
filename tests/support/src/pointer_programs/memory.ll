; What the random memory programs call, and the driver that runs each on several inputs.
@shared = global [512 x i8] zeroinitializer
@other = global [512 x i8] zeroinitializer
@unshared = global [512 x i8] zeroinitializer
@escaped = global ptr null
@loads = global i32 0
@line = constant [11 x i8] c"%d: %x %d\0A\00"

declare i32 @printf(ptr, ...)
declare i32 @__gxx_personality_v0(...)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

define i32 @pure(ptr %p, ptr %q, i32 %v) memory(none) nounwind willreturn {
  %result = mul i32 %v, 77
  ret i32 %result
}

define i32 @reads(ptr %p, ptr %q, i32 %v) memory(read) nounwind willreturn {
  %result = load i32, ptr %p, align 1
  ret i32 %result
}

define i32 @writes_argument(ptr captures(none) %p, ptr captures(none) %q, i32 %v) memory(argmem: readwrite) nounwind willreturn {
  %next = getelementptr i8, ptr %q, i64 3
  store i32 %v, ptr %next, align 1
  ret i32 3
}

define i32 @writes_first(ptr captures(none) %p, ptr readonly captures(none) %q, i32 %v) memory(read, argmem: readwrite) {
  %old = load i32, ptr %q, align 1
  %new = add i32 %old, %v
  store i32 %new, ptr %p, align 1
  ret i32 %old
}

define i32 @writes_anything(ptr captures(none) %p, ptr captures(none) %q, i32 %v) {
  %kept = load ptr, ptr @escaped
  store i32 %v, ptr %kept, align 1
  %flipped = xor i32 %v, -1
  store i32 %flipped, ptr @other
  ret i32 5
}

define void @keep(ptr %p) {
  store ptr %p, ptr @escaped
  ret void
}

define ptr @same(ptr %p) memory(none) nounwind willreturn {
  ret ptr %p
}

; Mixes the bytes into `%sum`, and leaves others in their place.
define i32 @digest(ptr %bytes, i32 %sum) {
entry:
  br label %each
each:
  %i = phi i32 [ 0, %entry ], [ %next, %each ]
  %before = phi i32 [ %sum, %entry ], [ %after, %each ]
  %at = getelementptr i8, ptr %bytes, i32 %i
  %byte = load i8, ptr %at
  %wide = zext i8 %byte to i32
  %scaled = mul i32 %before, 16777619
  %after = xor i32 %scaled, %wide
  %high = lshr i32 %after, 13
  %fresh = trunc i32 %high to i8
  store i8 %fresh, ptr %at
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 512
  br i1 %done, label %exit, label %each
exit:
  ret i32 %after
}

define void @run(ptr %program, i32 %seed) {
entry:
  br label %each
each:
  %i = phi i32 [ 0, %entry ], [ %next, %each ]
  %before = phi i32 [ %seed, %entry ], [ %after, %each ]
  %x = lshr i32 %before, 7
  %y = lshr i32 %before, 19
  %apart = trunc i32 %x to i1
  %a = select i1 %apart, ptr @other, ptr @shared
  %shift = and i32 %i, 5
  %b = getelementptr i8, ptr @shared, i32 %shift
  %result = call i32 %program(ptr @unshared, ptr %a, ptr %b, i32 %x, i32 %y)
  %first = call i32 @digest(ptr @shared, i32 %result)
  %second = call i32 @digest(ptr @other, i32 %first)
  %after = call i32 @digest(ptr @unshared, i32 %second)
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 24
  br i1 %done, label %exit, label %each
exit:
  %loads = atomicrmw xchg ptr @loads, i32 0 monotonic
  call i32 (ptr, ...) @printf(ptr @line, i32 %seed, i32 %after, i32 %loads)
  ret void
}
