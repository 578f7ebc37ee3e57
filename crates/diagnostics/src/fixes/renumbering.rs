//! Fixes that give numbered values new numbers.

use edit::FileEdit;
use edit::text::numbering::{self, Gaps};
use edit::text::splice;
use ir::{Function, Name, Opcode, Operand, Role, Span, Value};
use rustc_hash::FxHashMap;

use super::Site;
use crate::Fix;

/// Numbers the whole function from 0.
pub(crate) fn renumber(function: &Function, error: Span) -> Fix {
    // Two definitions with one number leave it open which of them a use means.
    let is_exact = function.insts().all(|inst| function[inst].opcode != Opcode::Invalid)
        && written_numbers(function).count()
            == FxHashMap::from_iter(written_numbers(function)).len();
    Fix::on_demand("Renumber the function", error, renumbered).exact_if(is_exact)
}

fn is_written(function: &Function, value: Value) -> bool {
    !function.definition(value).is_empty()
}

fn written_numbers(function: &Function) -> impl Iterator<Item = (u32, Value)> {
    let written = function.locals().filter(|&value| is_written(function, value));
    written.filter_map(|value| Some((function.number(value)?, value)))
}

fn renumbered(site: &Site<'_>) -> Option<Vec<FileEdit>> {
    let function = site.cx.function;
    let written: FxHashMap<_, _> = written_numbers(function).collect();
    let blocks = function.blocks().map(|block| function[block].value);
    let blocks: FxHashMap<_, _> =
        blocks.filter_map(|it| Some((function.number(it)?, it))).collect();
    // A use that comes before the written definition was bound to the one that is implied, and a
    // later one to the written one, even where only a block can stand.
    let meant = |operand: &Operand| {
        let value = operand.value;
        if operand.role == Role::IncomingBlock
            && function.as_block(value).is_none()
            && let Some(&block) = function.number(value).and_then(|number| blocks.get(&number))
        {
            return block;
        }
        let is_implied_block =
            operand.role == Role::IncomingBlock && function.as_block(value).is_some();
        let twin = function.number(value).and_then(|number| written.get(&number));
        twin.copied().filter(|_| !is_written(function, value) && !is_implied_block).unwrap_or(value)
    };
    let numbers = numbering::numbers(function, function.locals(), Gaps::Close);
    let names = numbers.map(|(value, number)| (value, Name::numbered(number))).collect();
    let edits = numbering::rename_as_meant(site.cx.item.text, function, &names, meant);
    let mut edits: Vec<_> =
        edits.into_iter().map(|edit| edit.in_file(site.item.span.start)).collect();
    edits.extend(numbering::addresses_elsewhere(site.document, (site.item, function), &names));
    Some(splice::safe_in_file(site.document, edits))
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
    fn a_phi_keeps_the_entry_block_whose_number_was_taken() {
        check_fix(
            r"
define i32 @f(i32 %0) {
  %1 = add i32 %0, 1
  br label %2
2:
  %3 = phi i32 [ %1, %1 ]
  ret i32 %3
}",
            expect![[r#"
                Renumber the function
                |  %2 = add i32 %0, 1
                |  br label %3
                |3:
                |  %4 = phi i32 [ %2, %1 ]
                |  ret i32 %4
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
