//! Turns a model into an input for the interpreter.
//!
//! Nothing here has to be exact: an input counts only if the interpreter finds a difference on it.

use interpreter::{
    Bits, Byte, Call, Choice, Ending, Input, Object, ObjectId, Place, Pointer, Scalar, Write,
};
use rustc_hash::FxHashMap;

use crate::decide::Decision;
use crate::encode::{
    Answer, Behavior, INITIAL_BYTE, INTEGER, Kind, Lane, NO_OBJECT, WRITTEN_BYTE, World,
};
use crate::term::{Model, Op, Term};

/// What an object of a plain input is no larger than, and lies above.
const PAGE: u64 = 4096;

/// Conditions that make an input one that the interpreter can run, and those that make it small.
pub(crate) fn wishes<'g>(
    world: &World<'g>,
    before: &Behavior<'g>,
    decision: &mut Decision<'_, 'g>,
) -> [Vec<Term<'g>>; 2] {
    let (graph, objects, terms) = (world.graph, &world.objects, decision.terms());
    let (mut needed, mut nice) = (Vec::new(), Vec::new());
    let known = objects.own.iter().chain(&objects.globals).map(|object| object.id);
    for id in objects.unknown_among(&terms).into_iter().chain(known) {
        let id = decision.as_guessed(id);
        let [low, high] = objects.bounds(id);
        let is_small = low.ule(high) & (high - low).ule(low.like(16 * PAGE));
        let is_placed = !high.sign() & low.like(PAGE).ule(low);
        needed.push(id.is(NO_OBJECT) | (is_small & is_placed));
    }
    needed = vec![graph.all(needed)];
    let named = |name| {
        terms
            .iter()
            .copied()
            .filter(move |term| matches!(term.op(), Op::Apply(its, _) if *its == name))
    };
    needed.push(graph.all(named("allocated")));
    needed.push(graph.all(named("writable")));
    needed.push(graph.all(named(INITIAL_BYTE).chain(named(WRITTEN_BYTE)).map(|byte| !byte.bit(8))));
    let events = before
        .answers
        .iter()
        .map(|answer| decision.as_guessed(answer.reached.implies(answer.outcome.returns)));
    needed.push(graph.all(events.collect::<Vec<_>>()));
    needed.push(graph.all(world.arguments.iter().map(|it| !it.lane.poison)));
    for argument in &world.arguments {
        let Lane { bits, poison, object, is_pointer, .. } = argument.lane;
        nice.extend([!poison, !argument.is_undef]);
        if is_pointer {
            let [low, high] = objects.bounds(object);
            needed.push(object.is(NO_OBJECT).select(bits.is(0), low.ule(bits) & bits.ule(high)));
        } else {
            let fits = |width: u32| bits.extract(0, width).resize_signed(bits.width()).equals(bits);
            nice.extend([16, 8, 4, 2].into_iter().filter(|&width| width < bits.width()).map(fits));
            nice.extend([!bits.sign(), bits.is(0)]);
        }
    }
    [needed, nice]
}

struct Reader<'a, 'd, 'g> {
    world: &'a World<'g>,
    decision: &'a mut Decision<'d, 'g>,
    model: &'a mut Model<'g>,
    input: Input,
    /// The interpreter's name for each object of the model, and its address.
    objects: FxHashMap<u64, (ObjectId, u64)>,
}

pub(crate) fn of<'g>(
    world: &World<'g>,
    [before, after]: &[Behavior<'g>; 2],
    decision: &mut Decision<'_, 'g>,
    model: &mut Model<'g>,
) -> Input {
    let mut reader =
        Reader { world, decision, model, input: Input::default(), objects: FxHashMap::default() };
    reader.input.arguments = vec![Vec::new(); world.subjects[0].function.parameters.len()];
    for argument in &world.arguments {
        let scalar = if reader.holds(argument.is_undef) && !reader.holds(argument.lane.poison) {
            Scalar::Undef
        } else {
            reader.scalar(argument.lane)
        };
        reader.input.arguments[argument.parameter].push(scalar);
    }
    let mut pointer_loads = Vec::new();
    for &(reached, place) in before.pointer_loads.iter().chain(&after.pointer_loads) {
        if reader.holds(reached) {
            pointer_loads.push([reader.number(place.object), reader.number(place.address)]);
        }
    }
    for ([object, address], byte) in reader.bytes(INITIAL_BYTE, None, &pointer_loads) {
        if let Some(place) = reader.place(object, address) {
            reader.input.memory.insert(place, byte);
        }
    }
    for answer in &before.answers {
        if reader.holds(answer.reached) {
            let call = reader.call(answer, &pointer_loads);
            reader.input.calls.push(call);
        }
    }
    for chosen in &after.choices {
        if reader.holds(chosen.reached) {
            let lanes = chosen.lanes.iter().map(|&lane| reader.scalar(lane)).collect();
            reader.input.choices.push(Choice { inst: chosen.inst, operand: chosen.operand, lanes });
        }
    }
    reader.input
}

impl<'g> Reader<'_, '_, 'g> {
    fn number(&mut self, term: Term<'g>) -> u64 {
        self.model.number(self.decision.as_guessed(term))
    }

    fn holds(&mut self, condition: Term<'g>) -> bool {
        self.number(condition) == 1
    }

