//! Counterexamples and reasons, in words.

use std::fmt::{self, Display};

use ir::{Block, FileSpan, Function, Module, Symbol, Type, TypeKind};

use crate::Modules;
use crate::arithmetic::float;
use crate::input::{Ending, Input, Place};
use crate::shape::{Leaf, Shape};
use crate::value::{Byte, ObjectId, Pointer, Scalar};
use crate::verdict::{
    Callee, Counterexample, Difference, Execution, Location, Outcome, Reason, Side, Typed,
    Undefined,
};

/// The most entries that a list shows of its start, and of its end.
const SHOWN_ENTRIES: usize = 12;
/// The longest cycle that a path shows as a repetition.
const LONGEST_CYCLE: usize = 24;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Description {
    /// The arguments, the memory that was read, and what unknown calls did.
    pub input: String,
    /// What the function before does, such as `returns 0.8`.
    pub before: String,
    pub after: String,
    /// Before and after, such as `%entry -> %loop x3 -> %exit`.
    pub paths: [String; 2],
    /// The instruction of the document after at which the difference shows.
    pub span: FileSpan,
}

struct Speller<'a> {
    module: &'a Module,
    /// The function before, whose names are the ones that the user knows.
    function: Option<&'a Function>,
    input: &'a Input,
}

impl Modules<'_> {
    pub fn describe(&self, counterexample: &Counterexample) -> Description {
        let symbols = counterexample.functions.map(Symbol::Global);
        let items = [0, 1].map(|side| self.documents[side].parse_definition(symbols[side]));
        let functions = items.each_ref().map(|item| item.as_ref().and_then(|it| it.function()));
        let ([Some(before), Some(after)], Some(item)) =
            (functions, self.documents[1].definition(symbols[1]))
        else {
            return Description::default();
        };
        let speller = Speller {
            module: self.documents[0].module(),
            function: Some(before),
            input: &counterexample.input,
        };
        let span =
            counterexample.after.position.map_or(after.header.name_span, |inst| after[inst].span);
        let description = Description {
            input: speller.input(before, counterexample),
            before: speller.execution(
                &counterexample.before,
                &counterexample.difference,
                Side::Before,
            ),
            after: speller.execution(
                &counterexample.after,
                &counterexample.difference,
                Side::After,
            ),
            paths: [
                path(before, &counterexample.before.path),
                path(after, &counterexample.after.path),
            ],
            span: span.in_file(item.span.start),
        };
        counterexample.runtime.describe(self.documents, counterexample, description)
    }

    /// One of the values of a counterexample, as [`describe`](Self::describe) spells it.
    pub fn spell(
        &self,
        counterexample: &Counterexample,
        side: Side,
        ty: Type,
        lanes: &[Scalar],
    ) -> String {
        let item = self.documents[0].parse_definition(Symbol::Global(counterexample.functions[0]));
        let (module, function) =
            (self.documents[side as usize].module(), item.as_ref().and_then(|it| it.function()));
        Speller { module, function, input: &counterexample.input }.value(ty, lanes)
    }
}

