//! Whether two modules that one opt printed are the same, up to order, to the numbers of metadata
//! and attribute groups, and to the names of new private globals.
//!
//! Both are walked in step from their roots. Each pair of symbols met at the same place must have
//! equal definitions, and no symbol may be paired with two others.

use ir::{Name, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

use super::listing::{self, KEEPER};
use super::{input, tokens};
use crate::MergeFailure;

/// A module as opt printed it.
pub(crate) struct Printed<'a> {
    header: Vec<&'a str>,
    order: Vec<Symbol>,
    items: FxHashMap<Symbol, &'a str>,
}

/// What must be the same.
#[derive(Clone, Copy)]
pub(crate) enum Compared<'a> {
    Module,
    /// These globals of the document, named metadata, and all that they lead to. Other functions
    /// that were there before the pass count by their names only.
    Globals(&'a [Name]),
}

/// The `target` lines that opt printed, and so used. A missing one is empty.
#[derive(Clone, Copy)]
pub(crate) struct Target<'a> {
    pub(crate) layout: &'a str,
    pub(crate) triple: &'a str,
}

struct Walk<'a> {
    expected: &'a Printed<'a>,
    actual: &'a Printed<'a>,
    /// The module before the pass.
    before: &'a Printed<'a>,
    /// The old functions whose bodies count. `None` if all do.
    functions: Option<Vec<Symbol>>,
    forward: FxHashMap<Symbol, Symbol>,
    backward: FxHashMap<Symbol, Symbol>,
    pending: Vec<(Symbol, Symbol)>,
}

impl<'a> Printed<'a> {
    pub(crate) fn new(module: &'a str) -> Self {
        let items = listing::split(module);
        Self {
            header: header(module).collect(),
            order: items.iter().map(|&(symbol, _)| symbol).collect(),
            items: items.into_iter().collect(),
        }
    }

    pub(crate) fn target(module: &'a str) -> Target<'a> {
        let line = |start| header(module).find(|line| line.starts_with(start)).unwrap_or("");
        Target { layout: line("target datalayout"), triple: line("target triple") }
    }

    /// Compares `self`, which is opt's own result for `before`, with `actual`.
    pub(crate) fn compare(
        &self,
        actual: &Printed<'_>,
        before: &Printed<'_>,
        compared: Compared<'_>,
    ) -> Result<(), MergeFailure> {
        if self.header != actual.header {
            return Err(MergeFailure::Differs(None));
        }
        let (forward, backward, pending) = Default::default();
        let mut walk =
            Walk { expected: self, actual, before, functions: None, forward, backward, pending };
        let result = match compared {
            Compared::Module => walk.module(),
            Compared::Globals(names) => walk.globals(names),
        };
        result.map_err(|symbol| MergeFailure::Differs(Some(symbol)))
    }

    fn roots(&self) -> impl Iterator<Item = Symbol> {
        self.order
            .iter()
            .copied()
            .filter(|it| matches!(it, Symbol::Global(_) | Symbol::NamedMetadata(_)))
    }
}

fn header(module: &str) -> impl Iterator<Item = &str> {
    let starts = ["source_filename ", "target ", "module asm "];
    let top = module.lines().take_while(|line| !line.starts_with("define "));
    top.filter(move |line| starts.iter().any(|start| line.starts_with(start)))
}

/// The last mention of each feature, in order. `-mattr` appends its own at each reading.
fn features(list: &str) -> Vec<&str> {
    let mut seen = FxHashSet::default();
    list.trim_matches('"').rsplit(',').filter(|&it| seen.insert(it)).collect()
}

/// Errors name the symbol that differs.
impl Walk<'_> {
    fn module(&mut self) -> Result<(), Symbol> {
        let (expected, actual) = (self.expected, self.actual);
        // LLVM declares an intrinsic that is only called. Once its last call is gone, it does not.
        let was_implied = |it: &Symbol| {
            matches!(it, Symbol::Global(name) if name.is_intrinsic())
                && expected.items[it].starts_with("declare ")
                && self.before.items.contains_key(it)
                && !actual.items.contains_key(it)
        };
        let roots = expected.roots().filter(|it| !was_implied(it));
        let (free, fixed): (Vec<_>, Vec<_>) = roots.partition(|&it| self.may_be_renamed(it));
        fixed.into_iter().try_for_each(|symbol| self.follow(symbol, symbol))?;
        // Only their names or their order can pair the globals that nothing uses.
        for symbol in free {
            if !self.forward.contains_key(&symbol) {
                let is_left =
                    |it: &Symbol| actual.items.contains_key(it) && !self.backward.contains_key(it);
                let other = [symbol].into_iter().chain(actual.roots()).find(is_left);
                self.follow(symbol, other.ok_or(symbol)?)?;
            }
        }
        actual.roots().find(|it| !self.backward.contains_key(it)).map_or(Ok(()), Err)
    }

