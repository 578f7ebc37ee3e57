//! Finds the internal variables that the rest of the module can reach. If one stayed internal, a
//! pass would conclude that nothing but the extracted code writes or reads it.

use db::Item;
use ir::{Declaration, GlobalKind, Name, Symbol};
use rustc_hash::FxHashSet;

use super::{Extraction, Form};

pub(super) fn shared_variables(extraction: &Extraction<'_>) -> Vec<Item> {
    let Extraction { document, kept, .. } = extraction;
    let global = |item| match document.declaration(item) {
        Declaration::Global(global) if global.is_definition => Some(global),
        _ => None,
    };
    let is_whole = |item: Item| kept.get(&item.span.start).is_some_and(|it| it.1 != Form::Declared);
    let mut variables: Vec<_> = kept.values().map(|it| it.0).collect();
    variables.retain(|&item| {
        global(item).is_some_and(|it| {
            it.kind == GlobalKind::Variable && it.linkage.is_local() && !it.is_constant
        })
    });
    if variables.is_empty() {
        return variables;
    }
    let mut reached = FxHashSet::default();
    let mut pending: Vec<_> =
        document.items().filter(|&item| global(item).is_some() && !is_whole(item)).collect();
    while let Some(item) = pending.pop() {
        for name in mentioned(&document.slice(item.span)).filter(|&name| reached.insert(name)) {
            // An initialiser or an alias leads on to other variables.
            let is_data = |&it: &Item| global(it).is_some_and(|it| it.kind != GlobalKind::Function);
            let definition = document.definition(Symbol::Global(name));
            pending.extend(definition.filter(|it| is_whole(*it) && is_data(it)));
        }
    }
    variables.retain(|&item| global(item).is_some_and(|it| reached.contains(&it.name)));
    variables
}

/// Far quicker than parsing. A name in a comment or a string counts too, which does no harm.
fn mentioned(text: &str) -> impl Iterator<Item = Name> {
    text.match_indices('@').filter_map(|(at, _)| {
        let rest = &text[at..];
        Some(Name::from_spelling(rest[parser::tokens(rest).next()?.span].strip_prefix('@')?))
    })
}
