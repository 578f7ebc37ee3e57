use ir::{Declaration, FileSpan, Symbol, TypeDefinition};

use crate::Document;
use crate::document::{Placed, affects_headers, declarations_of};
use crate::unit::Unit;

impl Document {
    /// Replaces `span`, which must lie in the text and on character boundaries.
    ///
    /// Only the units that it touches are split and declared again. The tables are rebuilt when
    /// a declaration changed, which is about a thousandth of the work of a cold check.
    pub fn edit(&mut self, span: FileSpan, replacement: &str) {
        let (mut first, mut last) = (self.unit_at(span.start), self.unit_at(span.end));
        let old_len = self.len();
        self.text.replace(span, replacement);
        // A `*/` may have been made, which would close a comment that began far above.
        let open_comment = self.units.iter().position(|placed| placed.unit.has_open_comment);
        first = first.min(open_comment.unwrap_or(first));
        let new_units = loop {
            let end = self.units[last].span.end + self.len() - old_len;
            let window = self.slice(FileSpan::new(self.units[first].span.start, end));
            if first > 0 && !parser::starts_item(&window) {
                first -= 1;
                continue;
            }
            let split = parser::split(&window);
            if last + 1 < self.units.len()
                && (split.open_comment.is_some() || open_comment.is_some())
            {
                last = self.units.len() - 1;
                continue;
            }
            break Unit::all_of(&window, &split, &self.module);
        };
        let old_units: Vec<_> =
            self.units[first..=last].iter().map(|old| old.unit.clone()).collect();
        let (old, new) = (|| declarations_of(&old_units), || declarations_of(&new_units));
        let declares_the_same = old().eq(new());
        if !declares_the_same && old().chain(new()).any(|one| self.may_affect_headers(one)) {
            *self = Self::editable(&self.text()).with_target(self.default_target);
            return;
        }
        self.cache = self.cache.without(&self.units[first..=last]).into();
        let mut units = Vec::with_capacity(self.units.len() + new_units.len());
        units.extend_from_slice(&self.units[..first]);
        units.extend(new_units.into_iter().map(Placed::new));
        units.extend_from_slice(&self.units[last + 1..]);
        Placed::line_up(&mut units);
        self.units = units.into();
        if !declares_the_same || self.find_dialect() != self.module.dialect() {
            self.rebuild_tables();
        }
    }

    /// Also true of what could override such a declaration, by defining its name again.
    fn may_affect_headers(&self, declaration: &Declaration) -> bool {
        let overridden = match declaration.symbol() {
            Some(Symbol::Type(name)) => {
                matches!(self.module.type_definition(name), Some(TypeDefinition::Alias(_)))
                    || self
                        .conflicts()
                        .any(|conflict| affects_headers(self.declaration(conflict.item)))
            }
            _ => {
                matches!(declaration, Declaration::DataLayout(_))
                    && self.items().any(|item| affects_headers(self.declaration(item)))
            }
        };
        overridden || affects_headers(declaration)
    }
}
