//! Finds what each dump changes, and the passes that may have done it.

use std::mem;
use std::time::Duration;

use db::{Document, Item};
use interpreter::Scope;
use ir::{FileSpan, Name, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};
use toolchain::{Banner, Crash, Dumped, Error, Limits, LogEntry, Unit, When};

use super::fingerprint::{self, look_alike, shown_span};
use super::history::{History, Pending, Run};
use super::judging::{Basis, Change, Judge, errors, instruments};
use super::{Log, LogRequest, standalone};
use crate::changes::global_name;

/// Stands for the passes that `-print-after=PASS` or `-filter-print-funcs` leaves out.
const OMITTED_PASS: &str = "a pass that the log omits";
/// No summary names more.
const MOST_UNSHOWN: usize = 8;
/// Nobody asks for so many passes by name, so a log that has them has them all.
const MANY_PASSES: usize = 10;
/// For opt to list its passes.
const NAMING_TIME: Duration = Duration::from_secs(30);

pub(super) struct Reader<'a> {
    request: &'a LogRequest<'a>,
    chosen: Option<Name>,
    judge: Judge<'a>,
    seen: Seen,
    /// How many passes have run on IR, and how many of them may have changed it.
    runs: usize,
    changing_runs: usize,
    /// The first few distinct ones.
    passes: FxHashSet<String>,
    unjudged: usize,
    unshown: Vec<String>,
    names_every_pass: bool,
    /// Whether a dump before a pass was followed by one after it, and by one after another pass.
    has_pair: bool,
    has_gap: bool,
    has_stray_change: bool,
    has_chosen: bool,
}

/// What the log has shown of the current compilation.
#[derive(Default)]
struct Seen {
    /// That of the first dump.
    first: Option<(When, String)>,
    module: Option<Module>,
    /// The functions that were dumped alone since then.
    functions: FxHashMap<Name, String>,
    /// The last dump, if it was of a loop.
    blocks: String,
    /// The last function that a pass ran on. The banner of a loop may not name its function.
    current: Option<Name>,
    /// The pass that has had a dump before it, and none after it yet.
    running: Option<Run>,
    /// The same for a pass of the back end, whose result is of no interest.
    on_machine_code: Option<String>,
    history: History,
}

struct Module {
    document: Document,
    fingerprints: FxHashMap<Symbol, u64>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(request: &'a LogRequest<'a>) -> Result<Self, Error> {
        let name = |name: &str| Name::from_spelling(name.strip_prefix('@').unwrap_or(name));
        Ok(Self {
            request,
            chosen: request.function.map(name),
            judge: Judge::new(request.limits)?,
            seen: Seen::default(),
            runs: 0,
            changing_runs: 0,
            passes: FxHashSet::default(),
            unjudged: 0,
            unshown: Vec::new(),
            names_every_pass: false,
            has_pair: false,
            has_gap: false,
            has_stray_change: false,
            has_chosen: false,
        })
    }

    pub(super) fn visit(&mut self, entry: LogEntry<'_>) -> Result<(), Error> {
        match entry {
            LogEntry::Dump(banner, Dumped::MachineCode) => {
                self.seen.running = None;
                self.seen.on_machine_code =
                    (banner.when == When::Before).then(|| banner.pass.clone());
                Ok(())
            }
            LogEntry::Dump(banner, dumped) => self.dump(banner, dumped),
            LogEntry::Crash(crash) => self.crash(crash),
        }
    }

    pub(super) fn finish(mut self) -> Result<Log, Error> {
        self.end_compilation();
        let (steps, texts) = self.judge.finish()?;
        if steps.is_empty() && !self.has_chosen {
            let function = self.request.function;
            let missing = function.map_or("no IR".into(), |name| format!("no function {name}"));
            let advice = "-print-changed -print-module-scope makes LLVM write a log";
            return Err(Error::Refused(format!("the log shows {missing}; {advice}")));
        }
        let Self { runs, unjudged, unshown, has_stray_change, .. } = self;
        let names_every_pass = self.names_every_pass
            || self.passes.len() == MANY_PASSES
            || self.has_pair && !self.has_gap;
        let unchanged = runs.saturating_sub(self.changing_runs);
        Ok(Log {
            steps,
            runs,
            unchanged,
            unjudged,
            unshown,
            names_every_pass,
            has_stray_change,
            texts,
        })
    }

