; A loop with two exits, in a GPU kernel. Try the quick fix "Apply structurize-cfg" on the hint, or:
;   phiscope pass structurize-cfg docs/examples/structurize.ll --diff

define amdgpu_kernel void @find(ptr %items, i32 %length, i32 %wanted, ptr %answer) {
entry:
  br label %compare
compare:
  %index = phi i32 [ 0, %entry ], [ %next, %advance ]
  %slot = getelementptr i32, ptr %items, i32 %index
  %item = load i32, ptr %slot
  %hit = icmp eq i32 %item, %wanted
  br i1 %hit, label %found, label %advance ; leaves the loop early
advance:
  %next = add i32 %index, 1
  %more = icmp ult i32 %next, %length
  br i1 %more, label %compare, label %done
found:
  store i32 %index, ptr %answer
  br label %done
done:
  ret void
}
