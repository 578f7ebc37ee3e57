//! Follows the address of an alloca through the pointers that are made from it.

use std::collections::hash_map::Entry;

use ir::{AttributePosition, Function, Inst, Module, Opcode, TypeKind, Value, ValueKind};
use rustc_hash::FxHashMap;

use super::intrinsic::{Intrinsic, argument};
use super::segments::{Segments, User};

#[derive(Default)]
pub(super) struct PointerUses {
    /// The users of the address and of its aliases, but for lifetime markers.
    pub(super) users: Vec<User>,
    pub(super) starts: Vec<User>,
    pub(super) ends: Vec<User>,
    /// The first in the text that lets the address out of sight.
    pub(super) escape: Option<Inst>,
    /// Each alias with its distance from the address, where that is one constant.
    pub(super) aliases: FxHashMap<Value, Option<i64>>,
}

/// LLVM gives these their attributes whatever the declaration says.
const NON_CAPTURING_INTRINSICS: &[&str] = &[
    "llvm.memcpy",
    "llvm.memmove",
    "llvm.memset",
    "llvm.invariant",
    "llvm.prefetch",
    "llvm.masked",
    "llvm.coro.free",
    "llvm.coro.done",
    "llvm.coro.promise",
    "llvm.coro.subfn",
];

impl PointerUses {
    pub(super) fn compute(
        function: &Function,
        module: &Module,
        segments: &Segments,
        address: Value,
    ) -> Self {
        let mut uses = Self::default();
        let mut pending = vec![(address, Some(0))];
        while let Some((pointer, offset)) = pending.pop() {
            for &user in segments.users(pointer) {
                let inst = user.inst;
                match Intrinsic::of(function, inst) {
                    Some(Intrinsic::LifetimeStart) => uses.starts.push(user),
                    Some(Intrinsic::LifetimeEnd) => uses.ends.push(user),
                    _ => uses.users.push(user),
                }
                let mut alias = |of: Inst, offset: Option<i64>| {
                    let Some(alias) = function[of].result else { return };
                    match uses.aliases.entry(alias) {
                        Entry::Vacant(new) => pending.push((alias, *new.insert(offset))),
                        Entry::Occupied(known) if *known.get() != offset => {
                            *known.into_mut() = None
                        }
                        Entry::Occupied(_) => {}
                    }
                };
                let mut escapes = false;
                match function[inst].opcode {
                    Opcode::GetElementPtr => {
                        let step = constant_offset(function, module, inst);
                        alias(inst, offset.zip(step).map(|(from, step)| from.wrapping_add(step)));
                    }
                    Opcode::Phi | Opcode::Select | Opcode::BitCast | Opcode::AddrSpaceCast => {
                        alias(inst, offset);
                    }
                    Opcode::InsertElement | Opcode::InsertValue => alias(inst, None),
                    Opcode::Store if user.operand == 0 => match reloads(function, segments, inst) {
                        Some(loads) => loads.into_iter().for_each(|load| alias(load, offset)),
                        None => escapes = true,
                    },
                    Opcode::PtrToInt => escapes = true,
                    opcode if opcode.is_call() => escapes = captures(function, module, user),
                    _ => {}
                }
                if escapes && uses.escape.is_none_or(|first| inst < first) {
                    uses.escape = Some(inst);
                }
            }
        }
        uses.users.sort_by_key(|user| user.inst);
        uses
    }
}

/// The loads that can see what `store` wrote, if it is to an alloca that is only loaded and stored.
fn reloads(function: &Function, segments: &Segments, store: Inst) -> Option<Vec<Inst>> {
    let holder = segments.source(function.operands(store).get(1)?.value);
    let mut pending =
        vec![Some(holder).filter(|&holder| function.result_of(Opcode::Alloca, holder).is_some())?];
    let mut loads = Vec::new();
    while let Some(pointer) = pending.pop() {
        for user in segments.users(pointer) {
            match function[user.inst].opcode {
                Opcode::Load => loads.push(user.inst),
                Opcode::Store if user.operand == 1 => {}
                Opcode::BitCast => pending.extend(function[user.inst].result),
                _ if function.is_lifetime_marker(user.inst) => {}
                _ => return None,
            }
        }
    }
    Some(loads)
}

fn captures(function: &Function, module: &Module, User { inst: call, operand, .. }: User) -> bool {
    if !(1..=function.arguments(call).len()).contains(&operand)
        || function.is_lifetime_marker(call)
        || NON_CAPTURING_INTRINSICS.iter().any(|name| function.calls(call, name))
    {
        return false;
    }
    // `coro.await.suspend` becomes a call to its last argument.
    let wrapper = argument(function, call, 2)
        .filter(|_| matches!(Intrinsic::of(function, call), Some(Intrinsic::AwaitSuspend { .. })))
        .and_then(|wrapper| match *function.kind(wrapper) {
            ValueKind::Global(name) => module.global(name),
            _ => None,
        });
    let position = AttributePosition::Parameter(operand as u32 - 1);
    let of_wrapper = module.attributes_at(wrapper.map_or(&[], |it| &it.attributes), position);
    !module
        .call_attributes(function, call, position)
        .chain(of_wrapper)
        .any(|it| it.forbids_capture())
}

/// How far a `getelementptr` with constant indices moves its pointer.
pub(super) fn constant_offset(function: &Function, module: &Module, gep: Inst) -> Option<i64> {
    let mut ty = function[gep].subject_type;
    let mut offset = 0u64;
    for (position, index) in function.operands(gep).iter().skip(1).enumerate() {
        let index = function.as_int(index.value)? as u64;
        let outer = ty;
        if position > 0 {
            ty = module.element_type(outer, index)?;
        }
        offset = offset.wrapping_add(match module.resolve(outer).kind() {
            TypeKind::Struct { .. } if position > 0 => module.field_offsets(outer)?[index as usize],
            _ => module.size_of(ty)?.wrapping_mul(index),
        });
    }
    Some(offset as i64)
}
