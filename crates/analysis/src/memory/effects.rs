//! What a call may read and write, from its attributes and from what LLVM knows of an intrinsic
//! whatever its declaration says.

use ir::{
    Access, AttributeKind, AttributePosition, Flags, Function, Inst, Intrinsic, MemoryEffects,
    Module, Opcode, Parameter, Type,
};

const ANY: Access = Access::all();
const NONE: Access = Access::empty();

/// An upper bound on what `call` does to memory.
pub fn call_effects(module: &Module, function: &Function, call: Inst) -> MemoryEffects {
    let attributes = module.call_attributes(function, call, AttributePosition::Function);
    let known = function.intrinsic(call).map(|intrinsic| intrinsic.effects().memory);
    let mut bound = known.unwrap_or(MemoryEffects::ANY).narrowed_by(attributes);
    for bundle in function.bundles(call) {
        let access = match bundle.tag.as_str() {
            _ if function.intrinsic(call) == Some(Intrinsic::Assume) => NONE,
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
    let known = known_parameter(module, function, call, index).map_or(ANY, |it| it.access);
    let attributes = module.call_attributes(function, call, parameter(index));
    attributes.fold(known, |access, attribute| access & allowed_by(attribute.kind))
}

/// Whether `call` may keep or return the pointer that is its argument at `index`.
pub(super) fn captures(module: &Module, function: &Function, call: Inst, index: usize) -> bool {
    // It is `nocapture` to LLVM, yet its result points into the same frame.
    function.intrinsic(call) == Some(Intrinsic::CoroPromise)
        || !known_parameter(module, function, call, index).is_some_and(|known| known.nocapture)
            && !module
                .call_attributes(function, call, parameter(index))
                .any(|it| it.forbids_capture())
}

/// Whether control is sure to get past `inst`, without unwinding, exiting or hanging.
pub(super) fn always_continues(module: &Module, function: &Function, inst: Inst) -> bool {
    let has = |kind| module.call_has(function, inst, kind);
    match function[inst].opcode {
        Opcode::Call => {
            function
                .intrinsic(inst)
                .map(Intrinsic::effects)
                .is_some_and(|it| it.will_return && !it.may_unwind)
                || has(AttributeKind::NoUnwind) && has(AttributeKind::WillReturn)
        }
        Opcode::Br | Opcode::Switch | Opcode::IndirectBr => true,
        Opcode::Invalid => false,
        opcode => !opcode.is_terminator() && !function[inst].flags.contains(Flags::VOLATILE),
    }
}

/// The byte that `inst` fills memory with, if it is a `memset` of a constant.
pub fn constant_fill(function: &Function, inst: Inst) -> Option<u8> {
    let [_, byte, ..] = function.arguments(inst) else { return None };
    let is_memset = function.intrinsic(inst)?.is_memory_set() && byte.ty == Type::I8;
    function.as_int(byte.value).filter(|_| is_memset).map(|byte| byte as u8)
}

/// Whether `inst` is a suspend point of any ABI.
pub fn is_suspend(function: &Function, inst: Inst) -> bool {
    function.intrinsic(inst).is_some_and(suspends)
}

/// Whether the caller may run before the function has finished.
pub fn may_suspend(function: &Function) -> bool {
    function.mentioned_intrinsics().any(suspends)
}

fn suspends(intrinsic: Intrinsic) -> bool {
    use Intrinsic::{CoroSuspend, CoroSuspendAsync, CoroSuspendRetcon};
    matches!(intrinsic, CoroSuspend | CoroSuspendAsync | CoroSuspendRetcon)
}

fn known_parameter(
    module: &Module,
    function: &Function,
    call: Inst,
    index: usize,
) -> Option<&'static Parameter> {
    let call = function.as_call(call)?;
    call.intrinsic()?.form_of(module, call.signature()?)?.parameters.get(index)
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
