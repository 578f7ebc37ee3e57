//! Names that are used and never defined.

use ir::{Function, LocalName, Module, Name, Operand, Span, Symbol, Type, Value, ValueKind};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Diagnostic, Edit, Fix, FunctionContext, ItemContext, Sink, layout, spelling};

rule! {
    /// A value, block, global, type, comdat or metadata node is used and never defined. Each name
    /// is reported once for a function. The fixes correct the spelling, or declare a function with
    /// the type that its call gives it. A call of an intrinsic needs no declaration, since LLVM 19
    /// accepts that.
    ///
    /// ```llvm
    /// define i32 @next(i32 %count) {
    ///   %next = add i32 %cuont, 1
    ///   ret i32 %next
    /// }
    /// ```
    pub(crate) const UNDEFINED_NAME = error("undefined-name");

    /// No `attributes #N` line defines this group. LLVM accepts that, and silently drops the
    /// attributes that it was meant to hold.
    ///
    /// ```llvm
    /// declare void @tick() #4
    /// ```
    pub(crate) const UNDEFINED_ATTRIBUTE_GROUP = warning("undefined-attribute-group");
}

/// A search for a similar name reads every name, so only this many are made for one report.
const MOST_SUGGESTIONS: usize = 20;

pub(crate) fn check_symbols(cx: &ItemContext<'_>, sink: &mut Sink) {
    let mut missing = cx.parsed.references.iter().filter(|it| !cx.module.defines(it.symbol));
    let Some(first) = missing.next() else { return };
    let mut reported: FxHashMap<Symbol, usize> = FxHashMap::default();
    for reference in [first].into_iter().chain(missing) {
        let (symbol, span) = (reference.symbol, reference.span);
        let called_as = cx.parsed.function().and_then(|function| call_type(function, span));
        if called_as.is_some() && matches!(symbol, Symbol::Global(name) if name.is_intrinsic()) {
            continue;
        }
        if let Some(&index) = reported.get(&symbol) {
            sink.0[index].related(span, "also used here");
            continue;
        }
        reported.insert(symbol, sink.0.len());
        if let Symbol::AttributeGroup(_) = symbol {
            let message = format!("`{symbol}` is not defined, so LLVM drops it");
            sink.report(UNDEFINED_ATTRIBUTE_GROUP, span, message);
            continue;
        }
        let diagnostic = sink.report(UNDEFINED_NAME, span, format!("`{symbol}` is not defined"));
        diagnostic.missing_symbol = Some(symbol);
        if let (Symbol::Global(name), Some(ty)) = (symbol, called_as) {
            diagnostic.fixes.extend(declare(cx, name, ty));
        }
    }
}

/// Keeps the first report of each undefined attribute group, as tests use one on every function.
pub(crate) fn merge_attribute_groups(all: &mut Vec<Diagnostic>) {
    let mut reported = rustc_hash::FxHashSet::default();
    all.retain(|it| {
        it.code != UNDEFINED_ATTRIBUTE_GROUP.code || reported.insert(it.message.clone())
    });
}

#[test]
fn an_attribute_group_is_reported_once() {
    crate::fixture::check(
        r"
declare void @a() #0
;                 ^^ warning: `#0` is not defined, so LLVM drops it
declare void @b() #0
declare void @c() #1
;                 ^^ warning: `#1` is not defined, so LLVM drops it",
    );
}

/// The function type of the call whose callee is written at `span`.
fn call_type(function: &Function, span: Span) -> Option<Type> {
    let call = function.inst_at(span.start).filter(|&inst| function[inst].opcode.is_call())?;
    (function.operands(call)[0].span == span).then_some(function[call].subject_type)
}

fn declare(cx: &ItemContext<'_>, name: Name, ty: Type) -> Option<Fix> {
    let declaration = ty.signature()?.declaration(name);
    let is_closed = cx.text[cx.parsed.span].ends_with('}');

    let (end, newline) =
        (layout::with_comment(cx.text, cx.parsed.span).end, parser::line_ending(cx.text));
    let edit = Edit::new(Span::empty(end), [newline, newline, &declaration].concat());
    (is_closed && name.number().is_none())
        .then(|| Fix::exact(format!("Add `{declaration}`"), vec![edit]))
}

/// Adds what takes the whole module to know. `all` is in the order of the text.
pub(crate) fn suggest_symbols(module: &Module, all: &mut [Diagnostic]) {
    let mut seen = FxHashSet::default();
    let missing = all.iter_mut().filter_map(|it| Some((it.missing_symbol?, it)));
    for (count, (symbol, diagnostic)) in missing.enumerate() {
        let similar = match symbol {
            _ if count >= MOST_SUGGESTIONS => None,
            Symbol::Global(name) => {
                let names = module.globals().map(|global| global.name.as_str());
                spelling::nearest(name.as_str(), names).map(|it| Symbol::Global(Name::new(it)))
            }
            Symbol::Type(name) => {
                let names = module.type_names().map(Name::as_str);
                spelling::nearest(name.as_str(), names).map(|it| Symbol::Type(Name::new(it)))
            }
            _ => None,
        };
        // One declaration is enough, and none is certain where the name may be a slip.
        if !seen.insert(symbol) || similar.is_some() || count >= MOST_SUGGESTIONS {
            diagnostic.fixes.iter_mut().for_each(|fix| fix.is_exact = false);
        }
        if let Some(similar) = similar {
            suggest(diagnostic, &similar.to_string());
        }
    }
}

