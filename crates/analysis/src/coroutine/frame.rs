//! The layout of a switch-ABI frame.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use ir::{
    AttributeKind, AttributePosition, Function, Module, Opcode, Type, TypeKind, Value, ValueKind,
};

use super::{Abi, Coroutine};

#[derive(Clone, Debug)]
pub struct Frame {
    /// A multiple of the alignment.
    pub size: u64,
    pub align: u64,
    /// By offset. What has no size has no slot.
    pub slots: Vec<Slot>,
}

#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub offset: u64,
    pub size: u64,
    pub align: u64,
    pub ty: Type,
    pub content: Content,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Content {
    Resume,
    Destroy,
    Index,
    /// A spilled value, or the memory of an alloca or of a `byval` parameter.
    Value(Value),
}

/// Why a coroutine has no layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoFrame {
    OtherAbi,
    /// The function has a statement that did not parse.
    Broken,
    /// The module has no data layout, and its triple is unknown.
    UnknownTarget,
    /// This belongs in the frame and has no fixed size, as a token or a dynamic alloca.
    Unsized(Value),
}

/// Far above any real object, and low enough that sums and padding cannot overflow.
const SIZE_LIMIT: u64 = 1 << 48;

impl Coroutine {
    /// What LLVM 22's `coro-split` lays out when it shares no slots, which is its default.
    pub fn frame(&self, function: &Function, module: &Module) -> Result<Frame, NoFrame> {
        self.frame_without(function, module, None)
    }

    /// The frame as it would be if `left_out` were not in it.
    pub fn frame_without(
        &self,
        function: &Function,
        module: &Module,
        left_out: Option<Value>,
    ) -> Result<Frame, NoFrame> {
        if self.shape.abi != Abi::Switch {
            return Err(NoFrame::OtherAbi);
        }
        if function.insts().any(|inst| function[inst].opcode == Opcode::Invalid) {
            return Err(NoFrame::Broken);
        }
        if !module.has_known_layout() {
            return Err(NoFrame::UnknownTarget);
        }
        let own = |ty, content| slot(module, ty, None, content).ok_or(NoFrame::Broken);
        let mut header = vec![own(Type::PTR, Content::Resume)?, own(Type::PTR, Content::Destroy)?];
        // For no suspends at all, LLVM's logarithm wraps round to 64.
        let last_index = (self.shape.suspends.len() as u64).wrapping_sub(1);
        let mut rest = vec![own(Type::int(last_index.max(1).ilog2() + 1), Content::Index)?];

        // Ties go to the index, then to allocas, then to values.
        let kept = || self.kept().iter().copied().filter(|&value| Some(value) != left_out);
        let allocas = kept().filter(|&value| function.result_of(Opcode::Alloca, value).is_some());
        let mut total = 0u64;
        for value in allocas
            .chain(kept().filter(|&value| function.result_of(Opcode::Alloca, value).is_none()))
        {
            let slot = slot_for(function, module, value).ok_or(NoFrame::Unsized(value))?;
            total = total.saturating_add(slot.size).saturating_add(slot.align);
            match slot.size {
                _ if total > SIZE_LIMIT => return Err(NoFrame::Unsized(value)),
                0 => {}
                _ if self.shape.promise == Some(value) => header.push(slot),
                _ => rest.push(slot),
            }
        }
        Ok(pack(&header, &rest))
    }
}

fn slot(module: &Module, ty: Type, align: Option<u64>, content: Content) -> Option<Slot> {
    let layout = module.layout(ty).ok().filter(|layout| !layout.scalable)?;
    let align = align.filter(|align| align.is_power_of_two()).unwrap_or(layout.align);
    Some(Slot { offset: 0, size: layout.size, align, ty, content })
}

fn slot_for(function: &Function, module: &Module, value: Value) -> Option<Slot> {
    let (ty, align) = match function.as_inst(value) {
        Some(inst) if function[inst].opcode == Opcode::Alloca => {
            let element = function[inst].subject_type;
            let count = function.as_alloca(inst)?.count();
            let ty = match count.map_or(Some(1), |count| function.as_unsigned(count.value))? {
                1 => element,
                len => Type::new(TypeKind::Array { len, element }),
            };
            // LLVM 22 has no alignment of its own for `i1`, and takes that of `i8`.
            let aligned_as = if element == Type::I1 { Type::I8 } else { element };
            (ty, function[inst].align().or(Some(module.layout(aligned_as).ok()?.preferred_align)))
        }
        _ => by_value(function, module, value).unwrap_or((function.type_of(value), None)),
    };
    slot(module, ty, align, Content::Value(value))
}

/// The type and the written alignment of what a `byval` parameter points to.
pub(super) fn by_value(
    function: &Function,
    module: &Module,
    value: Value,
) -> Option<(Type, Option<u64>)> {
    let &ValueKind::Parameter(index) = function.kind(value) else { return None };
    let attribute = |kind| {
        let position = AttributePosition::Parameter(index);
        module.attributes_at(&function.header.attributes, position).find(|it| it.kind == kind)
    };
    let ty = attribute(AttributeKind::ByVal)?.ty().or(function.type_of(value).pointee())?;
    Some((ty, attribute(AttributeKind::Align).and_then(|align| align.int())))
}

/// The header keeps its order. Each gap in it, and then the space after it, takes the slot that
/// needs the least padding; of several, the most aligned, then the largest, then the first.
fn pack(header: &[Slot], rest: &[Slot]) -> Frame {
    let mut by_alignment: BTreeMap<u64, BTreeSet<(Reverse<u64>, usize)>> = BTreeMap::new();
    for (index, slot) in rest.iter().enumerate() {
        by_alignment.entry(slot.align).or_default().insert((Reverse(slot.size), index));
    }
    let mut slots: Vec<Slot> = Vec::with_capacity(header.len() + rest.len());
    let end = |slots: &[Slot]| slots.last().map_or(0, |last| last.offset + last.size);
    for fixed in header.iter().map(Some).chain([None]) {
        let limit = fixed.map_or(u64::MAX, |fixed| end(&slots).next_multiple_of(fixed.align));
        while let Some((offset, Reverse(align), key)) = by_alignment
            .iter()
            .filter_map(|(&align, waiting)| {
                let offset = end(&slots).next_multiple_of(align);
                let room = limit.checked_sub(offset)?;
                Some((offset, Reverse(align), *waiting.range((Reverse(room), 0)..).next()?))
            })
            .min()
        {
            by_alignment.entry(align).or_default().remove(&key);
            slots.push(Slot { offset, ..rest[key.1] });
        }
        slots.extend(fixed.map(|&fixed| Slot { offset: limit, ..fixed }));
    }
    let align = slots.iter().map(|slot| slot.align).max().unwrap_or(1);
    Frame { size: end(&slots).next_multiple_of(align), align, slots }
}
