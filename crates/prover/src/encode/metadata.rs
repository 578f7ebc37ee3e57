//! Metadata on instructions: facts about a result, or promises that both functions must share.

use ir::{Attachment, AttachmentKind, AttachmentMeaning, Inst, Metadata, Node, Pool, Symbol};

use super::facts::Fact;
use super::{Encoder, unsupported};
use crate::Unknown;
use crate::term::Term;

/// How many nodes are read for one attachment. That also ends a cycle.
const MAX_NODES: u32 = 200;

enum Role {
    Harmless,
    Fact(AttachmentKind),
    /// It means the same wherever its text is the same.
    Promise,
    Unknown,
}

fn role(attachment: &Attachment) -> Role {
    use AttachmentKind as A;
    // LLVM drops the kinds that it does not know, so they cannot change the meaning.
    let Some(kind) = attachment.known_kind() else { return Role::Harmless };
    match (kind, kind.meaning()) {
        (A::NoUndef | A::Dereferenceable | A::DereferenceableOrNull, _)
        | (_, AttachmentMeaning::Poison) => Role::Fact(kind),
        (A::Tbaa | A::TbaaStruct | A::InvariantLoad, _) => Role::Promise,
        (_, AttachmentMeaning::Hint | AttachmentMeaning::DebugInfo) => Role::Harmless,
        (_, AttachmentMeaning::Promise | AttachmentMeaning::Semantics) => Role::Unknown,
    }
}

impl<'g> Encoder<'_, 'g> {
    /// For an instruction that does not access memory.
    pub(super) fn only_facts(&self, inst: Inst) -> Result<(), Unknown> {
        match self
            .function
            .attachments(inst)
            .iter()
            .find(|it| matches!(role(it), Role::Promise | Role::Unknown))
        {
            Some(attachment) => self.cannot_check(|| format!("`!{}`", attachment.kind)),
            None => Ok(()),
        }
    }

    /// A number for each promise of a load, store or call, with the condition under which it is made.
    pub(super) fn access_promises(&mut self, inst: Inst) -> Result<Vec<(u32, Term<'g>)>, Unknown> {
        let mut promises = Vec::new();
        for attachment in self.function.attachments(inst) {
            match role(attachment) {
                Role::Harmless | Role::Fact(_) => {}
                Role::Unknown => self.cannot_check(|| format!("`!{}`", attachment.kind))?,
                Role::Promise => {
                    let text = format!("!{} {}", attachment.kind, self.spell(attachment.node)?);
                    promises.push((self.world.number(text), self.graph.truth(true)));
                }
            }
        }
        Ok(promises)
    }

    /// With every node written out, so that it does not depend on their numbers.
    pub(super) fn spell(&self, metadata: Metadata) -> Result<String, Unknown> {
        self.spell_in(self.function, self.subject.text, metadata, &mut MAX_NODES.clone())
    }

    fn spell_in(
        &self,
        pool: &Pool,
        text: &str,
        metadata: Metadata,
        budget: &mut u32,
    ) -> Result<String, Unknown> {
        let Some(left) = budget.checked_sub(1) else { return unsupported("metadata this large") };
        *budget = left;
        Ok(match metadata {
            Metadata::Reference(_) | Metadata::Inline(_) => {
                self.with_node(pool, text, metadata, |pool, text, node| {
                    if pool.node(node).distinct {
                        return unsupported("`distinct` metadata here");
                    }
                    let fields = pool
                        .fields(node)
                        .iter()
                        .map(|field| self.spell_in(pool, text, field.value, budget));
                    Ok(format!("{{{}}}", fields.collect::<Result<Vec<_>, _>>()?.join(", ")))
                })?
            }
            Metadata::String(span) | Metadata::Words(span) => format!("{:?}", &text[span]),
            Metadata::Value(value) => match pool.as_int(value) {
                Some(int) => int.to_string(),
                None => return unsupported("a value in metadata"),
            },
            Metadata::Null | Metadata::Int(_) | Metadata::Bool(_) => format!("{metadata:?}"),
        })
    }

    fn with_node<T>(
        &self,
        pool: &Pool,
        text: &str,
        metadata: Metadata,
        read: impl FnOnce(&Pool, &str, Node) -> Result<T, Unknown>,
    ) -> Result<T, Unknown> {
        let item = match metadata {
            Metadata::Inline(node) => return read(pool, text, node),
            Metadata::Reference(id) => self.subject.document.parse_definition(Symbol::Metadata(id)),
            _ => None,
        };
        match item.as_ref().and_then(|item| Some((item, item.node()?))) {
            Some((item, (pool, node))) => read(pool, &item.text, node),
            None => unsupported("metadata that is not defined"),
        }
    }

    pub(super) fn attached_facts(&self, inst: Inst) -> Result<Vec<Fact<'g>>, Unknown> {
        let mut facts = Vec::new();
        for attachment in self.function.attachments(inst) {
            let Role::Fact(kind) = role(attachment) else { continue };
            let numbers = self.with_node(
                self.function,
                self.subject.text,
                attachment.node,
                |pool, _, node| {
                    let number = |field: &ir::Field| match field.value {
                        Metadata::Value(value) => Some(
                            self.graph.signed(pool.type_of(value).int_bits()?, pool.as_int(value)?),
                        ),
                        _ => None,
                    };
                    Ok(pool.fields(node).iter().map(number).collect::<Option<Vec<_>>>())
                },
            )?;
            let first = numbers.as_ref().and_then(|numbers| numbers.first()?.as_u64());
            facts.push(match (kind, numbers, first) {
                (AttachmentKind::NoUndef, ..) => Fact::NoUndef,
                (AttachmentKind::NonNull, ..) => Fact::NonNull,
                (AttachmentKind::Range, Some(bounds), _) => {
                    Fact::Range(bounds.as_chunks().0.to_vec())
                }
                (AttachmentKind::Align, _, Some(bytes)) => Fact::Align(bytes),
                (AttachmentKind::NoFpClass, _, Some(mask)) => Fact::NoFpClass(mask),
                (AttachmentKind::Dereferenceable, _, Some(bytes)) => {
                    Fact::Dereferenceable { bytes, or_null: false }
                }
                (AttachmentKind::DereferenceableOrNull, _, Some(bytes)) => {
                    Fact::Dereferenceable { bytes, or_null: true }
                }
                _ => {
                    self.cannot_check(|| format!("this `!{}`", attachment.kind))?;
                    continue;
                }
            });
        }
        Ok(facts)
    }
}
