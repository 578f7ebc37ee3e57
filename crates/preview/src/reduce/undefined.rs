//! Counts what `llvm-reduce` puts in the place of code that it removes, and that would turn a
//! miscompile into an argument about undefined behaviour.

use db::Document;
use ir::{Function, Inst, Intrinsic, Opcode, Value, ValueKind};

use crate::merge::tokens;

/// How often a module has `undef`, `poison`, `unreachable`, code that is undefined whenever it runs,
/// and `null` as an argument, which `byval` and many a callee do not allow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct UndefinedCode([usize; 6]);

impl UndefinedCode {
    pub(super) fn of(module: &str) -> Self {
        let count = |keyword| tokens::words(module).filter(|word| *word == keyword).count();
        let document = Document::new(module.into());
        let found = diagnostics::check(&document);
        let lints = found.iter().filter(|it| diagnostics::is_exposed_by_passes(it.code)).count();
        let (mut others, mut nulls) = (0, 0);
        for parsed in document.functions().map(|item| document.parse(item)) {
            let Some(function) = parsed.function() else { continue };
            for inst in function.insts() {
                others += usize::from(is_undefined_on_purpose(function, inst));
                let arguments = function.as_call(inst).map_or(&[][..], |call| call.arguments());
                nulls += arguments.iter().filter(|it| is_near_null(function, it.value)).count();
            }
        }
        Self([count("undef"), count("poison"), count("unreachable"), lints, others, nulls])
    }

    pub(super) fn exceeds(self, other: Self) -> bool {
        self.0.into_iter().zip(other.0).any(|(ours, theirs)| ours > theirs)
    }
}

/// What the lints take as meant: a false assumption, and some accesses at or near `null`.
fn is_undefined_on_purpose(function: &Function, inst: Inst) -> bool {
    if let Some(call) =
        function.as_call(inst).filter(|it| it.intrinsic() == Some(Intrinsic::Assume))
    {
        return call.argument(0).is_some_and(|it| function.as_int(it.value) == Some(0));
    }
    function.accessed_pointer(inst).is_some_and(|it| is_near_null(function, it.value))
}

fn is_near_null(function: &Function, pointer: Value) -> bool {
    let base = match function.kind(pointer) {
        ValueKind::Expression(it) if it.opcode == Opcode::GetElementPtr => it.operands[0],
        _ => (function.result_of(Opcode::GetElementPtr, pointer))
            .map_or(pointer, |address| function.operand(address, ir::Gep::BASE)),
    };
    *function.kind(base) == ValueKind::Null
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
        "store volatile i8 0, ptr null",
        "store i8 0, ptr getelementptr (i8, ptr null, i64 4)",
        "%q = getelementptr i8, ptr null, i8 %x\n  %y = load i8, ptr %q",
        "%y = urem i8 %x, 0",
        "call void null()",
        "call void @f(ptr byval(i8) null, i8 0)",
        "call void @llvm.assume(i1 false)",
        "unreachable\ndead:",
    ] {
        assert!(of(line).exceeds(defined) && !defined.exceeds(of(line)), "{line}");
    }
    assert_eq!(of("%y = urem i8 0, %x"), defined);
}
