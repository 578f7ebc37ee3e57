//! Fills a random shape with statements, in SSA form. The function returns a checksum of all that
//! it observed, and has no undefined behaviour: each pointer knows how many bytes follow it.

use fastrand::Rng;

use super::shape::{Exit, Shape};

pub(super) const OBJECT_SIZE: u32 = 256;
/// Every pointer has at least this many bytes behind it.
const LEAST_ROOM: u32 = 16;

/// What tells one family of programs from another.
pub(super) struct Family {
    pub(super) pointer_type: &'static str,
    pub(super) pad_type: &'static str,
    pub(super) most_pads: usize,
    pub(super) statement: fn(&mut Body),
    /// The text between `invoke` and `to label`, and the kind of its result.
    pub(super) invoked: fn(&mut Body) -> (String, Kind),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Integer,
    Pointer { room: u32 },
}

pub(super) const OBJECT: Kind = Kind::Pointer { room: OBJECT_SIZE };

#[derive(Clone)]
pub(super) struct Variable {
    pub(super) name: String,
    pub(super) kind: Kind,
}

#[derive(Clone, Default)]
struct Block {
    phis: Vec<Variable>,
    text: String,
    /// Everything that is defined at the end of the block.
    scope: Vec<Variable>,
    invoke_result: Option<Variable>,
    /// Counts the loop latches passed so far, which stays under 20.
    step: String,
    sum: String,
}

pub(super) struct Body {
    pub(super) rng: Rng,
    pointer_type: &'static str,
    block: Block,
    names: u32,
}

/// The blocks of a function that has `i32 %x` and `i32 %y` and the `objects`, from `prologue` on.
pub(super) fn generate(family: &Family, seed: u64, objects: &[&str], prologue: &str) -> String {
    let mut rng = Rng::with_seed(seed);
    let shape = Shape::random(&mut rng, family.most_pads);
    let variable = |name: &str, kind| Variable { name: name.into(), kind };
    let mut scope = vec![variable("%x", Kind::Integer), variable("%y", Kind::Integer)];
    // With few objects, accesses meet more often.
    let chosen = rng.usize(1..=3);
    scope.extend((0..chosen).map(|_| variable(objects[rng.usize(..objects.len())], OBJECT)));
    let block = Block {
        text: prologue.into(),
        scope,
        step: "0".into(),
        sum: "1".into(),
        ..Block::default()
    };
    let mut body = Body { rng, pointer_type: family.pointer_type, block, names: 0 };

    let mut blocks = vec![Block::default(); shape.exits.len()];
    let mut order: Vec<usize> = (0..blocks.len()).collect();
    order.sort_by_key(|&block| shape.dominators[block].count_ones());
    for index in order {
        if index > 0 {
            body.enter(family, &shape, &blocks, index);
        }
        for _ in 0..body.rng.usize(..7) {
            (family.statement)(&mut body);
        }
        body.terminate(family, shape.exits[index], &shape.successors[index]);
        blocks[index] = std::mem::take(&mut body.block);
    }
    let text = |(index, block): (usize, &Block)| {
        format!("b{index}:\n{}{}", body.phis(&shape, &blocks, index), block.text)
    };
    blocks.iter().enumerate().map(text).collect()
}

impl Body {
    pub(super) fn line(&mut self, text: &str) {
        self.block.text += &format!("  {text}\n");
    }

    /// Names the result of `instruction`, without offering it to later statements.
    pub(super) fn temporary(&mut self, instruction: &str) -> String {
        let name = self.fresh_name();
        self.line(&format!("{name} = {instruction}"));
        name
    }

    pub(super) fn define(&mut self, kind: Kind, instruction: &str) -> String {
        let name = self.temporary(instruction);
        self.block.scope.push(Variable { name: name.clone(), kind });
        name
    }

    /// Defines an `i32` and mixes it into the checksum.
    pub(super) fn observe(&mut self, instruction: &str) {
        let value = self.define(Kind::Integer, instruction);
        let scaled = self.temporary(&format!("mul i32 {}, 31", self.block.sum));
        self.block.sum = self.temporary(&format!("add i32 {scaled}, {value}"));
    }

