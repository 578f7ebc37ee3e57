//! Intrinsics that opt upgrades as it reads them.
//!
//! Their old calls can usually stay as they are. But LLVM 22's `llvm.lifetime.start.p0`, say, has lost
//! a parameter and kept its name, so a new call does not fit the old declaration. Then the
//! declaration and all its calls must be written as opt has them.

use db::Document;
use ir::{Declaration, Symbol};
use rustc_hash::FxHashSet;

use super::{Merger, listing, tokens};

impl Merger {
    /// Makes later merges write the upgraded intrinsics too. False if there are none, or if only one
    /// function may change.
    pub(crate) fn upgrade_intrinsics(&mut self) -> bool {
        let module = self.document.module();
        let is_upgraded = |global: &&ir::Global| match self.base.get(Symbol::Global(global.name)) {
            Some(printed) => !matches!(
                parser::declare(printed, module),
                Declaration::Global(new) if new.value_type == global.value_type
            ),
            // opt turns these into records, and the merge turns them back.
            None => !super::debug_records::is_debug_intrinsic(global.name),
        };
        let intrinsics = module
            .globals()
            .filter(|it| it.name.is_intrinsic() && it.kind == ir::GlobalKind::Function);
        if self.function.is_none() {
            self.upgraded =
                intrinsics.filter(is_upgraded).map(|it| Symbol::Global(it.name)).collect();
        }
        !self.upgraded.is_empty()
    }

    /// An intrinsic that `merged` calls with the return type that opt's `output` gives it, but
    /// still declares with its old one.
    pub(crate) fn mismatched_intrinsic(&self, merged: &Document, output: &str) -> Option<Symbol> {
        let module = merged.module();
        let is_mismatched = |global: &&ir::Global| {
            let symbol = Symbol::Global(global.name);
            let is_outdated = self.base.get(symbol).is_some_and(|printed| {
                matches!(
                    parser::declare(printed, module),
                    Declaration::Global(new) if new.value_type != global.value_type
                )
            });
            if !is_outdated {
                return false;
            }
            let callee = format!(" {symbol}(");
            let calls: FxHashSet<_> = (output.lines())
                .filter_map(|line| {
                    line.get(line.find("call ")?..line.find(&callee)? + callee.len())
                })
                .collect();
            let (old, new) = (self.document.text(), merged.text());
            calls.into_iter().any(|call| new.contains(call) && !old.contains(call))
        };
        let mut intrinsics = module
            .globals()
            .filter(|it| it.name.is_intrinsic() && it.kind == ir::GlobalKind::Function);
        intrinsics.find(is_mismatched).map(|it| Symbol::Global(it.name))
    }
}

pub(super) fn mentions_any(text: &str, upgraded: &FxHashSet<Symbol>) -> bool {
    let mut globals = tokens::words(text).filter(|word| word.starts_with('@'));
    !upgraded.is_empty()
        && globals.any(|word| listing::symbol(word).is_some_and(|it| upgraded.contains(&it)))
}
