use ir::Inst;

use super::matching::Mismatch;
use crate::{Edit, Fix, FunctionContext, Sink};

rule! {
    /// A `phi` lists one predecessor twice with different values. It cannot tell two edges from
    /// the same block apart: make the values agree, or give one edge a block of its own.
    ///
    /// ```llvm
    /// define i8 @pick(i1 %c) {
    /// top:
    ///   br i1 %c, label %join, label %join
    /// join:
    ///   %clash = phi i8 [ 1, %top ], [ 2, %top ]
    ///   ret i8 %clash
    /// }
    /// ```
    pub(crate) const RULE = error("phi-conflicting-entries");
}

pub(super) fn report(cx: &FunctionContext<'_>, phi: Inst, mismatch: &Mismatch, sink: &mut Sink) {
    for &(index, first) in &mismatch.conflicts {
        let (value, first) = (
            cx.function.incoming_at(phi, index).value.span,
            cx.function.incoming_at(phi, first).value.span,
        );
        let message = format!(
            "conflicting values from `{}`",
            cx.text(cx.function.incoming_at(phi, index).label.span)
        );
        let edit = Edit::new(value, cx.text(first));
        sink.report(RULE, value, message)
            .related(first, "first value given here")
            .fix(Fix::guess(format!("Use `{}` here too", edit.text), vec![edit]));
    }
}

#[test]
fn a_repeated_predecessor_must_agree() {
    let text = r"
define i8 @f(i1 %c) {
top:
  br i1 %c, label %join, label %join
join:
  %same = phi i8 [ -1, %top ], [ 255, %top ]
  %folded = phi <1 x i8> [ zeroinitializer, %top ], [ <i8 0>, %top ]
  %clash = phi i8 [ 1, %top ], [ 2, %top ]
  ;                              ^ error: conflicting values from `%top`
  ret i8 %clash
}";
    crate::fixture::check(text);
    crate::fixture::check_fix(
        text,
        expect_test::expect![[r#"
        Use `1` here too (a guess)
        |  %clash = phi i8 [ 1, %top ], [ 1, %top ]
    "#]],
    );
}
