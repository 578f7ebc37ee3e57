//! What follows the opcode of each instruction but a call.

use ir::{
    Feature, Flags, InstData, Opcode, Operand, Ordering, Predicate, RmwOperation, Role, Span, Type,
};

use super::{Parser, Result, Stop};
use crate::{ErrorKind, TokenKind};

impl Parser<'_> {
    /// Leaves the operands in `self.operands`. Sets `inst.ty` only where the text gives it.
    #[inline]
    pub(super) fn instruction_operands(&mut self, inst: &mut InstData) -> Result<()> {
        match inst.opcode {
            Opcode::Call | Opcode::Invoke | Opcode::CallBr => self.call(inst),
            Opcode::Load | Opcode::Store | Opcode::CmpXchg | Opcode::AtomicRmw => {
                self.memory_access(inst)
            }
            Opcode::GetElementPtr => {
                self.leading_type(inst)?;
                self.push_typed()?;
                while self.eat_operand_comma() {
                    self.push_typed()?;
                }
                Ok(())
            }
            Opcode::Br => self.branch(),
            Opcode::Phi => self.phi(inst),
            Opcode::Ret => self.return_value(inst),
            Opcode::Alloca => self.alloca(inst),
            Opcode::Switch => self.switch(),
            Opcode::IndirectBr => {
                self.push_typed()?;
                self.comma()?;
                self.successor_list()
            }
            Opcode::Unreachable => Ok(()),
            Opcode::Resume | Opcode::FNeg | Opcode::Freeze => self.push_typed(),
            Opcode::ExtractElement => self.push_typed_list(2),
            Opcode::Select | Opcode::InsertElement | Opcode::ShuffleVector => {
                self.push_typed_list(3)
            }
            Opcode::ExtractValue => self.push_typed().and_then(|()| self.indices()),
            Opcode::InsertValue => self.push_typed_list(2).and_then(|()| self.indices()),
            Opcode::Fence => self.scope_and_ordering(inst),
            Opcode::VaArg => {
                self.push_typed()?;
                self.comma()?;
                self.own_type(inst).map(|ty| inst.ty = ty)
            }
            Opcode::LandingPad => self.landing_pad(inst),
            Opcode::CatchSwitch | Opcode::CatchPad | Opcode::CleanupPad => self.funclet_pad(inst),
            Opcode::CatchRet | Opcode::CleanupRet => self.funclet_return(inst.opcode),
            opcode if opcode.is_cast() => self.push_typed().and_then(|()| self.cast_target(inst)),
            _ => {
                let first = self.typed_operand()?;
                self.comma()?;
                let second = self.second_operand(first.ty)?;
                self.operands.extend([first, second]);
                Ok(())
            }
        }
    }

    #[inline]
    fn second_operand(&mut self, ty: Type) -> Result<Operand> {
        if self.at(TokenKind::IntType)
            || self.at_word("ptr")
            || self.at_word("float")
            || self.at_word("double")
        {
            let span = self.token.span;
            let fix = (self.current() == ty.to_string()).then(|| {
                (Span::new(span.start, self.lexer.clone().next().span.start), String::new())
            });
            self.error(
                ErrorKind::Syntax,
                span,
                "the type is written once, before the first operand",
            )
            .fix = fix;
            return Err(Stop);
        }
        self.operand(ty)
    }

    #[inline]
    pub(super) fn flags_and_predicate(&mut self, inst: &mut InstData) -> Result<()> {
        let allowed = match inst.opcode {
            Opcode::Add | Opcode::Sub | Opcode::Mul | Opcode::Shl | Opcode::Trunc => {
                Flags::NUW | Flags::NSW
            }
            Opcode::UDiv | Opcode::SDiv | Opcode::LShr | Opcode::AShr => Flags::EXACT,
            Opcode::Or => Flags::DISJOINT,
            Opcode::ZExt => Flags::NNEG,
            Opcode::UiToFp => Flags::NNEG | Flags::FAST,
            Opcode::ICmp => Flags::SAMESIGN,
            Opcode::GetElementPtr => Flags::INBOUNDS | Flags::NUSW | Flags::NUW,
            Opcode::Alloca => Flags::INALLOCA | Flags::SWIFTERROR,
            Opcode::FNeg | Opcode::FCmp | Opcode::FpTrunc | Opcode::FpExt | Opcode::SiToFp => {
                Flags::FAST
            }
            Opcode::Phi | Opcode::Select | Opcode::Call => Flags::FAST,
            opcode if opcode.is_float_binary() => Flags::FAST,
            _ => return Ok(()),
        };
        if self.at(TokenKind::Word) {
            self.flags(inst, allowed);
        }
        if matches!(inst.opcode, Opcode::ICmp | Opcode::FCmp) {
            let opcode = inst.opcode;
            inst.predicate = self.eat_keyword(|word| {
                Predicate::from_keyword(word).filter(|found| found.suits(opcode))
            });
            if inst.predicate.is_none() {
                let examples =
                    if opcode == Opcode::ICmp { "`eq` or `slt`" } else { "`oeq` or `ult`" };
                return Err(
                    self.expected(&format!("a predicate of `{opcode}`, such as {examples}"))
                );
            }
        }
        Ok(())
    }

    #[inline]
    fn flags(&mut self, inst: &mut InstData, allowed: Flags) {
        let read = |word: &str| Flags::from_keyword(word).filter(|&flag| allowed.contains(flag));
        while !self.at_word("ptr")
            && let Some(flag) = self.eat_keyword(read)
        {
            if inst.flags.intersects(excluding(inst.opcode, flag)) {
                self.syntax(
                    self.previous,
                    format!("`{}` is repeated, or out of order", &self.text[self.previous]),
                );
            }
            inst.flags |= flag;
            self.note_previous(Feature::Flag(inst.opcode, flag));
        }
    }

    #[inline]
    fn push_typed(&mut self) -> Result<()> {
        self.typed_operand().map(|operand| self.operands.push(operand))
    }

    fn push_typed_list(&mut self, count: usize) -> Result<()> {
        self.push_typed()?;
        (1..count).try_for_each(|_| self.comma().and_then(|()| self.push_typed()))
    }

    #[inline]
    fn own_type(&mut self, inst: &mut InstData) -> Result<Type> {
        let start = self.start();
        let ty = self.ty()?;
        inst.type_span = self.since(start);
        Ok(ty)
    }

    pub(super) fn cast_target(&mut self, inst: &mut InstData) -> Result<()> {
        self.expect_word("to")?;
        self.own_type(inst).map(|ty| inst.ty = ty)
    }

    /// The type and comma that `load` and `getelementptr` start with.
    #[inline]
    pub(super) fn leading_type(&mut self, inst: &mut InstData) -> Result<()> {
        let ty = self.own_type(inst)?;
        if inst.opcode == Opcode::Load {
            inst.ty = ty
        } else {
            inst.subject_type = ty
        }
        if self.eat(TokenKind::Comma) {
            return Ok(());
        }
        let (opcode, span) = (inst.opcode, inst.type_span);
        if !ty.scalar().is_pointer() || self.at_line_start() {
            return Err(self.expected("`,`"));
        }
        let pointee = ty.scalar().pointee();
        let message = format!(
            "`{opcode}` names the type that it reads before the pointer; the form with one type is from before LLVM 3.7"
        );
        self.error(ErrorKind::Syntax, span, message).fix =
            pointee.map(|pointee| (Span::empty(span.start), format!("{pointee}, ")));
        Err(Stop)
    }

    #[inline]
    pub(super) fn successor(&mut self) -> Result<()> {
        let start = self.start();
        self.expect_word("label")?;
        self.block_name(start, Role::Successor)
    }

    #[inline]
    fn block_name(&mut self, start: u32, role: Role) -> Result<()> {
        if !self.at(TokenKind::Local) || self.lexer.peek_byte() == b'=' {
            return Err(self.expected("the name of a block"));
        }
        let (value, span) = (self.use_local(), self.token.span);
        self.bump();
        self.operands.push(Operand { value, ty: Type::LABEL, role, span, start });
        Ok(())
    }

    pub(super) fn successor_list(&mut self) -> Result<()> {
        self.expect(TokenKind::LeftBracket)?;
        self.list(TokenKind::RightBracket, Self::successor)
    }

    fn branch(&mut self) -> Result<()> {
        if !self.at_word("label") {
            self.push_typed()?;
            self.comma()?;
            self.successor()?;
            self.comma()?;
        }
        self.successor()
    }

    fn switch(&mut self) -> Result<()> {
        self.push_typed()?;
        self.comma()?;
        self.successor()?;
        self.expect(TokenKind::LeftBracket)?;
        while !self.eat(TokenKind::RightBracket) {
            if self.at_statement() || self.at(TokenKind::RightBrace) || self.at(TokenKind::Comma) {
                return Err(self.expected("a case or `]`"));
            }
            self.typed_constant().map(|case| self.operands.push(case))?;
            self.comma()?;
            self.successor()?;
        }
        Ok(())
    }

    fn return_value(&mut self, inst: &InstData) -> Result<()> {
        let start = self.start();
        let ty = self.type_or_void()?;
        if ty != Type::VOID {
            self.operand_from(start, ty).map(|operand| self.operands.push(operand))?;
        }
        let header = &self.function.header;
        let (expected, declared) = (header.result_type(), header.type_span);
        if !ty.matches(expected) {
            let message = format!(
                "this `{}` gives `{ty}`, but the function returns `{expected}`",
                inst.opcode
            );
            let related = Some((declared, "the result type is declared here".into()));
            self.error(ErrorKind::TypeMismatch, self.since(start), message).related = related;
        }
        Ok(())
    }

    fn phi(&mut self, inst: &mut InstData) -> Result<()> {
        inst.ty = self.own_type(inst)?;
        // A block without predecessors may have a `phi` without entries.
        if !self.at(TokenKind::LeftBracket) {
            return Ok(());
        }
        loop {
            let start = self.start();
            self.expect(TokenKind::LeftBracket)?;
            self.operand_from(start, inst.ty).map(|value| self.operands.push(value))?;
            self.comma()?;
            self.block_name(self.start(), Role::IncomingBlock)?;
            self.expect(TokenKind::RightBracket)?;
            if !self.eat_operand_comma() {
                return Ok(());
            }
        }
    }

    pub(super) fn index(&mut self) -> Result<Operand> {
        let index = self.unsigned32()?;
        let (value, span) = (self.function.int(Type::I32, index.into()), self.previous);
        Ok(Operand { value, ty: Type::I32, role: Role::Index, span, start: span.start })
    }

    fn indices(&mut self) -> Result<()> {
        self.comma()?;
        loop {
            self.index().map(|index| self.operands.push(index))?;
            if !self.eat_operand_comma() {
                return Ok(());
            }
        }
    }

    fn alloca(&mut self, inst: &mut InstData) -> Result<()> {
        inst.subject_type = self.own_type(inst)?;
        let mut address_space = None;
        inst.align_log2 = self.plain_alignment();
        while address_space.is_none() && self.eat_operand_comma() {
            if self.at_word("addrspace") {
                address_space = self.address_space()?;
            } else if inst.align_log2.is_none()
                && (self.at_word("align") || !self.operands.is_empty())
            {
                self.instruction_alignment(inst)?;
            } else if inst.align_log2.is_none() {
                self.push_typed()?;
            } else {
                return Err(self.expected("`addrspace` or a metadata attachment"));
            }
        }
        inst.ty = self.module.pointer_to(inst.subject_type, address_space.unwrap_or(0));
        Ok(())
    }

    #[inline]
    fn instruction_alignment(&mut self, inst: &mut InstData) -> Result<()> {
        self.expect_word("align")?;
        if self.at(TokenKind::LeftParen) {
            return Err(self.expected("a number"));
        }
        inst.align_log2 = Some(self.alignment()?.ilog2() as u8);
        Ok(())
    }

    #[inline]
    fn memory_access(&mut self, inst: &mut InstData) -> Result<()> {
        let opcode = inst.opcode;
        let is_atomic = !matches!(opcode, Opcode::Load | Opcode::Store) || self.eat_word("atomic");
        let weak = if opcode == Opcode::CmpXchg { Flags::WEAK } else { Flags::empty() };
        self.flags(inst, Flags::VOLATILE | Flags::ELEMENTWISE | weak);
        match opcode {
            Opcode::Load => self.leading_type(inst).and_then(|()| self.push_typed())?,
            Opcode::CmpXchg => self.push_typed_list(3)?,
            Opcode::AtomicRmw => {
                let operation = self.eat_keyword(RmwOperation::from_keyword);
                let operation = operation
                    .ok_or_else(|| self.expected("an operation, such as `add` or `xchg`"))?;
                self.note_previous(Feature::RmwOperation(operation));
                inst.rmw_operation = Some(operation);
                self.push_typed_list(2)?;
            }
            _ => self.push_typed_list(2)?,
        }
        if is_atomic {
            self.scope_and_ordering(inst)?;
        }
        if opcode == Opcode::CmpXchg {
            inst.failure_ordering = Some(self.ordering()?);
        }
        if matches!(opcode, Opcode::Load | Opcode::Store) {
            inst.align_log2 = self.plain_alignment();
        }
        while self.eat_operand_comma() {
            let comma = self.previous.start;
            self.instruction_alignment(inst)?;
            if matches!(opcode, Opcode::CmpXchg | Opcode::AtomicRmw) {
                self.note(Feature::AtomicAlignment, self.since(comma));
            }
        }
        Ok(())
    }

    fn scope_and_ordering(&mut self, inst: &mut InstData) -> Result<()> {
        if self.eat_word("singlethread") {
            self.note_previous(Feature::SingleThread);
        } else if self.eat_word("syncscope") {
            self.parenthesized(Self::string)?;
        }
        inst.ordering = Some(self.ordering()?);
        Ok(())
    }

    fn ordering(&mut self) -> Result<Ordering> {
        let ordering = self.eat_keyword(Ordering::from_keyword);
        ordering.ok_or_else(|| self.expected("an ordering, such as `monotonic` or `seq_cst`"))
    }

    fn landing_pad(&mut self, inst: &mut InstData) -> Result<()> {
        inst.ty = self.own_type(inst)?;
        if self.at_word("personality") {
            return Err(self.expected("`cleanup`, `catch` or `filter`"));
        }
        inst.flags.set(Flags::CLEANUP, self.eat_word("cleanup"));
        while self.at_word("catch") || self.at_word("filter") {
            let role = if self.at_word("filter") { Role::Filter } else { Role::Value };
            self.bump();
            self.typed_constant().map(|clause| self.operands.push(Operand { role, ..clause }))?;
        }
        Ok(())
    }

    fn push_token(&mut self) -> Result<()> {
        self.operand(Type::TOKEN).map(|token| self.operands.push(token))
    }

    fn funclet_pad(&mut self, inst: &mut InstData) -> Result<()> {
        inst.ty = Type::TOKEN;
        self.expect_word("within")?;
        self.push_token()?;
        if inst.opcode == Opcode::CatchSwitch {
            return self.successor_list().and_then(|()| self.unwind_destination());
        }
        self.expect(TokenKind::LeftBracket)?;
        self.list(TokenKind::RightBracket, Self::typed_argument)
    }

    fn funclet_return(&mut self, opcode: Opcode) -> Result<()> {
        self.expect_word("from")?;
        self.push_token()?;
        if opcode == Opcode::CleanupRet {
            return self.unwind_destination();
        }
        self.expect_word("to")?;
        self.successor()
    }

    fn unwind_destination(&mut self) -> Result<()> {
        self.expect_word("unwind")?;
        if self.eat_word("to") { self.expect_word("caller") } else { self.successor() }
    }
}

/// The flags that cannot stand before `flag`. LLVM reads the others in a loop.
#[inline]
fn excluding(opcode: Opcode, flag: Flags) -> Flags {
    match flag {
        Flags::WEAK => flag | Flags::VOLATILE,
        Flags::INALLOCA => flag | Flags::SWIFTERROR,
        _ if opcode == Opcode::GetElementPtr || Flags::FAST.contains(flag) => Flags::empty(),
        // `nuw nsw nuw` is read.
        Flags::NUW => Flags::empty(),
        _ => flag,
    }
}
