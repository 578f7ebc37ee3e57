//! Each case of `rejected.txt` is a heading with a code and the text that it marks, then a module.
//! In `accepted.txt`, the heading is a release that accepts the module, and why.
//! In `releases.txt`, it is all of the releases from 9 to 22 that do.

use db::Document;

const ACCEPTED: &str = include_str!("accepted.txt");
const REJECTED: &str = include_str!("rejected.txt");

/// The releases that `tests/tools.sh` installs.
const INSTALLED: [u32; 7] = [9, 13, 14, 15, 16, 19, 22];

/// Each module with the releases that accept it.
fn dated_cases() -> impl Iterator<Item = (Vec<u32>, &'static str)> {
    include_str!("releases.txt").split("== ").skip(1).map(|case| {
        let (heading, module) = case.split_once('\n').unwrap();
        let ranges = heading.split(',').filter_map(|range| range.split_once('-'));
        let releases =
            ranges.flat_map(|(first, last)| first.parse().unwrap()..=last.parse().unwrap());
        (releases.collect(), module)
    })
}

fn errors_for(target: Option<u32>, module: &str) -> Vec<String> {
    let found = crate::check(&Document::new(module.to_owned()).with_target(target));
    found.into_iter().filter(|it| it.is_error()).map(|it| it.message).collect()
}

#[test]
fn each_target_gets_its_own_verdict() {
    let mut faults = String::new();
    for (accepting, module) in dated_cases() {
        let is_wrong =
            |&it: &u32| errors_for(Some(it), module).is_empty() != accepting.contains(&it);
        let wrong: Vec<u32> = (9..=22).filter(is_wrong).collect();
        if let Some(&last) = wrong.last() {
            faults += &format!(
                "{module}is wrong for {wrong:?}: {:?}\n\n",
                errors_for(Some(last), module)
            );
        }
        // To a release before an intrinsic it is an ordinary function, and LLVM 13 is the only one
        // that reads `ptr` beside other pointers.
        let is_meant = |&it: &u32| it >= 15 || !module.contains("ptr");
        if accepting.iter().any(is_meant)
            && !module.contains("@llvm.")
            && !errors_for(None, module).is_empty()
        {
            faults += &format!("{module}is an error without a target\n\n");
        }
    }
    assert!(faults.is_empty(), "{faults}");
}

/// Asks the newest release, and those on both sides of a change.
#[test]
#[ignore = "needs LLVM"]
fn needs_llvm_gives_those_verdicts_too() {
    for (accepting, module) in dated_cases() {
        let changes = INSTALLED
            .windows(2)
            .filter(|it| accepting.contains(&it[0]) != accepting.contains(&it[1]));
        let asked: std::collections::BTreeSet<u32> =
            changes.flatten().copied().chain([22]).collect();
        for release in asked {
            let verdict = test_support::llvm::verify(release, module);
            assert_eq!(
                verdict.is_ok(),
                accepting.contains(&release),
                "LLVM {release}: {module}{verdict:?}"
            );
        }
    }
}

#[test]
fn a_late_check_applies_once_the_file_rules_out_earlier_releases() {
    let naked = "define i8 @f(i8 %x) naked {\n  ret i8 %x\n}\n";
    assert_eq!(errors_for(None, naked), [""; 0]);
    assert_eq!(
        errors_for(None, &format!("{naked}declare void @g(ptr captures(none))")),
        ["a `naked` function cannot use its parameters (in LLVM 20 and later)"]
    );
}

/// Without a target they are errors: every later release rejects them.
#[test]
fn a_release_did_not_yet_check_what_it_brought() {
    let cases = [
        (11, "declare noundef void @f()"),
        (12, "@g = external global x86_amx"),
        (12, "@g = external global [2 x x86_amx]"),
        (12, "declare x86_amx @f(x86_amx, x86_amx*)"),
        (12, "define void @f(x86_amx ()* %g) {\n  %tile = call x86_amx %g()\n  ret void\n}"),
    ];
    for (release, module) in cases {
        assert_eq!(errors_for(Some(release), module), [""; 0], "{module}");
        assert_ne!(errors_for(Some(release + 1), module), [""; 0], "{module}");
        assert_ne!(errors_for(None, module), [""; 0], "{module}");
    }
}

#[test]
fn what_comes_too_late_is_marked_where_it_is_needed() {
    crate::fixture::check(
        "
define ptr @f(ptr %p) {
  %q = getelementptr %pair, ptr %p, i64 1
;                    ^^^^^ error[type-mismatch]: `%pair` must be defined before this use of it
  ret ptr %q
}
%pair = type { i8, i8 }
;^^^^ related: it is defined here
",
    );
    crate::fixture::check(
        r#"
@g = global ptr null
target triple = "x86_64-linux"
;^^^^^ error[syntax]: `target` belongs at the top of the file (in LLVM 11 and later)"#,
    );
}

