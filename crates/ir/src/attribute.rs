use crate::keywords::keywords;
use crate::{Name, Span, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attribute {
    pub kind: AttributeKind,
    pub position: AttributePosition,
    pub argument: AttributeArgument,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AttributePosition {
    /// Also the position of everything in a group, and on a variable.
    Function,
    Return,
    Parameter(u32),
}

/// What no analysis needs, such as the ranges of `initializes`, is left in the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AttributeArgument {
    None,
    /// Bytes, a group's number, the mask of `nofpclass` in the bit order of `llvm.is.fpclass`,
    /// or for `captures` 0 when it is `captures(none)`.
    Int(u64),
    /// `allocsize` and `vscale_range`.
    Pair(u32, Option<u32>),
    Type(Type),
    /// A string attribute; `value` is empty if it has none.
    Text {
        key: Name,
        value: Name,
    },
    Memory(MemoryEffects),
    /// The bounds are sign-extended, and absent where they do not fit.
    Range {
        ty: Type,
        bounds: Option<(i64, i64)>,
    },
}

/// The argument of `memory(…)`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MemoryEffects {
    pub argument: Access,
    /// Also the targets' own locations.
    pub inaccessible: Access,
    /// Also `errno`.
    pub other: Access,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Access: u8 {
        const READ = 1;
        const WRITE = 2;
    }
}

impl MemoryEffects {
    pub const ANY: Self =
        Self { argument: Access::all(), inaccessible: Access::all(), other: Access::all() };

    /// What is left of these once each of `attributes` has had its say.
    pub fn narrowed_by(self, attributes: impl Iterator<Item = Attribute>) -> Self {
        attributes.map(|attribute| attribute.allowed_effects()).fold(self, |left, allowed| Self {
            argument: left.argument & allowed.argument,
            inaccessible: left.inaccessible & allowed.inaccessible,
            other: left.other & allowed.other,
        })
    }
}

impl Attribute {
    pub fn int(&self) -> Option<u64> {
        match self.argument {
            AttributeArgument::Int(int) => Some(int),
            _ => None,
        }
    }

    pub fn ty(&self) -> Option<Type> {
        match self.argument {
            AttributeArgument::Type(ty) => Some(ty),
            _ => None,
        }
    }

    /// Whether the callee can neither keep nor return the pointer that this is written on.
    pub fn forbids_capture(&self) -> bool {
        matches!(
            (self.kind, self.int()),
            (AttributeKind::NoCapture | AttributeKind::ByVal, _)
                | (AttributeKind::Captures, Some(0))
        )
    }

    /// What this function attribute leaves a call free to do: `memory(…)`, one of the attributes
    /// that it replaced in LLVM 16, or anything.
    fn allowed_effects(&self) -> MemoryEffects {
        let (all, none) = (Access::all(), Access::empty());
        let [argument, inaccessible, other] = match (self.kind, self.argument) {
            (_, AttributeArgument::Memory(effects)) => return effects,
            (AttributeKind::ReadNone, _) => [none; 3],
            (AttributeKind::ReadOnly, _) => [Access::READ; 3],
            (AttributeKind::WriteOnly, _) => [Access::WRITE; 3],
            (AttributeKind::ArgMemOnly, _) => [all, none, none],
            (AttributeKind::InaccessibleMemOnly, _) => [none, all, none],
            (AttributeKind::InaccessibleMemOrArgMemOnly, _) => [all, all, none],
            _ => [all; 3],
        };
        MemoryEffects { argument, inaccessible, other }
    }

    /// The value of the string attribute `wanted`, if this is it.
    pub fn text_for(&self, wanted: &str) -> Option<&'static str> {
        match self.argument {
            AttributeArgument::Text { key, value } if key.as_str() == wanted => {
                Some(value.as_str())
            }
            _ => None,
        }
    }
}

