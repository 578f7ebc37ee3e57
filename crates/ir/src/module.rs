use std::fmt;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::layout::layout;
use crate::lookups::Lookups;
use crate::{
    Attribute, AttributeKind, AttributePosition, DataLayout, Dialect, Function, Global, Inst,
    Layout, MetadataKind, Name, NoLayout, Type, TypeKind,
};

/// A name that the whole module shares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    Global(Name),
    Type(Name),
    Comdat(Name),
    AttributeGroup(u32),
    Metadata(u32),
    NamedMetadata(Name),
    Summary(u32),
}

/// What one item tells the others.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Declaration {
    /// For a variable, without what follows its initialiser: `comdat`, `align` and attributes.
    Global(Arc<Global>),
    Type(Name, TypeDefinition),
    Comdat(Name),
    AttributeGroup(u32, Arc<Vec<Attribute>>),
    Metadata {
        id: u32,
        kind: MetadataKind,
        distinct: bool,
    },
    NamedMetadata(Name),
    Summary(u32),
    DataLayout(Arc<DataLayout>),
    Triple(Name),
    Nothing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeDefinition {
    Opaque,
    /// The body, as a literal struct. Unknown if it is broken.
    Struct(Type),
    /// `%t = type i32`. The parser puts the type itself wherever the name is used.
    Alias(Type),
}

/// The declarations of a document, as an item sees them.
#[derive(Default)]
pub struct Module {
    tables: Arc<Tables>,
    /// Each symbol that was asked for, found or not, while this handle is recording.
    lookups: Option<Box<Lookups>>,
}

#[derive(Default)]
struct Tables {
    globals: FxHashMap<Name, Arc<Global>>,
    /// Those written `@""`, by the numbers that they take.
    unnamed_globals: FxHashMap<Name, Arc<Global>>,
    next_global_number: u32,
    types: FxHashMap<Name, (TypeDefinition, Result<Layout, NoLayout>)>,
    groups: FxHashMap<u32, Arc<Vec<Attribute>>>,
    /// Metadata is numbered densely in practice, and there is a lot of it.
    dense_metadata: Vec<Option<MetadataKind>>,
    sparse_metadata: FxHashMap<u32, MetadataKind>,
    /// Those of which it matters only that they are there.
    other_symbols: FxHashSet<Symbol>,
    data_layout: Arc<DataLayout>,
    /// The triple names an architecture that is not known, and there is no data layout.
    has_unknown_layout: bool,
    has_written_layout: bool,
    triple: &'static str,
    dialect: Dialect,
}

const DENSE_METADATA_LIMIT: u32 = 1 << 24;

impl Declaration {
    pub fn symbol(&self) -> Option<Symbol> {
        Some(match *self {
            Self::Global(ref global) => Symbol::Global(global.name),
            Self::Type(name, _) => Symbol::Type(name),
            Self::Comdat(name) => Symbol::Comdat(name),
            Self::AttributeGroup(id, _) => Symbol::AttributeGroup(id),
            Self::Metadata { id, .. } => Symbol::Metadata(id),
            Self::NamedMetadata(name) => Symbol::NamedMetadata(name),
            Self::Summary(id) => Symbol::Summary(id),
            Self::DataLayout(_) | Self::Triple(_) | Self::Nothing => return None,
        })
    }
}

impl Symbol {
    /// What is recorded for listing names, which any new or lost name affects.
    pub const ANY_NAME: Self = Self::Summary(u32::MAX);

    /// A compact key. Two symbols share one only if their numbers are above 2^28.
    #[inline]
    pub fn key(self) -> u32 {
        let (kind, id) = match self {
            Self::Metadata(id) => (0, id),
            Self::Global(name) => (1, name.id()),
            Self::Type(name) => (2, name.id()),
            Self::Comdat(name) => (3, name.id()),
            Self::AttributeGroup(id) => (4, id),
            Self::NamedMetadata(name) => (5, name.id()),
            Self::Summary(id) => (6, id),
        };
        id ^ (kind << 28)
    }

