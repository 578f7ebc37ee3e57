//! `lli` judges the interpreter, and the interpreter judges `opt`.

use std::fmt::Write;

use db::Document;
use phiscope_interpreter::{Scope, Verdict};
use test_support::random_cfg::{self, Shape};
use test_support::{llvm, pointer_programs};

use crate::{compare_function, random_arithmetic, seeds};

/// Each of `bodies` computes an `i64` named `%result`, with the help of `module`.
fn assert_agreement(module: &str, bodies: &[String]) {
    // An internal variable that the other module lacks keeps its initializer, and is no result.
    let module = module.replace(" = global ", " = internal global ").replace("@main", "@unused");
    let headers =
        module.lines().filter(|it| it.starts_with("target ") || it.starts_with("declare "));
    let mut constant: String =
        headers.map(|line| format!("{}\n", line.split(" #").next().unwrap())).collect();
    let (mut computing, mut calls) = (module, String::new());
    for (index, body) in bodies.iter().enumerate() {
        writeln!(computing, "define i64 @check{index}() {{\n{body}\nret i64 %result\n}}").unwrap();
        writeln!(calls, "%r{index} = call i64 @check{index}()").unwrap();
        writeln!(calls, "call i32 (ptr, ...) @printf(ptr @decimal, i64 %r{index})").unwrap();
    }
    let driver = format!(
        "@decimal = constant [6 x i8] c\"%lld\\0A\\00\"\ndefine i32 @main() {{\n{calls}ret i32 0\n}}"
    );
    let printed = llvm::execute(&format!("{computing}{driver}")).unwrap();
    assert_eq!(printed.lines().count(), bodies.len());
    for (index, result) in printed.lines().enumerate() {
        writeln!(constant, "define i64 @check{index}() {{\nret i64 {result}\n}}").unwrap();
    }
    let [computing, constant] = [computing, constant].map(Document::new);
    for (index, body) in bodies.iter().enumerate() {
        // Both ways round, as anything refines a result that is wrongly taken for poison.
        for (before, after) in [(&computing, &constant), (&constant, &computing)] {
            let verdict = compare_function(before, after, &format!("check{index}"), Scope::Module);
            assert!(matches!(verdict, Verdict::Tested(_)), "{body}\n{verdict:?}");
        }
    }
    println!("{} results agree with lli", bodies.len());
}

fn arithmetic_module(seeds: std::ops::Range<u64>) -> String {
    let functions: String = seeds.map(random_arithmetic::function).collect();
    llvm::opt("verify", &format!("declare i32 @printf(ptr, ...)\n{functions}")).unwrap()
}

#[test]
#[ignore = "needs LLVM"]
fn arithmetic_agrees_with_lli() {
    let seeds = seeds(12);
    let call = |seed: u64| {
        let input = fastrand::Rng::with_seed(!seed).i64(..);
        format!("%result = call i64 @f{seed}(i64 {input})")
    };
    assert_agreement(&arithmetic_module(seeds.clone()), &seeds.map(call).collect::<Vec<_>>());
}

#[test]
#[ignore = "needs LLVM"]
fn control_flow_agrees_with_lli() {
    let seeds = seeds(28);
    let call = |seed: u64| {
        let (x, y) = random_cfg::INPUTS[seed as usize % random_cfg::INPUTS.len()];
        format!(
            "store i32 0, ptr @trace
            store i32 0, ptr @steps
            %returned = call i32 @f{seed}(i32 {x}, i32 {y})
            %trace = load i32, ptr @trace
            %half = insertelement <2 x i32> poison, i32 %returned, i32 0
            %both = insertelement <2 x i32> %half, i32 %trace, i32 1
            %result = bitcast <2 x i32> %both to i64"
        )
    };
    // An endless loop is left by `longjmp`, which is an external call like any other.
    let returning = seeds.clone().filter(|&seed| Shape::of(seed) != Shape::Endless);
    assert_agreement(&random_cfg::module(seeds), &returning.map(call).collect::<Vec<_>>());
}