    fn dump(&mut self, banner: &Banner, dumped: Dumped<'_>) -> Result<(), Error> {
        let alone = match dumped {
            Dumped::Functions(text) => Some(Document::new(text.into())),
            Dumped::Module(_) | Dumped::Blocks(_) | Dumped::MachineCode | Dumped::Nothing => None,
        };
        let mut run = self.run(banner, alone.as_ref());
        let shows_module = matches!(dumped, Dumped::Module(_));
        if run.is_on_function && run.functions.is_empty() && !shows_module {
            run.functions.extend(self.seen.current);
        }
        self.seen.current = run.functions.first().copied().or(self.seen.current);

        let finished = match banner.when {
            When::Start => {
                self.end_compilation();
                self.names_every_pass = true;
                None
            }
            When::Before => self.seen.running.replace(run),
            When::After | When::Hidden | When::Unchanged => {
                match self.seen.running.take() {
                    Some(started) if started.pass == run.pass => self.has_pair = true,
                    Some(started) => {
                        (self.has_gap, self.runs) = (true, self.runs + 1);
                        self.seen.history.push(started);
                    }
                    None => {}
                }
                Some(run)
            }
        };
        self.runs += usize::from(finished.is_some());
        if self.passes.len() < MANY_PASSES {
            self.passes.insert(banner.pass.clone());
        }
        let blocks = if let Dumped::Blocks(text) = dumped { text } else { "" };
        let is_same_loop = !blocks.is_empty() && blocks == self.seen.blocks;
        blocks.clone_into(&mut self.seen.blocks);
        if let Some(run) = finished.filter(|_| banner.when != When::Unchanged && !is_same_loop) {
            self.seen.history.push(run);
        }
        // Without a module, only this hints at a second compilation with the same names.
        let this = (banner.when, banner.pass.clone());
        let is_like_first = *self.seen.first.get_or_insert_with(|| this.clone()) == this;
        let may_restart = is_like_first && self.seen.module.is_none();
        match (dumped, alone) {
            (Dumped::Module(text), _) => self.module(text),
            (_, Some(document)) => self.functions(&document, may_restart),
            _ => Ok(()),
        }
    }

    /// `alone` is the dump, if that is of functions without their module.
    fn run(&self, Banner { pass, unit, .. }: &Banner, alone: Option<&Document>) -> Run {
        let named = match unit {
            Unit::Function(name) => name.as_deref().map(name_in_ir),
            Unit::Wider | Unit::MachineCode => None,
        };
        let functions = match alone {
            Some(document) => definitions(document).map(|(name, _)| name).collect(),
            None => named.into_iter().collect(),
        };
        Run { pass: pass.clone(), is_on_function: matches!(unit, Unit::Function(_)), functions }
    }

    fn module(&mut self, text: &str) -> Result<(), Error> {
        let last = self.seen.module.as_ref().map(|it| it.document.text());
        if last.as_deref() == Some(text) && self.seen.functions.is_empty() {
            self.seen.history = History::default();
            return Ok(());
        }
        let is_other = last.is_some_and(|last| !identity(&last).eq(identity(text)));
        let document = Document::new(text.into());
        let fingerprints = fingerprint::of_module(&document).filter(|_| is_whole(&document));
        let Some(fingerprints) = fingerprints else { return Ok(()) };
        let new = Module { document, fingerprints };
        let is_defined = |name| new.fingerprints.contains_key(&Symbol::Global(name));
        self.has_chosen |= self.chosen.is_none_or(is_defined);

        if !is_other && !self.seen.functions.is_empty() {
            self.functions(&new.document, false)?;
        } else if let Some(old) = self.seen.module.as_ref().filter(|_| !is_other) {
            match self.change_of_module(old, &new) {
                Some((_, 0)) if self.seen.history.all_passes().is_empty() => {
                    self.has_stray_change = true;
                }
                Some((change, runs)) => self.push(change, runs)?,
                None => {}
            }
        } else {
            self.first_module(&new.document)?;
        }
        let Seen { running, current, .. } = mem::take(&mut self.seen);
        self.seen = Seen { module: Some(new), running, current, ..Seen::default() };
        Ok(())
    }

    /// What the passes so far did is not known, but a compiler gives them valid IR.
    fn first_module(&mut self, module: &Document) -> Result<(), Error> {
        let passes = self.seen.history.all_passes();
        let errors = if passes.is_empty() { Vec::new() } else { errors(module) };
        let mut broken: Vec<_> = errors.iter().map(|it| module.item_at(it.span.start)).collect();
        broken.dedup();
        if broken.is_empty() {
            self.mark_unshown(passes);
            return Ok(());
        }
        let change = Change {
            pass: self.title(&passes, true),
            documents: [Document::new(String::new()), module.clone()],
            spans: [Vec::new(), broken.iter().map(|&item| shown_span(module, item)).collect()],
            functions: broken.iter().filter_map(|&item| global_name(module, item)).collect(),
            basis: Basis::ResultAlone,
            is_on_callee: false,
        };
        self.push(change, passes.len())
    }

