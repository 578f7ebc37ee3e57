//! The objects that a pointer may point into, and whether anything else can reach them. None of
//! this depends on the point in the program.

use std::cell::OnceCell;
use std::rc::Rc;

use ir::{
    AtomicRmw, AttributeKind, AttributePosition, CmpXchg, Function, GlobalKind, Module, Name,
    Opcode, Store, Value, ValueKind,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::address::Address;
use super::effects::{captures, may_suspend};
use crate::Uses;

/// How many pointers the search for objects may pass through.
const MOST_STEPS: usize = 48;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Object {
    /// An `alloca`, a `noalias` or `byval` parameter, or the `noalias` result of a call.
    Local(Value),
    Global {
        name: Name,
        is_constant: bool,
    },
    /// Whatever an ordinary parameter points into.
    Argument,
    /// Any object whose address has escaped.
    Escaped,
    Unknown,
}

pub(super) struct Objects<'a> {
    module: &'a Module,
    function: &'a Function,
    uses: OnceCell<Uses>,
    /// The caller runs during a suspend, with its own arguments and with what was returned to it.
    may_suspend: bool,
    of_pointer: FxHashMap<Value, Rc<[Object]>>,
    escapes: FxHashMap<Value, bool>,
}

impl<'a> Objects<'a> {
    pub(super) fn new(module: &'a Module, function: &'a Function) -> Self {
        let (of_pointer, escapes) = Default::default();
        Self {
            module,
            function,
            uses: OnceCell::new(),
            may_suspend: may_suspend(function),
            of_pointer,
            escapes,
        }
    }

    pub(super) fn of(&mut self, address: &Address) -> Rc<[Object]> {
        let pointer = match address {
            &Address::Value(pointer) => pointer,
            Address::Computed(operation, operands) => {
                return match carried(operation.opcode, operands) {
                    [] => Rc::new([Object::Unknown]),
                    carried => carried.iter().flat_map(|part| self.of(part).to_vec()).collect(),
                };
            }
            Address::Int(..) => return Rc::new([Object::Unknown]),
        };
        if let Some(objects) = self.of_pointer.get(&pointer) {
            return objects.clone();
        }
        let objects: Rc<[Object]> = self.search(pointer).into();
        self.of_pointer.insert(pointer, objects.clone());
        objects
    }

    pub(super) fn may_share(&mut self, first: &[Object], second: &[Object]) -> bool {
        first.iter().any(|&first| second.iter().any(|&second| self.may_be(first, second)))
    }

    fn may_be(&mut self, first: Object, second: Object) -> bool {
        match (first, second) {
            (Object::Unknown, _) | (_, Object::Unknown) => true,
            (Object::Local(local), Object::Escaped) | (Object::Escaped, Object::Local(local)) => {
                self.escapes(local)
            }
            (Object::Local(_), _)
            | (_, Object::Local(_))
            | (Object::Global { .. }, Object::Global { .. }) => first == second,
            _ => true,
        }
    }

    fn search(&self, pointer: Value) -> Vec<Object> {
        let function = self.function;
        let mut objects = Vec::new();
        let mut seen = vec![pointer];
        let mut next = 0;
        while let Some(&pointer) = seen.get(next) {
            next += 1;
            let sources: Vec<Value> = match function.kind(pointer) {
                &ValueKind::Result(inst) if function[inst].opcode == Opcode::Phi => {
                    function.incoming(inst).map(|entry| entry.value.value).collect()
                }
                &ValueKind::Result(inst) => {
                    let carried = carried(function[inst].opcode, function.operands(inst));
                    carried.iter().map(|operand| operand.value).collect()
                }
                ValueKind::Expression(constant) => {
                    carried(constant.opcode, &constant.operands).into()
                }
                _ => Vec::new(),
            };
            if sources.is_empty() {
                objects.push(self.classify(pointer));
            }
            for source in sources {
                if seen.len() == MOST_STEPS {
                    return vec![Object::Unknown];
                } else if !seen.contains(&source) {
                    seen.push(source);
                }
            }
        }
        objects.dedup();
        objects
    }

    fn classify(&self, pointer: Value) -> Object {
        let (module, function) = (self.module, self.function);
        let is_own = |attribute: ir::Attribute| {
            matches!(attribute.kind, AttributeKind::NoAlias | AttributeKind::ByVal)
        };
        let is_local = match *function.kind(pointer) {
            ValueKind::Global(name) => {
                return match module.global(name) {
                    Some(global) if global.kind == GlobalKind::Variable => {
                        Object::Global { name, is_constant: global.is_constant }
                    }
                    _ => Object::Escaped,
                };
            }
            ValueKind::Parameter(index) => {
                let position = AttributePosition::Parameter(index);
                let mut attributes = module.attributes_at(&function.header.attributes, position);
                if !attributes
                    .any(|it| is_own(it) && (it.kind == AttributeKind::ByVal || !self.may_suspend))
                {
                    return Object::Argument;
                }
                true
            }
            ValueKind::Result(inst) if function[inst].opcode.is_call() => {
                module.call_attributes(function, inst, AttributePosition::Return).any(is_own)
            }
            ValueKind::Result(inst) => function[inst].opcode == Opcode::Alloca,
            _ => false,
        };
        if is_local { Object::Local(pointer) } else { Object::Escaped }
    }

    /// Whether a pointer into `local` is ever handled in a way that [`Self::search`] cannot follow.
    fn escapes(&mut self, local: Value) -> bool {
        let (module, function) = (self.module, self.function);
        *self.escapes.entry(local).or_insert_with(|| {
            let uses = self.uses.get_or_init(|| Uses::compute(function));
            let mut seen = FxHashSet::from_iter([local]);
            let mut pending = vec![local];
            while let Some(pointer) = pending.pop() {
                for used in uses.of(pointer) {
                    let user = &function[used.inst];
                    let stays = match user.opcode {
                        Opcode::Load | Opcode::ICmp => true,
                        Opcode::Ret => !self.may_suspend,
                        Opcode::Store => used.operand == Store::POINTER,
                        Opcode::CmpXchg => used.operand == CmpXchg::POINTER,
                        Opcode::AtomicRmw => used.operand == AtomicRmw::POINTER,
                        Opcode::Call | Opcode::Invoke => {
                            let index = function
                                .as_call(used.inst)
                                .and_then(|it| it.argument_index(used.operand));
                            index.is_some_and(|index| !captures(module, function, used.inst, index))
                        }
                        opcode
                            if opcode == Opcode::Phi || !carried(opcode, &[(); 3]).is_empty() =>
                        {
                            pending.extend(user.result.filter(|&result| seen.insert(result)));
                            user.ty.is_pointer()
                        }
                        _ => false,
                    };
                    if !stays || seen.len() > MOST_STEPS * MOST_STEPS {
                        return true;
                    }
                }
            }
            false
        })
    }
}

/// The operands whose object the result may point into.
fn carried<T>(opcode: Opcode, operands: &[T]) -> &[T] {
    let carried = match opcode {
        Opcode::GetElementPtr | Opcode::BitCast | Opcode::AddrSpaceCast => operands.get(..1),
        Opcode::Select => operands.get(1..),
        _ => None,
    };
    carried.unwrap_or_default()
}
