; Three mistakes that passes make with PHIs. Each has a quick fix.
;   phiscope check docs/examples/malformed-phis.ll

; An edge was split, and the PHI still names the old block.
define i32 @split_edge(i1 %skip) {
entry:
  br i1 %skip, label %done, label %work
work:
  br label %work.tail
work.tail:
  br label %done
done:
  %result = phi i32 [ 0, %entry ], [ 1, %work ]
  ret i32 %result
}

; Two cases lead to one block, so the PHI needs two entries for them.
define i32 @two_cases(i8 %letter) {
entry:
  switch i8 %letter, label %other [ i8 65, label %done
                                    i8 97, label %done ]
other:
  br label %done
done:
  %is_a = phi i32 [ 1, %entry ], [ 0, %other ]
  ret i32 %is_a
}

; A spill went straight after the first PHI.
define i32 @early_spill(ptr %frame) {
entry:
  br label %next
next:
  %first = phi i32 [ 1, %entry ]
  store i32 %first, ptr %frame
  %second = phi i32 [ 2, %entry ]
  ret i32 %second
}
