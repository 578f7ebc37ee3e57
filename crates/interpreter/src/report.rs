//! A difference, in words.

use ir::{Block, Function, Module, Type, TypeKind};

use crate::arithmetic::float::Format;
use crate::memory::Byte;
use crate::refinement::{Mismatch, Whereabouts};
use crate::run::{Callee, Event, Exit, Passed, Run};
use crate::shape::{Leaf, Shape};
use crate::stop::Stop;
use crate::value::{Lanes, ObjectId, Pointer, Scalar, signed};
use crate::world::{Ending, Origin, World};

/// The most entries that a list shows of its start, and of its end.
const SHOWN_ENTRIES: usize = 16;
/// The longest cycle that a path shows as a repetition.
const LONGEST_CYCLE: usize = 24;

pub(crate) struct Report<'run, 'a> {
    pub(crate) world: &'run mut World<'a>,
    pub(crate) module: &'a Module,
    /// The original, whose names are the ones that the user knows.
    pub(crate) function: &'run Function,
}

impl Report<'_, '_> {
    pub(crate) fn input(&self, arguments: &[Lanes]) -> String {
        let (function, input) = (self.function, &self.world.input);
        let mut parts = Vec::new();
        for (&parameter, value) in function.parameters.iter().zip(arguments) {
            let (name, value) = (
                function.local(parameter).to_string(),
                self.value(function.type_of(parameter), value),
            );
            if name != value {
                parts.push(format!("{name} = {value}"));
            }
        }
        let contents = input.contents.iter().map(|&(place, leaf, scalar)| {
            format!("{} at {} = {}", leaf.ty, self.pointer(place), self.scalar(leaf, scalar))
        });
        parts.extend(abridge(contents.collect()));
        let results = input.answers.iter().enumerate().filter_map(|(index, answer)| {
            let ending = match &answer.ending {
                Ending::Returns(ty, value) if !value.is_empty() => {
                    format!("returns {}", self.value(*ty, value))
                }
                Ending::Unwinds => "unwinds".into(),
                _ => return None,
            };
            Some(format!("call {} ({}) {ending}", index + 1, self.callee(&answer.callee)))
        });
        parts.extend(abridge(results.collect()));
        if parts.is_empty() { "any input".into() } else { parts.join(", ") }
    }

    /// What the run on `side`, 0 or 1, does at the mismatch.
    pub(crate) fn result(&mut self, run: &Run, side: usize, mismatch: &Mismatch) -> String {
        let event = mismatch.event.and_then(|index| Some((index, run.log.events.get(index)?)));
        let mut text = match (event, &run.exit) {
            (Some((index, event)), _) => format!("{} as call {}", self.event(event), index + 1),
            (_, Ok(Exit::Returns(result))) if result.value.is_empty() => "returns".into(),
            (_, Ok(Exit::Returns(result))) => format!("returns {}", self.passed(result)),
            (_, Ok(Exit::Unwinds)) => "unwinds".into(),
            (_, Err(Stop::OutOfSteps)) => format!("is still running after {} steps", run.log.steps),
            (_, Err(stop)) => stop.to_string(),
        };
        if let Some(memory) = &mismatch.memory {
            let place = match memory.place {
                Whereabouts::Shared(pointer) => self.pointer(pointer),
                Whereabouts::Behind { offset, .. } if event.is_none() => {
                    format!("offset {offset} of the result")
                }
                Whereabouts::Behind { index, offset } => {
                    format!("offset {offset} of argument {}", index + 1)
                }
            };
            let bytes: Vec<_> = memory.bytes[side].iter().map(|&byte| self.byte(byte)).collect();
            text += &format!(" with the bytes {} at {place}", bytes.join(" "));
        }
        text
    }

    fn event(&self, event: &Event) -> String {
        let arguments: Vec<_> =
            event.arguments.iter().map(|argument| self.passed(argument)).collect();
        format!("calls {}({})", self.callee(&event.callee), arguments.join(", "))
    }

    fn callee(&self, callee: &Callee) -> String {
        match *callee {
            Callee::Named(name) => format!("@{name}"),
            Callee::Indirect(pointer) => self.pointer(pointer),
            Callee::Assembly(_) => "asm".into(),
            Callee::VolatileLoad => "load volatile".into(),
            Callee::VolatileStore => "store volatile".into(),
        }
    }

