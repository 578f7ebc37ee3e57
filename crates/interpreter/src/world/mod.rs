//! The input of the current pair of runs. What it leaves out is made up here when it is first
//! needed, and is then the same for both sides.

pub(crate) mod addresses;
mod globals;
pub(crate) mod sampler;

use fastrand::Rng;
use ir::Name;
use rustc_hash::{FxHashMap, FxHashSet};

use self::addresses::{Region, reach, slot_address, slot_at};
use self::globals::GlobalFacts;
use self::sampler::{Sampler, Style, pick};
use crate::Scope;
use crate::input::{Input, Object};
use crate::memory::{Cell, Initial};
use crate::program::{Cache, Program, Promises, Routine};
use crate::shape::Leaf;
use crate::stop::{Result, Stop};
use crate::taint::Taint;
use crate::value::{Byte, ObjectId, Pointer, Scalar};

/// After so many made-up values an input turns to zeros and nulls, so that its loops end.
const LONG_INPUT: u32 = 96;

/// The bits of a seed that say something of the input which it does not list. An input that is
/// derived from another keeps them.
pub(crate) const TRAITS: u64 = 0xFF00;

pub(crate) struct World<'a> {
    pub(crate) programs: &'a [Program<'a>; 2],
    pub(crate) scope: Scope,
    pub(crate) input: Input,
    pub(crate) random: Rng,
    /// The objects to which no further pointer is made up.
    exclusive: FxHashSet<ObjectId>,
    /// The initializers of the globals that both sides share, from the module before.
    pub(crate) initializers: FxHashMap<Name, Initial>,
    sampler: Sampler,
    made_up: u32,
    globals: Cache<Name, GlobalFacts>,
    placements: Cache<Name, (Option<u64>, u64)>,
}

/// What the use of a value says about which ones are worth making up.
#[derive(Clone, Copy)]
pub(crate) struct Hint<'a> {
    pub(crate) promises: &'a Promises,
    /// A pointer that is tested for null, or a character that may end a string.
    pub(crate) is_often_zero: bool,
}

