//! Divisions, shifts and lanes.

use ir::{Function, Inst, Opcode, Value, ValueKind};

use super::Undefined;
use crate::Sink;
use crate::lints::front_end::pointers::known_value;

impl Undefined<'_> {
    #[inline]
    pub(super) fn check_arithmetic(&self, inst: Inst, sink: &mut Sink) {
        let function = self.cx.function;
        let Some(binary) = function.as_binary(inst) else { return };
        let (opcode, left, right) = (function[inst].opcode, binary.left(), binary.right());
        let bits = || right.ty.scalar().int_bits().map(u64::from);
        let known = |value| known_value(function, value);
        let is_undef = |value| *function.kind(value) == ValueKind::Undef;
        let message = match opcode {
            Opcode::UDiv | Opcode::SDiv | Opcode::URem | Opcode::SRem => {
                let divisor = known(right.value);
                let is_zero = |lane| {
                    *function.kind(lane) == ValueKind::Zero || function.as_int(lane) == Some(0)
                };
                let lowest =
                    || bits().filter(|&bits| bits <= 64).map(|bits| i64::MIN >> (64 - bits));
                if lanes(function, &divisor).iter().any(|&lane| is_zero(lane)) {
                    format!("this `{opcode}` divides by zero")
                } else if lanes(function, &divisor)
                    .iter()
                    .any(|&it| function.is_undef_or_poison(it))
                {
                    format!("this `{opcode}` divides by an undefined value, which may be zero")
                } else if matches!(opcode, Opcode::SDiv | Opcode::SRem)
                    && function.as_int(divisor) == Some(-1)
                    && lowest().is_some_and(|it| function.as_int(known(left.value)) == Some(it))
                {
                    format!("this `{opcode}` overflows: it divides the lowest `{}` by -1", right.ty)
                } else {
                    return;
                }
            }
            Opcode::Shl | Opcode::LShr | Opcode::AShr => {
                // Vector code often computes lanes that it never uses.
                let is_past = |&lane: &Value| {
                    function.as_unsigned(lane).zip(bits()).is_some_and(|(by, bits)| by >= bits)
                };
                let amount = known(right.value);
                if !lanes(function, &amount).iter().all(is_past) {
                    return;
                }
                format!(
                    "this `{opcode}` shifts by the width of `{}` or more, which gives poison",
                    right.ty.scalar()
                )
            }
            Opcode::Sub | Opcode::Xor if is_undef(left.value) && is_undef(right.value) => {
                format!("`{opcode}` of `undef` with itself is `undef`, not zero")
            }
            _ => return,
        };
        self.report(inst, right.span, message, sink);
    }

    pub(super) fn check_lane(&self, inst: Inst, sink: &mut Sink) {
        let function = self.cx.function;
        if let [vector, .., index] = function.operands(inst)
            && let Some((count, false)) = vector.ty.lanes()
            && let Some(lane) = function.as_unsigned(index.value).filter(|&it| it >= count.into())
        {
            let message = format!("`{}` has no lane {lane}, so the result is poison", vector.ty);
            self.report(inst, index.span, message, sink);
        }
    }
}

/// The lanes of a constant vector. Any other value is its own one lane.
fn lanes<'a>(function: &'a Function, value: &'a Value) -> &'a [Value] {
    match function.kind(*value) {
        kind @ (ValueKind::Aggregate(_) | ValueKind::Splat(_)) => kind.parts(),
        _ => std::slice::from_ref(value),
    }
}
