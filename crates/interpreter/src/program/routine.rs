//! A function that is ready to run.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use db::ParsedItem;
use ir::{
    AttributeArgument, AttributeKind, AttributePosition, EntitySet, Function, Inst, Intrinsic,
    Name, Opcode, Symbol, Type, Value, ValueKind,
};

use super::contract::Written;
use super::{Cache, Contract, IndexStep, Notes, Program};
use crate::stop::{Result, Stop};

pub(crate) struct Routine {
    item: Arc<ParsedItem>,
    pub(crate) name: Name,
    /// Where its item starts in the document.
    pub(crate) start: u32,
    pub(crate) contract: Contract,
    pub(crate) environment: Environment,
    /// The `alloca`s that are dead until a `llvm.lifetime.start`.
    pub(crate) marked_allocas: EntitySet<Value>,
    /// The pointers that the function seems to test for null.
    pub(crate) nullable: EntitySet<Value>,
    pub(crate) has_atomics: bool,
    /// It has a GC strategy.
    pub(crate) is_collected: bool,
    /// By [`Inst`].
    notes: Vec<OnceCell<Box<Notes>>>,
    plain: Notes,
    index_steps: Cache<Inst, Result<Rc<[IndexStep]>>>,
    well_formed: Cache<Inst, bool>,
    /// By the call, and the function that it turned out to reach.
    call_contracts: Cache<(Inst, Option<Name>), Rc<Contract>>,
}

/// The function attributes that change what its instructions mean.
#[derive(Clone, Copy, Default)]
pub(crate) struct Environment {
    pub(crate) is_null_valid: bool,
    pub(crate) flushes_subnormals: bool,
    pub(crate) has_fast_math: bool,
}

impl Routine {
    pub(super) fn load(program: &Program<'_>, name: Name) -> Result<Self> {
        let definition =
            program.document.definition(Symbol::Global(name)).ok_or_else(Stop::invalid)?;
        let item = program.document.parse(definition);
        let function = item.function().filter(|it| item.errors.is_empty() && it.entry().is_some());
        let function = function.ok_or_else(Stop::invalid)?;
        let types: Vec<_> = function.parameters.iter().map(|&it| function.type_of(it)).collect();
        let written = Written { program, owner: name, attributes: &function.header.attributes };
        Ok(Self {
            name,
            start: definition.span.start,
            contract: Contract::new(&[written], &types),
            environment: Environment::of(program, function)?,
            marked_allocas: marked_allocas(function),
            nullable: nullable(function),
            has_atomics: function.insts().any(|inst| function[inst].ordering.is_some()),
            is_collected: function.header.gc.is_some(),
            notes: (0..function.inst_count()).map(|_| OnceCell::new()).collect(),
            plain: Notes::default(),
            index_steps: Cache::default(),
            well_formed: Cache::default(),
            call_contracts: Cache::default(),
            item: item.clone(),
        })
    }

    #[inline]
    pub(crate) fn function(&self) -> &Function {
        self.item.function().expect("only a function is loaded")
    }

    #[inline]
    pub(crate) fn notes(&self, program: &Program<'_>, inst: Inst) -> &Notes {
        if self.function()[inst].attachments.is_empty() {
            return &self.plain;
        }
        let read = || Box::new(Notes::of(program, self.function(), inst));
        self.notes[inst.as_u32() as usize].get_or_init(read)
    }

    pub(crate) fn index_steps(&self, program: &Program<'_>, gep: Inst) -> Result<Rc<[IndexStep]>> {
        self.index_steps.get(gep, || {
            let function = self.function();
            let indices = function.as_gep(gep).ok_or_else(Stop::invalid)?.indices();
            let indices = indices.iter().map(|it| constant_index(function, it.value));
            program.index_steps(function[gep].subject_type, indices)
        })
    }

    /// Whether the call has one of the forms of its intrinsic.
    pub(crate) fn is_well_formed(
        &self,
        program: &Program<'_>,
        call: Inst,
        intrinsic: Intrinsic,
    ) -> bool {
        self.well_formed.get(call, || {
            let signature = self.function()[call].subject_type.signature();
            signature.is_some_and(|it| intrinsic.form_of(program.module, it).is_some())
        })
    }

