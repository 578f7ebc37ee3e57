use ir::{Feature, FloatType, Signature, Span, Symbol, Type, TypeDefinition, TypeKind};

use super::{MAX_NESTING, Parser, Result};
use crate::TokenKind;

const MAX_INT_BITS: u64 = (1 << 24) - 1;
const MAX_ADDRESS_SPACE: u64 = (1 << 24) - 1;
/// Aliases of aliases could otherwise spell a type that takes for ever to walk.
const MAX_WEIGHT: u32 = 1 << 22;

impl Parser<'_> {
    /// Any type but `void`.
    #[inline]
    pub(super) fn ty(&mut self) -> Result<Type> {
        let start = self.start();
        let ty = self.type_or_void()?;
        if ty == Type::VOID {
            return Ok(
                self.mismatch(self.since(start), "`void` can only be the result of a function")
            );
        }
        Ok(ty)
    }

    #[inline]
    pub(super) fn type_or_void(&mut self) -> Result<Type> {
        let start = self.start();
        let ty = if self.at(TokenKind::IntType) && (1..=MAX_INT_BITS).contains(&self.token.number) {
            let ty = Type::int(self.token.number as u32);
            let is_huge = self.token.number > 1 << 23;
            self.bump();
            if is_huge {
                self.note_previous(Feature::HugeInteger);
            }
            ty
        } else if self.eat_word("ptr") {
            self.note_opaque_pointer();
            Type::pointer(self.address_space()?.unwrap_or(0))
        } else {
            self.uncommon_type()?
        };
        if self.at(TokenKind::Star) || self.at(TokenKind::LeftParen) || self.at_word("addrspace") {
            return self.type_suffixes(start, ty);
        }
        Ok(ty)
    }

    fn type_suffixes(&mut self, start: u32, mut ty: Type) -> Result<Type> {
        loop {
            if self.at(TokenKind::LeftParen) {
                ty = self.nested(|parser| parser.function_type(ty, parser.since(start)))?;
            } else if self.at(TokenKind::Star) || self.at_word("addrspace") {
                let address_space = self.address_space()?.unwrap_or(0);
                if !self.eat(TokenKind::Star) {
                    return Err(self.expected("`*`"));
                }
                ty = self.pointer_to(ty, address_space, self.since(start));
            } else {
                return Ok(ty);
            }
            self.check_depth(ty, start)?;
        }
    }

    fn check_depth(&mut self, ty: Type, start: u32) -> Result<()> {
        if ty.depth() > MAX_NESTING || ty.weight() > MAX_WEIGHT {
            return Err(self.too_deep(self.since(start)));
        }
        Ok(())
    }

    pub(super) fn is_ordinary_tile(&self, ty: Type) -> bool {
        ty == Type::X86_AMX && self.module.dialect().has_ordinary_tiles()
    }

    fn pointer_to(&mut self, pointee: Type, address_space: u32, span: Span) -> Type {
        match pointee.kind() {
            TypeKind::Pointer { pointee: None, .. } => {
                self.mismatch(span, "`ptr` takes no `*`: a pointer to a pointer is `ptr` too")
            }
            TypeKind::Void
            | TypeKind::Label
            | TypeKind::Metadata
            | TypeKind::Token
            | TypeKind::X86Amx
                if !self.is_ordinary_tile(pointee) =>
            {
                self.mismatch(
                    span,
                    format!("there is no pointer to `{pointee}`; write `ptr` or `i8*`"),
                )
            }
            _ => Type::new(TypeKind::Pointer { address_space, pointee: Some(pointee) }),
        }
    }

    #[inline]
    pub(super) fn address_space(&mut self) -> Result<Option<u32>> {
        if !self.eat_word("addrspace") {
            return Ok(None);
        }
        self.parenthesized(Self::address_space_argument).map(Some)
    }

    fn address_space_argument(&mut self) -> Result<u32> {
        if !self.at(TokenKind::String) {
            return Ok(self.unsigned(MAX_ADDRESS_SPACE)? as u32);
        }
        let (layout, span) = (self.module.data_layout(), self.string()?);
        self.note_previous(Feature::SymbolicAddressSpace);
        match &self.text[span] {
            "A" => Ok(layout.alloca_address_space),
            "G" => Ok(layout.globals_address_space),
            "P" => Ok(layout.program_address_space),
            name => layout.address_space_named(name).ok_or_else(|| {
                self.syntax(
                    self.previous,
                    "expected \"A\", \"G\", \"P\" or a name from the data layout",
                )
            }),
        }
    }

    fn uncommon_type(&mut self) -> Result<Type> {
        let start = self.start();
        let ty = match self.token.kind {
            TokenKind::Word => return self.keyword_type(),
            TokenKind::Local if self.lexer.peek_byte() != b'=' => return Ok(self.named_type()),
            TokenKind::LeftBrace => self.nested(|parser| parser.struct_type(false))?,
            TokenKind::LeftAngle if self.lexer.peek_byte() == b'{' => {
                self.nested(Self::packed_struct_type)?
            }
            TokenKind::LeftAngle => self.nested(Self::vector_type)?,
            TokenKind::LeftBracket => self.nested(Self::array_type)?,
            TokenKind::IntType => {
                self.bump();
                self.mismatch(
                    self.previous,
                    format!("an integer has from 1 to {MAX_INT_BITS} bits"),
                )
            }
            _ => return Err(self.expected("a type")),
        };
        self.check_depth(ty, start)?;
        Ok(ty)
    }

    fn keyword_type(&mut self) -> Result<Type> {
        if self.eat_word("target") {
            self.note_previous(Feature::TargetType);
            return self.nested(|parser| parser.parenthesized(Self::target_type));
        }
        let ty = self.eat_keyword(|word| match word {
            "void" => Some(Type::VOID),
            "label" => Some(Type::LABEL),
            "metadata" => Some(Type::METADATA),
            "token" => Some(Type::TOKEN),
            "x86_mmx" => Some(Type::X86_MMX),
            "x86_amx" => Some(Type::X86_AMX),
            _ => FloatType::from_keyword(word).map(Type::float).or_else(|| {
                let bits = word.strip_prefix('b')?.parse().ok()?;
                (1..=MAX_INT_BITS as u32).contains(&bits).then(|| Type::new(TypeKind::Byte(bits)))
            }),
        });
        let ty = ty.ok_or_else(|| self.expected("a type"))?;
        match ty.kind() {
            TypeKind::Float(FloatType::BFloat) => self.note_previous(Feature::BFloat),
            TypeKind::X86Amx => self.note_previous(Feature::X86Amx),
            TypeKind::X86Mmx => self.note_previous(Feature::X86Mmx),
            TypeKind::Byte(_) => self.note_previous(Feature::ByteType),
            _ => {}
        }
        Ok(ty)
    }

    fn named_type(&mut self) -> Type {
        let name = self.current_name();
        self.refer(Symbol::Type(name), self.token.span);
        self.bump();
        match self.module.type_definition(name) {
            Some(TypeDefinition::Alias(ty)) => ty,
            // In a body, an undefined type is reported where it is named and nowhere else.
            None if self.in_body => Type::UNKNOWN,
            _ => Type::new(TypeKind::Named(name)),
        }
    }

    fn element_type(&mut self, container: &str) -> Result<Type> {
        let start = self.start();
        let ty = self.ty()?;
        if matches!(ty.lanes(), Some((_, true))) && container != "a vector" {
            let feature = if container == "a struct" {
                Feature::ScalableField
            } else {
                Feature::ScalableElement
            };
            self.note(feature, self.since(start));
        } else if container == "a vector" && matches!(ty.kind(), TypeKind::Target { .. }) {
            self.note_target_type(Feature::TargetLane(ty), ty, self.since(start));
        }
        let fits = match ty.kind() {
            TypeKind::Label | TypeKind::Metadata | TypeKind::Function(_) | TypeKind::Token => false,
            TypeKind::X86Amx => {
                container == "a struct" || container == "an array" && self.is_ordinary_tile(ty)
            }
            TypeKind::Array { .. }
            | TypeKind::Vector { .. }
            | TypeKind::Struct { .. }
            | TypeKind::X86Mmx => container != "a vector",
            TypeKind::Named(_) => container != "a vector" || self.module.resolve(ty).is_unknown(),
            _ => true,
        };
        Ok(if fits {
            ty
        } else {
            self.mismatch(self.since(start), format!("{container} cannot hold `{ty}`"))
        })
    }

    /// Reads a list of types on to the stack, and builds a type from them.
    pub(super) fn with_types(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<()>,
        build: impl FnOnce(&[Type]) -> Type,
    ) -> Result<Type> {
        let base = self.types.len();
        let ty = read(self).map(|()| build(&self.types[base..]));
        self.types.truncate(base);
        ty
    }

    fn struct_type(&mut self, packed: bool) -> Result<Type> {
        self.expect(TokenKind::LeftBrace)?;
        let field =
            |parser: &mut Self| parser.element_type("a struct").map(|ty| parser.types.push(ty));
        self.with_types(
            |parser| parser.list(TokenKind::RightBrace, field),
            |fields| Type::new(TypeKind::Struct { packed, fields }),
        )
    }

    fn packed_struct_type(&mut self) -> Result<Type> {
        self.bump();
        let ty = self.struct_type(true)?;
        self.expect(TokenKind::RightAngle)?;
        Ok(ty)
    }

    fn array_type(&mut self) -> Result<Type> {
        self.bump();
        let len = self.unsigned(u64::MAX)?;
        self.expect_word("x")?;
        let element = self.element_type("an array")?;
        self.expect(TokenKind::RightBracket)?;
        Ok(Type::new(TypeKind::Array { len, element }))
    }

    fn vector_type(&mut self) -> Result<Type> {
        self.bump();
        let scalable = self.eat_word("vscale");
        if scalable {
            self.expect_word("x")?;
        }
        let (len, len_span) = (self.unsigned32()?, self.previous);
        self.expect_word("x")?;
        let element = self.element_type("a vector")?;
        self.expect(TokenKind::RightAngle)?;
        if len == 0 {
            return Ok(self.mismatch(len_span, "a vector has at least one element"));
        }
        Ok(Type::new(TypeKind::Vector { len, scalable, element }))
    }

    fn target_type(&mut self) -> Result<Type> {
        let start = self.start();
        let name = self.string_as_name()?;
        let (mut types, mut integers) = (Vec::new(), Vec::new());
        while self.eat(TokenKind::Comma) {
            if self.at(TokenKind::Integer) || !integers.is_empty() {
                integers.push(self.unsigned32()?);
            } else {
                types.push(self.type_or_void()?);
            }
        }
        let ty = Type::new(TypeKind::Target { name, types: &types, integers: &integers });
        let wanted = ir::TargetType::of(ty).and_then(|it| it.parameters);
        if wanted.is_some_and(|it| it != (types.len(), integers.len())) {
            self.note(Feature::TargetParameters, self.since(start));
        }
        Ok(ty)
    }

    pub(super) fn result_type(&mut self, ty: Type, span: Span) -> Type {
        if matches!(ty.kind(), TypeKind::Function(_) | TypeKind::Label | TypeKind::Metadata) {
            return self.mismatch(span, format!("a function cannot return `{ty}`"));
        }
        ty
    }

    pub(super) fn parameter_type(&mut self) -> Result<Type> {
        let start = self.start();
        let ty = self.ty()?;
        if ty.signature().is_some() {
            return Ok(self.mismatch(self.since(start), "a function can only be passed by pointer"));
        } else if ty == Type::LABEL {
            self.note_previous(Feature::LabelParameter);
        }
        Ok(ty)
    }

    fn function_type(&mut self, result: Type, result_span: Span) -> Result<Type> {
        let result = self.result_type(result, result_span);
        self.bump();
        let base = self.types.len();
        let variadic =
            self.parameter_list(|parser| parser.parameter_type().map(|ty| parser.types.push(ty)));
        let parameters = &self.types[base..];
        let ty = variadic.map(|variadic| {
            Type::new(TypeKind::Function(Signature { result, parameters, variadic }))
        });
        self.types.truncate(base);
        ty
    }

    /// What follows a `(`, which may end in `...`. Says whether it does.
    #[inline]
    pub(super) fn parameter_list(
        &mut self,
        mut parameter: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<bool> {
        let mut variadic = false;
        self.list(TokenKind::RightParen, |parser| {
            variadic = parser.eat(TokenKind::Ellipsis);
            match variadic {
                true if !parser.at(TokenKind::RightParen) => Err(parser.expected("`)`")),
                true => Ok(()),
                false => parameter(parser),
            }
        })?;
        Ok(variadic)
    }
}
