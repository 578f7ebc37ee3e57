//! Functions with a statepoint GC strategy, and a collector that moves every object at every
//! safepoint. A pointer that was not relocated, or has the wrong base, changes what they print.

use std::collections::HashMap;
use std::ops::Range;

use super::body::{self, Body, Family, Kind, OBJECT};

const POINTER: &str = "ptr addrspace(1)";

const FAMILY: Family =
    Family { pointer_type: POINTER, pad_type: "token", most_pads: 3, statement, invoked };

/// A module with `@program<seed>` for each seed. Its collector is idle.
pub fn module(seeds: Range<u64>) -> String {
    let mut module = include_str!("collected.ll").to_owned();
    let mut main = String::new();
    for seed in seeds {
        module += &format!(
            "\ndefine i32 @program{seed}({POINTER} %a, {POINTER} %b, i32 %x, i32 %y) \
             gc \"statepoint-example\" personality ptr @__gxx_personality_v0 {{\n{}}}\n",
            body::generate(&FAMILY, seed, &["%a", "%b"], "")
        );
        main += &format!("  call void @run(ptr @program{seed}, i32 {seed})\n");
    }
    module + &format!("\ndefine i32 @main() {{\n{main}  ret i32 0\n}}\n")
}

/// Turns the collector on in a module with statepoints, as `opt -S` prints it, and has it answer
/// each `gc.relocate`.
pub fn with_moving_collector(module: &str) -> String {
    let module = module.replace("@moving = constant i1 false", "@moving = constant i1 true");
    let mut moving = String::new();
    for function in module.split_inclusive("\n}\n") {
        let live = live_pointers_by_token(function);
        for line in function.lines() {
            match line.split_once(" = call coldcc ptr addrspace(1) @llvm.experimental.gc.relocate")
            {
                Some((result, call)) => {
                    let arguments: Vec<&str> = call.split([' ', ',', ')']).collect();
                    let pointer =
                        |at: usize| live[arguments[1]][arguments[at].parse::<usize>().unwrap()];
                    let (base, derived) = (pointer(4), pointer(7));
                    moving += &format!("{result} = call {POINTER} @relocate({base}, {derived})\n");
                }
                None => moving += &format!("{line}\n"),
            }
        }
    }
    moving
}

/// The `"gc-live"` operands of each statepoint, under its own name and that of its landing pad.
fn live_pointers_by_token(function: &str) -> HashMap<&str, Vec<&str>> {
    let mut live = HashMap::new();
    let lines: Vec<&str> = function.lines().map(str::trim).collect();
    let result = |line: usize| lines[line].split(' ').next().unwrap();
    for (index, line) in lines.iter().enumerate() {
        let Some((_, bundle)) = line.split_once("\"gc-live\"(") else { continue };
        let pointers: Vec<&str> = bundle.trim_end_matches(") ]").split(", ").collect();
        if line.contains(" = invoke ") {
            let pad = format!("{}:", lines[index + 1].rsplit('%').next().unwrap());
            let label = lines.iter().position(|line| line.starts_with(&pad)).unwrap();
            live.insert(result(label + 1), pointers.clone());
        }
        live.insert(result(index), pointers);
    }
    live
}

fn statement(body: &mut Body) {
    let pointer = if body.rng.bool() { body.derive_pointer() } else { body.pointer() };
    match body.rng.u8(..12) {
        0..=3 => body.observe(&format!("load i32, {pointer}, align 1")),
        4 | 5 => {
            let value = body.integer();
            body.line(&format!("store i32 {value}, {pointer}, align 1"));
        }
        6 => body.observe(&format!("call i32 @leaf({pointer})")),
        7 => {
            let other = body.pointer().replace(POINTER, "");
            let equal = body.temporary(&format!("icmp eq {pointer},{other}"));
            body.observe(&format!("zext i1 {equal} to i32"));
        }
        8 => {
            let pair = format!("<2 x {POINTER}>");
            let (other, lane) = (body.pointer(), body.condition());
            let half = body.temporary(&format!("insertelement {pair} poison, {pointer}, i32 0"));
            let both = body.temporary(&format!("insertelement {pair} {half}, {other}, i32 1"));
            let lane = body.temporary(&format!("zext i1 {lane} to i32"));
            let extract = format!("extractelement {pair} {both}, i32 {lane}");
            body.define(Kind::Pointer { room: 16 }, &extract);
        }
        9 => {
            let value = body.integer();
            body.define(OBJECT, &format!("call {POINTER} @find(i32 {value}, i1 false)"));
        }
        _ => {
            let value = body.integer();
            body.observe(&format!("call i32 @work({pointer}, i32 {value}, i1 false)"));
        }
    }
}

fn invoked(body: &mut Body) -> (String, Kind) {
    let (pointer, value, throws) = (body.pointer(), body.integer(), body.condition());
    if body.rng.bool() {
        (format!("i32 @work({pointer}, i32 {value}, i1 {throws})"), Kind::Integer)
    } else {
        (format!("{POINTER} @find(i32 {value}, i1 {throws})"), OBJECT)
    }
}
