//! What a module does with its internal functions and variables.
//!
//! A pass that sees the whole module may specialise an internal function for the arguments that its
//! callers pass. So a difference counts only on arguments that a call in the module after can give.

use std::sync::{Arc, Mutex, PoisonError};

use db::Document;
use fastrand::Rng;
use ir::{AttachmentKind, FileSpan, Function, Inst, Name, Opcode, Pool, Symbol, Value, ValueKind};
use memchr::memmem;
use parser::Content;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::bits::Bits;
use crate::taint::Taint;
use crate::value::{ObjectId, Pointer, Scalar};
use crate::world::sampler::pick;

/// How many values one parameter's sources may be traced through.
const MAX_VISITS: usize = 400;

pub(crate) struct Usage<'a> {
    document: &'a Document,
    /// For each global that was asked about, the globals whose text seems to name it, in order.
    users: Mutex<FxHashMap<Name, Arc<[Name]>>>,
}

/// All that calls an internal function.
pub(crate) struct Callers {
    pub(crate) names: Vec<Name>,
    pub(crate) use_result: bool,
}

/// What the callers are known to be able to pass for one parameter.
#[derive(Default)]
pub(crate) struct Domain {
    /// A value of which nothing is known.
    is_free: bool,
    /// A pointer that is no constant, though it may be known not to be null.
    has_variable_pointer: bool,
    /// A value that is computed or tested, so that LLVM may know its range.
    has_bounded_value: bool,
    constants: Vec<Scalar>,
}

impl Domain {
    fn allows(&self, lane: &Scalar) -> bool {
        self.is_free
            || self.constants.contains(lane)
            || self.has_variable_pointer
                && lane.pointer().is_some_and(|it| it.object != ObjectId::Null)
    }

    pub(crate) fn taint(&self, lanes: &[Scalar]) -> Taint {
        if lanes.iter().all(|lane| self.allows(lane)) { Taint::empty() } else { Taint::CALLERS }
    }

    /// Moves an argument into the domain: always if it has only constants, and else now and then.
    pub(crate) fn confine(&self, lanes: &mut [Scalar], is_fresh: bool, random: &mut Rng) {
        if let [lane] = lanes
            && !self.allows(lane)
            && (!self.has_bounded_value || is_fresh && random.bool())
            && let Some(constant) = pick(random, &self.constants)
        {
            *lane = constant;
        }
    }

    /// Nothing is known to be passed.
    pub(crate) fn unknown() -> Self {
        Self { has_bounded_value: true, ..Self::default() }
    }
}

/// Whether `!callback` tells LLVM that the function hands some of its arguments on to another.
pub(crate) fn is_broker(document: &Document, name: Name) -> bool {
    let is_marked = |function: &Function| {
        function.header_attachments.iter().any(|it| it.kind == AttachmentKind::Callback.name())
    };
    let parsed = document.parse_definition(Symbol::Global(name));
    parsed
        .is_some_and(|it| matches!(&it.content, Content::Function(function) if is_marked(function)))
}

impl<'a> Usage<'a> {
    pub(crate) fn new(document: &'a Document) -> Self {
        Self { document, users: Mutex::default() }
    }

    /// Searches the text, which is far quicker than parsing all of it.
    fn find_users(&self, name: Name) -> Arc<[Name]> {
        let is_plain = |it: char| it.is_ascii_alphanumeric() || "-$._".contains(it);
        let word =
            name.number().map_or_else(|| name.as_str().into(), |number| format!("@{number}"));
        let hits = |text: &str| -> Vec<usize> {
            // A name that needs quotes has several spellings.
            if !word.trim_start_matches('@').chars().all(is_plain) {
                return memmem::find_iter(text.as_bytes(), "@\"").collect();
            }
            let hits = memmem::find_iter(text.as_bytes(), &word);
            hits.filter(|&start| !text[start + word.len()..].starts_with(is_plain)).collect()
        };
        let items = self.document.items_with_hits(FileSpan::new(0, self.document.len()), hits);
        let user = |item| match self.document.declaration(item).symbol() {
            Some(Symbol::Global(user)) => Some(user),
            _ => None,
        };
        items.into_iter().filter_map(user).collect()
    }

    /// Visits the functions that mention `name`, and says whether an initializer or an alias does.
    fn for_each_user(&self, name: Name, mut visit: impl FnMut(&Function)) -> bool {
        let users = || self.users.lock().unwrap_or_else(PoisonError::into_inner);
        let known = users().get(&name).cloned();
        let found = known.unwrap_or_else(|| self.find_users(name));
        users().insert(name, found.clone());
        let mentions = |pool: &Pool| {
            pool.values().any(|value| match *pool.kind(value) {
                ValueKind::Global(it)
                | ValueKind::DsoLocalEquivalent(it)
                | ValueKind::NoCfi(it) => it == name,
                _ => false,
            })
        };
        let mut is_in_data = false;
        for parsed in
            found.iter().filter_map(|&it| self.document.parse_definition(Symbol::Global(it)))
        {
            if let Content::Global(definition) = &parsed.content {
                is_in_data |= mentions(&definition.pool);
            }
            parsed.function().into_iter().filter(|it| mentions(it)).for_each(&mut visit);
        }
        is_in_data
    }

