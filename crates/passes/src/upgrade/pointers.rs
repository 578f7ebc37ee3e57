//! Types that are gone: typed pointers, and `x86_mmx`.
//!
//! A constant `bitcast` between pointers goes with them. An instruction stays, since it has a name.

use edit::text::lines;
use ir::{Feature, Span};
use parser::{ErrorKind, TokenKind};

use super::stage::Rewriter;
use super::tokens::Tokens;

pub(super) fn upgrade(item: &mut Rewriter<'_>) {
    let has_mmx = item.parsed.features.iter().any(|it| it.0 == Feature::X86Mmx);
    if !item.stage.has(Feature::OpaquePointers) || !has_mmx && !item.text.contains('*') {
        return;
    }
    let tokens = &Tokens::new(item.text);
    let broken = broken_lines(item);
    let is_broken = |index| {
        let line = broken.partition_point(|line| line.end < tokens.start(index));
        broken.get(line).is_some_and(|line| line.touches(tokens.start(index)))
    };
    let mut is_removed = vec![false; tokens.len()];
    for index in (0..tokens.len()).filter(|&it| tokens.word(it) == "bitcast" && !is_broken(it)) {
        for (first, last, span) in useless_cast(tokens, index).into_iter().flatten() {
            is_removed[first..=last].fill(true);
            item.replace(span, "");
        }
    }

    // From the end, since a pointer is known by its last token, and the outermost one counts.
    let (mut last, mut first_mmx) = (tokens.len(), None);
    while let Some(index) = last.checked_sub(1) {
        last = index;
        let is_mmx = has_mmx && tokens.word(index) == "x86_mmx";
        if !is_mmx && tokens.kind(index) != TokenKind::Star || is_removed[index] || is_broken(index)
        {
            continue;
        }
        if is_mmx {
            item.replace(*first_mmx.insert(tokens.span(index, index)), "<1 x i64>");
        } else if let (Some(first), Some(pointee)) =
            (tokens.type_start(index), tokens.pointee_end(index))
        {
            let mut text = String::from("ptr");
            if pointee + 1 < index {
                text.extend([" ", &item.text[tokens.span(pointee + 1, index - 1)]]);
            }
            // As in `i8 *%p`.
            if item.text[tokens.end(index) as usize..].starts_with(['%', '@']) {
                text.push(' ');
            }
            item.replace(tokens.span(first, index), text);
            last = first;
        }
    }
    if let Some(span) = first_mmx {
        item.note(span, "`x86_mmx` became `<1 x i64>`, which calls may pass in other registers");
    }
}

/// A line that does not parse keeps its pointees, which whoever mends it may need.
fn broken_lines(item: &Rewriter<'_>) -> Vec<Span> {
    let errors = item.parsed.errors.iter().filter(|error| error.kind == ErrorKind::Syntax);
    let mut starts: Vec<_> = errors.map(|error| error.span.start).collect();
    starts.sort_unstable();
    let mut lines: Vec<Span> = Vec::new();
    for start in starts {
        if lines.last().is_none_or(|line| line.end < start) {
            lines.push(lines::at(item.text, start));
        }
    }
    lines
}

/// What stands on either side of the value in `bitcast (i32* @a to i8*)`: the first and last token,
/// and the text to remove.
fn useless_cast(tokens: &Tokens<'_>, keyword: usize) -> Option<[(usize, usize, Span); 2]> {
    let open = Some(keyword + 1).filter(|&it| tokens.kind(it) == TokenKind::LeftParen)?;
    let (close, source_end) = (tokens.partner(open)?, tokens.type_end(open + 1)?);
    let to = tokens.type_start(close - 1)?.checked_sub(1)?;
    let address_space = |star: usize| {
        let first = tokens.pointee_end(star)? + 1;
        Some(if first < star { &tokens.text[tokens.span(first, star - 1)] } else { "" })
    };
    let is_useless = address_space(source_end)? == address_space(close - 1)?;
    if !is_useless || tokens.word(to) != "to" || to <= source_end + 1 {
        return None;
    }
    // The target of an alias has no type before it if it is an expression.
    let before = keyword.wrapping_sub(1);
    let needs_type = tokens.kind(0) == TokenKind::Global
        && (tokens.kind(before) == TokenKind::Comma || tokens.word(before) == "alias");
    let last = if needs_type { open } else { source_end };
    Some([
        (keyword, last, Span::new(tokens.start(keyword), tokens.start(last + 1))),
        (to, close, Span::new(tokens.end(to - 1), tokens.end(close))),
    ])
}
