//! Calls of functions that have no model. Both functions get the same answer from the same call.

use ir::{
    Attribute, AttributeKind, AttributePosition, Block, Family, Flags, GlobalKind, Inst, Intrinsic,
    Opcode, Role, Symbol, Type, ValueKind,
};

use super::event::{Outcome, Request};
use super::promises::{Promises, expand};
use super::{Encoder, Lanes, State, unsupported};
use crate::Unknown;

impl<'g> Encoder<'_, 'g> {
    pub(super) fn call(&mut self, inst: Inst) -> Result<Lanes<'g>, Unknown> {
        let arguments = self.arguments(inst)?;
        let lanes = match self.intrinsic(inst, &arguments)? {
            Some(lanes) => lanes,
            None => {
                let outcome = self.unknown_call(inst, arguments)?;
                self.state.assume(outcome.returns);
                outcome.result
            }
        };
        self.returned(inst, lanes)
    }

    pub(super) fn invoke(&mut self, inst: Inst) -> Result<Vec<(Block, State<'g>)>, Unknown> {
        let function = self.function;
        let (normal, pad) = self.destinations(inst)?;
        let arguments = self.arguments(inst)?;
        let Outcome { returns, unwinds, result, event } = self.unknown_call(inst, arguments)?;
        let mut unwound = self.state.clone();
        unwound.assume(unwinds);
        if let Some(exception) = function[pad].result {
            unwound
                .define(exception, self.unknown_lanes("exception", 0, &[event], function[pad].ty)?);
        }
        self.state.assume(returns);
        let lanes = self.returned(inst, result)?;
        function[inst]
            .result
            .into_iter()
            .for_each(|result| self.state.define(result, lanes.clone()));
        Ok(vec![(normal, self.state.clone()), (function[pad].block, unwound)])
    }

    /// Where an `invoke` returns to, and its `landingpad`.
    fn destinations(&self, inst: Inst) -> Result<(Block, Inst), Unknown> {
        let function = self.function;
        let found = function.as_call(inst).and_then(|call| call.destinations()).and_then(
            |(normal, unwind)| {
                let pad = function.first_non_phi(function.as_block(unwind.value)?)?;
                Some((function.as_block(normal.value)?, pad))
                    .filter(|_| function[pad].opcode == Opcode::LandingPad)
            },
        );
        found.map_or_else(|| unsupported("funclets"), Ok)
    }

    pub(super) fn resume(&mut self, inst: Inst) -> Result<(), Unknown> {
        let mut request = Request::new("resume".into(), Promises::none(), Type::VOID);
        request.promises.add(AttributeKind::NoReturn);
        for &operand in self.function.operands(inst) {
            request.other_operands.extend(self.operand(operand)?);
        }
        self.event(request).map(drop)
    }

    /// The attributes of a call and of its callee. LLVM fixes those of an intrinsic, and prints them
    /// in full after a pass, so there the table or the module after speaks for both functions.
    fn attributes(&self, inst: Inst) -> Vec<Attribute> {
        let (function, count) = (self.function, self.function.arguments(inst).len());
        let mut attributes: Vec<_> =
            expand(self.module, function.attributes(inst), count).collect();
        let Some(name) = function.callee(inst).filter(|name| name.intrinsic().is_none()) else {
            return attributes;
        };
        let after = self.world.subjects[1].document.module();
        let module = if name.is_intrinsic() && after.defines(Symbol::Global(name)) {
            after
        } else {
            self.module
        };
        let callee =
            module.global(name).filter(|it| it.value_type.matches(function[inst].subject_type));
        attributes.extend(
            callee.into_iter().flat_map(|callee| expand(module, &callee.attributes, count)),
        );
        attributes
    }

    /// Metadata has no lanes.
    fn arguments(&mut self, inst: Inst) -> Result<Vec<Lanes<'g>>, Unknown> {
        let (function, attributes, mut arguments) =
            (self.function, self.attributes(inst), Vec::new());
        for (&operand, index) in function.arguments(inst).iter().zip(0..) {
            if operand.passed_type() == Type::METADATA {
                arguments.push(Vec::new());
                continue;
            }
            let own = || {
                attributes
                    .iter()
                    .copied()
                    .filter(|it| it.position == AttributePosition::Parameter(index))
            };
            // With `byval`, the others speak of the copy.
            let copy = own().find(|it| it.kind == AttributeKind::ByVal);
            let facts = match copy.filter(|_| self.is_before) {
                Some(copy) => self.facts([copy].into_iter())?,
                None => self.facts(own())?,
            };
            let lanes = self.recorded(operand)?;
            arguments.push(self.apply(&facts, lanes, operand.ty)?);
        }
        Ok(arguments)
    }

    fn returned(&mut self, inst: Inst, lanes: Lanes<'g>) -> Result<Lanes<'g>, Unknown> {
        let attributes =
            self.attributes(inst).into_iter().filter(|it| it.position == AttributePosition::Return);
        let facts = [self.facts(attributes)?, self.attached_facts(inst)?].concat();
        self.apply(&facts, lanes, self.function[inst].ty)
    }

    fn unknown_call(
        &mut self,
        inst: Inst,
        arguments: Vec<Lanes<'g>>,
    ) -> Result<Outcome<'g>, Unknown> {
        let (function, data, attributes) =
            (self.function, &self.function[inst], self.attributes(inst));
        let has = |kind| attributes.iter().any(|it| it.kind == kind);
        if has(AttributeKind::ReturnsTwice)
            || has(AttributeKind::InAlloca)
            || has(AttributeKind::Preallocated)
        {
            return unsupported("a call that changes the stack");
        }
        let (mut promises, fixed) = Promises::of(self.module, attributes.iter().copied());
        let intrinsic = function.intrinsic(inst);
        if let Some(intrinsic) = intrinsic {
            self.promise_effects(inst, intrinsic, &mut promises)?;
        }
        let is_convergent =
            has(AttributeKind::Convergent) || intrinsic.is_some_and(|it| it.effects().convergent);
        if is_convergent && self.world.subjects.iter().any(|it| it.function.layout.len() > 1) {
            return unsupported("a `convergent` call among branches");
        }
        promises.flags = data.flags & (Flags::FAST | Flags::TAIL);
        promises.metadata =
            self.access_promises(inst)?.into_iter().map(|promise| promise.0).collect();
        let types: Vec<_> =
            function.arguments(inst).iter().map(|it| it.ty.erased().to_string()).collect();
        let marks = data.flags & (Flags::MUSTTAIL | Flags::FORWARDS_VARARGS);
        let signature = format!(
            "{} {} {types:?} {marks:?} {fixed:?}",
            data.convention,
            data.subject_type.erased()
        );
        let mut request = Request::new(signature, promises, data.ty);
        request.is_movable = !is_convergent;
        request.is_caught = data.opcode == Opcode::Invoke;
        request.callee = function.callee(inst);
        request.copied = attributes
            .iter()
            .filter(|it| it.kind == AttributeKind::ByVal)
            .map(|it| it.position)
            .collect();
        request.arguments = arguments;
        self.add_callee(inst, &mut request)?;
        self.add_operands(inst, &mut request)?;
        self.event(request)
    }

    fn promise_effects(
        &self,
        inst: Inst,
        intrinsic: Intrinsic,
        promises: &mut Promises,
    ) -> Result<(), Unknown> {
        let function = self.function;
        let has_late_alloca = || {
            function.insts().any(|it| {
                function[it].opcode == Opcode::Alloca
                    && Some(function[it].block) != function.entry()
            })
        };
        if matches!(intrinsic.family(), Family::Coroutine | Family::GarbageCollection)
            || (intrinsic.family() == Family::Exception && intrinsic != Intrinsic::EhTypeidFor)
            || matches!(
                intrinsic,
                Intrinsic::Localescape | Intrinsic::Localrecover | Intrinsic::WidenableCondition
            )
            || (intrinsic == Intrinsic::Stackrestore && has_late_alloca())
        {
            return unsupported(format!("`{}`", intrinsic.name()));
        }
        let effects = intrinsic.effects();
        // A volatile transfer has effects beyond its row's.
        if !intrinsic.is_memory_transfer()
            && !intrinsic.is_memory_set()
            && function.bundles(inst).is_empty()
        {
            promises.memory = effects.memory;
        }
        let kinds = [
            (effects.will_return, AttributeKind::WillReturn),
            (effects.no_return, AttributeKind::NoReturn),
            (!effects.may_unwind, AttributeKind::NoUnwind),
            (effects.speculatable, AttributeKind::Speculatable),
        ];
        kinds.into_iter().filter(|kind| kind.0).for_each(|kind| promises.add(kind.1));
        Ok(())
    }

    fn add_callee(&mut self, inst: Inst, request: &mut Request<'g>) -> Result<(), Unknown> {
        let (function, data) = (self.function, &self.function[inst]);
        let callee = function.as_call(inst).expect("a call").callee();
        match (function.kind(callee.value), request.callee) {
            (ValueKind::Assembly(assembly), _) => {
                request.is_movable &= !assembly.has_side_effects;
                request.signature += &assembly.text;
            }
            (_, Some(name)) if name.is_intrinsic() => {
                request.signature += name.intrinsic().map_or(name.as_str(), Intrinsic::name);
            }
            (_, name) => {
                let declared = name
                    .and_then(|name| self.module.global(name))
                    .filter(|it| it.kind == GlobalKind::Function);
                if declared.is_some_and(|it| {
                    it.convention != data.convention || !it.value_type.matches(data.subject_type)
                }) {
                    request.signature += " that does not fit its callee";
                }
                let address = self.well_defined_operand(callee)?.bits;
                request.target = Some(address);
            }
        }
        Ok(())
    }

    /// Metadata arguments, bundles, and what a `landingpad` catches.
    fn add_operands(&mut self, inst: Inst, request: &mut Request<'g>) -> Result<(), Unknown> {
        let function = self.function;
        for operand in
            function.arguments(inst).iter().filter(|it| it.passed_type() == Type::METADATA)
        {
            let &ValueKind::Metadata(metadata) = function.kind(operand.value) else {
                return unsupported("a value in metadata");
            };
            request.signature += &self.spell(metadata)?;
        }
        let mut operands: Vec<&ir::Operand> = Vec::new();
        for bundle in function.bundles(inst) {
            request.signature += &format!(" [{}]", bundle.tag);
            request.promises.memory.other |= ir::Access::READ;
            request.is_movable = false;
            operands.extend(function.bundle_operands(inst, bundle));
        }
        if request.is_caught && !request.promises.has(AttributeKind::NoUnwind) {
            let (_, pad) = self.destinations(inst)?;
            request.signature += &format!(" caught {:?}", function[pad].flags);
            operands.extend(function.personality.iter().chain(function.operands(pad)));
        }
        for operand in operands {
            request.signature +=
                &format!(" {} {}", operand.ty.erased(), operand.role == Role::Filter);
            request.other_operands.extend(self.operand(*operand)?);
        }
        Ok(())
    }
}
