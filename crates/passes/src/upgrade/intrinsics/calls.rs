//! Calls of an intrinsic whose signature has changed, or that another has replaced.

use edit::text::names::FreshLocals;
use edit::text::{lines, statements};
use ir::{
    AttributeKind, AttributePosition, Call, Function, Global, Intrinsic, Metadata, MetadataKind,
    Name, Operand, Signature, Span, Symbol, Type, TypeKind, Value, ValueKind,
};
use rustc_hash::FxHashSet;

use super::hints;
use super::lifetimes::Markers;
use super::update::{self, Reshape};
use crate::upgrade::stage::Rewriter;

/// For the calls of one function.
#[derive(Default)]
pub(super) struct CallRewriter {
    /// What the rewritten calls call.
    pub(super) callees: Vec<(Name, Signature<'static>)>,
    /// An intrinsic whose calls no longer have a result.
    pub(super) lost_result: Option<Name>,
    removed_results: FxHashSet<Value>,
    spelt_results: FxHashSet<Value>,
    markers: Option<Markers>,
    used: Option<FxHashSet<Value>>,
    names: Option<FreshLocals>,
}

impl CallRewriter {
    /// An error says why the call cannot be upgraded.
    pub(super) fn reshape(
        &mut self,
        item: &mut Rewriter<'_>,
        function: &Function,
        call: Call<'_>,
        mut reshape: Reshape,
    ) -> Result<(), String> {
        let (data, Reshape { old, new, .. }) = (&function[call.inst], reshape);
        let intrinsic = call.intrinsic().expect("it has forms");
        let arguments = call.arguments();
        if arguments.len() < old.parameters.len() {
            return Err("this call has too few arguments".into());
        }
        let dropped = old.parameters.iter().zip(arguments);
        for (parameter, argument) in dropped.filter(|it| new.position(it.0.name).is_none()) {
            match (parameter.name, function.as_unsigned(argument.value)) {
                ("align", Some(align)) if align == 0 || align.is_power_of_two() => {
                    align_pointers(item, function, call, reshape, align)?;
                }
                ("bytes", _) if intrinsic.is_lifetime_marker() => {
                    let pointer = arguments[old.position("object").expect("a marker has one")];
                    let markers = self
                        .markers
                        .get_or_insert_with(|| Markers::new(function, item.stage.module()));
                    match markers.object(function, pointer.value) {
                        Ok(object) => name_object(item, function, pointer, object, &mut reshape),
                        Err(why) => return remove(item, data.span, "lifetime marker", why),
                    }
                }
                // Rounding never affected the operations that lost it.
                ("rounding", _) | ("offset", Some(0)) => {}
                ("offset", _) => return remove(item, data.span, "debug value", "it has an offset"),
                (name, _) => return Err(format!("nothing takes the place of its `{name}` here")),
            }
        }
        let spans: Vec<_> = arguments.iter().map(Operand::full_span).collect();
        reshape_list(item, &spans, reshape, |ty| match ty {
            Type::I1 => Some("i1 false".into()),
            Type::TOKEN => Some("token none".into()),
            _ => ty.is_pointer().then(|| format!("{ty} null")),
        })
        .ok_or("a new argument has no neutral value")?;

        let signature = reshape.signature;
        if signature.variadic {
            item.replace(data.type_span, Type::new(TypeKind::Function(signature)).to_string());
        } else if signature.result != item.stage.upgraded(data.ty)
            || item.text[data.type_span].ends_with(')')
        {
            item.replace(data.type_span, signature.result.to_string());
        }
        if let Some(result) = data.result.filter(|_| signature.result == Type::VOID) {
            self.remove_result(item, function, call, result);
        }
        hints::remove(item, function, call, |index| {
            !intrinsic.is_lifetime_marker()
                && old.parameters.get(index).is_some_and(|it| new.position(it.name).is_some())
        });
        self.set_callee(item, call, reshape.name, signature);
        Ok(())
    }

