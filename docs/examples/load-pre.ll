; Hover on a load to see its address in each predecessor, then apply `gvn-load-pre`.

; Each iteration reads the element that the one before it wrote. The load moves out of the loop.
define void @running_total(ptr %sums, ptr noalias %items, i64 %count) {
entry:
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  %from = getelementptr i32, ptr %sums, i64 %i
  %so.far = load i32, ptr %from
  %at = getelementptr i32, ptr %items, i64 %i
  %item = load i32, ptr %at
  %total = add i32 %so.far, %item
  %to = getelementptr i32, ptr %sums, i64 %next
  store i32 %total, ptr %to
  %done = icmp eq i64 %next, %count
  br i1 %done, label %exit, label %loop

exit:
  ret void
}

; One path has just stored the field. The other gets a load of its own, on a split edge.
define i32 @length(ptr %old, ptr %new, i1 %replace) {
entry:
  br i1 %replace, label %reset, label %join

reset:
  %new.length = getelementptr i8, ptr %new, i64 8
  store i32 0, ptr %new.length
  br label %join

join:
  %list = phi ptr [ %old, %entry ], [ %new, %reset ]
  %field = getelementptr i8, ptr %list, i64 8
  %length = load i32, ptr %field
  ret i32 %length
}
