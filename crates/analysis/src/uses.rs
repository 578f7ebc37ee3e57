use ir::{EntityRef, Function, Inst, Role, Value};

use crate::groups::Groups;

/// Where each value is an operand. Debug operands are no uses, and nor are parts of constants.
pub struct Uses(Groups<Use>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use {
    pub inst: Inst,
    /// The index among the instruction's operands.
    pub operand: usize,
}

impl Uses {
    pub fn compute(function: &Function) -> Self {
        let mut pairs = Vec::new();
        for inst in function.insts() {
            for (index, operand) in function.operands(inst).iter().enumerate() {
                if operand.role != Role::Debug {
                    pairs.push((operand.value.index(), Use { inst, operand: index }));
                }
            }
        }
        Self(Groups::new(function.values().len(), pairs.iter().copied()))
    }

    /// In the order of the layout.
    pub fn of(&self, value: Value) -> &[Use] {
        self.0.get(value.index())
    }
}
