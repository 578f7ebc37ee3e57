//! The instructions that compute addresses: new ones for a translated address, and the removal of
//! those that no load needs any more.

use analysis::{Address, Cfg, Dominators, Operation};
use edit::ir::{Editor, NewInst, Place};
use ir::{Block, Inst, Opcode, SecondaryMap, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// The computations that the function had before any edge was split.
pub(super) struct Addresses {
    dominators: Dominators,
    existing: FxHashMap<(Operation, Vec<Value>), Vec<Inst>>,
}

impl Addresses {
    pub(super) fn new(editor: &Editor) -> Self {
        let mut existing: FxHashMap<_, Vec<Inst>> = FxHashMap::default();
        for inst in editor.insts() {
            if let Some(computation) = editor[inst].result.and_then(|r| Operation::of(editor, r)) {
                existing.entry(computation).or_default().push(inst);
            }
        }
        Self { dominators: Dominators::compute(&Cfg::compute(editor)), existing }
    }

    /// The address as a value at the end of `home`, which is `from` or lies on an edge from it.
    pub(super) fn build(
        &self,
        editor: &mut Editor,
        address: &Address,
        from: Block,
        home: Block,
        name: &str,
    ) -> Value {
        let (operation, operands) = match *address {
            Address::Value(value) => return value,
            Address::Int(ty, int) => return editor.int(ty, int),
            Address::Computed(operation, ref operands) => (operation, operands),
        };
        let operands: Vec<Value> =
            operands.iter().map(|operand| self.build(editor, operand, from, home, name)).collect();
        let mut same = self.existing.get(&(operation, operands.clone())).into_iter().flatten();
        if let Some(&inst) = same.find(|&&inst| self.dominators.dominates(editor[inst].block, from))
        {
            return editor.result(inst);
        }
        editor.insert_value(Place::End(home), instruction(operation, &operands).named(name))
    }
}

fn instruction(operation: Operation, operands: &[Value]) -> NewInst {
    let Operation { opcode, flags, predicate, ty, subject_type } = operation;
    let new = match (opcode, predicate, operands) {
        (Opcode::GetElementPtr, ..) => NewInst::gep(ty, subject_type, operands),
        (_, _, &[source]) => NewInst::cast(opcode, source, ty),
        (_, Some(predicate), &[left, right]) => NewInst::compare(predicate, left, right),
        (_, None, &[left, right]) => NewInst::binary(opcode, ty, left, right),
        (_, _, &[condition, if_true, if_false]) => {
            NewInst::select(ty, condition, if_true, if_false)
        }
        _ => unreachable!("`Operation::of` gives no such `{opcode}`"),
    };
    new.with_flags(flags)
}

/// Removes `loads`, and the computations that only they used.
pub(super) fn remove_unused(editor: &mut Editor, mut loads: FxHashSet<Inst>) {
    let mut mentions: SecondaryMap<Value, u32> = SecondaryMap::new();
    for operand in editor.insts().flat_map(|inst| editor.operands(inst)) {
        mentions[operand.value] += 1;
    }
    let mut pending: Vec<Inst> = loads.iter().copied().collect();
    while let Some(inst) = pending.pop() {
        for operand in editor.operands(inst) {
            mentions[operand.value] -= 1;
            if mentions[operand.value] == 0 && Operation::of(editor, operand.value).is_some() {
                pending
                    .extend(editor.as_inst(operand.value).filter(|&unused| loads.insert(unused)));
            }
        }
    }
    editor.remove_all(&loads);
}
