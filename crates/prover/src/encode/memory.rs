//! Memory as a history of writes. A byte is read by going back through it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::objects::{BASIS_BITS, OBJECT_BITS};
use super::{Kind, Lane, Lanes, MAX_TERMS, Objects, Origin, UNINITIALIZED, rename};
use crate::Unknown;
use crate::term::{Choice, Graph, Op, Term};

/// The uninterpreted functions for a byte on entry, by object and address, and for one that a callee
/// wrote, by object, address and event. From the low end, it has 8 bits, a poison bit and provenance.
pub(crate) const INITIAL_BYTE: &str = "initial byte";
pub(crate) const WRITTEN_BYTE: &str = "written byte";

/// A larger constant is read at known offsets only.
const MAX_TABLE: usize = 1024;
const VERSION_BITS: u32 = 32;

/// A state of memory. Equal histories are one state, in both functions.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Memory(u32);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Place<'g> {
    pub(crate) object: Term<'g>,
    pub(crate) address: Term<'g>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Change<'g> {
    Store(Place<'g>, Lanes<'g>),
    /// So many bytes become this one, or else uninitialised.
    Fill(Place<'g>, Term<'g>, Option<Lane<'g>>),
    Copy {
        to: Place<'g>,
        size: Term<'g>,
        from: Place<'g>,
    },
    /// A callee may have written these objects, and if `is_any` all others that it can know of.
    Clobber {
        event: Term<'g>,
        objects: Vec<Term<'g>>,
        is_any: bool,
        escaped: Vec<Term<'g>>,
    },
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Node<'g> {
    Initial,
    Changed(Memory, Change<'g>),
    Select(Term<'g>, Memory, Memory),
}

pub(crate) struct Memories<'g> {
    graph: &'g Graph,
    /// Each with a term that is equal for states in which all outside objects are.
    nodes: Vec<(Node<'g>, Term<'g>)>,
    known: FxHashMap<Node<'g>, Memory>,
    changes: FxHashMap<Change<'g>, u32>,
    bytes: FxHashMap<(Memory, Place<'g>), Lane<'g>>,
}

/// A byte, or the earlier one that must be read first.
type Step<'g> = Result<Lane<'g>, (Memory, Place<'g>)>;

impl Memory {
    pub(super) const INITIAL: Self = Self(0);
}

impl<'g> Place<'g> {
    pub(crate) fn plus(self, bytes: u64) -> Self {
        Self { address: self.address.plus(bytes), ..self }
    }
}

impl<'g> Memories<'g> {
    pub(super) fn new(graph: &'g Graph) -> Self {
        let nodes = vec![(Node::Initial, graph.zero(VERSION_BITS))];
        Self {
            graph,
            nodes,
            known: FxHashMap::default(),
            changes: FxHashMap::default(),
            bytes: FxHashMap::default(),
        }
    }

    fn add(&mut self, node: Node<'g>, version: Term<'g>) -> Memory {
        *self.known.entry(node).or_insert_with_key(|node| {
            self.nodes.push((node.clone(), version));
            Memory(self.nodes.len() as u32 - 1)
        })
    }

    pub(super) fn select(&mut self, condition: Term<'g>, yes: Memory, no: Memory) -> Memory {
        let version = condition.select(self.version(yes, false), self.version(no, false));
        if yes == no { yes } else { self.add(Node::Select(condition, yes, no), version) }
    }

    pub(super) fn change(
        &mut self,
        memory: Memory,
        change: Change<'g>,
        objects: &Objects<'g>,
    ) -> Memory {
        let mut version = self.version(memory, false);
        let is_own = match &change {
            Change::Store(to, _) | Change::Fill(to, ..) | Change::Copy { to, .. } => {
                objects.own_index(to.object).is_some()
            }
            Change::Clobber { .. } => false,
        };
        if let Change::Copy { .. } = change {
            // What is copied may be the function's own.
            version = if is_own { version } else { self.version(memory, true) };
        }
        if !is_own {
            let next = self.changes.len() as u32;
            let number = *self.changes.entry(change.clone()).or_insert(next);
            version = self.graph.make(Op::Apply("version", number), VERSION_BITS, &[version]);
        }
        self.add(Node::Changed(memory, change), version)
    }

    /// Stands for the contents of memory, where that is an argument of an uninterpreted function.
    pub(super) fn version(&self, memory: Memory, with_own_objects: bool) -> Term<'g> {
        match with_own_objects {
            true => self.graph.constant(VERSION_BITS, memory.0),
            false => self.nodes[memory.0 as usize].1,
        }
    }

    /// Where either history stores: each with whether its address is a variable that stands for all.
    pub(crate) fn footprint(
        &self,
        memories: [Memory; 2],
        probe: Term<'g>,
    ) -> Vec<(Place<'g>, bool)> {
        let (mut pending, mut seen) = (memories.to_vec(), FxHashSet::default());
        let (mut places, mut listed) = (Vec::new(), FxHashSet::default());
        while let Some(memory) = pending.pop() {
            match &self.nodes[memory.0 as usize].0 {
                _ if !seen.insert(memory) => {}
                Node::Initial => {}
                &Node::Select(_, yes, no) => pending.extend([yes, no]),
                Node::Changed(previous, change) => {
                    pending.push(*previous);
                    let (to, size) = match *change {
                        Change::Store(to, ref bytes) => (to, Some(bytes.len() as u64)),
                        Change::Fill(to, size, _) | Change::Copy { to, size, .. } => {
                            (to, size.as_u64().filter(|&size| size <= 32))
                        }
                        Change::Clobber { .. } => continue,
                    };
                    match size {
                        Some(size) => {
                            places.extend((0..size).map(|offset| (to.plus(offset), false)))
                        }
                        None => places.push((Place { address: probe, ..to }, true)),
                    }
                }
            }
        }
        places.retain(|place| listed.insert(place.0));
        places
    }

    /// The choices in the byte are not yet those of a use.
    pub(crate) fn read(
        &mut self,
        memory: Memory,
        place: Place<'g>,
        objects: &Objects<'g>,
    ) -> Result<Lane<'g>, Unknown> {
        let is_constant = matches!(
            objects.known(place.object).map(|it| &it.kind),
            Some(Kind::Global { is_constant: true, .. })
        );
        let wanted = (if is_constant { Memory::INITIAL } else { memory }, place);
        let mut pending = vec![wanted];
        while let Some(&(memory, place)) = pending.last() {
            if self.bytes.len() > MAX_TERMS || self.graph.len() > MAX_TERMS {
                return Err(Unknown::TooLarge);
            }
            match self.earlier(memory, place).or_else(|_| self.step(memory, place, objects)) {
                Ok(byte) => _ = self.bytes.insert(pending.pop().expect("it was looked at"), byte),
                Err(earlier) => pending.push(earlier),
            }
        }
        Ok(self.bytes[&wanted])
    }

    fn earlier(&self, memory: Memory, place: Place<'g>) -> Step<'g> {
        self.bytes.get(&(memory, place)).copied().ok_or((memory, place))
    }

    fn step(&self, memory: Memory, place: Place<'g>, objects: &Objects<'g>) -> Step<'g> {
        let (previous, change) = match &self.nodes[memory.0 as usize].0 {
            Node::Initial => return Ok(self.initial(place, objects)),
            &Node::Select(condition, yes, no) => {
                return Ok(Lane::select(
                    condition,
                    self.earlier(yes, place)?,
                    self.earlier(no, place)?,
                ));
            }
            Node::Changed(previous, change) => (*previous, change),
        };
        let old = || self.earlier(previous, place);
        let or_old =
            |hit: Term<'g>, new: &dyn Fn() -> Step<'g>| match (hit.is_zero(), hit.is_ones()) {
                (true, _) => old(),
                (_, true) => new(),
                _ => old().and_then(|old| Ok(Lane::select(hit, new()?, old))),
            };
        let within = |to: Place<'g>, size| match place.object.equals(to.object) {
            same if same.is_zero() => same,
            same => same & (place.address - to.address).ult(size),
        };
        match *change {
            Change::Store(to, ref bytes) => {
                let same = place.object.equals(to.object);
                if same.is_zero() {
                    return old();
                }
                if let Some(offset) = (place.address - to.address).as_u64() {
                    return bytes
                        .get(offset as usize)
                        .map_or_else(old, |&byte| or_old(same, &|| Ok(byte)));
                }
                Ok(bytes.iter().zip(0..).fold(old()?, |other, (&byte, offset)| {
                    Lane::select(same & place.address.equals(to.address.plus(offset)), byte, other)
                }))
            }
            Change::Fill(to, size, byte) => or_old(within(to, size), &|| {
                Ok(byte.map_or_else(
                    || uninitialized(self.graph),
                    |byte| rename(&[byte], false, Choice::Undef)[0],
                ))
            }),
            Change::Copy { to, size, from } => or_old(within(to, size), &|| {
                self.earlier(
                    previous,
                    Place { address: from.address + (place.address - to.address), ..from },
                )
            }),
            Change::Clobber { event, objects: ref written, is_any, ref escaped } => {
                let is_known =
                    !objects.is_own(place.object, |_| true) | objects.flag(place.object, escaped);
                let is_passed =
                    self.graph.any(written.iter().map(|object| object.equals(place.object)));
                or_old(is_passed | (self.graph.truth(is_any) & is_known), &|| {
                    let byte =
                        self.unknown_byte(WRITTEN_BYTE, &[place.object, place.address, event]);
                    Ok(Lane { object: objects.reachable(byte.object, escaped), ..byte })
                })
            }
        }
    }

    fn unknown_byte(&self, function: &'static str, arguments: &[Term<'g>]) -> Lane<'g> {
        unpack(self.graph.make(Op::Apply(function, 0), 9 + OBJECT_BITS + BASIS_BITS, arguments))
    }

    fn initial(&self, place: Place<'g>, objects: &Objects<'g>) -> Lane<'g> {
        let byte = self.unknown_byte(INITIAL_BYTE, &[place.object, place.address]);
        let mut byte =
            Lane { object: objects.outside(byte.object), basis: byte.basis.like(0u8), ..byte };
        // An input may point to a constant too, but then any contents will do.
        let globals = match place.object.op() {
            Op::IfThenElse => objects.globals.iter().collect(),
            _ => Vec::from_iter(objects.known(place.object)),
        };
        for global in globals.into_iter().filter(|global| names(place.object, global.id, 8)) {
            let Kind::Global { bytes: Some(bytes), .. } = &global.kind else { continue };
            let offset = place.address - global.address;
            let entry = match offset.as_u64() {
                Some(offset) => bytes.get(offset as usize).copied().unwrap_or(byte),
                None if bytes.len() <= MAX_TABLE => look_up(bytes, offset),
                None => byte,
            };
            byte = Lane::select(place.object.equals(global.id), entry, byte);
        }
        let is_stack = objects.is_own(place.object, |kind| matches!(kind, Kind::Stack { .. }));
        if is_stack.is_zero() {
            byte
        } else {
            Lane::select(is_stack, uninitialized(self.graph), byte)
        }
    }
}