    /// A [`key`](Self::key) that neighbouring metadata nodes share. A function looks up thousands
    /// of them, and what they declare seldom changes.
    #[inline]
    pub fn lookup_key(self) -> u32 {
        match self {
            Self::Metadata(id) => Self::Metadata(id / 64).key(),
            _ => self.key(),
        }
    }
}

/// With its sigil.
impl fmt::Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Global(name) => write!(f, "@{name}"),
            Self::Type(name) => write!(f, "%{name}"),
            Self::Comdat(name) => write!(f, "${name}"),
            Self::AttributeGroup(id) => write!(f, "#{id}"),
            Self::Metadata(id) => write!(f, "!{id}"),
            Self::NamedMetadata(name) => write!(f, "!{}", name.as_str()),
            Self::Summary(id) => write!(f, "^{id}"),
        }
    }
}

/// A clone shares the tables and does not record.
impl Clone for Module {
    fn clone(&self) -> Self {
        Self { tables: self.tables.clone(), lookups: None }
    }
}

impl Module {
    /// The first declaration of a symbol counts, but the last of an attribute group.
    pub fn new<'a>(
        declarations: impl IntoIterator<Item = &'a Declaration>,
        dialect: Dialect,
    ) -> Self {
        let mut tables = Tables { dialect, ..Tables::default() };
        let (mut type_names, mut has_layout) = (Vec::new(), false);
        for declaration in declarations {
            has_layout |= matches!(declaration, Declaration::DataLayout(_));
            if let Declaration::Type(name, _) = declaration {
                type_names.push(*name);
            }
            tables.declare(declaration);
        }
        tables.has_written_layout = has_layout;
        if !has_layout {
            let implied = crate::target::implied_layout(tables.triple);
            tables.has_unknown_layout = implied.is_none();
            tables.data_layout = Arc::new(implied.unwrap_or_default());
        }
        tables.lay_out_structs(&type_names);
        Self { tables: Arc::new(tables), lookups: None }
    }

    /// A handle on the same tables that notes what it is asked.
    pub fn recording(&self) -> Self {
        Self { tables: self.tables.clone(), lookups: Some(Box::default()) }
    }

    /// As [`Symbol::lookup_key`]s.
    pub fn into_lookups(self) -> Vec<u32> {
        self.lookups.map_or_else(Vec::new, |lookups| lookups.into_keys())
    }

    #[inline(always)]
    fn record(&self, symbol: Symbol) {
        if let Some(lookups) = &self.lookups {
            lookups.add(symbol.lookup_key());
        }
    }

    /// Whether sizes and byte order are known: from `target datalayout`, from the triple, or from
    /// the language's defaults where no architecture is named.
    pub fn has_known_layout(&self) -> bool {
        !self.tables.has_unknown_layout
    }

    /// Whether there is a `target datalayout`. Not every tool takes one from the triple.
    pub fn has_written_layout(&self) -> bool {
        self.tables.has_written_layout
    }

    /// Only the defaults, unless the module [`has_known_layout`](Self::has_known_layout).
    pub fn data_layout(&self) -> &DataLayout {
        &self.tables.data_layout
    }

    /// Empty if the module names none.
    pub fn triple(&self) -> &'static str {
        self.tables.triple
    }

    #[inline]
    pub fn dialect(&self) -> Dialect {
        self.tables.dialect
    }

    /// A pointer in the module's own dialect.
    #[inline]
    pub fn pointer_to(&self, pointee: Type, address_space: u32) -> Type {
        self.dialect().pointer_to(pointee, address_space)
    }

    #[inline(always)]
    pub fn defines(&self, symbol: Symbol) -> bool {
        match symbol {
            Symbol::Metadata(id) => self.metadata_kind(id).is_some(),
            _ => self.defines_name(symbol),
        }
    }

    fn defines_name(&self, symbol: Symbol) -> bool {
        match symbol {
            Symbol::Global(name) => self.global(name).is_some(),
            Symbol::Type(name) => self.type_definition(name).is_some(),
            Symbol::AttributeGroup(id) => self.attribute_group(id).is_some(),
            _ => {
                self.record(symbol);
                self.tables.other_symbols.contains(&symbol)
            }
        }
    }

    #[inline]
    pub fn global(&self, name: Name) -> Option<&Global> {
        self.record(Symbol::Global(name));
        let unnamed = || {
            name.number()?;
            self.record(Symbol::ANY_NAME);
            self.tables.unnamed_globals.get(&name)
        };
        self.tables.globals.get(&name).or_else(unnamed).map(|global| &**global)
    }

    /// In no particular order.
    pub fn globals(&self) -> impl Iterator<Item = &Global> {
        self.record(Symbol::ANY_NAME);
        self.tables.globals.values().map(|global| &**global)
    }

    #[inline]
    pub fn type_definition(&self, name: Name) -> Option<TypeDefinition> {
        self.record(Symbol::Type(name));
        self.tables.types.get(&name).map(|entry| entry.0)
    }

    /// In no particular order.
    pub fn type_names(&self) -> impl Iterator<Item = Name> {
        self.record(Symbol::ANY_NAME);
        self.tables.types.keys().copied()
    }

    pub(crate) fn struct_layout(&self, name: Name) -> Result<Layout, NoLayout> {
        self.record(Symbol::Type(name));
        self.tables.struct_layout(name)
    }

    /// The body of an identified struct, as a literal struct; unknown if the name is undefined.
    /// An opaque struct, like any other type, is itself.
    #[inline]
    pub fn resolve(&self, ty: Type) -> Type {
        let TypeKind::Named(name) = ty.kind() else { return ty };
        match self.type_definition(name) {
            Some(TypeDefinition::Struct(body) | TypeDefinition::Alias(body)) => body,
            Some(TypeDefinition::Opaque) => ty,
            None => Type::UNKNOWN,
        }
    }

    /// The type at `index` in a struct, array or vector. Only a struct bounds the index.
    pub fn element_type(&self, ty: Type, index: u64) -> Option<Type> {
        match self.resolve(ty).kind() {
            TypeKind::Struct { fields, .. } => fields.get(usize::try_from(index).ok()?).copied(),
            TypeKind::Array { element, .. } | TypeKind::Vector { element, .. } => Some(element),
            TypeKind::Unknown => Some(Type::UNKNOWN),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn metadata_kind(&self, id: u32) -> Option<MetadataKind> {
        self.record(Symbol::Metadata(id));
        match self.tables.dense_metadata.get(id as usize) {
            Some(&kind) => kind,
            None => self.sparse_metadata_kind(id),
        }
    }

    #[cold]
    fn sparse_metadata_kind(&self, id: u32) -> Option<MetadataKind> {
        self.tables.sparse_metadata.get(&id).copied()
    }

    pub fn attribute_group(&self, id: u32) -> Option<&[Attribute]> {
        self.record(Symbol::AttributeGroup(id));
        self.tables.groups.get(&id).map(|group| group.as_slice())
    }

    /// Those of `list` at `position`, groups expanded. A group's members take its span.
    pub fn attributes_at<'a>(
        &'a self,
        list: &'a [Attribute],
        position: AttributePosition,
    ) -> impl Iterator<Item = Attribute> + 'a {
        list.iter().filter(move |written| written.position == position).flat_map(|written| {
            let members = match (written.kind, written.int()) {
                (AttributeKind::Group, Some(id)) => self.attribute_group(id as u32).unwrap_or(&[]),
                _ => std::slice::from_ref(written),
            };
            members.iter().map(|member| Attribute { span: written.span, ..*member })
        })
    }

    pub fn has_attribute(
        &self,
        list: &[Attribute],
        position: AttributePosition,
        kind: AttributeKind,
    ) -> bool {
        self.attributes_at(list, position).any(|attribute| attribute.kind == kind)
    }

    /// Whether the call or its callee has this function attribute.
    pub fn call_has(&self, function: &Function, call: Inst, kind: AttributeKind) -> bool {
        let mut attributes = self.call_attributes(function, call, AttributePosition::Function);
        attributes.any(|attribute| attribute.kind == kind)
    }

    /// What holds for a call at `position`: its own attributes, then those of its callee.
    pub fn call_attributes<'a>(
        &'a self,
        function: &'a Function,
        call: Inst,
        position: AttributePosition,
    ) -> impl Iterator<Item = Attribute> + 'a {
        let callee = function.callee(call).and_then(|name| self.global(name));
        let callee = callee.filter(|callee| callee.value_type.matches(function[call].subject_type));
        let declared = callee.map_or(&[][..], |callee| &callee.attributes);
        let own = self.attributes_at(function.attributes(call), position);
        own.chain(self.attributes_at(declared, position))
    }
}

