//! What the emitter knows of a function beyond its IR: the text that each part came from.

use ir::{Function, Inst, Operand, Role, SecondaryMap, Span, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::statements::Statements;

#[derive(Clone)]
pub(super) struct Provenance {
    /// The item's text, followed by that of inlined functions and of added attributes and
    /// attachments. All spans in the function index it.
    pub(super) text: String,
    pub(super) newline: &'static str,
    pub(super) statements: Statements,
    /// The value that the text names at an offset, as an operand or a definition. It is sorted:
    /// the emitter follows the text, and would miss the cache at each step through a hash table.
    written: Vec<(u32, Value)>,
    /// Where each constant is written, so that it keeps its spelling when it is used elsewhere.
    pub(super) spellings: FxHashMap<Value, Span>,
    /// The values whose name is only a wish.
    pub(super) fresh: FxHashSet<Value>,
    pub(super) insts: SecondaryMap<Inst, InstText>,
    pub(super) header_patches: Vec<(Span, String)>,
    pub(super) keeps_predecessor_comments: bool,
}

#[derive(Clone, Default)]
pub(super) struct InstText {
    /// The statement whose comments and indentation it has.
    pub(super) statement: Option<usize>,
    pub(super) patches: Vec<(Span, String)>,
    /// The entries of a `phi`, once they no longer fit their text.
    pub(super) entries: Option<Span>,
}

impl Provenance {
    pub(super) fn new(function: &Function, text: &str, newline: &'static str) -> Self {
        let mut provenance = Self {
            text: text.to_owned(),
            newline,
            statements: Statements::split(function, text),
            written: Vec::new(),
            spellings: FxHashMap::default(),
            fresh: FxHashSet::default(),
            insts: SecondaryMap::new(),
            header_patches: Vec::new(),
            keeps_predecessor_comments: false,
        };
        for inst in function.insts() {
            provenance.insts[inst].statement = provenance.statements.at(function[inst].span);
            if let Some(result) = function[inst].result {
                provenance.note_written(function.definition(result).start, result);
            }
            function.operands(inst).iter().for_each(|operand| provenance.note(function, operand));
        }
        provenance
    }

    /// Records what the text says at an operand.
    pub(super) fn note(&mut self, function: &Function, operand: &Operand) {
        if operand.span.is_empty() {
            return;
        }
        self.note_written(operand.span.start, operand.value);
        if !function.kind(operand.value).is_local() && operand.role != Role::Index {
            self.spellings.entry(operand.value).or_insert(operand.span);
        }
    }

    fn note_written(&mut self, offset: u32, value: Value) {
        match self.written.last() {
            Some(&(last, _)) if last >= offset => match self.find_written(offset) {
                Ok(index) => self.written[index].1 = value,
                Err(index) => self.written.insert(index, (offset, value)),
            },
            _ => self.written.push((offset, value)),
        }
    }

    /// Whether the text names `value` at the start of `span`.
    pub(super) fn names(&self, span: Span, value: Value) -> bool {
        self.find_written(span.start).is_ok_and(|index| self.written[index].1 == value)
    }

    fn find_written(&self, offset: u32) -> Result<usize, usize> {
        self.written.binary_search_by_key(&offset, |&(at, _)| at)
    }

    /// Gives `text` a span, after all others.
    pub(super) fn append(&mut self, text: &str) -> Span {
        let start = self.text.len();
        self.text.push_str(text);
        (start..self.text.len()).into()
    }
}
