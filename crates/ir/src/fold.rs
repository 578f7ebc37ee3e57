//! The one evaluator for constants: comparisons and the offsets of `getelementptr`.

use num_bigint::BigInt;

use crate::{Gep, Module, Opcode, Pool, Predicate, Type, TypeKind, Value, ValueKind};

/// What one index of a `getelementptr` adds to the address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GepStep {
    /// The offset of a struct's field, in bytes.
    Field(u64),
    /// The index times this many bytes.
    Stride(u64),
}

impl Predicate {
    /// `icmp` of two integers of one width, each sign-extended as in [`ValueKind::Int`].
    pub fn holds_of_integers(self, left: i64, right: i64) -> bool {
        // Sign extension keeps the unsigned order too.
        let unsigned = (left as u64).cmp(&(right as u64));
        self.holds(Some(if self.is_signed() { left.cmp(&right) } else { unsigned }))
    }
}

impl Pool {
    /// The signed value of an integer constant of any width.
    pub fn as_big_int(&self, value: Value) -> Option<BigInt> {
        match self.kind(value) {
            &ValueKind::Int(int) => Some(int.into()),
            ValueKind::WideInt(words) => {
                let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
                Some(BigInt::from_signed_bytes_le(&bytes))
            }
            _ => None,
        }
    }

    /// The bits of a floating-point constant of any format.
    pub fn float_bits(&self, value: Value) -> Option<u128> {
        match *self.kind(value) {
            ValueKind::Float(bits) => Some(bits.into()),
            ValueKind::WideFloat([low, high]) => Some(u128::from(high) << 64 | u128::from(low)),
            _ => None,
        }
    }

    /// The result of `icmp` or `fcmp`, if both operands are plain scalar constants.
    pub fn fold_comparison(&self, predicate: Predicate, left: Value, right: Value) -> Option<bool> {
        match (self.kind(left), self.kind(right)) {
            (&ValueKind::Int(left), &ValueKind::Int(right)) => {
                Some(predicate.holds_of_integers(left, right))
            }
            (ValueKind::Null, ValueKind::Null) => Some(predicate.holds_of_integers(0, 0)),
            (ValueKind::Float(_) | ValueKind::WideFloat(_), _) => {
                let format = self.type_of(left).float_type()?;
                Some(
                    predicate
                        .holds(format.compare(self.float_bits(left)?, self.float_bits(right)?)),
                )
            }
            _ => {
                // As unsigned, the negative numbers come after the others.
                let key = |int: BigInt| (!predicate.is_signed() && int < BigInt::ZERO, int);
                let order = key(self.as_big_int(left)?).cmp(&key(self.as_big_int(right)?));
                Some(predicate.holds(Some(order)))
            }
        }
    }

    /// A constant pointer as a base and a number of bytes, through casts and `getelementptr`s.
    pub fn base_and_offset(&self, module: &Module, mut pointer: Value) -> (Value, i64) {
        let mut offset = 0i64;
        while let ValueKind::Expression(expression) = self.kind(pointer) {
            let (&base, indices) = expression.operands.split_first().expect("it has an operand");
            let indices = indices.iter().map(|&index| self.as_int(index));
            let step = match expression.opcode {
                Opcode::BitCast => Some(0),
                Opcode::GetElementPtr => {
                    module.gep_offset(self.type_of(base), expression.subject_type, indices)
                }
                _ => None,
            };
            let Some(step) = step else { break };
            (pointer, offset) = (base, offset.wrapping_add(step));
        }
        (pointer, offset)
    }
}

impl ValueKind {
    /// The constant that `int` wraps to in an integer type of this width.
    pub fn integer(int: &BigInt, bits: u32) -> Self {
        let mut bytes = int.to_signed_bytes_le();
        if int.bits() >= u64::from(bits) {
            let modulus = BigInt::from(1) << bits;
            let wrapped = int & (&modulus - 1u8);
            let is_negative = wrapped.bit(u64::from(bits) - 1);
            bytes = if is_negative { wrapped - modulus } else { wrapped }.to_signed_bytes_le();
        }
        let sign = if bytes.last().is_some_and(|top| top & 0x80 != 0) { 0xFF } else { 0 };
        let count = if bytes.len() <= 8 { 1 } else { bits.div_ceil(64) as usize };
        bytes.resize(count * 8, sign);
        let words: Vec<_> = bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
        if let [word] = words[..] { Self::Int(word as i64) } else { Self::WideInt(words.into()) }
    }
}

