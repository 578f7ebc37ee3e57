//! New instructions, as text with a hole for each operand.

use std::fmt::{Display, Write};

use ir::{Block, Inst, InstData, Opcode, Operand, Role, Span, Type, Value};

use super::{Editor, Place};

/// An instruction still to be inserted. The constructors cover the usual ones; spell out any other:
///
/// `NewInst::new(Opcode::Select, ty).typed(condition).text(", ").typed(a).text(", ").typed(b)`
///
/// Analyses see its opcode, type and operands. Flags and attributes are only text to them.
#[must_use]
pub(crate) struct NewInst {
    opcode: Opcode,
    ty: Type,
    subject_type: Type,
    argument_count: u32,
    name: String,
    parts: Vec<Part>,
}

enum Part {
    Text(String),
    Value(Value),
    /// The type, then any attributes, then the value.
    Attributed(String, Value),
    Successor(Block),
    /// A line break, and this many levels of indentation.
    Line(usize),
}

impl NewInst {
    /// Starts with the opcode's keyword and a space. `ty` is that of the result, or void.
    pub(crate) fn new(opcode: Opcode, ty: Type) -> Self {
        let space = if opcode == Opcode::Unreachable { "" } else { " " };
        let (name, parts) = (opcode.to_string(), vec![Part::Text(format!("{opcode}{space}"))]);
        Self { opcode, ty, subject_type: Type::UNKNOWN, argument_count: 0, name, parts }
    }

