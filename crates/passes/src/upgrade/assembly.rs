//! Inline assembly. Up to LLVM 14, a `callbr` passed its destinations as arguments too.
//!
//! ```llvm
//! callbr void asm "", "r,X"(i32 %x, i8* blockaddress(@f, %b)) to label %a [label %b]
//! callbr void asm "", "r,!i"(i32 %x) to label %a [label %b]
//! ```

use ir::{Call, Function, Opcode, Role, Span, ValueKind};

use super::stage::{Changes, Rewriter, Stage};

const FIRST_WITH_LABEL_CONSTRAINTS: u32 = 15;

/// The constraint of each argument, after its offset in `constraints`.
pub(super) fn argument_constraints(constraints: &str) -> impl Iterator<Item = (u32, &str)> {
    let all = constraints.split(',').scan(0, |next, constraint| {
        Some((std::mem::replace(next, *next + constraint.len() as u32 + 1), constraint))
    });
    all.filter(|(_, it)| it.starts_with("=*") || !it.is_empty() && !it.starts_with(['=', '~', '!']))
}

pub(super) fn upgrade_labels(stage: Stage<'_>) -> Changes {
    if stage.release < FIRST_WITH_LABEL_CONSTRAINTS {
        return Changes::default();
    }
    stage.rewrite(stage.document.items_containing("callbr"), |item| {
        for (function, call) in item.calls() {
            if function[call.inst].opcode == Opcode::CallBr {
                name_labels(item, function, call);
            }
        }
    })
}

/// The verifier reports a call that this leaves: one whose last arguments are not its destinations.
fn name_labels(item: &mut Rewriter<'_>, function: &Function, call: Call<'_>) -> Option<()> {
    let ValueKind::Assembly(assembly) = function.kind(call.callee().value) else { return None };
    let labels = function.operands(call.inst).iter().filter(|it| it.role == Role::Successor);
    let (labels, arguments) = (labels.skip(1).collect::<Vec<_>>(), call.arguments());
    let kept = arguments.len().checked_sub(labels.len()).filter(|_| !labels.is_empty())?;
    let are_addresses = arguments[kept..].iter().zip(labels).all(|(argument, label)| {
        matches!(*function.kind(argument.value), ValueKind::BlockAddress { block, .. }
            if Some(block.as_local()) == function.name(label.value))
    });
    let constraints: Vec<_> = argument_constraints(&assembly.constraints).collect();
    let data = &function[call.inst];
    let spells_signature = item.text[data.type_span].ends_with(')') && !data.ty.is_pointer();
    if !are_addresses
        || spells_signature
        || constraints.len() != arguments.len()
        || assembly.constraints.contains('!')
    {
        return None;
    }
    // The constraints are the last string of the callee.
    let string = call.callee().span.end - 1 - assembly.constraints.len() as u32;
    for &(offset, constraint) in &constraints[kept..] {
        item.replace(Span::new(offset, offset + constraint.len() as u32).shifted(string), "!i");
    }
    let start = kept.checked_sub(1).map_or(arguments[0].start, |last| arguments[last].span.end);
    item.replace(Span::new(start, arguments.last()?.span.end), "");
    Some(())
}
