//! The built-in passes and LLVM 22's, on the seeded programs and the C++ coroutines. A right result
//! must get a verdict and no finding. A result with one spill or relocation deleted must be found.

use std::fmt::{self, Display};

use db::Document;
use expect_test::expect;
use fastrand::Rng;
use phiscope_interpreter::{Modules, Scope};
use test_support::pointer_programs::collected;
use test_support::{cpp_coroutines, llvm, random_coroutine, seeds};

use crate::{built_in, verdict, verdict_in};

const SPLIT: &str = "coro-early,cgscc(coro-split)";

#[derive(Default)]
struct Score {
    functions: u32,
    tested: u32,
    false_alarms: u32,
    deletions: u32,
    found: u32,
    /// The deletions that were not found, and that change what the program prints under `lli`.
    missed: u32,
}

/// How the results of one kind of pass are broken, and run.
struct Subject {
    /// What takes the place of a line, if it is a spill or a relocation.
    delete: fn(&str) -> Option<String>,
    execute: fn(&str) -> Result<String, String>,
}

const SPILLS: Subject = Subject {
    delete: |line| {
        (line.trim_start().starts_with("store ") && line.contains("spill.addr")).then(String::new)
    },
    execute: |module| llvm::execute(&with_alarm(&llvm::opt("coro-cleanup", module)?)),
};

const RELOCATIONS: Subject = Subject {
    // `opt` prints the base and the derived pointer in a comment.
    delete: |line| {
        let (result, call) =
            line.split_once(" = call coldcc ptr addrspace(1) @llvm.experimental.gc.relocate")?;
        let derived = call.strip_suffix(')')?.rsplit_once(", ")?.1;
        Some(format!("{result} = getelementptr i8, ptr addrspace(1) {derived}, i64 0"))
    },
    execute: |module| llvm::execute(&collected::with_moving_collector(module)),
};

/// A loop that has lost its counter may never end, so `@main` sets an alarm.
fn with_alarm(module: &str) -> String {
    module.replace("@main(", "@unguarded(")
        + "declare i32 @alarm(i32)
define i32 @main() {
  call i32 @alarm(i32 20)
  %status = call i32 @unguarded()
  ret i32 %status
}
"
}

impl Score {
    /// Judges `name`, and then again with a random line of it or of its parts deleted.
    fn add(&mut self, subject: &Subject, [before, after]: [&str; 2], name: &str, seed: u64) {
        let right = verdict(before, after, name);
        self.functions += 1;
        self.tested += u32::from(right.starts_with("tested"));
        self.false_alarms += u32::from(right.starts_with("differs"));
        if right != "tested" {
            println!("{name}: {right}");
        }
        let (mut lines, mut is_inside) = (after.lines().collect::<Vec<_>>(), false);
        let heads = ["(", ".resume(", ".destroy("].map(|rest| format!("@{name}{rest}"));
        let candidates = lines.iter().enumerate().filter_map(|(index, line)| {
            if line.starts_with("define ") {
                is_inside = heads.iter().any(|head| line.contains(head));
            }
            Some((index, (subject.delete)(line).filter(|_| is_inside)?))
        });
        let Some((index, line)) = Rng::with_seed(seed).choice(candidates.collect::<Vec<_>>())
        else {
            return;
        };
        let deleted = std::mem::replace(&mut lines[index], &line);
        let broken = lines.join("\n") + "\n";
        self.deletions += 1;
        if verdict(before, &broken, name).starts_with("differs") {
            self.found += 1;
        } else if (subject.execute)(&broken) != Ok((subject.execute)(after).unwrap()) {
            println!("{name}: missed {deleted}");
            self.missed += 1;
        }
    }

    #[track_caller]
    fn check(&self) {
        assert_eq!(self.false_alarms, 0);
        assert!(10 * self.tested >= 9 * self.functions);
        assert!(self.found > 0 && 10 * self.found >= 9 * (self.found + self.missed));
    }
}