/// Whether `id` is one of the alternatives of `object`, looking `depth` deep.
fn names<'g>(object: Term<'g>, id: Term<'g>, depth: u32) -> bool {
    let alternatives = object.matches(&Op::IfThenElse).filter(|_| depth > 0);
    object == id
        || alternatives
            .is_some_and(|[_, yes, no]| names(yes, id, depth - 1) || names(no, id, depth - 1))
}

/// Any byte will do for an offset past the end.
fn look_up<'g>(bytes: &[Lane<'g>], offset: Term<'g>) -> Lane<'g> {
    match bytes {
        [] => Lane::poison(offset.graph(), 8),
        &[byte] => byte,
        _ => {
            let bit = (bytes.len() - 1).ilog2();
            let (low, high) = bytes.split_at(1 << bit);
            Lane::select(
                offset.truncate(bit + 1).bit(bit),
                look_up(high, offset),
                look_up(low, offset),
            )
        }
    }
}

/// The lane whose fields are the bits of `whole`: value, poison, object and basis.
pub(super) fn unpack(whole: Term<'_>) -> Lane<'_> {
    let width = whole.width() - 1 - OBJECT_BITS - BASIS_BITS;
    Lane {
        bits: whole.extract(0, width),
        poison: whole.bit(width),
        object: whole.extract(width + 1, OBJECT_BITS),
        basis: whole.extract(width + 1 + OBJECT_BITS, BASIS_BITS),
        ..Lane::defined(whole)
    }
}

pub(super) fn uninitialized(graph: &Graph) -> Lane<'_> {
    let bits = Origin::Undef.choose(graph, 8, false, Choice::Undef);
    Lane { object: graph.constant(OBJECT_BITS, UNINITIALIZED), ..Lane::defined(bits) }
}
