use std::sync::Arc;

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;

use crate::{
    Block, Field, Flags, Inst, List, Metadata, MetadataNode, Name, Node, Opcode, Predicate, Span,
    Type,
};

/// Anything that can be an operand. Within a pool, equal constants are one value.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(u32);
entity_impl!(Value, "value");

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ValueKind {
    Parameter(u32),
    Result(Inst),
    Block(Block),
    /// A local name that is used and never defined.
    Undefined,
    /// A constant that has been reported as broken.
    Invalid,
    Global(Name),
    /// An integer of any width whose value, sign-extended, fits: `i1 true` is -1.
    Int(i64),
    /// Any other integer, in little-endian words that are sign-extended from its width.
    WideInt(Arc<[u64]>),
    /// The bits of a float of up to 64 bits, in its own format.
    Float(u64),
    /// The bits of a wider float, the low word first.
    WideFloat([u64; 2]),
    Null,
    /// The token `none`.
    None,
    /// `zeroinitializer`, where the type has no other spelling of zero.
    Zero,
    Undef,
    Poison,
    /// `c"…"`.
    Bytes(Arc<[u8]>),
    /// The elements of an array, struct or vector.
    Aggregate(Arc<[Value]>),
    Splat(Value),
    Expression(Arc<ConstantExpression>),
    BlockAddress {
        function: Name,
        block: Name,
    },
    DsoLocalEquivalent(Name),
    NoCfi(Name),
    PtrAuth(Arc<[Value]>),
    Assembly(Arc<InlineAssembly>),
    Metadata(Metadata),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ConstantExpression {
    pub opcode: Opcode,
    pub flags: Flags,
    pub predicate: Option<Predicate>,
    /// What a `getelementptr` indexes into.
    pub subject_type: Type,
    /// The indices of `extractvalue` and `insertvalue` come last, as `i32`s.
    pub operands: Box<[Value]>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct InlineAssembly {
    /// All of it as it was written, from `asm` on.
    pub text: Box<str>,
    pub constraints: Box<str>,
    pub has_side_effects: bool,
}

/// Prints as it is spelt after `%`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LocalName<'a> {
    /// Written or implied.
    Number(u32),
    /// Without quotes, and escaped as [`escape`](crate::escape) does it.
    Text(&'a str),
}

#[derive(Clone, Copy, Debug)]
enum StoredName {
    None,
    Number(u32),
    Text(Span),
}

#[derive(Clone, Debug)]
struct ValueData {
    kind: ValueKind,
    ty: Type,
    name: StoredName,
    definition: Span,
}

/// The values and the inline metadata of one item.
#[derive(Clone, Debug, Default)]
pub struct Pool {
    values: PrimaryMap<Value, ValueData>,
    constants: FxHashMap<(Type, ValueKind), Value>,
    /// Those among the constants, so that a search for one need not read every value.
    globals: Vec<Name>,
    names: String,
    nodes: PrimaryMap<Node, MetadataNode>,
    fields: Vec<Field>,
}

impl ValueKind {
    /// Whether it has a `%` name.
    #[inline]
    pub fn is_local(&self) -> bool {
        matches!(self, Self::Parameter(_) | Self::Result(_) | Self::Block(_) | Self::Undefined)
    }

    /// Globals are constants too.
    #[inline]
    pub fn is_constant(&self) -> bool {
        !self.is_local() && !matches!(self, Self::Assembly(_) | Self::Metadata(_))
    }

    /// The constants that this one is built from. They were added to the pool before it.
    pub fn parts(&self) -> &[Value] {
        match self {
            Self::Aggregate(parts) | Self::PtrAuth(parts) => parts,
            Self::Splat(element) => std::slice::from_ref(element),
            Self::Expression(expression) => &expression.operands,
            _ => &[],
        }
    }
}

impl Pool {
    pub fn values(&self) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator + use<> {
        self.values.keys()
    }

    #[inline]
    pub fn kind(&self, value: Value) -> &ValueKind {
        &self.values[value].kind
    }

    /// The type of a local's definition, or the type that a constant was written with.
    #[inline]
    pub fn type_of(&self, value: Value) -> Type {
        self.values[value].ty
    }

    #[inline]
    pub fn name(&self, value: Value) -> Option<LocalName<'_>> {
        match self.values[value].name {
            StoredName::None => None,
            StoredName::Number(number) => Some(LocalName::Number(number)),
            StoredName::Text(span) => Some(LocalName::Text(&self.names[span.range()])),
        }
    }

    /// The number of a local that has no other name.
    pub fn number(&self, value: Value) -> Option<u32> {
        match self.name(value)? {
            LocalName::Number(number) => Some(number),
            LocalName::Text(_) => None,
        }
    }

    /// The name of a local that is not numbered.
    pub fn text_name(&self, value: Value) -> Option<&str> {
        match self.name(value)? {
            LocalName::Text(text) => Some(text),
            LocalName::Number(_) => None,
        }
    }

    /// Where a local's name is defined: `%x`, or a label without its colon. For an implied
    /// number it is empty, at the place where the name would be written.
    pub fn definition(&self, value: Value) -> Span {
        self.values[value].definition
    }

    /// The sign-extended value of an integer constant.
    #[inline]
    pub fn as_int(&self, value: Value) -> Option<i64> {
        match self.kind(value) {
            &ValueKind::Int(int) => Some(int),
            _ => None,
        }
    }

    /// The zero-extended value of an integer constant.
    pub fn as_unsigned(&self, value: Value) -> Option<u64> {
        let (int, bits) = (self.as_int(value)?, self.type_of(value).int_bits()?);
        (bits <= 64 || int >= 0).then(|| int as u64 & (u64::MAX >> 64u32.saturating_sub(bits)))
    }

    pub fn is_undef_or_poison(&self, value: Value) -> bool {
        matches!(self.kind(value), ValueKind::Undef | ValueKind::Poison)
    }

    /// Looks through constant `bitcast`s and `addrspacecast`s, which typed pointers are full of.
    pub fn strip_constant_casts(&self, mut value: Value) -> Value {
        while let ValueKind::Expression(cast) = self.kind(value)
            && matches!(cast.opcode, Opcode::BitCast | Opcode::AddrSpaceCast)
        {
            value = cast.operands[0];
        }
        value
    }

    #[inline]
    pub fn constant(&mut self, ty: Type, kind: ValueKind) -> Value {
        *self.constants.entry((ty, kind)).or_insert_with_key(|(_, kind)| {
            if let &ValueKind::Global(name) = kind {
                self.globals.push(name);
            }
            let (name, definition) = (StoredName::None, Span::default());
            self.values.push(ValueData { kind: kind.clone(), ty, name, definition })
        })
    }

    /// The globals that the item mentions, each at least once: a cheap way to rule it out.
    pub fn mentioned_globals(&self) -> impl Iterator<Item = Name> + '_ {
        self.globals.iter().copied()
    }

    /// The integer constant that `int` wraps to in `ty`.
    #[inline]
    pub fn int(&mut self, ty: Type, int: i64) -> Value {
        let spare_bits = 64u32.saturating_sub(ty.int_bits().unwrap_or(64));
        self.constant(ty, ValueKind::Int(int << spare_bits >> spare_bits))
    }

    /// Adds a value that is distinct from all others, and has no name yet.
    #[inline]
    pub fn add(&mut self, ty: Type, kind: ValueKind) -> Value {
        let (name, definition) = (StoredName::None, Span::default());
        self.values.push(ValueData { kind, ty, name, definition })
    }

    #[inline]
    pub fn define(&mut self, value: Value, ty: Type, kind: ValueKind, definition: Span) {
        let data = &mut self.values[value];
        (data.ty, data.kind, data.definition) = (ty, kind, definition);
    }

    #[inline]
    pub fn set_name(&mut self, value: Value, name: LocalName<'_>) {
        self.values[value].name = match name {
            LocalName::Number(number) => StoredName::Number(number),
            LocalName::Text(text) => {
                let start = self.names.len();
                self.names.push_str(text);
                StoredName::Text((start..self.names.len()).into())
            }
        };
    }

    /// Every metadata node that is written out in this item, inner ones first.
    pub fn nodes(&self) -> impl Iterator<Item = Node> + use<> {
        self.nodes.keys()
    }

    #[inline]
    pub fn node(&self, node: Node) -> &MetadataNode {
        &self.nodes[node]
    }

    #[inline]
    pub fn fields(&self, node: Node) -> &[Field] {
        &self.fields[self.nodes[node].fields.range()]
    }

    /// A specialised node's field, unless it is absent or `null`.
    #[inline(always)]
    pub fn field(&self, node: Node, name: &str) -> Option<&Field> {
        self.fields(node).iter().find(|field| field.name == name && field.value != Metadata::Null)
    }

    pub fn add_fields(&mut self, fields: impl IntoIterator<Item = Field>) -> List<Field> {
        List::append(&mut self.fields, fields)
    }

    /// For a pool that holds one node, whose fields are [`Self::all_fields`].
    #[inline]
    pub fn push_field(&mut self, field: Field) {
        self.fields.push(field);
    }

    #[inline]
    pub fn all_fields(&self) -> List<Field> {
        List::whole(&self.fields)
    }

    #[inline]
    pub fn clear_nodes(&mut self) {
        self.nodes.clear();
        self.fields.clear();
    }

    #[inline]
    pub fn add_node(&mut self, node: MetadataNode) -> Node {
        self.nodes.push(node)
    }

    /// Empties it, but keeps its memory.
    pub(crate) fn clear(&mut self) {
        let Self { values, constants, globals, names, nodes, fields } = self;
        values.clear();
        constants.clear();
        globals.clear();
        names.clear();
        nodes.clear();
        fields.clear();
    }

    pub(crate) fn reserve_values(&mut self, count: usize) {
        self.values.reserve(count + count / 2);
        self.constants.reserve(count.min(1024) / 4);
    }
}
