//! Arranges regions into loops, so that the inside of each loop is an acyclic graph.
//!
//! A natural loop stays a loop. What is left of a strongly connected component becomes one loop
//! with a new header, its hub, which picks the block to go on with. Making no further loops inside
//! it keeps the number of guards linear.

use analysis::{Cfg, Dominators, Loops, Region};
use ir::{Block, EntityRef, Function, SecondaryMap, Value};

/// Units are numbered like blocks, so that the analyses of blocks apply to them.
pub(super) type Unit = Block;

pub(super) struct Nest {
    pub(super) units: Vec<UnitKind>,
    pub(super) ports: Vec<Port>,
    /// Edges between the units of one loop, and from each loop to the unit that starts it.
    pub(super) graph: Cfg,
}

pub(super) enum UnitKind {
    Region {
        entry: Block,
        ports: Vec<usize>,
    },
    Loop {
        start: Unit,
        /// Its only exit, if every iteration gets there. It then needs no latch.
        exit: Option<usize>,
    },
    Hub,
}

/// The edges from a region to one block.
pub(super) struct Port {
    pub(super) from: Vec<Block>,
    pub(super) to: Block,
    /// The condition and the outcome that lead here, unless nothing else leaves the region.
    pub(super) condition: Option<(Value, bool)>,
    pub(super) target: Target,
    /// If the target is a loop with a hub: the hub, and the unit that it must pick.
    pub(super) pick: Option<(Unit, Unit)>,
}

/// What control is heading for while it passes through flow blocks.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Target {
    Enter(Unit),
    Repeat(Unit),
}

impl Nest {
    pub(super) fn new(function: &Function, regions: Vec<Region>) -> Self {
        let mut unit_of: SecondaryMap<Block, usize> = SecondaryMap::new();
        regions.iter().enumerate().for_each(|(index, region)| unit_of[region.entry] = index);
        let (mut units, mut ports, mut edges) = (Vec::new(), Vec::new(), Vec::new());
        for Region { entry, exits } in regions {
            let (first, branches) = (ports.len(), exits.len() > 1);
            for exit in exits {
                let condition =
                    function.terminator(exit.from[0]).filter(|_| branches).and_then(|last| {
                        let branch = function.as_branch(last)?;
                        Some((branch.condition()?.value, branch.target(true) == Some(exit.to)))
                    });
                let to = Unit::new(unit_of[exit.to]);
                edges.push((Unit::new(units.len()), to));
                let target = Target::Enter(to);
                ports.push(Port { from: exit.from, to: exit.to, condition, target, pick: None });
            }
            units.push(UnitKind::Region { entry, ports: (first..ports.len()).collect() });
        }
        let graph = Cfg::from_edges(units.len(), Some(Unit::new(0)), &edges);
        let mut nest = Self { units, ports, graph };
        let links = nest.add_natural_loops(&edges);
        nest.add_hubs(links);
        nest
    }

    /// `edges` has one for each port. Gives the edges that are left, each with its port.
    fn add_natural_loops(&mut self, edges: &[(Unit, Unit)]) -> Vec<Link> {
        let dominators = Dominators::compute(&self.graph);
        let loops = Loops::compute(&self.graph, &dominators);
        let first = self.units.len();
        let unit_of = |id: analysis::Loop| Unit::new(first + id.index());
        let mut exits = vec![(0, 0); loops.iter().count()];
        let mut links = Vec::new();
        for (port, &(from, to)) in edges.iter().enumerate() {
            let (mut source, mut around) = (from, loops.innermost(from));
            while let Some(left) = around.filter(|&id| !loops.contains(id, to)) {
                exits[left.index()] = (exits[left.index()].0 + 1, port);
                (source, around) = (unit_of(left), loops.parent(left));
            }
            let headed = loops.innermost(to).filter(|&id| loops.header(id) == to);
            let destination = headed.map_or(to, unit_of);
            self.ports[port].target = if headed.is_some() && headed == around {
                Target::Repeat(destination)
            } else {
                links.push(Link { source, destination, port: Some(port) });
                Target::Enter(destination)
            };
        }
        for id in loops.iter() {
            let (start, (count, port)) = (loops.header(id), exits[id.index()]);
            let is_always_reached = |&port: &usize| {
                let from = edges[port].0;
                loops.innermost(from) == Some(id)
                    && loops.latches(&self.graph, id).all(|latch| dominators.dominates(from, latch))
            };
            let exit = (count == 1).then_some(port).filter(is_always_reached);
            links.push(Link { source: unit_of(id), destination: start, port: None });
            self.units.push(UnitKind::Loop { start, exit });
        }
        links
    }

    fn add_hubs(&mut self, links: Vec<Link>) {
        let edges: Vec<_> = links.iter().map(|link| (link.source, link.destination)).collect();
        let graph = Cfg::from_edges(self.units.len(), Some(Unit::new(0)), &edges);
        let component = graph.components();
        let mut edges = Vec::new();
        // By a component's first unit: its loop and its hub.
        let mut cycles: SecondaryMap<Unit, Option<(Unit, Unit)>> = SecondaryMap::new();
        for &unit in graph.reverse_postorder() {
            if let Some(first) = component[unit].filter(|&it| it != unit && cycles[it].is_none()) {
                let [cycle, hub] = [0, 1].map(|offset| Unit::new(self.units.len() + offset));
                self.units.extend([UnitKind::Loop { start: hub, exit: None }, UnitKind::Hub]);
                cycles[first] = Some((cycle, hub));
                edges.push((cycle, hub));
            }
        }
        let cycle_of = |unit: Unit| component[unit].and_then(|first| cycles[first]);
        // An exit inside a cycle is no longer on the way of every iteration.
        let mut is_in_cycle = vec![false; self.ports.len()];
        for &unit in graph.reverse_postorder().iter().filter(|&&unit| cycle_of(unit).is_some()) {
            if let UnitKind::Region { ports, .. } = &self.units[unit.index()] {
                ports.iter().for_each(|&port| is_in_cycle[port] = true);
            }
        }
        for unit in &mut self.units {
            if let UnitKind::Loop { exit, .. } = unit {
                exit.take_if(|port| is_in_cycle[*port]);
            }
        }
        for Link { source, destination, port } in links {
            let is_inside = component[source] == component[destination];
            let outermost = cycle_of(source).map_or(source, |(cycle, _)| cycle);
            match (port, cycle_of(destination)) {
                (None, _) => edges.push((source, destination)),
                (Some(_), None) => edges.push((outermost, destination)),
                _ if is_inside && graph.order(source) < graph.order(destination) => {
                    edges.push((source, destination));
                }
                (Some(port), Some((cycle, hub))) => {
                    edges.extend((!is_inside).then_some((outermost, cycle)));
                    edges.push((hub, destination));
                    let port = &mut self.ports[port];
                    port.pick = Some((hub, destination));
                    port.target =
                        if is_inside { Target::Repeat(cycle) } else { Target::Enter(cycle) };
                }
            }
        }
        self.graph = Cfg::from_edges(self.units.len(), Some(Unit::new(0)), &edges);
    }
}

/// An edge between two units of one loop, or from a loop to its start.
struct Link {
    source: Unit,
    destination: Unit,
    port: Option<usize>,
}
