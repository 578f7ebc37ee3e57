//! Floating-point instructions. Classes, comparisons, signs and NaNs are encoded bit by bit; the
//! numbers that arithmetic gives are left to the solver as [`FloatOp`]s.

use std::hash::BuildHasher;

use ir::{Flags, FloatType, Opcode, Predicate, Type};
use rustc_hash::FxBuildHasher;

use super::instruction::Operation;
use super::{Encoder, Lane, Lanes, Origin, unsupported};
use crate::Unknown;
use crate::term::{FloatOp, Format, Op, Term};

/// The fast-math flags that allow a different number.
pub(super) const REWRITING: Flags =
    Flags::REASSOC.union(Flags::ARCP).union(Flags::CONTRACT).union(Flags::AFN);

#[derive(Clone, Copy)]
pub(super) struct Float<'g> {
    pub(super) bits: Term<'g>,
    pub(super) format: Format,
}

pub(super) fn format_of(ty: Type) -> Result<Format, Unknown> {
    match ty.float_type() {
        Some(FloatType::Half) => Ok(Format::Half),
        Some(FloatType::BFloat) => Ok(Format::BFloat),
        Some(FloatType::Float) => Ok(Format::Single),
        Some(FloatType::Double) => Ok(Format::Double),
        Some(FloatType::Fp128) => Ok(Format::Quad),
        Some(FloatType::X86Fp80 | FloatType::PpcFp128) | None => {
            unsupported(format!("arithmetic on `{ty}`"))
        }
    }
}

impl<'g> Float<'g> {
    pub(super) fn sign(self) -> Term<'g> {
        self.bits.sign()
    }

    fn magnitude(self) -> Term<'g> {
        self.bits.extract(0, self.bits.width() - 1)
    }

    pub(super) fn with_sign(self, sign: Term<'g>) -> Self {
        Self { bits: sign.concat(self.magnitude()), ..self }
    }

    pub(super) fn abs(self) -> Self {
        self.with_sign(self.bits.graph().truth(false))
    }

    fn exponent(self) -> Term<'g> {
        self.bits.extract(self.format.fraction_bits(), self.format.exponent_bits())
    }

    fn fraction(self) -> Term<'g> {
        self.bits.extract(0, self.format.fraction_bits())
    }

    pub(super) fn is_nan(self) -> Term<'g> {
        (!self.exponent()).is(0) & !self.fraction().is(0)
    }

    pub(super) fn is_signaling(self) -> Term<'g> {
        self.is_nan() & !self.fraction().sign()
    }

    pub(super) fn is_infinite(self) -> Term<'g> {
        (!self.exponent()).is(0) & self.fraction().is(0)
    }

    pub(super) fn is_zero(self) -> Term<'g> {
        self.magnitude().is(0)
    }

    fn is_one(self) -> Term<'g> {
        self.magnitude().equals(self.magnitude().like(self.format.one()))
    }

    /// `mask` is that of `llvm.is.fpclass`.
    pub(super) fn is_in(self, mask: u64) -> Term<'g> {
        let (small, large) = (self.exponent().is(0), (!self.exponent()).is(0));
        let sizes = [self.is_infinite(), !small & !large, small & !self.is_zero(), self.is_zero()];
        let nans = [self.is_signaling(), self.is_nan() & self.fraction().sign()];
        let negative = sizes.map(|size| size & self.sign());
        let positive = sizes.into_iter().rev().map(|size| size & !self.sign());
        let classes = nans.into_iter().chain(negative).chain(positive).enumerate();
        self.bits.graph().any(classes.filter(|(bit, _)| mask >> bit & 1 == 1).map(|class| class.1))
    }

    /// For numbers, with -0.0 below +0.0.
    pub(super) fn precedes(self, other: Self) -> Term<'g> {
        let (mine, its) = (self.magnitude(), other.magnitude());
        self.sign().select(!other.sign() | its.ult(mine), !other.sign() & mine.ult(its))
    }

    fn compare(self, predicate: Predicate, other: Self) -> Result<Term<'g>, Unknown> {
        use Predicate as P;
        let (unordered, zeros) = (self.is_nan() | other.is_nan(), self.is_zero() & other.is_zero());
        let equal = zeros | self.bits.equals(other.bits);
        let (less, greater) = (!zeros & self.precedes(other), !zeros & other.precedes(self));
        let of_numbers = match predicate {
            P::Oeq | P::Ueq => equal,
            P::One | P::Une => !equal,
            P::Olt | P::Ult => less,
            P::Oge | P::Uge => !less,
            P::Ogt | P::Ugt => greater,
            P::Ole | P::Ule => !greater,
            P::Ord | P::True => equal.like(true),
            P::Uno | P::False => equal.like(false),
            P::Eq | P::Ne | P::Sgt | P::Sge | P::Slt | P::Sle => return unsupported("this `fcmp`"),
        };
        let of_nans = matches!(
            predicate,
            P::Ueq | P::Une | P::Ult | P::Uge | P::Ugt | P::Ule | P::Uno | P::True
        );
        Ok(unordered.select(equal.like(of_nans), of_numbers))
    }

    /// Whether `nnan` or `ninf` makes it poison.
    pub(super) fn breaks(self, flags: Flags) -> Term<'g> {
        let has = |flag| self.bits.graph().truth(flags.contains(flag));
        (has(Flags::NNAN) & self.is_nan()) | (has(Flags::NINF) & self.is_infinite())
    }
}

