//! What attributes promise of a function or a call, apart from facts about single values.

use ir::{
    Access, Attribute, AttributeArgument, AttributeKind, AttributeMeaning, AttributePosition,
    Captures, Flags, MemoryEffects, Module,
};

use super::facts::Fact;

#[derive(Clone, Debug)]
pub(crate) struct Promises {
    pub(super) memory: MemoryEffects,
    /// Those that may be dropped.
    pub(super) attributes: Vec<Attribute>,
    /// Fast-math flags, and `tail` where it says anything.
    pub(super) flags: Flags,
    pub(super) metadata: Vec<u32>,
}

impl Promises {
    pub(super) fn none() -> Self {
        Self {
            memory: MemoryEffects::ANY,
            attributes: Vec::new(),
            flags: Flags::empty(),
            metadata: Vec::new(),
        }
    }

    /// Also describes the attributes that must stay exactly as they are. Groups have been expanded.
    pub(super) fn of(
        module: &Module,
        attributes: impl Iterator<Item = Attribute>,
    ) -> (Self, Vec<String>) {
        let (mut promises, mut fixed) = (Self::none(), Vec::new());
        for attribute in attributes {
            let Attribute { kind, position, argument, .. } = attribute;
            let memory = MemoryEffects::ANY.narrowed_by([attribute].into_iter());
            match kind.meaning() {
                _ if position == AttributePosition::Function
                    && (kind == AttributeKind::Memory || memory != MemoryEffects::ANY) =>
                {
                    promises.memory = promises.memory.narrowed_by([attribute].into_iter());
                }
                _ if Fact::is_one(kind) || kind == AttributeKind::ImmArg => {}
                AttributeMeaning::Promise | AttributeMeaning::Poison => {
                    promises.attributes.push(attribute)
                }
                AttributeMeaning::Abi | AttributeMeaning::Semantics => fixed.push(match argument {
                    AttributeArgument::Type(ty) => format!(
                        "{position:?} {kind:?} {:?}",
                        module.layout(ty).map(|it| (it.size, it.align))
                    ),
                    _ => format!("{position:?} {kind:?} {argument:?}"),
                }),
                AttributeMeaning::Hint
                | AttributeMeaning::CodeGeneration
                | AttributeMeaning::Other => {}
            }
        }
        fixed.sort_unstable();
        fixed.dedup();
        (promises, fixed)
    }

    pub(super) fn has(&self, kind: AttributeKind) -> bool {
        self.has_at(AttributePosition::Function, kind)
    }

    pub(super) fn has_at(&self, position: AttributePosition, kind: AttributeKind) -> bool {
        self.attributes.iter().any(|it| (it.position, it.kind) == (position, kind))
    }

    pub(super) fn add(&mut self, kind: AttributeKind) {
        let (position, argument) = (AttributePosition::Function, AttributeArgument::None);
        self.attributes.push(Attribute { kind, position, argument, span: ir::Span::default() });
    }

    /// What may be done through a pointer parameter, by its own attributes.
    pub(super) fn access(&self, position: AttributePosition) -> Access {
        let own = self.attributes.iter().copied().filter(|it| it.position == position);
        MemoryEffects::ANY.narrowed_by(own).argument
    }

    /// What may be kept of a pointer parameter, and what may be returned of it.
    pub(super) fn captures(&self, position: AttributePosition) -> (Captures, Captures) {
        let own = self
            .attributes
            .iter()
            .filter(|it| it.position == position)
            .filter_map(Attribute::captures);
        own.fold((Captures::all(), Captures::all()), |left, it| {
            (left.0 & it.0, left.1 & (it.0 | it.1))
        })
    }

    pub(super) fn limits_memory_to(&self, other: MemoryEffects) -> bool {
        let mine = self.memory;
        other.argument.contains(mine.argument)
            && other.inaccessible.contains(mine.inaccessible)
            && other.other.contains(mine.other)
    }

    pub(super) fn keeps(&self, promise: &Attribute) -> bool {
        let position = promise.position;
        match (promise.kind, promise.captures()) {
            (AttributeKind::ReadNone | AttributeKind::ReadOnly | AttributeKind::WriteOnly, _) => {
                MemoryEffects::ANY
                    .narrowed_by([*promise].into_iter())
                    .argument
                    .contains(self.access(position))
            }
            (_, Some((kept, returned))) => {
                let mine = self.captures(position);
                kept.contains(mine.0) && (kept | returned).contains(mine.1)
            }
            (kind, None) => self.attributes.iter().any(|it| {
                (it.position, it.kind, it.argument) == (position, kind, promise.argument)
            }),
        }
    }

    pub(crate) fn implies(&self, other: &Self) -> bool {
        self.limits_memory_to(other.memory)
            && self.flags.contains(other.flags)
            && other.metadata.iter().all(|promise| self.metadata.contains(promise))
            && other.attributes.iter().all(|promise| self.keeps(promise))
    }

    /// Equal for equal promises, in any order.
    pub(super) fn describe(&self) -> String {
        let each = self
            .attributes
            .iter()
            .map(|it| format!("{:?} {:?} {:?}", it.position, it.kind, it.argument));
        let attributes: std::collections::BTreeSet<_> = each.collect();
        format!("{:?} {attributes:?} {:?} {:?}", self.memory, self.flags, self.metadata)
    }
}

/// The attributes of `list` at every position, for a function of `parameters` parameters.
pub(super) fn expand<'a>(
    module: &'a Module,
    list: &'a [Attribute],
    parameters: usize,
) -> impl Iterator<Item = Attribute> + 'a {
    let positions = (0..parameters as u32).map(AttributePosition::Parameter);
    let positions = positions.chain([AttributePosition::Function, AttributePosition::Return]);
    positions.flat_map(|position| module.attributes_at(list, position))
}
