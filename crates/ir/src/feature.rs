//! What only some releases of LLVM read.
//!
//! The ranges are those of each release's default options. Releases before 9 are told apart only
//! for what 9 no longer reads.

use std::fmt;

use crate::release::{ALWAYS, between, since, until};
use crate::{AttributeKind, Flags, MetadataKind, Opcode, Releases, RmwOperation, TargetType, Type};

macro_rules! features {
    ($($variant:ident = $name:literal, $releases:expr, $instead:literal;)*) => {
        /// A piece of syntax that some releases may not read. It prints as a noun phrase.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Feature {
            $(#[doc = $name] $variant,)*
            Attribute(AttributeKind),
            /// A calling convention's keyword.
            Convention(&'static str),
            /// Such as `DW_OP_LLVM_arg`. See [`Feature::dwarf_name`].
                DwarfName(&'static str),
                Expression(Opcode),
            Field(MetadataKind, &'static str),
            Flag(Opcode, Flags),
            Instruction(Opcode),
            Node(MetadataKind),
            RmwOperation(RmwOperation),
                /// A vector of a target's type.
                TargetLane(Type),
                /// The `zeroinitializer` of a target's type.
                TargetZero(Type),
            }

        impl Feature {
            #[inline]
            pub fn releases(self) -> Releases {
                match self {
                    $(Self::$variant => $releases,)*
                    Self::Attribute(kind) => kind.releases(),
                    Self::Convention(keyword) => of_convention(keyword),
                    Self::DwarfName(name) => dated_dwarf_name(name).map_or(ALWAYS, |it| it.1),
                    Self::Expression(opcode) => of_expression(opcode),
                    Self::Field(kind, name) => of_field(kind, name),
                    Self::Flag(opcode, flag) => of_flag(opcode, flag),
                    Self::Instruction(opcode) => of_instruction(opcode),
                    Self::Node(kind) => of_node(kind),
                    Self::RmwOperation(operation) => of_rmw_operation(operation),
                    Self::TargetLane(ty) => TargetType::of(ty).map_or(ALWAYS, |it| it.lane),
                    Self::TargetZero(ty) => TargetType::of(ty).map_or(ALWAYS, |it| it.zero),
                }
            }

            /// What to do for the other releases. Empty if they have nothing like it.
            pub fn instead(self) -> &'static str {
                match self {
                    $(Self::$variant => $instead,)*
                    Self::Attribute(AttributeKind::Captures) => "write `nocapture` for `captures(none)`, or leave it out",
                    Self::Attribute(AttributeKind::Memory) => "write `readnone`, `readonly`, `argmemonly` or their kin",
                    Self::Attribute(AttributeKind::PresplitCoroutine) => "write `\"coroutine.presplit\"=\"0\"`",
                    Self::Attribute(_) | Self::Field(..) | Self::Flag(..) => "leave it out",
                    Self::Convention(_) | Self::Node(_) | Self::Instruction(Opcode::Freeze) => "",
                    Self::DwarfName(_) => "write another, or its number",
                    Self::Expression(_) => "write its value, or compute it with an instruction",
                    Self::Instruction(_) => "write `ptrtoint`",
                    Self::RmwOperation(_) => "write a loop around `cmpxchg`",
                    Self::TargetLane(_) => "write an array",
                    Self::TargetZero(_) => "write `poison`",
                }
            }
        }

        impl fmt::Display for Feature {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match *self {
                    $(Self::$variant => f.write_str($name),)*
                    Self::Attribute(kind) => write!(f, "the attribute `{kind}`"),
                    Self::Convention(keyword) => write!(f, "the convention `{keyword}`"),
                    Self::DwarfName(name) => write!(f, "`{name}`"),
                    Self::Expression(opcode) => write!(f, "`{opcode}` as a constant expression"),
                    Self::Field(kind, name) => write!(f, "the field `{name}` of `!{kind}`"),
                    Self::Flag(opcode, flag) => write!(f, "`{opcode}{flag}`"),
                    Self::Instruction(opcode) => write!(f, "`{opcode}`"),
                    Self::Node(kind) => write!(f, "`!{kind}`"),
                    Self::RmwOperation(operation) => write!(f, "`atomicrmw {operation}`"),
                    Self::TargetLane(ty) => write!(f, "a vector of `{ty}`"),
                    Self::TargetZero(ty) => write!(f, "a `zeroinitializer` of `{ty}`"),
                }
            }
        }
    };
}

features! {
    // Types
    OpaquePointers = "`ptr`", since(15), "write a typed pointer, such as `i8*`";
    MixedPointers = "`ptr` after a typed pointer", since(16), "write all pointers in one way";
    BFloat = "`bfloat`", since(11), "";
    X86Amx = "`x86_amx`", since(12), "";
    X86Mmx = "`x86_mmx`", until(19), "write `<1 x i64>`";
    TargetType = "`target(…)`", since(16), "";
    TargetParameters = "a target's type with other parameters than its own", until(19), "";
    ByteType = "a byte type", since(23), "write an integer type";
    HugeInteger = "an integer of over 2^23 bits", until(13), "";
    ScalableField = "a scalable vector in a struct", since(12), "";
    ScalableElement = "a scalable vector in an array", since(18), "";
    LabelParameter = "a parameter of type `label`", until(20), "";
    SymbolicAddressSpace = "an address space by name", since(16), "write its number";
    // Constants
    Poison = "`poison`", since(12), "write `undef`";
    Splat = "`splat`", since(18), "write out each lane";
    DsoLocalEquivalent = "`dso_local_equivalent`", since(12), "";
    NoCfi = "`no_cfi`", since(14), "";
    PtrAuth = "`ptrauth`", since(19), "call `llvm.ptrauth.sign`";
    PtrAuthSymbol = "a fifth operand of `ptrauth`", since(22), "leave it out";
    InexactDecimal = "a decimal that its type does not hold exactly", since(23), "write its bits in hexadecimal";
    FloatLiteral = "this way to write a float", since(23), "write its bits in hexadecimal";
    InRangeIndex = "`inrange` on an index", until(18), "write `inrange(start, end)` before the parenthesis, or leave it out";
    InRangeOffsets = "`inrange(…)`", since(19), "leave it out";
    UnwindingAssembly = "`asm unwind`", since(13), "";
    ScalableConstantAddress = "a constant `getelementptr` over a scalable type", until(21), "compute it with an instruction, or call `llvm.vscale`";
    // Instructions
    AtomicAlignment = "`align` on `cmpxchg` or `atomicrmw`", since(13), "leave it out";
    SingleThread = "`singlethread`", until(4), "write `syncscope(\"singlethread\")`";
    FastMathOnArray = "a fast-math flag on an array", since(10), "leave it out";
    FastMathOnStruct = "a fast-math flag on a struct", since(20), "leave it out";
    DebugRecords = "a debug record", since(19), "call `llvm.dbg.value` or its kin";
    DeclareValue = "`#dbg_declare_value`", since(22), "";
    NumberedParameter = "a parameter that spells its number", since(10), "leave the number out";
    NumberingGap = "a gap in the numbers of unnamed values", since(18), "renumber them";
    UncountedParameter = "a number that leaves out the unnamed parameters before it", between(10, 17), "count them";
    ParameterAfterUnnamed = "a number that counts the unnamed parameters before it", since(18), "number every parameter";
    // Attributes and globals
    UntypedByVal = "`byval` or `sret` without a type", until(11), "give the type, as in `byval(i32)`";
    UntypedInAlloca = "`inalloca` without a type", until(12), "give the type, as in `inalloca(i32)`";
    TypedSRet = "`sret` with a type", since(12), "leave the type out";
    TypedInAlloca = "`inalloca` with a type", since(13), "leave the type out";
    UnwindTableKind = "`uwtable(…)`", since(15), "write `uwtable`";
    DeadBytes = "`dead_on_return(…)`", since(23), "write `dead_on_return`";
    ParenthesizedAlignment = "`align(…)`", since(11), "leave the parentheses out";
    HugeAlignment = "an alignment above 2^29", since(14), "";
    ErrnoMemory = "`errnomem`", since(21), "count it as other memory";
    TargetMemory = "`target_mem0` or `target_mem1`", since(22), "count it as `inaccessiblemem`";
    AllTargetMemory = "`target_mem`", since(23), "name `target_mem0` and `target_mem1`";
    CodeModel = "`code_model`", since(18), "leave it out";
    SanitizerMarker = "a sanitizer's marker on a variable", since(15), "leave it out";
    PreferredAlignment = "`prefalign`", since(23), "leave it out";
    UntypedAlias = "an alias without the type of its value", until(3), "give that type first";
    NoDeduplicate = "`nodeduplicate`", since(13), "write `noduplicates`";
    NoDuplicates = "`noduplicates`", until(12), "write `nodeduplicate`";
    DependentLibraries = "`deplibs`", until(12), "leave it out";
    IFuncAttachment = "metadata on an ifunc", since(22), "leave it out";
    ModuleAssemblyList = "`module asm` with properties or several strings", since(23), "write `module asm` before each string";
    BlockComment = "a `/* */` comment", since(20), "start each line with `;`";
    // Data layouts
    GlobalsAddressSpace = "`G` in a data layout", since(12), "leave it out";
    XcoffMangling = "`m:a`", since(11), "";
    GoffMangling = "`m:l`", since(14), "";
    OddPointerSize = "a pointer size that is not in whole bytes", since(14), "";
    PointerFlags = "a flag on `p` in a data layout", since(22), "leave it out";
    OveralignedByte = "an `i8` that is not aligned to a byte", until(15), "";
    WideIndex = "an index that is wider than its pointer", until(17), "";
    LaxLayout = "a specification with a part too many, or a size of zero", until(19), "";
    // Debug info
    ComputedSize = "a size or an offset that is metadata", since(21), "write a number";
    UncountedSubrange = "`!DISubrange` without `count`", since(11), "write `count: -1`";
    UnnamedVariable = "`!DIGlobalVariable` without `name`", since(15), "give it a name";
    ComputedLowerBound = "a `lowerBound` that is metadata", since(11), "write a number";
    UnlistedDwarfName = "a DWARF name that LLVM 22 lacks", since(23), "check its spelling, or write its number";
}

/// The words of debug info that came after LLVM 9, or went before LLVM 23.
#[rustfmt::skip]
const DATED_DWARF_NAMES: &[(Releases, &[&str])] = &[
    (until(3), &["DW_TAG_auto_variable", "DW_TAG_arg_variable", "DW_TAG_expression"]),
    (until(8), &["DIFlagExternalTypeRef", "DIFlagMainSubprogram", "DIFlagFixedEnum", "DIFlagTrivial"]),
    (until(8), &["CSK_None"]),
    (until(9), &["DIFlagBlockByrefStruct", "DIFlagReserved", "DIFlagArgumentNotModified"]),
    (until(20), &["DW_CC_LLVM_OpenCLKernel"]),
    (since(10), &[
        "DW_OP_LLVM_entry_value", "DW_OP_WASM_location", "DIFlagReservedBit4", "DIFlagExportSymbols",
        "DISPFlagDeleted", "DISPFlagObjCDirect",
    ]),
    (since(11), &["DW_OP_WASM_location_int", "CSK_SHA256"]),
    (since(12), &["DW_OP_LLVM_implicit_pointer"]),
    (since(13), &["DW_OP_LLVM_arg"]),
    (since(14), &["DW_TAG_LLVM_annotation"]),
    (since(16), &[
        "DW_TAG_LLVM_ptrauth_type", "DW_LANG_Kotlin", "DW_LANG_Zig", "DW_LANG_Crystal",
        "DW_LANG_C_plus_plus_17", "DW_LANG_C_plus_plus_20", "DW_LANG_C17", "DW_LANG_Fortran18",
        "DW_LANG_Ada2005", "DW_LANG_Ada2012",
    ]),
    (since(17), &["DW_OP_LLVM_user", "DW_LANG_Mojo", "Apple"]),
    (since(18), &["DW_CC_LLVM_M68kRTD"]),
    (since(19), &[
        "DW_OP_LLVM_extract_bits_sext", "DW_OP_LLVM_extract_bits_zext", "DW_LANG_HIP",
        "DW_LANG_Assembly", "DW_LANG_C_sharp", "DW_LANG_GLSL", "DW_LANG_GLSL_ES", "DW_LANG_HLSL",
        "DW_LANG_OpenCL_CPP", "DW_LANG_CPP_for_OpenCL", "DW_LANG_SYCL", "DW_LANG_Ruby", "DW_LANG_Move",
        "DW_LANG_Hylo", "DW_CC_LLVM_PreserveNone", "DW_CC_LLVM_RISCVVectorCall", "DW_CC_LLVM_SwiftTail",
    ]),
    (since(20), &["DW_LANG_Metal"]),
    (since(21), &["DW_OP_GNU_implicit_pointer", "DW_CC_LLVM_DeviceKernel", "DW_CC_LLVM_RISCVVLSCall"]),
    (since(22), &["DIFlagNameIsSimplified"]),
    (since(23), &["DIFlagZero", "DISPFlagZero"]),
];

fn dated_dwarf_name(word: &str) -> Option<(&'static str, Releases)> {
    let mut rows = DATED_DWARF_NAMES.iter();
    rows.find_map(|&(releases, names)| Some((*names.iter().find(|it| **it == word)?, releases)))
}

impl Feature {
    /// `None` unless `word` is a word of debug info that only some releases read.
    pub fn dwarf_name(word: &str) -> Option<Self> {
        dated_dwarf_name(word).map(|(name, _)| Self::DwarfName(name))
    }
}

fn of_instruction(opcode: Opcode) -> Releases {
    match opcode {
        Opcode::Freeze => since(10),
        Opcode::PtrToAddr => since(22),
        _ => ALWAYS,
    }
}

fn of_expression(opcode: Opcode) -> Releases {
    use Opcode::*;
    match opcode {
        UDiv | SDiv | URem | SRem | FAdd | FSub | FMul | FDiv | FRem | ExtractValue
        | InsertValue => until(14),
        FNeg => until(15),
        Select => until(16),
        And | Or | LShr | AShr | ZExt | SExt | FpTrunc | FpExt | FpToUi | FpToSi | UiToFp
        | SiToFp => until(17),
        Shl | ICmp | FCmp => until(18),
        Mul => until(20),
        _ => of_instruction(opcode),
    }
}

#[inline]
fn of_flag(opcode: Opcode, flag: Flags) -> Releases {
    let is_fast_math = Flags::FAST.contains(flag);
    match opcode {
        Opcode::Phi => since(10),
        Opcode::Or | Opcode::ZExt => since(18),
        Opcode::UiToFp | Opcode::SiToFp if is_fast_math => since(23),
        Opcode::UiToFp | Opcode::Trunc => since(19),
        Opcode::GetElementPtr if flag != Flags::INBOUNDS => since(19),
        Opcode::ICmp | Opcode::FpTrunc | Opcode::FpExt => since(20),
        _ if flag == Flags::ELEMENTWISE => since(23),
        _ => ALWAYS,
    }
}

fn of_rmw_operation(operation: RmwOperation) -> Releases {
    use RmwOperation::*;
    match operation {
        Xchg | Add | Sub | And | Nand | Or | Xor | Max | Min | UMax | UMin | FAdd | FSub => ALWAYS,
        FMax | FMin => since(15),
        UIncWrap | UDecWrap => since(16),
        USubCond | USubSat => since(20),
        FMaximum | FMinimum => since(21),
        FMaximumNum | FMinimumNum => since(23),
    }
}

fn of_convention(keyword: &str) -> Releases {
    match keyword {
        "x86_64_win64cc" => until(4),
        "webkit_jscc" => until(17),
        "tailcc" | "cfguard_checkcc" | "aarch64_sve_vector_pcs" => since(10),
        "amdgpu_gfx" => since(12),
        "swifttailcc" => since(13),
        "aarch64_sme_preservemost_from_x0" | "aarch64_sme_preservemost_from_x2" => since(16),
        "amdgpu_cs_chain" | "amdgpu_cs_chain_preserve" => since(17),
        "m68k_rtdcc" | "graalcc" => since(18),
        "preserve_nonecc" | "riscv_vector_cc" | "aarch64_sme_preservemost_from_x1" => since(19),
        "riscv_vls_cc" => since(21),
        "amdgpu_gfx_whole_wave" => since(22),
        _ if keyword.starts_with("cheriot_") => since(22),
        _ => ALWAYS,
    }
}

#[inline]
fn of_node(kind: MetadataKind) -> Releases {
    match kind {
        MetadataKind::GenericSubrange | MetadataKind::StringType => since(12),
        MetadataKind::ArgList => since(13),
        MetadataKind::AssignId => since(16),
        MetadataKind::FixedPointType | MetadataKind::SubrangeType => since(21),
        MetadataKind::Property => since(23),
        _ => ALWAYS,
    }
}

fn of_field(kind: MetadataKind, name: &str) -> Releases {
    use MetadataKind::*;
    match (kind, name) {
        (LocalVariable, "tag") | (_, "function" | "subprograms" | "variable") => until(3),
        (GlobalVariable, "expr") | (Namespace, "file" | "line") => until(4),
        (_, "variables") => until(6),
        (_, "gnuPubnames") => until(7),
        (Module, "isysroot") => until(9),
        (Module, "sysroot") => between(10, 10),
        (Module, "apinotes" | "file" | "line")
        | (Subrange, "upperBound" | "stride")
        | (_, "rangesBaseAddress" | "sysroot" | "sdk" | "dataLocation" | "defaulted") => since(11),
        (_, "associated" | "allocated" | "rank" | "isDecl") => since(12),
        (ImportedEntity, "elements") | (_, "annotations" | "stringLocationExpression") => since(14),
        (_, "targetFuncName") => since(15),
        _ if name.starts_with("ptrAuth") => since(19),
        (_, "num_extra_inhabitants" | "specification") => since(20),
        (Label, "column" | "isArtificial" | "coroSuspendIdx")
        | (_, "atomGroup" | "atomRank" | "keyInstructions" | "enumKind" | "bitStride") => since(21),
        (_, "dataSize" | "sourceLanguageName" | "sourceLanguageVersion") => since(22),
        (BasicType | FixedPointType, "scope" | "file" | "line")
        | (_, "irlayers" | "dialect" | "charType") => since(23),
        _ => ALWAYS,
    }
}
