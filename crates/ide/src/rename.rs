//! Renaming. Giving a name to what had a number closes the gap that it leaves.

use db::Document;
use edit::{Edit, FileEdit};
use ir::{FileSpan, Function, Name, Span, Symbol, Value, ValueKind};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::names::{Scope, Target, map_scopes_mentioning};
use crate::navigation::{addresses_elsewhere, resolve};

/// The name at `offset`, without its sigil.
pub fn prepare_rename(document: &Document, offset: u32) -> Option<FileSpan> {
    let scope = Scope::at(document, offset);
    let mention = scope.mention_at(offset - scope.start).filter(|it| !scope.is_bare_comdat(it))?;
    let is_label = mention.is_definition && is_block(&scope, mention.target);
    let has_sigil = !is_label && scope.text[mention.span.range()].starts_with(SIGILS);
    Some(
        Span::new(mention.span.start + u32::from(has_sigil), mention.span.end).in_file(scope.start),
    )
}

const SIGILS: [char; 6] = ['%', '@', '$', '#', '!', '^'];

fn is_block(scope: &Scope<'_>, target: Target) -> bool {
    let Target::Local(value) = target else { return false };
    scope.function().is_some_and(|function| function.as_block(value).is_some())
}

/// `new` may come with or without its sigil, and a label with its colon. The error says why it
/// cannot be used.
pub fn rename(document: &Document, offset: u32, new: &str) -> Result<Vec<FileEdit>, String> {
    let (scope, target) = resolve(document, offset).ok_or("There is no name here.")?;
    let mut edits = match target {
        Target::Symbol(symbol) => {
            let sigil = symbol.to_string().remove(0);
            rename_symbol(document, symbol, read_name(new, sigil)?)?
        }
        Target::Local(value) => {
            let label = new.trim_end().strip_suffix(':').filter(|_| is_block(&scope, target));
            rename_local(&scope, value, read_name(label.unwrap_or(new), '%')?)?
        }
        Target::Address { .. } => unreachable!("`resolve` follows addresses"),
    };
    edits.sort_by_key(|edit| edit.span);
    Ok(edits)
}

fn read_name(written: &str, sigil: char) -> Result<Name, String> {
    let written = written.trim();
    let bare = written.strip_prefix(sigil).unwrap_or(written);
    let inner = bare.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    if inner.unwrap_or(bare).is_empty() {
        return Err("The new name is empty.".into());
    }
    match (inner, bare.parse()) {
        (Some(inner), _) if !inner.contains('"') => Ok(Name::from_spelling(bare)),
        (None, Ok(number)) if !bare.starts_with('+') => Ok(Name::numbered(number)),
        _ => {
            let name = Name::new(&ir::escape(bare.as_bytes()));
            let spelling = name.to_string();
            match spelling == bare {
                true => Ok(name),
                false => Err(format!("This name needs quotes. If you mean it, write {spelling}.")),
            }
        }
    }
}

const NO_NUMBER: &str = "Numbers follow from the order of the definitions. Choose a name.";

fn rename_local(scope: &Scope<'_>, value: Value, new: Name) -> Result<Vec<FileEdit>, String> {
    let function = scope.any_function().ok_or("There is no name here.")?;
    if function.name(value) == Some(new.as_local()) {
        return Ok(Vec::new());
    }
    if new.number().is_some() {
        return Err(NO_NUMBER.into());
    }
    let is_defined = |value| *function.kind(value) != ValueKind::Undefined;
    let has_name = |&other: &Value| function.name(other) == Some(new.as_local());
    if is_defined(value) && function.values().filter(has_name).any(is_defined) {
        return Err(format!("`%{new}` is already defined in this function."));
    }
    let mut names = renumbered_after(function, value);
    names.insert(value, new);

    let mut edits = Vec::new();
    let mentions = scope.mentions(scope.whole()).into_iter();
    for mention in mentions.chain(scope.comment_mentions(scope.whole())) {
        let Target::Local(local) = mention.target else { continue };
        let Some(name) = names.get(&local) else { continue };
        let edit = match &scope.text[mention.span.range()] {
            "" if local == value => write_definition(scope, function, value, new),
            "" => continue,
            old if old.starts_with('%') => Edit::new(
                mention.span,
                parser::kept_apart(&scope.text, mention.span, &format!("%{name}")),
            ),
            _ => Edit::new(mention.span, name.to_string()),
        };
        edits.push(edit.in_file(scope.start));
    }
    let blocks = names.iter().filter(|&(&local, _)| function.as_block(local).is_some());
    let blocks: FxHashMap<_, _> = blocks.map(|(&local, new)| (function.name(local), new)).collect();
    if !blocks.is_empty() {
        for (block, span) in addresses_elsewhere(scope) {
            let new = blocks.get(&Some(block.as_local()));
            edits.extend(new.map(|new| Edit::new(span, format!("%{new}"))));
        }
    }
    Ok(edits)
}