    pub(super) fn integer(&mut self) -> String {
        pick(&mut self.rng, &self.block.scope, Kind::Integer).name
    }

    pub(super) fn condition(&mut self) -> String {
        let (value, bit) = (self.integer(), 1 << self.rng.u8(..4));
        let masked = self.temporary(&format!("and i32 {value}, {bit}"));
        self.temporary(&format!("icmp eq i32 {masked}, 0"))
    }

    /// A pointer with its type.
    pub(super) fn pointer(&mut self) -> String {
        let (name, _) = self.pointer_with_room(LEAST_ROOM);
        format!("{} {name}", self.pointer_type)
    }

    /// A pointer to the start of an object, with its type.
    pub(super) fn object(&mut self) -> String {
        let (name, _) = self.pointer_with_room(OBJECT_SIZE);
        format!("{} {name}", self.pointer_type)
    }

    /// Defines a pointer from those in scope, by a constant or variable offset or a choice.
    pub(super) fn derive_pointer(&mut self) -> String {
        let pointer_type = self.pointer_type;
        let (base, room) = self.pointer_with_room(OBJECT_SIZE / 2);
        let gep = ["getelementptr", "getelementptr inbounds"][self.rng.usize(..2)];
        let (instruction, room) = match self.rng.u8(..8) {
            0..=2 => {
                let (element, size) = [("i8", 1), ("i32", 4), ("i32", 4)][self.rng.usize(..3)];
                let index = self.rng.u32(..3);
                (
                    format!("{gep} {element}, {pointer_type} {base}, i64 {index}"),
                    room - size * index,
                )
            }
            3 => {
                let field = self.rng.u32(..3);
                let indices = format!("i32 0, i32 {field}");
                (format!("{gep} {{ i8, i16, i32 }}, {pointer_type} {base}, {indices}"), room - 4)
            }
            4 => {
                let value = self.integer();
                let index = self.temporary(&format!("and i32 {value}, 3"));
                (format!("{gep} i32, {pointer_type} {base}, i32 {index}"), room - 12)
            }
            5 | 6 => {
                let ahead = self.rng.u8(..2);
                let mut index = self.temporary(&format!("add i32 {}, {ahead}", self.block.step));
                if self.rng.bool() {
                    index = format!("i64 {}", self.temporary(&format!("sext i32 {index} to i64")));
                } else {
                    index = format!("i32 {index}");
                }
                (format!("{gep} i32, {pointer_type} {base}, {index}"), room - 80)
            }
            _ => {
                let (other, other_room) = self.pointer_with_room(LEAST_ROOM);
                let condition = self.condition();
                let arms = format!("{pointer_type} {base}, {pointer_type} {other}");
                (format!("select i1 {condition}, {arms}"), room.min(other_room))
            }
        };
        format!("{pointer_type} {}", self.define(Kind::Pointer { room }, &instruction))
    }

    fn pointer_with_room(&mut self, room: u32) -> (String, u32) {
        match pick(&mut self.rng, &self.block.scope, Kind::Pointer { room }) {
            Variable { name, kind: Kind::Pointer { room } } => (name, room),
            Variable { kind: Kind::Integer, .. } => unreachable!("a pointer was asked for"),
        }
    }

    fn fresh_name(&mut self) -> String {
        self.names += 1;
        format!("%v{}", self.names)
    }

