//! What attributes promise about a function or a call.
//!
//! An attribute is modelled, or says nothing about behaviour, or taints the run.

use ir::{
    Access, Attribute, AttributeArgument, AttributeKind, AttributeMeaning, AttributePosition,
    Effects, MemoryEffects, Name, Symbol, Type,
};

use super::{Program, Promises};
use crate::bits::Bits;

/// The promises of a function, or of a call together with its callee.
#[derive(Clone)]
pub(crate) struct Contract {
    pub(crate) result: Promises,
    pub(crate) parameters: Vec<Promises>,
    pub(crate) effects: MemoryEffects,
    /// Of the other memory that `effects` lets it write, it writes `errno` at most.
    pub(crate) writes_only_errno: bool,
    pub(crate) no_unwind: bool,
    pub(crate) no_return: bool,
    pub(crate) will_return: bool,
    pub(crate) must_progress: bool,
    pub(crate) allocator: Allocator,
    /// An attribute that may matter and has no model.
    pub(crate) unchecked: Option<AttributeKind>,
    /// Whether any function attribute is written at all.
    pub(crate) is_annotated: bool,
}

/// What `allockind` and its companions say. The numbers are those of parameters.
#[derive(Clone, Copy, Default)]
pub(crate) struct Allocator {
    pub(crate) allocates: bool,
    pub(crate) reallocates: bool,
    pub(crate) frees: bool,
    pub(crate) is_zeroed: bool,
    pub(crate) size: Option<(u32, Option<u32>)>,
    pub(crate) align: Option<usize>,
    pub(crate) pointer: Option<usize>,
}

/// A list of attributes, and the global in whose text it stands.
#[derive(Clone, Copy)]
pub(crate) struct Written<'a> {
    pub(crate) program: &'a Program<'a>,
    pub(crate) owner: Name,
    pub(crate) attributes: &'a [Attribute],
}

