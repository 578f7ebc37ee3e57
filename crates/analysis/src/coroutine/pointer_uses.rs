//! Follows the address of an alloca through the pointers that are made from it.

use std::collections::hash_map::Entry;

use ir::{
    AtomicRmw, AttributePosition, CmpXchg, Function, Inst, Intrinsic, Module, Opcode, Store, Value,
    ValueKind,
};
use rustc_hash::FxHashMap;

use super::intrinsic::{argument, is_await_suspend};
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
                match function.intrinsic(inst) {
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
        Opcode::GetElementPtr => Effect::Derives(function.as_gep(inst)?.constant_offset(module)),
        Opcode::Phi | Opcode::Select | Opcode::BitCast | Opcode::AddrSpaceCast => {
            Effect::Derives(Some(0))
        }
        Opcode::InsertElement | Opcode::InsertValue => Effect::Derives(None),
        Opcode::Store if user.operand == Store::VALUE => {
            reloads(function, segments, inst).map_or(Effect::Escapes, Effect::Reloads)
        }
        Opcode::PtrToInt => Effect::Escapes,
        _ if function.as_call(inst).is_some_and(|it| it.argument_index(user.operand).is_some()) => {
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
        Opcode::CmpXchg if operand != CmpXchg::REPLACEMENT => Effect::Access,
        Opcode::AtomicRmw if operand == AtomicRmw::POINTER => Effect::Access,
        Opcode::Call if function.intrinsic(inst) == Some(Intrinsic::Assume) => Effect::Access,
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
    let mut aggregate = function.operand(extract, ir::ExtractValue::AGGREGATE);
    // Insertions can form a cycle in unreachable code.
    for _ in 0..64 {
        let Some(insert) = function.result_of(Opcode::InsertValue, aggregate) else { break };
        if function
            .result_of(Opcode::Load, function.operand(insert, ir::InsertValue::ELEMENT))
            .is_some()
        {
            return false;
        }
        aggregate = function.operand(insert, ir::InsertValue::AGGREGATE);
    }
    (member.is_int() || member.is_float()) && function.kind(aggregate).is_constant()
}

/// The loads that can see what `store` wrote, if it is to an alloca that is only loaded and stored.
fn reloads(function: &Function, segments: &Segments, store: Inst) -> Option<Vec<Inst>> {
    let holder = segments.source(function.as_store(store)?.pointer().value);
    let mut pending =
        vec![Some(holder).filter(|&holder| function.result_of(Opcode::Alloca, holder).is_some())?];
    let mut loads = Vec::new();
    while let Some(pointer) = pending.pop() {
        for user in segments.users(pointer) {
            match function[user.inst].opcode {
                Opcode::Load => loads.push(user.inst),
                Opcode::Store if user.operand == Store::POINTER => {}
                Opcode::BitCast => pending.extend(function[user.inst].result),
                _ if function.is_lifetime_marker(user.inst) => {}
                _ => return None,
            }
        }
    }
    Some(loads)
}

fn captures(function: &Function, module: &Module, User { inst: call, operand, .. }: User) -> bool {
    // LLVM gives an intrinsic its attributes whatever the declaration says.
    let form = || function.intrinsic(call)?.form_of(module, function.as_call(call)?.signature()?);
    let parameter = form().and_then(|form| form.parameters.get(operand - 1));
    if function.is_lifetime_marker(call) || parameter.is_some_and(|it| it.nocapture) {
        return false;
    }
    // `coro.await.suspend` becomes a call to its last argument.
    let wrapper = argument(function, call, "wrapper")
        .filter(|_| is_await_suspend(function, call))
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
