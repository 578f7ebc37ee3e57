//! Makes a list of edits safe to apply: no two tokens fuse, and no comment is lost.
//!
//! Whoever makes edits says only what to replace. An edit that starts or ends inside a token, such
//! as that of a name in a comment, is taken to mean just that.

use db::Document;
use ir::{FileSpan, Span};
use parser::{Token, TokenKind, block_comment};
use rustc_hash::FxHashMap;

use super::{comments, lines};
use crate::{Edit, FileEdit};

/// `edits` in order, with the spaces and comments that they need. They must be disjoint; insertions
/// at one place keep their order. `text` starts outside any token, and is read once.
pub fn safe(text: &str, mut edits: Vec<Edit>) -> Vec<Edit> {
    edits.sort_by_key(|edit| edit.span);
    let mut written = written_comments(&edits);
    keep_comments(text, &mut edits, &mut written);
    keep_apart(text, &mut edits);
    edits
}

/// [`safe`] for a document. Only the items that the edits touch are read.
pub fn safe_in_file(document: &Document, mut edits: Vec<FileEdit>) -> Vec<FileEdit> {
    edits.sort_by_key(|edit| edit.span);
    let mut written = written_comments(&edits);
    let items = |span: FileSpan| {
        document.item_at(span.start.saturating_sub(1)).span.cover(document.item_at(span.end).span)
    };
    let mut done = Vec::with_capacity(edits.len());
    let mut edits = edits.into_iter().peekable();
    while let Some(first) = edits.next() {
        let (mut window, mut group) = (items(first.span), vec![first]);
        while let Some(next) = edits.next_if(|next| next.span.start <= window.end) {
            window = window.cover(items(next.span));
            group.push(next);
        }
        let relative = |edit: FileEdit| Edit::new(edit.span.relative_to(window), edit.text);
        let mut group: Vec<_> = group.into_iter().map(relative).collect();
        let text = document.slice(window);
        keep_comments(&text, &mut group, &mut written);
        keep_apart(&text, &mut group);
        done.extend(group.into_iter().map(|edit| edit.in_file(window.start)));
    }
    done
}

/// How often the edits write each comment. One that is removed here and written there has moved.
fn written_comments<S>(edits: &[Edit<S>]) -> FxHashMap<String, u32> {
    let mut counts = FxHashMap::default();
    for Edit { text, .. } in edits {
        for comment in comments::within(text, (0..text.len()).into()) {
            *counts.entry(text[comment.range()].to_owned()).or_default() += 1;
        }
    }
    counts
}

/// Writes the comments that an edit covers after its new text.
fn keep_comments(text: &str, edits: &mut [Edit], written: &mut FxHashMap<String, u32>) {
    let newline = parser::line_ending(text);
    let mut tokens = parser::tokens(text).peekable();
    for edit in edits {
        let mut lost = Vec::new();
        while let Some(Token { kind, span, .. }) = tokens.next_if(|it| it.span.end <= edit.span.end)
        {
            if kind != TokenKind::Comment || span.start < edit.span.start {
                continue;
            }
            let is_reworded = span == edit.span && edit.text.starts_with([';', '/']);
            match written.get_mut(&text[span]) {
                Some(count @ 1..) => *count -= 1,
                _ if is_reworded || block_comment::is_generated(&text[span]) => {}
                _ => lost.push(span),
            }
        }
        if lost.is_empty() {
            continue;
        }
        // The last line break of the edit stays last, so that what follows keeps its own line.
        let ending = if edit.text.is_empty() { &text[edit.span] } else { &edit.text };
        let last_break = ending[ending.trim_ascii_end().len()..].trim_start_matches([' ', '\t']);
        let mut new = edit.text.trim_ascii_end().to_owned();
        let line_end = lines::end(text, edit.span.start);
        for comment in lost {
            let indentation = lines::leading_space(text, comment.start);
            match lines::indentation(text, edit.span.start).filter(|_| new.is_empty()) {
                Some("") => new += indentation,
                Some(_) => {}
                None if comment.start <= line_end && !ends_in_line_comment(&new) => {
                    let is_spaced =
                        new.is_empty() && text[..edit.span.start as usize].ends_with(' ');
                    new += if is_spaced { "" } else { " " };
                }
                None => new.extend([newline, indentation]),
            }
            new += &text[comment];
        }
        edit.text = new + last_break;
    }
}

