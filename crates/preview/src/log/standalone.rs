//! Makes a module of a function that was dumped alone, where that takes no guess.
//!
//! Such a dump numbers metadata and the attributes of calls in a way of its own, and defines neither.
//! Passes also change variables and other functions without showing them. So only types, the target
//! and the declarations of functions are taken from the last dump of the whole module.

use db::Document;
use ir::{Declaration, GlobalKind, Name, Symbol};
use rustc_hash::FxHashSet;

use super::fingerprint::attributes_comment;
use crate::merge::tokens;

/// The meaning of code with these words depends on the data layout.
const NEED_A_LAYOUT: &[&str] = &["ptr", "*", "alloca", "bitcast"];
/// That of code with these depends on attributes that are strings, which no comment lists.
const FLOAT_TYPES: &[&str] =
    &["half", "bfloat", "float", "double", "x86_fp80", "fp128", "ppc_fp128"];

/// `function` defines `name`, and comes first in the result.
pub(super) fn module(function: &str, name: Name, last: Option<&Document>) -> Option<Document> {
    let has_any = |words: &[&str]| tokens::words(function).any(|it| words.contains(&it));
    if last.is_none() && has_any(NEED_A_LAYOUT) {
        return None;
    }
    let alone = Document::new(function.into());
    let item = alone.definition(Symbol::Global(name))?;
    let parsed = alone.parse(item);
    let header_end = parsed.text.find('\n')? as u32;

    let mut text = format!("{function}\n");
    let mut pending = Vec::new();
    for reference in &parsed.references {
        match reference.symbol {
            Symbol::AttributeGroup(id) if reference.span.start < header_end => {
                let attributes = attributes_comment(function).filter(|_| !has_any(FLOAT_TYPES))?;
                text += &format!("attributes #{id} = {{ {attributes} }}\n");
            }
            symbol => pending.push(symbol),
        }
    }
    let mut seen = FxHashSet::from_iter([Symbol::Global(name)]);
    while let Some(symbol) = pending.pop() {
        if seen.insert(symbol) {
            text += &declaration(last?, symbol, &mut pending)?;
        }
    }
    if let Some(last) = last {
        let is_target = |&item: &_| {
            matches!(last.declaration(item), Declaration::DataLayout(_) | Declaration::Triple(_))
        };
        text.extend(last.items().filter(is_target).map(|item| last.slice(item.span)));
    }
    Some(Document::new(text))
}

/// The line that declares `symbol`, with its attributes written out. The types in it join `pending`.
fn declaration(module: &Document, symbol: Symbol, pending: &mut Vec<Symbol>) -> Option<String> {
    let stays_as_it_is = match symbol {
        Symbol::Type(_) => true,
        Symbol::Global(name) => {
            let global = module.module().global(name)?;
            global.kind == GlobalKind::Function && !global.is_definition && name.number().is_none()
        }
        Symbol::AttributeGroup(_)
        | Symbol::Metadata(_)
        | Symbol::NamedMetadata(_)
        | Symbol::Comdat(_)
        | Symbol::Summary(_) => false,
    };
    let parsed = module.parse_definition(symbol).filter(|_| stays_as_it_is)?;
    let uses = parsed.references.iter().map(|it| it.symbol);
    pending.extend(uses.filter(|it| !matches!(it, Symbol::AttributeGroup(_))));
    let attributes = |word: &str| {
        let group = module.definition(Symbol::AttributeGroup(tokens::number_after('#', word)?))?;
        Some(module.slice(group.span).split_once('{')?.1.rsplit_once('}')?.0.to_owned())
    };
    Some(tokens::rewrite(parsed.text.lines().next()?, attributes) + "\n")
}
