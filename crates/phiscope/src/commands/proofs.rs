//! The flags and the progress bar that `diff`, `pass` and `reduce` share for proofs.

use preview::Proving;
use toolchain::Solver;

use super::{Result, progress_bar};

#[derive(clap::Args)]
pub(super) struct ProofArguments {
    /// For what the embedded solver leaves open: bitwuzla, z3, cvc5, a path to one, or `none`
    /// [default: the first on PATH]
    #[arg(long, value_name = "S")]
    solver: Option<String>,
    /// How often a proof lets a loop repeat
    #[arg(long, value_name = "N", default_value_t = Proving::default().unroll)]
    pub(super) unroll: u32,
}

impl ProofArguments {
    pub(super) fn solver(&self) -> Result<Option<Solver>> {
        Ok(Solver::find(self.solver.as_deref())?)
    }

    /// Runs `work` with these settings, and with progress on a terminal.
    pub(super) fn with<T>(&self, work: impl FnOnce(&Proving<'_>) -> T) -> Result<T> {
        let (solver, bar) = (self.solver()?, progress_bar("Proving", 0, "functions"));
        let progress = |done, total| {
            bar.set_length(total as u64);
            bar.set_position(done as u64);
        };
        let result =
            work(&Proving { unroll: self.unroll, solver: solver.as_ref(), progress: &progress });
        bar.finish_and_clear();
        Ok(result)
    }
}
