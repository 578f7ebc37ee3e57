//! Intrinsics that work across the lanes of a vector.

use ir::{Flags, Opcode, Type};

use super::access::Site;
use super::call::Call;
use super::operation::splice;
use super::{Machine, Typed, floating, operand};
use crate::arithmetic::{integer, integer_intrinsic};
use crate::stop::{Result, Stop};
use crate::value::{Lanes, Scalar};

impl Machine<'_, '_> {
    pub(super) fn vector_intrinsic(
        &mut self,
        stem: &str,
        call: &Call<'_>,
    ) -> Result<Option<Lanes>> {
        let stem = stem.strip_prefix("experimental.").unwrap_or(stem);
        if let Some(operation) = stem.strip_prefix("vector.reduce.") {
            return Ok(self.reduce(operation, call)?.map(Lanes::One));
        }
        let count = call.ty.lanes().map_or(0, |(len, _)| len as usize);
        let result = match (stem, call.arguments) {
            ("masked.load" | "masked.gather", [address, .., (_, mask), (_, rest)]) => {
                let site = self.lane_sites(address, 0, call.ty, call)?;
                Lanes::build(rest.len(), |lane| match self.is_enabled(mask, lane)? {
                    true => Ok(self.load(site(lane), call.ty.scalar())?.lane(0)),
                    false => Ok(rest[lane]),
                })?
            }
            ("masked.store" | "masked.scatter", [(ty, value), address, .., (_, mask)]) => {
                let site = self.lane_sites(address, 1, *ty, call)?;
                for (lane, &scalar) in value.iter().enumerate() {
                    if self.is_enabled(mask, lane)? {
                        self.store(site(lane), &(ty.scalar(), scalar.into()))?;
                    }
                }
                Lanes::void()
            }
            ("vector.reverse", [(_, value)]) => {
                value.iter().rev().copied().collect::<Vec<_>>().into()
            }
            ("vector.extract", [(_, whole), start]) => {
                let start = self.decisive(start)? as u32 as usize;
                let Some(part) = whole.get(start..start + count) else { return Ok(None) };
                part.to_vec().into()
            }
            ("vector.insert", [(_, whole), (_, part), start]) => {
                let start = self.decisive(start)? as u32 as usize;
                return Ok(splice(whole, start..start + part.len(), part).ok());
            }
            ("stepvector", []) => {
                let (count, width) =
                    (self.program.shape(call.ty)?.leaves.len(), self.leaf(call.ty)?.width);
                Lanes::build(count, |lane| Ok(Scalar::wrapping(lane as u128, width)))?
            }
            _ => return Ok(None),
        };
        Ok(Some(result))
    }

    fn is_enabled(&self, mask: &Lanes, lane: usize) -> Result<bool> {
        let bit = mask.lane(lane).known();
        Ok(bit.ok_or(Stop::Undecided("accesses memory under an unspecified mask"))? != 0)
    }

    /// Where each lane of a masked access of `ty` goes. `address` is the argument at `position`.
    fn lane_sites<'c>(
        &self,
        address: &'c Typed,
        position: usize,
        ty: Type,
        call: &Call<'c>,
    ) -> Result<impl Fn(usize) -> Site<'c> + use<'c>> {
        let leaf = self.leaf(ty)?;
        if !leaf.width.is_multiple_of(8) {
            return Err(Stop::unsupported(format_args!("a masked access of `{ty}`")));
        }
        // Before LLVM 22 the alignment was an argument.
        let written = call.arguments.get(position + 1).filter(|(ty, _)| *ty == Type::I32);
        let align = written.map_or(Ok(1), |align| self.decisive(align))? as u64;
        let site = Site::new(address, align, call.notes);
        Ok(move |lane: usize| match site.address.pointer().filter(|_| address.0.is_pointer()) {
            Some(first) if lane > 0 => Site {
                address: Scalar::Pointer(first.plus((lane * leaf.size()) as i64)),
                align: 1,
                ..site
            },
            _ => Site { address: address.1.lane(lane), ..site },
        })
    }

    fn reduce(&mut self, operation: &str, call: &Call<'_>) -> Result<Option<Scalar>> {
        let (leaf, flags) = (self.leaf(call.ty)?, call.routine.function[call.inst].flags);
        let name = match operation {
            "fmax" => "maxnum",
            "fmin" => "minnum",
            "fmaximum" | "fminimum" => &operation[1..],
            _ => operation,
        };
        operand(call.arguments, 0)?;
        let lanes = call.arguments.iter().flat_map(|(_, value)| value.iter());
        let lanes: Vec<_> = lanes.map(|&lane| self.settle(lane, leaf)).collect();
        let (&(mut result), rest) = lanes.split_first().ok_or_else(Stop::invalid)?;
        for &lane in rest {
            result = match (integer_intrinsic::formula(name), Opcode::from_keyword(name)) {
                (Some(formula), _) => {
                    integer_intrinsic::apply(formula, leaf.width, leaf.width, [result, lane, lane])
                }
                (_, Some(opcode)) if opcode.is_int_binary() => {
                    integer::binary(opcode, Flags::empty(), leaf.width, result, lane)?
                }
                _ if floating::is_modelled(name) => {
                    self.float(name, flags, leaf, leaf, &[result, lane])
                }
                _ => return Ok(None),
            };
        }
        Ok(Some(result))
    }
}
