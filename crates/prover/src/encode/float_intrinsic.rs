//! The intrinsics on floats whose results IEEE-754 fixes.

use ir::{Flags, Intrinsic, Type};

use super::float::{Float, format_of};
use super::{Encoder, Lane, Origin};
use crate::Unknown;
use crate::term::{FloatOp, Rounding};

impl<'g> Encoder<'_, 'g> {
    /// The result for one lane of type `ty`. `None` if `intrinsic` is of another kind.
    pub(super) fn float_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        flags: Flags,
        ty: Type,
        lanes: &[Lane<'g>],
    ) -> Result<Option<Lane<'g>>, Unknown> {
        use Intrinsic as I;
        let (format, never) = (format_of(ty)?, self.graph.truth(false));
        let floats: Vec<_> = lanes.iter().map(|lane| Float { bits: lane.bits, format }).collect();
        if let (I::IsFpclass, &[x, mask]) = (intrinsic, lanes) {
            let float = Float { bits: x.bits, format };
            return Ok(mask.bits.as_u64().map(|mask| Lane::new(float.is_in(mask), x.poison)));
        }
        if !matches!(intrinsic, I::Fabs | I::Copysign) {
            self.need_default_environment()?;
        }
        let result = match (intrinsic, rounding_of(intrinsic), floats.as_slice()) {
            (I::Fabs, _, &[x]) => x.abs(),
            (I::Copysign, _, &[x, y]) => x.with_sign(self.any_zero(y, flags).sign()),
            (I::Sqrt, _, &[x]) => {
                let root = self.solve(FloatOp::SquareRoot(format), format, &[x]).abs();
                let bits = (x.is_zero() | x.is_infinite()).select(x.bits, root.bits);
                self.arithmetic(
                    "sqrt",
                    flags,
                    &[x],
                    x.sign() & !x.is_zero(),
                    Float { bits, format },
                )
            }
            (_, Some(rounding), &[x]) => {
                let whole = self.solve(FloatOp::RoundToIntegral(format, rounding), format, &[x]);
                self.arithmetic(intrinsic.name(), flags, &[x], never, whole.with_sign(x.sign()))
            }
            (I::Fma, _, &[x, y, z]) => self.fused([x, y, z], flags),
            (I::Fmuladd, _, &[x, y, z]) => {
                let (product, fused) = (self.multiply(x, y, flags), self.fused([x, y, z], flags));
                let apart = self.add(product, z, flags);
                Float {
                    bits: self.choose_result(1, Origin::Either).select(apart.bits, fused.bits),
                    format,
                }
            }
            (
                I::Minimum | I::Maximum | I::Minnum | I::Maxnum | I::Minimumnum | I::Maximumnum,
                _,
                &[x, y],
            ) => self.extremum(intrinsic, x, y),
            _ => return Ok(None),
        };
        let broken =
            lanes.iter().zip(&floats).map(|(lane, float)| lane.poison | float.breaks(flags));
        Ok(Some(self.float_result(result, self.graph.any(broken), flags)))
    }

    fn fused(&mut self, operands: [Float<'g>; 3], flags: Flags) -> Float<'g> {
        let [x, y, z] = operands;
        let number = self.solve(FloatOp::FusedMultiplyAdd(x.format), x.format, &operands);
        let is_invalid = (x.is_zero() & y.is_infinite()) | (x.is_infinite() & y.is_zero());
        let cancels = (x.is_infinite() | y.is_infinite())
            & z.is_infinite()
            & (x.sign() ^ y.sign() ^ z.sign());
        self.arithmetic("fma", flags, &operands, is_invalid | cancels, number)
    }

    fn extremum(&self, intrinsic: Intrinsic, x: Float<'g>, y: Float<'g>) -> Float<'g> {
        use Intrinsic as I;
        let (x, y) = if x.bits.shape() <= y.bits.shape() { (x, y) } else { (y, x) };
        let is_minimum = matches!(intrinsic, I::Minimum | I::Minnum | I::Minimumnum);
        let takes_x = if is_minimum { x.precedes(y) } else { y.precedes(x) };
        let is_nan = match intrinsic {
            I::Minimum | I::Maximum => x.is_nan() | y.is_nan(),
            // A signaling NaN gives a NaN, unless it is taken for a quiet one.
            I::Minnum | I::Maxnum => {
                let signals =
                    (x.is_signaling() | y.is_signaling()) & self.choose_result(1, Origin::Either);
                signals | (x.is_nan() & y.is_nan())
            }
            _ => x.is_nan() & y.is_nan(),
        };
        let number = (y.is_nan() | (!x.is_nan() & takes_x)).select(x.bits, y.bits);
        Float { bits: is_nan.select(self.any_nan(x.format, &[x, y]), number), ..x }
    }
}

fn rounding_of(intrinsic: Intrinsic) -> Option<Rounding> {
    match intrinsic {
        Intrinsic::Floor => Some(Rounding::Down),
        Intrinsic::Ceil => Some(Rounding::Up),
        Intrinsic::Trunc => Some(Rounding::TowardZero),
        Intrinsic::Round => Some(Rounding::NearestAway),
        Intrinsic::Roundeven | Intrinsic::Rint | Intrinsic::Nearbyint => {
            Some(Rounding::NearestEven)
        }
        _ => None,
    }
}
