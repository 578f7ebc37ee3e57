//! Carries what a pass did to one function over to the author's text of it.
//!
//! There are three texts: the author's, opt's print of it (the base), and opt's print after the
//! pass. Each statement of the last is traced through the base to the author's, which then
//! supplies its spelling and its comments.

use std::hash::Hash;
use std::iter;

use db::ParsedItem;
use ir::{Function, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

use super::debug_records::is_record;
use super::statement::{self, Statement};
use super::tokens::{self, is_numbered_local};
use super::upgrades;
use crate::diff::common;

/// The new text for the span of `item`, which is `function`. Lines end in `newline`. Calls of the
/// `upgraded` intrinsics are not kept as written.
pub(super) fn merge(
    item: &ParsedItem,
    function: &Function,
    base: &str,
    after: &str,
    newline: &str,
    upgraded: &FxHashSet<Symbol>,
) -> String {
    let (written, closing) = statement::written(function, &item.text, item.span.start);
    let (base, after) = (statement::printed(base), statement::printed(after));
    let written_by_base = trace_to_written(&written, &base);
    let (base_by_after, moved) = trace_to_base(&base, &after);
    let origin = |index: usize| {
        let in_base = base_by_after[index]?;
        Some((written_by_base[in_base]?, in_base))
    };

    // What is gone, or has moved, leaves comments behind. They follow the last statement in place.
    let mut fates = vec![Fate::Gone; written.len()];
    for (index, &moved) in moved.iter().enumerate() {
        if let Some((in_written, _)) = origin(index) {
            fates[in_written] = if moved { Fate::Moved } else { Fate::InPlace };
        }
    }
    let mut writer = Writer::new(&written, newline);
    for (index, new) in after.iter().enumerate() {
        let Some((in_written, in_base)) = origin(index) else {
            writer.add(new);
            continue;
        };
        let old = &written[in_written];
        let patched = statement::patch(old.text, base[in_base].text, new.text);
        let patched = patched.filter(|_| !upgrades::mentions_any(old.text, upgraded));
        writer.keep(old, fates[in_written], patched, new);
        if fates[in_written] == Fate::InPlace {
            let rest = iter::zip(&written, &fates).skip(in_written + 1);
            for (left, &fate) in rest.take_while(|(_, fate)| **fate != Fate::InPlace) {
                writer.leave_comments(left, fate);
            }
        }
    }
    closing.iter().for_each(|line| writer.line(line));
    writer.text + "}"
}

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    InPlace,
    Moved,
    Gone,
}

/// LLVM prints statement for statement, unless it upgrades an intrinsic or drops debug records.
fn trace_to_written(written: &[Statement<'_>], base: &[Statement<'_>]) -> Vec<Option<usize>> {
    if written.len() == base.len() {
        return (0..base.len()).map(Some).collect();
    }
    let mut origins = vec![None; base.len()];
    origins[0] = Some(0);
    let key = |statement: &Statement<'_>| {
        let callee = tokens::words(statement.text).find(|word| word.starts_with('@'));
        (statement.name(), statement.opcode().to_owned(), callee.map(str::to_owned))
    };
    match_gaps(&mut origins, &keys(written, key), &keys(base, key));
    origins
}

