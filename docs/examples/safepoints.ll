; Apply `place-safepoints`. It polls at the entry and on the back edge, gives the invoke a normal
; destination of its own, and relocates %cursor together with %array, its base.
@collection_requested = external global i1

declare i64 @visit(i64)
declare void @collect()
declare i32 @personality(...)

define void @gc.safepoint_poll() {
entry:
  %requested = load volatile i1, ptr @collection_requested
  br i1 %requested, label %slow, label %resume

slow:
  call void @collect()
  br label %resume

resume:
  ret void
}

define i64 @visit_all(ptr addrspace(1) %array) gc "statepoint-example" personality ptr @personality {
entry:
  br label %loop

loop:
  %cursor = phi ptr addrspace(1) [ %array, %entry ], [ %following, %latch ]
  %item = load i64, ptr addrspace(1) %cursor
  %is.empty = icmp eq i64 %item, 0
  br i1 %is.empty, label %latch, label %call

call:
  %visited = invoke i64 @visit(i64 %item)
          to label %latch unwind label %thrown

latch:
  %result = phi i64 [ 0, %loop ], [ %visited, %call ]
  %following = getelementptr i64, ptr addrspace(1) %cursor, i64 1
  %goes.on = icmp sge i64 %result, 0
  br i1 %goes.on, label %loop, label %exit

exit:
  ret i64 %result

thrown:
  %pad = landingpad token cleanup
  %first = load i64, ptr addrspace(1) %array
  ret i64 %first
}
