//! The call hierarchy within one module.

use db::Document;
use ir::{Family, FileSpan, Function, Name, Span, Symbol};
use rustc_hash::FxHashMap;

use crate::names::{Scope, Target, map_scopes_mentioning};
use crate::navigation::resolve;
use crate::outline::{Entry, EntryKind};

/// The calls from one function to another.
pub struct Calls {
    /// The function at the other end.
    pub function: Entry,
    /// The callee's name in each call.
    pub sites: Vec<FileSpan>,
}

/// The function that is named at `offset`, or else the one that holds it.
pub fn callable_at(document: &Document, offset: u32) -> Option<Entry> {
    let named = match resolve(document, offset) {
        Some((_, Target::Symbol(Symbol::Global(name)))) => function_entry(document, name),
        _ => None,
    };
    let around = || Entry::of(document, document.item_at(offset));
    named.or_else(|| around().filter(|entry| entry.kind == EntryKind::Function))
}

pub fn callers(document: &Document, callee: Name) -> Vec<Calls> {
    let find = |scope: &Scope<'_>| {
        let calls = direct_calls(scope.function()?).filter(|&(name, _)| name == callee);
        let sites: Vec<_> = calls.map(|(_, site)| site.in_file(scope.start)).collect();
        let function = Entry::of(document, scope.item).filter(|_| !sites.is_empty())?;
        Some(Calls { function, sites })
    };
    let everything = FileSpan::new(0, document.len());
    let found = map_scopes_mentioning(document, Symbol::Global(callee), everything, find);
    found.into_iter().flatten().collect()
}

/// In the order of their first calls, without debug intrinsics.
pub fn callees(document: &Document, caller: Name) -> Vec<Calls> {
    let Some(scope) = Scope::defining(document, Symbol::Global(caller)) else { return Vec::new() };
    let mut sites: FxHashMap<Name, Vec<FileSpan>> = FxHashMap::default();
    for (name, site) in scope.function().into_iter().flat_map(direct_calls) {
        if name.intrinsic().is_none_or(|it| it.family() != Family::Debug) {
            sites.entry(name).or_default().push(site.in_file(scope.start));
        }
    }
    let describe = |(name, sites)| Some(Calls { function: function_entry(document, name)?, sites });
    let mut all: Vec<_> = sites.into_iter().filter_map(describe).collect();
    all.sort_by_key(|calls| calls.sites[0]);
    all
}

fn direct_calls(function: &Function) -> impl Iterator<Item = (Name, Span)> {
    let calls = function.insts().filter_map(|inst| function.as_call(inst));
    calls.filter_map(|call| Some((call.callee_name()?, call.callee().span)))
}

fn function_entry(document: &Document, name: Name) -> Option<Entry> {
    let entry = Entry::of(document, document.definition(Symbol::Global(name))?)?;
    (entry.kind == EntryKind::Function).then_some(entry)
}
