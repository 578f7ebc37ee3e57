//! Floating-point operations under their fast-math flags.
//!
//! `nnan` and `ninf` give poison, and `nsz` leaves the sign of a zero open. The other flags allow
//! results that cannot be listed, so the operation is done exactly and its result is tainted.

use std::hash::Hash;

use ir::{Flags, FloatType, Predicate, Type};

use super::Machine;
use crate::arithmetic::float::{self, NanRule, Operation, class};
use crate::bits::Bits;
use crate::datum::{Datum, Lanes};
use crate::shape::Leaf;
use crate::stop::Result;
use crate::taint::Taint;
use crate::value::Scalar;
use crate::verdict::Side;

const POISONING: Flags = Flags::NNAN.union(Flags::NINF);
const LOOSENING: Flags = Flags::FAST.difference(POISONING).difference(Flags::NSZ);
/// An operand with more open bits than this, other than a NaN, gives an unknown result.
const MAX_OPEN_BITS: u32 = 2;

/// The values that an operand may have, as far as arithmetic can tell them apart.
fn candidates(format: FloatType, scalar: &Scalar) -> Option<Vec<Bits>> {
    let (bits, unknown) = scalar.known_bits(format.bits());
    let is_nan = || float::class_of(format, &bits) == class::QUIET;
    match unknown.count_ones() {
        count @ ..=MAX_OPEN_BITS => {
            Some((0..1 << count).map(|it| bits.or(&unknown.deposit(it))).collect())
        }
        _ => is_nan().then(|| vec![bits.clone()]),
    }
}

impl Machine<'_, '_> {
    /// An operation from up to three floats to a float.
    pub(super) fn float(
        &mut self,
        operation: Operation,
        flags: Flags,
        from: Leaf,
        to: Leaf,
        operands: &[Scalar],
    ) -> Scalar {
        let (Some(source), Some(format)) = (from.ty.float_type(), to.ty.float_type()) else {
            return Scalar::Unknown;
        };
        if matches!((operation, operands), (Operation::Neg, [Scalar::Undef])) && flags.is_empty() {
            return Scalar::Undef;
        }
        let has_undef = self.side == Side::Before && operands.contains(&Scalar::Undef);
        let operands: Vec<_> = operands.iter().map(|it| self.number(it, from)).collect();
        let is_inexact = matches!(operation, Operation::MulAdd | Operation::Inexact(..))
            || [source, format].contains(&FloatType::PpcFp128);
        if let Some(poison) = self.screen(operation.key(), flags, is_inexact, source, &operands) {
            return poison;
        }
        // LLVM folds some operations on `undef` to `undef`, though they cannot give every value.
        if has_undef && !operation.is_bitwise() && !self.forks.is_enumerating() {
            return Scalar::Undef;
        }
        let result = match operation {
            _ if operation.is_bitwise() && source != FloatType::PpcFp128 => {
                let mut operands = operands;
                if let (Operation::CopySign, [_, sign], Side::Before) =
                    (operation, &mut *operands, self.side)
                {
                    *sign = self.loosen_zero(flags, source, sign.clone());
                }
                let [(a, a_unknown), (b, b_unknown)] = [operands.first(), operands.last()]
                    .map(|it| it.unwrap_or(&Scalar::Unknown).known_bits(from.width));
                let mask = if matches!(operation, Operation::Neg) {
                    Operation::CopySign
                } else {
                    operation
                };
                let unknown = mask.apply(source, format, [&a_unknown, &b_unknown, &b_unknown]);
                Scalar::partial(&operation.apply(source, format, [&a, &b, &b]), unknown)
            }
            _ => self.float_on_candidates(operation, flags, [source, format], &operands),
        };
        let result = self
            .screen((), flags & POISONING, false, format, std::slice::from_ref(&result))
            .unwrap_or(result);
        self.loosen_zero(flags, format, result)
    }

    fn float_on_candidates(
        &mut self,
        operation: Operation,
        flags: Flags,
        [source, format]: [FloatType; 2],
        operands: &[Scalar],
    ) -> Scalar {
        let mut lists = Vec::new();
        for operand in operands {
            let operand = match self.side {
                Side::Before => self.loosen_zero(flags, source, operand.clone()),
                Side::After => operand.clone(),
            };
            let Some(list) = candidates(source, &operand) else {
                return if flags.intersects(POISONING) {
                    Scalar::Unknown
                } else {
                    Scalar::any(format.bits())
                };
            };
            lists.push(list);
        }
        let mut result: Option<Scalar> = None;
        for mut combination in 0..lists.iter().map(Vec::len).product() {
            let chosen = lists.iter().map(|list| {
                let bits = &list[combination % list.len()];
                combination /= list.len();
                bits
            });
            let chosen: Vec<_> = chosen.collect();
            let operands = [0, 1, 2].map(|index| chosen[index.min(chosen.len() - 1)]);
            let one = self.float_on_bits(operation, [source, format], operands);
            result = Some(result.map_or(one.clone(), |known| known.join(&one)));
        }
        result.unwrap_or(Scalar::Unknown)
    }

