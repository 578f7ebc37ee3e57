//! What each name is, for semantic highlighting. A grammar cannot tell `%x` the type from `%x` the
//! block or the value; it does well enough on the rest.

use db::Document;
use ir::{FileSpan, GlobalKind, Symbol, ValueKind};

use crate::names::{Mention, Scope, Target};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NameClass {
    Function,
    Global,
    Constant,
    Parameter,
    Value,
    Block,
    Type,
    Comdat,
    Attributes,
    Metadata,
    /// Such as `CHECK-NEXT`.
    Directive,
    /// In a CHECK line.
    Regex,
}

pub struct ClassifiedName {
    pub span: FileSpan,
    pub class: NameClass,
    pub is_definition: bool,
}

/// The defined names that touch `range`, in the order of the text.
pub fn classify_names(document: &Document, range: FileSpan) -> Vec<ClassifiedName> {
    let mut all = Vec::new();
    for item in document.items_in(range) {
        let scope = Scope::of(document, item);
        for mention in scope.mentions(scope.relative(range)) {
            let Some(class) = class(&scope, &mention) else { continue };
            let span = mention.span.in_file(scope.start);
            all.push(ClassifiedName { span, class, is_definition: mention.is_definition });
        }
    }
    all.extend(crate::lit_test::classify(document, range));
    all.sort_by_key(|name| name.span);
    all
}

fn class(scope: &Scope<'_>, mention: &Mention) -> Option<NameClass> {
    if mention.span.is_empty() || scope.is_bare_comdat(mention) {
        return None;
    }
    Some(match mention.target {
        Target::Local(value) => match scope.any_function()?.kind(value) {
            ValueKind::Parameter(_) => NameClass::Parameter,
            ValueKind::Result(_) => NameClass::Value,
            ValueKind::Block(_) => NameClass::Block,
            _ => return None,
        },
        Target::Address { .. } => NameClass::Block,
        Target::Symbol(Symbol::Global(name)) => match scope.document.module().global(name)? {
            global if global.kind == GlobalKind::Function => NameClass::Function,
            global if global.is_constant => NameClass::Constant,
            _ => NameClass::Global,
        },
        Target::Symbol(Symbol::Type(_)) => NameClass::Type,
        Target::Symbol(Symbol::Comdat(_)) => NameClass::Comdat,
        Target::Symbol(Symbol::AttributeGroup(_)) => NameClass::Attributes,
        Target::Symbol(_) => NameClass::Metadata,
    })
}