    fn change_of_module(&self, old: &Module, new: &Module) -> Option<(Change, usize)> {
        let changed = |module: &Module, other: &Module| -> Vec<Item> {
            let differs = |&item: &Item| {
                let symbol = module.document.declaration(item).symbol();
                symbol.is_some_and(|it| module.fingerprints.get(&it) != other.fingerprints.get(&it))
            };
            module.document.items().filter(differs).collect()
        };
        let (history, mut items) = (&self.seen.history, [changed(old, new), changed(new, old)]);
        let is_definition = |name| new.document.module().global(name).is_some_and(has_body);
        let names = items[1].iter().filter_map(|&item| global_name(&new.document, item));
        let mut functions: Vec<_> = names.filter(|&name| is_definition(name)).collect();
        let is_explained = functions.iter().all(|&name| history.explains(name));
        if let Some(chosen) = self.chosen {
            let followed = with_callees(&old.document, chosen);
            functions.retain(|name| followed.contains(name));
            for (items, module) in items.iter_mut().zip([old, new]) {
                let name = |item| global_name(&module.document, item);
                items.retain(|&item| name(item).is_some_and(|it| followed.contains(&it)));
            }
        }
        if items.iter().all(Vec::is_empty) {
            return None;
        }
        let passes =
            if functions.is_empty() { history.all_passes() } else { history.passes_on(&functions) };
        let shows = |name| {
            let mut sides = items.iter().zip([old, new]);
            sides.any(|(items, it)| {
                items.iter().any(|&item| global_name(&it.document, item) == Some(name))
            })
        };
        let is_on_callee = self.chosen.is_some_and(|chosen| !shows(chosen));
        let is_on_function = is_explained && passes.iter().all(|it| it.is_on_function);
        let basis = basis(&passes, if is_on_function { Scope::Function } else { Scope::Module });
        let spans = |module: &Module, items: &[Item]| {
            items.iter().map(|&item| shown_span(&module.document, item)).collect()
        };
        let change = Change {
            pass: self.title(&passes, is_explained),
            documents: [old.document.clone(), new.document.clone()],
            spans: [spans(old, &items[0]), spans(new, &items[1])],
            functions,
            basis,
            is_on_callee,
        };
        Some((change, passes.len()))
    }

    /// Compares the functions of `dump` one by one, since the rest of their module is not known.
    fn functions(&mut self, dump: &Document, may_restart: bool) -> Result<(), Error> {
        let mut changed = Vec::new();
        let shown: Vec<_> = definitions(dump)
            .map(|(name, item)| {
                (name, dump.slice(shown_span(dump, item)).trim_end().to_owned() + "\n")
            })
            .collect();
        let chosen: Vec<_> = shown.iter().filter(|it| self.is_chosen(it.0)).collect();
        self.has_chosen |= !chosen.is_empty();
        for (name, new) in chosen {
            match self.last_text(*name) {
                Some(old) if look_alike(&old, new) => {}
                Some(old) => changed.push((*name, [old, new.clone()])),
                None if self.seen.module.is_some() => {
                    changed.push((*name, [String::new(), new.clone()]))
                }
                None => self.mark_unshown(self.seen.history.passes_on(&[*name])),
            }
        }
        // The inliner empties a callee that it no longer needs, and shows only the caller.
        changed.retain(|it| self.seen.history.explains(it.0));
        let names: Vec<_> = changed.iter().map(|it| it.0).collect();
        let passes = self.seen.history.passes_on(&names);
        if !changed.is_empty() && !passes.is_empty() {
            let mut change = self.change_of_functions(&changed, &passes);
            if may_restart {
                change.basis = Basis::FunctionsAlone;
            }
            self.push(change, passes.len())?;
        }
        for (name, text) in shown {
            self.seen.history.mark_shown(name);
            self.seen.functions.insert(name, text);
        }
        Ok(())
    }

    fn change_of_functions(&self, changed: &[(Name, [String; 2])], passes: &[Pending]) -> Change {
        let last = self.seen.module.as_ref().map(|it| &it.document);
        let texts = [0, 1].map(|side| changed.iter().map(|it| &*it.1[side]).collect::<String>());
        let spans = texts.each_ref().map(|text| vec![FileSpan::from(0..text.len())]);
        let modules = match changed {
            [(name, [old, new])] if passes.iter().all(|it| it.is_on_function) => {
                standalone::module(old, *name, last)
                    .and_then(|old| Some([old, standalone::module(new, *name, last)?]))
            }
            _ => None,
        };
        let (documents, basis) = match modules {
            Some(modules) => (modules, basis(passes, Scope::Function)),
            None => (texts.map(Document::new), Basis::FunctionsAlone),
        };
        let functions = changed.iter().map(|it| it.0).collect();
        let pass = self.title(passes, true);
        Change { pass, documents, spans, functions, basis, is_on_callee: false }
    }

    fn push(&mut self, change: Change, runs: usize) -> Result<(), Error> {
        self.changing_runs += runs;
        self.unjudged += usize::from(matches!(change.basis, Basis::FunctionsAlone));
        self.judge.push(change)
    }

