//! Gives a function one end, where it has several: `ret`s, `unreachable`s and endless loops.

use analysis::Cfg;
use edit::ir::{Editor, NewInst, Place};
use ir::{AttachmentKind, Block, Inst, Intrinsic, Opcode, SecondaryMap, Type};

use crate::Decline;

pub(super) fn merge(editor: &mut Editor) -> Result<(), Decline> {
    let cfg = Cfg::compute(editor);
    let ends = ends(&cfg);
    if ends.len() < 2 {
        return Ok(());
    }
    ends.iter().try_for_each(|&block| check_movable(editor, block))?;
    let terminators = ends.iter().filter_map(|&block| editor.terminator(block));
    let returns: Vec<_> = terminators.filter(|&it| editor[it].opcode == Opcode::Ret).collect();
    let reused = returns.iter().rev().find(|&&ret| only_returns(editor, ret)).copied();
    let exit = match reused {
        Some(ret) => editor[ret].block,
        None => editor.detached_block("exit"),
    };
    let ty = editor.header.result_type();
    let gives_value = ty != Type::VOID && !returns.is_empty();
    let mut entries = Vec::new();
    for mut block in ends.into_iter().filter(|&block| block != exit) {
        let mut terminator = editor.terminator(block).expect("the function is valid");
        let value = match editor[terminator].opcode {
            Opcode::Ret if gives_value => {
                editor.as_return(terminator).and_then(|ret| Some(ret.value()?.value))
            }
            _ => gives_value.then(|| editor.zero(ty)),
        };
        match *cfg.successors(block) {
            [] => _ = editor.replace(terminator, NewInst::jump(exit)),
            [header, ref others @ ..] => {
                if !others.is_empty() {
                    block = editor.split_edge(block, header, "forever");
                    terminator = editor.terminator(block).expect("it jumps");
                }
                let always = editor.int(Type::I1, 1);
                let branch = editor.replace(terminator, NewInst::branch(always, header, exit));
                editor.copy_attachment(branch, terminator, AttachmentKind::Loop);
            }
        }
        entries.extend(value.map(|value| (value, block)));
    }
    if reused.is_none() {
        editor.layout.push(exit);
        let phi = gives_value.then(|| editor.insert_phi(exit, ty, "result", &entries));
        let new = match returns[..] {
            [] => NewInst::unreachable(),
            _ => NewInst::ret(phi.map(|phi| editor.result(phi))),
        };
        editor.insert(Place::End(exit), new);
    } else if gives_value {
        let phi = editor[exit].insts[0];
        editor.set_entries(phi, &[editor.entries(phi), entries].concat());
    }
    Ok(())
}

/// The last block of each strongly connected component that nothing leaves.
fn ends(cfg: &Cfg) -> Vec<Block> {
    let component = cfg.components();
    let mut is_left_or_seen: SecondaryMap<Block, bool> = SecondaryMap::new();
    for &block in cfg.reverse_postorder() {
        let own = component[block].expect("it is reachable");
        is_left_or_seen[own] |= cfg.successors(block).iter().any(|&to| component[to] != Some(own));
    }
    let mut is_end = |block: &Block| {
        component[*block].is_some_and(|own| !std::mem::replace(&mut is_left_or_seen[own], true))
    };
    let mut ends: Vec<_> =
        cfg.reverse_postorder().iter().rev().copied().filter(&mut is_end).collect();
    ends.sort_unstable();
    ends
}

/// Whether its block is `ret void`, or one `phi` and its `ret`, so that it can serve every end.
fn only_returns(editor: &Editor, ret: Inst) -> bool {
    match (&editor[editor[ret].block].insts[..], editor.operands(ret)) {
        ([_], []) => true,
        (&[phi, _], [returned]) => {
            editor[phi].opcode == Opcode::Phi && editor[phi].result == Some(returned.value)
        }
        _ => false,
    }
}

fn check_movable(editor: &Editor, end: Block) -> Result<(), Decline> {
    let is_last = |&&inst: &&Inst| {
        editor[inst].flags.contains(ir::Flags::MUSTTAIL)
            || matches!(
                editor.intrinsic(inst),
                Some(Intrinsic::Deoptimize | Intrinsic::AmdgcnCsChain)
            )
    };
    match editor[end].insts.iter().find(is_last) {
        Some(&call) => Err(Decline::new(
            editor[call].span,
            "no branch may follow this call, so the function's ends cannot be merged",
        )),
        None => Ok(()),
    }
}
