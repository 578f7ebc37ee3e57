use ir::{
    Attribute, Feature, Function, GlobalDefinition, Name, Node, Pool, Span, Symbol, TypeDefinition,
};

/// One top-level item. Spans are relative to the text that was parsed.
#[derive(Clone, Debug)]
pub struct Parsed {
    pub content: Content,
    /// From its first token to its last, without the comments that follow.
    pub span: Span,
    /// Each mention of a module-level name, defined or not, in the order of the text. The name
    /// that the item itself defines is not among them. In a broken statement, only those that
    /// are defined.
    pub references: Vec<Reference>,
    /// The `%block` of each `blockaddress(@function, %block)`.
    pub block_addresses: Vec<(Name, Name, Span)>,
    pub errors: Vec<Error>,
    /// With a target release, each use of what it does not read. Without one, enough of the uses
    /// to tell which releases read the item, apart from `ptr`, which the dialect tells of.
    pub features: Vec<(Feature, Span)>,
    /// It is known to be a numbered node without constants, comments, errors or features.
    pub is_bare_node: bool,
}

#[derive(Clone, Debug)]
pub enum Content {
    /// A definition or a declaration.
    Function(Box<Function>),
    Global(Box<GlobalDefinition>),
    Type(Name, TypeDefinition),
    AttributeGroup(u32, Vec<Attribute>),
    /// `root` is `None` if the node is broken.
    Metadata {
        id: u32,
        pool: Pool,
        root: Option<Node>,
    },
    /// `root` is a tuple.
    NamedMetadata {
        name: Name,
        pool: Pool,
        root: Option<Node>,
    },
    /// Comdats, targets, summaries, module assembly, comments alone, or what is beyond repair.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reference {
    pub symbol: Symbol,
    /// With the sigil. For a bare `comdat`, which means the global's own name, that keyword.
    pub span: Span,
}

/// The message of the error at a quote that nothing in its item closes.
pub const UNCLOSED_STRING: &str = "this string is not closed";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub kind: ErrorKind,
    pub span: Span,
    pub message: String,
    pub related: Option<(Span, String)>,
    /// A replacement that mends it without a guess.
    pub fix: Option<(Span, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    Syntax,
    /// A constant or a global against its written type, or written types against each other.
    /// The statement's types are then unknown, so that nothing else reports them.
    TypeMismatch,
    /// Of a local. Later uses mean the new definition.
    Redefinition,
    /// A local's number is too low. Later uses of that number mean the new definition.
    Numbering,
    DataLayout,
    /// A field of a specialised node.
    Metadata,
    /// An attribute's argument, or an alignment.
    Attribute,
    UseListOrder,
    /// Past [`MAX_NESTING`](crate::MAX_NESTING).
    Limit,
}

impl Parsed {
    /// A function that has a body.
    pub fn function(&self) -> Option<&Function> {
        match &self.content {
            Content::Function(function) if function.header.is_definition => Some(function),
            _ => None,
        }
    }

    pub fn pool(&self) -> Option<&Pool> {
        match &self.content {
            Content::Function(function) => Some(function),
            Content::Global(global) => Some(&global.pool),
            Content::Metadata { pool, .. } | Content::NamedMetadata { pool, .. } => Some(pool),
            _ => None,
        }
    }

    /// The node that a metadata item defines.
    pub fn node(&self) -> Option<(&Pool, Node)> {
        match &self.content {
            Content::Metadata { pool, root, .. } | Content::NamedMetadata { pool, root, .. } => {
                Some((pool, (*root)?))
            }
            _ => None,
        }
    }
}
