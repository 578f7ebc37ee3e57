//! The accesses of one object that made promises about other accesses.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use ir::Intrinsic;

use crate::program::{Program, ScopeLists};
use crate::stop::{Result, Stop};

/// Accesses are filed under each stretch of this many bytes that they touch.
const BUCKET: i64 = 16;

#[derive(Default)]
pub(crate) struct History {
    /// For the function after: the `!tbaa` node of the last store to each byte, if that had one.
    stored_as: BTreeMap<i64, u32>,
    buckets: BTreeMap<i64, Vec<TaggedAccess>>,
    /// What may no longer be stored to, and what promised that.
    pub(crate) invariant: Vec<(Range<i64>, Promise)>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Promise {
    /// An attribute or an attachment.
    Keyword(&'static str),
    Intrinsic(Intrinsic),
}

#[derive(Clone, PartialEq)]
pub(crate) struct TaggedAccess {
    pub(crate) range: Range<i64>,
    pub(crate) is_write: bool,
    /// The number of its `!tbaa` node.
    pub(crate) tbaa: Option<u32>,
    /// Scopes and parallel loops hold within one frame.
    pub(crate) frame: u32,
    pub(crate) scopes: Option<Rc<ScopeLists>>,
    /// For an access of a parallel loop: how many loop latches the frame had passed.
    pub(crate) iteration: Option<u32>,
}

pub(crate) fn overlap(a: &Range<i64>, b: &Range<i64>) -> bool {
    a.start < b.end && b.start < a.end
}

impl History {
    /// Fails if the access meets an earlier one that it promised not to alias, and one of them writes.
    pub(crate) fn record(&mut self, program: &Program<'_>, access: &TaggedAccess) -> Result<()> {
        let buckets =
            access.range.start.div_euclid(BUCKET)..=(access.range.end - 1).div_euclid(BUCKET);
        for bucket in buckets {
            let (earlier, mut is_known) = (self.buckets.entry(bucket).or_default(), false);
            for other in earlier.iter().filter(|it| overlap(&it.range, &access.range)) {
                if access.is_write || other.is_write {
                    access.check_against(program, other)?;
                }
                is_known = is_known || access.is_like(other);
            }
            if !is_known {
                earlier.push(access.clone());
            }
        }
        Ok(())
    }

    pub(crate) fn note_store(&mut self, range: Range<i64>, tbaa: Option<u32>) {
        match tbaa {
            Some(tag) => self.stored_as.extend(range.map(|offset| (offset, tag))),
            None => self.stored_as.extract_if(range, |_, _| true).for_each(drop),
        }
    }

    /// The bytes whose last store a load with this tag promises not to alias.
    pub(crate) fn mistyped(
        &self,
        program: &Program<'_>,
        range: Range<i64>,
        tag: u32,
    ) -> impl Iterator<Item = i64> {
        let stored = self.stored_as.range(range);
        stored.filter(move |it| !program.types_may_alias(*it.1, tag)).map(|it| *it.0)
    }

    pub(crate) fn check_store(&self, range: &Range<i64>) -> Result<()> {
        let promise = self.invariant.iter().find(|(fixed, _)| overlap(fixed, range));
        match promise {
            Some((_, Promise::Keyword(keyword))) => Err(Stop::broken(keyword)),
            Some((_, Promise::Intrinsic(intrinsic))) => Err(Stop::broken(intrinsic.name())),
            None => Ok(()),
        }
    }
}

impl TaggedAccess {
    fn check_against(&self, program: &Program<'_>, other: &Self) -> Result<()> {
        if self.tbaa.zip(other.tbaa).is_some_and(|(a, b)| !program.types_may_alias(a, b)) {
            return Err(Stop::broken("!tbaa"));
        }
        if self.frame != other.frame {
            return Ok(());
        }
        if let (Some(a), Some(b)) = (&self.scopes, &other.scopes)
            && (a.excludes(b) || b.excludes(a))
        {
            return Err(Stop::broken("!noalias"));
        }
        match self.iteration.zip(other.iteration) {
            Some((a, b)) if a != b => Err(Stop::broken("llvm.loop.parallel_accesses")),
            _ => Ok(()),
        }
    }

    /// Whether `earlier` already conflicts with all that this access will.
    fn is_like(&self, earlier: &Self) -> bool {
        (&self.range, self.is_write, self.tbaa, self.frame)
            == (&earlier.range, earlier.is_write, earlier.tbaa, earlier.frame)
            && self.scopes == earlier.scopes
            && self.iteration.is_some() == earlier.iteration.is_some()
    }
}