    fn crash(&mut self, crash: Crash) -> Result<(), Error> {
        let running = self.seen.running.take();
        let function = crash.function.as_deref().map(name_in_ir);
        let function = function.or_else(|| running.as_ref()?.functions.first().copied());
        let pass = crash.pass.or(running.map(|it| it.pass)).or(self.seen.on_machine_code.take());
        let pass = pass.map_or("the pass after the last dump".into(), |it| self.name(&it));
        let text = function.and_then(|name| self.last_text(name)).unwrap_or_default();
        let module = self.seen.module.as_ref().filter(|_| self.seen.functions.is_empty());
        let module = module.map(|it| &it.document);
        self.judge.push_crash(pass, (function, &text), module, &crash.message)?;
        self.runs += 1;
        self.changing_runs += 1;
        self.end_compilation();
        Ok(())
    }

    fn end_compilation(&mut self) {
        let Seen { running, mut history, .. } = mem::take(&mut self.seen);
        self.runs += usize::from(running.is_some());
        running.into_iter().for_each(|run| history.push(run));
        self.mark_unshown(history.unshown());
    }

    fn mark_unshown(&mut self, passes: Vec<Pending>) {
        self.changing_runs += passes.len();
        for Pending { pass, .. } in passes {
            if self.unshown.len() < MOST_UNSHOWN {
                let name = self.name(&pass);
                if !self.unshown.contains(&name) {
                    self.unshown.push(name);
                }
            }
        }
    }

    fn last_text(&self, function: Name) -> Option<String> {
        self.seen.functions.get(&function).cloned().or_else(|| {
            let document = &self.seen.module.as_ref()?.document;
            document.module().global(function).filter(|it| has_body(it))?;
            let span = shown_span(document, document.definition(Symbol::Global(function))?);
            Some(document.slice(span).trim_end().to_owned() + "\n")
        })
    }

    fn is_chosen(&self, name: Name) -> bool {
        self.chosen.is_none_or(|chosen| chosen == name)
    }

    fn title(&self, passes: &[Pending], is_explained: bool) -> String {
        let omitted = (!is_explained).then(|| OMITTED_PASS.into());
        let names: Vec<_> = passes.iter().map(|it| self.name(&it.pass)).chain(omitted).collect();
        names.join(" or ")
    }

    /// The pass's name in a pipeline. The legacy pass manager writes it after the title.
    fn name(&self, title: &str) -> String {
        let written = title.strip_suffix(')').and_then(|it| it.rsplit_once(" ("));
        match (written, self.request.opt) {
            (Some((_, name)), _) if !name.is_empty() && !name.contains(' ') => name.into(),
            (_, Some(opt)) => {
                opt.pipeline_name(title, &Limits { timeout: NAMING_TIME, ..self.request.limits })
            }
            (_, None) => title.into(),
        }
    }
}

fn basis(passes: &[Pending], scope: Scope) -> Basis {
    match passes.iter().any(|it| instruments(&it.pass)) {
        true => Basis::Instrumented,
        false => Basis::Modules(scope),
    }
}

/// The inliner brings in whatever a pass did to a callee.
fn with_callees(module: &Document, function: Name) -> FxHashSet<Name> {
    let (mut reached, mut pending) = (FxHashSet::from_iter([function]), vec![function]);
    while let Some(name) = pending.pop() {
        let Some(parsed) = module.parse_definition(Symbol::Global(name)) else { continue };
        let mentioned = parsed.function().into_iter().flat_map(|it| it.mentioned_globals());
        let callees = mentioned.filter(|&it| module.module().global(it).is_some_and(has_body));
        pending.extend(callees.filter(|&it| reached.insert(it)));
    }
    reached
}

fn name_in_ir(name: &str) -> Name {
    Name::new(&ir::escape(name.as_bytes()))
}

fn has_body(global: &ir::Global) -> bool {
    global.kind == ir::GlobalKind::Function && global.is_definition
}

fn definitions(document: &Document) -> impl Iterator<Item = (Name, Item)> {
    document.functions().filter_map(|item| Some((global_name(document, item)?, item)))
}

/// The lines that tell one module from another.
fn identity(module: &str) -> impl Iterator<Item = &str> {
    let starts = ["; ModuleID", "source_filename", "target "];
    module.lines().take_while(move |line| starts.iter().any(|it| line.starts_with(it)))
}

/// LLVM prints each item once, and to its end. A log may be cut, or go on with other text.
fn is_whole(module: &Document) -> bool {
    let is_cut =
        |item| module.parse(item).function().is_none() && !module.parse(item).errors.is_empty();
    module.conflicts().len() == 0 && !module.items().next_back().is_some_and(is_cut)
}
