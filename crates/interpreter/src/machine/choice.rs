//! Where the language lets a function choose: `undef`, `freeze`, and branches on what they give.
//!
//! The function after picks one value. The function before keeps the bits open, and is run again
//! for each way that a branch on them can go. If few bits are open it can also be run once for
//! each of their values, which is exact where known bits are not.

use ir::{Flags, Inst, InstData, Opcode};

use super::Machine;
use crate::arithmetic::float::{self, class};
use crate::bits::Bits;
use crate::datum::{Datum, Lanes};
use crate::shape::Leaf;
use crate::stop::{Result, Stop};
use crate::taint::Taint;
use crate::value::Scalar;
use crate::verdict::{Side, Undefined};

/// A size or a condition with more open bits than this ends the run.
const MAX_FORKED_BITS: u32 = 3;
/// One value with more open bits than this stays open even while enumerating.
const MAX_ENUMERATED_BITS: u32 = 16;

/// A depth-first walk over the choices of the function before, one run for each leaf.
#[derive(Default)]
pub(crate) struct Forks {
    /// The way taken at each fork of the current run, and how many ways there are.
    ways: Vec<(u32, u32)>,
    position: usize,
    is_enumerating: bool,
}

impl Forks {
    pub(crate) fn new(is_enumerating: bool) -> Self {
        Self { is_enumerating, ..Self::default() }
    }

    pub(super) fn is_enumerating(&self) -> bool {
        self.is_enumerating
    }

    pub(crate) fn has_forked(&self) -> bool {
        !self.ways.is_empty()
    }

    pub(super) fn fork(&mut self, count: u32) -> u32 {
        if self.position == self.ways.len() {
            self.ways.push((0, count));
        }
        self.position += 1;
        self.ways[self.position - 1].0.min(count - 1)
    }

    /// Prepares the next run, unless all have been made.
    pub(crate) fn advance(&mut self) -> bool {
        self.position = 0;
        while let Some((way, count)) = self.ways.pop() {
            if way + 1 < count {
                self.ways.push((way + 1, count));
                return true;
            }
        }
        false
    }
}

impl Machine<'_, '_> {
    /// An operand that is about to be computed with. It is no pointer afterwards.
    #[inline]
    pub(super) fn number(&mut self, scalar: &Scalar, leaf: Leaf) -> Scalar {
        match scalar {
            Scalar::Bits(_) | Scalar::Poison | Scalar::Unknown => scalar.clone(),
            Scalar::Pointer(pointer) => self.address_bits(*pointer, leaf.width),
            Scalar::Undef if self.side == Side::After => Scalar::Bits(self.pick(leaf.width)),
            Scalar::Undef => {
                self.taint |= Taint::UNDEF;
                self.open(scalar, leaf.width)
            }
            Scalar::Partial(_) if self.taint.contains(Taint::UNDEF) => {
                self.open(scalar, leaf.width)
            }
            Scalar::Partial(_) => scalar.clone(),
        }
    }

    /// What the function after takes for bits that it may choose.
    pub(super) fn pick(&mut self, width: u32) -> Bits {
        match self.world.input.seed / 8 % 4 {
            0 => Bits::zero(width),
            1 => Bits::ones(width),
            2 => Bits::from_i64(width, self.random.i64(-1..3)),
            _ => Bits::from_i64(width, self.random.i64(..)),
        }
    }

    /// A value that the function before may choose: one of them, if they are being enumerated.
    fn open(&mut self, scalar: &Scalar, width: u32) -> Scalar {
        let (bits, unknown) = scalar.known_bits(width);
        let count = unknown.count_ones();
        self.log.open_bits = self.log.open_bits.saturating_add(count);
        if self.forks.is_enumerating && count <= MAX_ENUMERATED_BITS {
            return Scalar::Bits(bits.or(&unknown.deposit(self.forks.fork(1 << count).into())));
        }
        scalar.clone()
    }

    pub(super) fn freeze(&mut self, datum: &Datum) -> Result<Lanes> {
        let shape = self.program.shape(datum.ty)?;
        let is_from_undef = self.taint.contains(Taint::UNDEF);
        self.taint.remove(Taint::UNDEF);
        Lanes::build(shape.leaves.len(), |index| {
            let (leaf, lane) = (shape.leaves[index], datum.lanes.lane(index));
            Ok(match (lane, self.side) {
                (Scalar::Bits(_) | Scalar::Pointer(_), _) | (Scalar::Unknown, Side::After) => {
                    lane.clone()
                }
                (Scalar::Partial(_), _) if !is_from_undef => lane.clone(),
                (Scalar::Partial(_), _) => self.open(lane, leaf.width),
                (_, Side::After) if leaf.ty.is_pointer() => Scalar::NULL,
                (_, Side::After) => Scalar::Bits(self.pick(leaf.width)),
                (_, Side::Before) if leaf.ty.is_pointer() => Scalar::any(leaf.width),
                (_, Side::Before) => self.open(&Scalar::any(leaf.width), leaf.width),
            })
        })
    }

