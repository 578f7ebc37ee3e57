//! Whether the operations of a `!DIExpression` have their operands, and come in a possible order.

use ir::{Field, Metadata, Span};

pub(super) fn fault(text: &str, mut elements: &[Field]) -> Option<(Span, String)> {
    let word = |field: &Field| match field.value {
        Metadata::Words(span) => text[span].strip_prefix("DW_OP_"),
        _ => None,
    };
    let (mut is_first, mut is_finished, is_alone) = (true, false, elements.len() == 1);
    while let [first, rest @ ..] = elements {
        if let Metadata::Int(code @ 0..=2) = first.value {
            return Some((first.span, format!("there is no operation {code}")));
        }
        // Older releases gave some operations a number, which ends up here: stop guessing.
        let operation = word(first)?;
        if is_only_for_debuggers(operation) {
            return Some((
                first.span,
                format!("LLVM takes no `DW_OP_{operation}` in an expression"),
            ));
        }
        let count = operand_count(operation)?;
        let fault = match (operation, rest.get(count..)) {
            (_, None) => format!("takes {count} operands"),
            ("LLVM_fragment", Some([_, ..])) => "must come last".into(),
            ("swap", _) if is_alone => "needs two values".into(),
            ("LLVM_entry_value", _) if !is_first => "must come first".into(),
            ("LLVM_entry_value", _) if rest[0].value != Metadata::Int(1) => {
                "covers exactly 1 operation".into()
            }
            _ if is_finished && !matches!(operation, "LLVM_fragment" | "bit_piece") => {
                "cannot follow `DW_OP_stack_value`".into()
            }
            (_, Some(after)) => {
                is_first &= operation == "LLVM_arg";
                is_finished |= operation == "stack_value";
                elements = after;
                continue;
            }
        };
        return Some((first.span, format!("`DW_OP_{operation}` {fault}")));
    }
    None
}

/// DWARF has these, and no release of LLVM evaluates them.
fn is_only_for_debuggers(operation: &str) -> bool {
    matches!(
        operation,
        "nop" | "piece" | "addr" | "skip" | "bra" | "fbreg" | "call_frame_cfa" | "implicit_value"
    )
}

/// `None` where that is not known.
fn operand_count(operation: &str) -> Option<usize> {
    Some(match operation {
        "LLVM_fragment" | "LLVM_convert" | "bit_piece" => 2,
        "constu" | "consts" | "plus_uconst" | "deref_size" | "LLVM_arg" | "LLVM_entry_value" => 1,
        "stack_value" | "deref" | "plus" | "minus" | "mul" | "div" | "mod" | "and" | "or"
        | "xor" | "not" | "shl" | "shr" | "shra" | "dup" | "swap" | "over" => 0,
        _ => return None,
    })
}
