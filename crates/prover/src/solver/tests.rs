//! Random terms: simplified against plain, the circuits against evaluation, and CaDiCaL against Z3.

use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use fastrand::Rng;
use num_bigint::BigUint;

use super::{Clock, Embedded, External, Solver};
use crate::term::{FloatOp, Format, Graph, Model, Op, Rounding, Term};

static NEVER: AtomicBool = AtomicBool::new(false);

fn clock() -> Clock<'static> {
    Clock { deadline: Instant::now() + Duration::from_secs(600), cancel: &NEVER }
}

/// A term of at most 12 bits, and its value by plain arithmetic.
type Sample<'g> = (Term<'g>, u64);

fn grow<'g>(random: &mut Rng, pool: &[Sample<'g>]) -> Sample<'g> {
    let pick = |random: &mut Rng| pool[random.usize(pool.len().saturating_sub(8)..pool.len())];
    let (x, a) = pick(random);
    let (width, mask) = (x.width(), (1 << x.width()) - 1);
    let (y, b) = match random.u8(..3) {
        0 => {
            let value = [0, 1, 2, mask, mask / 2 + 1, random.u64(..)][random.usize(..6)] & mask;
            (x.like(value), value)
        }
        _ => {
            let (term, value) = pool[random.usize(..pool.len())];
            (term.resize(width), value & mask)
        }
    };
    let signed = |value: u64| (value << (64 - width)) as i64 >> (64 - width);
    let (term, value) = match random.u8(..21) {
        0 => (x + y, a + b),
        1 => (x - y, a.wrapping_sub(b)),
        2 => (x * y, a * b),
        3 => (x & y, a & b),
        4 => (x | y, a | b),
        5 => (x ^ y, a ^ b),
        6 => (!x, !a),
        7 => (x.udiv(y), a.checked_div(b).unwrap_or(mask)),
        8 => (x.urem(y), a.checked_rem(b).unwrap_or(a)),
        9 => (x.shl(y), a << b.min(32)),
        10 => (x.lshr(y), a >> b.min(32)),
        11 => (x.ashr(y), (signed(a) >> b.min(32)) as u64),
        12 => (x.equals(y), u64::from(a == b)),
        13 => (x.ult(y), u64::from(a < b)),
        14 => (y.slt(x), u64::from(signed(b) < signed(a))),
        15 if width <= 6 => (y.concat(x), b << width | a),
        16 => (x.resize_signed(random.u32(1..=12)), signed(a) as u64),
        17 => (x.resize(random.u32(1..=12)), a),
        18 => {
            let low = random.u32(..width);
            (x.extract(low, random.u32(1..=width - low)), a >> low)
        }
        _ => {
            let (condition, truth) = pick(random);
            (condition.bit(0).select(x, y), if truth & 1 == 1 { a } else { b })
        }
    };
    (term, value & ((1 << term.width()) - 1))
}

/// Three variables come first.
fn samples(graph: &Graph, seed: u64) -> Vec<Sample<'_>> {
    let mut random = Rng::with_seed(seed);
    let width = random.u32(1..=8);
    let mut pool: Vec<_> = (0..3).map(|_| (graph.input(width), random.u64(..1 << width))).collect();
    for _ in 0..30 {
        pool.push(grow(&mut random, &pool));
    }
    pool
}

#[test]
fn simplification_keeps_values() {
    for seed in test_support::seeds(3000) {
        let graph = Graph::default();
        let pool = samples(&graph, seed);
        let mut model =
            Model::new(pool[..3].iter().map(|&(term, value)| (term, value.into())).collect());
        for (index, &(term, value)) in pool.iter().enumerate() {
            assert_eq!(model.value(term), BigUint::from(value), "seed {seed}, term {index}");
        }
    }
}

#[test]
fn circuits_allow_the_right_values_and_no_others() {
    for seed in test_support::seeds(200) {
        let graph = Graph::default();
        let (pool, mut solver) = (samples(&graph, seed), Embedded::new(clock()));
        pool[..3].iter().for_each(|&(term, value)| solver.assert(term.is(value)));
        let right = graph.all(pool.iter().map(|&(term, value)| term.is(value)));
        assert!(solver.solve(&[!right]).unwrap().is_none(), "seed {seed}");
        assert!(solver.solve(&[right]).unwrap().is_some(), "seed {seed}");
    }
}

fn z3(script: &str, _: Instant) -> Result<String, String> {
    let mut child =
        Command::new("z3").arg("-in").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(script.as_bytes()).unwrap();
    Ok(String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap())
}

#[test]
#[ignore]
fn needs_z3_the_embedded_solver_agrees_with_it() {
    let mut satisfiable = Vec::new();
    for seed in test_support::seeds(150) {
        let graph = Graph::default();
        let pool = samples(&graph, seed);
        let apply = |index: usize| graph.make(Op::Apply("f", 0), 2, &[pool[index].0.resize(4)]);
        let flipped = |index: usize| pool[index].0.is(pool[index].1 ^ (seed >> (index % 3) & 1));
        let query = [flipped(32), flipped(28), flipped(24), apply(20).differs(apply(21))];
        let embedded = Embedded::new(clock()).solve(&query).unwrap().is_some();
        assert_eq!(
            embedded,
            External::new(&z3, clock()).solve(&query).unwrap().is_some(),
            "seed {seed}"
        );
        satisfiable.push(embedded);
    }
    assert!(satisfiable.contains(&true) && satisfiable.contains(&false));
}

#[test]
#[ignore]
fn needs_z3_floats_mean_the_same_there() {
    let half = Format::Half;
    let operations = [
        (FloatOp::Add(half), 2, 16),
        (FloatOp::Multiply(half), 2, 16),
        (FloatOp::Divide(half), 2, 16),
        (FloatOp::FusedMultiplyAdd(half), 3, 16),
        (FloatOp::SquareRoot(half), 1, 16),
        (FloatOp::RoundToIntegral(half, Rounding::NearestAway), 1, 16),
        (FloatOp::RoundToIntegral(half, Rounding::Down), 1, 16),
        (FloatOp::Convert { from: half, to: Format::BFloat }, 1, 16),
        (FloatOp::FromInteger { format: half, signed: false }, 1, 16),
        (FloatOp::ToInteger { format: half, signed: true }, 1, 9),
        (FloatOp::ToInteger { format: half, signed: false }, 1, 33),
    ];
    let (graph, mut random) = (Graph::default(), Rng::with_seed(1));
    for (op, arity, width) in operations {
        let (mut solver, mut is_right) = (External::new(&z3, clock()), graph.truth(true));
        for _ in 0..12 {
            let value = |_| {
                graph.constant(
                    16,
                    [random.u16(..), random.u16(..), 0x7C00, 0x8000, 0xD800][random.usize(..5)],
                )
            };
            let values: Vec<_> = (0..arity).map(value).collect();
            let inputs: Vec<_> = values.iter().map(|_| graph.input(16)).collect();
            inputs
                .iter()
                .zip(&values)
                .for_each(|(&input, &value)| solver.assert(input.equals(value)));
            is_right &= graph.make(Op::Float(op), width, &inputs).equals(graph.make(
                Op::Float(op),
                width,
                &values,
            ));
        }
        assert!(solver.solve(&[is_right]).unwrap().is_some(), "{op:?}");
        assert!(solver.solve(&[!is_right]).unwrap().is_none(), "{op:?}");
    }
}