/// The statement of `base` that each of `after` comes from, and whether it has moved.
fn trace_to_base(
    base: &[Statement<'_>],
    after: &[Statement<'_>],
) -> (Vec<Option<usize>>, Vec<bool>) {
    let mut origins = vec![None; after.len()];
    origins[0] = Some(0);
    // From the surest evidence to the weakest. A name is the same statement whatever its text.
    let (exact_before, exact_after) = (exact_keys(base), exact_keys(after));
    match_gaps(&mut origins, &exact_before, &exact_after);
    let text = |it: &Statement<'_>| it.name().ok_or_else(|| without_numbers(it.text));
    match_gaps(&mut origins, &keys(base, text), &keys(after, text));
    let opcode = |it: &Statement<'_>| it.name().ok_or_else(|| it.opcode().to_owned());
    match_gaps(&mut origins, &keys(base, opcode), &keys(after, opcode));

    let mut is_taken = vec![false; base.len()];
    origins.iter().flatten().for_each(|&index| is_taken[index] = true);
    let mut unique: FxHashMap<&str, Option<usize>> = FxHashMap::default();
    for (index, key) in exact_before.iter().enumerate().filter(|&(index, _)| !is_taken[index]) {
        unique.entry(key).and_modify(|found| *found = None).or_insert(Some(index));
    }
    let mut moved = vec![false; after.len()];
    for (index, origin) in origins.iter_mut().enumerate().filter(|(_, origin)| origin.is_none()) {
        *origin = unique.remove(&*exact_after[index]).flatten();
        moved[index] = origin.is_some();
    }
    (origins, moved)
}

fn keys<K>(statements: &[Statement<'_>], key: impl Fn(&Statement<'_>) -> K) -> Vec<K> {
    statements.iter().map(key).collect()
}

/// A statement's name, or else its text with each numbered operand replaced by its definition.
fn exact_keys(statements: &[Statement<'_>]) -> Vec<String> {
    let definition = |statement: &'_ Statement<'_>| {
        let result = tokens::words(statement.text).next().filter(|word| is_numbered_local(word))?;
        Some((result.to_owned(), without_numbers(statement.text)))
    };
    let definitions: FxHashMap<_, _> = statements.iter().filter_map(definition).collect();
    // A hash keeps the key short when a long instruction has many uses.
    let hashed = |text| std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, text);
    let digests: FxHashMap<_, _> =
        definitions.iter().map(|(name, text)| (&**name, hashed(text))).collect();
    let expand = |word: &str| is_numbered_local(word).then(|| format!("{:?}", digests.get(word)));
    keys(statements, |it| it.name().unwrap_or_else(|| tokens::rewrite(it.text, expand)))
}

fn without_numbers(text: &str) -> String {
    tokens::rewrite(text, |word| {
        is_numbered_local(word).then(|| word.replace(char::is_numeric, ""))
    })
}

/// Pairs equal keys, in order, inside each run that lies between two earlier pairs.
fn match_gaps<K: Hash + Eq>(origins: &mut [Option<usize>], before: &[K], after: &[K]) {
    let pairs = origins.iter().enumerate().filter_map(|(new, old)| Some(((*old)?, new)));
    let pairs: Vec<_> = pairs.chain([(before.len(), after.len())]).collect();
    for gap in pairs.windows(2) {
        let (old, new) = (gap[0].0 + 1..gap[1].0, gap[0].1 + 1..gap[1].1);
        if !old.is_empty() && !new.is_empty() {
            for (from, to) in common(before[old.clone()].iter(), after[new.clone()].iter()) {
                origins[new.start + to] = Some(old.start + from);
            }
        }
    }
}

/// Lays statements out in the author's style.
struct Writer<'a> {
    text: String,
    newline: &'a str,
    indent: &'a str,
    record_indent: String,
    label_indent: &'a str,
    spaces_blocks: bool,
    lists_predecessors: bool,
}

impl<'a> Writer<'a> {
    fn new(written: &[Statement<'a>], newline: &'a str) -> Self {
        // The header and the entry's label come first.
        let labels = || written.iter().skip(2).filter(|it| it.is_label);
        let indent_of = |records: bool| {
            let others = written.iter().skip(2).filter(|it| !it.is_label);
            others.filter(|it| is_record(it.text) == records).find_map(|it| it.indent)
        };
        let indent = indent_of(false).unwrap_or("  ");
        Self {
            text: String::new(),
            newline,
            indent,
            // LLVM sets debug records further in than instructions.
            record_indent: indent_of(true).map_or_else(|| format!("{indent}  "), Into::into),
            label_indent: labels()
                .filter(|it| !it.text.is_empty())
                .find_map(|it| it.indent)
                .unwrap_or(""),
            spaces_blocks: labels()
                .next()
                .is_none_or(|it| it.leading.iter().any(|line| line.trim().is_empty())),
            lists_predecessors: labels().any(|it| {
                it.leading
                    .iter()
                    .chain([&it.trailing])
                    .any(|line| parser::block_comment::predecessors(line).is_some())
            }),
        }
    }

    fn line(&mut self, line: &str) {
        self.text.extend([line, self.newline]);
    }

    fn comment(&mut self, comment: &str) {
        self.line(&format!("{}{comment}", self.indent));
    }

    fn indent_for(&self, statement: &Statement<'_>) -> &str {
        match statement.is_label {
            _ if self.text.is_empty() => "",
            true => self.label_indent,
            false if is_record(statement.text) => &self.record_indent,
            false => self.indent,
        }
    }

    fn add(&mut self, new: &Statement<'_>) {
        if new.text.is_empty() {
            return;
        }
        if new.is_label && self.spaces_blocks && !new.trailing.is_empty() {
            self.line("");
        }
        let note = if new.is_label && self.lists_predecessors { new.trailing } else { "" };
        let text = new.text.replace('\n', self.newline);
        self.line(&format!("{}{text}{note}", self.indent_for(new)));
    }

    fn keep(
        &mut self,
        old: &Statement<'_>,
        fate: Fate,
        patched: Option<String>,
        new: &Statement<'_>,
    ) {
        let refresh = |line: &str| match old.is_label {
            true => statement::refresh_label_comment(line, new),
            false => line.to_owned(),
        };
        for line in old.leading.iter().filter(|line| fate == Fate::InPlace || !is_directive(line)) {
            self.line(&refresh(line));
        }
        let text = patched.unwrap_or_else(|| {
            tokens::comments(old.text).for_each(|comment| self.comment(comment));
            new.text.replace('\n', self.newline)
        });
        let trailing = refresh(old.trailing);
        if !text.is_empty() || !trailing.trim().is_empty() {
            let indent =
                old.indent.filter(|_| !old.text.is_empty()).unwrap_or(self.indent_for(new));
            self.line(&format!("{indent}{text}{trailing}"));
        }
    }

    fn leave_comments(&mut self, old: &Statement<'_>, fate: Fate) {
        // What LLVM wrote about a block that is gone cannot be kept true.
        let authors_part =
            |line| if old.is_label { statement::without_label_note(line) } else { line };
        for &line in old.leading.iter().filter(|line| fate == Fate::Gone || is_directive(line)) {
            if !authors_part(line).trim().is_empty() {
                self.line(authors_part(line));
            }
        }
        if fate == Fate::Gone {
            let comments =
                tokens::comments(old.text).chain(tokens::comments(authors_part(old.trailing)));
            comments.for_each(|comment| self.comment(comment));
        }
    }
}

/// A line such as `; CHECK-NEXT: …`. Their order matters, so they never move with a statement.
fn is_directive(line: &str) -> bool {
    let first = line.trim_start_matches([' ', '\t', ';']).split_once(':').map(|(first, _)| first);
    let is_part = |c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || "-_".contains(c);
    first.is_some_and(|first| {
        first.chars().all(is_part) && !["TODO", "FIXME", "NOTE"].contains(&first)
    })
}
