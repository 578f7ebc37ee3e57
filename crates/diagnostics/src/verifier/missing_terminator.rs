use edit::text::statements;
use ir::{Block, Opcode, Span, Type};

use crate::{Fix, FunctionContext, Sink};

rule! {
    /// A block does not end in a terminator: control never falls through to the next label. An
    /// instruction after a terminator opens a block without a label, which needs one of its own.
    ///
    /// ```llvm
    /// define i8 @late(ptr %cell) {
    ///   ret i8 0
    ///   store i8 5, ptr %cell
    /// }
    /// ```
    pub(crate) const RULE = error("missing-terminator");
}

pub(crate) fn check(cx: &FunctionContext<'_>, sink: &mut Sink) {
    let function = cx.function;
    for (index, block) in function.blocks().enumerate() {
        let last = function[block].insts.last().map(|&inst| &function[inst]);
        // A broken statement may be a misspelt terminator, or have swallowed one.
        if last.is_some_and(|last| last.is_terminator() || last.opcode == Opcode::Invalid) {
            continue;
        }
        let next = function.layout.get(index + 1).copied();
        let end = next.map_or(function.body_span.end, |next| function[next].span.start);
        let after = Span::new(function[block].span.end, end.max(function[block].span.end));
        let mut errors = cx.item.parsed.errors.iter();
        if errors.any(|it| it.kind == parser::ErrorKind::Syntax && after.touches(it.span.start)) {
            continue;
        }
        let (name, label) =
            (cx.function.block_name(block), function.definition(function[block].value));
        let previous = function.layout[..index].last().filter(|_| label.is_empty());
        let diagnostic = match previous.and_then(|&previous| function.terminator(previous)) {
            Some(terminator) => {
                let opcode = function[terminator].opcode;
                let message = format!(
                    "this follows a terminator, so it opens the hidden block `{name}`, which has no terminator of its own"
                );
                let diagnostic =
                    sink.report(RULE, function[function[block].insts[0]].span, message);
                diagnostic.related(
                    function[terminator].span,
                    format!("this `{opcode}` ends the block before"),
                )
            }
            None => {
                let message = format!("`{name}` ends without a terminator, such as `br` or `ret`");
                let diagnostic = sink.report(RULE, last.map_or(label, |last| last.span), message);
                if last.is_some() && !label.is_empty() {
                    diagnostic.related(label, "the block starts here");
                }
                diagnostic
            }
        };
        let terminator = likely_terminator(cx, block, next);
        let place = last.map_or(Span::new(label.start, label.end + 1), |last| last.span);
        let title = format!("End the block with `{terminator}`");
        diagnostic.fix(Fix::guess(
            title,
            vec![statements::insert_after(cx.item.text, place, &[terminator])],
        ));
    }
}

fn likely_terminator(cx: &FunctionContext<'_>, block: Block, next: Option<Block>) -> String {
    let function = cx.function;
    let is_expected = |&next: &Block| {
        let has_entry = |phi| function.incoming_from(phi, block).is_some();
        let is_pad = function.first_non_phi(next).is_some_and(|it| function[it].opcode.is_pad());
        !is_pad && function.phis(next).all(has_entry)
    };
    match next.filter(is_expected) {
        Some(next) => format!("br label {}", cx.function.block_name(next)),
        None if function.header.result_type() == Type::VOID => "ret void".into(),
        None => "unreachable".into(),
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::{check, check_fix};

    #[test]
    fn the_phi_that_waits_for_the_lost_branch_is_not_blamed() {
        let text = r"
define i32 @f(i32 %x) {
top:
  %y = add i32 %x, 1 ; then fall through
; ^ error: `%top` ends without a terminator, such as `br` or `ret`
join:
  %v = phi i32 [ %y, %top ]
  ret i32 %v
  %late = add i32 %v, 1
; ^ error: this follows a terminator, so it opens the hidden block `%0`, which has no terminator of its own
}";
        check(text);
        check_fix(
            text,
            expect![[r#"
            End the block with `br label %join` (a guess)
            |  br label %join
            End the block with `unreachable` (a guess)
            |  unreachable
        "#]],
        );
    }

    #[test]
    fn a_misspelt_terminator_is_one_error() {
        check(
            r"
define void @f() {
  retrun void
; ^^^^^^ error: expected an instruction, found `retrun`
}",
        );
    }
}
