//! Values as lists of scalars. Vectors and aggregates are flattened.

use ir::{Type, TypeKind};

use super::objects::{BASIS_BITS, INTEGER, OBJECT_BITS};
use super::spread::SPREAD_BITS;
use super::{Encoder, unsupported};
use crate::Unknown;
use crate::term::{Graph, Term};

/// An integer, a float or a pointer; also a byte of memory.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Lane<'g> {
    /// For a pointer, its address.
    pub(crate) bits: Term<'g>,
    pub(crate) poison: Term<'g>,
    /// A pointer's provenance.
    pub(crate) object: Term<'g>,
    /// The parameter that a pointer is based on, where an attribute makes that matter, or else 0.
    pub(crate) basis: Term<'g>,
    /// See [`spread`](super::spread).
    pub(crate) spread: Term<'g>,
    /// By its type. False for a byte.
    pub(crate) is_pointer: bool,
}

pub(crate) type Lanes<'g> = Vec<Lane<'g>>;

const MAX_LANES: usize = 8192;
/// The width of the widest integer, and of a vector that is cast to one.
pub(super) const MAX_WIDTH: u32 = 1 << 14;

impl<'g> Lane<'g> {
    /// A lane that is no pointer.
    pub(crate) fn new(bits: Term<'g>, poison: Term<'g>) -> Self {
        let graph = bits.graph();
        let (object, basis) = (graph.constant(OBJECT_BITS, INTEGER), graph.zero(BASIS_BITS));
        Self { bits, poison, object, basis, spread: graph.zero(SPREAD_BITS), is_pointer: false }
    }

    pub(super) fn pointer(address: Term<'g>, object: Term<'g>) -> Self {
        Self { object, is_pointer: true, ..Self::defined(address) }
    }

    pub(crate) fn defined(bits: Term<'g>) -> Self {
        Self::new(bits, bits.graph().truth(false))
    }

    pub(super) fn poison(graph: &'g Graph, width: u32) -> Self {
        Self::new(graph.zero(width), graph.truth(true))
    }

    pub(super) fn poison_if(self, condition: Term<'g>) -> Self {
        Self { poison: self.poison | condition, ..self }
    }

    pub(crate) fn terms(self) -> [Term<'g>; 5] {
        [self.bits, self.poison, self.object, self.basis, self.spread]
    }

    pub(super) fn map(self, change: impl FnMut(Term<'g>) -> Term<'g>) -> Self {
        let [bits, poison, object, basis, spread] = self.terms().map(change);
        Self { bits, poison, object, basis, spread, ..self }
    }

    pub(crate) fn has_undef(self) -> bool {
        self.terms().iter().any(|term| term.contents().undef)
    }

    pub(super) fn select(condition: Term<'g>, yes: Self, no: Self) -> Self {
        // The bits of poison are never looked at, so they may as well be those of the other side.
        let yes = if yes.poison.is_ones() { Self { poison: yes.poison, ..no } } else { yes };
        let no = if no.poison.is_ones() { Self { poison: no.poison, ..yes } } else { no };
        Self {
            bits: condition.select(yes.bits, no.bits),
            poison: condition.select(yes.poison, no.poison),
            object: condition.select(yes.object, no.object),
            basis: condition.select(yes.basis, no.basis),
            spread: condition.select(yes.spread, no.spread),
            is_pointer: yes.is_pointer || no.is_pointer,
        }
    }

    pub(crate) fn differs(self, other: Self) -> Term<'g> {
        let pairs = self.terms().into_iter().zip(other.terms());
        self.bits.graph().any(pairs.map(|(left, right)| left.differs(right)))
    }
}

pub(super) fn select<'g>(condition: Term<'g>, yes: &[Lane<'g>], no: &[Lane<'g>]) -> Lanes<'g> {
    yes.iter().zip(no).map(|(&yes, &no)| Lane::select(condition, yes, no)).collect()
}

impl Encoder<'_, '_> {
    /// The type of each lane of `ty`.
    pub(super) fn scalars(&self, ty: Type) -> Result<Vec<Type>, Unknown> {
        let (mut pending, mut scalars, mut visited) = (vec![ty], Vec::new(), 0);
        while let Some(ty) = pending.pop() {
            let (element, count) = match self.module.resolve(ty).kind() {
                TypeKind::Void => continue,
                TypeKind::Struct { fields, .. } => {
                    pending.extend(fields.iter().rev());
                    (ty, 0)
                }
                TypeKind::Array { len, element } => (element, len),
                TypeKind::Vector { len, scalable: false, element } => (element, len.into()),
                _ => {
                    self.width(ty)?;
                    scalars.push(ty);
                    continue;
                }
            };
            visited = count.saturating_add(visited + 1);
            if visited > 2 * MAX_LANES as u64 || scalars.len() > MAX_LANES {
                return Err(Unknown::TooLarge);
            }
            pending.extend((0..count).map(|_| element));
        }
        Ok(scalars)
    }

    /// Of a scalar.
    pub(super) fn width(&self, ty: Type) -> Result<u32, Unknown> {
        let layout = self.module.data_layout();
        match ty.kind() {
            TypeKind::Int(bits) if bits <= MAX_WIDTH => Ok(bits),
            TypeKind::Float(format) => Ok(format.bits()),
            TypeKind::Pointer { .. } if !self.module.has_known_layout() => {
                unsupported("pointers of a target whose data layout is not known")
            }
            TypeKind::Pointer { address_space, .. }
                if [layout.pointer_bits(address_space), layout.index_bits(address_space)]
                    == [self.world.objects.width; 2]
                    && !layout.non_integral.contains(&address_space) =>
            {
                Ok(self.world.objects.width)
            }
            _ => unsupported(format!("the type `{ty}`")),
        }
    }
}
