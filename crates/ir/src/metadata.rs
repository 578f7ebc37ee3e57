use cranelift_entity::entity_impl;

use crate::keywords::keywords;
use crate::{List, Name, Span, Value};

/// A metadata node that is written out in an item.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Node(u32);
entity_impl!(Node, "node");

/// A metadata operand, or the value of a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Metadata {
    Null,
    /// `!7`.
    Reference(u32),
    Inline(Node),
    /// The span is the inside of the quotes.
    String(Span),
    /// `i32 7`.
    Value(Value),
    /// A number in a specialised node, wrapped to 64 bits.
    Int(i64),
    Bool(bool),
    /// `DW_TAG_member`, or flags joined by `|`.
    Words(Span),
}

#[derive(Clone, Copy, Debug)]
pub struct MetadataNode {
    pub kind: MetadataKind,
    pub distinct: bool,
    pub fields: List<Field>,
    /// Just `!{` or `!DILocation`.
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// Empty in a tuple, `!DIExpression` or `!DIArgList`.
    pub name: &'static str,
    pub value: Metadata,
    /// The value's span.
    pub span: Span,
}

/// `!kind !7` on an instruction or a global.
#[derive(Clone, Copy, Debug)]
pub struct Attachment {
    pub kind: Name,
    pub node: Metadata,
    pub span: Span,
}

keywords! {
    MetadataKind {
        Tuple = "{}",
        /// A definition that has been reported as broken.
        Invalid = "?",
        Location = "DILocation",
        LocalVariable = "DILocalVariable",
        DerivedType = "DIDerivedType",
        Expression = "DIExpression",
        LexicalBlock = "DILexicalBlock",
        Subprogram = "DISubprogram",
        AssignId = "DIAssignID",
        ArgList = "DIArgList",
        BasicType = "DIBasicType",
        CommonBlock = "DICommonBlock",
        CompileUnit = "DICompileUnit",
        CompositeType = "DICompositeType",
        Enumerator = "DIEnumerator",
        File = "DIFile",
        FixedPointType = "DIFixedPointType",
        GenericNode = "GenericDINode",
        GenericSubrange = "DIGenericSubrange",
        GlobalVariable = "DIGlobalVariable",
        GlobalVariableExpression = "DIGlobalVariableExpression",
        ImportedEntity = "DIImportedEntity",
        Label = "DILabel",
        LexicalBlockFile = "DILexicalBlockFile",
        Macro = "DIMacro",
        MacroFile = "DIMacroFile",
        Module = "DIModule",
        Namespace = "DINamespace",
        ObjCProperty = "DIObjCProperty",
        Property = "DIProperty",
        StringType = "DIStringType",
        Subrange = "DISubrange",
        SubrangeType = "DISubrangeType",
        SubroutineType = "DISubroutineType",
        TemplateTypeParameter = "DITemplateTypeParameter",
        TemplateValueParameter = "DITemplateValueParameter",
    }
}
