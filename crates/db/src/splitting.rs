//! Finds and declares the items of a long text on all cores.

use std::sync::Arc;

use ir::Module;
use rayon::prelude::*;

use crate::unit::Unit;

const PIECE_BYTES: usize = 1 << 20;

/// The units that make up `text`.
pub(crate) fn units(text: &str, module: &Module) -> Vec<Arc<Unit>> {
    units_in_pieces(text, module, PIECE_BYTES)
}

/// Each piece is declared as soon as it is split, while it is still in the processor's cache.
fn units_in_pieces(text: &str, module: &Module, piece_bytes: usize) -> Vec<Arc<Unit>> {
    let units_of = |text| Unit::all_of(text, &parser::split(text), module);
    if text.len() <= piece_bytes {
        return units_of(text);
    }
    let next_cut = |&cut: &usize| {
        let from = cut + piece_bytes;
        let newlines = memchr::memchr_iter(b'\n', text.as_bytes().get(from..)?);
        newlines.map(|at| from + at + 1).find(|&line| parser::starts_item(&text[line..]))
    };
    let cuts: Vec<_> = std::iter::successors(Some(0), next_cut).chain([text.len()]).collect();
    let pieces = cuts.par_windows(2).with_max_len(1);
    let units: Vec<_> = pieces.flat_map_iter(|cut| units_of(&text[cut[0]..cut[1]])).collect();
    // A cut may then have fallen inside a comment.
    if units.iter().any(|unit| unit.has_open_comment) { units_of(text) } else { units }
}

#[test]
fn pieces_give_the_same_items() {
    let plain =
        "; é\n@a = global i8 0 @b = global i8 1\ndefine void @f() {\n ret void\n}\n!0 = !{}";
    let lengths = |text: &str, piece_bytes| -> Vec<u32> {
        let units = units_in_pieces(text, &Module::default(), piece_bytes);
        let items = units.iter().flat_map(|it| (0..it.starts.len()).map(|at| it.item_span(at)));
        items.map(|span| span.len()).collect()
    };
    for text in [plain.to_owned(), format!("{plain}/*\n{plain}\n*/\n{plain}")] {
        for piece_bytes in 1..text.len() {
            assert_eq!(lengths(&text, piece_bytes), lengths(&text, text.len()));
        }
    }
}