    fn float_on_bits(
        &mut self,
        operation: Operation,
        [source, format]: [FloatType; 2],
        operands: [&Bits; 3],
    ) -> Scalar {
        let classes = operands.map(|bits| float::class_of(source, bits));
        if classes.contains(&class::SIGNALING) {
            self.taint_result(Taint::GUESS, "what becomes of a signaling NaN");
        }
        let bits = operation.apply(source, format, operands);
        let are_zeros = classes.iter().all(|it| it & class::ZERO != 0);
        if matches!(operation, Operation::Extreme(_, NanRule::IgnoreWithEitherZero))
            && are_zeros
            && self.side == Side::Before
        {
            let [left, right, _] = operands;
            return Scalar::Bits(left.clone()).join(&Scalar::Bits(right.clone()));
        }
        if float::class_of(format, &bits) & class::NAN == 0 {
            return Scalar::Bits(bits);
        }
        // The sign and the payload of a NaN are up to the target.
        let nan = float::quiet_nan(format);
        self.has_made_nan = true;
        match self.side {
            Side::Before => Scalar::partial(&nan, nan.not()),
            Side::After => Scalar::Bits(self.with_picked_sign(format, &nan)),
        }
    }

    fn with_picked_sign(&mut self, format: FloatType, bits: &Bits) -> Bits {
        if self.pick(1).is_zero() { bits.clone() } else { bits.xor(&float::sign_bit(format)) }
    }

    /// Under `nsz` a zero may have either sign.
    fn loosen_zero(&mut self, flags: Flags, format: FloatType, scalar: Scalar) -> Scalar {
        match &scalar {
            Scalar::Bits(bits)
                if flags.contains(Flags::NSZ)
                    && float::class_of(format, bits) & class::ZERO != 0 =>
            {
                match self.side {
                    Side::Before => Scalar::partial(bits, float::sign_bit(format)),
                    // Passes move `nsz` to nearby operations more freely than the reference allows.
                    Side::After if flags.intersects(LOOSENING) => scalar,
                    Side::After => Scalar::Bits(self.with_picked_sign(format, bits)),
                }
            }
            _ => scalar,
        }
    }

    /// What `test` says of all values that the operands may have.
    fn test_floats<const N: usize>(
        &mut self,
        flags: Flags,
        key: impl Hash,
        leaf: Leaf,
        operands: [&Scalar; N],
        test: impl Fn(FloatType, &Bits, &Bits) -> bool,
    ) -> Scalar {
        let Some(format) = leaf.ty.float_type() else { return Scalar::Unknown };
        let has_undef = self.side == Side::Before && operands.contains(&&Scalar::Undef);
        let operands = operands.map(|operand| self.number(operand, leaf));
        if let Some(poison) = self.screen(key, flags, false, format, &operands) {
            return poison;
        }
        let [Some(left), Some(right)] =
            [0, N - 1].map(|index| candidates(format, &operands[index]))
        else {
            return if has_undef { Scalar::Undef } else { Scalar::any(1) };
        };
        let mut truths = left.iter().flat_map(|a| right.iter().map(|b| test(format, a, b)));
        let first = truths.next().unwrap_or(false);
        if truths.all(|truth| truth == first) { first.into() } else { Scalar::any(1) }
    }

    pub(super) fn compare_floats(
        &mut self,
        predicate: Predicate,
        flags: Flags,
        leaf: Leaf,
        operands: [&Scalar; 2],
    ) -> Scalar {
        self.test_floats(flags, "fcmp", leaf, operands, |format, a, b| {
            predicate.holds(float::order(format, a, b))
        })
    }

    pub(super) fn is_of_class(&mut self, leaf: Leaf, operand: &Scalar, classes: u32) -> Scalar {
        self.test_floats(Flags::empty(), (), leaf, [operand], |format, a, _| {
            float::class_of(format, a) & classes != 0
        })
    }

