; Valid IR, as a structurizer might leave it, but with the guard the wrong way round: the store runs
; exactly when %value is poison. Swap true and false in %keep, and the warning becomes a hint.

define void @scale(i1 %skip, i32 %n, ptr %out) {
entry:
  br i1 %skip, label %Flow, label %compute
compute:
  %tripled = mul i32 %n, 3
  br label %Flow
Flow:
  %value = phi i32 [ %tripled, %compute ], [ poison, %entry ]
  %keep = phi i1 [ false, %compute ], [ true, %entry ]
  br i1 %keep, label %save, label %exit
save:
  store i32 %value, ptr %out
  br label %exit
exit:
  ret void
}
