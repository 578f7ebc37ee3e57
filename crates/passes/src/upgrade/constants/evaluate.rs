//! The values of constant expressions, which old releases worked out as they read them.
//!
//! Where a flag such as `nsw` makes the result poison, the wrapped value refines that. Nothing is
//! made of `undef`, of a NaN, or of a float that is wider than a `double`.

use std::sync::Arc;

use ir::{
    ConstantExpression, FloatType, GlobalKind, Linkage, Module, Opcode, Pool, Predicate, Type,
    Value, ValueKind,
};
use num_bigint::BigInt;

/// Arithmetic on wider integers, and printing them, is more than linear.
const MOST_BITS: u32 = 1 << 12;
const MOST_LANES: u32 = 1 << 10;

/// `value` with each part that can be worked out replaced by its result.
pub(super) fn simplify(
    module: &Module,
    knows_layout: bool,
    pool: &mut Pool,
    value: Value,
) -> Value {
    let (ty, kind) = (pool.type_of(value), pool.kind(value).clone());
    let parts: Vec<_> =
        kind.parts().iter().map(|&part| simplify(module, knows_layout, pool, part)).collect();
    let kind = match kind {
        ValueKind::Aggregate(_) => ValueKind::Aggregate(parts.into()),
        ValueKind::Expression(old) => {
            let expression = ConstantExpression { operands: parts.into(), ..(*old).clone() };
            if let Some(result) =
                (Evaluator { module, knows_layout, pool }).expression(&expression, ty)
            {
                return result;
            }
            ValueKind::Expression(Arc::new(expression))
        }
        _ => return value,
    };
    pool.constant(ty, kind)
}

struct Evaluator<'a> {
    module: &'a Module,
    knows_layout: bool,
    pool: &'a mut Pool,
}