    fn globals(&mut self, names: &[Name]) -> Result<(), Symbol> {
        let expected = self.expected;
        let globals: Vec<_> = names.iter().map(|&name| input::symbol_in_opt(name)).collect();
        self.functions = Some(globals.clone());
        let is_kept = |symbol: &Symbol| match symbol {
            Symbol::Global(name) => self.before.items.contains_key(symbol) || name.is_intrinsic(),
            _ => false,
        };
        // New globals may have been renamed. They are reached through the old ones.
        let roots: Vec<_> = globals.into_iter().filter(is_kept).collect();
        let named = expected.roots().filter(|it| matches!(it, Symbol::NamedMetadata(_)));
        roots.into_iter().chain(named).try_for_each(|symbol| self.follow(symbol, symbol))
    }

    fn follow(&mut self, expected: Symbol, actual: Symbol) -> Result<(), Symbol> {
        self.pair(expected, actual).ok_or(expected)?;
        while let Some((next, other)) = self.pending.pop() {
            // The numbers of nodes and groups mean nothing to the user.
            let blamed = if matches!(next, Symbol::Global(_)) { next } else { expected };
            self.compare_definitions(next, other).ok_or(blamed)?;
        }
        Ok(())
    }

    fn pair(&mut self, expected: Symbol, actual: Symbol) -> Option<()> {
        let may_differ = match (expected, actual) {
            (Symbol::Metadata(_), Symbol::Metadata(_))
            | (Symbol::AttributeGroup(_), Symbol::AttributeGroup(_)) => true,
            (Symbol::Global(_), Symbol::Global(_)) => self.may_be_renamed(expected),
            _ => false,
        };
        (expected == actual || may_differ).then_some(())?;
        let known = (self.forward.insert(expected, actual), self.backward.insert(actual, expected));
        if known == (None, None) {
            self.pending.push((expected, actual));
            return Some(());
        }
        (known == (Some(actual), Some(expected))).then_some(())
    }

    fn may_be_renamed(&self, symbol: Symbol) -> bool {
        let (Symbol::Global(name), Some(text)) = (symbol, self.expected.items.get(&symbol)) else {
            return false;
        };
        let is_local =
            tokens::words(text).take(3).any(|word| matches!(word, "private" | "internal"));
        name.number().is_some() || is_local && !self.before.items.contains_key(&symbol)
    }

    fn compare_definitions(&mut self, symbol: Symbol, other: Symbol) -> Option<()> {
        let (expected, actual) =
            (*self.expected.items.get(&symbol)?, *self.actual.items.get(&other)?);
        if !self.counts(symbol, expected) {
            return Some(());
        }
        let (mut words, mut others) = (tokens::words(expected), tokens::words(actual));
        let mut previous = [""; 2];
        for word in words.by_ref() {
            let other = others.next()?;
            let is_features = previous == ["\"target-features\"", "="];
            previous = [previous[1], word];
            let mentioned = listing::symbol(word).filter(|it| match it {
                // These are spelt like a local value and like the kind of an attachment.
                Symbol::Type(_) => self.expected.items.contains_key(it),
                Symbol::NamedMetadata(_) => false,
                _ => true,
            });
            match (mentioned, symbol) {
                (Some(mentioned), _) => self.pair(mentioned, listing::symbol(other)?)?,
                _ if is_features && features(word) == features(other) => {}
                _ if word != other => return None,
                // A bare `comdat` means the global's own name.
                (None, Symbol::Global(name)) if word == "comdat" => {
                    let comdat = Symbol::Comdat(name);
                    if self.expected.items.contains_key(&comdat) {
                        self.pair(comdat, comdat)?;
                    }
                }
                (None, _) => {}
            }
        }
        others.next().is_none().then_some(())
    }

