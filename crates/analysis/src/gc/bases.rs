//! The object that each GC pointer points into.
//!
//! Parameters, loads and the results of calls are bases. An offset keeps the base of its operand.
//! A `phi` or `select` is a base when all that it merges are, has the one base that they share,
//! or else needs a twin that merges their bases.

use ir::{Function, Inst, Opcode, Value, ValueKind};
use rustc_hash::FxHashMap;

use super::statepoints::{is_gc_pointer, is_relocate};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    Value(Value),
    /// Constants do not move, and all count as offsets from `null`.
    Null,
    /// The same instruction over the bases of its pointer operands. For a `getelementptr` that
    /// makes a vector of one pointer, a splat of that pointer's base.
    Twin(Inst),
}

pub struct Bases(FxHashMap<Value, Base>);

struct Node {
    value: Value,
    inst: Option<Inst>,
    users: Vec<usize>,
    is_derived: bool,
    /// `None` until some base reaches it.
    base: Option<Base>,
}

impl Bases {
    /// Of `pointers` and all that they are made from. Fails with an instruction that gives a GC
    /// pointer whose base cannot be named: an `alloca`, or a derived pointer that is relocated alone.
    pub fn compute(function: &Function, pointers: &[Value]) -> Result<Self, Inst> {
        let mut nodes = graph(function, pointers)?;
        let mut pending: Vec<usize> = (0..nodes.len()).filter(|&at| nodes[at].is_derived).collect();
        while let Some(at) = pending.pop() {
            for user in nodes[at].users.clone() {
                if !std::mem::replace(&mut nodes[user].is_derived, true) {
                    pending.push(user);
                }
            }
        }
        for (at, node) in nodes.iter_mut().enumerate() {
            node.base = match node.inst {
                _ if function.kind(node.value).is_constant() => Some(Base::Null),
                _ if node.base.is_some() => node.base,
                _ if !node.is_derived => Some(Base::Value(node.value)),
                Some(inst) if rearranges_lanes(function, inst) => Some(Base::Twin(inst)),
                _ => continue,
            };
            pending.push(at);
        }
        // A merge only goes from no base to one base to a twin, so this reaches a fixpoint.
        while let Some(at) = pending.pop() {
            let arriving = nodes[at].base;
            for user in nodes[at].users.clone() {
                let Node { inst: Some(inst), is_derived: true, base, .. } = nodes[user] else {
                    continue;
                };
                let is_merge = matches!(function[inst].opcode, Opcode::Phi | Opcode::Select);
                let conflicts = base.is_some_and(|base| Some(base) != arriving);
                let twin = rearranges_lanes(function, inst) || is_merge && conflicts;
                let merged = if twin { Some(Base::Twin(inst)) } else { arriving };
                if merged != base {
                    nodes[user].base = merged;
                    pending.push(user);
                }
            }
        }
        Ok(Self(nodes.iter().map(|node| (node.value, node.base.unwrap_or(Base::Null))).collect()))
    }

    /// `pointer` must be one of those that were asked for, or a pointer operand of a twin.
    pub fn of(&self, pointer: Value) -> Base {
        self.0.get(&pointer).copied().unwrap_or(Base::Null)
    }
}

fn graph(function: &Function, pointers: &[Value]) -> Result<Vec<Node>, Inst> {
    let mut nodes: Vec<Node> = Vec::new();
    let mut index_of = FxHashMap::default();
    let mut pending: Vec<(Value, Option<usize>)> = pointers.iter().map(|&p| (p, None)).collect();
    while let Some((value, user)) = pending.pop() {
        let at = *index_of.entry(value).or_insert(nodes.len());
        if at == nodes.len() {
            let inst = function.as_inst(value);
            if let Some(inst) = inst.filter(|&inst| function[inst].opcode == Opcode::Alloca) {
                return Err(inst);
            }
            let base =
                inst.map_or(Ok(None), |inst| relocated_base(function, inst))?.map(Base::Value);
            let inst = inst.filter(|&inst| is_made_of_operands(function, inst));
            let operands = inst.map_or(&[][..], |inst| function.operands(inst)).iter();
            let sources = operands.filter(|operand| is_gc_pointer(operand.ty));
            pending.extend(sources.map(|source| (source.value, Some(at))));
            let is_derived = match *function.kind(value) {
                ValueKind::Result(inst) => function[inst].opcode == Opcode::GetElementPtr,
                ValueKind::Null | ValueKind::Zero | ValueKind::Undef | ValueKind::Poison => false,
                ref kind => kind.is_constant(),
            };
            nodes.push(Node {
                value,
                inst,
                users: Vec::new(),
                is_derived: is_derived || base.is_some(),
                base,
            });
        }
        nodes[at].users.extend(user);
    }
    Ok(nodes)
}

fn is_made_of_operands(function: &Function, inst: Inst) -> bool {
    super::liveness::passes_pointer_on(function[inst].opcode) || rearranges_lanes(function, inst)
}

fn rearranges_lanes(function: &Function, inst: Inst) -> bool {
    let changes_shape = || {
        function
            .operands(inst)
            .first()
            .is_some_and(|from| from.ty.lanes() != function[inst].ty.lanes())
    };
    match function[inst].opcode {
        Opcode::ExtractElement | Opcode::InsertElement | Opcode::ShuffleVector => true,
        Opcode::GetElementPtr | Opcode::BitCast => changes_shape(),
        _ => false,
    }
}

/// What a `gc.relocate` relocates: its token, and the indices of the base and of the pointer.
fn relocation(function: &Function, inst: Inst) -> Option<[Value; 3]> {
    let [token, base, derived] = function.arguments(inst) else { return None };
    is_relocate(function, inst).then_some([token.value, base.value, derived.value])
}

/// For the relocation of a derived pointer, that of its base, which must precede it in its block.
fn relocated_base(function: &Function, inst: Inst) -> Result<Option<Value>, Inst> {
    let Some([token, base, _]) = relocation(function, inst).filter(|found| found[1] != found[2])
    else {
        return Ok(None);
    };
    let mut earlier =
        function[function[inst].block].insts.iter().take_while(|&&other| other != inst);
    let sibling = earlier.find(|&&other| relocation(function, other) == Some([token, base, base]));
    Ok(function[*sibling.ok_or(inst)?].result)
}
