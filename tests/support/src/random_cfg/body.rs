//! Fills a graph with PHIs and arithmetic whose values cross blocks, and prints it.

use std::collections::VecDeque;
use std::fmt::Write;

use fastrand::Rng;

use super::graph::Exit;

/// After this many calls of `@observe`, every branch takes the shortest way to a `ret`.
const PATIENCE: u32 = 40;
const NO_WAY_OUT: usize = usize::MAX;

pub(super) fn write(rng: &mut Rng, seed: u64, graph: &[Exit], may_get_stuck: bool) -> String {
    let mut predecessors = vec![Vec::new(); graph.len()];
    for (block, exit) in graph.iter().enumerate() {
        exit.targets().iter().for_each(|&target| predecessors[target].push(block));
    }
    let (order, parent) = dominators(graph, &predecessors);
    let distance = distances_to_return(graph, &predecessors);
    let values = vec![Vec::new(); graph.len()];
    let lines = vec![Vec::new(); graph.len()];
    let mut body = Body { rng, graph, may_get_stuck, parent, distance, values, lines, count: 0 };
    body.values[0] = vec!["%x".to_owned(), "%y".to_owned()];
    let mut phis = Vec::new();
    for &block in &order {
        if predecessors[block].len() > 1 {
            for index in 0..body.rng.usize(..3) {
                let phi = body.emit(block, "phi i32".to_owned());
                body.values[block].push(phi);
                phis.push((block, index));
            }
        }
        body.fill(block);
    }
    for (block, index) in phis {
        let mut entries: Vec<String> = Vec::new();
        for edges in predecessors[block].chunk_by(|a, b| a == b) {
            let value = match body.rng.u8(..5) {
                0 => body.rng.i32(-9..100).to_string(),
                _ => body.pick(edges[0]),
            };
            entries.extend(edges.iter().map(|from| format!("[ {value}, %b{from} ]")));
        }
        write!(body.lines[block][index], " {}", entries.join(", ")).unwrap();
    }
    let mut text = format!("define i32 @f{seed}(i32 %x, i32 %y) {{\n");
    for block in order {
        writeln!(text, "b{block}:\n  {}", body.lines[block].join("\n  ")).unwrap();
    }
    text.push_str("}\n");
    if seed % 4 == 3 { numbered(&text) } else { text }
}

struct Body<'a> {
    rng: &'a mut Rng,
    graph: &'a [Exit],
    may_get_stuck: bool,
    /// The immediate dominator of each block.
    parent: Vec<usize>,
    distance: Vec<usize>,
    /// The `i32` values that each block defines.
    values: Vec<Vec<String>>,
    lines: Vec<Vec<String>>,
    count: usize,
}