    /// An integer that decides what happens next, such as a condition or a length.
    pub(super) fn concrete(&mut self, datum: &Datum) -> Result<Bits> {
        let scalar = match datum.scalar() {
            Scalar::Pointer(pointer) => &self.address_bits(*pointer, self.leaf(datum.ty)?.width),
            scalar => scalar,
        };
        self.log.control |= (datum.taint | self.taint & Taint::ADDRESS) - Taint::UNDEF;
        match scalar {
            Scalar::Poison => Err(Undefined::BranchOnPoison.into()),
            Scalar::Undef => Err(Undefined::BranchOnUndef.into()),
            _ if datum.taint.contains(Taint::UNDEF) => {
                Err(Stop::undecided("may branch on `undef`"))
            }
            Scalar::Bits(bits) => Ok(bits.clone()),
            Scalar::Partial(known) if known.unknown.count_ones() <= MAX_FORKED_BITS => {
                let way = self.forks.fork(1 << known.unknown.count_ones());
                Ok(known.bits.or(&known.unknown.deposit(way.into())))
            }
            Scalar::Partial(_) | Scalar::Pointer(_) | Scalar::Unknown => {
                Err(Stop::undecided("lets an unspecified value decide a branch or a size"))
            }
        }
    }

    /// An `undef` cannot be compared with single values, so it picks one while those are enumerated.
    pub(super) fn pick_returned_undef(&mut self, result: &mut Datum) -> Result<()> {
        if self.side == Side::After && self.forks.is_enumerating {
            let shape = self.program.shape(result.ty)?;
            result.lanes =
                Lanes::build(shape.leaves.len(), |index| match result.lanes.lane(index) {
                    Scalar::Undef => Ok(Scalar::Bits(self.pick(shape.leaves[index].width))),
                    lane => Ok(lane.clone()),
                })?;
        }
        Ok(())
    }

    /// Whether the input has choices for the function that is running.
    #[inline]
    pub(super) fn has_choices(&self) -> bool {
        !self.world.input.choices.is_empty()
            && self.side == Side::After
            && self.activations.len() == 1
    }

    /// Replaces the lanes of `datum` for which `is_free` accepts what the input chooses at a site.
    fn apply_choice(
        &mut self,
        site: (Inst, Option<usize>),
        datum: &mut Datum,
        is_free: impl Fn(usize, &Scalar, &Scalar) -> bool,
    ) {
        let count = self.choice_counts.entry(site).or_default();
        *count += 1;
        let choices = self.world.input.choices.iter().filter(|it| (it.inst, it.operand) == site);
        let (Some(choice), Ok(shape)) = (choices.take(*count).last(), self.program.shape(datum.ty))
        else {
            return;
        };
        let lane = |(index, lane): (usize, &Scalar)| {
            let fits = |chosen: &&Scalar| match chosen {
                Scalar::Bits(bits) => {
                    shape.leaves.get(index).is_some_and(|it| it.width == bits.width())
                }
                _ => chosen.is_concrete(),
            };
            choice
                .lanes
                .get(index)
                .filter(|it| fits(it) && is_free(index, lane, it))
                .unwrap_or(lane)
                .clone()
        };
        datum.lanes = datum.lanes.iter().enumerate().map(lane).collect::<Vec<_>>().into();
    }

    pub(super) fn choose_operand(&mut self, inst: Inst, index: usize, datum: &mut Datum) {
        self.apply_choice((inst, Some(index)), datum, |_, lane, _| *lane == Scalar::Undef);
    }

    pub(super) fn choose_result(
        &mut self,
        inst: Inst,
        data: &InstData,
        operands: &[Datum],
        result: &mut Datum,
    ) {
        let (format, has_made_nan) = (data.ty.scalar().float_type(), self.has_made_nan);
        let is_of = |scalar: &Scalar, classes: u32| {
            format
                .zip(scalar.bits())
                .is_some_and(|(it, bits)| float::class_of(it, bits) & classes != 0)
        };
        self.apply_choice((inst, None), result, |index, lane, chosen| match data.opcode {
            Opcode::Freeze => {
                matches!(operands, [frozen] if matches!(frozen.lanes.lane(index), Scalar::Undef | Scalar::Poison))
            }
            Opcode::Load => *lane == Scalar::Undef,
            _ if has_made_nan && is_of(lane, class::NAN) => is_of(chosen, class::QUIET),
            _ => {
                data.flags.contains(Flags::NSZ)
                    && is_of(lane, class::ZERO)
                    && is_of(chosen, class::ZERO)
            }
        });
    }
}
