//! What the metadata of an instruction promises.

use std::rc::Rc;

use ir::{Attachment, AttachmentKind, AttachmentMeaning, Function, Inst, Metadata};

use super::{Item, Program, Promises, ScopeLists};
use crate::taint::Taint;

#[derive(Default)]
pub(crate) struct Notes {
    /// About the result.
    pub(crate) promises: Promises,
    pub(crate) invariance: Option<Invariance>,
    pub(crate) tbaa: Option<u32>,
    /// The offset, size and tag of each field that a `memcpy` copies.
    pub(crate) tbaa_fields: Vec<(u64, u64, u32)>,
    pub(crate) scopes: Option<Rc<ScopeLists>>,
    /// It may belong to a loop whose iterations are independent.
    pub(crate) is_parallel: bool,
    /// It is the branch of a loop's latch.
    pub(crate) is_latch: bool,
    pub(crate) has_loose_rounding: bool,
    /// What is promised and not checked, as a noun phrase.
    pub(crate) unchecked: Option<(Taint, String)>,
}

/// With the keyword that promises it.
#[derive(Clone, Copy)]
pub(crate) enum Invariance {
    Always(&'static str),
    FromNowOn(&'static str),
}

impl Notes {
    pub(super) fn of(program: &Program<'_>, function: &Function, inst: Inst) -> Self {
        let (mut notes, mut scopes) = (Self::default(), ScopeLists::default());
        for attachment in function.attachments(inst) {
            if let Err(taint) = notes.add(program, function, attachment, &mut scopes) {
                notes.unchecked = Some((taint, format!("`!{}`", attachment.kind.as_str())));
            }
        }
        notes.scopes = (scopes != ScopeLists::default()).then(|| Rc::new(scopes));
        notes
    }

    /// Whether it says what other accesses do not alias.
    pub(crate) fn restricts_aliasing(&self) -> bool {
        self.tbaa.is_some()
            || self.scopes.is_some()
            || self.is_parallel
            || !self.tbaa_fields.is_empty()
    }

    /// Fails with the taint of a run that goes through what cannot be checked.
    fn add(
        &mut self,
        program: &Program<'_>,
        function: &Function,
        attachment: &Attachment,
        scopes: &mut ScopeLists,
    ) -> Result<(), Taint> {
        let items = || program.items(function, attachment.node);
        let number = || items().first().and_then(Item::number).ok_or(Taint::PROMISE);
        let promises = &mut self.promises;
        // `rewrite-statepoints-for-gc` marks the bases that it makes, and the collector checks them.
        if attachment.kind.as_str() == "is_base_value" {
            return Ok(());
        }
        // A kind that only some target knows may tell its passes anything.
        match attachment.known_kind().ok_or(Taint::GUESS)? {
            AttachmentKind::NoUndef => promises.no_undef = true,
            AttachmentKind::NonNull => promises.non_null = true,
            AttachmentKind::Align => promises.align = number()?,
            AttachmentKind::Dereferenceable => promises.dereferenceable = number()?,
            AttachmentKind::DereferenceableOrNull => promises.dereferenceable_or_null = number()?,
            AttachmentKind::NoFpClass => promises.excluded_classes = number()? as u32,
            AttachmentKind::Range => {
                let range = |pair: &[Item]| pair[0].bits().cloned().zip(pair[1].bits().cloned());
                let ranges: Option<_> = items().chunks_exact(2).map(range).collect();
                promises.ranges.push(ranges.ok_or(Taint::PROMISE)?);
            }
            AttachmentKind::InvariantLoad => {
                self.invariance = Some(Invariance::Always("!invariant.load"))
            }
            AttachmentKind::InvariantGroup => {
                self.invariance = Some(Invariance::FromNowOn("!invariant.group"))
            }
            AttachmentKind::Tbaa => {
                let Metadata::Reference(id) = attachment.node else { return Err(Taint::PROMISE) };
                if program.tag(id).ok_or(Taint::PROMISE)?.is_constant {
                    self.invariance = Some(Invariance::Always("!tbaa"));
                }
                self.tbaa = Some(id);
            }
            AttachmentKind::TbaaStruct => {
                let field = |it: &[Item]| Some((it[0].number()?, it[1].number()?, it[2].node()?));
                let fields: Option<_> = items().chunks_exact(3).map(field).collect();
                self.tbaa_fields = fields.ok_or(Taint::PROMISE)?;
            }
            AttachmentKind::AliasScope => {
                scopes.inside = program.scopes(&items()).ok_or(Taint::PROMISE)?
            }
            AttachmentKind::NoAlias => {
                scopes.apart_from = program.scopes(&items()).ok_or(Taint::PROMISE)?
            }
            AttachmentKind::AccessGroup | AttachmentKind::ParallelLoopAccess => {
                self.is_parallel = true
            }
            AttachmentKind::Loop => self.is_latch = true,
            AttachmentKind::FpMath => self.has_loose_rounding = true,
            // Unknown callees never free, and never keep a pointer.
            AttachmentKind::NoFree | AttachmentKind::Captures | AttachmentKind::CalleeType => {}
            kind => match kind.meaning() {
                AttachmentMeaning::Poison | AttachmentMeaning::Promise => {
                    return Err(Taint::PROMISE);
                }
                // The rest of those with a meaning speak to the back end.
                AttachmentMeaning::Semantics
                | AttachmentMeaning::Hint
                | AttachmentMeaning::DebugInfo => {}
            },
        }
        Ok(())
    }
}
