use std::fmt;

use crate::keywords::keywords;
use crate::{Attachment, Attribute, Name, Operand, Pool, Signature, Span, Type};

/// What other items can know of a function, variable, alias or ifunc. Spans are relative to the
/// item that defines it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Global {
    pub name: Name,
    pub kind: GlobalKind,
    /// The function's type, or the type of what is stored. Unknown if the header is broken.
    pub value_type: Type,
    pub address_space: u32,
    /// Whether it has a body, an initialiser or a target.
    pub is_definition: bool,
    pub is_constant: bool,
    pub is_thread_local: bool,
    /// `unnamed_addr`, but not `local_unnamed_addr`.
    pub has_unnamed_address: bool,
    pub linkage: Linkage,
    pub visibility: Visibility,
    pub dll_storage: Option<DllStorage>,
    pub convention: CallingConvention,
    pub attributes: Vec<Attribute>,
    pub comdat: Option<Name>,
    pub gc: Option<Name>,
    pub align: Option<u64>,
    /// With its `@`.
    pub name_span: Span,
    /// The type of a function's result, or `value_type`.
    pub type_span: Span,
    /// Each parameter of a function, from its type to its name.
    pub parameter_spans: Vec<Span>,
}

/// A variable, alias or ifunc, with what it is set to.
#[derive(Clone, Debug)]
pub struct GlobalDefinition {
    pub header: Global,
    pub pool: Pool,
    /// The initialiser, aliasee or resolver.
    pub value: Option<Operand>,
    pub attachments: Vec<Attachment>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GlobalKind {
    Function,
    Variable,
    Alias,
    IFunc,
}

impl Global {
    pub fn new(name: Name, kind: GlobalKind) -> Self {
        Self {
            name,
            kind,
            value_type: Type::UNKNOWN,
            address_space: 0,
            is_definition: false,
            is_constant: false,
            is_thread_local: false,
            has_unnamed_address: false,
            linkage: Linkage::External,
            visibility: Visibility::Default,
            dll_storage: None,
            convention: CallingConvention::C,
            attributes: Vec::new(),
            comdat: None,
            gc: None,
            align: None,
            name_span: Span::default(),
            type_span: Span::default(),
            parameter_spans: Vec::new(),
        }
    }

    pub fn signature(&self) -> Option<Signature<'static>> {
        self.value_type.signature()
    }

    pub fn result_type(&self) -> Type {
        self.signature().map_or(Type::UNKNOWN, |signature| signature.result)
    }
}

keywords! {
    Linkage {
        External = "external",
        Private = "private",
        Internal = "internal",
        AvailableExternally = "available_externally",
        LinkOnce = "linkonce",
        LinkOnceOdr = "linkonce_odr",
        Weak = "weak",
        WeakOdr = "weak_odr",
        Common = "common",
        Appending = "appending",
        ExternWeak = "extern_weak",
    }
}

impl Linkage {
    pub fn is_local(self) -> bool {
        matches!(self, Self::Private | Self::Internal)
    }

    /// Whether the linker may put a different definition in its place.
    pub fn is_interposable(self) -> bool {
        matches!(self, Self::LinkOnce | Self::Weak | Self::Common | Self::ExternWeak)
    }
}

keywords! {
    Visibility {
        Default = "default",
        Hidden = "hidden",
        Protected = "protected",
    }
}

keywords! {
    DllStorage {
        Import = "dllimport",
        Export = "dllexport",
    }
}

/// LLVM's number for a calling convention, as in `cc 10`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CallingConvention(pub u16);

impl CallingConvention {
    pub const C: Self = Self(0);
    pub const FAST: Self = Self(8);
    pub const COLD: Self = Self(9);

    /// Where a number has had two keywords, today's comes first.
    #[rustfmt::skip]
    pub const KEYWORDS: &[(&str, u16)] = &[
        ("ccc", 0), ("fastcc", 8), ("coldcc", 9), ("ghccc", 10), ("webkit_jscc", 12),
        ("anyregcc", 13), ("preserve_mostcc", 14), ("preserve_allcc", 15), ("swiftcc", 16),
        ("cxx_fast_tlscc", 17), ("tailcc", 18), ("cfguard_checkcc", 19), ("swifttailcc", 20),
        ("preserve_nonecc", 21), ("x86_stdcallcc", 64), ("x86_fastcallcc", 65),
        ("arm_apcscc", 66), ("arm_aapcscc", 67), ("arm_aapcs_vfpcc", 68), ("msp430_intrcc", 69),
        ("x86_thiscallcc", 70), ("ptx_kernel", 71), ("ptx_device", 72), ("spir_func", 75),
        ("spir_kernel", 76), ("intel_ocl_bicc", 77), ("x86_64_sysvcc", 78), ("win64cc", 79),
        ("x86_64_win64cc", 79), ("x86_vectorcallcc", 80), ("hhvmcc", 81), ("hhvm_ccc", 82),
        ("x86_intrcc", 83), ("avr_intrcc", 84), ("avr_signalcc", 85), ("amdgpu_vs", 87),
        ("amdgpu_gs", 88), ("amdgpu_ps", 89), ("amdgpu_cs", 90), ("amdgpu_kernel", 91),
        ("x86_regcallcc", 92), ("amdgpu_hs", 93), ("amdgpu_ls", 95), ("amdgpu_es", 96),
        ("aarch64_vector_pcs", 97), ("aarch64_sve_vector_pcs", 98), ("amdgpu_gfx", 100),
        ("m68k_intrcc", 101), ("aarch64_sme_preservemost_from_x0", 102),
        ("aarch64_sme_preservemost_from_x2", 103), ("amdgpu_cs_chain", 104),
        ("amdgpu_cs_chain_preserve", 105), ("m68k_rtdcc", 106), ("graalcc", 107),
        ("riscv_vector_cc", 110), ("aarch64_sme_preservemost_from_x1", 111),
        ("amdgpu_gfx_whole_wave", 124), ("cheriot_compartmentcallcc", 125),
        ("cheriot_compartmentcalleecc", 126), ("cheriot_librarycallcc", 127),
    ];

    pub fn from_keyword(word: &str) -> Option<Self> {
        Self::KEYWORDS.iter().find(|(keyword, _)| *keyword == word).map(|&(_, id)| Self(id))
    }

    /// Empty where there is only a number.
    pub fn keyword(self) -> &'static str {
        Self::KEYWORDS.iter().find(|(_, id)| *id == self.0).map_or("", |(keyword, _)| keyword)
    }
}

impl fmt::Display for CallingConvention {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.keyword() {
            "" => write!(f, "cc {}", self.0),
            keyword => f.write_str(keyword),
        }
    }
}
