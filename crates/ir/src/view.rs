//! Typed views of common instructions, so that no caller counts operands.
//!
//! A statement that did not parse is [`Opcode::Invalid`], so a view always has its operands. Only
//! the arguments of a call may be too few for its callee.

use crate::{Block, Function, Inst, Intrinsic, Name, Opcode, Operand, Predicate, Signature, Type};

/// Declares a view, its constructor on [`Function`], and an accessor and a position for each
/// operand that it always has.
macro_rules! view {
    ($(#[$doc:meta])* $view:ident, $constructor:ident, $is_one:expr
        $(, $operand:ident = $position:ident $index:literal)*) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $view<'a> {
            pub(crate) function: &'a Function,
            pub inst: Inst,
        }

        impl Function {
            #[inline]
            pub fn $constructor(&self, inst: Inst) -> Option<$view<'_>> {
                let is_one: fn(Opcode) -> bool = $is_one;
                is_one(self[inst].opcode).then_some($view { function: self, inst })
            }
        }

        impl<'a> $view<'a> {
            $(
                /// The operand's position, for editing it or telling a use of it.
                pub const $position: usize = $index;

                #[inline]
                pub fn $operand(self) -> Operand {
                    self.operands()[$index]
                }
            )*

            #[inline]
            fn operands(self) -> &'a [Operand] {
                self.function.operands(self.inst)
            }
        }
    };
}

view!(
    /// `call`, `invoke` or `callbr`.
    Call, as_call, Opcode::is_call, callee = CALLEE 0
);
view!(Load, as_load, |it| it == Opcode::Load, pointer = POINTER 0);
view!(Store, as_store, |it| it == Opcode::Store, value = VALUE 0, pointer = POINTER 1);
view!(
    CmpXchg, as_cmpxchg, |it| it == Opcode::CmpXchg,
    pointer = POINTER 0, expected = EXPECTED 1, replacement = REPLACEMENT 2
);
view!(
    AtomicRmw, as_atomic_rmw, |it| it == Opcode::AtomicRmw, pointer = POINTER 0, value = VALUE 1
);
view!(Alloca, as_alloca, |it| it == Opcode::Alloca);
view!(Gep, as_gep, |it| it == Opcode::GetElementPtr, base = BASE 0);
view!(Return, as_return, |it| it == Opcode::Ret);
view!(Branch, as_branch, |it| it == Opcode::Br);
view!(Switch, as_switch, |it| it == Opcode::Switch, value = VALUE 0, default = DEFAULT 1);
view!(
    Select, as_select, |it| it == Opcode::Select,
    condition = CONDITION 0, if_true = IF_TRUE 1, if_false = IF_FALSE 2
);
view!(
    /// An integer or floating-point operation on two operands.
    Binary, as_binary, |it| it.is_int_binary() || it.is_float_binary(),
    left = LEFT 0, right = RIGHT 1
);
view!(
    /// `icmp` or `fcmp`.
    Compare, as_compare, |it| matches!(it, Opcode::ICmp | Opcode::FCmp),
    left = LEFT 0, right = RIGHT 1
);
view!(Cast, as_cast, Opcode::is_cast, source = SOURCE 0);

impl<'a> Call<'a> {
    /// The global that is called, even behind a constant cast.
    pub fn callee_name(self) -> Option<Name> {
        self.function.callee(self.inst)
    }

    pub fn intrinsic(self) -> Option<Intrinsic> {
        self.function.intrinsic(self.inst)
    }

    /// The type that the call gives its callee. `None` if it is broken.
    pub fn signature(self) -> Option<Signature<'static>> {
        self.function[self.inst].subject_type.signature()
    }

    pub fn arguments(self) -> &'a [Operand] {
        self.function.arguments(self.inst)
    }

    pub fn argument(self, index: usize) -> Option<Operand> {
        self.arguments().get(index).copied()
    }

    /// Which argument the operand at `position` is.
    pub fn argument_index(self, position: usize) -> Option<usize> {
        position.checked_sub(1).filter(|&index| index < self.arguments().len())
    }

    /// The normal and the unwind label of an `invoke`.
    pub fn destinations(self) -> Option<(Operand, Operand)> {
        match (self.function[self.inst].opcode, self.operands()) {
            (Opcode::Invoke, &[.., normal, unwind]) => Some((normal, unwind)),
            _ => None,
        }
    }
}

impl Alloca<'_> {
    pub fn allocated_type(self) -> Type {
        self.function[self.inst].subject_type
    }

    /// `None` if it is not written, which means one.
    pub fn count(self) -> Option<Operand> {
        self.operands().first().copied()
    }
}

impl<'a> Gep<'a> {
    pub fn source_type(self) -> Type {
        self.function[self.inst].subject_type
    }

    pub fn indices(self) -> &'a [Operand] {
        &self.operands()[1..]
    }
}

impl Return<'_> {
    pub fn value(self) -> Option<Operand> {
        self.operands().first().copied()
    }
}

impl Branch<'_> {
    /// The position of a conditional branch's condition.
    pub const CONDITION: usize = 0;

    /// `None` if the branch is unconditional.
    pub fn condition(self) -> Option<Operand> {
        match *self.operands() {
            [condition, _, _] => Some(condition),
            _ => None,
        }
    }

    /// Where control goes when the condition has this value. `None` if the label names no block.
    pub fn target(self, condition: bool) -> Option<Block> {
        let label = match *self.operands() {
            [_, if_true, _] if condition => if_true,
            [.., last] => last,
            [] => return None,
        };
        self.function.as_block(label.value)
    }
}

impl<'a> Switch<'a> {
    /// Each constant with its label.
    pub fn cases(self) -> impl ExactSizeIterator<Item = (Operand, Operand)> + Clone + 'a {
        self.operands()[2..].chunks_exact(2).map(|case| (case[0], case[1]))
    }
}

impl Compare<'_> {
    pub fn predicate(self) -> Predicate {
        self.function[self.inst].predicate.expect("a comparison that parsed has a predicate")
    }
}

impl Function {
    /// The address of a `load`, `store`, `cmpxchg` or `atomicrmw`.
    pub fn accessed_pointer(&self, inst: Inst) -> Option<Operand> {
        let position = match self[inst].opcode {
            Opcode::Load => Load::POINTER,
            Opcode::Store => Store::POINTER,
            Opcode::CmpXchg => CmpXchg::POINTER,
            Opcode::AtomicRmw => AtomicRmw::POINTER,
            _ => return None,
        };
        Some(self.operands(inst)[position])
    }
}
