//! The orderings, types and alignments of atomic instructions.

use ir::{Inst, Opcode, Ordering, RmwOperation, Span, Type, TypeKind};

use crate::{FunctionContext, Sink};

rule! {
    /// An atomic instruction has an ordering that makes no sense for it, lacks its alignment, or
    /// works on a type that it cannot. The size must be a power of two, and at least a byte.
    ///
    /// ```llvm
    /// define i32 @peek(ptr %flag) {
    ///   %seen = load atomic i32, ptr %flag release, align 4
    ///   ret i32 %seen
    /// }
    /// ```
    pub(crate) const ATOMIC = error("atomic");
}

pub(super) fn check(cx: &FunctionContext<'_>, inst: Inst, sink: &mut Sink) {
    use Ordering::{AcqRel, Acquire, Monotonic, Release, Unordered};
    let data = &cx.function[inst];
    let opcode = data.opcode;
    let senseless: &[Ordering] = match opcode {
        Opcode::Load => &[Release, AcqRel],
        Opcode::Store => &[Acquire, AcqRel],
        Opcode::Fence => &[Unordered, Monotonic],
        _ => &[Unordered],
    };
    let mut orderings = written_orderings(cx, inst);
    let (first, second) = (orderings.next(), orderings.next());
    if let Some((ordering, span)) = first.filter(|(it, _)| senseless.contains(it)) {
        sink.report(ATOMIC, span, format!("`{opcode}` cannot be `{ordering}`"));
    }
    if let Some((ordering @ (Unordered | Release | AcqRel), span)) = second {
        sink.report(ATOMIC, span, format!("a `cmpxchg` that fails cannot be `{ordering}`"));
    }
    if matches!(opcode, Opcode::Load | Opcode::Store) && data.align_log2.is_none() {
        sink.report(ATOMIC, data.opcode_span, format!("an atomic `{opcode}` needs an `align`"));
    }
    let stored = cx.function.as_store(inst).map(|store| store.value());
    let (ty, span) = match stored.or(cx.function.operands(inst).last().copied()) {
        _ if opcode == Opcode::Load => (data.ty, data.type_span),
        Some(value) => (value.ty, value.full_span()),
        None => return,
    };
    if let Some(fault) = type_fault(cx, opcode, data.rmw_operation, ty) {
        sink.report(ATOMIC, span, fault);
    } else if let Some(last) = last_to_reject(opcode, data.rmw_operation, ty) {
        sink.report(ATOMIC, span, format!("this `{opcode}` cannot work on `{ty}`")).until(last);
    } else if let (Some(success), Some((failure, span))) = (data.ordering, second)
        && failure > success
    {
        sink.report(ATOMIC, span, "the ordering on failure is stronger than that on success")
            .until(12);
    }
}

/// For the types that atomic instructions came to take later.
fn last_to_reject(opcode: Opcode, operation: Option<RmwOperation>, ty: Type) -> Option<u32> {
    match (ty.lanes(), operation) {
        (None, Some(RmwOperation::Xchg)) if ty.is_pointer() => Some(14),
        (None, _) => None,
        (Some(_), Some(operation)) if operation.is_float() => Some(18),
        (Some(_), _) if matches!(opcode, Opcode::Load | Opcode::Store) => Some(21),
        (Some(_), _) => Some(22),
    }
}

fn type_fault(
    cx: &FunctionContext<'_>,
    opcode: Opcode,
    operation: Option<RmwOperation>,
    ty: Type,
) -> Option<String> {
    let scalar = ty.scalar();
    if ty.is_unknown() || matches!(scalar.kind(), TypeKind::Byte(_)) {
        return None;
    } else if opcode == Opcode::AtomicRmw && matches!(ty.lanes(), Some((_, true))) {
        return Some(format!("an atomic `{opcode}` needs a fixed size, and `{ty}` is scalable"));
    }
    let (suits, wanted) = match operation {
        Some(operation) if operation.is_float() => (scalar.is_float(), "a floating-point value"),
        Some(operation) if operation != RmwOperation::Xchg => (scalar.is_int(), "an integer"),
        _ if opcode == Opcode::CmpXchg => {
            (scalar.is_int() || scalar.is_pointer(), "an integer or a pointer")
        }
        _ => (
            scalar.is_int() || scalar.is_pointer() || scalar.is_float(),
            "an integer, a pointer or a floating-point value",
        ),
    };
    if !suits {
        let operation = operation.map(|it| format!(" {it}")).unwrap_or_default();
        return Some(format!("an atomic `{opcode}{operation}` needs {wanted}, not `{ty}`"));
    }
    let bits = cx.module.bit_width(ty).filter(|bits| *bits < 8 || !bits.is_power_of_two())?;
    // `llvm-as` does not take the layout from the triple, and `opt` does.
    (!scalar.is_pointer() || cx.module.has_written_layout() || cx.module.triple().is_empty())
        .then(|| format!("`{ty}` has {bits} bits; an atomic access needs 8, 16, 32 and so on"))
}

fn written_orderings<'a>(
    cx: &FunctionContext<'a>,
    inst: Inst,
) -> impl Iterator<Item = (Ordering, Span)> + 'a {
    let span = cx.function[inst].span;
    let text = cx.text(span);
    parser::tokens(text).filter_map(move |token| {
        Some((Ordering::from_keyword(&text[token.span])?, token.span.shifted(span.start)))
    })
}
