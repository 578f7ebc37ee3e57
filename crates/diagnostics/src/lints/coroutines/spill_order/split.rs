//! Spills of `phi`s in IR that `coro-split` has been over.

use analysis::coroutine::FrameAddress;
use ir::{Block, Function, Inst, Module, Opcode, Value};
use rustc_hash::FxHashSet;

use super::{listed, report};
use crate::{Edit, Fix, FunctionContext, Sink};

/// A store of a `phi` into the frame, in IR that has been split.
#[derive(Clone, Copy)]
pub(super) struct Spill {
    pub(super) phi: Value,
    address: FrameAddress,
    store: Inst,
}

/// The spills that directly follow the `phi`s of a block, if there are several.
pub(super) fn written_spills(
    function: &Function,
    module: &Module,
    block: Block,
) -> Option<Vec<Spill>> {
    let phis = Some(function.phis(block).count()).filter(|&count| count > 1)?;
    let is_phi = |value| {
        function
            .as_inst(value)
            .is_some_and(|it| function[it].opcode == Opcode::Phi && function[it].block == block)
    };
    let slot = |address| FrameAddress::of(function, module, address);
    let mut spills = Vec::new();
    for &inst in &function[block].insts[phis..] {
        match (function[inst].opcode, function.operands(inst)) {
            (Opcode::Store, [value, address]) if is_phi(value.value) => {
                let Some(address) = slot(address.value) else { break };
                spills.push(Spill { phi: value.value, address, store: inst });
            }
            (Opcode::Load, [address]) if spills.is_empty() && slot(address.value).is_some() => {}
            (Opcode::GetElementPtr, _) if function[inst].result.and_then(slot).is_some() => {}
            (opcode, _) if function.is_debug(inst) || opcode.is_pad() => {}
            _ => break,
        }
    }
    spills.iter().any(|spill| spill.phi != spills[0].phi).then_some(spills)
}

pub(crate) fn check(cx: &FunctionContext<'_>, sink: &mut Sink) {
    let function = cx.function;
    for written in function.blocks().filter_map(|block| written_spills(function, cx.module, block))
    {
        let mut sorted = written.clone();
        sorted.sort_by_key(|spill| function.as_inst(spill.phi));
        if written.iter().zip(&sorted).all(|(was, will_be)| was.store == will_be.store) {
            continue;
        }
        let mut phis: Vec<_> = sorted.iter().map(|spill| spill.phi).collect();
        phis.dedup();
        let message = format!(
            "{} are spilled at one point, in an unspecified order that here is not their own",
            listed(function, &phis),
        );
        let diagnostic = report(function, &phis, message, "also spilled there", sink);
        if let Some(edits) = reorder(cx, &written, &sorted) {
            diagnostic.fix(Fix::exact("Sort the spills by definition", edits));
        }
    }
}

/// Each store takes its address along, unless all the addresses come first.
fn reorder(cx: &FunctionContext<'_>, written: &[Spill], sorted: &[Spill]) -> Option<Vec<Edit>> {
    let offsets: FxHashSet<_> = written.iter().map(|spill| spill.address.offset).collect();
    let stay = written.iter().all(|spill| spill.address.inst < written[0].store);
    let lines = |spill: &Spill| {
        let store = cx.own_lines(spill.store)?;
        let address = spill.address.inst;
        if stay {
            return Some(store);
        }
        let is_private = cx.uses().of(cx.function[address].result?).len() == 1;
        let is_adjacent = address.as_u32() + 1 == spill.store.as_u32();
        (is_private && is_adjacent && cx.is_named(address))
            .then_some(cx.own_lines(address)?.cover(store))
    };
    let edits = written.iter().zip(sorted).map(|(was, will_be)| {
        Some(Edit { span: lines(was)?, text: cx.text(lines(will_be)?).to_owned() })
    });
    edits.collect::<Option<_>>().filter(|_| offsets.len() == written.len())
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check_fix;

    #[test]
    fn split_spills_are_sorted_by_definition() {
        check_fix(
            r"
%job.Frame = type { ptr, ptr, i32, i32, i1 }
define void @job(i1 %which, ptr %frame) {
entry:
  br i1 %which, label %other, label %join
other:
  br label %join
join:
  %low = phi i32 [ 1, %entry ], [ 2, %other ]
  %high = phi i32 [ 3, %entry ], [ 4, %other ]
  %high.spill.addr = getelementptr inbounds %job.Frame, ptr %frame, i32 0, i32 3
  store i32 %high, ptr %high.spill.addr ; second
  %low.spill.addr = getelementptr inbounds %job.Frame, ptr %frame, i32 0, i32 2
  store i32 %low, ptr %low.spill.addr
  ret void
}",
            expect![[r#"
                Sort the spills by definition
                |  %low.spill.addr = getelementptr inbounds %job.Frame, ptr %frame, i32 0, i32 2
                |  store i32 %low, ptr %low.spill.addr
                |  %high.spill.addr = getelementptr inbounds %job.Frame, ptr %frame, i32 0, i32 3
                |  store i32 %high, ptr %high.spill.addr ; second
            "#]],
        );
    }
}
