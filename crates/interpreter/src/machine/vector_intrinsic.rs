//! Intrinsics that work across the lanes of a vector. `vscale` is 1.

use ir::{Flags, Intrinsic, Opcode, Type};

use super::Machine;
use super::access::Site;
use super::call::Call;
use super::intrinsic::float_operation;
use super::operation::splice;
use crate::arithmetic::float::Operation;
use crate::arithmetic::integer_intrinsic;
use crate::datum::{Datum, Lanes};
use crate::stop::{Result, Stop};
use crate::taint::Taint;
use crate::value::Scalar;

/// How a reduction combines two lanes.
enum Combination {
    Integer(Opcode),
    Float(Operation),
    Like(Intrinsic),
}

fn combination(intrinsic: Intrinsic) -> Option<Combination> {
    Some(match intrinsic {
        Intrinsic::VectorReduceAdd => Combination::Integer(Opcode::Add),
        Intrinsic::VectorReduceMul => Combination::Integer(Opcode::Mul),
        Intrinsic::VectorReduceAnd => Combination::Integer(Opcode::And),
        Intrinsic::VectorReduceOr => Combination::Integer(Opcode::Or),
        Intrinsic::VectorReduceXor => Combination::Integer(Opcode::Xor),
        Intrinsic::VectorReduceFadd => Combination::Float(Operation::Add),
        Intrinsic::VectorReduceFmul => Combination::Float(Operation::Mul),
        Intrinsic::VectorReduceSmax => Combination::Like(Intrinsic::Smax),
        Intrinsic::VectorReduceSmin => Combination::Like(Intrinsic::Smin),
        Intrinsic::VectorReduceUmax => Combination::Like(Intrinsic::Umax),
        Intrinsic::VectorReduceUmin => Combination::Like(Intrinsic::Umin),
        Intrinsic::VectorReduceFmax => Combination::Float(float_operation(Intrinsic::Maxnum)?.0),
        Intrinsic::VectorReduceFmin => Combination::Float(float_operation(Intrinsic::Minnum)?.0),
        Intrinsic::VectorReduceFmaximum => {
            Combination::Float(float_operation(Intrinsic::Maximum)?.0)
        }
        Intrinsic::VectorReduceFminimum => {
            Combination::Float(float_operation(Intrinsic::Minimum)?.0)
        }
        _ => return None,
    })
}

