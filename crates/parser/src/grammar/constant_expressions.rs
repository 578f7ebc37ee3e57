//! Constant expressions, those that recent releases dropped included.

use std::sync::Arc;

use ir::{
    Block, ConstantExpression, EntityRef, Feature, InstData, Opcode, Operand, Type, Value,
    ValueKind,
};

use super::{Parser, Result, literals};
use crate::TokenKind;

impl Parser<'_> {
    /// With an unknown `ty`, as before an aliasee, the expression has its own type.
    pub(super) fn constant_expression(&mut self, opcode: Opcode, ty: Type) -> Result<Value> {
        let Some(arity) = arity(opcode) else { return Err(self.expected("a value")) };
        let start = self.start();
        let mut inst = InstData::new(opcode, Type::UNKNOWN, Block::new(0));
        inst.opcode_span = self.token.span;
        self.bump();
        self.note_previous(Feature::Expression(opcode));
        self.flags_and_predicate(&mut inst)?;
        if opcode == Opcode::GetElementPtr && self.eat_word("inrange") {
            let keyword = self.previous;
            let (low, high) = self.parenthesized(Self::integer_pair)?;
            self.note(Feature::InRangeOffsets, self.since(keyword.start));
            if low >= high {
                self.mismatch(self.since(keyword.start), "`inrange` must end above its start");
            }
        }
        self.expect(TokenKind::LeftParen)?;
        let operands = self.expression_operands(&mut inst, arity)?;
        self.expect(TokenKind::RightParen)?;
        let own_type = self.result_of(&inst, &operands);
        if opcode == Opcode::GetElementPtr && self.module.is_scalable(inst.subject_type) {
            self.note(Feature::ScalableConstantAddress, inst.opcode_span);
        }
        let mut kind = ValueKind::Expression(Arc::new(ConstantExpression {
            opcode,
            flags: inst.flags,
            predicate: inst.predicate,
            subject_type: inst.subject_type,
            operands: operands.iter().map(|operand| operand.value).collect(),
        }));
        if !own_type.matches(ty) {
            self.mismatch(
                self.since(start),
                format!("expected `{ty}`, but this expression is `{own_type}`"),
            );
            kind = ValueKind::Invalid;
        }
        Ok(self.function.constant(if ty.is_unknown() { own_type } else { ty }, kind))
    }

    fn expression_operands(&mut self, inst: &mut InstData, arity: usize) -> Result<Vec<Operand>> {
        if inst.opcode == Opcode::GetElementPtr {
            self.leading_type(inst)?;
        }
        let mut operands = vec![self.typed_constant()?];
        while operands.len() < arity {
            self.comma()?;
            operands.push(self.typed_constant()?);
        }
        match inst.opcode {
            Opcode::GetElementPtr => {
                while self.eat(TokenKind::Comma) {
                    if self.eat_word("inrange") {
                        self.note_previous(Feature::InRangeIndex);
                    }
                    operands.push(self.typed_constant()?);
                }
            }
            Opcode::ExtractValue | Opcode::InsertValue => {
                self.comma()?;
                operands.push(self.index()?);
                while self.eat(TokenKind::Comma) {
                    operands.push(self.index()?);
                }
            }
            opcode if opcode.is_cast() => self.cast_target(inst)?,
            _ => {}
        }
        Ok(operands)
    }

    /// Each is wrapped to 64 bits.
    pub(super) fn integer_pair(&mut self) -> Result<(i64, i64)> {
        let integer = |parser: &mut Self| {
            parser.expect(TokenKind::Integer)?;
            match literals::integer(&parser.text[parser.previous], 64) {
                ValueKind::Int(int) => Ok(int),
                _ => unreachable!("64 bits fit in one word"),
            }
        };
        let first = integer(self)?;
        self.comma()?;
        Ok((first, integer(self)?))
    }
}

/// How many typed operands the expression has at least.
fn arity(opcode: Opcode) -> Option<usize> {
    match opcode {
        Opcode::FNeg | Opcode::GetElementPtr | Opcode::ExtractValue => Some(1),
        Opcode::ICmp | Opcode::FCmp | Opcode::ExtractElement | Opcode::InsertValue => Some(2),
        Opcode::Select | Opcode::InsertElement | Opcode::ShuffleVector => Some(3),
        _ if opcode.is_cast() => Some(1),
        _ if opcode.is_int_binary() || opcode.is_float_binary() => Some(2),
        _ => None,
    }
}
