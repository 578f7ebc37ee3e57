//! A short way to write a run of requirements, each with the release that brought it.

use std::borrow::Cow;

use ir::Span;

use crate::{Rule, Sink};

/// The first requirement that does not hold. Put the oldest first, since it hides the others.
pub(super) type Verdict = Result<(), Fault>;

pub(super) struct Fault {
    pub(super) message: Cow<'static, str>,
    /// The first release that checks it.
    pub(super) since: u32,
}

/// For what every release checks.
#[inline]
pub(super) fn require(holds: bool, message: &'static str) -> Verdict {
    require_since(0, holds, message)
}

#[inline]
pub(super) fn require_since(since: u32, holds: bool, message: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(Fault { message: message.into(), since }) }
}

pub(super) fn fail(since: u32, message: String) -> Verdict {
    Err(Fault { message: message.into(), since })
}

impl Fault {
    /// The message follows `subject`.
    pub(super) fn report(
        self,
        rule: Rule,
        span: Span,
        subject: impl std::fmt::Display,
        sink: &mut Sink,
    ) {
        sink.report(rule, span, format!("{subject} {}", self.message)).since(self.since);
    }
}
