//! Intrinsics. One that is not modelled is an unknown function of which LLVM knows more.

use std::cmp::Ordering::{Greater, Less};
use std::hash::BuildHasher;

use ir::{Family, Flags, Intrinsic, Name, Opcode, Type};
use rustc_apfloat::Round;
use rustc_hash::FxBuildHasher;

use super::access::Site;
use super::call::Call;
use super::{Machine, leading};
use crate::arithmetic::float::{self, NanRule, Operation};
use crate::arithmetic::{integer, integer_intrinsic};
use crate::bits::Bits;
use crate::datum::{Datum, Lanes};
use crate::history::Promise;
use crate::library::{Library, Output};
use crate::memory::Kind;
use crate::run::Completion;
use crate::stop::{Result, Stop};
use crate::taint::Taint;
use crate::trace::Step;
use crate::value::{Byte, ObjectId, Pointer, Scalar};
use crate::verdict::{Callee, Side, Undefined};

/// The operation of an intrinsic from floats to a float, and how many operands it takes.
pub(super) fn float_operation(intrinsic: Intrinsic) -> Option<(Operation, usize)> {
    let inexact = |function| Operation::Inexact(intrinsic.name(), function);
    Some(match intrinsic {
        Intrinsic::Fabs => (Operation::Abs, 1),
        Intrinsic::Copysign => (Operation::CopySign, 2),
        Intrinsic::Sqrt => (Operation::Sqrt, 1),
        Intrinsic::Fma => (Operation::Fma, 3),
        Intrinsic::Fmuladd => (Operation::MulAdd, 3),
        Intrinsic::Canonicalize => (Operation::Convert, 1),
        Intrinsic::Floor => (Operation::Round(Round::TowardNegative), 1),
        Intrinsic::Ceil => (Operation::Round(Round::TowardPositive), 1),
        Intrinsic::Trunc => (Operation::Round(Round::TowardZero), 1),
        Intrinsic::Round => (Operation::Round(Round::NearestTiesToAway), 1),
        Intrinsic::Rint | Intrinsic::Nearbyint | Intrinsic::Roundeven => {
            (Operation::Round(Round::NearestTiesToEven), 1)
        }
        Intrinsic::Minimum => (Operation::Extreme(Less, NanRule::Propagate), 2),
        Intrinsic::Maximum => (Operation::Extreme(Greater, NanRule::Propagate), 2),
        Intrinsic::Minimumnum => (Operation::Extreme(Less, NanRule::Ignore), 2),
        Intrinsic::Maximumnum => (Operation::Extreme(Greater, NanRule::Ignore), 2),
        Intrinsic::Minnum => (Operation::Extreme(Less, NanRule::IgnoreWithEitherZero), 2),
        Intrinsic::Maxnum => (Operation::Extreme(Greater, NanRule::IgnoreWithEitherZero), 2),
        Intrinsic::Sin => (inexact(|x, _| x.sin()), 1),
        Intrinsic::Cos => (inexact(|x, _| x.cos()), 1),
        Intrinsic::Tan => (inexact(|x, _| x.tan()), 1),
        Intrinsic::Asin => (inexact(|x, _| x.asin()), 1),
        Intrinsic::Acos => (inexact(|x, _| x.acos()), 1),
        Intrinsic::Atan => (inexact(|x, _| x.atan()), 1),
        Intrinsic::Sinh => (inexact(|x, _| x.sinh()), 1),
        Intrinsic::Cosh => (inexact(|x, _| x.cosh()), 1),
        Intrinsic::Tanh => (inexact(|x, _| x.tanh()), 1),
        Intrinsic::Exp => (inexact(|x, _| x.exp()), 1),
        Intrinsic::Exp2 => (inexact(|x, _| x.exp2()), 1),
        Intrinsic::Exp10 => (inexact(|x, _| 10f64.powf(x)), 1),
        Intrinsic::Log => (inexact(|x, _| x.ln()), 1),
        Intrinsic::Log2 => (inexact(|x, _| x.log2()), 1),
        Intrinsic::Log10 => (inexact(|x, _| x.log10()), 1),
        Intrinsic::Atan2 => (inexact(f64::atan2), 2),
        Intrinsic::Pow => (inexact(f64::powf), 2),
        _ => return None,
    })
}

