//! What is known of a call without the signature of its intrinsic: the targets' own, and unknown ones.

use ir::{
    AttributeKind, AttributePosition, Call, Intrinsic, Name, Opcode, Releases, TypeKind, ValueKind,
};

use super::INTRINSIC;
use crate::verifier::fault::{Verdict, fail, require_since};
use crate::{FunctionContext, Sink};

/// RISC-V's vector operations that round, with how many arguments they take without and with a mask.
#[rustfmt::skip]
const ROUNDING: &[([usize; 2], &[&str])] = &[
    ([4, 6], &[
        "vfsqrt", "vfrec7", "vfcvt.xu.f.v", "vfcvt.x.f.v", "vfcvt.f.xu.v", "vfcvt.f.x.v", "vfwcvt.xu.f.v",
        "vfwcvt.x.f.v", "vfncvt.f.xu.w", "vfncvt.f.x.w", "vfncvt.xu.f.w", "vfncvt.x.f.w", "vfncvt.f.f.w",
    ]),
    ([5, 6], &["vfredosum", "vfredusum", "vfwredosum", "vfwredusum"]),
    ([5, 7], &[
        "vfadd", "vfsub", "vfrsub", "vfmul", "vfdiv", "vfrdiv", "vfwadd", "vfwadd.w", "vfwsub", "vfwsub.w",
        "vfwmul", "vaadd", "vaaddu", "vasub", "vasubu", "vsmul", "vssrl", "vssra", "vnclip", "vnclipu",
    ]),
    ([6, 7], &[
        "vfmacc", "vfnmacc", "vfmsac", "vfnmsac", "vfmadd", "vfnmadd", "vfmsub", "vfnmsub", "vfwmacc",
        "vfwnmacc", "vfwmsac", "vfwnmsac",
    ]),
];

pub(super) fn check(cx: &FunctionContext<'_>, call: Call<'_>, name: Name, sink: &mut Sink) {
    let (span, stem) = (call.callee().span, ir::without_mangled_types(name.as_str()));
    if Intrinsic::may_be_replaced(name.as_str()) {
        return;
    }
    let is_invoked = cx.function[call.inst].opcode == Opcode::Invoke;
    if is_invoked && let Some(last) = last_not_to_unwind(stem) {
        sink.report(INTRINSIC, span, format!("`@{name}` cannot unwind, so it cannot be invoked"))
            .until(last);
    } else if let Err(fault) = check_arguments(cx, call, name, stem) {
        fault.report(INTRINSIC, span, format_args!("`@{name}`"), sink);
    }
}

fn last_not_to_unwind(stem: &str) -> Option<u32> {
    match stem {
        "llvm.wasm.rethrow.in.catch" => None,
        "llvm.wasm.rethrow" => Some(11),
        "llvm.wasm.throw" => Some(20),
        _ if stem.starts_with("llvm.wasm.") || !Intrinsic::belongs_to_a_target(stem) => {
            Some(Releases::CURRENT)
        }
        _ => Some(Releases::NEWEST),
    }
}

fn check_arguments(cx: &FunctionContext<'_>, call: Call<'_>, name: Name, stem: &str) -> Verdict {
    let function = cx.function;
    let number = |index| function.as_unsigned(call.argument(index)?.value);
    if let Some((index, releases)) = Intrinsic::element_type_argument(name) {
        let position = AttributePosition::Parameter(index as u32);
        let is_typed = cx.module.has_attribute(
            function.attributes(call.inst),
            position,
            AttributeKind::ElementType,
        );
        return require_since(releases.first, is_typed, "needs `elementtype` on its address");
    }
    match stem {
        "llvm.aarch64.prefetch" => {
            let mut limits = (1..).zip([1, 3, 1, 1]);
            let fits = limits.all(|(index, most)| number(index).is_none_or(|it| it <= most));
            require_since(16, fits, "takes 0 to 3 for its cache level, and 0 or 1 for the rest")
        }
        _ if stem.starts_with("llvm.nvvm.setmaxnreg.") => {
            let fits = number(0).is_none_or(|it| it % 8 == 0 && (24..=256).contains(&it));
            require_since(18, fits, "takes a multiple of 8, from 24 to 256")
        }
        _ if let Some(operation) = stem.strip_prefix("llvm.amdgcn.") => {
            check_amdgpu(cx, call, operation)
        }
        _ if let Some(operation) = stem.strip_prefix("llvm.riscv.") => check_riscv(call, operation),
        _ => Ok(()),
    }
}

