//! Tidies a part once its intrinsics are gone, and makes it valid again.

use std::collections::BTreeMap;

use analysis::coroutine::branch_taken;
use analysis::{Use, Uses};
use edit::ir::{Editor, NewInst, Place, SsaUpdater};
use ir::{EntityRef, Function, Role, SecondaryMap, Type, Value, ValueKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::debug_info::is_declaration;

/// Folds the branches whose conditions the split has made constant. Others are left as written.
pub(super) fn fold_branches(editor: &mut Editor, original: &Function) {
    for block in editor.layout.clone() {
        let Some(branch) = editor.terminator(block).filter(|it| it.index() < original.inst_count())
        else {
            continue;
        };
        if let Some(condition) = editor.condition(branch)
            && original.condition(branch).is_some_and(|old| old.value != condition.value)
            && let Some(taken) = branch_taken(editor, branch, condition.value)
        {
            let jump = NewInst::jump(taken);
            editor.set_terminator(block, jump, |_, _| unreachable!("the edge was there before"));
        }
    }
}

/// A resumed part enters in the middle. It gets the allocas that stay on the stack anew. Whatever
/// else it skips is used only after a `coro.end`, or on paths that never run, and is poison there.
pub(super) fn restore_dominance(editor: &mut Editor) {
    let updater = SsaUpdater::new(editor);
    let mut is_present = SecondaryMap::new();
    editor.insts().for_each(|inst| is_present[inst] = true);
    let mut stranded: BTreeMap<Value, Vec<Use>> = BTreeMap::new();
    for inst in editor.insts() {
        for (operand, used) in
            editor.operands(inst).iter().enumerate().filter(|it| it.1.role == Role::Value)
        {
            let reader = editor.incoming_block(inst, operand).unwrap_or(editor[inst].block);
            let is_available = match *editor.kind(used.value) {
                ValueKind::Parameter(index) => {
                    editor.parameters.get(index as usize) == Some(&used.value)
                }
                ValueKind::Result(made) => {
                    is_present[made] && updater.dominators.dominates(editor[made].block, reader)
                }
                _ => true,
            };
            if !is_available {
                stranded.entry(used.value).or_default().push(Use { inst, operand });
            }
        }
    }
    for (value, uses) in stranded {
        match editor.as_inst(value) {
            Some(made) if editor.is_static_alloca(made) => {
                let entry = editor.layout[0];
                editor.move_to(made, Place::End(entry));
            }
            Some(made) if is_present[made] && editor[made].ty != Type::TOKEN => {
                let name = editor.derived_name(value, "merged");
                updater.rewrite_uses(editor, &name, &[value], &uses);
            }
            _ => {
                let nothing = match editor.type_of(value) {
                    Type::TOKEN => editor.constant(Type::TOKEN, ValueKind::None),
                    ty => editor.poison(ty),
                };
                uses.iter().for_each(|it| editor.set_operand(it.inst, it.operand, nothing));
            }
        }
    }
}

/// Removes the new addresses and loads that this part turned out not to need, and what has moved
/// into the frame. The address that replaces a removed value takes its name and its comments.
pub(super) fn remove_unused(
    editor: &mut Editor,
    original: &Function,
    relocated: &FxHashMap<Value, Value>,
) {
    let uses = Uses::compute(editor);
    let mut counts = SecondaryMap::new();
    editor.values().for_each(|value| counts[value] = uses.of(value).len());
    for declaration in editor.insts().filter(|&inst| is_declaration(editor, inst)) {
        editor.operands(declaration).iter().for_each(|operand| counts[operand.value] += 1);
    }
    let mut removed = FxHashSet::default();
    let mut pending: Vec<_> = editor.insts().collect();
    let present: FxHashSet<_> = pending.iter().copied().collect();
    while let Some(inst) = pending.pop() {
        let Some(result) = editor[inst].result.filter(|&result| counts[result] == 0) else {
            continue;
        };
        let opcode = editor[inst].opcode;
        let is_ours = inst.index() >= original.inst_count() || relocated.contains_key(&result);
        if is_ours && !opcode.is_call() && !opcode.is_pad() && removed.insert(inst) {
            for operand in editor.operands(inst) {
                counts[operand.value] = counts[operand.value].saturating_sub(1);
                pending.extend(editor.as_inst(operand.value));
            }
        }
    }
    for (&old, &new) in relocated {
        if let (Some(old), Some(new)) = (editor.as_inst(old), editor.as_inst(new))
            && (removed.contains(&old) || !present.contains(&old))
            && !removed.contains(&new)
        {
            editor.take_name_and_comments(new, old);
        }
    }
    editor.remove_all(&removed);
}
