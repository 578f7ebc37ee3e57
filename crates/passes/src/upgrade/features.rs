//! Keywords, fields and forms of globals that later releases spell in another way.

use ir::{Feature, GlobalDefinition, GlobalKind, MetadataKind, Span, Type, TypeKind};
use parser::{Content, TokenKind};

use super::stage::Rewriter;
use super::tokens::Tokens;

pub(super) fn upgrade(item: &mut Rewriter<'_>) {
    for &(feature, span) in &item.parsed.features {
        if item.stage.has_dropped(feature) {
            respell(item, feature, span);
        }
    }
    if let Content::Global(global) = &item.parsed.content
        && item.parsed.errors.is_empty()
    {
        type_alias(item, global);
        complete_constructors(item, global);
    }
}

/// What has no new spelling here is for another stage, or for the check of the result.
fn respell(item: &mut Rewriter<'_>, feature: Feature, span: Span) -> Option<()> {
    let new = match feature {
        Feature::SingleThread => "syncscope(\"singlethread\")".into(),
        Feature::NoDuplicates => "nodeduplicate".into(),
        Feature::Convention("x86_64_win64cc") => "win64cc".into(),
        Feature::DwarfName("DW_CC_LLVM_OpenCLKernel") => "DW_CC_LLVM_DeviceKernel".into(),
        Feature::UncountedParameter => {
            let function = item.function()?;
            let mut parameters = function.parameters.iter();
            function.local(*parameters.find(|&&it| function.definition(it) == span)?).to_string()
        }
        Feature::DependentLibraries => {
            item.remove_statement(item.parsed.span);
            return Some(());
        }
        Feature::Field(kind, name) => return respell_field(item, kind, name, span),
        _ => return None,
    };
    item.replace(span, new);
    Some(())
}

fn respell_field(
    item: &mut Rewriter<'_>,
    kind: MetadataKind,
    name: &'static str,
    span: Span,
) -> Option<()> {
    let label = Span::new(span.start, span.start + name.len() as u32);
    match (kind, name) {
        (_, "variables") => item.replace(label, "retainedNodes"),
        (_, "gnuPubnames") => {
            let is_on = item.text[span].ends_with("true");
            item.replace(span, if is_on { "nameTableKind: GNU" } else { "nameTableKind: Default" });
        }
        (_, "isysroot") if item.stage.has(Feature::Field(kind, "sysroot")) => {
            item.replace(label, "sysroot");
        }
        (MetadataKind::Module | MetadataKind::Namespace, _)
        | (MetadataKind::LocalVariable, "tag") => {
            let before = item.text[..span.start as usize].trim_end();
            let comma = item.token_after(span.end);
            let removed = match before.strip_suffix(',') {
                Some(before) => Span::new(before.len() as u32, span.end),
                None if &item.text[comma] == "," => {
                    Span::new(span.start, item.token_after(comma.end).start)
                }
                None => span,
            };
            item.replace(removed, "");
            if name != "tag" {
                item.note(span, format!("removed {}", Feature::Field(kind, name)));
            }
        }
        _ => return None,
    }
    Some(())
}

/// Before LLVM 3.8, an alias had only the type of its target.
fn type_alias(item: &mut Rewriter<'_>, global: &GlobalDefinition) {
    let header = &global.header;
    if header.kind == GlobalKind::Alias
        && !header.value_type.is_unknown()
        && &item.text[item.token_after(header.type_span.end)] != ","
    {
        let ty = item.stage.upgraded(header.value_type);
        item.insert(header.type_span.start, format!("{ty}, "));
    }
}

/// From LLVM 9 on, an entry of `llvm.global_ctors` must have its third field.
fn complete_constructors(item: &mut Rewriter<'_>, global: &GlobalDefinition) {
    let header = &global.header;
    let entry = item.stage.module().element_type(header.value_type, 0).map(Type::kind);
    if !matches!(header.name.as_str(), "llvm.global_ctors" | "llvm.global_dtors")
        || !matches!(entry, Some(TypeKind::Struct { fields: &[_, _], packed: false }))
    {
        return;
    }
    let data = item.stage.upgraded(item.stage.module().pointer_to(Type::I8, 0));
    let (tokens, mut index) = (Tokens::new(item.text), 0);
    while index < tokens.len() {
        if tokens.kind(index) == TokenKind::LeftBrace
            && let Some(close) = tokens.partner(index)
        {
            let is_value = tokens.kind(index - 1) == TokenKind::RightBrace;
            let value = if is_value { " null" } else { "" };
            item.insert(tokens.end(close - 1), format!(", {data}{value}"));
            index = close;
        }
        index += 1;
    }
}
