use ir::{Function, Inst, Name, Opcode, Value};

/// The intrinsics that shape a coroutine or its frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intrinsic {
    Id(Abi),
    Alloc,
    Begin,
    Frame,
    Free,
    Size,
    Align,
    Save,
    /// Of any ABI.
    Suspend,
    /// Of any ABI.
    End,
    IsInRamp,
    AwaitSuspend {
        transfers: bool,
    },
    Resume,
    Destroy,
    Done,
    Promise,
    Noop,
    SubfunctionAddress,
    /// `llvm.coro.alloca.*`.
    DynamicAlloca,
    LifetimeStart,
    LifetimeEnd,
}

/// How a coroutine is split, as chosen by its `llvm.coro.id`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Abi {
    Switch,
    /// Also `retcon.once`.
    Retcon,
    Async,
}

impl Intrinsic {
    /// What `inst` calls.
    pub fn of(function: &Function, inst: Inst) -> Option<Self> {
        Self::named(function.callee(inst)?)
    }

    pub fn named(name: Name) -> Option<Self> {
        let mut words = name.as_str().strip_prefix("llvm.")?.split('.');
        Some(match (words.next()?, words.next()?, words.next()) {
            ("lifetime", "start", _) => Self::LifetimeStart,
            ("lifetime", "end", _) => Self::LifetimeEnd,
            ("coro", "id", None) => Self::Id(Abi::Switch),
            ("coro", "id", Some("retcon")) => Self::Id(Abi::Retcon),
            ("coro", "id", Some("async")) => Self::Id(Abi::Async),
            ("coro", "alloc", _) => Self::Alloc,
            ("coro", "begin", _) => Self::Begin,
            ("coro", "frame", _) => Self::Frame,
            ("coro", "free", _) => Self::Free,
            ("coro", "size", _) => Self::Size,
            ("coro", "align", _) => Self::Align,
            ("coro", "save", _) => Self::Save,
            ("coro", "suspend", _) => Self::Suspend,
            ("coro", "end", None | Some("async")) => Self::End,
            ("coro", "is_in_ramp", _) => Self::IsInRamp,
            ("coro", "await", _) => {
                Self::AwaitSuspend { transfers: words.next() == Some("handle") }
            }
            ("coro", "resume", _) => Self::Resume,
            ("coro", "destroy", _) => Self::Destroy,
            ("coro", "done", _) => Self::Done,
            ("coro", "promise", _) => Self::Promise,
            ("coro", "noop", _) => Self::Noop,
            ("coro", "subfn", _) => Self::SubfunctionAddress,
            ("coro", "alloca", _) => Self::DynamicAlloca,
            _ => return None,
        })
    }

    /// Whether the function mentions it, without a look at any instruction.
    pub fn is_mentioned_in(self, function: &Function) -> bool {
        function.mentioned_globals().any(|name| Self::named(name) == Some(self))
    }
}

/// A call's argument. Broken IR may lack it.
pub fn argument(function: &Function, call: Inst, index: usize) -> Option<Value> {
    function.arguments(call).get(index).map(|argument| argument.value)
}

/// Whether a call's argument is the constant `true`.
pub fn is_set(function: &Function, call: Inst, index: usize) -> bool {
    argument(function, call, index).and_then(|flag| function.as_unsigned(flag)) == Some(1)
}

/// Looks through instructions that change a pointer's type and not its address.
pub fn strip_pointer_casts(function: &Function, mut pointer: Value) -> Value {
    // Casts can form a cycle in unreachable code.
    for _ in 0..64 {
        let Some(inst) = function.as_inst(pointer) else { break };
        let Some((base, indices)) = function.operands(inst).split_first() else { break };
        let keeps_address = match function[inst].opcode {
            Opcode::BitCast | Opcode::AddrSpaceCast => true,
            Opcode::GetElementPtr => {
                indices.iter().all(|index| function.as_int(index.value) == Some(0))
            }
            _ => false,
        };
        if !keeps_address {
            break;
        }
        pointer = base.value;
    }
    pointer
}
