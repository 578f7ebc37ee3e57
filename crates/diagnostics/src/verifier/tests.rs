//! Each case of `rejected.txt` is a heading with a code and the text that it marks, then a module.
//! In `accepted.txt`, the heading is a release that accepts the module, and why.

use db::Document;

const ACCEPTED: &str = include_str!("accepted.txt");
const REJECTED: &str = include_str!("rejected.txt");

fn cases(text: &str) -> impl Iterator<Item = (&str, &str, &str)> {
    text.split("== ").skip(1).map(|case| {
        let (heading, module) = case.split_once('\n').unwrap();
        let (code, marked) = heading.split_once(' ').unwrap();
        (code, marked, module)
    })
}

#[test]
fn each_mistake_is_one_error_in_its_place() {
    let mut faults = String::new();
    for (code, marked, module) in cases(REJECTED) {
        let found = crate::check(&Document::new(module.to_owned()));
        let errors = found.iter().filter(|diagnostic| diagnostic.is_error());
        let errors: Vec<_> =
            errors.map(|error| (error.code, &module[error.span.range()])).collect();
        if errors != [(code, marked)] {
            faults += &format!("{module}gives {errors:?}, not {code} on `{marked}`\n\n");
        }
    }
    assert!(faults.is_empty(), "{faults}");
}

#[test]
#[ignore = "needs LLVM"]
fn needs_llvm_rejects_each_mistake_too() {
    let is_accepted = |module: &&str| test_support::llvm::verify(22, module).is_ok();
    let accepted: Vec<_> =
        cases(REJECTED).map(|(_, _, module)| module).filter(is_accepted).collect();
    assert!(accepted.is_empty(), "{}", accepted.join("\n"));
}

#[test]
fn what_only_looks_like_a_mistake_is_no_error() {
    for (_, why, module) in cases(ACCEPTED) {
        let found = crate::check(&Document::new(module.to_owned()));
        assert!(!found.iter().any(|it| it.is_error()), "{why}\n{found:#?}");
    }
}

#[test]
#[ignore = "needs LLVM"]
fn needs_llvm_accepts_those_too() {
    for (release, why, module) in cases(ACCEPTED) {
        test_support::llvm::verify(release.parse().unwrap(), module).expect(why);
    }
}

#[test]
fn what_an_older_release_accepts_is_no_error() {
    crate::fixture::check(
        r#"
@llvm.global_ctors = appending global [1 x { i32, void ()* }] [{ i32, void ()* } { i32 1, void ()* @f }]
declare void @llvm.memcpy.p0i8.p0i8.i32(i8*, i8*, i32, i32, i1)
declare void @g(i32 align 4, i8* byval) readnone readonly
define void @f() {
  call void @llvm.memcpy.p0i8.p0i8.i32(i8* null, i8* null, i32 0, i32 1, i1 false)
  call void asm "", "=*m"(i8* null)
  ret void
}
!0 = !DISubprogram(name: "f", isDefinition: true, function: void ()* @f)"#,
    );
}

#[test]
fn wrong_debug_info_is_a_warning() {
    crate::fixture::check(
        r#"
define void @callee() !dbg !1 {
  ret void
}
define void @caller() !dbg !2 {
  call void @callee()
  ;^^^ warning[debug-info]: this call needs a `!dbg` location, since both functions have debug info
  ret void
}
!1 = distinct !DISubprogram(name: "callee")
!2 = distinct !DISubprogram(name: "caller", file: !1)
;                                                 ^^ warning: `file` must be a `!DIFile`, not `!DISubprogram`"#,
    );
}

#[test]
fn intrinsics_that_run_a_coroutine_can_be_invoked() {
    crate::fixture::check(
        "
define void @f(ptr %p) personality ptr @f {
  invoke void @llvm.coro.resume(ptr %p) to label %a unwind label %pad
a:
  invoke void @llvm.coro.destroy(ptr %p) to label %b unwind label %pad
b:
  invoke void @llvm.coro.await.suspend.void(ptr %p, ptr %p, ptr @f) to label %a unwind label %pad
pad:
  %thrown = landingpad token cleanup
  ret void
}",
    );
}
