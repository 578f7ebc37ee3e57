//! Damages a module, and tries every fix that is then offered.

use std::collections::BTreeMap;

use db::Document;
use edit::Edit;
use fastrand::Rng;
use parser::TokenKind;
use phiscope_diagnostics::{Diagnostic, check};

/// Each takes two checks of the whole module.
const MOST_FIXES: usize = 12;

/// `text` with comments at the ends of some lines, and in the middle of some statements.
pub(crate) fn with_comments(text: &str, rng: &mut Rng) -> String {
    let (mut commented, mut copied) = (String::new(), 0);
    for token in parser::tokens(text).filter(|token| token.kind != TokenKind::Comment) {
        let end = token.span.end as usize;
        let ends_line = text[end..].starts_with(['\r', '\n']);
        if ends_line && rng.bool() || token.kind == TokenKind::Comma && rng.u8(..8) == 0 {
            let line_break = if ends_line { "" } else { "\n     " };
            commented += &format!("{} ; note {end}{line_break}", &text[copied..end]);
            copied = end;
        }
    }
    commented + &text[copied..]
}

/// `text` after one mistake of a kind that people and passes make.
pub(crate) fn damaged(text: &str, rng: &mut Rng) -> String {
    let is_code = |line: &str| !matches!(line.trim_start().chars().next(), None | Some(';' | '!'));
    let mut lines: Vec<String> = text.split('\n').map(String::from).collect();
    let wanted = rng.choice([" phi ", "label ", "@", "%", "%", ""]).unwrap_or_default();
    let fitting = |wanted| {
        Vec::from_iter(
            (1..lines.len()).filter(|&at| is_code(&lines[at]) && lines[at].contains(wanted)),
        )
    };
    let Some(at) = rng.choice(fitting(wanted)).or_else(|| rng.choice(fitting(""))) else {
        return text.to_owned();
    };
    let line = lines[at].clone();
    let tokens = parser::tokens(&line).filter(|token| token.kind != TokenKind::Comment);
    let tokens: Vec<_> = tokens.map(|token| token.span.range()).collect();
    let names: Vec<_> =
        tokens.iter().filter(|it| line[it.start..].starts_with(['%', '@'])).collect();
    let (token, name) = (rng.choice(tokens.clone()).unwrap_or(0..0), rng.choice(names).cloned());
    match (rng.u8(..10), name) {
        (0, _) => drop(lines.remove(at)),
        (1, _) => lines.swap(at, at - 1),
        (2, _) => lines.insert(at, line),
        (3, _) => lines[at] = line.replacen("i32", "i64", 1),
        (4 | 5, Some(name)) => {
            let near = &lines[at.saturating_sub(12)..lines.len().min(at + 12)];
            let words = near.iter().flat_map(|line| line.split([' ', ',', '(', ')', ']']));
            let others: Vec<_> = words.filter(|word| word.starts_with('%')).collect();
            let other = rng.choice(others).unwrap_or("%other").to_owned();
            lines[at].replace_range(name, &other);
        }
        (6..=8, Some(name)) => {
            let letter = line[name.clone()].chars().next_back().unwrap_or('x');
            lines[at].insert(name.end, letter);
        }
        _ => lines[at].replace_range(token, ""),
    }
    lines.join("\n")
}

pub(crate) struct Trial {
    pub(crate) code: &'static str,
    pub(crate) title: String,
    pub(crate) outcome: Outcome,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Sound,
    /// It gave no edits when asked, so no editor shows it.
    Withheld,
    /// It mends a syntax error, behind which an error of another kind then shows.
    Uncovers,
    LosesComment(String),
    AddsError(String),
}

pub(crate) fn try_fixes(text: &str) -> Vec<Trial> {
    let document = Document::new(text.to_owned());
    let before = check(&document);
    let fixes = before.iter().flat_map(|it| it.fixes.iter().map(move |fix| (it.code, fix)));
    let trials = fixes.take(MOST_FIXES).map(|(code, fix)| {
        let fixed = fix.edits(&document).map(|edits| Edit::apply(text, &edits));
        let outcome = fixed.map_or(Outcome::Withheld, |fixed| judge(text, &before, code, fixed));
        Trial { code, title: fix.title.clone(), outcome }
    });
    trials.collect()
}

fn judge(text: &str, before: &[Diagnostic], code: &str, fixed: String) -> Outcome {
    let (old, new) = (comments(text), comments(&fixed));
    // These two rules have fixes that rewrite a CHECK line, which must then still be there.
    let is_rewritten = ["dead-check", "spill-order"].contains(&code)
        && old.values().sum::<usize>() == new.values().sum::<usize>();
    if let Some((lost, _)) = old.into_iter().find(|(it, count)| new.get(it) < Some(count))
        && !is_rewritten
    {
        return Outcome::LosesComment(lost);
    }
    let after = check(&Document::new(fixed));
    let errors =
        |all: &[Diagnostic], code| all.iter().filter(|it| it.is_error() && it.code == code).count();
    let added = after.iter().find(|it| errors(&after, it.code) > errors(before, it.code));
    match added {
        None => Outcome::Sound,
        Some(_) if code == "syntax" && errors(&after, "syntax") < errors(before, "syntax") => {
            Outcome::Uncovers
        }
        Some(error) => Outcome::AddsError(format!("{}: {}", error.code, error.message)),
    }
}

/// Without LLVM's notes on blocks, which follow the blocks when those change.
fn comments(text: &str) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    for token in parser::tokens(text).filter(|token| token.kind == TokenKind::Comment) {
        let comment = text[token.span].trim_end();
        if !comment.starts_with("; preds = ") && !comment.starts_with("; <label>") {
            *counts.entry(comment.to_owned()).or_default() += 1;
        }
    }
    counts
}
