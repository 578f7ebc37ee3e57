//! Turns one call into a `gc.statepoint`, with its `gc.result` and its `gc.relocate`s.

use analysis::{LiveSet, is_statepoint};
use db::Document;
use edit::ir::{Editor, Place};
use ir::{
    AttachmentKind, Attribute, AttributeArgument, AttributeKind, AttributePosition,
    CallingConvention, Function, Inst, Intrinsic, Name, Opcode, Type, Value,
};
use rustc_hash::FxHashMap;

use super::attributes;
use super::intrinsics::Intrinsics;

/// LLVM's, where a call has no `"statepoint-id"`.
const DEFAULT_ID: u64 = 0xABCD_EF00;
/// Among the arguments of a statepoint, the callee and the first that is passed to it.
pub(super) const STATEPOINT_TARGET: usize = 2;
const FIRST_CALL_ARGUMENT: u32 = 5;

/// No two of these are accepted by all the same releases.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// Up to LLVM 10: transition, deopt and live values are further arguments.
    Arguments,
    /// LLVM 11 to 14: they are in operand bundles.
    Bundles,
    /// From LLVM 14: and the callee has an `elementtype`.
    ElementType,
}

impl Form {
    /// That of the document's first statepoint, or else today's.
    pub(super) fn of(document: &Document) -> Self {
        let is_declared =
            |global: &ir::Global| global.name.intrinsic() == Some(Intrinsic::GcStatepoint);
        if !document.module().dialect().has_typed_pointers()
            || !document.module().globals().any(is_declared)
        {
            return Self::ElementType;
        }
        let mut users = document.items_containing(Intrinsic::GcStatepoint.name()).into_iter();
        let form = users.find_map(|item| {
            let parsed = document.parse(item);
            let function = parsed.function()?;
            let statepoint = function.insts().find(|&inst| is_statepoint(function, inst))?;
            Some(Self::of_statepoint(function, statepoint))
        });
        form.unwrap_or(Self::ElementType)
    }

    fn of_statepoint(function: &Function, statepoint: Inst) -> Self {
        let mut attributes = function.attributes(statepoint).iter();
        if attributes.any(|attribute| attribute.kind == AttributeKind::ElementType) {
            Self::ElementType
        } else if function.bundles(statepoint).is_empty() {
            Self::Arguments
        } else {
            Self::Bundles
        }
    }
}

pub(super) struct Rewriter {
    pub(super) form: Form,
    pub(super) bases: FxHashMap<Value, Value>,
    pub(super) intrinsics: Intrinsics,
    /// Each pointer with one of its relocated copies.
    pub(super) relocations: Vec<(Value, Value)>,
}

impl Rewriter {
    pub(super) fn rewrite(&mut self, editor: &mut Editor, call: Inst, live: &LiveSet) {
        let mut listed = Vec::new();
        let mut index_of = FxHashMap::default();
        for pointer in self.with_bases(live.normal.iter().chain(&live.unwind)) {
            index_of.insert(pointer, listed.len());
            listed.push(pointer);
        }
        let statepoint = self.statepoint(editor, call, &listed);
        if self.form == Form::Arguments {
            let first = editor[statepoint].argument_count as usize - listed.len();
            index_of.values_mut().for_each(|index| *index += first);
        }
        let token = editor.result(statepoint);
        let is_invoke = editor[call].opcode == Opcode::Invoke;
        let destinations: Vec<_> =
            editor.successors(editor[call].block).filter(|_| is_invoke).collect();
        let mut place =
            destinations.first().map_or(Place::Before(call), |&normal| Place::Start(normal));
        if let Some(result) = editor[call].result {
            let ty = editor[call].ty;
            let new = self.intrinsics.call(editor, (Intrinsic::GcResult, ty), &[token]);
            let attributes = attributes::of_value(editor, call, AttributePosition::Return, ty);
            let projection = editor.insert(place, new.with_attributes(attributes));
            editor.copy_attachment(projection, call, AttachmentKind::Dbg);
            editor.move_result(result, projection);
            place = Place::After(projection);
        }
        self.relocate(editor, place, token, &live.normal, &index_of);
        if let Some(pad) = destinations.get(1).and_then(|&unwind| editor.first_non_phi(unwind)) {
            self.relocate(editor, Place::After(pad), editor.result(pad), &live.unwind, &index_of);
        }
        editor.take_comments(statepoint, call);
        editor.remove(call);
    }

