//! Why LLVM leaves a function alone without saying so.

use db::Document;
use ir::{AttributeKind, AttributePosition, Function, Module};

use super::PassRequest;
use super::changes::global_name;

const MOST_REASONS: usize = 5;
/// The first release that looks for `presplitcoroutine` rather than `"coroutine.presplit"`.
const NEW_COROUTINE_MARK: u32 = 15;

/// Built-in passes give their own reasons.
pub(super) fn reasons(document: &Document, request: &PassRequest<'_>) -> Vec<String> {
    let Some(opt) = request.opt else { return Vec::new() };
    let is_chosen =
        |&item: &_| request.function.is_none() || global_name(document, item) == request.function;
    let reason = |item| {
        let parsed = document.parse(item);
        let function = parsed.function()?;
        let why = reason(document.module(), function, request.pass, opt.release())?;
        Some(format!("@{} {why}.", function.header.name))
    };
    document.functions().filter(is_chosen).filter_map(reason).take(MOST_REASONS).collect()
}

fn reason(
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
        let is_coroutine =
            function.mentioned_globals().any(|name| name.as_str().starts_with("llvm.coro.begin"));
        return match old_mark {
            _ if !is_coroutine => Some("is not a coroutine"),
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
        match function.header.gc.map(|strategy| strategy.as_str()) {
            None => return Some("has no GC strategy, such as `gc \"statepoint-example\"`"),
            Some("statepoint-example" | "coreclr") => {}
            Some(_) => return Some("has a GC strategy that LLVM may not use statepoints for"),
        }
    }
    has(AttributeKind::OptNone).then_some("is `optnone`, so most passes skip it")
}
