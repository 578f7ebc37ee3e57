//! Spills of `phi`s in IR that `coro-split` has been over.

use analysis::coroutine::FrameAddress;
use edit::FileEdit;
use edit::ir::Place;
use ir::{Block, Function, Inst, Module, Opcode, Value};
use rustc_hash::FxHashSet;

use super::{listed, report};
use crate::fixes::Site;
use crate::{Fix, FunctionContext, Sink};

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
        // Stores to one slot must keep their order.
        let offsets: FxHashSet<_> = written.iter().map(|spill| spill.address.offset).collect();
        if offsets.len() == written.len() {
            let first = function[written[0].store].span;
            diagnostic.fix(Fix::on_demand("Sort the spills by definition", first, sort));
        }
    }
}

/// Each store takes along an address that stands just before it and has no other use.
fn sort(site: &Site<'_>) -> Option<Vec<FileEdit>> {
    let (cx, function) = (site.cx, site.cx.function);
    let block = function[site.inst()?].block;
    let mut spills = written_spills(function, cx.module, block)?;
    let last = spills.last()?.store;
    let place = Place::Before(*function[block].insts.iter().find(|&&inst| inst > last)?);
    spills.sort_by_key(|spill| function.as_inst(spill.phi));
    site.change(|editor| {
        for Spill { address, store, .. } in spills {
            let uses = function[address.inst].result.map_or(0, |it| cx.uses().of(it).len());
            if uses == 1 && address.inst.as_u32() + 1 == store.as_u32() {
                editor.move_to(address.inst, place);
            }
            editor.move_to(store, place);
        }
    })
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
