//! The fields of each specialised metadata node, over all releases. A field is required only if
//! every release requires it.

use std::sync::LazyLock;

use FieldType::{
    Any, Bool, Bound, Choice, Count, Flags, Integer, List, NonEmptyString, NonNull, Size, String,
    Unsigned, Word,
};
use ir::{Feature, MetadataKind, Releases};

#[derive(Clone, Copy)]
pub(super) struct Schema {
    pub(super) fields: &'static [(&'static str, FieldType)],
    /// A bit for each field.
    pub(super) required: u64,
}

#[derive(Clone, Copy)]
pub(super) enum FieldType {
    /// Any metadata, or `null`.
    Any,
    NonNull,
    /// A number up to this.
    Unsigned(u64),
    /// A number of any sign and width.
    Integer,
    /// An unsigned number, or metadata.
    Size,
    /// A signed number, or metadata.
    Bound,
    /// A bound that is neither `null` nor below -1.
    Count,
    Bool,
    String,
    NonEmptyString,
    /// A number, or a name with this prefix.
    Word(&'static str),
    /// A number, or one of these.
    Choice(&'static [&'static str]),
    /// Numbers and names with this prefix, joined by `|`.
    Flags(&'static str),
    /// `{…}`, without a `!`.
    List,
}

const BYTE: FieldType = Unsigned(u8::MAX as u64);
const SHORT: FieldType = Unsigned(u16::MAX as u64);
const LINE: FieldType = Unsigned(u32::MAX as u64);
const WIDE: FieldType = Unsigned(u64::MAX);
const TAG: FieldType = Word("DW_TAG_");
const ENCODING: FieldType = Word("DW_ATE_");
const LANGUAGE: FieldType = Word("DW_LANG_");
const MACRO: FieldType = Word("DW_MACINFO_");
const FLAGS: FieldType = Flags("DIFlag");
const EMISSION: FieldType =
    Choice(&["NoDebug", "FullDebug", "LineTablesOnly", "DebugDirectivesOnly"]);
const NAME_TABLE: FieldType = Choice(&["Default", "GNU", "None", "Apple"]);
const CHECKSUM: FieldType = Choice(&["CSK_None", "CSK_MD5", "CSK_SHA1", "CSK_SHA256"]);
const FIXED_POINT: FieldType = Choice(&["Binary", "Decimal", "Rational"]);

macro_rules! fields {
    ($($name:literal $ty:expr $(=> $required:tt)?),*) => {
        const {
            let is_required: &[bool] = &[$(!concat!($(stringify!($required))?).is_empty()),*];
            let (mut required, mut index) = (0, 0);
            while index < is_required.len() {
                required |= (is_required[index] as u64) << index;
                index += 1;
            }
            Schema { fields: &[$(($name, $ty)),*], required }
        }
    };
}

/// A bit for each field of the schema that only some releases have.
#[inline]
pub(super) fn dated(kind: MetadataKind) -> u64 {
    static BY_KIND: LazyLock<Vec<u64>> = LazyLock::new(|| {
        let of_kind = |&kind| {
            let is_dated = |name| Feature::Field(kind, name).releases() != Releases::ALL;
            schema(kind)
                .fields
                .iter()
                .rfold(0, |bits, field| bits << 1 | u64::from(is_dated(field.0)))
        };
        MetadataKind::ALL.iter().map(of_kind).collect()
    });
    BY_KIND[kind as usize]
}

#[rustfmt::skip]
pub(super) fn schema(kind: MetadataKind) -> Schema {
    match kind {
        MetadataKind::Location => fields![
            "line" LINE, "column" SHORT, "scope" NonNull => required, "inlinedAt" Any,
            "isImplicitCode" Bool, "atomGroup" WIDE, "atomRank" BYTE, "irlayers" Any
        ],
        MetadataKind::LocalVariable => fields![
            "tag" TAG, "name" String, "arg" SHORT, "scope" NonNull => required, "file" Any,
            "line" LINE, "type" Any, "flags" FLAGS, "align" LINE, "annotations" Any
        ],
        MetadataKind::DerivedType => fields![
            "tag" TAG => required, "name" String, "scope" Any, "file" Any, "line" LINE,
            "baseType" Any => required, "size" Size, "align" LINE, "offset" Size, "flags" FLAGS,
            "extraData" Any, "dwarfAddressSpace" LINE, "annotations" Any, "ptrAuthKey" Unsigned(7),
            "ptrAuthIsAddressDiscriminated" Bool, "ptrAuthExtraDiscriminator" SHORT,
            "ptrAuthIsaPointer" Bool, "ptrAuthAuthenticatesNullValues" Bool
        ],
        MetadataKind::LexicalBlock => fields![
            "scope" NonNull => required, "file" Any, "line" LINE, "column" SHORT
        ],
        MetadataKind::Subprogram => fields![
            "name" String, "linkageName" String, "scope" Any, "file" Any, "line" LINE, "type" Any,
            "isLocal" Bool, "isDefinition" Bool, "scopeLine" LINE, "containingType" Any,
            "virtuality" Word("DW_VIRTUALITY_"), "virtualIndex" LINE, "thisAdjustment" Integer,
            "flags" FLAGS, "spFlags" Flags("DISPFlag"), "isOptimized" Bool, "function" Any,
            "unit" Any, "templateParams" Any, "declaration" Any, "retainedNodes" Any,
            "variables" Any, "thrownTypes" Any, "annotations" Any, "targetFuncName" String,
            "keyInstructions" Bool
        ],
        MetadataKind::BasicType => fields![
            "tag" TAG, "name" String, "scope" Any, "file" Any, "line" LINE, "size" Size,
            "align" LINE, "dataSize" LINE, "encoding" ENCODING, "num_extra_inhabitants" LINE,
            "flags" FLAGS
        ],
        MetadataKind::CommonBlock => fields![
            "scope" Any => required, "declaration" Any, "name" String, "file" Any, "line" LINE
        ],
        MetadataKind::CompileUnit => fields![
            "language" LANGUAGE, "sourceLanguageName" Word("DW_LNAME_"),
            "sourceLanguageVersion" LINE, "file" NonNull => required, "producer" String,
            "isOptimized" Bool, "flags" String, "runtimeVersion" LINE, "splitDebugFilename" String,
            "emissionKind" EMISSION, "enums" Any, "retainedTypes" Any, "subprograms" Any,
            "globals" Any, "imports" Any, "macros" Any, "dwoId" WIDE, "splitDebugInlining" Bool,
            "debugInfoForProfiling" Bool, "gnuPubnames" Bool, "nameTableKind" NAME_TABLE,
            "rangesBaseAddress" Bool, "sysroot" String, "sdk" String,
            "dialect" Word("DW_LLVM_LANG_DIALECT_")
        ],
        MetadataKind::CompositeType => fields![
            "tag" TAG => required, "name" String, "scope" Any, "file" Any, "line" LINE,
            "baseType" Any, "size" Size, "align" LINE, "offset" Size, "num_extra_inhabitants" LINE,
            "flags" FLAGS, "elements" Any, "runtimeLang" LANGUAGE, "vtableHolder" Any,
            "templateParams" Any, "identifier" String, "discriminator" Any, "dataLocation" Any,
            "associated" Any, "allocated" Any, "rank" Bound, "annotations" Any, "specification" Any,
            "enumKind" Word("DW_APPLE_ENUM_KIND_"), "bitStride" Any
        ],
        MetadataKind::Enumerator => fields![
            "name" String => required, "value" Integer => required, "isUnsigned" Bool
        ],
        MetadataKind::File => fields![
            "filename" String => required, "directory" String => required, "checksumkind" CHECKSUM,
            "checksum" String, "source" String
        ],
        MetadataKind::FixedPointType => fields![
            "tag" TAG, "name" String, "scope" Any, "file" Any, "line" LINE, "size" Size,
            "align" LINE, "encoding" ENCODING, "flags" FLAGS, "kind" FIXED_POINT, "factor" Integer,
            "numerator" Integer, "denominator" Integer
        ],
        MetadataKind::GenericNode => fields![
            "tag" TAG => required, "header" String, "operands" List
        ],
        MetadataKind::GenericSubrange => fields![
            "count" Bound, "lowerBound" Bound, "upperBound" Bound, "stride" Bound
        ],
        MetadataKind::GlobalVariable => fields![
            "name" NonEmptyString, "linkageName" String, "scope" Any, "file" Any, "line" LINE,
            "type" Any, "isLocal" Bool, "isDefinition" Bool, "variable" Any, "expr" Any,
            "declaration" Any, "templateParams" Any, "align" LINE, "annotations" Any
        ],
        MetadataKind::GlobalVariableExpression => fields![
            "var" Any => required, "expr" Any
        ],
        MetadataKind::ImportedEntity => fields![
            "tag" TAG => required, "name" String, "scope" Any => required, "entity" Any, "file" Any,
            "line" LINE, "elements" Any
        ],
        MetadataKind::Label => fields![
            "scope" NonNull => required, "name" String => required, "file" Any => required,
            "line" LINE => required, "column" SHORT, "isArtificial" Bool, "coroSuspendIdx" LINE
        ],
        MetadataKind::LexicalBlockFile => fields![
            "scope" NonNull => required, "file" Any, "discriminator" LINE => required
        ],
        MetadataKind::Macro => fields![
            "type" MACRO => required, "line" LINE, "name" String => required, "value" String
        ],
        MetadataKind::MacroFile => fields![
            "type" MACRO, "line" LINE, "file" Any => required, "nodes" Any
        ],
        MetadataKind::Module => fields![
            "scope" Any => required, "name" String => required, "configMacros" String,
            "includePath" String, "isysroot" String, "sysroot" String, "apinotes" String,
            "file" Any, "line" LINE, "isDecl" Bool
        ],
        MetadataKind::Namespace => fields![
            "name" String, "scope" Any => required, "file" Any, "line" LINE, "exportSymbols" Bool
        ],
        MetadataKind::ObjCProperty => fields![
            "name" String, "file" Any, "line" LINE, "setter" String, "getter" String,
            "attributes" LINE, "type" Any
        ],
        MetadataKind::Property => fields![
            "name" String, "file" Any, "line" LINE, "type" Any, "backing_storage" Any
        ],
        MetadataKind::StringType => fields![
            "tag" TAG, "name" String, "stringLength" Any, "stringLengthExpression" Any,
            "stringLocationExpression" Any, "size" Size, "align" LINE, "encoding" ENCODING,
            "charType" Any
        ],
        MetadataKind::Subrange => fields![
            "count" Count, "lowerBound" Bound, "upperBound" Bound, "stride" Bound
        ],
        MetadataKind::SubrangeType => fields![
            "name" String, "scope" Any, "file" Any, "line" LINE, "size" Size, "align" LINE,
            "flags" FLAGS, "baseType" Any, "lowerBound" Bound, "upperBound" Bound, "stride" Bound,
            "bias" Bound
        ],
        MetadataKind::SubroutineType => fields![
            "flags" FLAGS, "cc" Word("DW_CC_"), "types" Any => required
        ],
        MetadataKind::TemplateTypeParameter => fields![
            "name" String, "type" Any => required, "defaulted" Bool
        ],
        MetadataKind::TemplateValueParameter => fields![
            "tag" TAG, "name" String, "type" Any, "defaulted" Bool, "value" Any => required
        ],
        MetadataKind::AssignId
        | MetadataKind::ArgList
        | MetadataKind::Expression
        | MetadataKind::Tuple
        | MetadataKind::Invalid => Schema { fields: &[], required: 0 },
    }
}
