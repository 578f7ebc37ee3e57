//! Symbolic execution of a function along all of its paths at once.
//!
//! Where the encoding is not exact it errs in the direction that cannot give a wrong proof: the
//! function before gets no more undefined behaviour and no more freedom than it really has, and the
//! function after gets no less. What cannot be bounded so is [`Unknown::Unsupported`].

mod access;
mod call;
mod choice;
mod constant;
mod control;
mod event;
mod facts;
mod float;
mod float_intrinsic;
mod globals;
mod header;
mod instruction;
mod integer;
mod integer_intrinsic;
mod intrinsic;
mod lane;
mod memory;
mod metadata;
mod objects;
mod pointer;
mod promises;
mod spread;
mod state;
mod vector;

use db::Document;
use ir::{Flags, Function, Inst, Module};
use rustc_hash::FxHashMap;

pub(crate) use choice::{Origin, rename};
pub(crate) use event::{Answer, Event};
pub(crate) use header::Argument;
pub(crate) use lane::{Lane, Lanes};
pub(crate) use memory::{INITIAL_BYTE, Memories, Memory, Place, WRITTEN_BYTE};
pub(crate) use objects::{INTEGER, Kind, NO_OBJECT, Objects, UNINITIALIZED};
pub(crate) use state::{Snapshot, State};

use crate::Unknown;
use crate::solver::Clock;
use crate::term::{Graph, Term};

/// A term takes about 200 bytes.
pub(crate) const MAX_TERMS: usize = 1_000_000;

/// One of the two functions.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'g> {
    pub(crate) document: &'g Document,
    pub(crate) function: &'g Function,
    /// What the function's spans index.
    pub(crate) text: &'g str,
}

/// Which lanes of the arguments may be `undef`, where they lack `noundef`. Those may always be poison.
#[derive(Clone, PartialEq)]
pub(crate) enum Undef {
    Nowhere,
    /// Anywhere, and as a spread.
    AsSpread,
    Anywhere,
    InLanes(Vec<usize>),
}

/// What the two functions share: their input, their objects, and the states of memory.
pub(crate) struct World<'g> {
    pub(crate) graph: &'g Graph,
    pub(crate) clock: Clock<'g>,
    /// Before, then after.
    pub(crate) subjects: [Subject<'g>; 2],
    pub(crate) undef: Undef,
    /// Whether some value is not what it would be without spreads.
    pub(crate) spread_changes_values: bool,
    pub(crate) arguments: Vec<Argument<'g>>,
    pub(crate) objects: Objects<'g>,
    pub(crate) memories: Memories<'g>,
    /// Numbers for what must be alike in both functions: metadata, and the signatures of calls.
    numbers: FxHashMap<String, u32>,
    /// The fast-math flags that allow rewriting, by the shape of the operation that has them after.
    rewrites: FxHashMap<u64, Flags>,
}

/// All that one function can be seen to do.
pub(crate) struct Behavior<'g> {
    pub(crate) undefined: Term<'g>,
    /// The part of that which takes a spread.
    pub(crate) undefined_by_spread: Term<'g>,
    /// A loop goes on past the bound, and nothing is known from there on.
    pub(crate) exceeds_bound: Term<'g>,
    pub(crate) events: Vec<Event<'g>>,
    /// `None` if it never returns.
    pub(crate) exit: Option<(Snapshot<'g>, Lanes<'g>)>,
    /// Of the arguments that must not be `undef` at some use, whether they are.
    pub(crate) checked_arguments: Vec<Term<'g>>,
    pub(crate) promised_accesses: Vec<PromisedAccess<'g>>,
    pub(crate) shared_writes: Vec<SharedWrite<'g>>,
    /// The rest only serves to make an input of a model.
    pub(crate) answers: Vec<Answer<'g>>,
    /// Where pointers are loaded from, and whether.
    pub(crate) pointer_loads: Vec<(Term<'g>, Place<'g>)>,
    pub(crate) choices: Vec<Chosen<'g>>,
}

/// An access with a promise that is not modelled, such as `!tbaa`. The function after may make it
/// if the one before makes it too.
pub(crate) struct PromisedAccess<'g> {
    pub(crate) promise: u32,
    pub(crate) reached: Term<'g>,
    pub(crate) place: Place<'g>,
    pub(crate) size: Term<'g>,
}

/// A plain write to memory that another thread may be using.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct SharedWrite<'g> {
    pub(crate) reached: Term<'g>,
    pub(crate) place: Place<'g>,
    pub(crate) size: Term<'g>,
}

