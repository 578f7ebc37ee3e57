//! The functions, values and blocks of the IR that CHECK lines name.

use std::ops::Range;

use edit::{Edit, FileEdit};
use ir::{FileSpan, Name, Symbol};
use lit::{Check, CheckKind, FileCheck, PieceKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::CheckLines;
use crate::function_at;
use crate::names::{Scope, Target};

/// A word of a pattern that may be a name.
struct Word<'a> {
    sigil: Option<char>,
    /// With its quotes, if it has any.
    spelling: &'a str,
    /// Without the sigil.
    range: Range<usize>,
    /// Whether it opens the pattern, as an instruction or a label does.
    is_first: bool,
    before: &'a str,
    after: &'a str,
}

impl Word<'_> {
    fn is_local(&self) -> bool {
        let is_label = self.is_first && self.after.starts_with(':');
        self.sigil == Some('%') || self.sigil.is_none() && is_label
    }

    fn touches(&self, offset: u32) -> bool {
        let sigil = usize::from(self.sigil.is_some());
        FileSpan::from(self.range.start - sigil..self.range.end).touches(offset)
    }
}

/// Those in regular expressions too, as in `[[LOOP:%for.body]]`.
fn words<'a>(check: &Check<'a>) -> Vec<Word<'a>> {
    let is_in_name = |it: char| it.is_ascii_alphanumeric() || "-$._".contains(it);
    let (pattern, start) = (check.pattern, check.pattern_range().start);
    let (pieces, variables) = (check.pieces(), check.variables());
    let mut words = Vec::new();
    let mut at = 0;
    while let Some(found) = pattern[at..].find(|it| is_in_name(it) || "%@".contains(it)) {
        let sigil = pattern[at + found..].chars().next().filter(|it| "%@$".contains(*it));
        let from = at + found + usize::from(sigil.is_some());
        let rest = &pattern[from..];
        let quoted = rest.strip_prefix('"').and_then(|it| it.find('"')).map(|end| end + 2);
        at = from + quoted.unwrap_or_else(|| rest.find(|it| !is_in_name(it)).unwrap_or(rest.len()));
        let piece = pieces.iter().find(|piece| piece.range.contains(&(start + from)));
        let is_text = piece.is_some_and(|piece| piece.kind == PieceKind::Text);
        let spelling = pattern[from..at].trim_end_matches(|it| it == '$' && !is_text);
        let is_variable = variables.iter().any(|it| it.range.contains(&(start + from)));
        if !spelling.is_empty() && !is_variable && (is_text || sigil.is_some()) {
            let before = &pattern[..from];
            let is_first = before.is_empty() || before == "{{^}}";
            let range = start + from..start + from + spelling.len();
            words.push(Word { sigil, spelling, range, is_first, before, after: &pattern[at..] });
        }
    }
    words
}

/// `spelling`, and then each start of it before a dot. Passes name what they make by adding to the
/// name of its origin, as in `@f.resume` and `%x.lcssa`.
fn origins(spelling: &str) -> impl Iterator<Item = &str> {
    let stems = spelling.rmatch_indices('.').map(|(at, _)| &spelling[..at]);
    [spelling].into_iter().chain(stems.filter(|it| !it.is_empty() && !it.starts_with('"')))
}

impl<'a> CheckLines<'a> {
    pub(super) fn ir_name_span(&self, offset: u32) -> Option<FileSpan> {
        let word = words(self.check_at(offset)?).into_iter().find(|word| word.touches(offset))?;
        Some(word.range.into())
    }