impl Evaluator<'_> {
    fn expression(&mut self, expression: &ConstantExpression, ty: Type) -> Option<Value> {
        match (expression.opcode, &*expression.operands) {
            (Opcode::ExtractValue, [aggregate, indices @ ..]) => {
                indices.iter().try_fold(*aggregate, |aggregate, &index| {
                    self.element(aggregate, self.pool.as_unsigned(index)?)
                })
            }
            (Opcode::InsertValue, [aggregate, element, indices @ ..]) => {
                self.insert(*aggregate, *element, indices)
            }
            (Opcode::Select, &[condition, if_true, if_false])
                if self.pool.as_int(condition).is_some() =>
            {
                Some(if self.pool.as_int(condition)? != 0 { if_true } else { if_false })
            }
            (Opcode::BitCast, &[source]) if self.pool.type_of(source).lanes() != ty.lanes() => {
                let joined = self.joined_lanes(source).filter(|_| ty.is_int())?;
                Some(self.pool.constant(ty, ValueKind::integer(&joined, ty.int_bits()?)))
            }
            (Opcode::InsertElement | Opcode::ShuffleVector | Opcode::GetElementPtr, _) => None,
            (Opcode::ExtractElement, &[vector, index]) => {
                self.element(vector, self.pool.as_unsigned(index)?)
            }
            (_, operands) => match ty.lanes() {
                None => self.scalar(expression, operands, ty),
                Some((len @ ..=MOST_LANES, false)) => {
                    let lanes = (0..len.into()).map(|lane| {
                        let operands = operands.iter().map(|&it| self.element(it, lane));
                        let operands = operands.collect::<Option<_>>()?;
                        let lane = ConstantExpression { operands, ..expression.clone() };
                        self.expression(&lane, ty.scalar())
                    });
                    let lanes = ValueKind::Aggregate(lanes.collect::<Option<_>>()?);
                    Some(self.pool.constant(ty, lanes))
                }
                Some(_) => None,
            },
        }
    }

    fn element(&mut self, aggregate: Value, index: u64) -> Option<Value> {
        let ty = self.module.element_type(self.pool.type_of(aggregate), index)?;
        let kind = match self.pool.kind(aggregate) {
            ValueKind::Aggregate(elements) => return elements.get(index as usize).copied(),
            &ValueKind::Splat(element) => return Some(element),
            ValueKind::Bytes(bytes) => ValueKind::Int((*bytes.get(index as usize)? as i8).into()),
            ValueKind::Zero if ty.is_int() => ValueKind::Int(0),
            ValueKind::Zero if ty.is_pointer() => ValueKind::Null,
            ValueKind::Zero => ty.float_type().map_or(ValueKind::Zero, |it| it.constant(0)),
            kind @ (ValueKind::Undef | ValueKind::Poison) => kind.clone(),
            _ => return None,
        };
        Some(self.pool.constant(ty, kind))
    }

    fn insert(&mut self, aggregate: Value, element: Value, indices: &[Value]) -> Option<Value> {
        let Some((&index, rest)) = indices.split_first() else { return Some(element) };
        let (ty, index) = (self.pool.type_of(aggregate), self.pool.as_unsigned(index)?);
        let len = match self.module.resolve(ty).kind() {
            ir::TypeKind::Struct { fields, .. } => fields.len() as u64,
            ir::TypeKind::Array { len, .. } if len <= MOST_LANES.into() => len,
            _ => return None,
        };
        let elements = (0..len).map(|position| {
            let old = self.element(aggregate, position)?;
            if position == index { self.insert(old, element, rest) } else { Some(old) }
        });
        let elements = ValueKind::Aggregate(elements.collect::<Option<_>>()?);
        Some(self.pool.constant(ty, elements))
    }

    fn scalar(&mut self, of: &ConstantExpression, operands: &[Value], ty: Type) -> Option<Value> {
        let kind = match (of.opcode, operands) {
            (Opcode::ICmp | Opcode::FCmp, &[left, right]) => {
                ValueKind::Int(-i64::from(self.compare(of.predicate?, left, right)?))
            }
            (opcode, &[left, right]) if opcode.is_int_binary() => {
                match self.integer_binary(opcode, left, right) {
                    Some(result) => result,
                    None => return self.with_one_number(opcode, left, right),
                }
            }
            (opcode, &[left, right]) if opcode.is_float_binary() => {
                let (left, right) = (self.float(left)?, self.float(right)?);
                // A `double` is so much wider than the others that rounding twice does no harm.
                let result = match opcode {
                    Opcode::FAdd => left + right,
                    Opcode::FSub => left - right,
                    Opcode::FMul => left * right,
                    Opcode::FDiv => left / right,
                    _ => left % right,
                };
                float(result, ty)?
            }
            (Opcode::FNeg, &[source]) => float(-self.float(source)?, ty)?,
            (opcode, &[source]) => self.cast(opcode, source, ty)?,
            _ => return None,
        };
        Some(self.pool.constant(ty, kind))
    }

    fn compare(&self, predicate: Predicate, left: Value, right: Value) -> Option<bool> {
        let is_object = |name| {
            self.module.global(name).is_some_and(|it| {
                matches!(it.kind, GlobalKind::Function | GlobalKind::Variable)
                    && it.linkage != Linkage::ExternWeak
                    && it.address_space == 0
            })
        };
        match (predicate, self.pool.kind(left), self.pool.kind(right)) {
            (Predicate::Eq | Predicate::Ne, &ValueKind::Global(name), ValueKind::Null) => {
                is_object(name).then_some(predicate == Predicate::Ne)
            }
            _ => self.pool.fold_comparison(predicate, left, right),
        }
    }

    fn integer_binary(&self, opcode: Opcode, left: Value, right: Value) -> Option<ValueKind> {
        let bits = self.pool.type_of(left).int_bits()?;
        let is_unsigned = matches!(opcode, Opcode::UDiv | Opcode::URem | Opcode::LShr);
        let amount = u32::try_from(self.integer(right, true)?).ok().filter(|&it| it < bits);
        let (left, right) = (self.integer(left, is_unsigned)?, self.integer(right, is_unsigned)?);
        let result = match (opcode, amount) {
            (Opcode::Add, _) => left + right,
            (Opcode::Sub, _) => left - right,
            (Opcode::Mul, _) => left * right,
            (Opcode::And, _) => left & right,
            (Opcode::Or, _) => left | right,
            (Opcode::Xor, _) => left ^ right,
            (Opcode::Shl, Some(amount)) => left << amount,
            (Opcode::LShr | Opcode::AShr, Some(amount)) => left >> amount,
            (Opcode::UDiv | Opcode::SDiv, _) if right != BigInt::ZERO => left / right,
            (Opcode::URem | Opcode::SRem, _) if right != BigInt::ZERO => left % right,
            // A shift past the width, or a division by zero.
            _ => return Some(ValueKind::Poison),
        };
        Some(ValueKind::integer(&result, bits))
    }

    /// Where the other operand is known only when the program is linked.
    fn with_one_number(&mut self, opcode: Opcode, left: Value, right: Value) -> Option<Value> {
        use Opcode::*;
        let swaps = matches!(opcode, Mul | And | Or) && self.pool.as_int(left).is_some();
        let (unknown, number) = if swaps { (right, left) } else { (left, right) };
        match (opcode, self.pool.as_int(number)?) {
            (Mul | And, 0) | (Or, -1) => Some(number),
            (Or | Shl | LShr | AShr, 0) | (Mul | UDiv | SDiv, 1) | (And, -1) => Some(unknown),
            (Mul, factor) => self.multiple_of_size(unknown, factor),
            _ => None,
        }
    }

    /// Old releases themselves rewrote the size of an array as `factor` times that of an element.
    /// That is the offset of the element at `factor`, under any data layout.
    fn multiple_of_size(&mut self, size: Value, factor: i64) -> Option<Value> {
        let expression = |value, opcode| match self.pool.kind(value) {
            ValueKind::Expression(it) if it.opcode == opcode => Some(ConstantExpression::clone(it)),
            _ => None,
        };
        let mut cast = expression(size, Opcode::PtrToInt)?;
        let &[address] = &*cast.operands else { return None };
        let mut gep = expression(address, Opcode::GetElementPtr)?;
        let &[base, index] = &*gep.operands else { return None };
        let count = self.pool.as_int(index)?.checked_mul(factor)?;
        if *self.pool.kind(base) != ValueKind::Null || !(0..=i32::MAX.into()).contains(&count) {
            return None;
        }
        gep.operands = [base, self.pool.constant(Type::I32, ValueKind::Int(count))].into();
        let (pointer, ty) = (self.pool.type_of(address), self.pool.type_of(size));
        cast.operands = [self.pool.constant(pointer, ValueKind::Expression(Arc::new(gep)))].into();
        Some(self.pool.constant(ty, ValueKind::Expression(Arc::new(cast))))
    }

    /// The bits of a vector as one number.
    fn joined_lanes(&mut self, vector: Value) -> Option<BigInt> {
        let ty = self.pool.type_of(vector);
        let (len @ ..=MOST_LANES, false) = ty.lanes()? else { return None };
        let bits = ty.scalar().int_bits().or(ty.scalar().float_type().map(FloatType::bits))?;
        if !self.module.has_written_layout() || bits > 64 || len * bits > MOST_BITS {
            return None;
        }
        let is_big_endian = self.module.data_layout().big_endian;
        (0..len).try_fold(BigInt::ZERO, |joined, step| {
            let lane =
                self.element(vector, if is_big_endian { step } else { len - 1 - step }.into())?;
            let lane = self.pool.float_bits(lane).map(BigInt::from).or(self.integer(lane, true))?;
            Some(joined << bits | lane)
        })
    }

    fn cast(&self, opcode: Opcode, source: Value, ty: Type) -> Option<ValueKind> {
        let integer = |int: BigInt| {
            Some(ValueKind::integer(&int, ty.int_bits().filter(|&bits| bits <= MOST_BITS)?))
        };
        match opcode {
            Opcode::Trunc | Opcode::SExt => integer(self.integer(source, false)?),
            Opcode::ZExt => integer(self.integer(source, true)?),
            Opcode::FpTrunc | Opcode::FpExt => float(self.float(source)?, ty),
            Opcode::FpToSi | Opcode::FpToUi => {
                let whole = Some(self.float(source)?).filter(|it| it.abs() < i128::MAX as f64)?;
                integer((whole as i128).into())
            }
            Opcode::SiToFp | Opcode::UiToFp => {
                let int = i128::try_from(self.integer(source, opcode == Opcode::UiToFp)?).ok()?;
                let is_narrow = ty.float_type() == Some(FloatType::Float);
                let is_exact = (int as f64) as i128 == int;
                match is_exact || ty.float_type() == Some(FloatType::Double) {
                    true => float(int as f64, ty),
                    false => float(is_narrow.then_some(int as f32)?.into(), ty),
                }
            }
            Opcode::BitCast => match ty.float_type() {
                Some(format) if format.bits() <= 64 => {
                    Some(format.constant(self.pool.as_unsigned(source)?.into()))
                }
                Some(_) => None,
                None => integer(u64::try_from(self.pool.float_bits(source)?).ok()?.into()),
            },
            // Front ends wrote a size as the offset of a `getelementptr` from null.
            Opcode::PtrToInt => {
                let (base, offset) = self.pool.base_and_offset(self.module, source);
                let is_known = base == source || self.knows_layout && offset >= 0;
                integer(
                    (is_known && *self.pool.kind(base) == ValueKind::Null)
                        .then_some(offset)?
                        .into(),
                )
            }
            _ => None,
        }
    }

    fn integer(&self, value: Value, is_unsigned: bool) -> Option<BigInt> {
        let bits = self.pool.type_of(value).int_bits().filter(|&bits| bits <= MOST_BITS)?;
        let int = self.pool.as_big_int(value)?;
        Some(if is_unsigned && int < BigInt::ZERO { int + (BigInt::from(1) << bits) } else { int })
    }

    fn float(&self, value: Value) -> Option<f64> {
        let &ValueKind::Float(bits) = self.pool.kind(value) else { return None };
        Some(self.pool.type_of(value).float_type()?.decode(bits)).filter(|it| !it.is_nan())
    }
}

fn float(value: f64, ty: Type) -> Option<ValueKind> {
    let format = ty.float_type().filter(|it| it.bits() <= 64 && !value.is_nan())?;
    Some(ValueKind::Float(format.encode(value)))
}
