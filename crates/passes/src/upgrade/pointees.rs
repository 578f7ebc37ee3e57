//! Attributes that now say what a typed pointer used to: `byval(T)`, `sret(T)`, `inalloca(T)` and
//! `elementtype(T)`.

use ir::{
    Attribute, AttributeKind, AttributePosition, Call, Feature, Function, Intrinsic, Type,
    ValueKind,
};

use super::stage::Rewriter;

/// The first release in which an indirect operand of inline assembly needs `elementtype`.
const FIRST_TO_TYPE_ASSEMBLY: u32 = 14;

pub(super) fn upgrade(item: &mut Rewriter<'_>) {
    let Some(function) = item.function() else { return };
    let parameters = function.header.signature().map_or(&[][..], |it| it.parameters);
    give_types(item, &function.header.attributes, |index| parameters.get(index).copied());
    for (function, call) in item.calls() {
        give_types(item, function.attributes(call.inst), |index| Some(call.argument(index)?.ty));
        for index in needing_element_type(function, call, item.stage.release) {
            let position = AttributePosition::Parameter(index as u32);
            let mut attributes = function.attributes(call.inst).iter();
            if let Some(argument) = call.argument(index)
                && let Some(pointee) = argument.ty.pointee()
                && !attributes
                    .any(|it| (it.kind, it.position) == (AttributeKind::ElementType, position))
            {
                let pointee = item.stage.upgraded(pointee);
                item.insert(argument.span.start, format!("elementtype({pointee}) "));
            }
        }
    }
}

fn give_types(item: &mut Rewriter<'_>, list: &[Attribute], ty: impl Fn(usize) -> Option<Type>) {
    for attribute in list.iter().filter(|it| it.ty().is_none()) {
        let untyped = match attribute.kind {
            AttributeKind::ByVal | AttributeKind::SRet => Feature::UntypedByVal,
            AttributeKind::InAlloca => Feature::UntypedInAlloca,
            _ => continue,
        };
        if let AttributePosition::Parameter(index) = attribute.position
            && item.stage.has_dropped(untyped)
            && let Some(pointee) = ty(index as usize).and_then(Type::pointee)
        {
            item.insert(attribute.span.end, format!("({})", item.stage.upgraded(pointee)));
        }
    }
}

fn needing_element_type(function: &Function, call: Call<'_>, release: u32) -> Vec<usize> {
    match function.kind(call.callee().value) {
        ValueKind::Assembly(assembly) if release >= FIRST_TO_TYPE_ASSEMBLY => {
            let inputs = super::assembly::argument_constraints(&assembly.constraints).enumerate();
            let is_indirect =
                |constraint: &str| constraint.trim_start_matches('=').starts_with('*');
            inputs.filter(|(_, it)| is_indirect(it.1)).map(|(index, _)| index).collect()
        }
        &ValueKind::Global(name) => {
            let needed = Intrinsic::element_type_argument(name);
            needed.filter(|it| it.1.contains(release)).map(|it| it.0).into_iter().collect()
        }
        _ => Vec::new(),
    }
}
