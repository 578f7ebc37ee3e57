use std::ops::{Deref, DerefMut, Index, IndexMut};

use cranelift_entity::{PrimaryMap, entity_impl};

use crate::{
    Attachment, Attribute, Bundle, Family, Global, Inst, InstData, Intrinsic, List, Metadata, Name,
    Opcode, Operand, Pool, Role, Span, Type, Value, ValueKind,
};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Block(u32);
entity_impl!(Block, "block");

/// A function's definition, or its declaration, which has no blocks.
///
/// Fresh from the parser, the ids of blocks and instructions rise in the order of the text.
/// Index it by [`Inst`] or [`Block`]; it dereferences to its [`Pool`] of values.
#[derive(Clone, Debug)]
pub struct Function {
    pub header: Global,
    pub parameters: Vec<Value>,
    pub personality: Option<Operand>,
    /// The constants of `prefix` and `prologue`.
    pub header_data: Vec<Operand>,
    pub header_attachments: Vec<Attachment>,
    /// The blocks in the order of the text, the entry first.
    pub layout: Vec<Block>,
    /// From `{` to `}`; empty for a declaration.
    pub body_span: Span,
    /// The `uselistorder` directives at the end of the body.
    pub use_list_orders: Vec<Span>,
    pool: Pool,
    blocks: PrimaryMap<Block, BlockData>,
    insts: PrimaryMap<Inst, InstData>,
    operands: Vec<Operand>,
    attributes: Vec<Attribute>,
    bundles: Vec<Bundle>,
    attachments: Vec<Attachment>,
}

#[derive(Clone, Debug)]
pub struct BlockData {
    /// The block as an operand. It carries the name, and the span of the label.
    pub value: Value,
    pub insts: Vec<Inst>,
    /// From the label, or else the first instruction, to the end of the last instruction.
    pub span: Span,
}

/// One entry of a `phi`.
#[derive(Clone, Copy, Debug)]
pub struct Incoming {
    pub value: Operand,
    pub label: Operand,
    /// `None` when `label` names no block.
    pub block: Option<Block>,
}

impl Function {
    pub fn new(header: Global, pool: Pool) -> Self {
        Self {
            header,
            parameters: Vec::new(),
            personality: None,
            header_data: Vec::new(),
            header_attachments: Vec::new(),
            layout: Vec::new(),
            body_span: Span::default(),
            use_list_orders: Vec::new(),
            pool,
            blocks: PrimaryMap::new(),
            insts: PrimaryMap::new(),
            operands: Vec::new(),
            attributes: Vec::new(),
            bundles: Vec::new(),
            attachments: Vec::new(),
        }
    }

