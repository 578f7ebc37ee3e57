//! Constants, and the initial contents of variables.

use ir::{GlobalKind, Name, Opcode, Pool, Type, TypeKind, Value, ValueKind};

use super::Machine;
use super::operation::Operation;
use crate::bits::Bits;
use crate::datum::{Datum, Lanes};
use crate::memory::Initial;
use crate::program::constant_index;
use crate::stop::{Result, Stop};
use crate::taint::Taint;
use crate::value::{Byte, ObjectId, Pointer, Scalar};

const MAX_IMAGE_BYTES: u64 = 1 << 18;
const MAX_ALIAS_CHAIN: usize = 4;

pub(crate) fn integer_constant(pool: &Pool, value: Value) -> Option<Bits> {
    let width = pool.type_of(value).int_bits()?;
    pool.as_big_int(value).map(|int| Bits::from_signed(width, int))
}

impl Machine<'_, '_> {
    pub(super) fn constant(&mut self, pool: &Pool, value: Value) -> Result<Datum> {
        let outer = std::mem::take(&mut self.taint);
        let lanes = self.constant_lanes(pool, value, MAX_ALIAS_CHAIN);
        let datum = lanes.map(|lanes| self.datum(pool.type_of(value), lanes));
        self.taint = outer;
        datum
    }

