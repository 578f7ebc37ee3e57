//! The reasons of the frame analysis, as plain text.

use std::cell::OnceCell;

use analysis::coroutine::{Coroutine, InFrame, Need, NoFrame, OnStack, Place};
use db::Document;
use ir::{
    FileSpan, Function, Inst, Metadata, MetadataKind, Opcode, Role, Symbol, Value, ValueKind,
};
use rustc_hash::FxHashMap;

use super::{FieldKind, FrameField, debug_members};

/// A longer callee is not named, so that a reason can wrap in a narrow column.
const LONGEST_CALLEE: usize = 20;

/// Puts the facts about one coroutine into words.
pub struct Wording<'a> {
    pub(super) document: &'a Document,
    pub function: &'a Function,
    pub coroutine: &'a Coroutine,
    /// Where the function's item starts.
    pub(super) start: u32,
    /// The `DILocalVariable` that describes each value.
    variables: OnceCell<FxHashMap<Value, u32>>,
}

impl<'a> Wording<'a> {
    pub fn new(
        document: &'a Document,
        function: &'a Function,
        coroutine: &'a Coroutine,
        start: u32,
    ) -> Self {
        Self { document, function, coroutine, start, variables: OnceCell::new() }
    }

    pub(super) fn line(&self, inst: Inst) -> u32 {
        self.document.line_of(self.start + self.function[inst].span.start) + 1
    }

    /// Fills in what is known of a field that holds `values`. The first gives the reason.
    pub(super) fn describe(&self, field: &mut FrameField, values: &[Value]) {
        field.definitions = values.iter().map(|&value| self.definition(value)).collect();
        field.variable = values.iter().find_map(|&value| self.variable(value));
        let kept = values.first().and_then(|&value| Some((value, self.coroutine.place(value)?)));
        let Some((value, Place::Frame(why))) = kept else {
            field.reason = "this opt keeps it for a reason of its own".to_owned();
            return;
        };
        field.reason = self.reason(value);
        field.suspend = why.suspend().map(|it| self.function[it].span.in_file(self.start));
        if why == InFrame::Promise {
            field.kind = FieldKind::Promise;
        }
    }

    /// A value's name, or the opcode of one whose number is implied.
    fn definition(&self, value: Value) -> FileSpan {
        let name = self.function.definition(value);
        let inst = self.function.as_inst(value).filter(|_| name.is_empty());
        inst.map_or(name, |inst| self.function[inst].opcode_span).in_file(self.start)
    }

    /// Why a value is where it is while the coroutine is suspended.
    pub fn reason(&self, value: Value) -> String {
        let (function, coroutine) = (self.function, self.coroutine);
        let source = coroutine.source(value);
        match coroutine.place(value) {
            _ if source != value => {
                format!("it is just {}", function.display(self.document.module(), source))
            }
            _ if function[coroutine.shape.begin].result == Some(value) => {
                "it is the frame's own address".to_owned()
            }
            None => "no suspend lies between its definition and a use".to_owned(),
            Some(Place::Recomputed(need)) => {
                format!("it is computed again from its operands: {}", self.need(need))
            }
            Some(Place::Frame(InFrame::Used(need)))
                if function.as_inst(value).is_none() && coroutine.keeps_memory_of(value) =>
            {
                format!("a copy of the byval argument, {}", self.need(need))
            }
            Some(Place::Frame(reason)) => self.in_frame(reason),
            Some(Place::Stack(reason)) => self.on_stack(reason),
        }
    }

    pub fn need(&self, Need { suspend, user, through }: Need) -> String {
        let through = through.map(|value| format!(" to recompute {}", self.function.local(value)));
        let (through, after) = (through.unwrap_or_default(), self.after(user, suspend));
        format!("used{through} by {}, {after}", self.inst(user))
    }

    /// How `inst` comes after `suspend`, in words that hold even where its line comes first.
    fn after(&self, inst: Inst, suspend: Inst) -> String {
        let line = self.line(suspend);
        match self.coroutine.save_before(inst, suspend) {
            Some(save) if save < inst => format!(
                "once the coro.save at line {} has begun the suspend at line {line}",
                self.line(save)
            ),
            _ if suspend < inst => format!("after the suspend at line {line}"),
            _ if suspend == inst => "which is itself a suspend".to_owned(),
            _ => format!("to which the suspend at line {line} leads back"),
        }
    }

    fn inst(&self, inst: Inst) -> String {
        let (opcode, line) = (self.function[inst].opcode, self.line(inst));
        match self.function.callee(inst).filter(|it| it.as_str().len() <= LONGEST_CALLEE) {
            Some(callee) => format!("the {opcode} of @{callee} at line {line}"),
            None => format!("the {opcode} at line {line}"),
        }
    }

