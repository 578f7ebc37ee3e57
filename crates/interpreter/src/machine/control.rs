//! The walk through one function's blocks.

use std::rc::Rc;

use ir::{Block, Inst, Opcode, Operand, Role, Value};

use super::call::Completion;
use super::operation::Operation;
use super::{Machine, Side, Typed, operand};
use crate::contract::Promises;
use crate::program::Routine;
use crate::stop::{Result, Stop};
use crate::value::{Lanes, ObjectId};
use crate::world::Ending;

pub(super) struct Frame {
    pub(super) routine: Rc<Routine>,
    /// By [`Value`].
    registers: Vec<Option<Lanes>>,
    pub(super) allocas: Vec<ObjectId>,
}

enum Flow {
    Next,
    Jump(Block),
    Leave(Completion),
}

impl Frame {
    pub(super) fn new(routine: &Rc<Routine>) -> Self {
        let registers = vec![None; routine.function.values().len()];
        Self { routine: routine.clone(), registers, allocas: Vec::new() }
    }

    pub(super) fn set(&mut self, register: Option<Value>, value: Lanes) {
        if let Some(register) = register {
            self.registers[register.as_u32() as usize] = Some(value);
        }
    }
}

impl Machine<'_, '_> {
    pub(super) fn walk(&mut self, frame: &mut Frame) -> Result<Completion> {
        let routine = frame.routine.clone();
        let function = &routine.function;
        let is_outermost = self.permissions.len() == 1;
        let mut block = function.entry().ok_or_else(Stop::invalid)?;
        let mut operands = Vec::new();
        'blocks: loop {
            if is_outermost {
                self.log.path.push(block);
            }
            for &inst in &function[block].insts {
                if is_outermost {
                    self.log.position = Some(inst);
                }
                self.spend(1 + function[inst].operands.len() / 16)?;
                match self.step(frame, &routine, inst, &mut operands)? {
                    Flow::Next => {}
                    Flow::Leave(completion) => return Ok(completion),
                    Flow::Jump(successor) => {
                        self.cross_edge(frame, &routine, block, successor)?;
                        block = successor;
                        continue 'blocks;
                    }
                }
            }
            return Err(Stop::invalid());
        }
    }

    fn read(&mut self, frame: &mut Frame, operand: &Operand) -> Result<Lanes> {
        match &frame.registers[operand.value.as_u32() as usize] {
            Some(value) => Ok(value.clone()),
            None => {
                let value = self.constant(&frame.routine.function, operand.value)?;
                frame.set(Some(operand.value), value.clone());
                Ok(value)
            }
        }
    }

    /// All `phi`s read before any is written.
    fn cross_edge(
        &mut self,
        frame: &mut Frame,
        routine: &Routine,
        from: Block,
        to: Block,
    ) -> Result<()> {
        let function = &routine.function;
        let mut values = Vec::new();
        for phi in function.phis(to) {
            let entry = function.incoming_from(phi, from).ok_or_else(Stop::invalid)?;
            let value = self.read(frame, &entry)?;
            let data = &function[phi];
            values.push((data.result, self.screen_all(data.flags, data.ty, value)?));
        }
        values.into_iter().for_each(|(register, value)| frame.set(register, value));
        Ok(())
    }

    /// `operands` is only a buffer.
    fn step(
        &mut self,
        frame: &mut Frame,
        routine: &Routine,
        inst: Inst,
        operands: &mut Vec<Typed>,
    ) -> Result<Flow> {
        let function = &routine.function;
        let data = &function[inst];
        let written = function.operands(inst);
        let written = match data.opcode {
            Opcode::Phi | Opcode::DebugRecord | Opcode::Fence => return Ok(Flow::Next),
            Opcode::Switch => &written[..1],
            Opcode::LandingPad => &[],
            Opcode::Call | Opcode::Invoke | Opcode::CallBr => {
                &written[..=data.argument_count as usize]
            }
            _ => written,
        };
        operands.clear();
        for operand in written.iter().filter(|operand| operand.role != Role::Successor) {
            let is_metadata = operand.role == Role::Debug;
            let value = if is_metadata { Lanes::void() } else { self.read(frame, operand)? };
            operands.push((operand.passed_type(), value));
        }
        let jump = |index| {
            let successor = function.successors(data.block).nth(index);
            successor.map(Flow::Jump).ok_or_else(Stop::invalid)
        };
        let result = match data.opcode {
            Opcode::Br if operands.is_empty() => return jump(0),
            Opcode::Br => return jump(usize::from(self.decisive(&operands[0])? == 0)),
            Opcode::Switch => return jump(self.switch_case(frame, routine, inst, &operands[0])?),
            Opcode::IndirectBr => {
                return indirect_target(routine, data.block, operand(operands, 0)?);
            }
            Opcode::Ret => {
                let value = operands.pop().map_or_else(Lanes::void, |(_, value)| value);
                return Ok(Flow::Leave(Completion::Returns(value)));
            }
            Opcode::Resume => return Ok(Flow::Leave(Completion::Unwinds)),
            Opcode::Unreachable => return Err(self.unreachable()),
            Opcode::Call | Opcode::Invoke | Opcode::CallBr => {
                return match self.call(routine, inst, operands)? {
                    Completion::Unwinds if data.opcode == Opcode::Invoke => jump(1),
                    Completion::Unwinds => Ok(Flow::Leave(Completion::Unwinds)),
                    Completion::Returns(value) => {
                        frame.set(data.result, self.screen_all(data.flags, data.ty, value)?);
                        if data.opcode == Opcode::Call { Ok(Flow::Next) } else { jump(0) }
                    }
                };
            }
            Opcode::LandingPad => {
                let (key, shape) = (self.log.events.len(), self.program.shape(data.ty)?);
                self.world.pure_result(key, &shape, &Promises::default())
            }
            Opcode::Alloca => self.alloca(frame, data.subject_type, operands.first())?,
            Opcode::Load | Opcode::Store | Opcode::AtomicRmw | Opcode::CmpXchg => {
                self.memory_instruction(routine, inst, operands)?
            }
            _ => self.compute(Operation::from(data), operands)?,
        };
        self.spend(result.len() / 4)?;
        frame.set(data.result, result);
        Ok(Flow::Next)
    }

    /// The index of the successor.
    fn switch_case(
        &mut self,
        frame: &mut Frame,
        routine: &Routine,
        switch: Inst,
        value: &Typed,
    ) -> Result<usize> {
        let value = self.decisive(value)?;
        for (index, case) in routine.function.operands(switch).chunks(2).enumerate().skip(1) {
            if self.read(frame, &case[0])?.lane(0).known() == Some(value) {
                return Ok(index);
            }
        }
        Ok(0)
    }

    /// Straight after an external call, `unreachable` means that the callee does not return.
    fn unreachable(&mut self) -> Stop {
        match self.world.input.answers.last_mut() {
            Some(answer)
                if self.side == Side::Before && self.open_call == Some(self.log.steps - 1) =>
            {
                answer.ending = Ending::NeverReturns;
                Stop::NoReturn
            }
            _ => Stop::Undefined("reaches `unreachable`"),
        }
    }
}

fn indirect_target(routine: &Routine, block: Block, (_, address): &Typed) -> Result<Flow> {
    let function = &routine.function;
    let target = address.lane(0).pointer().map(|pointer| pointer.object);
    let Some(ObjectId::Label { function: owner, block: label }) = target else {
        return Err(Stop::Undecided("jumps to an address that comes from outside"));
    };
    let is_target =
        |&successor: &Block| function.name(function[successor].value) == Some(label.as_local());
    let successor = function.successors(block).find(is_target);
    let successor = successor.filter(|_| owner == function.header.name);
    successor.map(Flow::Jump).ok_or(Stop::Undefined("jumps to a block that `indirectbr` omits"))
}
