use analysis::{Fate, Use};
use ir::{Inst, Opcode, ValueKind};

use crate::{FunctionContext, Severity, Sink};

rule! {
    /// A `phi` in a flow block has an `undef` or `poison` entry. A flow block is named `Flow…` or
    /// `….guard`, or holds only `phi`s and a branch on one of them. Right structurizer output is
    /// full of such entries, with an `i1` `phi` beside each that steers control away from its use.
    /// phiscope follows those guards, their negations and repeated conditions, through loops too:
    ///
    /// - **warning**: a path carries the value to a store, return, call, branch or address. The
    ///   related places show it.
    /// - **hint**: no path can. The message names the guard.
    /// - **info**: the search reached its bound, or the function is broken.
    ///
    /// ```llvm
    /// define void @leak(i1 %c, i32 %n, ptr %out) {
    /// start:
    ///   br i1 %c, label %calc, label %Flow
    /// calc:
    ///   br label %Flow
    /// Flow:
    ///   %value = phi i32 [ %n, %calc ], [ poison, %start ]
    ///   %run = phi i1 [ false, %calc ], [ true, %start ]
    ///   br i1 %run, label %sink, label %done
    /// sink:
    ///   store i32 %value, ptr %out
    ///   br label %done
    /// done:
    ///   ret void
    /// }
    /// ```
    pub(crate) const RULE = warning("undef-flow-phi");
}

pub(crate) fn check(cx: &FunctionContext<'_>, sink: &mut Sink) {
    let function = cx.function;
    let phis = analysis::undef_flow_phis(function);
    if phis.is_empty() {
        return;
    }
    let fates = analysis::undef_fates(function, cx.cfg(), cx.uses(), &phis);
    for (phi, fate) in phis.into_iter().zip(fates) {
        report(cx, phi, fate, sink);
    }
}

fn report(cx: &FunctionContext<'_>, phi: Inst, fate: Fate, sink: &mut Sink) {
    let function = cx.function;
    let from = match &fate {
        Fate::Observed { path, .. } => path.first().copied(),
        _ => None,
    };
    let mut entries =
        function.incoming(phi).filter(|it| function.is_undef_or_poison(it.value.value));
    let Some(entry) = entries.find(|entry| from.is_none() || entry.block == from) else { return };
    let word =
        if *function.kind(entry.value.value) == ValueKind::Undef { "undef" } else { "poison" };
    let span = entry.value.span;
    match fate {
        Fate::Observed { path, observer } => {
            let (what, along) = (describe(cx, observer), cx.path_text(&path));
            let diagnostic =
                sink.report(RULE, span, format!("this `{word}` reaches {what} along {along}"));
            cx.relate_path(diagnostic, &path);
            let used = function.operands(observer.inst)[observer.operand].span;
            diagnostic.related(used, "it is used here");
        }
        Fate::Guarded { guard } => {
            let condition =
                function.as_select(guard).map(ir::Select::condition).or(function.condition(guard));
            let condition = condition.map_or(function[guard].span, |it| it.span);
            let message =
                format!("this `{word}` is never used: `{}` guards it", cx.text(condition));
            sink.report(RULE, span, message)
                .severity(Severity::Hint)
                .related(condition, "the guard");
        }
        Fate::Unobserved => {
            let message = format!("this `{word}` is never used: no path leads from it to a use");
            sink.report(RULE, span, message).severity(Severity::Hint);
        }
        Fate::Undecided => {
            let message = format!("a bounded search cannot tell whether this `{word}` is used");
            sink.report(RULE, span, message).severity(Severity::Info);
        }
    }
}

fn describe(cx: &FunctionContext<'_>, observer: Use) -> &'static str {
    match (cx.function[observer.inst].opcode, observer.operand) {
        (Opcode::Store, 0) | (Opcode::CmpXchg | Opcode::AtomicRmw, 1..) => "a store",
        (Opcode::Ret | Opcode::Resume, _) => "a return",
        (opcode, _) if opcode.is_call() => "a call",
        (opcode, _) if opcode.is_terminator() => "a branch",
        _ => "an address",
    }
}

#[cfg(test)]
mod tests {
    use crate::fixture::check;

    fn guarded_by(guard: &str, mark: &str) -> String {
        format!(
            r"
define void @f(i1 %c, i32 %n, ptr %out) {{
start:
  %not = xor i1 %c, true
  br i1 %c, label %calc, label %Flow
calc:
  br label %Flow
Flow:
  %value = phi i32 [ %n, %calc ], [ poison, %start ]
  ;                                 ^^^^^^ {mark}
  %computed = phi i1 [ true, %calc ], [ false, %start ]
  %skipped = phi i1 [ false, %calc ], [ true, %start ]
  br i1 {guard}, label %sink, label %done
sink:
  store i32 %value, ptr %out
  br label %done
done:
  ret void
}}"
        )
    }

    #[test]
    fn a_guard_or_a_repeated_condition_protects_the_entry() {
        for guard in ["%computed", "%c"] {
            check(&guarded_by(
                guard,
                &format!("hint: this `poison` is never used: `{guard}` guards it"),
            ));
        }
    }

    #[test]
    fn a_flipped_guard_exposes_it() {
        let mark = "warning: this `poison` reaches a store along `%start` → `%Flow` → `%sink`";
        for guard in ["%skipped", "%not"] {
            check(&guarded_by(guard, mark));
        }
    }
}
