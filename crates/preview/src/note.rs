//! What a preview says beside its findings. The binary puts words on these.

use ir::{Name, Symbol};
use toolchain::{Error, Remark};

/// What was checked, what was not, and why nothing changed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Note {
    /// The RUN line has these flags, and `opt` was not given them. This note comes first.
    FlagsLeftOut(Vec<String>),
    /// The result replaces the whole file.
    NotMerged {
        failure: MergeFailure,
        /// The file has a comment that the result lacks.
        drops_comments: bool,
    },
    /// What the verifier of the preview's LLVM says of the result.
    Verified {
        is_valid: bool,
    },
    /// The file is for this release, which rejects what an `opt` of another has written.
    NotForRelease {
        release: u32,
        message: String,
    },
    /// A built-in pass left this function alone. The line counts from 1.
    Declined {
        function: Name,
        line: u32,
        reason: String,
    },
    Unchanged {
        function: Name,
        reason: NoChange,
    },
    /// One function was asked for, but its new code is right only if this one changes too.
    AlsoChanged(Name),
    /// The changes needed the newer form of an intrinsic, so all its calls have that now.
    IntrinsicsUpgraded,
    /// LLVM 14 was given `-opaque-pointers`, without which it does not read the file.
    OpaquePointersAdded,
    /// `optnone` was taken off before the pass ran.
    OptnoneRemoved,
    /// The start of what `opt` wrote to standard error.
    Stderr {
        text: String,
        is_cut: bool,
    },
    /// What a pass said of the code as it was.
    Remark(Remark),
    /// The input is too long to run the pass once more for its remarks.
    RemarksSkipped,
    SameOutput {
        runs: usize,
    },
    NotRepeated(Error),
    /// The run with LLVM's own checks after each pass failed for another reason.
    StepsNotVerified(Error),
    /// Judging behaviour panicked. The result stands, unjudged.
    VerdictFailed,
}

/// Why `opt`'s output does not go into the file. None of these is the pass's fault.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MergeFailure {
    /// The file has typed pointers, and the changed code has `ptr`.
    TypedPointers,
    /// `opt` rejects the merged text, with this message, but not its own output.
    Rejected(String),
    /// Read back, the merged text differs from `opt`'s own result: in this symbol, or else in the
    /// target, the source file name or the module's assembly.
    Differs(Option<Symbol>),
}

/// Why a pass leaves a function alone without saying so.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoChange {
    Optnone,
    AlreadyStructured,
    NoRedundantLoad,
    NotACoroutine,
    /// It has `"coroutine.presplit"`, and this LLVM looks for `presplitcoroutine`.
    OldPresplitMark,
    /// It lacks this attribute, as this LLVM spells it.
    NoPresplitMark(&'static str),
    NoGcStrategy,
    /// Its GC strategy is not one that is known to use statepoints.
    NoStatepointStrategy,
}
