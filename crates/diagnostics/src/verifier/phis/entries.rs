//! Entries without an edge, and edges without an entry. One of each is one mistake: a wrong label.

use ir::{Block, Inst, Span};

use super::empty;
use super::matching::Mismatch;
use crate::verifier::dominance;
use crate::{Edit, Fix, FunctionContext, Sink};

rule! {
    /// An edge into a block has no entry in one of its `phi`s. Entries count edges, not blocks: two
    /// cases of a `switch` that lead to one block need two. The fix repeats the entry that the
    /// predecessor has, or else adds a placeholder. LLVM 15 and earlier also reject a `phi` without
    /// entries in a block without predecessors.
    ///
    /// ```llvm
    /// define i16 @pick(i8 %k) {
    /// top:
    ///   switch i8 %k, label %join [ i8 3, label %join ]
    /// join:
    ///   %r = phi i16 [ 11, %top ]
    ///   ret i16 %r
    /// }
    /// ```
    pub(crate) const MISSING = error("phi-missing-entry");

    /// An entry of a `phi` has no edge, typically because a pass split the predecessor or removed
    /// its branch. The fix retargets the entry to the predecessor that lacks one, or removes it.
    /// Unless the target is LLVM 16 or later, the `phi` goes with its last entry.
    ///
    /// ```llvm
    /// define i32 @split(i32 %n) {
    /// top:
    ///   br label %tail
    /// tail:
    ///   br label %join
    /// join:
    ///   %r = phi i32 [ %n, %top ]
    ///   ret i32 %r
    /// }
    /// ```
    pub(crate) const STALE = error("phi-stale-entry");
}

/// How far to look for the predecessor that suits a stale entry best.
const MOST_CANDIDATES: usize = 64;
/// More stale entries in one `phi` are one diagnostic, as each would show the same long line.
const MOST_REPORTED: usize = 16;
const MOST_NAMED: usize = 4;

type Missing = (Block, u32, Option<usize>);

pub(super) fn report(cx: &FunctionContext<'_>, phi: Inst, mismatch: &Mismatch, sink: &mut Sink) {
    let (mut repeats, mut absent): (Vec<Missing>, Vec<Missing>) =
        mismatch.missing.iter().rev().partition(|(_, _, entry)| entry.is_some());
    let is_only_choice = mismatch.stale.len() == 1 && mismatch.missing.len() == 1;
    // Of two entries for one edge that differ, it is not known which is meant.
    let is_redundant = |index: usize, first: Option<usize>| {
        let value = |index| cx.function.incoming_at(phi, index).value.value;
        first.is_none_or(|first| value(first) == value(index))
    };
    let (singly, together) = match mismatch.stale.len() {
        count if count > MOST_REPORTED => (&[][..], &mismatch.stale[..]),
        _ => (&mismatch.stale[..], &[][..]),
    };
    if !together.is_empty() {
        let is_exact =
            mismatch.missing.is_empty() && together.iter().all(|it| is_redundant(it.0, it.1));
        let indices: Vec<_> = together.iter().map(|&(index, _)| index).collect();
        report_many_stale(cx, phi, &indices, is_exact, sink);
    }
    for &(index, first) in singly {
        let label = cx.function.incoming_at(phi, index).label;
        let Some(from) = cx.function.as_block(label.value) else { continue };
        let block = cx.function.block_name(cx.function[phi].block);
        let message = match first {
            None => format!("`{}` does not branch to `{block}`", cx.function.block_name(from)),
            Some(_) => {
                format!(
                    "`{}` has more entries here than edges to `{block}`",
                    cx.function.block_name(from)
                )
            }
        };
        let diagnostic = sink.report(STALE, label.span, message);
        if let Some(terminator) = cx.function.terminator(from) {
            diagnostic.related(
                cx.function[terminator].span,
                format!("`{}` ends here", cx.function.block_name(from)),
            );
        }
        // Splitting a block leaves its tail, which it dominates, as the predecessor.
        let is_tail = |it: &Missing| cx.dominators().dominates(from, it.0);
        let tail = absent.iter().rev().take(MOST_CANDIDATES).position(is_tail);
        let unlisted = match tail {
            Some(back) => Some(absent.remove(absent.len() - 1 - back)),
            None => absent.pop().or_else(|| repeats.pop()),
        };
        let Some(unlisted) = unlisted else {
            diagnostic.fix(remove_entries(cx, phi, &[index]).exact_if(is_redundant(index, first)));
            continue;
        };
        let name = cx.function.block_name(unlisted.0);
        diagnostic.message += &format!("; the edge from `{name}` has no entry");
        diagnostic.related(branch_span(cx, unlisted.0), format!("`{name}` branches here"));
        let mut fix = retarget(cx, phi, index, unlisted);
        fix.is_exact &= is_only_choice && first.is_none();
        diagnostic.fix(fix);
    }
    absent.append(&mut repeats);
    absent.sort_by_key(|missing| missing.0);
    if !absent.is_empty() {
        report_missing(cx, phi, &absent, sink);
    }
}

