//! Why a pass leaves a function alone without saying so.

use analysis::coroutine::may_be_coroutine;
use db::Document;
use ir::{AttributeKind, AttributePosition, Function, Module, Name};

use crate::changes::global_name;
use crate::{NoChange, Note, PassRequest, Preview};

const MOST_REASONS: usize = 5;
/// The first release that looks for `presplitcoroutine` rather than `"coroutine.presplit"`.
const NEW_COROUTINE_MARK: u32 = 15;

pub(crate) fn notes(
    document: &Document,
    request: &PassRequest<'_>,
    preview: &Preview,
) -> Vec<Note> {
    let did_nothing = preview.edits.is_empty() && preview.findings.is_empty();
    let note = |item| {
        let name = global_name(document, item)
            .filter(|&it| request.function.is_none_or(|chosen| chosen == it))?;
        let specific = || {
            let parsed = did_nothing.then(|| document.parse(item))?;
            let function = parsed.function()?;
            match request.opt {
                Some(opt) => llvm_reason(document.module(), function, request.pass, opt.release()),
                // Where a built-in pass had work, it has declined with a reason of its own.
                None if passes::find(request.pass)?.applies(document, function) => None,
                None => builtin_reason(function, request.pass),
            }
        };
        let is_skipped = || {
            let heeds_optnone =
                request.opt.is_some() && !request.ignore_optnone && preview.has_result();
            heeds_optnone
                && is_optnone(document.module(), name)
                && !preview.changed_functions.contains(&name)
        };
        let reason = specific().or_else(|| is_skipped().then_some(NoChange::Optnone))?;
        Some(Note::Unchanged { function: name, reason })
    };
    document.functions().filter_map(note).take(MOST_REASONS).collect()
}

pub(crate) fn is_optnone(module: &Module, function: Name) -> bool {
    module.global(function).is_some_and(|global| {
        let mut attributes = module.attributes_at(&global.attributes, AttributePosition::Function);
        attributes.any(|attribute| attribute.kind == AttributeKind::OptNone)
    })
}

fn builtin_reason(function: &Function, pass: &str) -> Option<NoChange> {
    match pass {
        "structurize-cfg" => Some(NoChange::AlreadyStructured),
        "coro-split" if !may_be_coroutine(function) => Some(NoChange::NotACoroutine),
        "place-safepoints" => gc_reason(function),
        "gvn-load-pre" => Some(NoChange::NoRedundantLoad),
        _ => None,
    }
}

fn llvm_reason(
    module: &Module,
    function: &Function,
    pipeline: &str,
    release: u32,
) -> Option<NoChange> {
    let runs = |names: &[&str]| {
        toolchain::pass_names(pipeline).any(|pass| names.iter().any(|it| pass.starts_with(it)))
    };
    if runs(&["coro-split"]) {
        let attributes =
            || module.attributes_at(&function.header.attributes, AttributePosition::Function);
        let has_old_mark = attributes().any(|it| it.text_for("coroutine.presplit").is_some());
        return match (has_old_mark, release >= NEW_COROUTINE_MARK) {
            _ if !may_be_coroutine(function) => Some(NoChange::NotACoroutine),
            _ if attributes().any(|it| it.kind == AttributeKind::PresplitCoroutine) => None,
            (true, true) => Some(NoChange::OldPresplitMark),
            (true, false) => None,
            (false, true) => Some(NoChange::NoPresplitMark("`presplitcoroutine`")),
            (false, false) => Some(NoChange::NoPresplitMark("\"coroutine.presplit\"")),
        };
    }
    gc_reason(function).filter(|_| runs(&["place-safepoints", "rewrite-statepoints-for-gc"]))
}

fn gc_reason(function: &Function) -> Option<NoChange> {
    match function.header.gc {
        None => Some(NoChange::NoGcStrategy),
        Some(_) => {
            (!analysis::has_statepoint_strategy(function)).then_some(NoChange::NoStatepointStrategy)
        }
    }
}
