//! What the statepoint strategies take for a GC pointer, and for a call that may collect.

use ir::{
    AttributeKind, AttributePosition, CType, Call, Function, Inst, Intrinsic, Module, Name, Opcode,
    Prototype, Type, TypeKind, Value, ValueKind,
};
use rustc_hash::FxHashSet;

/// Whether the function names one of LLVM's strategies that use statepoints.
pub fn has_statepoint_strategy(function: &Function) -> bool {
    function.header.gc.is_some_and(|name| matches!(name.as_str(), "statepoint-example" | "coreclr"))
}

/// A pointer into address space 1, or a vector of them.
pub fn is_gc_pointer(ty: Type) -> bool {
    ty.scalar().address_space() == Some(1)
}

pub fn is_statepoint(function: &Function, inst: Inst) -> bool {
    function.intrinsic(inst) == Some(Intrinsic::GcStatepoint)
}

/// Whether it is a `gc.result` or a `gc.relocate`.
pub fn is_projection(function: &Function, inst: Inst) -> bool {
    function.intrinsic(inst) == Some(Intrinsic::GcResult) || is_relocate(function, inst)
}

pub(super) fn is_relocate(function: &Function, inst: Inst) -> bool {
    function.intrinsic(inst) == Some(Intrinsic::GcRelocate)
}

/// The pointer of which `inst` is the relocated copy, if it is a `gc.relocate` of a statepoint's
/// own token.
pub fn relocated_pointer(function: &Function, inst: Inst) -> Option<Value> {
    let [token, _, derived] = function.arguments(inst) else { return None };
    let statepoint = function.as_inst(token.value).filter(|_| is_relocate(function, inst))?;
    let live = function.bundle(statepoint, "gc-live");
    let index = usize::try_from(function.as_int(derived.value)?).ok()?;
    Some(live.unwrap_or(function.arguments(statepoint)).get(index)?.value)
}

/// Whether `inst` is a call during which the collector may run, and not yet a statepoint.
pub fn needs_statepoint(module: &Module, function: &Function, inst: Inst) -> bool {
    let Some(call) = function.as_call(inst).filter(|_| function[inst].opcode != Opcode::CallBr)
    else {
        return false;
    };
    let is_leaf = match call.callee_name() {
        Some(callee) if callee.is_intrinsic() => !call.intrinsic().is_some_and(may_collect),
        Some(callee) => is_library_call(module, function, call, callee),
        None => matches!(function.kind(call.callee().value), ValueKind::Assembly(_)),
    };
    let mut attributes = module.call_attributes(function, inst, AttributePosition::Function);
    !is_leaf && !attributes.any(|found| found.text_for("gc-leaf-function").is_some())
}

/// These become calls into the runtime. LLVM takes every other intrinsic for a leaf.
fn may_collect(intrinsic: Intrinsic) -> bool {
    use Intrinsic::{Deoptimize, MemcpyElementUnorderedAtomic, MemmoveElementUnorderedAtomic};
    matches!(intrinsic, Deoptimize | MemcpyElementUnorderedAtomic | MemmoveElementUnorderedAtomic)
}

/// Whether a value of the type is a GC pointer or has one among its members.
pub fn holds_gc_pointer(module: &Module, ty: Type) -> bool {
    if !ty.is_aggregate() {
        return is_gc_pointer(ty);
    }
    let mut seen = FxHashSet::default();
    let mut pending = vec![ty];
    while let Some(ty) = pending.pop() {
        match module.resolve(ty).kind() {
            kind @ (TypeKind::Array { .. } | TypeKind::Struct { .. }) => {
                pending.extend(kind.children().filter(|&member| seen.insert(member)));
            }
            _ if is_gc_pointer(ty) => return true,
            _ => {}
        }
    }
    false
}

/// The C library knows no collector, so LLVM takes its functions for leaves. A program's own `read`
/// or `free` is told by its signature.
fn is_library_call(module: &Module, function: &Function, call: Call<'_>, callee: Name) -> bool {
    let (Some(prototype), Some(signature)) = (Prototype::of(callee.as_str()), call.signature())
    else {
        return false;
    };
    let fits = |(c_type, &ty): (&CType, &Type)| {
        c_type.in_module(module).is_none_or(|it| it == ty || it.is_pointer() && ty.is_pointer())
    };
    prototype.parameters.len() == signature.parameters.len()
        && prototype.parameters.iter().zip(signature.parameters).all(fits)
        && fits((&prototype.result, &signature.result))
        && module.global(callee).is_some_and(|callee| !callee.is_definition)
        && !module.call_has(function, call.inst, AttributeKind::NoBuiltin)
}
