//! A function's control-flow graph as Graphviz DOT.
//!
//! Nodes and edges carry a `class` for a style sheet, and a look of their own for plain `dot`.

mod folding;
mod path;

use std::fmt::Write;

use analysis::{Cfg, is_flow_block};
use db::Document;
use ir::{Block, Branch, EntityRef, FileSpan, Function, Inst, Intrinsic, Opcode, Role};
use rustc_hash::FxHashMap;

use self::folding::{Folding, MAX_STUBS};
use self::path::Path;
use crate::names::Scope;
use crate::text::shorten;

/// Past this, the blocks of a graph that is not folded show only their names.
const MAX_DETAILED_BLOCKS: usize = 400;
const MAX_LINES: usize = 14;
const MAX_COLUMNS: usize = 64;
/// A folded graph is for an editor's pane, which shows about this many columns.
const PANE_COLUMNS: usize = 52;
/// Past this, the placing of a folded graph's blocks is cut short, which halves Graphviz's time.
const MAX_WELL_PLACED_BLOCKS: usize = 250;

pub struct Graph {
    /// Without its `@`.
    pub function: String,
    pub span: FileSpan,
    pub dot: String,
    /// The blocks that are drawn.
    pub blocks: Vec<GraphNode>,
    /// Small nodes, each of which stands for a block that is far away or folded.
    pub stubs: Vec<GraphNode>,
    /// How many blocks are not drawn.
    pub folded: usize,
}

pub struct GraphNode {
    pub id: String,
    /// Of its block.
    pub span: FileSpan,
}

#[derive(Clone, Copy, Default)]
pub struct GraphOptions<'a> {
    /// The blocks that hold these spans are marked, with the shortest ways from each to the next.
    pub path: &'a [FileSpan],
    /// Asks for a graph that is quick to lay out, with what is far from this offset folded.
    pub around: Option<u32>,
}

/// The graph of the function that is defined at `offset`.
pub fn graph(document: &Document, offset: u32, options: GraphOptions<'_>) -> Option<Graph> {
    let scope = Scope::at(document, offset);
    let function = scope.function()?;
    let entry = function.entry()?;
    let cfg = Cfg::compute(function);
    let block_at = |offset: u32| {
        scope.item.span.touches(offset).then(|| function.block_at(offset - scope.start)).flatten()
    };
    let path = Path::through(&cfg, options.path.iter().filter_map(|span| block_at(span.start)));
    let folding =
        options.around.map(|at| Folding::around(function, &cfg, block_at(at).unwrap_or(entry)));
    let mut drawing = Drawing {
        scope: &scope,
        function,
        cfg: &cfg,
        path: &path,
        is_for_pane: folding.is_some(),
        folding: &folding.unwrap_or_default(),
        dot: String::new(),
        blocks: Vec::new(),
        stubs: Vec::new(),
    };
    drawing.draw();
    Some(Graph {
        function: function.header.name.to_string(),
        span: scope.span.in_file(scope.start),
        dot: drawing.dot,
        folded: function.layout.len() - drawing.blocks.len(),
        blocks: drawing.blocks,
        stubs: drawing.stubs,
    })
}

struct Drawing<'a> {
    scope: &'a Scope<'a>,
    function: &'a Function,
    cfg: &'a Cfg,
    path: &'a Path,
    folding: &'a Folding,
    is_for_pane: bool,
    dot: String,
    blocks: Vec<GraphNode>,
    stubs: Vec<GraphNode>,
}

/// A class, and the attributes that show it without a style sheet. Later ones win.
type Mark = (&'static str, &'static str);

