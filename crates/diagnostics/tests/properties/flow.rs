//! `undef-flow-phi` against LLVM's structurizer.

use fastrand::Rng;
use phiscope_diagnostics::Severity;
use test_support::llvm;
use test_support::random_cfg::{self, Shape};

use crate::{check, seeds};

const STRUCTURIZE: &str =
    "lower-switch,break-crit-edges,mergereturn,fix-irreducible,unify-loop-exits,structurizecfg";

fn count(text: &str, severity: Severity) -> usize {
    check(text).iter().filter(|it| it.code == "undef-flow-phi" && it.severity == severity).count()
}

#[test]
#[ignore = "needs LLVM"]
fn needs_llvm_its_right_output_gets_no_warning() {
    let (mut guarded, mut undecided) = (0, 0);
    for seed in seeds(40) {
        let module = random_cfg::module(seed..seed + 1);
        let Ok(output) = llvm::opt(STRUCTURIZE, &module) else { continue };
        if count(&output, Severity::Warning) > 0 {
            assert_ne!(llvm::execute(&output), llvm::execute(&module), "seed {seed}\n{output}");
        }
        guarded += count(&output, Severity::Hint);
        undecided += count(&output, Severity::Info);
    }
    println!("{guarded} PHIs are guarded, {undecided} undecided");
    assert!(guarded > 0);
}

/// Poison is exposed if what the program prints depends on the value that stands in for it.
#[test]
#[ignore = "needs LLVM"]
fn needs_llvm_a_flipped_guard_that_exposes_poison_gets_a_warning() {
    let mut exposed = 0;
    for seed in seeds(30) {
        let module = random_cfg::module_of([(seed, Shape::Acyclic, 10)]);
        let output = llvm::opt(STRUCTURIZE, &module).unwrap();
        let guards: Vec<_> = output.match_indices("[ false,").map(|(at, _)| at).collect();
        let Some(at) = Rng::with_seed(seed).choice(guards) else { continue };
        let flipped = output[..at].to_owned() + &output[at..].replacen("false", "true", 1);
        let with = |value| {
            let fill = |line: &str| match line.contains("phi i32") {
                true => line.replace("poison", value),
                false => line.to_owned(),
            };
            llvm::execute(&flipped.split_inclusive('\n').map(fill).collect::<String>())
        };
        if with("12345") != with("-98") {
            exposed += 1;
            assert!(count(&flipped, Severity::Warning) > 0, "seed {seed}\n{flipped}");
        }
    }
    println!("{exposed} flips exposed poison");
    assert!(exposed > 0);
}