    /// Whether the definition of `symbol` must be the same, and not only its name.
    fn counts(&self, symbol: Symbol, text: &str) -> bool {
        let Some(functions) = &self.functions else { return true };
        let is_new_definition =
            text.starts_with("define ") && !self.before.items.contains_key(&symbol);
        let is_function = text.starts_with("define ") || text.starts_with("declare ");
        functions.contains(&symbol)
            || is_new_definition
            || !is_function && !text.starts_with(KEEPER)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_same(expected: &str, actual: &str) -> bool {
        let before = Printed::new("@old = private global i8 0\n");
        Printed::new(expected).compare(&Printed::new(actual), &before, Compared::Module).is_ok()
    }

    #[test]
    fn order_numbers_and_new_private_names_do_not_count() {
        assert!(is_same(
            "@s = private global i8 0\n@p = global ptr @s, !a !0\ndeclare void @f() #0\nattributes #0 = { cold }\n!0 = !{!0}\n",
            "declare void @f() #3\n@p = global ptr @t, !a !7\n@t = private global i8 0\nattributes #3 = { cold }\n!7 = !{!7}\n",
        ));
    }

    #[test]
    fn a_repeated_target_feature_does_not_count() {
        let with = |key: &str, list: &str| {
            format!("declare void @f() #0\nattributes #0 = {{ \"{key}\"=\"{list}\" }}\n")
        };
        let is_same = |key, left, right| is_same(&with(key, left), &with(key, right));
        assert!(is_same("target-features", "+a,+b,-a,+b,-a", "+a,+b,-a"));
        assert!(!is_same("target-features", "+a,-a,+a", "+a,-a"));
        assert!(!is_same("other", "+a,+a", "+a"));
    }

    #[test]
    fn an_intrinsic_that_is_no_longer_called_need_not_be_declared() {
        for (name, user, is_same) in [
            ("llvm.trap", "", true),
            ("llvm.trap", "define void @f() {\n  call void @llvm.trap()\n  ret void\n}\n", false),
            ("trap", "", false),
        ] {
            let module = format!("{user}declare void @{name}()\n");
            let printed = Printed::new(&module);
            let compared = printed.compare(&Printed::new(user), &printed, Compared::Module);
            assert_eq!(compared.is_ok(), is_same, "{module}");
        }
    }

    #[test]
    fn other_names_count() {
        assert!(!is_same("@a = global i8 0\n", "@b = global i8 0\n"));
        assert!(!is_same("@old = private global i8 0\n", "@new = private global i8 0\n"));
    }

    #[test]
    fn one_distinct_node_is_not_two() {
        let nodes = "!0 = distinct !{}\n!1 = distinct !{}\n";
        let (one, two) =
            (format!("!n = !{{!0, !0}}\n{nodes}"), format!("!n = !{{!0, !1}}\n{nodes}"));
        assert!(is_same(&one, &one) && !is_same(&one, &two) && !is_same(&two, &one));
    }

    #[test]
    fn types_and_comdats_count_by_their_definitions() {
        let module = |ty, kind| {
            format!("%t = type {{ {ty} }}\n$g = comdat {kind}\n@g = global %t poison, comdat\n")
        };
        assert!(is_same(&module("i8", "any"), &module("i8", "any")));
        assert!(!is_same(&module("i8", "any"), &module("i16", "any")));
        assert!(!is_same(&module("i8", "any"), &module("i8", "largest")));
    }
}