    /// A function without a body keeps what both modules say of it: a pass adds attributes to a
    /// declaration only when it knows the function by name.
    pub(crate) fn call_contract(
        &self,
        [program, other]: [&Program<'_>; 2],
        call: Inst,
        callee: Option<Name>,
    ) -> Rc<Contract> {
        self.call_contracts.get((call, callee), || {
            let function = self.function();
            let mut lists =
                vec![Written { program, owner: self.name, attributes: function.attributes(call) }];
            let headers = [program, other].map(|it| callee.and_then(|name| it.module.global(name)));
            let is_declared = headers.iter().flatten().all(|header| !header.is_definition);
            for (program, header) in
                [program, other].into_iter().zip(headers).take(1 + usize::from(is_declared))
            {
                let header = header.filter(|it| it.value_type.matches(function[call].subject_type));
                lists.extend(header.map(|it| Written {
                    program,
                    owner: it.name,
                    attributes: &it.attributes,
                }));
            }
            let types: Vec<_> = function.arguments(call).iter().map(|it| it.ty).collect();
            let mut contract = Contract::new(&lists, &types);
            contract.result.ranges.extend_from_slice(&self.notes(program, call).promises.ranges);
            if let Some(intrinsic) = callee.and_then(Name::intrinsic) {
                contract.include(intrinsic.effects());
            }
            Rc::new(contract)
        })
    }
}

/// An index into a struct may be a vector of equal constants.
pub(crate) fn constant_index(pool: &ir::Pool, value: Value) -> Option<u64> {
    match pool.kind(value) {
        ValueKind::Zero => Some(0),
        kind @ (ValueKind::Splat(_) | ValueKind::Aggregate(_)) => {
            pool.as_unsigned(*kind.parts().first()?)
        }
        _ => pool.as_unsigned(value),
    }
}

impl Environment {
    fn of(program: &Program<'_>, function: &Function) -> Result<Self> {
        let mut environment = Self::default();
        for attribute in
            program.module.attributes_at(&function.header.attributes, AttributePosition::Function)
        {
            match (attribute.kind, attribute.argument) {
                (AttributeKind::NullPointerIsValid, _) => environment.is_null_valid = true,
                (AttributeKind::DenormalFpEnv, _) => environment.flushes_subnormals = true,
                (AttributeKind::Naked, _) => return Err(Stop::unsupported("`naked`")),
                (AttributeKind::VScaleRange, AttributeArgument::Pair(2.., _))
                    if uses_vscale(function) =>
                {
                    return Err(Stop::unsupported("a `vscale` above 1"));
                }
                (_, AttributeArgument::Text { key, value }) => {
                    let (key, is_on) = (key.as_str(), value.as_str() == "true");
                    environment.is_null_valid |= key == "null-pointer-is-valid" && is_on;
                    environment.flushes_subnormals |= key.starts_with("denormal-fp-math");
                    environment.has_fast_math |= key.ends_with("-fp-math") && is_on;
                }
                // The contract has the others.
                _ => {}
            }
        }
        Ok(environment)
    }
}

fn uses_vscale(function: &Function) -> bool {
    let is_scalable = |ty: Type| matches!(ty.lanes(), Some((_, true)));
    function.values().any(|value| is_scalable(function.type_of(value)))
        || function.insts().any(|inst| {
            is_scalable(function[inst].subject_type)
                || function.intrinsic(inst) == Some(Intrinsic::Vscale)
        })
}

fn marked_allocas(function: &Function) -> EntitySet<Value> {
    let mut marked = EntitySet::new();
    for inst in
        function.insts().filter(|&it| function.intrinsic(it) == Some(Intrinsic::LifetimeStart))
    {
        let Some(mut pointer) = function.arguments(inst).last().map(|it| it.value) else {
            continue;
        };
        if let Some(cast) = function.result_of(Opcode::BitCast, pointer) {
            pointer = function.operand(cast, ir::Cast::SOURCE);
        }
        marked.insert(pointer);
    }
    marked
}

/// Only steers the made-up inputs, so it need not be exact.
fn nullable(function: &Function) -> EntitySet<Value> {
    let (mut tested, mut slots) = (EntitySet::new(), EntitySet::new());
    for compare in function.insts().filter_map(|inst| function.as_compare(inst)) {
        let left = compare.left().value;
        if *function.kind(compare.right().value) != ValueKind::Null {
            continue;
        }
        tested.insert(left);
        if let Some(phi) = function.result_of(Opcode::Phi, left) {
            function.incoming(phi).for_each(|entry| _ = tested.insert(entry.value.value));
        }
        if let Some(load) = function.as_inst(left).and_then(|inst| function.as_load(inst)) {
            slots.insert(load.pointer().value);
        }
    }
    for store in function.insts().filter_map(|inst| function.as_store(inst)) {
        if slots.contains(store.pointer().value) {
            tested.insert(store.value().value);
        }
    }
    tested
}
