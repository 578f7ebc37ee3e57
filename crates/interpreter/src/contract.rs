//! What attributes promise about a value or a call.

use ir::{
    Access, Attribute, AttributeArgument, AttributeKind, AttributePosition, MemoryEffects, Module,
    Type,
};

use crate::arithmetic::float::Format;
use crate::shape::Leaf;
use crate::value::{ObjectId, Scalar, mask};

/// The promises about an argument, a result or a loaded value.
#[derive(Clone, Default)]
pub(crate) struct Promises {
    pub(crate) no_undef: bool,
    pub(crate) non_null: bool,
    pub(crate) align: u64,
    pub(crate) dereferenceable: u64,
    pub(crate) dereferenceable_or_null: u64,
    /// The value is in one half-open, wrapping range of each list.
    pub(crate) ranges: Vec<Vec<(i64, i64)>>,
    pub(crate) excluded_classes: u32,
    /// One of them could not be read, so nothing can be said to keep it.
    pub(crate) is_unreadable: bool,
    pub(crate) by_value: Option<Type>,
    /// What is never done through this pointer.
    pub(crate) denied: Access,
    pub(crate) no_alias: bool,
    pub(crate) no_capture: bool,
    /// Nobody looks at the memory behind it afterwards.
    pub(crate) is_scratch: bool,
    pub(crate) is_returned: bool,
}

/// The promises of a function, or of a call together with its callee.
#[derive(Clone)]
pub(crate) struct Contract {
    pub(crate) result: Promises,
    pub(crate) parameters: Vec<Promises>,
    pub(crate) effects: MemoryEffects,
    pub(crate) no_unwind: bool,
    pub(crate) no_return: bool,
    pub(crate) will_return: bool,
    pub(crate) is_allocator: bool,
    /// Whether any function attribute is written at all.
    pub(crate) is_annotated: bool,
}

impl Promises {
    /// `!range` is the one promise that metadata can make of a call's result.
    pub(crate) fn include_ranges(&mut self, noted: &Self) {
        self.ranges.extend_from_slice(&noted.ranges);
        self.is_unreadable |= noted.is_unreadable;
    }

    fn add(&mut self, attribute: Attribute) {
        let int = attribute.int().unwrap_or(0);
        match (attribute.kind, attribute.argument) {
            (AttributeKind::NoUndef, _) => self.no_undef = true,
            (AttributeKind::NonNull, _) => self.non_null = true,
            (AttributeKind::Align, _) => self.align = self.align.max(int),
            (AttributeKind::Dereferenceable, _) => {
                self.dereferenceable = self.dereferenceable.max(int);
            }
            (AttributeKind::DereferenceableOrNull, _) => {
                self.dereferenceable_or_null = self.dereferenceable_or_null.max(int);
            }
            (_, AttributeArgument::Range { bounds, .. }) => match bounds {
                Some(bounds) => self.ranges.push(vec![bounds]),
                None => self.is_unreadable = true,
            },
            (AttributeKind::NoFpClass, _) => self.excluded_classes |= int as u32,
            (AttributeKind::ByVal, _) => {
                self.by_value = attribute.ty().or(self.by_value).or(Some(Type::UNKNOWN));
            }
            (AttributeKind::ReadNone, _) => self.denied = Access::all(),
            (AttributeKind::ReadOnly, _) => self.denied |= Access::WRITE,
            (AttributeKind::WriteOnly | AttributeKind::Initializes, _) => {
                self.denied.set(Access::READ, true);
            }
            (AttributeKind::NoAlias, _) => self.no_alias = true,
            (AttributeKind::SRet | AttributeKind::ByRef, _) => {
                (self.no_alias, self.non_null) = (true, true);
            }
            (AttributeKind::InAlloca | AttributeKind::Preallocated, _) => {
                (self.no_alias, self.non_null, self.is_scratch) = (true, true, true);
            }
            (AttributeKind::DeadOnReturn | AttributeKind::DeadOnUnwind, _) => {
                self.is_scratch |= attribute.kind == AttributeKind::DeadOnReturn;
                self.no_alias = true;
            }
            (AttributeKind::NoCapture, _) => self.no_capture = true,
            (AttributeKind::Captures, _) => self.no_capture |= attribute.int() == Some(0),
            (AttributeKind::Returned, _) => self.is_returned = true,
            _ => {}
        }
    }

    pub(crate) fn constrains_values(&self) -> bool {
        self.must_be_defined()
            || self.non_null
            || self.is_unreadable
            || self.align > 1
            || !self.ranges.is_empty()
            || self.excluded_classes != 0
    }

    pub(crate) fn must_be_defined(&self) -> bool {
        self.no_undef || self.dereferenceable > 0 || self.dereferenceable_or_null > 0
    }

    /// Whether `scalar` keeps the promises whose breach gives poison; `None` if that is open.
    pub(crate) fn admit(&self, leaf: Leaf, scalar: Scalar) -> Option<bool> {
        if self.is_unreadable {
            return None;
        }
        if leaf.ty.is_pointer() && (self.non_null || self.align > 1) {
            let pointer = scalar.pointer()?;
            let is_null = pointer.object == ObjectId::Null && pointer.offset == 0;
            let is_aligned = (pointer.offset as u64).is_multiple_of(self.align.max(1));
            return Some(is_aligned && !(self.non_null && is_null));
        }
        if leaf.ty.is_float() && self.excluded_classes != 0 {
            return Some(Format::of(leaf.ty)?.class(scalar)? & self.excluded_classes == 0);
        }
        if self.ranges.is_empty() {
            return Some(true);
        }
        let bits = scalar.known()?;
        let above = |bits: u128, low: i64| bits.wrapping_sub(low as u128) & mask(leaf.width);
        let holds = |&(low, high): &(i64, i64)| above(bits, low) < above(high as u128, low);
        Some(self.ranges.iter().all(|choices| choices.iter().any(holds)))
    }
}

impl Contract {
    /// What all of the attribute `lists` promise together.
    pub(crate) fn new(module: &Module, lists: &[&[Attribute]], parameters: usize) -> Self {
        let at = |position| lists.iter().flat_map(move |list| module.attributes_at(list, position));
        let promises = |position| {
            let mut promises = Promises::default();
            at(position).for_each(|attribute| promises.add(attribute));
            promises
        };
        let has = |kind| at(AttributePosition::Function).any(|attribute| attribute.kind == kind);

        Self {
            result: promises(AttributePosition::Return),
            parameters: (0..parameters as u32)
                .map(|index| promises(AttributePosition::Parameter(index)))
                .collect(),
            effects: MemoryEffects::ANY.narrowed_by(at(AttributePosition::Function)),
            no_unwind: has(AttributeKind::NoUnwind),
            no_return: has(AttributeKind::NoReturn),
            will_return: has(AttributeKind::WillReturn),
            is_allocator: has(AttributeKind::AllocKind) || has(AttributeKind::AllocSize),
            is_annotated: at(AttributePosition::Function).next().is_some(),
        }
    }

    pub(crate) fn may_write(&self) -> bool {
        let MemoryEffects { argument, inaccessible, other } = self.effects;
        (argument | inaccessible | other).contains(Access::WRITE)
    }

    /// What the callee may do through its argument at `index`.
    pub(crate) fn access_through(&self, index: usize) -> Access {
        self.effects.argument - self.parameters.get(index).map_or(Access::empty(), |it| it.denied)
    }
}
