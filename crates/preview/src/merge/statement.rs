//! A function's text as statements: its header, then its labels and instructions.

use ir::{Function, Name, Span};
use parser::block_comment;

use super::debug_records::is_record;
use super::tokens::{self, is_comment, is_numbered_local};

#[derive(Default)]
pub(super) struct Statement<'a> {
    /// The comment lines and blank lines above it.
    pub(super) leading: Vec<&'a str>,
    /// `None` if it does not start its line.
    pub(super) indent: Option<&'a str>,
    /// Empty for the label of a block that has none.
    pub(super) text: &'a str,
    /// The rest of its line, if that is a comment.
    pub(super) trailing: &'a str,
    pub(super) is_label: bool,
}

impl Statement<'_> {
    /// The name that it defines, unless that is a number.
    pub(super) fn name(&self) -> Option<String> {
        let first = tokens::words(self.text).next().filter(|word| !is_numbered_local(word))?;
        let spelling = first.strip_prefix('%').or(first.strip_suffix(':'))?;
        Some(format!("{}{}", Name::from_spelling(spelling), if self.is_label { ":" } else { "" }))
    }

    /// Empty for a label.
    pub(super) fn opcode(&self) -> &str {
        let is_prefix = |word: &str| word.starts_with('%') || word == "=" || word.ends_with("tail");
        tokens::words(self.text)
            .find(|word| !is_prefix(word))
            .filter(|_| !self.is_label)
            .unwrap_or("")
    }
}

/// The statements of a function as opt prints it.
pub(super) fn printed(text: &str) -> Vec<Statement<'_>> {
    let mut statements: Vec<Statement<'_>> = Vec::new();
    let (mut start, mut offset) = (0, 0);
    for line in text.split('\n') {
        let end = tokens::spans(line).filter(|&span| !is_comment(&line[span])).last();
        let (code, trailing) = line.split_at(end.map_or(0, |span| span.end as usize));
        let continues =
            code.starts_with("   ") && !is_record(code.trim_start()) || code.starts_with("  ]");
        if let Some(last) = statements.last_mut().filter(|_| continues) {
            last.text = &text[start..offset + code.len()];
        } else if !code.is_empty() && code != "}" {
            let is_label = !code.starts_with(' ') && !statements.is_empty();
            if statements.len() == 1 && !is_label {
                statements.push(Statement { is_label: true, ..Statement::default() });
            }
            let text = code.trim_start();
            start = offset + code.len() - text.len();
            statements.push(Statement { text, trailing, is_label, ..Statement::default() });
        }
        offset += line.len() + 1;
    }
    statements
}

/// The statements of `function` from `start` of its `source` on, and the lines of comment after the last.
pub(super) fn written<'a>(
    function: &Function,
    source: &'a str,
    start: u32,
) -> (Vec<Statement<'a>>, Vec<&'a str>) {
    let header = Span::new(start, function.body_span.start + 1);
    let mut statements = vec![Statement { text: &source[header], ..Statement::default() }];
    let mut done = header.end;
    let mut push = |span: Span, is_label: bool| {
        let gap = &source[Span::new(done, span.start.max(done))];
        let (trailing, leading, indent) = split_gap(gap);
        let previous = statements.last_mut().expect("the header");
        let indent = if previous.text.is_empty() { previous.indent } else { indent };
        previous.trailing = trailing;
        statements.push(Statement { leading, indent, text: &source[span], trailing: "", is_label });
        done = span.end.max(done);
    };
    for block in function.blocks() {
        let start = function[block].span.start;
        let first = function[block].insts.first().map_or(start, |&inst| function[inst].span.start);
        let label = tokens::spans(&source[Span::new(start, first)]).next();
        push(label.map_or(Span::empty(first), |label| label.shifted(start)), true);
        function[block].insts.iter().for_each(|&inst| push(function[inst].span, false));
    }
    push(Span::empty(function.body_span.end - 1), false);
    let closing = statements.pop().expect("just pushed").leading;
    // What stands above the first instruction of an entry without a label is about that instruction.
    if let [_, label, first, ..] = &mut statements[..]
        && label.text.is_empty()
    {
        first.leading = std::mem::take(&mut label.leading);
    }
    (statements, closing)
}

/// What lies between two statements: the end of the first's line, whole lines, and the indentation
/// of the second. Of any code there, which can only be `uselistorder`, the comments are kept.
fn split_gap(gap: &str) -> (&str, Vec<&str>, Option<&str>) {
    if tokens::words(gap).next().is_some() {
        return ("", tokens::comments(gap).collect(), None);
    }
    let all: Vec<_> = edit::text::lines::split(gap).collect();
    let [trailing, ref lines @ .., indent] = *all else {
        return (gap.trim_end(), Vec::new(), None);
    };
    let mut lines = lines.to_vec();
    let is_blank = indent.trim().is_empty();
    lines.extend((!is_blank).then_some(indent));
    (trailing, lines, is_blank.then_some(indent))
}

