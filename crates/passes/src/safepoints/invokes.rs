//! Gives both destinations of an `invoke` that predecessor alone and no `phi`s, so that whatever
//! must follow the invoke can stand at their top.

use analysis::{Cfg, Uses};
use ir::{Block, Inst, Opcode, Type};
use rustc_hash::FxHashMap;

use crate::edit::{Editor, Place};

/// A funclet stays shared, and so does a pad whose `token` is used: no `phi` can merge those.
pub(super) fn normalize(editor: &mut Editor, invokes: &[Inst]) {
    let (cfg, uses) = (Cfg::compute(editor), Uses::compute(editor));
    let mut folded = FxHashMap::default();
    for &invoke in invokes {
        let from = editor[invoke].block;
        for &to in cfg.successors(from) {
            let pad = editor.first_non_phi(to).filter(|&pad| editor[pad].opcode.is_pad());
            let is_split_already = !editor.successors(from).any(|successor| successor == to);
            if let [_] = cfg.predecessors(to) {
                for phi in editor.phis(to).collect::<Vec<_>>() {
                    folded.insert(editor.result(phi), editor.operand(phi, 0));
                    editor.remove(phi);
                }
            } else if let Some(pad) = pad {
                let is_used = !uses.of(editor.result(pad)).is_empty();
                if editor[pad].opcode == Opcode::LandingPad
                    && (editor[pad].ty != Type::TOKEN || !is_used)
                {
                    split_pad(editor, pad, cfg.predecessors(to), is_used);
                }
            } else if !is_split_already {
                editor.split_edge(from, to, &editor.derived_name(editor[from].value, "normal"));
            }
        }
    }
    editor.replace_uses(&folded);
}

/// Only a pad can be unwound to, and a pad cannot be branched to, so every edge gets its own.
fn split_pad(editor: &mut Editor, pad: Inst, predecessors: &[Block], is_used: bool) {
    let (shared, ty, result) = (editor[pad].block, editor[pad].ty, editor.result(pad));
    let mut entries = Vec::new();
    for &from in predecessors {
        let own =
            editor.split_edge(from, shared, &editor.derived_name(editor[from].value, "unwind"));
        let copy = editor.duplicate(pad, Place::End(own), &editor.derived_name(result, "own"));
        entries.push((editor.result(copy), own));
    }
    editor.remove(pad);
    if is_used {
        let phi = editor.insert_phi(shared, ty, "", &entries);
        super::hand_over_result(editor, result, phi);
    }
}
