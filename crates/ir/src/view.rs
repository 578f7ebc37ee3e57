//! Typed views of common instructions, so that no caller counts operands.
//!
//! A statement that did not parse is [`Opcode::Invalid`], so a view always has its operands. Only
//! the arguments of a call may be too few for its callee.

use crate::{
    Block, Function, Incoming, Inst, Intrinsic, Name, Opcode, Operand, Predicate, Signature, Type,
};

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
view!(Freeze, as_freeze, |it| it == Opcode::Freeze, source = SOURCE 0);
view!(ExtractValue, as_extract_value, |it| it == Opcode::ExtractValue, aggregate = AGGREGATE 0);
view!(
    InsertValue, as_insert_value, |it| it == Opcode::InsertValue,
    aggregate = AGGREGATE 0, element = ELEMENT 1
);
view!(
    /// `catchswitch`, `catchpad` or `cleanuppad`.
    Pad, as_pad, |it| matches!(it, Opcode::CatchSwitch | Opcode::CatchPad | Opcode::CleanupPad),
    parent = PARENT 0
);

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

    /// The argument of an intrinsic for the parameter that has this name in the table.
    pub fn named_argument(self, name: &str) -> Option<Operand> {
        Some(self.operands()[self.position_of(name)?])
    }

    /// The position of [`Self::named_argument`] among the operands.
    pub fn position_of(self, name: &str) -> Option<usize> {
        let count = self.arguments().len();
        let mut forms = self.intrinsic()?.forms().iter();
        let form = forms.clone().find(|it| it.parameters.len() == count).or(forms.next())?;
        form.position(name).filter(|&index| index < count).map(|index| index + 1)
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
    /// The positions of a conditional branch's operands.
    pub const CONDITION: usize = 0;
    pub const IF_TRUE: usize = 1;
    pub const IF_FALSE: usize = 2;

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

    /// The constant for the label at `position`. `None` for the default.
    pub fn case_of(self, position: usize) -> Option<Operand> {
        (position > Self::DEFAULT).then(|| self.operands()[position - 1])
    }
}

impl Incoming {
    /// The position among a `phi`'s operands of the value of the entry at `index`.
    pub fn value_position(index: usize) -> usize {
        2 * index
    }
}

impl Compare<'_> {
    pub fn predicate(self) -> Predicate {
        self.function[self.inst].predicate.expect("a comparison that parsed has a predicate")
    }
}

impl Function {
    /// The entry of a `phi` at `index`.
    pub fn incoming_at(&self, phi: Inst, index: usize) -> Incoming {
        let entry = &self.operands(phi)[Incoming::value_position(index)..];
        Incoming { value: entry[0], label: entry[1], block: self.as_block(entry[1].value) }
    }

    /// What a conditional `br` or a `switch` decides by.
    pub fn condition(&self, terminator: Inst) -> Option<Operand> {
        match self.as_switch(terminator) {
            Some(switch) => Some(switch.value()),
            None => self.as_branch(terminator)?.condition(),
        }
    }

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
