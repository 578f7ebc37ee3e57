//! Statepoints, under a collector that moves every object at each one.
//!
//! No bytes are copied. Instead each GC pointer in the registers of the calling frame is pointed at
//! a dead object, which stands for where its object used to be, and `gc.relocate` gives the live
//! pointer back. Pointers in memory are the collector's to update, so they stay as they are.

mod polls;
mod stale;

use std::rc::Rc;

use analysis::is_gc_pointer;
use ir::{
    AttributeKind, AttributeMeaning, AttributePosition, Function, Inst, Intrinsic, Opcode, Type,
    Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::polls::Poll;
use self::stale::Move;
use super::call::Call;
use super::control::Frame;
use super::forward::Forwarded;
use super::{Machine, leading};
use crate::cause::{Cause, Instruction};
use crate::datum::{Datum, Lanes};
use crate::run::Completion;
use crate::stop::{Result, Stop};
use crate::value::{ObjectId, Pointer, Scalar};
use crate::verdict::{Callee, Side, Undefined};

/// The indices among a statepoint's arguments of its callee, and of the first that it passes on.
const CALLEE: usize = 2;
const FIRST_ARGUMENT: usize = 5;

/// What one run knows of its statepoints.
#[derive(Default)]
pub(super) struct Collector {
    /// The latest run of each, by its frame and by its token or that of its landing pad.
    statepoints: FxHashMap<(u32, Value), Rc<Statepoint>>,
    /// By the dead object that a stale pointer points into.
    moves: FxHashMap<ObjectId, Move>,
}

/// What both runs have shown of the functions with a GC strategy.
#[derive(Default)]
pub(super) struct CollectorScript {
    /// The GC pointers that were not derived from another, and so count as the starts of objects.
    bases: FxHashSet<Pointer>,
    /// The ABI attributes, by argument, that every call of a callee had in the run before.
    attributes: FxHashMap<Callee, Vec<(usize, AttributeKind)>>,
}

struct Statepoint {
    at: Instruction,
    /// What a `gc.relocate` indexes, as it was before the call.
    live: Vec<Datum>,
    result: Datum,
}

impl Machine<'_, '_> {
    /// `None` if the intrinsic is not a statepoint or one of its projections.
    pub(super) fn collector_intrinsic(
        &mut self,
        frame: &mut Frame,
        intrinsic: Intrinsic,
        call: &Call<'_>,
    ) -> Result<Option<Completion>> {
        if intrinsic == Intrinsic::GcStatepoint {
            return self.statepoint(frame, call).map(Some);
        } else if !matches!(intrinsic, Intrinsic::GcResult | Intrinsic::GcRelocate) {
            return Ok(None);
        }
        let token =
            call.routine.function().arguments(call.inst).first().ok_or_else(Stop::invalid)?;
        let statepoint = self.collector.statepoints.get(&(frame.number, token.value)).cloned();
        let statepoint =
            statepoint.ok_or_else(|| Stop::undecided("uses a token of no statepoint"))?;
        let result = match intrinsic {
            Intrinsic::GcResult => statepoint.result.clone(),
            _ => self.relocate(&statepoint, call)?,
        };
        Ok(Some(Completion::Returns(Datum { ty: call.data.ty, ..result })))
    }

    fn statepoint(&mut self, frame: &mut Frame, call: &Call<'_>) -> Result<Completion> {
        let function = call.routine.function();
        let [_id, patch_bytes, target, count] = leading(call.arguments)?;
        let count = self.concrete(count)?.saturated() as usize;
        let arguments = call.arguments.get(FIRST_ARGUMENT..FIRST_ARGUMENT.saturating_add(count));
        let arguments = arguments.ok_or_else(Stop::invalid)?;
        // Up to LLVM 10 the live pointers were arguments.
        let live = match function.bundles(call.inst).iter().find(|it| it.tag.as_str() == "gc-live")
        {
            Some(bundle) => (bundle.first_operand..bundle.first_operand + bundle.operand_count)
                .map(|index| {
                    let datum = self.read(frame, function, call.inst, index as usize)?;
                    // The collector follows each of them, whether or not the function does.
                    self.check_use(
                        call.instruction(),
                        function.operand(call.inst, index as usize),
                        &datum,
                    )?;
                    Ok(datum)
                })
                .collect::<Result<_>>()?,
            None => call.arguments.to_vec(),
        };
        let is_patched = patch_bytes.scalar().bits().is_some_and(|it| !it.is_zero());
        if is_patched && *target.scalar() == Scalar::NULL {
            return Err(Stop::undecided("has a statepoint whose call is patched in later"));
        }
        let callee = self.callee_at(target)?;
        let position = AttributePosition::Parameter(CALLEE as u32);
        let mut attributes =
            self.program.module.attributes_at(function.attributes(call.inst), position);
        let ty = attributes.find_map(|it| it.ty()).or(target.ty.pointee());
        let result = ty.and_then(Type::signature).ok_or_else(Stop::invalid)?.result;
        let completion = match self.poll_call(call.routine, &callee, result)? {
            Some(completion) => completion,
            None => {
                self.check_abi_attributes(&callee, call)?;
                let first_argument = Some(FIRST_ARGUMENT as u32);
                self.forward(Forwarded { callee, arguments, result, first_argument }, call)?
            }
        };
        let at = call.instruction();
        self.move_objects(frame, at)?;
        let (token, result) = match &completion {
            Completion::Returns(result) => (call.data.result, result.clone()),
            Completion::Unwinds(_) => (landing_pad(function, call.inst), Datum::VOID),
        };
        let statepoint = Rc::new(Statepoint { at, live, result });
        self.collector.statepoints.extend(token.map(|token| ((frame.number, token), statepoint)));
        Ok(match completion {
            Completion::Returns(_) => {
                Completion::Returns(Datum::new(call.data.ty, Scalar::Unknown))
            }
            unwinds => unwinds,
        })
    }

    /// A collector finds the object through the base, and keeps the derived pointer's offset to it.
    fn relocate(&mut self, statepoint: &Statepoint, call: &Call<'_>) -> Result<Datum> {
        let [_token, base, derived] = leading(call.arguments)?;
        let live = |index: &Datum| statepoint.live.get(index.scalar().bits()?.saturated() as usize);
        let (base, derived) = live(base).zip(live(derived)).ok_or_else(Stop::invalid)?;
        let (function, mut former) = (call.routine.function(), FxHashMap::default());
        let moved = Move { statepoint: statepoint.at, relocate: Some(call.instruction()) };
        let lanes = Lanes::build(derived.lanes.len(), |index| {
            let lane = derived.lanes.lane(index);
            let Some(pointer) = lane.pointer().filter(|&it| self.is_moved(function, it)) else {
                return Ok(lane.clone());
            };
            let is_right = match base.lanes.lane(index) {
                Scalar::Pointer(start) => {
                    start.object == pointer.object
                        && (start.offset == 0
                            || !is_gc_pointer(base.ty)
                            || self.script.collector.bases.contains(&start.place()))
                }
                Scalar::Unknown | Scalar::Partial(_) => true,
                Scalar::Bits(_) | Scalar::Undef | Scalar::Poison => false,
            };
            Ok(if is_right { lane.clone() } else { self.left_behind(pointer, moved, &mut former) })
        })?;
        Ok(Datum { lanes, ..derived.clone() })
    }

    /// An ordinary call in a function with a GC strategy. `Some` if that is all there is to it.
    pub(super) fn call_under_collector(
        &mut self,
        callee: &Callee,
        call: &Call<'_>,
    ) -> Result<Option<Completion>> {
        if self.side == Side::Before {
            let own = self.abi_attributes(call, 0);
            let known = self.script.collector.attributes.entry(callee.clone());
            known.or_insert_with(|| own.clone()).retain(|attribute| own.contains(attribute));
        }
        self.poll_call(call.routine, callee, call.data.ty)
    }

    /// Those that are written on the call itself, for its arguments from `first` on.
    fn abi_attributes(&self, call: &Call<'_>, first: usize) -> Vec<(usize, AttributeKind)> {
        let attributes = call.routine.function().attributes(call.inst).iter();
        let attributes = attributes.filter(|it| it.kind.meaning() == AttributeMeaning::Abi);
        let place = |attribute: &ir::Attribute| match attribute.position {
            AttributePosition::Parameter(index) => {
                Some(((index as usize).checked_sub(first)?, attribute.kind))
            }
            AttributePosition::Function | AttributePosition::Return => None,
        };
        attributes.filter_map(place).collect()
    }

    /// The back end passes a statepoint's arguments by its attributes alone, not by the callee's.
    fn check_abi_attributes(&mut self, callee: &Callee, call: &Call<'_>) -> Result<()> {
        let known = self.script.collector.attributes.get(callee);
        let Some(known) = known.filter(|it| self.side == Side::After && !it.is_empty()) else {
            return Ok(());
        };
        let (own, module) = (self.abi_attributes(call, FIRST_ARGUMENT), self.program.module);
        let is_expected = |&(index, kind): &(usize, AttributeKind)| match callee {
            Callee::Named(name) => module.global(*name).is_some_and(|header| {
                let position = AttributePosition::Parameter(index as u32);
                module.has_attribute(&header.attributes, position, kind)
            }),
            _ => true,
        };
        match known.iter().find(|&it| !own.contains(it) && is_expected(it)) {
            Some(&(index, kind)) => {
                let cause = Cause::DroppedAttribute { statepoint: call.instruction(), index, kind };
                self.log.runtime.cause = Some((cause, self.log.events.len()));
                Err(Undefined::MismatchedCall.into())
            }
            None => Ok(()),
        }
    }
}

/// The result of the `landingpad` that an `invoke` unwinds to.
fn landing_pad(function: &Function, call: Inst) -> Option<Value> {
    let data = &function[call];
    let pad = function.successors(data.block).nth(1).filter(|_| data.opcode == Opcode::Invoke)?;
    function[function.first_non_phi(pad)?].result
}