    pub(super) fn ir_definition(&self, offset: u32) -> Option<FileSpan> {
        let check = self.check_at(offset)?;
        let on_directive = (offset as usize) < check.pattern_range().start;
        let word = words(check).into_iter().find(|word| match on_directive {
            true => check.kind == CheckKind::Label && self.is_global(check, word, false),
            false => word.touches(offset),
        })?;
        let name = Name::from_spelling(word.spelling);
        let of_symbol = |symbol| Some(self.document.name_span(self.document.definition(symbol)?));
        let local = || {
            let scope = Scope::defining(
                self.document,
                Symbol::Global(*self.owners().get(&check.range.start)?),
            )?;
            let function = scope.function()?;
            let value = function.locals().find(|&it| function.name(it) == Some(name.as_local()))?;
            Some(function.definition(value).in_file(scope.start))
        };
        let global =
            || of_symbol(Symbol::Global(name)).filter(|_| self.is_global(check, &word, false));
        let of_type = || of_symbol(Symbol::Type(name)).filter(|_| word.sigil == Some('%'));
        word.is_local().then(local).flatten().or_else(global).or_else(of_type)
    }

    /// The first label for the function whose definition is named at `offset`.
    pub(super) fn label_of_function(&self, offset: u32) -> Option<FileSpan> {
        let item = self.document.item_at(offset);
        let name = function_at(self.document, offset)
            .filter(|_| self.document.name_span(item).touches(offset))?;
        let spelling = name.to_string();
        let labels =
            self.checks.iter().filter(|it| it.kind == CheckKind::Label || it.function().is_some());
        let naming = |check| {
            words(check)
                .into_iter()
                .find(|it| it.spelling == spelling && self.is_global(check, it, false))
        };
        labels.filter_map(naming).next().map(|word| word.range.into())
    }

    pub(super) fn follow_rename(
        &self,
        offset: u32,
        target: Target,
        edits: &[FileEdit],
    ) -> Vec<FileEdit> {
        let bare = |text: &str| text.trim().trim_start_matches(['%', '@']).to_owned();
        let renamed = edits.iter().map(|it| (bare(&self.text[it.span.range()]), bare(&it.text)));
        let renamed: FxHashMap<_, _> =
            renamed.filter(|(old, _)| !old.is_empty() && old != "comdat").collect();
        let scope = Scope::at(self.document, offset);
        let locals = scope.function().map(|function| {
            function.locals().filter_map(|local| function.name(local)).collect::<FxHashSet<_>>()
        });
        let (owners, in_assembly) = (self.owners(), self.runs_on_assembly());
        let own = function_at(self.document, offset);
        let module = self.document.module();
        let mut followed = Vec::new();
        for check in &self.checks {
            let is_own = own.is_some() && owners.get(&check.range.start).copied() == own;
            let is_assembly = in_assembly.iter().any(|run| run.reads(check));
            for word in words(check) {
                let is_defined = |spelling: &&str| {
                    let name = Name::from_spelling(spelling);
                    match target {
                        Target::Local(_) | Target::Address { .. } => {
                            let has =
                                locals.as_ref().is_some_and(|it| it.contains(&name.as_local()));
                            has || module.defines(Symbol::Type(name))
                        }
                        Target::Symbol(Symbol::Type(_)) => module.defines(Symbol::Type(name)),
                        Target::Symbol(_) => module.defines(Symbol::Global(name)),
                    }
                };
                let is_of_its_kind = match target {
                    // In assembly `%eax` is a register, and only comments name blocks.
                    Target::Local(_) | Target::Address { .. } if is_assembly => {
                        is_own
                            && word.sigil == Some('%')
                            && word.before.contains(['#', '@', '/', ';'])
                            && !word.before.contains(['$', ','])
                    }
                    Target::Local(_) | Target::Address { .. } => is_own && word.is_local(),
                    Target::Symbol(Symbol::Global(_)) => self.is_global(check, &word, is_assembly),
                    Target::Symbol(Symbol::Type(_)) => word.sigil == Some('%') && !is_assembly,
                    Target::Symbol(Symbol::Comdat(_)) => word.sigil == Some('$'),
                    // opt numbers these anew.
                    Target::Symbol(
                        Symbol::AttributeGroup(_)
                        | Symbol::Metadata(_)
                        | Symbol::NamedMetadata(_)
                        | Symbol::Summary(_),
                    ) => false,
                };
                if !is_of_its_kind {
                    continue;
                }
                // Mach-O puts `_` before each symbol.
                let unprefixed =
                    word.spelling.strip_prefix('_').filter(|_| is_assembly && word.sigil.is_none());
                let candidates = origins(word.spelling).map(|it| (0, it));
                let mut candidates = candidates.chain(unprefixed.map(|it| (1, it)));
                let key =
                    |it: &str| if word.sigil == Some('$') { format!("${it}") } else { it.into() };
                let found =
                    candidates.find(|(_, it)| renamed.contains_key(&key(it)) || is_defined(it));
                let Some((skipped, old)) = found else { continue };
                let Some(new) = renamed.get(&key(old)) else { continue };
                let new = new.strip_prefix('$').filter(|_| word.sigil == Some('$')).unwrap_or(new);
                let span = word.range.start + skipped..word.range.start + skipped + old.len();
                if !new.starts_with('"') || span.end == word.range.end {
                    followed.push(Edit::new(span.into(), new));
                }
            }
        }
        followed
    }

