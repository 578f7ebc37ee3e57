//! Ranges of LLVM's releases, by major version.

use std::fmt;

/// The releases from `first` to `last`. Empty if `first` is above `last`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Releases {
    pub first: u32,
    pub last: u32,
}

pub(crate) const ALWAYS: Releases = between(Releases::OLDEST, Releases::NEWEST);

pub(crate) const fn since(first: u32) -> Releases {
    between(first, Releases::NEWEST)
}

pub(crate) const fn until(last: u32) -> Releases {
    between(Releases::OLDEST, last)
}

pub(crate) const fn between(first: u32, last: u32) -> Releases {
    Releases { first, last }
}

impl Releases {
    /// The grammar starts at 3.7.
    pub const OLDEST: u32 = 3;
    /// Those that the tables tell apart. What the first of them has is taken to be older still.
    pub const TARGETS: Self = since(9);
    pub const ALL: Self = ALWAYS;
    /// The last release that the tables are tested against.
    pub const CURRENT: u32 = 22;
    /// The grammar also knows what is in development for this one.
    pub const NEWEST: u32 = 23;

    pub fn contains(self, release: u32) -> bool {
        self.first <= release && release <= self.last
    }

    #[inline]
    pub fn includes(self, other: Self) -> bool {
        self.first <= other.first && other.last <= self.last
    }

    /// Reads the release that a user names.
    pub fn parse_target(text: &str) -> Result<u32, String> {
        let Self { first, last } = Self::TARGETS;
        let release = text.parse().ok().filter(|&release| Self::TARGETS.contains(release));
        release.ok_or_else(|| format!("expected a major version of LLVM, from {first} to {last}"))
    }

    pub fn is_empty(self) -> bool {
        self.first > self.last
    }

    pub fn intersection(self, other: Self) -> Self {
        between(self.first.max(other.first), self.last.min(other.last))
    }
}

/// As in "LLVM 15 and later".
impl fmt::Display for Releases {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.first, self.last) {
            (..=Self::OLDEST, Self::NEWEST..) => f.write_str("every LLVM"),
            (first, Self::NEWEST..) => write!(f, "LLVM {first} and later"),
            (..=Self::OLDEST, last) => write!(f, "LLVM {last} and earlier"),
            (first, last) if first == last => write!(f, "LLVM {first}"),
            (first, last) => write!(f, "LLVM {first} to {last}"),
        }
    }
}
