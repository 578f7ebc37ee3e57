use cranelift_entity::entity_impl;

use crate::keywords::keywords;
use crate::{
    Attachment, Attribute, Block, CallingConvention, List, Name, Predicate, Span, Type, Value,
};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Inst(u32);
entity_impl!(Inst, "inst");

/// The one shape of every instruction. Operands are in the order of the text:
///
/// | Opcode | Operands |
/// |---|---|
/// | `br` | successor; or condition, successor, successor |
/// | `switch` | value, default, then a constant and a successor for each case |
/// | `phi` | a value and an incoming block for each entry |
/// | `store` | value, address |
/// | `alloca` | the count, if it is written |
/// | `extractvalue`, `insertvalue` | aggregate, (element,) then `i32`s in [`Role::Index`] |
/// | `call`, `invoke`, `callbr` | callee, arguments, bundle operands, successors |
/// | pads | parent, then arguments or successors |
///
/// The values inside a `!DIArgList` come last, in [`Role::Debug`].
#[derive(Clone, Debug)]
pub struct InstData {
    pub opcode: Opcode,
    pub flags: Flags,
    /// The type of the result, or `void`.
    pub ty: Type,
    /// What `alloca` allocates, what `getelementptr` indexes into, or a call's function type.
    pub subject_type: Type,
    pub result: Option<Value>,
    pub block: Block,
    pub operands: List<Operand>,
    pub predicate: Option<Predicate>,
    pub rmw_operation: Option<RmwOperation>,
    pub debug_record: Option<DebugRecordKind>,
    pub ordering: Option<Ordering>,
    /// For a `cmpxchg` that fails.
    pub failure_ordering: Option<Ordering>,
    /// The logarithm of the written alignment.
    pub align_log2: Option<u8>,
    pub convention: CallingConvention,
    pub argument_count: u32,
    pub attributes: List<Attribute>,
    pub bundles: List<Bundle>,
    pub attachments: List<Attachment>,
    /// From the result's name to the last token, without a comment. Empty if a pass made it.
    pub span: Span,
    /// The opcode's keyword: `call` in `tail call`.
    pub opcode_span: Span,
    /// The type that belongs to no operand: that of a `phi`, `load` or cast; `subject_type`; or
    /// what stands before a callee.
    pub type_span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub value: Value,
    /// The type that the text gives it, or implies.
    pub ty: Type,
    pub role: Role,
    /// The value alone, without its type.
    pub span: Span,
    /// Where its type, or the `[` of a `phi` entry, starts; `span.start` if it has neither.
    pub start: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Value,
    Successor,
    IncomingBlock,
    /// Wrapped in metadata. Not a use: it needs no dominance and keeps nothing alive.
    Debug,
    /// An index of `extractvalue` or `insertvalue`, which is written without a type.
    Index,
    /// A `filter` clause of a `landingpad`; its other operands are `catch` clauses.
    Filter,
}

#[derive(Clone, Copy, Debug)]
pub struct Bundle {
    pub tag: Name,
    /// The index of its first operand among those of the call.
    pub first_operand: u32,
    pub operand_count: u32,
    /// From the tag to `)`.
    pub span: Span,
}

impl InstData {
    pub fn new(opcode: Opcode, ty: Type, block: Block) -> Self {
        Self {
            opcode,
            flags: Flags::empty(),
            ty,
            subject_type: Type::UNKNOWN,
            result: None,
            block,
            operands: List::default(),
            predicate: None,
            rmw_operation: None,
            debug_record: None,
            ordering: None,
            failure_ordering: None,
            align_log2: None,
            convention: CallingConvention::C,
            argument_count: 0,
            attributes: List::default(),
            bundles: List::default(),
            attachments: List::default(),
            span: Span::default(),
            opcode_span: Span::default(),
            type_span: Span::default(),
        }
    }

    pub fn align(&self) -> Option<u64> {
        self.align_log2.map(|log2| 1 << log2)
    }