keywords! {
    AttributeKind {
        /// `#0`.
        Group = "#",
        /// `"key"="value"`.
        String = "\"\"",
        NoUndef = "noundef",
        NonNull = "nonnull",
        Align = "align",
        Captures = "captures",
        ReadOnly = "readonly",
        NoAlias = "noalias",
        Dereferenceable = "dereferenceable",
        SignExt = "signext",
        ZeroExt = "zeroext",
        AlignStack = "alignstack",
        AllocAlign = "allocalign",
        AllocKind = "allockind",
        AllocPtr = "allocptr",
        AllocSize = "allocsize",
        AlwaysInline = "alwaysinline",
        ArgMemOnly = "argmemonly",
        Builtin = "builtin",
        ByRef = "byref",
        ByVal = "byval",
        Cold = "cold",
        Convergent = "convergent",
        CoroElideSafe = "coro_elide_safe",
        CoroOnlyDestroyWhenComplete = "coro_only_destroy_when_complete",
        DeadOnReturn = "dead_on_return",
        DeadOnUnwind = "dead_on_unwind",
        DenormalFpEnv = "denormal_fpenv",
        DereferenceableOrNull = "dereferenceable_or_null",
        DisableSanitizerInstrumentation = "disable_sanitizer_instrumentation",
        ElementType = "elementtype",
        Flatten = "flatten",
        FnRetThunkExtern = "fn_ret_thunk_extern",
        Hot = "hot",
        HybridPatchable = "hybrid_patchable",
        ImmArg = "immarg",
        InaccessibleMemOnly = "inaccessiblememonly",
        InaccessibleMemOrArgMemOnly = "inaccessiblemem_or_argmemonly",
        InAlloca = "inalloca",
        Initializes = "initializes",
        InlineHint = "inlinehint",
        InReg = "inreg",
        JumpTable = "jumptable",
        Memory = "memory",
        MinSize = "minsize",
        MustProgress = "mustprogress",
        Naked = "naked",
        Nest = "nest",
        NoBuiltin = "nobuiltin",
        NoCallback = "nocallback",
        NoCapture = "nocapture",
        NoCfCheck = "nocf_check",
        NoCreateUndefOrPoison = "nocreateundeforpoison",
        NoDivergenceSource = "nodivergencesource",
        NoDuplicate = "noduplicate",
        NoExt = "noext",
        NoFpClass = "nofpclass",
        NoFree = "nofree",
        NoFreeObj = "nofreeobj",
        NoImplicitFloat = "noimplicitfloat",
        NoInline = "noinline",
        NoIpa = "noipa",
        NoMerge = "nomerge",
        NonLazyBind = "nonlazybind",
        NoOutline = "nooutline",
        NoProfile = "noprofile",
        NoRecurse = "norecurse",
        NoRedZone = "noredzone",
        NoReturn = "noreturn",
        NoSanitizeBounds = "nosanitize_bounds",
        NoSanitizeCoverage = "nosanitize_coverage",
        NoSync = "nosync",
        NoUnwind = "nounwind",
        NullPointerIsValid = "null_pointer_is_valid",
        OptDebug = "optdebug",
        OptForFuzzing = "optforfuzzing",
        OptNone = "optnone",
        OptSize = "optsize",
        Preallocated = "preallocated",
        PresplitCoroutine = "presplitcoroutine",
        Range = "range",
        ReadNone = "readnone",
        Returned = "returned",
        ReturnsTwice = "returns_twice",
        SafeStack = "safestack",
        SanitizeAddress = "sanitize_address",
        SanitizeAllocToken = "sanitize_alloc_token",
        SanitizeHwAddress = "sanitize_hwaddress",
        SanitizeMemory = "sanitize_memory",
        SanitizeMemTag = "sanitize_memtag",
        SanitizeNumericalStability = "sanitize_numerical_stability",
        SanitizeRealtime = "sanitize_realtime",
        SanitizeRealtimeBlocking = "sanitize_realtime_blocking",
        SanitizeThread = "sanitize_thread",
        SanitizeType = "sanitize_type",
        ShadowCallStack = "shadowcallstack",
        SkipProfile = "skipprofile",
        Speculatable = "speculatable",
        SpeculativeLoadHardening = "speculative_load_hardening",
        SRet = "sret",
        Ssp = "ssp",
        SspReq = "sspreq",
        SspStrong = "sspstrong",
        StrictFp = "strictfp",
        SwiftAsync = "swiftasync",
        SwiftError = "swifterror",
        SwiftSelf = "swiftself",
        UwTable = "uwtable",
        VScaleRange = "vscale_range",
        WillReturn = "willreturn",
        Writable = "writable",
        WriteOnly = "writeonly",
    }
}
