//! Gives both destinations of an `invoke` that predecessor alone and no `phi`s, so that whatever
//! must follow the invoke can stand at their top.

use analysis::{Cfg, Uses};
use edit::ir::Editor;
use ir::Inst;
use rustc_hash::FxHashMap;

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
                    folded.insert(editor.result(phi), editor.entries(phi)[0].0);
                    editor.remove(phi);
                }
            } else if let Some(pad) = pad {
                editor.split_landing_pad(pad, &cfg, &uses);
            } else if !is_split_already {
                editor.split_edge(from, to, &editor.derived_name(editor[from].value, "normal"));
            }
        }
    }
    editor.replace_uses(&folded);
}
