//! Calls of `llvm.dbg.*` become debug records.
//!
//! ```llvm
//! call void @llvm.dbg.value(metadata i32 %x, metadata !5, metadata !DIExpression()), !dbg !7
//! #dbg_value(i32 %x, !5, !DIExpression(), !7)
//! ```
//!
//! LLVM refuses a module that has both, so if one call must stay, all do.

use ir::{
    AttachmentKind, Call, DebugRecordKind, Feature, Function, Metadata, MetadataKind, Name, Opcode,
    Pool, Span, Symbol, Value, ValueKind,
};

use super::stage::{Changes, Rewriter, Stage};

pub(super) fn upgrade(stage: Stage<'_>) -> Changes {
    if !stage.has(Feature::DebugRecords) {
        return Changes::default();
    }
    let changes = stage.map(stage.document.items_containing("llvm.dbg."), |item| {
        if let Some(function) = item.function()
            && !function.header.is_definition
            && record_for(function.header.name).is_some()
        {
            item.remove_statement(item.parsed.span);
        }
        for reference in &item.parsed.references {
            let Symbol::Global(name) = reference.symbol else { continue };
            let Some(kind) = record_for(name) else { continue };
            if item.text.starts_with("uselistorder") {
                item.remove_statement(item.parsed.span);
                break;
            }
            let call = item.call_of(reference.span).ok_or("this is no plain call");
            if let Err(why) =
                call.and_then(|(function, call)| to_record(item, function, call, kind))
            {
                let message = format!("{why}, so no debug intrinsic became a record");
                return Some(Err(item.note_at(reference.span, message)));
            }
        }
        Some(Ok(item.take_changes()))
    });
    let all: Result<Changes, _> = changes.into_iter().collect();
    all.unwrap_or_else(|note| Changes { edits: Vec::new(), notes: vec![note] })
}

pub(super) fn record_for(name: Name) -> Option<DebugRecordKind> {
    name.intrinsic()?.debug_record()
}

fn to_record(
    item: &mut Rewriter<'_>,
    function: &Function,
    call: Call<'_>,
    kind: DebugRecordKind,
) -> Result<(), &'static str> {
    let (data, arguments) = (&function[call.inst], call.arguments());
    let form = &call.intrinsic().expect("its callee has a record").forms()[0];
    let is_well_formed = |(argument, parameter): (&ir::Operand, &ir::Parameter)| {
        matches!(parameter.name, "value" | "address")
            || matches!(
                function.kind(argument.value),
                ValueKind::Metadata(Metadata::Reference(_) | Metadata::Inline(_))
            )
    };
    if data.opcode != Opcode::Call
        || call.signature().and_then(|it| form.overloads(item.stage.module(), it)).is_none()
        || !arguments.iter().zip(&form.parameters).all(is_well_formed)
    {
        return Err("this call does not have the operands of a record");
    }
    let mut attachments = function.attachments(call.inst).iter();
    let location = attachments.find(|it| it.known_kind() == Some(AttachmentKind::Dbg));
    let location = location.ok_or("this call has no `!dbg`")?.span;
    let node = item.token_after(item.token_after(location.start).end).start;

    for (index, argument) in arguments.iter().enumerate() {
        let after_keyword = item.token_after(item.token_after(argument.start).end).start;
        match index {
            0 => item.replace(Span::new(data.span.start, after_keyword), format!("{kind}(")),
            _ => item.replace(Span::new(argument.start, after_keyword), ""),
        }
    }
    // A call took any node for a value that is gone. LLVM drops all debug info if a record has one
    // that is not empty.
    let gone = ["value", "address"].into_iter().filter_map(|name| call.named_argument(name));
    for argument in gone.filter(|it| is_full_tuple(item, function, it.value)).collect::<Vec<_>>() {
        item.replace(argument.span, "!{}");
    }
    item.replace(Span::new(arguments[arguments.len() - 1].span.end, node), ", ");
    item.replace(Span::new(location.end, data.span.end), ")");
    Ok(())
}

fn is_full_tuple(item: &Rewriter<'_>, function: &Function, value: Value) -> bool {
    let is_full = |(pool, node): (&Pool, _)| {
        pool.node(node).kind == MetadataKind::Tuple && !pool.fields(node).is_empty()
    };
    match *function.kind(value) {
        ValueKind::Metadata(Metadata::Inline(node)) => is_full((function, node)),
        ValueKind::Metadata(Metadata::Reference(id)) => {
            let definition = item.stage.document.parse_definition(Symbol::Metadata(id));
            definition.is_some_and(|it| it.node().is_some_and(is_full))
        }
        _ => false,
    }
}
