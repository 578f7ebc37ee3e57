//! What the statepoint strategies take for a GC pointer, and for a call that may collect.

use ir::{
    AttributeKind, AttributePosition, Function, Inst, Module, Opcode, Type, TypeKind, Value,
    ValueKind,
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
    function.calls(inst, "llvm.experimental.gc.statepoint")
}

/// Whether it is a `gc.result` or a `gc.relocate`.
pub fn is_projection(function: &Function, inst: Inst) -> bool {
    function.calls(inst, "llvm.experimental.gc.result") || is_relocate(function, inst)
}

pub(super) fn is_relocate(function: &Function, inst: Inst) -> bool {
    function.calls(inst, "llvm.experimental.gc.relocate")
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
    if !matches!(function[inst].opcode, Opcode::Call | Opcode::Invoke)
        || matches!(function.kind(function.operand(inst, 0)), ValueKind::Assembly(_))
        || function.callee(inst).is_some_and(|callee| callee.is_intrinsic())
    {
        return false;
    }
    let mut attributes = module.call_attributes(function, inst, AttributePosition::Function);
    let is_library_call = function.callee(inst).is_some_and(|callee| {
        is_c_library_function(callee.as_str())
            && module.global(callee).is_some_and(|callee| !callee.is_definition)
            && !module.call_has(function, inst, AttributeKind::NoBuiltin)
    });
    !is_library_call && !attributes.any(|found| found.text_for("gc-leaf-function").is_some())
}

/// Whether a value of the type is a GC pointer or has one among its members.
pub(super) fn holds_gc_pointer(module: &Module, ty: Type) -> bool {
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

/// The C library knows no collector, so LLVM takes its functions for leaves. These are the common ones.
fn is_c_library_function(name: &str) -> bool {
    const MATH: &str = "acos asin atan atan2 cbrt ceil copysign cos cosh exp exp2 expm1 fabs floor \
        fmax fmin fmod frexp hypot ldexp log log10 log1p log2 modf pow rint round sin sinh sqrt \
        tan tanh trunc";
    const OTHER: &str = "abs atoi bcmp calloc fflush fprintf fputc fputs free fwrite labs malloc \
        memchr memcmp memcpy memmove memset printf putchar puts realloc snprintf sprintf strcat \
        strchr strcmp strcpy strlen strncmp strncpy";
    let is_variant = |math| matches!(name.strip_prefix(math), Some("" | "f" | "l"));
    MATH.split(' ').any(is_variant) || OTHER.split(' ').any(|other| other == name)
}
