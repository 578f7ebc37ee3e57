//! Whether the constraints of inline assembly fit the call.

use ir::{AttributeKind, AttributePosition, Inst, Opcode, Role, Type, TypeKind, ValueKind};

use crate::{FunctionContext, Sink};

rule! {
    /// The constraints of inline assembly do not fit its call. Each output (`=r`) is part of the
    /// result; each input and indirect output (`=*m`) is an argument; each label (`!i`) is a
    /// destination of `callbr`. Outputs come first, and clobbers last.
    ///
    /// ```llvm
    /// define i32 @twice(i32 %x) {
    ///   %y = call i32 asm "lea ($1,$1), $0", "=r"(i32 %x)
    ///   ret i32 %y
    /// }
    /// ```
    pub(crate) const INLINE_ASSEMBLY = error("inline-assembly");
}

#[derive(Default)]
struct Constraints {
    outputs: usize,
    /// For each argument, whether it is the address of the operand.
    is_indirect: Vec<bool>,
    labels: usize,
}

pub(super) fn check(cx: &FunctionContext<'_>, call: Inst, constraints: &str, sink: &mut Sink) {
    let text = String::from_utf8_lossy(&ir::unescape(constraints)).into_owned();
    let fault = read(&text).map_or_else(|fault| Some(fault.into()), |it| mismatch(cx, call, &it));
    fault.map(|fault| sink.report(INLINE_ASSEMBLY, cx.function.operands(call)[0].span, fault));
}

fn read(text: &str) -> Result<Constraints, &'static str> {
    let mut constraints = Constraints::default();
    let (mut has_input, mut has_clobber) = (false, false);
    for constraint in text.split(',').filter(|_| !text.is_empty()) {
        match constraint.as_bytes() {
            [] => return Err("a constraint is empty"),
            [b'~', ..] => has_clobber = true,
            _ if has_clobber => return Err("the clobbers come last among the constraints"),
            [b'!', ..] => constraints.labels += 1,
            [b'=', ..] if has_input => return Err("the outputs come first among the constraints"),
            [b'=', b'*', ..] => constraints.is_indirect.push(true),
            [b'=', ..] => constraints.outputs += 1,
            [first, ..] => {
                has_input = true;
                constraints.is_indirect.push(*first == b'*');
            }
        }
    }
    Ok(constraints)
}

fn mismatch(cx: &FunctionContext<'_>, call: Inst, constraints: &Constraints) -> Option<String> {
    let function = cx.function;
    let (data, arguments) = (&function[call], function.arguments(call));
    let results = match cx.module.resolve(data.ty).kind() {
        TypeKind::Unknown => return None,
        TypeKind::Struct { fields, .. } if constraints.outputs != 1 => fields.len(),
        _ => usize::from(data.ty != Type::VOID),
    };
    let (outputs, inputs) = (constraints.outputs, constraints.is_indirect.len());
    if results != outputs {
        return Some(format!(
            "the constraints have {outputs} outputs, and the result is `{}`",
            data.ty
        ));
    } else if arguments.len() != inputs {
        return Some(format!(
            "the constraints take {inputs} arguments, and the call has {}",
            arguments.len()
        ));
    }
    let is_modern = cx.module.dialect().is_at_least(14);
    for ((index, argument), &is_indirect) in (0..).zip(arguments).zip(&constraints.is_indirect) {
        let position = AttributePosition::Parameter(index);
        let is_typed = cx.module.has_attribute(
            function.attributes(call),
            position,
            AttributeKind::ElementType,
        );
        if is_indirect && is_modern && !(is_typed && argument.ty.is_pointer()) {
            return Some(format!(
                "argument {index} is indirect, so it is a pointer with `elementtype`"
            ));
        } else if is_typed && !is_indirect {
            return Some(format!("argument {index} is not indirect, so it has no `elementtype`"));
        }
    }
    // Up to LLVM 14, the destinations were passed as `blockaddress` arguments.
    let passes_blocks = arguments
        .iter()
        .any(|it| matches!(function.kind(it.value), ValueKind::BlockAddress { .. }));
    let successors = function.operands(call).iter().filter(|it| it.role == Role::Successor).count();
    let destinations = if data.opcode == Opcode::CallBr { successors - 1 } else { 0 };
    let labels = constraints.labels;
    (labels != destinations && (labels > 0 || is_modern && !passes_blocks))
        .then(|| format!("the constraints have {labels} labels, and the call {destinations} indirect destinations"))
}
