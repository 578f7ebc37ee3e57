use expect_test::expect;

use super::analyse;
use crate::{Dominators, Loops, Region, Unstructured, Uses, is_flow_block};

/// A function from lines such as `a: b c`, each a block and its successors.
fn graph(edges: &str) -> String {
    let block = |line: &str| {
        let (name, successors) = line.split_once(':').unwrap();
        let terminator = match successors.split_whitespace().collect::<Vec<_>>()[..] {
            [] => "ret void".into(),
            [to] => format!("br label %{to}"),
            [first, second] => format!("br i1 %c, label %{first}, label %{second}"),
            [default, first, second, ..] => {
                format!(
                    "switch i1 %c, label %{default} [ i1 0, label %{first} i1 1, label %{second} ]"
                )
            }
        };
        format!("{name}:\n  {terminator}\n")
    };
    format!("define void @f(i1 %c) {{\n{}}}", edges.split(", ").map(block).collect::<String>())
}

const NESTED: &str =
    "entry: outer, outer: inner exit, inner: inner latch, latch: outer outer, exit:, dead: exit";

#[test]
fn the_cfg_counts_each_edge_and_orders_what_is_reachable() {
    let found = analyse(&graph(NESTED), |it| {
        let line = |block| {
            let from = it.blocks(it.cfg.predecessors(block).iter().copied());
            let component = it.blocks(it.cfg.components()[block]);
            format!(
                "{} order {:?}, component [{component}], from {from}",
                it.blocks([block]),
                it.cfg.order(block)
            )
        };
        it.function.blocks().map(line).collect()
    });
    expect![[r#"
        %entry order Some(0), component [%entry], from
        %outer order Some(1), component [%outer], from %entry %latch %latch
        %inner order Some(2), component [%outer], from %outer %inner
        %latch order Some(3), component [%outer], from %inner
        %exit order Some(4), component [%exit], from %outer %dead
        %dead order None, component [], from
    "#]]
    .assert_eq(&found);
}

#[test]
fn a_block_is_dominated_by_what_every_path_passes_and_by_its_only_way_in() {
    let found =
        analyse(&graph("entry: a b, a: join, b: d d, d: join, join: join exit, exit:"), |it| {
            let dominators = Dominators::compute(&it.cfg);
            let line = |block| {
                let ways_in = it.cfg.predecessors(block).iter().copied();
                let edges =
                    ways_in.filter(|&from| dominators.edge_dominates(&it.cfg, from, block, block));
                let parent = it.blocks(dominators.immediate(block));
                format!("{} under [{parent}], edge from [{}]", it.blocks([block]), it.blocks(edges))
            };
            it.function.blocks().map(line).collect()
        });
    expect![[r#"
        %entry under [], edge from []
        %a under [%entry], edge from [%entry]
        %b under [%entry], edge from [%entry]
        %d under [%b], edge from []
        %join under [%entry], edge from []
        %exit under [%join], edge from [%join]
    "#]]
    .assert_eq(&found);
}

#[test]
fn loops_have_depths_and_latches() {
    let found = analyse(&graph(NESTED), |it| {
        let loops = Loops::compute(&it.cfg, &Dominators::compute(&it.cfg));
        let line = |id| {
            let (blocks, latches) = (loops.blocks(id).iter().copied(), loops.latches(&it.cfg, id));
            format!(
                "depth {}: {}; latches {}",
                loops.depth(id),
                it.blocks(blocks),
                it.blocks(latches)
            )
        };
        loops.iter().map(line).collect()
    });
    expect![[r#"
        depth 2: %inner; latches %inner
        depth 1: %outer %inner %latch; latches %latch %latch
    "#]]
    .assert_eq(&found);
}

#[test]
fn what_does_not_collapse_has_a_reason() {
    let reason = |edges| {
        analyse(&graph(edges), |it| {
            let (what, blocks) = match Unstructured::find(it.function, &it.cfg) {
                None => (
                    "structured, from",
                    Region::collapse(&it.cfg).iter().map(|it| it.entry).collect(),
                ),
                Some(Unstructured::Terminator(block)) => ("terminator", vec![block]),
                Some(Unstructured::Switch(block)) => ("switch", vec![block]),
                Some(Unstructured::Irreducible(from, to)) => ("irreducible", vec![from, to]),
                Some(Unstructured::SecondLoopExit { edge, .. }) => {
                    ("second exit", vec![edge.0, edge.1])
                }
                Some(Unstructured::Crossing(from, to)) => ("crossing", vec![from, to]),
                Some(Unstructured::SecondEnd(from, to)) => ("second end", vec![from, to]),
            };
            vec![format!("{what} {}", it.blocks(blocks))]
        })
    };
    let found = [
        "entry: a b, a: loop, b: loop, loop: loop exit, exit:",
        "entry: a a a, a:",
        "entry: a b, a: b, b: a exit, exit:",
        "entry: a, a: b x, b: a y, x: exit, y: exit, exit:",
        "entry: a b, a: b d, b: d, d:",
        "entry: a b, a:, b:",
    ]
    .map(reason);
    expect![[r#"
        structured, from %entry
        switch %entry
        irreducible %a %b
        second exit %b %y
        crossing %a %b
        second end %entry %a
    "#]]
    .assert_eq(&found.concat());
}

#[test]
fn a_flow_block_is_told_by_its_name_or_its_shape() {
    let text = "define void @f(i1 %c) {
entry:
  br label %Flow3
Flow3:
  br label %Flower
Flower:
  br label %loop.exit.guard2
loop.exit.guard2:
  br label %shaped
shaped:
  %guard = phi i1 [ %c, %loop.exit.guard2 ]
  br i1 %guard, label %other, label %other
other:
  br i1 %guard, label %other, label %other
}";
    let found = analyse(text, |it| {
        vec![it.blocks(it.function.blocks().filter(|&block| is_flow_block(it.function, block)))]
    });
    assert_eq!(found, "%Flow3 %loop.exit.guard2 %shaped\n");
}

#[test]
fn a_debug_operand_is_no_use() {
    let text = "define i8 @f(i8 %x) {
  %y = mul i8 %x, %x
    #dbg_value(i8 %x, !0, !DIExpression(), !0)
  ret i8 %x
}";
    let found = analyse(text, |it| {
        let uses = Uses::compute(it.function);
        let all = uses.of(it.function.parameters[0]).iter();
        all.map(|used| format!("{} {}", it.inst(used.inst), used.operand)).collect()
    });
    assert_eq!(found, "%y 0\n%y 1\n`ret i8 %x` 0\n");
}