    fn passed(&self, passed: &Passed) -> String {
        self.value(passed.ty, &passed.value)
    }

    fn value(&self, ty: Type, value: &Lanes) -> String {
        let leaves = Shape::of(self.module, ty).map(|shape| shape.leaves).unwrap_or_default();
        let lanes = leaves.iter().zip(value.iter()).map(|(&leaf, &lane)| self.scalar(leaf, lane));
        let lanes = lanes.collect::<Vec<_>>().join(", ");
        match ty.kind() {
            TypeKind::Vector { .. } => format!("<{lanes}>"),
            _ if ty.is_aggregate() => format!("{{ {lanes} }}"),
            _ => lanes,
        }
    }

    fn scalar(&self, leaf: Leaf, scalar: Scalar) -> String {
        match (scalar, Format::of(leaf.ty).and_then(|format| format.number(scalar))) {
            (_, Some(number)) if leaf.width < 64 => format!("{:?}", number as f32),
            (_, Some(number)) => format!("{number:?}"),
            (Scalar::Bits { bits, unknown: 0 }, _) if leaf.width == 1 => (bits != 0).to_string(),
            (Scalar::Bits { bits, unknown: 0 }, _) if leaf.ty.is_int() => {
                signed(bits, leaf.width).to_string()
            }
            (Scalar::Bits { bits, unknown: 0 }, _) => format!("{bits:#x}"),
            (Scalar::Bits { bits, unknown }, _) => format!("{bits:#x} or any bits of {unknown:#x}"),
            (Scalar::Pointer(pointer), _) => self.pointer(pointer),
            (Scalar::Undef, _) => "undef".into(),
            (Scalar::Poison, _) => "poison".into(),
            (Scalar::Indeterminate, _) => "anything".into(),
        }
    }

    fn pointer(&self, Pointer { object, offset }: Pointer) -> String {
        let base = match object {
            ObjectId::Null => "null".into(),
            ObjectId::Absolute(_) => return format!("address {offset:#x}"),
            ObjectId::Global(name) => format!("@{name}"),
            ObjectId::Local(_) => "a local object".into(),
            ObjectId::Label { function, block } => format!("blockaddress(@{function}, %{block})"),
            ObjectId::Supplied(index) => match self.world.input.objects[index as usize].origin {
                Origin::Argument(parameter) if self.function.type_of(parameter).is_pointer() => {
                    self.function.local(parameter).to_string()
                }
                Origin::StoredBy(call) => format!("output of call {}", call + 1),
                _ => format!("object{}", index + 1),
            },
        };
        if offset == 0 { base } else { format!("{base}{offset:+}") }
    }

    fn byte(&mut self, byte: Byte) -> String {
        match self.world.flatten(byte) {
            Byte::Bits { bits, unknown } if unknown != u8::MAX => format!("{bits:02x}"),
            Byte::Undef => "undef".into(),
            Byte::Poison => "poison".into(),
            _ => "??".into(),
        }
    }
}

/// Such as `%entry -> (%head -> %latch) x3 -> %exit`.
pub(crate) fn path(function: &Function, mut blocks: &[Block]) -> String {
    let mut parts = Vec::new();
    while !blocks.is_empty() {
        let repeats =
            |len| blocks.chunks_exact(len).take_while(|&lap| lap == &blocks[..len]).count();
        let cycle = (1..=LONGEST_CYCLE).map(|len| (len, repeats(len))).find(|&(_, laps)| laps > 1);
        let (len, laps) = cycle.unwrap_or((1, 1));
        let names: Vec<_> = blocks[..len].iter().map(|&it| function.block_name(it)).collect();
        let names = names.join(" -> ");
        parts.push(match (len, laps) {
            (_, 1) => names,
            (1, _) => format!("{names} x{laps}"),
            _ => format!("({names}) x{laps}"),
        });
        blocks = &blocks[len * laps..];
    }
    abridge(parts).join(" -> ")
}

fn abridge(mut entries: Vec<String>) -> Vec<String> {
    if entries.len() > 2 * SHOWN_ENTRIES + 1 {
        let hidden = SHOWN_ENTRIES..entries.len() - SHOWN_ENTRIES;
        entries.splice(hidden.clone(), [format!("({} more)", hidden.len())]);
    }
    entries
}
