//! Has `opt` print the result of an analysis.

use crate::{Error, Limits, Opt};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Analysis {
    ScalarEvolution,
    /// Which values and branches may differ between the threads of a GPU.
    Divergence,
}

/// From this release on, uniformity analysis takes the place of divergence analysis.
const FIRST_UNIFORMITY_RELEASE: u32 = 16;

impl Opt {
    /// What `analysis` prints for each function of `module`. `flags` go to `opt` as they are.
    pub fn analyze(
        &self,
        module: &str,
        analysis: Analysis,
        flags: &[&str],
        limits: &Limits<'_>,
    ) -> Result<String, Error> {
        let name = match analysis {
            Analysis::ScalarEvolution => "scalar-evolution",
            Analysis::Divergence if self.release() < FIRST_UNIFORMITY_RELEASE => "divergence",
            Analysis::Divergence => "uniformity",
        };
        if self.is_legacy() {
            let analyze = ["-analyze", &format!("-{name}")];
            return Ok(self.execute(module, &[&analyze, flags].concat(), limits)?.stdout);
        }
        let print = ["-disable-output", &format!("-passes=print<{name}>")];
        Ok(self.execute(module, &[&print, flags].concat(), limits)?.stderr)
    }
}
