//! The headers of functions, and variables, aliases and ifuncs.

use ir::{
    AttributePosition, DllStorage, Feature, Global, GlobalDefinition, GlobalKind, Linkage, Name,
    Opcode, Operand, Role, Signature, Symbol, Type, TypeKind, Visibility,
};
use smallvec::SmallVec;

use super::{Parser, Result};
use crate::{ErrorKind, TokenKind};

impl Parser<'_> {
    fn header(&mut self) -> &mut Global {
        &mut self.function.header
    }

    /// Reads `define` or `declare` and what follows, up to the body. A header that is broken
    /// still has its name, if there is one.
    pub(super) fn function_header(&mut self) -> Result<()> {
        let start = self.start();
        self.header().is_definition = self.at_word("define");
        self.locals.reserve(self.text.len());
        self.attributes.reserve(16);
        let result = self.signature().and_then(|()| self.function_properties());
        // Headers are kept for as long as the document, so this one gets no spare room.
        self.function.header.attributes = self.attributes.drain(..).collect();
        self.function.header_attachments = std::mem::take(&mut self.attachments);
        if self.function.header.name_span.is_empty()
            && let Some(span) = self.first_global_from(start)
        {
            (self.header().name, self.header().name_span) =
                (Name::from_spelling(&self.text[span][1..]), span);
        }
        result
    }

    fn signature(&mut self) -> Result<()> {
        self.bump();
        while !self.function.header.is_definition && self.at(TokenKind::MetadataName) {
            self.attachment()?;
        }
        self.linkage();
        self.header().convention = self.calling_convention()?;
        self.attribute_list(AttributePosition::Return)?;
        let start = self.start();
        let result = self.type_or_void()?;
        self.header().type_span = self.since(start);
        let result = self.result_type(result, self.since(start));
        self.expect(TokenKind::Global)?;
        self.header().name_span = self.previous;
        self.header().name = self.previous_name();
        self.refuse_nul(self.previous);
        self.expect(TokenKind::LeftParen)?;
        let mut parameters = SmallVec::<[Type; 8]>::new();
        let variadic = self.parameter_list(|parser| {
            let start = parser.start();
            let ty = parser.parameter_type()?;
            parser.attribute_list(AttributePosition::Parameter(parameters.len() as u32))?;
            let name = parser.at(TokenKind::Local).then_some(parser.token);
            parser.eat(TokenKind::Local);
            parser.define_parameter(name, ty);
            let span = parser.since(start);
            parser.header().parameter_spans.push(span);
            parameters.push(ty);
            Ok(())
        })?;
        let signature = Signature { result, parameters: &parameters, variadic };
        self.header().value_type = Type::new(TypeKind::Function(signature));
        Ok(())
    }

    fn function_properties(&mut self) -> Result<()> {
        self.unnamed_address();
        let program = self.module.data_layout().program_address_space;
        self.header().address_space = self.address_space()?.unwrap_or(program);
        self.attribute_list(AttributePosition::Function)?;
        for keyword in ["section", "partition"] {
            if self.eat_word(keyword) {
                self.string()?;
            }
        }
        self.comdat()?;
        if self.eat_word("align") {
            self.header().align = Some(self.alignment()?);
        }
        if self.eat_word("prefalign") {
            self.note_previous(Feature::PreferredAlignment);
            self.alignment()?;
        }
        if self.eat_word("gc") {
            self.header().gc = Some(self.string_as_name()?);
        }
        for keyword in ["prefix", "prologue"] {
            if self.eat_word(keyword) {
                self.typed_constant().map(|data| self.function.header_data.push(data))?;
            }
        }
        if self.eat_word("personality") {
            self.function.personality = Some(self.typed_constant()?);
        }
        while self.function.header.is_definition && self.at(TokenKind::MetadataName) {
            self.attachment()?;
        }
        Ok(())
    }

    /// Linkage and the keywords that go with it. Says whether a linkage was written.
    fn linkage(&mut self) -> bool {
        let linkage = self.eat_keyword(Linkage::from_keyword);
        self.header().linkage = linkage.unwrap_or(Linkage::External);
        let _ = self.eat_word("dso_local") || self.eat_word("dso_preemptable");
        self.header().visibility =
            self.eat_keyword(Visibility::from_keyword).unwrap_or(Visibility::Default);
        self.header().dll_storage = self.eat_keyword(DllStorage::from_keyword);
        linkage.is_some()
    }

    fn unnamed_address(&mut self) {
        self.header().has_unnamed_address = self.eat_word("unnamed_addr");
        let _ = self.header().has_unnamed_address || self.eat_word("local_unnamed_addr");
    }

    fn comdat(&mut self) -> Result<bool> {
        if !self.eat_word("comdat") {
            return Ok(false);
        }
        let (mut name, mut span) = (self.function.header.name, self.previous);
        if self.eat(TokenKind::LeftParen) {
            self.expect(TokenKind::Comdat)?;
            (name, span) = (self.previous_name(), self.previous);
            self.expect(TokenKind::RightParen)?;
        } else if name.number().is_some() {
            return Err(
                self.syntax(span, "a global without a name must name its comdat: `comdat($name)`")
            );
        }
        self.refer(Symbol::Comdat(name), span);
        self.header().comdat = Some(name);
        Ok(true)
    }

    /// `@name = …` up to a variable's initialiser. Gives the target of an alias or ifunc.
    pub(super) fn global_header(&mut self) -> Result<Option<Operand>> {
        *self.header() = Global::new(self.current_name(), GlobalKind::Variable);
        self.header().name_span = self.token.span;
        self.refuse_nul(self.token.span);
        self.bump();
        self.expect(TokenKind::Equals)?;
        let is_external = self.linkage()
            && matches!(self.header().linkage, Linkage::External | Linkage::ExternWeak);
        self.header().is_thread_local = self.eat_word("thread_local");
        if self.header().is_thread_local && self.at(TokenKind::LeftParen) {
            self.parenthesized(|parser| {
                parser.expect_one_of(&["localdynamic", "initialexec", "localexec"])
            })?;
        }
        self.unnamed_address();
        if self.at_word("alias") || self.at_word("ifunc") {
            return self.indirect_symbol().map(Some);
        }
        self.header().address_space = self.address_space()?.unwrap_or(0);
        self.eat_word("externally_initialized");
        self.header().is_constant = self.at_word("constant");
        self.header().is_definition = !is_external;
        self.expect_one_of(&["global", "constant"])?;
        let start = self.start();
        let mut ty = self.ty()?;
        if matches!(
            ty.kind(),
            TypeKind::Function(_)
                | TypeKind::Label
                | TypeKind::Metadata
                | TypeKind::Token
                | TypeKind::X86Amx
        ) && !self.is_ordinary_tile(ty)
        {
            ty = self.mismatch(self.since(start), format!("a variable cannot be of type `{ty}`"));
        }
        (self.header().value_type, self.header().type_span) = (ty, self.since(start));
        Ok(None)
    }

    fn indirect_symbol(&mut self) -> Result<Operand> {
        self.header().kind =
            if self.at_word("alias") { GlobalKind::Alias } else { GlobalKind::IFunc };
        self.header().is_definition = true;
        self.bump();
        let start = self.start();
        let at_expression = |parser: &Self| Opcode::from_keyword(parser.word()).is_some();
        let written = if at_expression(self) { Type::UNKNOWN } else { self.ty()? };
        self.header().type_span = self.since(start);
        let has_value_type = self.eat(TokenKind::Comma);
        let target = if at_expression(self) && (has_value_type || written.is_unknown()) {
            let start = self.start();
            let value = self.constant(Type::UNKNOWN)?;
            Operand {
                value,
                ty: self.function.type_of(value),
                role: Role::Value,
                span: self.since(start),
                start,
            }
        } else if has_value_type {
            self.typed_constant()?
        } else if written.pointee().is_some() {
            self.note(Feature::UntypedAlias, self.since(start));
            self.constant_from(start, written)?
        } else {
            return Err(self.expected("`,`"));
        };
        match target.ty.address_space() {
            Some(address_space) => {
                self.header().address_space = address_space;
                self.header().value_type = if has_value_type {
                    written
                } else {
                    target.ty.pointee().unwrap_or(Type::UNKNOWN)
                };
            }
            None if target.ty.is_unknown() => {}
            None => {
                _ = self.mismatch(
                    target.full_span(),
                    format!("expected a pointer, found `{}`", target.ty),
                )
            }
        }
        Ok(target)
    }

    pub(super) fn global_definition(&mut self) -> (GlobalDefinition, Result<()>) {
        let mut value = None;
        let result = self.global_header().and_then(|target| {
            value = target;
            let Global { is_definition, value_type, type_span, .. } = self.function.header;
            if is_definition && value.is_none() {
                if self.at(TokenKind::End) || self.at(TokenKind::Comma) {
                    return Err(self.expected("an initialiser (or `external` before `global`)"));
                }
                value = Some(self.constant_from(type_span.start, value_type)?);
            }
            self.global_properties()
        });
        let header = Global {
            attributes: std::mem::take(&mut self.attributes),
            ..self.function.header.clone()
        };
        let (pool, attachments) =
            (std::mem::take(&mut *self.function), std::mem::take(&mut self.attachments));
        (GlobalDefinition { header, pool, value, attachments }, result)
    }

    fn global_properties(&mut self) -> Result<()> {
        const MARKERS: &[&str] = &[
            "no_sanitize_address",
            "no_sanitize_hwaddress",
            "sanitize_memtag",
            "sanitize_address_dyninit",
        ];
        let kind = self.function.header.kind;
        while self.eat(TokenKind::Comma) {
            if self.at(TokenKind::MetadataName) && kind != GlobalKind::Alias {
                if kind == GlobalKind::IFunc {
                    self.note(Feature::IFuncAttachment, self.token.span);
                }
                self.attachment()?;
            } else if kind != GlobalKind::Variable && !self.at_word("partition") {
                return Err(self.expected("`partition`"));
            } else if self.eat_word("align") {
                self.header().align = Some(self.alignment()?);
            } else if self.eat_word("section") || self.eat_word("partition") {
                self.string()?;
            } else if self.eat_word("code_model") {
                self.note_previous(Feature::CodeModel);
                if !["tiny", "small", "kernel", "medium", "large"]
                    .contains(&&self.text[self.string()?])
                {
                    let message = "a code model is tiny, small, kernel, medium or large";
                    self.error(ErrorKind::Attribute, self.previous, message);
                }
            } else if self.eat_keyword(|word| MARKERS.contains(&word).then_some(())).is_some() {
                self.note_previous(Feature::SanitizerMarker);
            } else if !self.comdat()? {
                return Err(self.expected("`align`, `section`, `comdat` or a metadata attachment"));
            }
        }
        if kind == GlobalKind::Variable {
            self.attribute_list(AttributePosition::Function)
        } else {
            Ok(())
        }
    }
}
