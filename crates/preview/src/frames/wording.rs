//! The reasons of the frame analysis, as plain text.

use std::cell::OnceCell;

use analysis::coroutine::{Content, Coroutine, InFrame, Need, NoFrame, OnStack, Place};
use db::Document;
use ir::{Function, Inst, Metadata, MetadataKind, Opcode, Role, Symbol, Value, ValueKind};
use rustc_hash::FxHashMap;

pub(super) const RESUME: (&str, &str) = ("resume", "the function that resumes it; null once done");
pub(super) const DESTROY: (&str, &str) = ("destroy", "the function that destroys it");
pub(super) const INDEX: (&str, &str) = ("index", "the suspend at which it waits");

pub struct Wording<'a> {
    pub(super) document: &'a Document,
    pub function: &'a Function,
    /// Where the function's item starts.
    pub(super) start: u32,
    /// The `DILocalVariable` that describes each value.
    variables: OnceCell<FxHashMap<Value, u32>>,
}

impl<'a> Wording<'a> {
    pub fn new(document: &'a Document, function: &'a Function, start: u32) -> Self {
        Self { document, function, start, variables: OnceCell::new() }
    }

    pub(super) fn line(&self, inst: Inst) -> u32 {
        self.document.line_of(self.start + self.function[inst].span.start) + 1
    }

    /// The name of a slot, and why it is there.
    pub(super) fn content(&self, coroutine: &Coroutine, content: Content) -> (String, String) {
        let (name, reason) = match content {
            Content::Resume => RESUME,
            Content::Destroy => DESTROY,
            Content::Index => INDEX,
            Content::Value(value) => {
                return (super::name(self.function, value), self.reason(coroutine, value));
            }
        };
        (name.to_owned(), reason.to_owned())
    }

    /// Why a value is where it is while the coroutine is suspended.
    pub fn reason(&self, coroutine: &Coroutine, value: Value) -> String {
        let source = coroutine.source(value);
        match coroutine.place(value) {
            _ if source != value => {
                format!("it is just {}", self.function.display(self.document.module(), source))
            }
            _ if self.function[coroutine.shape.begin].result == Some(value) => {
                "it is the frame's own address".to_owned()
            }
            None => "no suspend lies between its definition and a use".to_owned(),
            Some(Place::Recomputed(need)) => {
                format!("it is computed again from its operands: {}", self.need(need))
            }
            Some(Place::Frame(InFrame::Used(need)))
                if self.function.as_inst(value).is_none() && coroutine.keeps_memory_of(value) =>
            {
                format!("a copy of the byval argument, {}", self.need(need))
            }
            Some(Place::Frame(reason)) => self.in_frame(reason),
            Some(Place::Stack(reason)) => on_stack(reason).to_owned(),
        }
    }

    pub fn need(&self, Need { suspend, user, through }: Need) -> String {
        let through = through.map(|value| format!(" to recompute {}", self.function.local(value)));
        let (user, through) = (self.inst(user), through.unwrap_or_default());
        format!("used{through} by {user}, after the suspend at line {}", self.line(suspend))
    }

    fn inst(&self, inst: Inst) -> String {
        let (opcode, line) = (self.function[inst].opcode, self.line(inst));
        match self.function.callee(inst).filter(|callee| callee.as_str().len() <= 32) {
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
                "its lifetime.end at line {} comes after the suspend at line {}; nothing {}uses it then",
                line(end),
                line(suspend),
                if escape.is_some() { "in sight " } else { "" },
            ),
            InFrame::OpenAt { start, suspend } => format!(
                "its lifetime, from line {}, has not ended by the suspend at line {}",
                line(start),
                line(suspend),
            ),
            InFrame::NeverEnds { start } => {
                format!("its lifetime starts at line {} and has no lifetime.end", line(start))
            }
            InFrame::Restarts { at, suspend } => format!(
                "its address escapes in {}, and must be the same when its lifetime starts again \
                 after the suspend at line {}",
                self.inst(at),
                line(suspend),
            ),
            InFrame::LongLifetime { start } => format!(
                "its lifetime, from line {}, covers so many blocks that LLVM assumes a suspend in it",
                line(start),
            ),
        }
    }

    pub(super) fn no_frame(&self, why: NoFrame) -> String {
        match why {
            NoFrame::OtherAbi => "Only opt gives sizes for the retcon and async ABIs.".to_owned(),
            NoFrame::Broken => "There is no layout while the function has errors.".to_owned(),
            NoFrame::Unsized(value) => format!(
                "There is no layout: {} has to outlive a suspend, and has no fixed size.",
                self.function.local(value),
            ),
        }
    }

    /// The source variable that `value` holds or points to.
    pub(super) fn variable(&self, value: Value) -> Option<String> {
        let &id = self.variables.get_or_init(|| self.find_variables()).get(&value)?;
        let item = self.document.parse_definition(Symbol::Metadata(id))?;
        let (pool, node) = item.node()?;
        let Metadata::String(name) = pool.field(node, "name")?.value else { return None };
        Some(ir::escape(&ir::unescape(&item.text[name.range()])))
    }

    fn find_variables(&self) -> FxHashMap<Value, u32> {
        let function = self.function;
        let described = function.insts().rev().filter_map(|inst| {
            let operands = match function[inst].opcode {
                Opcode::DebugRecord => function.operands(inst),
                _ if function.calls(inst, "llvm.dbg") => function.arguments(inst),
                _ => return None,
            };
            let [location, variable, ..] = operands else { return None };
            let &ValueKind::Metadata(Metadata::Reference(id)) = function.kind(variable.value)
            else {
                return None;
            };
            let kind = self.document.module().metadata_kind(id);
            (location.role == Role::Debug && kind == Some(MetadataKind::LocalVariable))
                .then_some((location.value, id))
        });
        described.collect()
    }
}

fn on_stack(reason: OnStack) -> &'static str {
    match reason {
        OnStack::NoSuspend => "the coroutine never suspends",
        OnStack::MarkedOutside => "it is marked !coro.outside.frame",
        OnStack::ExceptionObject => "a catchpad needs its exception object there",
        OnStack::ShortLifetime => "its lifetime ends before any suspend",
        OnStack::StartMoves => {
            "all its uses lie between the same two suspends, so its lifetime can start there"
        }
        OnStack::NotUsedAcross => {
            "its address does not escape, and no suspend lies between two uses"
        }
    }
}
