//! New inputs from those that have been tried.

use fastrand::Rng;
use rustc_hash::FxHashMap;

use crate::bits::Bits;
use crate::input::{Ending, Input};
use crate::run::{Needs, Progress};
use crate::shape::Leaf;
use crate::trace::{Assignment, Slot, Trace};
use crate::value::{Byte, ObjectId, Pointer, Scalar};
use crate::world::sampler::Style;
use crate::world::{TRAITS, World};

/// An input that has been run, with how the run depended on it.
pub(super) struct Parent {
    pub(super) input: Input,
    pub(super) trace: Trace,
}

impl Parent {
    /// The same input, but what it leaves out is made up differently.
    pub(super) fn reseeded(&self, style: Style, random: &mut Rng) -> Input {
        Input { seed: self.seed(style, random), ..self.input.clone() }
    }

    fn seed(&self, style: Style, random: &mut Rng) -> u64 {
        style.seed(random.u64(..) & !TRAITS | self.input.seed & TRAITS)
    }

    /// Only what the run had read at one point, so that it gets there again and then goes elsewhere.
    pub(super) fn prefix(&self, progress: Progress, style: Style, random: &mut Rng) -> Input {
        let Input { arguments, objects, addresses, calls, .. } = &self.input;
        let mut memory = FxHashMap::default();
        for (slot, leaf) in self.trace.slots.iter().take(progress.slots) {
            let Slot::Memory(start) = slot else { continue };
            let places = (0..leaf.size() as i64).map(|offset| start.plus(offset));
            memory
                .extend(places.filter_map(|place| Some((place, *self.input.memory.get(&place)?))));
        }
        Input {
            arguments: arguments.clone(),
            objects: objects.clone(),
            addresses: addresses.clone(),
            memory,
            calls: calls.iter().take(progress.calls).cloned().collect(),
            choices: Vec::new(),
            seed: self.seed(style, random),
        }
    }

    /// One part of the input that the run read, with another value.
    pub(super) fn random_assignment(&self, random: &mut Rng) -> Option<Assignment> {
        let count = u32::try_from(self.trace.slots.len()).ok().filter(|&count| count > 0)?;
        let (slot, leaf) = self.trace.slots[random.u32(..count) as usize].clone();
        let width = leaf.width.min(64);
        let value = match random.u32(..6) {
            _ if leaf.ty.is_pointer() => {
                let objects = &self.input.objects;
                let other = objects.get(random.u32(..=objects.len() as u32) as usize);
                other
                    .map_or(0, |it| it.address.wrapping_add([0, 0, 4, 8][random.u32(..4) as usize]))
            }
            0 => random.i64(-2..3) as u64,
            1 => random.u64(..64),
            2 => (1u64 << (width - 1)).wrapping_add_signed(random.i64(-1..2)),
            3 => (1u64 << random.u32(..width)).wrapping_add_signed(random.i64(-1..2)),
            4 => random.i64(-300..300) as u64,
            _ => random.u64(..),
        };
        Some((slot, leaf, value))
    }
}

pub(super) fn assign(
    world: &World<'_>,
    input: &mut Input,
    (slot, leaf, value): Assignment,
    random: &mut Rng,
) {
    let scalar = match leaf.ty.address_space() {
        Some(address_space) => pointer_to(world, input, leaf, address_space, value, random),
        None if leaf.width > 64 => Scalar::Bits(Bits::from_i64(leaf.width, value as i64)),
        None => Scalar::int(leaf.width, value),
    };
    let lane = match slot {
        Slot::Argument { index, lane } => {
            input.arguments.get_mut(index).and_then(|it| it.get_mut(lane))
        }
        Slot::Result { call, lane } => {
            input.calls.get_mut(call).and_then(|it| it.result.get_mut(lane))
        }
        Slot::Unwinds { call } => {
            if let Some(call) = input.calls.get_mut(call) {
                (call.ending, call.result) =
                    (if value == 0 { Ending::Returns } else { Ending::Unwinds }, Vec::new());
            }
            return;
        }
        Slot::Memory(start) => {
            let bytes = Byte::of(&scalar, leaf.size(), world.is_big_endian());
            return input.memory.extend((0..).map(|offset| start.plus(offset)).zip(bytes));
        }
        Slot::Text(start, text) => {
            let bytes = text.iter().map(|&character| Byte::Bits(character));
            return input.memory.extend((0..).map(|offset| start.plus(offset)).zip(bytes));
        }
    };
    lane.into_iter().for_each(|lane| *lane = scalar.clone());
}

/// A pointer into the object at `address`, or else to a new one.
fn pointer_to(
    world: &World<'_>,
    input: &mut Input,
    leaf: Leaf,
    address_space: u32,
    address: u64,
    random: &mut Rng,
) -> Scalar {
    if address == 0 {
        return Scalar::NULL;
    }
    let is_eligible = |pointer: &Pointer| match pointer.object {
        ObjectId::Input(index) => input.objects[index as usize].address_space == address_space,
        object => world.is_public(object) && !world.is_movable(object),
    };
    let pointer = World::object_at(input, address, leaf.width).filter(is_eligible).map(|pointer| {
        // The solution knows nothing of the alignment that a later access needs.
        let rounded = [pointer.offset, pointer.offset & !7, pointer.offset.wrapping_add(15) & !15];
        Pointer { offset: rounded[random.u32(..3) as usize], ..pointer }
    });
    pointer
        .or_else(|| World::fresh_object(input, leaf.width, address_space))
        .map_or(Scalar::NULL, Scalar::Pointer)
}

/// The same input with each object as small, as misaligned and as constant as the function before
/// allows. That shows an access which the pass added, widened or gave more alignment.
pub(super) fn tightened(input: &Input, needs: &FxHashMap<u32, Needs>) -> Input {
    let mut input = input.clone();
    for (index, object) in
        input.objects.iter_mut().enumerate().filter(|(_, it)| it.address_space != u32::MAX)
    {
        let Needs { bounds, align, is_writable } = needs
            .get(&(index as u32))
            .cloned()
            .unwrap_or(Needs { bounds: 0..0, align: 1, is_writable: false });
        (object.bounds, object.is_constant) = (bounds, !is_writable);
        object.address = object.address.wrapping_add(if align < 1 << 12 { align } else { 0 });
    }
    input
}