    /// Also true of a broken statement that was meant to end its block.
    #[inline]
    pub fn is_terminator(&self) -> bool {
        self.opcode.is_terminator() || self.flags.contains(Flags::BROKEN_TERMINATOR)
    }
}

impl Operand {
    /// An operand that is not in the text.
    pub fn new(value: Value, ty: Type, role: Role) -> Self {
        Self { value, ty, role, span: Span::default(), start: 0 }
    }

    /// The type together with the value.
    pub fn full_span(&self) -> Span {
        Span::new(self.start, self.span.end)
    }

    /// The type that a callee receives.
    pub fn passed_type(&self) -> Type {
        if self.role == Role::Debug { Type::METADATA } else { self.ty }
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u32 {
        const INBOUNDS = 1;
        const NUSW = 1 << 1;
        const NUW = 1 << 2;
        const NSW = 1 << 3;
        const EXACT = 1 << 4;
        const DISJOINT = 1 << 5;
        const NNEG = 1 << 6;
        const SAMESIGN = 1 << 7;
        const REASSOC = 1 << 8;
        const NNAN = 1 << 9;
        const NINF = 1 << 10;
        const NSZ = 1 << 11;
        const ARCP = 1 << 12;
        const CONTRACT = 1 << 13;
        const AFN = 1 << 14;
        const FAST = 0x7F << 8;
        const WEAK = 1 << 15;
        const VOLATILE = 1 << 16;
        const ELEMENTWISE = 1 << 17;
        const INALLOCA = 1 << 18;
        const SWIFTERROR = 1 << 19;
        const TAIL = 1 << 20;
        const MUSTTAIL = 1 << 21;
        const NOTAIL = 1 << 22;
        /// On a `landingpad`.
        const CLEANUP = 1 << 23;
        /// A `musttail` call that ends in `...`.
        const FORWARDS_VARARGS = 1 << 24;
        /// An [`Opcode::Invalid`] that was meant as a terminator; its `label`s are successors.
        const BROKEN_TERMINATOR = 1 << 25;
    }
}

impl Flags {
    /// The flags that are written straight after an opcode, in the order that LLVM prints them.
    pub const KEYWORDS: &[(&str, Self)] = &[
        ("inbounds", Self::INBOUNDS),
        ("nusw", Self::NUSW),
        ("nuw", Self::NUW),
        ("nsw", Self::NSW),
        ("exact", Self::EXACT),
        ("disjoint", Self::DISJOINT),
        ("nneg", Self::NNEG),
        ("samesign", Self::SAMESIGN),
        ("fast", Self::FAST),
        ("reassoc", Self::REASSOC),
        ("nnan", Self::NNAN),
        ("ninf", Self::NINF),
        ("nsz", Self::NSZ),
        ("arcp", Self::ARCP),
        ("contract", Self::CONTRACT),
        ("afn", Self::AFN),
        ("weak", Self::WEAK),
        ("volatile", Self::VOLATILE),
        ("elementwise", Self::ELEMENTWISE),
        ("inalloca", Self::INALLOCA),
        ("swifterror", Self::SWIFTERROR),
    ];

