use expect_test::expect;

use super::PASS;
use crate::fixture::{apply, declined};

const RESUME_BEFORE_SUSPEND: &str =
    include_str!("../../../../tests/fixtures/verdicts/resume-before-suspend.ll");

const TWO_PHIS: &str = "\
define ptr @f(i1 %c) presplitcoroutine {
entry:
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %memory = call ptr @malloc(i64 %size)
  %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
  br i1 %c, label %other, label %join
other:
  br label %join
join:
  %first = phi i32 [ 0, %entry ], [ 1, %other ] ; spilled first
  %second = phi i32 [ 2, %entry ], [ 3, %other ]
  %state = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %state, label %end [ i8 0, label %resumed ]
resumed:
  call void @use(i32 %second, i32 %first) ; after the suspend
  br label %end
end:
  call void @llvm.coro.end(ptr %handle, i1 false, token none)
  ret ptr %handle
}
declare ptr @malloc(i64)
declare void @use(i32, i32)
";

#[test]
fn the_parameters_of_a_coroutine_that_suspends_lose_noalias() {
    let module =
        include_str!("../../../../tests/fixtures/passes/load-pre-noalias-across-suspend.ll");
    let split = apply(&PASS, &module.replace("define ptr @f", "define noalias ptr @f"));
    assert!(split.contains("define noalias ptr @f(ptr %p) {"), "{split}");
}

#[test]
fn spills_follow_all_phis_in_the_order_of_definition() {
    expect![[r#"
        %f.Frame = type { ptr, ptr, i32, i32, i1 }

        @f.resumers = private constant [3 x ptr] [ptr @f.resume, ptr @f.destroy, ptr @f.cleanup]

        define ptr @f(i1 %c) {
        entry:
          %id = call token @llvm.coro.id(i32 0, ptr null, ptr @f, ptr @f.resumers)
          %memory = call ptr @malloc(i64 32)
          %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
          %resume.addr = getelementptr inbounds %f.Frame, ptr %handle, i32 0, i32 0
          store ptr @f.resume, ptr %resume.addr, align 8
          %destroy.addr = getelementptr inbounds %f.Frame, ptr %handle, i32 0, i32 1
          store ptr @f.destroy, ptr %destroy.addr, align 8
          br i1 %c, label %other, label %join
        other:
          br label %join
        join:
          %first = phi i32 [ 0, %entry ], [ 1, %other ] ; spilled first
          %second = phi i32 [ 2, %entry ], [ 3, %other ]
          %first.spill.addr = getelementptr inbounds %f.Frame, ptr %handle, i32 0, i32 2
          store i32 %first, ptr %first.spill.addr, align 4
          %second.spill.addr = getelementptr inbounds %f.Frame, ptr %handle, i32 0, i32 3
          store i32 %second, ptr %second.spill.addr, align 4
          %index.addr = getelementptr inbounds %f.Frame, ptr %handle, i32 0, i32 4
          store i1 false, ptr %index.addr, align 1
          br label %end
          ; after the suspend
        end:
          ret ptr %handle
        }

        define internal fastcc void @f.resume(ptr nonnull align 8 dereferenceable(32) %frame) {
        dispatch:
          br label %after.suspend.0

        after.suspend.0:
          br label %resumed

        resumed:
          %second.reload.addr = getelementptr inbounds %f.Frame, ptr %frame, i32 0, i32 3
          %second.reload = load i32, ptr %second.reload.addr, align 4
          %first.reload.addr = getelementptr inbounds %f.Frame, ptr %frame, i32 0, i32 2
          %first.reload = load i32, ptr %first.reload.addr, align 4
          call void @use(i32 %second.reload, i32 %first.reload)
          br label %end

        end:
          ret void
        }

        define internal fastcc void @f.destroy(ptr nonnull align 8 dereferenceable(32) %frame) {
        dispatch:
          br label %after.suspend.0

        after.suspend.0:
          br label %end

        end:
          ret void
        }

        define internal fastcc void @f.cleanup(ptr nonnull align 8 dereferenceable(32) %frame) {
        dispatch:
          br label %after.suspend.0

        after.suspend.0:
          br label %end

        end:
          ret void
        }
        declare ptr @malloc(i64)
        declare void @use(i32, i32)
    "#]]
    .assert_eq(&apply(&PASS, TWO_PHIS));
}

#[test]
fn another_abi_is_left_to_opt() {
    let module = "\
define ptr @f(ptr %buffer) presplitcoroutine {
  %id = call token @llvm.coro.id.retcon(i32 8, i32 8, ptr %buffer, ptr @f, ptr @f, ptr @f)
  %handle = call ptr @llvm.coro.begin(token %id, ptr null)
  %stop = call i1 (...) @llvm.coro.suspend.retcon.i1()
  unreachable
}";
    expect![[r#"
        %id = call token @llvm.coro.id.retcon(i32 8, i32 8, ptr %buffer, ptr @f, ptr @f, ptr @f): the retcon ABI is split only by `opt`: run LLVM's coro-split with `--opt`, or from the editor's list of passes
    "#]].assert_eq(&declined(&PASS, module));
}

mod needs_llvm {
    use test_support::{batches, cpp_coroutines, llvm, random_coroutine};

    use super::{PASS, RESUME_BEFORE_SUSPEND, apply};

    fn assert_runs_as_when_split_by_llvm(module: &str) {
        let theirs = llvm::opt("coro-early,cgscc(coro-split),coro-cleanup", module).unwrap();
        let expected = llvm::execute(&theirs).unwrap();
        assert!(!expected.is_empty());
        for input in [module, &llvm::opt("coro-early", module).unwrap()] {
            let ours = llvm::opt("coro-cleanup", &apply(&PASS, input)).unwrap();
            assert_eq!(llvm::execute(&ours).unwrap(), expected);
        }
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn random_coroutines_print_the_same() {
        for seeds in batches(30) {
            assert_runs_as_when_split_by_llvm(
                &(llvm::native_target() + &random_coroutine::module(seeds)),
            );
        }
    }

    /// They include early destruction, exceptions and a million symmetric transfers.
    #[test]
    #[ignore = "needs LLVM"]
    fn cpp_programs_print_the_same() {
        cpp_coroutines::modules().iter().for_each(|it| assert_runs_as_when_split_by_llvm(it));
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn a_resume_before_a_suspend_is_a_tail_call_outside_the_ramp() {
        let split = apply(&PASS, RESUME_BEFORE_SUSPEND);
        llvm::verify(14, &split).unwrap();
        let (ramp, parts) = split.split_once("\ndefine internal").unwrap();
        assert!(!ramp.contains("  musttail call") && parts.contains("  musttail call"), "{split}");
    }
}
