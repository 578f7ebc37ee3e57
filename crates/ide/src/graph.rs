//! A function's control-flow graph as Graphviz DOT.
//!
//! Nodes and edges carry a `class` for a style sheet, and a look of their own for plain `dot`.

use std::collections::VecDeque;
use std::fmt::Write;

use analysis::{Cfg, is_flow_block};
use db::Document;
use ir::{Block, EntityRef, FileSpan, Function, Inst, Opcode, Role};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::names::Scope;
use crate::text::shorten;

/// Past this, blocks show only their names: layout would take too long, and nobody could read it.
const MAX_DETAILED_BLOCKS: usize = 400;
const MAX_LINES: usize = 14;
const MAX_COLUMNS: usize = 64;

pub struct Graph {
    /// Without its `@`.
    pub function: String,
    pub span: FileSpan,
    pub dot: String,
    /// The span of each block. The node of the first has the id `b0`, and so on.
    pub blocks: Vec<FileSpan>,
}

/// The graph of the function that is defined at `offset`. The blocks that hold the spans of `path`
/// are marked, with the shortest ways from each to the next.
pub fn graph(document: &Document, offset: u32, path: &[FileSpan]) -> Option<Graph> {
    let scope = Scope::at(document, offset);
    let function = scope.function().filter(|function| function.entry().is_some())?;
    let cfg = Cfg::compute(function);
    let inside = path.iter().filter(|span| scope.item.span.touches(span.start));
    let stops = inside.filter_map(|span| function.block_at(span.start - scope.start));
    let drawing = Drawing { scope: &scope, function, path: Path::through(&cfg, stops), cfg };
    Some(Graph {
        function: function.header.name.to_string(),
        span: scope.span.in_file(scope.start),
        dot: drawing.dot(),
        blocks: function.blocks().map(|block| function[block].span.in_file(scope.start)).collect(),
    })
}

struct Drawing<'a> {
    scope: &'a Scope<'a>,
    function: &'a Function,
    cfg: Cfg,
    path: Path,
}

/// A class, and the attributes that show it without a style sheet. Later ones win.
type Mark = (&'static str, &'static str);