    fn in_frame(&self, reason: InFrame) -> String {
        let line = |inst| self.line(inst);
        match reason {
            InFrame::Promise => "the promise, which callers find from the handle".to_owned(),
            InFrame::Used(need) => self.need(need),
            InFrame::Escapes { at } => {
                format!("its address escapes in {}, and it has no lifetime markers", self.inst(at))
            }
            InFrame::EndsLate { suspend, end, escape } => format!(
                "its lifetime lasts until line {}, {}; {}",
                line(end),
                self.after(end, suspend),
                escape.map_or("nothing uses it then".to_owned(), |at| {
                    format!("its address escapes at line {}", line(at))
                }),
            ),
            InFrame::OpenAt { start, suspend } => format!(
                "its lifetime, from line {}, is still open at the suspend at line {}",
                line(start),
                line(suspend),
            ),
            InFrame::NeverEnds { start } => {
                format!("its lifetime starts at line {} and has no lifetime.end", line(start))
            }
            InFrame::Restarts { at, suspend } => format!(
                "its address escapes in {}, and must stay the same across the suspend at line {}, \
                 as its lifetime starts again",
                self.inst(at),
                line(suspend),
            ),
            InFrame::LongLifetime { start } => format!(
                "its lifetime, from line {}, covers so many blocks that LLVM assumes a suspend in it",
                line(start),
            ),
        }
    }

    fn on_stack(&self, reason: OnStack) -> String {
        match reason {
            OnStack::NoSuspend => "the coroutine never suspends".into(),
            OnStack::MarkedOutside => "it is marked !coro.outside.frame".into(),
            OnStack::ExceptionObject => "a catchpad needs its exception object there".into(),
            OnStack::ShortLifetime => "its lifetime ends before any suspend".into(),
            OnStack::StartMoves => {
                "all its uses lie between the same two suspends, so its lifetime can start there"
                    .into()
            }
            OnStack::NotUsedAcross => "nothing can use it on both sides of a suspend".into(),
            OnStack::Overlooked { at } => format!(
                "it belongs in the frame, but LLVM 22 misses that its address escapes in {}",
                self.inst(at)
            ),
        }
    }

    /// A sentence on the allocas that LLVM wrongly leaves out of the frame, if there are any.
    pub(super) fn overlooked_allocas(&self) -> Option<String> {
        let is_overlooked = |&value: &Value| {
            matches!(self.coroutine.place(value), Some(Place::Stack(OnStack::Overlooked { .. })))
        };
        let allocas = self.function.locals().filter(is_overlooked);
        let names: Vec<_> = allocas.map(|value| super::name(self.function, value)).collect();
        (!names.is_empty()).then(|| {
            format!(
                " LLVM 22 wrongly leaves {} on the stack: see coro-escaped-alloca.",
                names.join(", ")
            )
        })
    }

    pub(super) fn no_frame(&self, why: NoFrame) -> String {
        match why {
            NoFrame::OtherAbi => "Only opt gives sizes for the retcon and async ABIs.".to_owned(),
            NoFrame::Broken => "There is no layout while the function has errors.".to_owned(),
            NoFrame::UnknownTarget => format!(
                "There is no layout: the sizes of the target \"{}\" are unknown. Add its target datalayout.",
                self.document.module().triple(),
            ),
            NoFrame::Unsized(value) => format!(
                "There is no layout: {} has to outlive a suspend, and has no fixed size.",
                self.function.local(value),
            ),
        }
    }

    /// The source variable that `value` holds or points to.
    fn variable(&self, value: Value) -> Option<String> {
        let &id = self.variables.get_or_init(|| self.find_variables()).get(&value)?;
        debug_members::string(&*self.document.parse_definition(Symbol::Metadata(id))?, "name")
    }

    fn find_variables(&self) -> FxHashMap<Value, u32> {
        let function = self.function;
        let described =
            function.insts().rev().filter(|&it| function.is_debug(it)).filter_map(|inst| {
                let operands = match function[inst].opcode {
                    Opcode::DebugRecord => function.operands(inst),
                    _ => function.arguments(inst),
                };
                let [location, variable, rest @ ..] = operands else { return None };
                let &ValueKind::Metadata(Metadata::Reference(id)) = function.kind(variable.value)
                else {
                    return None;
                };
                // A `dbg_assign` gives the variable's address after its expression and its ID.
                let location = rest.get(2).filter(|it| it.role == Role::Debug).unwrap_or(location);
                let kind = self.document.module().metadata_kind(id);
                (location.role == Role::Debug && kind == Some(MetadataKind::LocalVariable))
                    .then_some((location.value, id))
            });
        described.collect()
    }
}
