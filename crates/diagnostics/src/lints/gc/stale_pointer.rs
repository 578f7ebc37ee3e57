use analysis::{StaleUse, has_statepoint_strategy, relocated_pointer, stale_uses};
use ir::{Opcode, Value};

use crate::{Edit, Fix, FunctionContext, Sink};

rule! {
    /// A GC pointer is used after a statepoint, where the collector may have moved its object.
    /// List the pointer in the statepoint's `"gc-live"` bundle and use its `gc.relocate` instead.
    /// As in LLVM's `verify<safepoint-ir>`, a stale pointer may still be offset, cast or merged,
    /// which gives another stale pointer, and compared with `null` or another stale pointer.
    ///
    /// ```llvm
    /// declare void @pause()
    /// define i8 @f(ptr addrspace(1) %object) gc "statepoint-example" {
    ///   %token = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
    ///       i64 0, i32 0, ptr elementtype(void ()) @pause, i32 0, i32 0, i32 0, i32 0)
    ///   %byte = load i8, ptr addrspace(1) %object
    ///   ret i8 %byte
    /// }
    /// ```
    pub(crate) const RULE = warning("stale-gc-pointer");
}

pub(crate) fn check(cx: &FunctionContext<'_>, sink: &mut Sink) {
    let function = cx.function;
    if !has_statepoint_strategy(function) {
        return;
    }
    for stale @ StaleUse { used, statepoint, pointer } in stale_uses(cx.module, function, cx.cfg())
    {
        // A broken statement only mentions its operands.
        if function[used.inst].opcode == Opcode::Invalid {
            continue;
        }
        let operand = function.operands(used.inst)[used.operand];
        let (name, origin) = (function.local(operand.value), function.local(pointer));
        let message = if operand.value == pointer {
            format!("`{name}` is used after a statepoint without being relocated")
        } else {
            format!("`{name}` comes from `{origin}`, which was not relocated after a statepoint")
        };
        let diagnostic = sink.report(RULE, operand.span, message);
        diagnostic.related(function[statepoint].opcode_span, "the collector may move it here");
        if let Some(copy) = relocated_copy(cx, stale).filter(|_| operand.value == pointer) {
            let name = function.local(copy).to_string();
            diagnostic.related(cx.definition_span(copy), "this is its relocated copy");
            diagnostic
                .fix(Fix::guess(format!("Use `{name}`"), vec![Edit::new(operand.span, name)]));
        }
    }
}

/// A relocation by the statepoint that can take the pointer's place.
fn relocated_copy(cx: &FunctionContext<'_>, stale: StaleUse) -> Option<Value> {
    let (function, user) = (cx.function, stale.used.inst);
    let users = cx.uses().of(function[stale.statepoint].result?).iter();
    let relocate = users.map(|used| used.inst).find(|&inst| {
        let (from, to) = (function[inst].block, function[user].block);
        relocated_pointer(function, inst) == Some(stale.pointer)
            && function[inst].ty == function.type_of(stale.pointer)
            && if from == to { inst < user } else { cx.dominators().dominates(from, to) }
    });
    function[relocate?].result
}