#[test]
#[ignore = "needs LLVM"]
fn memory_agrees_with_lli() {
    const OBJECTS: [&str; 3] = ["@shared", "@other", "@unshared"];
    let seeds = seeds(12);
    let call = |seed: u64| {
        let (mut random, mut body) = (fastrand::Rng::with_seed(!seed), String::new());
        for object in OBJECTS {
            let words = [(); 64].map(|()| format!("i64 {}", random.i64(..))).join(", ");
            writeln!(body, "store [64 x i64] [{words}], ptr {object}, align 1").unwrap();
        }
        let (x, y) = (random.u32(..1 << 25), random.u32(..1 << 13));
        let pointers = format!("ptr @unshared, ptr {}, ptr @shared", OBJECTS[random.usize(..2)]);
        writeln!(body, "%returned = call i32 @program{seed}({pointers}, i32 {x}, i32 {y})")
            .unwrap();
        writeln!(body, "%sum0 = zext i32 %returned to i64").unwrap();
        for (index, object) in OBJECTS.iter().enumerate() {
            let next = index + 1;
            writeln!(
                body,
                "%words{index} = load <64 x i64>, ptr {object}, align 1
                %mixed{index} = call i64 @llvm.vector.reduce.xor.v64i64(<64 x i64> %words{index})
                %sum{next} = add i64 %sum{index}, %mixed{index}"
            )
            .unwrap();
        }
        body + "%result = add i64 %sum3, 0"
    };
    // A constant makes no volatile access, which would rightly be a difference.
    let module = pointer_programs::memory::module(seeds.clone()).replace(" volatile ", " ")
        + "declare i64 @llvm.vector.reduce.xor.v64i64(<64 x i64>)\n";
    assert_agreement(&module, &seeds.map(call).collect::<Vec<_>>());
}

/// The functions `@<prefix><seed>` whose behaviour changed from `before` to `after`.
fn findings(before: &str, after: &str, prefix: &str, seeds: &[u64]) -> Vec<(u64, Verdict)> {
    let [before, after] = [before, after].map(|text| Document::new(text.to_owned()));
    let compare = |&seed| {
        (seed, compare_function(&before, &after, &format!("{prefix}{seed}"), Scope::Module))
    };
    seeds.iter().map(compare).filter(|it| matches!(it.1, Verdict::Differs(_))).collect()
}

#[test]
#[ignore = "needs LLVM"]
fn the_miscompiles_of_structurizecfg_are_caught() {
    let (mut miscompiled, mut caught) = (0, 0);
    for seed in seeds(42) {
        // LLVM's `fix-irreducible` breaks a few of them first, which is not this pass's fault.
        let module = random_cfg::module(seed..seed + 1);
        let Ok(before) = llvm::opt("lower-switch,fix-irreducible", &module) else { continue };
        let Ok(after) = llvm::opt("structurizecfg", &before) else { continue };
        let printed = llvm::execute(&before);
        if printed != llvm::execute(&after) && printed == llvm::execute(&module) {
            miscompiled += 1;
            caught += findings(&before, &after, "f", &[seed]).len();
        }
    }
    println!("caught {caught} of {miscompiled} miscompiled functions");
    assert!(miscompiled > 0 && caught == miscompiled);
}

#[test]
#[ignore = "needs LLVM"]
fn optimising_random_programs_is_no_finding() {
    let seeds = seeds(4);
    let modules = [
        ("f", arithmetic_module(seeds.clone())),
        ("f", random_cfg::module(seeds.clone())),
        ("program", pointer_programs::memory::module(seeds.clone())),
    ];
    for (prefix, before) in modules {
        let after = llvm::opt("default<O2>", &before).unwrap();
        assert_eq!(findings(&before, &after, prefix, &Vec::from_iter(seeds.clone())), []);
    }
}