    /// Whether the function is passed to a [broker](is_broker), which LLVM counts as a call of it.
    pub(crate) fn is_callback(&self, name: Name) -> bool {
        let mut is_passed = false;
        self.for_each_user(name, |function| {
            let is_it = |it: &ir::Operand| *function.kind(it.value) == ValueKind::Global(name);
            let calls = function.insts().filter(|&inst| function[inst].opcode.is_call());
            let takers = calls.filter(|&call| function.arguments(call).iter().any(is_it));
            is_passed |=
                takers.filter_map(|it| function.callee(it)).any(|it| is_broker(self.document, it));
        });
        is_passed
    }

    pub(crate) fn is_unused(&self, name: Name) -> bool {
        let mut is_used = false;
        !self.for_each_user(name, |_| is_used = true) && !is_used
    }

    /// Whether anything but a store to it mentions the variable.
    pub(crate) fn is_read(&self, name: Name) -> bool {
        let mut is_read = false;
        let is_in_data = self.for_each_user(name, |function| {
            let is_address = |mut value: Value| loop {
                match function.kind(value) {
                    ValueKind::Global(global) => break *global == name,
                    ValueKind::Expression(expression) => value = expression.operands[0],
                    &ValueKind::Result(inst)
                        if function[inst].opcode == Opcode::GetElementPtr
                            && function.operand(inst, ir::Gep::BASE) < value =>
                    {
                        value = function.operand(inst, ir::Gep::BASE);
                    }
                    _ => break false,
                }
            };
            is_read |= function.insts().any(|inst| {
                let is_harmless = |index: usize| match function[inst].opcode {
                    Opcode::Store => index == ir::Store::POINTER,
                    Opcode::GetElementPtr => true,
                    _ => {
                        index == 1
                            && function
                                .intrinsic(inst)
                                .is_some_and(|it| it.is_memory_set() || it.is_memory_transfer())
                    }
                };
                function
                    .operands(inst)
                    .iter()
                    .enumerate()
                    .any(|(index, it)| !is_harmless(index) && is_address(it.value))
            });
        });
        is_read || is_in_data
    }

    /// `None` if the function's address is taken, so that anything may call it.
    pub(crate) fn callers(&self, name: Name) -> Option<Callers> {
        let (mut is_taken, mut callers) = (false, Callers { names: Vec::new(), use_result: false });
        let is_in_data = self.for_each_user(name, |function| {
            let is_it = |value: Value| *function.kind(value) == ValueKind::Global(name);
            is_taken |= function
                .values()
                .any(|value| function.kind(value).parts().iter().any(|&it| is_it(it)));
            is_taken |= function.personality.is_some_and(|it| is_it(it.value));
            let results: FxHashSet<_> =
                calls_of(function, name).filter_map(|call| function[call].result).collect();
            for inst in function.insts().filter(|&inst| !function.is_debug(inst)) {
                let operands = function.operands(inst);
                is_taken |= operands
                    .iter()
                    .skip(usize::from(function[inst].opcode.is_call()))
                    .any(|it| is_it(it.value));
                callers.use_result |= function.header.name != name
                    && operands.iter().any(|it| results.contains(&it.value));
            }
            callers.names.extend(Some(function.header.name).filter(|&user| user != name));
        });
        (!is_taken && !is_in_data).then_some(callers)
    }

    pub(crate) fn domain(&self, name: Name, parameter: usize) -> Domain {
        let (mut domain, mut visited) = (Domain::default(), FxHashSet::default());
        self.add_arguments(name, parameter, &mut domain, &mut visited, false);
        domain
    }

    fn add_arguments(
        &self,
        name: Name,
        parameter: usize,
        domain: &mut Domain,
        visited: &mut FxHashSet<(Name, Value)>,
        is_tested: bool,
    ) {
        self.for_each_user(name, |function| {
            for call in calls_of(function, name) {
                if let Some(argument) = function.arguments(call).get(parameter) {
                    self.add_value(function, argument.value, domain, visited, is_tested);
                }
            }
        });
    }

