//! Turns one call into a `gc.statepoint`, with its `gc.result` and its `gc.relocate`s.

use analysis::{LiveSet, is_statepoint};
use db::Document;
use ir::{
    AttributeKind, AttributePosition, Bundle, CallingConvention, Function, Inst, Name, Opcode,
    Span, Type, Value,
};
use rustc_hash::FxHashMap;

use super::attributes;
use super::intrinsics::Intrinsics;
use crate::edit::{Editor, NewInst, Place};

const STATEPOINT: &str = "llvm.experimental.gc.statepoint";
/// LLVM's, where a call has no `"statepoint-id"`.
const DEFAULT_ID: u64 = 0xABCD_EF00;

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
        let is_declared = |global: &ir::Global| global.name.as_str().starts_with(STATEPOINT);
        if !document.module().dialect().has_typed_pointers()
            || !document.module().globals().any(is_declared)
        {
            return Self::ElementType;
        }
        let mut users =
            document.functions().filter(|item| document.slice(item.span).contains(STATEPOINT));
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
            let (function_type, callee) = self.intrinsics.result(editor, ty);
            let prefix = attributes::of_value(editor, call, AttributePosition::Return, ty);
            let new = NewInst::call(Opcode::Call, &prefix, function_type, callee, &[("", token)]);
            let projection = editor.insert(place, new);
            editor.copy_attachment(projection, call, "dbg");
            super::hand_over_result(editor, result, projection);
            place = Place::After(projection);
        }
        self.relocate(editor, place, token, &live.normal, &index_of);
        if let Some(pad) = destinations.get(1).and_then(|&unwind| editor.first_non_phi(unwind)) {
            self.relocate(editor, Place::After(pad), editor.result(pad), &live.unwind, &index_of);
        }
        editor.provenance.insts[statepoint].statement =
            editor.provenance.insts[call].statement.take();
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
        let mut arguments = self.leading_arguments(editor, call);
        for tag in ["gc-transition", "deopt"] {
            let inline = bundles.iter().position(|b| b.0 == tag && self.form == Form::Arguments);
            let values = inline.map_or(Vec::new(), |index| bundles.remove(index).1);
            let count = editor.int(Type::I32, values.len() as i64);
            arguments.extend([count].into_iter().chain(values).map(|value| (String::new(), value)));
        }
        if self.form == Form::Arguments {
            arguments.extend(live.iter().map(|&value| (String::new(), value)));
        } else if !live.is_empty() {
            bundles.push(("gc-live", live.to_vec()));
        }

        let ir::InstData { opcode, convention, block, .. } = editor[call];
        let prefix =
            if convention == CallingConvention::C { String::new() } else { convention.to_string() };
        let (ty, callee) = self.intrinsics.statepoint(editor, editor.type_of(arguments[2].1));
        let arguments: Vec<(&str, Value)> =
            arguments.iter().map(|(text, value)| (&**text, *value)).collect();
        let mut new = NewInst::call(opcode, &prefix, ty, callee, &arguments).named("statepoint");
        new = new.text(attributes::of_call(editor, call));
        let mut first_operand = arguments.len() as u32 + 1;
        let mut written = Vec::new();
        for (tag, values) in &bundles {
            let opening = if written.is_empty() { " [" } else { "," };
            new = new.text(format_args!("{opening} \"{tag}\"(")).list(values).text(")");
            let (tag, operand_count) = (Name::new(tag), values.len() as u32);
            written.push(Bundle { tag, first_operand, operand_count, span: Span::default() });
            first_operand += operand_count;
        }
        new = new.text(if written.is_empty() { "" } else { " ]" });
        if let (Opcode::Invoke, &[normal, unwind]) =
            (opcode, &editor.successors(block).collect::<Vec<_>>()[..])
        {
            new = new.text(format_args!("{}          to ", editor.provenance.dialect.newline));
            new = new.successor(normal).text(" unwind ").successor(unwind);
        }
        let statepoint = editor.insert(Place::Before(call), new);
        editor[statepoint].bundles = editor.add_bundles(written);
        for kind in ["dbg", "prof", "llvm.loop"] {
            editor.copy_attachment(statepoint, call, kind);
        }
        statepoint
    }

    /// Up to the last argument of the callee, each with its attributes.
    fn leading_arguments(&self, editor: &mut Editor, call: Inst) -> Vec<(String, Value)> {
        let id = attributes::directive(editor, call, attributes::ID).unwrap_or(DEFAULT_ID);
        let patch_bytes = attributes::directive(editor, call, attributes::PATCH_BYTES).unwrap_or(0);
        let is_transition = editor.bundle(call, "gc-transition").is_some();
        let (count, target) = (editor[call].argument_count, target(editor, call));
        let element_type = match self.form {
            Form::ElementType => format!("elementtype({})", editor[call].subject_type),
            _ => String::new(),
        };
        let mut arguments = vec![
            (String::new(), editor.int(Type::I64, id as i64)),
            (String::new(), editor.int(Type::I32, patch_bytes as i64)),
            (element_type, target),
            (String::new(), editor.int(Type::I32, count.into())),
            (String::new(), editor.int(Type::I32, is_transition.into())),
        ];
        for (argument, index) in editor.arguments(call).iter().zip(0..) {
            let position = AttributePosition::Parameter(index);
            arguments
                .push((attributes::of_value(editor, call, position, argument.ty), argument.value));
        }
        arguments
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
            let (ty, callee) = self.intrinsics.relocate(editor, editor.type_of(pointer));
            let arguments = [("", token), ("", base), ("", derived)];
            let new = NewInst::call(Opcode::Call, "coldcc", ty, callee, &arguments);
            let relocate =
                editor.insert(place, new.named(editor.derived_name(pointer, "relocated")));
            self.relocations.push((pointer, editor.result(relocate)));
            place = Place::After(relocate);
        }
    }
}

/// The callee as an argument. In a call a constant is written without its type, so it has no pointee.
fn target(editor: &mut Editor, call: Inst) -> Value {
    let callee = editor.operand(call, 0);
    let (kind, space) = (editor.kind(callee).clone(), editor.type_of(callee).address_space());
    let ty = editor.module.pointer_to(editor[call].subject_type, space.unwrap_or(0));
    if kind.is_constant() { editor.constant(ty, kind) } else { callee }
}
