//! `phiscope/cfg` on large functions.

use std::fmt::Write;

use serde_json::{Value, json};

use crate::{open, strings, with};

/// A chain of `count` blocks, each of which may also jump to one exit.
fn many_exits(count: usize) -> String {
    let mut text = String::from("define void @f(i1 %c) {\n");
    for index in 0..count {
        writeln!(text, "step{index}:\n  br i1 %c, label %step{}, label %fail", index + 1).unwrap();
    }
    text + &format!("step{count}:\n  ret void\nfail:\n  unreachable\n}}\n")
}

/// The graph around a label, and the labels of the blocks that it draws.
fn around(text: &str, label: &str) -> (Value, Vec<String>) {
    let (mut client, buffer) = open(text);
    let at = buffer.params_at(label);
    let graph = client.request("phiscope/cfg", with(at.clone(), json!({"around": at["position"]})));
    let label = |range| buffer.slice(range).split(':').next().unwrap().to_owned();
    let labels = crate::each(&graph["blocks"], "range").map(label).collect();
    (graph, labels)
}

#[test]
fn a_small_graph_keeps_every_edge() {
    let (graph, drawn) = around(&many_exits(12), "step3:");
    assert_eq!((drawn.len(), &graph["stubs"], &graph["folded"]), (14, &json!([]), &json!(0)));
}

#[test]
fn long_edges_end_in_stubs_and_none_is_lost() {
    let (graph, drawn) = around(&many_exits(300), "step3:");
    let dot = graph["dot"].as_str().unwrap();
    assert_eq!((drawn.len(), dot.matches(" -> ").count()), (302, 600));
    let stubs = strings(&graph["stubs"], "id").len();
    assert!(stubs > 250 && dot.matches("to %fail").count() == stubs, "{stubs}");
}

#[test]
fn a_very_large_function_is_folded_around_the_cursor() {
    let (graph, drawn) = around(&many_exits(5000), "step2500:");
    assert_eq!(graph["folded"], 5002 - drawn.len());
    assert!(drawn.len() < 250, "{}", drawn.len());
    for near in ["step2450", "step2500", "step2530", "fail"] {
        assert!(drawn.iter().any(|label| label == near), "{near} is not in {drawn:?}");
    }
}

#[test]
fn a_client_that_asks_for_no_folding_gets_the_whole_graph() {
    let (mut client, buffer) = open(&many_exits(2000));
    let graph = client.request("phiscope/cfg", buffer.params_at("step3:"));
    assert_eq!((strings(&graph["blocks"], "id").len(), &graph["stubs"]), (2002, &json!([])));
}
