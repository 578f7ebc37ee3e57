//! From LLVM 22 on, a lifetime marker names an `alloca` itself. Any other marker has to go, which
//! only leaves an object alive for longer.

use analysis::coroutine::same_address;
use ir::{Function, Inst, Intrinsic, Module, Opcode, Value};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub(super) struct Markers {
    /// What each cast and each `getelementptr` of zeros leads back to.
    sources: FxHashMap<Value, Value>,
    /// A marker that has to go may start the life of these. Their other markers go too, or an end
    /// would be left without the start that follows it.
    unmarked: FxHashSet<Value>,
    /// Old releases let a marker cover the first bytes of an `alloca`. It would now cover all.
    partly_marked: FxHashSet<Value>,
}

impl Markers {
    pub(super) fn new(function: &Function, module: &Module) -> Self {
        let mut markers = Self::default();
        let starts =
            function.insts().filter(|&it| function.intrinsic(it) == Some(Intrinsic::LifetimeStart));
        let mut pending: Vec<_> = starts
            .filter_map(|start| function.arguments(start).last())
            .map(|pointer| markers.strip(function, pointer.value))
            .filter(|&object| function.result_of(Opcode::Alloca, object).is_none())
            .collect();
        while let Some(value) = pending.pop() {
            let value = markers.strip(function, value);
            if markers.unmarked.insert(value)
                && let Some(inst) = function.as_inst(value)
                && matches!(function[inst].opcode, Opcode::Phi | Opcode::Select)
            {
                let pointers = function.operands(inst).iter().filter(|it| it.ty.is_pointer());
                pending.extend(pointers.map(|it| it.value));
            }
        }
        if module.dialect().has_typed_pointers() {
            let calls = function.insts().filter(|&it| function.is_lifetime_marker(it));
            let parts = calls.filter_map(|call| markers.partly_marked(function, module, call));
            markers.partly_marked = parts.collect();
        }
        markers
    }

    fn partly_marked(&mut self, function: &Function, module: &Module, call: Inst) -> Option<Value> {
        let call = function.as_call(call)?;
        let bytes = function.as_unsigned(call.named_argument("bytes")?.value)?;
        let object = self.strip(function, call.named_argument("object")?.value);
        let alloca = function.as_alloca(function.as_inst(object)?)?;
        let count = alloca.count().map_or(Some(1), |it| function.as_unsigned(it.value))?;
        (bytes < module.size_of(alloca.allocated_type())?.checked_mul(count)?).then_some(object)
    }

    /// The `alloca` for a marker on `pointer`, or why the marker has to go.
    pub(super) fn object(
        &mut self,
        function: &Function,
        pointer: Value,
    ) -> Result<Value, &'static str> {
        let object = self.strip(function, pointer);
        match function.result_of(Opcode::Alloca, object) {
            None => Err("it is not on an `alloca` itself"),
            Some(_) if self.unmarked.contains(&object) => {
                Err("another marker reaches its `alloca` through a `phi` or a `select`")
            }
            Some(_) if self.partly_marked.contains(&object) => {
                Err("a marker covers only a part of its `alloca`")
            }
            Some(_) => Ok(object),
        }
    }

    /// Each chain is followed once. Unreachable code can hold a cycle, which this ends too.
    fn strip(&mut self, function: &Function, mut value: Value) -> Value {
        let mut chain = Vec::new();
        while let Some(source) = same_address(function, value) {
            if let Some(&known) = self.sources.get(&value) {
                value = known;
                break;
            }
            self.sources.insert(value, value);
            chain.push(std::mem::replace(&mut value, source));
        }
        self.sources.extend(chain.into_iter().map(|link| (link, value)));
        value
    }
}
