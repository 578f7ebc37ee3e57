//! Floating-point operations under their fast-math flags.
//!
//! `nnan` and `ninf` give poison. The other flags allow results that cannot be listed, so the
//! operation is done exactly and the run gets a [`Caveat::Rounding`].

use std::hash::Hash;

use ir::{Flags, Opcode, Predicate, Type};

use super::Machine;
use crate::arithmetic::float::{self, Format, class};
use crate::caveat::Caveat;
use crate::contract::Promises;
use crate::shape::{Leaf, Shape};
use crate::stop::Result;
use crate::value::{Lanes, Scalar, signed};

const POISONING: Flags = Flags::NNAN.union(Flags::NINF);
const LOOSENING: Flags = Flags::FAST.difference(POISONING);

/// Whether [`Machine::float`] knows an intrinsic.
pub(super) fn is_modelled(name: &str) -> bool {
    matches!(name, "fabs" | "copysign") || float::formula(name).is_some()
}

impl Machine<'_, '_> {
    /// An operation from floats to a float, by the name of its opcode or intrinsic.
    pub(super) fn float(
        &mut self,
        name: &str,
        mut flags: Flags,
        from: Leaf,
        to: Leaf,
        operands: &[Scalar],
    ) -> Scalar {
        flags.set(Flags::CONTRACT, flags.contains(Flags::CONTRACT) || name == "fmuladd");
        if let Some(taint) = self.screen(name, flags, from, operands) {
            return taint;
        }
        let (Some(source), Some(format)) = (Format::of(from.ty), Format::of(to.ty)) else {
            return self.guess_float(name, operands, to);
        };
        let operand = |index: usize| operands.get(index).copied().unwrap_or(Scalar::exact(0));
        let result = match float::formula(name) {
            _ if operands.contains(&Scalar::Undef) => Scalar::Undef,
            None if name == "fneg" => format.with_sign(operand(0), operand(0), true),
            None => format.with_sign(operand(0), operand(1), false),
            Some(formula) => {
                let [Some(a), Some(b), Some(c)] = [0, 1, 2].map(|it| source.number(operand(it)))
                else {
                    return Scalar::Indeterminate;
                };
                if operands.iter().any(|&it| source.class(it) == Some(class::SIGNALING)) {
                    self.note(Caveat::Guess, "what becomes of a signaling NaN");
                }
                if matches!(name, "minnum" | "maxnum") && a == b && a.to_bits() != b.to_bits() {
                    self.note(Caveat::Guess, "which of two zeros is the lesser");
                }
                let is_narrow_fma = matches!(name, "fma" | "fmuladd") && to.width < 64;
                format.result(if is_narrow_fma {
                    float::narrow_fma([a, b, c])
                } else {
                    formula([a, b, c])
                })
            }
        };
        self.screen((), flags, to, &[result]).unwrap_or(result)
    }

    pub(super) fn compare_floats(
        &mut self,
        predicate: Predicate,
        flags: Flags,
        leaf: Leaf,
        operands: [Scalar; 2],
    ) -> Scalar {
        if let Some(taint) = self.screen(Opcode::FCmp, flags, leaf, &operands) {
            return taint;
        }
        match Format::of(leaf.ty).map(|format| operands.map(|operand| format.number(operand))) {
            Some([Some(a), Some(b)]) => float::compare(predicate, a, b).into(),
            Some(_) => Scalar::Indeterminate,
            None => self.guess_float(predicate, &operands, Leaf::int(1)),
        }
    }

    /// `name` is `fptosi` or `fptoui`, perhaps with `.sat`.
    pub(super) fn float_to_integer(
        &mut self,
        name: &str,
        from: Leaf,
        to: Leaf,
        operand: Scalar,
    ) -> Scalar {
        if let Some(taint) = self.screen((), Flags::empty(), from, &[operand]) {
            return taint;
        }
        let Some(format) = Format::of(from.ty) else {
            return self.guess_float(name, &[operand], to);
        };
        let Some(number) = format.number(operand) else { return Scalar::Indeterminate };
        let (integer, is_clamped) = float::to_integer(number, name.starts_with("fptosi"), to.width);
        if is_clamped && !name.ends_with(".sat") { Scalar::Poison } else { integer }
    }

