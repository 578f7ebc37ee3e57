//! What each item becomes in the extracted module.

use db::{Document, Item, ParsedItem};
use edit::Edit;
use edit::text::{headers, splice, statements};
use ir::{
    Attachment, AttachmentMeaning, CallingConvention, Declaration, Global, GlobalKind,
    LibraryClass, Linkage, Module, Pool, Span, Symbol,
};
use parser::{Content, TokenKind};
use rustc_hash::FxHashSet;

use super::{DebugInfo, metadata};

/// Each holds more of the item than the one before.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Form {
    Declared,
    Whole,
    /// An internal variable that code left behind can reach. It becomes external.
    Shared,
    /// The function that was asked for.
    Extracted,
}

impl Form {
    /// The least that serves a mention of the item.
    pub(super) fn needed(document: &Document, item: Item) -> Self {
        let Declaration::Global(global) = document.declaration(item) else { return Self::Whole };
        let is_whole = match global.kind {
            GlobalKind::Variable => true,
            // LLVM would take its declaration for the library's function.
            GlobalKind::Function => {
                global.linkage.is_local() && LibraryClass::of(global.name.as_str()).is_some()
            }
            // A declaration would be another object than the variable.
            GlobalKind::Alias => {
                aliasees(document, global).iter().all(|it| it.kind == GlobalKind::Variable)
            }
            GlobalKind::IFunc => false,
        };
        if is_whole || !global.is_definition { Self::Whole } else { Self::Declared }
    }
}

/// The globals that an alias leads to, through any other aliases.
fn aliasees<'a>(document: &'a Document, alias: &Global) -> Vec<&'a Global> {
    let (mut found, mut pending) = (Vec::new(), vec![alias.name]);
    let mut seen = FxHashSet::from_iter([alias.name]);
    while let Some(name) = pending.pop() {
        let Some(parsed) = document.parse_definition(Symbol::Global(name)) else { continue };
        for reference in &parsed.references {
            let Symbol::Global(name) = reference.symbol else { continue };
            match document.module().global(name).filter(|_| seen.insert(name)) {
                Some(global) if global.kind == GlobalKind::Alias => pending.push(name),
                other => found.extend(other),
            }
        }
    }
    found
}

/// From the item's first token to its last.
pub(super) fn code(document: &Document, item: Item, form: Form, debug_info: DebugInfo) -> String {
    if let (Form::Declared, Declaration::Global(global)) = (form, document.declaration(item)) {
        return match global.kind {
            GlobalKind::Function => headers::declaration(&document.slice(item.span), global),
            GlobalKind::Variable | GlobalKind::Alias | GlobalKind::IFunc => {
                declaration_of_alias(document, global)
            }
        };
    }
    let parsed = &*document.parse(item);
    let mut edits = metadata::pruned(document.module(), parsed, debug_info);
    if let Some(function) = parsed.function() {
        // They count uses, some of which are gone.
        edits.extend(
            function.use_list_orders.iter().map(|&it| statements::remove(&parsed.text, it)),
        );
        if form == Form::Extracted {
            edits.extend(kept_alive(&parsed.text, &function.header));
        }
    }
    if let (Form::Shared, Content::Global(variable)) = (form, &parsed.content) {
        let keyword = headers::linkage(&parsed.text, &variable.header);
        edits.extend(keyword.map(|it| Edit::new(with_space_before(&parsed.text, it), "")));
    }
    if debug_info == DebugInfo::Strip {
        edits.extend(without_debug_info(document.module(), parsed));
    }
    edited(parsed, edits)
}

/// The item's code after `edits`.
pub(super) fn edited(parsed: &ParsedItem, edits: Vec<Edit>) -> String {
    let text = without_use_list_orders(&parsed.text[..parsed.span.end as usize]);
    let start = text.len().min(parsed.span.start as usize);
    Edit::apply(text, &splice::safe(text, edits)).split_off(start)
}