/// The author's statement with the operands replaced that differ between `base` and `after`.
/// `None` if more than operands differ.
pub(super) fn patch(written: &str, base: &str, after: &str) -> Option<String> {
    let (old, new): (Vec<_>, Vec<_>) =
        (tokens::words(base).collect(), tokens::words(after).collect());
    let own: Vec<_> = tokens::words(written).collect();
    if old.len() != new.len() {
        return None;
    }
    let pairs = trace_words(&own, &old);
    let mut replacements = vec![None; own.len()];
    let mut is_written = vec![false; old.len()];
    for (in_own, in_old) in pairs {
        replacements[in_own] = Some(new[in_old]);
        is_written[in_old] = true;
    }
    let can_differ = |index: usize| {
        // A different type could imply a different alignment where the author wrote none.
        let is_type = index > 0 && ["alloca", "load", "store"].contains(&old[index - 1])
            || old.get(index + 1) == Some(&"x");
        let is_renumbered = is_numbered_local(old[index]) && is_numbered_local(new[index]);
        is_written[index]
            && (index == 0 || !is_type && is_operand(old[index]) && is_operand(new[index]))
            && (index > 0 || is_operand(old[index]))
            || index == 0 && is_renumbered
    };
    let is_patchable = (0..old.len()).all(|index| old[index] == new[index] || can_differ(index))
        && own
            .iter()
            .zip(&replacements)
            .all(|(word, new)| new.is_some() || !is_numbered_local(word));
    let mut replacements = replacements.into_iter();
    let replace =
        |token: &str| if is_comment(token) { None } else { replacements.next()?.map(Into::into) };
    is_patchable.then(|| tokens::rewrite(written, replace))
}

/// Which word of opt's print each of the author's words is. opt spells some things in another way,
/// such as `splat (i8 1)` for `<i8 1, i8 1>`, and then no constant can be traced.
fn trace_words(own: &[&str], printed: &[&str]) -> Vec<(usize, usize)> {
    // The author's numbers may have gaps, so they need not be those that opt printed.
    let is_alike = |a: &str, b: &str| a == b || is_numbered_local(a) && is_numbered_local(b);
    let in_order =
        |own_at: &[usize], printed_at: &[usize], is_match: &dyn Fn(&str, &str) -> bool| {
            let mut rest = printed_at.iter();
            let pair = |&at: &usize| Some((at, *rest.find(|&&it| is_match(own[at], printed[it]))?));
            own_at.iter().map(pair).collect::<Option<Vec<_>>>()
        };
    let all = |words: &[&str]| (0..words.len()).collect::<Vec<_>>();
    // opt only added words, such as an alignment or the number of the result.
    if let Some(pairs) = in_order(&all(own), &all(printed), &is_alike) {
        return pairs;
    }
    let locals = |words: &[&str]| -> Vec<_> {
        (0..words.len()).filter(|&at| words[at].starts_with('%')).collect()
    };
    let (own_at, mut printed_at) = (locals(own), locals(printed));
    if printed.get(1) == Some(&"=") && own.get(1) != Some(&"=") {
        printed_at.retain(|&at| at > 0);
    }
    let pairs = match own_at.len() == printed_at.len() {
        true => in_order(&own_at, &printed_at, &is_alike),
        false => in_order(&own_at, &printed_at, &|a, b| a == b),
    };
    pairs.unwrap_or_default()
}

fn is_operand(word: &str) -> bool {
    word.starts_with(|first: char| "%@!-".contains(first) || first.is_ascii_digit())
        || ["true", "false", "null", "undef", "poison"].contains(&word)
}

/// A comment of a label, with what LLVM says in it made true of the `new` label.
pub(super) fn refresh_label_comment(line: &str, new: &Statement<'_>) -> String {
    let mut line = line.to_owned();
    let is_current = |note: Span| {
        let sorted = |note| {
            let mut words: Vec<_> = tokens::words(note).collect();
            words.sort_unstable();
            words
        };
        sorted(&line[note.range()][1..]) == sorted(new.trailing.trim().trim_start_matches(';'))
    };
    if let Some(note) = predecessor_note(&line).filter(|&note| !is_current(note)) {
        // An entry block has no note, and the author's words after it must stay a comment.
        let rest = line[note.end as usize..].trim_start();
        let needs_mark =
            new.trailing.trim().is_empty() && !rest.is_empty() && !rest.starts_with(';');
        line.replace_range(note.range(), if needs_mark { ";" } else { new.trailing.trim() });
    }
    if let Some(number) = block_comment::number(&line).filter(|_| is_numbered_local(new.text)) {
        line.replace_range(number.range(), new.text.trim_end_matches(':'));
    }
    line.trim_end().into()
}

/// What the author added to a comment of a label.
pub(super) fn without_label_note(line: &str) -> &str {
    let Some(note) = predecessor_note(line).or(block_comment::number(line)) else { return line };
    let (head, tail) = line.split_at(note.end as usize);
    match (block_comment::is_generated(head), tail.trim_start_matches([' ', '\t', ':'])) {
        (true, tail) if tail.is_empty() || tail.starts_with(';') => tail,
        (false, "") => line[..note.start as usize].trim_end(),
        _ => line,
    }
}

fn predecessor_note(line: &str) -> Option<Span> {
    block_comment::predecessors(line).map(|list| list.span)
}

#[test]
fn no_word_of_the_author_goes_with_a_note() {
    for (line, left) in [
        ("; <label>:7:  ; preds = %a", ""),
        ("; preds = %a ; hot", "; hot"),
        ("; hot ; preds = %a", "; hot"),
        ("; <label>:7 hot ; preds = %a", "; <label>:7 hot"),
        ("; hot ; preds = %a only", "; hot ; preds = %a only"),
    ] {
        assert_eq!(without_label_note(line), left);
    }
}

#[test]
fn a_constant_that_opt_spells_in_another_way_is_not_patched() {
    let own = "%1 = add <2 x i8> %0,<i8 1,i8 1>";
    let base = "%1 = add <2 x i8> %0, splat (i8 1)";
    assert_eq!(patch(own, base, "%1 = add <2 x i8> %0, splat (i8 3)"), None);
    let renumbered = patch(own, base, "%5 = add <2 x i8> %x, splat (i8 1)");
    assert_eq!(renumbered.as_deref(), Some("%5 = add <2 x i8> %x,<i8 1,i8 1>"));
}
