//! One row for each attribute: its keyword, where it may stand, on what types, what kind of
//! meaning it has, and the releases that read it.

use crate::keywords::keywords;
use crate::release::{ALWAYS, since};
use crate::{AttributePosition, Releases};

/// The types of value that an attribute may be written on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AttributeTypes {
    Any,
    Integer,
    /// Or a vector of them.
    Integers,
    Pointer,
    /// Or a vector of them.
    Pointers,
    /// A float, or a vector, array or struct of them.
    Floats,
}

/// What it takes to add, drop or keep an attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AttributeMeaning {
    /// How a value is passed. Caller and callee must agree.
    Abi,
    /// A value that breaks it is `poison`. It may be dropped.
    Poison,
    /// Any other fact that the optimiser may rely on. It may be dropped.
    Promise,
    /// It changes what the code means or how it may be transformed, and must be kept.
    Semantics,
    /// Advice to the optimiser.
    Hint,
    /// For the back end or a sanitizer. The IR means the same without it.
    CodeGeneration,
    /// A group or a string: its members or its key decide.
    Other,
}

struct Row {
    /// On a function, on a result, and on a parameter.
    places: [bool; 3],
    types: AttributeTypes,
    meaning: AttributeMeaning,
    releases: Releases,
}

const FUNCTION: [bool; 3] = [true, false, false];
const PARAMETER: [bool; 3] = [false, false, true];
const VALUE: [bool; 3] = [false, true, true];
const NOT_RESULT: [bool; 3] = [true, false, true];
const ANYWHERE: [bool; 3] = [true; 3];