    /// `is_tested` says that a branch on the way from the value to the call may rule some out.
    fn add_value(
        &self,
        function: &Function,
        value: Value,
        domain: &mut Domain,
        visited: &mut FxHashSet<(Name, Value)>,
        is_tested: bool,
    ) {
        if domain.is_free
            || visited.len() > MAX_VISITS
            || !visited.insert((function.header.name, value))
        {
            return;
        }
        let (module, ty) = (self.document.module(), function.type_of(value));
        let constant = match *function.kind(value) {
            ValueKind::Int(int) => {
                ty.int_bits().map(|width| Scalar::Bits(Bits::from_i64(width, int)))
            }
            ValueKind::Float(bits) => {
                ty.float_type().map(|format| Scalar::int(format.bits(), bits))
            }
            ValueKind::Null => Some(Scalar::NULL),
            ValueKind::Global(name)
                if module.global(name).is_some_and(|it| it.kind != ir::GlobalKind::Alias) =>
            {
                Some(Scalar::Pointer(Pointer::new(ObjectId::Global(name), 0)))
            }
            _ => None,
        };
        if function.kind(value).is_constant() {
            match constant.filter(|_| !is_tested) {
                Some(constant) if domain.constants.contains(&constant) => {}
                Some(constant) => domain.constants.push(constant),
                None => domain.has_bounded_value = true,
            }
            return;
        }
        let is_tested = is_tested || is_compared(function, value, 3);
        let is_internal = |name| module.global(name).is_some_and(|it| it.linkage.is_local());
        let (sources, is_unknown) = match *function.kind(value) {
            ValueKind::Parameter(index) => {
                let name = function.header.name;
                if is_internal(name) && self.callers(name).is_some() {
                    return self.add_arguments(name, index as usize, domain, visited, is_tested);
                }
                let mut attributes = module.attributes_at(
                    &function.header.attributes,
                    ir::AttributePosition::Parameter(index),
                );
                (Vec::new(), !attributes.any(|it| is_bounding(it.kind)))
            }
            ValueKind::Result(inst) => match function[inst].opcode {
                Opcode::Phi => {
                    (function.incoming(inst).map(|entry| entry.value.value).collect(), false)
                }
                Opcode::Select => {
                    let arms = [ir::Select::IF_TRUE, ir::Select::IF_FALSE];
                    (arms.map(|arm| function.operand(inst, arm)).to_vec(), false)
                }
                Opcode::Load => {
                    let pointer = function.operand(inst, ir::Load::POINTER);
                    if function.result_of(Opcode::Alloca, pointer).is_some() {
                        let is_tested = is_tested
                            || loads_of(function, pointer).any(|it| is_compared(function, it, 3));
                        let stores = function.insts().filter_map(|inst| function.as_store(inst));
                        let stores: Vec<_> =
                            stores.filter(|it| it.pointer().value == pointer).collect();
                        domain.has_bounded_value |= stores.is_empty();
                        domain.has_variable_pointer |= stores.is_empty();
                        return stores.iter().for_each(|it| {
                            self.add_value(function, it.value().value, domain, visited, is_tested)
                        });
                    }
                    let is_bounded = function.attachments(inst).iter().any(|it| {
                        it.known_kind()
                            .is_some_and(|it| it.meaning() == ir::AttachmentMeaning::Poison)
                    });
                    (Vec::new(), !is_bounded && !function.kind(pointer).is_constant())
                }
                Opcode::Call | Opcode::Invoke => {
                    let is_opaque = function.callee(inst).is_none_or(|it| {
                        !it.is_intrinsic() && module.global(it).is_some_and(|it| !it.is_definition)
                    });
                    let mut attributes =
                        module.call_attributes(function, inst, ir::AttributePosition::Return);
                    (Vec::new(), is_opaque && !attributes.any(|it| is_bounding(it.kind)))
                }
                _ => (Vec::new(), false),
            },
            _ => (Vec::new(), false),
        };
        if sources.is_empty() {
            domain.is_free |= is_unknown && !is_tested;
            domain.has_variable_pointer |= ty.is_pointer();
            domain.has_bounded_value = true;
        }
        sources
            .into_iter()
            .for_each(|source| self.add_value(function, source, domain, visited, is_tested));
    }
}

fn is_bounding(kind: ir::AttributeKind) -> bool {
    use ir::AttributeKind::*;
    matches!(kind, Range | NonNull | Dereferenceable | NoFpClass)
}

fn calls_of(function: &Function, name: Name) -> impl Iterator<Item = Inst> {
    function.insts().filter(move |&inst| function.callee(inst) == Some(name))
}

fn loads_of(function: &Function, slot: Value) -> impl Iterator<Item = Value> {
    let loads = function.insts().filter_map(|inst| function.as_load(inst));
    loads
        .filter(move |load| load.pointer().value == slot)
        .filter_map(|load| function[load.inst].result)
}

/// Whether the value, or one that is computed from it in up to `depth` steps, is compared.
fn is_compared(function: &Function, value: Value, depth: u32) -> bool {
    let users =
        function.insts().filter(|&inst| function.operands(inst).iter().any(|it| it.value == value));
    users.into_iter().any(|user| match function[user].opcode {
        Opcode::ICmp | Opcode::FCmp | Opcode::Switch | Opcode::Br => true,
        opcode
            if depth > 0
                && (opcode.is_int_binary() || opcode.is_cast() || opcode == Opcode::Freeze) =>
        {
            function[user].result.is_some_and(|result| is_compared(function, result, depth - 1))
        }
        _ => false,
    })
}
