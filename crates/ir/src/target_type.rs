//! What LLVM knows of the types that are written `target("name", …)`.

use crate::release::{between, since};
use crate::{Releases, Type, TypeKind};

/// Each range is the releases in which the type has that property.
#[derive(Clone, Copy)]
pub struct TargetType {
    pub sized: Releases,
    /// It can be allocated on the stack, or passed `byval`.
    pub local: Releases,
    pub global: Releases,
    /// It has a `zeroinitializer`.
    pub zero: Releases,
    /// It can be the element of a vector.
    pub lane: Releases,
    /// Like a `token`, it passes through no `phi`, and only intrinsics take or give it.
    pub token: Releases,
    /// How many types and integers it takes, where LLVM checks that.
    pub parameters: Option<(usize, usize)>,
}

const NEVER: Releases = between(1, 0);

impl TargetType {
    const UNKNOWN: Self = Self {
        sized: NEVER,
        local: NEVER,
        global: NEVER,
        zero: NEVER,
        lane: NEVER,
        token: NEVER,
        parameters: None,
    };

    const fn in_memory(releases: Releases) -> Self {
        Self { sized: releases, local: releases, global: releases, ..Self::UNKNOWN }
    }

    /// `None` unless `ty` is a target's type.
    pub fn of(ty: Type) -> Option<Self> {
        let TypeKind::Target { name, .. } = ty.kind() else { return None };
        let spirv = Self { zero: since(16), ..Self::in_memory(since(16)) };
        let on_stack = |first| Self { global: NEVER, ..Self::in_memory(since(first)) };
        Some(match name.as_str() {
            "spirv.Image" => Self { zero: between(16, 17), ..spirv },
            "spirv.SignedImage" | "spirv.Type" => Self { zero: between(16, 20), ..spirv },
            "spirv.IntegralConstant" | "spirv.Literal" => {
                Self { zero: between(16, 20), ..Self::in_memory(between(16, 20)) }
            }
            "spirv.Padding" => Self { zero: between(16, 21), local: between(16, 21), ..spirv },
            name if name.starts_with("spirv.") => spirv,
            "dx.Padding" => Self { local: between(20, 21), ..Self::in_memory(since(20)) },
            name if name.starts_with("dx.") => {
                Self { token: between(22, 22), ..Self::in_memory(since(20)) }
            }
            "aarch64.svcount" => Self { zero: since(18), parameters: Some((0, 0)), ..on_stack(17) },
            "riscv.vector.tuple" => {
                Self { zero: since(20), parameters: Some((1, 1)), ..on_stack(20) }
            }
            "amdgcn.named.barrier" => {
                Self { local: NEVER, parameters: Some((0, 1)), ..Self::in_memory(since(20)) }
            }
            "llvm.test.vectorelement" => Self { lane: since(21), ..on_stack(21) },
            _ => Self::UNKNOWN,
        })
    }
}