fn report_many_stale(
    cx: &FunctionContext<'_>,
    phi: Inst,
    stale: &[usize],
    is_exact: bool,
    sink: &mut Sink,
) {
    let label = cx.function.incoming_at(phi, stale[0]).label.span;
    let message = format!(
        "the entry for `{}` and {} more have no edge to `{}`",
        cx.text(label),
        stale.len() - 1,
        cx.function.block_name(cx.function[phi].block),
    );
    sink.report(STALE, label, message).fix(remove_entries(cx, phi, stale).exact_if(is_exact));
}

fn remove_entries(cx: &FunctionContext<'_>, phi: Inst, indices: &[usize]) -> Fix {
    let leaves_none = indices.len() == cx.function.incoming(phi).len();
    if leaves_none && !cx.module.dialect().is_at_least(empty::FIRST_RELEASE) {
        return empty::remove_phi(cx, phi);
    }
    let title = match indices.len() {
        1 => "Remove the entry".into(),
        count => format!("Remove the {count} entries"),
    };
    Fix::exact(title, removal(cx, phi, indices))
}

fn branch_span(cx: &FunctionContext<'_>, from: Block) -> Span {
    cx.function.terminator(from).map_or(cx.block_span(from), |it| cx.function[it].opcode_span)
}

/// From `[` to `]`.
fn entry_span(cx: &FunctionContext<'_>, phi: Inst, index: usize) -> Span {
    let end = cx.function.incoming_at(phi, index).label.span.end;
    let mut after = parser::tokens(&cx.item.text[end as usize..]);
    let close = after.find(|token| token.kind == parser::TokenKind::RightBracket);
    Span::new(
        cx.function.incoming_at(phi, index).value.start,
        end + close.map_or(0, |token| token.span.end),
    )
}

/// Takes out the entries at `indices`, which rise, each run of them with one comma.
fn removal(cx: &FunctionContext<'_>, phi: Inst, indices: &[usize]) -> Vec<Edit> {
    let (count, entry) = (cx.function.incoming(phi).len(), |index| entry_span(cx, phi, index));
    let runs = indices.chunk_by(|a, b| a + 1 == *b).map(|run| match (run[0], run[run.len() - 1]) {
        (first @ 1.., last) => Span::new(entry(first - 1).end, entry(last).end),
        (0, last) if last + 1 < count => Span::new(entry(0).start, entry(last + 1).start),
        (_, last) => entry(0).cover(entry(last)),
    });
    runs.map(|span| Edit::new(span, "")).collect()
}

fn retarget(cx: &FunctionContext<'_>, phi: Inst, index: usize, unlisted: Missing) -> Fix {
    let (function, (from, edges, known)) = (cx.function, unlisted);
    let own = function.incoming_at(phi, index).value;
    let is_available = function
        .as_inst(own.value)
        .is_none_or(|inst| dominance::reaches_edge(cx, inst, from, function[phi].block));
    let value = match known {
        Some(known) => cx.text(function.incoming_at(phi, known).value.span),
        None if is_available => cx.text(own.span),
        None => cx.module.dialect().undefined_keyword(),
    };
    let name = cx.function.block_name(from);
    let mut edits = vec![
        Edit::new(own.span, value),
        Edit::new(function.incoming_at(phi, index).label.span, &name),
        Edit::new(Span::empty(entry_span(cx, phi, index).end), entries(value, &name, edges - 1)),
    ];
    edits.retain(|edit| cx.text(edit.span) != edit.text);
    if value == cx.text(own.span) {
        Fix::exact(format!("Retarget the entry to `{name}`"), edits)
    } else {
        Fix::guess(format!("Retarget the entry to `{name}`, with `{value}`"), edits)
    }
}

fn entries(value: &str, from: &str, count: u32) -> String {
    format!(", [ {value}, {from} ]").repeat(count as usize)
}

