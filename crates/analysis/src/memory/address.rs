//! PHI translation: what an address that is computed in a block would be, if it were computed at
//! the end of a predecessor. Nothing is added to the function, so a failure leaves nothing behind.

use std::fmt::{self, Display, Formatter};
use std::rc::Rc;

use ir::{Block, Flags, Function, Inst, Module, Opcode, Type, Value};

use super::terms::{Operation, Term, Terms};

/// Bounds the size of an address, and with it all recursion over one.
const MOST_NODES: u32 = 48;

/// A computation over values of the function, which may not exist as instructions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Address {
    Value(Value),
    Int(Type, i64),
    Computed(Operation, Rc<[Address]>),
}

impl Address {
    /// From the top of `block` to the end of `predecessor`. Fails with the instruction in `block`
    /// whose result cannot be known earlier.
    pub(super) fn translate(
        &self,
        function: &Function,
        terms: &mut Terms<'_>,
        block: Block,
        predecessor: Block,
    ) -> Result<Self, Inst> {
        Translation { function, terms, block, predecessor, nodes: self.nodes() }.run(self)
    }

    pub fn ty(&self, function: &Function) -> Type {
        match *self {
            Self::Value(value) => function.type_of(value),
            Self::Int(ty, _) | Self::Computed(Operation { ty, .. }, _) => ty,
        }
    }

    /// As an operand, with computations written like constant expressions.
    pub fn display(&self, module: &Module, function: &Function) -> impl Display {
        fmt::from_fn(move |f| self.write(f, module, function))
    }

    pub(super) fn term(&self, function: &Function, terms: &mut Terms<'_>) -> Term {
        match self {
            &Self::Value(value) => terms.of(value),
            &Self::Int(_, int) => Term::constant(int),
            Self::Computed(operation, operands) => {
                let typed = |operand: &Self| (operand.ty(function), operand.term(function, terms));
                let operands = operands.iter().map(typed).collect();
                terms.apply(*operation, operands)
            }
        }
    }

    fn of(function: &Function, value: Value) -> Self {
        let constant = function.as_int(value).map(|int| Self::Int(function.type_of(value), int));
        constant.unwrap_or(Self::Value(value))
    }

    fn nodes(&self) -> u32 {
        match self {
            Self::Computed(_, operands) => 1 + operands.iter().map(Self::nodes).sum::<u32>(),
            _ => 1,
        }
    }

    fn write(&self, f: &mut Formatter<'_>, module: &Module, function: &Function) -> fmt::Result {
        let (operation, operands) = match self {
            &Self::Value(value) => return function.display(module, value).fmt(f),
            &Self::Int(Type::I1, int) => return (int != 0).fmt(f),
            Self::Int(_, int) => return int.fmt(f),
            Self::Computed(operation, operands) => (operation, operands),
        };
        write!(f, "{}{}", operation.opcode, operation.flags)?;
        operation.predicate.iter().try_for_each(|predicate| write!(f, " {predicate}"))?;
        f.write_str(" (")?;
        if operation.opcode == Opcode::GetElementPtr {
            write!(f, "{}, ", operation.subject_type)?;
        }
        for (index, operand) in operands.iter().enumerate() {
            write!(f, "{}{} ", if index == 0 { "" } else { ", " }, operand.ty(function))?;
            operand.write(f, module, function)?;
        }
        if operation.opcode.is_cast() {
            write!(f, " to {})", operation.ty)
        } else {
            f.write_str(")")
        }
    }
}

struct Translation<'a, 'terms> {
    function: &'a Function,
    terms: &'a mut Terms<'terms>,
    block: Block,
    predecessor: Block,
    nodes: u32,
}

impl Translation<'_, '_> {
    fn run(&mut self, address: &Address) -> Result<Address, Inst> {
        let function = self.function;
        let value = match address {
            Address::Int(..) => return Ok(address.clone()),
            Address::Computed(operation, operands) => return self.compute(*operation, operands),
            &Address::Value(value) => value,
        };
        let Some(inst) = function.as_inst(value).filter(|&inst| function[inst].block == self.block)
        else {
            return Ok(address.clone());
        };
        if function[inst].opcode == Opcode::Phi {
            let entry = function.incoming_from(inst, self.predecessor).ok_or(inst)?;
            return Ok(Address::of(function, entry.value));
        }
        let (operation, operands) = Operation::of(function, value).ok_or(inst)?;
        self.nodes += operands.len() as u32;
        if self.nodes > MOST_NODES {
            return Err(inst);
        }
        let operands: Vec<_> =
            operands.into_iter().map(|part| Address::of(function, part)).collect();
        self.compute(operation, &operands)
    }

    fn compute(&mut self, operation: Operation, operands: &[Address]) -> Result<Address, Inst> {
        let operands = operands.iter().map(|operand| self.run(operand));
        let operands = operands.collect::<Result<Rc<[_]>, _>>()?;
        Ok(self.simplify(operation, operands))
    }

    fn simplify(&mut self, operation: Operation, operands: Rc<[Address]>) -> Address {
        let function = self.function;
        let address = Address::Computed(operation, operands.clone());
        let term = address.term(function, self.terms);
        if let Some(int) = term.as_constant().filter(|_| operation.ty.is_int()) {
            return Address::Int(operation.ty, int);
        }
        // Adding zero, or a `getelementptr` that goes nowhere.
        if let Some(first) = operands.first()
            && first.ty(function) == operation.ty
            && first.term(function, self.terms) == term
        {
            return first.clone();
        }
        if let (Opcode::Add, [inner, Address::Int(ty, outer_step)]) = (operation.opcode, &*operands)
            && let Some((start, inner_step)) = self.as_step(inner)
        {
            let step = Term::constant(inner_step);
            let steps = vec![(*ty, step), (*ty, Term::constant(*outer_step))];
            if let Some(step) = self.terms.apply(operation, steps).as_constant() {
                // That neither addition overflows says nothing of the sum of their steps.
                let operation = Operation { flags: Flags::empty(), ..operation };
                let operands = Rc::from([start.clone(), Address::Int(*ty, step)]);
                return if step == 0 { start } else { Address::Computed(operation, operands) };
            }
        }
        address
    }

    /// Takes `add %start, step` apart.
    fn as_step(&self, address: &Address) -> Option<(Address, i64)> {
        match address {
            Address::Computed(Operation { opcode: Opcode::Add, .. }, operands) => {
                let [start, Address::Int(_, step)] = &**operands else { return None };
                Some((start.clone(), *step))
            }
            &Address::Value(value) => {
                let add = self.function.as_inst(value)?;
                let (Opcode::Add, [start, step]) =
                    (self.function[add].opcode, self.function.operands(add))
                else {
                    return None;
                };
                Some((Address::of(self.function, start.value), self.function.as_int(step.value)?))
            }
            _ => None,
        }
    }
}
