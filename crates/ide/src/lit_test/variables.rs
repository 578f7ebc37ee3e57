//! FileCheck's variables: `[[NAME:pattern]]` defines one, and `[[NAME]]` uses it.

use edit::{Edit, FileEdit};
use ir::FileSpan;
use lit::{Binding, Variable};
use rustc_hash::FxHashSet;

use super::CheckLines;
use crate::Occurrence;

impl<'a> CheckLines<'a> {
    pub(super) fn variable_at(&self, offset: u32) -> Option<Variable<'a>> {
        let variables = self.check_at(offset)?.variables();
        variables.into_iter().find(|it| FileSpan::from(it.range.clone()).touches(offset))
    }

    pub(super) fn variable_definition(&self, offset: u32) -> Option<FileSpan> {
        let variable = self.variable_at(offset)?;
        let mut bindings = self.bindings().filter(|binding| binding.variable == variable);
        bindings.find_map(|binding| binding.definition).map(FileSpan::from)
    }

    /// A line that several runs read can get its value from another definition in each. Those
    /// definitions and all of their uses are one variable.
    pub(super) fn variable_occurrences(&self, offset: u32) -> Option<Vec<Occurrence>> {
        let variable = self.variable_at(offset)?;
        let mut bindings: Vec<_> =
            self.bindings().filter(|it| it.variable.name == variable.name).collect();
        // What no line defines stands for one variable of the command line.
        let ends = |it: &Binding<'_>| {
            [it.variable.range.start, it.definition.as_ref().map_or(usize::MAX, |it| it.start)]
        };
        let mut linked = FxHashSet::from_iter([variable.range.start]);
        let mut known = 0;
        while known < linked.len() {
            known = linked.len();
            for ends in bindings.iter().map(ends) {
                if ends.iter().any(|end| linked.contains(end)) {
                    linked.extend(ends);
                }
            }
        }
        bindings.retain(|binding| linked.contains(&binding.variable.range.start));
        bindings.sort_by_key(|binding| binding.variable.range.start);
        bindings.dedup_by_key(|binding| binding.variable.range.start);
        let occurrence = |Binding { variable, .. }| Occurrence {
            span: variable.range.into(),
            is_definition: variable.is_definition,
        };
        Some(bindings.into_iter().map(occurrence).collect())
    }

    pub(super) fn rename_variable(
        &self,
        offset: u32,
        new: &str,
    ) -> Option<Result<Vec<FileEdit>, String>> {
        let (old, new) = (self.variable_at(offset)?.name, new.trim());
        let occurrences = self.variable_occurrences(offset)?;
        let bare = new.strip_prefix('$').unwrap_or(new);
        if !bare.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
            || !bare.chars().all(|it| it.is_ascii_alphanumeric() || it == '_')
        {
            return Some(Err(
                "A variable's name has letters, digits and `_`, and starts with no digit.".into(),
            ));
        }
        let is_given =
            |name: &str| self.runs.iter().flat_map(|run| &run.variables).any(|it| it == name);
        if is_given(old) && occurrences.iter().all(|it| !it.is_definition) {
            return Some(Err(format!("`{old}` is defined by `-D` in a RUN line.")));
        }
        let edits: Vec<_> = occurrences.iter().map(|it| Edit::new(it.span, new)).collect();
        // Names are reused from one function to the next, so only a changed meaning is a conflict.
        let renamed = Edit::apply(self.text, &edits);
        Some(
            match meanings(self.bindings())
                == meanings(self.bindings_in(&self.test.checks(&renamed)))
            {
                true => Ok(edits),
                false => Err(format!("`{new}` would be confused with another variable here.")),
            },
        )
    }

    fn bindings(&self) -> impl Iterator<Item = Binding<'a>> {
        self.bindings_in(&self.checks)
    }

    fn bindings_in<'b>(&self, checks: &[lit::Check<'b>]) -> impl Iterator<Item = Binding<'b>> {
        self.runs.iter().flat_map(move |run| run.bindings(checks))
    }
}

/// For each occurrence, the index of the first occurrence that is its definition.
fn meanings<'a>(bindings: impl Iterator<Item = Binding<'a>>) -> Vec<Option<usize>> {
    let mut indices = rustc_hash::FxHashMap::default();
    let meaning = |(index, binding): (usize, Binding<'_>)| {
        binding.definition.map(|it| *indices.entry(it.start).or_insert(index))
    };
    bindings.enumerate().map(meaning).collect()
}
