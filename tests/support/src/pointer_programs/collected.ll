; The runtime of the random GC programs. The heap is four objects of 256 bytes. It lives in one of
; 64 spaces, and a collection copies it to the next and overwrites the old one.
@moving = constant i1 false
@spaces = global [64 x [1024 x i8]] zeroinitializer, align 1024
@current = global ptr @spaces
@previous = global ptr @spaces
@collections = global i64 0
@line = constant [8 x i8] c"%d: %x\0A\00"
@complaint = constant [11 x i8] c"wrong base\00"
@_ZTIi = external constant ptr

declare i32 @printf(ptr, ...)
declare i32 @puts(ptr)
declare i32 @__gxx_personality_v0(...)
declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

define void @gc.safepoint_poll() {
entry:
  %count = load volatile i64, ptr @collections
  %phase = and i64 %count, 3
  %due = icmp ne i64 %phase, 0
  br i1 %due, label %slow, label %done
slow:
  call void @collect(i1 false)
  br label %done
done:
  ret void
}

define void @collect(i1 %throws) {
entry:
  %moving = load i1, ptr @moving
  br i1 %moving, label %move, label %moved
move:
  %count = load i64, ptr @collections
  %more = add i64 %count, 1
  store i64 %more, ptr @collections
  %index = and i64 %more, 63
  %from = load ptr, ptr @current
  %to = getelementptr [1024 x i8], ptr @spaces, i64 %index
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 1024, i1 false)
  call void @llvm.memset.p0.i64(ptr %from, i8 -35, i64 1024, i1 false)
  store ptr %from, ptr @previous
  store ptr %to, ptr @current
  br label %moved
moved:
  br i1 %throws, label %throw, label %return
throw:
  %exception = call ptr @__cxa_allocate_exception(i64 4)
  call void @__cxa_throw(ptr %exception, ptr @_ZTIi, ptr null)
  unreachable
return:
  ret void
}

; Complains unless `%base` is the start of the object that `%derived` pointed into.
define ptr addrspace(1) @relocate(ptr addrspace(1) %base, ptr addrspace(1) %derived) {
entry:
  %from = load i64, ptr @previous
  %to = load ptr addrspace(1), ptr @current
  %address = ptrtoint ptr addrspace(1) %derived to i64
  %start = ptrtoint ptr addrspace(1) %base to i64
  %offset = sub i64 %address, %from
  %object = and i64 %offset, 768
  %expected = add i64 %from, %object
  %right = icmp eq i64 %start, %expected
  br i1 %right, label %return, label %complain
complain:
  call i32 @puts(ptr @complaint)
  br label %return
return:
  %moved = getelementptr i8, ptr addrspace(1) %to, i64 %offset
  ret ptr addrspace(1) %moved
}

define i32 @leaf(ptr addrspace(1) %field) "gc-leaf-function" {
  %value = load i32, ptr addrspace(1) %field, align 1
  ret i32 %value
}

define i32 @work(ptr addrspace(1) %field, i32 %value, i1 %throws) {
  %old = load i32, ptr addrspace(1) %field, align 1
  %new = add i32 %old, %value
  store i32 %new, ptr addrspace(1) %field, align 1
  call void @collect(i1 %throws)
  ret i32 %old
}

define ptr addrspace(1) @find(i32 %key, i1 %throws) {
  call void @collect(i1 %throws)
  %heap = load ptr addrspace(1), ptr @current
  %index = and i32 %key, 3
  %object = getelementptr [256 x i8], ptr addrspace(1) %heap, i32 %index
  ret ptr addrspace(1) %object
}

define void @run(ptr %program, i32 %seed) {
entry:
  br label %each
each:
  %i = phi i32 [ 0, %entry ], [ %next, %ran ]
  %before = phi i32 [ %seed, %entry ], [ %after, %ran ]
  %x = lshr i32 %before, 7
  %y = lshr i32 %before, 19
  %a = call ptr addrspace(1) @find(i32 0, i1 false)
  %b = getelementptr i8, ptr addrspace(1) %a, i64 512
  %result = call i32 %program(ptr addrspace(1) %a, ptr addrspace(1) %b, i32 %x, i32 %y)
  %heap = load ptr, ptr @current
  br label %digest
digest:
  %word = phi i32 [ 0, %each ], [ %following, %digest ]
  %sum = phi i32 [ %result, %each ], [ %after, %digest ]
  %at = getelementptr i32, ptr %heap, i32 %word
  %value = load i32, ptr %at
  %scaled = mul i32 %sum, 16777619
  %high = lshr i32 %scaled, 13
  %mixed = xor i32 %scaled, %high
  %after = add i32 %mixed, %value
  store i32 %high, ptr %at
  %following = add i32 %word, 1
  %digested = icmp eq i32 %following, 256
  br i1 %digested, label %ran, label %digest
ran:
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 12
  br i1 %done, label %exit, label %each
exit:
  call i32 (ptr, ...) @printf(ptr @line, i32 %seed, i32 %after)
  ret void
}