    pub(crate) fn named(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    pub(crate) fn text(self, text: impl Display) -> Self {
        self.with(Part::Text(text.to_string()))
    }

    /// An operand without its type.
    pub(crate) fn value(self, value: Value) -> Self {
        self.with(Part::Value(value))
    }

    /// An operand after its type.
    pub(crate) fn typed(self, value: Value) -> Self {
        self.with(Part::Attributed(String::new(), value))
    }

    /// Operands after their types, between commas.
    pub(crate) fn list(self, values: &[Value]) -> Self {
        let separators = std::iter::once("").chain(std::iter::repeat(", "));
        values
            .iter()
            .zip(separators)
            .fold(self, |new, (&value, comma)| new.text(comma).typed(value))
    }

    /// `label %block`.
    pub(crate) fn successor(self, block: Block) -> Self {
        self.with(Part::Successor(block))
    }

    fn with(mut self, part: Part) -> Self {
        self.parts.push(part);
        self
    }

    pub(crate) fn jump(target: Block) -> Self {
        Self::new(Opcode::Br, Type::VOID).successor(target)
    }

    pub(crate) fn branch(condition: Value, if_true: Block, if_false: Block) -> Self {
        let new = Self::new(Opcode::Br, Type::VOID).typed(condition);
        new.text(", ").successor(if_true).text(", ").successor(if_false)
    }

    pub(crate) fn switch(value: Value, default: Block, cases: &[(Value, Block)]) -> Self {
        let mut new = Self::new(Opcode::Switch, Type::VOID).typed(value);
        new = new.text(", ").successor(default).text(" [");
        for &(case, target) in cases {
            new = new.with(Part::Line(2)).typed(case).text(", ").successor(target);
        }
        new.with(Part::Line(1)).text("]")
    }

    pub(crate) fn ret(value: Option<Value>) -> Self {
        let new = Self::new(Opcode::Ret, Type::VOID);
        match value {
            Some(value) => new.typed(value),
            None => new.text("void"),
        }
    }

    pub(crate) fn binary(opcode: Opcode, ty: Type, left: Value, right: Value) -> Self {
        Self::new(opcode, ty).typed(left).text(", ").value(right)
    }

    /// An `icmp` of scalars.
    pub(crate) fn compare(predicate: ir::Predicate, left: Value, right: Value) -> Self {
        let new = Self::new(Opcode::ICmp, Type::I1).text(format_args!("{predicate} "));
        new.typed(left).text(", ").value(right)
    }

    pub(crate) fn cast(opcode: Opcode, value: Value, ty: Type) -> Self {
        Self::new(opcode, ty).typed(value).text(format_args!(" to {ty}"))
    }

    pub(crate) fn load(ty: Type, address: Value, align: Option<u64>) -> Self {
        Self::new(Opcode::Load, ty).text(format_args!("{ty}, ")).typed(address).aligned(align)
    }

    pub(crate) fn store(value: Value, address: Value, align: Option<u64>) -> Self {
        Self::new(Opcode::Store, Type::VOID).list(&[value, address]).aligned(align)
    }

    /// `getelementptr inbounds`, of the base and then the indices, with a result of type `ty`.
    pub(crate) fn element_address(ty: Type, subject_type: Type, operands: &[Value]) -> Self {
        let new = Self { subject_type, ..Self::new(Opcode::GetElementPtr, ty) };
        new.text(format_args!("inbounds {subject_type}, ")).list(operands)
    }

    /// A `call` or `invoke` up to its `)`; attributes, bundles and successors can follow. `prefix`
    /// stands before the type, and each argument's text between its type and its value.
    pub(crate) fn call(
        opcode: Opcode,
        prefix: &str,
        function_type: Type,
        callee: Value,
        arguments: &[(&str, Value)],
    ) -> Self {
        let signature = function_type.signature().expect("a call has a function type");
        let mut new = Self::new(opcode, signature.result);
        (new.subject_type, new.argument_count) = (function_type, arguments.len() as u32);
        let written = if signature.variadic { function_type } else { signature.result };
        let space = if prefix.is_empty() { "" } else { " " };
        new = new.text(format_args!("{prefix}{space}{written} ")).value(callee).text("(");
        for (index, &(attributes, value)) in arguments.iter().enumerate() {
            new = new.text(if index == 0 { "" } else { ", " });
            new = new.with(Part::Attributed(attributes.to_owned(), value));
        }
        new.text(")")
    }

    fn aligned(self, align: Option<u64>) -> Self {
        align.into_iter().fold(self, |new, align| new.text(format_args!(", align {align}")))
    }
}

impl Editor {
    /// To end a block that has a terminator, or to branch to one with `phi`s, use
    /// [`Self::set_terminator`].
    pub(crate) fn insert(&mut self, place: Place, new: NewInst) -> Inst {
        let start = self.provenance.text.len() as u32;
        let mut operands = Vec::new();
        for part in &new.parts {
            let (value, role) = match *part {
                Part::Text(ref text) => {
                    self.provenance.text.push_str(text);
                    continue;
                }
                Part::Line(levels) => {
                    let super::Provenance { text, dialect, statements, .. } = &mut self.provenance;
                    _ = write!(text, "{}{}", dialect.newline, statements.indent.repeat(levels));
                    continue;
                }
                Part::Value(value) | Part::Attributed(_, value) => (value, Role::Value),
                Part::Successor(block) => (self[block].value, Role::Successor),
            };
            let ty = self.type_of(value);
            let text = &mut self.provenance.text;
            let start = text.len() as u32;
            _ = match part {
                Part::Value(_) => Ok(()),
                Part::Attributed(words, _) if !words.is_empty() => write!(text, "{ty} {words} "),
                _ => write!(text, "{ty} "),
            };
            text.push('?');
            let span = (text.len() - 1..text.len()).into();
            operands.push(Operand { value, ty, role, span, start });
        }
        let mut data = InstData::new(new.opcode, new.ty, Block::from_u32(0));
        data.operands = self.add_operands(operands);
        data.span = Span::new(start, self.provenance.text.len() as u32);
        data.opcode_span = Span::new(start, start + new.opcode.to_string().len() as u32);
        (data.subject_type, data.argument_count) = (new.subject_type, new.argument_count);
        // Keeps this instruction's end apart from the next one's start.
        self.provenance.text.push('\n');
        let inst = self.add_inst(data);
        if new.ty != Type::VOID {
            self.give_result(inst, &new.name, Span::empty(start));
        }
        self.place(inst, place);
        inst
    }

    /// Inserts an instruction that has a result, and gives that.
    pub(crate) fn insert_value(&mut self, place: Place, new: NewInst) -> Value {
        let inst = self.insert(place, new);
        self.result(inst)
    }

    pub(crate) fn result(&self, inst: Inst) -> Value {
        self[inst].result.expect("the instruction is not void")
    }

    /// A `phi` after those that the block has, with one entry for each incoming edge.
    pub(crate) fn insert_phi(
        &mut self,
        block: Block,
        ty: Type,
        name: &str,
        entries: &[(Value, Block)],
    ) -> Inst {
        let new = NewInst::new(Opcode::Phi, ty).text(format_args!("{ty} ")).named(name);
        let phi = self.insert(Place::Start(block), new);
        self.provenance.insts[phi].entries = Some(Span::empty(self[phi].span.end));
        self.set_entries(phi, entries);
        phi
    }

    /// Puts `new` in the place of `inst`, with its comments, its name and its `!dbg`.
    /// The uses of the old result, and any difference in edges, are the caller's to settle.
    pub(crate) fn replace(&mut self, inst: Inst, new: NewInst) -> Inst {
        let heir = self.insert(Place::Before(inst), new);
        self.inherit(heir, inst);
        self.copy_attachment(heir, inst, "dbg");
        self.remove(inst);
        heir
    }
}