    pub fn entry(&self) -> Option<Block> {
        self.layout.first().copied()
    }

    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = Block> + ExactSizeIterator + '_ {
        self.layout.iter().copied()
    }

    /// One more than the highest block id, counting blocks that a pass took out of the layout.
    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    /// One more than the highest instruction id.
    pub fn inst_count(&self) -> usize {
        self.insts.len()
    }

    /// Every instruction, in the order of the layout.
    pub fn insts(&self) -> impl DoubleEndedIterator<Item = Inst> + '_ {
        self.blocks().flat_map(|block| self[block].insts.iter().copied())
    }

    /// Every parameter, block and result, in the order in which LLVM numbers them.
    pub fn locals(&self) -> impl Iterator<Item = Value> + '_ {
        let body = self.blocks().flat_map(|block| {
            let results = self[block].insts.iter().filter_map(|&inst| self[inst].result);
            std::iter::once(self[block].value).chain(results)
        });
        self.parameters.iter().copied().chain(body)
    }

    /// The `phi`s at the top of a block.
    pub fn phis(&self, block: Block) -> impl Iterator<Item = Inst> + '_ {
        self[block].insts.iter().copied().take_while(|&inst| self[inst].opcode == Opcode::Phi)
    }

    /// The first instruction that is neither a `phi` nor a debug record.
    pub fn first_non_phi(&self, block: Block) -> Option<Inst> {
        let mut insts = self[block].insts.iter().copied();
        insts.find(|&inst| self[inst].opcode != Opcode::Phi && !self.is_debug(inst))
    }

    /// With its `%`.
    pub fn block_name(&self, block: Block) -> String {
        self.local(self[block].value).to_string()
    }

    #[inline]
    pub fn terminator(&self, block: Block) -> Option<Inst> {
        self[block].insts.last().copied().filter(|&last| self[last].is_terminator())
    }

    /// One for each edge, so a block may repeat. Labels that name no block are left out.
    pub fn successors(&self, block: Block) -> impl DoubleEndedIterator<Item = Block> + '_ {
        let operands = self.terminator(block).map_or(&[][..], |inst| self.operands(inst));
        let labels = operands.iter().filter(|operand| operand.role == Role::Successor);
        labels.filter_map(|label| self.as_block(label.value))
    }

    #[inline]
    pub fn as_block(&self, value: Value) -> Option<Block> {
        match self.kind(value) {
            &ValueKind::Block(block) => Some(block),
            _ => None,
        }
    }

    #[inline]
    pub fn as_inst(&self, value: Value) -> Option<Inst> {
        match self.kind(value) {
            &ValueKind::Result(inst) => Some(inst),
            _ => None,
        }
    }

    /// The instruction whose result is `value`, if it has this opcode.
    #[inline]
    pub fn result_of(&self, opcode: Opcode, value: Value) -> Option<Inst> {
        self.as_inst(value).filter(|&inst| self[inst].opcode == opcode)
    }

    #[inline]
    pub fn operands(&self, inst: Inst) -> &[Operand] {
        &self.operands[self[inst].operands.range()]
    }

    #[inline]
    pub fn operand(&self, inst: Inst, index: usize) -> Value {
        self.operands(inst)[index].value
    }

    pub fn incoming(&self, phi: Inst) -> impl ExactSizeIterator<Item = Incoming> + Clone + '_ {
        self.operands(phi).chunks_exact(2).map(|entry| Incoming {
            value: entry[0],
            label: entry[1],
            block: self.as_block(entry[1].value),
        })
    }

    /// The first entry of `phi` for the block `from`.
    pub fn incoming_from(&self, phi: Inst, from: Block) -> Option<Operand> {
        self.incoming(phi).find(|entry| entry.block == Some(from)).map(|entry| entry.value)
    }

    /// The block at whose end a `phi` reads this operand. `None` for any other instruction.
    #[inline]
    pub fn incoming_block(&self, user: Inst, operand: usize) -> Option<Block> {
        let label = self.operands(user).get(operand + 1)?;
        self.as_block(label.value).filter(|_| self[user].opcode == Opcode::Phi)
    }

    /// The global that a call names, even behind a constant cast. `None` for any other instruction.
    #[inline]
    pub fn callee(&self, inst: Inst) -> Option<Name> {
        if !self[inst].opcode.is_call() {
            return None;
        }
        match self.kind(self.strip_constant_casts(self.operand(inst, 0))) {
            &ValueKind::Global(name) => Some(name),
            _ => None,
        }
    }

    /// The intrinsic that `inst` calls.
    #[inline]
    pub fn intrinsic(&self, inst: Inst) -> Option<Intrinsic> {
        self.callee(inst)?.intrinsic()
    }

    /// The intrinsics that the function mentions, each at least once: a cheap way to rule it out.
    pub fn mentioned_intrinsics(&self) -> impl Iterator<Item = Intrinsic> + '_ {
        self.mentioned_globals().filter_map(Name::intrinsic)
    }

    /// A debug record, or a call of `llvm.dbg.*`, which LLVM reads as one from release 19 on.
    pub fn is_debug(&self, inst: Inst) -> bool {
        self[inst].opcode == Opcode::DebugRecord
            || self.intrinsic(inst).is_some_and(|it| it.family() == Family::Debug)
    }

    pub fn is_lifetime_marker(&self, inst: Inst) -> bool {
        self.intrinsic(inst).is_some_and(Intrinsic::is_lifetime_marker)
    }

    /// An `alloca` of a fixed size, wherever it stands.
    pub fn is_static_alloca(&self, inst: Inst) -> bool {
        self[inst].opcode == Opcode::Alloca
            && self.operands(inst).iter().all(|count| self.kind(count.value).is_constant())
    }

    pub fn arguments(&self, call: Inst) -> &[Operand] {
        self.operands(call).get(1..=self[call].argument_count as usize).unwrap_or_default()
    }

    /// The attributes that are written on a call. The module expands groups.
    pub fn attributes(&self, call: Inst) -> &[Attribute] {
        &self.attributes[self[call].attributes.range()]
    }

    pub fn bundles(&self, call: Inst) -> &[Bundle] {
        &self.bundles[self[call].bundles.range()]
    }

    pub fn bundle_operands(&self, call: Inst, bundle: &Bundle) -> &[Operand] {
        &self.operands(call)[bundle.first_operand as usize..][..bundle.operand_count as usize]
    }

    /// The operands of the call's first bundle with this tag.
    pub fn bundle(&self, call: Inst, tag: &str) -> Option<&[Operand]> {
        let bundle = self.bundles(call).iter().find(|bundle| bundle.tag.as_str() == tag)?;
        Some(self.bundle_operands(call, bundle))
    }

    #[inline]
    pub fn attachments(&self, inst: Inst) -> &[Attachment] {
        &self.attachments[self[inst].attachments.range()]
    }

    pub fn attachment(&self, inst: Inst, kind: &str) -> Option<Metadata> {
        let mut attachments = self.attachments(inst).iter();
        attachments.find(|attachment| attachment.kind.as_str() == kind).map(|found| found.node)
    }

    /// The instruction whose text touches `offset`, in a function that no pass has changed.
    pub fn inst_at(&self, offset: u32) -> Option<Inst> {
        let insts = self.insts.values().as_slice();
        let index = insts.partition_point(|inst| inst.span.start <= offset).checked_sub(1)?;
        insts[index].span.touches(offset).then(|| Inst::from_u32(index as u32))
    }

    /// The last block that starts at or before `offset`, in a function that no pass has changed.
    pub fn block_at(&self, offset: u32) -> Option<Block> {
        let count = self.layout.partition_point(|&block| self[block].span.start <= offset);
        self.layout[..count].last().copied()
    }
}