const ON_PATH: Mark = ("path", r##"color="#d1242f", penwidth=2.5"##);

impl<'a> Drawing<'a> {
    fn draw(&mut self) {
        let (function, folding) = (self.function, self.folding);
        let title = quote(&shorten(&format!("@{}", function.header.name), MAX_COLUMNS));
        self.dot += "digraph cfg {\n";
        _ = writeln!(self.dot, "  graph [label=\"{title}\", labelloc=t, fontname=Courier];");
        self.dot += "  node [shape=box, fontname=Courier, fontsize=11, margin=\"0.15,0.08\"];\n";
        self.dot += "  edge [fontname=Courier, fontsize=10, arrowsize=0.8];\n";
        let drawn = || function.blocks().filter(|&block| folding.draws(block));
        drawn().for_each(|block| self.node(block));
        if self.is_for_pane && self.blocks.len() > MAX_WELL_PLACED_BLOCKS {
            self.dot += "  graph [nslimit=0.5];\n";
        }
        for block in drawn() {
            self.edges(block);
            self.folded_predecessors(block);
        }
        self.dot += "}\n";
    }

    fn node(&mut self, block: Block) {
        let function = self.function;
        let name = function.block_name(block);
        let mut lines = vec![format!("{}:", shorten(&name[1..], MAX_COLUMNS))];
        if self.is_for_pane || function.layout.len() <= MAX_DETAILED_BLOCKS {
            lines.extend(self.statements(block).iter().map(|line| format!("  {line}")));
        }
        let label: String = lines.iter().map(|line| quote(line) + "\\l").collect();
        let suspends = |&inst: &Inst| function.intrinsic(inst) == Some(Intrinsic::CoroSuspend);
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
        let id = id(block);
        _ = writeln!(self.dot, "  {id} [id={id}, label=\"{label}\"{marks}];");
        self.blocks.push(GraphNode { id, span: self.span(block) });
    }

    /// Draws a node that stands for `block` and for `others` more, and gives its id.
    fn stub(&mut self, direction: &str, block: Block, others: usize) -> String {
        let name = quote(&shorten(&self.function.block_name(block), 24));
        let rest = if others == 0 { String::new() } else { format!(" and {others} more") };
        let id = format!("s{}", self.stubs.len());
        let look = "class=stub, style=rounded, height=0.25, margin=\"0.1,0.03\"";
        _ = writeln!(self.dot, "  {id} [id={id}, label=\"{direction} {name}{rest}\", {look}];");
        self.stubs.push(GraphNode { id: id.clone(), span: self.span(block) });
        id
    }

    fn span(&self, block: Block) -> FileSpan {
        self.function[block].span.in_file(self.scope.start)
    }

    fn folded_predecessors(&mut self, to: Block) {
        let mut folded = self.cfg.predecessors(to).to_vec();
        folded.retain(|&from| !self.folding.draws(from));
        folded.dedup();
        if let Some(&first) = folded.first() {
            let stub = self.stub("from", first, folded.len() - 1);
            _ = writeln!(self.dot, "  {stub} -> {};", id(to));
        }
    }

    /// The instructions without debug information. A long block loses its middle.
    fn statements(&self, block: Block) -> Vec<String> {
        let function = self.function;
        let is_shown = |&inst: &Inst| !function.is_debug(inst);
        let insts: Vec<Inst> = function[block].insts.iter().copied().filter(is_shown).collect();
        let columns = if self.is_for_pane { PANE_COLUMNS } else { MAX_COLUMNS };
        let line = |&inst: &Inst| shorten(&self.scope.statement(function, inst), columns);
        if insts.len() <= MAX_LINES {
            return insts.iter().map(line).collect();
        }
        let (first, last) = (&insts[..MAX_LINES - 5], &insts[insts.len() - 4..]);
        let gap = format!("… {} more", insts.len() - first.len() - last.len());
        first.iter().map(line).chain([gap]).chain(last.iter().map(line)).collect()
    }

    /// One arrow for each successor, however many cases lead there.
    fn edges(&mut self, from: Block) {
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
        let (mut cut, whole): (Vec<Block>, Vec<Block>) =
            targets.iter().partition(|&&to| self.folding.cuts(from, to));
        if cut.len() > MAX_STUBS {
            let stub = self.stub("to", cut[0], cut.len() - 1);
            _ = writeln!(self.dot, "  {} -> {stub};", id(from));
            targets = whole;
            cut.clear();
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
            let head = if cut.contains(&to) { self.stub("to", to, 0) } else { id(to) };
            _ = writeln!(self.dot, "  {} -> {head} [label=\"{label}\"{marks}];", id(from));
        }
    }

    fn edge_label(&self, terminator: Inst, index: usize) -> Option<&'a str> {
        let operands = self.function.operands(terminator);
        let is_last = index + 1 == operands.len();
        let before = self.scope.text[..operands[index].start as usize].trim_end();
        match (self.function[terminator].opcode, index) {
            (Opcode::Br, Branch::IF_TRUE) => Some("true"),
            (Opcode::Br, Branch::IF_FALSE) => Some("false"),
            (Opcode::Switch, _) => {
                let case = self.function.as_switch(terminator)?.case_of(index);
                Some(case.map_or("default", |case| &self.scope.text[case.span.range()]))
            }
            (Opcode::Invoke | Opcode::CleanupRet, _) if is_last => Some("unwind"),
            _ => before.ends_with("unwind").then_some("unwind"),
        }
    }
}

fn id(block: Block) -> String {
    format!("b{}", block.index())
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