impl Contract {
    /// What all of `lists` promise together, of a call with arguments of these types.
    pub(crate) fn new(lists: &[Written<'_>], parameters: &[Type]) -> Self {
        let mut contract = Self {
            result: Promises::default(),
            parameters: vec![Promises::default(); parameters.len()],
            effects: MemoryEffects::ANY,
            writes_only_errno: false,
            no_unwind: false,
            no_return: false,
            will_return: false,
            must_progress: false,
            allocator: Allocator::default(),
            unchecked: None,
            is_annotated: false,
        };
        for &Written { program, owner, attributes } in lists {
            for attribute in attributes {
                let group = attribute.int().filter(|_| attribute.kind == AttributeKind::Group);
                let (owner, members) = match group.map(|id| id as u32) {
                    Some(id) => (
                        Symbol::AttributeGroup(id),
                        program.module.attribute_group(id).unwrap_or(&[]),
                    ),
                    None => (Symbol::Global(owner), std::slice::from_ref(attribute)),
                };
                for member in members {
                    // The parser counts `errnomem` among the other memory.
                    if let AttributeArgument::Memory(effects) = member.argument
                        && effects.other.contains(Access::WRITE)
                        && let Some(item) = program.document.definition(owner)
                    {
                        let text = program.document.slice(member.span.in_file(item.span.start));
                        let default = text.split(['(', ',', ')']).nth(1).map(str::trim);
                        contract.writes_only_errno |=
                            !matches!(default, Some("write" | "readwrite"));
                    }
                    match attribute.position {
                        AttributePosition::Function => contract.add(*member),
                        AttributePosition::Return => {
                            add_promise(&mut contract.result, program, *member, None)
                        }
                        AttributePosition::Parameter(index) => {
                            let index = index as usize;
                            let Some(promises) = contract.parameters.get_mut(index) else {
                                continue;
                            };
                            add_promise(promises, program, *member, parameters[index].pointee());
                            let Allocator { align, pointer, .. } = &mut contract.allocator;
                            *align = align
                                .or((member.kind == AttributeKind::AllocAlign).then_some(index));
                            *pointer = pointer
                                .or((member.kind == AttributeKind::AllocPtr).then_some(index));
                        }
                    }
                }
            }
        }
        contract
    }

    /// LLVM knows an intrinsic's attributes whether or not they are written.
    pub(super) fn include(&mut self, effects: Effects) {
        self.effects = narrowed(self.effects, effects.memory);
        self.no_unwind |= !effects.may_unwind;
        self.no_return |= effects.no_return;
        self.will_return |= effects.will_return;
        self.is_annotated = true;
    }

    fn add(&mut self, attribute: Attribute) {
        use AttributeKind::*;
        self.is_annotated = true;
        self.effects = self.effects.narrowed_by([attribute].into_iter());
        match (attribute.kind, attribute.argument) {
            (NoUnwind, _) => self.no_unwind = true,
            (NoReturn, _) => self.no_return = true,
            (WillReturn, _) => self.will_return = true,
            (Speculatable, _) => (self.will_return, self.no_unwind) = (true, true),
            (MustProgress, _) => self.must_progress = true,
            (AllocSize, AttributeArgument::Pair(size, count)) => {
                self.allocator.size = Some((size, count))
            }
            (AllocKind, _) => {
                let has = |kind| attribute.alloc_kind().is_some_and(|it| it.contains(kind));
                let Allocator { allocates, reallocates, frees, is_zeroed, .. } =
                    &mut self.allocator;
                let kinds = [
                    ir::AllocKind::ALLOC,
                    ir::AllocKind::REALLOC,
                    ir::AllocKind::FREE,
                    ir::AllocKind::ZEROED,
                ];
                [*allocates, *reallocates, *frees, *is_zeroed] = kinds.map(has);
            }
            // `effects` has these, and a routine's environment has the next.
            (
                Memory
                | ReadNone
                | ReadOnly
                | WriteOnly
                | ArgMemOnly
                | InaccessibleMemOnly
                | InaccessibleMemOrArgMemOnly,
                _,
            )
            | (NullPointerIsValid | DenormalFpEnv | Naked | VScaleRange, _) => {}
            // There is one thread, and an unknown callee never frees, calls back or returns twice.
            (
                NoFree | NoSync | NoCallback | NoRecurse | ReturnsTwice | Convergent
                | NoDivergenceSource,
                _,
            ) => {}
            // On a function this is the alignment of its code.
            (Align, _) => {}
            // These limit what a pass may do, and a made-up result is never poison.
            (Builtin | NoBuiltin | NoDuplicate | StrictFp | NoCreateUndefOrPoison, _)
            | (PresplitCoroutine | CoroElideSafe | CoroOnlyDestroyWhenComplete, _) => {}
            (kind, _) => self.unchecked = self.unchecked.or(is_meaningful(kind).then_some(kind)),
        }
    }

    pub(crate) fn restricts_memory(&self) -> bool {
        self.effects != MemoryEffects::ANY
    }

    /// What the callee may do through its argument at `index`.
    pub(crate) fn access_through(&self, index: usize) -> Access {
        self.effects.argument - self.parameters.get(index).map_or(Access::empty(), |it| it.denied)
    }
}

fn narrowed(a: MemoryEffects, b: MemoryEffects) -> MemoryEffects {
    let mut both = a;
    both.argument &= b.argument;
    both.inaccessible &= b.inaccessible;
    both.other &= b.other;
    both
}

/// `pointee` is what a typed pointer points to.
fn add_promise(
    promises: &mut Promises,
    program: &Program<'_>,
    attribute: Attribute,
    pointee: Option<Type>,
) {
    use AttributeKind::*;
    let (int, ty) = (attribute.int().unwrap_or(0), attribute.ty().or(pointee));
    let layout = || ty.and_then(|ty| program.module.layout(ty).ok());
    match (attribute.kind, attribute.argument) {
        (NoUndef, _) => promises.no_undef = true,
        (NonNull, _) => promises.non_null = true,
        // A written alignment takes the place of the one that `sret` implies.
        (Align, _) if std::mem::take(&mut promises.is_align_implied) => promises.align = int,
        (Align, _) => promises.align = promises.align.max(int),
        (Dereferenceable, _) => promises.dereferenceable = promises.dereferenceable.max(int),
        (DereferenceableOrNull, _) => {
            promises.dereferenceable_or_null = promises.dereferenceable_or_null.max(int);
        }
        (_, AttributeArgument::Range { bounds: Some((low, high)), .. }) => {
            promises.ranges.push(vec![(Bits::from_i64(64, low), Bits::from_i64(64, high))]);
        }
        (Range, _) => promises.is_unreadable = true,
        (NoFpClass, _) => promises.excluded_classes |= int as u32,
        (ByVal, _) => promises.by_value = ty.or(promises.by_value).or(Some(Type::UNKNOWN)),
        (ReadNone, _) => promises.denied = Access::all(),
        (ReadOnly, _) => promises.denied |= Access::WRITE,
        (WriteOnly, _) => promises.denied |= Access::READ,
        (Initializes, _) => promises.initializes.extend(attribute.initialized_ranges()),
        (NoAlias, _) => promises.no_alias = true,
        (SRet | ByRef | InAlloca | Preallocated, _) => {
            let size = layout().map_or(0, |it| it.store_size);
            promises.dereferenceable = promises.dereferenceable.max(size);
            if let Some(layout) = layout().filter(|_| attribute.kind == SRet && promises.align == 0)
            {
                (promises.align, promises.is_align_implied) = (layout.align, true);
            }
            (promises.is_separate, promises.is_writable) = (true, attribute.kind != ByRef);
            promises.is_dead_on_return |= matches!(attribute.kind, InAlloca | Preallocated);
            // Before `dead_on_unwind`, LLVM took that for granted of `sret`.
            promises.is_dead_on_unwind |= attribute.kind != ByRef;
        }
        (SwiftError, _) => (promises.is_separate, promises.is_writable) = (true, true),
        (Writable, _) => promises.is_writable = true,
        (DeadOnReturn, _) => promises.is_dead_on_return = true,
        (DeadOnUnwind, _) => promises.is_dead_on_unwind = true,
        (NoCapture | Captures, _) => promises.no_capture |= attribute.forbids_capture(),
        (Returned, _) => promises.is_returned = true,
        // The contract has the first two, and the others say nothing of what a run does.
        (AllocAlign | AllocPtr | NoFree | NoFreeObj | ElementType | ImmArg, _) => {}
        (kind, _) => promises.is_unreadable |= is_meaningful(kind),
    }
}

/// Whether an attribute that has no model could explain a difference.
fn is_meaningful(kind: AttributeKind) -> bool {
    match kind.meaning() {
        AttributeMeaning::Poison | AttributeMeaning::Promise | AttributeMeaning::Semantics => true,
        AttributeMeaning::Abi
        | AttributeMeaning::Hint
        | AttributeMeaning::CodeGeneration
        | AttributeMeaning::Other => false,
    }
}