fn report_missing(cx: &FunctionContext<'_>, phi: Inst, missing: &[Missing], sink: &mut Sink) {
    let function = cx.function;
    let describe =
        |&(from, edges, known): &Missing| match (cx.function.block_name(from), edges, known) {
            (name, 1, None) => format!("the edge from `{name}`"),
            (name, _, None) => format!("the {edges} edges from `{name}`"),
            (name, 1, Some(_)) => format!("one more edge from `{name}`"),
            (name, _, Some(_)) => format!("{edges} more edges from `{name}`"),
        };
    let mut named: Vec<_> = missing.iter().take(MOST_NAMED).map(describe).collect();
    if missing.len() > MOST_NAMED {
        named.push(format!("those from {} other blocks", missing.len() - MOST_NAMED));
    }
    let span = Span::new(function[phi].span.start, function[phi].opcode_span.end);
    let diagnostic = sink.report(
        MISSING,
        span,
        format!("this `phi` has no entry for {}", named.join(", nor for ")),
    );
    let mut added = String::new();
    for &(from, edges, known) in missing {
        let name = cx.function.block_name(from);
        diagnostic.related(branch_span(cx, from), format!("`{name}` branches here"));
        let known = known.map(|index| cx.text(function.incoming_at(phi, index).value.span));
        added += &entries(known.unwrap_or(cx.module.dialect().undefined_keyword()), &name, edges);
    }
    let edit = match function.incoming(phi).len() {
        0 => Edit::new(Span::empty(function[phi].type_span.end), &added[1..]),
        count => Edit::new(Span::empty(entry_span(cx, phi, count - 1).end), added),
    };
    diagnostic.fix(if missing.iter().all(|(_, _, known)| known.is_some()) {
        Fix::exact("Repeat the entry for each edge", vec![edit])
    } else {
        Fix::guess(
            format!("Add the entry, with `{}`", cx.module.dialect().undefined_keyword()),
            vec![edit],
        )
    });
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::{check, check_fix};

    #[test]
    fn entries_count_edges() {
        let text = r"
define i16 @f(i8 %k) {
top:
  switch i8 %k, label %side [ i8 3, label %join
                              i8 9, label %join ]
side:
  br label %join
join:
  %once = phi i16 [ 1, %top ], [ 2, %side ]
; ^^^^^^^^^^^ error: this `phi` has no entry for one more edge from `%top`
  %none = phi i16 [ 1, %top ], [ 1, %top ]
; ^^^^^^^^^^^ error: this `phi` has no entry for the edge from `%side`
  %extra = phi i16 [ 2, %side ], [ 1, %top ], [ 1, %top ], [ 2, %side ]
  ;                                                             ^^^^^ error: `%side` has more entries here than edges to `%join`
  ret i16 %once
}";
        check(text);
        check_fix(
            text,
            expect![[r#"
                Repeat the entry for each edge
                |  %once = phi i16 [ 1, %top ], [ 2, %side ], [ 1, %top ]
                Add the entry, with `undef` (a guess)
                |  %none = phi i16 [ 1, %top ], [ 1, %top ], [ undef, %side ]
                Remove the entry
                |  %extra = phi i16 [ 2, %side ], [ 1, %top ], [ 1, %top ]
            "#]],
        );
    }

    #[test]
    fn a_wrong_label_is_one_error() {
        let text = r"
define i32 @f(i1 %c) {
top:
  br i1 %c, label %side, label %join
side:
  %x = add i32 1, 1
  br label %tail
tail:
  br label %join
join:
  %moved = phi i32 [ 0, %top ], [ %x, %side ]
  ;                                   ^^^^^ error: `%side` does not branch to `%join`; the edge from `%tail` has no entry
  %unavailable = phi i32 [ %x, %side ], [ 0, %tail ]
  ;                            ^^^^^ error: `%side` does not branch to `%join`; the edge from `%top` has no entry
  %left = phi i32 [ 5, %side ], ; was the short cut
  ;                    ^^^^^ error: `%side` does not branch to `%join`
                  [ 0, %top ], [ 1, %tail ]
  ret i32 %moved
}";
        check(text);
        check_fix(
            text,
            expect![[r#"
                Retarget the entry to `%tail`
                |  %moved = phi i32 [ 0, %top ], [ %x, %tail ]
                Retarget the entry to `%top`, with `undef` (a guess)
                |  %unavailable = phi i32 [ undef, %top ], [ 0, %tail ]
                Remove the entry
                |  %left = phi i32 ; was the short cut
            "#]],
        );
    }

    #[test]
    fn a_comment_inside_a_removed_entry_stays() {
        check_fix(
            r"
define i32 @f() {
top:
  br label %join
side:
  ret i32 0
join:
  %r = phi i32 [ 1, %top ],
               [ 42, ; the answer
                 %side ]
  ret i32 %r
}",
            expect![[r#"
                Remove the entry
                |  %r = phi i32 [ 1, %top ]
                |               ; the answer
            "#]],
        );
    }

    #[test]
    fn many_stale_entries_are_one_error() {
        let stale = ", [ 2, %side ]".repeat(100);
        let text = format!(
            "define i8 @f() {{\ntop:\n  br label %join\nside:\n  ret i8 0\njoin:\n  \
             %r = phi i8 [ 0, %side ], [ 1, %top ]{stale}\n  ret i8 %r\n}}"
        );
        check_fix(
            &text,
            expect![[r#"
            Remove the 101 entries
            |  %r = phi i8 [ 1, %top ]
        "#]],
        );
    }

    #[test]
    fn a_misspelt_label_has_no_knock_ons() {
        check(
            r"
define i32 @f(i1 %c) {
entry:
  br i1 %c, label %side, label %jion
  ;                            ^^^^^ error: the block `%jion` is not defined; did you mean `%join`?
side:
  br label %join
join:
  %v = phi i32 [ 0, %entry ], [ 1, %sied ]
  ;                                ^^^^^ error: the block `%sied` is not defined; did you mean `%side`?
  ret i32 %v
}",
        );
    }
}
