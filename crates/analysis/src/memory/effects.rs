//! What a call may read and write, from its attributes and from what LLVM knows of an intrinsic
//! whatever its declaration says.

use ir::{
    Access, AttributeKind, AttributePosition, Flags, Function, Inst, MemoryEffects, Module, Opcode,
};

const ANY: Access = Access::all();
const NONE: Access = Access::empty();

/// An upper bound on what `call` does to memory.
pub fn call_effects(module: &Module, function: &Function, call: Inst) -> MemoryEffects {
    let attributes = module.call_attributes(function, call, AttributePosition::Function);
    let mut bound =
        known_intrinsic(function, call).unwrap_or(MemoryEffects::ANY).narrowed_by(attributes);
    for bundle in function.bundles(call) {
        let access = match bundle.tag.as_str() {
            _ if function.calls(call, "llvm.assume") => NONE,
            "ptrauth" | "kcfi" | "convergencectrl" => NONE,
            "deopt" | "funclet" => Access::READ,
            _ => ANY,
        };
        bound.argument |= access;
        bound.inaccessible |= access;
        bound.other |= access;
    }
    bound
}

/// What the attributes of one argument let `call` do through it. [`call_effects`] bounds it too.
pub fn argument_access(module: &Module, function: &Function, call: Inst, index: usize) -> Access {
    if index == 1 && copies_memory(function, call) {
        return Access::READ;
    }
    let attributes = module.call_attributes(function, call, parameter(index));
    attributes.fold(ANY, |access, attribute| access & allowed_by(attribute.kind))
}

/// Whether `call` may keep or return the pointer that is its argument at `index`.
pub(super) fn captures(module: &Module, function: &Function, call: Inst, index: usize) -> bool {
    known_intrinsic(function, call).is_none_or(|known| known.argument.is_empty())
        && !module.call_attributes(function, call, parameter(index)).any(|it| it.forbids_capture())
}

/// Whether control is sure to get past `inst`, without unwinding, exiting or hanging.
pub(super) fn always_continues(module: &Module, function: &Function, inst: Inst) -> bool {
    let has = |kind| module.call_has(function, inst, kind);
    match function[inst].opcode {
        Opcode::Call => {
            known_intrinsic(function, inst).is_some()
                || has(AttributeKind::NoUnwind) && has(AttributeKind::WillReturn)
        }
        Opcode::Br | Opcode::Switch | Opcode::IndirectBr => true,
        Opcode::Invalid => false,
        opcode => !opcode.is_terminator() && !function[inst].flags.contains(Flags::VOLATILE),
    }
}

pub(super) fn copies_memory(function: &Function, call: Inst) -> bool {
    function.calls(call, "llvm.memcpy") || function.calls(call, "llvm.memmove")
}

fn parameter(index: usize) -> AttributePosition {
    AttributePosition::Parameter(index as u32)
}

fn allowed_by(kind: AttributeKind) -> Access {
    match kind {
        AttributeKind::ReadNone => NONE,
        AttributeKind::ReadOnly | AttributeKind::ByVal => Access::READ,
        AttributeKind::WriteOnly => Access::WRITE,
        _ => ANY,
    }
}

fn effects(argument: Access, inaccessible: Access, other: Access) -> MemoryEffects {
    MemoryEffects { argument, inaccessible, other }
}

/// Common intrinsics that always return. Those that access their arguments do not capture them.
fn known_intrinsic(function: &Function, call: Inst) -> Option<MemoryEffects> {
    let name = function.callee(call)?.as_str().strip_prefix("llvm.")?;
    Some(match name.split('.').next()? {
        "memcpy" | "memmove" | "lifetime" => effects(ANY, NONE, NONE),
        "memset" => effects(Access::WRITE, NONE, NONE),
        "assume" | "sideeffect" | "pseudoprobe" | "prefetch" => effects(NONE, ANY, NONE),
        "dbg" | "expect" | "donothing" | "objectsize" | "is" | "ptrmask" | "vector" | "vscale"
        | "abs" | "smax" | "smin" | "umax" | "umin" | "scmp" | "ucmp" | "bswap" | "bitreverse"
        | "ctpop" | "ctlz" | "cttz" | "fshl" | "fshr" | "sadd" | "uadd" | "ssub" | "usub"
        | "smul" | "umul" | "sshl" | "ushl" | "fabs" | "copysign" | "sqrt" | "fma" | "fmuladd"
        | "minnum" | "maxnum" | "minimum" | "maximum" | "floor" | "ceil" | "trunc" | "rint"
        | "nearbyint" | "round" | "roundeven" | "sin" | "cos" | "pow" | "powi" | "exp" | "exp2"
        | "log" | "log2" | "log10" => MemoryEffects::default(),
        _ => return None,
    })
}