    pub(super) fn integer_to_float(
        &mut self,
        opcode: Opcode,
        flags: Flags,
        from: Leaf,
        to: Leaf,
        operand: Scalar,
    ) -> Scalar {
        match (operand.known(), Format::of(to.ty)) {
            (None, _) => Scalar::tainted(&[operand]).unwrap_or(Scalar::Indeterminate),
            (Some(bits), _) if flags.contains(Flags::NNEG) && signed(bits, from.width) < 0 => {
                Scalar::Poison
            }
            (Some(bits), Some(format)) => format.convert(opcode, from.width, bits),
            (Some(_), None) => self.guess_float(opcode, &[operand], to),
        }
    }

    pub(super) fn is_of_class(&mut self, leaf: Leaf, operand: Scalar, classes: u128) -> Scalar {
        if let Some(taint) = self.screen((), Flags::empty(), leaf, &[operand]) {
            return taint;
        }
        let Some(format) = Format::of(leaf.ty) else {
            return self.guess_float(classes, &[operand], Leaf::int(1));
        };
        let class = format.class(operand);
        class.map_or(Scalar::Indeterminate, |class| (u128::from(class) & classes != 0).into())
    }

    /// For the formats that are wider than `double`: the same operands give the same result.
    fn guess_float(&mut self, operation: impl Hash, operands: &[Scalar], to: Leaf) -> Scalar {
        self.note(Caveat::Guess, "arithmetic that is wider than `double`");
        if operands.iter().any(|operand| operand.known().is_none()) {
            return Scalar::Indeterminate;
        }
        let shape = Shape { leaves: vec![to], is_addressable: true };
        self.world.pure_result((operation, operands), &shape, &Promises::default()).lane(0)
    }

    /// Applies the flags of a `phi`, `select` or call to its result.
    pub(super) fn screen_all(&mut self, flags: Flags, ty: Type, value: Lanes) -> Result<Lanes> {
        if !flags.intersects(Flags::FAST) {
            return Ok(value);
        }
        let shape = self.program.shape(ty)?;
        Lanes::build(shape.leaves.len(), |index| {
            let lane = value.lane(index);
            Ok(self.screen((), flags, shape.leaves[index], &[lane]).unwrap_or(lane))
        })
    }

    /// Notes what the flags allow for these operands or results, and gives the poison they make.
    fn screen(
        &mut self,
        operation: impl Hash,
        flags: Flags,
        leaf: Leaf,
        values: &[Scalar],
    ) -> Option<Scalar> {
        if let Some(taint) = Scalar::tainted(values) {
            return Some(taint);
        }
        if flags.intersects(LOOSENING) || self.environment.has_fast_math {
            self.note(Caveat::Rounding, "rounding that fast-math allows");
            self.log.caveats.rounded.add((operation, values));
        }
        let format = Format::of(leaf.ty)?;
        let class = |&value| format.class(value);
        if self.environment.flushes_subnormals
            && values.iter().any(|it| class(it).is_some_and(|it| it & class::SUBNORMAL != 0))
        {
            self.note(Caveat::Guess, "whether subnormal numbers are flushed to zero");
        }
        if self.breaks_flags(flags, leaf.ty, values) {
            return Some(Scalar::Poison);
        }
        let is_open = flags.intersects(POISONING) && values.iter().any(|it| class(it).is_none());
        is_open.then_some(Scalar::Indeterminate)
    }

    pub(super) fn breaks_flags(&self, flags: Flags, ty: Type, values: &[Scalar]) -> bool {
        let forbid = |flag, classes| if flags.contains(flag) { classes } else { 0 };
        let forbidden = forbid(Flags::NNAN, class::NAN) | forbid(Flags::NINF, class::INFINITE);
        let class = |&value| Format::of(ty.scalar())?.class(value);
        forbidden != 0 && values.iter().filter_map(class).any(|class| class & forbidden != 0)
    }
}