    /// Without `@`, a function is named in a label, in assembly, or in what an analysis prints.
    fn is_global(&self, check: &Check<'_>, word: &Word<'_>, is_assembly: bool) -> bool {
        let is_quoted = word.before.ends_with('\'') && word.after.starts_with('\'');
        let follows_function =
            word.before.trim_end_matches([' ', ':']).to_lowercase().ends_with("function");
        let is_in_label = check.kind == CheckKind::Label && check.function().is_none();
        let is_operand = is_assembly && !word.is_first && !word.before.ends_with('@');
        match word.sigil {
            Some(sigil) => sigil == '@',
            None => {
                let is_symbol = is_assembly && word.after.starts_with(':');
                is_in_label || is_quoted || follows_function || is_operand || is_symbol
            }
        }
    }

    fn runs_on_assembly(&self) -> Vec<FileCheck> {
        let pipelines = self.test.runs.iter().flat_map(|run| &run.pipelines);
        let of_llc = pipelines.filter(|it| it.iter().any(|command| command.tool() == "llc"));
        of_llc.flatten().filter_map(FileCheck::read).collect()
    }

    /// The function that each line is about, by the line's start: that of its label, or else the one
    /// that it stands in or beside.
    fn owners(&self) -> FxHashMap<usize, Name> {
        let document = self.document;
        let item_at = |offset: usize| document.item_at(offset as u32);
        let function_of = |item| match document.declaration(item).symbol() {
            Some(Symbol::Global(name)) if document.module().global(name)?.is_definition => {
                document.parse(item).function().map(|_| name)
            }
            _ => None,
        };
        let beside = |check: &Check<'_>| {
            let item = item_at(check.range.start);
            let below = &self.text[check.range.end..item.span.end as usize];
            let sits_on_next = below.lines().skip(1).all(|line| line.trim_start().starts_with(';'));
            let next = || {
                document.functions().find(|it| it.span.start >= item.span.end).and_then(function_of)
            };
            if sits_on_next {
                next().or(function_of(item))
            } else {
                function_of(item).or_else(next)
            }
        };
        let mut owners = FxHashMap::default();
        for run in &self.runs {
            let mut label: Option<(Option<Name>, usize)> = None;
            for check in self.checks.iter().filter(|check| run.reads(check)) {
                let start = check.range.start;
                if let Some((spelling, _)) = check.function() {
                    let mut names = origins(spelling).map(Name::new);
                    label = Some((names.find(|&it| document.module().global(it).is_some()), start));
                }
                if owners.contains_key(&start) {
                    continue;
                }
                let owner = match (label, function_at(document, start as u32)) {
                    (Some((labelled, at)), _)
                        if item_at(at) == item_at(start) && !self.closes_between(at, start) =>
                    {
                        labelled
                    }
                    (_, Some(inside)) => Some(inside),
                    (_, None) => beside(check),
                };
                owners.extend(owner.map(|owner| (start, owner)));
            }
        }
        owners
    }

    /// Whether a function ends after the first offset and before the second, which share an item.
    fn closes_between(&self, first: usize, second: usize) -> bool {
        let is_inside = |offset: usize| function_at(self.document, offset as u32).is_some();
        is_inside(first) && !is_inside(second)
    }
}
