//! Intrinsics. One that is not modelled is an external function of which LLVM knows more.

use ir::{Name, Opcode, Type};

use super::access::Site;
use super::call::{Call, Completion};
use super::{Machine, Typed, floating, operand};
use crate::arithmetic::integer_intrinsic;
use crate::caveat::Caveat;
use crate::contract::Promises;
use crate::library::Library;
use crate::memory::Byte;
use crate::run::Callee;
use crate::stop::{Result, Stop};
use crate::value::{Lanes, Scalar};

impl Machine<'_, '_> {
    pub(super) fn call_intrinsic(&mut self, name: Name, call: &Call<'_>) -> Result<Completion> {
        let stem = ir::intrinsic_stem(name.as_str()).trim_start_matches("llvm.");
        let result = match self.lanewise_intrinsic(stem, call)? {
            None => self.vector_intrinsic(stem, call)?,
            result => result,
        };
        if let Some(result) =
            result.map_or_else(|| self.other_intrinsic(stem, call), |it| Ok(Some(it)))?
        {
            return Ok(Completion::Returns(result));
        }
        // LLVM knows an intrinsic's attributes whether or not they are written.
        let is_pure = !call.contract.is_annotated && call.ty != Type::VOID;
        let library = if is_pure { Library::Pure } else { Library::Other };
        self.call_external(Callee::Named(name), Some(library), call)
    }

    fn lanewise_intrinsic(&mut self, stem: &str, call: &Call<'_>) -> Result<Option<Lanes>> {
        let formula = integer_intrinsic::formula(stem);
        let overflow =
            stem.strip_suffix(".with.overflow").and_then(|it| Opcode::from_keyword(it.get(1..)?));
        let is_conversion = matches!(stem, "fptosi.sat" | "fptoui.sat");
        if !(formula.is_some()
            || overflow.is_some()
            || is_conversion
            || stem == "is.fpclass"
            || floating::is_modelled(stem))
        {
            return Ok(None);
        }
        let (ty, first) = operand(call.arguments, 0)?;
        let (from, flags) = (self.leaf(*ty)?, call.routine.function[call.inst].flags);
        let lanes = |machine: &Self, index| {
            let lane = |(_, value): &Typed| machine.settle(value.lane(index), from);
            [0, 1, 2].map(|it| call.arguments.get(it).map_or(Scalar::exact(0), lane))
        };
        if let Some(opcode) = overflow {
            let pairs = (0..first.len()).map(|index| {
                let [a, b, _] = lanes(self, index);
                integer_intrinsic::with_overflow(opcode, stem.starts_with('s'), from.width, [a, b])
            });
            let (results, overflows): (Vec<_>, Vec<_>) = pairs.map(<(_, _)>::from).unzip();
            return Ok(Some([results, overflows].concat().into()));
        }
        let to = self.leaf(call.ty)?;
        let result = Lanes::build(first.len(), |index| {
            let operands = lanes(self, index);
            Ok(match formula {
                Some(formula) => integer_intrinsic::apply(formula, from.width, to.width, operands),
                None if is_conversion => self.float_to_integer(stem, from, to, operands[0]),
                None if stem == "is.fpclass" => {
                    self.is_of_class(from, operands[0], operands[1].known().unwrap_or(0))
                }
                None => self.float(stem, flags, from, to, &operands[..call.arguments.len().min(3)]),
            })
        });
        result.map(Some)
    }

    fn other_intrinsic(&mut self, stem: &str, call: &Call<'_>) -> Result<Option<Lanes>> {
        let first = || operand(call.arguments, 0);
        match stem {
            "expect"
            | "expect.with.probability"
            | "ssa.copy"
            | "threadlocal.address"
            | "annotation"
            | "ptr.annotation"
            | "arithmetic.fence"
            | "launder.invariant.group"
            | "strip.invariant.group" => {
                return Ok(Some(first()?.1.clone()));
            }
            "vscale" => return Ok(Some(Scalar::exact(1).into())),
            "eh.typeid.for" => {
                let shape = self.program.shape(call.ty)?;
                return Ok(Some(self.world.pure_result(
                    (stem, first()?.1.lane(0)),
                    &shape,
                    &Promises::default(),
                )));
            }
            "stacksave" => return Ok(Some(Scalar::Pointer(self.allocate(0, Byte::Undef)?).into())),
            "invariant.start" => {
                if let Some(pointer) = operand(call.arguments, 1)?.1.lane(0).pointer() {
                    self.object(pointer.object)?.is_suspect = true;
                }
                // The result means nothing outside `invariant.end`.
                return Ok(Some(Scalar::Poison.into()));
            }
            "assume" if self.decisive(first()?)? == 0 => {
                return Err(Stop::Undefined("assumes something false"));
            }
            "lifetime.start" | "lifetime.end" => {
                let (_, address) = call.arguments.last().ok_or_else(Stop::invalid)?;
                self.set_live(address.lane(0), stem == "lifetime.start")?;
            }
            "assume"
            | "donothing"
            | "sideeffect"
            | "pseudoprobe"
            | "prefetch"
            | "stackrestore"
            | "var.annotation"
            | "invariant.end"
            | "fake.use"
            | "experimental.noalias.scope.decl" => {}
            _ if stem.starts_with("dbg.") => {}
            _ => match stem.split_once('.').unwrap_or((stem, "")) {
                (
                    name @ ("memcpy" | "memmove" | "memset"),
                    "" | "inline" | "element.unordered.atomic",
                ) => {
                    self.memory_intrinsic(name, call)?;
                }
                _ => return Ok(None),
            },
        }
        Ok(Some(Lanes::void()))
    }

    fn memory_intrinsic(&mut self, name: &str, call: &Call<'_>) -> Result<()> {
        let [to, from, size, rest @ ..] = call.arguments else { return Err(Stop::invalid()) };
        if rest.last().is_some_and(|(ty, flag)| *ty == Type::I1 && flag.lane(0) != false.into()) {
            self.note(Caveat::Guess, format_args!("the accesses that a volatile `{name}` makes"));
        }
        // Up to LLVM 6 the alignment was an argument.
        let align = if let [align, _] = rest { self.decisive(align)? as u64 } else { 1 };
        let (size, site) =
            (self.decisive(size)? as u64, |address| Site::new(address, align, call.notes));
        match name {
            "memset" => self.fill(site(to), from, size),
            _ => self.copy(site(to), site(from), size, name == "memmove"),
        }
    }
}
