//! Whether functions still behave as they did: the verdict of `pass` and of `diff`.

mod difference;
mod flags;
mod pairs;
mod proofs;
mod review;
#[cfg(test)]
mod tests;

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use db::Document;
use diagnostics::{Diagnostic, findings};
use interpreter::{Budget, Counterexample, Description, Modules, Reason, Scope, Side, Tested};
use ir::{Block, FileSpan, Function, Name, Opcode, Symbol};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use toolchain::{Error, Limits};

pub(crate) use self::difference::{Effort, differences, replayed};
pub use self::flags::{FlagChange, flags};
pub use self::pairs::{compare, pairs};
pub use self::proofs::Proving;
pub(crate) use self::proofs::Unproved;
use crate::Preview;
use crate::changes::global_name;
use crate::plural::counted;

/// A preview of more functions than this first gives each a short search, so that none is left out
/// when its time is up.
const FEW_FUNCTIONS: usize = 16;
const SHORT_STEPS: u64 = 30_000;

/// How one function compares with what it was.
#[derive(Clone, Debug)]
pub struct FunctionVerdict {
    /// Before and after. They differ for `@src` and `@tgt`.
    pub names: [Name; 2],
    pub verdict: Verdict,
    /// Why the prover left it at a test, if it was asked.
    pub not_proved: Option<prover::Unknown>,
    /// The blocks of the function after that no input ran: all of them, if it was not checked.
    pub unreached: Vec<UnreachedBlock>,
    pub time: Duration,
}

#[derive(Clone, Debug)]
pub enum Verdict {
    Proved,
    /// As far as no loop goes round more often than this.
    Bounded {
        unroll: u32,
    },
    /// With the values on the path before, and on the one after.
    Differs(Box<Counterexample>, Description, [Vec<TracedValue>; 2]),
    Tested(Tested),
    Unchecked(Reason),
}

/// What a parameter or a result was in a counterexample.
#[derive(Clone, Debug)]
pub struct TracedValue {
    /// With its `%`.
    pub name: String,
    /// The parameter or the instruction, in the document of its side.
    pub span: FileSpan,
    pub value: String,
}

#[derive(Clone, Debug)]
pub struct UnreachedBlock {
    /// Without `%`.
    pub name: String,
    /// In the document after.
    pub span: FileSpan,
    /// The function before has no block with these instructions, and they are more than `unreachable`.
    pub is_changed: bool,
}

/// Judges the functions of two documents.
struct Judge<'a> {
    documents: [&'a Document; 2],
    modules: Modules<'a>,
    /// The functions that have an error on either side.
    invalid: &'a FxHashSet<Name>,
}

