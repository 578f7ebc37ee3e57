//! The walk through one function's blocks.

use std::rc::Rc;

use ir::{Block, Function, Inst, Opcode, Role, Type, Value, ValueKind};

use super::coroutine::Part;
use super::operation::Operation;
use super::{Machine, leading};
use crate::datum::{Datum, Lanes};
use crate::program::Routine;
use crate::run::Completion;
use crate::shape::Leaf;
use crate::stop::{Result, Stop};
use crate::taint::Taint;
use crate::trace::Slot;
use crate::value::{ObjectId, Pointer, Scalar};
use crate::verdict::{Side, Undefined};

/// A counterexample keeps at least so many of the last values of a run.
const KEPT_VALUES: usize = 4096;

/// One call of a function. It holds all that is needed to go on from where it stopped.
pub(super) struct Frame {
    pub(super) routine: Rc<Routine>,
    /// Tells the stack objects of this frame from those of others.
    pub(super) number: u32,
    pub(super) block: Block,
    /// The index in `block` of the instruction to run next.
    pub(super) next: usize,
    /// By [`Value`].
    pub(super) registers: Vec<Option<Datum>>,
    pub(super) allocas: Vec<ObjectId>,
    /// What the next `landingpad` gives.
    exception: Datum,
    /// Set from `llvm.coro.begin` on, in a coroutine that is not split.
    pub(super) part: Option<Part>,
    /// How the frame ends, if the latest call has ended it, as `llvm.coro.end` does.
    pub(super) ending: Option<Completion>,
}

enum Flow {
    Next,
    Jump(Block),
    Leave(Completion),
}

impl Frame {
    pub(super) fn new(routine: &Rc<Routine>, number: u32) -> Result<Self> {
        let function = routine.function();
        Ok(Self {
            routine: routine.clone(),
            number,
            block: function.entry().ok_or_else(Stop::invalid)?,
            next: 0,
            registers: vec![None; function.values().len()],
            allocas: Vec::new(),
            exception: Datum::VOID,
            part: None,
            ending: None,
        })
    }
}

impl Machine<'_, '_> {
    /// Runs `frame` from where it stands until it leaves its function.
    pub(super) fn walk(&mut self, frame: &mut Frame) -> Result<Completion> {
        let routine = frame.routine.clone();
        let function = routine.function();
        let (depth, is_subject) = (self.activations.len(), routine.name == self.options.subject);
        let mut operands = Vec::new();
        self.note_block(frame.block);
        loop {
            let inst = *function[frame.block].insts.get(frame.next).ok_or_else(Stop::invalid)?;
            let data = &function[inst];
            frame.next += 1;
            self.log.offset = routine.start + data.span.start;
            if depth == 1 {
                self.log.position = Some(inst);
            }
            if is_subject {
                if self.subject_frame.is_some_and(|(outermost, _)| outermost == depth) {
                    self.subject_frame = Some((depth, Some(inst)));
                }
                if data.opcode.is_terminator() {
                    self.log.finished.insert(frame.block);
                }
            }
            self.spend(1 + data.operands.len() / 16)?;
            match self.step(frame, &routine, function, inst, &mut operands)? {
                Flow::Next => {}
                Flow::Leave(completion) => return Ok(completion),
                Flow::Jump(successor) => {
                    if !data.attachments.is_empty() && routine.notes(self.program, inst).is_latch {
                        self.activations[depth - 1].iterations += 1;
                    }
                    self.cross_edge(frame, function, successor, &mut operands)?;
                }
            }
        }
    }

    fn note_block(&mut self, block: Block) {
        if let (Some(details), 1) = (&mut self.log.details, self.activations.len()) {
            details.path.push(block);
        }
    }

    #[inline]
    pub(super) fn set(&mut self, frame: &mut Frame, register: Option<Value>, datum: Datum) {
        let Some(register) = register else { return };
        if let (Some(details), 1) = (&mut self.log.details, self.activations.len()) {
            if details.values.len() == 2 * KEPT_VALUES {
                let parameters = frame.routine.function().parameters.len().min(KEPT_VALUES);
                details.values.drain(parameters..KEPT_VALUES);
            }
            details.values.push((register, datum.lanes.to_vec()));
        }
        if frame.routine.is_collected {
            self.note_base(frame.routine.function(), register, &datum);
        }
        frame.registers[register.as_u32() as usize] = Some(datum);
    }

    /// The operand at `index`.
    #[inline]
    pub(super) fn read(
        &mut self,
        frame: &mut Frame,
        function: &Function,
        inst: Inst,
        index: usize,
    ) -> Result<Datum> {
        let value = function.operand(inst, index);
        let register = &mut frame.registers[value.as_u32() as usize];
        let mut datum = match register {
            // Another use of it may see another value, and this run has enumerated only one.
            Some(datum) if datum.taint.contains(Taint::UNDEF) && self.forks.is_enumerating() => {
                let unknown = Lanes::from(vec![Scalar::Unknown; datum.lanes.len()]);
                Datum { lanes: std::mem::replace(&mut datum.lanes, unknown), ..datum.clone() }
            }
            Some(datum) => datum.clone(),
            None => {
                let datum = self.constant(function, value)?;
                if !datum.taint.contains(Taint::UNDEF) {
                    *register = Some(datum.clone());
                }
                datum
            }
        };
        if self.has_choices() {
            self.choose_operand(inst, index, &mut datum);
        }
        Ok(datum)
    }

