//! A finding, with what it takes to know it again in a smaller module.

use diagnostics::findings;
use ir::Name;
use toolchain::{Opt, Stage};

use super::crash_site::CrashSite;
use super::miscompile::Miscompile;
use crate::behavior::Effort;

#[derive(Clone)]
pub(super) struct Finding {
    pub(super) code: &'static str,
    /// The function of the input that it is about, if that is known.
    pub(super) function: Option<Name>,
    pub(super) message: String,
    pub(super) symptom: Symptom,
}

#[derive(Clone)]
pub(super) enum Symptom {
    Crash(CrashSite),
    /// LLVM's verifier rejects a result, with a complaint that starts so.
    InvalidIr(String),
    Miscompile(Box<Miscompile>),
    Nondeterminism,
    /// A stale analysis or a lost debug location, which `opt` itself looks for.
    Duty,
    /// A diagnostic of phiscope that the result has, and the input does not.
    Diagnostic,
}

impl Finding {
    /// The flag without which `opt` does not show it.
    pub(super) fn flag(&self, opt: &Opt, stage: &Stage) -> Option<&'static str> {
        match self.symptom {
            Symptom::InvalidIr(_) => verifier_flag(stage),
            Symptom::Duty if self.code == findings::STALE_ANALYSIS.code => opt.invalidation_check(),
            Symptom::Duty => Some("-debugify-each"),
            Symptom::Crash(_)
            | Symptom::Miscompile(_)
            | Symptom::Nondeterminism
            | Symptom::Diagnostic => None,
        }
    }

    /// The code that finds it again under other passes. Which diagnostic invalid IR gets depends
    /// on the passes that follow.
    pub(super) fn family(&self) -> &'static str {
        if matches!(self.symptom, Symptom::InvalidIr(_)) {
            findings::LLVM_VERIFIER.code
        } else {
            self.code
        }
    }

    /// Whether `other`, which other passes or another input gave, can be the same fault.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        match (&self.symptom, &other.symptom) {
            (Symptom::Crash(ours), Symptom::Crash(theirs)) => ours == theirs,
            (Symptom::InvalidIr(ours), Symptom::InvalidIr(theirs)) => ours == theirs,
            _ => self.code == other.code,
        }
    }

    /// Whether `other`, which another release gave on the same input, looks like the same fault.
    pub(super) fn resembles(&self, other: &Self) -> bool {
        match (&self.symptom, &other.symptom) {
            (Symptom::Crash(ours), Symptom::Crash(theirs)) => ours.resembles(theirs),
            (Symptom::Miscompile(ours), Symptom::Miscompile(theirs)) => ours.is_same_kind(theirs),
            _ => self.is_like(other),
        }
    }

    /// Whether `opt` ends with a crash or with invalid IR. A pass that corrupts memory does one
    /// or the other, depending on what lies nearby.
    pub(super) fn is_failure(&self) -> bool {
        matches!(self.symptom, Symptom::Crash(_) | Symptom::InvalidIr(_)) && !self.is_hang()
    }

    pub(super) fn is_hang(&self) -> bool {
        matches!(&self.symptom, Symptom::Crash(site) if site.is_hang())
    }

    pub(super) fn needs_prover(&self) -> bool {
        matches!(&self.symptom, Symptom::Miscompile(it) if it.effort == Effort::Proof)
    }
}

/// `opt` verifies only after its last pass, which may hide what an earlier one did.
pub(super) fn verifier_flag(stage: &Stage) -> Option<&'static str> {
    let is_one = toolchain::pass_names(&stage.pipeline).count() == 1
        && !stage.pipeline.contains("<O")
        && stage.flags.is_empty();
    (!is_one).then_some("-verify-each")
}

/// A message up to the first name, number or quotation, which change as a module shrinks.
pub(super) fn fixed_start(message: &str) -> &str {
    let varies = |it: char| it.is_ascii_digit() || "%@'\"`".contains(it);
    message.split(varies).next().unwrap_or(message)
}