    pub(super) fn replace(
        &mut self,
        item: &mut Rewriter<'_>,
        function: &Function,
        call: Call<'_>,
        intrinsic: Intrinsic,
    ) -> Result<(), String> {
        let data = &function[call.inst];
        let (Some(signature), Some(&last)) = (call.signature(), call.arguments().last()) else {
            return Err("this call has an error".into());
        };
        let successor = match intrinsic {
            Intrinsic::DbgAddr => {
                let expression = dereferenced(item, function, last);
                item.replace(last.span, expression.ok_or("this is no `!DIExpression`")?);
                Intrinsic::DbgValue
            }
            Intrinsic::VectorSplice => {
                let offset = function.as_int(last.value).ok_or("its offset is not a constant")?;
                hints::remove(item, function, call, |_| true);
                item.replace(last.span, offset.unsigned_abs().to_string());
                if offset < 0 { Intrinsic::VectorSpliceRight } else { Intrinsic::VectorSpliceLeft }
            }
            _ => return remove(item, data.span, "check", "the back end now adds it"),
        };
        let name = update::mangle(item.stage, &successor.forms()[0], signature);
        self.set_callee(item, call, name.ok_or("its types do not fit its successor")?, signature);
        Ok(())
    }

    fn set_callee(
        &mut self,
        item: &mut Rewriter<'_>,
        call: Call<'_>,
        name: Name,
        signature: Signature<'static>,
    ) {
        item.replace(call.callee().span, format!("@{name}"));
        self.callees.push((name, signature));
    }

    /// Only `llvm.coro.end` and its kin lost a result, which was true outside the ramp function.
    fn remove_result(
        &mut self,
        item: &mut Rewriter<'_>,
        function: &Function,
        call: Call<'_>,
        result: Value,
    ) {
        let (span, name) = (function[call.inst].span, function.definition(result));
        let start = match name.is_empty() {
            true => span.start,
            false => item.token_after(item.token_after(name.end).end).start,
        };
        item.replace(Span::new(span.start, start), "");
        self.lost_result = call.callee_name();

        let operands = function.insts().flat_map(|inst| function.operands(inst));
        if !self.used.get_or_insert_with(|| operands.map(|it| it.value).collect()).contains(&result)
        {
            self.removed_results.insert(result);
            return;
        }
        let (callee, ty) = Intrinsic::CoroIsInRamp.declaration(item.stage.module(), &[]);
        let in_ramp = self.names.get_or_insert_with(|| FreshLocals::new(function)).name("in.ramp");
        let mut attachments = function.attachments(call.inst).iter();
        let location = attachments.find(|it| it.kind == Name::DBG);
        let location = location.map_or(String::new(), |it| format!(", {}", &item.text[it.span]));
        let new = [
            format!("%{in_ramp} = call i1 @{callee}(){location}"),
            format!("{} = xor i1 %{in_ramp}, true{location}", function.local(result)),
        ];
        item.push(statements::insert_after(item.text, span, &new));
        self.callees.extend(ty.signature().map(|signature| (callee, signature)));
        self.spelt_results.insert(result);
    }

