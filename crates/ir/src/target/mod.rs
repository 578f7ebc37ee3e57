//! What a target triple says of sizes, for a module that has no data layout.

mod layouts;
#[cfg(test)]
mod tests;

use crate::DataLayout;

/// A triple, read by position as `opt` reads a module's: `arm-linux-gnueabi` names no system.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target<'a> {
    pub architecture: Architecture,
    pub big_endian: bool,
    /// The architecture as it is written, with its version.
    spelling: &'a str,
    system: &'a str,
    environment: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Architecture {
    AArch64,
    AArch64Ilp32,
    AmdGcn,
    Arc,
    Arm,
    Avr,
    Bpf,
    Csky,
    Dxil,
    Hexagon,
    Lanai,
    LoongArch32,
    LoongArch64,
    M68k,
    Mips32,
    Mips64,
    Msp430,
    Nvptx32,
    Nvptx64,
    PowerPc32,
    PowerPc64,
    R600,
    RiscV32,
    RiscV64,
    Sparc32,
    Sparc64,
    Spirv32,
    Spirv64,
    SystemZ,
    Ve,
    Wasm32,
    Wasm64,
    X86,
    X86_64,
    XCore,
    Xtensa,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum ObjectFormat {
    Coff,
    MachO,
    Other,
}

/// Each architecture with its little-endian and its big-endian spellings. A `*` stands for a
/// version, and the first row that fits counts.
const SPELLINGS: &[(Architecture, &str, &str)] = &[
    (Architecture::AArch64, "aarch64 arm64 arm64e arm64ec", "aarch64_be"),
    (Architecture::AArch64Ilp32, "aarch64_32 arm64_32", ""),
    (Architecture::AmdGcn, "amdgcn", ""),
    (Architecture::Arc, "arc", ""),
    (
        Architecture::Arm,
        "arm armv* thumb thumbv* xscale",
        "armeb armebv* armv*eb thumbeb thumbebv* thumbv*eb xscaleeb",
    ),
    (Architecture::Avr, "avr", ""),
    (Architecture::Bpf, "bpf bpfel bpf_le", "bpfeb bpf_be"),
    (Architecture::Csky, "csky", ""),
    (Architecture::Dxil, "dxil dxilv*", ""),
    (Architecture::Hexagon, "hexagon", ""),
    (Architecture::Lanai, "", "lanai"),
    (Architecture::LoongArch32, "loongarch32", ""),
    (Architecture::LoongArch64, "loongarch64", ""),
    (Architecture::M68k, "", "m68k"),
    (
        Architecture::Mips32,
        "mipsel mipsallegrexel mipsisa32r6el mipsr6el",
        "mips mipseb mipsallegrex mipsisa32r6 mipsr6",
    ),
    (
        Architecture::Mips64,
        "mips64el mipsn32el mipsisa64r6el mips64r6el mipsn32r6el",
        "mips64 mips64eb mipsn32 mipsisa64r6 mips64r6 mipsn32r6",
    ),
    (Architecture::Msp430, "msp430", ""),
    (Architecture::Nvptx32, "nvptx", ""),
    (Architecture::Nvptx64, "nvptx64", ""),
    (Architecture::PowerPc32, "powerpcle ppcle ppc32le", "powerpc powerpcspe ppc ppc32"),
    (Architecture::PowerPc64, "powerpc64le ppc64le", "powerpc64 ppc64 ppu"),
    (Architecture::R600, "r600", ""),
    (Architecture::RiscV32, "riscv32", "riscv32be"),
    (Architecture::RiscV64, "riscv64", "riscv64be"),
    (Architecture::Sparc32, "sparcel", "sparc"),
    (Architecture::Sparc64, "", "sparcv9 sparc64"),
    // Not `spir`, whose pointers have 32 bits in Clang and 64 in `opt`.
    (Architecture::Spirv32, "spirv32 spirv32v*", ""),
    (Architecture::Spirv64, "spir64 spirv spirv1.* spirv64 spirv64v*", ""),
    (Architecture::SystemZ, "", "s390x systemz"),
    (Architecture::Ve, "ve", ""),
    (Architecture::Wasm32, "wasm32", ""),
    (Architecture::Wasm64, "wasm64", ""),
    (Architecture::X86, "i386 i486 i586 i686 i786 i886 i986", ""),
    (Architecture::X86_64, "x86_64 x86_64h amd64", ""),
    (Architecture::XCore, "xcore", ""),
    (Architecture::Xtensa, "xtensa", ""),
];

const APPLE_SYSTEMS: &[&str] =
    &["darwin", "macos", "ios", "tvos", "watchos", "bridgeos", "driverkit", "xros", "visionos"];

impl<'a> Target<'a> {
    /// `None` if the architecture is not one of LLVM's.
    pub fn parse(triple: &'a str) -> Option<Self> {
        let mut parts = triple.splitn(4, '-');
        let [spelling, _vendor, system, environment] = [(); 4].map(|()| parts.next().unwrap_or(""));
        let is_among = |patterns: &str| {
            patterns.split_whitespace().any(|pattern| match pattern.split_once('*') {
                Some((start, end)) => spelling.starts_with(start) && spelling.ends_with(end),
                None => spelling == pattern,
            })
        };
        let mut rows = SPELLINGS.iter();
        let &(architecture, _, big) = rows.find(|row| is_among(row.1) || is_among(row.2))?;
        // By itself, a name with `n32` implies that environment.
        let environment = if triple == spelling && triple.starts_with("mipsn32") {
            "gnuabin32"
        } else {
            environment
        };
        Some(Self { architecture, big_endian: is_among(big), spelling, system, environment })
    }

    pub fn is_windows(self) -> bool {
        self.system_is(&["windows", "win32"])
    }

    pub fn is_apple(self) -> bool {
        self.system_is(APPLE_SYSTEMS)
    }

    /// The width of C's `int`.
    pub fn int_bits(self) -> u32 {
        if matches!(self.architecture, Architecture::Avr | Architecture::Msp430) { 16 } else { 32 }
    }

    /// The width of C's `long`. `None` where it depends on a host or a language.
    pub fn long_bits(self) -> Option<u32> {
        use Architecture::{AmdGcn, Dxil, Nvptx32, Nvptx64, R600, Spirv32, Spirv64};
        if matches!(self.architecture, AmdGcn | Dxil | Nvptx32 | Nvptx64 | R600 | Spirv32 | Spirv64)
        {
            return None;
        }
        // A triple without a vendor, such as `x86_64-windows-msvc`, is shifted by one part.
        let is_windows = self.is_windows() && !self.environment_is(&["cygnus"])
            || self.system_is(&["mingw", "msvc", "uefi"]);
        match self.system {
            _ if is_windows => Some(32),
            "gnu" => None,
            _ => Some(self.data_layout().pointer_bits(0).max(32)),
        }
    }

    /// Only sizes and alignments. Address spaces are left out, because how the text is read must
    /// not depend on the triple.
    pub fn data_layout(self) -> DataLayout {
        let (mut layout, errors) = DataLayout::parse(&self.specifications().join("-"));
        debug_assert!(errors.is_empty(), "{errors:?}");
        layout.big_endian = self.big_endian;
        layout
    }

    fn system_is(self, names: &[&str]) -> bool {
        names.iter().any(|name| self.system.starts_with(name))
    }

    fn environment_is(self, names: &[&str]) -> bool {
        names.iter().any(|name| self.environment.starts_with(name))
    }

    fn object_format(self) -> ObjectFormat {
        match self.environment {
            written if written.ends_with("macho") => ObjectFormat::MachO,
            written if written.ends_with("coff") => ObjectFormat::Coff,
            written if written.ends_with("elf") || self.big_endian => ObjectFormat::Other,
            _ if self.is_apple() => ObjectFormat::MachO,
            _ if self.is_windows() || self.system_is(&["uefi"]) => ObjectFormat::Coff,
            _ => ObjectFormat::Other,
        }
    }
}

/// The layout of a module that gives none: the language's defaults if the triple names no
/// architecture, and `None` if it names one that is not known.
pub(crate) fn implied_layout(triple: &str) -> Option<DataLayout> {
    match triple.split('-').next() {
        None | Some("" | "unknown") => Some(DataLayout::default()),
        Some(_) => Target::parse(triple).map(Target::data_layout),
    }
}
