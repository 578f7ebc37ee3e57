//! Types, data layout and functions of LLVM IR, and tables of what LLVM knows.
//!
//! Start at [`Function`] for one body and at [`Module`] for what items share. Each fact about LLVM
//! has one table here: [`Intrinsic`], [`AttributeKind`], [`Feature`] and the others.
//!
//! The IR is a disposable view of one item's text: spans are relative to the item, and a
//! statement that did not parse is still there, as [`Opcode::Invalid`].

mod attachment_kind;
mod attribute;
mod data_layout;
mod dialect;
mod feature;
mod float;
mod fold;
mod function;
mod global;
mod instruction;
mod intrinsic;
mod keywords;
mod layout;
mod library;
mod list;
mod lookups;
mod mangle;
mod metadata;
mod module;
mod name;
mod predicate;
mod print;
mod release;
mod span;
mod target;
mod target_type;
mod types;
mod value;
mod view;

pub use attachment_kind::{AttachmentKind, AttachmentMeaning};
pub use attribute::kind::{AttributeKind, AttributeMeaning, AttributeTypes};
pub use attribute::{
    Access, AllocKind, Attribute, AttributeArgument, AttributePosition, Captures, MemoryEffects,
};
pub use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
pub use data_layout::{DataLayout, DataLayoutError};
pub use dialect::{Dialect, PointerStyle};
pub use feature::Feature;
pub use float::FloatType;
pub use fold::GepStep;
pub use function::{Block, BlockData, Function, Incoming};
pub use global::{
    CallingConvention, DllStorage, Global, GlobalDefinition, GlobalKind, Linkage, Visibility,
};
pub use instruction::{
    Bundle, DebugRecordKind, Flags, Inst, InstData, Opcode, Operand, Ordering, RmwOperation, Role,
};
pub use intrinsic::{Effects, Family, Form, Intrinsic, Parameter};
pub use layout::{Layout, NoLayout};
pub use library::{CType, LibraryClass, LibraryFunction, Prototype};
pub use list::List;
pub use mangle::without_mangled_types;
pub use metadata::{Attachment, Field, Metadata, MetadataKind, MetadataNode, Node};
pub use module::{Declaration, Module, Symbol, TypeDefinition};
pub use name::{Name, escape, unescape};
pub use predicate::Predicate;
pub use release::Releases;
pub use span::{FileSpan, Span};
pub use target::{Architecture, Target};
pub use target_type::TargetType;
pub use types::{Signature, Type, TypeKind};
pub use value::{ConstantExpression, InlineAssembly, LocalName, Pool, Value, ValueKind};
pub use view::{
    Alloca, AtomicRmw, Binary, Branch, Call, Cast, CmpXchg, Compare, ExtractValue, Freeze, Gep,
    InsertValue, Load, Pad, Return, Select, Store, Switch,
};
