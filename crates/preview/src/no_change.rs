//! Why a pass leaves a function alone without saying so.

use analysis::coroutine::Intrinsic;
use db::Document;
use ir::{AttributeKind, AttributePosition, Function, Module};

use crate::PassRequest;
use crate::changes::global_name;

const MOST_REASONS: usize = 5;
/// The first release that looks for `presplitcoroutine` rather than `"coroutine.presplit"`.
const NEW_COROUTINE_MARK: u32 = 15;

pub(crate) fn reasons(document: &Document, request: &PassRequest<'_>) -> Vec<String> {
    let is_chosen =
        |&item: &_| request.function.is_none() || global_name(document, item) == request.function;
    let reason = |item| {
        let parsed = document.parse(item);
        let function = parsed.function()?;
        let why = match request.opt {
            Some(opt) => llvm_reason(document.module(), function, request.pass, opt.release())?,
            // Where a built-in pass had work, it has declined with a reason of its own.
            None if passes::find(request.pass)?.applies(document, function) => return None,
            None => builtin_reason(function, request.pass)?,
        };
        Some(format!("@{} {why}.", function.header.name))
    };
    document.functions().filter(is_chosen).filter_map(reason).take(MOST_REASONS).collect()
}

const NO_STRATEGY: &str = "has no GC strategy, such as `gc \"statepoint-example\"`";

fn builtin_reason(function: &Function, pass: &str) -> Option<&'static str> {
    match pass {
        "structurize-cfg" => Some("is structured already"),
        "coro-split" if !Intrinsic::Begin.is_mentioned_in(function) => Some("is not a coroutine"),
        "place-safepoints" if function.header.gc.is_none() => Some(NO_STRATEGY),
        "place-safepoints" if !analysis::has_statepoint_strategy(function) => {
            Some("has a GC strategy that does not use statepoints")
        }
        "gvn-load-pre" => Some("has no load that is known to be redundant"),
        _ => None,
    }
}

fn llvm_reason(
    module: &Module,
    function: &Function,
    pipeline: &str,
    release: u32,
) -> Option<&'static str> {
    let runs = |names: &[&str]| {
        toolchain::pass_names(pipeline).any(|pass| names.iter().any(|it| pass.starts_with(it)))
    };
    let attributes =
        || module.attributes_at(&function.header.attributes, AttributePosition::Function);
    let has = |kind| attributes().any(|attribute| attribute.kind == kind);

    if runs(&["coro-split"]) {
        let old_mark = attributes().find_map(|attribute| attribute.text_for("coroutine.presplit"));
        return match old_mark {
            _ if !Intrinsic::Begin.is_mentioned_in(function) => Some("is not a coroutine"),
            _ if has(AttributeKind::PresplitCoroutine) => None,
            Some(_) if release >= NEW_COROUTINE_MARK => Some(
                "is marked \"coroutine.presplit\", which this LLVM ignores: it needs `presplitcoroutine`",
            ),
            Some(_) => None,
            None if release >= NEW_COROUTINE_MARK => {
                Some("lacks `presplitcoroutine`, so coro-split skips it")
            }
            None => Some("lacks \"coroutine.presplit\", so coro-split skips it"),
        };
    }
    if runs(&["place-safepoints", "rewrite-statepoints-for-gc"]) {
        if function.header.gc.is_none() {
            return Some(NO_STRATEGY);
        }
        if !analysis::has_statepoint_strategy(function) {
            return Some("has a GC strategy that LLVM may not use statepoints for");
        }
    }
    has(AttributeKind::OptNone).then_some("is `optnone`, so most passes skip it")
}
