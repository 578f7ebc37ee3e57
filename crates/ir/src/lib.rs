//! Types, data layout and functions of LLVM IR.
//!
//! The IR is a disposable view of one item's text: spans are relative to the item, and a
//! statement that did not parse is still there, as [`Opcode::Invalid`].

mod attribute;
mod data_layout;
mod float;
mod function;
mod global;
mod instruction;
mod keywords;
mod layout;
mod list;
mod mangle;
mod metadata;
mod module;
mod name;
mod print;
mod span;
mod triple;
mod types;
mod value;

pub use attribute::{
    Access, Attribute, AttributeArgument, AttributeKind, AttributePosition, MemoryEffects,
};
pub use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
pub use data_layout::{DataLayout, DataLayoutError};
pub use float::FloatType;
pub use function::{Block, BlockData, Function, Incoming};
pub use global::{
    CallingConvention, DllStorage, Global, GlobalDefinition, GlobalKind, Linkage, Visibility,
};
pub use instruction::{
    Bundle, DebugRecordKind, Flags, Inst, InstData, Opcode, Operand, Ordering, Predicate,
    RmwOperation, Role,
};
pub use layout::{Layout, NoLayout};
pub use list::List;
pub use mangle::intrinsic_stem;
pub use metadata::{Attachment, Field, Metadata, MetadataKind, MetadataNode, Node};
pub use module::{Declaration, Module, PointerStyle, Symbol, TypeDefinition};
pub use name::{Name, escape, unescape};
pub use span::{FileSpan, Span};
pub use types::{Signature, Type, TypeKind};
pub use value::{ConstantExpression, InlineAssembly, LocalName, Pool, Value, ValueKind};