#[test]
fn features_of_no_one_release_clash() {
    crate::fixture::check(
        "
@a = global ptr null
;           ^^^ related: `ptr` needs LLVM 15 and later
@b = global i8 udiv (i8 4, i8 2)
;              ^^^^ error[mixed-releases]: `udiv` as a constant expression is for LLVM 14 and earlier, but `ptr` is for LLVM 15 and later",
    );
    let test =
        "; RUN: opt -opaque-pointers %s\n@a = global ptr null\n@b = global i8 udiv (i8 4, i8 2)";
    assert_eq!(errors_for(None, test), [""; 0]);
}

/// `module` after all of its exact fixes.
fn fixed(module: &str) -> String {
    let mut text = module.to_owned();
    loop {
        let document = Document::new(text.clone());
        let found = crate::check(&document);
        let Some(fix) = found.iter().flat_map(|it| &it.fixes).find(|it| it.is_exact) else {
            return text;
        };
        text = edit::Edit::apply(&text, &fix.edits(&document).unwrap());
    }
}

#[test]
fn fixes_write_what_the_target_reads() {
    let module = "; phiscope: llvm(11)
define i8 @f(i8* byval(i8) captures(none) %p) mustprogress memory(read) {
  %1 = or disjoint i8 poison, 1 ; kept
  %3 = call i8 @llvm.ctpop.i8(i8 %1)
  ret i8 %3
}
";
    expect_test::expect![[r#"
        ; phiscope: llvm(11)
        define i8 @f(i8* byval(i8) nocapture %p) readonly {
          %1 = or i8 undef, 1 ; kept
          %2 = call i8 @llvm.ctpop.i8(i8 %1)
          ret i8 %2
        }

        declare i8 @llvm.ctpop.i8(i8)
    "#]]
    .assert_eq(&fixed(module));
}

#[test]
fn an_outdated_intrinsic_is_updated_everywhere() {
    let module = "; phiscope: llvm(22)
declare void @llvm.lifetime.end.p0i8(i64, ptr)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i32, i1)
declare i8 @llvm.ctlz.i8(i8)
declare i8 @llvm.experimental.vector.reduce.add.v2i8(<2 x i8>)
define void @f() {
  %p = alloca i64
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 8, i32 4, i1 false) ; kept
  %sum = call i8 @llvm.experimental.vector.reduce.add.v2i8(<2 x i8> undef)
  %n = call i8 @llvm.ctlz.i8(i8 %sum)
  call void @llvm.lifetime.end.p0i8(i64 8, ptr %p)
  call void @llvm.lifetime.end.p0i8(i64 8, ptr %p)
  ret void
}
";
    expect_test::expect![[r#"
        ; phiscope: llvm(22)
        declare void @llvm.lifetime.end.p0(ptr)
        declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
        declare i8 @llvm.ctlz.i8(i8, i1)
        declare i8 @llvm.vector.reduce.add.v2i8(<2 x i8>)
        define void @f() {
          %p = alloca i64
          call void @llvm.memset.p0.i64(ptr align 4 %p, i8 0, i64 8, i1 false) ; kept
          %sum = call i8 @llvm.vector.reduce.add.v2i8(<2 x i8> undef)
          %n = call i8 @llvm.ctlz.i8(i8 %sum, i1 false)
          call void @llvm.lifetime.end.p0(ptr %p)
          call void @llvm.lifetime.end.p0(ptr %p)
          ret void
        }
    "#]]
    .assert_eq(&fixed(module));
}

#[test]
fn an_unknown_intrinsic_gets_the_nearest_name() {
    crate::fixture::check(
        "
define void @f(float %x) {
  call float @llvm.sqart.f32(float %x)
;            ^^^^^^^^^^^^^^^ warning[unknown-intrinsic]: `@llvm.sqart.f32` is no intrinsic; did you mean `@llvm.sqrt.f32`?
  call void @llvm.x86.anything()
  ret void
}",
    );
}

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
declare void @g(i32 align 4, i8* byval)
define void @f() {
  call void @llvm.memcpy.p0i8.p0i8.i32(i8* null, i8* null, i32 0, i32 1, i1 false)
  ;         ^^^^^^^^^^^^^^^^^^^^^^^^^^ hint[outdated-intrinsic]: after LLVM 6, this is `@llvm.memcpy.p0i8.p0i8.i32`, of type `void (i8*, i8*, i32, i1)`
  call void asm "", "=*m"(i8* null)
  ret void
}
!0 = !DISubprogram(name: "f", isDefinition: true, function: void ()* @f)"#,
    );
    crate::fixture::check("declare void @f() readnone readonly");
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