impl Body<'_> {
    fn emit(&mut self, block: usize, instruction: String) -> String {
        self.count += 1;
        self.lines[block].push(format!("%v{} = {instruction}", self.count));
        format!("%v{}", self.count)
    }

    /// A value that is available at the end of `block`, more likely a near one.
    fn pick(&mut self, mut block: usize) -> String {
        while block != 0 && (self.values[block].is_empty() || self.rng.u8(..5) < 2) {
            block = self.parent[block];
        }
        self.rng.choice(&self.values[block]).unwrap().clone()
    }

    fn fill(&mut self, block: usize) {
        let exit = &self.graph[block];
        if let Exit::Branch(targets) = exit
            && let [target] = targets[..]
            && self.distance[block] != NO_WAY_OUT
            && self.rng.u8(..4) == 0
        {
            return self.lines[block].push(format!("br label %b{target}"));
        }
        let (left, right) = (self.pick(block), self.pick(block));
        let factor = self.rng.u32(1..5000) * 2 + 1;
        let scaled = self.emit(block, format!("mul i32 {left}, {factor}"));
        let operation = self.rng.choice(["add", "sub", "xor"]).unwrap();
        let value = self.emit(block, format!("{operation} i32 {scaled}, {right}"));
        self.values[block].push(value.clone());
        let steps = self.emit(block, format!("call i32 @observe(i32 {value})"));
        let terminator = match exit {
            Exit::Return => format!("ret i32 {}", self.pick(block)),
            Exit::Unreachable => "unreachable".to_owned(),
            Exit::Branch(targets) if targets.len() == 1 => format!("br label %b{}", targets[0]),
            Exit::Branch(targets) => {
                let choice = self.choose(block, &value, &steps);
                let condition = self.emit(block, format!("icmp eq i32 {choice}, 0"));
                format!("br i1 {condition}, label %b{}, label %b{}", targets[0], targets[1])
            }
            Exit::Switch(targets) => {
                let choice = self.choose(block, &value, &steps);
                let mut text = format!("switch i32 {choice}, label %b{} [\n", targets[0]);
                for (case, target) in targets.iter().enumerate().skip(1) {
                    writeln!(text, "    i32 {case}, label %b{target}").unwrap();
                }
                text + "  ]"
            }
        };
        self.lines[block].push(terminator);
    }

    /// Computes the index of the edge to take.
    fn choose(&mut self, block: usize, value: &str, steps: &str) -> String {
        let targets = self.graph[block].targets();
        let best = (0..targets.len()).min_by_key(|&edge| self.distance[targets[edge]]).unwrap();
        let mixed = self.emit(block, format!("add i32 {value}, {steps}"));
        let digits = self.emit(block, format!("urem i32 {mixed}, 251"));
        let mut choice = self.emit(block, format!("urem i32 {digits}, {}", targets.len()));
        for (edge, &target) in targets.iter().enumerate() {
            let is_forbidden = self.distance[target] == NO_WAY_OUT && !self.may_get_stuck;
            if is_forbidden && edge != best {
                let hit = self.emit(block, format!("icmp eq i32 {choice}, {edge}"));
                choice = self.emit(block, format!("select i1 {hit}, i32 {best}, i32 {choice}"));
            }
        }
        let tired = self.emit(block, format!("icmp ugt i32 {steps}, {PATIENCE}"));
        self.emit(block, format!("select i1 {tired}, i32 {best}, i32 {choice}"))
    }
}

fn distances_to_return(graph: &[Exit], predecessors: &[Vec<usize>]) -> Vec<usize> {
    let mut distance = vec![NO_WAY_OUT; graph.len()];
    let returns = (0..graph.len()).filter(|&block| matches!(graph[block], Exit::Return));
    let mut pending: VecDeque<_> = returns.map(|block| (block, 0)).collect();
    while let Some((block, steps)) = pending.pop_front() {
        if distance[block] == NO_WAY_OUT {
            distance[block] = steps;
            pending.extend(predecessors[block].iter().map(|&from| (from, steps + 1)));
        }
    }
    distance
}

/// The blocks in reverse postorder, and the immediate dominator of each.
fn dominators(graph: &[Exit], predecessors: &[Vec<usize>]) -> (Vec<usize>, Vec<usize>) {
    let mut order = Vec::new();
    let mut seen = vec![false; graph.len()];
    let mut stack = vec![(0, graph[0].targets().iter())];
    while let Some((block, targets)) = stack.last_mut() {
        match targets.rfind(|&&target| !seen[target]) {
            Some(&target) => {
                seen[target] = true;
                stack.push((target, graph[target].targets().iter()));
            }
            None => {
                order.push(*block);
                stack.pop();
            }
        }
    }
    order.reverse();
    let mut rank = vec![0; graph.len()];
    order.iter().enumerate().for_each(|(index, &block)| rank[block] = index);
    let mut parent = vec![usize::MAX; graph.len()];
    parent[0] = 0;
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &block in &order[1..] {
            let known = predecessors[block].iter().copied().filter(|&p| parent[p] != usize::MAX);
            let common = known.reduce(|mut a, mut b| {
                while a != b {
                    if rank[a] > rank[b] { a = parent[a] } else { b = parent[b] }
                }
                a
            });
            changed |= std::mem::replace(&mut parent[block], common.unwrap()) != common.unwrap();
        }
    }
    (order, parent)
}

/// Replaces the names of blocks and instructions by consecutive numbers.
fn numbered(text: &str) -> String {
    let defined = text.lines().filter_map(|line| {
        line.strip_suffix(':').or_else(|| Some(line.strip_prefix("  %")?.split_once(" =")?.0))
    });
    let numbers: std::collections::HashMap<&str, usize> = defined.zip(0..).collect();
    let mut result = String::new();
    for piece in text.split_inclusive(|c: char| !c.is_alphanumeric()) {
        let (word, separator) = piece.split_at(piece.len() - 1);
        match numbers.get(word) {
            Some(number) => write!(result, "{number}{separator}").unwrap(),
            None => result.push_str(piece),
        }
    }
    result
}