    /// The parser caps how deeply a constant nests; `aliases` caps how many it may lead through.
    fn constant_lanes(&mut self, pool: &Pool, value: Value, aliases: usize) -> Result<Lanes> {
        let ty = pool.type_of(value);
        let pointer = |object| Scalar::Pointer(Pointer::new(object, 0));
        let scalar = match *pool.kind(value) {
            ValueKind::Int(int) => Scalar::Bits(Bits::from_i64(self.leaf(ty)?.width, int)),
            ValueKind::WideInt(_) => {
                self.leaf(ty)?;
                Scalar::Bits(integer_constant(pool, value).ok_or_else(Stop::invalid)?)
            }
            ValueKind::Float(_) | ValueKind::WideFloat(_) => {
                let bits = pool.float_bits(value).ok_or_else(Stop::invalid)?;
                Scalar::Bits(Bits::from_u128(self.leaf(ty)?.width, bits))
            }
            ValueKind::Null => Scalar::NULL,
            ValueKind::Global(name)
            | ValueKind::DsoLocalEquivalent(name)
            | ValueKind::NoCfi(name) => {
                match self.program.module.global(name) {
                    Some(global) if global.kind == GlobalKind::Alias => {
                        return self.aliasee(name, aliases);
                    }
                    // Recent releases declare an intrinsic when it is first called.
                    None if !name.is_intrinsic() => return Err(Stop::invalid()),
                    _ => pointer(ObjectId::Global(name)),
                }
            }
            ValueKind::BlockAddress { block, .. } => pointer(ObjectId::Label(block)),
            ValueKind::PtrAuth(_) => Scalar::Unknown,
            ValueKind::Assembly(_) | ValueKind::Metadata(_) | ValueKind::Block(_) => {
                return Ok(Lanes::None);
            }
            ValueKind::Undef => return self.splat(ty, Scalar::Undef),
            ValueKind::Poison => return self.splat(ty, Scalar::Poison),
            ValueKind::Splat(element) => {
                let element = self.constant_lanes(pool, element, aliases)?;
                return self.splat(ty, element.lane(0).clone());
            }
            ValueKind::Zero | ValueKind::None => return self.zero(ty),
            ValueKind::Bytes(ref bytes) => {
                self.program.shape(ty)?;
                return Lanes::build(bytes.len(), |index| Ok(Scalar::int(8, bytes[index].into())));
            }
            ValueKind::Aggregate(ref parts) => {
                let mut lanes = Vec::with_capacity(self.program.shape(ty)?.leaves.len());
                for &part in parts.iter() {
                    lanes.extend_from_slice(&self.constant_lanes(pool, part, aliases)?);
                }
                return Ok(lanes.into());
            }
            ValueKind::Expression(ref expression) => {
                let operands = expression.operands.iter().map(|&operand| {
                    Ok(Datum::new(
                        pool.type_of(operand),
                        self.constant_lanes(pool, operand, aliases)?,
                    ))
                });
                let operands = operands.collect::<Result<Vec<_>>>()?;
                let result = if expression.opcode == Opcode::GetElementPtr {
                    let indices =
                        expression.operands.iter().skip(1).map(|&it| constant_index(pool, it));
                    let steps = self.program.index_steps(expression.subject_type, indices)?;
                    self.element_pointer(ty, expression.flags, &steps, &operands)
                } else {
                    self.compute(Operation::of_constant(expression, ty), &operands)
                };
                return Ok(result?.lanes);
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

    pub(super) fn splat(&self, ty: Type, scalar: Scalar) -> Result<Lanes> {
        Ok(vec![scalar; self.program.shape(ty)?.leaves.len()].into())
    }

    pub(super) fn zero(&self, ty: Type) -> Result<Lanes> {
        let shape = self.program.shape(ty)?;
        Lanes::build(shape.leaves.len(), |index| {
            let leaf = shape.leaves[index];
            Ok(if leaf.ty.is_pointer() { Scalar::NULL } else { Scalar::int(leaf.width, 0) })
        })
    }

    fn aliasee(&mut self, name: Name, aliases: usize) -> Result<Lanes> {
        let aliases =
            aliases.checked_sub(1).ok_or_else(|| Stop::unsupported("a long chain of aliases"))?;
        let definition = self.program.definition(name).ok_or_else(Stop::invalid)?;
        let aliasee = definition.value.ok_or_else(Stop::invalid)?;
        self.constant_lanes(&definition.pool, aliasee.value, aliases)
    }

    /// Of a variable that the current module defines.
    pub(super) fn initializer(&mut self, name: Name) -> Result<Initial> {
        let program = self.program;
        program.initializers.get(name, || {
            let definition = program.definition(name).ok_or_else(Stop::invalid)?;
            let value = definition.value.ok_or_else(Stop::invalid)?.value;
            let size = program.module.size_of(definition.header.value_type).unwrap_or(u64::MAX);
            Ok(match definition.pool.kind(value) {
                ValueKind::Zero => Initial::Fill(Byte::Bits(0)),
                ValueKind::Undef => Initial::Fill(Byte::Undef),
                _ if size > MAX_IMAGE_BYTES => Initial::Fill(Byte::Unknown),
                _ => {
                    let mut image = vec![Byte::Undef; size as usize];
                    self.paint(&definition.pool, value, &mut image);
                    Initial::Image(image.into())
                }
            })
        })
    }

    /// Writes a constant at the start of `image`, without building all of it as one value.
    fn paint(&mut self, pool: &Pool, value: Value, image: &mut [Byte]) {
        let (ty, module) = (pool.type_of(value), self.program.module);
        let size = module.layout(ty).map_or(0, |layout| layout.store_size as usize);
        let Some(image) = image.get_mut(..size) else { return image.fill(Byte::Unknown) };
        let bytes: Vec<_> = match (pool.kind(value), module.resolve(ty).kind()) {
            (ValueKind::Zero, _) => return image.fill(Byte::Bits(0)),
            (ValueKind::Undef, _) => return,
            (ValueKind::Bytes(bytes), _) => bytes.iter().map(|&bits| Byte::Bits(bits)).collect(),
            (ValueKind::Aggregate(parts), TypeKind::Array { .. } | TypeKind::Struct { .. }) => {
                let offsets = module.field_offsets(ty).unwrap_or_default();
                for (index, &part) in parts.iter().enumerate() {
                    let offset =
                        offsets.get(index).map_or(size / parts.len() * index, |&it| it as usize);
                    self.paint(pool, part, image.get_mut(offset..).unwrap_or_default());
                }
                return;
            }
            // The image outlasts this input, so it cannot hold what was computed from an address.
            (kind, _) => {
                let is_computed = matches!(kind, ValueKind::Expression(_));
                let is_lasting = |it: &Datum| {
                    it.taint == Taint::empty() && !(is_computed && it.scalar().pointer().is_none())
                };
                let mut cells = Vec::new();
                let datum = self.constant(pool, value).ok().filter(is_lasting);
                match datum.map(|datum| self.encode(&datum, &mut cells)) {
                    Some(Ok(())) => cells.iter().map(|cell| cell.byte).collect(),
                    _ => Vec::new(),
                }
            }
        };
        if bytes.len() == size { image.copy_from_slice(&bytes) } else { image.fill(Byte::Unknown) }
    }
}
