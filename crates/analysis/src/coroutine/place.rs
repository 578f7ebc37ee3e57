//! Where a value is while its coroutine is suspended, and why.

use ir::Inst;

use super::Need;

/// Where a value, or the memory of an alloca, is while the coroutine is suspended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Frame(InFrame),
    Stack(OnStack),
    /// It is computed again from its operands.
    Recomputed(Need),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InFrame {
    Promise,
    Used(Need),
    /// It has no lifetime markers, and its address goes out of sight.
    Escapes {
        at: Inst,
    },
    /// Nothing in sight uses it after the suspend, but its lifetime ends only then.
    EndsLate {
        suspend: Inst,
        end: Inst,
        /// Where its address goes out of sight, so that it may be used then all the same.
        escape: Option<Inst>,
    },
    /// Its lifetime is open at a suspend, after which nothing uses or ends it.
    OpenAt {
        start: Inst,
        suspend: Inst,
    },
    NeverEnds {
        start: Inst,
    },
    /// Its address escapes, and must be the same when its lifetime starts again after the suspend.
    Restarts {
        at: Inst,
        suspend: Inst,
    },
    /// Its lifetime covers so many blocks that LLVM gives up looking for a suspend in it.
    LongLifetime {
        start: Inst,
    },
}

impl InFrame {
    /// The suspend that keeps it in the frame, where one alone is to blame.
    pub fn suspend(self) -> Option<Inst> {
        match self {
            Self::Used(Need { suspend, .. })
            | Self::EndsLate { suspend, .. }
            | Self::OpenAt { suspend, .. }
            | Self::Restarts { suspend, .. } => Some(suspend),
            Self::Promise
            | Self::Escapes { .. }
            | Self::NeverEnds { .. }
            | Self::LongLifetime { .. } => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnStack {
    NoSuspend,
    /// By `!coro.outside.frame`.
    MarkedOutside,
    /// A `catchpad` names it.
    ExceptionObject,
    ShortLifetime,
    /// Its lifetime is short once its start has been moved past the suspends before its uses.
    StartMoves,
    NotUsedAcross,
    /// It belongs in the frame, but LLVM 22 loses track of its address at this instruction.
    Overlooked {
        at: Inst,
    },
}
