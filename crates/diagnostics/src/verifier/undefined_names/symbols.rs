//! Undefined globals, types, comdats, metadata and attribute groups.

use db::Document;
use edit::text::statements;
use ir::{CallingConvention, Function, Inst, Module, Name, Span, Symbol, Type};
use parser::TokenKind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{UNDEFINED_ATTRIBUTE_GROUP, UNDEFINED_NAME, suggest};
use crate::verifier::grammar::SYNTAX;
use crate::{Diagnostic, Edit, Fix, ItemContext, Sink, spelling};

/// A search for a similar name reads every name of the module, so all searches together read no
/// more than this many. The first few are always made.
const MOST_COMPARISONS: usize = 1 << 20;
const FEWEST_SEARCHES: usize = 20;

/// A name that the module lacks. What takes the whole module to know is left to [`complete`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct MissingSymbol {
    symbol: Symbol,
    /// The function type of its first use, if that is a call.
    called_as: Option<Type>,
}

#[inline]
pub(crate) fn check_symbols(cx: &ItemContext<'_>, sink: &mut Sink) {
    if !cx.parsed.references.iter().all(|it| cx.module.defines(it.symbol)) {
        report_missing(cx, sink);
    }
}

#[cold]
fn report_missing(cx: &ItemContext<'_>, sink: &mut Sink) {
    let mut reported: FxHashMap<Symbol, usize> = FxHashMap::default();
    for reference in cx.parsed.references.iter().filter(|it| !cx.module.defines(it.symbol)) {
        let (symbol, span) = (reference.symbol, reference.span);
        let call = cx.parsed.function().and_then(|it| Some((it, call_of(it, span)?)));
        if call.is_some() && matches!(symbol, Symbol::Global(name) if name.is_intrinsic()) {
            continue;
        }
        let called_as = call.map(|(function, call)| function[call].subject_type);
        if let Some(&index) = reported.get(&symbol) {
            let diagnostic = sink.0[index].related(span, "also used here");
            if called_as.is_some()
                && diagnostic.missing_symbol.and_then(|it| it.called_as) != called_as
            {
                diagnostic.fixes.iter_mut().for_each(|fix| fix.is_exact = false);
            }
            continue;
        }
        reported.insert(symbol, sink.0.len());
        if let Symbol::AttributeGroup(_) = symbol {
            let message = format!("`{symbol}` is not defined, so LLVM drops it");
            sink.report(UNDEFINED_ATTRIBUTE_GROUP, span, message);
            continue;
        }
        let diagnostic = sink.report(UNDEFINED_NAME, span, format!("`{symbol}` is not defined"));
        diagnostic.missing_symbol = Some(MissingSymbol { symbol, called_as });
        if let (Symbol::Global(name), Some((function, call))) = (symbol, call) {
            diagnostic.fixes.extend(declare(cx, name, function, call));
        }
    }
}

/// The call whose callee is written at `span`.
fn call_of(function: &Function, span: Span) -> Option<Inst> {
    let call = function.inst_at(span.start)?;
    (function.as_call(call)?.callee().span == span).then_some(call)
}

fn declare(cx: &ItemContext<'_>, name: Name, function: &Function, call: Inst) -> Option<Fix> {
    let (data, callee) = (&function[call], function.as_call(call)?.callee());
    let signature = data.subject_type.signature()?;
    // Only intrinsics take or give these.
    let is_special =
        |ty: &Type| [Type::METADATA, Type::TOKEN, Type::LABEL, Type::X86_AMX].contains(ty);
    let mut types = signature.parameters.iter().chain([&signature.result]);
    let is_closed = cx.text[cx.parsed.span].ends_with('}');
    if !is_closed || name.number().is_some() || types.any(is_special) {
        return None;
    }
    let mut declaration = signature.declaration(name);
    if data.convention != CallingConvention::C {
        declaration.insert_str("declare ".len(), &format!("{} ", data.convention));
    }
    let space =
        callee.ty.address_space().filter(|&it| it != cx.module.data_layout().program_address_space);
    declaration.extend(space.map(|space| format!(" addrspace({space})")));
    let (end, newline) =
        (statements::with_comments(cx.text, cx.parsed.span).end, parser::line_ending(cx.text));
    let edit = Edit::new(Span::empty(end), [newline, newline, &declaration].concat());
    let is_well_typed = cx.parsed.errors.is_empty() && names_only_defined_types(cx, data.span);
    Some(Fix::exact(format!("Add `{declaration}`"), vec![edit]).exact_if(is_well_typed))
}

