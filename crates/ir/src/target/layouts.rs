//! The sizes and alignments of each target in LLVM 22, where they are not the defaults.

use super::{Architecture, ObjectFormat, Target};

const POINTER_32: &str = "p:32:32";
const WIDE_INTEGERS: &str = "i64:64-i128:128";
/// Small integers prefer a word of their own.
const PADDED_INTEGERS: &str = "i8:8:32-i16:16:32";
/// Microsoft's `__ptr32` and `__ptr64`.
const MIXED_POINTERS: &str = "p270:32:32-p271:32:32-p272:64:64";
const GPU_VECTORS: &str =
    "i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024";

impl Target<'_> {
    /// Parts of a data layout string. A later one overrides an earlier.
    pub(super) fn specifications(self) -> Vec<&'static str> {
        let when = |holds: bool, specification| if holds { specification } else { "e" };
        match self.architecture {
            Architecture::AArch64 | Architecture::AArch64Ilp32 => {
                let format = self.object_format();
                let is_narrow = match format {
                    ObjectFormat::MachO => self.architecture == Architecture::AArch64Ilp32,
                    ObjectFormat::Coff => false,
                    ObjectFormat::Other => self.environment_is(&["gnu_ilp32"]),
                };
                let padding = when(format == ObjectFormat::Other, PADDED_INTEGERS);
                vec![MIXED_POINTERS, WIDE_INTEGERS, padding, when(is_narrow, POINTER_32)]
            }
            Architecture::AmdGcn => vec![
                "p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32",
                "p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-ni:7:8:9",
                GPU_VECTORS,
            ],
            Architecture::Arc => vec![POINTER_32, PADDED_INTEGERS, "i1:8:32-i64:32-f64:32-a:0:32"],
            Architecture::Arm => vec![POINTER_32, "a:0:32", self.arm_alignments()],
            Architecture::Avr => vec!["p:16:8-i16:8-i32:8-i64:8-f32:8-f64:8-a:8"],
            Architecture::Bpf
            | Architecture::LoongArch64
            | Architecture::RiscV64
            | Architecture::Sparc64 => vec![WIDE_INTEGERS],
            Architecture::Csky => vec![POINTER_32, "i64:32-f64:32-v64:32-v128:32-a:0:32"],
            Architecture::Dxil => vec![POINTER_32, "i1:32-i64:64-v48:16-v96:32-v192:64"],
            Architecture::Hexagon => vec![POINTER_32, "i64:64-a:0"],
            Architecture::Lanai => vec![POINTER_32, "i64:64-a:0:32"],
            Architecture::LoongArch32 | Architecture::RiscV32 => vec![POINTER_32, "i64:64"],
            Architecture::M68k => vec!["p:32:16:32-i32:16:32-a:0:16"],
            Architecture::Mips32 | Architecture::Mips64 => {
                let is_n32 = self.environment_is(&["gnuabin32", "muslabin32"]);
                let is_64 = self.architecture == Architecture::Mips64;
                let integers = if is_64 || is_n32 { WIDE_INTEGERS } else { "i64:64" };
                vec![PADDED_INTEGERS, integers, when(!is_64 || is_n32, POINTER_32)]
            }
            Architecture::Msp430 => vec!["p:16:16-i32:16-i64:16-f32:16-f64:16-a:8"],
            Architecture::Nvptx32 => vec![POINTER_32, WIDE_INTEGERS, "i256:256"],
            Architecture::Nvptx64 => vec!["p6:32:32", WIDE_INTEGERS, "i256:256"],
            Architecture::PowerPc32 => {
                vec![POINTER_32, "i64:64", when(self.system_is(&["aix"]), "f64:32:64")]
            }
            Architecture::PowerPc64 => vec![
                WIDE_INTEGERS,
                when(self.system_is(&["aix"]), "f64:32:64"),
                when(self.system_is(&["lv2"]), POINTER_32),
            ],
            Architecture::R600 | Architecture::Spirv32 => vec![POINTER_32, GPU_VECTORS],
            Architecture::Sparc32 => vec![POINTER_32, WIDE_INTEGERS, "f128:64"],
            Architecture::Spirv64 => vec![GPU_VECTORS],
            Architecture::SystemZ => vec![
                "i1:8:16-i8:8:16-i64:64-f128:64-v128:64-a:8:16",
                when(self.system_is(&["zos"]), "p1:32:32"),
            ],
            Architecture::Ve => {
                vec!["i64:64-v128:64-v256:64-v512:64-v1024:64-v2048:64-v4096:64-v8192:64-v16384:64"]
            }
            Architecture::Wasm32 | Architecture::Wasm64 => vec![
                WIDE_INTEGERS,
                "p10:8:8-p20:8:8-ni:1:10:20",
                when(self.architecture == Architecture::Wasm32, POINTER_32),
                when(self.system_is(&["emscripten"]), "f128:64"),
            ],
            Architecture::X86 => vec![POINTER_32, MIXED_POINTERS, self.x86_alignments()],
            Architecture::X86_64 => vec![
                MIXED_POINTERS,
                WIDE_INTEGERS,
                "f80:128",
                when(self.environment_is(&["gnux32", "muslx32"]), POINTER_32),
            ],
            Architecture::XCore => {
                vec![POINTER_32, PADDED_INTEGERS, "i1:8:32-i64:32-f64:32-a:0:32"]
            }
            Architecture::Xtensa => vec![POINTER_32, PADDED_INTEGERS, "i64:64"],
        }
    }

    fn arm_alignments(self) -> &'static str {
        const AAPCS: &str = "i64:64-v128:64:128";
        const AAPCS16: &str = "i64:64";
        const APCS: &str = "f64:32:64-v64:32:64-v128:32:128";
        if self.object_format() != ObjectFormat::MachO {
            let is_eabi =
                self.environment.contains("eabi") || self.environment_is(&["android", "ohos"]);
            return if self.system_is(&["netbsd"]) && !is_eabi { APCS } else { AAPCS };
        }
        let is_microcontroller = self.spelling.ends_with('m') && self.spelling.contains('v')
            || self.spelling.contains("m.");
        let is_bare = matches!(self.system, "" | "unknown" | "none");
        match self.environment {
            _ if is_microcontroller || is_bare => AAPCS,
            "eabi" | "eabi-macho" => AAPCS,
            _ if self.spelling.ends_with("v7k") => AAPCS16,
            _ => APCS,
        }
    }

    fn x86_alignments(self) -> &'static str {
        let is_msvc = matches!(self.environment, "" | "coff" | "elf" | "macho")
            || self.environment_is(&["msvc"]);
        match self.is_windows() {
            true if is_msvc => "i64:64-i128:128-f80:128-a:0:32",
            true => "i64:64-i128:128-f80:32-a:0:32",
            false if self.is_apple() => "i128:128-f64:32:64-f80:128",
            false if self.system_is(&["elfiamcu"]) => "i64:32-f64:32-f128:32-a:0:32",
            false => "i128:128-f64:32:64-f80:32",
        }
    }
}
