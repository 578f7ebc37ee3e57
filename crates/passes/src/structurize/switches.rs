//! Turns each `switch` into a chain of two-way branches, one for each destination.

use analysis::Cfg;
use edit::ir::{Editor, NewInst, Place};
use ir::{AttachmentKind, Block, Inst, Opcode, Predicate, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) fn lower(editor: &mut Editor) {
    let cfg = Cfg::compute(editor);
    let mut added = Vec::new();
    // For each edge of a `switch`, the block that now has it.
    let mut sources = FxHashMap::default();
    for &block in cfg.reverse_postorder() {
        let terminator = editor.terminator(block);
        let Some(switch) = terminator.filter(|&it| editor[it].opcode == Opcode::Switch) else {
            continue;
        };
        let (default, destinations) = (cfg.successors(block)[0], destinations(editor, switch));
        if destinations.is_empty() {
            editor.replace(switch, NewInst::jump(default));
        }
        let mut current = block;
        for (index, (to, cases)) in destinations.iter().enumerate() {
            let is_last = index + 1 == destinations.len();
            let next = if is_last { default } else { editor.detached_block("case") };
            let condition = test(editor, current, switch, cases);
            let branch = NewInst::branch(condition, *to, next);
            if current == block {
                editor.replace(switch, branch);
            } else {
                let branch = editor.insert(Place::End(current), branch);
                editor.copy_attachment(branch, switch, AttachmentKind::Dbg);
            }
            sources.insert((block, *to), current);
            if !is_last {
                added.push((block, next));
                current = next;
            }
        }
        sources.insert((block, default), current);
    }
    super::place_blocks(editor, added);
    let reached: FxHashSet<Block> = sources.keys().map(|&(_, to)| to).collect();
    for phi in reached.iter().flat_map(|&to| editor.phis(to)).collect::<Vec<_>>() {
        let (to, mut seen) = (editor[phi].block, FxHashSet::default());
        let mut entries = editor.entries(phi);
        entries.retain_mut(|(_, from)| {
            sources.get(&(*from, to)).is_none_or(|&source| {
                *from = source;
                seen.insert(source)
            })
        });
        editor.set_entries(phi, &entries);
    }
}

/// Each destination but the default, with its cases.
fn destinations(editor: &Editor, switch: Inst) -> Vec<(Block, Vec<Value>)> {
    let mut destinations: Vec<(Block, Vec<Value>)> = Vec::new();
    let mut indices = FxHashMap::default();
    let switch = editor.as_switch(switch).expect("it is a `switch`");
    for (case, label) in switch.cases() {
        if let Some(to) = editor.as_block(label.value)
            && label.value != switch.default().value
        {
            let index = *indices.entry(to).or_insert_with(|| {
                destinations.push((to, Vec::new()));
                destinations.len() - 1
            });
            destinations[index].1.push(case.value);
        }
    }
    destinations
}

/// Computes in `block` whether the `switch` takes one of `cases`.
fn test(editor: &mut Editor, block: Block, switch: Inst, cases: &[Value]) -> Value {
    let subject = editor.operand(switch, ir::Switch::VALUE);
    let ty = editor.type_of(subject);
    let mut cases: Vec<_> = cases.iter().map(|&case| (editor.as_int(case), case)).collect();
    cases.sort_unstable();
    let is_next = |low: &(Option<i64>, _), high: &(Option<i64>, _)| {
        // Two cases would fill an `i1`, and the length of their run would not fit it.
        ty != Type::I1 && high.0.is_some() && low.0.and_then(|low| low.checked_add(1)) == high.0
    };
    let mut any = None;
    for run in cases.chunk_by(is_next) {
        let emit = |editor: &mut Editor, new: NewInst, name: &str| {
            let inst = editor.insert(Place::End(block), new.named(name));
            editor.copy_attachment(inst, switch, AttachmentKind::Dbg);
            editor.result(inst)
        };
        let compare = if run.len() == 1 {
            NewInst::compare(Predicate::Eq, subject, run[0].1)
        } else {
            let offset = NewInst::binary(Opcode::Sub, ty, subject, run[0].1);
            let offset = emit(editor, offset, "case.offset");
            NewInst::compare(Predicate::Ule, offset, editor.int(ty, run.len() as i64 - 1))
        };
        let hit = emit(editor, compare, "is.case");
        any = Some(any.map_or(hit, |earlier| {
            emit(editor, NewInst::binary(Opcode::Or, Type::I1, earlier, hit), "is.case")
        }));
    }
    any.expect("a destination has a case")
}