/// Those of the module declare nothing, so they end the item that they follow.
fn without_use_list_orders(text: &str) -> &str {
    if !text.contains("uselistorder") {
        return text;
    }
    let (mut depth, mut end) = (0, 0);
    for token in parser::tokens(text) {
        match token.kind {
            TokenKind::Comment => continue,
            TokenKind::LeftBrace => depth += 1,
            TokenKind::RightBrace => depth -= 1,
            TokenKind::Word if depth == 0 && text[token.span].starts_with("uselistorder") => break,
            _ => {}
        }
        end = token.span.end;
    }
    &text[..end as usize]
}

/// An alias would need the whole of its target.
fn declaration_of_alias(document: &Document, alias: &Global) -> String {
    let module = document.module();
    let implied = alias.signature().map_or(0, |_| module.data_layout().program_address_space);
    let space = match alias.address_space {
        space if space == implied => String::new(),
        space => format!(" addrspace({space})"),
    };
    let thread = if alias.is_thread_local { " thread_local" } else { "" };
    match alias.signature() {
        Some(signature) => {
            let aliasees = aliasees(document, alias);
            let convention = aliasees
                .first()
                .map(|it| it.convention)
                .filter(|&it| alias.kind == GlobalKind::Alias && it != CallingConvention::C);
            let start = convention.map_or("declare".into(), |it| format!("declare {it}"));
            signature.declaration(alias.name).replacen("declare", &start, 1) + &space
        }
        None => format!("@{} = external{thread}{space} global {}", alias.name, alias.value_type),
    }
}

/// With no caller left, a pipeline would delete a function of some linkages.
fn kept_alive(text: &str, function: &Global) -> Vec<Edit> {
    let Some(keyword) = headers::linkage(text, function) else { return Vec::new() };
    match function.linkage {
        Linkage::LinkOnce => vec![Edit::new(keyword, Linkage::Weak.keyword())],
        Linkage::LinkOnceOdr => vec![Edit::new(keyword, Linkage::WeakOdr.keyword())],
        Linkage::Private | Linkage::Internal | Linkage::AvailableExternally => {
            // A function that is defined here cannot be imported.
            let words = parser::tokens(&text[..function.type_span.start as usize]);
            let import = words.map(|it| it.span).find(|&it| &text[it] == "dllimport");
            let removed = [keyword].into_iter().chain(import);
            removed.map(|it| Edit::new(with_space_before(text, it), "")).collect()
        }
        Linkage::External
        | Linkage::Weak
        | Linkage::WeakOdr
        | Linkage::Common
        | Linkage::Appending
        | Linkage::ExternWeak => Vec::new(),
    }
}

fn without_debug_info(module: &Module, parsed: &ParsedItem) -> Vec<Edit> {
    let text = &*parsed.text;
    let debug_spans = |pool: &Pool, attachments: &[Attachment]| -> Vec<Span> {
        let is_debug = |it: &&Attachment| {
            it.known_kind().is_some_and(|it| it.meaning() == AttachmentMeaning::DebugInfo)
                || metadata::is_debug_node(module, pool, it.node)
        };
        attachments.iter().filter(is_debug).map(|attachment| attachment.span).collect()
    };
    let after_commas = |within: Span, pool, attachments| {
        debug_spans(pool, attachments)
            .into_iter()
            .map(move |it| Edit::new(metadata::with_comma_before(text, within, it), ""))
    };
    let mut edits = Vec::new();
    match &parsed.content {
        Content::Global(global) => {
            edits.extend(after_commas(parsed.span, &global.pool, &global.attachments))
        }
        Content::Function(function) => {
            let header = debug_spans(function, &function.header_attachments).into_iter();
            edits.extend(header.map(|span| Edit::new(with_space_before(text, span), "")));
            for inst in function.insts() {
                match function.is_debug(inst) {
                    true => edits.push(statements::remove(text, function[inst].span)),
                    false => edits.extend(after_commas(
                        function[inst].span,
                        function,
                        function.attachments(inst),
                    )),
                }
            }
        }
        _ => {}
    }
    edits
}

fn with_space_before(text: &str, span: Span) -> Span {
    Span::new(text[..span.start as usize].trim_end_matches(' ').len() as u32, span.end)
}
