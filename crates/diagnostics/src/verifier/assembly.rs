//! Whether the constraints of inline assembly fit the call.

use ir::{AttributeKind, AttributePosition, Inst, Opcode, Role, Type, TypeKind};

use super::fault::{Fault, Verdict, fail, require, require_since};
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

pub(super) fn check(
    cx: &FunctionContext<'_>,
    call: ir::Call<'_>,
    assembly: &ir::InlineAssembly,
    sink: &mut Sink,
) {
    let text = String::from_utf8_lossy(&ir::unescape(&assembly.constraints)).into_owned();
    let verdict = read(&text)
        .map_or_else(|fault| require(false, fault), |it| check_call(cx, call.inst, &it))
        .and_then(|()| {
            require(
                call.signature().is_none_or(|it| !it.variadic),
                "inline assembly cannot take `...`",
            )?;
            let mut words = assembly.text.split('"').next().unwrap_or_default().split_whitespace();
            let unwinds = words.any(|word| word == "unwind");
            require(
                !unwinds || cx.function[call.inst].opcode != Opcode::CallBr,
                "a `callbr` cannot unwind",
            )
        });
    if let Err(Fault { message, since }) = verdict {
        sink.report(INLINE_ASSEMBLY, call.callee().span, message).since(since);
    } else if text.split(',').any(|constraint| constraint.starts_with('!')) {
        let message = "a destination is passed as a `blockaddress`, not named by `!`";
        sink.report(INLINE_ASSEMBLY, call.callee().span, message).until(14);
    } else if let Some(attribute) =
        cx.function.attributes(call.inst).iter().find(|it| it.kind == AttributeKind::ElementType)
    {
        super::attributes::reject(attribute, "`elementtype` is for intrinsics", sink).until(13);
    }
}

/// `untied` says of each earlier constraint whether it is an output that no input is tied to yet.
fn check_syntax(constraint: &str, untied: &mut Vec<bool>) -> Result<(), &'static str> {
    let is_output = constraint.starts_with('=');
    let rest = constraint.strip_prefix(['=', '!']).unwrap_or(constraint);
    let rest = rest.strip_prefix('*').unwrap_or(rest);
    let codes = rest.trim_start_matches(['&', '%']);
    let count = |modifier| rest[..rest.len() - codes.len()].matches(modifier).count();
    let mut tie = |output: usize| !is_output && untied.get_mut(output).is_some_and(std::mem::take);
    if codes.is_empty() {
        return Err("a constraint is empty");
    } else if codes.starts_with('~') && !codes.starts_with("~{") {
        return Err("a clobber names its register in braces: `~{memory}`");
    } else if codes.rsplit('}').next().is_some_and(|rest| rest.contains('{')) {
        return Err("a register's name lacks its `}`");
    } else if count('&') > usize::from(is_output) {
        return Err("only an output has a `&`, and only one");
    } else if count('%') > 1 || codes.starts_with(['#', '*']) {
        return Err("a constraint has a modifier twice, or one that LLVM lacks");
    } else if codes.parse().is_ok_and(|output| !tie(output)) {
        return Err("a number ties an input to an output that is there, and is not yet tied");
    }
    untied.push(is_output);
    Ok(())
}

fn read(text: &str) -> Result<Constraints, &'static str> {
    let mut constraints = Constraints::default();
    let (mut has_input, mut has_clobber, mut untied) = (false, false, Vec::new());
    for constraint in text.split(',').filter(|_| !text.is_empty()) {
        check_syntax(constraint, &mut untied)?;
        match constraint.as_bytes() {
            [b'~', ..] => has_clobber = true,
            _ if has_clobber => return Err("the clobbers come last among the constraints"),
            [b'!', ..] => constraints.labels += 1,
            [b'=', ..] if has_input || constraints.labels > 0 => {
                return Err("the outputs come first among the constraints");
            }
            [b'=', b'*', ..] => constraints.is_indirect.push(true),
            [b'=', ..] => constraints.outputs += 1,
            bytes => {
                has_input = true;
                constraints.is_indirect.push(bytes.starts_with(b"*"));
            }
        }
    }
    Ok(constraints)
}

fn check_call(cx: &FunctionContext<'_>, call: Inst, constraints: &Constraints) -> Verdict {
    let function = cx.function;
    let (data, arguments) = (&function[call], function.arguments(call));
    let results = match cx.module.resolve(data.ty).kind() {
        TypeKind::Unknown => return Ok(()),
        TypeKind::Struct { fields, .. } if constraints.outputs > 1 => fields.len(),
        TypeKind::Struct { .. } if constraints.outputs == 1 => {
            return require(false, "one output is the result itself, not a struct");
        }
        _ => usize::from(data.ty != Type::VOID),
    };
    let (outputs, inputs) = (constraints.outputs, constraints.is_indirect.len());
    if results != outputs {
        return fail(
            0,
            format!("the constraints have {outputs} outputs, and the result is `{}`", data.ty),
        );
    } else if arguments.len() != inputs {
        return fail(
            0,
            format!(
                "the constraints take {inputs} arguments, and the call has {}",
                arguments.len()
            ),
        );
    }
    for ((index, argument), &is_indirect) in (0..).zip(arguments).zip(&constraints.is_indirect) {
        let position = AttributePosition::Parameter(index);
        let is_typed = cx.module.has_attribute(
            function.attributes(call),
            position,
            AttributeKind::ElementType,
        );
        if is_indirect && !(is_typed && argument.ty.is_pointer()) {
            return fail(
                14,
                format!("argument {index} is indirect, so it is a pointer with `elementtype`"),
            );
        } else if is_typed && !is_indirect {
            return fail(
                0,
                format!("argument {index} is not indirect, so it has no `elementtype`"),
            );
        }
    }
    let successors = function.operands(call).iter().filter(|it| it.role == Role::Successor).count();
    let destinations = if data.opcode == Opcode::CallBr { successors - 1 } else { 0 };
    require(
        constraints.labels == 0 || constraints.labels == destinations,
        "the constraints need a label for each indirect destination of a `callbr`, and no other",
    )?;
    // Up to LLVM 14, the destinations were passed as `blockaddress` arguments.
    require_since(
        15,
        constraints.labels == destinations,
        "the constraints need a label, `!i`, for each indirect destination",
    )
}
