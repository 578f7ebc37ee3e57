//! Where one new load would make a partly redundant load fully redundant.
//!
//! A region grows back from the load, over blocks from whose top every path runs the load. The
//! new load goes on the one edge into that region on which the value is not known, so no path
//! runs more loads than before, and none runs a load that it would not have run.

use ir::{Block, Inst, Opcode};
use rustc_hash::FxHashSet;

use super::address::Address;
use super::availability::{Availability, Loads, Source};
use super::effects::always_continues;

/// The region is searched afresh for each block that it takes in.
const MOST_REGION_BLOCKS: usize = 32;

/// A load to add between two blocks.
pub struct Insertion {
    pub from: Block,
    pub to: Block,
    /// As it is computed at the end of `from`.
    pub address: Address,
    /// What holds the value on the other paths.
    pub sources: Vec<Source>,
}

impl Loads<'_> {
    /// For a load that is not fully available.
    pub fn insertion(&self, found: &Availability) -> Option<Insertion> {
        let block = self.function[found.load].block;
        let before_load = self.function[block].insts.iter().take_while(|&&inst| inst != found.load);
        if found.edges.is_empty() || !self.always_passes(before_load) {
            return None;
        }
        let mut region = FxHashSet::from_iter([0]);
        // Edges that lack the value, each with the block that it enters.
        let mut lacking: Vec<(usize, Block)> = Vec::new();
        let mut supplied = Vec::new();
        let mut best: Option<(usize, Block, usize)> = None;
        let mut newest = 0;
        loop {
            let stretch = &found.stretches[newest];
            for index in stretch.edges.clone() {
                let leads_to = found.edges[index].leads_to;
                match found.blocker_of(leads_to) {
                    Some(_) => lacking.push((index, stretch.block)),
                    None => supplied.extend(leads_to),
                }
            }
            if let [(edge, to)] = lacking[..]
                && supplied.len() > best.map_or(0, |(.., supplied)| supplied)
                && found.edges[edge].address.is_some()
                && self.has_room(found.edges[edge].from, to)
            {
                best = Some((edge, to, supplied.len()));
            }
            let mut candidates =
                lacking.iter().filter_map(|&(edge, _)| found.edges[edge].leads_to.ok());
            let next = candidates.find(|&stretch| self.can_join(found, stretch, &lacking));
            match next {
                Some(next) if region.len() < MOST_REGION_BLOCKS && region.insert(next) => {
                    newest = next
                }
                _ => break,
            }
            lacking.retain(|&(edge, _)| found.edges[edge].leads_to != Ok(newest));
        }
        let (edge, to, count) = best?;
        let edge = &found.edges[edge];
        let sources = found.sources_behind(supplied[..count].iter().copied());
        Some(Insertion { from: edge.from, to, address: edge.address.clone()?, sources })
    }

    /// Whether the walk got through `stretch`, and every way out of it enters the region.
    fn can_join(&self, found: &Availability, stretch: usize, lacking: &[(usize, Block)]) -> bool {
        let block = found.stretches[stretch].block;
        let enters = |&successor: &Block| {
            let mut edges = lacking.iter().filter(|(_, to)| *to == successor);
            edges.any(|&(edge, _)| found.edges[edge].leads_to == Ok(stretch))
        };
        !found.stretches[stretch].edges.is_empty()
            && self.cfg.successors(block).iter().all(enters)
            && self.always_passes(&self.function[block].insts)
    }

    fn always_passes<'i>(&self, insts: impl IntoIterator<Item = &'i Inst>) -> bool {
        insts.into_iter().all(|&inst| always_continues(self.module, self.function, inst))
    }

    /// Whether an instruction can go on the edge, which may have to be split.
    fn has_room(&self, from: Block, to: Block) -> bool {
        let function = self.function;
        let is_pad = function.first_non_phi(to).is_some_and(|inst| function[inst].opcode.is_pad());
        match function.terminator(from).map(|terminator| function[terminator].opcode) {
            Some(Opcode::Br | Opcode::Switch | Opcode::Invoke) => !is_pad,
            Some(Opcode::IndirectBr) => self.cfg.successors(from).iter().all(|&other| other == to),
            _ => false,
        }
    }
}
