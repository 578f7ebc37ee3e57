//! Globals that a pass renames or removes while only one function may change.
//!
//! The rest of the document keeps its text, and so goes on using the old global. The function would
//! then work on a copy, or on a value that the pass took for constant.

use ir::Symbol;

use super::listing::{self, KEEPER, Listing};
use super::{Merger, is_function, tokens};
use crate::MergeFailure;

impl Merger {
    /// Fails if the changes in `output` do not hold beside the globals that the document keeps.
    pub(crate) fn check_globals_kept(&self, output: &str) -> Result<(), MergeFailure> {
        if self.function.is_none() {
            return Ok(());
        }
        let after = Listing::new(output, &mut self.numbering.clone());
        let new: Vec<_> = after.items().filter(|it| self.base.get(it.0).is_none()).collect();
        let is_lost = |&(symbol, text): &(Symbol, &str)| {
            let Symbol::Global(name) = symbol else { return false };
            let global = self.document.module().global(name);
            if after.get(symbol).is_some() || !global.is_some_and(|it| it.is_definition) {
                return false;
            }
            // An unused declaration may go, and so may a constant whose address does not matter.
            let may_go = text.starts_with("declare ") || is_mergeable_constant(text);
            !may_go || new.iter().any(|it| unnamed(it.0, it.1).eq(unnamed(symbol, text)))
        };
        if let Some((symbol, _)) = self.base.items().find(is_lost) {
            return Err(MergeFailure::Differs(Some(symbol)));
        }
        // A pass that renames or internalizes the keeper does the same to declarations, or assumes
        // that it has seen every use of each global.
        if exports_keeper(&self.input.text) && !exports_keeper(output) {
            return Err(MergeFailure::Differs(None));
        }
        Ok(())
    }
}

fn is_mergeable_constant(item: &str) -> bool {
    let has = |keyword| tokens::words(item).any(|word| word == keyword);
    !is_function(item) && has("unnamed_addr") && has("constant")
}

/// The words of the `item` that defines `symbol`, without that name.
fn unnamed(symbol: Symbol, item: &str) -> impl Iterator<Item = &str> {
    tokens::words(item).filter(move |word| listing::symbol(word) != Some(symbol))
}

fn exports_keeper(module: &str) -> bool {
    let mut definitions =
        module.lines().filter_map(|it| it.strip_prefix(KEEPER)?.strip_prefix(" = "));
    definitions.any(|it| !it.starts_with("internal ") && !it.starts_with("private "))
}
