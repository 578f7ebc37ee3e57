//! Edits that give numbered values new numbers.

use ir::{Function, Opcode, Operand, Role, Span, Value};
use rustc_hash::FxHashMap;

use crate::{Edit, Fix};

/// Rewrites the definitions of `numbers`' keys, and each operand that is `meant` as one of them.
pub(crate) fn edits(
    function: &Function,
    numbers: &FxHashMap<Value, u32>,
    meant: impl Fn(&Operand) -> Value,
) -> Vec<Edit> {
    let mut edits = Vec::new();
    let mut rewrite = |span: Span, written, value, sigil| {
        let changed = numbers.get(&value).filter(|&&new| Some(new) != function.number(written));
        edits.extend(
            changed
                .filter(|_| !span.is_empty())
                .map(|new| Edit::new(span, format!("{sigil}{new}"))),
        );
    };
    for &value in numbers.keys() {
        let sigil = if function.as_block(value).is_some() { "" } else { "%" };
        rewrite(function.definition(value), value, value, sigil);
    }
    for operand in function.insts().flat_map(|inst| function.operands(inst)) {
        rewrite(operand.span, operand.value, meant(operand), "%");
    }
    edits
}

/// Numbers the whole function from 0.
pub(crate) fn renumber(function: &Function) -> Fix {
    let numbered = || function.locals().filter_map(|it| Some((it, function.number(it)?)));
    let is_written = |value| !function.definition(value).is_empty();
    let mut written = FxHashMap::default();
    let mut is_exact = function.insts().all(|inst| function[inst].opcode != Opcode::Invalid);
    for (value, number) in numbered().filter(|&(value, _)| is_written(value)) {
        // Two definitions with one number leave it open which of them a use means.
        is_exact &= written.insert(number, value).is_none();
    }
    // A use that comes before the written definition was bound to the one that is implied.
    let meant = |operand: &Operand| {
        let value = operand.value;
        let is_implied_block =
            operand.role == Role::IncomingBlock && function.as_block(value).is_some();
        let twin = function.number(value).and_then(|number| written.get(&number));
        twin.copied().filter(|_| !is_written(value) && !is_implied_block).unwrap_or(value)
    };
    let numbers = numbered().map(|(value, _)| value).zip(0..).collect();
    Fix { is_exact, ..Fix::exact("Renumber the function", edits(function, &numbers, meant)) }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check_fix;

    #[test]
    fn a_forgotten_entry_block_shifts_every_number() {
        check_fix(
            r"
define i32 @f(i32 %0) {
  br label %1
1:
  %2 = add i32 %0, 1
  ret i32 %2
}",
            expect![[r#"
                Renumber the function
                |  br label %2
                |2:
                |  %3 = add i32 %0, 1
                |  ret i32 %3
            "#]],
        );
    }

    #[test]
    fn a_repeated_number_is_a_guess() {
        check_fix(
            r"
define i32 @f(i32 %x) {
  %1 = add i32 %x, 1
  %1 = mul i32 %1, 2
  ret i32 %1
}",
            expect![[r#"
                Renumber the function (a guess)
                |  %2 = mul i32 %1, 2
                |  ret i32 %2
            "#]],
        );
    }
}