fn ends_in_line_comment(text: &str) -> bool {
    parser::tokens(text).last().is_some_and(|last| text[last.span].starts_with(';'))
}

/// Adds a space, or after a comment a line break, wherever an edit would join two tokens. `edits`
/// are in order.
pub(crate) fn keep_apart(text: &str, edits: &mut [Edit]) {
    if edits.is_empty() {
        return;
    }
    let newline = parser::line_ending(text);
    let mut tokens = parser::tokens(text).map(|token| token.span).peekable();
    let mut last = Span::default();
    // The token that holds the byte before an offset, if any. Offsets must not fall.
    let mut token_before = |offset: u32| {
        while let Some(token) = tokens.next_if(|token| token.start < offset) {
            last = token;
        }
        (offset <= last.end).then_some(last)
    };
    // The edited text so far, from the start of a token on.
    let (mut left, mut copied) = (String::new(), 0);
    for index in 0..edits.len() {
        let Span { start, end } = edits[index].span;
        let before = token_before(start);
        match before {
            Some(token) if token.start < copied => left += &text[Span::new(copied, start)],
            Some(token) => text[Span::new(token.start, start)].clone_into(&mut left),
            None if start > copied => left.clear(),
            None => {}
        }
        let next = edits.get(index + 1).map_or(text.len() as u32, |next| next.span.start);
        let (new, right) = (&mut edits[index].text, &text[Span::new(end, next)]);
        let starts_between_tokens = before.is_none_or(|token| token.end == start);
        if starts_between_tokens && !new.is_empty() {
            new.insert_str(0, separator(&left, &[new, head(right)].concat(), newline));
        }
        left += new;
        if token_before(end).is_none_or(|token| token.end == end) && !right.is_empty() {
            let separator = separator(&left, right, newline);
            *new += separator;
            left += separator;
        }
        // Only the last token matters from here on.
        let last_token = parser::tokens(&left).last().map_or(0, |token| token.span.start);
        left.drain(..last_token as usize);
        copied = end;
    }
}