    fn scalar(&mut self, lane: Lane<'g>) -> Scalar {
        if self.holds(lane.poison) {
            Scalar::Poison
        } else if lane.is_pointer {
            let (object, address) = (self.number(lane.object), self.number(lane.bits));
            Scalar::Pointer(self.pointer(object, address))
        } else {
            let value = self.model.value(self.decision.as_guessed(lane.bits));
            Scalar::Bits(Bits::from_unsigned(lane.bits.width(), value))
        }
    }

    fn pointer(&mut self, object: u64, address: u64) -> Pointer {
        self.place(object, address).unwrap_or(Pointer::new(ObjectId::Null, address as i64))
    }

    /// `None` where there is no object, or one that the function makes itself.
    fn place(&mut self, number: u64, address: u64) -> Option<Pointer> {
        let objects = &self.world.objects;
        let id = objects.id(number);
        let kind = objects.known(id).map(|object| &object.kind);
        if number == NO_OBJECT || number == INTEGER || matches!(kind, Some(Kind::Stack { .. })) {
            return None;
        }
        if !self.objects.contains_key(&number) {
            let [low, high] = objects.bounds(id).map(|bound| self.number(bound));
            let named = if let Some(&Kind::Global { name, .. }) = kind {
                self.input.addresses.extend((low != 0).then_some((name, low)));
                (ObjectId::Global(name), low)
            } else {
                // An object whose bounds nothing asked for may as well start at the pointer.
                let (low, size) = if (low, high) == (0, 0) {
                    (address, 0)
                } else {
                    (low, high.wrapping_sub(low))
                };
                let asked =
                    self.model.points("writable").into_iter().find(|point| point.0 == [number]);
                let is_constant = asked.is_some_and(|point| point.1 == 0);
                self.input.objects.push(Object {
                    address: low,
                    bounds: 0..size as i64,
                    address_space: 0,
                    is_constant,
                });
                (ObjectId::Input(self.input.objects.len() as u32 - 1), low)
            };
            self.objects.insert(number, named);
        }
        let (object, low) = self.objects[&number];
        let spare = 64u32.saturating_sub(objects.width);
        Some(Pointer::new(object, (address.wrapping_sub(low) << spare) as i64 >> spare))
    }

    /// What `function` gives at each object and address, for one event if it has such an argument.
    fn bytes(
        &mut self,
        function: &str,
        event: Option<u64>,
        pointer_loads: &[[u64; 2]],
    ) -> Vec<([u64; 2], Byte)> {
        let points = self
            .model
            .points(function)
            .into_iter()
            .filter(|point| point.0.get(2).copied() == event);
        let raw: FxHashMap<_, _> =
            points.map(|(arguments, value)| ([arguments[0], arguments[1]], value)).collect();
        let plain =
            |value: u64| if value >> 8 & 1 == 1 { Byte::Poison } else { Byte::Bits(value as u8) };
        let mut bytes: std::collections::BTreeMap<_, _> =
            raw.iter().map(|(&place, &value)| (place, plain(value))).collect();
        let big_endian = self.world.subjects[0].document.module().data_layout().big_endian;
        let size = self.world.objects.width as usize / 8;
        for &[object, start] in pointer_loads {
            let places = (0..size as u64).map(|offset| [object, start.wrapping_add(offset)]);
            let parts: Option<Vec<_>> = places
                .clone()
                .map(|place| raw.get(&place).copied().filter(|it| it >> 8 & 1 == 0))
                .collect();
            let Some(mut parts) = parts else { continue };
            if !big_endian {
                parts.reverse();
            }
            let address = parts.iter().fold(0u64, |high, part| high << 8 | part & 0xFF);
            let target = self.world.objects.outside(self.world.objects.id(parts[0] >> 9));
            let pointer =
                Scalar::Pointer(self.pointer(target.as_u64().unwrap_or(NO_OBJECT), address));
            bytes.extend(places.zip(Byte::of(&pointer, size, big_endian)));
        }
        bytes.into_iter().collect()
    }

    fn call(&mut self, answer: &Answer<'g>, pointer_loads: &[[u64; 2]]) -> Call {
        let outcome = &answer.outcome;
        let ending = match (self.holds(outcome.returns), self.holds(outcome.unwinds)) {
            (true, _) => Ending::Returns,
            (_, true) => Ending::Unwinds,
            _ => Ending::NeverReturns,
        };
        let result = outcome
            .result
            .iter()
            .filter(|_| ending == Ending::Returns)
            .map(|&lane| self.scalar(lane))
            .collect();
        let (event, mut writes) = (self.number(outcome.event), Vec::new());
        let bytes = if answer.is_event {
            self.bytes(WRITTEN_BYTE, Some(event), pointer_loads)
        } else {
            Vec::new()
        };
        for ([object, address], byte) in bytes {
            let place = self.place(object, address).map(Place::Memory).or_else(|| {
                let mut pointers = answer
                    .arguments
                    .iter()
                    .enumerate()
                    .filter_map(|(index, lanes)| Some((index, *lanes.first()?)));
                let (index, lane) =
                    pointers.find(|(_, lane)| self.number(lane.object) == object)?;
                Some(Place::Argument {
                    index,
                    offset: address.wrapping_sub(self.number(lane.bits)) as i64,
                })
            });
            writes.extend(place.map(|place| Write { place, bytes: vec![byte] }));
        }
        Call { callee: answer.callee, ending, result, writes }
    }
}