impl Speller<'_> {
    fn input(&self, function: &Function, counterexample: &Counterexample) -> String {
        let mut parts = Vec::new();
        for (&parameter, lanes) in function.parameters.iter().zip(&self.input.arguments) {
            let (name, value) = (
                function.local(parameter).to_string(),
                self.value(function.type_of(parameter), lanes),
            );
            if name != value {
                parts.push(format!("{name} = {value}"));
            }
        }
        let loads = counterexample.loads.iter().map(|(place, value)| {
            format!("{} at {} = {}", value.ty, self.pointer(*place), self.typed(value))
        });
        parts.extend(abridge(loads.collect()));
        let calls = self.input.calls.iter().zip(&counterexample.calls).filter_map(
            |(call, (callee, ty))| {
                let ending = match call.ending {
                    Ending::Returns if call.result.is_empty() => return None,
                    Ending::Returns => format!("returns {}", self.value(*ty, &call.result)),
                    Ending::Unwinds => "unwinds".into(),
                    Ending::NeverReturns => "does not return".into(),
                };
                Some(format!("{} {ending}", self.callee(callee)))
            },
        );
        parts.extend(abridge(calls.collect()));
        parts.extend(abridge(self.objects(&counterexample.difference)));
        if parts.is_empty() { "any input".into() } else { parts.join(", ") }
    }

    /// The size or the alignment of the objects, where the difference may turn on it.
    fn objects(&self, difference: &Difference) -> Vec<String> {
        let Difference::Undefined(kind) = difference else { return Vec::new() };
        let objects =
            self.input.objects.iter().zip(0..).filter(|(it, _)| it.address_space != u32::MAX);
        let describe = |(object, index): (&crate::input::Object, u32)| {
            let (name, size) = (
                self.pointer(Pointer::new(ObjectId::Input(index), 0)),
                object.bounds.end - object.bounds.start,
            );
            match kind {
                Undefined::Misaligned
                | Undefined::PoisonAddress
                | Undefined::BrokenPromise("noundef")
                    if !object.address.is_multiple_of(4096) =>
                {
                    Some(format!(
                        "{name} is aligned to {} only",
                        object.address & object.address.wrapping_neg()
                    ))
                }
                Undefined::OutOfBounds
                | Undefined::PoisonAddress
                | Undefined::BrokenPromise("dereferenceable")
                    if size < 1 << 16 =>
                {
                    let start =
                        self.pointer(Pointer::new(ObjectId::Input(index), object.bounds.start));
                    Some(format!("{start} starts an object of {size} bytes"))
                }
                Undefined::StoreToConstant if object.is_constant => {
                    Some(format!("{name} is constant"))
                }
                _ => None,
            }
        };
        objects.filter_map(describe).collect()
    }

    fn execution(&self, execution: &Execution, difference: &Difference, side: Side) -> String {
        let text = match &execution.outcome {
            Outcome::Returns(result) if result.lanes.is_empty() => "returns".into(),
            Outcome::Returns(result) => format!("returns {}", self.typed(result)),
            Outcome::Unwinds => "unwinds".into(),
            Outcome::Calls { callee: Callee::Suspension, .. } => "is suspended".into(),
            Outcome::Calls { index, callee, arguments } => {
                let arguments: Vec<_> = arguments.iter().map(|it| self.typed(it)).collect();
                let action = match (callee, &arguments[..]) {
                    (Callee::Output(text), _) => format!("writes \"{}\"", text.escape_ascii()),
                    (Callee::VolatileLoad, [place]) => {
                        format!("makes a volatile load from {place}")
                    }
                    (Callee::VolatileStore, [value, place]) => {
                        format!("makes a volatile store of {value} to {place}")
                    }
                    _ => format!("calls {}({})", self.callee(callee), arguments.join(", ")),
                };
                format!("{action} as side effect {}", index + 1)
            }
            Outcome::NeverReturns => "stays in a call that does not return".into(),
            Outcome::Undefined(kind) => format!("has undefined behavior: it {kind}"),
            Outcome::StillRunning { steps } => format!("is still running after {steps} steps"),
        };
        let text = match execution.has_mistyped_load {
            true => format!("loads what its `!tbaa` says it cannot alias, and then {text}"),
            false => text,
        };
        match (difference, side) {
            (Difference::Memory { place, bytes }, _) => {
                let place = match *place {
                    Location::Memory(pointer) => self.pointer(pointer),
                    Location::Argument { index, offset } => {
                        format!("offset {offset} of argument {}", index + 1)
                    }
                    Location::Allocated { offset } => {
                        format!("offset {offset} of an object that it made")
                    }
                };
                let place =
                    crate::cause::place_in_frame(&execution.outcome, difference).unwrap_or(place);
                let bytes: Vec<_> = bytes[side as usize].iter().map(|&it| byte(it)).collect();
                format!("{text} with the bytes {} at {place}", bytes.join(" "))
            }
            (&Difference::Atomicity(place), Side::Before) => {
                format!("accesses {} atomically", self.pointer(place))
            }
            (&Difference::Atomicity(place), Side::After) => {
                format!("makes a plain access of {}", self.pointer(place))
            }
            (&Difference::Freed(place), Side::After) => {
                format!("{text} and has freed {}", self.pointer(place))
            }
            _ => text,
        }
    }

    fn callee(&self, callee: &Callee) -> String {
        match callee {
            Callee::Named(name) => format!("@{name}"),
            Callee::Indirect(pointer) => self.pointer(*pointer),
            _ => callee.to_string(),
        }
    }

    fn typed(&self, value: &Typed) -> String {
        self.value(value.ty, &value.lanes)
    }

    fn value(&self, ty: Type, lanes: &[Scalar]) -> String {
        let leaves = Shape::of(self.module, ty).map(|shape| shape.leaves).unwrap_or_default();
        let lanes = leaves.iter().zip(lanes).map(|(&leaf, lane)| self.scalar(leaf, lane));
        let lanes = abridge(lanes.collect()).join(", ");
        match ty.kind() {
            TypeKind::Vector { .. } => format!("<{lanes}>"),
            _ if ty.is_aggregate() => format!("{{ {lanes} }}"),
            _ => lanes,
        }
    }

    fn scalar(&self, leaf: Leaf, scalar: &Scalar) -> String {
        match (scalar, leaf.ty.float_type()) {
            (Scalar::Bits(bits), Some(format)) => float::spell(format, bits),
            (Scalar::Bits(bits), None) if leaf.width == 1 => (!bits.is_zero()).to_string(),
            (Scalar::Bits(bits), None) => bits.signed().to_string(),
            (Scalar::Partial(known), _) if known.unknown.is_ones() => "some value".into(),
            (Scalar::Partial(known), Some(format)) if known.bits == float::quiet_nan(format) => {
                "some NaN".into()
            }
            (Scalar::Partial(known), _) => format!(
                "{:#x} with any bits of {:#x}",
                known.bits.unsigned(),
                known.unknown.unsigned()
            ),
            (Scalar::Pointer(pointer), _) => self.pointer(*pointer),
            (Scalar::Undef, _) => "undef".into(),
            (Scalar::Poison, _) => "poison".into(),
            (Scalar::Unknown, _) => "anything".into(),
        }
    }

    fn pointer(&self, Pointer { object, offset, .. }: Pointer) -> String {
        let (base, start) = match object {
            ObjectId::Null => ("null".into(), 0),
            ObjectId::Absolute(u32::MAX) => ("the variadic arguments".into(), 0),
            ObjectId::Absolute(_) => return format!("address {offset:#x}"),
            ObjectId::Global(name) => (format!("@{name}"), 0),
            ObjectId::Local(_) => ("a local object".into(), 0),
            ObjectId::Label(block) => (format!("the address of %{block}"), 0),
            ObjectId::Input(index) => {
                self.object_name(object).unwrap_or_else(|| (format!("object{}", index + 1), 0))
            }
        };
        match offset.wrapping_sub(start) {
            0 => base,
            offset => format!("{base}{offset:+}"),
        }
    }

    /// The first parameter that points into the object, or the call whose output it is, and the
    /// offset that this stands for.
    fn object_name(&self, object: ObjectId) -> Option<(String, i64)> {
        let function = self.function?;
        let parameter = function.parameters.iter().zip(&self.input.arguments).find_map(
            |(&parameter, lanes)| match lanes[..] {
                [Scalar::Pointer(pointer)] if pointer.object == object => {
                    Some((function.local(parameter).to_string(), pointer.offset))
                }
                _ => None,
            },
        );
        parameter.or_else(|| {
            self.input.calls.iter().find_map(|call| {
                let write = call.writes.first().filter(
                    |it| matches!(it.bytes[..], [Byte::Input(start), ..] if start.object == object),
                )?;
                let callee = call.callee.map_or("a callee".into(), |name| format!("@{name}"));
                let place = match write.place {
                    Place::Argument { index, .. } => format!("its argument {}", index + 1),
                    Place::Memory(place) => self.pointer(place),
                };
                Some((format!("(what {callee} stores at {place})"), 0))
            })
        })
    }
}

