//! The copies of `@gc.safepoint_poll` that a pass adds. They belong to the collector, so what they
//! load and call is no behaviour of the function. Their statepoints still move every object.

use std::rc::Rc;

use ir::{Function, Inst, Name, Opcode, Type, ValueKind};

use crate::datum::{Datum, Lanes};
use crate::machine::Machine;
use crate::program::{Program, Routine};
use crate::run::Completion;
use crate::stop::Result;
use crate::value::{ObjectId, Scalar};
use crate::verdict::Callee;

const POLL: &str = "gc.safepoint_poll";

/// The variables and the functions by which the polls in a function are known.
pub(crate) struct Poll(Vec<Name>);

impl Poll {
    /// `None` if the pass added no poll to the function. Fails with a clause if it may have added
    /// some that cannot be told from the function's own code.
    pub(crate) fn added(
        programs: &[Program<'_>; 2],
        [before, after]: [&Function; 2],
    ) -> std::result::Result<Option<Self>, &'static str> {
        let poll = programs[0].routine(Name::new(POLL)).ok();
        let Some(poll) =
            poll.filter(|it| before.header.gc.is_some() && it.name != before.header.name)
        else {
            return Ok(None);
        };
        let poll = poll.function();
        let globals: Vec<_> = poll.mentioned_globals().filter(|it| !it.is_intrinsic()).collect();
        if globals.iter().all(|&name| uses(after, name) <= uses(before, name)) {
            return Ok(None);
        }
        let is_variable =
            |name| programs[0].module.global(name).is_some_and(|it| it.signature().is_none());
        if !poll.insts().all(|inst| is_simple(poll, inst))
            || globals.iter().any(|&name| is_variable(name) && uses(before, name) > 0)
        {
            return Err(
                "the pass added safepoint polls that cannot be told from the function's own code",
            );
        }
        Ok(Some(Self(globals)))
    }
}

fn global(function: &Function, value: ir::Value) -> Option<Name> {
    match *function.kind(function.strip_constant_casts(value)) {
        ValueKind::Global(name) => Some(name),
        _ => None,
    }
}

fn uses(function: &Function, name: Name) -> usize {
    let operands = function.insts().flat_map(|inst| function.operands(inst));
    operands.filter(|it| global(function, it.value) == Some(name)).count()
}

/// A simple poll loads globals, computes, branches forwards and calls functions by name.
fn is_simple(poll: &Function, inst: Inst) -> bool {
    let data = &poll[inst];
    let position = |block| poll.blocks().position(|it| it == block);
    match data.opcode {
        Opcode::Load => global(poll, poll.operand(inst, ir::Load::POINTER)).is_some(),
        Opcode::Call => poll.callee(inst).is_some_and(|name| {
            let is_hint = name.intrinsic() == Some(ir::Intrinsic::Expect) || poll.is_debug(inst);
            is_hint || !name.is_intrinsic()
        }),
        Opcode::Br | Opcode::Switch => {
            poll.successors(data.block).all(|to| position(to) > position(data.block))
        }
        Opcode::Ret | Opcode::Phi | Opcode::Select | Opcode::ICmp | Opcode::DebugRecord => true,
        Opcode::And | Opcode::Or | Opcode::Xor | Opcode::Fence => true,
        opcode => opcode.is_cast(),
    }
}

impl Machine<'_, '_> {
    fn is_part_of_poll(&self, routine: &Routine, global: Name) -> bool {
        let programs = self.world.programs;
        let poll = programs[0].polls.get(routine.name, || {
            let [before, after] = programs.each_ref().map(|it| it.routine(routine.name).ok());
            Poll::added(programs, [before?.function(), after?.function()]).ok()?.map(Rc::new)
        });
        poll.is_some_and(|poll| poll.0.contains(&global))
    }

    /// The function's own calls of what the poll calls are left out too, on both sides.
    pub(super) fn poll_call(
        &mut self,
        routine: &Routine,
        callee: &Callee,
        result: Type,
    ) -> Result<Option<Completion>> {
        match *callee {
            Callee::Named(name) if self.is_part_of_poll(routine, name) => {
                let choice = self.world.input.seed % 3;
                Ok(Some(Completion::Returns(self.poll_answer(result, choice)?)))
            }
            _ => Ok(None),
        }
    }

    /// What a load gives, if it is a poll's.
    pub(in crate::machine) fn poll_load(
        &mut self,
        routine: &Routine,
        ty: Type,
        address: &Datum,
    ) -> Result<Option<Datum>> {
        match address.scalar().pointer().map(|it| it.object) {
            Some(ObjectId::Global(name)) if self.is_part_of_poll(routine, name) => {
                let choice = self.random.u64(..3);
                self.poll_answer(ty, choice).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// One of -1, 0 and 1, so that both ways through the poll are taken.
    fn poll_answer(&self, ty: Type, choice: u64) -> Result<Datum> {
        let shape = self.program.shape(ty)?;
        let lanes = Lanes::build(shape.leaves.len(), |index| {
            let (leaf, number) = (shape.leaves[index], choice.wrapping_sub(1));
            Ok(if leaf.ty.is_pointer() { Scalar::NULL } else { Scalar::int(leaf.width, number) })
        })?;
        Ok(Datum::new(ty, lanes))
    }
}
