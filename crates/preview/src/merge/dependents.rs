//! The functions that cannot stay as they are when only one was to change.

use ir::{Name, Symbol};

use super::listing::{self, Listing};
use super::{Merger, is_function, is_same, tokens};

impl Merger {
    /// A module pass may pass poison for a parameter that it has made unused, which is right only
    /// with the callee as it left it. And a function may take the address of a block that is
    /// now gone or renumbered.
    pub(super) fn dependents(&self, after: &Listing) -> Vec<Name> {
        let mut functions: Vec<_> = self.function.into_iter().collect();
        for (symbol, old) in self.base.items().filter(|(_, old)| old.contains("blockaddress")) {
            if let (Some(function), Symbol::Global(name), Some(new)) =
                (self.function, symbol, after.get(symbol))
                && name != function
                && is_function(old)
                && addressed_blocks(old, function) != addressed_blocks(new, function)
            {
                functions.push(name);
            }
        }
        let mut done = 0;
        while let Some(&function) = functions.get(done) {
            done += 1;
            let lines = after.get(Symbol::Global(function)).into_iter().flat_map(str::lines);
            for line in lines.filter(|line| line.contains(" poison") || line.contains(" undef")) {
                let mut words =
                    tokens::words(line).skip_while(|word| !["call", "invoke"].contains(word));
                if let Some(symbol @ Symbol::Global(callee)) =
                    words.find(|word| word.starts_with('@')).and_then(listing::symbol)
                    && let (Some(old), Some(new)) = (self.base.get(symbol), after.get(symbol))
                    && old.starts_with("define ")
                    && !is_same(old, new)
                    && !functions.contains(&callee)
                {
                    functions.push(callee);
                }
            }
        }
        functions.into_iter().skip(1).collect()
    }
}

/// The labels in each `blockaddress(@function, %label)` of `text`.
fn addressed_blocks(text: &str, function: Name) -> Vec<&str> {
    let words: Vec<_> = tokens::words(text).collect();
    let is_address = |words: &&[&str]| {
        words[0] == "blockaddress" && listing::symbol(words[2]) == Some(Symbol::Global(function))
    };
    words.windows(5).filter(is_address).map(|words| words[4]).collect()
}
