//! Signature help for calls.

use std::ops::Range;

use db::Document;
use ir::{Name, Symbol};
use parser::TokenKind;

use super::{Typed, open_levels};
use crate::names::Scope;
use crate::reference::intrinsic::parameter_names;
use crate::text::on_one_line;

pub struct SignatureHelp {
    pub label: String,
    /// Within `label`, in bytes.
    pub parameters: Vec<Range<usize>>,
    pub active: usize,
    /// Markdown.
    pub description: Option<&'static str>,
}

pub fn signature_help(document: &Document, offset: u32) -> Option<SignatureHelp> {
    let scope = Scope::at(document, offset);
    let typed = Typed::up_to(&scope, offset - scope.start)?;
    let (_, tokens) = typed.instruction().filter(|(opcode, _)| opcode.is_call())?;
    let (callee, level) = open_levels(tokens).into_iter().find_map(|level| {
        let [.., callee, bracket] = tokens[..level.first] else { return None };
        (callee.kind == TokenKind::Global && bracket.kind == TokenKind::LeftParen)
            .then_some((callee, level))
    })?;
    let name = Name::from_spelling(&typed.text(callee)[1..]);
    let (header, item) =
        (document.module().global(name)?, document.definition(Symbol::Global(name))?);
    let signature = header.signature()?;
    let intrinsic = name.intrinsic();
    let names = intrinsic.and_then(|it| parameter_names(it, header.parameter_spans.len()));
    let describe = |(index, span): (usize, &ir::Span)| {
        let written = on_one_line(&document.slice(span.in_file(item.span.start)));
        match &names {
            Some(names) if !written.contains(" %") => format!("{written} %{}", names[index]),
            _ => written,
        }
    };
    let written = header.parameter_spans.iter().enumerate().map(describe);
    let mut label = format!("{} @{name}(", header.result_type());
    let mut parameters = Vec::new();
    for parameter in written.chain(signature.variadic.then(|| "...".to_owned())) {
        label += if parameters.is_empty() { "" } else { ", " };
        parameters.push(label.len()..label.len() + parameter.len());
        label += &parameter;
    }
    let last = if signature.variadic { parameters.len() - 1 } else { usize::MAX };
    let (active, description) =
        (level.commas.len().min(last), intrinsic.map(ir::Intrinsic::description));
    Some(SignatureHelp { label: label + ")", parameters, active, description })
}
