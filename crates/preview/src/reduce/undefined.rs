//! Counts what `llvm-reduce` puts in the place of code that it removes, and that would turn a
//! miscompile into an argument about undefined behaviour.

use db::Document;
use ir::{Function, Inst, Intrinsic, Opcode, Value, ValueKind};

use crate::merge::tokens;

/// How often a module has `undef`, `poison`, `unreachable`, and another instruction that is undefined
/// whenever it runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct UndefinedCode([usize; 4]);

impl UndefinedCode {
    pub(super) fn of(module: &str) -> Self {
        let count = |keyword| tokens::words(module).filter(|word| *word == keyword).count();
        let document = Document::new(module.into());
        let in_function = |item| {
            let parsed = document.parse(item);
            let function = parsed.function()?;
            Some(function.insts().filter(|&inst| is_undefined(function, inst)).count())
        };
        let instructions = document.functions().filter_map(in_function).sum();
        Self([count("undef"), count("poison"), count("unreachable"), instructions])
    }

    pub(super) fn exceeds(self, other: Self) -> bool {
        self.0.into_iter().zip(other.0).any(|(ours, theirs)| ours > theirs)
    }
}

fn is_undefined(function: &Function, inst: Inst) -> bool {
    let is_zero = |value: Value| {
        matches!(function.kind(value), ValueKind::Int(0) | ValueKind::Null | ValueKind::Zero)
    };
    // Such as a field of a structure at null.
    let is_at_null = |pointer: Value| {
        let base = match function.kind(pointer) {
            ValueKind::Expression(it) if it.opcode == Opcode::GetElementPtr => it.operands[0],
            _ => (function.result_of(Opcode::GetElementPtr, pointer))
                .map_or(pointer, |address| function.operand(address, 0)),
        };
        is_zero(base)
    };
    if let Some(call) = function.as_call(inst) {
        let assumes = call.intrinsic() == Some(Intrinsic::Assume);
        return is_zero(call.callee().value)
            || assumes && call.argument(0).is_some_and(|it| is_zero(it.value));
    }
    let divides =
        [Opcode::UDiv, Opcode::SDiv, Opcode::URem, Opcode::SRem].contains(&function[inst].opcode);
    divides && is_zero(function.operand(inst, 1))
        || function.accessed_pointer(inst).is_some_and(|it| is_at_null(it.value))
}

#[test]
fn each_kind_of_undefined_code_counts() {
    let of = |line: &str| {
        UndefinedCode::of(&format!("define void @f(ptr %p, i8 %x) {{\n  {line}\n  ret void\n}}"))
    };
    let defined = of("store i8 0, ptr %p ; undef");
    for line in [
        "store i8 undef, ptr %p",
        "store i8 poison, ptr %p",
        "store i8 0, ptr null",
        "store i8 0, ptr getelementptr (i8, ptr null, i64 4)",
        "%q = getelementptr i8, ptr null, i8 %x\n  %y = load i8, ptr %q",
        "%y = urem i8 %x, 0",
        "call void null()",
        "call void @llvm.assume(i1 false)",
        "unreachable\ndead:",
    ] {
        assert!(of(line).exceeds(defined) && !defined.exceeds(of(line)), "{line}");
    }
    assert_eq!(of("%y = urem i8 0, %x"), defined);
}
