//! Operands, and the constants that are no expressions.

use std::sync::Arc;

use ir::{
    Feature, InlineAssembly, Name, Opcode, Operand, Role, Span, Symbol, Type, TypeKind, Value,
    ValueKind,
};

use super::{Parser, Result, literals};
use crate::TokenKind;

impl Parser<'_> {
    #[inline]
    pub(super) fn typed_operand(&mut self) -> Result<Operand> {
        if let Some(operand) = self.plain_typed_operand() {
            return Ok(operand);
        }
        let start = self.start();
        let ty = self.ty()?;
        self.operand_from(start, ty)
    }

    /// A value of a type that is implied, or that was written at `start`.
    #[inline]
    pub(super) fn operand_from(&mut self, start: u32, ty: Type) -> Result<Operand> {
        let value_start = self.start();
        let value = if self.at(TokenKind::Local) && self.in_body && self.lexer.peek_byte() != b'=' {
            let value = self.use_local();
            self.bump();
            value
        } else {
            self.constant(ty)?
        };
        Ok(Operand { value, ty, role: Role::Value, span: self.since(value_start), start })
    }

    #[inline]
    pub(super) fn operand(&mut self, ty: Type) -> Result<Operand> {
        self.operand_from(self.start(), ty)
    }

    pub(super) fn typed_constant(&mut self) -> Result<Operand> {
        let start = self.start();
        let ty = self.ty()?;
        self.constant_from(start, ty)
    }

    pub(super) fn constant_from(&mut self, start: u32, ty: Type) -> Result<Operand> {
        let value_start = self.start();
        let value = self.constant(ty)?;
        Ok(Operand { value, ty, role: Role::Value, span: self.since(value_start), start })
    }

    pub(super) fn constant(&mut self, ty: Type) -> Result<Value> {
        let start = self.start();
        let kind = match self.token.kind {
            TokenKind::Integer => return Ok(self.integer(ty)),
            TokenKind::Global => self.global_address(ty),
            TokenKind::Float => self.float(ty),
            TokenKind::Word => match Opcode::from_keyword(self.current()) {
                Some(opcode) => {
                    return self.nested(|parser| parser.constant_expression(opcode, ty));
                }
                None => self.keyword_constant(ty)?,
            },
            TokenKind::LeftBracket | TokenKind::LeftBrace | TokenKind::LeftAngle => {
                self.nested(|parser| parser.aggregate(ty))?
            }
            TokenKind::Local if self.lexer.peek_byte() != b'=' => {
                let message =
                    format!("a constant is needed here, and `{}` is a local", self.current());
                return Err(self.syntax(self.token.span, message));
            }
            _ => return Err(self.expected("a value")),
        };
        let is_placeholder = matches!(kind, ValueKind::Undef | ValueKind::Poison | ValueKind::Zero);
        if is_placeholder && (ty == Type::LABEL || ty == Type::METADATA || ty.signature().is_some())
        {
            let kind = self.not_of_type(self.since(start), "a constant", ty);
            return Ok(self.function.constant(ty, kind));
        }
        Ok(self.function.constant(ty, kind))
    }

    #[cold]
    fn not_of_type(&mut self, span: Span, what: &str, ty: Type) -> ValueKind {
        if !self.module.resolve(ty).is_unknown() {
            self.mismatch(span, format!("expected `{ty}`, found {what}"));
        }
        ValueKind::Invalid
    }

    fn kind_if(&mut self, fits: bool, kind: ValueKind, what: &str, ty: Type) -> ValueKind {
        if fits { kind } else { self.not_of_type(self.previous, what, ty) }
    }

    #[inline]
    fn integer(&mut self, ty: Type) -> Value {
        let (text, number) = (self.current(), self.token.number);
        self.bump();
        let kind = match ty.kind() {
            TypeKind::Int(_) if number <= i64::MAX as u64 => {
                let int = if text.starts_with('-') { -(number as i64) } else { number as i64 };
                return self.function.int(ty, int);
            }
            TypeKind::Int(bits) | TypeKind::Byte(bits) => literals::integer(text, bits),
            _ => {
                let kind = self.not_of_type(self.previous, "an integer", ty);
                if let Some(error) =
                    self.errors.last_mut().filter(|error| error.span == self.previous)
                {
                    error.fix = match ty.kind() {
                        TypeKind::Float(_) if number != crate::lexer::NO_NUMBER => {
                            Some(format!("{text}.0"))
                        }
                        TypeKind::Pointer { .. } if number == 0 => Some("null".into()),
                        _ => None,
                    }
                    .map(|text| (error.span, text));
                }
                kind
            }
        };
        self.function.constant(ty, kind)
    }

    fn float(&mut self, ty: Type) -> ValueKind {
        let text = self.current();
        self.bump();
        let Some(format) = ty.float_type() else {
            return self.not_of_type(self.previous, "a floating-point number", ty);
        };
        match format.parse(text) {
            Ok(bits) => {
                self.note_float(format, bits);
                format.constant(bits)
            }
            Err(message) => {
                self.mismatch(self.previous, message);
                ValueKind::Invalid
            }
        }
    }

    pub(super) fn global_reference(&mut self) -> Result<Name> {
        self.expect(TokenKind::Global)?;
        let name = self.previous_name();
        self.refer(Symbol::Global(name), self.previous);
        Ok(name)
    }

    fn global_address(&mut self, ty: Type) -> ValueKind {
        let Ok(name) = self.global_reference() else { return ValueKind::Invalid };
        let global = self.module.global(name).filter(|global| !global.value_type.is_unknown());
        match (ty.address_space(), global) {
            (None, _) => {
                self.not_of_type(self.previous, &format!("`@{name}`, which is a pointer"), ty)
            }
            (Some(written), Some(global)) if written != global.address_space => {
                let what = format!("`@{name}`, which is in address space {}", global.address_space);
                self.not_of_type(self.previous, &what, ty)
            }
            _ => ValueKind::Global(name),
        }
    }

    fn keyword_constant(&mut self, ty: Type) -> Result<ValueKind> {
        let (word, start) = (self.current(), self.start());
        let read: fn(&mut Self, u32, Type) -> Result<ValueKind> = match word {
            "null" => {
                |parser, _, ty| Ok(parser.kind_if(ty.is_pointer(), ValueKind::Null, "`null`", ty))
            }
            "true" => |parser, _, ty| {
                Ok(parser.kind_if(ty == Type::I1, ValueKind::Int(-1), "an `i1`", ty))
            },
            "false" => {
                |parser, _, ty| Ok(parser.kind_if(ty == Type::I1, ValueKind::Int(0), "an `i1`", ty))
            }
            "none" => |parser, _, ty| {
                Ok(parser.kind_if(ty == Type::TOKEN, ValueKind::None, "a `token`", ty))
            },
            "undef" => |_, _, _| Ok(ValueKind::Undef),
            "poison" => |_, _, _| Ok(ValueKind::Poison),
            "zeroinitializer" => |parser, _, ty| {
                if let TypeKind::Target { .. } = ty.kind() {
                    parser.note_target_type(Feature::TargetZero(ty), ty, parser.previous);
                }
                Ok(zero(ty))
            },
            "c" => Self::bytes,
            "splat" => Self::splat,
            "asm" => Self::assembly,
            "blockaddress" => Self::block_address,
            "ptrauth" => Self::pointer_authentication,
            "dso_local_equivalent" => Self::local_equivalent,
            "no_cfi" => |parser, _, ty| parser.wrapped_global(ty, ValueKind::NoCfi),
            _ => return Err(self.expected("a value")),
        };
        self.bump();
        match word {
            "poison" => self.note_previous(Feature::Poison),
            "splat" => self.note_previous(Feature::Splat),
            "ptrauth" => self.note_previous(Feature::PtrAuth),
            "dso_local_equivalent" => self.note_previous(Feature::DsoLocalEquivalent),
            "no_cfi" => self.note_previous(Feature::NoCfi),
            _ => {}
        }
        self.nested(|parser| read(parser, start, ty))
    }

    fn wrapped_global(&mut self, ty: Type, wrap: fn(Name) -> ValueKind) -> Result<ValueKind> {
        if !self.at(TokenKind::Global) {
            return Err(self.expected("a name that starts with `@`"));
        }
        Ok(match self.global_address(ty) {
            ValueKind::Global(name) => wrap(name),
            other => other,
        })
    }

    fn local_equivalent(&mut self, _: u32, ty: Type) -> Result<ValueKind> {
        let kind = self.wrapped_global(ty, ValueKind::DsoLocalEquivalent)?;
        if let ValueKind::DsoLocalEquivalent(name) = kind
            && self.module.global(name).is_some_and(|it| it.kind == ir::GlobalKind::Variable)
        {
            self.mismatch(self.previous, format!("`@{name}` is a variable, not a function"));
        }
        Ok(kind)
    }

    fn bytes(&mut self, start: u32, ty: Type) -> Result<ValueKind> {
        let text = &self.text[self.string()?];
        let mut bytes = ir::unescape(text);
        let len = bytes.len() as u64;
        if let TypeKind::Array { len: written, element } = ty.kind()
            && matches!(element.kind(), TypeKind::Int(8) | TypeKind::Byte(8))
        {
            // Each U+FFFD may stand for one or two raw bytes that were not UTF-8, and each CRLF
            // for a line feed, before an editor or Git changed them.
            let slack = || 2 * text.matches('\u{FFFD}').count() + text.matches("\r\n").count();
            if written == len || (written < len && len - written <= slack() as u64) {
                if written < len {
                    bytes.to_mut().truncate(written as usize);
                }
                return Ok(ValueKind::Bytes(bytes.as_ref().into()));
            }
        }
        Ok(self.not_of_type(self.since(start), &format!("a string of type `[{len} x i8]`"), ty))
    }

    fn splat(&mut self, start: u32, ty: Type) -> Result<ValueKind> {
        let element = self.parenthesized(Self::typed_constant)?;
        if ty.lanes().is_none() {
            return Ok(self.not_of_type(self.since(start), "a vector", ty));
        }
        self.require_type(&element, ty.scalar());
        Ok(ValueKind::Splat(element.value))
    }

    fn assembly(&mut self, start: u32, _: Type) -> Result<ValueKind> {
        let has_side_effects = self.eat_word("sideeffect");
        self.eat_word("alignstack");
        self.eat_word("inteldialect");
        if self.eat_word("unwind") {
            self.note_previous(Feature::UnwindingAssembly);
        }
        self.string()?;
        self.comma()?;
        let constraints = self.text[self.string()?].into();
        if !self.at(TokenKind::LeftParen) {
            return Err(self.syntax(self.since(start), "inline assembly can only be called"));
        }
        let text = self.text[self.since(start)].into();
        Ok(ValueKind::Assembly(Arc::new(InlineAssembly { text, constraints, has_side_effects })))
    }

    fn block_address(&mut self, start: u32, ty: Type) -> Result<ValueKind> {
        self.expect(TokenKind::LeftParen)?;
        let function = self.global_reference()?;
        self.comma()?;
        self.expect(TokenKind::Local)?;
        let block = self.previous_name();
        self.block_addresses.push((function, block, self.previous));
        self.expect(TokenKind::RightParen)?;
        if !ty.is_pointer() {
            return Ok(self.not_of_type(self.since(start), "a block's address", ty));
        }
        let owner = self.module.global(function).filter(|it| !it.value_type.is_unknown());
        // Up to LLVM 12, a block was in address space 0 wherever its function was.
        if let Some(space) = owner
            .map(|it| it.address_space)
            .filter(|&it| ![Some(0), Some(it)].contains(&ty.address_space()))
        {
            let what = format!("a block's address, which is in address space {space}");
            return Ok(self.not_of_type(self.since(start), &what, ty));
        }
        Ok(ValueKind::BlockAddress { function, block })
    }

    fn pointer_authentication(&mut self, start: u32, ty: Type) -> Result<ValueKind> {
        self.expect(TokenKind::LeftParen)?;
        let parts = self.constant_list(TokenKind::RightParen)?;
        if !(2..=5).contains(&parts.len()) {
            return Err(self.syntax(self.since(start), "`ptrauth` takes from 2 to 5 operands"));
        }
        for (part, expected) in parts.iter().zip([ty, Type::I32, Type::I64]) {
            self.require_type(part, expected);
        }
        for (index, part) in parts.iter().enumerate() {
            let (fits, what) = match index {
                1 | 2 => (self.function.as_int(part.value).is_some(), "an integer constant"),
                4 => (
                    matches!(
                        self.function.kind(part.value),
                        ValueKind::Global(_) | ValueKind::Null | ValueKind::Invalid
                    ),
                    "a global or `null`",
                ),
                _ => (part.ty.is_pointer(), "a pointer"),
            };
            if !fits && !part.ty.is_unknown() {
                self.mismatch(part.full_span(), format!("`ptrauth` needs {what} here"));
            } else if index == 4 {
                self.note(Feature::PtrAuthSymbol, part.full_span());
            }
        }
        Ok(ValueKind::PtrAuth(parts.iter().map(|part| part.value).collect()))
    }

    fn constant_list(&mut self, close: TokenKind) -> Result<Vec<Operand>> {
        let mut elements = Vec::new();
        self.list(close, |parser| parser.typed_constant().map(|element| elements.push(element)))?;
        Ok(elements)
    }

    fn aggregate(&mut self, ty: Type) -> Result<ValueKind> {
        let (opener, open) = (self.token.span, self.token.kind);
        self.bump();
        let is_packed = open == TokenKind::LeftAngle && self.eat(TokenKind::LeftBrace);
        let (close, what) = match open {
            _ if is_packed => (TokenKind::RightBrace, "a packed struct"),
            TokenKind::LeftBrace => (TokenKind::RightBrace, "a struct"),
            TokenKind::LeftBracket => (TokenKind::RightBracket, "an array"),
            _ => (TokenKind::RightAngle, "a vector"),
        };
        let shape = self.module.resolve(ty);
        let expected_len = match (shape.kind(), close) {
            (TypeKind::Struct { packed, fields }, TokenKind::RightBrace) if packed == is_packed => {
                Some(fields.len() as u64)
            }
            (TypeKind::Array { len, .. }, TokenKind::RightBracket) => Some(len),
            (TypeKind::Vector { len, scalable: false, .. }, TokenKind::RightAngle) => {
                Some(len.into())
            }
            _ => None,
        };
        let (mut elements, mut first_wrong) = (Vec::new(), None);
        self.list(close, |parser| {
            let element = parser.typed_constant()?;
            let expected = parser.module.element_type(shape, elements.len() as u64);
            if let Some(expected) = expected.filter(|expected| !expected.matches(element.ty)) {
                first_wrong.get_or_insert((element, expected));
            }
            elements.push(element.value);
            Ok(())
        })?;
        if is_packed {
            self.expect(TokenKind::RightAngle)?;
        }
        let count = elements.len();
        Ok(match (expected_len, first_wrong) {
            (None, _) => self.not_of_type(opener, what, ty),
            (Some(len), _) if len != count as u64 => {
                self.mismatch(opener, format!("`{ty}` has {len} elements, but this has {count}"));
                ValueKind::Invalid
            }
            (_, Some((element, expected))) => {
                self.require_type(&element, expected);
                ValueKind::Invalid
            }
            _ => ValueKind::Aggregate(elements.into()),
        })
    }
}

fn zero(ty: Type) -> ValueKind {
    match ty.kind() {
        TypeKind::Int(_) | TypeKind::Byte(_) => ValueKind::Int(0),
        TypeKind::Float(format) => format.constant(0),
        TypeKind::Pointer { .. } => ValueKind::Null,
        TypeKind::Token => ValueKind::None,
        _ => ValueKind::Zero,
    }
}
