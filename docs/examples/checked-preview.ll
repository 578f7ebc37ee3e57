; A pass that breaks valid IR without a word from LLVM's verifier. Click a lens, or run:
;   phiscope pass structurizecfg checked-preview.ll --diff --opt opt-22
; LLVM 22 finds behavior-changed on the first line below, and nothing on the second.

; RUN: opt -S -passes=structurizecfg %s
; RUN: opt -S -passes=unify-loop-exits,structurizecfg %s

; Takes 10 from %fuel for each lap. The loop has two exits.
define i32 @race(i32 %fuel, i32 %laps) {
entry:
  %starts = icmp sgt i32 %laps, 0
  br i1 %starts, label %drive, label %finish
drive:
  %lap = phi i32 [ %next, %count ], [ 0, %entry ]
  %tank = phi i32 [ %left, %count ], [ %fuel, %entry ]
  %left = sub i32 %tank, 10
  %empty = icmp slt i32 %left, 0
  br i1 %empty, label %stop, label %count ; out of fuel
count:
  %next = add i32 %lap, 1
  %more = icmp slt i32 %next, %laps
  br i1 %more, label %drive, label %finish ; out of laps
finish:
  %spare = phi i32 [ %fuel, %entry ], [ %left, %count ]
  %bonus = shl i32 %spare, 1
  br label %stop
stop:
  %score = phi i32 [ %bonus, %finish ], [ %left, %drive ]
  ret i32 %score
}
