//! Which type an operand must have, and which locals may stand there.

use analysis::{Cfg, Dominators};
use ir::{Block, Function, Opcode, Span, Symbol, Type, TypeKind, Value};
use parser::{Content, Token};

use super::{Typed, open_levels};

/// No flag or keyword before a type is longer than this many tokens.
const MAX_SKIPPED: usize = 12;

/// The type of the operand that follows `tokens`, or `None` if a type comes next.
pub(super) fn expected_type(typed: &Typed<'_>, opcode: Opcode, tokens: &[Token]) -> Option<Type> {
    let levels = open_levels(tokens);
    let level = levels.last()?;
    let is_paired = opcode.is_int_binary()
        || opcode.is_float_binary()
        || matches!(opcode, Opcode::ICmp | Opcode::FCmp);
    match level.commas[..] {
        _ if opcode == Opcode::Phi => leading_type(typed, tokens),
        [second] if is_paired && levels.len() == 1 && second == tokens.len() => {
            leading_type(typed, tokens)
        }
        _ => trailing_type(typed, &tokens[level.commas.last().copied().unwrap_or(level.first)..]),
    }
}

/// The longest type that comes first after the flags.
fn leading_type(typed: &Typed<'_>, tokens: &[Token]) -> Option<Type> {
    let tokens = &tokens[..tokens.len().min(3 * MAX_SKIPPED)];
    (0..tokens.len().min(MAX_SKIPPED)).find_map(|first| {
        (first + 1..=tokens.len()).rev().find_map(|end| parse_type(typed, &tokens[first..end]))
    })
}

/// The type that `tokens` end with, perhaps followed by attributes.
fn trailing_type(typed: &Typed<'_>, tokens: &[Token]) -> Option<Type> {
    (0..tokens.len().min(MAX_SKIPPED)).find_map(|first| parse_type(typed, &tokens[first..]))
}

/// The parser reads it as a parameter, which is a type with attributes. Only an intrinsic may take
/// every type.
fn parse_type(typed: &Typed<'_>, tokens: &[Token]) -> Option<Type> {
    let span = tokens.first()?.span.cover(tokens.last()?.span);
    let text = format!("declare void @llvm.f({} %p)", &typed.scope.text[span.range()]);
    let parsed = parser::parse(&text, typed.scope.document.module());
    let Content::Function(function) = &parsed.content else { return None };
    let [ty] = *function.header.signature()?.parameters else { return None };
    // Any other `%name` is a value.
    let module = typed.scope.document.module();
    let is_unknown =
        matches!(ty.kind(), TypeKind::Named(name) if !module.defines(Symbol::Type(name)));
    (parsed.errors.is_empty() && !is_unknown).then_some(ty)
}

/// The locals that are defined on every path to one of `places`, the nearest first. A place is a
/// block, and the offset before which the block's own results count.
pub(super) fn available(function: &Function, cfg: &Cfg, places: &[(Block, u32)]) -> Vec<Value> {
    let dominators = Dominators::compute(cfg);
    let mut values = Vec::new();
    let mut seen = rustc_hash::FxHashSet::default();
    for &(block, before) in places {
        let chain = std::iter::successors(Some(block), |&block| dominators.immediate(block));
        // An unreachable block has no dominators, but the entry's values may be used in it.
        for home in chain.chain(function.entry()).filter(|&home| seen.insert(home)) {
            let is_defined = |span: Span, opcode| match opcode {
                _ if home == block => span.end <= before,
                Opcode::Invoke => cfg
                    .successors(home)
                    .first()
                    .is_some_and(|&normal| dominators.edge_dominates(cfg, home, normal, block)),
                _ => true,
            };
            let insts = function[home].insts.iter().rev().map(|&inst| &function[inst]);
            values.extend(
                insts.filter(|it| is_defined(it.span, it.opcode)).filter_map(|it| it.result),
            );
        }
    }
    values.extend(&function.parameters);
    values
}
