//! The steps of a pipeline that has already run, from the dumps in a compiler's log.
//!
//! Each dump is compared with what the log last showed of the same functions. A step gets a verdict
//! only between two dumps of the whole module: a function alone lacks its declarations, attributes
//! and data layout.

use std::io::BufRead;

use db::{Document, Item};
use diagnostics::{Diagnostic, findings};
use interpreter::Scope;
use ir::{FileSpan, Name, Symbol};
use rustc_hash::FxHashMap;
use toolchain::{Banner, Error, Limits, Opt, When};

use crate::changes::global_name;
use crate::merge::{self, Printed, tokens};
use crate::{Excerpt, FunctionVerdict, PassRequest, Preview, Step, Steps, verdict};

/// Reads `log` to its end. `function` is spelt as a user would. `opt` only gives the passes the
/// names that they have in a pipeline.
pub fn steps_in_log(
    log: impl BufRead,
    function: Option<&str>,
    opt: Option<&Opt>,
    limits: Limits<'_>,
) -> Result<Steps, Error> {
    let mut reader = Reader {
        request: PassRequest::new("", limits),
        opt,
        function: function.map(|name| Name::from_spelling(name.strip_prefix('@').unwrap_or(name))),
        steps: Steps { engine: "log".into(), steps: Vec::new(), unchanged: 0, unjudged: 0 },
        functions: FxHashMap::default(),
        module: None,
        undumped: Vec::new(),
        running: None,
    };
    let end = toolchain::read_log(log, &mut |banner, dump| reader.visit(banner, dump))?;
    if let Some((message, named)) = end.crash {
        let pass = named.or(reader.running.take()).map_or("a pass".into(), |it| reader.name(&it));
        let finding = Diagnostic::new(
            findings::PASS_CRASHED,
            FileSpan::default(),
            format!("{pass}: {message}"),
        );
        let change = Excerpt {
            before: String::new(),
            after: String::new(),
            findings: vec![finding],
            other: None,
        };
        reader.steps.steps.push(Step { pass, function: None, change, functions: Vec::new() });
    } else if reader.functions.is_empty() {
        let missing = function.map_or("no IR".into(), |name| format!("no function {name}"));
        let advice = "-print-changed -print-module-scope makes LLVM write a log";
        return Err(Error::Refused(format!("the log shows {missing}; {advice}")));
    }
    Ok(reader.steps)
}

struct Reader<'a> {
    request: PassRequest<'a>,
    opt: Option<&'a Opt>,
    function: Option<Name>,
    steps: Steps,
    /// What the log last showed of each function.
    functions: FxHashMap<Name, String>,
    /// The last dump of a whole module, unless a function is known to have changed since.
    module: Option<Document>,
    /// The passes that may have changed something since the last dump, and have no dump of their own.
    undumped: Vec<String>,
    /// The pass that has had a dump before it, and none after it yet.
    running: Option<String>,
}

