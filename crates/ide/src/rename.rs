//! Renaming. Giving a name to what had a number closes the gap that it leaves.

use db::Document;
use edit::text::numbering::{self, Gaps};
use edit::text::splice;
use edit::{Edit, FileEdit};
use ir::{FileSpan, GlobalKind, Name, Span, Symbol, Value, ValueKind};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::lit_test;
use crate::names::{Scope, Target, map_scopes_mentioning};
use crate::navigation::resolve;

/// The name at `offset`, without its sigil.
pub fn prepare_rename(document: &Document, offset: u32) -> Option<FileSpan> {
    if let Some(in_check_line) = lit_test::prepare_rename(document, offset) {
        return Some(in_check_line);
    }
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
    if let Some(of_variable) = lit_test::rename_variable(document, offset, new) {
        return of_variable;
    }
    if document.cut_string().is_some() {
        return Err(format!("Nothing is renamed, since {}.", parser::CUT_STRING));
    }
    let offset = lit_test::in_ir(document, offset);
    let (scope, target) = resolve(document, offset).ok_or("There is no name here.")?;
    let edits = match target {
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
    let mut edits = splice::safe_in_file(document, edits);
    edits.extend(lit_test::follow_rename(document, scope.start, target, &edits));
    edits.sort_by_key(|edit| edit.span);
    Ok(edits)
}

/// A new name as the user wrote it, with or without `sigil`.
pub fn read_name(written: &str, sigil: char) -> Result<Name, String> {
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
    let mut names = FxHashMap::from_iter([(value, new)]);
    if function.number(value).is_some() && is_defined(value) {
        let others = function.locals().filter(|&local| local != value);
        let numbers = numbering::numbers(function, others, Gaps::of(function));
        names.extend(numbers.map(|(local, number)| (local, Name::numbered(number))));
    }
    let own = numbering::rename(&scope.text, function, &names).into_iter();
    let elsewhere = numbering::addresses_elsewhere(scope.document, (scope.item, function), &names);
    Ok(own.map(|edit| edit.in_file(scope.start)).chain(elsewhere).collect())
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
    if let Symbol::Global(old) = old
        && name.is_intrinsic()
        && module.global(old).is_some_and(|it| it.is_definition && it.kind == GlobalKind::Function)
    {
        return Err(format!("`{new}` would be an intrinsic, which cannot be defined."));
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

#[test]
fn a_string_that_looks_like_a_definition_is_not_edited() {
    let document = Document::new("@a = global i8 0\nmodule asm \"\n@b = @a\n\"\n".to_owned());
    assert!(rename(&document, 1, "c").unwrap_err().contains(parser::CUT_STRING));
}