fn names_only_defined_types(cx: &ItemContext<'_>, statement: Span) -> bool {
    let references = &cx.parsed.references;
    let inside =
        references[references.partition_point(|it| it.span.start < statement.start)..].iter();
    inside
        .take_while(|it| it.span.start < statement.end)
        .all(|it| !matches!(it.symbol, Symbol::Type(_)) || cx.module.defines(it.symbol))
}

/// Adds suggestions, and takes back declarations that the rest of the module speaks against. `all`
/// is in the order of the text.
pub(crate) fn complete(document: &Document, all: &mut [Diagnostic]) {
    let mut call_types: FxHashMap<Symbol, FxHashSet<Type>> = FxHashMap::default();
    for missing in all.iter().filter_map(|it| it.missing_symbol) {
        call_types.entry(missing.symbol).or_default().extend(missing.called_as);
    }
    if call_types.is_empty() {
        return;
    }
    let module = document.module();
    let in_broken_headers = names_in_broken_headers(document, all);
    let names = module.globals().count() + module.type_names().count();
    let most_searches = (MOST_COMPARISONS / names.max(1)).max(FEWEST_SEARCHES);
    let mut searched: FxHashMap<Symbol, Option<Symbol>> = FxHashMap::default();
    for diagnostic in all {
        let Some(missing @ MissingSymbol { symbol, .. }) = diagnostic.missing_symbol else {
            continue;
        };
        if in_broken_headers.contains(&symbol) {
            diagnostic.message += "; a statement with a syntax error seems meant to define it";
            diagnostic.fixes.clear();
            continue;
        }
        let is_first = !searched.contains_key(&symbol) && searched.len() < most_searches;
        if is_first {
            searched.insert(symbol, similar_symbol(module, missing));
        }
        let similar = searched.get(&symbol).copied().flatten();
        // One declaration is enough, and none is certain where the name may be a typo.
        if !is_first || similar.is_some() || call_types[&symbol].len() > 1 {
            diagnostic.fixes.iter_mut().for_each(|fix| fix.is_exact = false);
        }
        if let Some(similar) = similar {
            suggest(diagnostic, &similar.to_string());
        }
    }
}

fn similar_symbol(module: &Module, missing: MissingSymbol) -> Option<Symbol> {
    match missing.symbol {
        Symbol::Global(name) => {
            let fits = |global: &&ir::Global| {
                missing.called_as.is_none_or(|ty| global.value_type.matches(ty))
            };
            let names = module.globals().filter(fits).map(|global| global.name.as_str());
            spelling::nearest(name.as_str(), names).map(|it| Symbol::Global(Name::new(it)))
        }
        Symbol::Type(name) => {
            let names = module.type_names().map(Name::as_str);
            spelling::nearest(name.as_str(), names).map(|it| Symbol::Type(Name::new(it)))
        }
        Symbol::Comdat(_)
        | Symbol::AttributeGroup(_)
        | Symbol::Metadata(_)
        | Symbol::NamedMetadata(_)
        | Symbol::Summary(_) => None,
    }
}

/// The globals that items with a syntax error seem to define: the first of a line, where `(` or `=`
/// follows it and no call comes before it.
fn names_in_broken_headers(document: &Document, all: &[Diagnostic]) -> FxHashSet<Symbol> {
    let errors = all.iter().filter(|it| it.code == SYNTAX.code);
    let mut items: Vec<_> = errors.map(|error| document.item_at(error.span.start).span).collect();
    items.dedup();
    let defined_by = |line: &str| {
        let is_call = |word: &str| matches!(word, "call" | "invoke" | "callbr");
        let tokens = parser::tokens(line).take_while(|token| !is_call(&line[token.span]));
        let mut tokens = tokens.filter(|token| token.kind != TokenKind::Comment);
        let name = tokens.find_map(|token| line[token.span].strip_prefix('@'))?;
        matches!(&line[tokens.next()?.span], "(" | "=")
            .then(|| Symbol::Global(Name::from_spelling(name)))
    };
    let names = items
        .into_iter()
        .map(|item| Vec::from_iter(document.slice(item).lines().filter_map(defined_by)));
    names.flatten().collect()
}

/// Keeps the first report of each undefined attribute group, as tests use one on every function.
pub(crate) fn merge_attribute_groups(all: &mut Vec<Diagnostic>) {
    let mut reported = FxHashSet::default();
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
