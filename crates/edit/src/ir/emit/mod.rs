//! Turns an edited function back into text, by copying all that did not change.
//!
//! An instruction takes its comments wherever it goes. Those of a removed statement stay before the
//! next one that survives. A changed function loses its `uselistorder`s, which count uses.

pub(super) mod items;
mod names;
mod output;
mod print;

use std::fmt::Write;

use analysis::Cfg;
use ir::{Block, Inst, LocalName, Name, Opcode, Role, Span, Value};
use parser::block_comment;

use self::names::{Fate, Fates};
use self::output::Output;
use self::print::InstPrinter;
use super::editor::Editor;
use super::statements::{Statement, Statements};
use crate::Edit;
use crate::text::numbering::{self, BlockNames};
use crate::text::{comments, lines, splice};

/// Where LLVM starts the comment after a label.
const COMMENT_COLUMN: usize = 50;

/// A function whose editing is over, and whose names are final.
pub(super) struct Finished {
    editor: Editor,
    fates: Fates,
}

impl Finished {
    pub(super) fn new(mut editor: Editor) -> Self {
        let fates = names::assign(&mut editor);
        for inst in editor.insts().collect::<Vec<_>>() {
            for index in 0..editor.operands(inst).len() {
                let ir::Operand { value, ty, role, .. } = editor.operands(inst)[index];
                let is_gone = editor.kind(value).is_local() && fates[value] == Fate::Absent;
                if role == Role::Debug && is_gone {
                    let poison = editor.poison(ty);
                    editor.set_operand(inst, index, poison);
                }
            }
        }
        Self { editor, fates }
    }

    pub(super) fn note_block_numbers(&self, numbers: &mut BlockNames) {
        for value in self.editor.blocks().map(|block| self.editor[block].value) {
            if let Fate::Renumbered { from } = self.fates[value]
                && let Some(to) = self.editor.number(value)
            {
                numbers.insert((self.editor.header.name, Name::numbered(from)), Name::numbered(to));
            }
        }
    }

    /// Whether its text may depend on the block numbers of other functions.
    pub(super) fn has_block_address(&self) -> bool {
        self.editor.provenance.text.contains("blockaddress")
    }

    /// The function itself, and each global that it mentions or used to.
    pub(super) fn globals(&self) -> impl Iterator<Item = Name> {
        self.editor.mentioned_globals().chain([self.editor.header.name])
    }

    /// Relative to the function's item.
    pub(super) fn edits(&self, numbers: &BlockNames) -> Vec<Edit> {
        let statements = &self.editor.provenance.statements.all;
        self.print(numbers).into_edits(statements[statements.len() - 1].trail.end)
    }

    pub(super) fn text(&self, numbers: &BlockNames) -> String {
        self.print(numbers).text
    }

    fn print<'a>(&'a self, numbers: &'a BlockNames) -> Output<'a> {
        let Self { editor, fates } = self;
        let statements = &editor.provenance.statements;
        let mut survives = vec![false; statements.all.len()];
        let labels = editor.blocks().map(|block| statements.labels[block]);
        let insts = editor.insts().map(|inst| editor.provenance.insts[inst].statement);
        labels.chain(insts).flatten().chain([0]).for_each(|index| survives[index] = true);
        let source = editor.provenance.text.as_str();
        let (out, cfg) = (Output::new(source), Cfg::compute(editor));
        let mut printer =
            Printer { editor, fates, numbers, source, statements, survives, cfg, out, last: None };
        printer.function();
        printer.out
    }
}

struct Printer<'a> {
    editor: &'a Editor,
    fates: &'a Fates,
    numbers: &'a BlockNames,
    source: &'a str,
    statements: &'a Statements,
    survives: Vec<bool>,
    cfg: Cfg,
    out: Output<'a>,
    /// The statement that was printed last, unless that was new.
    last: Option<usize>,
}

