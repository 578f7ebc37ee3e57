//! Types that are used before their definition. LLVM reads a file once, so until then a struct is
//! opaque to it.

use db::{Document, Item};
use ir::{
    Declaration, Function, Inst, Name, Opcode, Pool, Span, Symbol, Type, TypeDefinition, TypeKind,
    Value, ValueKind,
};
use parser::Content;
use rustc_hash::FxHashSet;

use super::grammar::TYPE_MISMATCH;
use crate::Diagnostic;

/// The types of one item's use are searched this far for a struct that is defined later.
const MOST_MEMBERS: usize = 256;

pub(super) fn check(document: &Document, all: &mut Vec<Diagnostic>) {
    let mut has_user = false;
    let is_late = |item: &Item| match document.declaration(*item) {
        Declaration::Type(_, TypeDefinition::Alias(_)) => true,
        Declaration::Type(..) => has_user,
        declaration => {
            has_user |= matches!(declaration, Declaration::Global(_));
            false
        }
    };
    let Some(last) = document.items().filter(is_late).max_by_key(|it| it.span.start) else {
        return;
    };
    for item in document.items().take_while(|it| it.span.start <= last.span.start) {
        if let Some((name, span, since)) = first_fault(document, item)
            && let Some(definition) = document.definition(Symbol::Type(name))
        {
            let message = format!("`%{name}` must be defined before this use of it");
            all.push_mut(Diagnostic::new(TYPE_MISMATCH, span.in_file(item.span.start), message))
                .related(document.name_span(definition), "it is defined here")
                .since(since);
        }
    }
}

/// The type, the place, and the first release to reject it.
type Fault = (Name, Span, u32);

struct Reader<'a> {
    document: &'a Document,
    /// Where the item starts.
    position: u32,
}

/// The one that the most releases reject.
fn first_fault(document: &Document, item: Item) -> Option<Fault> {
    let (parsed, reader) = (document.parse(item), Reader { document, position: item.span.start });
    if !parsed.errors.is_empty() {
        return None;
    }
    let mention = |name| parsed.references.iter().find(|it| it.symbol == Symbol::Type(name));
    let aliases = parsed.references.iter().filter_map(|reference| {
        let Symbol::Type(name) = reference.symbol else { return None };
        let is_alias = matches!(document.module().type_definition(name)?, TypeDefinition::Alias(_));
        (is_alias && reader.is_later(name)).then_some((name, reference.span, 0))
    });
    let constants = parsed.pool().into_iter().flat_map(|pool| {
        let faults = pool.values().filter_map(|value| reader.constant_fault(pool, value));
        faults.map(|(name, since)| {
            (name, mention(name).map_or(parser::name_span(&parsed.text), |it| it.span), since)
        })
    });
    let function = match &parsed.content {
        Content::Function(function) => Some(&**function),
        _ => None,
    };
    let in_function = function.into_iter().flat_map(|function| {
        let types = function.header.signature().into_iter().flat_map(|it| it.parameters);
        let parameters = types
            .zip(&function.header.parameter_spans)
            .filter_map(|(&ty, &span)| Some((reader.late(ty)?, span, 21)));
        parameters
            .chain(function.insts().filter_map(|inst| reader.instruction_fault(function, inst)))
    });
    aliases.chain(in_function).chain(constants).min_by_key(|fault| fault.2)
}

impl Reader<'_> {
    fn is_later(&self, name: Name) -> bool {
        self.document
            .definition(Symbol::Type(name))
            .is_some_and(|it| it.span.start >= self.position)
    }

    /// The name of `ty`, if it is a struct whose body is still to come.
    fn late(&self, ty: Type) -> Option<Name> {
        let TypeKind::Named(name) = ty.kind() else { return None };
        let definition = self.document.module().type_definition(name)?;
        (matches!(definition, TypeDefinition::Struct(_)) && self.is_later(name)).then_some(name)
    }

    /// Such a struct in `ty`, for lack of which `ty` has no size yet.
    fn late_member(&self, ty: Type) -> Option<Name> {
        let (mut pending, mut seen) = (vec![ty], FxHashSet::default());
        while let Some(ty) = pending.pop().filter(|_| seen.len() < MOST_MEMBERS) {
            if let Some(name) = self.late(ty) {
                return Some(name);
            } else if ty.is_aggregate() {
                let members = self.document.module().resolve(ty).kind().children();
                pending.extend(
                    members.take(MOST_MEMBERS).filter(|&it| it.is_aggregate() && seen.insert(it)),
                );
            }
        }
        None
    }

    fn constant_fault(&self, pool: &Pool, value: Value) -> Option<(Name, u32)> {
        match pool.kind(value) {
            ValueKind::Aggregate(fields) if !fields.is_empty() => {
                Some((self.late(pool.type_of(value))?, 0))
            }
            ValueKind::Zero | ValueKind::Undef | ValueKind::Poison => {
                Some((self.late(pool.type_of(value))?, 21))
            }
            ValueKind::Expression(it)
                if it.opcode == Opcode::GetElementPtr && it.operands.len() > 1 =>
            {
                Some((self.late_member(it.subject_type)?, 0))
            }
            _ => None,
        }
    }

    fn instruction_fault(&self, function: &Function, inst: Inst) -> Option<Fault> {
        let data = &function[inst];
        let aggregate = function
            .as_extract_value(inst)
            .map(|it| it.aggregate())
            .or_else(|| Some(function.as_insert_value(inst)?.aggregate()));
        if let Some(aggregate) = aggregate {
            return Some((self.late(aggregate.ty)?, aggregate.full_span(), 0));
        } else if function.as_gep(inst).is_some_and(|it| !it.indices().is_empty()) {
            return Some((self.late_member(data.subject_type)?, data.type_span, 0));
        }
        let (ty, span) = match (data.opcode, function.as_store(inst)) {
            (_, Some(store)) => (store.value().ty, store.value().full_span()),
            (Opcode::Load, _) => (data.ty, data.type_span),
            (Opcode::Alloca, _) => (data.subject_type, data.type_span),
            _ => return None,
        };
        // Without `align`, LLVM asks for the type's own at once.
        match self.late_member(ty).filter(|_| data.align_log2.is_none()) {
            Some(name) => Some((name, span, 11)),
            None => Some((self.late(ty).filter(|_| data.opcode != Opcode::Alloca)?, span, 21)),
        }
    }
}
