//! Seeded numbers that tend to matter: the function's own constants, and boundaries.

use fastrand::Rng;
use ir::{FloatType, Function, ValueKind};

use crate::arithmetic::float;
use crate::bits::Bits;
use crate::program::Promises;
use crate::shape::Leaf;
use crate::value::Scalar;

/// How often a value is drawn again to keep its promises.
const ATTEMPTS: usize = 24;

const SPECIAL_FLOATS: [f64; 14] = [
    0.0,
    0.0,
    1.0,
    0.5,
    f64::INFINITY,
    f64::NAN,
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
pub(crate) enum Style {
    Positive,
    /// Mostly zeros, which end loops and skip the rare cases of callees.
    Sparse,
    Small,
    Mixed,
    Extreme,
}

impl Style {
    const BY_SEED: [Self; 8] = {
        use Style::*;
        [Positive, Small, Sparse, Mixed, Extreme, Small, Mixed, Extreme]
    };

    pub(crate) fn of_seed(seed: u64) -> Self {
        Self::BY_SEED[(seed % 8) as usize]
    }

    /// A seed near `seed` that has this style.
    pub(crate) fn seed(self, seed: u64) -> u64 {
        seed & !7 | Self::BY_SEED.iter().position(|&style| style == self).unwrap_or(0) as u64
    }
}

impl Sampler {
    pub(crate) fn learn_constants(&mut self, function: &Function) {
        for value in function.values() {
            match (function.kind(value), function.type_of(value).float_type()) {
                (&ValueKind::Int(int), _) => self.integers.push(int),
                (&ValueKind::Float(bits), Some(format)) => {
                    self.floats.push(float::to_f64(format, &Bits::new(format.bits(), bits)));
                }
                _ => {}
            }
        }
    }

    /// An integer or a float that keeps `promises`, if one turns up.
    pub(crate) fn number(
        &self,
        random: &mut Rng,
        style: Style,
        leaf: Leaf,
        promises: &Promises,
    ) -> Scalar {
        let mut scalar = self.any_number(random, style, leaf);
        for _ in 0..ATTEMPTS {
            if promises.admit_number(leaf, &scalar) != Some(false) {
                break;
            }
            scalar = match pick(random, &promises.ranges.concat()) {
                Some((low, high)) => {
                    let (bound, by) = [(&low, 0), (&low, random.i64(1..9)), (&high, -1)]
                        [random.u32(..3) as usize];
                    Scalar::Bits(
                        bound.resize_signed(leaf.width).add(&Bits::from_i64(leaf.width, by)),
                    )
                }
                None => self.any_number(random, Style::Extreme, leaf),
            };
        }
        scalar
    }

    fn any_number(&self, random: &mut Rng, style: Style, leaf: Leaf) -> Scalar {
        let source = match style {
            Style::Positive => 0,
            Style::Sparse if random.u32(..4) > 0 => return Scalar::int(leaf.width, 0),
            Style::Sparse => 1,
            Style::Small => random.u32(1..4),
            Style::Mixed => random.u32(1..8),
            Style::Extreme => [4, 5, 5, 5, 6, 7][random.u32(..6) as usize],
        };
        Scalar::Bits(match leaf.ty.float_type() {
            Some(format) => self.float(random, source, format),
            None => self.integer(random, source, leaf.width),
        })
    }

    fn integer(&self, random: &mut Rng, source: u32, width: u32) -> Bits {
        let nudge = Bits::from_i64(width, [0, 0, 1, -1][random.u32(..4) as usize]);
        let small = match source {
            _ if width == 1 => random.bool().into(),
            0 => random.i64(1..16),
            1 => random.i64(0..3),
            2 => random.i64(-4..16),
            3 | 4 => {
                return Bits::from_i64(width, pick(random, &self.integers).unwrap_or(0))
                    .add(&nudge);
            }
            5 => {
                let bit =
                    [width, width - 1, width - 1, random.u32(..width)][random.u32(..4) as usize];
                return Bits::new(width, 1).shl(bit).add(&nudge);
            }
            6 => random.i64(-1000..1000),
            _ => {
                let bytes: Vec<_> = (0..width.div_ceil(8)).map(|_| random.u8(..)).collect();
                return Bits::from_le_bytes(width, &bytes);
            }
        };
        Bits::from_i64(width, small)
    }

    fn float(&self, random: &mut Rng, source: u32, format: FloatType) -> Bits {
        let magnitude = match source {
            0 => return float::from_f64(format, random.i32(1..16).into()),
            1 => return float::from_f64(format, random.i32(0..2).into()),
            2 => return float::from_f64(format, f64::from(random.i32(-16..64)) / 4.0),
            3 | 4 => {
                let factor = [1.0, 1.0, 1.5, 0.5, 2.5, -1.0][random.u32(..6) as usize];
                return float::from_f64(format, pick(random, &self.floats).unwrap_or(0.0) * factor);
            }
            5 => pick(random, &SPECIAL_FLOATS).unwrap_or(0.0),
            6 => random.f64() * 1000.0,
            _ => random.f64() * 2f64.powi(random.i32(-40..70)),
        };
        float::from_f64(format, magnitude.copysign(if random.bool() { 1.0 } else { -1.0 }))
    }
}

/// The same on hosts of any word size.
pub(crate) fn pick<T: Clone>(random: &mut Rng, choices: &[T]) -> Option<T> {
    (!choices.is_empty()).then(|| choices[random.u32(..choices.len() as u32) as usize].clone())
}