/// What must stand between two texts for the last token of `left` to end there.
pub(crate) fn separator(left: &str, right: &str, newline: &'static str) -> &'static str {
    let joined = [left, head(right)].concat();
    let seam = left.len() as u32;
    let across = parser::tokens(&joined).find(|token| token.span.end > seam);
    match across.filter(|token| token.span.start < seam) {
        Some(token) if joined[token.span.range()].starts_with(';') => {
            // Spaces at the end of a line may join a comment.
            let rest = right.trim_start_matches([' ', '\t']);
            if rest.starts_with(['\r', '\n']) { "" } else { newline }
        }
        Some(_) => " ",
        // `i32null` is two tokens, but not to a reader.
        None if left.ends_with(char::is_alphanumeric)
            && right.starts_with(char::is_alphanumeric) =>
        {
            " "
        }
        None => "",
    }
}

/// Enough of a text to tell whether it continues the token before it.
fn head(text: &str) -> &str {
    &text[..text.floor_char_boundary(256)]
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each edit is written `«old→new»`.
    #[track_caller]
    fn check(marked: &str, expected: &str) {
        for newline in ["\n", "\r\n"] {
            let marked = format!("\n{marked}").replace('\n', newline);
            let (mut text, mut edits) = (String::new(), Vec::new());
            for piece in marked.split(['«', '»']) {
                let (old, new) =
                    piece.split_once('→').map_or((piece, None), |it| (it.0, Some(it.1)));
                edits.extend(
                    new.map(|new| Edit::new((text.len()..text.len() + old.len()).into(), new)),
                );
                text += old;
            }
            let expected = format!("\n{expected}").replace('\n', newline);
            let in_file = edits.iter().map(|edit: &Edit| edit.clone().in_file(0)).collect();
            assert_eq!(Edit::apply(&text, &safe(&text, edits)), expected);
            let in_file = safe_in_file(&Document::new(text.clone()), in_file);
            assert_eq!(Edit::apply(&text, &in_file), expected);
        }
    }

    #[test]
    fn tokens_stay_apart() {
        check("ret i32«%x→5»", "ret i32 5");
        check("ret ptr«%x→null»", "ret ptr null");
        check("zext i8 «%\"a\"→%b»to i32", "zext i8 %b to i32");
        check("add«(→»nsw", "add nsw");
        check("%a«,→»«,→».b:", "%a .b:");
        check("f(«→a»«→b»)", "f(a b)");
        check("!«{→5»", "! 5");
        check("f(«%x→%y», «1→2»)", "f(%y, 2)");
    }

    #[test]
    fn code_does_not_join_a_comment() {
        check("a ; note«→b»\n", "a ; note\nb\n");
        check("«a→a ; note» b", "a ; note\n b");
        check("a ; note«\n  b→» c", "a ; note\n c");
        check("a ; note«→\n  b»\n", "a ; note\n  b\n");
    }

    #[test]
    fn an_edit_inside_a_token_is_left_alone() {
        check("«old→new»: ; preds = %«1→2», «%a→%b»\n", "new: ; preds = %2, %b\n");
        check("; CHECK«→-DAG»: x\n%«9→10»", "; CHECK-DAG: x\n%10");
        check("a «; one→; two»", "a ; two");
    }

    #[test]
    fn comments_outlive_their_code() {
        check("  phi [ a ]«, ; first\n      [ b ]→»\n", "  phi [ a ] ; first\n");
        check("  phi «[ a ], ; first\n      →»[ b ]\n", "  phi ; first\n      [ b ]\n");
        check("a\n«  b ; note\n→»  c", "a\n  ; note\n  c");
        check("a«\n  b ; note→»\n", "a\n  ; note\n");
        check("  «b /* x */ c ; y\n  d→e», f", "  e /* x */ ; y\n, f");
        check("«  a ; one\n  b ; two\n→  c\n»d", "  c ; one\n  ; two\nd");
    }

    #[test]
    fn a_comment_that_moves_or_that_llvm_wrote_is_not_repeated() {
        check("«a ; note\n→»b\n«→a ; note\n»", "b\na ; note\n");
        check("«a: ; preds = %b\n→»c", "c");
    }

    #[test]
    fn any_edits_of_whole_tokens_keep_the_other_tokens_and_all_comments() {
        const WORDS: &[&str] = &[
            "i32", "%x", "%\"y\"", "5", "-1", "to", "!", "a.b:", ",", "(", "@0", "#1", "...",
            "1.0", "\"s\"", "c",
        ];
        let words = |text: &str, comments: bool| -> Vec<String> {
            let wanted =
                parser::tokens(text).filter(|it| (it.kind == TokenKind::Comment) == comments);
            wanted.map(|token| text[token.span].trim_end().to_owned()).collect()
        };
        for seed in 0..2000 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut text = String::new();
            for index in 0..12 {
                text += random.choice(WORDS).unwrap();
                let gaps = ["", "", " ", "\n", &format!(";{index}\n"), &format!("/*{index}*/")];
                text += random.choice(gaps).unwrap();
            }
            let code: Vec<_> =
                parser::tokens(&text).filter(|it| it.kind != TokenKind::Comment).collect();
            if code.iter().any(|token| token.kind == TokenKind::Error) {
                continue;
            }
            let (mut edits, mut expected) = (Vec::new(), Vec::new());
            for run in code.chunks(random.usize(1..4)) {
                if random.bool() {
                    let new = if random.bool() { "" } else { random.choice(WORDS).unwrap() };
                    edits.push(Edit::new(run[0].span.cover(run[run.len() - 1].span), new));
                    expected.extend(words(new, false));
                } else {
                    expected.extend(run.iter().map(|token| text[token.span.range()].to_owned()));
                }
            }
            let edited = Edit::apply(&text, &safe(&text, edits));
            assert_eq!(words(&edited, false), expected, "{text:?} became {edited:?}");
            assert_eq!(words(&edited, true), words(&text, true), "{text:?} became {edited:?}");
        }
    }
}
