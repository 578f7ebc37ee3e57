//! What a call of an intrinsic may do, whatever its declaration says.

use crate::{Access, MemoryEffects};

/// An upper bound. Operand bundles and a `volatile` argument add to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effects {
    pub memory: MemoryEffects,
    /// It neither hangs nor stops the program.
    pub will_return: bool,
    pub no_return: bool,
    pub may_unwind: bool,
    /// It has no effect and no undefined behaviour, so it may run where it did not before.
    pub speculatable: bool,
    pub convergent: bool,
}

const NONE: Access = Access::empty();
const BOTH: Access = Access::all();

pub(super) const PURE: Effects = Effects { speculatable: true, ..NO_MEMORY };
pub(super) const NO_MEMORY: Effects = accessing(NONE, NONE, NONE);
pub(super) const ARGUMENTS: Effects = accessing(BOTH, NONE, NONE);
pub(super) const READS_ARGUMENTS: Effects = accessing(Access::READ, NONE, NONE);
pub(super) const WRITES_ARGUMENTS: Effects = accessing(Access::WRITE, NONE, NONE);
pub(super) const INACCESSIBLE: Effects = accessing(NONE, BOTH, NONE);
pub(super) const READS: Effects = accessing(Access::READ, Access::READ, Access::READ);
pub(super) const WRITES: Effects = accessing(Access::WRITE, Access::WRITE, Access::WRITE);
pub(super) const ANY: Effects = accessing(BOTH, BOTH, BOTH);

const fn accessing(argument: Access, inaccessible: Access, other: Access) -> Effects {
    Effects {
        memory: MemoryEffects { argument, inaccessible, other },
        will_return: true,
        no_return: false,
        may_unwind: false,
        speculatable: false,
        convergent: false,
    }
}

impl Effects {
    pub(super) const fn and_inaccessible(self) -> Self {
        Self { memory: MemoryEffects { inaccessible: BOTH, ..self.memory }, ..self }
    }

    pub(super) const fn maybe_returning(self) -> Self {
        Self { will_return: false, ..self }
    }

    pub(super) const fn never_returning(self) -> Self {
        Self { will_return: false, no_return: true, ..self }
    }

    pub(super) const fn unwinding(self) -> Self {
        Self { may_unwind: true, ..self }
    }

    pub(super) const fn converging(self) -> Self {
        Self { convergent: true, ..self }
    }
}
