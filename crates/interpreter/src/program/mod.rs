//! One side's module, with what has been read of it so far.

mod aliasing;
mod contract;
mod metadata;
mod notes;
mod promises;
mod routine;

use std::cell::RefCell;
use std::hash::Hash;
use std::rc::Rc;

use db::Document;
use ir::{GlobalDefinition, Layout, Module, Name, Symbol, Type, TypeKind};
use parser::Content;
use rustc_hash::FxHashMap;

pub(crate) use self::aliasing::ScopeLists;
pub(crate) use self::contract::{Allocator, Contract, Written};
pub(crate) use self::metadata::Item;
pub(crate) use self::notes::{Invariance, Notes};
pub(crate) use self::promises::Promises;
pub(crate) use self::routine::{Environment, Routine, constant_index};
use crate::cause::Instruction;
use crate::library::Library;
use crate::machine::{FrameLayout, Outline, Poll};
use crate::memory::Initial;
use crate::shape::Shape;
use crate::stop::{Result, Stop};

pub(crate) struct Program<'a> {
    pub(crate) document: &'a Document,
    pub(crate) module: &'a Module,
    pub(crate) initializers: Cache<Name, Result<Initial>>,
    pub(crate) libraries: Cache<Name, Option<Library>>,
    pub(crate) brokers: Cache<Name, bool>,
    pub(crate) outlines: Cache<Name, Rc<Outline>>,
    pub(crate) frame_layouts: Cache<Name, FrameLayout>,
    /// By a function, and a global that one of its GC pointers leads to.
    pub(crate) moved_globals: Cache<(Name, Name), bool>,
    pub(crate) polls: Cache<Name, Option<Rc<Poll>>>,
    /// By the call of an intrinsic, the function that it calls, and the count of its arguments.
    pub(crate) forwarded_contracts: Cache<(Instruction, Option<Name>, usize), Rc<Contract>>,
    routines: Cache<Name, Result<Rc<Routine>>>,
    shapes: Cache<Type, Result<Rc<Shape>>>,
    field_offsets: Cache<Type, Option<Rc<[u64]>>>,
    nodes: Cache<u32, Rc<[Item]>>,
    tbaa_pairs: Cache<(u32, u32), bool>,
}

/// Results that are computed once. Computing one may ask for others.
pub(crate) struct Cache<K, V>(RefCell<FxHashMap<K, V>>);

/// What one index of a `getelementptr` adds.
#[derive(Clone, Copy)]
pub(crate) enum IndexStep {
    Field(u64),
    Stride(u64),
}

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<K: Hash + Eq, V: Clone> Cache<K, V> {
    #[inline]
    pub(crate) fn get(&self, key: K, compute: impl FnOnce() -> V) -> V {
        let known = self.0.borrow().get(&key).cloned();
        known.unwrap_or_else(|| {
            let value = compute();
            self.0.borrow_mut().insert(key, value.clone());
            value
        })
    }
}

impl<'a> Program<'a> {
    pub(crate) fn new(document: &'a Document) -> Self {
        Self {
            document,
            module: document.module(),
            initializers: Cache::default(),
            libraries: Cache::default(),
            brokers: Cache::default(),
            outlines: Cache::default(),
            frame_layouts: Cache::default(),
            moved_globals: Cache::default(),
            polls: Cache::default(),
            forwarded_contracts: Cache::default(),
            routines: Cache::default(),
            shapes: Cache::default(),
            field_offsets: Cache::default(),
            nodes: Cache::default(),
            tbaa_pairs: Cache::default(),
        }
    }

    pub(crate) fn routine(&self, name: Name) -> Result<Rc<Routine>> {
        self.routines.get(name, || Routine::load(self, name).map(Rc::new))
    }

    /// A variable or an alias.
    pub(crate) fn definition(&self, name: Name) -> Option<Box<GlobalDefinition>> {
        match &self.document.parse_definition(Symbol::Global(name))?.content {
            Content::Global(definition) => Some(definition.clone()),
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn shape(&self, ty: Type) -> Result<Rc<Shape>> {
        self.shapes.get(ty, || Shape::of(self.module, ty).map(Rc::new))
    }

    pub(crate) fn layout(&self, ty: Type) -> Result<Layout> {
        self.module.layout(ty).map_err(|_| Stop::unsupported(format_args!("`{ty}` in memory")))
    }

    /// The steps of a `getelementptr` into `ty`. `indices` has the value of each that is constant.
    pub(crate) fn index_steps(
        &self,
        mut ty: Type,
        indices: impl Iterator<Item = Option<u64>>,
    ) -> Result<Rc<[IndexStep]>> {
        let step = |(position, index): (usize, Option<u64>)| {
            let outer = ty;
            if position == 0 {
                return Ok(IndexStep::Stride(self.layout(ty)?.size));
            }
            ty = self.module.element_type(outer, index.unwrap_or(0)).ok_or_else(Stop::invalid)?;
            match self.module.resolve(outer).kind() {
                TypeKind::Struct { .. } => {
                    let read = || self.module.field_offsets(outer).map(Rc::from);
                    let offsets = self.field_offsets.get(outer, read);
                    let offset =
                        offsets.zip(index).and_then(|(all, at)| all.get(at as usize).copied());
                    offset.map(IndexStep::Field).ok_or_else(Stop::invalid)
                }
                // Lanes have no padding.
                TypeKind::Vector { .. } => {
                    let lane = self.module.bit_width(ty).filter(|bits| bits % 8 == 0);
                    let lane =
                        lane.ok_or_else(|| Stop::undecided("takes the address of part of a byte"));
                    Ok(IndexStep::Stride(lane? / 8))
                }
                _ => Ok(IndexStep::Stride(self.layout(ty)?.size)),
            }
        };
        indices.enumerate().map(step).collect()
    }
}
