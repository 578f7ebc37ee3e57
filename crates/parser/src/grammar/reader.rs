//! Parses a run of items, one at a time.

use ir::{Module, Releases};

use super::features::readers;
use super::plain_node;
use super::top_level::parse_by_tokens;
use crate::Parsed;

/// Gives what [`parse`](crate::parse) gives, but the items share their buffers. A feature may be
/// left out of a node where an earlier item of the run needs as new a release.
pub struct Reader<'a> {
    module: &'a Module,
    /// The target, or else a range that holds each release which reads the items so far.
    readers: Releases,
    node: Parsed,
    other: Option<Parsed>,
}

impl<'a> Reader<'a> {
    pub fn new(module: &'a Module) -> Self {
        Self { module, readers: readers(module.dialect()), node: plain_node::empty(), other: None }
    }

    #[inline]
    pub fn parse(&mut self, text: &str) -> &Parsed {
        match plain_node::read(text, self.readers, &mut self.node) {
            Some(()) => &self.node,
            None => self.parse_other(text),
        }
    }

    fn parse_other(&mut self, text: &str) -> &Parsed {
        let spare = self.other.take();
        let parsed = self.other.insert(parse_by_tokens(text, self.module, spare));
        if self.module.dialect().target.is_none() {
            let firsts = parsed.features.iter().map(|(feature, _)| feature.releases().first);
            self.readers.first = firsts.fold(self.readers.first, u32::max);
        }
        parsed
    }
}
