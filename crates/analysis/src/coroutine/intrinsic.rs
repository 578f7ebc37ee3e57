//! The groups of intrinsics that shape a coroutine, and their arguments.

use ir::{Function, Inst, Intrinsic, Opcode, Value};

/// How a coroutine is split, as chosen by its `llvm.coro.id`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Abi {
    Switch,
    /// Also `retcon.once`.
    Retcon,
    Async,
}

impl Abi {
    /// The one that `inst` chooses, if it is an `llvm.coro.id` of any kind.
    pub fn chosen_by(function: &Function, inst: Inst) -> Option<Self> {
        match function.intrinsic(inst)? {
            Intrinsic::CoroId => Some(Self::Switch),
            Intrinsic::CoroIdRetcon | Intrinsic::CoroIdRetconOnce => Some(Self::Retcon),
            Intrinsic::CoroIdAsync => Some(Self::Async),
            _ => None,
        }
    }
}

const BEGINS: [Intrinsic; 2] = [Intrinsic::CoroBegin, Intrinsic::CoroBeginCustomAbi];

/// Whether the function mentions an `llvm.coro.begin`, without a look at any instruction.
pub fn may_be_coroutine(function: &Function) -> bool {
    function.mentioned_intrinsics().any(|intrinsic| BEGINS.contains(&intrinsic))
}

pub fn is_begin(function: &Function, inst: Inst) -> bool {
    function.intrinsic(inst).is_some_and(|intrinsic| BEGINS.contains(&intrinsic))
}

/// Of any ABI.
pub fn is_end(function: &Function, inst: Inst) -> bool {
    matches!(function.intrinsic(inst), Some(Intrinsic::CoroEnd | Intrinsic::CoroEndAsync))
}

pub fn is_await_suspend(function: &Function, inst: Inst) -> bool {
    use Intrinsic::{CoroAwaitSuspendBool, CoroAwaitSuspendHandle, CoroAwaitSuspendVoid};
    matches!(
        function.intrinsic(inst),
        Some(CoroAwaitSuspendBool | CoroAwaitSuspendHandle | CoroAwaitSuspendVoid)
    )
}

/// One of `llvm.coro.alloca.*`.
pub fn is_dynamic_alloca(function: &Function, inst: Inst) -> bool {
    use Intrinsic::{CoroAllocaAlloc, CoroAllocaFree, CoroAllocaGet};
    matches!(function.intrinsic(inst), Some(CoroAllocaAlloc | CoroAllocaFree | CoroAllocaGet))
}

/// An intrinsic's argument, by its name in the table. Broken IR may lack it.
pub fn argument(function: &Function, call: Inst, name: &str) -> Option<Value> {
    Some(function.as_call(call)?.named_argument(name)?.value)
}

/// Whether an intrinsic's argument is the constant `true`.
pub fn is_set(function: &Function, call: Inst, name: &str) -> bool {
    argument(function, call, name).and_then(|flag| function.as_unsigned(flag)) == Some(1)
}

/// Looks through instructions that change a pointer's type and not its address.
pub fn strip_pointer_casts(function: &Function, mut pointer: Value) -> Value {
    // Casts can form a cycle in unreachable code.
    for _ in 0..64 {
        let Some(source) = same_address(function, pointer) else { break };
        pointer = source;
    }
    pointer
}

/// The source of a pointer's cast, or the base of a `getelementptr` of zeros.
pub fn same_address(function: &Function, pointer: Value) -> Option<Value> {
    let inst = function.as_inst(pointer)?;
    if let Some(gep) = function.as_gep(inst) {
        let is_zero = gep.indices().iter().all(|index| function.as_int(index.value) == Some(0));
        return is_zero.then(|| gep.base().value);
    }
    let is_same = matches!(function[inst].opcode, Opcode::BitCast | Opcode::AddrSpaceCast);
    Some(function.as_cast(inst).filter(|_| is_same)?.source().value)
}
