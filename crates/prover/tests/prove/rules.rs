//! A pair on each side of each rule of the encoding.

use std::sync::atomic::AtomicBool;
use std::time::Instant;

use db::Document;
use phiscope_prover::{Options, Outcome, Unknown};

use crate::{options, prove};

const DECLARATIONS: &str = "
@g = global i8 0
@h = global i8 0
@table = constant [4 x i8] c\"\\00\\01\\04\\09\"
@wide = global [16 x i8] zeroinitializer, align 16
@packed = global i32 0, align 1
@weak = weak constant i8 7
declare void @f()
declare void @other()
declare i8 @get()
declare void @use(i8)
declare void @keep(ptr)
declare void @look(ptr captures(none))
declare void @copy(ptr byval(i32))
declare void @fill(ptr sret(i32))
declare i8 @read() memory(read) nounwind willreturn
declare i8 @pure(i8) memory(none) nounwind willreturn
declare void @check() memory(none)
declare i32 @personality(...)
!0 = !{i8 0, i8 4}
!1 = !{}
!2 = !{!3, !3, i64 0}
!3 = !{!\"int\", !4, i64 0}
!4 = !{!\"root\"}
";

/// `header => header` may stand for a header, and `|` for a line break.
fn module(header: &str, before: &str, after: &str) -> Document {
    let (old, new) = header.split_once(" => ").unwrap_or((header, header));
    let define = |name: &str, header: &str, body: &str| {
        format!(
            "define {} {{\n{}\n}}\n",
            header.replacen("@(", &format!("@{name}("), 1),
            body.replace('|', "\n")
        )
    };
    Document::new(define("src", old, before) + &define("tgt", new, after) + DECLARATIONS)
}

#[test]
fn a_poison_flag_may_be_dropped_but_not_added() {
    let instructions = [
        ("i4", "add [nsw] i4 %x, %y"),
        ("i4", "add [nuw] i4 %x, %y"),
        ("i4", "sub [nsw] i4 %x, %y"),
        ("i4", "sub [nuw] i4 %x, %y"),
        ("i4", "mul [nsw] i4 %x, %y"),
        ("i4", "mul [nuw] i4 %x, %y"),
        ("i4", "shl [nsw] i4 %x, %y"),
        ("i4", "shl [nuw] i4 %x, %y"),
        ("i4", "lshr [exact] i4 %x, %y"),
        ("i4", "ashr [exact] i4 %x, %y"),
        ("i4", "udiv [exact] i4 %x, %y"),
        ("i4", "sdiv [exact] i4 %x, %y"),
        ("i4", "or [disjoint] i4 %x, %y"),
        ("i1", "icmp [samesign] ult i4 %x, %y"),
        ("i8", "zext [nneg] i4 %x to i8"),
        ("i2", "trunc [nsw] i4 %x to i2"),
        ("i2", "trunc [nuw] i4 %x to i2"),
    ];
    for (ty, instruction) in instructions {
        let (opcode, rest) = instruction.split_once('[').unwrap();
        let (flag, operands) = rest.split_once(']').unwrap();
        let [with, without] =
            [flag, ""].map(|flag| format!("%r = {opcode}{flag}{operands}|ret {ty} %r"));
        let header = format!("{ty} @(i4 noundef %x, i4 noundef %y)");
        let outcome = |before, after| {
            prove(&module(&header, before, after), &options(&AtomicBool::new(false)))
        };
        assert!(matches!(outcome(&with, &without), Outcome::Proved), "{instruction}");
        assert!(matches!(outcome(&without, &with), Outcome::Differs(_)), "{instruction}");
    }
}

#[test]
fn each_rule_has_its_verdict() {
    let lines: Vec<_> = include_str!("rules.txt")
        .lines()
        .filter(|it| !it.is_empty() && !it.starts_with('#'))
        .collect();
    let mut misses = Vec::new();
    for rule in lines.chunks(3) {
        let (expected, header) = rule[0].split_once(' ').unwrap();
        let outcome = prove(&module(header, rule[1], rule[2]), &options(&AtomicBool::new(false)));
        let verdict = match &outcome {
            Outcome::Proved => "proved".into(),
            Outcome::Bounded { unroll: phiscope_prover::DEFAULT_UNROLL } => "bounded".into(),
            Outcome::Differs(_) => "differs".into(),
            Outcome::Bounded { unroll } => format!("only to {unroll}"),
            Outcome::Unknown(why) => format!("{why:?}"),
        };
        // The encoding must find these wrong, whether or not a run can show it.
        let is_refuted = ["differs", "NotReplayed", "WithUndef(NotReplayed)"].contains(&&*verdict);
        if !(verdict.starts_with(expected) || (expected == "refuted" && is_refuted)) {
            misses.push(format!("{verdict}, not {}", rule.join("\n")));
        }
    }
    assert!(misses.is_empty(), "{} of {}:\n{}", misses.len(), lines.len() / 3, misses.join("\n"));
}

#[test]
fn a_counterexample_is_small() {
    let document = module(
        "i1 @(i64 %x, i64 %y)",
        "%s = add i64 %x, %y | %r = icmp sgt i64 %s, %x | ret i1 %r",
        "ret i1 true",
    );
    let Outcome::Differs(found) = prove(&document, &options(&AtomicBool::new(false))) else {
        panic!()
    };
    assert_eq!(found.input.arguments, vec![vec![interpreter::Scalar::int(64, 0)]; 2]);
}

#[test]
fn a_hard_query_ends_at_the_deadline_or_when_cancelled() {
    let document = module(
        "i64 @(i64 noundef %x, i64 noundef %y)",
        "%a = and i64 %x, %y | %o = or i64 %x, %y | %p = mul i64 %a, %o | %l = xor i64 %a, %x | %m = xor i64 %a, %y \
         | %q = mul i64 %l, %m | %r = add i64 %p, %q | ret i64 %r",
        "%r = mul i64 %x, %y | ret i64 %r",
    );
    let (running, cancelled) = (AtomicBool::new(false), AtomicBool::new(true));
    let soon = Options {
        deadline: Instant::now() + std::time::Duration::from_millis(300),
        ..options(&running)
    };
    assert_eq!(prove(&document, &soon), Outcome::Unknown(Unknown::OutOfTime));
    assert_eq!(prove(&document, &options(&cancelled)), Outcome::Unknown(Unknown::Cancelled));
}

#[test]
fn a_query_past_the_limit_on_memory_is_refused() {
    let document = module(
        "i4096 @(i4096 %x, i4096 %y)",
        "%r = udiv i4096 %x, %y | ret i4096 %r",
        "%r = sdiv i4096 %x, %y | ret i4096 %r",
    );
    assert!(matches!(
        prove(&document, &options(&AtomicBool::new(false))),
        Outcome::Unknown(Unknown::TooLarge) | Outcome::Differs(_)
    ));
    let document =
        module("void @(ptr %p)", "%v = load [99999 x i8], ptr %p | ret void", "ret void");
    assert_eq!(
        prove(&document, &options(&AtomicBool::new(false))),
        Outcome::Unknown(Unknown::TooLarge)
    );
}