impl Machine<'_, '_> {
    pub(super) fn vector_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        call: &Call<'_>,
    ) -> Result<Option<Datum>> {
        let ty = call.data.ty;
        if let Some(combination) = combination(intrinsic) {
            let result = self.reduce(&combination, call)?;
            return Ok(Some(self.datum(ty, result)));
        }
        let count = ty.lanes().map_or(0, |(len, _)| len as usize);
        let is_packed =
            matches!(intrinsic, Intrinsic::MaskedExpandload | Intrinsic::MaskedCompressstore);
        let lanes: Vec<_> = match (intrinsic, call.arguments) {
            (
                Intrinsic::MaskedLoad | Intrinsic::MaskedGather | Intrinsic::MaskedExpandload,
                [_, .., mask, rest],
            ) => {
                let (mut lanes, mut taint) = (rest.lanes.to_vec(), self.taint);
                for (lane, address, offset, align) in
                    self.enabled_lanes(call, 0, ty, mask, is_packed)?
                {
                    let loaded = self.load(
                        Site { offset, ..Site::new(&address, align, call.notes) },
                        ty.scalar(),
                        false,
                    )?;
                    (lanes[lane], taint) = (loaded.scalar().clone(), taint | loaded.taint);
                }
                self.taint = taint;
                lanes
            }
            (
                Intrinsic::MaskedStore | Intrinsic::MaskedScatter | Intrinsic::MaskedCompressstore,
                [value, _, .., mask],
            ) => {
                for (lane, address, offset, align) in
                    self.enabled_lanes(call, 1, value.ty, mask, is_packed)?
                {
                    let stored = Datum {
                        taint: value.taint,
                        ..Datum::new(value.ty.scalar(), value.lanes.lane(lane).clone())
                    };
                    self.store(Site { offset, ..Site::new(&address, align, call.notes) }, &stored)?;
                }
                Vec::new()
            }
            (Intrinsic::VectorReverse, [value]) => value.lanes.iter().rev().cloned().collect(),
            (Intrinsic::VectorExtract, [whole, start]) => {
                let start = self.concrete(start)?.low() as u32 as usize;
                let Some(part) = whole.lanes.get(start..start + count) else { return Ok(None) };
                part.to_vec()
            }
            (Intrinsic::VectorInsert, [whole, part, start]) => {
                let start = self.concrete(start)?.low() as u32 as usize;
                let Ok(lanes) = splice(&whole.lanes, start..start + part.lanes.len(), &part.lanes)
                else {
                    return Ok(None);
                };
                lanes
            }
            (
                Intrinsic::VectorSplice
                | Intrinsic::VectorSpliceLeft
                | Intrinsic::VectorSpliceRight,
                [first, second, by],
            ) => {
                let by = self.concrete(by)?.low_signed();
                let is_from_end = by < 0 || intrinsic == Intrinsic::VectorSpliceRight;
                let start = if is_from_end {
                    count.checked_sub(by.unsigned_abs() as usize)
                } else {
                    Some(by as usize)
                };
                let Some(start) = start.filter(|&start| start <= count) else { return Ok(None) };
                first
                    .lanes
                    .iter()
                    .chain(second.lanes.iter())
                    .skip(start)
                    .take(count)
                    .cloned()
                    .collect()
            }
            (Intrinsic::VectorInterleave2, parts) => {
                (0..count).map(|lane| parts[lane % 2].lanes.lane(lane / 2).clone()).collect()
            }
            (Intrinsic::VectorDeinterleave2, [whole]) => {
                let half = |first| whole.lanes.iter().skip(first).step_by(2).cloned();
                half(0).chain(half(1)).collect()
            }
            (Intrinsic::Stepvector, []) => {
                let shape = self.program.shape(ty)?;
                shape
                    .leaves
                    .iter()
                    .zip(0..)
                    .map(|(leaf, lane)| Scalar::int(leaf.width, lane))
                    .collect()
            }
            (Intrinsic::GetActiveLaneMask, [base, limit]) => {
                let [Some(base), Some(limit)] = [base, limit].map(|it| it.scalar().bits()) else {
                    return Ok(None);
                };
                let count = self.program.shape(ty)?.leaves.len() as u64;
                (0..count)
                    .map(|lane| (base.saturated().saturating_add(lane) < limit.saturated()).into())
                    .collect()
            }
            _ => return Ok(None),
        };
        Ok(Some(self.datum(ty, Lanes::from(lanes))))
    }

    /// Each lane that `mask` enables in an access of `ty`, with its address, offset and alignment.
    /// The address is the argument at `position`.
    fn enabled_lanes(
        &mut self,
        call: &Call<'_>,
        position: usize,
        ty: Type,
        mask: &Datum,
        is_packed: bool,
    ) -> Result<Vec<(usize, Datum, i64, u64)>> {
        let (leaf, address) = (self.leaf(ty)?, &call.arguments[position]);
        if !leaf.width.is_multiple_of(8) {
            return Err(Stop::unsupported(format_args!("a masked access of `{ty}`")));
        }
        // Before LLVM 22 the alignment was an argument.
        let written = call.arguments.get(position + 1).filter(|it| it.ty == Type::I32);
        let align = written.map_or(Ok(1), |align| self.concrete(align).map(|it| it.low()))?;
        self.log.control |= mask.taint - Taint::UNDEF;
        let mut enabled = Vec::new();
        for (lane, bit) in mask.lanes.iter().enumerate() {
            if bit
                .bits()
                .ok_or_else(|| Stop::undecided("accesses memory under an unspecified mask"))?
                .is_zero()
            {
                continue;
            }
            let index = if is_packed { enabled.len() } else { lane };
            let offset = if address.ty.is_pointer() { (index * leaf.size()) as i64 } else { 0 };
            let own = Datum {
                taint: address.taint,
                ..Datum::new(address.ty.scalar(), address.lanes.lane(lane).clone())
            };
            enabled.push((
                lane,
                own,
                offset,
                if offset == 0 { align } else { align.min(1 << offset.trailing_zeros()) },
            ));
        }
        Ok(enabled)
    }

    fn reduce(&mut self, combination: &Combination, call: &Call<'_>) -> Result<Scalar> {
        let leaf = self.leaf(call.data.ty)?;
        let mut lanes = call.arguments.iter().flat_map(|argument| argument.lanes.iter());
        let first = lanes.next().ok_or_else(Stop::invalid)?.clone();
        lanes.try_fold(first, |result, lane| match *combination {
            Combination::Integer(opcode) => {
                self.binary(opcode, Flags::empty(), leaf, &result, lane)
            }
            Combination::Float(operation) => {
                Ok(self.float(operation, call.data.flags, leaf, leaf, &[result, lane.clone()]))
            }
            Combination::Like(intrinsic) => {
                let formula = integer_intrinsic::formula(intrinsic).ok_or_else(Stop::invalid)?;
                let operands = [self.number(&result, leaf), self.number(lane, leaf)];
                Ok(integer_intrinsic::apply(formula, true, leaf.width, &operands))
            }
        })
    }
}
