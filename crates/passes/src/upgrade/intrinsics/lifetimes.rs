//! From LLVM 22 on, a lifetime marker names an `alloca` itself. Any other marker has to go, which
//! only leaves an object alive for longer.

use analysis::coroutine::same_address;
use ir::{Function, Intrinsic, Opcode, Value};
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) struct Markers {
    /// What each cast and each `getelementptr` of zeros leads back to.
    sources: FxHashMap<Value, Value>,
    /// A marker that has to go may start the life of these. Their other markers go too, or an end
    /// would be left without the start that follows it.
    unmarked: FxHashSet<Value>,
}

impl Markers {
    pub(super) fn new(function: &Function) -> Self {
        let mut markers = Self { sources: FxHashMap::default(), unmarked: FxHashSet::default() };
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
        markers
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