pub(crate) fn check_locals(cx: &FunctionContext<'_>, sink: &mut Sink) {
    let function = cx.function;
    let is_undefined = |value| matches!(function.kind(value), ValueKind::Undefined);
    if !function.values().any(is_undefined) {
        return;
    }
    let mut reported: FxHashMap<Value, (usize, Operand)> = FxHashMap::default();
    // A broken statement may have been misread, and a broken header may have lost parameters.
    let is_header_lost = function.header.value_type.is_unknown();
    let sound = function.insts().filter(|&inst| function[inst].opcode != ir::Opcode::Invalid);
    for operand in sound.flat_map(|inst| function.operands(inst)) {
        let is_numbered = function.number(operand.value).is_some();
        if !is_undefined(operand.value) || (is_numbered && is_header_lost) {
            continue;
        }
        if let Some(&(index, _)) = reported.get(&operand.value) {
            sink.0[index].related(operand.span, "also used here");
        } else if !is_in_broken_definition(cx, operand.value) {
            reported.insert(operand.value, (sink.0.len(), *operand));
            let name = function.local(operand.value);
            let what = if operand.ty == Type::LABEL { "the block " } else { "" };
            sink.report(UNDEFINED_NAME, operand.span, format!("{what}`{name}` is not defined"));
        }
    }
    let mut reported: Vec<_> = reported.into_values().collect();
    reported.sort_by_key(|&(index, _)| index);
    for (index, operand) in reported.into_iter().take(MOST_SUGGESTIONS) {
        if let Some(similar) = similar_local(function, operand) {
            suggest(&mut sink.0[index], &format!("%{}", LocalName::Text(similar)));
        }
    }
}

/// Whether a statement such as `%x add i32 1, 2` or a label without its colon was meant to define it.
fn is_in_broken_definition(cx: &FunctionContext<'_>, local: Value) -> bool {
    let name = cx.function.local(local).to_string();
    let errors = cx.item.parsed.errors.iter().take(MOST_SUGGESTIONS);
    errors.filter(|error| error.kind == parser::ErrorKind::Syntax).any(|error| {
        let before = &cx.item.text[..error.span.start as usize];
        let line = &cx.item.text[before.rfind('\n').map_or(0, |at| at + 1)..];
        parser::tokens(line).next().is_some_and(|first| {
            let word = &line[first.span];
            word == name || word == &name[1..]
        })
    })
}

fn similar_local(function: &Function, operand: Operand) -> Option<&str> {
    let text = |value| function.text_name(value);
    let suits = |&value: &Value| {
        !matches!(function.kind(value), ValueKind::Undefined)
            && function.type_of(value).matches(operand.ty)
            && function.as_inst(value).is_none_or(|inst| {
                function[inst].opcode == ir::Opcode::Phi
                    || !function[inst].span.touches(operand.span.start)
            })
    };
    spelling::nearest(text(operand.value)?, function.values().filter(suits).filter_map(text))
}

/// The related places of `diagnostic` are the other uses.
fn suggest<S: Copy + Ord + Into<std::ops::Range<usize>>>(
    diagnostic: &mut Diagnostic<S>,
    name: &str,
) {
    diagnostic.message += &format!("; did you mean `{name}`?");
    let uses = diagnostic.related.iter().map(|related| related.span).chain([diagnostic.span]);
    let edits = uses.map(|span| Edit::new(span, name)).collect();
    diagnostic.fixes.insert(0, Fix::guess(format!("Change to `{name}`"), edits));
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::{check, check_fix};

    #[test]
    fn a_name_is_reported_once_for_a_function() {
        check(
            r"
define i32 @f(i32 %count) #3 {
;                         ^^ warning: `#3` is not defined, so LLVM drops it
  %a = add i32 %cuont, %cuont, !dbg !9
  ;            ^^^^^^ error: `%cuont` is not defined; did you mean `%count`?
  ;                                 ^^ error: `!9` is not defined
  %b = alloca %pair
  ;           ^^^^^ error: `%pair` is not defined
  call void @llvm.trap()
  br label %away
  ;        ^^^^^ error: the block `%away` is not defined
}",
        );
    }

    #[test]
    fn a_broken_definition_still_defines_its_name() {
        check(
            r"
define i32 @f() {
  %a add i32 1, 2
  ;^ error: expected an instruction, found `%a`
  ret i32 %a
}",
        );
    }

    #[test]
    fn fixes_correct_or_declare() {
        check_fix(
            r#"
declare void @flush()
define void @f(ptr %format) {
  call void @flsuh()
  call i32 (ptr, ...) @printf(ptr %format, i32 1)
  ret void
} ; end"#,
            expect![[r#"
                Change to `@flush` (a guess)
                |  call void @flush()
                Add `declare void @flsuh()` (a guess)
                |
                |declare void @flsuh()
                Add `declare i32 @printf(ptr, ...)`
                |
                |declare i32 @printf(ptr, ...)
            "#]],
        );
    }
}
