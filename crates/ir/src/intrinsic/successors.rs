//! What took over from typed pointers and from the debug intrinsics.

use crate::release::since;
use crate::{DebugRecordKind, Intrinsic, Name, Releases};

/// Targets' exclusive loads and stores, with the position of their address.
const EXCLUSIVE_ACCESSES: &[(&str, usize)] = &[
    ("llvm.aarch64.ldaxr", 0),
    ("llvm.aarch64.ldxr", 0),
    ("llvm.aarch64.stlxr", 1),
    ("llvm.aarch64.stxr", 1),
    ("llvm.arm.ldaex", 0),
    ("llvm.arm.ldrex", 0),
    ("llvm.arm.stlex", 1),
    ("llvm.arm.strex", 1),
];

impl Intrinsic {
    /// The argument that needs `elementtype` in a call of `name`, and in which releases.
    pub fn element_type_argument(name: Name) -> Option<(usize, Releases)> {
        let position = |it: Self, parameter| it.forms()[0].position(parameter);
        match name.intrinsic() {
            Some(it @ Self::GcStatepoint) => Some((position(it, "callee")?, since(15))),
            Some(it @ (Self::PreserveArrayAccessIndex | Self::PreserveStructAccessIndex)) => {
                Some((position(it, "base")?, since(13)))
            }
            None if name.is_intrinsic() => {
                let stem = crate::without_mangled_types(name.as_str());
                EXCLUSIVE_ACCESSES.iter().find(|it| it.0 == stem).map(|it| (it.1, since(15)))
            }
            _ => None,
        }
    }

    /// The record that says the same as a call of this.
    pub fn debug_record(self) -> Option<DebugRecordKind> {
        match self {
            Self::DbgValue => Some(DebugRecordKind::Value),
            Self::DbgDeclare => Some(DebugRecordKind::Declare),
            Self::DbgAssign => Some(DebugRecordKind::Assign),
            Self::DbgLabel => Some(DebugRecordKind::Label),
            _ => None,
        }
    }
}
