//! Judges whether control flow is structured, from LLVM's own printing of it. It shares no code
//! with the structurizer, and is as plain as it can be rather than fast.

use std::collections::{BTreeMap, BTreeSet};

type Graph = BTreeMap<String, BTreeSet<String>>;

/// The first line of each function of `printed`, which is `opt -S` output, that does not collapse
/// to one block under sequence, if-then, if-then-else and single-exit loop.
pub fn unstructured_functions(printed: &str) -> Vec<&str> {
    let definitions = printed.split("\ndefine ").skip(1);
    let bodies = definitions.map(|text| text.split_once("\n}").unwrap().0);
    let unstructured = bodies.filter(|body| body.contains("  switch ") || !collapses(graph(body)));
    unstructured.map(|body| body.lines().next().unwrap()).collect()
}

/// The blocks that the entry reaches. The entry is named by the empty string.
fn graph(body: &str) -> Graph {
    let (mut all, mut block) = (Graph::new(), "");
    for (index, line) in body.lines().enumerate().skip(1) {
        if line.starts_with("  br ") {
            let targets = line.split("label %").skip(1).map(|it| it.split(',').next().unwrap());
            all.insert(block.to_owned(), targets.map(str::to_owned).collect());
        } else if index > 1 && !line.is_empty() && !line.starts_with(' ') {
            block = line.split_once(':').unwrap().0;
        }
    }
    let (mut reached, mut pending) = (Graph::new(), vec![String::new()]);
    while let Some(block) = pending.pop() {
        reached.entry(block).or_insert_with_key(|block| {
            let successors = all.remove(block).unwrap_or_default();
            pending.extend(successors.iter().cloned());
            successors
        });
    }
    reached
}

fn collapses(mut graph: Graph) -> bool {
    loop {
        graph.iter_mut().for_each(|(block, successors)| _ = successors.remove(block));
        let Some((head, absorbed)) = graph.keys().find_map(|head| shape_at(&graph, head)) else {
            return graph.len() == 1;
        };
        let beyond = graph.remove(&absorbed).unwrap();
        let successors = graph.get_mut(&head).unwrap();
        successors.remove(&absorbed);
        successors.extend(beyond);
    }
}

/// `head` and a block that it can swallow.
fn shape_at(graph: &Graph, head: &String) -> Option<(String, String)> {
    let is_private = |block: &String| graph.values().filter(|it| it.contains(block)).count() == 1;
    let only_exit = |block: &String| {
        graph[block].first().filter(|_| graph[block].len() == 1 && is_private(block))
    };
    let absorbed = match graph[head].iter().collect::<Vec<_>>()[..] {
        [next] => is_private(next).then_some(next),
        [left, right] => [(left, right), (right, left)].into_iter().find_map(|(arm, other)| {
            let to = only_exit(arm)?;
            (to == head || to == other || only_exit(other) == Some(to)).then_some(arm)
        }),
        _ => None,
    };
    Some((head.clone(), absorbed?.clone()))
}

#[test]
fn a_loop_may_have_one_exit_only() {
    let function = |second_target: &str| {
        format!(
            "\ndefine void @f() {{\n  br label %a\na:\n  br i1 %c, label %b, label %end\n\
             b:\n  br i1 %d, label %a, label %{second_target}\n\
             other:\n  br label %end\nend:\n  ret void\n}}"
        )
    };
    assert!(unstructured_functions(&function("a")).is_empty());
    assert_eq!(unstructured_functions(&function("other")), ["void @f() {"]);
}
