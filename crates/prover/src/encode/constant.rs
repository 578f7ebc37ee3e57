//! Constants. The parser limits how deeply they nest.

use ir::{Pool, Value, ValueKind};
use num_bigint::Sign;

use super::instruction::Operation;
use super::{Encoder, Lane, Lanes, unsupported};
use crate::Unknown;
use crate::term::Choice;

impl<'g> Encoder<'_, 'g> {
    pub(super) fn constant(&mut self, pool: &Pool, value: Value) -> Result<Lanes<'g>, Unknown> {
        let (graph, ty) = (self.graph, pool.type_of(value));
        let one = |bits| Ok(vec![Lane::defined(bits)]);
        match pool.kind(value) {
            &ValueKind::Int(int) => one(graph.signed(self.width(ty)?, int)),
            ValueKind::WideInt(_) => {
                let (sign, magnitude) = pool.as_big_int(value).expect("an integer").into_parts();
                let magnitude = graph.constant(self.width(ty)?, magnitude);
                one(if sign == Sign::Minus { -magnitude } else { magnitude })
            }
            ValueKind::Float(_) | ValueKind::WideFloat(_) => {
                one(graph.constant(self.width(ty)?, pool.float_bits(value).expect("a float")))
            }
            kind @ (ValueKind::Null | ValueKind::Zero | ValueKind::Undef | ValueKind::Poison) => {
                let lanes = self.scalars(ty)?.into_iter().map(|scalar| {
                    let width = self.width(scalar)?;
                    Ok(match kind {
                        ValueKind::Undef => {
                            self.any_lane(width, scalar.is_pointer(), Choice::Undef)
                        }
                        ValueKind::Poison => Lane::poison(graph, width),
                        _ if scalar.is_pointer() => self.pointer_at(graph.zero(width), scalar),
                        _ => Lane::defined(graph.zero(width)),
                    })
                });
                lanes.collect()
            }
            ValueKind::Bytes(bytes) => {
                self.scalars(ty)?;
                Ok(bytes.iter().map(|&byte| Lane::defined(graph.constant(8, byte))).collect())
            }
            ValueKind::Aggregate(parts) => {
                self.scalars(ty)?;
                let parts: Result<Vec<_>, _> =
                    parts.iter().map(|&it| self.constant(pool, it)).collect();
                Ok(parts?.concat())
            }
            &ValueKind::Splat(element) => {
                self.scalars(ty)?.iter().map(|_| Ok(self.constant(pool, element)?[0])).collect()
            }
            &ValueKind::Global(name) => {
                self.width(ty)?;
                Ok(vec![self.global(name)?])
            }
            ValueKind::Expression(expression) => {
                let mut operands = Vec::new();
                for &operand in &expression.operands {
                    operands.push((pool.type_of(operand), self.constant(pool, operand)?));
                }
                let (opcode, flags, predicate) =
                    (expression.opcode, expression.flags, expression.predicate);
                let subject_type = expression.subject_type;
                self.operate(&Operation { opcode, flags, predicate, ty, subject_type, operands })
            }
            ValueKind::BlockAddress { .. } => unsupported("`blockaddress`"),
            ValueKind::DsoLocalEquivalent(_) | ValueKind::NoCfi(_) | ValueKind::PtrAuth(_) => {
                unsupported("a constant that stands for a global")
            }
            ValueKind::None => unsupported("tokens"),
            ValueKind::Assembly(_) | ValueKind::Metadata(_) => unsupported("metadata as a value"),
            ValueKind::Parameter(_)
            | ValueKind::Result(_)
            | ValueKind::Block(_)
            | ValueKind::Undefined
            | ValueKind::Invalid => unsupported("a function with errors"),
        }
    }
}