fn byte(byte: Byte) -> String {
    match byte {
        Byte::Bits(bits) => format!("{bits:02x}"),
        Byte::Partial { bits, unknown } if unknown != u8::MAX => format!("{bits:02x}"),
        Byte::Pointer(..) => "ptr".into(),
        Byte::Undef => "undef".into(),
        Byte::Poison => "poison".into(),
        Byte::Partial { .. } | Byte::Input(_) | Byte::Unknown => "??".into(),
    }
}

/// Such as `%entry -> (%head -> %latch) x3 -> %exit`.
fn path(function: &Function, mut blocks: &[Block]) -> String {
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

/// A noun phrase.
impl Display for Callee {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Named(name) => write!(f, "`@{name}`"),
            Self::Indirect(_) => f.write_str("an indirect call"),
            Self::Assembly(_) => f.write_str("asm"),
            Self::Output(_) => f.write_str("the output function"),
            Self::VolatileLoad => f.write_str("a volatile load"),
            Self::VolatileStore => f.write_str("a volatile store"),
            Self::Suspension => f.write_str("a suspend"),
        }
    }
}

/// Completes a sentence that begins "it".
impl Display for Undefined {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::DivisionByZero => "divides by zero",
            Self::DivisionByPoison => "divides by poison or undef",
            Self::DivisionOverflow => "divides the least integer by -1",
            Self::BranchOnPoison => "lets poison decide a branch or a size",
            Self::BranchOnUndef => "lets undef decide a branch or a size",
            Self::Unreachable => "reaches `unreachable`",
            Self::FalseAssumption => "assumes something false",
            Self::PoisonAddress => "uses poison or undef as an address",
            Self::NullAccess => "accesses memory through null",
            Self::OutOfBounds => "accesses memory out of bounds",
            Self::Misaligned => "accesses memory at a misaligned address",
            Self::StoreToConstant => "stores to a constant",
            Self::DeadObject => "accesses an object outside its lifetime",
            Self::InvalidFree => "frees what is no live allocation",
            Self::OverlappingCopy => "copies between ranges that overlap",
            Self::InvalidCallee => "calls null, poison or undef",
            Self::MismatchedCall => "calls a function with the wrong type or convention",
            Self::InvalidJump => "jumps to a block that `indirectbr` omits",
            Self::InvalidResume => "resumes or destroys a coroutine where it may not",
            Self::StalePointer => "uses a pointer whose object has moved",
            Self::BrokenPromise(keyword) => return write!(f, "breaks the promise of `{keyword}`"),
        })
    }
}

/// A clause, to follow "as" or "because".
impl Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Incomparable(why) => f.write_str(why),
            Self::Undefined { kind, line } => {
                write!(f, "the original has undefined behavior: it {kind}")?;
                line.map_or(Ok(()), |line| write!(f, " on line {line}"))
            }
            Self::Stopped { side: Side::Before, what } => write!(f, "the original {what}"),
            Self::Stopped { side: Side::After, what } => write!(f, "the result {what}"),
            Self::DependsOn(source) => write!(f, "the results differ, but they depend on {source}"),
            Self::Unspecified => f.write_str("the results are not fully specified"),
            Self::OutOfTime => f.write_str("the time limit was reached"),
            Self::Cancelled => f.write_str("the comparison was cancelled"),
            Self::Failed(message) => {
                write!(f, "the interpreter failed, which is a bug in phiscope: {message}")
            }
        }
    }
}
