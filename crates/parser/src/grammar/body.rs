//! A function's body: blocks, and statements that are read or recovered from one at a time.

use ir::{
    Block, DebugRecordKind, EntityRef, Feature, Flags, Inst, InstData, Opcode, Role, Span, Type,
    ValueKind,
};

use super::{MOST_ERRORS, Parser, Result};
use crate::{ErrorKind, Token, TokenKind};

/// A guess at the length of a statement, to size the arenas.
const BYTES_PER_STATEMENT: usize = 48;

impl Parser<'_> {
    /// What follows the `{` at `open`.
    pub(super) fn body(&mut self, open: u32) {
        self.in_body = true;
        let statements = (self.text.len() - open as usize) / BYTES_PER_STATEMENT;
        self.function.reserve(statements);
        self.references.reserve(statements * 2);
        self.operands.reserve(16);
        // The block that is open, and its first instruction.
        let mut current: Option<(Block, usize)> = None;
        loop {
            if self.errors.len() > 2 * MOST_ERRORS {
                self.drop_excess_errors();
            }
            match self.token.kind {
                TokenKind::Label => {
                    self.close_block(current.take());
                    current = Some(self.open_block(Some(self.token)));
                    self.bump();
                }
                TokenKind::RightBrace => {
                    self.bump();
                    if !self.at_statement() || self.at_word("uselistorder") {
                        break;
                    }
                    self.syntax(self.previous, "this `}` ends the function, but its body goes on");
                }
                TokenKind::End => {
                    self.missing_brace(open);
                    break;
                }
                TokenKind::Word if self.at_word("uselistorder") => self.local_use_list_order(),
                _ => {
                    let mut inst = InstData::new(Opcode::Invalid, Type::VOID, Block::new(0));
                    if !self.statement(&mut current, &mut inst) {
                        continue;
                    }
                    let ends_block = inst.is_terminator();
                    self.finish_statement(&mut inst);
                    self.function.add_inst(inst);
                    if ends_block {
                        self.close_block(current.take());
                    }
                }
            }
        }
        self.close_block(current);
        self.function.body_span = self.since(open);
        if self.function.layout.is_empty() && self.errors.is_empty() {
            self.syntax(
                self.function.body_span,
                "a definition needs a block; use `declare` for a function without one",
            );
        }
        self.drop_excess_errors();
        self.in_body = false;
    }

    /// Keeps the first of each kind too, since rules ask which kinds a function has.
    fn drop_excess_errors(&mut self) {
        let Some(first) = self.errors.get(MOST_ERRORS).map(|error| error.span) else { return };
        let mut kinds: Vec<_> = self.errors[..MOST_ERRORS].iter().map(|error| error.kind).collect();
        kinds.dedup();
        let excess = self.errors.split_off(MOST_ERRORS);
        let message =
            format!("this function has over {MOST_ERRORS} errors; the rest are not shown");
        self.error(ErrorKind::Limit, first, message);
        kinds.push(ErrorKind::Limit);
        for error in excess {
            if !kinds.contains(&error.kind) {
                kinds.push(error.kind);
                self.errors.push(error);
            }
        }
    }

    fn missing_brace(&mut self, open: u32) {
        // An unclosed string or a broken header has been reported, and explains it.
        if self.errors.last().is_some_and(|error| error.span.end >= self.previous.start) {
            return;
        }
        let (last, name) = (self.previous, self.function.header.name);
        let brace = (open as usize..self.text.ceil_char_boundary(open as usize + 1)).into();
        let newline = crate::line_ending(self.text);
        let rest = &self.text[last.end as usize..];
        let line_end = last.end + rest.find(['\r', '\n']).unwrap_or(rest.len()) as u32;
        let error = self.error(
            ErrorKind::Syntax,
            last,
            format!("expected `}}` after this, to end `@{name}`"),
        );
        error.related = Some((brace, "the body starts here".into()));
        error.fix = Some((Span::empty(line_end), format!("{newline}}}")));
    }

    fn open_block(&mut self, label: Option<Token>) -> (Block, usize) {
        let start = self.start();
        let place = label.map_or(Span::empty(start), |label| Span::new(start, label.span.end - 1));
        let value = self.claim_local(label, place);
        let block = self.function.add_block(value, place);
        self.function.layout.push(block);
        (block, self.function.inst_count())
    }

    fn close_block(&mut self, block: Option<(Block, usize)>) {
        let Some((block, first)) = block else { return };
        let insts: Vec<Inst> = (first..self.function.inst_count()).map(Inst::new).collect();
        if let Some(&last) = insts.last() {
            self.function[block].span.end = self.function[last].span.end;
        }
        self.function[block].insts = insts;
    }

    /// Fills in `inst`. False for stray text, which takes no place in any block.
    #[inline]
    fn statement(&mut self, current: &mut Option<(Block, usize)>, inst: &mut InstData) -> bool {
        let start = self.start();
        let is_stray = current.is_none() && !self.at_statement() && self.is_stray_text();
        inst.block = match *current {
            _ if is_stray => Block::new(0),
            Some((block, _)) => block,
            None => current.insert(self.open_block(None)).0,
        };
        let name =
            (self.at(TokenKind::Local) && self.lexer.peek_byte() == b'=').then_some(self.token);
        let (errors, references) = (self.errors.len(), self.references.len());
        if name.is_some() {
            self.skip_name_and_equals();
        }
        let opcode_start = self.start();
        if self.instruction(inst).is_err() {
            let is_cut_short = name.is_some()
                && self.errors.last().is_some_and(|error| error.span.end <= opcode_start);
            // Only the last error stopped it; what came before may be a misreading.
            self.errors.drain(errors..self.errors.len() - 1);
            self.references.truncate(references);
            self.clear_statement();
            let was_known = inst.opcode != Opcode::Invalid;
            if is_cut_short {
                inst.ty = Type::UNKNOWN;
            } else {
                self.skim_statement(opcode_start, inst);
            }
            if is_stray
                || (name.is_none()
                    && !was_known
                    && !inst.is_terminator()
                    && self.text[self.since(start)].starts_with('%'))
            {
                self.clear_statement();
                return false;
            }
        } else if self.errors.len() > errors {
            self.forget_types(errors);
        }
        inst.span = self.since(start);
        self.define_result(inst, name);
        true
    }

    /// Whether what follows a terminator is debris, rather than a misspelt instruction that
    /// opens an unnamed block.
    fn is_stray_text(&self) -> bool {
        !self.at(TokenKind::Word) || !self.function.layout.is_empty()
    }

    fn clear_statement(&mut self) {
        self.operands.clear();
        self.listed_debug_operands.clear();
        self.attributes.clear();
        self.attachments.clear();
        self.fields.clear();
    }

    /// Keeps the first mismatch of a statement, and spares its operands a second report.
    #[cold]
    fn forget_types(&mut self, first_error: usize) {
        let mut seen = false;
        let is_repeat = |error: &mut crate::Error| {
            error.kind == ErrorKind::TypeMismatch && std::mem::replace(&mut seen, true)
        };
        self.errors.extract_if(first_error.., is_repeat).for_each(drop);
        for operand in self.operands.iter_mut().filter(|operand| seen && operand.ty != Type::LABEL)
        {
            operand.ty = Type::UNKNOWN;
        }
    }

    #[inline]
    fn define_result(&mut self, inst: &mut InstData, name: Option<Token>) {
        let mut ty = inst.ty;
        match name {
            None if ty == Type::VOID || inst.opcode == Opcode::Invalid => return,
            Some(name) if ty == Type::VOID => {
                let message =
                    format!("this `{}` gives no value, so it cannot be named", inst.opcode);
                self.error(ErrorKind::TypeMismatch, name.span, message);
                ty = Type::UNKNOWN;
            }
            _ => {}
        }
        let place = name.map_or(Span::empty(inst.span.start), |name| name.span);
        let value = self.claim_local(name, place);
        let kind = ValueKind::Result(Inst::new(self.function.inst_count()));
        self.function.define(value, ty, kind, place);
        inst.result = Some(value);
    }

    #[inline]
    fn finish_statement(&mut self, inst: &mut InstData) {
        if !self.listed_debug_operands.is_empty() {
            self.operands.append(&mut self.listed_debug_operands);
        }
        inst.operands = self.function.add_operands(self.operands.iter().copied());
        self.operands.clear();
        if !self.attributes.is_empty() {
            inst.attributes = self.function.add_attributes(self.attributes.drain(..));
        }
        if !self.attachments.is_empty() {
            inst.attachments = self.function.add_attachments(self.attachments.iter().copied());
            self.attachments.clear();
        }
    }

    #[inline]
    fn instruction(&mut self, inst: &mut InstData) -> Result<()> {
        if self.at(TokenKind::DebugRecord) {
            return self.debug_record(inst);
        }
        self.opcode(inst)?;
        self.flags_and_predicate(inst)?;
        self.instruction_operands(inst)?;
        while self.at(TokenKind::Comma) {
            if self.plain_attachment().is_none() {
                self.bump();
                self.attachment()?;
            }
        }
        // Blame leftovers on this statement, whose meaning they may change.
        if self.text.as_bytes().get(self.previous.end as usize) != Some(&b'\n')
            && !self.at_statement()
            && !matches!(self.token.kind, TokenKind::RightBrace | TokenKind::End)
            && !self.at_line_start()
        {
            return Err(self.expected("the end of the instruction"));
        }
        let operands = std::mem::take(&mut self.operands);
        inst.ty = self.result_of(inst, &operands);
        self.operands = operands;
        Ok(())
    }

    #[inline]
    fn opcode(&mut self, inst: &mut InstData) -> Result<()> {
        inst.opcode = match self.eat_keyword(Opcode::from_keyword) {
            Some(opcode) => opcode,
            None => {
                let marker = self.eat_keyword(|word| match word {
                    "tail" => Some(Flags::TAIL),
                    "musttail" => Some(Flags::MUSTTAIL),
                    "notail" => Some(Flags::NOTAIL),
                    _ => None,
                });
                inst.flags = marker.ok_or_else(|| self.expected("an instruction"))?;
                self.expect_word("call")?;
                Opcode::Call
            }
        };
        inst.opcode_span = self.previous;
        self.note_previous(Feature::Instruction(inst.opcode));
        Ok(())
    }

    fn debug_record(&mut self, inst: &mut InstData) -> Result<()> {
        let kind = DebugRecordKind::from_keyword(self.current());
        let kind = kind.ok_or_else(|| self.expected("a debug record, such as `#dbg_value`"))?;
        (inst.opcode, inst.debug_record, inst.opcode_span) =
            (Opcode::DebugRecord, Some(kind), self.token.span);
        self.bump();
        let is_newest = kind == DebugRecordKind::DeclareValue;
        self.note_previous(if is_newest { Feature::DeclareValue } else { Feature::DebugRecords });
        self.expect(TokenKind::LeftParen)?;
        let count = match kind {
            DebugRecordKind::Label => 2,
            DebugRecordKind::Assign => 7,
            _ => 4,
        };
        for index in 0..count {
            if index > 0 {
                if let Some(operand) = self.plain_record_operand() {
                    self.operands.push(operand);
                    continue;
                }
                self.comma()?;
            }
            let operand = self.metadata_operand(self.start())?;
            let is_string = matches!(
                self.function.kind(operand.value),
                ValueKind::Metadata(ir::Metadata::String(_))
            );
            if (operand.role == Role::Debug || is_string) && (count == 2 || index % 4 != 0) {
                return Err(self.syntax(operand.full_span(), "expected a metadata node"));
            }
            self.operands.push(operand);
        }
        self.expect(TokenKind::RightParen)
    }

    fn local_use_list_order(&mut self) {
        let start = self.start();
        if self.use_list_order().is_err() {
            self.skim_statement(
                start,
                &mut InstData::new(Opcode::Fence, Type::VOID, Block::new(0)),
            );
            self.clear_statement();
        }
        let span = self.since(start);
        self.function.use_list_orders.push(span);
        if self.at_statement() && !self.at_word("uselistorder") {
            self.syntax(span, "`uselistorder` belongs after the function's last block");
        }
    }
}