impl<'a> Judge<'a> {
    fn new(documents: [&'a Document; 2], scope: Scope, invalid: &'a FxHashSet<Name>) -> Self {
        Self { documents, modules: Modules::new(documents[0], documents[1], scope), invalid }
    }

    fn function(&self, names: [Name; 2], budget: &Budget<'_>) -> FunctionVerdict {
        let start = Instant::now();
        let found = match names.iter().any(|name| self.invalid.contains(name)) {
            true => {
                interpreter::Verdict::Unchecked(Reason::Incomparable("it is not valid IR".into()))
            }
            false => self.modules.search(names, budget),
        };
        let (unreached, verdict) = match found {
            interpreter::Verdict::Differs(counterexample) => {
                (Vec::new(), self.difference(counterexample))
            }
            interpreter::Verdict::Tested(tested) => {
                (self.blocks(names, Some(&tested.unreached)), Verdict::Tested(tested))
            }
            interpreter::Verdict::Unchecked(reason) => {
                (self.blocks(names, None), Verdict::Unchecked(reason))
            }
        };
        FunctionVerdict { names, verdict, not_proved: None, unreached, time: start.elapsed() }
    }

    fn difference(&self, counterexample: Box<Counterexample>) -> Verdict {
        let values = [(Side::Before, &counterexample.before), (Side::After, &counterexample.after)]
            .map(|(side, run)| {
                let document = self.documents[side as usize];
                let item =
                    document.definition(Symbol::Global(counterexample.functions[side as usize]));
                let Some((item, parsed)) = item.map(|item| (item, document.parse(item))) else {
                    return Vec::new();
                };
                let Some(function) = parsed.function() else { return Vec::new() };
                let traced = run.values.iter().map(|(value, lanes)| TracedValue {
                    name: function.local(*value).to_string(),
                    span: function
                        .as_inst(*value)
                        .map_or(function.definition(*value), |it| function[it].span)
                        .in_file(item.span.start),
                    value: self.modules.spell(
                        &counterexample,
                        side,
                        function.type_of(*value),
                        lanes,
                    ),
                });
                traced.collect()
            });
        let description = self.modules.describe(&counterexample);
        Verdict::Differs(counterexample, description, values)
    }

    /// These blocks of the function after, or else all.
    fn blocks(&self, names: [Name; 2], blocks: Option<&[Block]>) -> Vec<UnreachedBlock> {
        let item = self.documents[1].definition(Symbol::Global(names[1]));
        let Some(item) = item.filter(|_| blocks.is_none_or(|blocks| !blocks.is_empty())) else {
            return Vec::new();
        };
        let (before, after) = (
            self.documents[0].parse_definition(Symbol::Global(names[0])),
            self.documents[1].parse(item),
        );
        let Some(function) = after.function() else { return Vec::new() };
        let old_blocks = before.iter().flat_map(|parsed| {
            let function = parsed.function().into_iter();
            function.flat_map(|function| {
                function.blocks().map(|block| statements(&parsed.text, function, block))
            })
        });
        let old_blocks: FxHashSet<_> = old_blocks.collect();
        let describe = |&block: &Block| {
            let is_dead_end = function
                .first_non_phi(block)
                .is_some_and(|it| function[it].opcode == Opcode::Unreachable);
            UnreachedBlock {
                name: function.block_name(block).split_off(1),
                span: function[block].span.in_file(item.span.start),
                is_changed: !is_dead_end
                    && !old_blocks.contains(&statements(&after.text, function, block)),
            }
        };
        blocks.unwrap_or(&function.layout).iter().map(describe).collect()
    }
}

fn statements<'a>(text: &'a str, function: &Function, block: Block) -> Vec<&'a str> {
    function[block].insts.iter().map(|&inst| &text[function[inst].span.range()]).collect()
}

/// A line with the last values of a run, if it has any.
fn listed(values: &[TracedValue]) -> String {
    const MOST_VALUES: usize = 12;
    const LONGEST_VALUE: usize = 60;

    let skipped = values.len().saturating_sub(MOST_VALUES);
    let each = values[skipped..].iter().map(|TracedValue { name, value, .. }| {
        match value.len() > LONGEST_VALUE {
            true => format!("{name} = …"),
            false => format!("{name} = {value}"),
        }
    });
    let each: Vec<_> = (skipped > 0).then(|| "…".into()).into_iter().chain(each).collect();
    if each.is_empty() { String::new() } else { format!("\n  values: {}", each.join(", ")) }
}

impl FunctionVerdict {
    /// The `behavior-changed` finding, placed in the document after.
    pub fn finding(&self) -> Option<Diagnostic> {
        let Verdict::Differs(counterexample, description, values) = &self.verdict else {
            return None;
        };
        let Description { input, before, after, paths: [old_path, new_path], span } = description;
        let (name, caller) = (self.names[1], counterexample.functions[1]);
        let subject = if caller == name {
            format!("@{name}")
        } else {
            format!("@{caller}, which runs @{name},")
        };
        let [old_values, new_values] = values.each_ref().map(|values| listed(values));
        let message = format!(
            "{subject} behaves differently on {input}\nbefore, it {before}\n  path: {old_path}{old_values}\nafter, it {after}\n  path: {new_path}{new_values}",
        );
        Some(Diagnostic::new(findings::BEHAVIOR_CHANGED, *span, message))
    }

    /// The blocks that the pass changed and that a test did not reach.
    pub fn untested_blocks(&self) -> impl Iterator<Item = &UnreachedBlock> {
        self.unreached
            .iter()
            .filter(|it| it.is_changed && matches!(self.verdict, Verdict::Tested(_)))
    }

