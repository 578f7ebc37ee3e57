//! Malformed `phi`s.

pub(crate) mod conflicting_entries;
mod empty;
pub(crate) mod entries;
mod matching;
pub(crate) mod not_first;

use ir::Opcode;

use self::matching::Matcher;
use crate::{FunctionContext, Sink};

pub(crate) fn check(cx: &FunctionContext<'_>, sink: &mut Sink) {
    let function = cx.function;
    let mut matcher = None;
    for block in function.blocks() {
        let insts = function[block].insts.iter().copied();
        let mut last = None;
        for phi in insts.filter(|&inst| function[inst].opcode == Opcode::Phi) {
            last = Some(phi);
            if cx.has_ambiguous_blocks() {
                continue;
            }
            let matcher = matcher.get_or_insert_with(|| Matcher::new(cx));
            if let Some(mismatch) = matcher.compare(phi) {
                conflicting_entries::report(cx, phi, &mismatch, sink);
                entries::report(cx, phi, &mismatch, sink);
            } else {
                empty::check(cx, phi, sink);
            }
        }
        if let Some(last) = last {
            not_first::check(cx, block, last, sink);
        }
    }
}
