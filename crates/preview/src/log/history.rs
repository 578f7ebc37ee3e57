//! Which passes have run on a function since the log last showed it.

use ir::Name;
use rustc_hash::FxHashMap;

/// Passes that change no code. A compilation starts with some of them, so where a dump differs after
/// one, it belongs to the next compilation.
const INERT: &[&str] = &[
    "Verifier",
    "RequireAnalysisPass",
    "InvalidateAnalysisPass",
    "Annotation2MetadataPass",
    "AnnotationRemarksPass",
    "MemProfRemoveInfo",
];

/// One run of a pass.
#[derive(Clone)]
pub(super) struct Run {
    /// As the banner has it.
    pub(super) pass: String,
    /// Whether the pass saw only one function.
    pub(super) is_on_function: bool,
    /// The functions that it may have changed; empty if that is any.
    pub(super) functions: Vec<Name>,
}

/// A pass that no dump has shown the result of.
#[derive(Clone)]
pub(super) struct Pending {
    pub(super) pass: String,
    pub(super) is_on_function: bool,
    /// Its place among all runs.
    time: usize,
}

#[derive(Default)]
pub(super) struct History {
    time: usize,
    on_function: FxHashMap<Name, Vec<Pending>>,
    on_any: Vec<Pending>,
    /// When each function was last dumped without its module.
    shown_at: FxHashMap<Name, usize>,
}

impl History {
    pub(super) fn push(&mut self, Run { pass, is_on_function, functions }: Run) {
        if INERT.iter().any(|it| pass.contains(it)) {
            return;
        }
        self.time += 1;
        let pending = Pending { pass, is_on_function, time: self.time };
        let add = |list: &mut Vec<Pending>| {
            list.retain(|it| it.pass != pending.pass);
            list.push(pending.clone());
        };
        if functions.is_empty() {
            add(&mut self.on_any);
        }
        functions.iter().for_each(|&name| add(self.on_function.entry(name).or_default()));
    }

    /// The passes that may have changed these functions, in order.
    pub(super) fn passes_on(&self, functions: &[Name]) -> Vec<Pending> {
        let shown_at = |name| self.shown_at.get(name).copied().unwrap_or(0);
        let since = functions.iter().map(shown_at).min().unwrap_or(0);
        let own = functions.iter().filter_map(|name| self.on_function.get(name)).flatten();
        in_order(own.chain(self.on_any.iter().filter(|it| it.time > since)))
    }

    pub(super) fn all_passes(&self) -> Vec<Pending> {
        in_order(self.on_function.values().flatten().chain(&self.on_any))
    }

    /// The passes whose result no later dump has shown any of.
    pub(super) fn unshown(&self) -> Vec<Pending> {
        let last_dump = self.shown_at.values().copied().max().unwrap_or(0);
        let on_any = self.on_any.iter().filter(|it| it.time > last_dump);
        in_order(self.on_function.values().flatten().chain(on_any))
    }

    /// Whether some pass may have changed this function.
    pub(super) fn explains(&self, function: Name) -> bool {
        !self.passes_on(&[function]).is_empty()
    }

    pub(super) fn mark_shown(&mut self, function: Name) {
        self.on_function.remove(&function);
        self.shown_at.insert(function, self.time);
    }
}

fn in_order<'a>(passes: impl Iterator<Item = &'a Pending>) -> Vec<Pending> {
    let mut passes: Vec<_> = passes.cloned().collect();
    passes.sort_by(|a, b| (&a.pass, a.time).cmp(&(&b.pass, b.time)));
    passes.dedup_by(|a, b| a.pass == b.pass);
    passes.sort_by_key(|it| it.time);
    passes
}
