//! Seeded functions that use the instructions and intrinsics on many types, and hash every result.
//! They are free of poison, of undefined behaviour and of results that vary between targets.

use std::fmt::Write;

use fastrand::Rng;

/// Lanes, and the width of each.
const INTEGERS: [(u32, u32); 10] =
    [(1, 1), (1, 8), (1, 13), (1, 16), (1, 32), (1, 64), (1, 128), (4, 16), (2, 64), (8, 8)];
const FLOATS: [(&str, u32); 3] = [("half", 16), ("float", 32), ("double", 64)];
const STATEMENTS: usize = 16;

struct Builder {
    random: Rng,
    text: String,
    count: usize,
    /// The `i128` that each result is mixed into, and that operands are drawn from.
    state: String,
}

/// `i64 @f<seed>(i64)`. LLVM 22 needs no declarations for its intrinsics, but `opt -S` adds them.
pub(crate) fn function(seed: u64) -> String {
    let mut it =
        Builder { random: Rng::with_seed(seed), text: String::new(), count: 0, state: "0".into() };
    it.text = format!("define i64 @f{seed}(i64 %x) {{\n  %memory = alloca [64 x i8], align 16\n");
    it.line("call void @llvm.memset.p0.i64(ptr %memory, i8 90, i64 64, i1 false)".into());
    it.mix("%x", 1, 64);
    for _ in 0..STATEMENTS {
        match it.random.u32(..8) {
            0..3 => it.integer_statement(),
            3..5 => it.float_statement(),
            5 => it.vector_statement(),
            _ => it.memory_statement(),
        }
    }
    let result = it.draw(1, 64, false);
    format!("{}  ret i64 {result}\n}}\n", it.text)
}

fn integer_type(lanes: u32, width: u32) -> String {
    if lanes == 1 { format!("i{width}") } else { format!("<{lanes} x i{width}>") }
}

impl Builder {
    fn line(&mut self, instruction: String) {
        writeln!(self.text, "  {instruction}").unwrap();
    }

    fn value(&mut self, instruction: String) -> String {
        self.count += 1;
        self.line(format!("%v{} = {instruction}", self.count));
        format!("%v{}", self.count)
    }