impl Printer<'_> {
    fn function(&mut self) {
        let (editor, all) = (self.editor, &self.statements.all);
        let mut patches = editor.provenance.header_patches.clone();
        patches.extend(self.block_addresses(all[0].code));
        self.out.copy_patched(all[0].code, &mut patches);
        if self.statements.keeps_comments {
            self.out.copy(all[0].trail);
            self.last = Some(0);
        }
        for block in editor.blocks() {
            self.label(block);
            editor[block].insts.iter().for_each(|&inst| self.inst(inst));
        }
        let brace = all[all.len() - 1];
        match self.begin(Some(all.len() - 1)) {
            Some(_) => self.out.copy(brace.lead.cover(brace.trail)),
            None => self.out.text.push('}'),
        }
    }

    /// Makes ready for a statement, and gives its text if it has one to keep.
    fn begin(&mut self, index: Option<usize>) -> Option<Statement> {
        let index = index.filter(|_| self.statements.keeps_comments);
        if index.is_none() || index != self.last.map(|last| last + 1) {
            self.end_line();
        }
        self.last = index;
        let index = index?;
        let removed = self.survives[..index].iter().rev().take_while(|&&alive| !alive).count();
        for gone in &self.statements.all[index - removed..index] {
            for comment in comments::within(self.source, gone.lead.cover(gone.trail)) {
                if !block_comment::is_generated(&self.source[comment]) {
                    self.comment_line(comment);
                }
            }
        }
        Some(self.statements.all[index])
    }

    fn end_line(&mut self) {
        if !self.out.text.ends_with(['\n', '\r']) {
            self.out.text.push_str(self.editor.provenance.newline);
        }
    }

    fn comment_line(&mut self, comment: Span) {
        if let Some(indentation) = lines::indentation(self.source, comment.start) {
            self.out.copy(Span::new(comment.start - indentation.len() as u32, comment.end));
        } else {
            self.out.text.push_str(&self.statements.indent);
            self.out.copy(comment);
        }
        self.end_line();
    }

    fn label(&mut self, block: Block) {
        let editor = self.editor;
        let value = editor[block].value;
        let name = editor.name(value).expect("every block has a name or a number");
        let from = self.cfg.predecessors(block).iter().rev();
        let names: Vec<_> = from.map(|&from| editor.block_name(from)).collect();
        let Some(statement) = self.begin(self.statements.labels[block]) else {
            let is_entry = editor.entry() == Some(block);
            let is_implied =
                editor.definition(value).is_empty() && matches!(name, LocalName::Number(_));
            let label = if is_implied { format!("; <label>:{name}") } else { format!("{name}:") };
            let newline = editor.provenance.newline;
            _ = match (is_entry, self.statements.lists_predecessors) {
                (true, _) if is_implied => Ok(()),
                (true, _) => write!(self.out.text, "{label}"),
                (false, false) => write!(self.out.text, "{newline}{label}"),
                (false, true) => {
                    let (width, comment) = (COMMENT_COLUMN - 1, block_comment::listing(&names));
                    write!(self.out.text, "{newline}{label:width$} {comment}")
                }
            };
            return self.end_line();
        };
        let mut patches = Vec::new();
        let is_renamed = self.fates[value] != Fate::Unchanged;
        let own_comments = if statement.code.is_empty() { statement.lead } else { statement.trail };
        for comment in comments::within(self.source, own_comments) {
            let (text, absolute) =
                (&self.source[comment], |span: Span| span.shifted(comment.start));
            let number = block_comment::number(text);
            patches.extend(
                number.filter(|_| is_renamed).map(|span| (absolute(span), name.to_string())),
            );
            let Some(list) = block_comment::predecessors(text) else { continue };
            let is_about_block =
                !statement.code.is_empty() || number.is_some() || list.span.start == 0;
            let mut listed: Vec<&str> = list.names.iter().map(|&span| &text[span]).collect();
            let mut actual: Vec<&str> = names.iter().map(String::as_str).collect();
            listed.sort_unstable();
            actual.sort_unstable();
            if is_about_block && listed != actual && !editor.provenance.keeps_predecessor_comments {
                patches.push((absolute(list.span), block_comment::listing(&names)));
            }
        }
        if is_renamed && !statement.code.is_empty() {
            patches.push((editor.definition(value), name.to_string()));
        }
        self.out.copy_patched(statement.lead.cover(statement.trail), &mut patches);
    }

    fn inst(&mut self, inst: Inst) {
        let (editor, span) = (self.editor, self.editor[inst].span);
        let mut patches = if span.is_empty() { Vec::new() } else { self.patches(inst) };
        let statement = self.begin(editor.provenance.insts[inst].statement);
        if let Some(statement) = statement {
            for comment in comments::within(self.source, statement.code) {
                let covers = |at: &Span| at.start <= comment.start && comment.end <= at.end;
                if statement.code != span || patches.iter().any(|(at, _)| covers(at)) {
                    self.end_line();
                    self.comment_line(comment);
                }
            }
            self.out.copy(statement.lead);
        } else {
            let levels = if editor[inst].opcode == Opcode::DebugRecord { 2 } else { 1 };
            self.out.text.extend(std::iter::repeat_n(self.statements.indent.as_str(), levels));
        }
        let start = self.out.text.len();
        if span.is_empty() {
            let numbers = self.numbers;
            let printer = InstPrinter { editor, spell: &|value| spelling(editor, numbers, value) };
            _ = printer.print(&mut self.out.text, inst);
        } else {
            self.out.copy_patched(span, &mut patches);
        }
        for added in editor.attachments(inst).iter().filter(|it| it.span.start >= span.end) {
            self.out.text.extend([", ", editor.text(added.span)]);
        }
        match statement {
            // The next statement may touch this one.
            Some(Statement { trail, .. }) if trail.is_empty() => {
                let (left, right) = (&self.out.text[start..], &self.source[trail.end as usize..]);
                self.out.text += splice::separator(left, right, editor.provenance.newline);
            }
            Some(statement) => self.out.copy(statement.trail),
            None => self.end_line(),
        }
    }

    /// What differs between a written instruction and its text.
    fn patches(&self, inst: Inst) -> Vec<(Span, String)> {
        let (editor, provenance) = (self.editor, &self.editor.provenance);
        let (text, spell) = (&provenance.insts[inst], &|it| spelling(editor, self.numbers, it));
        let mut patches = text.patches.clone();
        let is_as_written = |at: Span, value: Value| {
            let is_renamed = editor.kind(value).is_local() && self.fates[value] != Fate::Unchanged;
            provenance.names(at, value) && !is_renamed
        };
        if let Some(result) = editor[inst].result {
            let (at, name) = (editor.definition(result), editor.local(result));
            let is_implied = at.is_empty() && provenance.names(at, result);
            if !is_implied && !is_as_written(at, result) {
                patches.push((at, format!("{name}{}", if at.is_empty() { " = " } else { "" })));
            }
        }
        if let Some(entries) = text.entries {
            let is_after_space =
                self.source[..entries.start as usize].ends_with(char::is_whitespace);
            let space = if is_after_space { "" } else { " " };
            patches.push((entries, [space, &InstPrinter { editor, spell }.entries(inst)].concat()));
        } else {
            for operand in editor.operands(inst).iter().filter(|operand| !operand.span.is_empty()) {
                if !is_as_written(operand.span, operand.value) {
                    patches.push((operand.span, spell(operand.value)));
                } else {
                    patches.extend(self.block_addresses(operand.span));
                }
            }
        }
        patches
    }

    /// The patches for renumbered blocks in a part of the text.
    fn block_addresses(&self, span: Span) -> impl Iterator<Item = (Span, String)> {
        let edits = numbering::addresses(&self.source[span], self.numbers).into_iter();
        edits.map(move |edit| (edit.span.shifted(span.start), edit.text))
    }
}

/// An operand without its type. A constant is spelt as it is elsewhere in the function.
fn spelling(editor: &Editor, numbers: &BlockNames, value: Value) -> String {
    let text = match editor.provenance.spellings.get(&value) {
        Some(&span) => editor.text(span).to_owned(),
        None => editor.display(&editor.module, value).to_string(),
    };
    match &numbering::addresses(&text, numbers)[..] {
        [] => text,
        edits => Edit::apply(&text, edits),
    }
}
