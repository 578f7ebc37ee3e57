//! Finds the items of a long text on all cores.

use parser::{ItemStart, Split};
use rayon::prelude::*;

const PIECE_BYTES: usize = 1 << 20;

/// What [`parser::split`] gives.
pub(crate) fn split(text: &str) -> Split {
    split_in_pieces(text, PIECE_BYTES)
}

fn split_in_pieces(text: &str, piece_bytes: usize) -> Split {
    if text.len() <= piece_bytes {
        return parser::split(text);
    }
    let next_cut = |&cut: &usize| {
        let from = cut + piece_bytes;
        let newlines = memchr::memchr_iter(b'\n', text.as_bytes().get(from..)?);
        newlines.map(|at| from + at + 1).find(|&line| parser::starts_item(&text[line..]))
    };
    let cuts: Vec<_> = std::iter::successors(Some(0), next_cut).chain([text.len()]).collect();
    let pieces: Vec<_> = cuts.par_windows(2).map(|it| parser::split(&text[it[0]..it[1]])).collect();
    // A cut may then have fallen inside a comment.
    if pieces.iter().any(|piece| piece.open_comment.is_some()) {
        return parser::split(text);
    }
    let mut starts = Vec::with_capacity(pieces.iter().map(|piece| piece.starts.len()).sum());
    for (piece, cut) in pieces.into_iter().zip(cuts) {
        let shifted = |it: ItemStart| ItemStart { offset: it.offset + cut as u32, ..it };
        starts.extend(piece.starts.into_iter().map(shifted));
    }
    Split { starts, open_comment: None }
}

#[test]
fn pieces_give_the_same_items() {
    let plain =
        "; é\n@a = global i8 0 @b = global i8 1\ndefine void @f() {\n ret void\n}\n!0 = !{}";
    for text in [plain.to_owned(), format!("{plain}/*\n{plain}\n*/\n{plain}")] {
        for piece_bytes in 1..text.len() {
            assert_eq!(split_in_pieces(&text, piece_bytes).starts, parser::split(&text).starts);
        }
    }
}
