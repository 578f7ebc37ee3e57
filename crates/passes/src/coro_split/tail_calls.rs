//! Symmetric transfer: a coroutine that resumes another and then suspends must not grow the stack.

use analysis::coroutine::{argument, branch_taken, strip_pointer_casts};
use edit::ir::{Editor, NewInst};
use ir::{
    AttributePosition, Call, CallingConvention, Flags, Function, Inst, Intrinsic, Opcode, Operand,
    Type, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Plan;
use super::part::next_inst;

/// `transfers` are followed by their suspend by definition; other resumes are if they lead to a `ret`.
pub(super) fn mark(editor: &mut Editor, plan: &Plan<'_>, transfers: &[Inst]) {
    let resumes =
        editor.insts().filter(|&inst| plan.is_original(inst) && is_resume(plan.function, inst));
    let mut calls: Vec<_> = resumes.collect();
    calls.retain(|&call| leads_to_return(editor, call));
    let can_tail_call = can_tail_call(editor);
    for &call in transfers.iter().chain(&calls) {
        let (block, next) = (editor[call].block, next_inst(editor, call));
        editor.split_block(next, "after.transfer");
        editor.set_terminator(block, NewInst::ret(None), |_, _| {
            unreachable!("ret has no successors")
        });
        if can_tail_call {
            editor.set_tail_marker(call, Flags::MUSTTAIL);
        }
    }
}

fn is_resume(function: &Function, inst: Inst) -> bool {
    let data = &function[inst];
    if data.opcode != Opcode::Call || data.ty != Type::VOID || !data.bundles.is_empty() {
        return false;
    }
    let address =
        function.as_inst(strip_pointer_casts(function, function.operand(inst, Call::CALLEE)));
    function.intrinsic(inst) == Some(Intrinsic::CoroResume)
        || data.convention == CallingConvention::FAST
            && matches!(function.arguments(inst), [handle] if handle.ty.address_space() == Some(0))
            && address.is_some_and(|address| {
                function.intrinsic(address) == Some(Intrinsic::CoroSubfnAddr)
                    && argument(function, address, "index").and_then(|it| function.as_int(it))
                        == Some(0)
            })
}

/// Follows jumps and the branches whose conditions are known on this path, past what has no effect.
fn leads_to_return(editor: &mut Editor, call: Inst) -> bool {
    let mut known: FxHashMap<Value, Value> = FxHashMap::default();
    let mut visited = FxHashSet::default();
    let mut block = editor[call].block;
    let truth = [0, 1].map(|bit| editor.int(Type::I1, bit));
    let editor = &*editor;
    let mut rest = editor[block].insts.rsplit(|&inst| inst == call).next().unwrap_or_default();
    while let Some((&inst, after)) = rest.split_first() {
        rest = after;
        let value = |operand: Operand| *known.get(&operand.value).unwrap_or(&operand.value);
        match editor[inst].opcode {
            Opcode::Ret => return true,
            Opcode::Br | Opcode::Switch => {
                let taken = match editor.condition(inst) {
                    Some(condition) => branch_taken(editor, inst, value(condition)),
                    None => editor.successors(block).next(),
                };
                let Some(next) = taken.filter(|&next| visited.insert(next)) else { return false };
                let arriving = editor.phis(next).filter_map(|phi| {
                    let entry = editor.incoming_from(phi, block)?.value;
                    Some((editor.result(phi), *known.get(&entry).unwrap_or(&entry)))
                });
                let arriving: Vec<_> = arriving.collect();
                known.extend(arriving);
                (block, rest) = (next, &editor[next].insts[..]);
            }
            Opcode::ICmp => {
                let holds = editor.as_compare(inst).and_then(|it| {
                    editor.fold_comparison(it.predicate(), value(it.left()), value(it.right()))
                });
                known.extend(holds.map(|holds| (editor.result(inst), truth[usize::from(holds)])));
            }
            _ if has_effect(editor, inst) => return false,
            _ => {}
        }
    }
    false
}

fn has_effect(function: &Function, inst: Inst) -> bool {
    let data = &function[inst];
    match data.opcode {
        Opcode::Call => !function.is_debug(inst) && !function.is_lifetime_marker(inst),
        Opcode::Load => data.flags.contains(Flags::VOLATILE) || data.ordering.is_some(),
        Opcode::Store | Opcode::Fence | Opcode::CmpXchg | Opcode::AtomicRmw | Opcode::VaArg => true,
        _ => data.is_terminator(),
    }
}

/// These back ends reject an indirect `musttail` unless the function enables the feature.
fn can_tail_call(editor: &Editor) -> bool {
    let needed = [("wasm", "+tail-call"), ("powerpc", "+pcrelative-memops")];
    needed.iter().filter(|(target, _)| editor.module.triple().starts_with(target)).all(
        |(_, feature)| {
            let mut attributes =
                editor.module.attributes_at(&editor.header.attributes, AttributePosition::Function);
            attributes
                .any(|it| it.text_for("target-features").is_some_and(|list| list.contains(feature)))
        },
    )
}