macro_rules! attributes {
    ($($(#[$doc:meta])* $variant:ident = $keyword:literal,
        $places:ident, $types:ident, $meaning:ident, $releases:expr;)*) => {
        keywords! { AttributeKind { $($(#[$doc])* $variant = $keyword,)* } }

        static ROWS: &[Row] = &[$(Row {
            places: $places,
            types: AttributeTypes::$types,
            meaning: AttributeMeaning::$meaning,
            releases: $releases,
        },)*];
    };
}

impl AttributeKind {
    /// Whether some release takes it there.
    #[inline]
    pub fn applies_to(self, position: AttributePosition) -> bool {
        let [function, result, parameter] = ROWS[self as usize].places;
        match position {
            AttributePosition::Function => function,
            AttributePosition::Return => result,
            AttributePosition::Parameter(_) => parameter,
        }
    }

    pub fn types(self) -> AttributeTypes {
        ROWS[self as usize].types
    }

    pub fn meaning(self) -> AttributeMeaning {
        ROWS[self as usize].meaning
    }

    /// Those that read the keyword, if only to upgrade it.
    pub fn releases(self) -> Releases {
        ROWS[self as usize].releases
    }
}

attributes! {
    /// `#0`.
    Group = "#", ANYWHERE, Any, Other, ALWAYS;
    /// `"key"="value"`.
    String = "\"\"", ANYWHERE, Any, Other, ALWAYS;
    Align = "align", ANYWHERE, Pointers, Poison, ALWAYS;
    AlignStack = "alignstack", ANYWHERE, Any, Abi, ALWAYS;
    AllocAlign = "allocalign", PARAMETER, Integer, Promise, since(15);
    AllocKind = "allockind", FUNCTION, Any, Promise, since(15);
    AllocPtr = "allocptr", PARAMETER, Pointer, Promise, since(15);
    AllocSize = "allocsize", FUNCTION, Any, Promise, ALWAYS;
    AlwaysInline = "alwaysinline", FUNCTION, Any, Hint, ALWAYS;
    ArgMemOnly = "argmemonly", FUNCTION, Any, Promise, ALWAYS;
    Builtin = "builtin", FUNCTION, Any, Semantics, ALWAYS;
    ByRef = "byref", PARAMETER, Pointer, Abi, since(12);
    ByVal = "byval", PARAMETER, Pointer, Abi, ALWAYS;
    Captures = "captures", PARAMETER, Pointer, Promise, since(20);
    Cold = "cold", FUNCTION, Any, Hint, ALWAYS;
    Convergent = "convergent", FUNCTION, Any, Semantics, ALWAYS;
    CoroElideSafe = "coro_elide_safe", FUNCTION, Any, Promise, since(20);
    CoroOnlyDestroyWhenComplete = "coro_only_destroy_when_complete", FUNCTION, Any, Promise, since(18);
    DeadOnReturn = "dead_on_return", PARAMETER, Pointer, Promise, since(21);
    DeadOnUnwind = "dead_on_unwind", PARAMETER, Pointer, Promise, since(18);
    DenormalFpEnv = "denormal_fpenv", FUNCTION, Any, Semantics, since(23);
    Dereferenceable = "dereferenceable", VALUE, Pointer, Promise, ALWAYS;
    DereferenceableOrNull = "dereferenceable_or_null", VALUE, Pointer, Promise, ALWAYS;
    DisableSanitizerInstrumentation = "disable_sanitizer_instrumentation", FUNCTION, Any, CodeGeneration, since(14);
    ElementType = "elementtype", PARAMETER, Pointer, Semantics, since(13);
    Flatten = "flatten", FUNCTION, Any, Hint, since(23);
    FnRetThunkExtern = "fn_ret_thunk_extern", FUNCTION, Any, CodeGeneration, since(15);
    Hot = "hot", FUNCTION, Any, Hint, since(12);
    HybridPatchable = "hybrid_patchable", FUNCTION, Any, CodeGeneration, since(19);
    ImmArg = "immarg", PARAMETER, Any, Semantics, ALWAYS;
    InaccessibleMemOrArgMemOnly = "inaccessiblemem_or_argmemonly", FUNCTION, Any, Promise, ALWAYS;
    InaccessibleMemOnly = "inaccessiblememonly", FUNCTION, Any, Promise, ALWAYS;
    InAlloca = "inalloca", PARAMETER, Pointer, Abi, ALWAYS;
    Initializes = "initializes", PARAMETER, Pointer, Promise, since(19);
    InlineHint = "inlinehint", FUNCTION, Any, Hint, ALWAYS;
    InReg = "inreg", VALUE, Any, Abi, ALWAYS;
    JumpTable = "jumptable", FUNCTION, Any, CodeGeneration, ALWAYS;
    Memory = "memory", FUNCTION, Any, Promise, since(16);
    MinSize = "minsize", FUNCTION, Any, Hint, ALWAYS;
    MustProgress = "mustprogress", FUNCTION, Any, Promise, since(12);
    Naked = "naked", FUNCTION, Any, Semantics, ALWAYS;
    Nest = "nest", PARAMETER, Pointer, Abi, ALWAYS;
    NoAlias = "noalias", VALUE, Pointer, Promise, ALWAYS;
    NoBuiltin = "nobuiltin", FUNCTION, Any, Semantics, ALWAYS;
    NoCallback = "nocallback", FUNCTION, Any, Promise, since(12);
    NoCapture = "nocapture", PARAMETER, Pointer, Promise, ALWAYS;
    NoCfCheck = "nocf_check", FUNCTION, Any, CodeGeneration, ALWAYS;
    NoCreateUndefOrPoison = "nocreateundeforpoison", FUNCTION, Any, Promise, since(22);
    NoDivergenceSource = "nodivergencesource", FUNCTION, Any, Promise, since(20);
    NoDuplicate = "noduplicate", FUNCTION, Any, Semantics, ALWAYS;
    NoExt = "noext", VALUE, Any, Abi, since(20);
    NoFpClass = "nofpclass", VALUE, Floats, Poison, since(17);
    NoFree = "nofree", ANYWHERE, Any, Promise, ALWAYS;
    NoFreeObj = "nofreeobj", ANYWHERE, Any, Promise, since(23);
    NoImplicitFloat = "noimplicitfloat", FUNCTION, Any, CodeGeneration, ALWAYS;
    NoInline = "noinline", FUNCTION, Any, Hint, ALWAYS;
    NoIpa = "noipa", FUNCTION, Any, Hint, since(23);
    NoMerge = "nomerge", FUNCTION, Any, Hint, since(11);
    NonLazyBind = "nonlazybind", FUNCTION, Any, CodeGeneration, ALWAYS;
    NonNull = "nonnull", VALUE, Pointer, Poison, ALWAYS;
    NoOutline = "nooutline", FUNCTION, Any, Hint, since(23);
    NoProfile = "noprofile", FUNCTION, Any, CodeGeneration, since(12);
    NoRecurse = "norecurse", FUNCTION, Any, Promise, ALWAYS;
    NoRedZone = "noredzone", FUNCTION, Any, CodeGeneration, ALWAYS;
    NoReturn = "noreturn", FUNCTION, Any, Promise, ALWAYS;
    NoSanitizeBounds = "nosanitize_bounds", FUNCTION, Any, CodeGeneration, since(15);
    NoSanitizeCoverage = "nosanitize_coverage", FUNCTION, Any, CodeGeneration, since(13);
    NoSync = "nosync", FUNCTION, Any, Promise, ALWAYS;
    NoUndef = "noundef", VALUE, Any, Promise, since(11);
    NoUnwind = "nounwind", FUNCTION, Any, Promise, ALWAYS;
    NullPointerIsValid = "null_pointer_is_valid", FUNCTION, Any, Semantics, since(11);
    OptDebug = "optdebug", FUNCTION, Any, Hint, since(18);
    OptForFuzzing = "optforfuzzing", FUNCTION, Any, Hint, ALWAYS;
    OptNone = "optnone", FUNCTION, Any, Hint, ALWAYS;
    OptSize = "optsize", FUNCTION, Any, Hint, ALWAYS;
    Preallocated = "preallocated", NOT_RESULT, Pointer, Abi, since(11);
    PresplitCoroutine = "presplitcoroutine", FUNCTION, Any, Semantics, since(15);
    Range = "range", VALUE, Integers, Poison, since(19);
    ReadNone = "readnone", NOT_RESULT, Pointer, Promise, ALWAYS;
    ReadOnly = "readonly", NOT_RESULT, Pointer, Promise, ALWAYS;
    Returned = "returned", PARAMETER, Any, Promise, ALWAYS;
    ReturnsTwice = "returns_twice", FUNCTION, Any, Semantics, ALWAYS;
    SafeStack = "safestack", FUNCTION, Any, CodeGeneration, ALWAYS;
    SanitizeAddress = "sanitize_address", FUNCTION, Any, CodeGeneration, ALWAYS;
    SanitizeAllocToken = "sanitize_alloc_token", FUNCTION, Any, CodeGeneration, since(22);
    SanitizeHwAddress = "sanitize_hwaddress", FUNCTION, Any, CodeGeneration, ALWAYS;
    SanitizeMemory = "sanitize_memory", FUNCTION, Any, CodeGeneration, ALWAYS;
    SanitizeMemTag = "sanitize_memtag", FUNCTION, Any, CodeGeneration, ALWAYS;
    SanitizeNumericalStability = "sanitize_numerical_stability", FUNCTION, Any, CodeGeneration, since(19);
    SanitizeRealtime = "sanitize_realtime", FUNCTION, Any, CodeGeneration, since(20);
    SanitizeRealtimeBlocking = "sanitize_realtime_blocking", FUNCTION, Any, CodeGeneration, since(20);
    SanitizeThread = "sanitize_thread", FUNCTION, Any, CodeGeneration, ALWAYS;
    SanitizeType = "sanitize_type", FUNCTION, Any, CodeGeneration, since(20);
    ShadowCallStack = "shadowcallstack", FUNCTION, Any, CodeGeneration, ALWAYS;
    SignExt = "signext", VALUE, Integer, Abi, ALWAYS;
    SkipProfile = "skipprofile", FUNCTION, Any, CodeGeneration, since(16);
    Speculatable = "speculatable", FUNCTION, Any, Promise, ALWAYS;
    SpeculativeLoadHardening = "speculative_load_hardening", FUNCTION, Any, CodeGeneration, ALWAYS;
    SRet = "sret", PARAMETER, Pointer, Abi, ALWAYS;
    Ssp = "ssp", FUNCTION, Any, CodeGeneration, ALWAYS;
    SspReq = "sspreq", FUNCTION, Any, CodeGeneration, ALWAYS;
    SspStrong = "sspstrong", FUNCTION, Any, CodeGeneration, ALWAYS;
    StrictFp = "strictfp", FUNCTION, Any, Semantics, ALWAYS;
    SwiftAsync = "swiftasync", PARAMETER, Any, Abi, since(13);
    SwiftError = "swifterror", PARAMETER, Pointer, Abi, ALWAYS;
    SwiftSelf = "swiftself", PARAMETER, Any, Abi, ALWAYS;
    UwTable = "uwtable", FUNCTION, Any, CodeGeneration, ALWAYS;
    VScaleRange = "vscale_range", FUNCTION, Any, Promise, since(13);
    WillReturn = "willreturn", FUNCTION, Any, Promise, ALWAYS;
    Writable = "writable", PARAMETER, Pointer, Promise, since(18);
    WriteOnly = "writeonly", NOT_RESULT, Any, Promise, ALWAYS;
    ZeroExt = "zeroext", VALUE, Integer, Abi, ALWAYS;
}