impl Machine<'_, '_> {
    pub(super) fn call_intrinsic(&mut self, name: Name, call: &Call<'_>) -> Result<Completion> {
        // A call that fits no form of its intrinsic is invalid, and is left to the verifier.
        let is_well_formed =
            |it: &Intrinsic| call.routine.is_well_formed(self.program, call.inst, *it);
        if let Some(intrinsic) = name.intrinsic().filter(is_well_formed) {
            let result = match intrinsic.family() {
                Family::Integer => self.integer_intrinsic(intrinsic, call)?,
                Family::Float => self.float_intrinsic(intrinsic, call)?,
                Family::Debug => Some(Datum::VOID),
                _ => match self.vector_intrinsic(intrinsic, call)? {
                    None => self.other_intrinsic(intrinsic, call)?,
                    result => result,
                },
            };
            if let Some(result) = result {
                return Ok(Completion::Returns(result));
            }
        }
        let library = match name.intrinsic() {
            Some(Intrinsic::Trap | Intrinsic::Ubsantrap) => Library::Output(Output::Exit),
            _ if !call.contract.is_annotated && call.data.ty != Type::VOID => Library::Pure,
            _ => Library::Other,
        };
        self.call_unknown(Callee::Named(name), Some(library), call)
    }

    /// Lane `index` of each argument, ready to be computed with.
    fn numbers(&mut self, arguments: &[Datum], index: usize) -> Result<Vec<Scalar>> {
        arguments
            .iter()
            .map(|it| Ok(self.number(it.lanes.lane(index), self.leaf(it.ty)?)))
            .collect()
    }

