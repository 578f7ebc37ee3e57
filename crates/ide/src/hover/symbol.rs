//! Hovers on the names that the whole module shares.

use db::Document;
use ir::{Module, Name, Symbol, Type, TypeKind};
use parser::TokenKind;
use preview::plural::bytes;

use super::{HoverContext, source};
use crate::demangle::demangle;
use crate::heading::heading;
use crate::markdown::{Markdown, code};
use crate::text::shorten;

const MAX_FIELDS: usize = 128;
const MAX_OPERANDS: usize = 8;

pub(super) fn hover(
    document: &Document,
    symbol: Symbol,
    context: &HoverContext,
    out: &mut Markdown,
) {
    let definition = document.definition(symbol).map(|item| heading(document, item));
    if let Some(definition) = &definition {
        let shows_operands = !matches!(symbol, Symbol::Metadata(_)) || definition.contains("!{");
        let operands = referred_to(definition, symbol).filter(|_| shows_operands);
        let items = operands.filter_map(|operand| document.definition(operand)).take(MAX_OPERANDS);
        let lines = items.map(|item| shorten(&heading(document, item), 300));
        out.code_block(lines.fold(definition.clone(), |block, line| block + "\n" + &line));
    }
    match symbol {
        Symbol::Global(name) => {
            demangled(name, out);
            if let Some(intrinsic) = name.intrinsic() {
                out.paragraph(intrinsic.description());
            }
            if let Some(node) = definition.as_deref().and_then(debug_attachment) {
                source::links(document, node, context, out);
            }
        }
        Symbol::Comdat(name) => demangled(name, out),
        Symbol::Type(name) => layout(document.module(), name, out),
        Symbol::Metadata(node) => source::links(document, node, context, out),
        _ => {}
    }
}

/// What a definition is unreadable without: a global's attribute groups, or a tuple's nodes.
fn referred_to(definition: &str, symbol: Symbol) -> impl Iterator<Item = Symbol> {
    let mut seen = vec![symbol];
    parser::tokens(definition).filter_map(move |token| {
        let number = || definition[token.span][1..].parse().ok();
        let operand = match (token.kind, symbol) {
            (TokenKind::AttributeGroup, _) => Symbol::AttributeGroup(number()?),
            (TokenKind::MetadataId, Symbol::Metadata(_) | Symbol::NamedMetadata(_)) => {
                Symbol::Metadata(number()?)
            }
            _ => return None,
        };
        (!seen.contains(&operand)).then(|| *seen.push_mut(operand))
    })
}

fn debug_attachment(definition: &str) -> Option<u32> {
    let mut words = parser::tokens(definition).map(|token| &definition[token.span]);
    words.find(|&word| word == "!dbg")?;
    words.next()?.strip_prefix('!')?.parse().ok()
}

fn demangled(name: Name, out: &mut Markdown) {
    if let Some(source_name) = demangle(name) {
        out.paragraph(&code(source_name));
    }
}

fn layout(module: &Module, name: Name, out: &mut Markdown) {
    let ty = Type::new(TypeKind::Named(name));
    if module.layout(ty) == Err(ir::NoLayout::UnknownTarget) {
        let triple = code(module.triple());
        return out.paragraph(&format!(
            "Its size is not known: there is no `target datalayout`, and {triple} is no target of LLVM."
        ));
    }
    let Some(layout) = module.layout(ty).ok().filter(|layout| !layout.scalable) else { return };
    let size = format!("{}, aligned to {}", bytes(layout.size), layout.align);
    let (TypeKind::Struct { fields, .. }, Some(offsets)) =
        (module.resolve(ty).kind(), module.field_offsets(ty))
    else {
        return out.paragraph(&size);
    };
    let sizes: Vec<u64> = fields.iter().map(|&field| module.size_of(field).unwrap_or(0)).collect();
    match sizes.iter().fold(layout.size, |left, &size| left.saturating_sub(size)) {
        0 => out.paragraph(&size),
        padding => out.paragraph(&format!("{size}, with {} of padding", bytes(padding))),
    }
    let row = |index: usize| {
        let ty = code(shorten(&fields[index].to_string(), 80));
        [index.to_string(), offsets[index].to_string(), sizes[index].to_string(), ty]
    };
    if !fields.is_empty() {
        out.table(
            [">Index", ">Offset", ">Size", "Type"],
            (0..fields.len().min(MAX_FIELDS)).map(row),
        );
    }
    if fields.len() > MAX_FIELDS {
        out.paragraph(&format!("And {} more fields.", fields.len() - MAX_FIELDS));
    }
}