    /// For a function of a part that starts at `start` of its file, after `lines` other lines.
    pub(crate) fn shifted(mut self, start: u32, lines: u32) -> Self {
        self.unreached.iter_mut().for_each(|block| block.span = block.span.shifted(start));
        match &mut self.verdict {
            Verdict::Differs(_, description, [_, values]) => {
                description.span = description.span.shifted(start);
                values.iter_mut().for_each(|value| value.span = value.span.shifted(start));
            }
            Verdict::Unchecked(Reason::Undefined { line: Some(line), .. }) => *line += lines,
            Verdict::Proved
            | Verdict::Bounded { .. }
            | Verdict::Tested(_)
            | Verdict::Unchecked(_) => {}
        }
        self
    }

    /// Whether a search found out more than `other` did.
    fn is_better_than(&self, other: &Self) -> bool {
        match self.verdict {
            Verdict::Proved | Verdict::Bounded { .. } | Verdict::Differs(..) => true,
            Verdict::Tested(_) => self.unreached.len() <= other.unreached.len(),
            Verdict::Unchecked(ref reason) => *reason != Reason::OutOfTime,
        }
    }
}

/// Gives `preview` its verdicts and their findings. The `invalid` functions have an error on either side.
pub(crate) fn judge(
    preview: &mut Preview,
    invalid: &FxHashSet<Name>,
    scope: Scope,
    limits: &Limits<'_>,
) -> Result<(), Error> {
    let judge = Judge::new([&preview.before, &preview.after], scope, invalid);
    let names = affected(&preview.after, &preview.changed_functions, scope);
    let (deadline, cancel) = (Instant::now().checked_add(limits.timeout), limits.cancel);
    let search = |name: Name, steps| judge.function([name; 2], &Budget { steps, deadline, cancel });
    let is_short = names.len() > FEW_FUNCTIONS;
    let first_steps = if is_short { SHORT_STEPS } else { Budget::FULL_STEPS };
    let mut verdicts: Vec<_> = names.par_iter().map(|&name| search(name, first_steps)).collect();
    let open = verdicts
        .par_iter_mut()
        .filter(|it| is_short && !matches!(it.verdict, Verdict::Differs(..)));
    open.for_each(|short| {
        let full = search(short.names[1], Budget::FULL_STEPS);
        let time = short.time + full.time;
        if full.is_better_than(short) {
            *short = full;
        }
        short.time = time;
    });
    if cancel.load(Ordering::Relaxed) {
        return Err(Error::Cancelled);
    }
    preview.findings.extend(verdicts.iter().filter_map(FunctionVerdict::finding));
    preview.functions = verdicts;
    let documents = [preview.before.clone(), preview.after.clone()];
    preview.unproved = Some(Unproved { documents, scope, invalid: invalid.clone() });
    Ok(())
}

/// What "no finding" leaves out, to follow those words in a summary.
pub(crate) fn reservations(functions: &[FunctionVerdict]) -> String {
    let unchecked =
        functions.iter().filter(|it| matches!(it.verdict, Verdict::Unchecked(_))).count();
    let blocks = functions.iter().flat_map(FunctionVerdict::untested_blocks).count();
    let parts = [(unchecked, "function", "not checked"), (blocks, "changed block", "never run")];
    let parts = parts.iter().filter(|part| part.0 > 0);
    let parts: Vec<_> = parts
        .map(|&(count, noun, state)| format!("{} {state}", counted(count as u64, noun)))
        .collect();
    if parts.is_empty() { String::new() } else { format!(", with {}", parts.join(" and ")) }
}

/// A module pass may specialise an internal function for its callers, so they are run as well.
pub(crate) fn affected(after: &Document, changed: &[Name], scope: Scope) -> Vec<Name> {
    let is_local =
        |name: &Name| after.module().global(*name).is_some_and(|it| it.linkage.is_local());
    let local: FxHashSet<_> = changed.iter().copied().filter(is_local).collect();
    if matches!(scope, Scope::Function) || local.is_empty() {
        return changed.to_vec();
    }
    let changed: FxHashSet<_> = changed.iter().collect();
    let is_affected = |item| {
        let name = global_name(after, item)?;
        let calls_local = || {
            Some(after.parse(item).function()?.mentioned_globals().any(|it| local.contains(&it)))
        };
        (changed.contains(&name) || !is_local(&name) && calls_local()?).then_some(name)
    };
    after.functions().filter_map(is_affected).collect()
}
