//! Runs one function on one input.
//!
//! The two sides are not run alike. A run of the original must stand for *every* behaviour that
//! it may have, so anything doubtful ends it, and the input is dropped. A run of the changed
//! function need only be *one* of its behaviours, so it makes choices, and only what is certain
//! counts as undefined.

mod access;
mod call;
mod constant;
mod control;
mod external;
mod floating;
mod intrinsic;
mod library_call;
mod object;
mod operation;
mod pointer;
mod vector_intrinsic;

use std::rc::Rc;

use ir::{Module, Type};
use rustc_hash::FxHashMap;

use crate::caveat::Caveat;
use crate::memory::Object;
use crate::program::{Environment, Program, Routine};
use crate::run::{Exit, Log, Run};
use crate::shape::Leaf;
use crate::stop::{Result, Stop};
use crate::value::{Lanes, ObjectId, Scalar};
use crate::world::World;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    Before,
    After,
}

pub(crate) struct Machine<'run, 'a> {
    program: &'run mut Program<'a>,
    module: &'a Module,
    world: &'run mut World<'a>,
    side: Side,
    step_limit: u64,
    objects: FxHashMap<ObjectId, Object>,
    /// The objects that outlive the call, in the order of first touch.
    shared: Vec<ObjectId>,
    local_count: u32,
    /// One for each call under way.
    permissions: Vec<object::Permission>,
    /// That of the innermost function.
    environment: Environment,
    /// The step of the latest external call, if it has not promised to return.
    open_call: Option<u64>,
    log: Log,
}

/// A value with its type.
type Typed = (Type, Lanes);

impl<'run, 'a> Machine<'run, 'a> {
    pub(crate) fn new(
        program: &'run mut Program<'a>,
        world: &'run mut World<'a>,
        side: Side,
        step_limit: u64,
    ) -> Self {
        Self {
            module: program.module,
            program,
            world,
            side,
            step_limit,
            objects: FxHashMap::default(),
            shared: Vec::new(),
            local_count: 0,
            permissions: Vec::new(),
            environment: Environment::default(),
            open_call: None,
            log: Log::default(),
        }
    }

    pub(crate) fn run(mut self, routine: &Rc<Routine>, arguments: &[Lanes]) -> Run {
        let exit = self.call_from_outside(routine, arguments);
        if self.objects.values().any(|object| object.is_suspect && !object.stored.is_empty()) {
            self.note(Caveat::Assumption, "a promise about aliasing or invariance");
        }
        Run { exit, memory: self.snapshot(), log: self.log }
    }

    fn call_from_outside(&mut self, routine: &Rc<Routine>, arguments: &[Lanes]) -> Result<Exit> {
        let (function, contract) = (&routine.function, &routine.contract);
        let types = function.parameters.iter().map(|&parameter| function.type_of(parameter));
        let mut arguments: Vec<Typed> = types.zip(arguments.iter().cloned()).collect();
        self.environment = routine.environment;
        self.constrain_arguments(contract, &mut arguments)?;
        let completion = self.enter(routine, contract, arguments);
        let ty = function.header.result_type();
        match self.complete(contract, ty, completion?)? {
            call::Completion::Unwinds => Ok(Exit::Unwinds),
            call::Completion::Returns(value) => {
                let length = self.window(value.lane(0), ty);
                self.pass(&(ty, value), length).map(Exit::Returns)
            }
        }
    }

    fn spend(&mut self, steps: usize) -> Result<()> {
        self.log.steps = self.log.steps.saturating_add(steps as u64);
        if self.log.steps > self.step_limit { Err(Stop::OutOfSteps) } else { Ok(()) }
    }

    /// For what may be undefined behaviour, or is too fine a point to blame a pass for.
    fn doubt(&self, what: &'static str) -> Result<()> {
        if self.side == Side::Before { Err(Stop::Undefined(what)) } else { Ok(()) }
    }

    fn note(&mut self, caveat: Caveat, subject: impl std::fmt::Display) {
        self.log.caveats.add(caveat, subject);
    }

    /// An operand that is about to be computed with. The changed function picks its `undef`s.
    fn settle(&self, scalar: Scalar, leaf: Leaf) -> Scalar {
        if scalar == Scalar::Undef && self.side == Side::After {
            self.arbitrary(leaf)
        } else {
            scalar
        }
    }

    fn arbitrary(&self, leaf: Leaf) -> Scalar {
        match self.side {
            _ if leaf.ty.is_pointer() => Scalar::Indeterminate,
            Side::Before => Scalar::unknown(leaf.width),
            Side::After => Scalar::wrapping(self.world.input.arbitrary_bits(), leaf.width),
        }
    }

    /// A lane of a vector, or a scalar.
    fn leaf(&self, ty: Type) -> Result<Leaf> {
        let ty = ty.scalar();
        match ty.int_bits().map(u64::from).or_else(|| self.module.bit_width(ty)) {
            Some(width @ 1..=128) => Ok(Leaf { ty, width: width as u32, offset: 0 }),
            _ => Err(Stop::unsupported(format_args!("the type `{ty}`"))),
        }
    }

    /// An integer that decides what happens next, such as a condition or a length.
    fn decisive(&self, (ty, value): &Typed) -> Result<u128> {
        match self.settle(value.lane(0), self.leaf(*ty)?) {
            Scalar::Bits { bits, unknown: 0 } => Ok(bits),
            Scalar::Poison => Err(Stop::Undefined("lets poison decide a branch or a size")),
            Scalar::Undef => Err(Stop::Undefined("lets undef decide a branch or a size")),
            _ => Err(Stop::Undecided("lets an unspecified value decide a branch or a size")),
        }
    }
}

fn operand(operands: &[Typed], index: usize) -> Result<&Typed> {
    operands.get(index).ok_or_else(Stop::invalid)
}