impl Tables {
    #[inline]
    fn declare(&mut self, declaration: &Declaration) {
        match *declaration {
            Declaration::Metadata { id, kind, .. } if id < DENSE_METADATA_LIMIT => {
                if self.dense_metadata.len() <= id as usize {
                    self.dense_metadata.resize(id as usize + 1, None);
                }
                self.dense_metadata[id as usize].get_or_insert(kind);
            }
            Declaration::Metadata { id, kind, .. } => {
                self.sparse_metadata.entry(id).or_insert(kind);
            }
            Declaration::Global(ref global) => {
                let next = self.next_global_number;
                if global.name.is_empty() {
                    self.unnamed_globals.insert(Name::numbered(next), global.clone());
                }
                let taken = global.name.number().or(global.name.is_empty().then_some(next));
                self.next_global_number = taken.map_or(next, |number| number + 1);
                self.globals.entry(global.name).or_insert_with(|| global.clone());
            }
            Declaration::Type(name, definition) => {
                self.types.entry(name).or_insert((definition, Err(NoLayout::Recursive)));
            }
            Declaration::AttributeGroup(id, ref members) => {
                self.groups.insert(id, members.clone());
            }
            Declaration::DataLayout(ref data_layout) => self.data_layout = data_layout.clone(),
            Declaration::Triple(triple) => self.triple = triple.as_str(),
            _ => self.other_symbols.extend(declaration.symbol()),
        }
    }

