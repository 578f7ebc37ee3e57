mod accesses;
mod arithmetic;
mod calls;
mod lifetimes;
#[cfg(test)]
mod tests;

use ir::{AttributeKind, AttributePosition, Inst, MemoryEffects, Opcode, Span, Value};

use self::lifetimes::Lifetimes;
use super::pointers;
use crate::{Diagnostic, FunctionContext, Sink};

rule! {
    /// An instruction has undefined behaviour, or an undefined result, whenever it is reached:
    ///
    /// - a division by zero or one that overflows, a shift past the width, or a lane out of range;
    /// - an access through `null` or `undef`, outside its alloca or variable, or with more
    ///   alignment than that has;
    /// - a write to a constant, or one that the function's `memory(…)` or a `readonly` rules out;
    /// - a use of an alloca after `llvm.lifetime.end`, or an `llvm.memcpy` whose ranges overlap;
    /// - a `ret` in a `noreturn` function, or one that returns an alloca;
    /// - a `tail` call that is handed an alloca, a call of `null`, or an `indirectbr` to no block;
    /// - a constant string with no NUL that is given to the C library.
    ///
    /// A volatile access of `null` is taken as meant. So is `store i1 true, ptr poison`, with which
    /// LLVM marks code as unreachable.
    ///
    /// ```llvm
    /// define void @fill() {
    ///   %half = alloca i32
    ///   store i64 0, ptr %half, align 4
    ///   ret void
    /// }
    /// ```
    pub(crate) const RULE = warning("undefined-behavior");
}

pub(super) struct Undefined<'a> {
    cx: &'a FunctionContext<'a>,
    /// What the function's attributes allow it.
    effects: MemoryEffects,
    lifetimes: Lifetimes,
}

impl<'a> Undefined<'a> {
    pub(super) fn new(cx: &'a FunctionContext<'a>) -> Self {
        let attributes = &cx.function.header.attributes;
        let attributes = cx.module.attributes_at(attributes, AttributePosition::Function);
        Self {
            cx,
            effects: MemoryEffects::ANY.narrowed_by(attributes),
            lifetimes: Lifetimes::new(cx),
        }
    }

    #[inline]
    pub(super) fn check(&mut self, inst: Inst, sink: &mut Sink) {
        match self.cx.function[inst].opcode {
            Opcode::Load | Opcode::Store | Opcode::CmpXchg | Opcode::AtomicRmw => {
                self.check_access(inst, sink);
            }
            Opcode::Call | Opcode::Invoke => self.check_call(inst, sink),
            Opcode::Ret => self.check_return(inst, sink),
            Opcode::IndirectBr => self.check_indirect_branch(inst, sink),
            Opcode::ExtractElement | Opcode::InsertElement => self.check_lane(inst, sink),
            opcode if opcode.is_int_binary() => self.check_arithmetic(inst, sink),
            // No other instruction is sure to go wrong on what it shows of its operands.
            _ => {}
        }
    }

    pub(super) fn finish(self, sink: &mut Sink) {
        for (inst, span, alloca, end) in self.lifetimes.uses_after_end(self.cx) {
            let message = format!("`{}` is used after its lifetime has ended", self.name(alloca));
            if let Some(diagnostic) = self.report(inst, span, message, sink) {
                diagnostic.related(self.cx.function[end].span, "it ends here");
            }
        }
    }

    /// Nothing is reported in code that never runs.
    #[cold]
    fn report<'s>(
        &self,
        inst: Inst,
        span: Span,
        message: impl Into<String>,
        sink: &'s mut Sink,
    ) -> Option<&'s mut Diagnostic<Span>> {
        let is_reachable = self.cx.cfg().is_reachable(self.cx.function[inst].block);
        is_reachable.then(|| sink.report(RULE, span, message))
    }

    fn name(&self, value: Value) -> String {
        self.cx.function.display(self.cx.module, value).to_string()
    }

    fn has(&self, position: AttributePosition, kind: AttributeKind) -> bool {
        self.cx.module.has_attribute(&self.cx.function.header.attributes, position, kind)
    }

    /// The alloca that `pointer` points into.
    fn alloca_of(&self, pointer: Value) -> Option<Value> {
        let base = pointers::base(self.cx.function, pointer);
        self.cx.function.result_of(Opcode::Alloca, base).map(|_| base)
    }
}
