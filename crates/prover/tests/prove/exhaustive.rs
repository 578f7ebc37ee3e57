//! At widths of 1 to 4 bits, the prover must agree with the interpreter run on every input.

use std::sync::atomic::AtomicBool;

use db::Document;
use fastrand::Rng;
use interpreter::{Budget, Input, Modules, Replay, Scalar, Scope};
use phiscope_prover::{Outcome, Unknown};

use crate::{names, options, prove};

/// `T` is the type, `X` and `Y` are operands, `W` is one bit wider and `%r` the result.
const TEMPLATES: &[&str] = &[
    "%r = add [nsw] [nuw] T X, Y",
    "%r = sub [nsw] [nuw] T X, Y",
    "%r = mul [nsw] [nuw] T X, Y",
    "%r = shl [nsw] [nuw] T X, Y",
    "%r = {lshr/ashr/udiv/sdiv} [exact] T X, Y",
    "%r = {urem/srem/and/xor} T X, Y",
    "%r = or [disjoint] T X, Y",
    "%r.c = icmp [samesign] {eq/ne/ult/ule/ugt/uge/slt/sle/sgt/sge} T X, Y\n%r = select i1 %r.c, T {X/1}, T {Y/0}",
    "%r.w = {zext/sext/zext nneg} T X to W\n%r.s = {add/mul/lshr} W %r.w, 1\n%r = trunc [nuw] [nsw] W %r.s to T",
    "%r = call T @llvm.{smax/smin/umax/umin/sadd.sat/uadd.sat/ssub.sat/usub.sat/sshl.sat/ushl.sat}.T(T X, T Y)",
    "%r = call T @llvm.{abs/ctlz/cttz}.T(T X, i1 {true/false})",
    "%r = call T @llvm.{ctpop/bitreverse}.T(T X)",
    "%r = call T @llvm.{fshl/fshr}.T(T X, T Y, T {X/Y/1})",
    "%r.p = call (T, i1) @llvm.{sadd/uadd/ssub/usub/smul/umul}.with.overflow.T(T X, T Y)\n%r.v = extractvalue (T, i1) %r.p, 0\n\
     %r.o = extractvalue (T, i1) %r.p, 1\n%r = select i1 %r.o, T X, T %r.v",
    "%r.a = insertelement <2 x T> zeroinitializer, T X, T {0/Y}\n%r = call T @llvm.vector.reduce.{add/mul/and/or/xor/smax/umin}.v2T(<2 x T> %r.a)",
    "%r.c = icmp ne T X, {X/Y}\nbr i1 {%r.c/true}, label %r.t, label %r.t\nr.t:\n%r = {add/xor} T X, {X/Y}",
    "%r.c = icmp {ult/eq} T X, Y\nbr i1 %r.c, label %r.t, label %r.f\nr.t:\n%r.d = {udiv/add} T Y, X\nbr label %r.j\n\
     r.f:\nbr label %r.j\nr.j:\n%r = phi T <%r.d, %r.t>, <{X/0}, %r.f>",
];

/// The statement `index`, with one choice of `random` for each option in its template.
fn statement(
    template: &str,
    index: usize,
    width: u32,
    operands: &[String; 2],
    random: &mut Rng,
) -> String {
    let mut text = template.to_owned();
    while let Some(start) = text.find(['[', '{']) {
        let end = start + text[start..].find([']', '}']).unwrap();
        let mut options: Vec<_> = text[start + 1..end].split('/').map(str::to_owned).collect();
        options.extend(text[start..].starts_with('[').then(String::new));
        text.replace_range(start..=end, &options[random.usize(..options.len())]);
    }
    let spellings = [
        ("(T, i1)", "{ T, i1 }"),
        ("<%r.d, %r.t>", "[ %r.d, %r.t ]"),
        (", <", ", [ "),
        ("%r.f>", "%r.f ]"),
    ];
    let text = spellings.iter().fold(text, |text, (from, to)| text.replace(from, to));
    let text = text.replace("%r", &format!("%v{index}")).replace("\nr.", &format!("\nv{index}."));
    text.replace('T', &format!("i{width}"))
        .replace('W', &format!("i{}", width + 1))
        .replace('X', &operands[0])
        .replace('Y', &operands[1])
}