    fn struct_layout(&self, name: Name) -> Result<Layout, NoLayout> {
        self.types.get(&name).map_or(Err(NoLayout::Unknown), |entry| entry.1)
    }

    /// Members first. A struct that is reached while it is still open keeps `Recursive`.
    fn lay_out_structs(&mut self, names: &[Name]) {
        let mut opened = FxHashSet::default();
        let named = |&name| (Type::new(TypeKind::Named(name)), false);
        let mut pending: Vec<(Type, bool)> = names.iter().rev().map(named).collect();
        while let Some((ty, members_done)) = pending.pop() {
            let name = match ty.kind() {
                TypeKind::Named(name) => name,
                kind @ (TypeKind::Array { .. } | TypeKind::Struct { .. }) => {
                    let members = kind.children().filter(|member| member.is_aggregate());
                    pending.extend(members.map(|member| (member, false)));
                    continue;
                }
                _ => continue,
            };
            let Some(&(definition, _)) = self.types.get(&name) else { continue };
            let result = match definition {
                TypeDefinition::Opaque => Err(NoLayout::Unsized),
                TypeDefinition::Struct(body) | TypeDefinition::Alias(body) if members_done => {
                    layout(&self.data_layout, body, &|member| self.struct_layout(member))
                }
                TypeDefinition::Struct(body) | TypeDefinition::Alias(body) => {
                    if opened.insert(name) {
                        pending.extend([(ty, true), (body, false)]);
                    }
                    continue;
                }
            };
            self.types.insert(name, (definition, result));
        }
    }
}
