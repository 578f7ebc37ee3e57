//! Gives each GC pointer's base as a value, adding the instructions that merge bases.

use analysis::{Base, Bases, is_gc_pointer};
use edit::ir::{Editor, NewInst, Place};
use ir::{Function, Inst, Intrinsic, Opcode, Type, Value, ValueKind};
use rustc_hash::FxHashMap;

/// The base of each of `pointers`. Fails with an instruction whose result has none.
pub(super) fn materialize(
    editor: &mut Editor,
    pointers: &[Value],
) -> Result<FxHashMap<Value, Value>, Inst> {
    let bases = Bases::compute(editor, pointers)?;
    let mut twins = Twins { bases, made: FxHashMap::default(), unfinished: Vec::new() };
    let found = pointers.iter().map(|&pointer| (pointer, twins.base_of(editor, pointer))).collect();
    while let Some(twin) = twins.unfinished.pop() {
        twins.finish(editor, twin);
    }
    Ok(found)
}

pub(super) fn is_query(function: &Function, inst: Inst) -> bool {
    matches!(
        function.intrinsic(inst),
        Some(Intrinsic::GcGetPointerBase | Intrinsic::GcGetPointerOffset)
    ) && function[inst].result.is_some()
        && matches!(function.arguments(inst), [pointer] if is_gc_pointer(pointer.ty))
}

/// Replaces `gc.get.pointer.base` and `gc.get.pointer.offset`, which no code generator knows.
pub(super) fn answer_queries(editor: &mut Editor) -> Result<(), Inst> {
    let queries: Vec<Inst> = editor.insts().filter(|&inst| is_query(editor, inst)).collect();
    let pointer = |&query: &Inst| editor.as_call(query)?.named_argument("pointer");
    let pointers = queries.iter().map(|query| pointer(query).map(|it| it.value).ok_or(*query));
    let pointers = pointers.collect::<Result<Vec<Value>, Inst>>()?;
    let bases = materialize(editor, &pointers)?;
    let mut replacements = FxHashMap::default();
    for (&query, pointer) in queries.iter().zip(pointers) {
        let (ty, result, place) = (editor[query].ty, editor.result(query), Place::Before(query));
        if ty.is_int() {
            let [address, start] =
                [pointer, bases[&pointer]].map(|value| as_integer(editor, place, value, ty));
            let offset = editor.replace(query, NewInst::binary(Opcode::Sub, ty, address, start));
            replacements.insert(result, editor.result(offset));
        } else {
            replacements.insert(result, cast(editor, place, bases[&pointer], ty));
            editor.remove(query);
        }
    }
    editor.replace_uses(&replacements);
    Ok(())
}

struct Twins {
    bases: Bases,
    made: FxHashMap<Inst, Value>,
    /// Twins that still have the operands of their originals. They may form cycles.
    unfinished: Vec<Inst>,
}

impl Twins {
    fn base_of(&mut self, editor: &mut Editor, pointer: Value) -> Value {
        let original = match self.bases.of(pointer) {
            Base::Value(base) => return base,
            Base::Null => return editor.zero(editor.type_of(pointer)),
            Base::Twin(original) => original,
        };
        *self.made.entry(original).or_insert_with(|| {
            let name = editor.derived_name(editor.result(original), "base");
            let place = Place::Before(original);
            let Some(scalar) = editor.as_gep(original).map(|gep| gep.base().value) else {
                let twin = editor.duplicate(original, place, &name);
                self.unfinished.push(twin);
                return editor.result(twin);
            };
            let ty = editor[original].ty.with_scalar(editor.type_of(scalar));
            let (zero, first) = (editor.zero(ty), editor.int(Type::I32, 0));
            let insert = NewInst::insert_element(ty, zero, scalar, first);
            let lane = editor.insert(place, insert.named(format!("{name}.lane")));
            self.unfinished.push(lane);
            let mask = editor.constant(ty.with_scalar(Type::I32), ValueKind::Zero);
            let splat = NewInst::shuffle(ty, editor.result(lane), zero, mask);
            editor.insert_value(place, splat.named(name))
        })
    }

    fn finish(&mut self, editor: &mut Editor, twin: Inst) {
        // A `phi` must give the same value for each edge from one block.
        let mut incoming = FxHashMap::default();
        for index in 0..editor.operands(twin).len() {
            let ir::Operand { value, ty, .. } = editor.operands(twin)[index];
            if !is_gc_pointer(ty) {
                continue;
            }
            let base = self.base_of(editor, value);
            let base = match editor.incoming_block(twin, index) {
                Some(from) => *incoming
                    .entry(from)
                    .or_insert_with(|| cast(editor, Place::End(from), base, ty)),
                None => cast(editor, Place::Before(twin), base, ty),
            };
            editor.set_operand(twin, index, base);
        }
    }
}

pub(super) fn as_integer(editor: &mut Editor, place: Place, pointer: Value, ty: Type) -> Value {
    let name = editor.derived_name(pointer, "int");
    editor.insert_value(place, NewInst::cast(Opcode::PtrToInt, pointer, ty).named(name))
}

/// With typed pointers a base need not have the type of what is derived from it.
pub(super) fn cast(editor: &mut Editor, place: Place, base: Value, ty: Type) -> Value {
    if editor.type_of(base) == ty {
        return base;
    }
    let name = editor.derived_name(base, "cast");
    editor.insert_value(place, NewInst::cast(Opcode::BitCast, base, ty).named(name))
}
