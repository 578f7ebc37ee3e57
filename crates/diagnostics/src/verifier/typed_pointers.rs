//! For a target release with typed pointers, in which `i8*` and `i32*` are different types.

use ir::{
    Attribute, AttributePosition, Function, Inst, Metadata, Module, Opcode, Operand, PointerStyle,
    Pool, Span, Type, Value, ValueKind,
};
use parser::Content;

use super::grammar::TYPE_MISMATCH;
use crate::{ItemContext, Sink};

pub(super) fn check(cx: &ItemContext<'_>, sink: &mut Sink) {
    let dialect = cx.module.dialect();
    // Of these releases only LLVM 13 reads `ptr`. For the others it has been reported.
    let is_unread = dialect.pointers == Some(PointerStyle::Opaque) && dialect.target() != Some(13);
    if !dialect.compares_pointees() || is_unread || !cx.parsed.errors.is_empty() {
        return;
    }
    let Some(pool) = cx.parsed.pool() else { return };
    let mut check = Check { module: cx.module, pool, sink };
    for field in pool.nodes().flat_map(|node| pool.fields(node)) {
        if let Metadata::Value(value) = field.value {
            check.value(value, pool.type_of(value), field.span);
        }
    }
    match &cx.parsed.content {
        Content::Function(function) => check.function(function),
        Content::Global(global) => {
            global.value.iter().for_each(|value| check.operand(value));
            if let (ir::GlobalKind::Alias, Some(aliasee)) = (global.header.kind, global.value) {
                check.pointee(aliasee.ty, global.header.value_type, aliasee.full_span());
            }
        }
        _ => {}
    }
}

struct Check<'a> {
    module: &'a Module,
    pool: &'a Pool,
    sink: &'a mut Sink,
}

