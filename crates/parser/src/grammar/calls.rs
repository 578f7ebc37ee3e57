//! `call`, `invoke` and `callbr`.

use ir::{
    AttributePosition, Bundle, CallingConvention, Feature, Flags, InstData, Opcode, Operand,
    Signature, Span, Type, TypeKind,
};

use super::{Parser, Result};
use crate::{ErrorKind, TokenKind};

impl Parser<'_> {
    pub(super) fn call(&mut self, inst: &mut InstData) -> Result<()> {
        inst.convention = self.calling_convention()?;
        self.attribute_list(AttributePosition::Return)?;
        let address_space =
            self.address_space()?.unwrap_or(self.module.data_layout().program_address_space);
        let start = self.start();
        let written = self.type_or_void()?;
        inst.type_span = self.since(start);
        let callee = self.operand(Type::pointer(address_space))?;
        self.operands.push(callee);
        self.expect(TokenKind::LeftParen)?;
        let open = self.previous.start;
        let forwards = self.parameter_list(|parser| {
            let start = parser.start();
            let ty = parser.parameter_type()?;
            parser
                .attribute_list(AttributePosition::Parameter(parser.operands.len() as u32 - 1))?;
            parser.argument(start, ty)
        })?;
        inst.flags.set(Flags::FORWARDS_VARARGS, forwards);
        inst.argument_count = self.operands.len() as u32 - 1;
        self.call_type(inst, written, self.since(open));
        self.operands[0].ty = self.module.pointer_to(inst.subject_type, address_space);
        self.attribute_list(AttributePosition::Function)?;
        if self.eat(TokenKind::LeftBracket) {
            self.bundles(inst)?;
        }
        if inst.opcode != Opcode::Call {
            self.expect_word("to")?;
            self.successor()?;
        }
        match inst.opcode {
            Opcode::Invoke => self.expect_word("unwind").and_then(|()| self.successor()),
            Opcode::CallBr => self.successor_list(),
            _ => Ok(()),
        }
    }

    pub(super) fn typed_argument(&mut self) -> Result<()> {
        let start = self.start();
        self.ty().and_then(|ty| self.argument(start, ty))
    }

    #[inline]
    fn argument(&mut self, start: u32, ty: Type) -> Result<()> {
        let operand = if ty == Type::METADATA {
            self.metadata_operand(start)
        } else {
            self.operand_from(start, ty)
        };
        operand.map(|operand| self.operands.push(operand))
    }

    pub(super) fn calling_convention(&mut self) -> Result<CallingConvention> {
        /// LLVM's number for `riscv_vls_cc(32)`; each doubling adds one.
        const RISCV_VLS: u16 = 112;
        let word = self.word();
        if self.eat_word("riscv_vls_cc") {
            self.note_previous(Feature::Convention("riscv_vls_cc"));
            let has_width = self.at(TokenKind::LeftParen);
            let bits = if has_width { self.parenthesized(Self::unsigned32)? } else { 128 };
            if !bits.is_power_of_two() || !(32..=65536).contains(&bits) {
                let message = "the width of `riscv_vls_cc` is a power of two, from 32 to 65536";
                return Err(self.syntax(self.previous, message));
            }
            return Ok(CallingConvention(RISCV_VLS + (bits / 32).ilog2() as u16));
        }
        if self.eat_word("cc") {
            return Ok(CallingConvention(self.unsigned32()? as u16));
        }
        // Every keyword has one of these, and the words that come here instead have none.
        if !word.starts_with("cc") && !word.ends_with("cc") && !word.bytes().any(|it| it == b'_') {
            return Ok(CallingConvention::C);
        }
        if let Some(&(keyword, number)) = CallingConvention::KEYWORDS.iter().find(|it| it.0 == word)
        {
            self.bump();
            self.note_previous(Feature::Convention(keyword));
            return Ok(CallingConvention(number));
        }
        let numbered = |word: &str| word.strip_prefix("cc")?.parse().ok().map(CallingConvention);
        Ok(self.eat_keyword(numbered).unwrap_or(CallingConvention::C))
    }

    /// `written` is the whole function type, or the result alone if the arguments imply the rest.
    fn call_type(&mut self, inst: &mut InstData, written: Type, arguments_span: Span) {
        let Some(signature) = written.signature() else {
            let result = self.result_type(written, inst.type_span);
            let base = self.types.len();
            self.types.extend(self.operands[1..].iter().map(Operand::passed_type));
            let signature = Signature { result, parameters: &self.types[base..], variadic: false };
            (inst.ty, inst.subject_type) = (result, Type::new(TypeKind::Function(signature)));
            self.types.truncate(base);
            return;
        };
        (inst.ty, inst.subject_type) = (signature.result, written);
        let (given, wanted) = (inst.argument_count as usize, signature.parameters.len());
        let mut pairs = self.operands[1..].iter().zip(signature.parameters);
        let (span, message) = if given < wanted || (given > wanted && !signature.variadic) {
            let at_least = if signature.variadic { "at least " } else { "" };
            (
                arguments_span,
                format!(
                    "`{written}` takes {at_least}{wanted} arguments, but this call has {given}"
                ),
            )
        } else if let Some((argument, ty)) =
            pairs.find(|(argument, ty)| !argument.passed_type().matches(**ty))
        {
            (argument.full_span(), format!("expected `{ty}`, found `{}`", argument.passed_type()))
        } else {
            return;
        };
        let related = Some((inst.type_span, "the type of the call is given here".into()));
        self.error(ErrorKind::TypeMismatch, span, message).related = related;
    }

    fn bundles(&mut self, inst: &mut InstData) -> Result<()> {
        if self.at(TokenKind::RightBracket) {
            return Err(self.expected("an operand bundle"));
        }
        let mut bundles = Vec::new();
        self.list(TokenKind::RightBracket, |parser| {
            let (start, first_operand) = (parser.start(), parser.operands.len() as u32);
            let tag = parser.string_as_name()?;
            parser.expect(TokenKind::LeftParen)?;
            parser.list(TokenKind::RightParen, Self::typed_argument)?;
            let operand_count = parser.operands.len() as u32 - first_operand;
            bundles.push(Bundle { tag, first_operand, operand_count, span: parser.since(start) });
            Ok(())
        })?;
        inst.bundles = self.function.add_bundles(bundles);
        Ok(())
    }
}
