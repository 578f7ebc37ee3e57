use ir::{Symbol, Type, TypeKind};
use rustc_hash::FxHashSet;

use crate::Document;

/// What differs between two versions of a document.
#[derive(Default)]
pub(crate) struct Changes {
    /// The data layout, the triple or the dialect, which anything may depend on.
    pub(crate) everything: bool,
    /// As [`Symbol::lookup_key`]s.
    pub(crate) interfaces: FxHashSet<u32>,
    /// As [`Symbol::key`]s.
    pub(crate) texts: FxHashSet<u32>,
}

impl Changes {
    /// `suspects` are the symbols of the units that only one version has. Texts are compared for
    /// those that `is_read`.
    pub(crate) fn between(
        old: &Document,
        new: &Document,
        suspects: &FxHashSet<Symbol>,
        is_read: impl Fn(u32) -> bool,
    ) -> Self {
        let mut changes = Self::default();
        for &symbol in suspects.iter().filter(|symbol| is_read(symbol.key())) {
            let [before, after] =
                [old, new].map(|version| Some(version.slice(version.definition(symbol)?.span)));
            changes.texts.extend((before != after).then_some(symbol.key()));
        }
        if old.generation != new.generation {
            changes.compare_interfaces(old, new, suspects);
        }
        changes
    }

    fn compare_interfaces(&mut self, old: &Document, new: &Document, suspects: &FxHashSet<Symbol>) {
        let (before, after) = (old.module(), new.module());
        self.everything = before.data_layout() != after.data_layout()
            || before.has_written_layout() != after.has_written_layout()
            || before.triple() != after.triple()
            || before.dialect() != after.dialect();
        let mut a_type_changed = false;
        for &symbol in suspects {
            let [was, is] =
                [old, new].map(|version| Some(version.declaration(version.definition(symbol)?)));
            let differs = match symbol {
                Symbol::AttributeGroup(id) => {
                    before.attribute_group(id) != after.attribute_group(id)
                }
                _ => was != is,
            };
            if differs {
                self.interfaces.insert(symbol.lookup_key());
                a_type_changed |= matches!(symbol, Symbol::Type(_));
                if !matches!(symbol, Symbol::Metadata(_)) {
                    self.interfaces.insert(Symbol::ANY_NAME.lookup_key());
                }
            }
        }
        // A struct's size is part of its interface, and depends on the structs that it holds.
        for name in after.type_names().filter(|_| a_type_changed) {
            let ty = Type::new(TypeKind::Named(name));
            if before.layout(ty) != after.layout(ty) {
                self.interfaces.insert(Symbol::Type(name).lookup_key());
            }
        }
    }
}