impl<'g> Encoder<'_, 'g> {
    pub(super) fn float_operation(
        &mut self,
        operation: &Operation<'g>,
        [from, to]: [Type; 2],
        lanes: &[Lane<'g>],
    ) -> Result<Lane<'g>, Unknown> {
        let Operation { opcode, flags, predicate, .. } = *operation;
        let mut poison = self.graph.any(lanes.iter().map(|lane| lane.poison));
        if let (Opcode::SiToFp | Opcode::UiToFp, [integer]) = (opcode, lanes) {
            let (x, format) = (integer.bits, format_of(to)?);
            poison |= self.graph.truth(flags.contains(Flags::NNEG)) & x.sign();
            return Ok(Lane::new(
                self.float_of_integer(x, format, opcode == Opcode::SiToFp)?,
                poison,
            ));
        }
        if !from.is_float() {
            return unsupported(format!("`{}`", opcode.keyword()));
        }
        let format = format_of(from)?;
        let floats: Vec<_> = lanes.iter().map(|lane| Float { bits: lane.bits, format }).collect();
        poison |= self.graph.any(floats.iter().map(|float| float.breaks(flags)));
        if opcode != Opcode::FNeg {
            self.need_default_environment()?;
        }
        let result = match (opcode, predicate, floats.as_slice()) {
            (Opcode::FCmp, Some(predicate), &[x, y]) => {
                return Ok(Lane::new(x.compare(predicate, y)?, poison));
            }
            (Opcode::FpToSi | Opcode::FpToUi, _, &[x]) => {
                let (width, signed) = (self.width(to)?, opcode == Opcode::FpToSi);
                if width > 128 {
                    return unsupported("a conversion to more than 128 bits");
                }
                let op = Op::Float(FloatOp::ToInteger { format, signed });
                let result = self.graph.make(op, width + 1, &[x.bits]);
                let fits = result.sign() & !x.is_nan() & !x.is_infinite();
                return Ok(Lane::new(result.extract(0, width), poison | !fits));
            }
            (Opcode::FNeg, _, &[x]) => x.with_sign(!x.sign()),
            (Opcode::FAdd, _, &[x, y]) => self.add(x, y, flags),
            (Opcode::FSub, _, &[x, y]) => self.add(x, y.with_sign(!y.sign()), flags),
            (Opcode::FMul, _, &[x, y]) => self.multiply(x, y, flags),
            (Opcode::FDiv, _, &[x, y]) => self.divide_floats(x, self.any_zero(y, flags), flags),
            (Opcode::FRem, _, &[x, y]) => {
                let is_nan = x.is_infinite() | y.is_zero();
                let magnitude = self.graph.make(
                    Op::Apply("frem", 0),
                    format.width(),
                    &[x.abs().bits, y.abs().bits],
                );
                let number = Float { bits: magnitude, format }.with_sign(x.sign());
                self.arithmetic("frem", flags, &[x, y], is_nan, number)
            }
            (Opcode::FpExt | Opcode::FpTrunc, _, &[x]) => {
                let number = self.convert(x, format_of(to)?);
                self.arithmetic("convert", flags, &[x], self.graph.truth(false), number)
            }
            _ => return unsupported(format!("`{}`", opcode.keyword())),
        };
        Ok(self.float_result(result, poison, flags))
    }

    pub(super) fn need_default_environment(&self) -> Result<(), Unknown> {
        match self.contract.has_default_float_environment {
            true => Ok(()),
            false => unsupported("floats outside the default environment"),
        }
    }

    pub(super) fn float_result(
        &self,
        result: Float<'g>,
        poison: Term<'g>,
        flags: Flags,
    ) -> Lane<'g> {
        Lane::new(self.any_zero(result, flags).bits, poison | result.breaks(flags))
    }

    /// Applies the flags of a `phi`, a `select` or a call to its result.
    pub(super) fn with_fast_math(
        &self,
        lanes: Lanes<'g>,
        ty: Type,
        flags: Flags,
    ) -> Result<Lanes<'g>, Unknown> {
        if !flags.intersects(Flags::NNAN | Flags::NINF | Flags::NSZ) {
            return Ok(lanes);
        }
        let flagged = lanes.into_iter().zip(self.scalars(ty)?).map(|(lane, ty)| {
            Ok(self.float_result(
                Float { bits: lane.bits, format: format_of(ty)? },
                lane.poison,
                flags,
            ))
        });
        flagged.collect()
    }

    /// Under `nsz`, a zero has either sign.
    pub(super) fn any_zero(&self, x: Float<'g>, flags: Flags) -> Float<'g> {
        match flags.contains(Flags::NSZ) {
            true => {
                x.with_sign(x.is_zero().select(self.choose_result(1, Origin::Either), x.sign()))
            }
            false => x,
        }
    }

    /// The solver's term for `op`, whose result has the format `format`.
    pub(super) fn solve(&self, op: FloatOp, format: Format, operands: &[Float<'g>]) -> Float<'g> {
        let mut bits: Vec<_> = operands.iter().map(|operand| operand.bits).collect();
        if matches!(op, FloatOp::Add(_) | FloatOp::Multiply(_) | FloatOp::FusedMultiplyAdd(_)) {
            bits[..2].sort_by_key(|operand| operand.shape());
        }
        Float { bits: self.graph.make(Op::Float(op), format.width(), &bits), format }
    }

    pub(super) fn add(&mut self, x: Float<'g>, y: Float<'g>, flags: Flags) -> Float<'g> {
        let (x, y) = if x.bits.shape() <= y.bits.shape() { (x, y) } else { (y, x) };
        let opposite = x.bits.equals(y.with_sign(!y.sign()).bits);
        let sum = self.solve(FloatOp::Add(x.format), x.format, &[x, y]);
        let sign = x.magnitude().ult(y.magnitude()).select(y.sign(), x.sign());
        let bits = (y.is_zero() | x.is_infinite()).select(x.bits, sum.with_sign(sign).bits);
        let bits = (x.is_zero() | y.is_infinite()).select(y.bits, bits);
        let bits = (x.is_zero() & y.is_zero()).select(x.bits, bits);
        let number = Float { bits: opposite.select(bits.like(0u8), bits), ..x };
        self.arithmetic("add", flags, &[x, y], opposite & x.is_infinite(), number)
    }

    pub(super) fn multiply(&mut self, x: Float<'g>, y: Float<'g>, flags: Flags) -> Float<'g> {
        let (x, y) = if x.abs().bits.shape() <= y.abs().bits.shape() { (x, y) } else { (y, x) };
        let product = self.solve(FloatOp::Multiply(x.format), x.format, &[x.abs(), y.abs()]);
        let bits = (y.is_one() | x.is_zero() | x.is_infinite()).select(x.bits, product.bits);
        let bits = (x.is_one() | y.is_zero() | y.is_infinite()).select(y.bits, bits);
        let is_nan = (x.is_zero() & y.is_infinite()) | (x.is_infinite() & y.is_zero());
        let number = Float { bits, ..x }.with_sign(x.sign() ^ y.sign());
        self.arithmetic("multiply", flags, &[x, y], is_nan, number)
    }

    fn divide_floats(&mut self, x: Float<'g>, y: Float<'g>, flags: Flags) -> Float<'g> {
        let format = x.format;
        // Dividing by a power of two is multiplying by its reciprocal, where that is normal too.
        let one = Float { bits: x.bits.like(format.one()), format };
        let reciprocal = self.solve(FloatOp::Divide(format), format, &[one, y.abs()]);
        let is_power = |it: Float<'g>| it.fraction().is(0) & it.is_in(1 << 8);
        let quotient = match (is_power(y.abs()) & is_power(reciprocal)).is_ones() {
            true => self.solve(FloatOp::Multiply(format), format, &[x.abs(), reciprocal]),
            false => self.solve(FloatOp::Divide(format), format, &[x.abs(), y.abs()]),
        };
        let bits = x.magnitude().equals(y.magnitude()).select(one.bits, quotient.bits);
        let bits = (y.is_one() | x.is_zero() | x.is_infinite()).select(x.bits, bits);
        let bits = y.is_zero().select(bits.like(format.infinity()), bits);
        let bits = y.is_infinite().select(bits.like(0u8), bits);
        let is_nan = (x.is_zero() & y.is_zero()) | (x.is_infinite() & y.is_infinite());
        let number = Float { bits, format }.with_sign(x.sign() ^ y.sign());
        self.arithmetic("divide", flags, &[x, y], is_nan, number)
    }

    fn convert(&self, x: Float<'g>, to: Format) -> Float<'g> {
        let converted = self.solve(FloatOp::Convert { from: x.format, to }, to, &[x.abs()]).bits;
        let bits = x.is_infinite().select(converted.like(to.infinity()), converted);
        Float { bits: x.is_zero().select(bits.like(0u8), bits), format: to }.with_sign(x.sign())
    }

    fn float_of_integer(
        &self,
        x: Term<'g>,
        format: Format,
        signed: bool,
    ) -> Result<Term<'g>, Unknown> {
        if x.width() > 128 {
            return unsupported("a conversion from more than 128 bits");
        }
        // In one width and without the sign, so that extending the operand changes nothing.
        let magnitude = if signed { x.abs() } else { x };
        let op = Op::Float(FloatOp::FromInteger { format, signed: false });
        let bits = self.graph.make(op, format.width(), &[magnitude.resize(128)]);
        let number = Float { bits, format };
        // It is neither, but a solver that does not know the operation must be told.
        let bits = (number.is_nan() | number.is_zero()).select(bits.like(format.one()), bits);
        let number = Float { bits: x.is(0).select(bits.like(0u8), bits), format };
        Ok(number.with_sign(x.sign() & self.graph.truth(signed)).bits)
    }

    /// The result of an operation: NaN if an operand is or if `is_invalid`, and otherwise `number`.
    pub(super) fn arithmetic(
        &mut self,
        name: &'static str,
        flags: Flags,
        operands: &[Float<'g>],
        is_invalid: Term<'g>,
        number: Float<'g>,
    ) -> Float<'g> {
        let is_nan = is_invalid | self.graph.any(operands.iter().map(|operand| operand.is_nan()));
        // The number is no NaN, but a solver that does not know the operation must be told.
        let not_nan = number.is_nan().select(number.bits.like(0u8), number.bits);
        let exact = is_nan.select(self.any_nan(number.format, operands), not_nan);
        let bits: Vec<_> = operands.iter().map(|operand| operand.bits).collect();
        let flags = self.rewriting_flags(name, flags, &bits);
        let rewritten = || self.graph.make(Op::Apply(name, flags.bits()), exact.width(), &bits);
        Float { bits: if flags.is_empty() { exact } else { rewritten() }, ..number }
    }

    /// A flag that allows rewriting makes the result an unknown function of the operands. The
    /// function before may use any of its flags, and takes those that the function after has there.
    fn rewriting_flags(&mut self, name: &str, flags: Flags, operands: &[Term<'g>]) -> Flags {
        let flags = flags & REWRITING;
        let shapes: Vec<_> = operands.iter().map(|operand| operand.shape()).collect();
        let keys = [FxBuildHasher.hash_one((name, shapes)), FxBuildHasher.hash_one(name)];
        if !self.is_before {
            self.world.rewrites.extend(keys.map(|key| (key, flags)));
            return flags;
        }
        let after = keys.iter().find_map(|key| self.world.rewrites.get(key));
        let is_constant = operands.iter().all(|operand| operand.value().is_some());
        let follows = !is_constant || self.world.rewrites.contains_key(&keys[0]);
        after.copied().filter(|&after| follows && flags.contains(after)).unwrap_or_default()
    }

    /// A NaN of either sign: the preferred one, or that of an operand, quieted or not.
    pub(super) fn any_nan(&self, format: Format, operands: &[Float<'g>]) -> Term<'g> {
        let chosen = Float { bits: self.choose_result(format.width(), Origin::Nan), format };
        let (width, quiet) = (format.fraction_bits(), self.graph.sign_bit(format.fraction_bits()));
        let is_propagated = operands.iter().map(|operand| {
            // A conversion keeps the high bits of the payload.
            let from = operand.format.fraction_bits();
            let payload = match width.checked_sub(from) {
                Some(0) => operand.fraction(),
                Some(added) => operand.fraction().concat(self.graph.zero(added)),
                None => operand.fraction().extract(from - width, width),
            };
            let is_same =
                chosen.fraction().equals(payload) | chosen.fraction().equals(payload | quiet);
            operand.is_nan() & is_same
        });
        let is_allowed = chosen.is_nan() & self.graph.any(is_propagated);
        let preferred = Float { bits: chosen.bits.like(format.preferred_nan()), format };
        is_allowed.select(chosen.bits, preferred.with_sign(chosen.sign()).bits)
    }
}
