//! What went wrong in a split coroutine or at a statepoint, as far as the run after shows it.

use db::Document;
use ir::{AttributeKind, FileSpan, Function, Inst, Name, Symbol, Value};

use crate::verdict::{Callee, Counterexample, Difference, Location, Outcome};
use crate::wording::Description;

/// What the caller of a coroutine and the collector add to a counterexample.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Runtime {
    /// What the caller did with the coroutine after its ramp, in order.
    pub resumptions: Vec<Resumption>,
    /// The first sign of the fault in the run after, and how many side effects came before it.
    pub cause: Option<(Cause, usize)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Resumption {
    /// In the module before.
    pub suspend: Instruction,
    pub destroys: bool,
    /// Its index among the side effects.
    pub event: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Instruction {
    pub function: Name,
    pub inst: Inst,
}

/// Its instructions are those of the module after.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    /// It reloads from a slot of the frame that nothing was spilled to.
    LostSpill { reload: Instruction },
    /// It accesses an `alloca` that did not outlive a suspend.
    LeftOnStack { access: Instruction, alloca: Instruction },
    /// It uses `pointer`, whose object has moved. `relocate` is one that had the wrong base.
    StalePointer {
        user: Instruction,
        pointer: Value,
        statepoint: Instruction,
        relocate: Option<Instruction>,
    },
    /// The call that became `statepoint` had this attribute on the argument at `index`.
    DroppedAttribute { statepoint: Instruction, index: usize, kind: AttributeKind },
}

impl Runtime {
    /// Adds the resumptions and the cause to the words for `counterexample`.
    pub(crate) fn describe(
        &self,
        [before, after]: [&Document; 2],
        counterexample: &Counterexample,
        mut description: Description,
    ) -> Description {
        // The runs go on past the side effect at which they part.
        let (last, is_at_suspend) = match &counterexample.before.outcome {
            Outcome::Calls { index, callee, .. } => (*index, *callee == Callee::Suspension),
            _ => (usize::MAX, false),
        };
        let suspend = |it: &Resumption| mention(before, it.suspend, "the suspend");
        let earlier = self.resumptions.iter().filter(|it| it.event < last);
        if let Some(latest) = earlier.clone().next_back() {
            let times = match earlier.count() - 1 {
                0 => String::new(),
                1 => "resumed once and then ".into(),
                count => format!("resumed {count} times and then "),
            };
            let action = if latest.destroys { "destroyed" } else { "resumed" };
            description.input += &format!(", when it is {times}{action} at {}", suspend(latest));
        }
        if let Some(at) = self.resumptions.iter().find(|it| is_at_suspend && it.event == last) {
            description.before += &format!(", at {}", suspend(at));
        }
        if let Some((cause, events)) = self.cause.filter(|&(_, events)| events <= last) {
            let (place, text) = cause.describe(after);
            description.after += &format!(", as {text}");
            let resumed = self.resumptions.iter().rfind(|it| it.event < events);
            if let (Some(resumed), Cause::LostSpill { .. } | Cause::LeftOnStack { .. }) =
                (resumed, cause)
            {
                description.after += &format!(" across {}", suspend(resumed));
            }
            description.span = span(after, place).unwrap_or(description.span);
        }
        description
    }
}

impl Cause {
    /// Where it shows, and a clause.
    fn describe(self, document: &Document) -> (Instruction, String) {
        let name = |at: Instruction, value: Option<Value>| {
            let spell = |it: &Function| Some(it.local(value.or(it[at.inst].result)?).to_string());
            with_function(document, at.function, spell).unwrap_or_default()
        };
        match self {
            Self::LostSpill { reload } => {
                let own = name(reload, None);
                let value = match own.rsplit_once(".reload") {
                    Some((value, _)) if value != "%" && !value.contains('"') => value.into(),
                    _ => format!("the value of {own}"),
                };
                (reload, format!("{value} is reloaded but was not spilled, and so is not kept"))
            }
            Self::LeftOnStack { access, alloca } => {
                (access, format!("{} is on the stack and so is not kept", name(alloca, None)))
            }
            Self::StalePointer { user, pointer, statepoint, relocate } => {
                let pointer = name(user, Some(pointer));
                let statepoint = mention(document, statepoint, "the statepoint");
                let how = match relocate.map(|it| name(it, None)) {
                    Some(own) if own == pointer => "is relocated with the wrong base".into(),
                    Some(own) => {
                        format!("comes from {own}, which is relocated with the wrong base")
                    }
                    None => "is not relocated".into(),
                };
                (relocate.unwrap_or(user), format!("{pointer} {how} at {statepoint}"))
            }
            Self::DroppedAttribute { statepoint, index, kind } => {
                let place = mention(document, statepoint, "the statepoint");
                (statepoint, format!("{place} passes argument {} without `{kind}`", index + 1))
            }
        }
    }
}

/// Where the memory of a suspended coroutine differs, if that is in its header or its promise.
pub(crate) fn place_in_frame(outcome: &Outcome, difference: &Difference) -> Option<String> {
    let (
        Outcome::Calls { callee: Callee::Suspension, arguments, .. },
        Difference::Memory { place, .. },
    ) = (outcome, difference)
    else {
        return None;
    };
    let (index, offset) = match *place {
        Location::Argument { index, offset } => (index, offset),
        // The frame is in memory that both runs have. The last argument is where the promise ends.
        Location::Memory(place) => {
            let mut starts = arguments.iter().filter_map(|it| it.lanes.first()?.pointer());
            let (frame, promise, end) = (starts.next()?, starts.next()?, starts.next()?);
            if place.object != frame.object || !(frame.offset..end.offset).contains(&place.offset) {
                return None;
            }
            let is_promise = place.offset >= promise.offset;
            (
                usize::from(is_promise),
                place.offset - if is_promise { promise.offset } else { frame.offset },
            )
        }
        Location::Allocated { .. } => return None,
    };
    Some(format!("offset {offset} of its {}", if index == 0 { "frame" } else { "promise" }))
}

fn with_function<T>(
    document: &Document,
    name: Name,
    read: impl FnOnce(&Function) -> Option<T>,
) -> Option<T> {
    read(document.parse_definition(Symbol::Global(name))?.function()?)
}

fn span(document: &Document, at: Instruction) -> Option<FileSpan> {
    let start = document.definition(Symbol::Global(at.function))?.span.start;
    with_function(document, at.function, |function| Some(function[at.inst].span.in_file(start)))
}

/// Such as `the suspend %state`, or `the statepoint in %entry` if it has no result.
fn mention(document: &Document, at: Instruction, noun: &str) -> String {
    let spell = |function: &Function| {
        let data = &function[at.inst];
        Some(match data.result {
            Some(result) => format!("{noun} {}", function.local(result)),
            None => format!("{noun} in {}", function.block_name(data.block)),
        })
    };
    with_function(document, at.function, spell).unwrap_or_else(|| noun.into())
}
