//! What attributes and metadata say of a value.

use ir::{Attribute, AttributeArgument, AttributeKind, Type};

use super::float::{Float, format_of};
use super::{Encoder, Lanes};
use crate::Unknown;
use crate::term::Term;

#[derive(Clone, Debug)]
pub(super) enum Fact<'g> {
    NoUndef,
    NonNull,
    Align(u64),
    /// Ranges that may wrap, each without its end.
    Range(Vec<[Term<'g>; 2]>),
    NoFpClass(u64),
    Dereferenceable {
        bytes: u64,
        or_null: bool,
    },
}

impl<'g> Fact<'g> {
    /// Whether [`Encoder::facts`] takes care of attributes of this kind.
    pub(super) fn is_one(kind: AttributeKind) -> bool {
        use AttributeKind as A;
        matches!(
            kind,
            A::NoUndef
                | A::NonNull
                | A::Align
                | A::Range
                | A::NoFpClass
                | A::Dereferenceable
                | A::DereferenceableOrNull
        )
    }

    pub(super) fn forbids_undef(&self) -> bool {
        matches!(self, Self::NoUndef | Self::Dereferenceable { .. })
    }
}

impl<'g> Encoder<'_, 'g> {
    pub(super) fn facts(
        &self,
        attributes: impl Iterator<Item = Attribute>,
    ) -> Result<Vec<Fact<'g>>, Unknown> {
        let mut facts = Vec::new();
        for attribute in attributes {
            facts.extend(self.pointee_fact(attribute));
            if !Fact::is_one(attribute.kind) {
                continue;
            }
            facts.push(match (attribute.kind, attribute.argument) {
                (AttributeKind::NoUndef, _) => Fact::NoUndef,
                (AttributeKind::NonNull, _) => Fact::NonNull,
                (AttributeKind::Align, AttributeArgument::Int(bytes)) => Fact::Align(bytes),
                (AttributeKind::NoFpClass, AttributeArgument::Int(mask)) => Fact::NoFpClass(mask),
                (kind, AttributeArgument::Int(bytes)) => Fact::Dereferenceable {
                    bytes,
                    or_null: kind == AttributeKind::DereferenceableOrNull,
                },
                (_, AttributeArgument::Range { ty, bounds: Some((start, end)) }) => {
                    let width = self.width(ty)?;
                    Fact::Range(vec![[start, end].map(|bound| self.graph.signed(width, bound))])
                }
                (kind, _) => {
                    self.cannot_check(|| format!("this `{}`", kind.keyword()))?;
                    continue;
                }
            });
        }
        Ok(facts)
    }

    /// `byval` and its kin say that a whole value of their type is there.
    fn pointee_fact(&self, attribute: Attribute) -> Option<Fact<'g>> {
        use AttributeKind as A;
        let has_pointee =
            matches!(attribute.kind, A::ByVal | A::ByRef | A::SRet | A::InAlloca | A::Preallocated);
        let layout = self.module.layout(attribute.ty().filter(|_| has_pointee)?).ok()?;
        let bytes = layout.store_size;
        (bytes > 0).then_some(Fact::Dereferenceable { bytes, or_null: false })
    }

    /// The value as it is once `facts` have made it poison, or behaviour undefined.
    pub(super) fn apply(
        &mut self,
        facts: &[Fact<'g>],
        mut lanes: Lanes<'g>,
        ty: Type,
    ) -> Result<Lanes<'g>, Unknown> {
        if facts.is_empty() {
            return Ok(lanes);
        }
        for (lane, ty) in lanes.iter_mut().zip(self.scalars(ty)?) {
            let (bits, given) = (lane.bits, *lane);
            for fact in facts {
                lane.poison |= match fact {
                    Fact::NonNull => bits.is(0),
                    &Fact::Align(bytes) => !bits.is_aligned(bytes),
                    Fact::Range(ranges) => !self
                        .graph
                        .any(ranges.iter().map(|&[start, end]| (bits - start).ult(end - start))),
                    &Fact::NoFpClass(mask) => Float { bits, format: format_of(ty)? }.is_in(mask),
                    Fact::NoUndef | Fact::Dereferenceable { .. } => continue,
                };
            }
            let is_poison = |fact: &&Fact<'g>| !fact.forbids_undef();
            if facts.iter().any(|fact| is_poison(&fact)) {
                let describe =
                    || format!("{ty} {:?}", Vec::from_iter(facts.iter().filter(is_poison)));
                *lane = self.spread(vec![*lane], &[given], describe)[0];
            }
            if facts.iter().any(Fact::forbids_undef) {
                *lane = self.well_defined(*lane);
            }
            for fact in facts {
                if let Fact::Dereferenceable { bytes: bytes @ 1.., or_null } = *fact {
                    let is_null = self.graph.truth(or_null) & lane.bits.is(0);
                    self.undefined_if(
                        !is_null & !self.is_dereferenceable(self.resolve(*lane), bits.like(bytes)),
                    );
                }
            }
        }
        Ok(lanes)
    }
}