    fn word(&mut self, choices: &'static str) -> &'static str {
        self.random.choice(choices.split(' ').collect::<Vec<_>>()).unwrap()
    }

    fn mix(&mut self, value: &str, lanes: u32, width: u32) {
        let bits = lanes * width;
        let whole =
            self.value(format!("bitcast {} {value} to i{bits}", integer_type(lanes, width)));
        let extension = if bits == 128 { "bitcast" } else { self.word("zext sext") };
        let wide = self.value(format!("{extension} i{bits} {whole} to i128"));
        let sum = self.value(format!("xor i128 {}, {wide}", self.state));
        let factor = self.random.i128(..) | 1;
        let product = self.value(format!("mul i128 {sum}, {factor}"));
        let high = self.value(format!("lshr i128 {product}, 64"));
        self.state = self.value(format!("xor i128 {product}, {high}"));
    }

    /// Random bits; if `favours_edges`, often only a few of them, at either end.
    fn draw(&mut self, lanes: u32, width: u32, favours_edges: bool) -> String {
        let (bits, ty) = (lanes * width, integer_type(lanes, width));
        let by = self.random.u32(..64);
        let turned = self
            .value(format!("call i128 @llvm.fshl.i128(i128 {0}, i128 {0}, i128 {by})", self.state));
        let cast = if bits == 128 { "bitcast" } else { "trunc" };
        let mut value = self.value(format!("{cast} i128 {turned} to i{bits}"));
        if favours_edges && self.random.bool() {
            let shift = self.word("shl ashr lshr");
            value = self.value(format!("{shift} i{bits} {value}, {}", bits.saturating_sub(2)));
        }
        self.value(format!("bitcast i{bits} {value} to {ty}"))
    }

    fn integer_statement(&mut self) {
        let (lanes, width) = self.random.choice(INTEGERS).unwrap();
        let (ty, flag) = (integer_type(lanes, width), integer_type(lanes, 1));
        let suffix = if lanes == 1 { format!("i{width}") } else { format!("v{lanes}i{width}") };
        let constant =
            |it: u32| if lanes == 1 { it.to_string() } else { format!("splat (i{width} {it})") };
        let [a, b, c] = [(); 3].map(|()| self.draw(lanes, width, true));
        let call =
            |name: &str, rest: &str| format!("call {ty} @llvm.{name}.{suffix}({ty} {a}{rest})");
        let instruction = match self.random.u32(..if width == 1 { 2 } else { 9 }) {
            0 => format!("{} {ty} {a}, {b}", self.word("add sub mul and or xor")),
            1 => {
                let test = self.word("eq ne ult ule ugt uge slt sle sgt sge");
                let test = self.value(format!("icmp {test} {ty} {a}, {b}"));
                format!("select {flag} {test}, {ty} {a}, {ty} {c}")
            }
            2 => {
                let divisor = self.value(format!("or {ty} {b}, {}", constant(1)));
                let dividend = self.value(format!("or {ty} {a}, {}", constant(2)));
                format!("{} {ty} {dividend}, {divisor}", self.word("udiv sdiv urem srem"))
            }
            3 => {
                let by = self.value(format!("urem {ty} {b}, {}", constant(width)));
                match self.word("shl lshr ashr ushl.sat sshl.sat") {
                    name if name.contains('.') => call(name, &format!(", {ty} {by}")),
                    opcode => format!("{opcode} {ty} {a}, {by}"),
                }
            }
            4 => call(
                self.word("smax smin umax umin sadd.sat uadd.sat ssub.sat usub.sat"),
                &format!(", {ty} {b}"),
            ),
            5 => call(self.word("abs ctlz cttz"), ", i1 false"),
            6 => call(
                self.word(if width % 16 == 0 {
                    "ctpop bitreverse bswap"
                } else {
                    "ctpop bitreverse"
                }),
                "",
            ),
            7 => call(self.word("fshl fshr"), &format!(", {ty} {b}, {ty} {c}")),
            _ => {
                let (name, pair) =
                    (self.word("sadd uadd ssub usub smul umul"), format!("{{ {ty}, {flag} }}"));
                let both = self.value(format!(
                    "call {pair} @llvm.{name}.with.overflow.{suffix}({ty} {a}, {ty} {b})"
                ));
                let overflow = self.value(format!("extractvalue {pair} {both}, 1"));
                self.mix(&overflow, lanes, 1);
                format!("extractvalue {pair} {both}, 0")
            }
        };
        let result = self.value(instruction);
        self.mix(&result, lanes, width);
    }

    /// `value`, or 1 in place of a NaN.
    fn without_nan(&mut self, ty: &str, value: &str) -> String {
        let is_nan = self.value(format!("fcmp uno {ty} {value}, {value}"));
        self.value(format!("select i1 {is_nan}, {ty} 1.0, {ty} {value}"))
    }

    fn draw_float(&mut self, ty: &str, width: u32) -> String {
        let source = self.random.choice([width, 8, 64]).unwrap();
        let bits = self.draw(1, source, true);
        let cast = if source == width { "bitcast" } else { self.word("sitofp uitofp") };
        let number = self.value(format!("{cast} i{source} {bits} to {ty}"));
        let number = self.without_nan(ty, &number);
        self.value(format!("fmul {ty} {number}, 0.25"))
    }

    fn float_statement(&mut self) {
        let (ty, width) = self.random.choice(FLOATS).unwrap();
        let [a, b, c] = [(); 3].map(|()| self.draw_float(ty, width));
        let call =
            |name: &str, rest: &str| format!("call {ty} @llvm.{name}.f{width}({ty} {a}{rest})");
        let instruction = match self.random.u32(..8) {
            0 | 1 => format!("{} {ty} {a}, {b}", self.word("fadd fsub fmul fdiv frem")),
            2 => call(self.word("sqrt fabs floor ceil trunc round roundeven rint"), ""),
            3 => call(self.word("copysign minimum maximum"), &format!(", {ty} {b}")),
            4 => call("fma", &format!(", {ty} {b}, {ty} {c}")),
            5 => {
                let root = self.value(call("sqrt", ""));
                let test = self.word("oeq one olt ole ogt oge ord ueq une ult ule ugt uge uno");
                let test = self.value(format!("fcmp {test} {ty} {root}, {b}"));
                let negated = self.value(format!("fneg {ty} {c}"));
                format!("select i1 {test}, {ty} {negated}, {ty} {c}")
            }
            6 => {
                let (name, classes) = (self.word("fptosi fptoui"), self.random.u32(1..256) * 4);
                let integer =
                    self.value(format!("call i32 @llvm.{name}.sat.i32.f{width}({ty} {a})"));
                self.mix(&integer, 1, 32);
                let test = self
                    .value(format!("call i1 @llvm.is.fpclass.f{width}({ty} {b}, i32 {classes})"));
                format!("uitofp i1 {test} to {ty}")
            }
            _ if width == 64 => format!("fpext float {} to double", self.draw_float("float", 32)),
            _ => format!("fptrunc double {} to {ty}", self.draw_float("double", 64)),
        };
        let result = self.value(instruction);
        let result = self.without_nan(ty, &result);
        let bits = self.value(format!("bitcast {ty} {result} to i{width}"));
        self.mix(&bits, 1, width);
    }

    fn vector_statement(&mut self) {
        let [a, b] = [(); 2].map(|()| self.draw(4, 16, true));
        let mask = [(); 4].map(|()| format!("i32 {}", self.random.u32(..8))).join(", ");
        let shuffled =
            self.value(format!("shufflevector <4 x i16> {a}, <4 x i16> {b}, <4 x i32> <{mask}>"));
        let name = self.word("add mul and or xor smax smin umax umin");
        let reduced =
            self.value(format!("call i16 @llvm.vector.reduce.{name}.v4i16(<4 x i16> {shuffled})"));
        let [from, to] = [(); 2].map(|()| self.index(4));
        let inserted =
            self.value(format!("insertelement <4 x i16> {shuffled}, i16 {reduced}, i64 {to}"));
        let extracted = self.value(format!("extractelement <4 x i16> {inserted}, i64 {from}"));
        self.mix(&inserted, 4, 16);
        self.mix(&extracted, 1, 16);
    }

    fn index(&mut self, limit: u32) -> String {
        let bits = self.draw(1, 64, false);
        self.value(format!("urem i64 {bits}, {limit}"))
    }

    /// A multiple of four, with at least 16 bytes after it.
    fn address(&mut self) -> String {
        let [outer, inner] = [(); 2].map(|()| self.index(3));
        self.value(format!("getelementptr inbounds {{ i8, [3 x i32] }}, ptr %memory, i64 {outer}, i32 1, i64 {inner}"))
    }

    fn memory_statement(&mut self) {
        let [to, from] = [(); 2].map(|()| self.address());
        let [(lanes, width), loaded] =
            [(); 2].map(|()| self.random.choice(&INTEGERS[3..]).copied().unwrap());
        let (value, word) = (self.draw(lanes, width, true), self.draw(1, 32, true));
        match self.random.u32(..5) {
            0 => {
                let size = self.index(17);
                self.line(format!(
                    "call void @llvm.memmove.p0.p0.i64(ptr {to}, ptr {from}, i64 {size}, i1 false)"
                ));
            }
            1 => {
                let name = self.word("xchg add sub and nand or xor max min umax umin uinc_wrap udec_wrap usub_cond usub_sat");
                let old = self.value(format!("atomicrmw {name} ptr {to}, i32 {word} seq_cst"));
                self.mix(&old, 1, 32);
            }
            2 => drop(
                self.value(format!("cmpxchg ptr {to}, i32 1515870810, i32 {word} seq_cst seq_cst")),
            ),
            _ => self
                .line(format!("store {} {value}, ptr {to}, align 1", integer_type(lanes, width))),
        }
        let result =
            self.value(format!("load {}, ptr {from}, align 1", integer_type(loaded.0, loaded.1)));
        self.mix(&result, loaded.0, loaded.1);
    }
}