/// The numbers that later locals get once `value` has none.
fn renumbered_after(function: &Function, value: Value) -> FxHashMap<Value, Name> {
    let numbered = function.locals().filter_map(|local| Some((local, function.number(local)?)));
    let numbered: Vec<_> = numbered.collect();
    let Some(index) = numbered.iter().position(|&(local, _)| local == value) else {
        return FxHashMap::default();
    };
    let first = index.checked_sub(1).map_or(0, |before| numbered[before].1 + 1);
    let later = numbered[index + 1..].iter().zip(first..);
    later.map(|(&(local, _), number)| (local, Name::numbered(number))).collect()
}

/// For a local whose number was implied.
fn write_definition(scope: &Scope<'_>, function: &Function, value: Value, name: Name) -> Edit {
    let at = function.definition(value);
    let line = scope.line_at(at.start);
    let starts_line = scope.text[line.start as usize..at.start as usize].trim().is_empty();
    match function.kind(value) {
        ValueKind::Parameter(_) => Edit::new(at, format!(" %{name}")),
        ValueKind::Block(_) if starts_line => {
            let line_end = scope.document.line_ending();
            Edit::new(Span::empty(line.start), format!("{name}:{line_end}"))
        }
        ValueKind::Block(_) => Edit::new(at, format!("{name}: ")),
        _ => Edit::new(at, format!("%{name} = ")),
    }
}

fn rename_symbol(document: &Document, old: Symbol, name: Name) -> Result<Vec<FileEdit>, String> {
    let new = with_name(old, name)?;
    if new == old {
        return Ok(Vec::new());
    }
    let module = document.module();
    if module.defines(old) && module.defines(new) {
        return Err(format!("`{new}` is already defined."));
    }
    let mut symbols = symbols_renumbered_after(document, old);
    symbols.insert(old, new);
    let edit_scope = |scope: &Scope<'_>| -> Vec<FileEdit> {
        let own = scope.document.declaration(scope.item).symbol();
        let edit = |mention: crate::names::Mention| {
            let Target::Symbol(symbol) = mention.target else { return None };
            let text = match symbols.get(&symbol) {
                Some(new) if scope.is_bare_comdat(&mention) => format!("comdat({new})"),
                Some(new) => new.to_string(),
                // It stood for the name that the global is losing.
                None if own == Some(old) && scope.is_bare_comdat(&mention) => {
                    format!("comdat({symbol})")
                }
                None => return None,
            };
            let text = parser::kept_apart(&scope.text, mention.span, &text);
            (!mention.span.is_empty()).then(|| Edit::new(mention.span.in_file(scope.start), text))
        };
        scope.mentions(scope.whole()).into_iter().filter_map(edit).collect()
    };
    if symbols.len() == 1 {
        let everything = FileSpan::new(0, document.len());
        return Ok(map_scopes_mentioning(document, old, everything, edit_scope).concat());
    }
    let items: Vec<_> = document.items().collect();
    Ok(items.par_iter().flat_map_iter(|&item| edit_scope(&Scope::of(document, item))).collect())
}

fn with_name(old: Symbol, name: Name) -> Result<Symbol, String> {
    let is_bare = !name.to_string().starts_with('"');
    match (old, name.number()) {
        (Symbol::AttributeGroup(_), Some(number)) => Ok(Symbol::AttributeGroup(number)),
        (Symbol::Metadata(_), Some(number)) => Ok(Symbol::Metadata(number)),
        (Symbol::Summary(_), Some(number)) => Ok(Symbol::Summary(number)),
        (Symbol::AttributeGroup(_) | Symbol::Metadata(_) | Symbol::Summary(_), None) => {
            Err(format!("`{old}` can only be given another number."))
        }
        (Symbol::Global(own) | Symbol::Type(own), Some(_)) if own == name => Ok(old),
        (_, Some(_)) => Err(NO_NUMBER.into()),
        (Symbol::Global(_), None) => Ok(Symbol::Global(name)),
        (Symbol::Type(_), None) => Ok(Symbol::Type(name)),
        (Symbol::Comdat(_), None) => Ok(Symbol::Comdat(name)),
        (Symbol::NamedMetadata(_), None) if is_bare => Ok(Symbol::NamedMetadata(name)),
        (Symbol::NamedMetadata(_), None) => Err("Metadata names cannot be quoted.".into()),
    }
}

/// Numbered globals, and numbered types, each move down by one.
fn symbols_renumbered_after(document: &Document, gone: Symbol) -> FxHashMap<Symbol, Symbol> {
    let module = document.module();
    let (names, symbol, gone): (Vec<_>, fn(Name) -> Symbol, _) = match gone {
        Symbol::Global(name) => {
            (module.globals().map(|it| it.name).collect(), Symbol::Global, name)
        }
        Symbol::Type(name) => (module.type_names().collect(), Symbol::Type, name),
        _ => return FxHashMap::default(),
    };
    let moved = |name: Name| {
        let number = name.number().filter(|&number| gone.number().is_some_and(|it| number > it))?;
        Some((symbol(name), symbol(Name::numbered(number - 1))))
    };
    names.into_iter().filter_map(moved).collect()
}