impl Check<'_> {
    /// Types that differ in more than their pointees have been reported for every release.
    fn same(&mut self, found: Type, expected: Type, span: Span) {
        // In LLVM 13, a pointer to `ptr` is `ptr`.
        let is_opaque = |ty: Type| ty.is_pointer() && ty.pointee().is_none();
        let found = if found.pointee().is_some_and(is_opaque) { found.erased() } else { found };
        if found != expected && found.erased() == expected.erased() {
            let message = format!(
                "expected `{expected}`, found `{found}`: with typed pointers it takes a `bitcast`"
            );
            self.sink.report(TYPE_MISMATCH, span, message);
        }
    }

    fn pointee(&mut self, pointer: Type, accessed: Type, span: Span) {
        if pointer.scalar().pointee().is_some_and(|it| it != accessed && !accessed.is_unknown()) {
            self.sink.report(
                TYPE_MISMATCH,
                span,
                format!("`{pointer}` does not point to `{accessed}`"),
            );
        }
    }

    fn operand(&mut self, operand: &Operand) {
        self.value(operand.value, operand.ty, operand.span);
    }

    /// The parser caps how deeply constants nest.
    fn value(&mut self, value: Value, written: Type, span: Span) {
        let (module, pool) = (self.module, self.pool);
        let kind = pool.kind(value);
        match kind {
            ValueKind::Parameter(_) | ValueKind::Result(_) => {
                self.same(pool.type_of(value), written, span)
            }
            &ValueKind::Global(name) => {
                if let Some(global) = module.global(name) {
                    self.same(
                        module.pointer_to(global.value_type, global.address_space),
                        written,
                        span,
                    );
                }
            }
            ValueKind::BlockAddress { .. } => {
                self.same(
                    module.pointer_to(Type::I8, written.address_space().unwrap_or(0)),
                    written,
                    span,
                );
            }
            ValueKind::Aggregate(parts) => {
                for (index, &part) in (0..).zip(parts.iter()) {
                    let expected = module.element_type(written, index).unwrap_or(Type::UNKNOWN);
                    self.same(pool.type_of(part), expected, span);
                }
            }
            ValueKind::Expression(gep) if gep.opcode == Opcode::GetElementPtr => {
                self.pointee(pool.type_of(gep.operands[ir::Gep::BASE]), gep.subject_type, span);
            }
            _ => {}
        }
        kind.parts().iter().for_each(|&part| self.value(part, pool.type_of(part), span));
    }

    fn attributes(&mut self, list: &[Attribute], parameter: impl Fn(usize) -> Option<Type>) {
        for attribute in list {
            if let (AttributePosition::Parameter(index), Some(ty)) =
                (attribute.position, attribute.ty())
            {
                self.pointee(
                    parameter(index as usize).unwrap_or(Type::UNKNOWN),
                    ty,
                    attribute.span,
                );
            }
        }
    }

    fn function(&mut self, function: &Function) {
        let parameter = |index| Some(function.type_of(*function.parameters.get(index)?));
        self.attributes(&function.header.attributes, parameter);
        function.personality.iter().chain(&function.header_data).for_each(|it| self.operand(it));
        for inst in function.insts() {
            // LLVM 13 calls through `ptr` with any type.
            let is_opaque_callee = function.as_call(inst).is_some_and(|call| {
                let callee = call.callee().value;
                function.kind(callee).is_local() && function.type_of(callee).pointee().is_none()
            });
            let operands = &function.operands(inst)[usize::from(is_opaque_callee)..];
            operands.iter().for_each(|operand| self.operand(operand));
            self.instruction(function, inst);
        }
    }

    fn instruction(&mut self, function: &Function, inst: Inst) {
        let data = &function[inst];
        if let Some(pointer) = function.accessed_pointer(inst) {
            let accessed = match data.opcode {
                Opcode::Load => data.ty,
                Opcode::Store => function.operands(inst)[ir::Store::VALUE].ty,
                _ => function.operands(inst).last().map_or(Type::UNKNOWN, |value| value.ty),
            };
            self.pointee(pointer.ty, accessed, pointer.full_span());
        } else if let Some(gep) = function.as_gep(inst) {
            self.pointee(gep.base().ty, gep.source_type(), gep.base().full_span());
        } else if let Some(select) = function.as_select(inst) {
            self.same(select.if_false().ty, select.if_true().ty, select.if_false().full_span());
        } else if let Some(value) = function.as_return(inst).and_then(|it| it.value()) {
            self.same(value.ty, function.header.result_type(), value.full_span());
        } else if let Some(call) = function.as_call(inst) {
            self.call(function, call);
        } else if let (Opcode::InsertValue, [_, element, indices @ ..]) =
            (data.opcode, function.operands(inst))
        {
            let step = |ty, index: &Operand| {
                self.module.element_type(ty, function.as_unsigned(index.value)?)
            };
            let expected = indices.iter().try_fold(data.ty, step);
            self.same(element.ty, expected.unwrap_or(Type::UNKNOWN), element.full_span());
        }
    }

    fn call(&mut self, function: &Function, call: ir::Call<'_>) {
        let Some(signature) = call.signature() else { return };
        for (argument, &ty) in call.arguments().iter().zip(signature.parameters) {
            self.same(argument.passed_type(), ty, argument.full_span());
        }
        self.attributes(function.attributes(call.inst), |index| Some(call.argument(index)?.ty));
        let Some(name) = call.callee_name() else { return };
        let (dialect, ty) = (self.module.dialect(), function[call.inst].subject_type);
        let Some(intrinsic) = name.intrinsic() else { return };
        let form = intrinsic.form_for(dialect);
        // These take a pointer to their element, or to bytes.
        let is_matrix = matches!(
            intrinsic,
            ir::Intrinsic::MatrixColumnMajorLoad | ir::Intrinsic::MatrixColumnMajorStore
        );
        if !is_matrix
            && form.releases.contains(dialect.likely_release())
            && name.as_str().starts_with(form.name)
            && (name.as_str() == form.name || form.is_overloaded())
            && let Some(overloads) = form.overloads(self.module, signature)
        {
            self.same(ty, form.declaration(dialect, &overloads).1, call.callee().span);
        }
    }
}
