//! The kinds of metadata attachment that LLVM gives a meaning.

use crate::keywords::keywords;
use crate::{Attachment, Name};

/// What it takes to add, drop or keep an attachment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AttachmentMeaning {
    /// A result that breaks it is `poison`. It may be dropped.
    Poison,
    /// Any other fact that the optimiser may rely on. It may be dropped.
    Promise,
    /// It lets the instruction do more than it could without, or changes what is emitted.
    Semantics,
    /// Advice to the optimiser or the back end.
    Hint,
    DebugInfo,
}

macro_rules! attachments {
    ($($meaning:ident { $($variant:ident = $keyword:literal,)* })*) => {
        keywords! { AttachmentKind { $($($variant = $keyword,)*)* } }

        impl AttachmentKind {
            pub fn meaning(self) -> AttachmentMeaning {
                match self {
                    $($(Self::$variant)|* => AttachmentMeaning::$meaning,)*
                }
            }
        }
    };
}

attachments! {
    DebugInfo {
        Dbg = "dbg",
        AssignId = "DIAssignID",
        HeapAllocSite = "heapallocsite",
        SourceLocation = "srcloc",
    }
    Poison {
        Align = "align",
        NoFpClass = "nofpclass",
        NonNull = "nonnull",
        Range = "range",
    }
    Promise {
        AbsoluteSymbol = "absolute_symbol",
        AccessGroup = "llvm.access.group",
        AliasScope = "alias.scope",
        Callback = "callback",
        Callees = "callees",
        CalleeType = "callee_type",
        Captures = "captures",
        Dereferenceable = "dereferenceable",
        DereferenceableOrNull = "dereferenceable_or_null",
        InvariantGroup = "invariant.group",
        InvariantLoad = "invariant.load",
        Loop = "llvm.loop",
        NoAlias = "noalias",
        NoAliasAddressSpace = "noalias.addrspace",
        NoFree = "nofree",
        NoUndef = "noundef",
        ParallelLoopAccess = "llvm.mem.parallel_loop_access",
        Tbaa = "tbaa",
        TbaaStruct = "tbaa.struct",
        VcallVisibility = "vcall_visibility",
    }
    Semantics {
        Associated = "associated",
        CoroOutsideFrame = "coro.outside.frame",
        Exclude = "exclude",
        FpMath = "fpmath",
        FuncSanitize = "func_sanitize",
        ImplicitRef = "implicit.ref",
        KcfiType = "kcfi_type",
        Mmra = "mmra",
        PcSections = "pcsections",
        PreserveAccessIndex = "llvm.preserve.access.index",
        Type = "type",
    }
    Hint {
        AllocToken = "alloc_token",
        Annotation = "annotation",
        Callsite = "callsite",
        IrreducibleLoop = "irr_loop",
        MakeImplicit = "make.implicit",
        MemProf = "memprof",
        NonTemporal = "nontemporal",
        NoSanitize = "nosanitize",
        Prof = "prof",
        SectionPrefix = "section_prefix",
        Unpredictable = "unpredictable",
    }
}

impl AttachmentKind {
    pub fn name(self) -> Name {
        Name::new(self.keyword())
    }
}

impl Attachment {
    /// `None` for a kind that only some front end or target knows.
    #[inline]
    pub fn known_kind(&self) -> Option<AttachmentKind> {
        match self.kind {
            Name::DBG => Some(AttachmentKind::Dbg),
            name => AttachmentKind::from_keyword(name.as_str()),
        }
    }
}
