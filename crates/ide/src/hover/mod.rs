//! Hovers. This file finds what is under the cursor; the others say what there is to say of it.

mod float;
mod frame;
mod load;
mod local;
mod source;
mod symbol;
mod word;

use std::path::PathBuf;
use std::sync::Arc;

use db::Document;
use ir::{FileSpan, Function, Inst, Module, Span, Symbol, Type, TypeKind, Value};

use crate::markdown::Markdown;
use crate::names::{Mention, Scope, Target};

pub struct Hover {
    pub span: FileSpan,
    pub markdown: String,
}

/// What a hover knows beyond the document.
#[derive(Default)]
pub struct HoverContext {
    /// Where the document is, for debug information that gives only a relative path.
    pub folder: Option<PathBuf>,
    /// What `opt` makes of the coroutines in this version of the document.
    pub frames: Option<Arc<preview::frames::FrameConfirmation>>,
}

/// A place in a function's definition.
#[derive(Clone, Copy)]
pub(crate) struct Site<'a> {
    pub(crate) document: &'a Document,
    pub(crate) module: &'a Module,
    pub(crate) context: &'a HoverContext,
    pub(crate) function: &'a Function,
    /// Makes the function's spans absolute.
    pub(crate) start: u32,
    /// The instruction whose result, opcode or callee is under the cursor.
    pub(crate) inst: Option<Inst>,
    /// The local under the cursor, where it is defined or where it is used.
    pub(crate) value: Option<Value>,
    /// Whether the cursor is on the name in the function's header.
    pub(crate) is_on_name: bool,
}

pub fn hover(document: &Document, offset: u32, context: &HoverContext) -> Option<Hover> {
    let scope = Scope::at(document, offset);
    let offset = offset - scope.start;
    let mention = scope.mention_at(offset);
    let mut general = Markdown::default();
    let span = match mention {
        Some(mention) => {
            describe(&scope, mention, context, &mut general);
            mention.span
        }
        None => word::hover(&scope, offset, context, &mut general)?,
    };
    let site = site(&scope, span, mention, context);
    // The frame comes first, since a C++ function's header and attributes fill the whole hover.
    let mut out = Markdown::default();
    site.iter().for_each(|site| frame::hover(site, &mut out));
    out.append(general);
    site.iter().for_each(|site| load::hover(site, &mut out));
    let markdown = out.finish();
    (!markdown.is_empty()).then(|| Hover { span: span.in_file(scope.start), markdown })
}

fn describe(scope: &Scope<'_>, mention: Mention, context: &HoverContext, out: &mut Markdown) {
    match scope.clone().follow(mention.target) {
        Some((scope, Target::Local(value))) => local::hover(&scope, value, out),
        Some((_, Target::Symbol(symbol))) => {
            if let Symbol::Type(name) = symbol {
                let ty = Type::new(TypeKind::Named(name));
                frame::hover_on_type(scope.document, ty, out);
            }
            symbol::hover(scope.document, symbol, context, out);
        }
        _ => {}
    }
}

fn site<'a>(
    scope: &'a Scope<'_>,
    span: Span,
    mention: Option<Mention>,
    context: &'a HoverContext,
) -> Option<Site<'a>> {
    let function = scope.function()?;
    let inst = function.inst_at(span.start).filter(|&inst| {
        let data = &function[inst];
        span == data.opcode_span
            || data.result.is_some_and(|result| span == function.definition(result))
            || function
                .as_call(inst)
                .is_some_and(|it| it.callee_name().is_some() && span == it.callee().span)
    });
    let value = match mention.map(|mention| mention.target) {
        Some(Target::Local(value)) => Some(value),
        _ => None,
    };
    let is_on_name = span == function.header.name_span;
    let (document, start) = (scope.document, scope.start);
    let module = document.module();
    (inst.is_some() || value.is_some() || is_on_name).then_some(Site {
        document,
        module,
        context,
        function,
        start,
        inst,
        value,
        is_on_name,
    })
}
