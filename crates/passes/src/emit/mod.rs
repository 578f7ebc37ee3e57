//! Turns an edited function back into text, by copying all that did not change.
//!
//! An instruction takes its comments wherever it goes. Those of a removed statement stay before the
//! next one that survives. A changed function loses its `uselistorder`s, which count uses.

pub(crate) mod addresses;
mod names;
mod output;
mod statements;

use std::fmt::Write;

use analysis::Cfg;
use ir::{Block, Inst, LocalName, Name, Role, Span, Value};
use parser::block_comment;

use self::addresses::BlockNumbers;
use self::names::{Fate, Fates};
use self::output::Output;
use self::statements::Statement;
pub(crate) use self::statements::Statements;
use self::statements::comments;
use crate::Edit;
use crate::edit::Editor;

/// Where LLVM starts the comment after a label.
const COMMENT_COLUMN: usize = 50;

/// A function whose editing is over, and whose names are final.
pub(crate) struct Finished {
    editor: Editor,
    fates: Fates,
}

impl Finished {
    pub(crate) fn new(mut editor: Editor) -> Self {
        let fates = names::settle(&mut editor);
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

    pub(crate) fn note_block_numbers(&self, numbers: &mut BlockNumbers) {
        for value in self.editor.blocks().map(|block| self.editor[block].value) {
            if let Fate::Renumbered { from } = self.fates[value]
                && let Some(to) = self.editor.number(value)
            {
                numbers.insert((self.editor.header.name, from), to);
            }
        }
    }

    /// The function itself, and each global that it mentions or used to.
    pub(crate) fn globals(&self) -> impl Iterator<Item = Name> {
        self.editor.mentioned_globals().chain([self.editor.header.name])
    }

    /// Relative to the function's item.
    pub(crate) fn edits(&self, numbers: &BlockNumbers) -> Vec<Edit> {
        let statements = &self.editor.provenance.statements.all;
        self.print(numbers).into_edits(statements[statements.len() - 1].trail.end)
    }

    pub(crate) fn text(&self, numbers: &BlockNumbers) -> String {
        self.print(numbers).text
    }

    fn print<'a>(&'a self, numbers: &'a BlockNumbers) -> Output<'a> {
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
    numbers: &'a BlockNumbers,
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
        patches.extend(addresses::patches(&self.source[all[0].code], self.numbers));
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
            for comment in comments(self.source, gone.lead.cover(gone.trail)) {
                if !block_comment::is_generated(&self.source[comment]) {
                    self.comment_line(comment);
                }
            }
        }
        Some(self.statements.all[index])
    }

    fn end_line(&mut self) {
        if !self.out.text.ends_with('\n') {
            self.out.text.push_str(self.editor.provenance.dialect.newline);
        }
    }

    fn comment_line(&mut self, comment: Span) {
        let before = self.source[..comment.start as usize].trim_end_matches([' ', '\t']);
        if before.ends_with('\n') {
            self.out.copy(Span::new(before.len() as u32, comment.end));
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
            let newline = editor.provenance.dialect.newline;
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
        for comment in comments(self.source, own_comments) {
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
            if is_about_block && listed != actual {
                patches.push((absolute(list.span), block_comment::listing(&names)));
            }
        }
        if is_renamed && !statement.code.is_empty() {
            patches.push((editor.definition(value), name.to_string()));
        }
        self.out.copy_patched(statement.lead.cover(statement.trail), &mut patches);
    }

    fn inst(&mut self, inst: Inst) {
        let (editor, provenance) = (self.editor, &self.editor.provenance);
        let (text, span) = (&provenance.insts[inst], editor[inst].span);
        let mut patches = text.patches.clone();
        let is_as_written = |at: Span, value: Value| {
            let is_renamed = editor.kind(value).is_local() && self.fates[value] != Fate::Unchanged;
            provenance.written.get(&at.start) == Some(&value) && !is_renamed
        };
        if let Some(result) = editor[inst].result {
            let (at, name) = (editor.definition(result), editor.local(result));
            let is_implied = at.is_empty() && provenance.written.get(&at.start) == Some(&result);
            if !is_implied && !is_as_written(at, result) {
                patches.push((at, format!("{name}{}", if at.is_empty() { " = " } else { "" })));
            }
        }
        if let Some(entries) = text.entries {
            let printed = editor.incoming(inst).map(|entry| {
                format!(
                    "[ {}, {} ]",
                    self.spelling(entry.value.value),
                    editor.local(entry.label.value)
                )
            });
            let is_after_space =
                self.source[..entries.start as usize].ends_with(char::is_whitespace);
            let space = if is_after_space { "" } else { " " };
            // First, so that it precedes attachments that were added at the same place.
            patches
                .insert(0, (entries, format!("{space}{}", printed.collect::<Vec<_>>().join(", "))));
        } else {
            for operand in editor.operands(inst).iter().filter(|operand| !operand.span.is_empty()) {
                if !is_as_written(operand.span, operand.value) {
                    patches.push((operand.span, self.spelling(operand.value)));
                } else {
                    let moved = addresses::patches(&self.source[operand.span], self.numbers);
                    patches.extend(
                        moved.into_iter().map(|(at, new)| (at.shifted(operand.span.start), new)),
                    );
                }
            }
        }
        let Some(statement) = self.begin(text.statement) else {
            self.out.text.push_str(&self.statements.indent);
            self.out.copy_patched(span, &mut patches);
            return self.end_line();
        };
        for comment in comments(self.source, statement.code) {
            let covers = |at: &Span| at.start <= comment.start && comment.end <= at.end;
            if statement.code != span || patches.iter().any(|(at, _)| covers(at)) {
                self.end_line();
                self.comment_line(comment);
            }
        }
        self.out.copy(statement.lead);
        self.out.copy_patched(span, &mut patches);
        self.out.copy(statement.trail);
    }

    fn spelling(&self, value: Value) -> String {
        let mut text = match self.editor.provenance.spellings.get(&value) {
            Some(&span) => self.source[span].to_owned(),
            None => self.editor.display(&self.editor.module, value).to_string(),
        };
        for (span, number) in addresses::patches(&text, self.numbers).into_iter().rev() {
            text.replace_range(span.range(), &number);
        }
        text
    }
}