/// A value in which an instruction of the function after had a choice.
pub(crate) struct Chosen<'g> {
    pub(crate) inst: Inst,
    pub(crate) operand: Option<usize>,
    pub(crate) reached: Term<'g>,
    pub(crate) lanes: Lanes<'g>,
}

struct Encoder<'w, 'g> {
    world: &'w mut World<'g>,
    graph: &'g Graph,
    is_before: bool,
    subject: Subject<'g>,
    function: &'g Function,
    module: &'g Module,
    contract: header::Contract,
    /// The instruction that is being run, and the state of its path.
    inst: Option<Inst>,
    state: State<'g>,
    behavior: Behavior<'g>,
}

pub(crate) fn unsupported<T>(what: impl Into<String>) -> Result<T, Unknown> {
    Err(Unknown::Unsupported(what.into()))
}

impl<'g> World<'g> {
    pub(crate) fn new(
        graph: &'g Graph,
        clock: Clock<'g>,
        subjects: [Subject<'g>; 2],
        undef: Undef,
    ) -> Result<Self, Unknown> {
        let modules = subjects.map(|subject| subject.document.module());
        let [before, after] = modules.map(Module::data_layout);
        if before != after {
            return unsupported("a change of the data layout");
        }
        Ok(Self {
            graph,
            clock,
            subjects,
            undef,
            spread_changes_values: false,
            arguments: Vec::new(),
            objects: Objects::new(graph, before.pointer_bits(0)),
            memories: Memories::new(graph),
            numbers: FxHashMap::default(),
            rewrites: FxHashMap::default(),
        })
    }

    /// Both behaviours, before first. The function after is encoded first, so that the one before
    /// can follow it where it is free to.
    pub(crate) fn encode(&mut self, unroll: u32) -> Result<[Behavior<'g>; 2], Unknown> {
        let after = Encoder::new(self, false).run(unroll)?;
        let before = Encoder::new(self, true).run(unroll)?;
        Ok([before, after])
    }

    pub(crate) fn check_limits(&self) -> Result<(), Unknown> {
        if self.graph.len() > MAX_TERMS { Err(Unknown::TooLarge) } else { self.clock.check() }
    }

    /// What holds in every execution, as far as `terms` are concerned.
    pub(crate) fn axioms(&self, terms: &[Term<'g>]) -> Result<Vec<Term<'g>>, Unknown> {
        let mut axioms = self.objects.axioms(terms)?;
        // An argument that compares equal to `null` is taken to be `null`.
        let pointers = self
            .arguments
            .iter()
            .map(|it| it.lane)
            .filter(|it| it.is_pointer && it.object.value().is_none());
        axioms.extend(
            pointers
                .filter(|_| self.objects.is_flat)
                .map(|it| it.bits.is(0).implies(it.object.is(NO_OBJECT))),
        );
        Ok(axioms)
    }

    fn number(&mut self, description: String) -> u32 {
        let next = self.numbers.len() as u32;
        *self.numbers.entry(description).or_insert(next)
    }
}

impl<'w, 'g> Encoder<'w, 'g> {
    fn new(world: &'w mut World<'g>, is_before: bool) -> Self {
        let (graph, subject) = (world.graph, world.subjects[usize::from(!is_before)]);
        Self {
            world,
            graph,
            is_before,
            subject,
            function: subject.function,
            module: subject.document.module(),
            contract: header::Contract::default(),
            inst: None,
            state: State::new(graph),
            behavior: Behavior {
                undefined: graph.truth(false),
                undefined_by_spread: graph.truth(false),
                exceeds_bound: graph.truth(false),
                events: Vec::new(),
                exit: None,
                checked_arguments: Vec::new(),
                promised_accesses: Vec::new(),
                shared_writes: Vec::new(),
                answers: Vec::new(),
                pointer_loads: Vec::new(),
                choices: Vec::new(),
            },
        }
    }

    /// Execution goes on with whatever values result, since nothing after it matters.
    fn undefined_if(&mut self, condition: Term<'g>) {
        self.behavior.undefined |= self.state.reached() & condition;
    }

    /// For a promise that is not modelled. Ignoring it is safe in the function before only.
    fn cannot_check(&self, what: impl FnOnce() -> String) -> Result<(), Unknown> {
        if self.is_before { Ok(()) } else { unsupported(what()) }
    }
}