/// Building, for the parser and for passes. Nothing here keeps `phi`s up to date.
impl Function {
    /// A block that `value` will stand for. It is not yet in the layout.
    pub fn add_block(&mut self, value: Value, label: Span) -> Block {
        let block = self.blocks.push(BlockData { value, insts: Vec::new(), span: label });
        self.pool.define(value, Type::LABEL, ValueKind::Block(block), label);
        block
    }

    /// The instruction is not yet in its block's list.
    #[inline]
    pub fn add_inst(&mut self, data: InstData) -> Inst {
        self.insts.push(data)
    }

    #[inline]
    pub fn add_operands(&mut self, operands: impl IntoIterator<Item = Operand>) -> List<Operand> {
        List::append(&mut self.operands, operands)
    }

    pub fn operands_mut(&mut self, inst: Inst) -> &mut [Operand] {
        &mut self.operands[self.insts[inst].operands.range()]
    }

    pub fn add_attributes(&mut self, list: impl IntoIterator<Item = Attribute>) -> List<Attribute> {
        List::append(&mut self.attributes, list)
    }

    pub fn add_bundles(&mut self, list: impl IntoIterator<Item = Bundle>) -> List<Bundle> {
        List::append(&mut self.bundles, list)
    }

    pub fn add_attachments(
        &mut self,
        list: impl IntoIterator<Item = Attachment>,
    ) -> List<Attachment> {
        List::append(&mut self.attachments, list)
    }

    /// As [`Self::new`] with an empty pool, but in the memory of this one.
    pub fn reset(&mut self, header: Global) {
        fn emptied<T>(list: &mut Vec<T>) -> Vec<T> {
            list.clear();
            std::mem::take(list)
        }
        self.pool.clear();
        self.blocks.clear();
        self.insts.clear();
        *self = Self {
            parameters: emptied(&mut self.parameters),
            layout: emptied(&mut self.layout),
            blocks: std::mem::take(&mut self.blocks),
            insts: std::mem::take(&mut self.insts),
            operands: emptied(&mut self.operands),
            attributes: emptied(&mut self.attributes),
            attachments: emptied(&mut self.attachments),
            ..Self::new(header, std::mem::take(&mut self.pool))
        };
    }

    /// Makes room for about this many statements.
    pub fn reserve(&mut self, statements: usize) {
        self.insts.reserve(statements);
        self.blocks.reserve(statements / 8);
        self.layout.reserve(statements / 8);
        self.operands.reserve(statements * 3);
        self.attachments.reserve(statements);
        self.reserve_values(statements);
    }
}

impl Deref for Function {
    type Target = Pool;

    #[inline]
    fn deref(&self) -> &Pool {
        &self.pool
    }
}

impl DerefMut for Function {
    #[inline]
    fn deref_mut(&mut self) -> &mut Pool {
        &mut self.pool
    }
}

impl Index<Inst> for Function {
    type Output = InstData;

    #[inline]
    fn index(&self, inst: Inst) -> &InstData {
        &self.insts[inst]
    }
}

impl IndexMut<Inst> for Function {
    #[inline]
    fn index_mut(&mut self, inst: Inst) -> &mut InstData {
        &mut self.insts[inst]
    }
}

impl Index<Block> for Function {
    type Output = BlockData;

    #[inline]
    fn index(&self, block: Block) -> &BlockData {
        &self.blocks[block]
    }
}

impl IndexMut<Block> for Function {
    #[inline]
    fn index_mut(&mut self, block: Block) -> &mut BlockData {
        &mut self.blocks[block]
    }
}
