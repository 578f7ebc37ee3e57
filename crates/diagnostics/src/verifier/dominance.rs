use std::collections::VecDeque;

use ir::{Block, EntityRef, Inst, Opcode, Operand, Role};

use crate::lints::gc::invoke_not_normalized::is_stranded;
use crate::{FunctionContext, Sink};

rule! {
    /// Control can reach a use of a value without passing its definition. The related places show
    /// such a path. A `phi` uses a value at the end of the block that it comes from, and the result
    /// of an `invoke` exists only along the normal edge. As in LLVM, unreachable code is exempt.
    ///
    /// ```llvm
    /// define i32 @maybe(i1 %c) {
    /// top:
    ///   br i1 %c, label %side, label %join
    /// side:
    ///   %x = add i32 1, 2
    ///   br label %join
    /// join:
    ///   ret i32 %x
    /// }
    /// ```
    pub(crate) const RULE = error("dominance");
}

/// Each path takes a search of the whole function.
const MOST_PATHS: usize = 20;

pub(crate) fn check(cx: &FunctionContext<'_>, sink: &mut Sink) {
    let function = cx.function;
    let mut reported = 0;
    for user in function.insts() {
        let (block, opcode) = (function[user].block, function[user].opcode);
        let operands = function.operands(user);
        let mut last = None;
        for (index, operand) in operands.iter().enumerate() {
            let Some(definition) = function.as_inst(operand.value) else { continue };
            let is_in_order = function[definition].block == block && definition < user;
            if (is_in_order && opcode != Opcode::Phi) || operand.role != Role::Value {
                continue;
            }
            let from = match opcode {
                Opcode::Invalid => continue,
                Opcode::Phi => match function.as_block(operands[index + 1].value) {
                    None => continue,
                    from => from,
                },
                _ => None,
            };
            let is_available = match from {
                Some(from) => reaches_edge(cx, definition, from, block),
                None if function[definition].block == block => {
                    // A misplaced `phi` has been reported as such.
                    function[definition].opcode == Opcode::Phi || !cx.cfg().is_reachable(block)
                }
                None => reaches_start(cx, definition, block),
            };
            if !is_available
                && !cx.is_ambiguous(operand.value)
                && !cx.has_ambiguous_blocks()
                && !is_stranded(cx, user)
                && !is_stranded(cx, definition)
                && function.type_of(operand.value).matches(operand.ty)
                && from.is_none_or(|from| cx.cfg().successors(from).contains(&block))
                && last.replace((definition, from)) != Some((definition, from))
            {
                report(cx, Fault { definition, user, operand, from }, reported < MOST_PATHS, sink);
                reported += 1;
            }
        }
    }
}

/// The normal destination of an `invoke`, unless it also unwinds there, which is another error.
#[inline]
fn normal_destination(cx: &FunctionContext<'_>, inst: Inst) -> Option<Block> {
    match (cx.function[inst].opcode, cx.function.operands(inst)) {
        (Opcode::Invoke, [.., normal, unwind]) if normal.value != unwind.value => {
            cx.function.as_block(normal.value)
        }
        _ => None,
    }
}

#[inline]
fn reaches_start(cx: &FunctionContext<'_>, definition: Inst, block: Block) -> bool {
    let home = cx.function[definition].block;
    match normal_destination(cx, definition) {
        Some(normal) => {
            let dominators = cx.dominators();
            dominators.dominates(home, block)
                && dominators.edge_dominates(cx.cfg(), home, normal, block)
        }
        None => Some(home) == cx.function.entry() || cx.dominators().dominates(home, block),
    }
}

/// Whether a `phi` in `to` may take the result of `definition` as its value from `from`.
pub(crate) fn reaches_edge(
    cx: &FunctionContext<'_>,
    definition: Inst,
    from: Block,
    to: Block,
) -> bool {
    if cx.function[definition].block != from {
        return reaches_start(cx, definition, from);
    }
    normal_destination(cx, definition)
        .is_none_or(|normal| normal == to || !cx.cfg().is_reachable(from))
}

/// Whether that operand of `user` may be the result of `definition`.
pub(crate) fn reaches_use(
    cx: &FunctionContext<'_>,
    definition: Inst,
    user: Inst,
    operand: usize,
) -> bool {
    let (function, block) = (cx.function, cx.function[user].block);
    match function.incoming_block(user, operand) {
        Some(from) => reaches_edge(cx, definition, from, block),
        None if function[definition].block == block => definition < user,
        None => reaches_start(cx, definition, block),
    }
}

