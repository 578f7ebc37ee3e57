//! Differences between sequences, and between texts.

use std::fmt::Write;
use std::hash::Hash;

use edit::{Edit, FileEdit};
use imara_diff::{Algorithm, Diff, Hunk, InternedInput, Interner, Token};
use ir::FileSpan;

/// The indices at which the two sequences have the same element, rising on both sides.
pub(crate) fn common<T: Hash + Eq>(
    before: impl Iterator<Item = T>,
    after: impl Iterator<Item = T>,
) -> Vec<(usize, usize)> {
    let mut input =
        InternedInput { before: Vec::new(), after: Vec::new(), interner: Interner::new(0) };
    input.update_before(before);
    input.update_after(after);
    let diff = Diff::compute(Algorithm::Histogram, &input);
    let kept_before = (0..input.before.len()).filter(|&index| !diff.is_removed(index as u32));
    let kept_after = (0..input.after.len()).filter(|&index| !diff.is_added(index as u32));
    kept_before.zip(kept_after).collect()
}

/// The edits, each of whole lines, that turn `before`, which starts at `offset`, into `after`.
pub(crate) fn line_edits(before: &str, after: &str, offset: u32) -> Vec<FileEdit> {
    let input = InternedInput::new(before, after);
    let starts = |text: &str| -> Vec<usize> {
        let ends = memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1);
        [0].into_iter().chain(ends).chain([text.len()]).collect()
    };
    let (old, new) = (starts(before), starts(after));
    let edit = |hunk: Hunk| Edit {
        span: FileSpan::from(old[hunk.before.start as usize]..old[hunk.before.end as usize])
            .shifted(offset),
        text: after[new[hunk.after.start as usize]..new[hunk.after.end as usize]].into(),
    };
    Diff::compute(Algorithm::Histogram, &input).hunks().map(edit).collect()
}

/// The hunks of a unified diff, as `patch` reads them. Empty for equal texts.
pub fn unified_diff(before: &str, after: &str) -> String {
    const CONTEXT: u32 = 3;
    let input = InternedInput::new(before, after);
    let mut diff = Diff::compute(Algorithm::Histogram, &input);
    diff.postprocess_lines(&input);
    let hunks: Vec<_> = diff.hunks().collect();

    let mut text = String::new();
    let push = |text: &mut String, sign: char, lines: &[Token]| {
        for line in lines.iter().map(|&line| input.interner[line]) {
            let ending = if line.ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" };
            _ = write!(text, "{sign}{line}{ending}");
        }
    };
    for group in hunks.chunk_by(|a, b| b.before.start - a.before.end <= 2 * CONTEXT) {
        let (first, last) = (&group[0], &group[group.len() - 1]);
        let above = first.before.start.min(CONTEXT);
        let below = (input.before.len() as u32 - last.before.end).min(CONTEXT);
        let range = |start: u32, end: u32| {
            let length = end + below - (start - above);
            format!("{},{length}", start - above + u32::from(length > 0))
        };
        let (old, new) =
            (range(first.before.start, last.before.end), range(first.after.start, last.after.end));
        _ = writeln!(text, "@@ -{old} +{new} @@");
        let mut shown = (first.before.start - above) as usize;
        for Hunk { before, after } in group {
            push(&mut text, ' ', &input.before[shown..before.start as usize]);
            push(&mut text, '-', &input.before[before.start as usize..before.end as usize]);
            push(&mut text, '+', &input.after[after.start as usize..after.end as usize]);
            shown = before.end as usize;
        }
        push(&mut text, ' ', &input.before[shown..shown + below as usize]);
    }
    text
}

#[test]
fn hunks_have_context_and_mark_a_missing_line_end() {
    let diff = unified_diff("a\n1\n2\n3\n4\n5\n6\n7\nz", "1\n2\n3\n4\n5\n6\n7\ny\n");
    let last = "@@ -6,4 +5,4 @@\n 5\n 6\n 7\n-z\n\\ No newline at end of file\n+y\n";
    assert_eq!(diff, format!("@@ -1,4 +1,3 @@\n-a\n 1\n 2\n 3\n{last}"));
}
