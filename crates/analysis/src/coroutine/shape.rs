use ir::{Function, Inst, Intrinsic, Opcode, Value, ValueKind};
use rustc_hash::FxHashSet;

use super::intrinsic::{Abi, argument, is_await_suspend, is_begin, is_set, strip_pointer_casts};
use super::live_code::LiveCode;
use crate::is_suspend;

/// The intrinsic calls that make a function a coroutine. Code that never runs is left out.
pub struct Shape {
    pub abi: Abi,
    pub id: Inst,
    pub begin: Inst,
    /// The alloca that `llvm.coro.id` names.
    pub promise: Option<Value>,
    /// In the order of their indices: that of the text, but the final one last.
    pub suspends: Vec<Suspend>,
    pub skipped_suspends: Vec<SkippedSuspend>,
}

#[derive(Clone, Copy)]
pub struct Suspend {
    pub inst: Inst,
    pub save: Option<Inst>,
    pub is_final: bool,
}

/// A suspend straight after the coroutine resumes or destroys itself. The two cancel out.
#[derive(Clone, Copy)]
pub struct SkippedSuspend {
    pub inst: Inst,
    pub call: Inst,
    /// The constant that the suspend gives: 0 to resume, 1 to destroy.
    pub outcome: Value,
}

impl Shape {
    pub(super) fn find(function: &Function, code: &LiveCode) -> Option<Self> {
        let (begin, id, abi) =
            code.insts(function).find_map(|inst| unsplit_begin(function, inst))?;
        let promise = argument(function, id, "promise")
            .map(|promise| strip_pointer_casts(function, promise))
            .filter(|&promise| {
                abi == Abi::Switch && function.result_of(Opcode::Alloca, promise).is_some()
            });
        let (mut suspends, mut skipped_suspends) = (Vec::new(), Vec::new());
        for inst in code.insts(function) {
            if !is_suspend(function, inst) {
                continue;
            }
            let save = argument(function, inst, "save").and_then(|token| function.as_inst(token));
            let suspend = Suspend {
                inst,
                save: save.filter(|&save| function.intrinsic(save) == Some(Intrinsic::CoroSave)),
                is_final: abi == Abi::Switch && is_set(function, inst, "final"),
            };
            match skip(function, code, begin, suspend) {
                Some(skipped) => skipped_suspends.push(skipped),
                None => suspends.push(suspend),
            }
        }
        suspends.sort_by_key(|suspend| suspend.is_final);
        Some(Self { abi, id, begin, promise, suspends, skipped_suspends })
    }
}

/// Whether `inst` is the `coro.begin` of a coroutine that is still to be split.
pub fn is_unsplit_begin(function: &Function, inst: Inst) -> bool {
    unsplit_begin(function, inst).is_some()
}

/// Splitting points the id's last argument at the new functions. An inlined ramp keeps such an id.
fn unsplit_begin(function: &Function, begin: Inst) -> Option<(Inst, Inst, Abi)> {
    if !is_begin(function, begin) {
        return None;
    }
    let id = function.as_inst(argument(function, begin, "id")?)?;
    let abi = Abi::chosen_by(function, id)?;
    let parts = || argument(function, id, "parts").map(|parts| function.kind(parts));
    (abi != Abi::Switch || parts() == Some(&ValueKind::Null)).then_some((begin, id, abi))
}

fn skip(
    function: &Function,
    code: &LiveCode,
    begin: Inst,
    suspend: Suspend,
) -> Option<SkippedSuspend> {
    let save = suspend.save.filter(|_| !suspend.is_final)?;
    let call = match insts_before(function, suspend.inst).last() {
        Some(&previous) => previous,
        None => match code.cfg.predecessors(function[suspend.inst].block) {
            &[only] => function.terminator(only)?,
            _ => return None,
        },
    };
    let callee = function.as_call(call)?.callee();
    let address = function.as_inst(strip_pointer_casts(function, callee.value))?;
    let is_own = function.intrinsic(address)? == Intrinsic::CoroSubfnAddr
        && argument(function, address, "handle") == function[begin].result;
    let outcome = argument(function, address, "index")?;
    (is_own && !has_call_between(function, code, save, call)).then_some(SkippedSuspend {
        inst: suspend.inst,
        call,
        outcome,
    })
}

fn insts_before(function: &Function, inst: Inst) -> &[Inst] {
    let insts = &function[function[inst].block].insts;
    &insts[..insts.partition_point(|&other| other < inst)]
}

/// Any call but to an intrinsic might resume the coroutine once it has been saved.
fn has_call_between(function: &Function, code: &LiveCode, save: Inst, last: Inst) -> bool {
    let mut seen = FxHashSet::default();
    let mut pending = vec![(function[last].block, insts_before(function, last))];
    while let Some((block, insts)) = pending.pop() {
        let mut after_save = insts.iter().rev().take_while(|&&inst| inst != save);
        if after_save.any(|&inst| {
            function[inst].opcode.is_call()
                && (!function.callee(inst).is_some_and(|name| name.is_intrinsic())
                    || is_await_suspend(function, inst))
        }) {
            return true;
        }
        if block != function[save].block {
            let unseen = code.cfg.predecessors(block).iter().filter(|&&from| seen.insert(from));
            pending.extend(unseen.map(|&from| (from, code.insts_of(function, from))));
        }
    }
    false
}
