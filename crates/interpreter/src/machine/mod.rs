//! Runs one function on one input.
//!
//! The two sides are not run alike. The runs of the function before must stand for *every*
//! behaviour that it may have, so what it may choose stays open or is forked on, and whatever may
//! be undefined ends the run. A run of the function after need only be *one* of its behaviours, so
//! it picks values, and only what is certain counts as undefined.

mod access;
mod activation;
mod atomic;
mod call;
mod choice;
mod collector;
mod constant;
mod control;
mod coroutine;
mod encoding;
mod floating;
mod forward;
mod heap;
mod intrinsic;
mod object;
mod operation;
mod output;
mod pointer;
mod script;
mod steering;
mod text;
mod unknown_call;
mod variadic;
mod vector_intrinsic;

use std::fmt::Display;
use std::rc::Rc;

use fastrand::Rng;
use ir::{Inst, Name, Type};
use rustc_hash::{FxHashMap, FxHashSet};

use self::activation::{Activation, Parameter};
pub(crate) use self::choice::Forks;
use self::collector::Collector;
pub(crate) use self::collector::Poll;
pub(crate) use self::constant::integer_constant;
use self::coroutine::Coroutines;
pub(crate) use self::coroutine::{FrameLayout, Outline, coroutine_of};
pub(crate) use self::script::Script;
use crate::datum::{Datum, Lanes};
use crate::memory::{Cell, Object};
use crate::program::{Contract, Environment, Program, Routine};
use crate::run::{Completion, Details, Edge, Log, Run};
use crate::shape::Leaf;
use crate::stop::{Result, Stop};
use crate::taint::Taint;
use crate::trace::Slot;
use crate::value::{ObjectId, Pointer};
use crate::verdict::{Side, Undefined};
use crate::world::World;

/// How one run is made.
#[derive(Clone, Copy)]
pub(crate) struct Options<'run> {
    pub(crate) side: Side,
    pub(crate) step_limit: u64,
    /// The function whose blocks are to be covered. The run may start in a caller of it.
    pub(crate) subject: Name,
    /// The function at which the run of the other side starts.
    pub(crate) original: &'run Routine,
    /// What the arguments must keep besides the function's own promises.
    pub(crate) precondition: Option<&'run Contract>,
    /// No caller uses the result, so nothing is promised of it.
    pub(crate) ignores_result: bool,
    /// For a run that steers a search: the outcomes that other runs have had.
    pub(crate) seen: Option<&'run FxHashSet<Edge>>,
    /// For each argument, what it depends on. Missing ones depend on nothing.
    pub(crate) taints: &'run [Taint],
    /// One poison byte makes all of a load poison, although LLVM copies memory through integers.
    pub(crate) is_strict: bool,
    pub(crate) keeps_details: bool,
}

pub(crate) struct Machine<'run, 'a> {
    world: &'run mut World<'a>,
    script: &'run mut Script,
    forks: &'run mut Forks,
    options: Options<'run>,
    side: Side,
    /// That of the innermost function.
    program: &'a Program<'a>,
    environment: Environment,
    /// By [`ObjectId::Local`].
    locals: Vec<Object>,
    outside: FxHashMap<ObjectId, Object>,
    /// The objects that snapshots hold.
    exposed: Vec<ObjectId>,
    /// The local objects whose address has been needed, by slot.
    addressed: Vec<ObjectId>,
    /// One for each call under way.
    activations: Vec<Activation>,
    /// Where a parameter that must not be captured has been stored, by its number.
    stored_parameters: Vec<(u32, Pointer)>,
    frame_count: u32,
    /// What [`Pointer::based_on`](crate::Pointer) counts.
    parameters: Vec<Parameter>,
    /// Those of `parameters` whose `noalias` is in force.
    no_alias: Vec<u32>,
    /// The depth of the subject's outermost frame and its latest instruction, while it runs.
    subject_frame: Option<(usize, Option<Inst>)>,
    /// What the current instruction's result depends on.
    taint: Taint,
    /// The current instruction made a NaN, whose bits are its to choose.
    has_made_nan: bool,
    tracks_atomicity: bool,
    /// How often each site of the input's choices has run.
    choice_counts: FxHashMap<(Inst, Option<usize>), usize>,
    /// How many calls so far may have changed the state that only callees can see.
    epoch: u32,
    /// The latest unknown call that could have unwound.
    last_throwing_call: Option<usize>,
    /// By frame: a hash of its variadic arguments, and their taint.
    variadic: FxHashMap<u32, (u64, Taint)>,
    /// For the picks of the function after.
    random: Rng,
    /// Only a buffer.
    cells: Vec<Cell>,
    coroutines: Coroutines,
    collector: Collector,
    log: Log,
}

impl<'run, 'a> Machine<'run, 'a> {
    pub(crate) fn new(
        world: &'run mut World<'a>,
        script: &'run mut Script,
        forks: &'run mut Forks,
        options: Options<'run>,
    ) -> Self {
        Self {
            program: &world.programs[options.side as usize],
            random: Rng::with_seed(world.input.seed),
            world,
            script,
            forks,
            options,
            side: options.side,
            environment: Environment::default(),
            locals: Vec::new(),
            outside: FxHashMap::default(),
            exposed: Vec::new(),
            addressed: Vec::new(),
            activations: Vec::new(),
            stored_parameters: Vec::new(),
            frame_count: 0,
            parameters: Vec::new(),
            no_alias: Vec::new(),
            subject_frame: None,
            taint: Taint::empty(),
            has_made_nan: false,
            tracks_atomicity: options.original.has_atomics,
            choice_counts: FxHashMap::default(),
            epoch: 0,
            last_throwing_call: None,
            variadic: FxHashMap::default(),
            cells: Vec::new(),
            coroutines: Coroutines::default(),
            collector: Collector::default(),
            log: Log { details: options.keeps_details.then(Details::default), ..Log::default() },
        }
    }

