//! Cuts a case down to the functions that its finding needs.

use db::Document;
use ir::{Name, Symbol};
use passes::{DebugInfo, extract_with};
use rustc_hash::FxHashSet;
use toolchain::Error;

use super::tidy::tidy;
use super::trial::Trial;
use super::{Case, Context};
use crate::changes::global_name;

impl Context<'_> {
    /// Keeps the function of the finding, with as little around it as will do. If that function is
    /// not known, the functions are halved for as long as one half has the finding.
    pub(super) fn extract(&self, case: &mut Case) -> Result<(), Error> {
        let trial = self.trial(case.stage.clone());
        let document = Document::new(case.module.clone());
        let has_debug_info = case.module.contains("!DI");
        let choices = &[DebugInfo::Strip, DebugInfo::Keep][usize::from(!has_debug_info)..];
        for functions in case.finding.function.map(|it| circles(&document, it)).unwrap_or_default()
        {
            for &debug_info in choices {
                if keep(&trial, case, module_of(&document, &functions, debug_info))? {
                    return Ok(());
                }
            }
        }
        while self.halve(&trial, case)? {}
        if has_debug_info {
            let document = Document::new(case.module.clone());
            let stripped = module_of(&document, &defined_functions(&document), DebugInfo::Strip);
            keep(&trial, case, stripped)?;
        }
        Ok(())
    }

    fn halve(&self, trial: &Trial<'_>, case: &mut Case) -> Result<bool, Error> {
        let document = Document::new(case.module.clone());
        let names = defined_functions(&document);
        if names.len() < 2 {
            return Ok(false);
        }
        let (first, second) = names.split_at(names.len() / 2);
        let mut halves = vec![first.to_vec(), second.to_vec()];
        let widened = [first, second].map(|it| callees(&document, it));
        halves.extend(widened.into_iter().filter(|it| it.len() > second.len()));
        // Calls and a `blockaddress` can hold on to all the functions.
        let modules = halves.iter().filter_map(|it| module_of(&document, it, DebugInfo::Keep));
        let is_smaller = |it: &String| Document::new(it.clone()).functions().count() < names.len();
        let mut tried = Vec::new();
        for module in modules.filter(is_smaller) {
            self.time_left()?;
            if keep(trial, case, Some(module.clone()))? {
                return Ok(true);
            }
            tried.extend(case.finding.is_failure().then_some(module));
        }
        for module in tried {
            if let Some(finding) = trial.fails(&module, self.options.code)? {
                case.replace_finding(finding);
                case.module = module;
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// Makes `module` that of `case`, if it has the finding.
pub(super) fn keep(
    trial: &Trial<'_>,
    case: &mut Case,
    module: Option<String>,
) -> Result<bool, Error> {
    let Some(module) = module else { return Ok(false) };
    if module != case.module {
        let Some(finding) = trial.shows(&module, &case.finding)? else { return Ok(false) };
        (case.module, case.finding) = (module, finding);
    }
    Ok(true)
}

fn module_of(document: &Document, functions: &[Name], debug_info: DebugInfo) -> Option<String> {
    let (first, others) = functions.split_first()?;
    extract_with(document, *first, others, debug_info).map(|it| tidy(&it))
}

/// Modules of `function` with more and more around it.
pub(super) fn surroundings(document: &Document, function: Name) -> Vec<String> {
    let module = |it: Vec<Name>| extract_with(document, it[0], &it[1..], DebugInfo::Keep);
    circles(document, function).into_iter().filter_map(module).collect()
}

/// `function` alone; with what it calls; and, if it is internal, with its callers, for which a pass
/// may specialise it. The first of each list is the one that is kept alive.
fn circles(document: &Document, function: Name) -> Vec<Vec<Name>> {
    let mut circles = vec![vec![function], callees(document, &[function])];
    if document.module().global(function).is_some_and(|it| it.linkage.is_local()) {
        let mut callers = defined_functions(document);
        callers.retain(|&it| it != function && mentioned(document, it).contains(&function));
        circles.extend((!callers.is_empty()).then(|| callees(document, &callers)));
    }
    circles.dedup();
    circles
}

/// `functions`, and then the defined ones that they lead to.
pub(super) fn callees(document: &Document, functions: &[Name]) -> Vec<Name> {
    let mut all = functions.to_vec();
    let mut seen: FxHashSet<_> = all.iter().copied().collect();
    let mut next = 0;
    while let Some(&function) = all.get(next) {
        all.extend(mentioned(document, function).into_iter().filter(|&it| seen.insert(it)));
        next += 1;
    }
    all
}

/// The functions with a body that `function` names.
fn mentioned(document: &Document, function: Name) -> Vec<Name> {
    let parsed = document.parse_definition(Symbol::Global(function));
    let names = parsed.iter().filter_map(|it| it.function()).flat_map(|it| it.mentioned_globals());
    names.filter(|&name| has_body(document, name)).collect()
}

fn defined_functions(document: &Document) -> Vec<Name> {
    document.functions().filter_map(|item| global_name(document, item)).collect()
}

pub(super) fn has_body(document: &Document, name: Name) -> bool {
    let global = document.module().global(name);
    global.is_some_and(|it| it.is_definition && it.kind == ir::GlobalKind::Function)
}
