//! Sends each instruction that is no terminator to its encoding.

use ir::{Flags, Inst, Opcode, Predicate, Role, Type};

use super::{Encoder, Lane, Lanes, unsupported};
use crate::Unknown;

/// An instruction or a constant expression that only computes.
pub(super) struct Operation<'g> {
    pub(super) opcode: Opcode,
    pub(super) flags: Flags,
    pub(super) predicate: Option<Predicate>,
    pub(super) ty: Type,
    /// What a `getelementptr` indexes into.
    pub(super) subject_type: Type,
    pub(super) operands: Vec<(Type, Lanes<'g>)>,
}

impl Operation<'_> {
    /// For operands that the opcode does not take.
    pub(super) fn malformed(&self) -> Unknown {
        Unknown::Unsupported(format!("this `{}`", self.opcode))
    }
}

/// The number that an index is known to be, in the first lane if it is a vector.
pub(super) fn constant_index(index: &[Lane<'_>]) -> Option<u64> {
    index.first()?.bits.as_u64()
}

impl<'g> Encoder<'_, 'g> {
    pub(super) fn instruction(&mut self, inst: Inst) -> Result<(), Unknown> {
        let (function, data) = (self.function, &self.function[inst]);
        let operands = function.operands(inst);
        let lanes = match (data.opcode, operands) {
            // These got their values on the edge into the block.
            (Opcode::Phi | Opcode::LandingPad, _) => return Ok(()),
            _ if function.is_debug(inst) => return Ok(()),
            (Opcode::Alloca, _) => vec![self.alloca(inst)?],
            (Opcode::Load, _) => self.load(inst)?,
            (Opcode::Store, _) => self.store(inst).map(|()| Vec::new())?,
            (Opcode::Fence | Opcode::CmpXchg | Opcode::AtomicRmw, _) => {
                self.ordered_access(inst)?
            }
            (Opcode::Call, _) => self.call(inst)?,
            (Opcode::Freeze, &[value]) => self.freeze(value)?,
            (opcode, _) => {
                self.only_facts(inst)?;
                let mut values = Vec::new();
                for &operand in operands.iter().filter(|operand| operand.role != Role::Debug) {
                    values.push((operand.ty, self.recorded(operand)?));
                }
                let (flags, predicate, ty) = (data.flags, data.predicate, data.ty);
                let subject_type = data.subject_type;
                self.operate(&Operation {
                    opcode,
                    flags,
                    predicate,
                    ty,
                    subject_type,
                    operands: values,
                })?
            }
        };
        if let Some(result) = data.result {
            self.record(None, &lanes);
            self.state.define(result, lanes);
        }
        Ok(())
    }

    pub(super) fn operate(&mut self, operation: &Operation<'g>) -> Result<Lanes<'g>, Unknown> {
        let result = self.compute(operation)?;
        Ok(self.spread_operation(result, operation))
    }

    fn compute(&mut self, operation: &Operation<'g>) -> Result<Lanes<'g>, Unknown> {
        let Operation { opcode, flags, ty, .. } = *operation;
        match opcode {
            Opcode::GetElementPtr => self.get_element_ptr(operation),
            Opcode::BitCast => self.bitcast(operation),
            Opcode::ExtractElement | Opcode::InsertElement | Opcode::ShuffleVector => {
                self.vector_operation(operation)
            }
            Opcode::ExtractValue | Opcode::InsertValue => self.aggregate_operation(operation),
            Opcode::Select => {
                let lanes = self.lanewise(operation, |_, lanes| {
                    let &[condition, if_true, if_false] = lanes else {
                        return Err(operation.malformed());
                    };
                    Ok(Lane::select(condition.bits, if_true, if_false).poison_if(condition.poison))
                })?;
                self.with_fast_math(lanes, ty, flags)
            }
            _ => self
                .lanewise(operation, |encoder, lanes| encoder.scalar_operation(operation, lanes)),
        }
    }

    /// Applies `operate` to each lane of the operands. A scalar operand goes with every lane.
    pub(super) fn lanewise(
        &mut self,
        operation: &Operation<'g>,
        mut operate: impl FnMut(&mut Self, &[Lane<'g>]) -> Result<Lane<'g>, Unknown>,
    ) -> Result<Lanes<'g>, Unknown> {
        let results = (0..self.scalars(operation.ty)?.len()).map(|index| {
            let operands = operation.operands.iter();
            let lanes: Vec<_> =
                operands.map(|(_, lanes)| lanes[index.min(lanes.len() - 1)]).collect();
            self.world.check_limits()?;
            operate(self, &lanes)
        });
        results.collect()
    }

    fn scalar_operation(
        &mut self,
        operation: &Operation<'g>,
        lanes: &[Lane<'g>],
    ) -> Result<Lane<'g>, Unknown> {
        let Operation { opcode, flags, predicate, .. } = *operation;
        let from = operation.operands.first().map_or(Type::VOID, |operand| operand.0.scalar());
        let to = operation.ty.scalar();
        match (opcode, predicate, lanes) {
            (_, _, &[left, right]) if opcode.is_int_binary() => {
                Ok(self.integer_binary(opcode, flags, left, right))
            }
            (Opcode::ICmp, Some(predicate), &[left, right]) => {
                if from.is_pointer() {
                    self.compare_addresses(left, right);
                }
                super::integer::compare(predicate, flags, left, right)
            }
            (Opcode::Trunc | Opcode::ZExt | Opcode::SExt, _, &[lane]) => {
                Ok(super::integer::cast(opcode, flags, lane, self.width(to)?))
            }
            (Opcode::PtrToInt | Opcode::PtrToAddr, _, &[pointer]) => {
                self.expose(pointer);
                Ok(Lane::new(pointer.bits.resize(self.width(to)?), pointer.poison))
            }
            (Opcode::IntToPtr, _, &[lane]) => {
                let address = lane.bits.resize(self.width(to)?);
                Ok(self.pointer_at(address, to).poison_if(lane.poison))
            }
            (Opcode::AddrSpaceCast | Opcode::VaArg, ..) => {
                unsupported(format!("`{}`", opcode.keyword()))
            }
            _ => self.float_operation(operation, [from, to], lanes),
        }
    }
}
