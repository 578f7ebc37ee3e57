//! Cuts a case down to the functions that its finding needs.

use db::Document;
use ir::{Name, Symbol};
use passes::{DebugInfo, extract_with};
use rustc_hash::FxHashSet;
use toolchain::Error;

use super::tidy::tidy;
use super::{Case, Context};
use crate::changes::global_name;

impl Context<'_> {
    /// Keeps the function of the finding, with as little around it as will do. If that function is
    /// not known, the functions are halved for as long as one half has the finding.
    pub(super) fn extract(&self, case: &mut Case) -> Result<(), Error> {
        let trial = self.trial(case.stage.clone());
        let keep = |case: &mut Case, document: &Document, functions: &[Name], debug_info| {
            let module = extract_with(document, functions[0], &functions[1..], debug_info);
            let Some(module) = module.map(|it| tidy(&it)) else { return Ok(false) };
            if module == case.module {
                return Ok(true);
            }
            let Some(finding) = trial.shows(&module, &case.finding)? else { return Ok(false) };
            (case.module, case.finding) = (module, finding);
            Ok::<_, Error>(true)
        };
        let document = Document::new(case.module.clone());
        let has_debug_info = case.module.contains("!DI");
        let choices = &[DebugInfo::Strip, DebugInfo::Keep][usize::from(!has_debug_info)..];
        for functions in case.finding.function.map(|it| circles(&document, it)).unwrap_or_default()
        {
            for &debug_info in choices {
                if keep(case, &document, &functions, debug_info)? {
                    return Ok(());
                }
            }
        }
        loop {
            let document = Document::new(case.module.clone());
            let names = defined_functions(&document);
            if names.len() > 1 {
                self.time_left()?;
                let (first, second) = names.split_at(names.len() / 2);
                if (keep(case, &document, first, DebugInfo::Keep)? || keep(case, &document, second, DebugInfo::Keep)?)
                    // A `blockaddress` can hold on to a function.
                    && case.module.len() < document.len() as usize
                {
                    continue;
                }
            }
            if has_debug_info && !names.is_empty() {
                let document = Document::new(case.module.clone());
                keep(case, &document, &defined_functions(&document), DebugInfo::Strip)?;
            }
            return Ok(());
        }
    }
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
