//! What a value is known to be, and what a pointer points into, from a short look backwards.

use ir::{Function, Global, GlobalKind, Inst, Opcode, Symbol, Value, ValueKind};

use crate::FunctionContext;

/// Chains of `getelementptr` can be long, and in unreachable code they can be cycles.
const MOST_STEPS: usize = 16;
/// How many instructions to search for the store that a load reads.
const MOST_SKIPPED: usize = 6;
/// A larger constant is not parsed for the sake of a function that uses it.
pub(super) const LARGEST_CONSTANT: u64 = 1 << 14;

/// `value`, or for a load what was stored there just before, as unoptimised code does with locals.
pub(super) fn known_value(function: &Function, value: Value) -> Value {
    function.result_of(Opcode::Load, value).and_then(|load| stored(function, load)).unwrap_or(value)
}

fn stored(function: &Function, load: Inst) -> Option<Value> {
    let is_slot = |pointer| function.result_of(Opcode::Alloca, pointer).is_some();
    let slot = Some(function.accessed_pointer(load)?.value).filter(|&pointer| is_slot(pointer))?;
    if !function[load].flags.is_empty() || function[load].ordering.is_some() {
        return None;
    }
    // Ids rise in the order of the text.
    let earlier = (0..load.as_u32()).rev().take(MOST_SKIPPED).map(Inst::from_u32);
    for inst in earlier.take_while(|&inst| function[inst].block == function[load].block) {
        match (function.as_store(inst), function[inst].opcode) {
            (Some(store), _) if store.pointer().value == slot => {
                return store.value().ty.matches(function[load].ty).then_some(store.value().value);
            }
            (Some(store), _) if is_slot(store.pointer().value) => {}
            (_, Opcode::Load | Opcode::GetElementPtr | Opcode::DebugRecord) => {}
            (_, opcode) if opcode.is_cast() || opcode.is_int_binary() => {}
            _ => return None,
        }
    }
    None
}

/// The pointer that `pointer` is an offset or a cast of.
#[inline]
pub(super) fn base(function: &Function, pointer: Value) -> Value {
    steps(function, pointer).last().unwrap_or(pointer)
}

/// How far `pointer` is from its [`base`], if that is a constant.
pub(super) fn offset(cx: &FunctionContext<'_>, pointer: Value) -> Option<i64> {
    let (function, mut total) = (cx.function, 0i64);
    for value in steps(function, pointer) {
        let Some(inst) = function.as_inst(value) else {
            let (found, offset) = function.base_and_offset(cx.module, value);
            return total.checked_add(offset).filter(|_| found == base(function, value));
        };
        if let Some(gep) = function.as_gep(inst) {
            total = total.checked_add(gep.constant_offset(cx.module)?)?;
        }
    }
    Some(total)
}

/// From `pointer` back to its base, both included.
#[inline]
fn steps(function: &Function, pointer: Value) -> impl Iterator<Item = Value> {
    let step = |&pointer: &Value| match function.kind(pointer) {
        &ValueKind::Result(inst) => match function[inst].opcode {
            Opcode::GetElementPtr | Opcode::BitCast => Some(function.operands(inst).first()?.value),
            Opcode::Load => stored(function, inst),
            _ => None,
        },
        ValueKind::Expression(expression) => {
            let keeps_base = matches!(expression.opcode, Opcode::GetElementPtr | Opcode::BitCast);
            expression.operands.first().copied().filter(|_| keeps_base)
        }
        _ => None,
    };
    std::iter::successors(Some(pointer), step).take(MOST_STEPS)
}

/// The variable that `base` is, if no other module can define it differently.
pub(super) fn defined_variable<'a>(cx: &FunctionContext<'a>, base: Value) -> Option<&'a Global> {
    let &ValueKind::Global(name) = cx.function.kind(base) else { return None };
    cx.module.global(name).filter(|it| {
        it.kind == GlobalKind::Variable && it.is_definition && !it.linkage.is_interposable()
    })
}

/// The size of the alloca or variable that `base` is, if that is fixed.
pub(super) fn object_size(cx: &FunctionContext<'_>, base: Value) -> Option<u64> {
    let Some(alloca) = cx.function.as_inst(base).and_then(|it| cx.function.as_alloca(it)) else {
        return cx.module.size_of(defined_variable(cx, base)?.value_type);
    };
    let count = alloca.count().map_or(Some(1), |count| cx.function.as_unsigned(count.value))?;
    cx.module.size_of(alloca.allocated_type())?.checked_mul(count)
}

/// The bytes from `pointer` to the end of the constant `c"…"` that it points into.
pub(super) fn constant_bytes(cx: &FunctionContext<'_>, pointer: Value) -> Option<Vec<u8>> {
    let variable = defined_variable(cx, base(cx.function, pointer)).filter(|it| it.is_constant)?;
    cx.module.size_of(variable.value_type).filter(|&size| size <= LARGEST_CONSTANT)?;
    let start = usize::try_from(offset(cx, pointer)?).ok()?;
    let item = cx.item.definition(Symbol::Global(variable.name))?;
    let parser::Content::Global(definition) = &item.content else { return None };
    let ValueKind::Bytes(bytes) = definition.pool.kind(definition.value?.value) else {
        return None;
    };
    Some(bytes.get(start..)?.to_vec())
}