impl<'a> World<'a> {
    pub(crate) fn new(programs: &'a [Program<'a>; 2], scope: Scope, sampler: Sampler) -> Self {
        Self {
            programs,
            scope,
            input: Input::default(),
            random: Rng::with_seed(0),
            exclusive: FxHashSet::default(),
            initializers: FxHashMap::default(),
            sampler,
            made_up: 0,
            globals: Cache::default(),
            placements: Cache::default(),
        }
    }

    pub(crate) fn begin(&mut self, input: Input) {
        self.random = Rng::with_seed(input.seed);
        self.input = input;
        self.made_up = 0;
    }

    pub(crate) fn style(&self) -> Style {
        if self.made_up > LONG_INPUT { Style::Sparse } else { Style::of_seed(self.input.seed) }
    }

    /// Otherwise a variable holds whatever earlier calls might have left in it.
    pub(crate) fn keeps_initializers(&self) -> bool {
        self.traits() % 3 != 2
    }

    /// Reading memory fixes its bytes before a load can say which type suits them, so callees
    /// without side effects do it only on some inputs.
    pub(crate) fn has_pure_callees_read(&self) -> bool {
        self.traits().is_multiple_of(5)
    }

    fn traits(&self) -> u64 {
        (self.input.seed & TRAITS) >> TRAITS.trailing_zeros()
    }

    /// Never on the mildest inputs.
    pub(crate) fn one_in(&mut self, chances: u32) -> bool {
        self.style() != Style::Positive && self.random.u32(..chances) == 0
    }

    pub(crate) fn is_big_endian(&self) -> bool {
        self.programs[0].module.data_layout().big_endian
    }

    /// A new object, so large that no pointer is likely to leave it.
    pub(crate) fn fresh_object(
        input: &mut Input,
        width: u32,
        address_space: u32,
    ) -> Option<Pointer> {
        let (index, reach) = (input.objects.len(), reach(width));
        let address = slot_address(Region::Input, index, width)?;
        input.objects.push(Object {
            address,
            bounds: -reach..reach,
            address_space,
            is_constant: false,
        });
        Some(Pointer::new(ObjectId::Input(index as u32), 0))
    }

    /// A place whose bytes are made up, and to which nothing points.
    pub(crate) fn fresh_source(&mut self) -> Pointer {
        // No pointer has this address space, and no address lies in these bounds.
        self.input.objects.push(Object {
            address: 0,
            bounds: 0..0,
            address_space: u32::MAX,
            is_constant: true,
        });
        Pointer::new(ObjectId::Input(self.input.objects.len() as u32 - 1), 0)
    }

    /// Makes up the arguments that the input lacks, and notes the objects that they claim.
    pub(crate) fn complete_arguments(&mut self, routine: &Routine) -> Result<()> {
        self.exclusive.clear();
        // Where null is valid it has memory of its own, which no object may share.
        let covers_null = |it: &Object| it.bounds.contains(&(it.address as i64).wrapping_neg());
        if self.input.objects.iter().any(covers_null) {
            return Err(Stop::undecided("is given an object at the address of null"));
        }
        let function = routine.function();
        for (index, (&parameter, promises)) in
            function.parameters.iter().zip(&routine.contract.parameters).enumerate()
        {
            let shape = self.programs[0].shape(function.type_of(parameter))?;
            if index == self.input.arguments.len() {
                let hint = Hint { promises, is_often_zero: routine.nullable.contains(parameter) };
                let lanes =
                    shape.leaves.iter().map(|&leaf| self.make_up(leaf, hint, None)).collect();
                self.input.arguments.push(lanes);
            }
            let lanes = &self.input.arguments[index];
            if !shape.fits(lanes) {
                return Err(Stop::undecided("is given an argument of another type"));
            }
            let claimed =
                lanes.iter().filter_map(Scalar::pointer).filter(|_| promises.is_exclusive());
            self.exclusive.extend(claimed.map(|pointer| pointer.object));
        }
        Ok(())
    }

    /// The object of the input, or the global, that an address lies in.
    pub(crate) fn object_at(input: &Input, address: u64, width: u32) -> Option<Pointer> {
        let within = |index: usize| {
            let object = input.objects.get(index).filter(|it| it.address_space != u32::MAX)?;
            let offset = address.wrapping_sub(object.address) as i64;
            (object.bounds.start..=object.bounds.end)
                .contains(&offset)
                .then(|| Pointer::new(ObjectId::Input(index as u32), offset))
        };
        let global = || {
            let slot = slot_at(Region::Global, address, width)?;
            let (&name, &start) = input
                .addresses
                .iter()
                .find(|(_, it)| slot_at(Region::Global, **it, width) == Some(slot))?;
            Some(Pointer::new(ObjectId::Global(name), address.wrapping_sub(start) as i64))
        };
        // The end of one object may be the start of the next, which is the better guess.
        let candidates = (0..input.objects.len()).filter_map(within);
        candidates.min_by_key(|it| it.offset.unsigned_abs()).or_else(global)
    }

    /// `neighbour` is a pointer that lies just before this value in memory.
    pub(crate) fn make_up(
        &mut self,
        leaf: Leaf,
        hint: Hint<'_>,
        neighbour: Option<Pointer>,
    ) -> Scalar {
        let (style, promises) = (self.style(), hint.promises);
        self.made_up += 1;
        let Some(address_space) = leaf.ty.address_space() else {
            if hint.is_often_zero && self.random.u32(..4) == 0 {
                return Scalar::int(leaf.width, 0);
            }
            return self.sampler.number(&mut self.random, style, leaf, promises);
        };
        let may_be_null =
            !promises.non_null && promises.dereferenceable == 0 && promises.by_value.is_none();
        let is_null = match style {
            _ if !may_be_null => false,
            Style::Sparse if hint.is_often_zero => self.random.u32(..4) > 0,
            _ if hint.is_often_zero => self.random.u32(..4) == 0,
            Style::Extreme => self.random.u32(..6) == 0,
            _ => false,
        };
        if is_null {
            return Scalar::NULL;
        }
        // The ends of a buffer tend to be stored side by side, and to be compared.
        let other = match neighbour {
            _ if promises.is_exclusive() => None,
            Some(pointer) if self.random.u32(..4) == 0 => Some(pointer),
            _ if matches!(style, Style::Small | Style::Mixed | Style::Extreme)
                && self.one_in(4 + self.made_up / 2) =>
            {
                let index = self.random.u32(..self.input.objects.len().max(1) as u32);
                Some(Pointer::new(ObjectId::Input(index), 0))
            }
            _ => None,
        };
        if let Some(pointer @ Pointer { object: ObjectId::Input(index), .. }) = other
            && self
                .input
                .objects
                .get(index as usize)
                .is_some_and(|it| it.address_space == address_space)
            && !self.exclusive.contains(&pointer.object)
        {
            let offsets: &[i64] =
                if neighbour.is_some() { &[0, 16, 48, 96] } else { &[0, 0, 0, 4, 8, -8, 16] };
            let offset = pointer.offset + pick(&mut self.random, offsets).unwrap_or(0);
            let offset = offset & (promises.align.max(1) as i64).wrapping_neg();
            return Scalar::Pointer(Pointer::new(pointer.object, offset));
        }
        let fresh = Self::fresh_object(&mut self.input, leaf.width, address_space);
        self.exclusive.extend(fresh.filter(|_| promises.is_exclusive()).map(|it| it.object));
        fresh.map_or(Scalar::NULL, Scalar::Pointer)
    }

    /// What the input is known to hold at `place`, and whether an initializer says so.
    pub(crate) fn known_byte(&self, place: Pointer) -> Option<(Byte, bool)> {
        let initial = || match place.object {
            ObjectId::Global(name) => {
                Some((self.initializers.get(&name)?.byte(place.offset), true))
            }
            _ => None,
        };
        self.input.memory.get(&place).map(|&byte| (byte, false)).or_else(initial)
    }

    /// Replaces each [`Byte::Input`] among the cells of one `leaf` by what the input holds there.
    pub(crate) fn fill_in(&mut self, cells: &mut [Cell], leaf: Leaf, hint: Hint<'_>) {
        let (size, mut chosen) = (cells.len(), None);
        for (index, cell) in cells.iter_mut().enumerate() {
            let Byte::Input(place) = cell.byte else { continue };
            if let Some((byte, is_initializer)) = self.known_byte(place) {
                cell.byte = if matches!(byte, Byte::Input(_)) { Byte::Unknown } else { byte };
                if is_initializer {
                    cell.taint.remove(Taint::CALLERS);
                }
                continue;
            }
            let scalar = chosen.get_or_insert_with(|| {
                let neighbour = match self.input.memory.get(&place.plus(-1)) {
                    Some(&Byte::Pointer(pointer, _)) => Some(pointer),
                    _ => None,
                };
                self.make_up(leaf, hint, neighbour)
            });
            cell.byte =
                Byte::of(scalar, size, self.is_big_endian()).nth(index).unwrap_or(Byte::Bits(0));
            self.input.memory.insert(place, cell.byte);
        }
    }

    /// The byte without what a [`Byte::Input`] leaves to be made up.
    pub(crate) fn filled(&mut self, mut cell: Cell) -> Cell {
        if matches!(cell.byte, Byte::Input(_)) {
            let hint = Hint { promises: &Promises::default(), is_often_zero: false };
            self.fill_in(std::slice::from_mut(&mut cell), Leaf::int(8), hint);
        }
        cell
    }

    /// `None` for a local object, whose address the machine keeps.
    pub(crate) fn address(&mut self, pointer: Pointer) -> Option<u64> {
        let start = match pointer.object {
            ObjectId::Null | ObjectId::Absolute(_) => 0,
            ObjectId::Input(index) => self.input.objects.get(index as usize)?.address,
            ObjectId::Global(name) => self.global_address(name)?,
            ObjectId::Local(_) | ObjectId::Label(_) => return None,
        };
        Some(start.wrapping_add_signed(pointer.offset))
    }
}
