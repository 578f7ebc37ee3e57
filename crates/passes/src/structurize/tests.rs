use expect_test::expect;
use test_support::random_cfg::{self, Shape};

use super::PASS;
use crate::fixture::{apply, declined};

const TWO_EXITS: &str = "\
; Finds a zero.
define i32 @find(ptr %items, i32 %count) {
entry:
  br label %loop

loop:                                             ; preds = %next, %entry
  %i = phi i32 [ 0, %entry ], [ %following, %next ]
  %at = getelementptr i32, ptr %items, i32 %i
  %item = load i32, ptr %at ; the candidate
  %found = icmp eq i32 %item, 0
  br i1 %found, label %hit, label %next ; leave early

next:                                             ; preds = %loop
  %following = add i32 %i, 1
  %more = icmp slt i32 %following, %count
  br i1 %more, label %loop, label %miss

hit:                                              ; preds = %loop
  ret i32 %i ; found

miss:                                             ; preds = %next
  ret i32 -1
}
";

#[test]
fn a_loop_with_two_exits_gets_one_latch_and_keeps_its_comments() {
    expect![[r#"
        ; Finds a zero.
        define i32 @find(ptr %items, i32 %count) {
        entry:
          br label %loop

        loop:                                             ; preds = %Flow.latch, %entry
          %i = phi i32 [ 0, %entry ], [ %i.flow, %Flow.latch ]
          %at = getelementptr i32, ptr %items, i32 %i
          %item = load i32, ptr %at ; the candidate
          %found = icmp eq i32 %item, 0
          br i1 %found, label %Flow.latch, label %next ; leave early

        next:                                             ; preds = %loop
          %following = add i32 %i, 1
          %more = icmp slt i32 %following, %count
          br label %Flow.latch

        Flow.latch:                                       ; preds = %next, %loop
          %repeat.loop = phi i1 [ false, %loop ], [ %more, %next ]
          %skip.miss = phi i1 [ true, %loop ], [ %more, %next ]
          %i.flow = phi i32 [ 0, %loop ], [ %following, %next ]
          br i1 %repeat.loop, label %loop, label %Flow

        Flow:                                             ; preds = %Flow.latch
          br i1 %found, label %hit, label %Flow1

        hit:                                              ; preds = %Flow
          br label %Flow1 ; found

        Flow1:                                            ; preds = %hit, %Flow
          br i1 %skip.miss, label %exit, label %miss

        miss:                                             ; preds = %Flow1
          br label %exit

        exit:                                             ; preds = %miss, %Flow1
          %result = phi i32 [ -1, %miss ], [ %i, %Flow1 ]
          ret i32 %result
        }
    "#]]
    .assert_eq(&apply(&PASS, TWO_EXITS));
}

#[test]
fn line_ends_stay() {
    let windows = TWO_EXITS.replace('\n', "\r\n");
    assert_eq!(apply(&PASS, &windows), apply(&PASS, TWO_EXITS).replace('\n', "\r\n"));
}

#[test]
fn what_cannot_be_rerouted_is_declined() {
    let module = "\
declare void @g()
declare i32 @personality(...)
define void @invokes() personality ptr @personality {
  invoke void @g() to label %done unwind label %pad
pad:
  %caught = landingpad i32 cleanup
  br label %done
done:
  ret void
}
define void @jumps(ptr %to) {
  indirectbr ptr %to, [label %done]
done:
  ret void
}
define void @tail(i1 %c) {
  br i1 %c, label %again, label %done
again:
  musttail call void @tail(i1 false)
  ret void
done:
  ret void
}
";
    expect![[r#"
        invoke void @g() to label %done unwind label %pad: the edges of `invoke` cannot lead to a flow block
        indirectbr ptr %to, [label %done]: the edges of `indirectbr` cannot lead to a flow block
        musttail call void @tail(i1 false): no branch may follow this call, so the function's ends cannot be merged
    "#]].assert_eq(&declined(&PASS, module));
}

#[test]
fn a_branch_to_the_entry_is_left_alone() {
    let module = "define void @f(i1 %c) {
a: br i1 %c, label %b, label %d
b: br label %a
d: br i1 %c, label %e, label %g
e: ret void
g: ret void
}";
    assert_eq!(apply(&PASS, module), module);
}

#[test]
fn structured_functions_stay_as_they_are() {
    let module = random_cfg::module_of((0..50).map(|seed| (seed, Shape::Structured, 20)));
    assert_eq!(apply(&PASS, &module), module);
}

mod needs_llvm {
    use db::Document;
    use diagnostics::Severity;
    use test_support::random_cfg::{self, Shape};
    use test_support::structure::unstructured_functions;
    use test_support::{batches, llvm};

    use super::{PASS, apply};

    #[test]
    #[ignore = "needs LLVM"]
    fn random_functions_become_structured_and_print_the_same() {
        for seeds in batches(70) {
            let before = random_cfg::module(seeds);
            let after = apply(&PASS, &before);
            let printed = llvm::opt("verify", &after).unwrap();
            assert_eq!(unstructured_functions(&printed), [""; 0]);
            assert!(!unstructured_functions(&llvm::opt("verify", &before).unwrap()).is_empty());
            assert_eq!(llvm::execute(&after).unwrap(), llvm::execute(&before).unwrap());
            assert_eq!(apply(&PASS, &after), after);
            assert_eq!(after.matches("@observe(").count(), before.matches("@observe(").count());
            let found = diagnostics::check(&Document::new(after));
            let loud: Vec<_> = found.iter().filter(|it| it.severity <= Severity::Warning).collect();
            assert!(loud.is_empty(), "{loud:?}");
        }
    }

    /// Also the manual's benchmark: with `--nocapture` it prints what each structurizer adds.
    #[test]
    #[ignore = "needs LLVM"]
    fn it_adds_no_more_instructions_than_llvm() {
        let pipeline = "lower-switch,break-crit-edges,mergereturn,fix-irreducible,\
                        unify-loop-exits,verify,structurizecfg";
        let (mut totals, mut compared) = ([[0; 4]; 3], 0);
        for seed in batches(28).flatten() {
            let function = random_cfg::function(seed, Shape::of(seed), 4 + seed as usize / 7 % 21);
            let module = format!("declare i32 @observe(i32)\n{function}");
            let theirs =
                llvm::opt(pipeline, &module).unwrap_or_else(|why| panic!("seed {seed}: {why}"));
            compared += 1;
            let print = |module: &str| llvm::opt("verify", module).unwrap();
            let versions = [print(&module), print(&apply(&PASS, &module)), theirs];
            for (total, version) in totals.iter_mut().zip(versions) {
                total.iter_mut().zip(sizes(&version)).for_each(|(sum, size)| *sum += size);
            }
        }
        println!("{compared} functions");
        println!("[blocks, phis, poison entries, instructions]");
        for (name, total) in ["input", "structurize-cfg", "LLVM"].iter().zip(totals) {
            println!("{name:16} {total:?}");
        }
        assert!(compared > 0 && totals[1][3] <= totals[2][3], "{totals:?}");
    }

    fn sizes(printed: &str) -> [usize; 4] {
        let count = |parts: &[&str]| parts.iter().map(|it| printed.matches(it).count()).sum();
        let is_instruction =
            |line: &&str| line.starts_with("  ") && !line[2..].starts_with([' ', ']']);
        [
            count(&["  br ", "  switch ", "  ret ", "  unreachable"]),
            count(&[" = phi "]),
            count(&["[ poison,", "[ undef,"]),
            printed.lines().filter(is_instruction).count(),
        ]
    }
}