const ON_PATH: Mark = ("path", r##"color="#d1242f", penwidth=2.5"##);

impl Drawing<'_> {
    fn dot(&self) -> String {
        let mut dot = String::from("digraph cfg {\n");
        let title = shorten(&format!("@{}", self.function.header.name), MAX_COLUMNS);
        _ = writeln!(dot, "  graph [label=\"{}\", labelloc=t, fontname=Courier];", quote(&title));
        dot += "  node [shape=box, fontname=Courier, fontsize=11, margin=\"0.15,0.08\"];\n";
        dot += "  edge [fontname=Courier, fontsize=10, arrowsize=0.8];\n";
        self.function.blocks().for_each(|block| self.node(block, &mut dot));
        self.function.blocks().for_each(|block| self.edges(block, &mut dot));
        dot + "}\n"
    }

    fn node(&self, block: Block, dot: &mut String) {
        let function = self.function;
        let name = function.block_name(block);
        let mut lines = vec![format!("{}:", shorten(&name[1..], MAX_COLUMNS))];
        if function.layout.len() <= MAX_DETAILED_BLOCKS {
            lines.extend(self.statements(block).iter().map(|line| format!("  {line}")));
        }
        let label: String = lines.iter().map(|line| quote(line) + "\\l").collect();
        let suspends = |&inst: &Inst| function.calls(inst, "llvm.coro.suspend");
        let marks = marks([
            (function.entry() == Some(block), ("entry", "penwidth=2")),
            (is_flow_block(function, block), ("flow", r#"style="rounded,dashed""#)),
            (
                function[block].insts.iter().any(suspends),
                ("suspend", r##"peripheries=2, color="#8250df""##),
            ),
            (!self.cfg.is_reachable(block), ("unreachable", "style=dotted, fontcolor=gray50")),
            (self.path.blocks.contains(&block), ON_PATH),
        ]);
        let id = block.index();
        _ = writeln!(dot, "  b{id} [id=b{id}, label=\"{label}\"{marks}];");
    }

    /// The instructions without debug information. A long block loses its middle.
    fn statements(&self, block: Block) -> Vec<String> {
        let function = self.function;
        let is_shown = |&inst: &Inst| !function.is_debug(inst);
        let insts: Vec<Inst> = function[block].insts.iter().copied().filter(is_shown).collect();
        let line = |&inst: &Inst| shorten(&self.scope.statement(function, inst), MAX_COLUMNS);
        if insts.len() <= MAX_LINES {
            return insts.iter().map(line).collect();
        }
        let (first, last) = (&insts[..MAX_LINES - 5], &insts[insts.len() - 4..]);
        let gap = format!("… {} more", insts.len() - first.len() - last.len());
        first.iter().map(line).chain([gap]).chain(last.iter().map(line)).collect()
    }

    /// One arrow for each successor, however many cases lead there.
    fn edges(&self, from: Block, dot: &mut String) {
        let Some(terminator) = self.function.terminator(from) else { return };
        let mut targets = Vec::new();
        let mut labels: FxHashMap<Block, Vec<&str>> = FxHashMap::default();
        for (index, operand) in self.function.operands(terminator).iter().enumerate() {
            if operand.role == Role::Successor
                && let Some(to) = self.function.as_block(operand.value)
            {
                let labels = labels.entry(to).or_insert_with(|| {
                    targets.push(to);
                    Vec::new()
                });
                labels.extend(self.edge_label(terminator, index));
            }
        }
        for to in targets {
            let orders = self.cfg.order(from).zip(self.cfg.order(to));
            let marks = marks([
                (
                    orders.is_some_and(|(from, to)| to <= from),
                    ("back", r##"color="#0969da", style=bold"##),
                ),
                (labels[&to].contains(&"unwind"), ("unwind", r##"color="#bc4c00", style=dashed"##)),
                (self.path.edges.contains(&(from, to)), ON_PATH),
            ]);
            let label = quote(&shorten(&labels[&to].join(", "), 24));
            _ = writeln!(dot, "  b{} -> b{} [label=\"{label}\"{marks}];", from.index(), to.index());
        }
    }

    fn edge_label(&self, terminator: Inst, index: usize) -> Option<&str> {
        let operands = self.function.operands(terminator);
        let is_last = index + 1 == operands.len();
        let before = self.scope.text[..operands[index].start as usize].trim_end();
        match (self.function[terminator].opcode, index) {
            (Opcode::Br, 1) => Some("true"),
            (Opcode::Br, 2) => Some("false"),
            (Opcode::Switch, 1) => Some("default"),
            (Opcode::Switch, _) => Some(&self.scope.text[operands[index - 1].span.range()]),
            (Opcode::Invoke | Opcode::CleanupRet, _) if is_last => Some("unwind"),
            _ => before.ends_with("unwind").then_some("unwind"),
        }
    }
}

/// The attributes for the marks that apply, each after a comma.
fn marks<const COUNT: usize>(marks: [(bool, Mark); COUNT]) -> String {
    let (classes, looks): (Vec<&str>, Vec<&str>) =
        marks.into_iter().filter_map(|(applies, mark)| applies.then_some(mark)).unzip();
    match classes.is_empty() {
        true => String::new(),
        false => format!(", class=\"{}\", {}", classes.join(" "), looks.join(", ")),
    }
}

/// For the inside of a quoted label, where Graphviz reads backslashes and HTML entities.
fn quote(text: &str) -> String {
    let text = text.replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;");
    text.replace(char::is_control, " ")
}

#[derive(Default)]
struct Path {
    blocks: FxHashSet<Block>,
    edges: FxHashSet<(Block, Block)>,
}

impl Path {
    fn through(cfg: &Cfg, stops: impl Iterator<Item = Block>) -> Self {
        let mut stops: Vec<Block> = stops.collect();
        stops.dedup();
        let mut path = Self { blocks: stops.iter().copied().collect(), ..Self::default() };
        for leg in stops.windows(2) {
            path.join(cfg, leg[0], leg[1]);
        }
        path
    }

    /// Breadth first, so a leg that is one edge costs only that block's successors.
    fn join(&mut self, cfg: &Cfg, from: Block, to: Block) {
        let mut reached_from: FxHashMap<Block, Block> = FxHashMap::default();
        let mut pending = VecDeque::from([from]);
        while let Some(block) = pending.pop_front().filter(|_| !reached_from.contains_key(&to)) {
            for &next in cfg.successors(block).iter().filter(|&&next| next != from) {
                reached_from.entry(next).or_insert_with(|| {
                    pending.push_back(next);
                    block
                });
            }
        }
        let mut block = to;
        while let Some(&previous) = reached_from.get(&block) {
            self.edges.insert((previous, block));
            self.blocks.insert(previous);
            block = previous;
        }
    }
}
