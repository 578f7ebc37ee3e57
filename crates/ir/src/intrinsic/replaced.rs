//! The targets' intrinsics whose calls LLVM replaces as it reads them.

use crate::Intrinsic;

/// A namespace, and how the names in it start. A start may cover a few that are still there.
#[rustfmt::skip]
const REPLACED: &[(&str, &[&str])] = &[
    ("llvm.aarch64.", &["neon.bf"]),
    ("llvm.amdgcn.", &["atomic.", "ds.f", "flat.atomic.f", "global.atomic.f", "ldexp."]),
    ("llvm.arm.", &["neon.bf"]),
    ("llvm.nvvm.", &[
        "abs.", "atomic.load.", "bar.sync", "barrier", "bitcast.", "brev", "clz.", "fabs.", "h2f",
        "ldg.global.", "max.", "min.", "popc.", "ptr.", "rotate.", "swap.",
    ]),
    ("llvm.x86.", &[
        "addcarry", "avx512.mask", "avx512.k", "fma.", "fma4.", "rdtscp", "subborrow", "vcvtph2ps.",
    ]),
];

/// The operations that x86 has lost to plain instructions, in any of its instruction sets.
#[rustfmt::skip]
const REPLACED_ON_X86: &[&str] = &[
    "add.s", "blend.p", "blendp", "broadcastm", "cmp.p", "crc32.64.8", "cvt.ps2", "cvtb2", "cvtd2",
    "cvtdq2", "cvtmask", "cvtps2pd", "cvtq2", "cvtsi", "cvtss2sd", "cvtusi", "cvtw2", "div.s", "dp",
    "insertps", "movnt", "mpsadbw", "mul.s", "pabs.", "padds.", "paddus.", "pblendd", "pblendw",
    "pbroadcast", "pcmpeq.", "pcmpgt.", "pmax", "pmin", "pmovsx", "pmovzx", "pmul.dq", "pmuldq",
    "pmulu.dq", "prol", "pror", "pshuf.d", "pshufh", "pshufl", "psll.dq", "psrl.dq", "psubs.",
    "psubus.", "ptest", "sqrt.", "store", "sub.s", "vbroadcast", "vextract", "vfrcz", "vinsert",
    "vpcmov", "vpcom", "vpdp", "vperm2", "vpermil.", "vpermil2", "vprot", "vpshld", "vpshrd",
];

impl Intrinsic {
    /// Whether `name` may be a target's intrinsic that LLVM reads as an instruction or as a call of
    /// another, so that the signature and attributes of a call no longer count.
    pub fn may_be_replaced(name: &str) -> bool {
        let starts = |name: &str, starts: &[&str]| starts.iter().any(|it| name.starts_with(it));
        let in_x86_set = name.strip_prefix("llvm.x86.").and_then(|rest| rest.split_once('.'));
        in_x86_set.is_some_and(|(_, operation)| starts(operation, REPLACED_ON_X86))
            || REPLACED.iter().any(|(namespace, names)| {
                name.strip_prefix(namespace).is_some_and(|rest| starts(rest, names))
            })
    }
}