    pub fn from_keyword(word: &str) -> Option<Self> {
        Self::KEYWORDS.iter().find(|(keyword, _)| *keyword == word).map(|&(_, flag)| flag)
    }
}

keywords! {
    Opcode {
        Ret = "ret",
        Br = "br",
        Switch = "switch",
        IndirectBr = "indirectbr",
        Invoke = "invoke",
        CallBr = "callbr",
        Resume = "resume",
        CatchSwitch = "catchswitch",
        CatchRet = "catchret",
        CleanupRet = "cleanupret",
        Unreachable = "unreachable",
        Add = "add",
        Sub = "sub",
        Mul = "mul",
        UDiv = "udiv",
        SDiv = "sdiv",
        URem = "urem",
        SRem = "srem",
        Shl = "shl",
        LShr = "lshr",
        AShr = "ashr",
        And = "and",
        Or = "or",
        Xor = "xor",
        FAdd = "fadd",
        FSub = "fsub",
        FMul = "fmul",
        FDiv = "fdiv",
        FRem = "frem",
        FNeg = "fneg",
        Trunc = "trunc",
        ZExt = "zext",
        SExt = "sext",
        FpTrunc = "fptrunc",
        FpExt = "fpext",
        FpToUi = "fptoui",
        FpToSi = "fptosi",
        UiToFp = "uitofp",
        SiToFp = "sitofp",
        PtrToInt = "ptrtoint",
        PtrToAddr = "ptrtoaddr",
        IntToPtr = "inttoptr",
        BitCast = "bitcast",
        AddrSpaceCast = "addrspacecast",
        ExtractElement = "extractelement",
        InsertElement = "insertelement",
        ShuffleVector = "shufflevector",
        ExtractValue = "extractvalue",
        InsertValue = "insertvalue",
        Alloca = "alloca",
        Load = "load",
        Store = "store",
        Fence = "fence",
        CmpXchg = "cmpxchg",
        AtomicRmw = "atomicrmw",
        GetElementPtr = "getelementptr",
        ICmp = "icmp",
        FCmp = "fcmp",
        Phi = "phi",
        Select = "select",
        Freeze = "freeze",
        Call = "call",
        VaArg = "va_arg",
        LandingPad = "landingpad",
        CatchPad = "catchpad",
        CleanupPad = "cleanuppad",
        /// `#dbg_value(…)` and its kin. It stands in its block's list like an instruction.
        DebugRecord = "#dbg",
        /// A statement that has been reported as broken. Its operands are the locals it mentions.
        Invalid = "?",
    }
}

impl Opcode {
    #[inline]
    pub fn is_terminator(self) -> bool {
        self <= Self::Unreachable
    }

    pub fn is_int_binary(self) -> bool {
        (Self::Add..=Self::Xor).contains(&self)
    }

    pub fn is_float_binary(self) -> bool {
        (Self::FAdd..=Self::FRem).contains(&self)
    }

    pub fn is_cast(self) -> bool {
        (Self::Trunc..=Self::AddrSpaceCast).contains(&self)
    }

    #[inline]
    pub fn is_call(self) -> bool {
        matches!(self, Self::Call | Self::Invoke | Self::CallBr)
    }

    #[inline]
    pub fn is_pad(self) -> bool {
        matches!(self, Self::LandingPad | Self::CatchPad | Self::CleanupPad | Self::CatchSwitch)
    }
}

keywords! {
    Ordering {
        Unordered = "unordered",
        Monotonic = "monotonic",
        Acquire = "acquire",
        Release = "release",
        AcqRel = "acq_rel",
        SeqCst = "seq_cst",
    }
}

keywords! {
    RmwOperation {
        Xchg = "xchg",
        Add = "add",
        Sub = "sub",
        And = "and",
        Nand = "nand",
        Or = "or",
        Xor = "xor",
        Max = "max",
        Min = "min",
        UMax = "umax",
        UMin = "umin",
        UIncWrap = "uinc_wrap",
        UDecWrap = "udec_wrap",
        USubCond = "usub_cond",
        USubSat = "usub_sat",
        FAdd = "fadd",
        FSub = "fsub",
        FMax = "fmax",
        FMin = "fmin",
        FMaximum = "fmaximum",
        FMinimum = "fminimum",
        FMaximumNum = "fmaximumnum",
        FMinimumNum = "fminimumnum",
    }
}

impl RmwOperation {
    pub fn is_float(self) -> bool {
        self >= Self::FAdd
    }
}

keywords! {
    DebugRecordKind {
        Value = "#dbg_value",
        Declare = "#dbg_declare",
        DeclareValue = "#dbg_declare_value",
        Assign = "#dbg_assign",
        Label = "#dbg_label",
    }
}