impl Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { functions, tested, false_alarms, deletions, found, missed } = self;
        write!(f, "{tested} of {functions} tested, {false_alarms} false alarms; ")?;
        write!(f, "of {deletions} deletions {found} found, and {missed} missed that lli shows")
    }
}

/// By the built-in pass and by LLVM's.
fn splits(module: &str) -> [String; 2] {
    [built_in("coro-split", module), llvm::opt(SPLIT, module).unwrap()]
}

fn check_both(scores: &[Score; 2], programs: &str) {
    println!("{programs}, built-in: {}\n{programs}, LLVM: {}", scores[0], scores[1]);
    scores.iter().for_each(Score::check);
}

#[test]
#[ignore = "needs LLVM"]
fn seeded_coroutines() {
    let (mut scores, target) = (<[Score; 2]>::default(), llvm::native_target());
    for seed in seeds(3) {
        let before = target.clone() + &random_coroutine::module(seed..seed + 1);
        for (score, after) in scores.iter_mut().zip(splits(&before)) {
            score.add(&SPILLS, [&before, &after], &format!("coro{seed}"), seed);
        }
    }
    check_both(&scores, "seeded coroutines");
}

/// A seed stands for one of the coroutines, taken from each module in turn.
#[test]
#[ignore = "needs LLVM"]
fn cpp_coroutines() {
    let (mut scores, modules) = (<[Score; 2]>::default(), cpp_coroutines::modules());
    let chosen = seeds(3).end as usize;
    for (index, before) in modules.iter().rev().enumerate().take(chosen) {
        let functions =
            before.split("\ndefine ").filter(|it| it.contains("call token @llvm.coro.id("));
        let names = functions.filter_map(|it| Some(it.split_once('@')?.1.split_once('(')?.0));
        let names: Vec<_> = names.take((chosen - index).div_ceil(modules.len())).collect();
        for (score, after) in scores.iter_mut().zip(splits(before)) {
            names.iter().for_each(|name| score.add(&SPILLS, [before, &after], name, index as u64));
        }
    }
    check_both(&scores, "C++ coroutines");
}

#[test]
#[ignore = "needs LLVM"]
fn seeded_gc_functions() {
    let mut scores = <[Score; 2]>::default();
    for seed in seeds(3) {
        let before = collected::module(seed..seed + 1);
        let ours = llvm::opt("verify", &built_in("place-safepoints", &before)).unwrap();
        let theirs = llvm::opt("rewrite-statepoints-for-gc", &before).unwrap();
        for (score, after) in scores.iter_mut().zip([ours, theirs]) {
            score.add(&RELOCATIONS, [&before, &after], &format!("program{seed}"), seed);
        }
    }
    check_both(&scores, "seeded GC functions");
}

/// These remove `llvm.coro.begin`, inline the allocator and reorder the spills.
#[test]
#[ignore = "needs LLVM"]
fn whole_pipelines_raise_no_alarm() {
    let target = llvm::native_target();
    for seed in seeds(1) {
        let before = Document::new(target.clone() + &random_coroutine::module(seed..seed + 1));
        for pipeline in ["default<O0>", "default<O2>"] {
            let after = Document::new(llvm::opt(pipeline, &before.text()).unwrap());
            let modules = Modules::new(&before, &after, Scope::Module);
            for name in [&format!("coro{seed}"), "main"] {
                let verdict = verdict_in(&modules, name);
                assert!(!verdict.starts_with("differs"), "{pipeline}, seed {seed}: {verdict}");
            }
        }
    }
}

#[test]
#[ignore = "needs LLVM"]
fn llvm_leaves_an_alloca_that_escapes_by_cmpxchg_on_the_stack() {
    let before = include_str!("fixtures/coro-escape-cmpxchg.ll");
    expect!["differs: for @printf returns 1, when it is resumed at the suspend %s, the original calls @printf(@fmt, 42) as side effect 2 but the result has undefined behavior: it accesses an object outside its lifetime, as %x is on the stack and so is not kept across the suspend %s"].assert_eq(&verdict(before, &llvm::opt(SPLIT, before).unwrap(), "f"));
}
