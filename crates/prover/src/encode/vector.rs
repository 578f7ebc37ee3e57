//! The instructions that rearrange lanes or their bits.

use ir::{Opcode, Type, TypeKind};

use super::instruction::{Operation, constant_index};
use super::lane::MAX_WIDTH;
use super::{Encoder, Lane, Lanes, unsupported};
use crate::Unknown;
use crate::term::Term;

/// Whether `index` is `number`, which need not fit its width.
fn is_index(index: Term<'_>, number: usize) -> Term<'_> {
    index.resize(index.width().max(32)).is(number as u64)
}

/// The bits of `parts`, which are in the order of memory, as one integer.
pub(super) fn join<'g>(parts: &[Lane<'g>], big_endian: bool) -> Lane<'g> {
    let mut bits: Vec<_> = parts.iter().map(|part| part.bits).collect();
    if big_endian {
        bits.reverse();
    }
    let bits = bits.into_iter().reduce(|low, high| high.concat(low)).expect("at least one part");
    Lane::new(bits, bits.graph().any(parts.iter().map(|part| part.poison)))
}

/// The part of `whole` that comes `index`th in memory.
pub(super) fn part(whole: Term<'_>, index: u32, width: u32, big_endian: bool) -> Term<'_> {
    whole.extract(
        if big_endian { whole.width() - (index + 1) * width } else { index * width },
        width,
    )
}

impl<'g> Encoder<'_, 'g> {
    pub(super) fn vector_operation(
        &mut self,
        operation: &Operation<'g>,
    ) -> Result<Lanes<'g>, Unknown> {
        let operands: Vec<&[Lane<'g>]> = operation.operands.iter().map(|it| &it.1[..]).collect();
        let poison = Lane::poison(self.graph, self.width(operation.ty.scalar())?);
        Ok(match (operation.opcode, operands.as_slice()) {
            (Opcode::ExtractElement, &[vector, &[index]]) => {
                let lanes = vector.iter().enumerate();
                let lane = lanes.fold(poison, |other, (number, &lane)| {
                    Lane::select(is_index(index.bits, number), lane, other)
                });
                vec![lane.poison_if(index.poison)]
            }
            (Opcode::InsertElement, &[vector, &[element], &[index]]) => {
                let hits: Vec<_> = (0..vector.len()).map(|it| is_index(index.bits, it)).collect();
                let is_poison = index.poison | !self.graph.any(hits.iter().copied());
                let lanes = vector.iter().zip(hits);
                lanes
                    .map(|(&old, hit)| Lane::select(hit, element, old).poison_if(is_poison))
                    .collect()
            }
            (Opcode::ShuffleVector, &[first, second, mask]) => {
                // An `undef` in the mask is read as poison.
                let pick = |index: &Lane<'g>| {
                    let index = index.bits.as_u64().filter(|_| index.poison.is_zero())?;
                    first.iter().chain(second).nth(index as usize).copied()
                };
                mask.iter().map(|index| pick(index).unwrap_or(poison)).collect()
            }
            _ => return unsupported("a malformed vector instruction"),
        })
    }

    pub(super) fn aggregate_operation(
        &mut self,
        operation: &Operation<'g>,
    ) -> Result<Lanes<'g>, Unknown> {
        let (aggregate, inserted, indices) = match (operation.opcode, &*operation.operands) {
            (Opcode::InsertValue, [aggregate, (_, inserted), indices @ ..]) => {
                (aggregate, Some(inserted), indices)
            }
            (Opcode::ExtractValue, [aggregate, indices @ ..]) => (aggregate, None, indices),
            _ => return Err(operation.malformed()),
        };
        let (mut ty, mut lanes) = aggregate.clone();
        let mut start = 0;
        for index in indices.iter().map(|(_, index)| constant_index(index).unwrap_or(u64::MAX)) {
            let skipped = match self.module.resolve(ty).kind() {
                TypeKind::Struct { fields, .. } => {
                    fields.get(..index as usize).map(<[Type]>::to_vec)
                }
                TypeKind::Array { len, element } if index < len => {
                    Some(vec![element; index as usize])
                }
                _ => None,
            };
            let Some((skipped, element)) = skipped.zip(self.module.element_type(ty, index)) else {
                return unsupported("an index outside its aggregate");
            };
            for member in skipped {
                start += self.scalars(member)?.len();
            }
            ty = element;
        }
        let range = start..start + self.scalars(ty)?.len();
        let Some(inserted) = inserted else { return Ok(lanes[range].to_vec()) };
        lanes[range].copy_from_slice(inserted);
        Ok(lanes)
    }

    /// A lane of the result is poison if any lane that it overlaps is.
    pub(super) fn bitcast(&mut self, operation: &Operation<'g>) -> Result<Lanes<'g>, Unknown> {
        let [(from, lanes)] = &*operation.operands else { return Err(operation.malformed()) };
        let count = self.scalars(operation.ty)?.len() as u32;
        if count as usize == lanes.len() {
            return Ok(lanes.clone());
        }
        let (from, to) = (self.width(from.scalar())?, self.width(operation.ty.scalar())?);
        if count * to > MAX_WIDTH {
            return Err(Unknown::TooLarge);
        }
        let big_endian = self.module.data_layout().big_endian;
        if !self.module.has_known_layout() {
            return unsupported("a target whose byte order is not known");
        }
        let whole = join(lanes, big_endian).bits;
        let lane = |index: u32| {
            let overlapped =
                &lanes[(index * to / from) as usize..((index + 1) * to).div_ceil(from) as usize];
            let poison = self.graph.any(overlapped.iter().map(|lane| lane.poison));
            Lane::new(part(whole, index, to, big_endian), poison)
        };
        Ok((0..count).map(lane).collect())
    }
}
