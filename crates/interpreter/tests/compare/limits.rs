//! What is not checked, and why.

use std::sync::atomic::AtomicBool;

use db::Document;
use expect_test::expect;
use ir::Name;
use phiscope_interpreter::{Budget, Modules, Reason, Scope, Verdict};

use crate::{BUDGET, check, verdict};

#[test]
fn a_library_call_that_was_folded() {
    check(
        "
declare double @erf(double)
define double @f() {
- %zero = call double @erf(double 0.0)
- ret double %zero
+ ret double 0.0
}",
        expect!["not checked: the results differ, but they depend on what `@erf` does"],
    );
}

#[test]
fn code_around_a_call_whose_effects_llvm_knows_is_not_blamed() {
    for (declaration, body) in [
        (
            "ptr @__memset_chk(ptr, i32, i64, i64) argmemonly nounwind willreturn",
            "- store i8 1, ptr %p\n call ptr @__memset_chk(ptr %p, i32 0, i64 1, i64 %n)",
        ),
        (
            "void @llvm.experimental.guard(i1, ...)\ndeclare void @llvm.assume(i1)",
            " call void (i1, ...) @llvm.experimental.guard(i1 %c) [ \"deopt\"() ]
+ call void @llvm.assume(i1 %c)",
        ),
        (
            "<1 x i8> @llvm.matrix.column.major.load.v1i8.i64(ptr, i64, i1, i32, i32)",
            "- call <1 x i8> @llvm.matrix.column.major.load.v1i8.i64(ptr %p, i64 1, i1 false, i32 1, i32 1)
+ load <1 x i8>, ptr %p",
        ),
        (
            "ptr @llvm.thread.pointer()",
            " %t = call ptr @llvm.thread.pointer()
- store i8 0, ptr %t, align 1\n+ store i8 0, ptr %t, align 8",
        ),
        (
            "void @llvm.debugtrap()",
            "- call void %p() [ \"kcfi\"(i32 1) ]
+ %slot = getelementptr inbounds i32, ptr %p, i32 -1\n+ %hash = load i32, ptr %slot
+ %bad = icmp ne i32 %hash, 1\n+ br i1 %bad, label %trap, label %go
+trap:\n+ call void @llvm.debugtrap()\n+ br label %go\n+go:\n+ call void %p()",
        ),
    ] {
        let patch = format!(
            "declare {declaration}\ndefine void @f(ptr %p, i64 %n, i1 %c) {{\n{body}\n ret void\n}}"
        );
        let verdict = verdict(&patch, Scope::Function);
        assert!(!verdict.starts_with("differs"), "{declaration}: {verdict}");
    }
    let dropped = "declare void @fill(ptr) argmemonly nounwind willreturn
define void @f(ptr %p) {\n- store i8 1, ptr %p\n call void @fill(ptr %p)\n ret void\n}";
    assert!(verdict(dropped, Scope::Function).starts_with("differs"));
}

#[test]
fn an_original_that_is_never_defined() {
    check(
        "define void @f() {\n- store i8 0, ptr undef\n  ret void\n}",
        expect![
            "not checked: the original has undefined behavior: it uses poison or undef as an address on line 2"
        ],
    );
}

#[test]
fn time_memory_and_depth_are_bounded() {
    let judge = |body: &str| {
        let patch = format!(
            "declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)\ndefine void @f(ptr %p) {{\n{body}\nret void\n}}"
        );
        format!("{}\n", verdict(&patch, Scope::Function))
    };
    let bodies = [
        "br label %loop\nloop:\nbr label %loop\nexit:",
        "call void @f(ptr %p)",
        "call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4000000000, i1 false)",
        "alloca i64, i64 -1",
        "load [4000000000 x i8], ptr %p",
        "add <1000000 x i64> undef, undef",
        "add i100000 1, 1",
    ];
    expect![[r#"
        not checked: the original runs for too long
        not checked: the original nests calls too deeply
        not checked: the original runs for too long
        not checked: the original allocates gigabytes
        not checked: the original uses the type `[4000000000 x i8]`, which is not modelled
        not checked: the original uses the type `<1000000 x i64>`, which is not modelled
        not checked: the original uses the type `i100000`, which is not modelled
    "#]]
    .assert_eq(&bodies.map(judge).concat());
}

#[test]
fn a_cancelled_comparison() {
    let document = Document::new("define void @f() {\n  ret void\n}".into());
    let budget = Budget { cancel: &AtomicBool::new(true), ..BUDGET };
    let verdict =
        Modules::new(&document, &document, Scope::Function).search([Name::new("f"); 2], &budget);
    assert_eq!(verdict, Verdict::Unchecked(Reason::Cancelled));
}

#[test]
fn damaged_text_is_never_a_finding_against_itself() {
    let words = [
        "i1", "i128", "ptr", "float", "<2 x i8>", "%loop", "{}", "undef", "poison", "null", "-1",
        "%x", "%v9",
    ];
    for seed in crate::seeds(40) {
        let mut random = fastrand::Rng::with_seed(seed);
        let text = crate::random_arithmetic::function(seed).replace(',', " ,").replace('(', "( ");
        let mut tokens: Vec<_> = text.split(' ').collect();
        let place = random.usize(4..tokens.len());
        let is_replaceable =
            |token: &&mut &str| token.starts_with(['i', '%']) && !token.contains('\n');
        if let Some(token) = tokens[place..].iter_mut().find(is_replaceable) {
            *token = random.choice(words).unwrap();
        }
        let declarations =
            text.lines().filter_map(|line| Some(line.split_once('@')?.1.split_once('(')?.0));
        let declarations: String =
            declarations.skip(1).map(|name| format!("declare void @{name}()\n")).collect();
        let document =
            Document::new(format!("%loop = type {{ %loop }}\n{}{declarations}", tokens.join(" ")));
        let modules = Modules::new(&document, &document, Scope::Function);
        let budget = Budget { steps: Budget::QUICK_STEPS, ..BUDGET };
        let comparison = modules.search([Name::new(&format!("f{seed}")); 2], &budget);
        let is_wrong =
            matches!(comparison, Verdict::Differs(_) | Verdict::Unchecked(Reason::Failed(_)));
        assert!(!is_wrong, "seed {seed}: {comparison:?}");
    }
}