fn check_amdgpu(cx: &FunctionContext<'_>, call: Call<'_>, operation: &str) -> Verdict {
    let (function, convention) = (cx.function, cx.function.header.convention.keyword());
    let is_in_register = |list, index| {
        cx.module.has_attribute(list, AttributePosition::Parameter(index), AttributeKind::InReg)
    };
    // `None` for an argument that is no parameter.
    let is_scalar_parameter = |index| match *function.kind(call.argument(index)?.value) {
        ValueKind::Parameter(own) => Some(is_in_register(&function.header.attributes, own)),
        _ => None,
    };
    match operation {
        "cs.chain" => {
            require_since(
                17,
                convention.starts_with("amdgpu_cs") || convention == "amdgpu_gfx_whole_wave",
                "belongs in a compute shader",
            )?;
            let written = function.attributes(call.inst);
            let declared = call.callee_name().and_then(|it| cx.module.global(it));
            let is_scalar = is_in_register(written, 2)
                || declared.is_some_and(|it| is_in_register(&it.attributes, 2));
            require_since(
                18,
                is_scalar && !is_in_register(written, 3),
                "takes its scalars `inreg`, and its vectors not",
            )?;
            let rest = function[function[call.inst].block].insts.iter().copied();
            let next = rest.skip_while(|&it| it <= call.inst).find(|&it| !function.is_debug(it));
            let is_end = |next: ir::Inst| {
                matches!(function[next].opcode, Opcode::Unreachable | Opcode::Invalid)
                    || function
                        .callee(next)
                        .is_some_and(|it| it.as_str() == "llvm.amdgcn.unreachable")
            };
            require_since(21, next.is_none_or(is_end), "must be followed by `unreachable`")
        }
        "init.exec.from.input" => require_since(
            21,
            is_scalar_parameter(0) == Some(true),
            "takes a parameter that is `inreg`",
        ),
        "set.inactive.chain.arg" => {
            require_since(
                18,
                convention.starts_with("amdgpu_cs_chain"),
                "belongs in a chained shader",
            )?;
            require_since(
                18,
                is_scalar_parameter(1) == Some(false),
                "takes a parameter that is not `inreg` for the inactive lanes",
            )
        }
        "s.prefetch.data" => {
            let space = call.argument(0).and_then(|it| it.ty.address_space());
            require_since(
                20,
                !matches!(space, Some(2 | 3 | 5)),
                "works on global or constant memory",
            )
        }
        _ => Ok(()),
    }
}

/// The two changes of whole families that LLVM does not upgrade.
fn check_riscv(call: Call<'_>, operation: &str) -> Verdict {
    let (operation, is_masked) =
        operation.strip_suffix(".mask").map_or((operation, false), |it| (it, true));
    let fields = operation.strip_suffix("ff").unwrap_or(operation);
    let access = fields.strip_suffix(|last| ('2'..='8').contains(&last));
    if matches!(
        access,
        Some(
            "vlseg" | "vlsseg" | "vloxseg" | "vluxseg" | "vsseg" | "vssseg" | "vsoxseg" | "vsuxseg"
        )
    ) {
        let is_tuple =
            |it: ir::Operand| matches!(it.ty.kind(), TypeKind::Target { .. } | TypeKind::Unknown);
        return require_since(
            20,
            call.argument(0).is_some_and(is_tuple),
            "takes its vectors as one `target(\"riscv.vector.tuple\", …)`",
        );
    }
    let counts = ROUNDING.iter().find(|row| row.1.contains(&operation));
    match counts.map(|row| row.0[usize::from(is_masked)]) {
        Some(count) if call.arguments().len() < count => fail(
            17,
            format!("takes {count} arguments, with a rounding mode before the vector length"),
        ),
        _ => Ok(()),
    }
}
