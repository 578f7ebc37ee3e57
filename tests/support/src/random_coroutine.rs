//! Seeded random switch-ABI coroutines that print what they compute, so that both their frames and
//! their behaviour can be held against LLVM's.

use std::fmt::Write;
use std::ops::Range;

use fastrand::Rng;

const RUNTIME: &str = include_str!("../../fixtures/coroutines/runtime.ll");
const INTEGERS: [&str; 7] = ["i1", "i8", "i16", "i24", "i32", "i64", "i128"];
const OTHERS: [&str; 6] = ["float", "double", "<4 x i32>", "<3 x i8>", "{ i8, i32 }", "[3 x i16]"];

/// A module with one coroutine `@coro<seed>` for each seed. Its `@main` runs each to the end, and
/// also destroys it early at each of its first suspends.
pub fn module(seeds: Range<u64>) -> String {
    let mut text = RUNTIME.to_owned();
    let mut main = String::from("define i32 @main() {\n");
    for seed in seeds {
        text += &Builder::coroutine(seed);
        writeln!(main, "  call void @exercise(ptr @coro{seed}, i64 {seed})").unwrap();
    }
    text + &main + "  ret i32 0\n}\n"
}

#[derive(Clone)]
struct Variable {
    name: String,
    ty: &'static str,
}

/// What the next statement may use. Every pointer is to at least one initialised byte.
#[derive(Clone, Default)]
struct Scope {
    values: Vec<Variable>,
    pointers: Vec<String>,
}

struct Builder {
    rng: Rng,
    allocas: String,
    body: String,
    block: String,
    names: u32,
    scope: Scope,
    /// The allocas whose lifetime a destroy at this point has to end.
    open_lifetimes: Vec<String>,
}

macro_rules! emit {
    ($builder:expr, $($format:tt)*) => {{
        let line = format!($($format)*);
        writeln!($builder.body, "  {line}").unwrap()
    }};
}