    /// A number that goes leaves a gap, so that the others stay. The next one must then be written.
    pub(super) fn spell_numbers_after_gaps(&self, item: &mut Rewriter<'_>, function: &Function) {
        let mut follows_gap = false;
        for value in function.locals() {
            let Some(number) = function.number(value) else { continue };
            let (at, is_removed) =
                (function.definition(value), self.removed_results.contains(&value));
            let is_implied = at.is_empty() && !is_removed && !self.spelt_results.contains(&value);
            if !std::mem::replace(&mut follows_gap, is_removed) || !is_implied {
                continue;
            }
            match (function.as_block(value), lines::indentation(item.text, at.start)) {
                (None, _) => item.insert(at.start, format!("%{number} = ")),
                (Some(_), None) => item.insert(at.start, format!("{number}: ")),
                (Some(_), Some(indentation)) => {
                    let label = format!("{number}:{}", parser::line_ending(item.text));
                    item.insert(at.start - indentation.len() as u32, label);
                }
            }
        }
    }
}

pub(super) fn reshape_declaration(item: &mut Rewriter<'_>, header: &Global, reshape: Reshape) {
    reshape_list(item, &header.parameter_spans, reshape, |ty| Some(ty.to_string()));
    if reshape.signature.result != item.stage.upgraded(header.result_type()) {
        item.replace(header.type_span, reshape.signature.result.to_string());
        let attributes = header.attributes.iter();
        let attributes = attributes.filter(|it| it.position == AttributePosition::Return);
        attributes.for_each(|attribute| item.remove_attribute(attribute));
    }
}

/// For arguments or parameters. `added` spells a new one of a given type.
fn reshape_list(
    item: &mut Rewriter<'_>,
    list: &[Span],
    Reshape { old, new, signature, .. }: Reshape,
    added: impl Fn(Type) -> Option<String>,
) -> Option<()> {
    let mut sources = new.parameters.iter().filter_map(|it| old.position(it.name));
    let kept = sources.clone().count();
    for (index, parameter) in old.parameters.iter().enumerate() {
        if new.position(parameter.name).is_none() {
            item.remove_element(list, index);
        } else if let Some(source) = sources.next().filter(|&source| source != index) {
            item.replace(list[index], &item.text[list[source]]);
        }
    }
    for &ty in &signature.parameters[kept..] {
        item.insert(list.last()?.end, format!(", {}", added(ty)?));
    }
    Some(())
}

fn remove(item: &mut Rewriter<'_>, call: Span, what: &str, why: &str) -> Result<(), String> {
    item.remove_statement(call);
    item.note(call, format!("removed a {what}, since {why}"));
    Ok(())
}

/// The `alloca` may be in another address space than the pointer, and so need another overload.
fn name_object(
    item: &mut Rewriter<'_>,
    function: &Function,
    pointer: Operand,
    object: Value,
    reshape: &mut Reshape,
) {
    let ty = function.type_of(object).erased();
    item.replace(pointer.full_span(), format!("{ty} {}", function.local(object)));
    let (name, ty) = reshape.new.declaration(item.stage.module().dialect(), &[ty]);
    (reshape.name, reshape.signature) = (name, ty.signature().unwrap_or(reshape.signature));
}

/// The argument `align` becomes an attribute of each address.
fn align_pointers(
    item: &mut Rewriter<'_>,
    function: &Function,
    call: Call<'_>,
    Reshape { old, .. }: Reshape,
    align: u64,
) -> Result<(), String> {
    let arguments = || old.parameters.iter().zip(call.arguments());
    let data = arguments().find(|it| matches!(it.0.name, "value" | "otherwise")).map(|it| it.1.ty);
    // For a masked access, zero is the alignment of a lane. For `memcpy` and its kin it is none.
    let align = match data.filter(|ty| align == 0 && ty.lanes().is_some()) {
        Some(vector) => {
            let layout = item.stage.module().layout(vector.scalar());
            layout.map_err(|_| "its alignment depends on a data layout that is not known")?.align
        }
        None if align == 0 => return Ok(()),
        None => align,
    };
    for (index, (parameter, argument)) in (0..).zip(arguments()) {
        if matches!(parameter.name, "destination" | "source" | "address" | "addresses") {
            let wanted = (AttributeKind::Align, AttributePosition::Parameter(index));
            let mut attributes = function.attributes(call.inst).iter();
            match attributes.find(|it| (it.kind, it.position) == wanted) {
                Some(written) => item.replace(written.span, format!("align {align}")),
                None => item.insert(argument.span.start, format!("align {align} ")),
            }
        }
    }
    Ok(())
}

/// The expression with `DW_OP_deref` as its last operation. A fragment has to stay after that.
fn dereferenced(item: &Rewriter<'_>, function: &Function, expression: Operand) -> Option<String> {
    let shared;
    let (text, pool, node) = match *function.kind(expression.value) {
        ValueKind::Metadata(Metadata::Inline(node)) => (item.text, &**function, node),
        ValueKind::Metadata(Metadata::Reference(id)) => {
            shared = item.stage.document.parse_definition(Symbol::Metadata(id))?;
            let (pool, node) = shared.node()?;
            (&*shared.text, pool, node)
        }
        _ => return None,
    };
    let mut elements: Vec<_> = pool.fields(node).iter().map(|it| &text[it.span]).collect();
    // LLVM folds an offset of zero away as it appends.
    while let Some(at) = elements.windows(2).position(|it| it == ["DW_OP_plus_uconst", "0"]) {
        elements.drain(at..at + 2);
    }
    let is_final = |it: &&str| matches!(*it, "DW_OP_stack_value" | "DW_OP_LLVM_fragment");
    elements.insert(elements.iter().position(is_final).unwrap_or(elements.len()), "DW_OP_deref");
    let kind = Some(pool.node(node).kind).filter(|&it| it == MetadataKind::Expression)?;
    Some(format!("!{kind}({})", elements.join(", ")))
}
