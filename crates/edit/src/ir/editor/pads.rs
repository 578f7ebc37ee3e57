//! Edges to a landing pad. Only a pad can be unwound to, and a pad cannot be branched to, so one
//! such edge cannot be split alone.
//!
//! ```text
//!  invoke    invoke             invoke            invoke
//!       \    /          =>      %a = landingpad   %b = landingpad
//!   %x = landingpad                      \         /
//!                                     %x = phi [%a], [%b]
//! ```

use analysis::{Cfg, Uses};
use ir::{Inst, Opcode, Type};

use super::{Editor, Place};

impl Editor {
    /// Gives each edge to `pad` a block with a copy of it, and says whether it could. A funclet's pad
    /// stays shared, and so does one whose `token` is used: no `phi` can merge those.
    ///
    /// `cfg` and `uses` may be older than other edits, if those left this pad and its edges alone.
    pub fn split_landing_pad(&mut self, pad: Inst, cfg: &Cfg, uses: &Uses) -> bool {
        let (shared, ty, result) = (self[pad].block, self[pad].ty, self.result(pad));
        let is_used = !uses.of(result).is_empty();
        if self[pad].opcode != Opcode::LandingPad || ty == Type::TOKEN && is_used {
            return false;
        }
        let mut entries = Vec::new();
        for &from in cfg.predecessors(shared) {
            let own = self.split_edge(from, shared, &self.derived_name(self[from].value, "unwind"));
            let copy = self.duplicate(pad, Place::End(own), &self.derived_name(result, "own"));
            entries.push((self.result(copy), own));
        }
        self.remove(pad);
        if is_used {
            let phi = self.insert_phi(shared, ty, "", &entries);
            self.move_result(result, phi);
        }
        true
    }
}