    pub(super) fn float_to_integer(
        &mut self,
        is_signed: bool,
        saturates: bool,
        from: Leaf,
        to: Leaf,
        operand: &Scalar,
    ) -> Scalar {
        let Some(format) = from.ty.float_type() else { return Scalar::Unknown };
        let operand = [self.number(operand, from)];
        if let Some(poison) = self.screen((), Flags::empty(), false, format, &operand) {
            return poison;
        }
        let convert = |bits: Bits| match float::to_integer(format, &bits, is_signed, to.width) {
            (_, true) if !saturates => Scalar::Poison,
            (integer, _) => Scalar::Bits(integer),
        };
        let results = candidates(format, &operand[0]).into_iter().flatten().map(convert);
        results.reduce(|one, other| one.join(&other)).unwrap_or(Scalar::Unknown)
    }

    pub(super) fn integer_to_float(
        &mut self,
        is_signed: bool,
        flags: Flags,
        from: Leaf,
        to: Leaf,
        operand: &Scalar,
    ) -> Scalar {
        match (self.number(operand, from), to.ty.float_type()) {
            (Scalar::Bits(bits), _) if flags.contains(Flags::NNEG) && bits.is_negative() => {
                Scalar::Poison
            }
            (Scalar::Bits(bits), Some(format)) => {
                Scalar::Bits(float::from_integer(format, &bits, is_signed))
            }
            (Scalar::Poison, _) => Scalar::Poison,
            (Scalar::Partial(_) | Scalar::Undef, _) if flags.is_empty() => Scalar::any(to.width),
            _ => Scalar::Unknown,
        }
    }

    /// Applies the flags of a `phi`, `select` or call to its result.
    #[inline]
    pub(super) fn apply_float_flags(&mut self, flags: Flags, datum: &mut Datum) -> Result<()> {
        if !flags.intersects(Flags::FAST) {
            return Ok(());
        }
        let (shape, outer) = (self.program.shape(datum.ty)?, std::mem::take(&mut self.taint));
        datum.lanes = Lanes::build(shape.leaves.len(), |index| {
            let lane = datum.lanes.lane(index).clone();
            let Some(format) = shape.leaves[index].ty.float_type() else { return Ok(lane) };
            let lane =
                self.screen((), flags, false, format, std::slice::from_ref(&lane)).unwrap_or(lane);
            Ok(self.loosen_zero(flags, format, lane))
        })?;
        datum.taint |= std::mem::replace(&mut self.taint, outer);
        Ok(())
    }

    /// Taints the result for what the flags allow, and gives the poison that they make of `values`.
    fn screen(
        &mut self,
        operation: impl Hash,
        flags: Flags,
        is_inexact: bool,
        format: FloatType,
        values: &[Scalar],
    ) -> Option<Scalar> {
        if let Some(poison) = Scalar::poison_among(values) {
            return Some(poison);
        }
        if is_inexact || flags.intersects(LOOSENING) {
            let source = if is_inexact {
                "rounding that is up to the target"
            } else {
                "rounding that fast-math allows"
            };
            self.taint_result(Taint::ROUNDING, source);
            self.log.rounded.add((operation, values));
        }
        if self.environment.has_fast_math {
            self.taint_result(Taint::GUESS, "the fast-math attributes of a function");
        }
        let is_subnormal = |it: &Scalar| {
            it.bits().is_some_and(|it| float::class_of(format, it) & class::SUBNORMAL != 0)
        };
        if self.environment.flushes_subnormals && values.iter().any(is_subnormal) {
            self.taint_result(Taint::GUESS, "whether subnormal numbers are flushed to zero");
        }
        if !flags.intersects(POISONING) {
            return None;
        }
        if values.iter().any(|value| self.breaks_flags(flags, Type::float(format), value)) {
            return Some(Scalar::Poison);
        }
        // An `undef` may be taken for the NaN or the infinity that is ruled out.
        match values.iter().find(|it| candidates(format, it).is_none())? {
            Scalar::Undef if self.side == Side::Before => Some(Scalar::Poison),
            Scalar::Undef => None,
            _ => Some(Scalar::Unknown),
        }
    }

    /// Whether the value may be a NaN or an infinity that `flags` rule out.
    pub(super) fn breaks_flags(&self, flags: Flags, ty: Type, value: &Scalar) -> bool {
        let forbid = |flag, classes| if flags.contains(flag) { classes } else { 0 };
        let forbidden = forbid(Flags::NNAN, class::NAN) | forbid(Flags::NINF, class::INFINITE);
        forbidden != 0
            && ty.scalar().float_type().is_some_and(|format| {
                let mut values = candidates(format, value).into_iter().flatten();
                values.any(|bits| float::class_of(format, &bits) & forbidden != 0)
            })
    }
}