    /// All `phi`s read before any is written. `values` is only a buffer.
    fn cross_edge(
        &mut self,
        frame: &mut Frame,
        function: &Function,
        to: Block,
        values: &mut Vec<Datum>,
    ) -> Result<()> {
        let from = function[frame.block].value;
        values.clear();
        for phi in function.phis(to) {
            let entry =
                function.operands(phi).chunks_exact(2).position(|entry| entry[1].value == from);
            let mut datum =
                self.read(frame, function, phi, 2 * entry.ok_or_else(Stop::invalid)?)?;
            self.apply_float_flags(function[phi].flags, &mut datum)?;
            values.push(datum);
        }
        (frame.block, frame.next) = (to, values.len());
        self.note_block(to);
        self.spend(values.len())?;
        for (phi, datum) in function.phis(to).zip(values.drain(..)) {
            self.set(frame, function[phi].result, datum);
        }
        Ok(())
    }

    /// `operands` is only a buffer.
    fn step(
        &mut self,
        frame: &mut Frame,
        routine: &Routine,
        function: &Function,
        inst: Inst,
        operands: &mut Vec<Datum>,
    ) -> Result<Flow> {
        let data = &function[inst];
        let written = function.operands(inst);
        let count = match data.opcode {
            Opcode::DebugRecord | Opcode::Fence => return Ok(Flow::Next),
            Opcode::Switch => 1,
            Opcode::LandingPad => 0,
            Opcode::Call | Opcode::Invoke | Opcode::CallBr => 1 + data.argument_count as usize,
            _ => written.len(),
        };
        operands.clear();
        let mut taint = Taint::empty();
        for (index, operand) in written[..count].iter().enumerate() {
            match operand.role {
                Role::Successor => {}
                Role::Debug => operands.push(Datum::VOID),
                _ => {
                    let datum = self.read(frame, function, inst, index)?;
                    taint |= datum.taint;
                    operands.push(datum);
                }
            }
        }
        (self.taint, self.has_made_nan) = (taint, false);
        if routine.is_collected {
            self.check_relocated(routine, inst, operands)?;
            if data.opcode == Opcode::Load
                && let [address] = leading(operands)?
                && let Some(answer) = self.poll_load(routine, data.ty, address)?
            {
                self.set(frame, data.result, answer);
                return Ok(Flow::Next);
            }
        }
        if self.options.keeps_details && self.side == Side::After {
            self.watch_frames(routine, inst, operands);
        }
        if !data.attachments.is_empty() {
            let notes = routine.notes(self.program, inst);
            if let Some((taint, source)) = &notes.unchecked {
                self.taint_run(*taint, source);
            }
            if notes.has_loose_rounding {
                self.taint_result(Taint::ROUNDING, "the accuracy that `!fpmath` allows");
            }
        }
        let jump = |index| {
            function.successors(data.block).nth(index).map(Flow::Jump).ok_or_else(Stop::invalid)
        };
        let mut result = match data.opcode {
            Opcode::Br if operands.is_empty() => return jump(0),
            Opcode::Br => {
                let [condition] = leading(operands)?;
                self.steer_condition(self.steered_site(routine.name, inst), condition);
                return jump(usize::from(self.concrete(condition)?.is_zero()));
            }
            Opcode::Switch => {
                let [value] = leading(operands)?;
                return jump(self.switch_case(frame, routine, inst, value)?);
            }
            Opcode::IndirectBr => {
                let [address] = leading(operands)?;
                return self.indirect_target(routine, inst, address);
            }
            Opcode::Ret => {
                return Ok(Flow::Leave(Completion::Returns(operands.pop().unwrap_or(Datum::VOID))));
            }
            Opcode::Resume => {
                return Ok(Flow::Leave(Completion::Unwinds(operands.pop().unwrap_or(Datum::VOID))));
            }
            Opcode::Unreachable => return Err(Undefined::Unreachable.into()),
            Opcode::Call | Opcode::Invoke | Opcode::CallBr => {
                let earlier_calls = self.log.calls.len();
                let completion = self.call(frame, routine, inst, operands)?;
                if let Some(ending) = frame.ending.take() {
                    return Ok(Flow::Leave(ending));
                }
                if data.opcode == Opcode::Invoke {
                    self.steer_invoke(routine, inst, earlier_calls, &completion);
                }
                match completion {
                    Completion::Returns(result) => result,
                    Completion::Unwinds(exception) if data.opcode == Opcode::Invoke => {
                        frame.exception = exception;
                        return jump(1);
                    }
                    unwinds => return Ok(Flow::Leave(unwinds)),
                }
            }
            Opcode::LandingPad => {
                self.reshaped(std::mem::replace(&mut frame.exception, Datum::VOID), data.ty)?
            }
            Opcode::Alloca => self.alloca(frame, routine, data, operands.first())?,
            Opcode::Load | Opcode::Store | Opcode::AtomicRmw | Opcode::CmpXchg => {
                self.memory_instruction(routine, inst, operands)?
            }
            Opcode::GetElementPtr => {
                let steps = routine.index_steps(self.program, inst)?;
                self.element_pointer(data.ty, data.flags, &steps, operands)?
            }
            _ => {
                let result = self.compute(Operation::from(data), operands)?;
                let condition = match data.opcode {
                    Opcode::ICmp | Opcode::FCmp if routine.name == self.options.subject => {
                        Some(&result)
                    }
                    Opcode::Select => operands.first(),
                    _ => None,
                };
                if let Some(condition) = condition {
                    self.steer_condition(self.steered_site(routine.name, inst), condition);
                }
                if matches!(data.opcode, Opcode::SDiv | Opcode::SRem | Opcode::AShr) {
                    let [signed] = leading(operands)?;
                    self.steer_sign(self.steered_site(routine.name, inst), signed);
                }
                result
            }
        };
        if self.has_choices() {
            self.choose_result(inst, data, operands, &mut result);
        }
        self.spend(result.lanes.len() / 2)?;
        self.set(frame, data.result, result);
        if data.opcode.is_terminator() { jump(0) } else { Ok(Flow::Next) }
    }

