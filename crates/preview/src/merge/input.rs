//! What is sent to opt: the document, or only what some of its functions need.

use std::collections::VecDeque;
use std::fmt::Write;

use db::{Document, Item, ParsedItem};
use edit::Edit;
use ir::{Declaration, GlobalKind, Linkage, Name, Symbol};
use rustc_hash::FxHashMap;

use super::listing::{self, ANCHOR, KEEPER, NUMBERED, Numbering, UNNAMED};
use super::tokens;

/// How much text of callees goes along for a pass that may inline them. The rest are declared.
const CALLEE_BUDGET: u32 = 256 << 10;

/// How much of a document opt gets to see.
#[derive(Clone, Copy)]
pub(crate) enum Extent<'a> {
    Whole,
    /// These globals, with all other functions that they mention reduced to declarations.
    Globals(&'a [Name]),
    /// The function and what it calls. No pass can delete any of them or change its interface, so
    /// that what becomes of the function fits into the rest of the document.
    WithCallees {
        function: Name,
        release: u32,
    },
}

pub(crate) struct Input {
    pub(crate) text: String,
    /// Whether numbered globals or types were given names.
    pub(crate) has_numbers: bool,
    anchor_start: usize,
    pub(super) numbering: Numbering,
    /// Whether each item went in full, rather than as a declaration. `None` if all went.
    sent: Option<FxHashMap<Item, bool>>,
}

impl Input {
    pub(crate) fn new(document: &Document, extent: Extent<'_>) -> Self {
        let sent = match extent {
            Extent::Whole => None,
            Extent::Globals(globals) => Some(needed_by(document, globals, 0)),
            Extent::WithCallees { function, .. } => {
                Some(needed_by(document, &[function], CALLEE_BUDGET))
            }
        };
        let mut items: Vec<_> = match &sent {
            Some(sent) => sent.iter().map(|(&item, &in_full)| (item, in_full)).collect(),
            None => document.items().map(|item| (item, true)).collect(),
        };
        items.sort_unstable_by_key(|(item, _)| item.span);

        let module = document.module();
        let mut names = module.globals().map(|global| global.name).chain(module.type_names());
        let has_numbers = names.any(|name| name.number().is_some());
        let unnamed = module
            .globals()
            .filter_map(|it| it.name.as_str().strip_prefix(UNNAMED)?.parse::<u32>().ok());
        let first_unnamed = unnamed.max().map_or(0, |last| last.saturating_add(1));
        let mut numbering = Numbering { first_unnamed, ..Numbering::default() };
        let mut text = String::new();
        for &(item, in_full) in &items {
            let source = if has_numbers {
                with_numbers_named(document, item).into()
            } else {
                document.slice(item.span)
            };
            match document.declaration(item) {
                Declaration::Metadata { id, .. } => numbering.anchored.push(*id),
                Declaration::AttributeGroup(id, _)
                    if document.definition(Symbol::AttributeGroup(*id)) == Some(item) =>
                {
                    numbering.by_content.entry(listing::group_key(&source)).or_insert(*id);
                }
                _ => {}
            }
            if in_full {
                text.push_str(&source)
            } else {
                text.push_str(&as_declaration(&source))
            }
            if sent.is_some() && !text.ends_with('\n') {
                text.push('\n');
            }
        }
        if let Extent::WithCallees { release, .. } = extent {
            // A file without pointers has no dialect, and old releases know only one.
            let is_typed = module.dialect().has_typed_pointers()
                || release < 15 && !tokens::words(&text).any(|word| word == "ptr");
            text += &keeper(document, &items, is_typed);
        }
        let anchor_start = text.len();
        if !numbering.anchored.is_empty() {
            let nodes: Vec<_> = numbering.anchored.iter().map(|id| format!("!{id}")).collect();
            _ = writeln!(text, "\n{ANCHOR} = !{{{}}}", nodes.join(", "));
        }
        Self { text, has_numbers, anchor_start, numbering, sent }
    }

    /// For a run whose output is not merged.
    pub(crate) fn unanchored(&self) -> &str {
        &self.text[..self.anchor_start]
    }

    /// For a document of which opt has seen every item.
    pub(super) fn covering(self) -> Self {
        Self { sent: None, ..self }
    }

    pub(super) fn has(&self, item: Item) -> bool {
        self.sent.as_ref().is_none_or(|sent| sent.contains_key(&item))
    }
}

