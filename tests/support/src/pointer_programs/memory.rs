//! Programs whose loads meet stores and calls that may or may not touch the same bytes.

use std::ops::Range;

use super::body::{self, Body, Family, Kind, OBJECT};

const FAMILY: Family =
    Family { pointer_type: "ptr", pad_type: "{ ptr, i32 }", most_pads: 1, statement, invoked };

/// `%a` and `%b` overlap each other and `@shared` in some runs. Nothing else points into `%own`.
const OBJECTS: [&str; 6] = ["%own", "%a", "%b", "%local", "@shared", "@other"];

const PROLOGUE: &str = "  %local = alloca [256 x i8]
  %slot = alloca ptr
  call void @llvm.memcpy.p0.p0.i64(ptr %local, ptr @other, i64 256, i1 false)
  store ptr @shared, ptr @escaped
";

/// A module with `@program<seed>` for each seed.
pub fn module(seeds: Range<u64>) -> String {
    let mut module = include_str!("memory.ll").to_owned();
    let mut main = String::new();
    for seed in seeds {
        module += &format!(
            "\ndefine i32 @program{seed}(ptr noalias %own, ptr %a, ptr %b, i32 %x, i32 %y) \
             personality ptr @__gxx_personality_v0 {{\n{}}}\n",
            body::generate(&FAMILY, seed, &OBJECTS, PROLOGUE)
        );
        main += &format!("  call void @run(ptr @program{seed}, i32 {seed})\n");
    }
    module + &format!("\ndefine i32 @main() {{\n{main}  ret i32 0\n}}\n")
}

/// What one program of a module did.
pub struct Run {
    pub output: String,
    pub loads_written: usize,
    pub loads_run: usize,
}

/// Runs the programs of `module`, before or after a pass, in `lli`.
pub fn execute(module: &str) -> Vec<Run> {
    let (mut counting, mut written, mut is_in_program) = (String::new(), Vec::new(), false);
    for line in module.lines() {
        if line.starts_with("define") {
            is_in_program = line.contains("@program");
            written.extend(is_in_program.then_some(0));
        } else if is_in_program && line.contains(" = load ") {
            *written.last_mut().unwrap() += 1;
            counting += &format!(
                "  %count{} = atomicrmw add ptr @loads, i32 1 monotonic\n",
                counting.len()
            );
        }
        counting.extend([line, "\n"]);
    }
    let printed = crate::llvm::execute(&counting).unwrap();
    assert_eq!(printed.lines().count(), written.len());
    let run = |(line, loads_written): (&str, usize)| {
        let (output, count) = line.rsplit_once(' ').unwrap();
        Run { output: output.to_owned(), loads_written, loads_run: count.parse().unwrap() }
    };
    printed.lines().zip(written).map(run).collect()
}

fn statement(body: &mut Body) {
    let pointer = if body.rng.u8(..3) == 0 { body.derive_pointer() } else { body.pointer() };
    let value = body.integer();
    match body.rng.u8(..40) {
        0..=17 => body.observe(&format!("load i32, {pointer}, align 1")),
        18 | 19 => {
            let (ty, cast) =
                [("i8", "zext"), ("i16", "sext"), ("i64", "trunc")][body.rng.usize(..3)];
            let loaded = body.temporary(&format!("load {ty}, {pointer}, align 1"));
            body.observe(&format!("{cast} {ty} {loaded} to i32"));
        }
        20 => body.observe(&format!("load volatile i32, {pointer}, align 1")),
        21..=26 => body.line(&format!("store i32 {value}, {pointer}, align 1")),
        27..=29 => {
            let (ty, cast) =
                [("i8", "trunc"), ("i16", "trunc"), ("i64", "sext")][body.rng.usize(..3)];
            let resized = body.temporary(&format!("{cast} i32 {value} to {ty}"));
            body.line(&format!("store {ty} {resized}, {pointer}, align 1"));
        }
        30..=34 => {
            let (call, _) = invoked(body);
            body.observe(&format!("call {call}"));
        }
        35 => {
            let length = body.rng.u8(..10);
            let call = if body.rng.bool() {
                format!("memset.p0.i64({pointer}, i8 {}", body.rng.i8(..))
            } else {
                format!("memmove.p0.p0.i64({pointer}, {}", body.pointer())
            };
            body.line(&format!("call void @llvm.{call}, i64 {length}, i1 false)"));
        }
        36 => body.line(&format!("store {pointer}, ptr @escaped")),
        37 => body.line(&format!("call void @keep({pointer})")),
        38 => {
            let object = body.object();
            if body.rng.bool() {
                body.line(&format!("store {object}, ptr %slot"));
                body.define(OBJECT, "load ptr, ptr %slot");
            } else {
                body.define(OBJECT, &format!("call ptr @same({object})"));
            }
        }
        _ => {
            body.define(Kind::Pointer { room: 16 }, "load ptr, ptr @escaped");
        }
    }
}

fn invoked(body: &mut Body) -> (String, Kind) {
    let callees = ["pure", "reads", "writes_argument", "writes_first", "writes_anything"];
    let callee = callees[body.rng.usize(..callees.len())];
    let (first, second, value) = (body.pointer(), body.pointer(), body.integer());
    (format!("i32 @{callee}({first}, {second}, i32 {value})"), Kind::Integer)
}