    /// `datum` as a value of type `ty`, or unknown lanes if they do not fit.
    pub(super) fn reshaped(&self, datum: Datum, ty: Type) -> Result<Datum> {
        let shape = self.program.shape(ty)?;
        let lanes = match shape.fits(&datum.lanes) {
            true => datum.lanes,
            false => vec![Scalar::Unknown; shape.leaves.len()].into(),
        };
        Ok(Datum { ty, lanes, ..datum })
    }

    /// The latest unknown call within an `invoke` can be made to unwind.
    fn steer_invoke(
        &mut self,
        routine: &Routine,
        invoke: Inst,
        earlier_calls: usize,
        completion: &Completion,
    ) {
        let Some(site) = self.steered_site(routine.name, invoke) else { return };
        let has_unwound = matches!(completion, Completion::Unwinds(_));
        if self.take_edge(site, has_unwound.into())
            && let Some(call) = self.last_throwing_call.filter(|&call| call >= earlier_calls)
        {
            let node = self.log.steering.trace.input(
                Slot::Unwinds { call },
                Leaf::int(1),
                has_unwound.into(),
            );
            self.miss_edge(site, (!has_unwound).into(), node, (!has_unwound).into());
        }
    }

    /// The index of the successor.
    fn switch_case(
        &mut self,
        frame: &mut Frame,
        routine: &Routine,
        switch: Inst,
        datum: &Datum,
    ) -> Result<usize> {
        let function = routine.function();
        let count = function.operands(switch).len() / 2;
        if matches!(datum.scalar(), Scalar::Partial(_)) && !datum.taint.contains(Taint::UNDEF) {
            self.log.control |= datum.taint;
            return Ok(self.forks.fork(count as u32) as usize);
        }
        let value = self.concrete(datum)?;
        let low = |case: usize| function.as_int(function.operand(switch, 2 * case));
        let mut taken = 0;
        for case in 1..count {
            let is_taken = match low(case) {
                Some(constant) if value.width() <= 64 => constant == value.low_signed(),
                _ => self.read(frame, function, switch, 2 * case)?.scalar().bits() == Some(&value),
            };
            if is_taken {
                taken = case;
                break;
            }
        }
        if let Some(site) = self.steered_site(routine.name, switch)
            && self.take_edge(site, taken)
        {
            let beyond = (1..count).filter_map(low).max().unwrap_or(0).wrapping_add(1);
            for case in (0..count).filter(|&case| case != taken) {
                let wanted = if case == 0 { beyond } else { low(case).unwrap_or(0) };
                self.miss_edge(site, case, datum.node, wanted as u64);
            }
        }
        Ok(taken)
    }

    fn indirect_target(&mut self, routine: &Routine, inst: Inst, address: &Datum) -> Result<Flow> {
        let function = routine.function();
        self.log.control |= address.taint - Taint::UNDEF;
        let label = match address.scalar() {
            Scalar::Poison | Scalar::Undef => return Err(Undefined::BranchOnPoison.into()),
            &Scalar::Pointer(Pointer { object: ObjectId::Label(label), .. }) => label,
            _ => return Err(Stop::undecided("jumps to an address that comes from outside")),
        };
        let is_target =
            |&block: &Block| function.name(function[block].value) == Some(label.as_local());
        let successor = function.successors(function[inst].block).find(is_target);
        successor.map(Flow::Jump).ok_or(Undefined::InvalidJump.into())
    }
}

/// Whether the value is the address of an assembly snippet that must be kept.
pub(super) fn is_volatile_assembly(function: &Function, callee: Value) -> bool {
    matches!(function.kind(callee), ValueKind::Assembly(assembly) if assembly.has_side_effects)
}
