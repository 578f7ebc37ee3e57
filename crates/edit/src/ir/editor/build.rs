//! New instructions. They are IR like any other, with an empty span, and the emitter prints them.

use ir::{
    AttachmentKind, Attribute, AttributeArgument, AttributeKind, AttributePosition, Block, Bundle,
    CallingConvention, ConstantExpression, Flags, Inst, InstData, Linkage, Name, Opcode, Operand,
    Predicate, Role, Span, Type, Value,
};

use super::{Editor, Place};

/// An instruction that is still to be inserted. There is a constructor for each kind that the
/// printer knows.
#[must_use]
pub struct NewInst {
    data: InstData,
    name: String,
    operands: Vec<Value>,
    /// The labels that follow the other operands.
    successors: Vec<Block>,
    /// Of a `switch`.
    cases: Vec<(Value, Block)>,
    attributes: Vec<Attribute>,
    bundles: Vec<Bundle>,
}

/// The header of a new function, which returns nothing. Its attributes and its personality are
/// those of an [`Editor`].
#[derive(Clone)]
pub struct NewHeader {
    pub name: Name,
    pub linkage: Linkage,
    pub convention: CallingConvention,
    pub parameters: Vec<(Type, &'static str)>,
    pub attributes: Vec<Attribute>,
    pub gc: Option<Name>,
    pub personality: Option<Operand>,
    /// The id of its `!dbg`.
    pub subprogram: Option<u32>,
}

impl NewHeader {
    pub fn new(
        name: Name,
        linkage: Linkage,
        convention: CallingConvention,
        parameters: &[(Type, &'static str)],
    ) -> Self {
        Self {
            name,
            linkage,
            convention,
            parameters: parameters.to_vec(),
            attributes: Vec::new(),
            gc: None,
            personality: None,
            subprogram: None,
        }
    }
}

impl NewInst {
    fn new(opcode: Opcode, ty: Type, operands: &[Value]) -> Self {
        Self {
            data: InstData::new(opcode, ty, Block::from_u32(0)),
            name: opcode.to_string(),
            operands: operands.to_vec(),
            successors: Vec::new(),
            cases: Vec::new(),
            attributes: Vec::new(),
            bundles: Vec::new(),
        }
    }

    fn terminator(opcode: Opcode, operands: &[Value], successors: &[Block]) -> Self {
        Self { successors: successors.to_vec(), ..Self::new(opcode, Type::VOID, operands) }
    }

    /// The result is named after the opcode otherwise.
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    pub fn with_flags(mut self, flags: Flags) -> Self {
        self.data.flags |= flags;
        self
    }

    pub fn jump(target: Block) -> Self {
        Self::terminator(Opcode::Br, &[], &[target])
    }

    pub fn branch(condition: Value, if_true: Block, if_false: Block) -> Self {
        Self::terminator(Opcode::Br, &[condition], &[if_true, if_false])
    }

    pub fn switch(value: Value, default: Block, cases: &[(Value, Block)]) -> Self {
        Self { cases: cases.to_vec(), ..Self::terminator(Opcode::Switch, &[value], &[default]) }
    }

    pub fn ret(value: Option<Value>) -> Self {
        Self::terminator(Opcode::Ret, value.as_slice(), &[])
    }

    pub fn unreachable() -> Self {
        Self::terminator(Opcode::Unreachable, &[], &[])
    }

    pub fn cleanup_pad(parent: Value) -> Self {
        Self::new(Opcode::CleanupPad, Type::TOKEN, &[parent])
    }

    /// Without a block, it unwinds to the caller.
    pub fn cleanup_return(pad: Value, unwind: Option<Block>) -> Self {
        Self::terminator(Opcode::CleanupRet, &[pad], unwind.as_slice())
    }

    pub fn binary(opcode: Opcode, ty: Type, left: Value, right: Value) -> Self {
        assert!(opcode.is_int_binary() || opcode.is_float_binary());
        Self::new(opcode, ty, &[left, right])
    }

    /// An `icmp` of scalars.
    pub fn compare(predicate: Predicate, left: Value, right: Value) -> Self {
        let mut new = Self::new(Opcode::ICmp, Type::I1, &[left, right]);
        new.data.predicate = Some(predicate);
        new
    }

    pub fn cast(opcode: Opcode, value: Value, ty: Type) -> Self {
        assert!(opcode.is_cast());
        Self::new(opcode, ty, &[value])
    }

    pub fn select(ty: Type, condition: Value, if_true: Value, if_false: Value) -> Self {
        Self::new(Opcode::Select, ty, &[condition, if_true, if_false])
    }

    pub fn insert_element(ty: Type, vector: Value, element: Value, index: Value) -> Self {
        Self::new(Opcode::InsertElement, ty, &[vector, element, index])
    }

    /// An `insertvalue`. `index` is an `i32`.
    pub fn insert_field(ty: Type, aggregate: Value, field: Value, index: Value) -> Self {
        Self::new(Opcode::InsertValue, ty, &[aggregate, field, index])
    }

    /// The instruction that does to `operands` what `expression` does to its own.
    pub fn of_expression(expression: &ConstantExpression, ty: Type, operands: &[Value]) -> Self {
        let mut new = Self::new(expression.opcode, ty, operands).with_flags(expression.flags);
        (new.data.predicate, new.data.subject_type) =
            (expression.predicate, expression.subject_type);
        new
    }

    pub fn shuffle(ty: Type, first: Value, second: Value, mask: Value) -> Self {
        Self::new(Opcode::ShuffleVector, ty, &[first, second, mask])
    }

    pub fn load(ty: Type, address: Value, align: Option<u64>) -> Self {
        Self::new(Opcode::Load, ty, &[address]).aligned(align)
    }

    pub fn store(value: Value, address: Value, align: Option<u64>) -> Self {
        Self::new(Opcode::Store, Type::VOID, &[value, address]).aligned(align)
    }

    /// A `getelementptr` of the base and then the indices, with a result of type `ty`.
    pub fn gep(ty: Type, source_type: Type, operands: &[Value]) -> Self {
        let mut new = Self::new(Opcode::GetElementPtr, ty, operands);
        new.data.subject_type = source_type;
        new
    }

    pub fn inbounds_gep(ty: Type, source_type: Type, operands: &[Value]) -> Self {
        Self::gep(ty, source_type, operands).with_flags(Flags::INBOUNDS)
    }

    pub fn call(function_type: Type, callee: Value, arguments: &[Value]) -> Self {
        let signature = function_type.signature().expect("a call has a function type");
        let mut new = Self::new(Opcode::Call, signature.result, &[&[callee], arguments].concat());
        (new.data.subject_type, new.data.argument_count) = (function_type, arguments.len() as u32);
        new
    }

    /// Makes a call an `invoke` to the same blocks as `original`, if that is one.
    pub fn unwinding_like(mut self, editor: &Editor, original: Inst) -> Self {
        if editor[original].opcode == Opcode::Invoke {
            self.data.opcode = Opcode::Invoke;
            self.successors = editor.successors(editor[original].block).collect();
        }
        self
    }

    pub fn with_convention(mut self, convention: CallingConvention) -> Self {
        self.data.convention = convention;
        self
    }

    /// Each comes from a call in the same function, or from [`Editor::attribute`].
    pub fn with_attributes(mut self, attributes: impl IntoIterator<Item = Attribute>) -> Self {
        self.attributes.extend(attributes);
        self
    }

    pub fn with_bundle(mut self, tag: Name, values: &[Value]) -> Self {
        let (first_operand, operand_count) = (self.operands.len() as u32, values.len() as u32);
        self.bundles.push(Bundle { tag, first_operand, operand_count, span: Span::default() });
        self.operands.extend(values);
        self
    }

    fn aligned(mut self, align: Option<u64>) -> Self {
        self.data.align_log2 = align.map(|align| align.ilog2() as u8);
        self
    }
}

impl Editor {
    /// To end a block that has a terminator, or to branch to one with `phi`s, use
    /// [`Self::set_terminator`].
    pub fn insert(&mut self, place: Place, new: NewInst) -> Inst {
        let NewInst { mut data, name, operands, successors, cases, attributes, bundles } = new;
        let value = |value| Operand::new(value, self.type_of(value), Role::Value);
        let label = |block| self.label(block, Role::Successor);
        let mut operands: Vec<_> = operands.into_iter().map(value).collect();
        operands.extend(successors.into_iter().map(label));
        operands.extend(cases.into_iter().flat_map(|(case, to)| [value(case), label(to)]));
        data.operands = self.add_operands(operands);
        data.attributes = self.add_attributes(attributes);
        data.bundles = self.add_bundles(bundles);
        let inst = self.add_inst(data);
        if self[inst].ty != Type::VOID {
            self.give_result(inst, &name, Span::default());
        }
        self.place(inst, place);
        inst
    }

    /// Inserts an instruction that has a result, and gives that.
    pub fn insert_value(&mut self, place: Place, new: NewInst) -> Value {
        let inst = self.insert(place, new);
        self.result(inst)
    }

    pub fn result(&self, inst: Inst) -> Value {
        self[inst].result.expect("the instruction is not void")
    }

    /// A `phi` after those that the block has, with one entry for each incoming edge.
    pub fn insert_phi(
        &mut self,
        block: Block,
        ty: Type,
        name: &str,
        entries: &[(Value, Block)],
    ) -> Inst {
        let phi = self.insert(Place::Start(block), NewInst::new(Opcode::Phi, ty, &[]).named(name));
        self.set_entries(phi, entries);
        phi
    }

    /// Puts `new` in the place of `inst`, with its comments, its name and its `!dbg`. The caller
    /// updates the uses of the old result, and the `phi`s if the edges differ.
    pub fn replace(&mut self, inst: Inst, new: NewInst) -> Inst {
        let replacement = self.insert(Place::Before(inst), new);
        self.take_name_and_comments(replacement, inst);
        self.copy_attachment(replacement, inst, AttachmentKind::Dbg);
        self.remove(inst);
        replacement
    }

    /// An attribute for a new call or header. `None` if it cannot be printed.
    pub fn attribute(
        &mut self,
        position: AttributePosition,
        kind: AttributeKind,
        argument: AttributeArgument,
    ) -> Option<Attribute> {
        let new = Attribute { kind, position, argument, span: Span::default() };
        Some(Attribute { span: self.provenance.append(&new.printed()?), ..new })
    }
}