impl Module {
    /// One step for each index into `source`. An index is `None` if it is not constant. A step is
    /// `None` if a size is not fixed and known, or if the index does not fit the type.
    pub fn gep_steps(
        &self,
        source: Type,
        indices: impl IntoIterator<Item = Option<i64>>,
    ) -> impl Iterator<Item = Option<GepStep>> {
        let mut ty = source;
        indices.into_iter().enumerate().map(move |(position, index)| {
            if position > 0 {
                let outer = std::mem::replace(&mut ty, Type::UNKNOWN);
                if let TypeKind::Struct { fields, .. } = self.resolve(outer).kind() {
                    let field = usize::try_from(index?).ok()?;
                    ty = *fields.get(field)?;
                    self.size_of(outer)?;
                    return Some(GepStep::Field(self.field_offset(outer, field)?));
                }
                ty = self.element_type(outer, 0)?;
                // The lanes of a vector are packed, so they may not be where an array's would be.
                if outer.lanes().is_some() && self.bit_width(ty)? != self.size_of(ty)? * 8 {
                    return None;
                }
            }
            self.size_of(ty).map(GepStep::Stride)
        })
    }

    /// How many bytes constant indices move a pointer of this type, wrapped to its index width.
    pub fn gep_offset(
        &self,
        pointer: Type,
        source: Type,
        indices: impl Iterator<Item = Option<i64>> + Clone,
    ) -> Option<i64> {
        let spare = 64u32.saturating_sub(self.data_layout().index_bits(pointer.address_space()?));
        let mut steps = self.gep_steps(source, indices.clone()).zip(indices);
        let offset = steps.try_fold(0u64, |offset, (step, index)| {
            Some(offset.wrapping_add(match step? {
                GepStep::Field(bytes) => bytes,
                GepStep::Stride(bytes) => bytes.wrapping_mul(index? as u64),
            }))
        })?;
        Some((offset as i64) << spare >> spare)
    }
}

impl Gep<'_> {
    /// How many bytes it moves its pointer, if every index is constant.
    pub fn constant_offset(self, module: &Module) -> Option<i64> {
        let indices = self.indices().iter().map(|index| self.function.as_int(index.value));
        module.gep_offset(self.base().ty, self.source_type(), indices)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Declaration, Dialect, FloatType, Name};

    #[test]
    fn comparisons_tell_signed_from_unsigned_at_any_width() {
        let mut pool = Pool::default();
        for bits in [1, 8, 64, 65, 200] {
            let mut int = |int| pool.constant(Type::int(bits), ValueKind::integer(&int, bits));
            let (zero, lowest) = (int(BigInt::ZERO), int(BigInt::from(1) << (bits - 1)));
            assert_eq!(pool.fold_comparison(Predicate::Slt, lowest, zero), Some(true), "{bits}");
            assert_eq!(pool.fold_comparison(Predicate::Ult, lowest, zero), Some(false), "{bits}");
        }
        let nan = pool.constant(Type::float(FloatType::Half), ValueKind::Float(0x7E00));
        assert_eq!(pool.fold_comparison(Predicate::Oeq, nan, nan), Some(false));
        assert_eq!(pool.fold_comparison(Predicate::Ueq, nan, nan), Some(true));
    }

    #[test]
    fn offsets_follow_the_layout_and_wrap_to_the_index() {
        let module = Module::new([&Declaration::Triple(Name::new("msp430"))], Dialect::default());
        let pair = Type::new(TypeKind::Struct { packed: false, fields: &[Type::I8, Type::I64] });
        let offset =
            |indices: &[Option<i64>]| module.gep_offset(Type::PTR, pair, indices.iter().copied());
        assert_eq!(offset(&[Some(-2), Some(1)]), Some(-18));
        assert_eq!(offset(&[Some(6554)]), Some(4));
        assert_eq!(offset(&[Some(0), Some(2)]), None);
        assert_eq!(offset(&[None]), None);
    }
}
