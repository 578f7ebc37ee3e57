//! Mistakes that are typical of front ends: valid IR that is sure to misbehave.
//!
//! One walk over the instructions serves all of these rules. Each must cost next to nothing for an
//! instruction that is right, so analyses are asked for only once something looks wrong.

pub(crate) mod alloca_in_loop;
pub(crate) mod call_mismatch;
pub(crate) mod debug_info;
pub(crate) mod format;
pub(crate) mod library_prototype;
mod pointers;
pub(crate) mod undefined;

use ir::{Opcode, Prototype};

use self::alloca_in_loop::Cycles;
use self::debug_info::Scopes;
use self::undefined::Undefined;
use crate::lints::unstructured_cfg::is_for_gpu;
use crate::{Diagnostic, FunctionContext, Sink};

/// Whether a right pass can bring about diagnostics with this code. Inlining, folding and cloning
/// make plain, or repeat, what was wrong before.
pub fn is_exposed_by_passes(code: &str) -> bool {
    [undefined::RULE, call_mismatch::RULE, format::RULE, alloca_in_loop::RULE]
        .iter()
        .any(|it| it.code == code)
}

pub(crate) fn check(cx: &FunctionContext<'_>, sink: &mut Sink) {
    // What a broken function does is anyone's guess.
    if !cx.item.parsed.errors.is_empty() || sink.0.iter().any(Diagnostic::is_error) {
        return;
    }
    let function = cx.function;
    let (mut undefined, mut scopes) = (Undefined::new(cx), Scopes::new(cx));
    let cycles = Cycles::new(cx);
    for inst in function.insts() {
        undefined.check(inst, sink);
        if let Some(scopes) = &mut scopes {
            scopes.check(inst, sink);
        }
        if function[inst].opcode == Opcode::Alloca {
            cycles.check(inst, sink);
        } else if let Some(name) = function.callee(inst).filter(|name| !name.is_intrinsic())
            && let Some(callee) = cx.module.global(name)
        {
            call_mismatch::check(cx, inst, callee, sink);
            if library_prototype::is_from_library(cx.module, callee)
                && let Some(prototype) = Prototype::of(name.as_str())
                && !is_for_gpu(cx.module, &function.header)
            {
                undefined.check_strings(inst, &prototype, sink);
                format::check(cx, inst, &prototype, sink);
            }
        }
    }
    undefined.finish(sink);
}
