//! Seeded numbers that tend to matter: the function's own constants, and boundaries.

use fastrand::Rng;
use ir::{Function, ValueKind};

use crate::arithmetic::float::Format;
use crate::contract::Promises;
use crate::shape::Leaf;
use crate::value::{Scalar, mask};

/// How often a value is drawn again to keep its promises.
const ATTEMPTS: usize = 24;

const SPECIAL_FLOATS: [f64; 12] = [
    0.0,
    1.0,
    0.5,
    f64::INFINITY,
    f64::NAN,
    f64::MAX,
    f64::MIN_POSITIVE,
    f32::MAX as f64,
    1e-40,
    1e-310,
    65504.0,
    2_147_483_648.0,
];

#[derive(Default)]
pub(crate) struct Sampler {
    integers: Vec<i64>,
    floats: Vec<f64>,
}

/// How one input's values are drawn. Mild ones keep loops short and clear of overflow, and are
/// the easiest to read in a finding.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Temper {
    Positive,
    Small,
    Mixed,
    Extreme,
}

impl Temper {
    pub(crate) fn of_input(index: u32) -> Self {
        use Temper::*;
        [Positive, Small, Positive, Mixed, Small, Mixed, Extreme, Mixed][index as usize % 8]
    }
}

impl Sampler {
    pub(crate) fn learn_constants(&mut self, function: &Function) {
        for value in function.values() {
            match (function.kind(value), function.type_of(value).float_type()) {
                (&ValueKind::Int(int), _) => self.integers.push(int),
                (&ValueKind::Float(bits), Some(format)) => self.floats.push(format.decode(bits)),
                _ => {}
            }
        }
    }

    /// An integer or a float that keeps `promises`, if one turns up.
    pub(crate) fn number(
        &self,
        random: &mut Rng,
        temper: Temper,
        leaf: Leaf,
        promises: &Promises,
    ) -> Scalar {
        let mut scalar = self.any_number(random, temper, leaf);
        for _ in 0..ATTEMPTS {
            if promises.admit(leaf, scalar) != Some(false) {
                break;
            }
            scalar = match random.choice(promises.ranges.concat()) {
                Some((low, high)) => {
                    let near = [low, low.wrapping_add(random.i64(1..9)), high.wrapping_sub(1)];
                    Scalar::wrapping(near[random.u32(..3) as usize] as u128, leaf.width)
                }
                None => self.any_number(random, Temper::Extreme, leaf),
            };
        }
        scalar
    }

    fn any_number(&self, random: &mut Rng, temper: Temper, leaf: Leaf) -> Scalar {
        let source = match temper {
            Temper::Positive => 0,
            Temper::Small => random.u32(1..4),
            Temper::Mixed => random.u32(1..8),
            Temper::Extreme => random.u32(4..8),
        };
        match Format::of(leaf.ty) {
            Some(format) => format.constant(self.float(random, source)),
            None => Scalar::wrapping(self.integer(random, source, leaf.width) as u128, leaf.width),
        }
    }

    fn integer(&self, random: &mut Rng, source: u32, width: u32) -> i128 {
        let nudge = [0, 0, 1, -1][random.u32(..4) as usize];
        match source {
            _ if width == 1 => random.bool().into(),
            0 => random.i128(1..16),
            1 => random.i128(0..2),
            2 => random.i128(-4..16),
            3 | 4 => i128::from(pick(random, &self.integers).unwrap_or(0)) + nudge,
            5 => {
                let boundaries = [0, mask(width - 1), 1 << (width - 1), 1 << random.u32(..width)];
                (boundaries[random.u32(..4) as usize] as i128).wrapping_add(nudge)
            }
            6 => random.i128(-1000..1000),
            _ => random.i128(..),
        }
    }

    fn float(&self, random: &mut Rng, source: u32) -> f64 {
        let sign = if random.bool() { 1.0 } else { -1.0 };
        match source {
            0 => random.i32(1..16).into(),
            1 => random.i32(0..2).into(),
            2 => f64::from(random.i32(-16..64)) / 4.0,
            3 | 4 => {
                let factor = [1.0, 1.0, 1.5, 0.5, 2.5, -1.0][random.u32(..6) as usize];
                pick(random, &self.floats).unwrap_or(0.0) * factor
            }
            5 => sign * pick(random, &SPECIAL_FLOATS).unwrap_or(0.0),
            6 => sign * random.f64() * 1000.0,
            _ => sign * random.f64() * 2f64.powi(random.i32(-40..70)),
        }
    }
}

/// The same on hosts of any word size.
pub(crate) fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> Option<T> {
    (!choices.is_empty()).then(|| choices[random.u32(..choices.len() as u32) as usize])
}
