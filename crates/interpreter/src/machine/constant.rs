//! Constants, and the initial contents of variables.

use ir::{GlobalKind, Name, Pool, Type, TypeKind, Value, ValueKind};

use super::Machine;
use super::operation::Operation;
use crate::memory::{Byte, Initial};
use crate::stop::{Result, Stop};
use crate::value::{Lanes, ObjectId, Pointer, Scalar};

const MAX_IMAGE_BYTES: u64 = 1 << 18;
const MAX_ALIAS_CHAIN: usize = 4;

impl Machine<'_, '_> {
    pub(super) fn constant(&mut self, pool: &Pool, value: Value) -> Result<Lanes> {
        self.constant_within(pool, value, MAX_ALIAS_CHAIN)
    }

    /// The parser caps how deeply a constant nests; `aliases` caps how many it may lead through.
    fn constant_within(&mut self, pool: &Pool, value: Value, aliases: usize) -> Result<Lanes> {
        let ty = pool.type_of(value);
        let pointer = |object| Scalar::Pointer(Pointer::to(object));
        let scalar = match *pool.kind(value) {
            ValueKind::Int(int) => Scalar::wrapping(int as u128, self.leaf(ty)?.width),
            ValueKind::WideInt(ref words) => {
                let bits = words.iter().take(2).rfold(0, |high, &low| high << 64 | u128::from(low));
                Scalar::wrapping(bits, self.leaf(ty)?.width)
            }
            ValueKind::Float(bits) => Scalar::exact(bits.into()),
            ValueKind::WideFloat([low, high]) => {
                Scalar::exact(u128::from(high) << 64 | u128::from(low))
            }
            ValueKind::Null => Scalar::NULL,
            ValueKind::None => Scalar::exact(0),
            ValueKind::Global(name)
            | ValueKind::DsoLocalEquivalent(name)
            | ValueKind::NoCfi(name) => {
                let global = self.module.global(name).ok_or_else(Stop::invalid)?;
                if global.kind == GlobalKind::Alias {
                    return self.aliasee(name, aliases);
                }
                pointer(ObjectId::Global(name))
            }
            ValueKind::BlockAddress { function, block } => {
                pointer(ObjectId::Label { function, block })
            }
            ValueKind::PtrAuth(_) => Scalar::Indeterminate,
            ValueKind::Assembly(_) | ValueKind::Metadata(_) | ValueKind::Block(_) => {
                return Ok(Lanes::void());
            }
            ValueKind::Undef => return self.splat(ty, Scalar::Undef),
            ValueKind::Poison => return self.splat(ty, Scalar::Poison),
            ValueKind::Splat(element) => {
                let element = self.constant_within(pool, element, aliases)?;
                return self.splat(ty, element.lane(0));
            }
            ValueKind::Zero => {
                let shape = self.program.shape(ty)?;
                let zero = |ty: Type| if ty.is_pointer() { Scalar::NULL } else { Scalar::exact(0) };
                return Lanes::build(shape.leaves.len(), |index| Ok(zero(shape.leaves[index].ty)));
            }
            ValueKind::Bytes(ref bytes) => {
                self.program.shape(ty)?;
                return Lanes::build(bytes.len(), |index| Ok(Scalar::exact(bytes[index].into())));
            }
            ValueKind::Aggregate(ref parts) => {
                let mut lanes = Vec::with_capacity(self.program.shape(ty)?.leaves.len());
                for &part in parts.iter() {
                    lanes.extend_from_slice(&self.constant_within(pool, part, aliases)?);
                }
                self.spend(lanes.len() / 4)?;
                return Ok(lanes.into());
            }
            ValueKind::Expression(ref expression) => {
                let operands = expression.operands.iter().map(|&operand| {
                    Ok((pool.type_of(operand), self.constant_within(pool, operand, aliases)?))
                });
                let operands = operands.collect::<Result<Vec<_>>>()?;
                return self.compute(Operation::of_constant(expression, ty), &operands);
            }
            ValueKind::Parameter(_)
            | ValueKind::Result(_)
            | ValueKind::Undefined
            | ValueKind::Invalid => {
                return Err(Stop::invalid());
            }
        };
        Ok(scalar.into())
    }

    pub(super) fn splat(&mut self, ty: Type, scalar: Scalar) -> Result<Lanes> {
        Ok(vec![scalar; self.program.shape(ty)?.leaves.len()].into())
    }

    fn aliasee(&mut self, name: Name, aliases: usize) -> Result<Lanes> {
        let aliases =
            aliases.checked_sub(1).ok_or_else(|| Stop::unsupported("a long chain of aliases"))?;
        let definition = self.program.definition(name).ok_or_else(Stop::invalid)?;
        let aliasee = definition.value.ok_or_else(Stop::invalid)?;
        self.constant_within(&definition.pool, aliasee.value, aliases)
    }

    pub(super) fn initializer(&mut self, name: Name) -> Result<Initial> {
        if let Some(initial) = self.program.initializers.get(&name) {
            return Ok(initial.clone());
        }
        let definition = self.program.definition(name).ok_or_else(Stop::invalid)?;
        let value = definition.value.ok_or_else(Stop::invalid)?.value;
        let size = self.module.size_of(definition.header.value_type).unwrap_or(u64::MAX);
        let initial = match definition.pool.kind(value) {
            ValueKind::Zero => Initial::Fill(Byte::ZERO),
            ValueKind::Undef => Initial::Fill(Byte::Undef),
            _ if size > MAX_IMAGE_BYTES => Initial::Fill(Byte::Indeterminate),
            _ => {
                let mut image = vec![Byte::Undef; size as usize];
                self.paint(&definition.pool, value, &mut image);
                Initial::Image(image.into())
            }
        };
        self.program.initializers.insert(name, initial.clone());
        Ok(initial)
    }

    /// Writes a constant at the start of `image`, without building all of it as one value.
    fn paint(&mut self, pool: &Pool, value: Value, image: &mut [Byte]) {
        let ty = pool.type_of(value);
        let size = self.module.layout(ty).map_or(0, |layout| layout.store_size as usize);
        let Some(image) = image.get_mut(..size) else { return image.fill(Byte::Indeterminate) };
        let bytes = match (pool.kind(value), self.module.resolve(ty).kind()) {
            (ValueKind::Zero, _) => return image.fill(Byte::ZERO),
            (ValueKind::Undef, _) => return,
            (ValueKind::Bytes(bytes), _) => {
                Ok(bytes.iter().map(|&bits| Byte::Bits { bits, unknown: 0 }).collect())
            }
            (ValueKind::Aggregate(parts), TypeKind::Array { .. } | TypeKind::Struct { .. }) => {
                let offsets = self.module.field_offsets(ty).unwrap_or_default();
                for (index, &part) in parts.iter().enumerate() {
                    let offset =
                        offsets.get(index).map_or(size / parts.len() * index, |&it| it as usize);
                    self.paint(pool, part, image.get_mut(offset..).unwrap_or_default());
                }
                return;
            }
            _ => self.constant(pool, value).and_then(|value| self.encode(&(ty, value))),
        };
        match bytes {
            Ok(bytes) if bytes.len() == size => image.copy_from_slice(&bytes),
            _ => image.fill(Byte::Indeterminate),
        }
    }
}
