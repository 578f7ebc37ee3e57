//! Inlay hints. They show only what the text does not, so compiler output gets none.

use analysis::Cfg;
use db::Document;
use ir::{Block, FileSpan, Function, Span, Value, ValueKind};
use parser::block_comment;
use rustc_hash::FxHashSet;

use crate::names::{Scope, Target, block_indices};

const MAX_PREDECESSORS: usize = 8;

pub struct Inlay {
    pub offset: u32,
    /// With the spaces that set it apart.
    pub text: String,
}

/// The numbers of the parameters, results and blocks in `range` that have no written name.
pub fn implicit_numbers(document: &Document, range: FileSpan) -> Vec<Inlay> {
    in_functions(document, range, |scope, function, range, inlays| {
        let implied = scope.mentions(range).into_iter().filter(|it| it.span.is_empty());
        for mention in implied {
            let Target::Local(value) = mention.target else { continue };
            let name = function.local(value).to_string();
            let text = match *function.kind(value) {
                ValueKind::Parameter(_) => format!(" {name}"),
                ValueKind::Result(_) => format!("{name} = "),
                ValueKind::Block(block) if needs_label(scope, function, block) => {
                    format!("{}: ", &name[1..])
                }
                _ => continue,
            };
            inlays.push(Inlay { offset: mention.span.start, text });
        }
    })
}

/// The entry's number matters only to a `phi`, and compilers give it in a `; preds =` comment.
/// Older ones write the other labels in comments too.
fn needs_label(scope: &Scope<'_>, function: &Function, block: Block) -> bool {
    if function.entry() == Some(block) {
        let mut bare = function
            .successors(block)
            .filter(|&it| !has_comment(scope, function, it, block_comment::predecessors));
        return bare.any(|next| function.phis(next).next().is_some());
    }
    !has_comment(scope, function, block, block_comment::number)
}

fn has_comment<T>(
    scope: &Scope<'_>,
    function: &Function,
    block: Block,
    find: fn(&str) -> Option<T>,
) -> bool {
    let index = function.layout.partition_point(|&other| other < block);
    scope
        .label_comments(function, index)
        .any(|comment| find(&scope.text[comment.range()]).is_some())
}

/// The predecessors of each labelled block in `range`, unless a comment lists them rightly.
pub fn predecessors(document: &Document, range: FileSpan) -> Vec<Inlay> {
    in_functions(document, range, |scope, function, range, inlays| {
        let cfg = Cfg::compute(function);
        for &block in &function.layout[block_indices(function, range)] {
            let label = function.definition(function[block].value);
            let mut seen = FxHashSet::default();
            let mut sources = cfg.predecessors(block).to_vec();
            sources.retain(|&from| seen.insert(function[from].value));
            if label.is_empty() || sources.is_empty() || !range.touches(label.start) {
                continue;
            }
            let line = Span::new(label.start, scope.line_at(label.end).end);
            let listed =
                scope.comment_mentions(line).into_iter().filter_map(|it| match it.target {
                    Target::Local(value) => Some(value),
                    _ => None,
                });
            if listed.collect::<FxHashSet<Value>>() == seen {
                continue;
            }
            let names = sources.iter().take(MAX_PREDECESSORS).map(|&it| function.block_name(it));
            let mut text = format!(" preds = {}", names.collect::<Vec<_>>().join(", "));
            if sources.len() > MAX_PREDECESSORS {
                text += &format!(" and {} more", sources.len() - MAX_PREDECESSORS);
            }
            inlays.push(Inlay { offset: label.end + 1, text });
        }
    })
}

/// `add` works in the offsets of one function.
fn in_functions(
    document: &Document,
    range: FileSpan,
    add: impl Fn(&Scope<'_>, &Function, Span, &mut Vec<Inlay>),
) -> Vec<Inlay> {
    let mut all = Vec::new();
    let has_body = |item: &db::Item| matches!(document.declaration(*item), ir::Declaration::Global(global) if global.is_definition);
    for item in document.items_in(range).filter(has_body) {
        let scope = Scope::of(document, item);
        let Some(function) = scope.function() else { continue };
        let first = all.len();
        add(&scope, function, scope.relative(range), &mut all);
        all[first..].iter_mut().for_each(|inlay| inlay.offset += scope.start);
    }
    all
}

/// The value that the local defined at `definition` has in a counterexample: after a parameter, or
/// else after its instruction.
pub fn value_of(document: &Document, definition: FileSpan, value: &str) -> Inlay {
    let scope = Scope::at(document, definition.start);
    let at = definition.start - scope.start;
    match scope.function().and_then(|it| Some(it[it.inst_at(at)?].span.end)) {
        Some(end) => Inlay { offset: scope.start + end, text: format!(" ; = {value}") },
        None => Inlay { offset: definition.end, text: format!(" = {value}") },
    }
}