impl Builder {
    fn coroutine(seed: u64) -> String {
        let mut builder = Builder {
            rng: Rng::with_seed(seed),
            allocas: String::new(),
            body: String::new(),
            block: "entry".into(),
            names: 0,
            scope: Scope::default(),
            open_lifetimes: Vec::new(),
        };
        builder.begin();
        for _ in 0..builder.rng.u32(1..4) {
            builder.statements(3);
            builder.suspend(false);
        }
        builder.statements(2);
        if builder.rng.bool() {
            builder.suspend(true);
        }
        let optnone = if builder.rng.u8(..4) == 0 { " noinline optnone" } else { "" };
        let Builder { allocas, body, .. } = builder;
        format!(
            "define ptr @coro{seed}(i64 %wide, i16 %narrow, ptr byval([3 x i64]) align 8 %copy) \
             presplitcoroutine{optnone} personality ptr @__gxx_personality_v0 {{
entry:
{allocas}{body}  br label %cleanup
cleanup:
  %freed = call ptr @llvm.coro.free(token %id, ptr %handle)
  call void @release(ptr %freed)
  br label %leave
leave:
  call void @llvm.coro.end(ptr %handle, i1 false, token none)
  ret ptr %handle
}}
"
        )
    }

    fn begin(&mut self) {
        for (name, ty) in [("%wide", "i64"), ("%narrow", "i16")] {
            self.scope.values.push(Variable { name: name.into(), ty });
        }
        self.scope.pointers.push("@scratch".into());
        if self.rng.u8(..4) == 0 {
            // Written, and aliased, before the frame exists.
            let (early, alias) = (self.fresh("%early"), self.fresh("%alias"));
            writeln!(self.allocas, "  {early} = alloca [2 x i32]").unwrap();
            emit!(self, "{alias} = getelementptr i32, ptr {early}, i64 1");
            emit!(self, "store i32 77, ptr {alias}");
            self.scope.pointers.push(alias);
            self.opaque_value();
        }
        let promise = if self.rng.bool() { self.alloca() } else { "null".into() };
        emit!(self, "%id = call token @llvm.coro.id(i32 64, ptr {promise}, ptr null, ptr null)");
        emit!(self, "%size = call i64 @llvm.coro.size.i64()");
        emit!(self, "%memory = call ptr @allocate(i64 %size)");
        emit!(self, "%handle = call ptr @llvm.coro.begin(token %id, ptr %memory)");
        if promise != "null" {
            self.initialise(promise);
        }
    }

    fn fresh(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn start_block(&mut self, label: &str) {
        writeln!(self.body, "{label}:").unwrap();
        self.block = label.into();
    }

    fn define(&mut self, ty: &'static str, instruction: String) -> String {
        let name = self.fresh("%v");
        emit!(self, "{name} = {instruction}");
        self.scope.values.push(Variable { name: name.clone(), ty });
        name
    }

    fn any_type(&mut self) -> &'static str {
        self.rng.choice(INTEGERS.iter().chain(&OTHERS).collect::<Vec<_>>()).unwrap()
    }

    fn pointer(&mut self) -> String {
        // The later of two draws, so that the global is seldom picked.
        let count = self.scope.pointers.len();
        self.scope.pointers[self.rng.usize(..count).max(self.rng.usize(..count))].clone()
    }

    /// An integer of the given type, cast from one in scope.
    fn integer(&mut self, ty: &'static str) -> String {
        let integers: Vec<_> = self.scope.values.iter().filter(|v| v.ty.starts_with('i')).collect();
        let Variable { name, ty: from } = self.rng.choice(integers).unwrap().clone();
        let width = |ty| INTEGERS.iter().position(|&other| other == ty);
        if from == ty {
            return name;
        }
        let cast = if width(from) < width(ty) { "zext" } else { "trunc" };
        self.define(ty, format!("{cast} {from} {name} to {ty}"))
    }

    /// A value that cannot be recomputed.
    fn opaque_value(&mut self) {
        let (ty, offset) = (self.any_type(), self.rng.u32(..4) * 16);
        let address = format!("getelementptr (i8, ptr @noise, i64 {offset})");
        let frozen = self.rng.bool() && ty.starts_with('i');
        // The other bits of a byte that is read as an `i1` would have to be zero.
        let name = match ty {
            "i1" => {
                let byte = self.define("i8", format!("load i8, ptr {address}"));
                self.define(ty, format!("icmp ugt i8 {byte}, 99"))
            }
            _ => self.define(ty, format!("load {ty}, ptr {address}, align 1")),
        };
        if frozen {
            self.define(ty, format!("freeze {ty} {name}"));
        }
    }

    fn print_value(&mut self) {
        let Variable { name, ty } = self.rng.choice(&self.scope.values).unwrap().clone();
        let (step, wide) = (self.fresh("%part"), self.fresh("%shown"));
        let (first_step, bits) = match ty {
            "float" => (format!("bitcast float {name} to i32"), "i32"),
            "double" => (format!("bitcast double {name} to i64"), "i64"),
            "<4 x i32>" => (format!("extractelement {ty} {name}, i32 3"), "i32"),
            "<3 x i8>" => (format!("extractelement {ty} {name}, i32 2"), "i8"),
            "{ i8, i32 }" => (format!("extractvalue {ty} {name}, 1"), "i32"),
            "[3 x i16]" => (format!("extractvalue {ty} {name}, 2"), "i16"),
            _ => (format!("xor {ty} {name}, 1"), ty),
        };
        emit!(self, "{step} = {first_step}");
        let cast = match bits {
            "i64" => "bitcast",
            "i128" => "trunc",
            _ => "zext",
        };
        emit!(self, "{wide} = {cast} {bits} {step} to i64");
        emit!(self, "call void @print(i64 {wide})");
    }

    fn alloca(&mut self) -> String {
        let (name, ty) = (self.fresh("%slot"), self.any_type());
        let shape = match self.rng.u8(..6) {
            0 => format!("[{} x i8]", self.rng.u32(1..70)),
            1 => format!("{ty}, i32 3"),
            _ => ty.into(),
        };
        let align = match self.rng.u32(..14) {
            power @ 0..7 => format!(", align {}", 1 << power),
            _ => String::new(),
        };
        writeln!(self.allocas, "  {name} = alloca {shape}{align}").unwrap();
        name
    }

    fn initialise(&mut self, pointer: String) {
        let byte = self.integer("i8");
        emit!(self, "store i8 {byte}, ptr {pointer}");
        self.scope.pointers.push(pointer);
    }

    fn statements(&mut self, depth: u32) {
        for _ in 0..self.rng.u32(1..7) {
            match self.rng.u32(..if depth == 0 { 12 } else { 18 }) {
                0 | 1 => self.opaque_value(),
                2 | 3 => self.arithmetic(),
                4..7 => self.print_value(),
                7 => {
                    let slot = self.alloca();
                    self.initialise(slot);
                }
                8..11 => self.memory_access(),
                11 => self.suspend(false),
                12 | 13 => self.lifetime(depth - 1),
                14 | 15 => self.choice(depth - 1),
                16 => self.repetition(depth - 1),
                _ => self.invoke(),
            }
        }
    }

    fn arithmetic(&mut self) {
        let ty = self.rng.choice(INTEGERS).unwrap();
        let (left, right) = (self.integer(ty), self.integer(ty));
        match self.rng.choice(["add", "mul", "xor", "icmp", "select"]).unwrap() {
            "icmp" => self.define("i1", format!("icmp ult {ty} {left}, {right}")),
            "select" => {
                let condition = self.integer("i1");
                self.define(ty, format!("select i1 {condition}, {ty} {left}, {ty} {right}"))
            }
            operation => self.define(ty, format!("{operation} {ty} {left}, {right}")),
        };
    }

    fn memory_access(&mut self) {
        let (pointer, alias) = (self.pointer(), self.fresh("%p"));
        match self.rng.u8(..9) {
            0 => return emit!(self, "call void @capture(ptr {pointer})"),
            1 => return emit!(self, "call void @inspect(ptr {pointer})"),
            2 => return self.initialise(pointer),
            3 => emit!(self, "{alias} = getelementptr i8, ptr {pointer}, i64 0"),
            4 => {
                let (condition, other) = (self.integer("i1"), self.pointer());
                emit!(self, "{alias} = select i1 {condition}, ptr {pointer}, ptr {other}");
            }
            5 => {
                let holder = self.fresh("%holder");
                writeln!(self.allocas, "  {holder} = alloca ptr").unwrap();
                emit!(self, "store ptr {pointer}, ptr {holder}");
                emit!(self, "{alias} = load ptr, ptr {holder}");
            }
            // LLVM loses writes to a `byval` parameter, and its aliases, so it is only read.
            6 => return emit!(self, "call void @inspect(ptr %copy)"),
            _ => return drop(self.define("i8", format!("load i8, ptr {pointer}"))),
        }
        self.scope.pointers.push(alias);
    }

    fn suspend(&mut self, is_final: bool) {
        let (state, resumed, destroyed) =
            (self.fresh("%state"), self.fresh("resumed"), self.fresh("destroyed"));
        let mut save = String::from("none");
        if self.rng.bool() {
            save = self.fresh("%save");
            emit!(self, "{save} = call token @llvm.coro.save(ptr %handle)");
            if self.rng.bool() {
                let awaiter = self.pointer();
                let wrapper = self.rng.choice(["@await_capturing", "@await_inspecting"]).unwrap();
                let arguments = format!("ptr {awaiter}, ptr %handle, ptr {wrapper}");
                emit!(self, "call void @llvm.coro.await.suspend.void({arguments})");
            }
        }
        emit!(self, "{state} = call i8 @llvm.coro.suspend(token {save}, i1 {is_final})");
        emit!(
            self,
            "switch i8 {state}, label %leave [ i8 0, label %{resumed} i8 1, label %{destroyed} ]"
        );
        self.start_block(&destroyed);
        if self.rng.bool() {
            self.print_value();
        }
        for slot in self.open_lifetimes.clone() {
            emit!(self, "call void @llvm.lifetime.end.p0(ptr {slot})");
        }
        emit!(self, "br label %cleanup");
        self.start_block(&resumed);
    }

    fn lifetime(&mut self, depth: u32) {
        let (slot, pointers) = (self.alloca(), self.scope.pointers.clone());
        emit!(self, "call void @llvm.lifetime.start.p0(ptr {slot})");
        if self.rng.u8(..4) == 0 {
            // A start that is earlier than it need be.
            self.statements(0);
        }
        self.open_lifetimes.push(slot.clone());
        self.initialise(slot.clone());
        self.statements(depth);
        self.open_lifetimes.pop();
        emit!(self, "call void @llvm.lifetime.end.p0(ptr {slot})");
        self.scope.pointers = pointers;
    }

    /// A branch or a switch, on a constant now and then, whose arms meet in PHIs.
    fn choice(&mut self, depth: u32) {
        let arms: Vec<_> = (0..self.rng.u8(2..4)).map(|_| self.fresh("arm")).collect();
        let (join, constant) = (self.fresh("join"), self.rng.u8(..8) == 0);
        let ty = if arms.len() == 2 { "i1" } else { "i8" };
        let on = if constant { "1".into() } else { self.integer(ty) };
        match &arms[..] {
            [yes, no] => emit!(self, "br i1 {on}, label %{yes}, label %{no}"),
            [a, b, c] => {
                emit!(self, "switch i8 {on}, label %{a} [ i8 0, label %{b} i8 1, label %{c} ]")
            }
            _ => unreachable!(),
        }
        let types: Vec<_> =
            (0..self.rng.u8(..3)).map(|_| self.rng.choice(INTEGERS).unwrap()).collect();
        let (mut entries, mut pointers) = (vec![Vec::new(); types.len()], Vec::new());
        let outer = self.scope.clone();
        for arm in &arms {
            self.start_block(arm);
            self.statements(depth);
            for (entries, ty) in entries.iter_mut().zip(&types) {
                entries.push(format!("[ {}, %{} ]", self.integer(ty), self.block));
            }
            pointers.push(format!("[ {}, %{} ]", self.pointer(), self.block));
            emit!(self, "br label %{join}");
            self.scope = outer.clone();
        }
        self.start_block(&join);
        for (entries, ty) in entries.iter().zip(types) {
            self.define(ty, format!("phi {ty} {}", entries.join(", ")));
        }
        if self.rng.u8(..3) == 0 {
            let merged = self.fresh("%p");
            emit!(self, "{merged} = phi ptr {}", pointers.join(", "));
            self.scope.pointers.push(merged);
        }
    }

    fn repetition(&mut self, depth: u32) {
        let [header, latch, exit] = ["loop", "latch", "exit"].map(|stem| self.fresh(stem));
        let [next, carried, again] = ["%next", "%carried", "%again"].map(|stem| self.fresh(stem));
        let (initial, before) = (self.integer("i32"), self.block.clone());
        emit!(self, "br label %{header}");
        self.start_block(&header);
        let count = self.define("i8", format!("phi i8 [ 0, %{before} ], [ {next}, %{latch} ]"));
        self.define("i32", format!("phi i32 [ {initial}, %{before} ], [ {carried}, %{latch} ]"));
        self.statements(depth);
        let last = self.integer("i32");
        emit!(self, "{carried} = add i32 {last}, 3");
        emit!(self, "{next} = add i8 {count}, 1");
        if self.rng.bool() {
            self.suspend(false);
        }
        emit!(self, "br label %{latch}");
        self.start_block(&latch);
        emit!(self, "{again} = icmp ult i8 {next}, 2");
        emit!(self, "br i1 {again}, label %{header}, label %{exit}");
        self.start_block(&exit);
        if self.rng.bool() {
            self.define("i32", format!("phi i32 [ {last}, %{latch} ]"));
        }
    }

    fn invoke(&mut self) {
        let [normal, pad] = ["normal", "pad"].map(|stem| self.fresh(stem));
        let [result, caught] = ["%result", "%caught"].map(|stem| self.fresh(stem));
        let (argument, before) = (self.integer("i64"), self.block.clone());
        let callee = self.rng.choice(["@may_unwind", "@never_unwinds"]).unwrap();
        emit!(
            self,
            "{result} = invoke i64 {callee}(i64 {argument}) to label %{normal} unwind label %{pad}"
        );
        self.start_block(&pad);
        emit!(self, "{caught} = landingpad {{ ptr, i32 }} catch ptr null");
        self.print_value();
        let rejoins = self.rng.bool();
        emit!(self, "br label %{}", if rejoins { &normal } else { "cleanup" });
        self.start_block(&normal);
        if rejoins {
            self.define("i64", format!("phi i64 [ {result}, %{before} ], [ 0, %{pad} ]"));
        } else {
            self.scope.values.push(Variable { name: result, ty: "i64" });
        }
    }
}
