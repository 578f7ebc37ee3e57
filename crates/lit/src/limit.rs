//! How many RUN lines are read. Each CHECK line and each part is tried against them after every
//! edit. LLVM's own tests stay far below these limits.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Lines,
    Commands,
    Bytes,
    Prefixes,
}

impl Limit {
    pub fn most(self) -> usize {
        match self {
            Self::Lines | Self::Commands | Self::Prefixes => 2_000,
            Self::Bytes => 256 << 10,
        }
    }

    pub fn unit(self) -> &'static str {
        match self {
            Self::Lines => "RUN and DEFINE lines",
            Self::Commands => "commands",
            Self::Bytes => "bytes of commands",
            Self::Prefixes => "prefixes on RUN lines",
        }
    }
}

/// How much of each [`Limit`] the lines so far have used.
#[derive(Default)]
pub(crate) struct Used([usize; Limit::Prefixes as usize + 1]);

impl Used {
    pub(crate) fn add(&mut self, limit: Limit, count: usize) -> Result<(), Limit> {
        self.0[limit as usize] += count;
        if self.0[limit as usize] > limit.most() { Err(limit) } else { Ok(()) }
    }
}