    /// Calls `routine` with the input's arguments.
    pub(crate) fn run(mut self, routine: &Rc<Routine>) -> Run {
        let result = self.arguments(routine).and_then(|mut arguments| {
            let completion = self.call_from_outside(routine, &mut arguments)?;
            Ok((self.drive_coroutine(routine, completion)?, arguments))
        });
        if matches!(result, Err(Stop::Undefined(_))) {
            self.log.control |= self.taint - Taint::UNDEF;
        }
        let mut memory = self.snapshot();
        if let Ok((completion, arguments)) = &result {
            for (argument, promises) in arguments.iter().zip(&routine.contract.parameters) {
                let is_dead = match completion {
                    Completion::Returns(_) => promises.is_dead_on_return,
                    Completion::Unwinds(_) => promises.is_dead_on_unwind,
                };
                let object = argument.scalar().pointer().filter(|_| is_dead).map(|it| it.object);
                memory.iter_mut().for_each(|view| view.is_hidden |= Some(view.object) == object);
            }
        }
        Run { exit: result.map(|(completion, _)| completion), memory, log: self.log }
    }

    fn arguments(&mut self, routine: &Routine) -> Result<Vec<Datum>> {
        let function = routine.function();
        let argument = |(index, &parameter)| {
            let (ty, lanes) = (function.type_of(parameter), self.world.input.arguments.get(index));
            let lanes = Lanes::from(Vec::clone(lanes.ok_or_else(Stop::invalid)?));
            let node = self.trace_input(ty, &lanes, |lane| Slot::Argument { index, lane })?;
            let taint = self.options.taints.get(index).copied().unwrap_or_default();
            if !taint.is_empty() {
                self.log.sources.add(taint, "arguments that its callers may never pass");
            }
            Ok(Datum { ty, lanes, taint, node })
        };
        function.parameters.iter().enumerate().map(argument).collect()
    }

    /// One call by whoever drives the run. A driver may make several.
    fn call_from_outside(
        &mut self,
        routine: &Rc<Routine>,
        arguments: &mut [Datum],
    ) -> Result<Completion> {
        let contract = &routine.contract;
        self.environment = routine.environment;
        self.log.offset = routine.start;
        self.note_unchecked(contract);
        for contract in self.options.precondition.into_iter().chain([contract]) {
            self.constrain_arguments(contract, arguments)?;
        }
        for (argument, promises) in arguments.iter().zip(&contract.parameters) {
            if let Some(pointer) = argument.scalar().pointer() {
                let is_writable = promises.is_writable || promises.no_alias;
                self.note_need(pointer, 0, promises.align, is_writable);
            }
        }
        let completion = self.enter(self.program, routine, contract, arguments, None)?;
        let mut completion = match completion {
            Completion::Returns(_) if self.options.ignores_result && self.side == Side::After => {
                completion
            }
            _ => self.complete(contract, completion)?,
        };
        if let Completion::Returns(result) = &mut completion {
            self.pick_returned_undef(result)?;
            self.expose_all(&result.lanes)?;
        }
        Ok(completion)
    }

    #[inline]
    fn spend(&mut self, steps: usize) -> Result<()> {
        self.log.steps = self.log.steps.saturating_add(steps as u64);
        if self.log.steps > self.options.step_limit { Err(Stop::OutOfSteps) } else { Ok(()) }
    }

    /// Skips this input when the function before does it, and lets the function after go on. For
    /// what may be undefined, or is undefined by a rule that LLVM's own passes do not keep.
    fn undefined_before_only(&self, kind: Undefined) -> Result<()> {
        if self.side == Side::Before { Err(kind.into()) } else { Ok(()) }
    }

    /// Taints the current instruction's result.
    fn taint_result(&mut self, taint: Taint, source: impl Display) {
        self.taint |= taint;
        self.log.sources.add(taint, source);
    }

    /// Taints the rest of the run.
    fn taint_run(&mut self, taint: Taint, source: impl Display) {
        self.log.control |= taint;
        self.log.sources.add(taint, source);
    }

    /// A lane of a vector, or a scalar.
    #[inline]
    fn leaf(&self, ty: Type) -> Result<Leaf> {
        Leaf::of(self.program.module, ty)
    }

    /// A result of the current instruction.
    fn datum(&self, ty: Type, lanes: impl Into<Lanes>) -> Datum {
        let mut datum = Datum { taint: self.taint, ..Datum::new(ty, lanes) };
        if datum.taint.contains(Taint::UNDEF) && !self.forks.is_enumerating() {
            datum.taint.set(Taint::UNDEF, !datum.lanes.iter().all(|lane| lane.is_concrete()));
        }
        datum
    }
}

/// The first of `operands`, as many as the caller's pattern names.
fn leading<const N: usize>(operands: &[Datum]) -> Result<&[Datum; N]> {
    operands.first_chunk().ok_or_else(Stop::invalid)
}