    /// Each pointer once, after its base.
    fn with_bases<'v>(&self, pointers: impl IntoIterator<Item = &'v Value>) -> Vec<Value> {
        let mut seen = rustc_hash::FxHashSet::default();
        let pairs = pointers.into_iter().flat_map(|pointer| [self.bases[pointer], *pointer]);
        pairs.filter(|&pointer| seen.insert(pointer)).collect()
    }

    fn statepoint(&mut self, editor: &mut Editor, call: Inst, live: &[Value]) -> Inst {
        let mut bundles: Vec<(&str, Vec<Value>)> = Vec::new();
        for bundle in editor.bundles(call) {
            let operands = editor.bundle_operands(call, bundle).iter();
            bundles.push((bundle.tag.as_str(), operands.map(|operand| operand.value).collect()));
        }
        let target = target(editor, call);
        let mut arguments = leading_arguments(editor, call, target);
        for tag in ["gc-transition", "deopt"] {
            let inline = bundles.iter().position(|b| b.0 == tag && self.form == Form::Arguments);
            let values = inline.map_or(Vec::new(), |index| bundles.remove(index).1);
            let count = editor.int(Type::I32, values.len() as i64);
            arguments.extend([count].into_iter().chain(values));
        }
        if self.form == Form::Arguments {
            arguments.extend(live);
        } else if !live.is_empty() {
            bundles.push(("gc-live", live.to_vec()));
        }

        let overload = (Intrinsic::GcStatepoint, editor.type_of(target));
        let mut new = self.intrinsics.call(editor, overload, &arguments);
        new = new.with_convention(editor[call].convention).unwinding_like(editor, call);
        new = new.with_attributes(self.attributes(editor, call));
        for (tag, values) in &bundles {
            new = new.with_bundle(Name::new(tag), values);
        }
        let statepoint = editor.insert(Place::Before(call), new.named("statepoint"));
        for kind in [AttachmentKind::Dbg, AttachmentKind::Prof, AttachmentKind::Loop] {
            editor.copy_attachment(statepoint, call, kind);
        }
        statepoint
    }

    fn attributes(&self, editor: &mut Editor, call: Inst) -> Vec<Attribute> {
        let mut all = attributes::of_call(editor, call);
        if self.form == Form::ElementType {
            let ty = AttributeArgument::Type(editor[call].subject_type);
            let position = AttributePosition::Parameter(STATEPOINT_TARGET as u32);
            all.extend(editor.attribute(position, AttributeKind::ElementType, ty));
        }
        for (argument, index) in editor.arguments(call).iter().zip(0..) {
            let own = attributes::of_value(
                editor,
                call,
                AttributePosition::Parameter(index),
                argument.ty,
            );
            let position = AttributePosition::Parameter(FIRST_CALL_ARGUMENT + index);
            all.extend(own.into_iter().map(|attribute| Attribute { position, ..attribute }));
        }
        all
    }

    fn relocate(
        &mut self,
        editor: &mut Editor,
        mut place: Place,
        token: Value,
        live: &[Value],
        index_of: &FxHashMap<Value, usize>,
    ) {
        for pointer in self.with_bases(live) {
            if editor.kind(pointer).is_constant() {
                continue;
            }
            let base = self.bases.get(&pointer).copied().unwrap_or(pointer);
            let [base, derived] =
                [base, pointer].map(|at| editor.int(Type::I32, index_of[&at] as i64));
            let overload = (Intrinsic::GcRelocate, editor.type_of(pointer));
            let new = self.intrinsics.call(editor, overload, &[token, base, derived]);
            let new = new.with_convention(CallingConvention::COLD);
            let relocate =
                editor.insert(place, new.named(editor.derived_name(pointer, "relocated")));
            self.relocations.push((pointer, editor.result(relocate)));
            place = Place::After(relocate);
        }
    }
}

/// Those of the statepoint, up to the last argument of the callee.
fn leading_arguments(editor: &mut Editor, call: Inst, target: Value) -> Vec<Value> {
    let id = attributes::directive(editor, call, attributes::ID).unwrap_or(DEFAULT_ID);
    let patch_bytes = attributes::directive(editor, call, attributes::PATCH_BYTES).unwrap_or(0);
    let is_transition = editor.bundle(call, "gc-transition").is_some();
    let count = editor[call].argument_count;
    let own: [Value; FIRST_CALL_ARGUMENT as usize] = [
        editor.int(Type::I64, id as i64),
        editor.int(Type::I32, patch_bytes as i64),
        target,
        editor.int(Type::I32, count.into()),
        editor.int(Type::I32, is_transition.into()),
    ];
    own.into_iter().chain(editor.arguments(call).iter().map(|argument| argument.value)).collect()
}

/// The callee as an argument. In a call a constant is written without its type, so it has no pointee.
fn target(editor: &mut Editor, call: Inst) -> Value {
    let callee = editor.operand(call, ir::Call::CALLEE);
    let (kind, space) = (editor.kind(callee).clone(), editor.type_of(callee).address_space());
    let ty = editor.module.pointer_to(editor[call].subject_type, space.unwrap_or(0));
    if kind.is_constant() { editor.constant(ty, kind) } else { callee }
}