    fn enter(&mut self, family: &Family, shape: &Shape, blocks: &[Block], index: usize) {
        let strict = shape.dominators[index] & !(1 << index);
        let parent = shape.dominators.iter().position(|&set| set == strict).unwrap();
        let Block { scope, step, sum, invoke_result, .. } = blocks[parent].clone();
        self.block = Block { scope, step, sum, ..Block::default() };
        if shape.is_pad(index) {
            self.temporary(&format!("landingpad {} catch ptr null", family.pad_type));
        }
        let is_join = shape.predecessors(index).len() > 1;
        if is_join {
            self.block.step = format!("%step{index}");
            self.block.sum = format!("%sum{index}");
        } else if !shape.is_pad(index) {
            self.block.scope.extend(invoke_result);
        }
        for _ in 0..self.rng.usize(..if is_join { 4 } else { 2 }) {
            let kinds = [Kind::Integer, OBJECT, Kind::Pointer { room: LEAST_ROOM }];
            let phi = Variable { name: self.fresh_name(), kind: kinds[self.rng.usize(..3)] };
            self.block.scope.push(phi.clone());
            self.block.phis.push(phi);
        }
    }

    fn terminate(&mut self, family: &Family, exit: Exit, successors: &[usize]) {
        let labels: Vec<String> = successors.iter().map(|to| format!("label %b{to}")).collect();
        let terminator = match (exit, &labels[..]) {
            (Exit::Invoke, [normal, pad]) => {
                let (call, kind) = (family.invoked)(self);
                let name = self.fresh_name();
                self.block.invoke_result = Some(Variable { name: name.clone(), kind });
                format!("{name} = invoke {call} to {normal} unwind {pad}")
            }
            (Exit::Repeat, [on, back]) => {
                self.block.step = self.temporary(&format!("add i32 {}, 1", self.block.step));
                let done = self.temporary(&format!("icmp uge i32 {}, 5", self.block.step));
                format!("br i1 {done}, {on}, {back}")
            }
            (_, []) => format!("ret i32 {}", self.block.sum),
            (_, [only]) => format!("br {only}"),
            (_, [first, second]) => format!("br i1 {}, {first}, {second}", self.condition()),
            (_, [default, cases @ ..]) => {
                let value = self.integer();
                let case = self.temporary(&format!("urem i32 {value}, {}", labels.len()));
                let cases = cases.iter().enumerate().map(|(n, to)| format!("i32 {n}, {to} "));
                format!("switch i32 {case}, {default} [ {}]", cases.collect::<String>())
            }
        };
        self.line(&terminator);
    }

    fn phis(&mut self, shape: &Shape, blocks: &[Block], index: usize) -> String {
        let predecessors = shape.predecessors(index);
        let phi = |name: &str, ty: &str, values: Vec<String>| {
            let entries: Vec<String> = predecessors
                .iter()
                .map(|&from| format!("[ {}, %b{from} ]", values[from]))
                .collect();
            format!("  {name} = phi {ty} {}\n", entries.join(", "))
        };
        let mut text = String::new();
        if predecessors.len() > 1 {
            let steps = blocks.iter().map(|block| block.step.clone()).collect();
            text += &phi(&format!("%step{index}"), "i32", steps);
            let sums = blocks.iter().map(|block| block.sum.clone()).collect();
            text += &phi(&format!("%sum{index}"), "i32", sums);
        }
        for Variable { name, kind } in &blocks[index].phis {
            let incoming = |block: &Block| {
                let mut scope = block.scope.clone();
                scope.extend(block.invoke_result.clone().filter(|_| !shape.is_pad(index)));
                pick(&mut self.rng, &scope, *kind).name
            };
            let values = blocks.iter().map(incoming).collect();
            text +=
                &phi(name, if *kind == Kind::Integer { "i32" } else { self.pointer_type }, values);
        }
        text
    }
}

/// A variable that can stand for `wanted`; half of the time the latest one.
fn pick(rng: &mut Rng, scope: &[Variable], wanted: Kind) -> Variable {
    let fits = |variable: &&Variable| match (variable.kind, wanted) {
        (Kind::Pointer { room }, Kind::Pointer { room: needed }) => room >= needed,
        (kind, _) => kind == wanted,
    };
    let fitting: Vec<&Variable> = scope.iter().filter(fits).collect();
    fitting[if rng.bool() { fitting.len() - 1 } else { rng.usize(..fitting.len()) }].clone()
}