/// Two functions that differ in the options or the operands of one statement.
fn pair(seed: u64, width: u32) -> String {
    let mut random = Rng::with_seed(seed);
    let (count, mut bodies) = (random.usize(1..=3), [String::new(), String::new()]);
    let changed = random.usize(..count);
    for index in 0..count {
        let operand = |random: &mut Rng| match random.usize(..index + 3) {
            0 => random.u32(..1 << width).to_string(),
            1 => "%x".into(),
            2 => "%y".into(),
            earlier => format!("%v{}", earlier - 3),
        };
        let first = if index > 0 { format!("%v{}", index - 1) } else { operand(&mut random) };
        let mut operands = [first, operand(&mut random)];
        let (template, options) = (TEMPLATES[random.usize(..TEMPLATES.len())], random.fork());
        for (side, body) in bodies.iter_mut().enumerate() {
            let mut options = options.clone();
            if side == 1 && index == changed {
                if random.u8(..4) == 0 { operands.reverse() } else { options = random.fork() }
            }
            *body += &(statement(template, index, width, &operands, &mut options) + "\n");
        }
    }
    let define = |name: &str, body: &str| {
        format!(
            "define i{width} @{name}(i{width} %x, i{width} %y) {{\n{body}ret i{width} %v{}\n}}\n",
            count - 1
        )
    };
    define("src", &bodies[0]) + &define("tgt", &bodies[1])
}

fn differs_on_some_input(document: &Document, width: u32) -> bool {
    let modules = Modules::new(document, document, Scope::Function);
    let budget =
        Budget { steps: Budget::FULL_STEPS, deadline: None, cancel: &AtomicBool::new(false) };
    let values = || (0..1 << width).map(|value| Scalar::int(width, value)).chain([Scalar::Poison]);
    values().flat_map(|x| values().map(move |y| vec![vec![x.clone()], vec![y]])).any(|arguments| {
        match modules.replay(names(), &Input { arguments, ..Input::default() }, &budget) {
            Replay::Differs(_) => true,
            Replay::Agrees | Replay::Inconclusive(interpreter::Reason::Undefined { .. }) => false,
            // A signed division of poison by -1 may overflow.
            Replay::Inconclusive(interpreter::Reason::Stopped { what, .. })
                if what.contains("divides") =>
            {
                false
            }
            Replay::Inconclusive(why) => panic!("{why:?} in\n{}", document.text()),
        }
    })
}

/// The function after chooses by the seed, so this can miss a difference.
fn differs_on_undef(document: &Document, width: u32) -> bool {
    let modules = Modules::new(document, document, Scope::Function);
    let budget =
        Budget { steps: Budget::QUICK_STEPS, deadline: None, cancel: &AtomicBool::new(false) };
    let others = (0..1 << width).map(|value| Scalar::int(width, value)).chain([Scalar::Undef]);
    let mut inputs =
        others.flat_map(|other| [[Scalar::Undef, other.clone()], [other, Scalar::Undef]]).zip(1..);
    inputs.any(|(arguments, seed)| {
        let input =
            Input { arguments: arguments.map(|it| vec![it]).into(), seed, ..Input::default() };
        matches!(modules.replay(names(), &input, &budget), Replay::Differs(_))
    })
}

#[test]
fn the_prover_agrees_with_trying_every_input() {
    let (mut proved, mut differing) = (0, 0);
    for seed in test_support::seeds(300) {
        let width = [1, 2, 2, 3, 3, 4][seed as usize % 6];
        let document = Document::new(pair(seed, width));
        let differs = match prove(&document, &options(&AtomicBool::new(false))) {
            Outcome::Proved => {
                assert!(!differs_on_undef(&document, width), "seed {seed}:\n{}", document.text());
                proved += 1;
                false
            }
            // `undef` is tried only once there is a proof for all other arguments.
            Outcome::Differs(found) => !found.input.arguments.concat().contains(&Scalar::Undef),
            Outcome::Unknown(Unknown::WithUndef(_)) => false,
            outcome => panic!("{outcome:?} for seed {seed}:\n{}", document.text()),
        };
        assert_eq!(
            differs,
            differs_on_some_input(&document, width),
            "seed {seed}:\n{}",
            document.text()
        );
        differing += u32::from(differs);
    }
    println!("{proved} proved, {differing} differ");
    assert!(proved > 0 && differing > 0);
}
