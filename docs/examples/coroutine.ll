; A generator with a 1 KB frame. Hover on @squares to see why, on %line or %digits for one
; variable, and on a suspend for what lives across it. Then try:
;
;   phiscope frame docs/examples/coroutine.ll
;   phiscope pass coro-split docs/examples/coroutine.ll --diff

target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"

define ptr @squares(i32 %count) presplitcoroutine {
entry:
  %current = alloca i64
  %line = alloca [1024 x i8]
  %digits = alloca [24 x i8]
  %id = call token @llvm.coro.id(i32 0, ptr %current, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %memory = call ptr @malloc(i64 %size)
  %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
  ; Computed again after each suspend, so %count is kept in its place.
  %limit = zext i32 %count to i64
  ; Both are used only here, but the lifetime of %line ends late.
  call void @llvm.lifetime.start.p0(ptr %line)
  call void @llvm.lifetime.start.p0(ptr %digits)
  call void @announce(ptr %line, ptr %digits, i64 %limit)
  call void @llvm.lifetime.end.p0(ptr %digits)
  br label %loop

loop:
  %root = phi i64 [ 0, %entry ], [ %next, %resumed ]
  %square = mul i64 %root, %root
  store i64 %square, ptr %current
  %state = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %state, label %suspended [
    i8 0, label %resumed
    i8 1, label %cleanup
  ]

resumed:
  %next = add i64 %root, 1
  %more = icmp ult i64 %next, %limit
  br i1 %more, label %loop, label %cleanup

cleanup:
  call void @llvm.lifetime.end.p0(ptr %line)
  %freed = call ptr @llvm.coro.free(token %id, ptr %handle)
  call void @free(ptr %freed)
  br label %suspended

suspended:
  call void @llvm.coro.end(ptr %handle, i1 false, token none)
  ret ptr %handle
}

declare void @announce(ptr captures(none), ptr captures(none), i64)
declare ptr @malloc(i64)
declare void @free(ptr)
