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
    /// The first in the text that passes the address on in a way that LLVM 22 does not look at.
    pub(super) overlooked: Option<Inst>,
    /// Each alias with its distance from the address, where that is one constant.
    pub(super) aliases: FxHashMap<Value, Option<i64>>,
}

/// How to treat a use of an address that LLVM 22's `coro-split` does not look at.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tracking {
    /// As if the address went no further.
    AsLlvm,
    /// It is followed where that is possible, and is otherwise an escape.
    Sound,
}

/// What one use does with an address.
enum Effect {
    /// It reads, writes or compares through the address, and keeps nothing of it.
    Access,
    /// Its result holds the address, this far on if that is known.
    Derives(Option<i64>),
    /// It stores the address where only these loads can find it.
    Reloads(Vec<Inst>),
    Escapes,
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
        tracking: Tracking,
    ) -> Self {
        let mut uses = Self::default();
        let mut pending = vec![(address, Some(0))];
        let keep_first =
            |first: &mut Option<Inst>, inst| *first = Some(first.unwrap_or(inst).min(inst));
        while let Some((pointer, offset)) = pending.pop() {
            for &user in segments.users(pointer) {
                let inst = user.inst;
                match Intrinsic::of(function, inst) {
                    Some(Intrinsic::LifetimeStart) => uses.starts.push(user),
                    Some(Intrinsic::LifetimeEnd) => uses.ends.push(user),
                    _ => uses.users.push(user),
                }
                let effect = match effect_in_llvm(function, module, segments, user) {
                    Some(effect) => effect,
                    None => {
                        let effect = overlooked_effect(function, user);
                        if !matches!(effect, Effect::Access) {
                            keep_first(&mut uses.overlooked, inst);
                        }
                        if tracking == Tracking::Sound { effect } else { Effect::Access }
                    }
                };
                let mut alias = |of: Inst, offset: Option<i64>| {
                    let Some(alias) = function[of].result else { return };
                    match uses.aliases.entry(alias) {
                        Entry::Vacant(new) => pending.push((alias, *new.insert(offset))),
                        Entry::Occupied(mut known) => {
                            if known.get().is_some() && *known.get() != offset {
                                // What was derived from it has no one offset either.
                                pending.push((alias, None));
                                known.insert(None);
                            }
                        }
                    }
                };
                match effect {
                    Effect::Access => {}
                    Effect::Derives(step) => {
                        alias(inst, offset.zip(step).map(|(from, step)| from.wrapping_add(step)));
                    }
                    Effect::Reloads(loads) => loads.into_iter().for_each(|it| alias(it, offset)),
                    Effect::Escapes => keep_first(&mut uses.escape, inst),
                }
            }
        }
        for users in [&mut uses.users, &mut uses.starts, &mut uses.ends] {
            users.sort_by_key(|user| (user.inst, user.operand));
            users.dedup_by_key(|user| (user.inst, user.operand));
        }
        uses
    }
}

/// `None` for a use that LLVM 22 does not look at.
fn effect_in_llvm(
    function: &Function,
    module: &Module,
    segments: &Segments,
    user: User,
) -> Option<Effect> {
    let inst = user.inst;
    Some(match function[inst].opcode {
        Opcode::GetElementPtr => Effect::Derives(constant_offset(function, module, inst)),
        Opcode::Phi | Opcode::Select | Opcode::BitCast | Opcode::AddrSpaceCast => {
            Effect::Derives(Some(0))
        }
        Opcode::InsertElement | Opcode::InsertValue => Effect::Derives(None),
        Opcode::Store if user.operand == 0 => {
            reloads(function, segments, inst).map_or(Effect::Escapes, Effect::Reloads)
        }
        Opcode::PtrToInt => Effect::Escapes,
        opcode
            if opcode.is_call() && (1..=function.arguments(inst).len()).contains(&user.operand) =>
        {
            if captures(function, module, user) {
                Effect::Escapes
            } else {
                Effect::Access
            }
        }
        _ => return None,
    })
}

/// Any use that is not known to be harmless is an escape.
fn overlooked_effect(function: &Function, User { inst, operand, .. }: User) -> Effect {
    let data = &function[inst];
    let is_address = function.operands(inst)[operand].ty.scalar().is_pointer();
    match data.opcode {
        Opcode::Load | Opcode::Store | Opcode::VaArg | Opcode::CatchPad => Effect::Access,
        Opcode::ICmp if is_address => Effect::Access,
        Opcode::CmpXchg if operand < 2 => Effect::Access,
        Opcode::AtomicRmw if operand == 0 => Effect::Access,
        Opcode::Call if function.calls(inst, "llvm.assume") => Effect::Access,
        Opcode::Freeze => Effect::Derives(Some(0)),
        Opcode::ExtractValue if is_other_member(function, inst) => Effect::Access,
        Opcode::ExtractValue | Opcode::ExtractElement | Opcode::ShuffleVector => {
            Effect::Derives(None)
        }
        _ => Effect::Escapes,
    }
}

/// Whether `extract` takes a number out of an aggregate into which pointers were inserted as such.
/// One that was loaded may hold an address under any type.
fn is_other_member(function: &Function, extract: Inst) -> bool {
    let member = function[extract].ty.scalar();
    let mut aggregate = function.operand(extract, 0);
    // Insertions can form a cycle in unreachable code.
    for _ in 0..64 {
        let Some(insert) = function.result_of(Opcode::InsertValue, aggregate) else { break };
        if function.result_of(Opcode::Load, function.operand(insert, 1)).is_some() {
            return false;
        }
        aggregate = function.operand(insert, 0);
    }
    (member.is_int() || member.is_float()) && function.kind(aggregate).is_constant()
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
    if function.is_lifetime_marker(call)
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