impl Reader<'_> {
    fn name(&self, title: &str) -> String {
        self.opt.map_or(title.into(), |opt| opt.pipeline_name(title, &self.request.limits))
    }

    fn visit(&mut self, banner: &Banner, dump: &str) -> Result<(), Error> {
        let pass = match banner.when {
            When::Start => None,
            When::Before => self.running.replace(banner.pass.clone()),
            When::After | When::Invalidated => {
                self.running = None;
                Some(banner.pass.clone())
            }
            When::Unchanged => {
                self.steps.unchanged += 1;
                return Ok(());
            }
        };
        let pass = pass.map(|title| self.name(&title));
        let is_first = self.functions.is_empty();
        self.undumped.extend(pass.filter(|it| !is_first && !self.undumped.contains(it)));
        if dump.trim().is_empty() {
            return Ok(());
        }
        let passes = std::mem::take(&mut self.undumped);
        let is_module = dump.trim_start().starts_with("; ModuleID");
        if self.module.as_ref().is_some_and(|last| last.text() == dump) {
            self.steps.unchanged += passes.len();
            return Ok(());
        }
        let after = Document::new(dump.into());
        if is_module && is_cut_off(&after) {
            return Ok(());
        }
        let first_line = |text: &str| text.trim_start().lines().next().map(str::to_owned);
        let is_same_module = |last: &Document| first_line(&last.head()) == first_line(dump);
        let before = self.module.clone().filter(|last| is_module && is_same_module(last));
        let changed = self.changed(
            before.as_ref(),
            &after,
            is_module && self.module.is_some() && before.is_none(),
        );

        if changed.is_empty() || passes.is_empty() {
            self.steps.unchanged += passes.len();
        } else {
            // After a dump before each pass, the banner is that of the next one.
            let is_on_function =
                banner.when == When::After && banner.is_on_function && passes.len() == 1;
            let scope = if is_on_function { Scope::Function } else { Scope::Module };
            let (change, functions) = self.change(before.as_ref(), &after, &changed, scope)?;
            let function = <[_; 1]>::try_from(&*changed).ok().map(|[(name, _)]| name);
            self.steps.steps.push(Step { pass: passes.join(" or "), function, change, functions });
        }
        for item in after.functions() {
            if let Some(name) = global_name(&after, item).filter(|&it| self.is_chosen(it)) {
                self.functions.insert(name, after.slice(item.span).into());
            }
        }
        if is_module || !changed.is_empty() {
            self.module = is_module.then_some(after);
        }
        Ok(())
    }

    fn is_chosen(&self, name: Name) -> bool {
        self.function.is_none_or(|chosen| chosen == name)
    }

    /// Nothing counts as changed in the first dump of another module.
    fn changed(
        &self,
        before: Option<&Document>,
        after: &Document,
        is_other_module: bool,
    ) -> Vec<(Name, Item)> {
        let has_changed = |&(name, item): &(Name, Item)| {
            let new = after.slice(item.span);
            match (before, self.functions.get(&name)) {
                (Some(before), Some(old)) => {
                    comparable(old, Some(before)) != comparable(&new, Some(after))
                }
                (None, Some(old)) => comparable(old, None) != comparable(&new, None),
                (before, None) => before.is_some(),
            }
        };
        let functions =
            after.functions().filter_map(|item| Some((global_name(after, item)?, item)));
        functions.filter(|it| !is_other_module && self.is_chosen(it.0) && has_changed(it)).collect()
    }

    fn change(
        &mut self,
        before: Option<&Document>,
        after: &Document,
        changed: &[(Name, Item)],
        scope: Scope,
    ) -> Result<(Excerpt, Vec<FunctionVerdict>), Error> {
        let mut preview = Preview::new(before.unwrap_or(after), Vec::new(), &self.request);
        if before.is_some() {
            preview.after = after.clone();
            preview.changed_functions = changed.iter().map(|&(name, _)| name).collect();
            verdict::judge(
                &mut preview,
                &[],
                Some(Printed::target(&after.text())),
                scope,
                &self.request,
            )?;
        } else {
            self.steps.unjudged += 1;
        }
        let old = Document::new(
            changed.iter().filter_map(|it| self.functions.get(&it.0).cloned()).collect(),
        );
        let new: Vec<_> = changed.iter().map(|(_, item)| item.span).collect();
        let change = Excerpt::of_items(
            (&old, &[FileSpan::new(0, old.len())]),
            (after, &new),
            &preview.findings,
        );
        Ok((change, preview.functions))
    }
}

/// The words of a function without the numbers of nodes and attribute groups, which shift from dump
/// to dump. With its `module`, a group stands for what it holds.
fn comparable(function: &str, module: Option<&Document>) -> String {
    let mut text = String::new();
    for word in tokens::words(function) {
        if let Some(id) = tokens::number_after('#', word) {
            let group = module
                .and_then(|it| Some(it.slice(it.definition(Symbol::AttributeGroup(id))?.span)));
            text.extend(group.iter().flat_map(|group| tokens::words(group).skip(2)));
        } else if tokens::number_after('!', word).is_none() {
            text.extend([word, " "]);
        }
    }
    text
}

/// LLVM defines all that it prints, so a module that lacks a definition was not printed to its end.
fn is_cut_off(module: &Document) -> bool {
    let text = module.text();
    let mut symbols =
        tokens::words(&text).filter(|it| it.starts_with(['@', '#', '!'])).filter_map(merge::symbol);
    symbols.any(|it| !matches!(it, Symbol::NamedMetadata(_)) && module.definition(it).is_none())
}