/// Breadth first, so that the budget goes to the nearest callees.
fn needed_by(document: &Document, globals: &[Name], mut budget: u32) -> FxHashMap<Item, bool> {
    let definition = |name| document.definition(Symbol::Global(name));
    let roots = globals.iter().filter_map(|&name| definition(name));
    // A pass must see which of their blocks have their address taken.
    let takes_address = |&item: &Item| {
        document.parse(item).block_addresses.iter().any(|address| globals.contains(&address.0))
    };
    let roots =
        roots.chain(document.items_containing("blockaddress").into_iter().filter(takes_address));
    let roots = roots.chain(document.items().filter(|&item| is_always_sent(document, item)));
    let mut pending: VecDeque<_> = roots.map(|item| (item, true)).collect();
    let mut sent = FxHashMap::default();
    while let Some((item, needs_body)) = pending.pop_front() {
        if sent.get(&item).is_some_and(|&in_full| in_full || !needs_body) {
            continue;
        }
        let global = match document.declaration(item) {
            Declaration::Global(global) => Some(global),
            _ => None,
        };
        let has_body = global.is_some_and(|it| it.kind == GlobalKind::Function && it.is_definition);
        let in_full = needs_body || !has_body || item.span.len() <= budget;
        sent.insert(item, in_full);
        if !in_full {
            continue;
        }
        if has_body && !needs_body {
            budget -= item.span.len();
        }
        let parsed = document.parse(item);
        let is_alias =
            global.is_some_and(|it| matches!(it.kind, GlobalKind::Alias | GlobalKind::IFunc));
        let mentioned = parsed.references.iter().filter_map(|it| document.definition(it.symbol));
        pending.extend(mentioned.map(|item| (item, is_alias)));
        let addressed = parsed.block_addresses.iter().filter_map(|address| definition(address.0));
        pending.extend(addressed.map(|item| (item, true)));
    }
    sent
}

/// What passes consult without a reference leading there, and what is small and reserves a name.
fn is_always_sent(document: &Document, item: Item) -> bool {
    match document.declaration(item) {
        Declaration::Global(global) => {
            global.kind == GlobalKind::Variable && global.name.is_intrinsic()
        }
        Declaration::Nothing => {
            tokens::words(&document.slice(item.span)).next() == Some("source_filename")
        }
        Declaration::Metadata { .. } | Declaration::Comdat(_) | Declaration::Summary(_) => false,
        _ => true,
    }
}

fn with_numbers_named(document: &Document, item: Item) -> String {
    let parsed: &ParsedItem = &document.parse(item);
    let own = document.declaration(item).symbol().map(|symbol| {
        let name = document.name_span(item);
        (symbol, name.relative_to(item.span))
    });
    let mentions = own.into_iter().chain(parsed.references.iter().map(|it| (it.symbol, it.span)));
    let mut edits: Vec<_> = mentions
        .filter(|&(_, span)| parsed.text[span.range()].starts_with(['@', '%']))
        .filter_map(|(symbol, span)| Some(Edit { span, text: named(symbol)? }))
        .collect();
    edits.sort_by_key(|edit| edit.span);
    edits.dedup_by_key(|edit| edit.span);
    Edit::apply(&parsed.text, &edits)
}

fn named(symbol: Symbol) -> Option<String> {
    match symbol {
        Symbol::Global(name) => Some(format!("@{NUMBERED}{}", name.number()?)),
        Symbol::Type(name) => Some(format!("%{NUMBERED}{}", name.number()?)),
        _ => None,
    }
}

/// The name that opt knows a function of the document by, without its sigil and quotes.
pub(crate) fn name_in_opt(function: Name) -> String {
    match function.number() {
        Some(number) => format!("{NUMBERED}{number}"),
        None => String::from_utf8_lossy(&ir::unescape(function.as_str())).into(),
    }
}

/// The same, as it is spelt in opt's output.
pub(super) fn symbol_in_opt(global: Name) -> Symbol {
    Symbol::Global(
        global.number().map_or(global, |number| Name::new(&format!("{NUMBERED}{number}"))),
    )
}

/// A definition's header, without what only a definition may have.
fn as_declaration(definition: &str) -> String {
    const ENDS: [&str; 7] =
        ["{", "section", "partition", "comdat", "prefix", "prologue", "personality"];
    let mut declaration = String::from("declare");
    let (mut depth, mut is_named) = (0, false);
    for word in tokens::words(definition).skip(1) {
        if is_named && depth == 0 && (ENDS.contains(&word) || word.starts_with('!')) {
            break;
        }
        depth += i32::from(word == "(") - i32::from(word == ")");
        is_named |= word.starts_with('@');
        if Linkage::from_keyword(word).is_none() {
            declaration.extend([" ", word]);
        }
    }
    declaration
}

fn keeper(document: &Document, items: &[(Item, bool)], is_typed: bool) -> String {
    let (mut types, mut addresses) = (Vec::new(), Vec::new());
    for &(item, in_full) in items {
        if let Declaration::Global(global) = document.declaration(item)
            && in_full
            && !matches!(global.linkage, Linkage::External | Linkage::Appending)
        {
            let pointee = is_typed.then_some(global.value_type);
            let ty = ir::Type::new(ir::TypeKind::Pointer {
                address_space: global.address_space,
                pointee,
            });
            let symbol = Symbol::Global(global.name);
            let address = format!("{ty} {symbol}");
            let rename = |word: &str| named(listing::symbol(word)?);
            types.push(tokens::rewrite(&ty.to_string(), rename));
            addresses.push(tokens::rewrite(&address, rename));
        }
    }
    format!("{KEEPER} = global {{ {} }} {{ {} }}\n", types.join(", "), addresses.join(", "))
}