    fn integer_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        call: &Call<'_>,
    ) -> Result<Option<Datum>> {
        let (ty, arguments) = (call.data.ty, call.arguments);
        let [first] = leading(arguments)?;
        if let Some((opcode, is_signed)) = integer_intrinsic::with_overflow(intrinsic) {
            let (mut results, mut overflows, width) =
                (Vec::new(), Vec::new(), self.leaf(first.ty)?.width);
            for index in 0..first.lanes.len() {
                let operands = <[Scalar; 2]>::try_from(self.numbers(arguments, index)?)
                    .map_err(|_| Stop::invalid())?;
                results.push(integer::binary(opcode, Flags::empty(), width, &operands)?);
                overflows.push(match &operands {
                    [Scalar::Bits(a), Scalar::Bits(b)] => {
                        integer::overflows(opcode, is_signed, a, b).into()
                    }
                    _ => Scalar::poison_among(&operands).unwrap_or(Scalar::any(1)),
                });
            }
            let (mut sum, mut flag) =
                (Datum::new(first.ty, results.clone()), Datum::new(Type::I1, overflows.clone()));
            self.trace_step(Step::Binary(opcode), arguments, &mut sum);
            self.trace_step(Step::Opaque, arguments, &mut flag);
            let node = self.trace_lanes(&[sum.node, flag.node]);
            return Ok(Some(Datum { node, ..self.datum(ty, [results, overflows].concat()) }));
        }
        let Some(formula) = integer_intrinsic::formula(intrinsic) else { return Ok(None) };
        let width = self.leaf(ty)?.width;
        let lanes = Lanes::build(first.lanes.len(), |index| {
            let operands = self.numbers(arguments, index)?;
            let is_total =
                operands.last().is_some_and(|last| integer_intrinsic::is_total(intrinsic, last));
            Ok(integer_intrinsic::apply(formula, is_total, width, &operands))
        })?;
        let mut result = self.datum(ty, lanes);
        self.trace_step(Step::Opaque, arguments, &mut result);
        Ok(Some(result))
    }

    /// Also for a library function, whose type may be any.
    pub(super) fn float_call(
        &mut self,
        operation: Operation,
        count: usize,
        call: &Call<'_>,
    ) -> Result<Option<Datum>> {
        let (ty, arguments) = (call.data.ty, call.arguments);
        if !ty.scalar().is_float()
            || arguments.len() != count
            || arguments.iter().any(|it| it.ty != ty)
        {
            return Ok(None);
        }
        let (leaf, [first]) = (self.leaf(ty)?, leading(arguments)?);
        let lanes = Lanes::build(first.lanes.len(), |index| {
            let operands: Vec<_> =
                arguments.iter().map(|it| it.lanes.lane(index).clone()).collect();
            Ok(self.float(operation, call.data.flags, leaf, leaf, &operands))
        })?;
        let mut result = self.datum(ty, lanes);
        self.trace_step(Step::Opaque, arguments, &mut result);
        Ok(Some(result))
    }

    pub(super) fn float_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        call: &Call<'_>,
    ) -> Result<Option<Datum>> {
        if let Some((operation, count)) = float_operation(intrinsic) {
            return self.float_call(operation, count, call);
        }
        let (ty, flags) = (call.data.ty, call.data.flags);
        let Some((first, rest)) =
            call.arguments.split_first().filter(|it| it.0.ty.scalar().is_float())
        else {
            return Ok(None);
        };
        let (from, second) =
            (self.leaf(first.ty)?, rest.first().filter(|it| it.ty.scalar().is_int()));
        let lanes = match (intrinsic, second) {
            (Intrinsic::ArithmeticFence, _) => first.lanes.clone(),
            (Intrinsic::FptosiSat | Intrinsic::FptouiSat, _) => {
                let (to, is_signed) = (self.leaf(ty)?, intrinsic == Intrinsic::FptosiSat);
                Lanes::build(first.lanes.len(), |it| {
                    Ok(self.float_to_integer(is_signed, true, from, to, &first.lanes[it]))
                })?
            }
            (Intrinsic::IsFpclass, Some(classes)) => {
                let classes = self.concrete(classes)?.low() as u32;
                Lanes::build(first.lanes.len(), |it| {
                    Ok(self.is_of_class(from, &first.lanes[it], classes))
                })?
            }
            (Intrinsic::Powi, Some(exponent)) if first.ty == ty => {
                Lanes::build(first.lanes.len(), |it| {
                    let exponent = self.integer_to_float(
                        true,
                        Flags::empty(),
                        self.leaf(exponent.ty)?,
                        from,
                        exponent.lanes.lane(it),
                    );
                    let operation = Operation::Inexact(intrinsic.name(), f64::powf);
                    Ok(self.float(
                        operation,
                        flags,
                        from,
                        from,
                        &[first.lanes[it].clone(), exponent],
                    ))
                })?
            }
            (Intrinsic::Ldexp, Some(_)) if first.ty == ty => {
                Lanes::build(first.lanes.len(), |index| {
                    let scaled =
                        match (&self.numbers(call.arguments, index)?[..], from.ty.float_type()) {
                            ([Scalar::Bits(bits), Scalar::Bits(exponent)], Some(format)) => {
                                Scalar::Bits(float::scale(
                                    format,
                                    bits,
                                    exponent.low_signed().clamp(-1 << 20, 1 << 20) as i32,
                                ))
                            }
                            (operands, _) => {
                                Scalar::poison_among(operands).unwrap_or(Scalar::Unknown)
                            }
                        };
                    if first.lanes[index].bits().zip(from.ty.float_type()).is_some_and(
                        |(it, format)| float::class_of(format, it) == float::class::SIGNALING,
                    ) {
                        self.taint_result(Taint::GUESS, "what becomes of a signaling NaN");
                    }
                    Ok(self.float(Operation::Convert, flags, from, from, &[scaled]))
                })?
            }
            _ => return Ok(None),
        };
        Ok(Some(self.datum(ty, lanes)))
    }

    fn other_intrinsic(&mut self, intrinsic: Intrinsic, call: &Call<'_>) -> Result<Option<Datum>> {
        let (ty, arguments) = (call.data.ty, call.arguments);
        let first = || arguments.first().ok_or_else(Stop::invalid);
        let scalar = match intrinsic {
            Intrinsic::Expect
            | Intrinsic::ExpectWithProbability
            | Intrinsic::SsaCopy
            | Intrinsic::ThreadlocalAddress
            | Intrinsic::Annotation
            | Intrinsic::PtrAnnotation
            | Intrinsic::PreserveStaticOffset
            | Intrinsic::LaunderInvariantGroup
            | Intrinsic::StripInvariantGroup => return Ok(Some(first()?.clone())),
            Intrinsic::Vscale => Scalar::int(self.leaf(ty)?.width, 1),
            Intrinsic::EhTypeidFor => {
                let name = match first()?.scalar().pointer().map(|it| it.object) {
                    Some(ObjectId::Global(name)) => name.as_str(),
                    _ => "",
                };
                Scalar::int(self.leaf(ty)?.width, 1 + FxBuildHasher.hash_one(name) % (1 << 30))
            }
            // The answer to each of these is the optimiser's to give. This one is always allowed.
            Intrinsic::IsConstant | Intrinsic::Objectsize => {
                self.taint_result(
                    Taint::PROMISE,
                    format_args!("what `@{}` is folded to", intrinsic.name()),
                );
                let is_greatest = intrinsic == Intrinsic::Objectsize
                    && matches!(arguments, [_, is_least, ..] if *is_least.scalar() == false.into());
                Scalar::Bits(Bits::from_i64(self.leaf(ty)?.width, -i64::from(is_greatest)))
            }
            Intrinsic::Ptrmask if ty.is_pointer() => {
                let (leaf, [pointer, mask]) = (self.leaf(ty)?, leading(arguments)?);
                if self.leaf(mask.ty)?.width != leaf.width {
                    return Ok(None);
                }
                let masked = self.binary(
                    Opcode::And,
                    Flags::empty(),
                    leaf,
                    pointer.scalar(),
                    mask.scalar(),
                )?;
                match (pointer.scalar().pointer(), masked) {
                    (Some(pointer), Scalar::Bits(bits)) if !bits.is_zero() => {
                        let address = self.address(pointer).ok_or_else(Stop::invalid)?;
                        Scalar::Pointer(
                            pointer.plus(bits.sub(&Bits::new(leaf.width, address)).low_signed()),
                        )
                    }
                    (_, masked) => self.pointer_from(masked, leaf),
                }
            }
            Intrinsic::Stacksave => {
                Scalar::Pointer(self.allocate(Kind::Heap, 0, 16, Byte::Undef)?)
            }
            Intrinsic::InvariantStart => {
                let [size, address] = leading(arguments)?;
                let size = self.concrete(size)?.saturated();
                let Some(pointer) = address.scalar().pointer() else {
                    return Ok(None);
                };
                let range = pointer.offset..pointer.offset.saturating_add_unsigned(size);
                self.object(pointer.object)?
                    .history
                    .invariant
                    .push((range, Promise::Intrinsic(intrinsic)));
                Scalar::Pointer(Pointer::NULL)
            }
            _ => return Ok(self.effect_intrinsic(intrinsic, call)?.then_some(Datum::VOID)),
        };
        Ok(Some(self.datum(ty, scalar)))
    }

    /// Runs an intrinsic without a result. False if it has no model.
    fn effect_intrinsic(&mut self, intrinsic: Intrinsic, call: &Call<'_>) -> Result<bool> {
        let arguments = call.arguments;
        let site = |address| Site::new(address, 1, call.notes);
        match intrinsic {
            Intrinsic::Assume => {
                let [condition] = leading(arguments)?;
                if self.concrete(condition)?.is_zero() {
                    self.suggest_repair(condition.node, 1);
                    return Err(Undefined::FalseAssumption.into());
                }
            }
            Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd => {
                let (address, size) = arguments.split_last().ok_or_else(Stop::invalid)?;
                let size = size.first().and_then(|size| size.scalar().bits()).map(Bits::saturated);
                self.set_live(address.scalar(), size, intrinsic == Intrinsic::LifetimeStart)?;
            }
            Intrinsic::InvariantEnd => {
                let [_start, _size, address] = leading(arguments)?;
                if let Some(pointer) = address.scalar().pointer() {
                    self.object(pointer.object)?
                        .history
                        .invariant
                        .retain(|(it, _)| it.start != pointer.offset);
                }
            }
            Intrinsic::VaStart => {
                let [list] = leading(arguments)?;
                let size = self.variadic_list_size(list);
                let cells = self.variadic_list(call.frame, size);
                self.store_cells(site(list), &cells)?;
            }
            Intrinsic::VaCopy => {
                let [to, from] = leading(arguments)?;
                let size = self.variadic_list_size(to);
                self.copy(site(to), site(from), size, true)?;
            }
            Intrinsic::VaEnd
            | Intrinsic::Donothing
            | Intrinsic::Sideeffect
            | Intrinsic::Pseudoprobe
            | Intrinsic::Prefetch
            | Intrinsic::Stackrestore
            | Intrinsic::VarAnnotation
            | Intrinsic::FakeUse
            | Intrinsic::NoaliasScopeDecl => {}
            _ if intrinsic.is_memory_transfer() || intrinsic.is_memory_set() => {
                self.memory_intrinsic(intrinsic, call)?
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// The list is a struct of up to 32 bytes on some targets, and one pointer on the others.
    fn variadic_list_size(&mut self, list: &Datum) -> u64 {
        match (list.scalar().pointer().map(|it| it.object), self.room(list)) {
            (Some(ObjectId::Local(_)), room @ ..=32) => room,
            _ => self.leaf(list.ty).map_or(8, |leaf| leaf.size() as u64),
        }
    }

    fn memory_intrinsic(&mut self, intrinsic: Intrinsic, call: &Call<'_>) -> Result<()> {
        let [to, from, size, rest @ ..] = call.arguments else { return Err(Stop::invalid()) };
        let is_shared = |it: &Datum| {
            it.scalar().pointer().is_some_and(|it| !matches!(it.object, ObjectId::Local(_)))
        };
        if rest.last().is_some_and(|it| *it.scalar() == true.into())
            && (is_shared(to) || is_shared(from))
        {
            self.taint_run(
                Taint::GUESS,
                format_args!("the accesses that a volatile `@{}` makes", intrinsic.name()),
            );
        }
        // Up to LLVM 6 the alignment was an argument.
        let align = if let [align, _] = rest { self.concrete(align)?.low() } else { 1 };
        let is_atomic = matches!(rest, [element] if element.ty != Type::I1);
        let site = |address| Site { is_atomic, ..Site::new(address, align, call.notes) };
        // Lengths were free to be `undef` before they were `noundef`.
        if self.side == Side::After && *size.scalar() == Scalar::Undef {
            return Ok(());
        }
        let bytes = self.concrete(size)?.saturated();
        if bytes > 0 && call.is_tail() && [to, from].iter().any(|it| self.is_on_own_stack(it, call))
        {
            self.undefined_before_only(Undefined::BrokenPromise("tail"))?;
        }
        for (address, promises) in [to, from].into_iter().zip(&call.contract.parameters) {
            address.scalar().pointer().inspect(|&it| self.note_need(it, 0, promises.align, false));
        }
        let may_overlap =
            matches!(intrinsic, Intrinsic::Memmove | Intrinsic::MemmoveElementUnorderedAtomic);
        let result = match intrinsic.is_memory_set() {
            true => self.fill(site(to), from, bytes),
            false => self.copy(site(to), site(from), bytes, may_overlap),
        };
        result.inspect_err(|_| self.suggest_repair(size.node, 3))
    }
}
