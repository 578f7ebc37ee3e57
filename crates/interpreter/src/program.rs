//! One side's module, with what has been worked out about it so far.

use std::cell::{OnceCell, RefCell};
use std::collections::hash_map::Entry;
use std::rc::Rc;

use db::Document;
use ir::{
    AttributeArgument, AttributeKind, AttributePosition, Function, GlobalDefinition, Inst, Layout,
    Module, Name, Symbol, Type,
};
use parser::Content;
use rustc_hash::FxHashMap;

use crate::contract::Contract;
use crate::library::{self, Library};
use crate::memory::Initial;
use crate::notes::Notes;
use crate::shape::Shape;
use crate::stop::{Result, Stop};

pub(crate) struct Program<'a> {
    pub(crate) document: &'a Document,
    pub(crate) module: &'a Module,
    pub(crate) initializers: FxHashMap<Name, Initial>,
    routines: FxHashMap<Name, Result<Rc<Routine>>>,
    shapes: FxHashMap<Type, Result<Rc<Shape>>>,
    field_offsets: FxHashMap<Type, Vec<u64>>,
    libraries: FxHashMap<Name, Option<Library>>,
}

/// A call, with the function that it turned out to reach.
type CallOf = (Inst, Option<Name>);

/// A function that is ready to run.
pub(crate) struct Routine {
    pub(crate) function: Function,
    /// Where its item starts in the document.
    pub(crate) start: u32,
    pub(crate) contract: Contract,
    pub(crate) environment: Environment,
    /// By [`Inst`].
    notes: Vec<OnceCell<Box<Notes>>>,
    call_contracts: RefCell<FxHashMap<CallOf, Rc<Contract>>>,
}

/// The function attributes that change what its instructions mean.
#[derive(Clone, Copy, Default)]
pub(crate) struct Environment {
    pub(crate) is_null_valid: bool,
    pub(crate) flushes_subnormals: bool,
    pub(crate) has_fast_math: bool,
}

impl<'a> Program<'a> {
    pub(crate) fn new(document: &'a Document) -> Self {
        Self {
            document,
            module: document.module(),
            initializers: FxHashMap::default(),
            routines: FxHashMap::default(),
            shapes: FxHashMap::default(),
            field_offsets: FxHashMap::default(),
            libraries: FxHashMap::default(),
        }
    }

    pub(crate) fn routine(&mut self, name: Name) -> Result<Rc<Routine>> {
        let load = || Routine::load(self.document, name).map(Rc::new);
        self.routines.entry(name).or_insert_with(load).clone()
    }

    /// A variable or an alias.
    pub(crate) fn definition(&self, name: Name) -> Option<Box<GlobalDefinition>> {
        match &self.document.parse_definition(Symbol::Global(name))?.content {
            Content::Global(definition) => Some(definition.clone()),
            _ => None,
        }
    }

    pub(crate) fn shape(&mut self, ty: Type) -> Result<Rc<Shape>> {
        self.shapes.entry(ty).or_insert_with(|| Shape::of(self.module, ty).map(Rc::new)).clone()
    }

    pub(crate) fn layout(&self, ty: Type) -> Result<Layout> {
        self.module.layout(ty).map_err(|_| Stop::unsupported(format_args!("`{ty}` in memory")))
    }

    pub(crate) fn field_offset(&mut self, ty: Type, index: usize) -> Result<u64> {
        let offsets = match self.field_offsets.entry(ty) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                new.insert(self.module.field_offsets(ty).ok_or_else(Stop::invalid)?)
            }
        };
        offsets.get(index).copied().ok_or_else(Stop::invalid)
    }

    pub(crate) fn library(&mut self, name: Name) -> Option<Library> {
        *self.libraries.entry(name).or_insert_with(|| library::classify(name.as_str()))
    }
}

impl Routine {
    fn load(document: &Document, name: Name) -> Result<Self> {
        let item = document.definition(Symbol::Global(name)).ok_or_else(Stop::invalid)?;
        let (parsed, module) = (document.parse(item), document.module());
        let function = parsed.function().filter(|_| parsed.errors.is_empty());
        let function = function.ok_or_else(Stop::invalid)?.clone();
        let mut environment = Environment::default();
        for attribute in
            module.attributes_at(&function.header.attributes, AttributePosition::Function)
        {
            match (attribute.kind, attribute.argument) {
                (AttributeKind::NullPointerIsValid, _) => environment.is_null_valid = true,
                (AttributeKind::DenormalFpEnv, _) => environment.flushes_subnormals = true,
                (AttributeKind::Naked, _) => return Err(Stop::unsupported("`naked`")),
                (AttributeKind::VScaleRange, AttributeArgument::Pair(2.., _))
                    if uses_vscale(&function) =>
                {
                    return Err(Stop::unsupported("a `vscale` above 1"));
                }
                (_, AttributeArgument::Text { key, value }) => {
                    environment.add(key.as_str(), value.as_str())
                }
                _ => {}
            }
        }
        Ok(Self {
            start: item.span.start,
            contract: Contract::new(
                module,
                &[&function.header.attributes],
                function.parameters.len(),
            ),
            environment,
            notes: (0..function.inst_count()).map(|_| OnceCell::new()).collect(),
            call_contracts: RefCell::default(),
            function,
        })
    }

    pub(crate) fn notes(&self, program: &Program<'_>, inst: Inst) -> &Notes {
        let read = || Box::new(Notes::of(program.document, &self.function, inst));
        self.notes[inst.as_u32() as usize].get_or_init(read)
    }

    pub(crate) fn call_contract(
        &self,
        program: &Program<'_>,
        call: Inst,
        callee: Option<Name>,
    ) -> Rc<Contract> {
        let read = || {
            let (data, module) = (&self.function[call], program.document.module());
            let header = callee.and_then(|name| module.global(name));
            let header = header.filter(|header| header.value_type.matches(data.subject_type));
            let lists = [self.function.attributes(call), header.map_or(&[], |it| &it.attributes)];
            let mut contract = Contract::new(module, &lists, data.argument_count as usize);
            contract.result.include_ranges(&self.notes(program, call).promises);
            Rc::new(contract)
        };
        self.call_contracts.borrow_mut().entry((call, callee)).or_insert_with(read).clone()
    }
}

impl Environment {
    fn add(&mut self, key: &str, value: &str) {
        self.is_null_valid |= key == "null-pointer-is-valid" && value == "true";
        self.flushes_subnormals |= key.starts_with("denormal-fp-math");
        self.has_fast_math |= key.ends_with("-fp-math") && value == "true";
    }
}

fn uses_vscale(function: &Function) -> bool {
    let is_scalable = |ty: Type| matches!(ty.lanes(), Some((_, true)));
    function.values().any(|value| is_scalable(function.type_of(value)))
        || function
            .insts()
            .any(|it| is_scalable(function[it].subject_type) || function.calls(it, "llvm.vscale"))
}