struct Fault<'a> {
    definition: Inst,
    user: Inst,
    operand: &'a Operand,
    /// The incoming block, where the user is a `phi`.
    from: Option<Block>,
}

#[cold]
fn report(cx: &FunctionContext<'_>, fault: Fault<'_>, with_path: bool, sink: &mut Sink) {
    let Fault { definition, user, operand, from } = fault;
    let (function, name) = (cx.function, cx.function.local(operand.value));
    let (home, block) = (function[definition].block, function[user].block);
    let mut path = Vec::new();
    let message = if definition == user && from.is_none() {
        format!("`{name}` uses itself, which only a `phi` may do")
    } else if home == block && from.is_none() {
        format!("`{name}` is used before its definition")
    } else {
        if with_path {
            path = bypass(cx, definition, from.unwrap_or(block));
            path.extend(from.map(|_| block));
        }
        let along = if path.is_empty() { "some path".into() } else { cx.path_text(&path) };
        if path.contains(&home) && function[definition].opcode == Opcode::Invoke {
            format!("`{name}` exists only where its `invoke` returns, and not along {along}")
        } else {
            format!("`{name}` is not defined along {along}")
        }
    };
    let diagnostic = sink.report(RULE, operand.span, message);
    if definition != user {
        diagnostic.related(cx.definition_span(operand.value), "defined here");
    }
    cx.relate_path(diagnostic, &path);
}

/// A shortest path from the entry to `goal` on which `definition` gives no result.
fn bypass(cx: &FunctionContext<'_>, definition: Inst, goal: Block) -> Vec<Block> {
    let (home, normal) = (cx.function[definition].block, normal_destination(cx, definition));
    let mut came_from = vec![None; cx.function.block_count()];
    let mut pending: VecDeque<_> = cx.function.entry().into_iter().collect();
    while let Some(block) = pending.pop_front() {
        if block == goal {
            let steps = std::iter::successors(Some(goal), |step| came_from[step.index()]);
            let mut path: Vec<_> = steps.collect();
            path.reverse();
            return path;
        }
        for &next in cx.cfg().successors(block) {
            let defines = block == home && normal.is_none_or(|normal| normal == next);
            if !defines && came_from[next.index()].is_none() && Some(next) != cx.function.entry() {
                came_from[next.index()] = Some(block);
                pending.push_back(next);
            }
        }
    }
    Vec::new()
}

#[cfg(test)]
mod tests {
    use crate::fixture::check;

    #[test]
    fn a_bypass_is_shown() {
        check(
            r"
define i32 @f(i1 %c) {
top:
;^^ related: the path starts in `%top`
  br i1 %c, label %side, label %join
side:
  %x = add i32 1, 2
; ^^ related: defined here
  br label %join
join:
;^^^ related: then `%join`
  ret i32 %x
  ;       ^^ error: `%x` is not defined along `%top` → `%join`
}",
        );
    }

    #[test]
    fn order_within_a_block_matters_only_where_it_can_run() {
        check(
            r"
define void @f() {
  %a = add i32 %b, %b
  ;            ^^ error: `%b` is used before its definition
  %b = add i32 %b, 1
  ;            ^^ error: `%b` uses itself, which only a `phi` may do
  ret void
dead:
  %c = add i32 %c, %d
  %d = add i32 1, 1
  ret void
}",
        );
    }

    #[test]
    fn an_invoke_gives_its_result_on_the_normal_edge_only() {
        check(
            r"
declare i32 @g()
define i32 @f() personality ptr @g {
top:
  %x = invoke i32 @g() to label %join unwind label %pad
pad:
  %early = phi i32 [ %x, %top ]
  ;                  ^^ error: `%x` exists only where its `invoke` returns, and not along `%top` → `%pad`
  %caught = landingpad i32 cleanup
  br label %join
join:
  %fine = phi i32 [ %x, %top ], [ 0, %pad ]
  ret i32 %x
  ;       ^^ error: `%x` exists only where its `invoke` returns, and not along `%top` → `%pad` → `%join`
}",
        );
    }
}
